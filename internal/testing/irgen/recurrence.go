package irgen

import "github.com/weft/weft/internal/ir"

// This file has the statements of a loop that need the iteration before in ways that are no plain reduction.

func (g *generator) anyInteger() ir.Type { return pick(g, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64) }

// updateCell keeps a reduction in memory, or copies one there in each iteration.
func (g *generator) updateCell() {
	b, t := &g.b, g.anyInteger()
	cell, op := g.array(g.out, t, 1), pick(g, ir.Add, ir.Add, ir.Sub, ir.Xor, ir.SMax, ir.Mul)
	term := g.computed(t)
	switch g.IntN(4) {
	case 0:
		sum := g.result(g.constant(t))
		g.set(sum, b.Apply(op, g.get(sum), term))
		g.storeAt(cell, g.get(sum))
	case 1:
		g.when(b.Cmp(ir.SGT, term, g.loadAt(t, cell)), func() { g.storeAt(cell, term) }, nil)
	default:
		g.storeAt(cell, b.Apply(op, g.loadAt(t, cell), term))
	}
}

// hash is a linear recurrence, whose steps may be stored.
func (g *generator) hash() {
	b, t := &g.b, g.anyInteger()
	h := g.result(g.constant(t))
	old := g.get(h)
	scaled := pick(g,
		b.Apply(ir.Mul, old, g.maybeHidden(t, pick(g, 31, 33, -5, 2))),
		b.Apply(ir.Add, b.ApplyInt(ir.Shl, old, 5), old),
		b.Apply(ir.Mul, g.value(t), old),
		b.Select(g.condition(), old, b.Zero(t)))
	g.set(h, b.Apply(pick(g, ir.Add, ir.Add, ir.Sub), scaled, g.computed(t)))
	if g.oneIn(3) {
		g.emitValue(pick(g, old, g.get(h)))
	}
}

// skipNaNs is a minimum or a maximum with no flags.
func (g *generator) skipNaNs() {
	b, t := &g.b, pick(g, ir.Float, ir.Double)
	best, x := g.result(b.Float(t, 1)), g.computed(t)
	if g.oneIn(2) {
		g.set(best, b.Apply(pick(g, ir.MinNum, ir.MaxNum), g.get(best), x))
		return
	}
	g.when(g.condition(), func() {
		g.when(b.Cmp(pick(g, ir.FOLT, ir.FOGE), x, g.get(best)), func() { g.set(best, x) }, nil)
	}, nil)
}

// scramble is a recurrence that no vector can compute, through a value, two values or a table.
func (g *generator) scramble() {
	b, t := &g.b, g.anyInteger()
	mix := func(x ir.Value) ir.Value { return b.Apply(ir.Xor, b.Apply(ir.Mul, x, x), g.computed(t)) }
	if g.oneIn(4) {
		address := g.indexed(g.out, t)
		g.storeAt(address, mix(g.loadAt(t, address)))
		return
	}
	first, second := g.result(g.constant(t)), g.result(g.constant(t))
	x := g.get(first)
	if g.oneIn(2) {
		g.set(first, g.get(second))
		g.set(second, mix(x))
	} else {
		g.set(first, mix(x))
	}
	g.emitValue(pick(g, x, b.Apply(ir.Add, x, g.value(t))))
}

// appendRecords appends or consumes records of some fields. An append may store whether it advances or not.
func (g *generator) appendRecords() {
	b, t, fields := &g.b, g.anyType(), pick(g, 1, 1, 2, 2, 3)
	count, cond := g.result(b.Zero(pick(g, ir.I32, ir.I64))), g.condition()
	isLoad := g.oneIn(4)
	array := g.array(map[bool]ir.Value{true: g.in, false: g.out}[isLoad], t, fields*g.kernel.trips)
	access := func() {
		record := b.PtrAdd(array, b.Resize(ir.SExt, ir.I64, g.get(count)), uint64(t.Bytes()), ir.InBounds)
		for _, field := range g.Perm(fields) {
			if address := b.Offset(record, int64(field*t.Bytes())); isLoad {
				g.emitValue(g.loadAt(t, address))
			} else {
				g.storeAt(address, g.computed(t))
			}
		}
	}
	if !isLoad && g.oneIn(2) {
		access()
	} else {
		g.when(cond, access, nil)
	}
	step := b.ApplyInt(ir.Mul, b.Cast(ir.ZExt, count.t, cond), int64(fields))
	g.set(count, b.ApplyFlags(ir.Add, pick(g, ir.NSW, 0), g.get(count), step))
}

// partition appends to one of two places, of which the second may fill the same array from its end.
func (g *generator) partition() {
	b, t, trips := &g.b, g.anyType(), g.kernel.trips
	x, cond, counter := g.computed(t), g.condition(), pick(g, ir.I32, ir.I64)
	front, step := g.array(g.out, t, trips), pick(g, 1, -1)
	back, low, high := front, g.result(b.Zero(counter)), g.result(g.maybeHidden(counter, trips-1))
	if step > 0 {
		back, high = g.array(g.out, t, trips), g.result(b.Zero(counter))
	}
	at := func(array, index ir.Value) ir.Value {
		return b.PtrAdd(array, b.Resize(ir.SExt, ir.I64, index), uint64(t.Bytes()), ir.InBounds)
	}
	isMerged := g.oneIn(2) // as LLVM leaves it
	if isMerged {
		g.storeAt(at(b.Select(cond, front, back), b.Select(cond, g.get(low), g.get(high))), x)
	}
	arm := func(array ir.Value, position variable, step int) func() {
		return func() {
			if !isMerged {
				g.storeAt(at(array, g.get(position)), x)
			}
			g.set(position, b.ApplyFlags(ir.Add, ir.NSW, g.get(position), b.Int(counter, int64(step))))
		}
	}
	g.when(cond, arm(front, low, 1), arm(back, high, step))
}

// iterate runs an inner loop until a value of its own, or a count that differs by iteration, ends it.
func (g *generator) iterate() {
	const mostSteps = 8
	b, t := &g.b, g.anyInteger()
	v, steps, start := g.newVariable(b.Zero(t)), g.newVariable(b.Zero(ir.I32)), g.computed(t)
	limit, table := g.below(ir.I32, mostSteps), g.array(g.in, t, mostSteps)
	g.set(v, start)
	g.set(steps, b.Zero(ir.I32))
	header, work, exit := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Jump(header)
	b.Block = header
	b.Branch(b.Cmp(ir.ULT, g.get(steps), limit), 0, work, exit)
	b.Block = work
	term := start
	if g.oneIn(2) {
		index := pick(g, b.Cast(ir.ZExt, ir.I64, g.get(steps)), b.Resize(ir.ZExt, ir.I64, b.ApplyInt(ir.And, g.get(v), mostSteps-1)))
		term = g.loadAt(t, b.PtrAdd(table, index, uint64(t.Bytes()), ir.InBounds))
	}
	g.set(v, b.Apply(ir.Add, b.ApplyInt(ir.Mul, g.get(v), 3), term))
	if g.oneIn(2) {
		out, on := b.NewBlock(), b.NewBlock()
		b.Branch(b.CmpInt(ir.EQ, b.ApplyInt(ir.And, g.get(v), 6), 2), 0, out, on)
		b.Block = out
		g.set(v, b.Not(g.get(v)))
		b.Jump(exit)
		b.Block = on
	}
	g.set(steps, b.ApplyInt(ir.Add, g.get(steps), 1))
	b.Jump(header)
	b.Block = exit
	g.emitValue(g.get(pick(g, v, steps)))
}

// inclusiveLoop runs body with the numbers below trips, of which there are some, as rustc writes first..=last.
func (g *generator) inclusiveLoop(trips int, exit ir.Block, body func(i ir.Value)) {
	b, t, first := &g.b, pick(g, ir.I32, ir.I64), pick(g, 0, 3)
	from, last := g.maybeHidden(t, first), g.maybeHidden(t, first+trips-1)
	below, flags := ir.ULT, ir.NUW
	if g.oneIn(2) {
		below, flags = ir.SLT, ir.NSW
	}
	counter, header := g.newVariable(from), b.NewBlock()
	b.Jump(header)
	b.Block = header
	k := g.get(counter)
	g.scoped(func() { body(b.Resize(ir.SExt, ir.I64, b.ApplyFlags(ir.Sub, ir.NSW, k, from))) })
	isDone := b.Cmp(below.Not(), k, last)
	next := b.ApplyFlags(ir.Add, flags, k, b.Cast(ir.ZExt, t, b.Not(isDone)))
	g.set(counter, next)
	b.Branch(b.Select(isDone, b.Bool(true), b.Cmp(below.Swapped(), next, last)), 0, exit, header)
	b.Block = exit
}
