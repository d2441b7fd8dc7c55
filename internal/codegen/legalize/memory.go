package legalize

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// part returns the access v as it is some bytes further on, for another type.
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

// splitAccess does any access in halves.
func (l *Legalizer) splitAccess(v ir.Value) ir.Value {
	op, data := l.Op(v), l.DataType(v)
	half := data.Halved()
	if !data.IsVector() {
		half = halfInt(data)
	}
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
	case op == ir.Gather || op == ir.Scatter:
		step = 0
	case op == ir.ExpandLoad || op == ir.CompressStore:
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
		return l.joinPieces(t, func(first, lanes int) ir.Value { return l.loadPart(v, t.WithLanes(lanes), int64(first*size)) })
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
	case t.IsVector() && l.Op(v) == ir.Load:
		return l.Bitcast(t, l.loadPart(v, l.wholeInteger(t), 0))
	case t.IsVector():
		return l.storePart(v, l.Bitcast(l.wholeInteger(t), l.Arg(v, 1)), 0)
	}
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
		return l.CastFlags(ir.Trunc, ir.NUW, t, sum)
	}
	return l.Cast(ir.Trunc, t, sum)
}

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

// The most loads or stores that stand for a MemCopy or a MemSet, and the widest of them in bytes.
const (
	maxInlineMoves = 8
	maxInlineWidth = 32
)

// transfer expands a MemCopy, MemMove or MemSet.
func (l *Legalizer) transfer(v ir.Value) ir.Value {
	op := l.Op(v)
	to, from, length := l.Args3(v)
	width := uint64(max(min(l.target.Info().VectorBits/8, maxInlineWidth), l.pointer.Bytes()))
	n, ok := l.Uint(length)
	if !ok || n > maxInlineMoves*width {
		if op == ir.MemSet {
			from = l.Cast(ir.ZExt, ir.I32, from)
		}
		return l.callLibrary(op.String(), ir.Void, to, from, length)
	}
	var moves [maxInlineMoves + 1]struct {
		value  ir.Value
		offset int64
	}
	count := 0
	for done := uint64(0); done < n; count++ {
		// The last move may overlap the one before it.
		size := min(width, uint64(ir.CeilPow2(int(n-done))), 1<<ir.Log2(n))
		t, offset := ir.Int(8*int(size)), min(done, n-size)
		if int(size) > l.pointer.Bytes() {
			t = ir.Vector(int(size), ir.I8)
		}
		move := &moves[count]
		move.offset, done = int64(offset), offset+size
		switch {
		case op != ir.MemSet:
			move.value = l.Emit(l.moveOf(v, ir.Load, t, move.offset), l.Offset(from, move.offset))
		case t.IsVector():
			move.value = l.Splat(t, from)
		default:
			move.value = l.Apply(ir.Mul, l.Cast(ir.ZExt, t, from), l.Const(t, 0x0101010101010101))
		}
	}
	for _, move := range moves[:count] {
		l.Emit(l.moveOf(v, ir.Store, ir.Void, move.offset), l.Offset(to, move.offset), move.value)
	}
	return v
}

func (l *Legalizer) moveOf(transfer ir.Value, op ir.Op, t ir.Type, offset int64) ir.Inst {
	in := l.part(transfer, t, offset)
	access := ir.Access{Space: in.Access().Space}
	if op == ir.Load {
		access.Space = in.Access().From
	}
	in.Op, in.Aux = op, access.Pack()
	return in
}
