package legalize

import "github.com/weft/weft/internal/ir"

// signOf returns all ones where x is negative, and else zero.
func (l *Legalizer) signOf(x ir.Value) ir.Value {
	return l.ApplyInt(ir.AShr, x, int64(l.Type(x).ElemBits()-1))
}

// lowOnes returns the integer whose n low bits are set.
func (l *Legalizer) lowOnes(t ir.Type, n int) ir.Value {
	return l.ApplyInt(ir.LShr, l.Int(t, -1), int64(t.ElemBits()-n))
}

// signedMax returns the greatest signed value of a type.
func (l *Legalizer) signedMax(t ir.Type) ir.Value { return l.lowOnes(t, t.ElemBits()-1) }

// signBit returns the integer that has only its top bit set.
func (l *Legalizer) signBit(t ir.Type) ir.Value { return l.Not(l.signedMax(t)) }

// oneInEachByte copies a byte to all the others when it is multiplied by it, or sums all bytes in the top one.
const oneInEachByte = 0x0101010101010101

// funnelShift shifts one operand by the count, and brings in the bits of the other from the far side.
//
//	fshl high, low, n    =>    (high << n) | (low >> 1 >> (width-1 - n))
//
// The far operand takes two steps because n may be 0, and a shift by the width is poison.
func (l *Legalizer) funnelShift(op ir.Op, high, low, count ir.Value) ir.Value {
	bits := int64(l.Type(high).ElemBits())
	n := l.ApplyInt(ir.URem, count, bits)
	near, far, nearOp, farOp := high, low, ir.Shl, ir.LShr
	if op == ir.FShr {
		near, far, nearOp, farOp = low, high, ir.LShr, ir.Shl
	}
	switch {
	case l.IsZero(n):
		return near
	case l.isNumber(n):
		far = l.Apply(farOp, far, l.Apply(ir.Sub, l.Int(l.Type(n), bits), n))
	case high == low && ir.IsPow2(bits): // a rotation by 0 gives x | x
		far = l.Apply(farOp, far, l.ApplyInt(ir.And, l.Neg(count), bits-1))
	default:
		far = l.Apply(farOp, l.ApplyInt(farOp, far, 1), l.Apply(ir.Sub, l.Int(l.Type(n), bits-1), n))
	}
	return l.Apply(ir.Or, l.Apply(nearOp, near, n), far)
}

// countInWord counts the bits of a narrow integer in 32. A bit beside the narrow ones stops the count.
func (l *Legalizer) countInWord(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x)
	bits := int64(t.Bits())
	x = l.Cast(ir.ZExt, ir.I32, x)
	switch op {
	case ir.Ctlz:
		x = l.ApplyInt(ir.Or, l.ApplyInt(ir.Shl, x, 32-bits), 1<<(31-bits))
	case ir.Cttz:
		x = l.ApplyInt(ir.Or, x, 1<<bits)
	}
	return l.narrowed(t, ir.ZExt, l.ApplyFlags(op, ir.EdgePoison, x))
}

// expandBits counts or reorders the bits of integers of a power of two of bits, at most 64.
func (l *Legalizer) expandBits(op ir.Op, x ir.Value) ir.Value {
	bits := int64(l.Type(x).ElemBits())
	switch op {
	case ir.Cttz: // ~x & (x-1) has just the trailing zeros of x set
		return l.Apply(ir.CtPop, l.Apply(ir.And, l.Not(x), l.ApplyInt(ir.Add, x, -1)))
	case ir.Ctlz: // with the highest set bit copied to all below, only the leading zeros are left
		for n := int64(1); n < bits; n *= 2 {
			x = l.Apply(ir.Or, x, l.ApplyInt(ir.LShr, x, n))
		}
		return l.Apply(ir.CtPop, l.Not(x))
	case ir.BSwap:
		for n := int64(8); n < bits; n *= 2 {
			x = l.swapFields(x, n)
		}
		return x
	case ir.BitReverse:
		if bits > 8 {
			x = l.Apply(ir.BSwap, x)
		}
		return l.swapFields(l.swapFields(l.swapFields(x, 4), 2), 1)
	}
	return l.countOnes(x)
}

// evenFields returns the integer in which every other field of n bits is set, from the lowest on.
func (l *Legalizer) evenFields(t ir.Type, n int64) ir.Value { return l.Const(t, ^uint64(0)/(1<<n+1)) }

// swapFields exchanges each two neighbouring fields of n bits.
func (l *Legalizer) swapFields(x ir.Value, n int64) ir.Value {
	t := l.Type(x)
	down := l.Apply(ir.And, l.ApplyInt(ir.LShr, x, n), l.evenFields(t, n))
	return l.Apply(ir.Or, down, l.ApplyInt(ir.Shl, l.Apply(ir.And, x, l.evenFields(t, n)), n))
}

// countOnes sums the bits in fields of 2, 4 and 8 bits, and then the bytes by a multiplication.
func (l *Legalizer) countOnes(x ir.Value) ir.Value {
	t := l.Type(x)
	even := func(x ir.Value, n int64) ir.Value { return l.Apply(ir.And, x, l.evenFields(t, n)) }
	x = l.Apply(ir.Sub, x, even(l.ApplyInt(ir.LShr, x, 1), 1)) // two bits less the upper one are their sum
	x = l.Apply(ir.Add, even(x, 2), even(l.ApplyInt(ir.LShr, x, 2), 2))
	x = even(l.Apply(ir.Add, x, l.ApplyInt(ir.LShr, x, 4)), 4)
	return l.ApplyInt(ir.LShr, l.Apply(ir.Mul, x, l.Const(t, oneInEachByte)), int64(t.ElemBits()-8))
}
