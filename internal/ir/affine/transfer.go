package affine

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// liftTransfer restates a memset or a memcpy as the loop that it most likely was, so that it can be fused with others.
// Its elements have the type that the nest stores to the same object elsewhere.
//
//	memset(c + i*n, 0, 4*n)     =>     for j := range n { c[i*n+j] = 0 }
func (l *lifter) liftTransfer(v ir.Value) {
	f, in := l.f, *l.f.At(v)
	to, from, length := f.Args3(v)
	source, t := l.loops.Of(in.Block), l.elementOf(to)
	bytes := l.formAt(length, source).fitting(f.Type(length).Bits(), false)
	trips, isWhole := l.rely(bytes, "it copies a length that is not affine").DividedBy(int64(t.Bytes()))
	if !isWhole || l.isConditional(in.Block) || l.RowsOf(trips) != 0 {
		giveUp("it copies part of an element, or does so on a condition")
	}
	loop := l.newLoop(l.described[source], ir.NoBlock, in.Pos)
	loop.Trips = trips
	l.repeat(loop)
	element := func(kind Kind, pointer ir.Value) *Node {
		address := l.addressOf(l.formAt(pointer, source), f.Type(pointer))
		address.Offset = address.Offset.Plus(Of(loop.Counter).Scaled(int64(t.Bytes())))
		n := l.add(Node{Kind: kind, Type: t, Value: v, Inst: ir.Inst{Pos: in.Pos}, Address: address, Loop: loop})
		l.addAccess(n)
		return n
	}
	var value *Node
	if in.Op == ir.MemCopy {
		value = element(Load, from)
	} else {
		value = l.outside(l.filled(t, from))
	}
	element(Store, to).Args = []*Node{value}
}

func (l *lifter) elementOf(pointer ir.Value) ir.Type {
	f, object := l.f, analysis.Object(l.f, pointer)
	for _, store := range l.stores {
		if f.Op(store) == ir.Store && analysis.Object(f, f.Arg(store, 0)) == object && f.DataType(store).Bits() <= 64 {
			return f.DataType(store)
		}
	}
	giveUp("it copies to an array whose elements it does not store")
	return ir.Void
}

// filled returns the constant of type t that has the same value in each byte.
func (l *lifter) filled(t ir.Type, b ir.Value) ir.Value {
	n, isConstant := l.f.Uint(b)
	if !isConstant || t.IsAggregate() || t.IsVector() {
		giveUp("it fills an array with a byte that is not constant")
	}
	return l.f.Const(t, n*0x0101010101010101&ir.LowBits(t.Bits()))
}
