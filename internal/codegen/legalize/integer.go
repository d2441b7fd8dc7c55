package legalize

import "github.com/weft/weft/internal/ir"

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
	case ir.And, ir.Or, ir.Xor:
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
	return x
}

func (l *Legalizer) compareBools(p ir.Pred, x, y ir.Value) ir.Value {
	if p.IsSigned() != (p&ir.IfLess != 0) {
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

var orderOf = [...]ir.Pred{ir.SMin: ir.SLT, ir.SMax: ir.SGT, ir.UMin: ir.ULT, ir.UMax: ir.UGT}

// expandInteger returns None for the operations that no others can stand for.
func (l *Legalizer) expandInteger(v ir.Value) ir.Value {
	op, args := l.Op(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	t := l.Type(x)
	if t.IsBool() && op != ir.SCmp && op != ir.UCmp {
		return l.expandBool(v)
	}
	switch op {
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return l.Select(l.Cmp(orderOf[op], x, y), x, y)
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.SShlSat, ir.UShlSat:
		return l.saturating(op, x, y)
	case ir.SMulHi, ir.UMulHi:
		return l.multiplyHigh(op, x, y)
	case ir.SAvg:
		return l.Apply(ir.Sub, l.Apply(ir.Or, x, y), l.ApplyInt(ir.AShr, l.Apply(ir.Xor, x, y), 1))
	case ir.UAvg:
		return l.Apply(ir.Sub, l.Apply(ir.Or, x, y), l.ApplyInt(ir.LShr, l.Apply(ir.Xor, x, y), 1))
	case ir.SAbsDiff:
		return l.Apply(ir.Sub, l.Apply(ir.SMax, x, y), l.Apply(ir.SMin, x, y))
	case ir.UAbsDiff:
		return l.Apply(ir.Sub, l.Apply(ir.UMax, x, y), l.Apply(ir.UMin, x, y))
	case ir.Abs:
		sign := l.signOf(x)
		return l.Apply(ir.Sub, l.Apply(ir.Xor, x, sign), sign)
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		return l.expandBits(op, x)
	case ir.FShl, ir.FShr:
		return l.funnelShift(op, x, args[1], y)
	case ir.SCmp, ir.UCmp:
		greater, result := ir.UGT, l.Type(v)
		if op == ir.SCmp {
			greater = ir.SGT
		}
		return l.Apply(ir.Sub, l.Cast(ir.ZExt, result, l.Cmp(greater, x, y)), l.Cast(ir.ZExt, result, l.Cmp(greater, y, x)))
	case ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow, ir.SMulOverflow, ir.UMulOverflow:
		return l.overflows(op, x, y)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return l.expandDivision(v)
	}
	return ir.None
}

func (l *Legalizer) overflows(op ir.Op, x, y ir.Value) ir.Value {
	switch op {
	case ir.UAddOverflow:
		return l.Cmp(ir.ULT, l.Apply(ir.Add, x, y), x)
	case ir.USubOverflow:
		return l.Cmp(ir.ULT, x, y)
	case ir.SAddOverflow:
		return l.Apply(ir.Xor, l.Cmp(ir.SLT, l.Apply(ir.Add, x, y), x), l.CmpInt(ir.SLT, y, 0))
	case ir.SSubOverflow:
		return l.Apply(ir.Xor, l.Cmp(ir.SGT, l.Apply(ir.Sub, x, y), x), l.CmpInt(ir.SLT, y, 0))
	case ir.UMulOverflow:
		return l.CmpInt(ir.NE, l.Apply(ir.UMulHi, x, y), 0)
	}
	return l.Cmp(ir.NE, l.Apply(ir.SMulHi, x, y), l.signOf(l.Apply(ir.Mul, x, y)))
}

// signedMax returns the greatest signed value of a type.
func (l *Legalizer) signedMax(t ir.Type) ir.Value { return l.ApplyInt(ir.LShr, l.Int(t, -1), 1) }

func (l *Legalizer) saturating(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	// A signed operation can only overflow toward the sign of its first operand.
	limit := func() ir.Value { return l.Apply(ir.Xor, l.signOf(x), l.signedMax(t)) }
	switch op {
	case ir.UAddSat:
		if l.hasNative(ir.UMin, t) && t.IsVector() {
			return l.Apply(ir.Add, l.Apply(ir.UMin, x, l.Not(y)), y)
		}
		return l.Select(l.Make(ir.UAddOverflow, t.AsBool(), x, y), l.Int(t, -1), l.Apply(ir.Add, x, y))
	case ir.USubSat:
		if l.hasNative(ir.UMax, t) && t.IsVector() {
			return l.Apply(ir.Sub, l.Apply(ir.UMax, x, y), y)
		}
		return l.Select(l.Cmp(ir.UGT, x, y), l.Apply(ir.Sub, x, y), l.Zero(t))
	case ir.SAddSat:
		return l.Select(l.Make(ir.SAddOverflow, t.AsBool(), x, y), limit(), l.Apply(ir.Add, x, y))
	case ir.SSubSat:
		return l.Select(l.Make(ir.SSubOverflow, t.AsBool(), x, y), limit(), l.Apply(ir.Sub, x, y))
	}
	shifted := l.Apply(ir.Shl, x, y)
	if op == ir.UShlSat {
		return l.Select(l.Cmp(ir.EQ, l.Apply(ir.LShr, shifted, y), x), shifted, l.Int(t, -1))
	}
	return l.Select(l.Cmp(ir.EQ, l.Apply(ir.AShr, shifted, y), x), shifted, limit())
}

// hasNative reports whether the target selects an operation of two operands on a type.
func (l *Legalizer) hasNative(op ir.Op, t ir.Type) bool {
	return l.holds(t) && l.target.Selects(l.Func, l.glue(op, 0, t, l.Undef(t), l.Undef(t)))
}

func (l *Legalizer) multiplyHigh(op ir.Op, x, y ir.Value) ir.Value {
	t := l.Type(x)
	bits := t.ElemBits()
	if 2*bits <= l.pointer.Bits() || !ir.IsPow2(bits) {
		wide, extension := t.WithBits(ir.CeilPow2(2*bits)), ir.ZExt
		if op == ir.SMulHi {
			extension = ir.SExt
		}
		product := l.Apply(ir.Mul, l.Cast(extension, wide, x), l.Cast(extension, wide, y))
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

// funnelShift shifts the far operand in two steps, so that no count reaches the width.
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
	case high == low && ir.IsPow2(bits):
		far = l.Apply(farOp, far, l.ApplyInt(ir.And, l.Neg(count), bits-1))
	default:
		far = l.Apply(farOp, l.ApplyInt(farOp, far, 1), l.Apply(ir.Sub, l.Int(l.Type(n), bits-1), n))
	}
	return l.Apply(ir.Or, l.Apply(nearOp, near, n), far)
}

// expandBits takes integers of a power of two of bits, at most 64.
func (l *Legalizer) expandBits(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x)
	bits := int64(t.ElemBits())
	// runs has the low half of each field of 2n bits set.
	runs := func(n int64) ir.Value { return l.Const(t, ^uint64(0)/(1<<n+1)) }
	swap := func(x ir.Value, n int64) ir.Value {
		down := l.Apply(ir.And, l.ApplyInt(ir.LShr, x, n), runs(n))
		return l.Apply(ir.Or, down, l.ApplyInt(ir.Shl, l.Apply(ir.And, x, runs(n)), n))
	}
	switch op {
	case ir.Cttz:
		return l.Apply(ir.CtPop, l.Apply(ir.And, l.Not(x), l.ApplyInt(ir.Add, x, -1)))
	case ir.Ctlz:
		for n := int64(1); n < bits; n *= 2 {
			x = l.Apply(ir.Or, x, l.ApplyInt(ir.LShr, x, n))
		}
		return l.Apply(ir.CtPop, l.Not(x))
	case ir.BSwap:
		for n := int64(8); n < bits; n *= 2 {
			x = swap(x, n)
		}
		return x
	case ir.BitReverse:
		if bits > 8 {
			x = l.Apply(ir.BSwap, x)
		}
		return swap(swap(swap(x, 4), 2), 1)
	}
	x = l.Apply(ir.Sub, x, l.Apply(ir.And, l.ApplyInt(ir.LShr, x, 1), runs(1)))
	x = l.Apply(ir.Add, l.Apply(ir.And, x, runs(2)), l.Apply(ir.And, l.ApplyInt(ir.LShr, x, 2), runs(2)))
	x = l.Apply(ir.And, l.Apply(ir.Add, x, l.ApplyInt(ir.LShr, x, 4)), runs(4))
	return l.ApplyInt(ir.LShr, l.Apply(ir.Mul, x, l.Const(t, 0x0101010101010101)), bits-8)
}
