package legalize

import "github.com/weft/weft/internal/ir"

// The most loads or stores that stand for a MemCopy or a MemSet, and the widest of them in bytes.
const (
	maxInlineMoves = 8
	maxInlineWidth = 32
)

// transfer expands a MemCopy, MemMove or MemSet. A short one of known length is a few moves, of which the last may
// overlap the one before it. All loads come before the stores, so the two areas may overlap too.
//
//	memmove to, from, 7    =>    a = load i32 from;  b = load i32 from+3
//	                             store to, a;        store to+3, b
func (l *Legalizer) transfer(v ir.Value) ir.Value {
	op := l.Op(v)
	to, from, length := l.Args3(v)
	width := uint64(max(min(l.target.Info().VectorBits/8, maxInlineWidth), l.pointer.Bytes()))
	n, isConstant := l.Uint(length)
	if !isConstant || n > maxInlineMoves*width {
		if op == ir.MemSet {
			from = l.Cast(ir.ZExt, ir.I32, from)
		}
		return l.callLibrary(op.String(), ir.Void, to, from, length)
	}
	type move struct {
		value  ir.Value
		offset int64
	}
	moves := make([]move, 0, maxInlineMoves+1)
	for done := uint64(0); done < n; {
		coversRest, fitsInWhole := uint64(ir.CeilPow2(int(n-done))), uint64(1)<<ir.Log2(n)
		size := min(width, coversRest, fitsInWhole)
		offset := min(done, n-size)
		moves = append(moves, move{l.transferred(v, int(size), int64(offset)), int64(offset)})
		done = offset + size
	}
	for _, m := range moves {
		l.Emit(l.moveOf(v, ir.Store, ir.Void, m.offset), l.Offset(to, m.offset), m.value)
	}
	return v
}

// transferred returns some of the bytes that a transfer writes, as an integer or a vector.
func (l *Legalizer) transferred(transfer ir.Value, size int, offset int64) ir.Value {
	t, source := ir.Int(8*size), l.Arg(transfer, 1)
	if size > l.pointer.Bytes() {
		t = ir.Vector(size, ir.I8)
	}
	switch {
	case l.Op(transfer) != ir.MemSet:
		return l.Emit(l.moveOf(transfer, ir.Load, t, offset), l.Offset(source, offset))
	case t.IsVector():
		return l.Splat(t, source)
	}
	return l.Apply(ir.Mul, l.Cast(ir.ZExt, t, source), l.Const(t, oneInEachByte))
}

// moveOf returns a load or a store that does part of a transfer. It has no alias tag, since it may move any type.
func (l *Legalizer) moveOf(transfer ir.Value, op ir.Op, t ir.Type, offset int64) ir.Inst {
	in := l.part(transfer, t, offset)
	access := ir.Access{Space: in.Access().Space}
	if op == ir.Load {
		access.Space = in.Access().From
	}
	in.Op, in.Aux = op, access.Pack()
	return in
}
