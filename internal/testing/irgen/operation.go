package irgen

import "github.com/weft/weft/internal/ir"

// AllOps returns the operations that programs can hold. Math stands for the functions with exact results.
func AllOps() (ops []ir.Op) {
	for op := range ir.NumOps {
		switch op.Family() {
		case ir.IntArithmetic, ir.Choices, ir.FloatArithmetic, ir.Casts, ir.CrossLane, ir.Accesses:
			if !op.IsOneOf(ir.PtrToInt, ir.IntToPtr, ir.AddrSpaceCast, ir.VScale) {
				ops = append(ops, op)
			}
		}
	}
	return ops
}

// operation emits one random operation, unless the types that it needs are ruled out.
func (g *generator) operation() {
	op := pick(g, g.opts.Ops...)
	t := g.typeWhere(func(t ir.Type) bool { return takes(op, g.atRunTime(t)) && (!t.IsScalable() || scales(op)) })
	v := ir.None
	switch {
	case t == ir.Void:
	case op.IsIntArithmetic():
		v = g.integer(op, t)
	case op.Family() == ir.Choices:
		v = g.choice(op, t)
	case op.IsFloatArithmetic():
		v = g.float(op, t)
	case op.IsCast() && op != ir.Bitcast:
		v = g.cast(op, t)
	case op == ir.Bitcast:
		v = g.bitcast(t)
	case op.IsCrossLane():
		v = g.acrossLanes(op, t)
	default:
		v = g.access(op, t)
	}
	if v != ir.None {
		g.add(v)
	}
}

// takes reports whether t can be the type of the main operand of op.
func takes(op ir.Op, t ir.Type) bool {
	switch {
	case op == ir.BSwap:
		return t.IsInt() && t.ElemBits()%16 == 0
	case op == ir.Select, op == ir.Freeze, op == ir.Bitcast:
		return true
	case op == ir.FCmp, op == ir.IsFPClass, op.IsFloatArithmetic(),
		op.IsOneOf(ir.FPTrunc, ir.FPExt, ir.FPToUI, ir.FPToSI, ir.FPToUISat, ir.FPToSISat):
		return t.IsFloat()
	case op.IsLanewise():
		return t.IsInt()
	case op == ir.ReduceOrdered:
		return t.IsVector() && t.IsFloat()
	case op == ir.Lookup:
		return t.IsVector() && t.IsInt() && isAddressable(t) && t.ElemBits() <= 64
	case op == ir.PartialAdd, op == ir.StepVector:
		return t.IsVector() && t.IsInt() && t.ElemBits() >= 8
	case op.IsCrossLane():
		return t.IsVector()
	case op == ir.AtomicRMW, op == ir.CmpXchg:
		return t.IsInt() && isAddressable(t) && !t.IsVector() && t.Bits() <= 64
	}
	takesScalars := op.IsOneOf(ir.Load, ir.Store, ir.MemCopy, ir.MemMove, ir.MemSet)
	return isAddressable(t) && t.Bytes() <= widestAccess && (t.IsVector() || takesScalars)
}

// scales reports whether op can be done on scalable vectors without a library.
func scales(op ir.Op) bool {
	return !op.IsOneOf(ir.Shuffle, ir.Lookup, ir.Math, ir.FRem, ir.ExpandLoad)
}

func (g *generator) values(t ir.Type, n int) (values []ir.Value) {
	for range n {
		values = append(values, g.value(t))
	}
	return values
}

func (g *generator) integer(op ir.Op, t ir.Type) ir.Value {
	b := &g.b
	switch op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		if t.IsBool() {
			return ir.None
		}
		return b.Apply(op, g.value(t), g.divisor(t))
	case ir.Shl, ir.LShr, ir.AShr, ir.SShlSat, ir.UShlSat:
		return b.Apply(op, g.value(t), g.below(t, t.ElemBits()))
	case ir.FShl, ir.FShr:
		if x := g.value(t); g.oneIn(2) {
			return b.Apply(op, x, x, g.value(t))
		}
	case ir.Add, ir.Mul:
		if half := t.ElemBits()/2 - 1; half > 0 && half < 32 && g.oneIn(4) {
			return b.ApplyFlags(op, ir.NUW|ir.NSW, g.below(t, 1<<half), g.below(t, 1<<half))
		}
	}
	return b.Apply(op, g.values(t, op.Arity())...)
}

// divisor returns integers other than 0 and -1.
func (g *generator) divisor(t ir.Type) ir.Value {
	b := &g.b
	if c := g.constant(t.Elem()); g.oneIn(2) && !b.IsZero(c) && !b.IsOnes(c) {
		return b.Retype(c, t)
	}
	y := g.value(t)
	return b.Select(b.CmpInt(ir.UGT, b.ApplyInt(ir.Add, y, 1), 1), y, b.Int(t, 1))
}

func (g *generator) compare(t ir.Type) ir.Value {
	pred := pick(g, ir.EQ, ir.NE, ir.UGT, ir.UGE, ir.ULT, ir.ULE, ir.SGT, ir.SGE, ir.SLT, ir.SLE)
	if t.IsFloat() {
		pred = ir.Pred(g.IntN(int(ir.FTrue) + 1))
	}
	return g.b.Cmp(pred, g.value(t), g.value(t))
}

// mask returns a condition for each lane of t.
func (g *generator) mask(t ir.Type) ir.Value {
	if other := g.elemWhere(t, func(ir.Type) bool { return true }); other != ir.Void && g.oneIn(3) {
		t = other
	}
	if g.oneIn(4) {
		return g.value(t.AsBool())
	}
	return g.compare(t)
}

func (g *generator) choice(op ir.Op, t ir.Type) ir.Value {
	b := &g.b
	switch op {
	case ir.ICmp, ir.FCmp:
		return g.compare(t)
	case ir.SCmp, ir.UCmp:
		return b.Make(op, t.WithBits(pick(g, 8, 32)), g.values(t, 2)...)
	case ir.IsFPClass:
		return b.Emit(ir.Inst{Op: op, Type: t.AsBool(), Aux: g.Uint64N(1 << 10)}, g.settled(g.value(t)))
	case ir.Freeze:
		return b.Apply(op, g.value(t))
	case ir.Select:
		cond := g.mask(pick(g, t, t, t.Elem()))
		if compared := b.Args(cond); b.Op(cond) == ir.ICmp && b.Type(compared[0]) == t && g.oneIn(2) {
			return b.Select(cond, pick(g, compared...), pick(g, compared...))
		}
		return b.Select(cond, g.value(t), g.value(t))
	}
	return b.Make(op, t.AsBool(), g.values(t, 2)...)
}

func (g *generator) float(op ir.Op, t ir.Type) ir.Value {
	b := &g.b
	switch op {
	case ir.CopySign:
		return b.Apply(op, g.value(t), g.settled(g.value(t)))
	case ir.MinNum, ir.MaxNum:
		return g.unsignedZero(b.Apply(op, g.settled(g.value(t)), g.settled(g.value(t))))
	case ir.FMulAdd:
		return b.Apply(op, g.exact(t), g.exact(t), g.value(t))
	case ir.Math:
		return g.math(t)
	}
	return b.Apply(op, g.values(t, op.Arity())...)
}

// unsignedZero hides the sign of a zero, which minnum and maxnum may choose.
func (g *generator) unsignedZero(x ir.Value) ir.Value {
	return g.b.Apply(ir.FAdd, x, g.b.Zero(g.b.Type(x)))
}

func (g *generator) math(t ir.Type) ir.Value {
	fn := pick(g, ir.ModfFraction, ir.ModfWhole, ir.FrexpFraction, ir.LRint, ir.LRound, ir.Ldexp)
	in := ir.Inst{Op: ir.Math, Sub: uint8(fn), Type: t}
	switch fn {
	case ir.LRint, ir.LRound:
		in.Type = t.WithBits(64)
		return g.b.Emit(in, g.within(t, 30))
	case ir.Ldexp:
		return g.b.Emit(in, g.value(t), g.b.ApplyInt(ir.Sub, g.below(t.WithBits(32), 64), 32))
	}
	return g.b.Emit(in, g.value(t))
}

func (g *generator) cast(op ir.Op, from ir.Type) ir.Value {
	to := g.elemWhere(from, func(to ir.Type) bool {
		switch op {
		case ir.ZExt, ir.SExt, ir.FPExt:
			return to.IsInt() == from.IsInt() && to.Bits() > from.ElemBits()
		case ir.Trunc, ir.TruncSSat, ir.TruncUSat, ir.TruncSUSat, ir.FPTrunc:
			return to.IsInt() == from.IsInt() && to.Bits() < from.ElemBits()
		}
		return to.IsInt() != from.IsInt()
	})
	switch {
	case to == ir.Void:
		return ir.None
	case op == ir.FPToSI:
		return g.b.Cast(op, to, g.within(from, to.ElemBits()-1))
	case op == ir.FPToUI:
		return g.b.Cast(op, to, g.b.Apply(ir.FAbs, g.within(from, to.ElemBits())))
	}
	return g.b.Cast(op, to, g.value(from))
}

func (g *generator) bitcast(from ir.Type) ir.Value {
	elem := g.elemWhere(from.Elem(), func(elem ir.Type) bool {
		lanes := from.Bits() / elem.Bits()
		return elem != from.Elem() && !isLong(elem) && lanes*elem.Bits() == from.Bits() && lanes <= mostLanes &&
			(lanes == 1 || g.hasVectors()) && (g.opts.VScale == 0 || lanes > 1 == from.IsVector() && !from.IsBool())
	})
	if elem == ir.Void {
		return ir.None
	}
	if lanes := from.Bits() / elem.Bits(); lanes > 1 {
		elem = g.vector(lanes, elem)
	}
	return g.settled(g.b.Bitcast(elem, g.settled(g.value(from))))
}
