//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
)

// floatSamples returns 20 numbers, so that their pairs fill vectors of 4 and 5 lanes.
func floatSamples[T b.Float]() []T {
	all := []T{0, T(math.Copysign(0, -1)), 1, -1, 0.5, -1.5, 2.5, 0.49999997, 1 << 23, -1e20,
		T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
	r := rand.New(rand.NewPCG(3, 4))
	for len(all) < 20 {
		all = append(all, T(r.NormFloat64()*10))
	}
	return all
}

type floatOperation[T b.Float] struct {
	name  string
	build func(x, y b.Value[T]) b.Value[T]
	want  func(x, y float64) float64
}

func unary[T b.Float](name string, build func(b.Value[T]) b.Value[T], want func(float64) float64) floatOperation[T] {
	return floatOperation[T]{
		name, func(x, _ b.Value[T]) b.Value[T] { return build(x) }, func(x, _ float64) float64 { return want(x) },
	}
}

// choosing tests a condition on x, by whether it chooses x or y.
func choosing[T b.Float](name string, build func(b.Value[T]) b.Bool, want func(float64) bool) floatOperation[T] {
	return floatOperation[T]{
		name,
		func(x, y b.Value[T]) b.Value[T] { return b.Select(build(x), x, y) },
		func(x, y float64) float64 { return [...]float64{y, x}[oneIf(want(x))] },
	}
}

func exactOperations[T b.Float]() []floatOperation[T] {
	type value = b.Value[T]
	all := []floatOperation[T]{
		{"Add", value.Add, func(x, y float64) float64 { return x + y }},
		{"Sub", value.Sub, func(x, y float64) float64 { return x - y }},
		{"Mul", value.Mul, func(x, y float64) float64 { return x * y }},
		{"Div", value.Div, func(x, y float64) float64 { return x / y }},
		{"Min", value.Min, func(x, y float64) float64 { return min(x, y) }},
		{"Max", value.Max, func(x, y float64) float64 { return max(x, y) }},
		{"Copysign", b.Copysign[T], math.Copysign},
		{"FMA", func(x, y value) value { return b.FMA(x, y, x.Mul(y).Neg()) }, func(x, y float64) float64 {
			return math.FMA(x, y, -float64(T(x*y)))
		}},
		unary("Neg", value.Neg, func(x float64) float64 { return -x }),
		unary("Abs", b.Abs[T], math.Abs), unary("Sqrt", b.Sqrt[T], math.Sqrt), unary("Floor", b.Floor[T], math.Floor),
		unary("Ceil", b.Ceil[T], math.Ceil), unary("Trunc", b.Trunc[T], math.Trunc),
		unary("Round", b.Round[T], math.Round), unary("RoundToEven", b.RoundToEven[T], math.RoundToEven),
		unary("Convert", func(x value) value { return b.Convert[T](b.Convert[int16](x)) }, func(x float64) float64 {
			return float64(int16(T(x)))
		}),
		unary("Convert", func(x value) value { return b.Convert[T](b.Convert[uint64](x)) }, func(x float64) float64 {
			return float64(T(uint64(T(x))))
		}),
		unary("Bitcast", func(x value) value {
			return b.Convert[T](b.Bitcast[float64](b.Not(b.Bitcast[int](
				b.Convert[float64](x)))))
		}, func(x float64) float64 { return math.Float64frombits(^math.Float64bits(x)) }),
		choosing("IsNaN", b.IsNaN[T], math.IsNaN), choosing("Signbit", b.Signbit[T], math.Signbit),
	}
	for sign := -1; sign <= 1; sign++ {
		isInf := func(x value) b.Bool { return b.IsInf(x, sign) }
		all = append(all, choosing("IsInf", isInf, func(x float64) bool { return math.IsInf(x, sign) }))
	}
	return all
}

func elementaryOperations[T b.Float]() []floatOperation[T] {
	cosine := func(x b.Value[T]) b.Value[T] {
		_, cos := b.Sincos(x)
		return cos
	}
	return []floatOperation[T]{
		{"Pow", b.Pow[T], math.Pow}, {"Atan2", b.Atan2[T], math.Atan2},
		unary("Exp", b.Exp[T], math.Exp), unary("Exp2", b.Exp2[T], math.Exp2), unary("Log", b.Log[T], math.Log),
		unary("Log2", b.Log2[T], math.Log2), unary("Log1p", b.Log1p[T], math.Log1p), unary("Sin", b.Sin[T], math.Sin),
		unary("Cos", b.Cos[T], math.Cos), unary("Sincos", cosine, math.Cos), unary("Tanh", b.Tanh[T], math.Tanh),
		unary("Erf", b.Erf[T], math.Erf),
	}
}

// floatsAgree allows a relative error. With none, the signs of zeros must agree too.
func floatsAgree[T b.Float](t *testing.T, lanes int, operations []floatOperation[T], tolerance float64) {
	var builds []func(x, y b.Value[T]) b.Value[T]
	for _, op := range operations {
		builds = append(builds, op.build)
	}
	xs, ys := pairs(floatSamples[T]())
	eachOperation(t, lanes, builds, func(apply func(int, []T, []T, []T) error) {
		for n, op := range operations {
			out := make([]T, len(xs))
			err := apply(n, out, xs, ys)
			for i := range out {
				got, want := float64(out[i]), float64(T(op.want(float64(xs[i]), float64(ys[i]))))
				isSame := math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want)
				if isNear := math.Abs(got/want-1) < tolerance; err != nil || !isSame && !isNear {
					t.Fatalf("%s of %T %v and %v in %d lanes gives %v, %v, want %v",
						op.name, xs[i], xs[i], ys[i], lanes, got, err, want)
				}
			}
		}
	})
}

func TestFloatOperationsAreGos(t *testing.T) {
	for _, lanes := range []int{1, 5} {
		floatsAgree(t, lanes, exactOperations[float32](), 0)
		floatsAgree(t, lanes, exactOperations[float64](), 0)
		floatsAgree(t, lanes, elementaryOperations[float32](), 1e-6)
		floatsAgree(t, lanes, elementaryOperations[float64](), 1e-14)
	}
}

func TestReassociateVectorizesMath(t *testing.T) {
	var m b.Module
	m.Func("f", func(f *b.Func) {
		f.Reassociate()
		x := b.SliceParam[float32](f)
		f.For(b.Const(f, 0), x.Len(), func(i b.Value[int]) { x.Set(i, b.Exp(x.At(i))) })
	})
	if loops := explain(t, &m); len(loops) != 1 || !loops[0].Vectorized {
		t.Errorf("the loops are %+v", loops)
	}
	x := floatSamples[float32]()
	err := load[func([]float32) error](t, &m, weft.Options{})(x)
	for i, operand := range floatSamples[float32]() {
		want := float32(math.Exp(float64(operand)))
		if err != nil || math.Abs(float64(x[i]-want)) > 1e-6*float64(want) {
			t.Errorf("Exp(%v) gives %v, %v", operand, x[i], err)
		}
	}
}

func TestAFunctionCannotHideTheLibrarysMath(t *testing.T) {
	names := map[string]bool{"sin": true, "sinf": true, "sincos": true, "cos": false, "floor": false}
	for name, isMistake := range names {
		var m b.Module
		m.Func(name, func(f *b.Func) { f.Return(b.Floor(b.Sin(b.Param[float64](f)))) })
		_, err := m.Finish(weft.Target{})
		if got := fmt.Sprint(err); strings.Contains(got, "math_test.go:") != isMistake {
			t.Errorf("the name %s gives %s", name, got)
		}
	}
}
