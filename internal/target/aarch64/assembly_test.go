package aarch64_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/testing/oracle"
)

// The programs check themselves. Each is built as an object, and as assembly for both assemblers.
func TestProgramsWithAssemblyAndBuiltins(t *testing.T) {
	for _, c := range [][3]string{
		{"assembly.c", "-O0", "-march=armv8.2-a"}, {"assembly.c", "-O2", "-march=armv8.2-a"},
		{"builtins.c", "-O0", "-march=armv8-a"}, {"builtins.c", "-O2", "-march=armv8.1-a"},
		{"builtins.c", "-O2", "-march=armv8.4-a"},
	} {
		source := oracle.Run(t, "", oracle.LLVM(t, "clang"), "--target=aarch64-linux-gnu", c[1], c[2],
			"-S", "-emit-llvm", "-o-", filepath.Join("testdata", c[0]))
		opts := map[string]compile.Options{"-O2": compile.Optimized()}[c[1]]
		for name, form := range map[string]compile.Form{"a.o": compile.Object, "a.s": compile.Assembly} {
			output, err := build(source, form, opts)
			if err != nil {
				t.Fatal(err)
			}
			path := writeFile(t, t.TempDir(), name, output)
			if form == compile.Assembly {
				oracle.Run(t, "", oracle.LLVM(t, "llvm-mc"), "-triple=aarch64", "-filetype=obj", path)
			}
			if failed := oracle.Run(t, "", oracle.AArch64.Command(t, oracle.AArch64.Link(t, path))...); failed != "" {
				t.Errorf("%s as %s fails on these lines:\n%s", c, name, failed)
			}
		}
	}
}

func quoted(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		fmt.Fprintf(&out, `\%02X`, c)
	}
	return `"` + out.String() + `"`
}

// Any text and any constraints give code or a refusal. No line of the input reaches the output as it is.
func FuzzInlineAssembly(f *testing.F) {
	for _, name := range []string{"spellings.txt", "wrong.txt"} {
		for line := range strings.Lines(readFile(f, filepath.Join("testdata", name))) {
			f.Add(strings.ReplaceAll(line, "|", "\n"), "=r,r,*m,i")
		}
	}
	f.Add("1: ldxr ${0:w}, $2; add $0, $1, #$3; stxr w16, ${0:w}, $2; cbnz w16, 1b", "=&r,r,*Q,I,~{x16},~{lr}")
	f.Add("adr $0, 2f; ldr ${1:s}, 2f; b.ne .+8; tbz $0, $3, f; .inst 0\n2: .byte 1; b 2b", "={x17},x,*m,rZ,~{v8}")
	f.Add("cmp $1, $3 // injected\n.ascii \"\\ninjected\"; adrp x0, :got:f", "={@cceq},{x0},*m,X,~{memory}")
	f.Fuzz(func(t *testing.T, text, constraints string) {
		const layout = "module asm %s\ndefine i32 @f(i32 %%x, ptr %%p) {\n" +
			"%%r = call i32 asm %s, %s(i32 %%x, ptr elementtype(i32) %%p, i64 7)\nret i32 %%r\n}\n"
		for _, texts := range [][2]string{{text, ""}, {"", text}} {
			source := fmt.Sprintf(layout, quoted(texts[0]), quoted(texts[1]), quoted(constraints))
			for _, form := range []compile.Form{compile.Object, compile.Assembly} {
				output, err := build(source, form, compile.Options{Target: withEverything})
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
