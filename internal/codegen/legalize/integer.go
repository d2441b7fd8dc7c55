package legalize

import "github.com/weft/weft/internal/ir"

// orderOf has the comparison under which a minimum or a maximum is its first operand.
var orderOf = [...]ir.Pred{ir.SMin: ir.SLT, ir.SMax: ir.SGT, ir.UMin: ir.ULT, ir.UMax: ir.UGT}

// expandInteger returns None for the operations that no others can stand for.
func (l *Legalizer) expandInteger(v ir.Value) ir.Value {
	op, args := l.Op(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	switch {
	case op == ir.SCmp || op == ir.UCmp:
		return l.compareThreeWays(op, l.Type(v), x, y)
	case l.Type(x).IsBool():
		return l.expandBool(v)
	case op.IsIntMinMax():
		return l.Select(l.Cmp(orderOf[op], x, y), x, y)
	case op.Saturates():
		return l.saturating(op, x, y)
	case op.IsOverflowTest():
		return l.overflows(op, x, y)
	case op.IsDivision():
		return l.expandDivision(v)
	}
	switch op {
	case ir.SMulHi, ir.UMulHi:
		return l.multiplyHigh(op, x, y)
	case ir.SAvg: // x + y is 2*(x|y) - (x^y), so half of it, rounded up, needs no wider sum
		return l.Apply(ir.Sub, l.Apply(ir.Or, x, y), l.ApplyInt(ir.AShr, l.Apply(ir.Xor, x, y), 1))
	case ir.UAvg:
		return l.Apply(ir.Sub, l.Apply(ir.Or, x, y), l.ApplyInt(ir.LShr, l.Apply(ir.Xor, x, y), 1))
	case ir.SAbsDiff:
		return l.Apply(ir.Sub, l.Apply(ir.SMax, x, y), l.Apply(ir.SMin, x, y))
	case ir.UAbsDiff:
		return l.Apply(ir.Sub, l.Apply(ir.UMax, x, y), l.Apply(ir.UMin, x, y))
	case ir.Abs: // -x is ~x + 1
		sign := l.signOf(x)
		return l.Apply(ir.Sub, l.Apply(ir.Xor, x, sign), sign)
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		return l.expandBits(op, x)
	case ir.FShl, ir.FShr:
		return l.funnelShift(op, args[0], args[1], args[2])
	}
	return ir.None
}

// compareThreeWays returns (x > y) - (y > x).
func (l *Legalizer) compareThreeWays(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	greater := ir.UGT
	if op == ir.SCmp {
		greater = ir.SGT
	}
	return l.Apply(ir.Sub, l.Cast(ir.ZExt, t, l.Cmp(greater, x, y)), l.Cast(ir.ZExt, t, l.Cmp(greater, y, x)))
}

func (l *Legalizer) overflows(op ir.Op, x, y ir.Value) ir.Value {
	switch op {
	case ir.UAddOverflow:
		return l.Cmp(ir.ULT, l.Apply(ir.Add, x, y), x)
	case ir.USubOverflow:
		return l.Cmp(ir.ULT, x, y)
	case ir.SAddOverflow: // without overflow, the sum is less than x exactly if y is negative
		return l.Apply(ir.Xor, l.Cmp(ir.SLT, l.Apply(ir.Add, x, y), x), l.CmpInt(ir.SLT, y, 0))
	case ir.SSubOverflow:
		return l.Apply(ir.Xor, l.Cmp(ir.SGT, l.Apply(ir.Sub, x, y), x), l.CmpInt(ir.SLT, y, 0))
	case ir.UMulOverflow:
		return l.CmpInt(ir.NE, l.Apply(ir.UMulHi, x, y), 0)
	}
	// A product fits if its high half only extends the low one.
	return l.Cmp(ir.NE, l.Apply(ir.SMulHi, x, y), l.signOf(l.Apply(ir.Mul, x, y)))
}

func (l *Legalizer) saturating(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	// A signed operation can only overflow toward the sign of its first operand.
	limit := func() ir.Value { return l.Apply(ir.Xor, l.signOf(x), l.signedMax(t)) }
	switch op {
	case ir.UAddSat:
		if t.IsVector() && l.hasNative(ir.UMin, t) { // ~y is the most that can be added to y
			return l.Apply(ir.Add, l.Apply(ir.UMin, x, l.Not(y)), y)
		}
		return l.Select(l.Make(ir.UAddOverflow, t.AsBool(), x, y), l.Int(t, -1), l.Apply(ir.Add, x, y))
	case ir.USubSat:
		if t.IsVector() && l.hasNative(ir.UMax, t) {
			return l.Apply(ir.Sub, l.Apply(ir.UMax, x, y), y)
		}
		return l.Select(l.Cmp(ir.UGT, x, y), l.Apply(ir.Sub, x, y), l.Zero(t))
	case ir.SAddSat:
		return l.Select(l.Make(ir.SAddOverflow, t.AsBool(), x, y), limit(), l.Apply(ir.Add, x, y))
	case ir.SSubSat:
		return l.Select(l.Make(ir.SSubOverflow, t.AsBool(), x, y), limit(), l.Apply(ir.Sub, x, y))
	}
	// A shift has lost nothing if shifting back restores its operand.
	shifted := l.Apply(ir.Shl, x, y)
	if op == ir.UShlSat {
		return l.Select(l.Cmp(ir.EQ, l.Apply(ir.LShr, shifted, y), x), shifted, l.Int(t, -1))
	}
	return l.Select(l.Cmp(ir.EQ, l.Apply(ir.AShr, shifted, y), x), shifted, limit())
}

// hasNative reports whether the target selects an operation of two operands on a type.
func (l *Legalizer) hasNative(op ir.Op, t ir.Type) bool {
	return l.holds(t) && l.selects(op, t, l.Undef(t), l.Undef(t))
}

// multiplyHigh takes the top of a wider product where that is cheap, and else multiplies in two digits.
func (l *Legalizer) multiplyHigh(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	bits := t.ElemBits()
	if 2*bits <= l.pointer.Bits() || !ir.IsPow2(bits) {
		wide := t.WithBits(ir.CeilPow2(2 * bits))
		product := l.Apply(ir.Mul, l.Cast(op.Extension(), wide, x), l.Cast(op.Extension(), wide, y))
		return l.Cast(ir.Trunc, t, l.ApplyInt(ir.LShr, product, int64(bits)))
	}
	if op == ir.SMulHi {
		// A negative operand is 2^bits less than its unsigned reading.
		excess := l.Apply(ir.Add, l.Apply(ir.And, l.signOf(x), y), l.Apply(ir.And, l.signOf(y), x))
		return l.Apply(ir.Sub, l.Apply(ir.UMulHi, x, y), excess)
	}
	// Long multiplication in two digits. No partial sum overflows.
	high := func(x ir.Value) ir.Value { return l.ApplyInt(ir.LShr, x, int64(bits/2)) }
	low := func(x ir.Value) ir.Value { return l.Apply(ir.And, x, high(l.Int(t, -1))) }
	xLow, xHigh, yLow, yHigh := low(x), high(x), low(y), high(y)
	first := l.Apply(ir.Add, l.Apply(ir.Mul, xHigh, yLow), high(l.Apply(ir.Mul, xLow, yLow)))
	second := l.Apply(ir.Add, l.Apply(ir.Mul, xLow, yHigh), low(first))
	return l.Apply(ir.Add, l.Apply(ir.Add, l.Apply(ir.Mul, xHigh, yHigh), high(first)), high(second))
}
