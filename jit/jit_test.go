//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/cpu"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func compileText(t testing.TB, source string, o jit.Options) *jit.Code {
	code := must(jit.Compile(must(weft.Parse("test.ll", source, weft.Target{})), o))
	t.Cleanup(func() { _ = code.Close() })
	return code
}

// polynomial builds a loop of about thirty instructions.
func polynomial() *weft.Module {
	var m builder.Module
	m.Func("polynomial", func(f *builder.Func) {
		out, in := builder.SliceParam[float32](f), builder.SliceParam[float32](f)
		f.For(builder.Const(f, 0), in.Len(), func(i builder.Value[int]) {
			x, y := in.At(i), builder.Const[float32](f, 1)
			for c := range 9 {
				y = y.Mul(x).Add(builder.Const(f, float32(c)))
			}
			out.Set(i, y)
		})
	})
	return must(m.Finish(weft.Target{}))
}

func Example() {
	var m builder.Module
	m.Func("dot", func(f *builder.Func) {
		f.Reassociate()
		x, y := builder.SliceParam[float32](f), builder.SliceParam[float32](f)
		sum := builder.NewVar(builder.Const[float32](f, 0))
		f.For(builder.Const(f, 0), x.Len(), func(i builder.Value[int]) {
			sum.Set(sum.Get().Add(x.At(i).Mul(y.At(i))))
		})
		f.Return(sum.Get())
	})
	module, err := m.Finish(weft.Target{})
	if err != nil {
		panic(err)
	}
	code, err := jit.Compile(module, jit.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = code.Close() }()
	dot, err := jit.Func[func(x, y []float32) (float32, error)](code, "dot")
	if err != nil {
		panic(err)
	}
	fmt.Println(dot([]float32{1, 2, 3}, []float32{4, 5, 6}))
	fmt.Println(dot([]float32{1, 2, 3}, []float32{4}))
	// Output:
	// 32 <nil>
	// 0 index out of range
}

// TestEveryKindOfArgument passes more than Go has registers for, on each stack.
func TestEveryKindOfArgument(t *testing.T) {
	type many = func(a, b []int16, c int8, d float32, e, f []int16, g string, h bool, i uint16, j float64, k, l []int16, m *int16, n int32) float64
	body := `  %s0 = fpext float %d to double
  %s1 = fadd double %s0, %j
`
	terms := []string{"sext i8 %c to i64", "zext i1 %h to i64", "zext i16 %i to i64", "sext i32 %n to i64"}
	for _, name := range strings.Fields("a b e f g k l m") {
		body += fmt.Sprintf("  %%%s.x = load i16, ptr %%%[1]s\n", name)
		if terms = append(terms, fmt.Sprintf("sext i16 %%%s.x to i64", name)); name != "m" {
			terms = append(terms, fmt.Sprintf("freeze i64 %%%s.n", name))
		}
	}
	for i, term := range terms {
		body += fmt.Sprintf("  %%t%d = %s\n  %%u%[1]d = sitofp i64 %%t%[1]d to double\n  %%w%[1]d = fmul double %%s%[3]d, 2.0\n  %%s%[4]d = fadd double %%w%[1]d, %%u%[1]d\n", i, term, i+1, i+2)
	}
	want := 0.5 + 0.25
	for _, term := range []float64{-3, 1, 60000, -70000, 1, 1, 2, 2, 3, 3, 4, 4, 'x', 5, 6, 6, 7, 7, 8} {
		want = 2*want + term
	}
	for _, call := range []string{"", "call i32 @rand()"} {
		code := compileText(t, fmt.Sprintf(`declare i32 @rand()
define double @many(ptr %%a, i64 %%a.n, ptr %%b, i64 %%b.n, i8 %%c, float %%d, ptr %%e, i64 %%e.n, ptr %%f, i64 %%f.n, ptr %%g, i64 %%g.n, i1 %%h,
    i16 %%i, double %%j, ptr %%k, i64 %%k.n, ptr %%l, i64 %%l.n, ptr %%m, i32 %%n) {
  %s
%s  ret double %%s%d
}`, call, body, len(terms)+1), jit.Options{})
		f, of := must(jit.Func[many](code, "many")), func(n int16) []int16 { return slices.Repeat([]int16{n}, int(n)) }
		if got := f(of(1), of(2), -3, 0.5, of(3), of(4), "x\x00yzw", true, 60000, 0.25, of(6), of(7), new(int16(8)), -70000); got != want {
			t.Errorf("with %q: got %v, want %v", call, got, want)
		}
	}
}

const library = `
declare i64 @strlen(ptr)
declare i64 @twice(i64)
define i64 @length(ptr %s, i64 %n) {
  %l = call i64 @strlen(ptr %s)
  %r = call i64 @twice(i64 %l)
  ret i64 %r
}
define i64 @depth(i64 %n) {
  %slot = alloca [100 x i8]
  store volatile i8 0, ptr %slot
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i64 %n, 1
  %below = call i64 @depth(i64 %less)
  %r = add i64 %below, 1
  ret i64 %r
end:
  ret i64 0
}
define ptr @next(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  ret ptr %q
}
define internal void @hidden() { ret void }
define <2 x i32> @vector() { ret <2 x i32> zeroinitializer }`

func TestSymbolsAndStacks(t *testing.T) {
	code := compileText(t, library, jit.Options{Symbols: map[string]uintptr{"twice": purego.NewCallback(func(n int64) int64 { return 2 * n })}})
	if got := must(jit.Func[func(string) int](code, "length"))("weft\x00"); got != 8 {
		t.Errorf("length gives %d", got)
	}
	if got := must(jit.Func[func(int) int](code, "depth"))(2000); got != 2000 {
		t.Errorf("depth gives %d", got)
	}
	pair := new([2]int32)
	if got, err := must(jit.Func[func(unsafe.Pointer) (*int32, error)](code, "next"))(unsafe.Pointer(pair)); got != &pair[1] || err != nil {
		t.Errorf("next gives %p, %v", got, err)
	}
}

func failure[F any](code *jit.Code, name string) error {
	_, err := jit.Func[F](code, name)
	return err
}

func TestMistakesAreErrors(t *testing.T) {
	code, checked := compileText(t, library, jit.Options{Symbols: map[string]uintptr{"twice": 1}}), must(jit.Compile(polynomial(), jit.Options{}))
	_, undefined := jit.Compile(must(weft.Parse("test.ll", library, weft.Target{})), jit.Options{})
	for want, err := range map[string]error{
		`"twice" is not defined`:       undefined,
		`exports no function "hidden"`: failure[func()](code, "hidden"),
		`Go cannot call "vector"`:      failure[func()](code, "vector"),
		"int is no function type":      failure[int](code, "depth"),
		"parameters are [i64], not":    failure[func(int32) int](code, "depth"),
		"results are [i64], not []":    failure[func(int)](code, "depth"),
		"chan int cannot be passed":    failure[func(chan int) int](code, "depth"),
		"last result must be an error": failure[func(a, b []float32)](checked, "polynomial"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	f := must(jit.Func[func(a, b []float32) error](checked, "polynomial"))
	if err := errors.Join(checked.Close(), checked.Close()); err != nil || failure[func()](checked, "polynomial") == nil {
		t.Errorf("closing gives %v, or leaves the code open", err)
	}
	defer func() {
		if r := recover(); !strings.Contains(fmt.Sprint(r), "closed") {
			t.Errorf("a call after Close gives %v", r)
		}
	}()
	_ = f(nil, nil)
}

func TestConcurrentCallsUnderProfilerAndCollector(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	module := polynomial()
	var descend func(f func(out, in []float32) error, depth int)
	descend = func(f func(out, in []float32) error, depth int) {
		out, in := make([]float32, 5000), slices.Repeat([]float32{1}, 5000)
		if err := f(out[:len(out)-depth%2], in); out[4998] != 37 || errors.Is(err, builder.ErrIndex) != (depth%2 == 1) {
			t.Errorf("at depth %d: %v and %v", depth, out[4998], err)
		}
		if depth > 0 {
			descend(f, depth-1)
		}
	}
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		var group sync.WaitGroup
		group.Go(runtime.GC)
		for range 4 {
			group.Go(func() {
				code := must(jit.Compile(module, jit.Options{}))
				defer func() { _ = code.Close() }()
				descend(must(jit.Func[func(out, in []float32) error](code, "polynomial")), 100)
			})
		}
		group.Wait()
	}
}

func TestMemoryMustMatch(t *testing.T) {
	var m builder.Module
	fill := m.Func("fill", func(f *builder.Func) {
		builder.SliceParam[uint8](f).Set(builder.Const(f, 0), builder.Const[uint8](f, 1))
	})
	m.Func("passOn", func(f *builder.Func) { f.Call(fill, builder.SliceParam[uint8](f)) })
	m.Func("copy", func(f *builder.Func) {
		to, from := builder.PointerParam[int64](f), builder.SliceParam[uint8](f)
		to.Store(builder.Convert[int64](from.At(builder.Const(f, 0))))
	})
	built := must(jit.Compile(must(m.Finish(weft.Target{})), jit.Options{}))
	parsed := compileText(t, `define void @spilled(ptr %s, i64 %n, ptr %t, i64 %m) {
  %slot = alloca ptr
  store ptr %s, ptr %slot
  %p = load ptr, ptr %slot
  %c = load i8, ptr %t
  store i8 %c, ptr %p
  ret void
}`, jit.Options{})
	for i, c := range []struct {
		err  error
		want string
	}{
		{failure[func(*int64, string) error](built, "copy"), ""},
		{failure[func(*[2]uint64, []int8) error](built, "copy"), ""},
		{failure[func(unsafe.Pointer, *byte, int) error](built, "copy"), ""},
		{failure[func([]byte, string)](parsed, "spilled"), ""},
		{failure[func(*int32, string) error](built, "copy"), "parameter 1 points at int64, not at int32"},
		{failure[func(*float64, string) error](built, "copy"), "points at int64"},
		{failure[func(**int, string) error](built, "copy"), "points at int64"},
		{failure[func(*[0]int64, string) error](built, "copy"), "points at int64"},
		{failure[func(*int64, []int16) error](built, "copy"), "parameter 2 points at uint8"},
		{failure[func([]bool) error](built, "fill"), "points at uint8"},
		{failure[func(string) error](built, "fill"), "may store to parameter 1"},
		{failure[func(string) error](built, "passOn"), "may store to parameter 1"},
		{failure[func(string, []byte)](parsed, "spilled"), "may store to parameter 1"},
	} {
		if (c.err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(c.err), c.want) {
			t.Errorf("case %d: got %v, want %q", i, c.err, c.want)
		}
	}
}

// Without a point to stop at in each call, this test does not end.
func TestABusyCallerCanBeStopped(t *testing.T) {
	f := must(jit.Func[func(out, in []float32) error](must(jit.Compile(polynomial(), jit.Options{})), "polynomial"))
	var stop atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		out, in := make([]float32, 1<<20), slices.Repeat([]float32{1}, 1<<20)
		for !stop.Load() {
			out[0] = 0
			if err := f(out, in); err != nil || out[0] != 37 {
				t.Errorf("got %v and %v", out[0], err)
			}
		}
	})
	for range 5 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	stop.Store(true)
	group.Wait()
}

func TestSeveralResults(t *testing.T) {
	code := compileText(t, `define {i8, double, ptr, i64, i1} @several(ptr %p, i64 %n) {
  %a = insertvalue {i8, double, ptr, i64, i1} {i8 -3, double 0.5, ptr null, i64 2, i1 true}, ptr %p, 2
  ret {i8, double, ptr, i64, i1} %a
}`, jit.Options{})
	a, b, c, d, err := must(jit.Func[func([]byte) (int8, float64, []byte, bool, error)](code, "several"))([]byte("weft"))
	if a != -3 || b != 0.5 || string(c) != "we" || !d || err != nil {
		t.Errorf("got %v, %v, %q, %v, %v", a, b, c, d, err)
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	code, x := must(jit.Compile(polynomial(), jit.Options{})), make([]float32, 1<<18)
	leaf := must(jit.Func[func(out, in []float32) error](code, "polynomial"))
	bound := must(jit.Bind[struct{ out, in []float32 }, struct{}](code, "polynomial"))
	stoppable := must(jit.Func[func(ctx context.Context, out, in []float32) error](code, "polynomial"))
	length := must(jit.Func[func(string) int](compileText(t, callsLibrary, jit.Options{}), "length"))
	for name, call := range map[string]func(){
		"a short call":          func() { _ = leaf(x, x[:9]) },
		"a long call":           func() { _ = leaf(x, x) },
		"a call with a context": func() { _ = stoppable(t.Context(), x, x[:9]) },
		"a bound call":          func() { _, _ = bound(struct{ out, in []float32 }{x, x[:9]}) },
		"a call into libc":      func() { length("weft\x00") },
	} {
		if n := testing.AllocsPerRun(20, call); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

const callsLibrary = `
declare i64 @strlen(ptr)
define i64 @length(ptr %s, i64 %n) {
  %l = call i64 @strlen(ptr %s)
  ret i64 %l
}`

func TestBind(t *testing.T) {
	code := compileText(t, `define {i8, ptr, i64} @tail(i16 %skip, ptr %p, i64 %n, float %x) {
  %wide = sext i16 %skip to i64
  %q = getelementptr i8, ptr %p, i64 %wide
  %left = sub i64 %n, %wide
  %small = fptosi float %x to i8
  %a = insertvalue {i8, ptr, i64} poison, i8 %small, 0
  %b = insertvalue {i8, ptr, i64} %a, ptr %q, 1
  %c = insertvalue {i8, ptr, i64} %b, i64 %left, 2
  ret {i8, ptr, i64} %c
}`, jit.Options{})
	type params struct {
		ctx  context.Context
		skip int16
		text []byte
		x    float32
	}
	type results struct {
		small int8
		rest  []byte
	}
	tail := must(jit.Bind[params, results](code, "tail"))
	ctx, cancel := context.WithCancel(t.Context())
	got, err := tail(params{ctx, 1, []byte("weft"), -5})
	if got.small != -5 || string(got.rest) != "eft" || cap(got.rest) != 3 || err != nil {
		t.Errorf("got %v and %v", got, err)
	}
	cancel()
	if got, err = tail(params{ctx, 1, []byte("weft"), -5}); got.rest != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("once cancelled it gives %v and %v", got, err)
	}
	if _, err := jit.Bind[int, results](code, "tail"); !strings.Contains(fmt.Sprint(err), "parameters are") {
		t.Errorf("other parameters give %v", err)
	}
}

// Each of the first four arguments has registers of its own on Windows, and a variadic call differs on macOS.
func TestLibraryConventions(t *testing.T) {
	code := compileText(t, `
@format = constant [21 x i8] c"%g %d %g %s %lld %g\00\00"
declare i32 @sprintf(ptr, ptr, ...)
declare double @ldexp(double, i32)
define i32 @print(ptr %out, ptr %text, double %x) {
  %scaled = call double @ldexp(double %x, i32 3)
  %sin = call double @llvm.sin.f64(double %x)
  %cos = call double @llvm.cos.f64(double %x)
  %one = call double @llvm.pow.f64(double %cos, double %sin)
  %n = tail call i32 (ptr, ptr, ...) @sprintf(ptr %out, ptr @format, double %scaled, i32 -7, double %x, ptr %text,
      i64 1099511627776, double %one)
  ret i32 %n
}`, jit.Options{})
	out := make([]byte, 100)
	n := must(jit.Func[func(out, text *byte, x float64) int32](code, "print"))(&out[0], &[]byte("weft\x00")[0], 0.5)
	if got, want := string(out[:n]), "4 -7 0.5 weft 1099511627776 0.939314"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWideDivisionNeedsNoLibrary(t *testing.T) {
	code := compileText(t, `define void @divide(ptr %out, ptr %in) {
  %second = getelementptr i128, ptr %in, i64 1
  %x = load i128, ptr %in, align 8
  %y = load i128, ptr %second, align 8
  %q = udiv i128 %x, %y
  %r = urem i128 %x, %y
  %both = getelementptr i128, ptr %out, i64 1
  store i128 %q, ptr %out, align 8
  store i128 %r, ptr %both, align 8
  ret void
}`, jit.Options{Symbols: map[string]uintptr{"__udivti3": 0, "__umodti3": 0}})
	divide := must(jit.Func[func(out, in *[2]builder.Uint128)](code, "divide"))
	random := rand.New(rand.NewPCG(1, 2))
	digit := func() uint64 { // the estimates of long division go wrong near the ends of a digit's range
		edges := []uint32{0, 0, 1, 1<<31 - 1, 1 << 31, 1<<31 + 1, 1<<32 - 2, 1<<32 - 1, random.Uint32()}
		return uint64(edges[random.IntN(len(edges))] >> (random.IntN(4) / 3 * random.IntN(32)))
	}
	number := func() builder.Uint128 {
		return builder.Uint128{Lo: digit()<<32 | digit(), Hi: (digit()<<32 | digit()) >> (32 * random.IntN(3))}
	}
	for range 30000 {
		var out [2]builder.Uint128
		in := [2]builder.Uint128{number(), number()}
		if in[1] == (builder.Uint128{}) {
			continue
		}
		divide(&out, &in)
		quotient, remainder := new(big.Int).QuoRem(in[0].Big(), in[1].Big(), new(big.Int))
		if out[0].Big().Cmp(quotient) != 0 || out[1].Big().Cmp(remainder) != 0 {
			t.Fatalf("%x gives %x", in, out)
		}
	}
}

func TestExplainDescribesTheCodeThatRuns(t *testing.T) {
	module := polynomial()
	running := must(must(jit.Compile(module, jit.Options{})).Explain())[0]
	if plain := must(module.Explain(weft.Options{}))[0]; plain.CPU != running.CPU || plain.Shape != running.Shape {
		t.Errorf("the module says %v on %s, and its code %v on %s", plain.Shape, plain.CPU, running.Shape, running.CPU)
	}
	if cpu.X86.HasAVX2 && running.Width < 8 {
		t.Errorf("this machine has AVX2, but the report says %v on %s", running.Shape, running.CPU)
	}
	scalar := must(jit.Compile(module, jit.Options{Options: weft.Options{VectorWidth: 1}}))
	if must(scalar.Explain())[0].Vectorized {
		t.Error("the report does not follow the options")
	}
}
