package vectorize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/interp"
	"github.com/weft/weft/internal/target"
)

// These tests run vectorized IR in the interpreter, which faults on any byte outside a buffer.

var (
	sse2   = target.Choice{Triple: "x86_64-linux-gnu", CPU: "x86-64"}
	avx2   = target.Choice{Triple: "x86_64-linux-gnu", CPU: "haswell"}
	avx512 = target.Choice{Triple: "x86_64-linux-gnu", CPU: "icelake-server"}
	neon   = target.Choice{Triple: "aarch64-linux-gnu", CPU: "neoverse-n1"}
	sve    = target.Choice{Triple: "aarch64-linux-gnu", CPU: "neoverse-v2"}
)

// forcing returns options that run the vectorizer alone, at some width or, for 0, at its own.
func forcing(cpu target.Choice, width int) compile.Options {
	return compile.Options{Target: cpu, Passes: compile.VectorPasses, Width: width, Trace: &compile.Trace{Verify: true}}
}

// vectorized returns the function @f of some IR before and after the passes.
func vectorized(t *testing.T, source string, opts compile.Options) (before, after *ir.Func) {
	t.Helper()
	m, err := compile.Parse("test.ll", source, opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	bodies, err := compile.Optimize(m, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m.Lookup("f").Func, bodies[m.Lookup("f").ID]
}

func hasVectors(f *ir.Func) bool {
	for _, b := range f.Blocks {
		for _, v := range b.Insts {
			if f.Op(v).IsAccess() && f.DataType(v).Lanes() > 1 {
				return true
			}
		}
	}
	return false
}

// check returns an error unless both functions do the same.
func check(before, after *ir.Func, args ...interp.Arg) error {
	return interp.Check(before, after, interp.Options{}, args...)
}

func zeros(n int) interp.Arg { return interp.Buffer(make([]byte, n)) }

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// fieldSum returns a loop that stores the sum of some fields of each record. The count is a constant, or %n.
func fieldSum(bits, stride int, fields []int, count string) string {
	var body strings.Builder
	sum := "1"
	for _, field := range fields {
		fmt.Fprintf(&body, `
  %%p%[1]d = getelementptr T, ptr %%record, i64 %[1]d
  %%x%[1]d = load T, ptr %%p%[1]d
  %%sum%[1]d = add T %%x%[1]d, %[2]s`, field, sum)
		sum = fmt.Sprintf("%%sum%d", field)
	}
	return strings.ReplaceAll(fmt.Sprintf(`
define void @f(ptr noalias %%in, ptr noalias %%out, i64 %%n) {
entry:
  br label %%loop
loop:
  %%i = phi i64 [0, %%entry], [%%next, %%loop]
  %%at = mul nsw i64 %%i, %d
  %%record = getelementptr T, ptr %%in, i64 %%at%s
  %%to = getelementptr T, ptr %%out, i64 %%i
  store T %s, ptr %%to
  %%next = add nuw nsw i64 %%i, 1
  %%done = icmp eq i64 %%next, %s
  br i1 %%done, label %%exit, label %%loop
exit:
  ret void
}`, stride, body.String(), sum, count), "T", fmt.Sprint("i", bits))
}

func TestNoGapIsReadBeyondTheLastRecord(t *testing.T) {
	records := []struct {
		stride int
		fields []int
	}{
		{2, []int{0}}, {3, []int{0, 1}}, {4, []int{0}}, {4, []int{0, 2}}, {5, []int{0}},
		{-2, []int{0}}, {-3, []int{0, 2}},
	}
	random, vectorLoops := rand.New(rand.NewPCG(1, 0)), 0
	for _, cpu := range []target.Choice{sse2, avx2, avx512, neon, sve} {
		for _, r := range records {
			for _, n := range []int{4, 8, 16, 17, 32, 64, 67} {
				size, count := 1<<random.IntN(4), fmt.Sprint(n)
				if random.IntN(4) == 0 {
					count = "%n"
				}
				opts := forcing(cpu, []int{0, 0, 4, 16}[random.IntN(4)])
				before, after := vectorized(t, fieldSum(8*size, r.stride, r.fields, count), opts)
				if hasVectors(after) {
					vectorLoops++
				}
				// The buffer holds just the bytes from the first field that is read to the last.
				span := (n - 1) * r.stride * size
				data := randomBytes(max(span, -span) + (r.fields[len(r.fields)-1]+1)*size)
				err := check(before, after, interp.BufferAt(data, max(0, -span)), zeros(n*size), interp.Int(int64(n)))
				if err != nil {
					t.Errorf("%s, width %d, %d records %v, size %d: %v", cpu.CPU, opts.Width, n, r, size, err)
				}
			}
		}
	}
	if vectorLoops < 100 {
		t.Errorf("only %d loops were vectorized", vectorLoops)
	}
}

// search looks for a byte of 7 in steps of STEP, from element %start of the array BASE on.
const search = `
@table = global [100 x i8] zeroinitializer

define i64 @f(ptr ATTRIBUTES %p, i64 %start, i64 %place) FUNCTION {
entry:
  %key = getelementptr i8, ptr BASE, i64 %place
  store i8 7, ptr %key
  br label %loop
loop:
  %i = phi i64 [%start, %entry], [%next, %loop]
  %at = getelementptr inbounds i8, ptr BASE, i64 %i
  %x = load i8, ptr %at
  %next = add nsw i64 %i, STEP
  %found = icmp eq i8 %x, 7
  br i1 %found, label %exit, label %loop
exit:
  ret i64 %i
}`

func TestSearchStaysInItsObject(t *testing.T) {
	for _, c := range []struct {
		name, base, attributes, function string
		portable, vectorizes             bool
	}{
		{name: "printed, unknown size", base: "%p", portable: true},
		{name: "sanitized, unknown size", base: "%p", function: "sanitize_address"},
		{name: "printed, global", base: "@table", portable: true, vectorizes: true},
		{name: "compiled, global", base: "@table", vectorizes: true},
		{name: "printed, in part", base: "%p", attributes: "dereferenceable(97)", portable: true, vectorizes: true},
	} {
		for _, step := range []int{1, -1, 3} {
			spelling := strings.NewReplacer(
				"BASE", c.base, "ATTRIBUTES", c.attributes, "FUNCTION", c.function, "STEP", fmt.Sprint(step))
			for _, cpu := range []target.Choice{avx2, avx512, neon} {
				opts := forcing(cpu, 8)
				opts.Portable = c.portable
				before, after := vectorized(t, spelling.Replace(search), opts)
				if hasVectors(after) != c.vectorizes {
					t.Errorf("%s, step %d, on %s: vectorized is %t", c.name, step, cpu.CPU, hasVectors(after))
				}
				for _, way := range [][2]int64{{0, 99}, {3, 69}, {30, 96}, {81, 99}, {60, 63}} {
					start, place := way[0], way[1]
					if step < 0 {
						start, place = 99-start, 99-place
					}
					err := check(before, after, zeros(100), interp.Int(start), interp.Int(place))
					if err != nil {
						t.Errorf("%s, step %d, on %s, from %d: %v", c.name, step, cpu.CPU, start, err)
					}
				}
			}
		}
	}
}

// mismatch counts the equal elements at the start of two arrays, in steps of STEP.
const mismatch = `
define i64 @f(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %a = getelementptr inbounds i16, ptr %p, i64 %i
  %b = getelementptr inbounds i16, ptr %q, i64 %i
  %x = load i16, ptr %a
  %y = load i16, ptr %b
  %next = add nsw i64 %i, STEP
  %same = icmp eq i16 %x, %y
  br i1 %same, label %loop, label %exit
exit:
  ret i64 %i
}`

// Each buffer ends with the granule of 16 bytes in which the search does.
func TestSearchStaysInTheGranuleOfAMemoryTag(t *testing.T) {
	const size = 96
	for _, step := range []int{1, -1} {
		for _, opts := range []compile.Options{forcing(neon, 0), forcing(neon, 4), forcing(neon, 32), forcing(sve, 0)} {
			before, after := vectorized(t, strings.ReplaceAll(mismatch, "STEP", fmt.Sprint(step)), opts)
			if !hasVectors(after) {
				t.Fatalf("step %d, width %d, on %s: the search stays scalar", step, opts.Width, opts.Target.CPU)
			}
			for trial := range 64 {
				skips, end := [2]int{trial % 8 * 2, trial / 8 * 2}, size-2
				if step < 0 {
					skips, end = [2]int{size - 2 - skips[0], size - 2 - skips[1]}, 0
				}
				// The array that has the least room left differs in its last element.
				data := [2][]byte{make([]byte, size), make([]byte, size)}
				data[max(0, min(1, (skips[1]-skips[0])*step))][end] = 1
				err := check(before, after, interp.BufferAt(data[0], skips[0]), interp.BufferAt(data[1], skips[1]))
				if err != nil {
					t.Errorf("step %d, width %d, on %s, from %v: %v", step, opts.Width, opts.Target.CPU, skips, err)
				}
			}
		}
	}
}

// typed is a loop around BODY, with pointers %u and %f to elements of two arrays, and the tags of int and float.
const typed = `
define void @f(ptr %us, ptr %fs, ptr noalias %outs, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %u = getelementptr inbounds i32, ptr %us, i64 %i
  %f = getelementptr inbounds float, ptr %fs, i64 %i
  %out = getelementptr inbounds i32, ptr %outs, i64 %i
BODY
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
!0 = !{!"C"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}`

// In C a store gives allocated memory its own type, so arrays of two types may overlap.
func TestMemoryMayChangeItsType(t *testing.T) {
	for _, c := range []struct {
		name    string
		offsets []int // of the floats from the integers, at which no load reads a store of the other type
		body    string
	}{
		{"converted in place", []int{-4, 0}, `
  %x = load i32, ptr %u, !tbaa !4
  %y = sitofp i32 %x to float
  store float %y, ptr %f, !tbaa !5`},
		{"stored twice", []int{-4, 0, 4, 8}, `
  store i32 1, ptr %u, !tbaa !4
  store float 2.0, ptr %f, !tbaa !5`},
		{"stored ahead of a load", []int{-4}, `
  store float 2.0, ptr %f, !tbaa !5
  %x = load i32, ptr %u, !tbaa !4
  store i32 %x, ptr %out, !tbaa !4`},
		{"read with and without a tag", []int{-4, 0, 4, 8}, `
  %unused = load i32, ptr %u, !tbaa !4
  %bits = load i32, ptr %u
  store i32 %bits, ptr %out, !tbaa !4
  store float 2.0, ptr %f, !tbaa !5`},
	} {
		for _, cpu := range []target.Choice{avx2, neon} {
			before, after := vectorized(t, strings.Replace(typed, "BODY", c.body, 1), forcing(cpu, 0))
			if !hasVectors(after) {
				t.Errorf("%s: the loop stays scalar on %s", c.name, cpu.CPU)
			}
			for _, offset := range c.offsets {
				const n = 75
				args := []interp.Arg{interp.BufferAt(randomBytes(4*n+16), 4), interp.Into(0, 4+offset), zeros(4 * n)}
				err := check(before, after, append(args, interp.Int(n))...)
				if err != nil {
					t.Errorf("%s, on %s, with the floats at %d: %v", c.name, cpu.CPU, offset, err)
				}
			}
		}
	}
}

// The second loop reads through %p what it stores through the pointer that the first has advanced from %p.
// The first one's load makes the alias analysis ask whether %p escapes, before there is any vector code.
const twoLoops = `
define void @f(ptr noalias %p, ptr %q, i64 %n) {
entry:
  %source = select i1 true, ptr %q, ptr %q
  br label %first
first:
  %i = phi i64 [0, %entry], [%i.next, %first]
  %to = phi ptr [%p, %entry], [%end, %first]
  %x = load i8, ptr %source
  store i8 %x, ptr %to
  %end = getelementptr inbounds i8, ptr %to, i64 1
  %i.next = add nuw nsw i64 %i, 1
  %filled = icmp eq i64 %i.next, %n
  br i1 %filled, label %second, label %first
second:
  %j = phi i64 [0, %first], [%j.next, %second]
  %from = getelementptr inbounds i8, ptr %p, i64 %j
  %y = load i8, ptr %from
  %z = add i8 %y, 1
  %behind = getelementptr inbounds i8, ptr %end, i64 %j
  store i8 %z, ptr %behind
  %j.next = add nuw nsw i64 %j, 1
  %done = icmp eq i64 %j.next, 64
  br i1 %done, label %exit, label %second
exit:
  ret void
}`

func TestPointerKeepsItsObjectAcrossAVectorLoop(t *testing.T) {
	before, after := vectorized(t, twoLoops, forcing(avx2, 8))
	err := check(before, after, interp.Buffer(randomBytes(80)), interp.Buffer([]byte{5}), interp.Int(3))
	if err != nil {
		t.Error(err)
	}
}
