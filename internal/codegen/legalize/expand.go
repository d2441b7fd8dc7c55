package legalize

import "github.com/weft/weft/internal/ir"

// expand computes v by other operations, or else lane by lane. It is the last rule: what it cannot do is refused.
func (l *Legalizer) expand(v ir.Value) ir.Value {
	op := l.Op(v)
	_, t := l.worstShape(v)
	with := l.expansionOf(v, t)
	switch {
	case with != ir.None:
		l.note(Expand, t)
		return with
	case op.IsLanewise():
		return l.scalarize(v)
	}
	return l.refuse(v)
}

// expansionOf returns the value of v, which works on the type t, from other operations, or None.
func (l *Legalizer) expansionOf(v ir.Value, t ir.Type) ir.Value {
	in, args := *l.At(v), l.Args(v)
	switch op := in.Op; {
	case op == ir.Select:
		return l.expandSelect(args[0], args[1], args[2])
	case op.IsOneOf(ir.CtPop, ir.Ctlz, ir.Cttz) && (t == ir.I8 || t == ir.I16):
		return l.countInWord(op, args[0])
	case op.IsIntArithmetic() || op.IsOverflowTest() || op.IsOneOf(ir.ICmp, ir.SCmp, ir.UCmp):
		return l.expandInteger(v)
	case op.IsFloatArithmetic() || op.IsOneOf(ir.FCmp, ir.IsFPClass):
		return l.expandFloat(v)
	case op == ir.Bitcast:
		return l.bitcast(in.Type, args[0])
	case op.IsCast():
		return l.expandCast(v)
	case op == ir.PtrAdd:
		return l.Apply(ir.Add, args[0], l.ApplyInt(ir.Mul, args[1], int64(in.Aux)))
	case op.IsCrossLane():
		return l.expandAcross(v)
	case op == ir.Load || op == ir.Store:
		return l.expandAccess(v)
	case maskOperand(op) >= 0:
		return l.accessMasked(v)
	case op.IsOneOf(ir.MemCopy, ir.MemMove, ir.MemSet):
		return l.transfer(v)
	case op == ir.Pair:
		high := l.ApplyInt(ir.Shl, l.Cast(ir.ZExt, in.Type, args[1]), int64(in.Type.Bits()/2))
		return l.Apply(ir.Or, l.Cast(ir.ZExt, in.Type, args[0]), high)
	case op == ir.SignMask:
		return l.signMask(v)
	case op == ir.DynAlloca:
		return l.allocateAligned(v)
	case op == ir.VaCopy:
		size := l.Int(l.pointer, l.target.Info().VaListBytes)
		return l.Memory(ir.MemCopy, ir.Void, l.pointer.Bytes(), ir.Access{}, args[0], args[1], size)
	case op == ir.Prefetch: // only a hint, so it is dropped
		return v
	case op == ir.Call || op == ir.Invoke:
		l.refuseIntrinsic(v)
	}
	return ir.None
}

// expandAccess loads or stores a type that the target has no access for. A float goes as the integer of its bits.
func (l *Legalizer) expandAccess(v ir.Value) ir.Value {
	t := l.DataType(v)
	switch {
	case t.IsVector():
		return l.accessOdd(v)
	case t.IsFloat() && l.Op(v) == ir.Load:
		return l.Bitcast(t, l.Like(v, t.AsInt(), l.Arg(v, 0)))
	case t.IsFloat():
		return l.Like(v, ir.Void, l.Arg(v, 0), l.asInt(l.Arg(v, 1)))
	}
	return ir.None
}

// expandSelect chooses by masking.
//
//	select c, x, y    =>    m = sext c;  (m & x) | (~m & y)
func (l *Legalizer) expandSelect(cond, x, y ir.Value) ir.Value {
	t, bits := l.Type(x), l.Type(x).AsInt()
	if t.IsVector() && !l.Type(cond).IsVector() {
		cond = l.Splat(bits, l.Cast(ir.SExt, bits.Elem(), cond))
	}
	mask := l.Cast(ir.SExt, bits, cond)
	x, y = l.asInt(x), l.asInt(y)
	switch {
	case l.IsOnes(x):
		return l.Bitcast(t, l.Apply(ir.Or, mask, y))
	case l.IsOnes(y):
		return l.Bitcast(t, l.Apply(ir.Or, l.Not(mask), x))
	}
	return l.Bitcast(t, l.Apply(ir.Or, l.Apply(ir.And, mask, x), l.Apply(ir.And, l.Not(mask), y)))
}

// allocateAligned takes more of the stack than a DynAlloca asks for, and aligns the result within that.
func (l *Legalizer) allocateAligned(v ir.Value) ir.Value {
	const given = 8 // the alignment that every stack has
	in := *l.At(v)
	if in.Align() == 1 && l.Type(l.Arg(v, 0)) == in.Type { // this rule has been applied already
		return ir.None
	}
	slack := int64(max(0, in.Align()-given))
	in.Sub = 0
	room := l.Emit(in, l.ApplyInt(ir.Add, l.Resize(ir.ZExt, in.Type, l.Arg(v, 0)), slack))
	return l.ApplyInt(ir.And, l.ApplyInt(ir.Add, room, slack), -slack-given)
}
