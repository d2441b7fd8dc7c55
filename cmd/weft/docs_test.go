package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testing/oracle"
)

var (
	inputBlock   = regexp.MustCompile("(?s)```llvm\n; (\\S+)\n(.*?)```")
	consoleBlock = regexp.MustCompile("(?s)```console\n.*?```")
)

// The page traces a loop through the compiler. Its llvm block is the input, named by its first line, and each console
// block has commands with what they print. -update rewrites that.
func TestTheArchitecturePageShowsRealOutput(t *testing.T) {
	const path = "../../docs/architecture.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir, input := t.TempDir(), inputBlock.FindSubmatch(page)
	if input == nil || !consoleBlock.Match(page) {
		t.Fatal("the page has no trace")
	}
	err = os.WriteFile(filepath.Join(dir, string(input[1])), input[2], 0o666)
	if err != nil {
		t.Fatal(err)
	}
	current := consoleBlock.ReplaceAllStringFunc(string(page), func(block string) string {
		replayed := replay(t, dir, block)
		if replayed != block && !*update {
			t.Errorf("the page has\n%s\nbut the commands give\n%s", block, replayed)
		}
		return replayed
	})
	if *update {
		err = os.WriteFile(path, []byte(current), 0o666)
		if err != nil {
			t.Fatal(err)
		}
	}
}

// replay returns a console block with the present output of its commands.
func replay(t *testing.T, dir, block string) string {
	replayed := "```console\n"
	for line := range strings.Lines(block) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if !isCommand {
			continue
		}
		words := strings.Fields(command)
		if words[0] != "weft" {
			words[0] = oracle.LLVM(t, words[0])
		}
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		replayed += line
		if text := strings.Trim(string(out), "\n"); text != "" {
			replayed += text + "\n"
		}
	}
	return replayed + "```"
}
