// Package elementary builds functions of floats and doubles from arithmetic that works lane by lane: exp, exp2, log,
// log2, log1p, pow, tanh, erf, atan2, sin and cos.
//
// Each reduces its operand to a short interval, and applies a polynomial there. Every case is computed and then one is
// chosen, so there is no branch. The results are within 4 ulp, whether or not the target fuses a multiplication and an
// addition. Zeros, infinities and NaNs give what C says.
package elementary

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

//go:generate go run ../../tools/genelementary

// constants are those of one format. A polynomial starts with its lowest coefficient.
type constants struct {
	turnBits int
	// Each is a sum of parts, of which all but the last are short enough that their multiples are exact.
	ln2, quarterTurn []float64

	exp     []float64 // (exp(r) - 1 - r) / r²
	log     []float64 // (log((1+s)/(1-s)) - 2s) / s³, in s²
	logTail []float64 // (log((1+s)/(1-s)) - 2s - 2s³/3) / s⁵, in s²; only for doubles
	sin     []float64 // (sin(r) - r) / r³, in r²
	cos     []float64 // (cos(r) - 1) / r², in r²
	atan    []float64 // (atan(t) - t) / t³, in t²
	erf     []float64 // (erf(x) - x) / x, in x²
	erfc    []float64 // erfc(x) * exp(x²), in (x - erfcCentre) / (x + erfcCentre)

	erfcCentre float64
	erfLimit   float64 // from here on erf rounds to 1
}

// Has reports whether a function can be built for a type: by SinCos if it is one of those, and else by Build.
func Has(fn ir.MathFunc, t ir.Type) bool {
	functions := []ir.MathFunc{ir.Exp, ir.Exp2, ir.Log, ir.Log2f, ir.Log1p, ir.Pow, ir.Tanh, ir.Erf, ir.Atan2}
	return (t.Elem() == ir.Float || t.Elem() == ir.Double) && (fn.IsSinOrCos() || slices.Contains(functions, fn))
}

// Build returns a function's value, in straight code. The flags say which special values need no care.
func Build(in *ir.Builder, fn ir.MathFunc, flags ir.Flags, args ...ir.Value) ir.Value {
	x := args[0]
	b := builderFor(in, x)
	switch fn {
	case ir.Exp:
		return b.exponential(x)
	case ir.Exp2:
		return b.exp2(x)
	case ir.Log:
		return b.withLogEdges(x, b.logarithm(x), flags)
	case ir.Log2f:
		return b.withLogEdges(x, b.log2(x), flags)
	case ir.Log1p:
		return b.log1p(x, flags)
	case ir.Pow:
		return b.pow(x, args[1])
	case ir.Tanh:
		return b.tanh(x)
	case ir.Erf:
		return b.errorFunction(x)
	case ir.Atan2:
		return b.atan2(x, args[1])
	}
	panic("elementary: cannot build " + fn.String())
}

type builder struct {
	*ir.Builder
	*constants
	t              ir.Type
	fraction, bias int64 // the bits of one, and the exponent of one
}

func builderFor(b *ir.Builder, x ir.Value) builder {
	if t := b.Type(x); t.Elem() == ir.Float {
		return builder{b, &single, t, 23, 127}
	}
	return builder{b, &double, b.Type(x), 52, 1023}
}

func (b builder) real(x float64) ir.Value { return b.Float(b.t, x) }

func (b builder) bits(x ir.Value) ir.Value { return b.Bitcast(b.t.AsInt(), x) }

func (b builder) add(x, y ir.Value) ir.Value { return b.Apply(ir.FAdd, x, y) }

func (b builder) sub(x, y ir.Value) ir.Value { return b.Apply(ir.FSub, x, y) }

func (b builder) mul(x, y ir.Value) ir.Value { return b.Apply(ir.FMul, x, y) }

func (b builder) div(x, y ir.Value) ir.Value { return b.Apply(ir.FDiv, x, y) }

func (b builder) mulAdd(x, y, z ir.Value) ir.Value { return b.Apply(ir.FMulAdd, x, y, z) }

// is compares x with a number.
func (b builder) is(x ir.Value, p ir.Pred, y float64) ir.Value { return b.Cmp(p, x, b.real(y)) }

// atMost returns the lesser of x and a limit. A NaN passes.
func (b builder) atMost(x ir.Value, limit float64) ir.Value {
	return b.Select(b.Cmp(ir.FOLT, b.real(limit), x), b.real(limit), x)
}

// atLeast returns the greater of x and a limit. A NaN passes.
func (b builder) atLeast(x ir.Value, limit float64) ir.Value {
	return b.Select(b.Cmp(ir.FOGT, b.real(limit), x), b.real(limit), x)
}

func (b builder) polynomial(x ir.Value, coefficients []float64) ir.Value {
	sum := b.real(coefficients[len(coefficients)-1])
	for _, c := range slices.Backward(coefficients[:len(coefficients)-1]) {
		sum = b.mulAdd(x, sum, b.real(c))
	}
	return sum
}

// shifter is a number so large that adding it rounds to an integer, which then stands in the low bits.
func (b builder) shifter() ir.Value { return b.real(math.Ldexp(1.5, int(b.fraction))) }

// reduce returns x less the nearest multiple of a unit, and that multiple's number as an integer.
func (b builder) reduce(x ir.Value, unit []float64) (rest, count ir.Value) {
	shifted := b.mulAdd(x, b.real(1/(unit[0]+unit[1])), b.shifter())
	n := b.sub(shifted, b.shifter())
	for _, part := range unit {
		x = b.mulAdd(n, b.real(-part), x)
	}
	return x, b.Apply(ir.Sub, b.bits(shifted), b.bits(b.shifter()))
}
