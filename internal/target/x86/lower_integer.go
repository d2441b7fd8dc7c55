package x86

import "github.com/weft/weft/internal/ir"

// lowerInteger takes lanewise operations on vectors that integer instructions can take whole.
func (l lowering) lowerInteger(v ir.Value) ir.Value {
	op, t, args := l.Op(v), l.Type(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	switch op {
	case ir.ICmp:
		return l.compareIntegers(l.At(v).Pred(), x, y)
	case ir.Mul:
		return l.multiply(v)
	case ir.SMulHi, ir.UMulHi:
		return l.multiplyHigh(op, x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return l.shift(op, x, y)
	case ir.FShl, ir.FShr:
		return l.funnel(op, x, args[1], y)
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return l.extremum(op, x, y)
	case ir.Abs:
		return l.absolute(x)
	case ir.UAbsDiff:
		if t.ElemBits() <= 16 { // one of the two saturated differences is zero
			return l.Apply(ir.Or, l.Apply(ir.USubSat, x, y), l.Apply(ir.USubSat, y, x))
		}
	case ir.SAddSat, ir.SSubSat:
		return l.saturate(op, x, y)
	case ir.CtPop:
		return l.countOnes(x)
	case ir.Ctlz:
		return l.leadingZeros(x)
	case ir.BSwap:
		lastByte := t.ElemBits()/8 - 1
		return l.Bitcast(t, l.ShuffleBy(l.as(ir.I8, x), ir.None, t.Bytes(), func(i int) int { return i ^ lastByte }))
	case ir.BitReverse:
		return l.reverseBits(x)
	}
	return ir.None
}

// extremum fills the gaps of SSE2, which has only the unsigned minimum and maximum of bytes and the signed of words.
//
//	bytes:   smin(x, y)   =>   umin(x ^ 128, y ^ 128) ^ 128
//	words:   umin(x, y)   =>   x - usub.sat(x, y)
//	         umax(x, y)   =>   y + usub.sat(x, y)
func (l lowering) extremum(op ir.Op, x, y ir.Value) ir.Value {
	const byteSign = -128
	switch t := l.Type(x); {
	case t.Elem() == ir.I8:
		unsigned := l.Apply(op.Unsigned(), l.ApplyInt(ir.Xor, x, byteSign), l.ApplyInt(ir.Xor, y, byteSign))
		return l.ApplyInt(ir.Xor, unsigned, byteSign)
	case t.Elem() == ir.I16 && op == ir.UMin:
		return l.Apply(ir.Sub, x, l.Apply(ir.USubSat, x, y))
	case t.Elem() == ir.I16:
		return l.Apply(ir.Add, y, l.Apply(ir.USubSat, x, y))
	}
	return ir.None
}

// absolute chooses between x and -x, of which the one that is not negative is the unsigned less and the signed greater.
func (l lowering) absolute(x ir.Value) ir.Value {
	switch t := l.Type(x); {
	case t.Elem() == ir.I8:
		return l.Apply(ir.UMin, x, l.Neg(x))
	case t.Elem() == ir.I16:
		return l.Apply(ir.SMax, x, l.Neg(x))
	case l.t.has(sse42):
		return l.Select(l.CmpInt(ir.SLT, x, 0), l.Neg(x), x)
	}
	return ir.None
}

// saturate adds or subtracts wide lanes, and finds overflow in the sign bits.
//
//	sadd.sat(x, y)   =>   r = x + y;   (r ^ x) & (r ^ y) < 0 ? limit : r
//	ssub.sat(x, y)   =>   r = x - y;   (r ^ x) & (x ^ y) < 0 ? limit : r
func (l lowering) saturate(op ir.Op, x, y ir.Value) ir.Value {
	var result, mayOverflow ir.Value
	if op == ir.SSubSat {
		result, mayOverflow = l.Apply(ir.Sub, x, y), l.Apply(ir.Xor, x, y)
	} else {
		result = l.Apply(ir.Add, x, y)
		mayOverflow = l.Apply(ir.Xor, result, y)
	}
	overflows := l.CmpInt(ir.SLT, l.Apply(ir.And, l.Apply(ir.Xor, result, x), mayOverflow), 0)
	// An overflow goes the way of the sign of x, and the least integer is the greatest plus one.
	topBit := int64(l.Type(x).ElemBits() - 1)
	greatest := int64(1)<<topBit - 1
	limit := l.ApplyInt(ir.Sub, l.ApplyInt(ir.LShr, x, topBit), -greatest)
	return l.Select(overflows, limit, result)
}
