package elementary

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// pow is exp(y * log|x|), with C's rules for signs and special values on top. An error in the product becomes the
// result's relative error, and the product reaches 745, so it needs some 11 more bits than the result has.
func (b builder) pow(x, y ir.Value) ir.Value {
	// From this size on, y is even, and the result is 0, 1 or infinite.
	const hugeExponent = 0x1p70
	y = b.atMost(b.atLeast(y, -hugeExponent), hugeExponent)
	size := b.Apply(ir.FAbs, x)
	var result ir.Value
	if b.t.Elem() == ir.Float {
		result = b.powInDoubles(size, y)
	} else {
		result = b.powInPairs(size, y)
	}

	isWhole := func(y ir.Value) ir.Value { return b.Cmp(ir.FOEQ, b.Apply(ir.RoundEven, y), y) }
	whole := isWhole(y)
	odd := b.Apply(ir.And, whole, b.Not(isWhole(b.mul(y, b.real(0.5)))))
	result = b.Select(odd, b.Apply(ir.CopySign, result, x), result)
	negativeAndFinite := b.Apply(ir.And, b.is(x, ir.FOLT, 0), b.is(x, ir.FOGT, math.Inf(-1)))
	result = b.Select(b.Apply(ir.And, negativeAndFinite, b.Not(whole)), b.real(math.NaN()), result)
	return b.Select(b.Apply(ir.Or, b.is(x, ir.FOEQ, 1), b.is(y, ir.FOEQ, 0)), b.real(1), result)
}

// powInDoubles takes floats, of which x is not negative.
func (b builder) powInDoubles(x, y ir.Value) ir.Value {
	t := b.t.WithElem(ir.Double)
	x, y = b.Cast(ir.FPExt, t, x), b.Cast(ir.FPExt, t, y)
	wide := builderFor(b.Builder, x)
	return b.Cast(ir.FPTrunc, b.t, wide.exponential(wide.mul(y, wide.withLogEdges(x, wide.logarithm(x), 0))))
}

// powInPairs takes doubles, of which x is not negative. It keeps the logarithm and the product as sums of two.
func (b builder) powInPairs(x, y ir.Value) ir.Value {
	logHigh, logLow := b.preciseLog(x)
	yHigh := b.leading(y, halfDigits)
	high := b.mul(yHigh, logHigh) // exact
	low := b.mulAdd(b.sub(y, yHigh), logHigh, b.mul(y, logLow))

	// The logarithm of 0, of infinity and of a NaN is not finite.
	edge := b.withLogEdges(x, b.real(0), 0)
	high = b.Select(b.is(edge, ir.FOEQ, 0), high, b.mul(y, edge))

	clamped := b.clampForExp(high)
	r, n := b.reduce(clamped, b.ln2)
	return b.scaledExp(b.add(r, b.Select(b.Cmp(ir.FOEQ, clamped, high), low, b.real(0))), n)
}

// The product of two doubles with halfDigits each is exact, and so is the cube of one with thirdDigits.
const (
	halfDigits  = 26
	thirdDigits = 17
)

// leading returns x cut to some binary digits.
func (b builder) leading(x ir.Value, digits int64) ir.Value {
	return b.Bitcast(b.t, b.ApplyInt(ir.And, b.bits(x), -1<<(b.fraction+1-digits)))
}

// sumWithError returns x+y and its rounding error. x must be zero, or no less in size than y.
func (b builder) sumWithError(x, y ir.Value) (sum, lost ir.Value) {
	sum = b.add(x, y)
	return sum, b.add(b.sub(x, sum), y)
}

// preciseLog returns the logarithm of a positive double to about 64 bits, as a sum whose high part has halfDigits.
//
// The logarithm of 1+f is 2 atanh(f/(2+f)). With a short s near that quotient, it is 2 atanh(s) + 2 atanh(rest).
// The first two terms of the series in s can then be computed exactly, and rest is so small that it needs only two.
func (b builder) preciseLog(x ir.Value) (high, low ir.Value) {
	m, n := b.decompose(x)
	f, divisor := b.sub(m, b.real(1)), b.add(m, b.real(1))
	s := b.leading(b.div(f, divisor), thirdDigits)
	twiceS, negatedS, fHigh := b.add(s, s), b.Apply(ir.FNeg, s), b.leading(f, halfDigits)
	remainder := b.mulAdd(negatedS, b.sub(f, fHigh), b.mulAdd(negatedS, fHigh, b.sub(f, twiceS))) // f - s*(2+f)
	rest := b.div(remainder, b.mulAdd(negatedS, f, divisor))

	square := b.mul(s, s)
	cube := b.mul(square, s)
	cubic := b.leading(b.mul(cube, b.real(2.0/3)), halfDigits)
	low = b.mul(b.mulAdd(cubic, b.real(-1.5), cube), b.real(2.0/3)) // what cubic lacks of 2s³/3
	low = b.mulAdd(rest, b.mulAdd(b.mul(rest, rest), b.real(2.0/3), b.real(2)), low)
	low = b.mulAdd(n, b.real(b.ln2[1]), low)

	series, lostInSeries := b.sumWithError(twiceS, cubic)
	sum, lostInSum := b.sumWithError(b.mul(n, b.real(b.ln2[0])), series)
	low = b.add(low, b.add(lostInSeries, lostInSum))
	low = b.mulAdd(b.mul(cube, square), b.polynomial(square, b.logTail), low)
	high = b.leading(b.add(sum, low), halfDigits)
	return high, b.add(b.sub(sum, high), low)
}
