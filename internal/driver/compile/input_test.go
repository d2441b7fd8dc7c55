package compile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
	"github.com/weft/weft/internal/testing/irgen"
	"github.com/weft/weft/internal/testing/oracle"
)

// choices are the targets that every kind of input is tried on.
var choices = []target.Choice{
	{Triple: "x86_64-linux-gnu"}, {Triple: "x86_64-linux-gnu", CPU: "haswell"}, {Triple: "x86_64-linux-gnu", CPU: "icelake-server"},
	{Triple: "aarch64-linux-gnu"}, {Triple: "aarch64-linux-gnu", CPU: "neoverse-v2"}, {Triple: "armv7-linux-gnueabihf"},
	{Triple: "nvptx64-nvidia-cuda"}, {Triple: "amdgcn-amd-amdhsa"},
}

var kernelConventions = map[string]string{"nvptx64-nvidia-cuda": "ptx_kernel", "amdgcn-amd-amdhsa": "amdgpu_kernel"}

func examples(t testing.TB) (sources []string) {
	paths, _ := filepath.Glob("../../../examples/*.ll")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(data))
	}
	if len(sources) == 0 {
		t.Fatal("there are no examples")
	}
	return sources
}

func translate(source string, form compile.Form, opts compile.Options) ([]byte, error) {
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = compile.Write(&out, m, form, opts)
	return out.Bytes(), err
}

func optimizedFor(choice target.Choice) compile.Options {
	opts := compile.Optimized()
	opts.Target = choice
	return opts
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	for _, source := range examples(t) {
		want, err := translate(source, compile.Object, optimizedFor(choices[0]))
		if err != nil {
			t.Fatal(err)
		}
		for name, variant := range map[string]string{
			"CRLF": strings.ReplaceAll(source, "\n", "\r\n"), "byte-order mark": "\uFEFF" + source, "tabs": strings.ReplaceAll(source, "\n  ", "\n\t"),
			"CR": strings.ReplaceAll(source, "\n", "\r"), "blank lines": strings.ReplaceAll(source, "\n", " \n\n"), "no last newline": strings.TrimSpace(source),
		} {
			if got, err := translate(variant, compile.Object, optimizedFor(choices[0])); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s changes the object, or gives the error %v", name, err)
			}
		}
	}
}

func TestPrintingSettles(t *testing.T) {
	for _, source := range examples(t) {
		once, err := translate(source, compile.IR, compile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if twice, err := translate(string(once), compile.IR, compile.Options{}); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("printed IR prints differently, or gives the error %v", err)
		}
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRefusals(t *testing.T) {
	const deep = 100_000
	for want, source := range map[string]string{
		"llvm-dis":   "BC\xC0\xDE\x35\x14\x00\x00",
		"UTF-16":     "\xFF\xFEd\x00e\x00",
		"of 32 bits": `target datalayout = "e-p:32:32"`,
		`"é"`:        "@g = global é",
		"4096":       "@g = global i8388607 0",
		"2048":       "@g = global <1000000 x i8> zeroinitializer",
		"256":        "@g = global " + strings.Repeat("[1 x ", deep) + "i8" + strings.Repeat("]", deep) + " zeroinitializer",
		"limit":      "@g = global [1099511627776 x [1099511627776 x i64]] zeroinitializer",
		"every path": "define i32 @f() {\n%a = add i32 %b, 1\n%b = add i32 %a, 1\nret i32 %b\n}",
	} {
		var err error
		spent := allocatedBy(func() { _, err = translate(source, compile.Object, optimizedFor(choices[0])) })
		if fault, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(fault.Message, want) || spent > 50<<20 {
			t.Errorf("got %.200v after allocating %d bytes, want a message with %q", err, spent, want)
		}
	}
}

func TestZerosTakeNoMemory(t *testing.T) {
	m := parse(t, "@g = global [1073741824 x i8] zeroinitializer\n@h = constant {i8, [1073741824 x i8]} {i8 1, [1073741824 x i8] zeroinitializer}")
	spent := allocatedBy(func() {
		if err := compile.Write(io.Discard, m, compile.Object, optimizedFor(choices[0])); err != nil {
			t.Fatal(err)
		}
	})
	if spent > 10<<20 {
		t.Errorf("allocated %d bytes", spent)
	}
}

func TestLargeFunctionsCompile(t *testing.T) {
	for _, s := range shapes {
		if _, err := translate(s.source(4000), compile.Object, optimizedFor(choices[1])); err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	source := `@"a\22\0A.byte 1 #" = global i32 1` + "\n" + `define ptr @"f(%rax), g"() { ret ptr @"a\22\0A.byte 1 #" }`
	text, err := translate(source, compile.Assembly, optimizedFor(choices[0]))
	if _, refused := errors.AsType[*ir.Error](err); !refused && (err != nil || bytes.Contains(text, []byte("\n.byte"))) {
		t.Errorf("a name became a directive, or gave the error %v:\n%s", err, text)
	}
}

func isFault(err error) bool {
	_, bug := errors.AsType[*compile.Bug](err)
	return bug
}

func TestStressProgramsCompileOrAreRefused(t *testing.T) {
	stress := oracle.LLVM(t, "llvm-stress")
	for seed := range 200 {
		source := oracle.Run(t, "", stress, fmt.Sprint("-seed=", seed), "-size=150")
		for _, opts := range []compile.Options{optimizedFor(choices[seed%len(choices)]), {Target: choices[(seed+1)%len(choices)]}} {
			source, form := source, compile.Object
			if convention := kernelConventions[opts.Target.Triple]; convention != "" {
				source, form = strings.Replace(source, "define void", "define "+convention+" void", 1), compile.Assembly
			}
			if _, err := translate(source, form, opts); isFault(err) || err != nil && !strings.Contains(err.Error(), "not supported") && !strings.Contains(err.Error(), "needs fmod") {
				t.Errorf("seed %d on %v: %.300v", seed, opts.Target, err)
			}
		}
	}
}

// Whatever the bytes, weft compiles them or says what is wrong, and can read what it prints.
func FuzzCompile(f *testing.F) {
	scripts, _ := filepath.Glob("../../../cmd/weft/testdata/*.txtar")
	for _, path := range scripts {
		data, _ := os.ReadFile(path)
		for _, part := range strings.Split(string(data), ".ll --\n")[1:] {
			source, _, _ := strings.Cut(part, "\n-- ")
			f.Add(source)
		}
	}
	for seed := range uint64(8) {
		f.Add(irgen.Generate(seed, irgen.Options{Size: 4, Control: true, Calls: true}).Text())
		f.Add(irgen.GenerateLoop(seed).Text())
	}
	f.Add(examples(f)[0])
	f.Fuzz(func(t *testing.T, source string) {
		opts := optimizedFor(choices[len(source)%len(choices)])
		opts.Trace = &compile.Trace{Verify: true}
		m, err := compile.Parse("test.ll", source, opts)
		if err == nil {
			err = compile.Write(&limited{1 << 24}, m, compile.Object, opts)
		}
		if isFault(err) {
			t.Fatal(err)
		}
	})
}

// limited fails after some bytes, so that a huge object ends quickly.
type limited struct{ room int }

func (l *limited) Write(data []byte) (int, error) {
	if l.room -= len(data); l.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}
