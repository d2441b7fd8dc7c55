package irgen

import "github.com/weft/weft/internal/ir"

// This file has the statements of a loop whose addresses are no plain x[i].

// elementAt returns the address of an element of a new array.
func (g *generator) elementAt(buffer ir.Value, t ir.Type, length int, index ir.Value) ir.Value {
	return g.b.PtrAdd(g.array(buffer, t, length), g.b.Resize(ir.SExt, ir.I64, index), uint64(t.Bytes()), ir.InBounds)
}

// source returns the buffer that a load reads.
func (g *generator) source() ir.Value {
	if g.kernel.overlap && g.oneIn(2) {
		return g.out
	}
	return g.in
}

// throughChoice loads or stores through a chosen pointer, or at a chosen index.
func (g *generator) throughChoice() {
	b, t, k := &g.b, g.anyType(), g.kernel
	choose := func(buffer ir.Value) ir.Value {
		cond := g.condition()
		if g.oneIn(4) {
			index := b.Select(cond, k.i, pick(g, b.Zero(ir.I64), b.ApplyInt(ir.Add, k.i, 1)))
			return g.elementAt(buffer, t, k.trips+1, index)
		}
		base := b.Select(cond, g.array(buffer, t, k.trips), g.array(buffer, t, k.trips))
		if g.oneIn(3) {
			base = b.Select(g.condition(), g.array(buffer, t, k.trips), base)
		}
		return b.PtrAdd(base, k.i, uint64(t.Bytes()), ir.InBounds)
	}
	if g.oneIn(3) {
		g.storeAt(choose(g.out), g.computed(t))
		return
	}
	g.emitValue(g.loadAt(t, choose(g.source())))
}

// counter returns start + step*i, and the most that it reaches.
func (g *generator) counter(start, step int) (v ir.Value, most int) {
	b, t := &g.b, pick(g, ir.I32, ir.I64, ir.I64)
	by := b.Int(t, int64(step))
	if step > 1 && g.oneIn(3) {
		by = g.hidden(t, step)
	}
	v = b.Apply(ir.Add, b.Apply(ir.Mul, b.Resize(ir.ZExt, t, g.kernel.i), by), g.maybeHidden(t, start))
	return v, start + step*max(0, g.kernel.trips-1)
}

// quotient divides in one of the ways that give the same for a small number.
func (g *generator) quotient(x ir.Value, divisor int) ir.Value {
	if ir.IsPow2(divisor) && g.oneIn(2) {
		return g.b.ApplyInt(pick(g, ir.LShr, ir.AShr), x, int64(ir.Log2(divisor)))
	}
	return g.b.ApplyInt(pick(g, ir.UDiv, ir.SDiv), x, int64(divisor))
}

func (g *generator) remainder(x ir.Value, divisor int) ir.Value {
	if ir.IsPow2(divisor) && g.oneIn(2) {
		return g.b.ApplyInt(ir.And, x, int64(divisor-1))
	}
	return g.b.ApplyInt(pick(g, ir.URem, ir.SRem), x, int64(divisor))
}

// repeatElements loads at a quotient of a counter, which may count bytes.
func (g *generator) repeatElements() {
	t, divisor := g.anyType(), pick(g, 2, 2, 3, 4, 8, 8, 32)
	dividend, most := g.counter(pick(g, 0, 0, g.IntN(40)), pick(g, 1, 1, 1, 2, 3, 5))
	unit := pick(g, t, t, ir.I8)
	length := most/divisor + t.Bytes()/unit.Bytes()
	index := g.maybeCheck(g.b.Resize(ir.SExt, ir.I64, g.quotient(dividend, divisor)), most/divisor+1)
	g.emitValue(g.settled(g.b.Load(t, g.elementAt(g.source(), unit, length, index), 1)))
}

// repeatKey loads at a remainder of a counter, or at a counter that starts over.
func (g *generator) repeatKey() {
	b, t, period := &g.b, g.anyType(), pick(g, 2, 3, 4, 4, 7, 16, 130)
	var index ir.Value
	if g.oneIn(3) {
		place := g.result(g.maybeHidden(ir.I32, g.IntN(period)))
		index = g.get(place)
		next := b.ApplyInt(ir.Add, index, 1)
		atEnd := b.CmpInt(pick(g, ir.EQ, ir.SGE, ir.UGE), next, int64(period))
		g.set(place, pick(g, g.remainder(next, period), b.Select(atEnd, b.Zero(ir.I32), next)))
	} else {
		dividend, _ := g.counter(pick(g, 0, g.IntN(40)), pick(g, 1, 1, 2, 5))
		index = g.remainder(dividend, period)
	}
	g.emitValue(g.loadAt(t, g.elementAt(g.source(), t, period, g.maybeCheck(index, period))))
}

// lookUp loads from some tables through one index, each behind a check of its own.
func (g *generator) lookUp() {
	b, entries := &g.b, pick(g, 2, 8, 16, 16, 32, 64, 256, 512)
	index := b.Cast(ir.ZExt, ir.I64, g.below(pick(g, ir.I8, ir.I16, ir.I32), entries))
	for range 1 + g.IntN(2) {
		t := g.anyType()
		address := g.elementAt(g.source(), t, entries, g.maybeCheck(index, entries))
		b.At(address).Flags |= ir.InSlice
		g.emitValue(g.loadAt(t, address))
	}
}

// bitOfIteration returns the address of a word of a new bitmap, and the number of this iteration's bit in it.
func (g *generator) bitOfIteration(buffer ir.Value, word ir.Type) (address, number ir.Value) {
	bit, most := g.counter(pick(g, 0, 0, 8, g.IntN(70)), 1)
	address = g.elementAt(buffer, word, most/word.Bits()+1, g.quotient(bit, word.Bits()))
	return address, g.b.Resize(ir.ZExt, word, g.remainder(bit, word.Bits()))
}

// readBitmap runs a statement if this iteration's bit is set.
func (g *generator) readBitmap() {
	b, t := &g.b, pick(g, ir.I8, ir.I8, ir.I32, ir.I64)
	address, number := g.bitOfIteration(g.source(), t)
	word := g.loadAt(t, address)
	bit := pick(g,
		b.ApplyInt(ir.And, b.Apply(ir.LShr, word, number), 1),
		b.Apply(ir.And, word, b.Apply(ir.Shl, b.Int(t, 1), number)))
	g.when(b.CmpInt(pick(g, ir.EQ, ir.NE), bit, 0), pick(g, g.accumulate, g.assign), nil)
}

// writeBitmap changes this iteration's bit of a bitmap, or of a word.
func (g *generator) writeBitmap() {
	b, t := &g.b, pick(g, ir.I8, ir.I8, ir.I32, ir.I64)
	cond, one := g.condition(), b.Int(t, 1)
	if g.oneIn(3) {
		word, last := g.result(g.constant(t)), b.Int(ir.I64, int64(t.Bits()-1))
		number := b.Cast(ir.Trunc, t, pick(g, g.kernel.i, b.Apply(ir.Sub, last, g.kernel.i)))
		cond = b.Apply(ir.And, cond, b.Cmp(ir.ULE, g.kernel.i, last))
		bit := b.Select(cond, b.Apply(ir.Shl, one, number), b.Zero(t))
		g.set(word, b.Apply(pick(g, ir.Or, ir.Xor, ir.Add), g.get(word), bit))
		return
	}
	address, number := g.bitOfIteration(g.out, t)
	edit := func() {
		old, bit := g.loadAt(t, address), b.Apply(ir.Shl, one, number)
		ifSet, cleared := b.Apply(ir.Shl, b.Cast(ir.ZExt, t, cond), number), b.Apply(ir.And, old, b.Not(bit))
		g.storeAt(address, pick(g, b.Apply(ir.Or, old, ifSet), b.Apply(ir.Xor, old, ifSet), cleared,
			b.Apply(ir.Or, cleared, ifSet), b.Select(cond, b.Apply(ir.Or, old, bit), cleared)))
	}
	if g.oneIn(2) {
		edit()
		return
	}
	g.when(g.condition(), edit, nil)
}
