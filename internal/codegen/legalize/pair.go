package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// splitInteger does an operation on integers that are too wide, in their halves.
func (l *Legalizer) splitInteger(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	switch in.Op {
	case ir.Pair:
		return l.glue(ir.Pair, 0, in.Type, args...)
	case ir.Load, ir.Store, ir.CmpXchg:
		if in.Access().Ordering != ir.NotAtomic && l.DataType(v) == ir.I64 {
			return l.asDouble(v)
		} else if in.Op != ir.CmpXchg {
			return l.splitAccess(v)
		}
	case ir.Splat:
		if l.holds(in.Type) {
			return l.asDouble(v)
		}
	case ir.Bitcast:
		return l.bitcast(in.Type, args[0])
	case ir.Trunc:
		low, _ := l.halvesOf(args[0])
		return l.Cast(ir.Trunc, in.Type, low)
	case ir.ZExt:
		return l.joinHalves(l.Cast(ir.ZExt, halfInt(in.Type), args[0]), l.Zero(halfInt(in.Type)))
	case ir.SExt:
		low := l.Cast(ir.SExt, halfInt(in.Type), args[0])
		return l.joinHalves(low, l.signOf(low))
	case ir.Select:
		xLow, xHigh := l.halvesOf(args[1])
		yLow, yHigh := l.halvesOf(args[2])
		return l.joinHalves(l.Select(args[0], xLow, yLow), l.Select(args[0], xHigh, yHigh))
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return l.pairArithmetic(in.Op, args[0], args[1])
	case ir.ICmp:
		return l.pairCompare(in.Pred(), args[0], args[1])
	case ir.Shl, ir.LShr, ir.AShr:
		return l.pairShift(in.Op, args[0], args[1])
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		return l.pairBits(in.Op, args[0])
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return l.divideByLibrary(v)
	case ir.ExtractLane, ir.InsertLane:
		if index := args[len(args)-1]; !l.holds(l.Type(index)) {
			l.SetArg(v, len(args)-1, l.Cast(ir.Trunc, ir.I32, index))
			return l.place(v)
		} else if l.holds(l.Type(args[0])) {
			return l.asDouble(v)
		}
	}
	return l.expand(v)
}

// asDouble moves the bits of an i64 as a double, which a register of a 32-bit machine holds whole.
func (l *Legalizer) asDouble(v ir.Value) ir.Value {
	real := func(t ir.Type) ir.Type {
		if t != ir.Void && t.ElemBits() == 64 {
			return t.WithElem(ir.Double)
		}
		return t
	}
	t, args := l.Type(v), slices.Clone(l.Args(v))
	for i, arg := range args {
		args[i] = l.Bitcast(real(l.Type(arg)), arg)
	}
	return l.Bitcast(t, l.Like(v, real(t), args...))
}

// signOf returns all ones where x is negative, and else zero.
func (l *Legalizer) signOf(x ir.Value) ir.Value {
	return l.ApplyInt(ir.AShr, x, int64(l.Type(x).ElemBits()-1))
}

func (l *Legalizer) pairArithmetic(op ir.Op, x, y ir.Value) ir.Value {
	xLow, xHigh := l.halvesOf(x)
	yLow, yHigh := l.halvesOf(y)
	t, low := l.Type(xLow), l.Apply(op, xLow, yLow)
	if op == ir.Mul {
		if l.isSignOf(xHigh, xLow) && l.isSignOf(yHigh, yLow) {
			return l.joinHalves(low, l.Apply(ir.SMulHi, xLow, yLow))
		}
		cross := l.Apply(ir.Add, l.Apply(ir.Mul, xLow, yHigh), l.Apply(ir.Mul, xHigh, yLow))
		return l.joinHalves(low, l.Apply(ir.Add, l.Apply(ir.UMulHi, xLow, yLow), cross))
	}
	high := l.Apply(op, xHigh, yHigh)
	switch op {
	case ir.Add:
		high = l.Apply(op, high, l.Cast(ir.ZExt, t, l.Cmp(ir.ULT, low, yLow)))
	case ir.Sub:
		high = l.Apply(op, high, l.Cast(ir.ZExt, t, l.Cmp(ir.ULT, xLow, yLow)))
	}
	return l.joinHalves(low, high)
}

func (l *Legalizer) isSignOf(high, low ir.Value) bool {
	return l.Op(high) == ir.AShr && l.Arg(high, 0) == low && l.IsUint(l.Arg(high, 1), uint64(l.Type(low).Bits()-1))
}

func (l *Legalizer) pairCompare(p ir.Pred, x, y ir.Value) ir.Value {
	xLow, xHigh := l.halvesOf(x)
	yLow, yHigh := l.halvesOf(y)
	switch {
	case p.IsEquality():
		return l.CmpInt(p, l.Apply(ir.Or, l.Apply(ir.Xor, xLow, yLow), l.Apply(ir.Xor, xHigh, yHigh)), 0)
	case l.IsZero(yLow) && (p == ir.SLT || p == ir.ULT), l.IsOnes(yLow) && (p == ir.SGT || p == ir.UGT):
		return l.Cmp(p, xHigh, yHigh)
	}
	return l.Select(l.Cmp(ir.EQ, xHigh, yHigh), l.Cmp(p.Unsigned(), xLow, yLow), l.Cmp(p, xHigh, yHigh))
}

// pairShift shifts by the count modulo the width of a half, and then moves the halves if the count is larger.
func (l *Legalizer) pairShift(op ir.Op, x, count ir.Value) ir.Value {
	low, high := l.halvesOf(x)
	n, _ := l.halvesOf(count)
	t := l.Type(low)
	width := int64(t.Bits())
	within := l.ApplyInt(ir.And, n, width-1)
	beyond := l.CmpInt(ir.NE, l.ApplyInt(ir.And, l.Cast(ir.Trunc, ir.I32, n), width), 0)
	if op == ir.Shl {
		moved := l.Apply(op, low, within)
		return l.joinHalves(l.Select(beyond, l.Zero(t), moved), l.Select(beyond, moved, l.Apply(ir.FShl, high, low, within)))
	}
	moved, fill := l.Apply(op, high, within), l.Zero(t)
	if op == ir.AShr {
		fill = l.signOf(high)
	}
	return l.joinHalves(l.Select(beyond, moved, l.Apply(ir.FShr, high, low, within)), l.Select(beyond, fill, moved))
}

func (l *Legalizer) pairBits(op ir.Op, x ir.Value) ir.Value {
	low, high := l.halvesOf(x)
	t := l.Type(low)
	switch op {
	case ir.BSwap, ir.BitReverse:
		return l.joinHalves(l.Apply(op, high), l.Apply(op, low))
	case ir.CtPop:
		return l.joinHalves(l.Apply(ir.Add, l.Apply(op, low), l.Apply(op, high)), l.Zero(t))
	case ir.Ctlz:
		low, high = high, low
	}
	further := l.ApplyInt(ir.Add, l.Apply(op, high), int64(t.Bits()))
	return l.joinHalves(l.Select(l.CmpInt(ir.EQ, low, 0), further, l.ApplyFlags(op, ir.EdgePoison, low)), l.Zero(t))
}
