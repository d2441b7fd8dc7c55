package legalize

import (
	"cmp"
	"math/big"
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// divideByConstant divides by shifts and multiplications, if all lanes have one divisor. Otherwise it returns None.
//
//	udiv i32 x, 8     =>    x >> 3
//	udiv i32 x, 10    =>    (x * 0xCCCCCCCD) >> 35        in 64 bits
//	urem i32 x, 10    =>    x - (udiv x, 10) * 10
func (l *Legalizer) divideByConstant(v ir.Value) ir.Value {
	op, t := l.Op(v), l.Type(v)
	x, y := l.Args2(v)
	width := t.ElemBits()
	d, isConstant := l.Uint(y)
	if !isConstant || d == 0 || width == 1 {
		return ir.None
	}
	signed, isRemainder := op == ir.SDiv || op == ir.SRem, op == ir.URem || op == ir.SRem
	// The divisor's sign only changes that of the quotient.
	negative := signed && width <= 64 && ir.SignExtend(d, width) < 0
	if negative {
		d = -d & ir.LowBits(width)
	}
	mayBeNegative := signed && !analysis.KnownBits(l.Func, x).IsNonNegative()
	if isRemainder && ir.IsPow2(d) && !mayBeNegative {
		return l.Apply(ir.And, x, l.Const(t, d-1))
	}
	q := l.quotient(v, d, mayBeNegative)
	if q == ir.None {
		return ir.None
	}
	l.note(Expand, t)
	switch {
	case isRemainder:
		return l.Apply(ir.Sub, x, l.Apply(ir.Mul, q, l.Const(t, d)))
	case negative:
		return l.Neg(q)
	}
	return q
}

// quotient divides v's dividend by a positive d, or returns None where a division is the better way.
func (l *Legalizer) quotient(v ir.Value, d uint64, mayBeNegative bool) ir.Value {
	t, x, isExact := l.Type(v), l.Arg(v, 0), l.At(v).Has(ir.Exact)
	hasReciprocal := isSized(t) && t.ElemBits() <= 64
	isWorthMultiplying := l.opts.Optimize || t.IsVector() // vectors have no division to fall back on
	switch shift := int64(bits.TrailingZeros64(d)); {
	case d == 1:
		return x
	case ir.IsPow2(d) && !mayBeNegative:
		return l.ApplyInt(ir.LShr, x, shift)
	case ir.IsPow2(d) && isExact:
		return l.ApplyInt(ir.AShr, x, shift)
	case ir.IsPow2(d): // a shift rounds down, so a negative number first gets d-1 added
		bias := l.ApplyInt(ir.LShr, l.signOf(x), int64(t.ElemBits())-shift)
		return l.ApplyInt(ir.AShr, l.Apply(ir.Add, x, bias), shift)
	case !hasReciprocal || !isWorthMultiplying:
		return ir.None
	case isExact:
		return l.divideExactly(x, d, l.Op(v).IsOneOf(ir.SDiv, ir.SRem))
	case mayBeNegative:
		return l.divideSigned(x, d)
	}
	return l.divideUnsigned(x, d)
}

// divideExactly takes an x that d divides. It multiplies by the inverse of d's odd part, modulo 2^64.
func (l *Legalizer) divideExactly(x ir.Value, d uint64, signed bool) ir.Value {
	shift, op := bits.TrailingZeros64(d), ir.LShr
	if signed {
		op = ir.AShr
	}
	odd := d >> shift
	inverse := odd // right in 3 bits, and each of Newton's steps doubles those
	for range 5 {
		inverse *= 2 - odd*inverse
	}
	return l.Apply(ir.Mul, l.ApplyInt(op, x, int64(shift)), l.Const(l.Type(x), inverse))
}

// reciprocal returns the least shift, and the m, for which x*m >> (width+shift) is x/d for all x below 2^active.
// Rounding m up adds x*excess/d to the product, which must not reach the next quotient.
func reciprocal(d uint64, width, active int) (m *big.Int, shift int) {
	divisor := new(big.Int).SetUint64(d)
	for ; ; shift++ {
		m = new(big.Int).Lsh(big.NewInt(1), uint(width+shift))
		_, rest := m.QuoRem(m, divisor, new(big.Int))
		if excess := d - rest.Uint64(); bits.Len64(excess-1) <= width+shift-active {
			return m.Add(m, big.NewInt(1)), shift
		}
	}
}

func lowWord(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(^uint64(0))).Uint64()
}

// productType returns a held integer in which a scalar's product of some bits fits, or Void.
func (l *Legalizer) productType(t ir.Type, bits int) ir.Type {
	if wide := ir.Int(max(32, ir.CeilPow2(bits), 2*t.Bits())); !t.IsVector() && l.holds(wide) {
		return wide
	}
	return ir.Void
}

// divideUnsigned multiplies by the reciprocal, which may have one bit more than x's type.
func (l *Legalizer) divideUnsigned(x ir.Value, d uint64) ir.Value {
	t := l.Type(x)
	width, active := t.ElemBits(), analysis.KnownBits(l.Func, x).ActiveBits()
	m, shift := reciprocal(d, width, active)
	if wide := l.productType(t, active+m.BitLen()); wide != ir.Void && width+shift < wide.Bits() {
		product := l.Apply(ir.Mul, l.Cast(ir.ZExt, wide, x), l.Const(wide, lowWord(m)))
		return l.narrowed(t, ir.ZExt, l.ApplyInt(ir.LShr, product, int64(width+shift)))
	}
	if twos := bits.TrailingZeros64(d); m.BitLen() > width && twos > 0 {
		// Shifting first leaves x fewer bits, and so needs a shorter reciprocal.
		return l.divideUnsigned(l.ApplyInt(ir.LShr, x, int64(twos)), d>>twos)
	}
	q := l.Apply(ir.UMulHi, x, l.Const(t, lowWord(m)))
	if m.BitLen() > width {
		// The multiplier's top bit adds x. Halving first keeps the sum in range.
		q, shift = l.Apply(ir.Add, l.ApplyInt(ir.LShr, l.Apply(ir.Sub, x, q), 1), q), shift-1
	}
	return l.ApplyInt(ir.LShr, q, int64(shift))
}

// divideSigned rounds down, and adds one for a negative dividend.
func (l *Legalizer) divideSigned(x ir.Value, d uint64) ir.Value {
	t := l.Type(x)
	width := t.ElemBits()
	m, shift := reciprocal(d, width, width-1)
	var q ir.Value
	if wide := l.productType(t, 2*width); wide != ir.Void {
		product := l.Apply(ir.Mul, l.Cast(ir.SExt, wide, x), l.Const(wide, lowWord(m)))
		q = l.Cast(ir.Trunc, t, l.ApplyInt(ir.AShr, product, int64(width+shift)))
	} else {
		q = l.Apply(ir.SMulHi, x, l.Const(t, lowWord(m)))
		if m.BitLen() == width { // read as signed, the multiplier was 2^width too small
			q = l.Apply(ir.Add, q, x)
		}
		q = l.ApplyInt(ir.AShr, q, int64(shift))
	}
	return l.Apply(ir.Add, q, l.ApplyInt(ir.LShr, x, int64(width-1)))
}

// expandDivision takes a division or a remainder that the target lacks, by a divisor that varies. It returns None
// where a vector must go lane by lane.
func (l *Legalizer) expandDivision(v ir.Value) ir.Value {
	op, t := l.Op(v), l.Type(v)
	x, y := l.Args2(v)
	division := cmp.Or(op.Quotient(), op)
	isRemainder := op != division
	switch {
	case !t.IsVector() && t.Bits() < 32:
		return l.Cast(ir.Trunc, t, l.Apply(op, l.Cast(op.Extension(), ir.I32, x), l.Cast(op.Extension(), ir.I32, y)))
	case isRemainder && (l.hasNative(division, t) || l.floatsForDivision(t) != ir.Void):
		return l.Apply(ir.Sub, x, l.Apply(ir.Mul, l.Apply(division, x, y), y))
	case !t.IsVector():
		return l.arithmeticByLibrary(v)
	}
	floats, toFloat, toInt := l.floatsForDivision(t), ir.UIToFP, ir.FPToUI
	if floats == ir.Void {
		return ir.None
	}
	if op == ir.SDiv {
		toFloat, toInt = ir.SIToFP, ir.FPToSI
	}
	return l.Cast(toInt, t, l.Apply(ir.FDiv, l.Cast(toFloat, floats, x), l.Cast(toFloat, floats, y)))
}

// floatsForDivision returns the vector of floats in which one of integers can be divided, or Void. A quotient
// that is no integer lies at least 1/y from one, which is more than the rounding error if x fits in the significand.
func (l *Legalizer) floatsForDivision(t ir.Type) ir.Type {
	floats := t.WithElem(ir.Float)
	if t.ElemBits() > 16 {
		floats = t.WithElem(ir.Double)
	}
	if !t.IsVector() || t.ElemBits() > 32 || !l.hasNative(ir.FDiv, floats.WithLanes(2)) {
		return ir.Void
	}
	return floats
}
