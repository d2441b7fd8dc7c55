package legalize

import "github.com/weft/weft/internal/ir"

// lookup does a Lookup. The target is asked once the result fits a register, and may take a table that does not.
func (l *Legalizer) lookup(v ir.Value) ir.Value {
	table, indices := l.Args2(v)
	t, shape := l.Type(v), l.shapeOf(l.Type(v))
	switch {
	case l.Op(indices).IsConst():
		return l.lookupConstant(table, indices)
	case !l.target.Info().LooksUpBytes || shape != held && shape != halved || l.Type(table).Lanes() == 1:
		return l.lookupByLanes(table, indices)
	case shape == halved:
		l.note(Split, t)
		low, high := l.Halves(indices)
		return l.Concat(l.Like(v, t.Halved(), table, low), l.Like(v, t.Halved(), table, high))
	}
	with := l.target.Lower(&l.Builder, v)
	if with != ir.None {
		l.note(Custom, t)
		return with
	}
	l.note(Expand, t)
	// Only wide registers have lookups of wide lanes, which half of the table might then suit.
	const mostBytes = 256
	mayHalve := l.target.Info().VectorBits > 8*wholeRegisterBytes && !l.holds(l.Type(table))
	if t.Elem() != ir.I8 && !mayHalve && l.Type(table).Bytes() <= mostBytes {
		return l.lookupBytes(table, indices)
	}
	return l.lookupInHalves(table, indices)
}

// lookupConstant is a shuffle.
func (l *Legalizer) lookupConstant(table, indices ir.Value) ir.Value {
	return l.permute(l.Type(indices), func(i int) (ir.Value, int) {
		index, _ := l.Uint(l.ConstLane(indices, i))
		return table, int(index % uint64(l.Type(table).Lanes()))
	})
}

// lookupByLanes loads each lane from a copy of the table. An index wraps, so that it stays in that copy.
func (l *Legalizer) lookupByLanes(table, indices ir.Value) ir.Value {
	t := l.Type(table)
	l.note(Scalarize, l.Type(indices))
	slot := l.slotFor(t)
	l.Store(slot, table, 1)
	return l.build(l.Type(indices), func(i int) ir.Value {
		index := l.ApplyInt(ir.And, l.Resize(ir.ZExt, l.pointer, l.Extract(indices, i)), int64(t.Lanes()-1))
		return l.Load(t.Elem(), l.PtrAdd(slot, index, uint64(t.Elem().Bytes()), 0), 1)
	})
}

// lookupBytes looks up each byte of a wider lane by itself.
//
//	words {3, 0}    =>    bytes {6, 7, 0, 1}
func (l *Legalizer) lookupBytes(table, indices ir.Value) ir.Value {
	t := l.Type(indices)
	size := t.Elem().Bytes()
	starts := l.Regroup(ir.I8, l.ApplyInt(ir.Shl, indices, int64(ir.Log2(size))))
	starts = l.ShuffleBy(starts, ir.None, t.Bytes(), func(i int) int { return i - i%size })
	bytes := l.Apply(ir.Or, starts, l.ConstLanes(l.Type(starts), func(i int) uint64 { return uint64(i % size) }))
	return l.Bitcast(t, l.Make(ir.Lookup, l.Type(bytes), l.Regroup(ir.I8, table), bytes))
}

// lookupInHalves looks in both halves of the table, and lets the top bit of each index choose.
func (l *Legalizer) lookupInHalves(table, indices ir.Value) ir.Value {
	t := l.Type(indices)
	low, high := l.Halves(table)
	half := int64(l.Type(low).Lanes())
	within := l.ApplyInt(ir.And, indices, half-1)
	inLow := l.CmpInt(ir.EQ, l.ApplyInt(ir.And, indices, half), 0)
	return l.Select(inLow, l.Make(ir.Lookup, t, low, within), l.Make(ir.Lookup, t, high, within))
}
