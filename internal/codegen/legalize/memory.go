package legalize

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// part returns the access v as it is some bytes further on, for another type. It keeps what alignment the offset does.
func (l *Legalizer) part(v ir.Value, t ir.Type, offset int64) ir.Inst {
	in := *l.At(v)
	if in.Access().Ordering != ir.NotAtomic {
		ir.Refuse(l.Pos, "an atomic access of this size is not supported on this target")
	}
	in.Type, in.Sub = t, min(in.Sub, uint8(bits.TrailingZeros64(uint64(offset))))
	return in
}

func (l *Legalizer) loadPart(load ir.Value, t ir.Type, offset int64) ir.Value {
	return l.Emit(l.part(load, t, offset), l.Offset(l.Arg(load, 0), offset))
}

func (l *Legalizer) storePart(store, x ir.Value, offset int64) ir.Value {
	return l.Emit(l.part(store, ir.Void, offset), l.Offset(l.Arg(store, 0), offset), x)
}

// splitAccess does any access in halves. Each operand but the address is halved, and the address moves on.
//
//	masked.store p, <8 x i32> x, mask    =>    masked.store p,    x[0:4], mask[0:4]
//	                                           masked.store p+16, x[4:8], mask[4:8]
func (l *Legalizer) splitAccess(v ir.Value) ir.Value {
	op, data := l.Op(v), l.DataType(v)
	half := halfOf(data)
	if half.Bits()%8 != 0 {
		return l.accessOdd(v)
	}
	var lowSpace, highSpace [4]ir.Value
	lows, highs := append(lowSpace[:0], l.Args(v)...), append(highSpace[:0], l.Args(v)...)
	for i := 1; i < len(lows); i++ {
		lows[i], highs[i] = l.halvesOf(lows[i])
	}
	step := int64(half.Bytes())
	switch {
	case op == ir.Gather || op == ir.Scatter: // the indices say where
		step = 0
	case op == ir.ExpandLoad || op == ir.CompressStore: // only the lanes that are set take room
		step = int64(half.Elem().Bytes())
		highs[0] = l.PtrAdd(lows[0], l.countSet(l.Type(lows[0]), lows[maskOperand(op)]), uint64(step), 0)
	case half.IsScalable():
		highs[0] = l.PtrAdd(lows[0], l.Make(ir.VScale, l.Type(lows[0])), uint64(step), 0)
	default:
		highs[0] = l.Offset(lows[0], step)
	}
	if l.Type(v) == ir.Void {
		l.Emit(l.part(v, ir.Void, 0), lows...)
		return l.Emit(l.part(v, ir.Void, step), highs...)
	}
	low := l.Emit(l.part(v, half, 0), lows...)
	return l.joinHalves(low, l.Emit(l.part(v, half, step), highs...))
}

// accessInPieces loads or stores an odd number of lanes, and no more.
func (l *Legalizer) accessInPieces(v ir.Value) ir.Value {
	t := l.DataType(v)
	if t.ElemBits()%8 != 0 {
		return l.accessOdd(v)
	}
	size := t.Elem().Bytes()
	if l.Op(v) == ir.Load {
		return l.joinPieces(t, func(first, lanes int) ir.Value {
			return l.loadPart(v, t.WithLanes(lanes), int64(first*size))
		})
	}
	for first, lanes := range pieces(t.Lanes()) {
		l.storePart(v, l.Subvector(l.Arg(v, 1), first, lanes), int64(first*size))
	}
	return v
}

// accessOdd loads or stores odd integers, or vectors of them, whose bits lie packed in memory.
func (l *Legalizer) accessOdd(v ir.Value) ir.Value {
	t := l.DataType(v)
	switch {
	case t.IsScalable():
		return l.refuse(v)
	case t.IsVector() && t.ElemBits()%8 == 0:
		return l.accessLanes(v)
	case l.packedBytes(t) != ir.Void && l.Op(v) == ir.Load:
		return l.unpackBytes(t, l.loadPart(v, l.packedBytes(t), 0))
	case l.packedBytes(t) != ir.Void:
		return l.storePart(v, l.packBytes(l.Arg(v, 1)), 0)
	case t.IsVector() && l.Op(v) == ir.Load:
		return l.Bitcast(t, l.loadPart(v, l.wholeInteger(t), 0))
	case t.IsVector():
		return l.storePart(v, l.Bitcast(l.wholeInteger(t), l.Arg(v, 1)), 0)
	}
	return l.accessOddInteger(v)
}

// accessOddInteger touches exactly the bytes of its type.
//
//	load i24 p    =>    zext (load i16 p) | zext (load i8 p+2) << 16
func (l *Legalizer) accessOddInteger(v ir.Value) ir.Value {
	t := l.DataType(v)
	wide := promotedType(t)
	if l.Op(v) == ir.Store {
		x := l.extended(l.Arg(v, 1), ir.ZExt, wide)
		for first, size := range pieces(t.Bytes()) {
			l.storePart(v, l.Cast(ir.Trunc, ir.Int(8*size), l.ApplyInt(ir.LShr, x, int64(8*first))), int64(first))
		}
		return v
	}
	sum := l.Zero(wide)
	for first, size := range pieces(t.Bytes()) {
		piece := l.Cast(ir.ZExt, wide, l.loadPart(v, ir.Int(8*size), int64(first)))
		sum = l.Apply(ir.Or, sum, l.ApplyInt(ir.Shl, piece, int64(8*first)))
	}
	if t.Bits()%8 == 0 {
		return l.narrowed(t, ir.ZExt, sum)
	}
	return l.narrowed(t, anyExt, sum) // the last byte may hold any bits above the number
}

// accessLanes loads or stores each lane by itself.
func (l *Legalizer) accessLanes(v ir.Value) ir.Value {
	t := l.DataType(v)
	size := t.Elem().Bytes()
	if l.Op(v) == ir.Load {
		return l.build(t, func(i int) ir.Value { return l.loadPart(v, t.Elem(), int64(i*size)) })
	}
	for i := range t.Lanes() {
		l.storePart(v, l.Extract(l.Arg(v, 1), i), int64(i*size))
	}
	return v
}

// slotFor returns a new stack slot that can hold any part of a value of type t.
func (l *Legalizer) slotFor(t ir.Type) ir.Value {
	const align = 16
	if t.IsAggregate() {
		return l.Alloca(l.pointer, l.Module.Size(t), int(min(l.Module.Align(t), align)))
	}
	size := ir.CeilPow2(t.Bytes())
	slot := l.Alloca(l.pointer, uint64(size), min(size, align))
	if t.IsScalable() {
		l.At(slot).Flags |= ir.PerVScale
	}
	return slot
}

// laneAlign returns the alignment that every lane of an aligned vector has.
func laneAlign(t ir.Type) int {
	size := t.Elem().Bytes()
	return size & -size
}
