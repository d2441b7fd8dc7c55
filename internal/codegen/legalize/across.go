package legalize

import "github.com/weft/weft/internal/ir"

// expandAcross expands the operations across lanes.
func (l *Legalizer) expandAcross(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	switch in.Op {
	case ir.ExtractLane:
		return l.extractLane(v)
	case ir.InsertLane:
		return l.insertLane(v)
	case ir.Splat:
		if in.Type.IsBool() {
			lanes := promotedType(in.Type)
			return l.asBools(l.Splat(lanes, l.Cast(ir.SExt, lanes.Elem(), args[0])))
		}
		if !in.Type.IsScalable() {
			return l.ShuffleBy(l.InsertAt(l.Undef(in.Type), args[0], 0), ir.None, in.Type.Lanes(), func(int) int { return 0 })
		}
	case ir.Shuffle:
		if shape, _ := l.worstShape(v); shape == held && !in.Type.IsBool() {
			return l.shuffleByLanes(v)
		}
		return l.rearrange(v)
	case ir.Concat, ir.Subvector, ir.InsertSubvector, ir.Reverse, ir.Splice, ir.Interleave, ir.Deinterleave:
		return l.rearrange(v)
	case ir.Compress:
		return l.compress(v)
	case ir.Reduce:
		return l.reduce(v)
	case ir.ReduceOrdered:
		if sum := args[0]; !l.Type(args[1]).IsScalable() {
			for i := range l.Type(args[1]).Lanes() {
				sum = l.ApplyFlags(ir.Op(in.Sub), in.Flags, sum, l.Extract(args[1], i))
			}
			return sum
		}
	case ir.PartialAdd:
		return l.Apply(ir.Add, args[0], l.sumOfRuns(args[1], 0, l.Type(args[1]).Lanes(), in.Type.Lanes()))
	case ir.LaneMask:
		return l.laneMask(v)
	case ir.FirstSet, ir.CountSet:
		return l.scanMask(v)
	case ir.StepVector:
		if half := in.Type.Halved(); !l.holds(in.Type) && half.Lanes() > 1 {
			low := l.Make(ir.StepVector, half)
			return l.Concat(low, l.Apply(ir.Add, low, l.Splat(half, l.countOf(half.Elem(), half, half.Lanes()))))
		}
	case ir.VScale:
		if l.target.Info().ScalableBits == 0 {
			ir.Refuse(l.Pos, "this target has no scalable vectors, and so no vscale")
		}
		if in.Type != l.pointer {
			return l.Resize(ir.ZExt, in.Type, l.Make(ir.VScale, l.pointer))
		}
	}
	return l.refuse(v)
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

func (l *Legalizer) shuffleByLanes(v ir.Value) ir.Value {
	t, mask, n := l.Type(v), l.Mask(v), l.Type(l.Arg(v, 0)).Lanes()
	l.note(Scalarize, t)
	x := l.Undef(t)
	for i, lane := range mask {
		if lane >= 0 {
			x = l.InsertAt(x, l.Extract(l.Arg(v, int(lane)/n), int(lane)%n), i)
		}
	}
	return x
}

// extractLane reads the lane back from memory. An index out of range is wrapped, to stay in the slot.
func (l *Legalizer) extractLane(v ir.Value) ir.Value {
	x, index := l.Args2(v)
	t := l.Type(x)
	if t.IsBool() && t.Lanes() <= 64 && !t.IsScalable() {
		bits := l.Cast(ir.ZExt, ir.Int(max(32, t.Lanes())), l.Bitcast(ir.Int(t.Lanes()), x))
		return l.Cast(ir.Trunc, ir.I1, l.Apply(ir.LShr, bits, l.Resize(ir.ZExt, l.Type(bits), index)))
	} else if t.IsBool() {
		return l.Cast(ir.Trunc, ir.I1, l.Like(v, ir.I8, l.Cast(ir.SExt, t.WithElem(ir.I8), x), index))
	}
	slot := l.slotFor(t)
	l.Store(slot, x, 1)
	index = l.Apply(ir.And, l.Resize(ir.ZExt, l.pointer, index), l.ApplyInt(ir.Add, l.countOf(l.pointer, t, t.Lanes()), -1))
	return l.Load(t.Elem(), l.PtrAdd(slot, index, uint64(t.Elem().Bytes()), 0), 1)
}

// insertLane chooses a splat in the lane whose number is the index.
func (l *Legalizer) insertLane(v ir.Value) ir.Value {
	x, elem, index := l.Args3(v)
	t := l.Type(v)
	most := t.Lanes()
	if t.IsScalable() {
		most *= ir.MaxVScale / 2 // the numbers are unsigned
	}
	numbers := t.WithBits(min(64, max(8, ir.CeilPow2(t.ElemBits()), ir.CeilPow2(ir.Log2(most)+1))))
	here := l.Cmp(ir.EQ, l.Make(ir.StepVector, numbers), l.Splat(numbers, l.Resize(ir.ZExt, numbers.Elem(), index)))
	return l.Select(here, l.Splat(t, elem), x)
}

// reduce folds the halves together until one lane is left.
func (l *Legalizer) reduce(v ir.Value) ir.Value {
	in, x := *l.At(v), l.Arg(v, 0)
	op, t := ir.Op(in.Sub), l.Type(x)
	switch {
	case t.IsScalable() && t.IsBool():
		return l.reduceScalableMask(v)
	case t.IsScalable():
		return l.refuse(v)
	case t.IsBool():
		return l.reduceMask(logicOf(op), x)
	case t.Lanes() == 2 && (t.IsFloat() || t.ElemBits() == 64 && op != ir.Add && op != ir.And && op != ir.Or && op != ir.Xor):
		return l.ApplyFlags(op, in.Flags, l.Extract(x, 0), l.Extract(x, 1))
	case t.Lanes() == 2:
		return l.Extract(l.ApplyFlags(op, in.Flags, x, l.Shuffle(x, ir.None, []int32{1, -1})), 0)
	}
	low, high := l.Halves(x)
	return l.Like(v, in.Type, l.ApplyFlags(op, in.Flags, low, high))
}

func (l *Legalizer) reduceMask(op ir.Op, mask ir.Value) ir.Value {
	t := l.Type(mask)
	if l.isPromoted(mask) && !l.holds(l.Type(l.Arg(mask, 0))) && t.Lanes() > 2 || l.Op(mask) == ir.Concat {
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
	return l.Cast(ir.Trunc, ir.I1, l.Apply(ir.CtPop, bits))
}

// reduceInPieces reduces an odd number of lanes.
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

// signMask gathers the top bits one lane at a time.
func (l *Legalizer) signMask(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	sum := l.Zero(t)
	for i := range l.Type(x).Lanes() {
		bit := l.Cast(ir.ZExt, t, l.CmpInt(ir.SLT, l.Extract(x, i), 0))
		sum = l.Apply(ir.Or, sum, l.ApplyInt(ir.Shl, bit, int64(i)))
	}
	return sum
}
