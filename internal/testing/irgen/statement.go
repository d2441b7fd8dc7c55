package irgen

import "github.com/weft/weft/internal/ir"

// loopStatement emits one thing that a loop over arrays does.
func (g *generator) loopStatement() {
	if g.oneIn(3) {
		pick(g, g.throughChoice, g.repeatElements, g.repeatKey, g.lookUp, g.readBitmap, g.writeBitmap, g.updateCell,
			g.hash, g.skipNaNs, g.scramble, g.appendRecords, g.partition, g.iterate)()
		return
	}
	pick(g, g.assign, g.assign, g.assign, g.shift, g.accumulate, g.accumulate, g.conditional, g.conditional,
		g.remember, g.choose, g.filter, g.search, g.convolve)()
}

func (g *generator) storeAt(address, x ir.Value) { g.b.Store(address, x, g.b.Type(x).Bytes()) }

func (g *generator) emitValue(x ir.Value) { g.storeAt(g.records(g.out, g.b.Type(x))[0], x) }

func (g *generator) assign() {
	t := g.anyType()
	if g.oneIn(12) {
		g.storeAt(g.indexed(g.out, t), g.computed(t))
		return
	}
	for _, address := range g.records(g.out, t) {
		if g.oneIn(4) {
			g.pool = append(g.pool, g.loadAt(t, address))
		}
		g.storeAt(address, g.computed(t))
	}
}

// shift stores near where it loads.
func (g *generator) shift() {
	const reach = 20
	b, t := &g.b, g.anyType()
	base := g.array(g.out, t, g.kernel.trips+reach)
	near := func() ir.Value {
		return b.PtrAdd(base, b.Apply(ir.Add, g.kernel.i, g.maybeHidden(ir.I64, g.IntN(pick(g, 3, reach)))), uint64(t.Bytes()), ir.InBounds)
	}
	g.pool = append(g.pool, g.loadAt(t, near()))
	if g.storeAt(near(), g.computed(t)); g.oneIn(3) {
		g.emitValue(g.loadAt(t, near()))
	}
}

// when runs then if a condition holds, and otherwise, which may be nil, if not.
func (g *generator) when(cond ir.Value, then, otherwise func()) {
	b := &g.b
	yes, no, end := b.NewBlock(), b.NewBlock(), b.NewBlock()
	b.Branch(cond, 0, yes, no)
	for i, arm := range [...]func(){then, otherwise} {
		if b.Block = yes + ir.Block(i); arm != nil {
			g.scoped(arm)
		}
		b.Jump(end)
	}
	b.Block = end
}

func (g *generator) conditional() {
	switch t := g.anyType(); {
	case g.depth >= 2:
		g.assign()
	case g.oneIn(4):
		address := g.records(g.out, t)[0]
		arm := func() { g.storeAt(address, g.computed(t)) }
		g.when(g.condition(), arm, arm)
	default:
		g.depth++
		g.when(g.condition(), g.loopStatement, pick(g, nil, g.loopStatement))
		g.depth--
	}
}

// accumulate is a reduction, or if each step is stored a scan.
func (g *generator) accumulate() {
	b, t := &g.b, g.anyType()
	if t.IsFloat() {
		sum := g.result(b.Float(t, 1))
		op, term := pick(g, ir.FAdd, ir.FSub, ir.MaxNum, ir.Minimum), pick(g, b.Float(t, 2), ir.None, ir.None)
		if term == ir.None {
			term = g.exact(t)
		}
		if g.set(sum, b.ApplyFlags(op, ir.Reassoc, g.get(sum), term)); g.oneIn(4) {
			g.emitValue(g.get(sum))
		}
		return
	}
	sum := g.result(g.constant(t))
	var term ir.Value
	op := pick(g, ir.Add, ir.Add, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	if g.oneIn(5) {
		term = b.Cast(pick(g, ir.ZExt, ir.SExt), t, g.condition())
	} else {
		term = g.computed(t)
	}
	before := g.get(sum)
	if g.set(sum, b.Apply(op, before, term)); g.oneIn(4) {
		g.emitValue(pick(g, before, g.get(sum)))
	}
}

// remember uses a value of the iteration before.
func (g *generator) remember() {
	t := g.anyType()
	last := g.result(g.b.Zero(t))
	g.pool = append(g.pool, g.get(last))
	if g.oneIn(3) {
		g.emitValue(g.get(last))
	}
	g.scoped(func() { g.set(last, g.element(t)) })
	g.assign()
}

// choose finds the last match, or the place of an extreme.
func (g *generator) choose() {
	b, t := &g.b, g.anyType()
	var cond ir.Value
	at := g.result(b.Int(ir.I64, -1))
	updates := []func(){func() { g.set(at, pick(g, g.kernel.i, g.kernel.i, b.Int(ir.I64, 5))) }}
	if g.oneIn(3) {
		cond = g.condition()
	} else {
		key, x := g.result(g.constant(t)), g.computed(t)
		pred := pick(g, ir.SLT, ir.SLE, ir.UGT, ir.UGE)
		if t.IsFloat() {
			pred = pick(g, ir.FOLT, ir.FOLE, ir.FOGT, ir.FOGE, ir.FULT)
		}
		cond, updates = b.Cmp(pred, x, g.get(key)), append(updates, func() { g.set(key, x) })
	}
	if g.oneIn(3) {
		other := g.anyType()
		companion, x := g.result(b.Zero(other)), g.computed(other)
		updates = append(updates, func() { g.set(companion, x) })
	}
	g.when(cond, func() {
		for _, update := range updates {
			update()
		}
	}, nil)
}

// filter appends or consumes elements under a condition.
func (g *generator) filter() {
	b, t := &g.b, g.anyType()
	count := g.result(b.Zero(pick(g, ir.I32, ir.I64)))
	if g.oneIn(4) {
		g.filterInPlace(t, count)
		return
	}
	next := func(buffer ir.Value) ir.Value {
		g.maybeCheck(g.get(count), g.kernel.trips)
		return b.PtrAdd(g.array(buffer, t, g.kernel.trips), b.Resize(ir.SExt, ir.I64, g.get(count)), uint64(t.Bytes()), ir.InBounds)
	}
	g.when(g.condition(), func() {
		if g.oneIn(3) {
			g.emitValue(g.loadAt(t, next(g.in)))
		} else {
			g.storeAt(next(g.out), g.computed(t))
		}
		g.set(count, b.ApplyFlags(ir.Add, ir.NSW, g.get(count), b.Int(count.t, 1)))
	}, nil)
}

// filterInPlace appends near the start of the array that it reads.
func (g *generator) filterInPlace(t ir.Type, count variable) {
	const reach = 3
	b, array := &g.b, g.array(g.out, t, g.kernel.trips+reach)
	near := func(index ir.Value) ir.Value {
		start := g.inEntry(func() ir.Value {
			return b.PtrAdd(array, g.maybeHidden(ir.I64, g.IntN(reach)), uint64(t.Bytes()), ir.InBounds)
		})
		return b.PtrAdd(start, b.Resize(ir.SExt, ir.I64, index), uint64(t.Bytes()), ir.InBounds)
	}
	x := g.loadAt(t, near(g.kernel.i))
	g.when(g.condition(), func() {
		g.storeAt(near(g.get(count)), x)
		g.set(count, b.ApplyFlags(ir.Add, ir.NSW, g.get(count), b.Int(count.t, 1)))
	}, nil)
}

// maybeCheck may leave the loop unless an index is below a limit, which is mostly the length that it needs.
func (g *generator) maybeCheck(index ir.Value, length int) ir.Value {
	if b := &g.b; g.oneIn(2) {
		on := b.NewBlock()
		limit := g.hidden(b.Type(index), pick(g, length, length, max(0, length-1), g.IntN(length+1)))
		b.Branch(b.Cmp(ir.ULT, index, limit), 0, on, g.kernel.exit)
		b.Block = on
	}
	return index
}

// search leaves the loop early: at a count, or at an element which may be the last that is mapped.
func (g *generator) search() {
	b, k, t := &g.b, g.kernel, pick(g, ir.I8, ir.I16, ir.I32, ir.I64)
	length := 1 + g.IntN(k.trips+1)
	var cond ir.Value
	switch {
	case g.oneIn(4):
		cond = b.Cmp(ir.UGE, k.i, g.hidden(ir.I64, length))
	case g.depth > 0 || g.oneIn(3):
		cond = b.CmpInt(ir.EQ, b.ApplyInt(ir.And, g.element(t), 0x3E), 2)
	default:
		last := pick(g, arrayBytes, arrayBytes, arrayBytes/2+length/2*t.Bytes()) - t.Bytes()
		text := g.inEntry(func() ir.Value { return b.PtrAdd(g.in, g.hidden(ir.I64, last-(length-1)*t.Bytes()), 1, ir.InBounds) })
		var key uint64
		for i := range t.Bytes() {
			key |= uint64(g.program.In[last+i]) << (8 * i)
		}
		cond = b.Cmp(ir.EQ, g.loadAt(t, b.PtrAdd(text, k.i, uint64(t.Bytes()), ir.InBounds)), b.Const(t, key))
	}
	found := g.result(b.Int(ir.I64, -1))
	out, on := b.NewBlock(), b.NewBlock()
	b.Branch(cond, 0, out, on)
	b.Block = out
	g.set(found, k.i)
	b.Jump(k.exit)
	b.Block = on
}

// convolve runs an inner loop whose order matters.
func (g *generator) convolve() {
	b, t, taps := &g.b, g.anyType(), g.IntN(6)
	stride := pick(g, 1, 1, g.kernel.trips)
	signal, weights := g.array(g.in, t, g.kernel.trips+taps*stride), g.array(g.in, t, taps)
	sum, step := g.newVariable(b.Zero(t)), g.maybeHidden(ir.I64, stride)
	g.set(sum, g.value(t))
	g.countedLoop(taps, b.NewBlock(), func(j ir.Value) {
		if g.oneIn(4) {
			j = b.Apply(ir.Sub, b.Int(ir.I64, int64(taps-1)), j)
		}
		at := g.maybeCheck(b.Apply(ir.Add, g.kernel.i, b.Apply(ir.Mul, j, step)), g.kernel.trips+max(0, taps-1)*stride)
		x := g.loadAt(t, b.PtrAdd(signal, at, uint64(t.Bytes()), ir.InBounds))
		h := g.loadAt(t, b.PtrAdd(weights, j, uint64(t.Bytes()), ir.InBounds))
		if t.IsFloat() {
			g.set(sum, b.Apply(ir.FAdd, b.Apply(ir.FMul, x, h), g.get(sum)))
		} else {
			g.set(sum, b.Apply(ir.Add, b.Apply(ir.Mul, g.get(sum), h), x))
		}
	})
	g.emitValue(g.settled(g.get(sum)))
}
