package kernels

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"testing"
	"time"
)

var twins = map[string][2]any{
	"Saxpy": {Saxpy, saxpy}, "Sum": {Sum, sum}, "OrderedSum": {OrderedSum, orderedSum}, "Stencil": {Stencil, stencil}, "Gray": {Gray, gray},
	"Backward": {Backward, backward}, "Gather": {Gather, gather}, "Find": {Find, find}, "Keep": {Keep, keep}, "Bounds": {Bounds, bounds},
	"Divide": {Divide, divide}, "Product": {Product, product}, "Chunks": {Chunks, chunks}, "Branches": {Branches, branches},
	"Iterate": {Iterate, iterate}, "Wide": {Wide, wide}, "Integers": {Integers, integers}, "Shifts": {Shifts, shifts},
	"Conversions": {Conversions, conversions}, "Floats": {Floats, floats}, "Fused": {Fused, fused}, "Bits": {Bits, bitsOf},
	"Complex": {Complex, complexes}, "Structs": {Structs, structs}, "Scale": {Scale, scale}, "Arrays": {Arrays, arrays}, "Tables": {Tables, tables},
	"Slices": {Slices, slicesOf}, "Text": {Text, text}, "Closure": {Closure, closure}, "Nothing": {Nothing, nothing},
	"KeepInPlace": {KeepInPlace, keepInPlace}, "Spread": {Spread, spread}, "CopyWhere": {CopyWhere, copyWhere}, "Take": {Take, take},
	"Correlate": {Correlate, correlate}, "Convolve": {Convolve, convolve}, "Mirror": {Mirror, mirror},
}

// maker makes random arguments. Slices of one type may be cut from one array, and so overlap.
type maker struct {
	*rand.Rand
	length int
	memory []reflect.Value
}

func (m *maker) bits() uint64 {
	return [...]uint64{m.Uint64(), m.Uint64N(12), m.Uint64N(uint64(m.length) + 2), -m.Uint64N(3), 1 << m.IntN(64), m.Uint64N(200)}[m.IntN(6)]
}

func (m *maker) float() float64 {
	if m.IntN(8+4*m.length) == 0 {
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0, 1e19, 5e-324}[m.IntN(7)]
	}
	return math.Round(m.NormFloat64()*400) / 4
}

func (m *maker) fill(v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(int64(m.bits()))
	case v.CanUint():
		v.SetUint(m.bits())
	case v.CanFloat():
		v.SetFloat(m.float())
	case v.CanComplex():
		v.SetComplex(complex(m.float(), m.float()))
	case kind == reflect.Bool:
		v.SetBool(m.IntN(2) == 0)
	case kind == reflect.String:
		pieces := []string{"a", "b", "\x03", "é", "世", "😀", "\xff", "\xe4\xb8", "\xed\xa0\x80", "\xc0\x80", "\xf4\x90\x80\x80"}
		for range m.length / (1 + m.IntN(3)) {
			v.SetString(v.String() + pieces[m.IntN(1+m.IntN(len(pieces)))])
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			m.fill(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			m.fill(v.Field(i))
		}
	case kind == reflect.Pointer && m.IntN(10) > 0:
		v.Set(reflect.New(v.Type().Elem()))
		m.fill(v.Elem())
		m.memory = append(m.memory, v.Elem())
	case kind == reflect.Slice && m.IntN(30) > 0:
		m.cut(v)
	}
}

func (m *maker) cut(v reflect.Value) {
	at := slices.IndexFunc(m.memory, func(whole reflect.Value) bool { return whole.Type() == v.Type() })
	if size := 3*m.length + 20; at < 0 || m.IntN(3) > 0 {
		at, m.memory = len(m.memory), append(m.memory, reflect.MakeSlice(v.Type(), size, size))
		for i := range size {
			m.fill(m.memory[at].Index(i))
		}
	}
	start, length := m.IntN(10), [...]int{m.length, m.length, m.length, 3*m.length + 2, m.IntN(m.length + 1)}[m.IntN(5)]
	v.Set(m.memory[at].Slice3(start, start+length, start+length+m.IntN(8)))
}

// outcome returns all that can be seen of a call on the arguments of a seed.
func outcome(function any, seed uint64) (seen string) {
	f, m := reflect.ValueOf(function), &maker{Rand: rand.New(rand.NewPCG(seed, 0))}
	m.length = m.IntN([...]int{4, 40, 300}[seed%3])
	var args []reflect.Value
	for t := range f.Type().Ins() {
		args = append(args, reflect.New(t).Elem())
		m.fill(args[len(args)-1])
	}
	defer func() {
		failure := recover()
		_, isRuntime := failure.(runtime.Error)
		seen = fmt.Sprintln(failure, isRuntime) + seen
		for _, v := range m.memory {
			seen += fmt.Sprintln(v)
		}
	}()
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	for _, result := range call(args) {
		seen += fmt.Sprintln(result)
	}
	return seen
}

func TestTwinsAgree(t *testing.T) {
	for name, pair := range twins {
		for seed := range uint64(150) {
			if got, want := outcome(pair[0], seed), outcome(pair[1], seed); got != want {
				t.Errorf("%s, seed %d:\n got %.300s\nwant %.300s", name, seed, got, want)
				break
			}
		}
	}
}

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
