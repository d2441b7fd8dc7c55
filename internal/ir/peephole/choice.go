package peephole

import "github.com/weft/weft/internal/ir"

// choice rewrites cond ? x : y.
func (r rewriter) choice(v ir.Value) ir.Value {
	in := *r.At(v)
	cond, x, y := r.Args3(v)
	switch op := r.Op(cond); {
	case op == ir.Xor && r.IsOnes(r.operand(cond, 1)): // !z ? x : y => z ? y : x
		in.Aux = uint64(in.Chance().Not())
		return r.Emit(in, r.operand(cond, 0), y, x)
	case r.Type(cond) != in.Type.AsBool(): // one i1 chooses between vectors, and the rules below go lane by lane
	case in.Type.IsInt() && r.IsUint(x, 1) && r.IsZero(y): // cond ? 1 : 0 => zext cond
		return r.Cast(ir.ZExt, in.Type, cond)
	case in.Type.IsInt() && r.IsZero(x) && r.IsUint(y, 1): // cond ? 0 : 1 => zext !cond
		return r.Cast(ir.ZExt, in.Type, r.Not(cond))
	case op == ir.ICmp && in.Type.IsInt():
		return r.integerChoice(cond, x, y)
	case op == ir.FCmp:
		return r.floatMinMax(in.Flags, cond, x, y)
	}
	return ir.None
}

// floatMinMax rewrites a choice, which has these flags, between the two floats that cond compares.
//
//	x < y ? x : y  =>  minnum(x, y)
//
// The choice gives y if either is a NaN, or if they are zeros of two signs, and minnum need not. So it takes both
// nnan and nsz. As in LLVM's back end, they may be on the comparison: not every front end puts flags on a choice.
func (r rewriter) floatMinMax(flags ir.Flags, cond, x, y ir.Value) ir.Value {
	const needed = ir.NoNaNs | ir.NoSignedZeros
	if (flags|r.At(cond).Flags)&needed != needed {
		return ir.None
	}
	if pred, ok := r.asOrdering(cond, x, y); ok {
		return r.ApplyFlags(byDirection(pred, ir.MinNum, ir.MaxNum), flags|needed, x, y)
	}
	return ir.None
}

// integerChoice finds a minimum, a maximum, a clamp or an absolute value. A choice hides the poison of the arm that
// it does not take, and these do not. But that poison would be in what cond compares, and so in the result anyway.
//
//	x < y ? x : y  =>  min(x, y)
func (r rewriter) integerChoice(cond, x, y ir.Value) ir.Value {
	switch pred, ok := r.asOrdering(cond, x, y); {
	case ok && pred.IsSigned():
		return r.Apply(byDirection(pred, ir.SMin, ir.SMax), x, y)
	case ok:
		return r.Apply(byDirection(pred, ir.UMin, ir.UMax), x, y)
	}
	if clamped := r.clamp(cond, x, y); clamped != ir.None {
		return clamped
	}
	if r.Op(x) != ir.Sub { // the negation may be the other arm
		opposite := r.New(r.negated(cond), r.Args(cond)...) // in no block: it is only looked at
		return r.absolute(opposite, y, x)
	}
	return r.absolute(cond, x, y)
}

// absolute rewrites cond ? negation : x. Both forms wrap at the least integer, and <= does as well as <.
//
//	x < 0 ? 0 - x : x  =>  abs x
func (r rewriter) absolute(cond, negation, x ir.Value) ir.Value {
	isNegation := r.Op(negation) == ir.Sub && r.IsZero(r.operand(negation, 0)) && r.operand(negation, 1) == x
	if !isNegation {
		return ir.None
	}
	if pred, ok := r.asOrdering(cond, x, r.Zero(r.Type(x))); ok && (pred == ir.SLT || pred == ir.SLE) {
		return r.Apply(ir.Abs, x)
	}
	return ir.None
}

// clamp rewrites cond ? bound : limited, where limited is held to the other end of a range already.
//
//	x < c ? c : smin(x, d)  =>  smax(smin(x, d), c), if c < d
//	x > d ? d : smax(x, c)  =>  smin(smax(x, c), d), if c <= d
//
// Since the bounds are in order, x is beyond the one exactly when limited is.
func (r rewriter) clamp(cond, bound, limited ir.Value) ir.Value {
	op := r.Op(limited)
	if op != ir.SMin && op != ir.SMax {
		return ir.None
	}
	pred, ok := r.asOrdering(cond, r.operand(limited, 0), bound)
	if !ok || !pred.IsSigned() || byDirection(pred, ir.SMin, ir.SMax) != op {
		return ir.None
	}
	own, ownIsConstant := r.Sint(bound)
	other, otherIsConstant := r.Sint(r.operand(limited, 1))
	inOrder := op == ir.SMin && own < other || op == ir.SMax && own >= other
	if !ownIsConstant || !otherIsConstant || !inOrder {
		return ir.None
	}
	return r.Apply(byDirection(pred, ir.SMax, ir.SMin), limited, bound)
}

// asOrdering returns the predicate by which cond is "x pred y", if there is one and it says which is the less.
// cond may compare the narrow values that x and y were extended from.
func (r rewriter) asOrdering(cond, x, y ir.Value) (pred ir.Pred, ok bool) {
	pred = r.At(cond).Pred()
	left, right := r.operand(cond, 0), r.operand(cond, 1)
	if r.comparesLike(left, y, pred) {
		pred, left, right = pred.Swapped(), right, left
	}
	holdsIfLess, holdsIfGreater := pred&ir.IfLess != 0, pred&ir.IfGreater != 0
	if holdsIfLess == holdsIfGreater {
		return pred, false
	}
	// Either extension keeps the unsigned order, but one of each does not: 128 < 144, and sext 128 > zext 144.
	if left != x && isExtension(r.Op(x)) && isExtension(r.Op(y)) && r.Op(x) != r.Op(y) {
		return pred, false
	}
	return pred, r.comparesLike(left, x, pred) && r.comparesLike(right, y, pred)
}

// comparesLike reports whether wide is narrow, or an extension of it that keeps the order of pred.
func (r rewriter) comparesLike(narrow, wide ir.Value, pred ir.Pred) bool {
	switch op := r.Op(wide); {
	case narrow == wide:
		return true
	case pred.IsFloat():
	case op == ir.SExt || op == ir.ZExt && !pred.IsSigned():
		return r.operand(wide, 0) == narrow
	case op == ir.Const && r.Op(narrow) == ir.Const:
		// In an unsigned order the other side may have had either extension, and they agree only if n >= 0.
		m, _ := r.Sint(narrow)
		n, _ := r.Sint(wide)
		return m == n && (n >= 0 || pred.IsSigned())
	}
	return false
}

// byDirection returns less if pred holds when its first operand is the less, and otherwise greater.
func byDirection(pred ir.Pred, less, greater ir.Op) ir.Op {
	if pred&ir.IfLess != 0 {
		return less
	}
	return greater
}
