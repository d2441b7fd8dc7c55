//go:build linux && (amd64 || arm64)

package jit_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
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

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/internal/testing/oracle"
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

// TestEveryKindOfArgument passes more than Go has registers for, on the caller's stack and on a system stack.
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
	for _, call := range []string{"", "call i32 @getpid()"} {
		code := compileText(t, fmt.Sprintf(`declare i32 @getpid()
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

func TestPagesAndPerfMap(t *testing.T) {
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	t.Cleanup(func() { _ = os.Remove(path) })
	code := must(jit.Compile(polynomial(), jit.Options{PerfMap: true}))
	var address, size uint64
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		if strings.HasSuffix(line, " polynomial\n") {
			must(fmt.Sscanf(line, "%x %x", &address, &size))
		}
	}
	rights := func() string {
		for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
			var start, end uint64
			var rights string
			if must(fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights)); start <= address && address+size <= end {
				return rights
			}
		}
		return ""
	}
	if got := rights(); got != "r-xp" || size == 0 {
		t.Errorf("the %d bytes of code have the rights %q", size, got)
	}
	if err := code.Close(); err != nil || rights() == "r-xp" {
		t.Errorf("the code is still mapped: %v", err)
	}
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

func TestLeafCallDoesNotAllocate(t *testing.T) {
	f, x := must(jit.Func[func(out, in []float32) error](must(jit.Compile(polynomial(), jit.Options{})), "polynomial")), make([]float32, 9)
	if n := testing.AllocsPerRun(10, func() { _ = f(x, x) }); n != 0 {
		t.Errorf("a call allocates %v times", n)
	}
}

// TestOnARM64 runs the other tests under qemu.
func TestOnARM64(t *testing.T) {
	if oracle.AArch64.IsNative() {
		t.Skip("the other tests run on it")
	}
	program := filepath.Join(t.TempDir(), "jit.test")
	command := oracle.AArch64.Command(t, program, "-test.skip=ARM64")
	build := exec.Command("go", "test", "-c", "-o", program)
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	oracle.Run(t, "", command...)
}

func BenchmarkLeafCall(b *testing.B) {
	f, x := must(jit.Func[func(out, in []float32) error](must(jit.Compile(polynomial(), jit.Options{})), "polynomial")), make([]float32, 1)
	b.ReportAllocs()
	for b.Loop() {
		_ = f(x, x[:0])
	}
}

func BenchmarkSystemStackCall(b *testing.B) {
	f := must(jit.Func[func(int) int](compileText(b, library, jit.Options{Symbols: map[string]uintptr{"twice": 1}}), "depth"))
	for b.Loop() {
		f(0)
	}
}

func BenchmarkBuildAndCompile(b *testing.B) {
	for name, o := range map[string]weft.Options{"vectorized": {}, "scalar": {VectorWidth: 1}, "unoptimized": {Unoptimized: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				code := must(jit.Compile(polynomial(), jit.Options{Options: o}))
				must(jit.Func[func(out, in []float32) error](code, "polynomial"))
				_ = code.Close()
			}
		})
	}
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
