package legalize

import "github.com/weft/weft/internal/ir"

// reduce folds the halves together until one lane is left.
//
//	reduce add <4 x i32> x    =>    y = add <2 x i32> x[0:2], x[2:4]
//	                                extractelement (add y, (shufflevector y, <1, undef>)), 0
func (l *Legalizer) reduce(v ir.Value) ir.Value {
	in, x := *l.At(v), l.Arg(v, 0)
	op, t := ir.Op(in.Sub), l.Type(x)
	// Few targets multiply 64-bit lanes or find their extremes, and a float stays in its register anyway.
	isBetterAsScalar := t.IsFloat() || t.ElemBits() == 64 && op != ir.Add && !op.IsLogic()
	switch {
	case t.IsScalable() && t.IsBool():
		return l.reduceScalableMask(v)
	case t.IsScalable():
		return l.refuse(v)
	case t.IsBool():
		return l.reduceMask(logicOf(op), x)
	case t.Lanes() == 2 && isBetterAsScalar:
		return l.ApplyFlags(op, in.Flags, l.Extract(x, 0), l.Extract(x, 1))
	case t.Lanes() == 2:
		return l.Extract(l.ApplyFlags(op, in.Flags, x, l.Shuffle(x, ir.None, []int32{1, -1})), 0)
	}
	low, high := l.Halves(x)
	return l.Like(v, in.Type, l.ApplyFlags(op, in.Flags, low, high))
}

// reduceMask combines a mask's halves until it is in one register, and then tests it as an integer.
func (l *Legalizer) reduceMask(op ir.Op, mask ir.Value) ir.Value {
	t := l.Type(mask)
	hasWideLanes := l.isPromoted(mask) && !l.holds(l.widerType(mask)) && t.Lanes() > 2
	if hasWideLanes || l.Op(mask) == ir.Concat {
		low, high := l.Halves(mask)
		return l.Reduce(op, 0, l.Apply(op, low, high))
	}
	bits := l.Bitcast(ir.Int(t.Lanes()), mask)
	switch op {
	case ir.Or:
		return l.CmpInt(ir.NE, bits, 0)
	case ir.And:
		return l.CmpInt(ir.EQ, bits, -1)
	}
	return l.Cast(ir.Trunc, ir.I1, l.Apply(ir.CtPop, bits)) // the parity
}

// reduceInOrder combines the lanes of a fixed vector one after another, since floats round at each step.
func (l *Legalizer) reduceInOrder(v ir.Value) ir.Value {
	in := *l.At(v)
	sum, x := l.Args2(v)
	for i := range l.Type(x).Lanes() {
		sum = l.ApplyFlags(ir.Op(in.Sub), in.Flags, sum, l.Extract(x, i))
	}
	return sum
}

// reduceInPieces reduces an odd number of lanes. Padding would have to be filled first.
func (l *Legalizer) reduceInPieces(v ir.Value) ir.Value {
	in, x := *l.At(v), l.Arg(v, 0)
	sum := ir.None
	for first, lanes := range pieces(l.Type(x).Lanes()) {
		var piece ir.Value
		if lanes == 2 {
			piece = l.ApplyFlags(ir.Op(in.Sub), in.Flags, l.Extract(x, first), l.Extract(x, first+1))
		} else {
			piece = l.Like(v, in.Type, l.Subvector(x, first, lanes))
		}
		if sum != ir.None {
			piece = l.ApplyFlags(ir.Op(in.Sub), in.Flags, sum, piece)
		}
		sum = piece
	}
	return sum
}

// sumOfRuns adds up the runs of some lanes among the n lanes of x from first on, as a tree.
func (l *Legalizer) sumOfRuns(x ir.Value, first, n, lanes int) ir.Value {
	if n == lanes {
		return l.Subvector(x, first, lanes)
	}
	half := n / lanes / 2 * lanes
	low := l.sumOfRuns(x, first, half, lanes)
	return l.Apply(ir.Add, low, l.sumOfRuns(x, first+half, n-half, lanes))
}
