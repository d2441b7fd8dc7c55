package peephole

import "github.com/weft/weft/internal/ir"

func (r rewriter) choice(v ir.Value) ir.Value {
	in := *r.At(v)
	cond, x, y := r.Args3(v)
	lanewise := r.Type(cond) == in.Type.AsBool()
	switch op := r.Op(cond); {
	case op == ir.Xor && r.IsOnes(r.operand(cond, 1)):
		in.Aux = uint64(in.Chance().Not())
		return r.Emit(in, r.operand(cond, 0), y, x)
	case !lanewise:
	case in.Type.IsInt() && r.IsZero(y) && r.IsUint(x, 1):
		return r.Cast(ir.ZExt, in.Type, cond)
	case in.Type.IsInt() && r.IsZero(x) && r.IsUint(y, 1):
		return r.Cast(ir.ZExt, in.Type, r.Not(cond))
	case op == ir.ICmp && in.Type.IsInt():
		return r.integerChoice(cond, x, y)
	case op == ir.FCmp && (in.Flags|r.At(cond).Flags)&orderFree == orderFree:
		if pred, ok := r.relation(cond, x, y); ok {
			return r.ApplyFlags(byDirection(pred, ir.MinNum, ir.MaxNum), in.Flags|orderFree, x, y)
		}
	}
	return ir.None
}

// orderFree are the flags under which a choice by comparison is a minimum or a maximum.
const orderFree = ir.NoNaNs | ir.NoSignedZeros

// relation returns cond as an ordering of x and y, if it is one.
func (r rewriter) relation(cond, x, y ir.Value) (ir.Pred, bool) {
	pred, left, right := r.At(cond).Pred(), r.operand(cond, 0), r.operand(cond, 1)
	if r.stands(left, y, pred) {
		pred, left, right = pred.Swapped(), right, left
	}
	return pred, r.stands(left, x, pred) && r.stands(right, y, pred) && (pred&ir.IfLess == 0) != (pred&ir.IfGreater == 0)
}

// stands reports whether comparing by pred tells as much about wide as about narrow, its operand.
func (r rewriter) stands(narrow, wide ir.Value, pred ir.Pred) bool {
	switch op := r.Op(wide); {
	case narrow == wide:
		return true
	case pred.IsFloat():
	case op == ir.SExt || op == ir.ZExt && !pred.IsSigned():
		return r.operand(wide, 0) == narrow
	case op == ir.Const && r.Op(narrow) == ir.Const:
		m, _ := r.Sint(narrow)
		n, _ := r.Sint(wide)
		return m == n && (n >= 0 || pred.IsSigned())
	}
	return false
}

func byDirection(pred ir.Pred, less, greater ir.Op) ir.Op {
	if pred&ir.IfLess != 0 {
		return less
	}
	return greater
}

func (r rewriter) integerChoice(cond, x, y ir.Value) ir.Value {
	if pred, ok := r.relation(cond, x, y); ok && pred.IsSigned() {
		return r.Apply(byDirection(pred, ir.SMin, ir.SMax), x, y)
	} else if ok {
		return r.Apply(byDirection(pred, ir.UMin, ir.UMax), x, y)
	}
	if clamped := r.clamp(cond, x, y); clamped != ir.None {
		return clamped
	}
	if r.Op(x) != ir.Sub {
		cond, x, y = r.opposite(cond), y, x
	}
	if r.Op(x) != ir.Sub || !r.IsZero(r.operand(x, 0)) || r.operand(x, 1) != y {
		return ir.None
	}
	if pred, ok := r.relation(cond, y, r.Zero(r.Type(y))); ok && pred&^ir.IfEqual == ir.SLT {
		return r.Apply(ir.Abs, y)
	}
	return ir.None
}

// clamp finds a choice between one bound and a value that is held to the other already.
func (r rewriter) clamp(cond, bound, held ir.Value) ir.Value {
	op := r.Op(held)
	if op != ir.SMin && op != ir.SMax {
		return ir.None
	}
	pred, related := r.relation(cond, r.operand(held, 0), bound)
	own, constant := r.Sint(bound)
	other, otherConstant := r.Sint(r.operand(held, 1))
	if !related || !constant || !otherConstant || !pred.IsSigned() || byDirection(pred, ir.SMin, ir.SMax) != op || (own < other) != (op == ir.SMin) {
		return ir.None
	}
	return r.Apply(byDirection(pred, ir.SMax, ir.SMin), held, bound)
}

// opposite returns the negation of a comparison, in no block, for a pattern to look at.
func (r rewriter) opposite(cond ir.Value) ir.Value {
	in := *r.At(cond)
	in.Sub = uint8(in.Pred().Not())
	return r.New(in, r.Args(cond)...)
}
