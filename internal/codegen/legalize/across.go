package legalize

import "github.com/weft/weft/internal/ir"

// expandAcross expands the operations across lanes.
func (l *Legalizer) expandAcross(v ir.Value) ir.Value {
	t, args := l.Type(v), l.Args(v)
	switch l.Op(v) {
	case ir.ExtractLane:
		return l.extractLane(v)
	case ir.InsertLane:
		return l.insertLane(v)
	case ir.Splat:
		return l.splat(v)
	case ir.Shuffle:
		if shape, _ := l.worstShape(v); shape == held && !t.IsBool() { // rearrange would only make it again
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
		if !l.Type(args[1]).IsScalable() {
			return l.reduceInOrder(v)
		}
	case ir.PartialAdd:
		return l.Apply(ir.Add, args[0], l.sumOfRuns(args[1], 0, l.Type(args[1]).Lanes(), t.Lanes()))
	case ir.LaneMask:
		return l.laneMask(v)
	case ir.FirstSet, ir.CountSet:
		return l.scanMask(v)
	case ir.StepVector: // only a scalable one is left, since a fixed one is a constant
		if half := t.Halved(); !l.holds(t) && half.Lanes() > 1 {
			low := l.Make(ir.StepVector, half)
			return l.Concat(low, l.Apply(ir.Add, low, l.Splat(half, l.countOf(half.Elem(), half, half.Lanes()))))
		}
	case ir.VScale:
		if l.target.Info().ScalableBits == 0 {
			ir.Refuse(l.Pos, "this target has no scalable vectors, and so no vscale")
		}
		if t != l.pointer {
			return l.Resize(ir.ZExt, t, l.Make(ir.VScale, l.pointer))
		}
	}
	return l.refuse(v)
}

// splat makes a mask from integer lanes, and any other vector by a shuffle.
func (l *Legalizer) splat(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	switch {
	case t.IsBool():
		lanes := promotedType(t)
		return l.asBools(l.Splat(lanes, l.Cast(ir.SExt, lanes.Elem(), x)))
	case t.IsScalable():
		return l.refuse(v)
	}
	return l.ShuffleBy(l.InsertAt(l.Undef(t), x, 0), ir.None, t.Lanes(), func(int) int { return 0 })
}

// shuffleByLanes is the last resort for a shuffle that the target cannot do.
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

// extractLane takes a lane whose index may vary: of a mask by a shift, and of other vectors from memory.
func (l *Legalizer) extractLane(v ir.Value) ir.Value {
	x, index := l.Args2(v)
	t := l.Type(x)
	switch {
	case t.IsBool() && t.Lanes() <= 64 && !t.IsScalable():
		bits := l.maskBits(x)
		return l.Cast(ir.Trunc, ir.I1, l.Apply(ir.LShr, bits, l.Resize(ir.ZExt, l.Type(bits), index)))
	case t.IsBool():
		return l.Cast(ir.Trunc, ir.I1, l.Like(v, ir.I8, l.Cast(ir.SExt, t.WithElem(ir.I8), x), index))
	}
	slot := l.slotFor(t)
	l.Store(slot, x, 1)
	// An index out of range gives poison, but must not fault. So it wraps, and stays in the slot.
	index = l.Resize(ir.ZExt, l.pointer, index)
	index = l.Apply(ir.And, index, l.ApplyInt(ir.Add, l.countOf(l.pointer, t, t.Lanes()), -1))
	return l.Load(t.Elem(), l.PtrAdd(slot, index, uint64(t.Elem().Bytes()), 0), 1)
}

// insertLane sets a lane whose index may vary.
//
//	insertelement x, elem, i    =>    select (<0, 1, 2, 3> == splat i), (splat elem), x
func (l *Legalizer) insertLane(v ir.Value) ir.Value {
	x, elem, index := l.Args3(v)
	t := l.Type(v)
	most := t.Lanes()
	if t.IsScalable() {
		most *= ir.MaxVScale / 2 // the numbers are unsigned
	}
	// Numbers as wide as the data give a mask that fits it, but they must be wide enough to count the lanes.
	likeData, countsLanes := ir.CeilPow2(t.ElemBits()), ir.CeilPow2(ir.Log2(most)+1)
	numbers := t.WithBits(min(64, max(8, likeData, countsLanes)))
	here := l.Cmp(ir.EQ, l.Make(ir.StepVector, numbers), l.Splat(numbers, l.Resize(ir.ZExt, numbers.Elem(), index)))
	return l.Select(here, l.Splat(t, elem), x)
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
