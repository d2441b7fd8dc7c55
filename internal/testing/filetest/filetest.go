// Package filetest runs the test cases that are single .ll files.
//
// A case lies in a folder named testdata, beside the package that it tests. It is a comment on what it shows, some IR,
// and then directives, which start with two semicolons. The comments below a directive are the text that it must give:
//
//	; The average of bytes is one instruction.
//	define <16 x i8> @f(<16 x i8> %a, <16 x i8> %b) { ... }
//
//	;; asm -mcpu=haswell
//	; f:
//	;   vpavgb %xmm1, %xmm0, %xmm0
//	;   retq
//	;; has pavgb
//
// These directives run the weft command on the file, with -verify-each and any FLAGS of that command. The target is
// x86-64 unless the file or the flags name another.
//
//	ir FLAGS          the functions as optimized IR; -passes=a,b runs those passes alone
//	asm FLAGS         the instructions, and the labels that they name
//	after STEP FLAGS  the listing of -print-after=STEP: legalize gives legal IR, select and regalloc machine IR
//	explain FLAGS     what weft explain says
//	cost FLAGS        what weft cost says
//	error FLAGS       the message with which weft build refuses the file
//
// Filters after the flags keep the expected text short: "| loop" keeps the first innermost loop of assembly,
// "| grep REGEXP" the lines that match, and "| quiet" nothing.
//
// These check the last text, before any grep or quiet. Updating does not change them, so they pin what the case is about.
//
//	has REGEXP
//	lacks REGEXP
//
// This one executes "void @f(ptr %in, ptr %out)" on every kind of CPU, natively or under qemu, with and without
// optimization, and compares what it writes with the interpreter's result. The buffers hold random bytes, 256 by default,
// and lie beside unmapped pages. They are aligned as far as both sizes are, up to 64 bytes.
//
//	run [-in=BYTES] [-out=BYTES] [-passes=a,b] [-force-vector-width=N] [-force-vector-interleave=N]
//
// To run the cases whose path holds a name, and to rewrite their expected text:
//
//	go test ./cmd/weft -run Files/NAME
//	go test ./cmd/weft -run Files/NAME -update
package filetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testing/difftest"
)

// Run runs the cases below a folder. The weft command must be on the path. With update set, it rewrites the expected
// text that differs.
func Run(t *testing.T, root string, update bool) {
	var programs []difftest.Case
	for _, path := range findCases(t, root) {
		t.Run(testName(root, path), func(t *testing.T) {
			programs = append(programs, runCase(t, path, update)...)
		})
	}
	// Linking takes far longer than running, so all programs share one executable for each CPU.
	if len(programs) > 0 {
		difftest.RunEverywhere(t, programs)
	}
}

func findCases(t *testing.T, root string) (paths []string) {
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".ll" && filepath.Base(filepath.Dir(path)) == "testdata" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases below %s: %v", root, err)
	}
	return paths
}

// testName turns ROOT/opt/testdata/hoist.ll into opt.hoist, which -run matches as a whole.
func testName(root, path string) string {
	name := strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(root)+"/")
	return strings.NewReplacer("/testdata/", ".", "/", ".", ".ll", "").Replace(name)
}

// runCase checks the text of a case, and returns the programs that it asks to have run.
func runCase(t *testing.T, path string, update bool) (programs []difftest.Case) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := parseCase(string(source))
	if len(c.directives) == 0 {
		t.Fatalf("%s has no directive; see the package filetest", path)
	}
	lastText, stale := "", false
	for _, d := range c.directives {
		switch d.verb {
		case "run":
			programs = append(programs, programsOf(t, path, c.ir, d)...)
		case "has", "lacks":
			checkPattern(t, path, d, lastText)
		default:
			var shown string
			lastText, shown = textOf(t, path, c.ir, d)
			if shown != d.expected && !update {
				t.Errorf("%s:%d: %s gives\n%s\nand not\n%s", path, d.line, d, shown, d.expected)
			}
			stale = stale || shown != d.expected
			d.expected = shown
		}
	}
	if stale && update {
		err := os.WriteFile(path, []byte(c.String()), 0o666)
		if err != nil {
			t.Fatal(err)
		}
	}
	return programs
}

func checkPattern(t *testing.T, path string, d *directive, text string) {
	pattern, err := regexp.Compile("(?m)" + d.arguments)
	switch {
	case err != nil:
		t.Errorf("%s:%d: %v", path, d.line, err)
	case text == "" || d.arguments == "":
		t.Errorf("%s:%d: %s needs a pattern, and a directive before it that gives text", path, d.line, d.verb)
	case pattern.MatchString(text) != (d.verb == "has"):
		t.Errorf("%s:%d: it is not true that this %s:\n%s", path, d.line, d, text)
	}
}
