package legalize

import "github.com/weft/weft/internal/ir"

// expand computes v by other operations. It is the last rule: what it cannot do is refused.
func (l *Legalizer) expand(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	_, t := l.worstShape(v)
	with := ir.None
	switch op := in.Op; {
	case op == ir.Select:
		with = l.expandSelect(args[0], args[1], args[2])
	case op.IsOneOf(ir.CtPop, ir.Ctlz, ir.Cttz) && (t == ir.I8 || t == ir.I16):
		with = l.countInWord(op, args[0])
	case op.IsIntArithmetic() || op.IsOverflowTest() || op.IsOneOf(ir.ICmp, ir.SCmp, ir.UCmp):
		with = l.expandInteger(v)
	case op.IsFloatArithmetic() || op.IsOneOf(ir.FCmp, ir.IsFPClass, ir.Freeze):
		with = l.expandFloat(v)
	case op == ir.Bitcast:
		with = l.bitcast(in.Type, args[0])
	case op.IsCast():
		with = l.expandCast(v)
	case op == ir.PtrAdd:
		with = l.Apply(ir.Add, args[0], l.ApplyInt(ir.Mul, args[1], int64(in.Aux)))
	case op.IsCrossLane():
		with = l.expandAcross(v)
	case op == ir.Load || op == ir.Store:
		with = l.expandAccess(v)
	case maskOperand(op) >= 0:
		with = l.accessMasked(v)
	case op == ir.MemCopy || op == ir.MemMove || op == ir.MemSet:
		with = l.transfer(v)
	case op == ir.Pair:
		high := l.ApplyInt(ir.Shl, l.Cast(ir.ZExt, in.Type, args[1]), int64(in.Type.Bits()/2))
		with = l.Apply(ir.Or, l.Cast(ir.ZExt, in.Type, args[0]), high)
	case op == ir.SignMask:
		with = l.signMask(v)
	case op == ir.DynAlloca:
		with = l.allocateAligned(v)
	case op == ir.VaCopy:
		with = l.Memory(ir.MemCopy, ir.Void, l.pointer.Bytes(), ir.Access{}, args[0], args[1], l.Int(l.pointer, l.target.Info().VaListBytes))
	case op == ir.Prefetch:
		with = v
	case op == ir.Call || op == ir.Invoke:
		l.refuseIntrinsic(v)
	}
	if with != ir.None {
		l.note(Expand, t)
		return with
	}
	if in.Op.IsLanewise() {
		return l.scalarize(v)
	}
	return l.refuse(v)
}

func (l *Legalizer) expandAccess(v ir.Value) ir.Value {
	t := l.DataType(v)
	switch {
	case t.IsVector():
		return l.accessOdd(v)
	case t.IsFloat() && l.Op(v) == ir.Load:
		return l.Bitcast(t, l.Like(v, t.AsInt(), l.Arg(v, 0)))
	case t.IsFloat():
		return l.Like(v, ir.Void, l.Arg(v, 0), l.Bitcast(t.AsInt(), l.Arg(v, 1)))
	}
	return ir.None
}

// expandSelect chooses by masking.
func (l *Legalizer) expandSelect(cond, x, y ir.Value) ir.Value {
	t, bits := l.Type(x), l.Type(x).AsInt()
	if t.IsVector() && !l.Type(cond).IsVector() {
		cond = l.Splat(bits, l.Cast(ir.SExt, bits.Elem(), cond))
	}
	mask := l.Cast(ir.SExt, bits, cond)
	x, y = l.Bitcast(bits, x), l.Bitcast(bits, y)
	switch {
	case l.IsOnes(x):
		return l.Bitcast(t, l.Apply(ir.Or, mask, y))
	case l.IsOnes(y):
		return l.Bitcast(t, l.Apply(ir.Or, l.Not(mask), x))
	}
	return l.Bitcast(t, l.Apply(ir.Or, l.Apply(ir.And, mask, x), l.Apply(ir.And, l.Not(mask), y)))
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
	return l.CastFlags(ir.Trunc, ir.NUW, t, l.ApplyFlags(op, ir.EdgePoison, x))
}

// allocateAligned takes more of the stack than a DynAlloca asks for, and aligns the result within that.
func (l *Legalizer) allocateAligned(v ir.Value) ir.Value {
	const given = 8 // the alignment that every stack has
	in := *l.At(v)
	if in.Sub == 0 && l.Type(l.Arg(v, 0)) == in.Type {
		return ir.None
	}
	slack := int64(max(0, in.Align()-given))
	in.Sub = 0
	room := l.Emit(in, l.ApplyInt(ir.Add, l.Resize(ir.ZExt, in.Type, l.Arg(v, 0)), slack))
	return l.ApplyInt(ir.And, l.ApplyInt(ir.Add, room, slack), -slack-given)
}
