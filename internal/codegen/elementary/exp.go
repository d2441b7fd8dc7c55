package elementary

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// exponentRange returns the powers of two beyond which a result is 0 or infinite.
func (b builder) exponentRange() (least, most float64) {
	return -float64(b.bias + b.fraction + 2), float64(b.bias + 2)
}

// clampForExp brings x into the range in which exp needs to be computed.
func (b builder) clampForExp(x ir.Value) ir.Value {
	least, most := b.exponentRange()
	return b.atMost(b.atLeast(x, least*math.Ln2), most*math.Ln2)
}

// expLessOne returns exp(r) - 1, for an r of at most half of log(2) in size.
func (b builder) expLessOne(r ir.Value) ir.Value {
	return b.mulAdd(b.mul(r, r), b.polynomial(r, b.exp), r)
}

// scaledExp returns exp(r) * 2^n, for such an r and an integer n.
func (b builder) scaledExp(r, n ir.Value) ir.Value {
	y := b.add(b.expLessOne(r), b.real(1))
	// Each half of the power of two is a normal number, even where the result is not.
	exponents := b.ApplyInt(ir.Add, n, 2*b.bias)
	half := b.ApplyInt(ir.LShr, exponents, 1)
	for _, e := range [...]ir.Value{half, b.Apply(ir.Sub, exponents, half)} {
		y = b.mul(y, b.powerOfTwo(e))
	}
	return y
}

// powerOfTwo returns the normal number that has this biased exponent, and no fraction.
func (b builder) powerOfTwo(biased ir.Value) ir.Value {
	return b.Bitcast(b.t, b.ApplyInt(ir.Shl, biased, b.fraction))
}

func (b builder) exponential(x ir.Value) ir.Value {
	return b.scaledExp(b.reduce(b.clampForExp(x), b.ln2))
}

// exp2 takes off the nearest integer exactly, so an integer gives an exact power.
func (b builder) exp2(x ir.Value) ir.Value {
	least, most := b.exponentRange()
	x = b.atMost(b.atLeast(x, least), most)
	shifted := b.add(x, b.shifter())
	rest := b.sub(x, b.sub(shifted, b.shifter()))
	return b.scaledExp(b.mul(rest, b.real(math.Ln2)), b.Apply(ir.Sub, b.bits(shifted), b.bits(b.shifter())))
}

// tanh is e / (e+2) with e = exp(2|x|) - 1, which is computed without cancellation near 0.
func (b builder) tanh(x ir.Value) ir.Value {
	size := b.atMost(b.Apply(ir.FAbs, x), float64(b.fraction)/2) // from there on the result rounds to 1
	r, n := b.reduce(b.add(size, size), b.ln2)
	power := b.powerOfTwo(b.ApplyInt(ir.Add, n, b.bias))
	e := b.mulAdd(power, b.expLessOne(r), b.sub(power, b.real(1)))
	return b.Apply(ir.CopySign, b.div(e, b.add(e, b.real(2))), x)
}

// errorFunction is a polynomial below 1. Above, it is 1 - erfc, where erfc is small enough to hide its own error.
func (b builder) errorFunction(x ir.Value) ir.Value {
	size := b.atMost(b.Apply(ir.FAbs, x), b.erfLimit)
	square := b.mul(size, size)
	near := b.mulAdd(size, b.polynomial(square, b.erf), size)

	r, n := b.reduce(b.Apply(ir.FNeg, square), b.ln2)
	bell := b.mul(b.add(b.expLessOne(r), b.real(1)), b.powerOfTwo(b.ApplyInt(ir.Add, n, b.bias)))
	t := b.div(b.sub(size, b.real(b.erfcCentre)), b.add(size, b.real(b.erfcCentre)))
	far := b.sub(b.real(1), b.mul(bell, b.polynomial(t, b.erfc)))
	return b.Apply(ir.CopySign, b.Select(b.is(size, ir.FOLT, 1), near, far), x)
}
