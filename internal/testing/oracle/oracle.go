// Package oracle finds the outside tools that tests check weft against: LLVM, C compilers, emulators, csmith
// and ptxas. A test whose tool is missing is skipped with a message, so the tests pass with only Go installed.
// Under CI=true it fails instead, so that no check goes unrun unnoticed.
package oracle

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// LLVMVersion is the major version of the LLVM that weft is checked against.
const LLVMVersion = "22"

// timeLimit ends a tool or a generated program that hangs.
const timeLimit = 2 * time.Minute

// Missing ends a test for want of something: it skips, or under CI=true fails.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Tool returns the path of a program on PATH, such as gcc, as or ptxas.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}

// LLVM returns the path of one of LLVM's programs, named without a version: llvm-mc, clang, ld.lld.
func LLVM(t testing.TB, name string) string {
	t.Helper()
	path, err := FindLLVM(name)
	if err != nil {
		Missing(t, "%v", err)
	}
	return path
}

// FindLLVM is LLVM for code generators. It looks in $LLVM_BIN, in the usual folders, and then on PATH.
func FindLLVM(name string) (string, error) {
	var places []string
	if dir := os.Getenv("LLVM_BIN"); dir != "" {
		places = append(places, filepath.Join(dir, name))
	}
	places = append(places,
		"/usr/lib/llvm-"+LLVMVersion+"/bin/"+name,
		"/opt/homebrew/opt/llvm@"+LLVMVersion+"/bin/"+name,
		name+"-"+LLVMVersion)
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		if version, _ := Output("", path, "--version"); strings.Contains(version, " "+LLVMVersion+".") {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s of LLVM %s is not installed; LLVM_BIN may name its folder", name, LLVMVersion)
}

// Csmith returns the path of csmith, and the folder of the header that its programs include.
func Csmith(t testing.TB) (path, include string) {
	t.Helper()
	path = Tool(t, "csmith")
	prefix := filepath.Dir(filepath.Dir(path))
	for _, pattern := range []string{"include/csmith*/csmith.h", "include/csmith.h"} {
		if found, _ := filepath.Glob(filepath.Join(prefix, pattern)); len(found) > 0 {
			return path, filepath.Dir(found[0])
		}
	}
	Missing(t, "csmith.h is not installed")
	return "", ""
}

// Run runs a command on some input and returns its standard output. It fails the test if the command fails.
func Run(t testing.TB, input string, command ...string) string {
	t.Helper()
	out, err := Output(input, command...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Output is Run for a command that may fail. The error quotes its standard error, and wraps an exec.ExitError.
func Output(input string, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr)
	}
	return stdout.String(), nil
}
