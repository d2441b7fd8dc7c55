package gputest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testing/gputest"
)

// mapping runs an instruction, which makes %r of %x and %y, on some pairs of numbers.
func mapping(t *testing.T, d device, from, to, instruction string, xs, ys []uint64) []uint64 {
	t.Helper()
	source := fmt.Sprintf(`%s @kernel(ptr %%xs, ptr %%ys, ptr %%out) {
start:
  %%thread = %s
  br label %%loop
loop:
  %%i = phi i32 [%%thread, %%start], [%%next, %%loop]
  %%px = getelementptr i64, ptr %%xs, i32 %%i
  %%py = getelementptr i64, ptr %%ys, i32 %%i
  %%pr = getelementptr i64, ptr %%out, i32 %%i
  %%x = load %s, ptr %%px, align 8
  %%y = load %[3]s, ptr %%py, align 8
  %[5]s
  store %[4]s %%r, ptr %%pr, align 8
  %%next = add i32 %%i, 64
  %%more = icmp ult i32 %%next, %[6]d
  br i1 %%more, label %%loop, label %%done
done:
  ret void
}`, d.kernel(), d.thread(), from, to, instruction, len(xs))
	words := func(xs []uint64) gputest.Arg { return buffer(len(xs), func(i int) uint64 { return xs[i] }) }
	results := make([]uint64, len(xs))
	out := words(results)
	if err := d.load(t, d.compile(t, source, true))(gputest.Launch{Kernel: "kernel", Block: gputest.Size{64}, Args: []gputest.Arg{words(xs), words(ys), out}}); err != nil {
		t.Fatal(err)
	}
	for i := range results {
		results[i] = gputest.Get(out.Bytes[8*i:][:8])
	}
	return results
}

// edgy returns numbers with long runs of equal bits, which lie near every boundary of integers and floats.
func edgy(seed uint64, w gputest.Width) []uint64 {
	r, xs := rand.New(rand.NewPCG(seed, 0)), make([]uint64, 1<<14)
	for i := range xs {
		for range 1 + r.IntN(3) {
			xs[i] ^= [...]uint64{math.MaxUint64, r.Uint64()}[r.IntN(2)] >> (64 - r.IntN(int(w)+1))
		}
	}
	return xs
}

// TestExactSequences covers what AMD's GPUs have only estimates for.
func TestExactSequences(t *testing.T) {
	type function func(x, y uint64) (want uint64, defined bool)
	type test struct {
		from, to, instruction string
		want                  function
	}
	widths := map[string]gputest.Width{"half": 16, "float": 32, "double": 64, "i32": 32, "i64": 64}
	var tests []test
	for _, name := range []string{"half", "float", "double"} {
		w := widths[name]
		real := func(instruction string, f func(x, y float64) float64) {
			tests = append(tests, test{name, name, strings.ReplaceAll(instruction, "T", name), func(x, y uint64) (uint64, bool) { return w.Bits(f(w.Float(x), w.Float(y))), true }})
		}
		real("%r = fdiv T %x, %y", func(x, y float64) float64 { return x / y })
		real("%r = call T @llvm.sqrt(T %x)", func(x, _ float64) float64 { return math.Sqrt(x) })
		tests = append(tests, test{name, name, fmt.Sprintf("%%b = bitcast %s %%y to i%d\n%%n = srem i%[2]d %%b, %d\n%%r = call %[1]s @llvm.ldexp(%[1]s %%x, i%[2]d %%n)", name, w, w*w*w/64),
			func(x, y uint64) (uint64, bool) {
				return w.Bits(math.Ldexp(w.Float(x), int(w.Sign(y)%int64(w*w*w/64)))), true
			}})
	}
	for _, name := range []string{"i32", "i64"} {
		w := widths[name]
		divide := func(op string, f func(x, y uint64) uint64) {
			tests = append(tests, test{name, name, fmt.Sprintf("%%r = %s %s %%x, %%y", op, name), func(x, y uint64) (uint64, bool) {
				if y == 0 || op[0] == 's' && w.Sign(y) == -1 {
					return 0, false
				}
				return w.Zero(f(x, y)), true
			}})
		}
		divide("udiv", func(x, y uint64) uint64 { return x / y })
		divide("srem", func(x, y uint64) uint64 { return uint64(w.Sign(x) % w.Sign(y)) })
	}
	tests = append(tests,
		test{"i64", "float", "%r = sitofp i64 %x to float", func(x, _ uint64) (uint64, bool) { return uint64(math.Float32bits(float32(int64(x)))), true }},
		test{"i64", "double", "%r = uitofp i64 %x to double", func(x, _ uint64) (uint64, bool) { return math.Float64bits(float64(x)), true }},
		test{"double", "i64", "%r = call i64 @llvm.fptosi.sat(double %x)", func(x, _ uint64) (uint64, bool) { return widths["i64"].Clamp(math.Float64frombits(x), true), true }},
		test{"float", "i64", "%r = call i64 @llvm.fptoui.sat(float %x)", func(x, _ uint64) (uint64, bool) { return widths["i64"].Clamp(widths["float"].Float(x), false), true }},
	)
	on(t, []device{sm80, gfx942, hardware}, func(t *testing.T, d device) {
		for _, test := range tests {
			xs, ys, w := edgy(1, widths[test.from]), edgy(2, widths[test.from]), widths[test.to]
			for i, got := range mapping(t, d, test.from, test.to, test.instruction, xs, ys) {
				want, defined := test.want(xs[i], ys[i])
				if bothNaN := test.to[0] != 'i' && math.IsNaN(w.Float(got)) && math.IsNaN(w.Float(want)); defined && got != want && !bothNaN {
					t.Errorf("%s of %#x and %#x: got %#x, want %#x", test.instruction, xs[i], ys[i], got, want)
					break
				}
			}
		}
	})
}

// TestBitFields runs every offset and width, of a uniform and of a divergent word, and finds each one instruction.
func TestBitFields(t *testing.T) {
	const layout = 0x9E3779B9
	type field struct {
		offset, width int
		signed        bool
	}
	var fields []field
	for offset := range 32 {
		for width := 1; offset+width <= 32; width++ {
			fields = append(fields, field{offset, width, false}, field{offset, width, true})
		}
	}
	for form, operand := range map[string]string{"s": "%uniform", "v": "%divergent"} {
		var body strings.Builder
		for i, f := range fields {
			if above := 32 - f.offset - f.width; f.signed || i%4 == 0 {
				fmt.Fprintf(&body, "%%a%d = shl i32 %s, %d\n%%f%[1]d = %[4]s i32 %%a%[1]d, %[5]d\n", i, operand, above, map[bool]string{true: "ashr", false: "lshr"}[f.signed], 32-f.width)
			} else {
				fmt.Fprintf(&body, "%%a%d = lshr i32 %s, %d\n%%f%[1]d = and i32 %%a%[1]d, %[4]d\n", i, operand, f.offset, 1<<f.width-1)
			}
			fmt.Fprintf(&body, "%%p%d = getelementptr i32, ptr %%own, i32 %[1]d\nstore i32 %%f%[1]d, ptr %%p%[1]d\n", i)
		}
		assembly := gfx942.compile(t, fmt.Sprintf("%s @kernel(ptr %%out, i32 %%uniform) {\n%%thread = %s\n%%divergent = mul i32 %%thread, %%uniform\n"+
			"%%own = getelementptr [%d x i32], ptr %%out, i32 %%thread\n%sret void\n}", gfx942.kernel(), gfx942.thread(), len(fields), &body), true)
		out := buffer(8*len(fields), func(int) uint32 { return 0 })
		if err := gfx942.load(t, assembly)(gputest.Launch{Kernel: "kernel", Block: gputest.Size{8}, Args: []gputest.Arg{out, scalar(uint32(layout))}}); err != nil {
			t.Fatal(err)
		}
		extracts := map[string]bool{}
		for _, found := range regexp.MustCompile(form+`_bfe_(\w+) \w+, \w+, (.*)`).FindAllStringSubmatch(assembly, -1) {
			extracts[found[1]+" "+found[2]] = true
		}
		for i, f := range fields {
			for thread := range 8 {
				x, w := uint64(layout), gputest.Width(f.width)
				if form == "v" {
					x *= uint64(thread)
				}
				want := map[bool]uint32{false: uint32(w.Zero(x >> f.offset)), true: uint32(w.Sign(x >> f.offset))}[f.signed]
				if got := uint32(gputest.Get(out.Bytes[4*(thread*len(fields)+i):][:4])); got != want {
					t.Fatalf("%+v of %#x in the form %s: got %#x, want %#x", f, uint32(x), form, got, want)
				}
			}
			bounds := map[string]string{"s": fmt.Sprintf(" %#x", f.width<<16|f.offset), "v": fmt.Sprintf(" %d, %d", f.offset, f.width)}[form]
			isSimpler := f.offset+f.width == 32 || f.offset == 0 && !f.signed // a shift, or a mask
			if !isSimpler && !extracts[map[bool]string{false: "u32", true: "i32"}[f.signed]+bounds] {
				t.Errorf("%+v is no %s_bfe", f, form)
			}
		}
	}
}
