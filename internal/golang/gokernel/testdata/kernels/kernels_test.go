package kernels

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"testing"
	"time"
)

var globals = []any{&weights}

func TestApproximations(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	x := []float64{0, 1, -1, 700, -800, 1e22, -1e300, math.MaxFloat64, 6381956970095103 * 0x1p797, math.Inf(1), math.NaN()}
	for len(x) < 1001 {
		x = append(x, math.Ldexp(r.NormFloat64(), r.IntN(1+r.IntN(9)*r.IntN(12))-3))
	}
	var got, want [4][1001]float64
	Elementary(got[0][:], got[1][:], got[2][:], got[3][:], x)
	elementary(want[0][:], want[1][:], want[2][:], want[3][:], x)
	var narrow, plain []float32
	for _, v := range x {
		narrow, plain = append(narrow, float32(v)), append(plain, float32(v))
	}
	Sine(narrow)
	sine(plain)
	isNear := func(a, b, unit, floor float64) bool {
		return math.Abs(a-b) <= 8*unit*max(math.Abs(b), floor) || a == b || math.IsNaN(a) && math.IsNaN(b)
	}
	for i, v := range x {
		for f := range got { // Go's own sine is only absolutely accurate near its zeros
			if !isNear(got[f][i], want[f][i], 0x1p-52, float64(f/2)) {
				t.Errorf("function %d of %g is %g, want %g", f, v, got[f][i], want[f][i])
			}
		}
		if !isNear(float64(narrow[i]), float64(plain[i]), 0x1p-23, 0) {
			t.Errorf("the sine of %g is %g, want %g", float32(v), narrow[i], plain[i])
		}
	}
	some, others := make([][7]float64, len(x)), make([][7]float64, len(x))
	Further(some, x)
	further(others, x)
	for i, v := range x {
		for f := range some[i] {
			floor := 0.0
			if f == 2 { // Go's own Log2 is only absolutely accurate near 1
				floor = 1
			}
			if !isNear(some[i][f], others[i][f], 0x1p-52, max(floor, 0x1p-1022)) {
				t.Errorf("further function %d of %g is %g, want %g", f, v, some[i][f], others[i][f])
			}
		}
	}
	ones := slices.Repeat([]float32{1.5}, 1001)
	if got := Dot(ones, ones); got != dot(ones, ones) {
		t.Errorf("Dot is %g", got)
	}
}

// deep calls kernels, with and without frames, at every depth of a stack that has to grow, on memory in that stack.
func deep(t *testing.T, depth int) {
	var x [100]uint32
	var text [100]byte
	for i := range x {
		x[i], text[i] = uint32(i*depth), byte(i+depth)
	}
	if Wide(x[:]) != wide(x[:]) || Chunks(x[:]) != chunks(x[:]) || Tables(make([]byte, 100), text[:]) != tables(make([]byte, 100), text[:]) {
		t.Error("a kernel is wrong at depth", depth)
	}
	if depth > 0 {
		deep(t, depth-1)
	}
}

func TestUnderProfilerTracerAndCollector(t *testing.T) {
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	if err := trace.Start(io.Discard); err != nil {
		t.Fatal(err)
	}
	defer trace.Stop()
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		var group sync.WaitGroup
		group.Go(runtime.GC)
		for range 4 {
			group.Go(func() {
				deep(t, 30)
				Wide(make([]uint32, 1<<18))
			})
		}
		group.Wait()
	}
}

func TestAPanicNamesTheLine(t *testing.T) {
	traceOf := func(f func(a float32, x, y []float32)) (place []byte) {
		defer func() {
			_ = recover()
			_, place, _ = bytes.Cut(debug.Stack(), []byte("loops.go:"))
			place, _, _ = bytes.Cut(place, []byte(" "))
			place, _, _ = bytes.Cut(place, []byte("\n"))
		}()
		f(2, make([]float32, 100), make([]float32, 77))
		return nil
	}
	if got, want := traceOf(Saxpy), traceOf(saxpy); len(want) == 0 || !bytes.Equal(got, want) {
		t.Errorf("the trace names line %s, want %s", got, want)
	}
}

var kept []int32

func TestArgumentsStayOnTheStack(t *testing.T) {
	dst := make([]int32, 200)
	allocations := testing.AllocsPerRun(5, func() {
		var src [200]int32
		kept = Above(dst, src[:], -1)
	})
	if allocations != 0 || len(kept) != len(dst) {
		t.Errorf("%v allocations, and %d elements", allocations, len(kept))
	}
}

var early = Dot(harmonic(), harmonic())

func harmonic() (x []float32) {
	for i := range 1000 {
		x = append(x, 1/float32(i+1))
	}
	return x
}

func TestAnInitializerGetsTheSameResult(t *testing.T) {
	if later := Dot(harmonic(), harmonic()); early != later {
		t.Errorf("got %g, and later %g", early, later)
	}
}

// These loops take many stretches, in the outer loop or within one of its iterations.
func TestLongLoops(t *testing.T) {
	x := make([]int32, 700_000)
	for i := range x {
		x[i] = int32(i * i)
	}
	if got, want := Sum(x...), sum(x...); got != want {
		t.Errorf("Sum is %d, want %d", got, want)
	}
	rows := [][]int32{x[:9], x[:300_000], x[:200_000], x[5:250_000], x, x[:7], x[1:]}
	if got, want := RowSums(rows), rowSums(rows); !slices.Equal(got, want) {
		t.Errorf("RowSums are %d, want %d", got, want)
	}
	for _, n := range []int{1000, len(x)} {
		got, want := slices.Clone(x[:n]), slices.Clone(x[:n])
		Churn(got, 1_500_000/n)
		churn(want, 1_500_000/n)
		if !slices.Equal(got, want) {
			t.Errorf("Churn is wrong for %d elements", n)
		}
	}
}

// Unless these calls can be stopped, this test does not end. They go on until the process does, so it is the last.
func TestEndlessCallsCanBeStopped(t *testing.T) {
	go Churn(make([]int32, 1000), 1<<60)
	go Orbit(1)
	go func() {
		for x := make([]int32, 1<<16); ; {
			Sum(x...)
		}
	}()
	for range 3 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
}
