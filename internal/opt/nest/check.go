package nest

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// check writes the tests before a tiled nest, which go to another block if they fail. That of its size comes early,
// so that a small nest loses least.
func (e *emitter) check(failed ir.Block) {
	e.isChecking = true
	defer func() { e.isChecking = false }()
	require := func(cond ir.Value) {
		if !e.IsOnes(cond) {
			onward := e.newBlock()
			e.Branch(e.Apply(ir.Freeze, cond), 0, onward, failed)
			e.Block = onward
		}
	}
	for _, guard := range e.Guards {
		require(e.value(guard, point{}))
	}
	require(e.isWorthwhile())
	require(e.holdFor(0))
	// Rows are checked one at a time, since what one check loads may be valid only after another.
	for _, l := range e.Loops {
		if e.hasConditionsFor(l.Counter.Set()) {
			e.eachRow(l, func() {
				for _, fact := range e.Facts {
					if e.VariesOf(fact.X) == l.Counter.Set() {
						require(e.isWithin(e.wide(fact.X), fact.Bits))
					}
				}
				require(e.areApart(l.Counter.Set()))
			})
		}
	}
}

func (e *emitter) wide(p affine.Poly) ir.Value { return e.poly(p, point{}, ir.I64) }

func (e *emitter) isWithin(x ir.Value, bits int) ir.Value { return e.CmpInt(ir.ULT, x, 1<<bits) }

// holdFor returns whether the facts and separations hold that depend on just some counters.
func (e *emitter) holdFor(counters affine.Set) ir.Value {
	var united [64]ir.Value // by bits: a number that is in that range only if all of them are
	for _, fact := range e.Facts {
		if e.VariesOf(fact.X) != counters {
			continue
		}
		x := e.wide(fact.X)
		if united[fact.Bits] != ir.None {
			x = e.Apply(ir.Or, x, united[fact.Bits])
		}
		united[fact.Bits] = x
	}
	holds := e.areApart(counters)
	for bits, x := range united {
		if x != ir.None {
			holds = e.Apply(ir.And, holds, e.isWithin(x, bits))
		}
	}
	return holds
}

func (p *plan) countersOf(s affine.Separation) affine.Set {
	return p.VariesOf(s[0].Start) | p.VariesOf(s[0].End) | p.VariesOf(s[1].Start) | p.VariesOf(s[1].End)
}

// areApart returns whether the separations hold that depend on just some counters. Two extents lie apart if neither
// starts within the other, which is right even where addresses wrap.
func (e *emitter) areApart(counters affine.Set) ir.Value {
	holds := e.Bool(true)
	for _, s := range e.Separations {
		if e.countersOf(s) != counters {
			continue
		}
		for i, extent := range s {
			distance := e.Resize(ir.ZExt, ir.I64, e.invariant(s[1-i].Start.Minus(extent.Start)))
			holds = e.Apply(ir.And, holds, e.Cmp(ir.UGE, distance, e.wide(extent.End.Minus(extent.Start))))
		}
	}
	return holds
}

func (p *plan) hasConditionsFor(counters affine.Set) bool {
	for _, fact := range p.Facts {
		if p.VariesOf(fact.X) == counters {
			return true
		}
	}
	for _, s := range p.Separations {
		if p.countersOf(s) == counters {
			return true
		}
	}
	return false
}

// eachRow runs body for each value of a loop's counter.
func (e *emitter) eachRow(l *affine.Loop, body func()) {
	e.count(e.number(0), e.invariant(l.Trips), e.number(1), 0, func(i ir.Value) {
		e.counters[l.Counter], e.rowAt, e.columnAt = i, []ir.Value{i}, []ir.Value{i}
		e.within(body)
	})
}

// isWorthwhile returns whether the nest is large enough for its tiles, and for them to be faster.
func (e *emitter) isWorthwhile() ir.Value {
	holds := e.Bool(true)
	for _, least := range e.minimums() {
		holds = e.Apply(ir.And, holds, e.CmpInt(ir.SGE, e.wide(least.count), least.n))
	}
	work := e.Apply(ir.Mul, e.runsOf(e.hot), e.Apply(ir.Mul, e.capped(e.rowCount()), e.capped(e.columnCount())))
	holds = e.Apply(ir.And, holds, e.CmpInt(ir.SGE, work, e.leastWork()))
	if e.tiler.opts.Pauses != nil && !e.blocksGoOutside() {
		rows := e.Apply(ir.SMin, e.wide(e.rowCount()), e.Int(ir.I64, int64(e.blocks.rowsInScratch)))
		holds = e.Apply(ir.And, holds, e.CmpInt(ir.SLE, e.cyclesOfStrip(rows), 4*pauseCycles))
	}
	return holds
}

// capped returns a count, or a smaller one that is still large, so that products of a few cannot overflow.
func (e *emitter) capped(count affine.Poly) ir.Value {
	const large = 1 << 12
	return e.ApplyInt(ir.UMin, e.wide(count), large)
}

// runsOf returns about how often the body of a loop runs in one cell at most, up to a large number.
func (e *emitter) runsOf(l *affine.Loop) ir.Value {
	const large = 1 << 30
	runs := e.Int(ir.I64, 1)
	for ; l != nil; l = l.Parent {
		runs = e.ApplyInt(ir.UMin, e.Apply(ir.Mul, runs, e.ApplyInt(ir.UMin, e.mostOf(l.Trips), large)), large)
	}
	return runs
}

// mostOf returns the greatest value of a count.
func (e *emitter) mostOf(count affine.Poly) ir.Value {
	for count.Counters() != 0 {
		counter := count.Counters().Last()
		stride, rest := count.Split(counter)
		if count = rest; stride.ConstantTerm() > 0 {
			count = rest.Plus(stride.Times(e.LoopOf(counter).Trips.PlusInt(-1)))
		}
	}
	return e.wide(count)
}
