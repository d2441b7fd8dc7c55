package x86_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/oracle"
)

var onLinux = compile.Options{Target: target.Choice{Triple: "x86_64-linux-gnu"}}

func quoted(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&out, `\%02X`, c)
	}
	return `"` + out.String() + `"`
}

func readFile(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The programs check themselves. Each is built as an object, and as assembly for both assemblers.
func TestProgramsWithAssemblyAndBuiltins(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		for _, c := range [][2]string{
			{"assembly.c", "-march=x86-64"}, {"builtins.c", "-march=nehalem"}, {"builtins.c", "-march=haswell"},
		} {
			source := oracle.Run(t, "", oracle.LLVM(t, "clang"), "--target=x86_64-linux-gnu", level, c[1],
				"-S", "-emit-llvm", "-o-", filepath.Join("testdata", c[0]))
			opts := map[string]compile.Options{"-O2": compile.Optimized()}[level]
			for name, form := range map[string]compile.Form{"a.o": compile.Object, "a.s": compile.Assembly} {
				output, err := build(source, form, opts)
				if err != nil {
					t.Fatal(err)
				}
				path := writeFile(t, t.TempDir(), name, output)
				if form == compile.Assembly {
					oracle.Run(t, "", oracle.LLVM(t, "llvm-mc"), "-triple=x86_64", "-filetype=obj", path)
				}
				if failed := oracle.Run(t, "", oracle.X86.Command(t, oracle.X86.Link(t, path))...); failed != "" {
					t.Errorf("%s %s as %s fails on these lines:\n%s", c, level, name, failed)
				}
			}
		}
	}
}

// contents returns what a linked library has: its sections' bytes, its exported symbols and its call frames.
func contents(t *testing.T, object string) string {
	library := object + ".so"
	script := writeFile(t, filepath.Dir(object), "versions", []byte("V1 {};"))
	oracle.Run(t, "", oracle.LLVM(t, "ld.lld"), "-shared", "--version-script", script, object, "-o", library,
		"--section-start=.text=0x10000", "--section-start=.rodata=0x20000", "--section-start=.data=0x30000",
		"--section-start=.bss=0x40000")
	data := oracle.Run(t, "", oracle.LLVM(t, "llvm-objdump"), "-s", "-j.text", "-j.rodata", "-j.data",
		"-j.note.example", library)
	symbols := strings.Split(oracle.Run(t, "", oracle.LLVM(t, "llvm-nm"), "-DS", library), "\n")
	slices.Sort(symbols)
	frames := oracle.Run(t, "", oracle.LLVM(t, "llvm-dwarfdump"), "--eh-frame", library)
	rules := regexp.MustCompile(`(?m)^ +0x\w+: CFA.*$`).FindAllString(frames, -1)
	return data[strings.Index(data, "Contents"):] + strings.Join(slices.Concat(symbols, rules), "\n")
}

func TestDirectivesAgreeWithLLVM(t *testing.T) {
	text, dir := readFile(t, "testdata/directives.s"), t.TempDir()
	assemble := func(text, name string) string {
		path := filepath.Join(dir, name)
		oracle.Run(t, text, oracle.LLVM(t, "llvm-mc"), "-triple=x86_64", "-filetype=obj", "-o", path)
		return contents(t, path)
	}
	want := assemble(text, "llvm.o")
	for _, source := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		object, err := build("module asm "+quoted(source), compile.Object, onLinux)
		if err != nil {
			t.Fatal(err)
		}
		if got := contents(t, writeFile(t, dir, "weft.o", object)); got != want {
			t.Errorf("the object has\n%s\nand not\n%s", got, want)
		}
	}
	printed, err := build("module asm "+quoted(text), compile.Assembly, onLinux)
	if err != nil {
		t.Fatal(err)
	}
	if got := assemble(string(printed), "printed.o"); got != want {
		t.Errorf("the assembly has\n%s\nand not\n%s", got, want)
	}
}

// Any text and any constraints give code or a refusal. No line of the input reaches the output as it is.
func FuzzInlineAssembly(f *testing.F) {
	for _, name := range []string{"att.txt", "intel.txt", "wrong.txt"} {
		for line := range strings.Lines(readFile(f, filepath.Join("testdata", name))) {
			f.Add(strings.NewReplacer("|", "\n", "$", "$$").Replace(line), "=r,r,*m,i", name == "intel.txt")
		}
	}
	f.Add(strings.ReplaceAll(readFile(f, "testdata/directives.s"), "$", "$$"), "=r,r,*m,i", false)
	f.Add("lea ${3:c}(${1:q}), ${0:k}; add $2, $0 $(# x$|y$) ${:uid}", "=&r,0,*m|r,ri,~{rbx},~{xmm3}", false)
	f.Add("cmp $1, $2 # injected\n.ascii \"\\ninjected\"", "={@ccz},{ax},*m,X,~{memory}", true)
	f.Fuzz(func(t *testing.T, text, constraints string, intel bool) {
		const layout = "module asm %s\ndefine i32 @f(i32 %%x, ptr %%p) {\n" +
			"%%r = call i32 asm %s %s, %s(i32 %%x, ptr elementtype(i32) %%p, i64 7)\nret i32 %%r\n}\n"
		dialect := map[bool]string{true: "inteldialect"}[intel]
		for _, texts := range [][2]string{{text, ""}, {"", text}} {
			source := fmt.Sprintf(layout, quoted(texts[0]), dialect, quoted(texts[1]), quoted(constraints))
			for _, form := range []compile.Form{compile.Object, compile.Assembly} {
				output, err := build(source, form, onLinux)
				if err != nil && strings.Contains(err.Error(), "internal error") {
					t.Fatal(err)
				}
				if form == compile.Assembly && strings.Contains(string(output), "\ninjected") {
					t.Fatalf("the input is in the output:\n%s", output)
				}
			}
		}
	})
}
