package legalize

import "github.com/weft/weft/internal/ir"

// An i1 is 0 or 1 as an unsigned number, and 0 or -1 as a signed one. So its arithmetic is logic.

// logicOf returns the logical operation that op is on i1, or Invalid.
func logicOf(op ir.Op) ir.Op {
	switch op {
	case ir.Add, ir.Sub, ir.Xor, ir.SAbsDiff, ir.UAbsDiff:
		return ir.Xor
	case ir.Mul, ir.And, ir.UMin, ir.SMax, ir.SAvg:
		return ir.And
	case ir.Or, ir.UMax, ir.SMin, ir.UAddSat, ir.SAddSat, ir.UAvg:
		return ir.Or
	}
	return ir.Invalid
}

// expandBool does arithmetic on i1, where most operations have one defined outcome.
func (l *Legalizer) expandBool(v ir.Value) ir.Value {
	op, args := l.Op(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	switch op {
	case ir.And, ir.Or, ir.Xor: // nothing simpler stands for these
		return ir.None
	case ir.URem, ir.SRem, ir.SMulHi, ir.UMulHi, ir.UMulOverflow:
		return l.Zero(l.Type(x))
	case ir.USubSat, ir.SSubSat:
		return l.Apply(ir.And, x, l.Not(y))
	case ir.Ctlz, ir.Cttz:
		return l.Not(x)
	case ir.FShr:
		return args[1]
	case ir.SAddOverflow, ir.UAddOverflow, ir.SMulOverflow:
		return l.Apply(ir.And, x, y)
	case ir.SSubOverflow, ir.USubOverflow:
		return l.Apply(ir.And, l.Not(x), y)
	case ir.ICmp:
		return l.compareBools(l.At(v).Pred(), x, y)
	}
	if logic := logicOf(op); logic != ir.Invalid {
		return l.Apply(logic, x, y)
	}
	return x // a shift by 0, a division by 1, and their like
}

// compareBools turns every order into "x is set and y is not", or "x is set or y is not".
func (l *Legalizer) compareBools(p ir.Pred, x, y ir.Value) ir.Value {
	setIsLess, asksForLess := p.IsSigned(), p&ir.IfLess != 0
	if setIsLess != asksForLess {
		x, y = y, x
	}
	switch {
	case p == ir.NE:
		return l.Apply(ir.Xor, x, y)
	case p == ir.EQ:
		return l.Not(l.Apply(ir.Xor, x, y))
	case p&ir.IfEqual != 0:
		return l.Apply(ir.Or, x, l.Not(y))
	}
	return l.Apply(ir.And, x, l.Not(y))
}
