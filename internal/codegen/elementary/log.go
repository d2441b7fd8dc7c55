package elementary

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// decompose returns the m between √½ and √2, and the whole number n, for which a positive x is m * 2^n.
func (b builder) decompose(x ir.Value) (m, n ir.Value) {
	tiny := b.is(x, ir.FOLT, math.Ldexp(1, int(1-b.bias)))
	normal := b.Select(tiny, b.mul(x, b.real(math.Ldexp(1, int(b.fraction)))), x)
	// This carries into the exponent where the significand is above the root of 2, so that m lies around 1.
	root := b.bits(b.real(math.Sqrt2 / 2))
	moved := b.Apply(ir.Add, b.bits(normal), b.Apply(ir.Sub, b.bits(b.real(1)), root))
	m = b.Bitcast(b.t, b.Apply(ir.Add, b.ApplyInt(ir.And, moved, 1<<b.fraction-1), root))
	shifted := b.Bitcast(b.t, b.Apply(ir.Or, b.ApplyInt(ir.LShr, moved, b.fraction), b.bits(b.shifter())))
	origin := math.Ldexp(1.5, int(b.fraction)) + float64(b.bias)
	return m, b.sub(shifted, b.Select(tiny, b.real(origin+float64(b.fraction)), b.real(origin)))
}

// logNearOne returns the logarithm of such an m.
func (b builder) logNearOne(m ir.Value) ir.Value {
	// With s = f/(2+f), the logarithm of 1+f starts with 2s, which is f - s*f.
	f := b.sub(m, b.real(1))
	s := b.div(f, b.add(m, b.real(1)))
	square := b.mul(s, s)
	return b.mulAdd(s, b.mulAdd(square, b.polynomial(square, b.log), b.Apply(ir.FNeg, f)), f)
}

// logarithm takes an x that is positive and finite.
func (b builder) logarithm(x ir.Value) ir.Value {
	m, n := b.decompose(x)
	y := b.logNearOne(m)
	return b.mulAdd(n, b.real(b.ln2[0]), b.mulAdd(n, b.real(b.ln2[1]), y))
}

// log2 takes an x that is positive and finite. A power of two gives an exact result.
func (b builder) log2(x ir.Value) ir.Value {
	m, n := b.decompose(x)
	return b.mulAdd(b.logNearOne(m), b.real(math.Log2E), n)
}

// withLogEdges mends y, a logarithm of x, where x is not positive and finite.
func (b builder) withLogEdges(x, y ir.Value, flags ir.Flags) ir.Value {
	if flags&ir.NoInfs == 0 {
		y = b.Select(b.is(x, ir.FOEQ, 0), b.real(math.Inf(-1)), y)
		y = b.Select(b.is(x, ir.FOEQ, math.Inf(1)), x, y)
	}
	if flags&ir.NoNaNs == 0 {
		y = b.Select(b.is(x, ir.FULT, 0), b.real(math.NaN()), y)
	}
	return y
}

// log1p takes the logarithm of the rounded sum 1+x. What rounding lost of x adds lost/sum, to the first order.
func (b builder) log1p(x ir.Value, flags ir.Flags) ir.Value {
	sum := b.add(x, b.real(1))
	lost := b.sub(x, b.sub(sum, b.real(1)))
	y := b.withLogEdges(sum, b.add(b.logarithm(sum), b.div(lost, sum)), flags)
	return b.Select(b.is(x, ir.FOEQ, 0), x, y) // keeps the sign of a zero
}
