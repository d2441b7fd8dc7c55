// Package elementary builds exp, log, sin and cos of floats and doubles from arithmetic that works lane by lane.
//
// Each reduces its operand to a short interval, and applies a polynomial there. The results are within 4 ulp,
// whether or not the target fuses a multiplication and an addition.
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

	exp []float64 // (exp(r) - 1 - r) / r²
	log []float64 // (log((1+s)/(1-s)) - 2s) / s³, in s²
	sin []float64 // (sin(r) - r) / r³, in r²
	cos []float64 // (cos(r) - 1) / r², in r²
}

// Has reports whether a function can be built for a type.
func Has(fn ir.MathFunc, t ir.Type) bool {
	return (t.Elem() == ir.Float || t.Elem() == ir.Double) && (fn == ir.Exp || fn == ir.Log || fn == ir.Sin || fn == ir.Cos)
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

func (b builder) mulAdd(x, y, z ir.Value) ir.Value { return b.Apply(ir.FMulAdd, x, y, z) }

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
	n := b.Apply(ir.FSub, shifted, b.shifter())
	for _, part := range unit {
		x = b.mulAdd(n, b.real(-part), x)
	}
	return x, b.Apply(ir.Sub, b.bits(shifted), b.bits(b.shifter()))
}

// Exp returns e to the power of x.
func Exp(in *ir.Builder, x ir.Value) ir.Value {
	b := builderFor(in, x)
	// Beyond these the result is 0 or infinite. A NaN passes both.
	least, most := b.real(-float64(b.bias+b.fraction+2)*math.Ln2), b.real(float64(b.bias+2)*math.Ln2)
	x = b.Select(b.Cmp(ir.FOGT, least, x), least, x)
	x = b.Select(b.Cmp(ir.FOLT, most, x), most, x)
	r, n := b.reduce(x, b.ln2)
	y := b.Apply(ir.FAdd, b.mulAdd(b.Apply(ir.FMul, r, r), b.polynomial(r, b.exp), r), b.real(1))
	// Each half of the power of two is a normal number, even where the result is not.
	exponents := b.ApplyInt(ir.Add, n, 2*b.bias)
	half := b.ApplyInt(ir.LShr, exponents, 1)
	for _, e := range [...]ir.Value{half, b.Apply(ir.Sub, exponents, half)} {
		y = b.Apply(ir.FMul, y, b.Bitcast(b.t, b.ApplyInt(ir.Shl, e, b.fraction)))
	}
	return y
}

// Log returns the natural logarithm of x. The flags say which special values need no care.
func Log(in *ir.Builder, x ir.Value, flags ir.Flags) ir.Value {
	b := builderFor(in, x)
	tiny := b.Cmp(ir.FOLT, x, b.real(math.Ldexp(1, int(1-b.bias))))
	normal := b.Select(tiny, b.Apply(ir.FMul, x, b.real(math.Ldexp(1, int(b.fraction)))), x)
	// This carries into the exponent where the significand is above the root of 2, so that m lies around 1.
	root := b.bits(b.real(math.Sqrt2 / 2))
	moved := b.Apply(ir.Add, b.bits(normal), b.Apply(ir.Sub, b.bits(b.real(1)), root))
	m := b.Bitcast(b.t, b.Apply(ir.Add, b.ApplyInt(ir.And, moved, 1<<b.fraction-1), root))
	shifted := b.Bitcast(b.t, b.Apply(ir.Or, b.ApplyInt(ir.LShr, moved, b.fraction), b.bits(b.shifter())))
	origin := math.Ldexp(1.5, int(b.fraction)) + float64(b.bias)
	n := b.Apply(ir.FSub, shifted, b.Select(tiny, b.real(origin+float64(b.fraction)), b.real(origin)))

	// With s = f/(2+f), the logarithm of 1+f starts with 2s, which is f - s*f.
	f := b.Apply(ir.FSub, m, b.real(1))
	s := b.Apply(ir.FDiv, f, b.Apply(ir.FAdd, m, b.real(1)))
	square := b.Apply(ir.FMul, s, s)
	y := b.mulAdd(s, b.mulAdd(square, b.polynomial(square, b.log), b.Apply(ir.FNeg, f)), f)
	y = b.mulAdd(n, b.real(b.ln2[0]), b.mulAdd(n, b.real(b.ln2[1]), y))
	if flags&ir.NoInfs == 0 {
		y = b.Select(b.Cmp(ir.FOEQ, x, b.real(0)), b.real(math.Inf(-1)), y)
		y = b.Select(b.Cmp(ir.FOEQ, x, b.real(math.Inf(1))), x, y)
	}
	if flags&ir.NoNaNs == 0 {
		y = b.Select(b.Cmp(ir.FULT, x, b.real(0)), b.real(math.NaN()), y)
	}
	return y
}

// SinCos returns the sine and the cosine of x, and a mask of the lanes that are too large for them to be right.
func SinCos(in *ir.Builder, x ir.Value) (sin, cos, tooLarge ir.Value) {
	b := builderFor(in, x)
	size := b.Apply(ir.FAbs, x)
	r, quarters := b.reduce(size, b.quarterTurn)
	sin, cos = b.turn(r, quarters, x)
	return sin, cos, b.Cmp(ir.FOGT, size, b.real(math.Ldexp(1.5, b.turnBits)))
}

// turn returns the sine and the cosine of x, whose magnitude is r and some quarter turns.
func (b builder) turn(r, quarters, x ir.Value) (sin, cos ir.Value) {
	square, top := b.Apply(ir.FMul, r, r), int64(b.t.ElemBits()-1)
	s := b.mulAdd(b.Apply(ir.FMul, r, square), b.polynomial(square, b.sin), r)
	c := b.mulAdd(square, b.polynomial(square, b.cos), b.real(1))
	odd := b.CmpInt(ir.SLT, b.ApplyInt(ir.Shl, quarters, top), 0)
	signed := func(y, sign ir.Value) ir.Value {
		return b.Bitcast(b.t, b.Apply(ir.Xor, b.bits(y), b.ApplyInt(ir.And, sign, -1<<top)))
	}
	sin = signed(b.Select(odd, c, s), b.Apply(ir.Xor, b.ApplyInt(ir.Shl, quarters, top-1), b.bits(x)))
	cos = signed(b.Select(odd, s, c), b.ApplyInt(ir.Shl, b.ApplyInt(ir.Add, quarters, 1), top-1))
	return sin, cos
}
