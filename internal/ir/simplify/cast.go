package simplify

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// castIdentity folds the cast v of x.
//
//	trunc(zext y)  =>  y, if that has the result's type
func castIdentity(f *ir.Func, v, x ir.Value) ir.Value {
	op, t := f.Op(v), f.Type(v)
	switch {
	case op == ir.Bitcast && f.Type(x) == t:
		return x
	case op == ir.Bitcast && isNumber(f, x):
		return foldBitcast(f, t, x)
	case reverses(f, op, t, f.At(x)):
		return ofType(f, operand(f, x, 0), t)
	}
	return ir.None
}

// reverses reports whether the cast op gives back the first operand of inner, supposing that this has the type t.
// So inner must have lost nothing.
func reverses(f *ir.Func, op ir.Op, t ir.Type, inner *ir.Inst) bool {
	switch op {
	case ir.Trunc:
		return inner.Op == ir.ZExt || inner.Op == ir.SExt || inner.Op == ir.Pair
	case ir.ZExt: // the flag says that the dropped bits were zeros
		return inner.Op == ir.Trunc && inner.Has(ir.NUW)
	case ir.SExt: // or that they were copies of the sign
		return inner.Op == ir.Trunc && inner.Has(ir.NSW)
	case ir.TruncSSat: // an extended value is in range, so nothing is clamped
		return inner.Op == ir.SExt
	case ir.TruncUSat, ir.TruncSUSat:
		return inner.Op == ir.ZExt
	case ir.FPTrunc: // extending is exact, but raises an exception for a signaling NaN
		return inner.Op == ir.FPExt && !isStrict(f)
	case ir.PtrToInt: // not the other way round, as an integer forgets which object it pointed into
		return inner.Op == ir.IntToPtr && inner.Type.ElemBits() >= t.ElemBits()
	case ir.Bitcast:
		return inner.Op == ir.Bitcast
	}
	return false
}

// foldBitcast regroups the bits of a constant, of which lane 0 has the lowest. Where the lanes change their width,
// an undefined one counts as zero, unless all are undefined.
//
//	bitcast <2 x i8> <1, 2> to i16  =>  0x0201
func foldBitcast(f *ir.Func, t ir.Type, x ir.Value) ir.Value {
	from := f.Type(x)
	sameLanes := from.ElemBits() == t.ElemBits()
	switch {
	case f.Op(x) == ir.Undef || sameLanes && f.Op(x) != ir.ConstList:
		return f.Retype(x, t)
	case f.IsZero(x) || f.IsOnes(x):
		return truth(f, t, f.IsOnes(x))
	case t.IsScalable(): // its lanes cannot be listed
		return ir.None
	case sameLanes:
		return byLane(f, t, func(i int) ir.Value { return f.Retype(f.ConstLane(x, i), t.Elem()) })
	}
	all := new(big.Int)
	for i := from.Lanes() - 1; i >= 0; i-- {
		lane := f.ConstLane(x, i)
		if !isNumber(f, lane) {
			return ir.None
		}
		all.Lsh(all, uint(from.ElemBits()))
		all.Or(all, toBig(f, zeroIfUndef(f, lane), false))
	}
	return byLane(f, t, func(i int) ir.Value {
		return fromBig(f, t.Elem(), new(big.Int).Rsh(all, uint(i*t.ElemBits())))
	})
}

// foldPair joins two constant halves of an integer.
func foldPair(f *ir.Func, v, low, high ir.Value) ir.Value {
	if !isNumber(f, low) || !isNumber(f, high) || f.Type(v).IsVector() {
		return ir.None
	}
	n := toBig(f, zeroIfUndef(f, high), false)
	n.Lsh(n, uint(f.Type(low).ElemBits()))
	n.Or(n, toBig(f, zeroIfUndef(f, low), false))
	return fromBig(f, f.Type(v), n)
}
