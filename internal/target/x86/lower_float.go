package x86

import "github.com/weft/weft/internal/ir"

// signBit returns the top bit of a lane of type t.
func signBit(t ir.Type) uint64 { return 1 << (t.ElemBits() - 1) }

// negatedFloat returns x if v is its lowered negation, and else None.
func negatedFloat(f *ir.Func, v ir.Value) ir.Value {
	t := f.Type(v)
	if !isMachine(f.At(v), XORP.packed(t)) {
		return ir.None
	}
	x, flipped := f.Args2(v)
	if !f.IsUint(flipped, signBit(t)) || f.Type(x) != t {
		return ir.None
	}
	return x
}

// lowerFloat changes signs by bitwise operations, which work on scalars too since those lie in vector registers.
//
//	-x   =>   x ^ sign          fabs(x)   =>   x & ^sign          copysign(2, y)   =>   y & sign | 2
func (l lowering) lowerFloat(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	if !isFloatOrDouble(l.Type(x)) {
		return ir.None
	}
	// The instructions read a whole register of a constant.
	register, sign := ir.Vector(max(128, t.Bits())/t.ElemBits(), t.Elem()), signBit(t)
	switch op {
	case ir.FNeg:
		return l.row(XORP.packed(t), x, l.Const(register, sign))
	case ir.FAbs:
		return l.row(ANDP.packed(t), x, l.Const(register, sign-1))
	case ir.CopySign:
		if t.IsVector() {
			return ir.None
		}
		if magnitude, constant := l.Uint(x); constant {
			signOfY := l.row(ANDP.packed(t), l.Arg(v, 1), l.Const(register, sign))
			return l.row(ORP.packed(t), signOfY, l.Const(register, magnitude&^sign))
		}
		return l.view(t, l.Apply(op, l.view(register, x), l.view(register, l.Arg(v, 1))))
	}
	if ir.MathFunc(l.At(v).Sub) == ir.LRint && (t == ir.I32 || t == ir.I64) {
		return l.machine(RINTF2S.of(l.Type(x), t), t, 0, x)
	}
	return ir.None
}
