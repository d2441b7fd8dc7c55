package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// splitInteger does an operation on integers that are too wide, in their halves. A half that is still too wide is
// split again.
//
//	add i128 x, y    =>    low  = add i64 x.low, y.low
//	                       high = add i64 (add x.high, y.high), (zext low <u y.low)
func (l *Legalizer) splitInteger(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	half := halfOf(in.Type)
	switch in.Op {
	case ir.Pair:
		return l.unplaced(ir.Pair, 0, in.Type, args...)
	case ir.Load, ir.Store, ir.CmpXchg:
		return l.pairAccess(v)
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
		return l.joinHalves(l.Cast(ir.ZExt, half, args[0]), l.Zero(half))
	case ir.SExt:
		low := l.Cast(ir.SExt, half, args[0])
		return l.joinHalves(low, l.signOf(low))
	case ir.Select:
		xLow, xHigh := l.halvesOf(args[1])
		yLow, yHigh := l.halvesOf(args[2])
		return l.joinHalves(l.Select(args[0], xLow, yLow), l.Select(args[0], xHigh, yHigh))
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		return l.pairArithmetic(in.Op, args[0], args[1])
	case ir.Mul:
		return l.pairMultiply(args[0], args[1])
	case ir.ICmp:
		return l.pairCompare(in.Pred(), args[0], args[1])
	case ir.Shl, ir.LShr, ir.AShr:
		return l.pairShift(in.Op, args[0], args[1])
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		return l.pairBits(in.Op, args[0])
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem: // package prepare has expanded those that the library lacks
		return l.arithmeticByLibrary(v)
	case ir.ExtractLane, ir.InsertLane:
		return l.pairLaneAccess(v)
	}
	return l.expand(v)
}

// pairAccess accesses the halves, unless the access is atomic and so must stay one.
func (l *Legalizer) pairAccess(v ir.Value) ir.Value {
	isAtomic := l.At(v).Access().Ordering != ir.NotAtomic
	wide, hasWide := l.target.(mach.WideAtomics)
	switch {
	case isAtomic && hasWide && l.DataType(v) == ir.I128:
		return wide.LowerWideAtomic(&l.Builder, v)
	case isAtomic && l.DataType(v) == ir.I64:
		return l.asDouble(v)
	case l.Op(v) == ir.CmpXchg:
		return l.expand(v)
	}
	return l.splitAccess(v)
}

// pairLaneAccess extracts or inserts a lane where the index or the lane is too wide.
func (l *Legalizer) pairLaneAccess(v ir.Value) ir.Value {
	args := l.Args(v)
	switch index := args[len(args)-1]; {
	case !l.holds(l.Type(index)): // an index that does not fit gives poison
		l.SetArg(v, len(args)-1, l.Cast(ir.Trunc, ir.I32, index))
		return l.place(v)
	case l.holds(l.Type(args[0])):
		return l.asDouble(v)
	}
	return l.expand(v)
}

// asDouble moves the bits of an i64 as a double, which a register of a 32-bit machine holds whole.
func (l *Legalizer) asDouble(v ir.Value) ir.Value {
	retyped := func(t ir.Type) ir.Type {
		if t != ir.Void && t.ElemBits() == 64 {
			return t.WithElem(ir.Double)
		}
		return t
	}
	t, args := l.Type(v), slices.Clone(l.Args(v))
	for i, arg := range args {
		args[i] = l.Bitcast(retyped(l.Type(arg)), arg)
	}
	return l.Bitcast(t, l.Like(v, retyped(t), args...))
}

func (l *Legalizer) pairArithmetic(op ir.Op, x, y ir.Value) ir.Value {
	xLow, xHigh := l.halvesOf(x)
	yLow, yHigh := l.halvesOf(y)
	t, low, high := l.Type(xLow), l.Apply(op, xLow, yLow), l.Apply(op, xHigh, yHigh)
	switch op {
	case ir.Add: // a sum that wrapped is less than its terms
		carry := l.Cmp(ir.ULT, low, yLow)
		high = l.Apply(op, high, l.Cast(ir.ZExt, t, carry))
	case ir.Sub:
		borrow := l.Cmp(ir.ULT, xLow, yLow)
		high = l.Apply(op, high, l.Cast(ir.ZExt, t, borrow))
	}
	return l.joinHalves(low, high)
}

// pairMultiply is long multiplication in two digits, without the product of the high ones, which lies beyond.
func (l *Legalizer) pairMultiply(x, y ir.Value) ir.Value {
	xLow, xHigh := l.halvesOf(x)
	yLow, yHigh := l.halvesOf(y)
	if l.isSignOf(xHigh, xLow) && l.isSignOf(yHigh, yLow) { // both were extended from a half
		low := l.Apply(ir.Mul, xLow, yLow)
		return l.joinHalves(low, l.Apply(ir.SMulHi, xLow, yLow))
	}
	cross := l.Apply(ir.Add, l.Apply(ir.Mul, xLow, yHigh), l.Apply(ir.Mul, xHigh, yLow))
	low := l.Apply(ir.Mul, xLow, yLow) // right before the high half, since one instruction may give both
	return l.joinHalves(low, l.Apply(ir.Add, l.Apply(ir.UMulHi, xLow, yLow), cross))
}

func (l *Legalizer) isSignOf(high, low ir.Value) bool {
	return l.Op(high) == ir.AShr && l.Arg(high, 0) == low && l.IsUint(l.Arg(high, 1), uint64(l.Type(low).Bits()-1))
}

// pairCompare lets the high halves decide, unless they are equal. Only they have a sign.
func (l *Legalizer) pairCompare(p ir.Pred, x, y ir.Value) ir.Value {
	xLow, xHigh := l.halvesOf(x)
	yLow, yHigh := l.halvesOf(y)
	lowIsNeverLess := l.IsZero(yLow) && p.Unsigned() == ir.ULT
	lowIsNeverGreater := l.IsOnes(yLow) && p.Unsigned() == ir.UGT
	switch {
	case p.IsEquality():
		return l.CmpInt(p, l.Apply(ir.Or, l.Apply(ir.Xor, xLow, yLow), l.Apply(ir.Xor, xHigh, yHigh)), 0)
	case lowIsNeverLess || lowIsNeverGreater:
		return l.Cmp(p, xHigh, yHigh)
	}
	return l.Select(l.Cmp(ir.EQ, xHigh, yHigh), l.Cmp(p.Unsigned(), xLow, yLow), l.Cmp(p, xHigh, yHigh))
}

// pairShift shifts by the count modulo the width of a half, and then moves the halves if the count is larger.
//
//	                     count < 64                    count >= 64
//	shl i128:    low     low << n                      0
//	             high    fshl high, low, n             low << n
func (l *Legalizer) pairShift(op ir.Op, x, count ir.Value) ir.Value {
	low, high := l.halvesOf(x)
	count, _ = l.halvesOf(count) // a count that needs its high half gives poison
	t := l.Type(low)
	width := int64(t.Bits())
	n := l.ApplyInt(ir.And, count, width-1)
	beyond := l.CmpInt(ir.NE, l.ApplyInt(ir.And, l.Cast(ir.Trunc, ir.I32, count), width), 0)
	if op == ir.Shl {
		moved := l.Apply(op, low, n)
		return l.joinHalves(l.Select(beyond, l.Zero(t), moved), l.Select(beyond, moved, l.Apply(ir.FShl, high, low, n)))
	}
	moved, fill := l.Apply(op, high, n), l.Zero(t)
	if op == ir.AShr {
		fill = l.signOf(high)
	}
	return l.joinHalves(l.Select(beyond, moved, l.Apply(ir.FShr, high, low, n)), l.Select(beyond, fill, moved))
}

func (l *Legalizer) pairBits(op ir.Op, x ir.Value) ir.Value {
	low, high := l.halvesOf(x)
	t := l.Type(low)
	first, second := low, high // in the order in which zeros are counted
	switch op {
	case ir.BSwap, ir.BitReverse:
		return l.joinHalves(l.Apply(op, high), l.Apply(op, low))
	case ir.CtPop:
		return l.joinHalves(l.Apply(ir.Add, l.Apply(op, low), l.Apply(op, high)), l.Zero(t))
	case ir.Ctlz:
		first, second = high, low
	}
	further := l.ApplyInt(ir.Add, l.Apply(op, second), int64(t.Bits()))
	count := l.Select(l.CmpInt(ir.EQ, first, 0), further, l.ApplyFlags(op, ir.EdgePoison, first))
	return l.joinHalves(count, l.Zero(t))
}
