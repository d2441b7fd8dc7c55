package legalize

import (
	"math/big"
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// divideByConstant divides by shifts and multiplications, if all lanes have one divisor.
func (l *Legalizer) divideByConstant(v ir.Value) ir.Value {
	in := *l.At(v)
	x, y := l.Args2(v)
	width := in.Type.ElemBits()
	d, ok := l.Uint(y)
	signed, remainder := in.Op == ir.SDiv || in.Op == ir.SRem, in.Op == ir.URem || in.Op == ir.SRem
	if !ok || d == 0 || width == 1 {
		return ir.None
	}
	negative := signed && width <= 64 && ir.SignExtend(d, width) < 0
	if negative {
		d = -d & ir.LowBits(width)
	}
	nonNegative := !signed || analysis.KnownBits(l.Func, x).IsNonNegative()
	var q ir.Value
	switch shift := int64(bits.TrailingZeros64(d)); {
	case ir.IsPow2(d) && nonNegative && remainder:
		return l.Apply(ir.And, x, l.Const(in.Type, d-1))
	case d == 1:
		q = x
	case ir.IsPow2(d) && nonNegative:
		q = l.ApplyInt(ir.LShr, x, shift)
	case ir.IsPow2(d) && in.Has(ir.Exact):
		q = l.ApplyInt(ir.AShr, x, shift)
	case ir.IsPow2(d):
		q = l.ApplyInt(ir.AShr, l.Apply(ir.Add, x, l.ApplyInt(ir.LShr, l.signOf(x), int64(width)-shift)), shift)
	case width > 64 || !isSized(in.Type) || !l.opts.Optimize && !in.Type.IsVector():
		return ir.None
	case in.Has(ir.Exact):
		q = l.divideExactly(x, d, signed)
	case nonNegative:
		q = l.divideUnsigned(x, d)
	default:
		q = l.divideSigned(x, d)
	}
	l.note(Expand, in.Type)
	switch {
	case remainder:
		return l.Apply(ir.Sub, x, l.Apply(ir.Mul, q, l.Const(in.Type, d)))
	case negative:
		return l.Neg(q)
	}
	return q
}

// divideExactly multiplies by the inverse of the divisor's odd part. Each Newton step doubles its right bits.
func (l *Legalizer) divideExactly(x ir.Value, d uint64, signed bool) ir.Value {
	shift, op := bits.TrailingZeros64(d), ir.LShr
	if signed {
		op = ir.AShr
	}
	odd := d >> shift
	inverse := odd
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

func (l *Legalizer) divideUnsigned(x ir.Value, d uint64) ir.Value {
	t := l.Type(x)
	width, active := t.ElemBits(), analysis.KnownBits(l.Func, x).ActiveBits()
	m, shift := reciprocal(d, width, active)
	if wide := l.productType(t, active+m.BitLen()); wide != ir.Void && width+shift < wide.Bits() {
		product := l.Apply(ir.Mul, l.Cast(ir.ZExt, wide, x), l.Const(wide, lowWord(m)))
		return l.CastFlags(ir.Trunc, ir.NUW, t, l.ApplyInt(ir.LShr, product, int64(width+shift)))
	}
	if twos := bits.TrailingZeros64(d); m.BitLen() > width && twos > 0 {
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
		if q = l.Apply(ir.SMulHi, x, l.Const(t, lowWord(m))); m.BitLen() == width {
			q = l.Apply(ir.Add, q, x)
		}
		q = l.ApplyInt(ir.AShr, q, int64(shift))
	}
	return l.Apply(ir.Add, q, l.ApplyInt(ir.LShr, x, int64(width-1)))
}

// expandDivision divides narrow lanes as floats. A quotient that is no integer lies at least 1/y from one, which
// is more than the rounding error as long as x fits in the significand.
func (l *Legalizer) expandDivision(v ir.Value) ir.Value {
	op, t := l.Op(v), l.Type(v)
	x, y := l.Args2(v)
	quotient, extension, toFloat, toInt := ir.UDiv, ir.ZExt, ir.UIToFP, ir.FPToUI
	if op == ir.SDiv || op == ir.SRem {
		quotient, extension, toFloat, toInt = ir.SDiv, ir.SExt, ir.SIToFP, ir.FPToSI
	}
	if !t.IsVector() {
		switch {
		case t.Bits() < 32:
			return l.Cast(ir.Trunc, t, l.Apply(op, l.Cast(extension, ir.I32, x), l.Cast(extension, ir.I32, y)))
		case op == quotient || !l.hasNative(quotient, t):
			return l.divideByLibrary(v)
		}
	} else if !l.hasNative(quotient, t) {
		real := ir.Float
		if t.ElemBits() > 16 {
			real = ir.Double
		}
		if t.ElemBits() > 32 || !l.hasNative(ir.FDiv, t.WithElem(real).WithLanes(2)) {
			return ir.None
		}
		if real = t.WithElem(real); op == quotient {
			return l.Cast(toInt, t, l.Apply(ir.FDiv, l.Cast(toFloat, real, x), l.Cast(toFloat, real, y)))
		}
	}
	return l.Apply(ir.Sub, x, l.Apply(ir.Mul, l.Apply(quotient, x, y), y))
}
