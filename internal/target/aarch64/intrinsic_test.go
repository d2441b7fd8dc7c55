package aarch64_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

var (
	shortVector    = regexp.MustCompile(`(\d+)x(\w+)`)
	withEverything = target.Choice{Triple: "aarch64-linux-gnu", CPU: "neoverse-v2"}
)

// wrapper returns a function that calls an intrinsic on the inputs of compare.c, and stores what it gives.
func wrapper(name string, signature []string) string {
	spell := func(t string) string { return shortVector.ReplaceAllString(t, "<$1 x $2>") }
	intrinsic, result := signature[0], spell(signature[1])
	var body strings.Builder
	var args []string
	for i, param := range signature[2:] {
		t, value, isConstant := strings.Cut(spell(param), "=")
		switch {
		case isConstant && t[0] == '<':
			value = fmt.Sprintf("splat (%s %s)", t[strings.LastIndexByte(t, ' ')+1:len(t)-1], value)
		case isConstant:
		case t == "ptr" && result == "void":
			value = "%out"
		case t == "ptr":
			value = "%in"
		default:
			area := 512*strings.Count(t, "float") + 1024*strings.Count(t, "double")
			value = fmt.Sprintf("%%x%d", i)
			fmt.Fprintf(&body, "  %%p%d = getelementptr i8, ptr %%in, i64 %d\n", i, area+64*i)
			fmt.Fprintf(&body, "  %s = load %s, ptr %%p%d\n", value, t, i)
		}
		args = append(args, t+" "+value)
	}
	call := fmt.Sprintf("call %s @llvm.aarch64.%s(%s)", result, intrinsic, strings.Join(args, ", "))
	if result != "void" {
		call = fmt.Sprintf("%%r = %s\n  store %s %%r, ptr %%out", call, result)
	}
	return fmt.Sprintf("define void @SIDE_%s(ptr %%in, ptr %%out) {\n%s  %s\n  ret void\n}\n", name, &body, call)
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func build(source string, form compile.Form, opts compile.Options) ([]byte, error) {
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = compile.Write(&out, m, form, opts)
	return out.Bytes(), err
}

func signatures(t *testing.T) (all [][]string) {
	for _, line := range strings.Split(strings.TrimSpace(readFile(t, "testdata/intrinsics.txt")), "\n")[1:] {
		all = append(all, strings.Fields(line))
	}
	return all
}

func TestIntrinsicsAgreeWithLLVM(t *testing.T) {
	var source, names strings.Builder
	for i, signature := range signatures(t) {
		name := fmt.Sprintf("%s_%d", strings.ReplaceAll(signature[0], ".", "_"), i)
		source.WriteString(wrapper(name, signature))
		fmt.Fprintf(&names, "EACH(%s)\n", name)
	}
	opts := compile.Optimized()
	opts.Target = withEverything
	ours, err := build(strings.ReplaceAll(source.String(), "SIDE", "weft"), compile.Object, opts)
	if err != nil {
		t.Fatal(err)
	}
	theirs := oracle.Run(t, strings.ReplaceAll(source.String(), "SIDE", "llvm"), oracle.LLVM(t, "llc"), "-O0",
		"-global-isel=0", "-mtriple=aarch64-linux-gnu", "-mattr=+v8.6a,+aes,+sha3,+sm4,+fp16fml", "-filetype=obj")
	dir := t.TempDir()
	writeFile(t, dir, "names.h", []byte(names.String()))
	program := oracle.AArch64.Link(t, "-O0", "-I", dir, "../intrinsic/testdata/compare.c",
		writeFile(t, dir, "weft.o", ours), writeFile(t, dir, "llvm.o", []byte(theirs)))
	if wrong := oracle.Run(t, "", oracle.AArch64.Command(t, program)...); wrong != "" {
		t.Errorf("these differ from LLVM's:\n%s", wrong)
	}
}

// The parser knows no intrinsic's signature, so each rule must check what it relies on.
func TestIntrinsicsOfOtherTypesAreRefusedOrCompiled(t *testing.T) {
	others := strings.Fields("i32 ptr 3xi8 4xi1 16xfloat {i8,i32} i128 half 2xi32 1xi64 i8=7 i8 " +
		"i64=-1 {2xi32,4xi32} 4xi8 double void")
	for i, signature := range signatures(t) {
		at, other := 1+i%(len(signature)-1), others[i%len(others)]
		if other == "void" || strings.Contains(other, "=") && at == 1 {
			at, other = 1, "void"
		}
		signature[at] = other
		if i%7 == 0 && len(signature) > 2 {
			signature = signature[:len(signature)-1]
		}
		_, err := build(wrapper("f", signature), compile.Object, compile.Options{Target: withEverything})
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("%s: %v", signature, err)
		}
	}
}
