package compile_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irgen"
)

var input = flag.String("input", "", "the .ll file to measure, in place of random programs")

func measuredSource(b *testing.B) string {
	if *input == "" {
		return irgen.Generate(1, irgen.Options{Control: true, Calls: true, Lanes: irgen.ScalarLanes, Size: 20000}).Text()
	}
	data, err := os.ReadFile(*input)
	if err != nil {
		b.Fatal(err)
	}
	return string(data)
}

func parse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := compile.Parse("test.ll", source, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func BenchmarkParse(b *testing.B) {
	source := measuredSource(b)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		parse(b, source)
	}
}

func measure(b *testing.B, m *ir.Module, opts compile.Options) {
	opts.Jobs, opts.Target.CPU, opts.Target.Arch = 1, "haswell", "x86-64"
	instructions := 0
	for _, g := range m.Globals {
		for i := 0; g.Func != nil && i < len(g.Func.Blocks); i++ {
			instructions += len(g.Func.Blocks[i].Insts)
		}
	}
	for b.Loop() {
		if err := compile.Write(io.Discard, m, compile.Object, opts); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*instructions), "µs/instruction")
}

func BenchmarkCompile(b *testing.B) {
	m, scalar := parse(b, measuredSource(b)), compile.Optimized()
	scalar.Width = 1
	b.Run("O0", func(b *testing.B) { measure(b, m, compile.Options{}) })
	b.Run("O2-scalar", func(b *testing.B) { measure(b, m, scalar) })
	b.Run("O2", func(b *testing.B) { measure(b, m, compile.Optimized()) })
}

// shape writes the body of one function of about n instructions, which has %p and %x.
type shape struct {
	name  string
	write func(line func(format string, args ...any), n int)
}

var shapes = []shape{
	{"straight", func(line func(string, ...any), n int) {
		line("%%v0 = load i64, ptr %%p")
		for i := range n {
			line("%%v%d = %s i64 %%v%d, %%x", i+1, [...]string{"add", "mul", "xor"}[i%3], i)
		}
		line("ret i64 %%v%d", n)
	}},
	{"blocks", func(line func(string, ...any), n int) {
		for i := range n / 5 {
			line("%%v%d = load volatile i64, ptr %%p\n%%c%[1]d = icmp slt i64 %%v%[1]d, %%x\nbr i1 %%c%[1]d, label %%then%[1]d, label %%on%[1]d", i)
			line("then%d:\nstore i64 %[1]d, ptr %%p\nbr label %%on%[1]d\non%[1]d:", i)
		}
		line("ret i64 0")
	}},
	{"switch", func(line func(string, ...any), n int) {
		line("switch i64 %%x, label %%end [")
		for i := range n / 3 {
			line("i64 %d, label %%case%d", i*(1+i*60/n), i) // from dense to sparse, in the same shares at every size
		}
		line("]")
		for i := range n / 3 {
			line("case%d:\nstore i64 %[1]d, ptr %%p\nbr label %%end", i)
		}
		line("end:\n%%r = phi i64 [0, %%entry]")
		for i := range n / 3 {
			line(", [%d, %%case%[1]d]", i)
		}
		line("ret i64 %%r")
	}},
	{"nest", func(line func(string, ...any), n int) {
		line("br label %%head0")
		for i, from := 0, "entry"; i < n/6; i, from = i+1, fmt.Sprint("head", i) {
			line("head%d:\n%%i%[1]d = phi i64 [0, %%%s], [%%next%[1]d, %%latch%[1]d]\nstore volatile i64 %%i%[1]d, ptr %%p\nbr label %%head%[3]d", i, from, i+1)
		}
		line("head%d:\nbr label %%latch%d", n/6, n/6-1)
		for i := n/6 - 1; i >= 0; i-- {
			line("latch%d:\n%%next%[1]d = add i64 %%i%[1]d, 1\n%%c%[1]d = icmp slt i64 %%next%[1]d, %%x\nbr i1 %%c%[1]d, label %%head%[1]d, label %%latch%d", i, i-1)
		}
		line("latch-1:\nret i64 0")
	}},
	{"live", func(line func(string, ...any), n int) {
		for i := range n / 2 {
			line("%%v%d = load volatile i64, ptr %%p", i)
		}
		for i := range n / 2 {
			line("store volatile i64 %%v%d, ptr %%p", i)
		}
		line("ret i64 0")
	}},
	{"loops", func(line func(string, ...any), n int) {
		line("br label %%loop0")
		for i, from := 0, "entry"; i < n/8; i, from = i+1, fmt.Sprint("loop", i) {
			line("loop%d:\n%%i%[1]d = phi i64 [0, %%%s], [%%next%[1]d, %%loop%[1]d]\n%%a%[1]d = getelementptr i32, ptr %%p, i64 %%i%[1]d", i, from)
			line("%%v%d = load i32, ptr %%a%[1]d\n%%w%[1]d = add i32 %%v%[1]d, %[1]d\nstore i32 %%w%[1]d, ptr %%a%[1]d\n%%next%[1]d = add i64 %%i%[1]d, 1", i)
			line("%%c%d = icmp slt i64 %%next%[1]d, %%x\nbr i1 %%c%[1]d, label %%loop%[1]d, label %%loop%d", i, i+1)
		}
		line("loop%d:\nret i64 0", n/8)
	}},
	{"slots", func(line func(string, ...any), n int) {
		for i := range n / 6 {
			line("%%s%d = alloca i64\nstore i64 %%x, ptr %%s%[1]d\ncall void @use(ptr %%p)\nbr label %%on%[1]d", i)
			line("on%d:\n%%v%[1]d = load i64, ptr %%s%[1]d\nstore i64 %%v%[1]d, ptr %%p", i)
		}
		line("ret i64 0")
	}},
}

func (s shape) source(n int) string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line("declare void @use(ptr)\ndefine i64 @f(ptr %%p, i64 %%x) {\nentry:")
	s.write(line, n)
	return text.String() + "}\n"
}

// In each shape, ten times the instructions should take at most 15 times the time.
func BenchmarkScaling(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{20_000, 200_000} {
			b.Run(fmt.Sprint(s.name, "/", n), func(b *testing.B) {
				source, opts := s.source(n), compile.Optimized()
				opts.Target.Arch = "x86-64"
				for b.Loop() {
					if err := compile.Write(io.Discard, parse(b, source), compile.Object, opts); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
