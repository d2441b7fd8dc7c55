package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// phaseState is what the carried values were when the vectors of the current width took them over.
type phaseState struct {
	opened  ir.Value   // the iteration
	scalars []ir.Value // by number of the carried value
	masked  bool       // the last vector may be partly filled
}

// condition returns the mask and the amount of a term that is an invariant under a mask and else zero, or None.
func (p *plan) condition(term ir.Value) (mask, amount ir.Value) {
	switch op := p.Op(term); {
	case p.isInvariant(term):
	case op == ir.ZExt && p.Type(p.Arg(term, 0)).IsBool():
		return p.Arg(term, 0), p.Int(p.Type(term), 1)
	case op == ir.SExt && p.Type(p.Arg(term, 0)).IsBool():
		return p.Arg(term, 0), p.Int(p.Type(term), -1)
	case op == ir.Select && p.isInvariant(p.Arg(term, 1)) && p.IsZero(p.Arg(term, 2)):
		return p.Args2(term)
	}
	return ir.None, ir.None
}

// countsCondition reports whether a carried value adds an invariant whenever a condition holds.
func (p *plan) countsCondition(c *carried) bool {
	mask, _ := p.condition(p.term(c))
	return c.kind == summed && mask != ir.None
}

// sourceBits returns the width of the lanes that a term of a sum is extended from.
func (p *plan) sourceBits(term ir.Value) int {
	switch op := p.Op(term); {
	case op == ir.Const:
		return 0
	case op == ir.Mul:
		return max(p.sourceBits(p.Arg(term, 0)), p.sourceBits(p.Arg(term, 1)))
	case !isExtension(op):
		return p.Type(term).Bits()
	case p.Type(p.Arg(term, 0)).IsBool():
		return p.maskBits(p.Arg(term, 0))
	}
	return p.Type(p.Arg(term, 0)).Bits()
}

// accumulator returns a vector that a reduction can start from.
func (w *widener) accumulator(c *carried) ir.Value {
	start := w.scalars[c.number]
	t := w.typeOf(w.Type(start))
	switch {
	case c.kind == summed && w.variant&byCount != 0 && w.p.countsCondition(c):
		return w.Zero(t.Elem()) // a scalar, which takes the count of each mask
	case c.kind == summed:
		// Narrow terms are summed in as many bytes as they fill.
		from, to := w.p.sourceBits(w.p.term(c)), t.ElemBits()
		if from >= 8 && from < to && ir.IsPow2(from) && ir.IsPow2(to) {
			t = t.WithLanes(max(min(2, t.Lanes()), t.Lanes()*from/to))
		}
	case isIdempotent(c.op):
		return w.splat(start)
	}
	return c.identity(w.Func, t)
}

// isSeparable reports whether each part of an interleaved body can have a value of its own.
func (c *carried) isSeparable() bool { return c.kind == reduced || c.kind == summed }

// merge combines two partial results of a reduction.
func (w *widener) merge(c *carried, x, y ir.Value) ir.Value {
	if !w.Type(x).IsFloat() {
		return w.Apply(c.op, x, y)
	}
	return w.ApplyFlags(c.op, c.flags, x, y)
}

// open returns the state of the carried values in vectors. It is None for one that a selection's stamp will tell.
func (w *widener) open() []ir.Value {
	state := make([]ir.Value, len(w.p.carried))
	for i, c := range w.p.carried {
		switch {
		case c.isSeparable():
			state[i] = w.accumulator(c)
		case c.staysScalar():
			state[i] = w.scalars[i]
		case c.kind == polynomial:
			state[i] = w.openPolynomial(w.scalars[i])
		case c.isStamp():
			state[i] = w.splat(w.outside(c.start))
		case c.kind != selected || !w.p.isInvariant(w.p.term(c)):
			state[i] = w.splat(w.scalars[i])
		}
	}
	return state
}

// close returns the carried values as the scalar loop has them at iteration i.
func (w *widener) close(state []ir.Value, i ir.Value) []ir.Value {
	scalars := slices.Clone(w.scalars)
	for n, c := range w.p.carried {
		switch x := state[n]; c.kind {
		case reduced, summed:
			scalars[n] = w.closeReduction(c, x)
		case previous:
			scalars[n] = w.Make(ir.ExtractLane, w.Type(x).Elem(), x, w.lastLane(i))
		case running:
			scalars[n] = w.Extract(x, 0)
		case polynomial:
			scalars[n] = w.closePolynomial(c, x, i)
		case cursor, bitsInTurn, serial:
			scalars[n] = x
		}
	}
	for _, s := range w.p.selections {
		w.closeSelection(s, state, scalars)
	}
	for _, c := range w.p.cells {
		w.closeCell(c, scalars, i)
	}
	return scalars
}

// lastLane returns the lane that ran the iteration before i.
func (w *widener) lastLane(i ir.Value) ir.Value {
	lane := w.ApplyInt(ir.Add, w.lanes(w.p.index, 1), -1)
	if w.masked { // (i - opened - 1) modulo the lanes
		return w.Apply(ir.And, w.Apply(ir.Add, i, w.Not(w.opened)), lane)
	}
	return lane
}

// closeReduction combines the partial results of a reduction with the value that it had before them.
func (w *widener) closeReduction(c *carried, partial ir.Value) ir.Value {
	switch t := w.Type(partial); {
	case t.IsFloat():
		partial = w.Reduce(c.op, c.flags|ir.Reassoc, partial)
	case t.IsVector():
		partial = w.Reduce(c.op, 0, partial)
	}
	if isIdempotent(c.op) { // every lane started from that value
		return partial
	}
	return w.merge(c, partial, w.scalars[c.number])
}

// incoming returns a carried value at the start of the iterations of this part.
func (w *widener) incoming(phi ir.Value, c *carried) ir.Value {
	before := w.state[c.number]
	if c.kind != previous && c.kind != running {
		return before
	}
	// Each lane has what the lane before it hands on, and the first what the vector before did.
	const lastLane = 1<<64 - 1
	next := w.vector(w.p.Arg(phi, 0))
	return w.Emit(ir.Inst{Op: ir.Splice, Type: w.Type(before), Aux: lastLane}, before, next)
}

// outgoing returns the state of a carried value after this part. An idle lane leaves it as it was.
func (w *widener) outgoing(c *carried, term ir.Value) ir.Value {
	before := w.state[c.number]
	switch c.kind {
	case summed:
		return w.add(before, term)
	case previous:
		return w.vector(term)
	case running:
		return w.scanned[c.number]
	case polynomial:
		return w.stepPolynomial(c, before, term)
	case bitsInTurn:
		return w.addBits(c, before, term)
	case cursor:
		count := w.Make(ir.CountSet, w.Type(before).AsInt(), w.gated(term))
		if w.Type(before).IsPtr() {
			return w.advance(before, count, w.Int(w.Type(count), c.step))
		}
		return w.Apply(ir.Add, before, w.ApplyInt(ir.Mul, count, c.step))
	}
	if before == ir.None {
		return ir.None
	}
	return w.ifActive(w.vector(term), before)
}

// add adds a term to the accumulator of an integer sum.
func (w *widener) add(sum, term ir.Value) ir.Value {
	t := w.Type(sum)
	switch mask, amount := w.p.condition(term); {
	case !t.IsVector():
		count := w.Resize(ir.ZExt, t, w.Make(ir.CountSet, w.p.index, w.gated(mask)))
		return w.Apply(ir.Add, sum, w.Apply(ir.Mul, count, w.outside(amount)))
	case t.Lanes() < w.shape.Lanes():
		return w.Apply(ir.PartialAdd, sum, w.zeroIfIdle(term))
	case mask != ir.None && w.p.IsUint(amount, 1): // a lane of a mask that is set is -1
		return w.Apply(ir.Sub, sum, w.Cast(ir.SExt, t, w.gated(mask)))
	}
	return w.Apply(ir.Add, sum, w.zeroIfIdle(term))
}

// zeroIfIdle clears the lanes of a term that are not active, while they are still narrow.
func (w *widener) zeroIfIdle(term ir.Value) ir.Value {
	x := w.vector(term)
	switch op := w.p.Op(term); {
	case w.active == ir.None:
		return x
	case w.p.isInvariant(term):
	case isExtension(op):
		return w.Cast(op, w.Type(x), w.zeroIfIdle(w.p.Arg(term, 0)))
	case w.p.isWideningProductOfLoad(term): // one factor of zero is enough
		return w.Apply(op, w.zeroIfIdle(w.p.Arg(term, 0)), w.vector(w.p.Arg(term, 1)))
	case w.p.is(term, loaded) && w.Op(x) == ir.MaskedLoad && w.Arg(x, 1) == w.active: // they are zero
		return x
	case w.p.Type(term).IsBool():
		return w.gated(term)
	}
	return w.Select(w.active, x, w.Zero(w.Type(x)))
}

// isWideningProductOfLoad reports whether a term is a product of extensions, the first of them of a load.
func (p *plan) isWideningProductOfLoad(term ir.Value) bool {
	widens := p.Op(term) == ir.Mul && p.sourceBits(term) < p.Type(term).Bits()
	return widens && isExtension(p.Op(p.Arg(term, 0))) && p.is(p.Arg(p.Arg(term, 0), 0), loaded)
}

// scan combines each lane with those before it, in as many steps as the lane number has bits. Within 16 bytes
// a step shifts the lanes, and beyond them it spreads the last lane of each lower half over the upper one.
//
//	a b c d     =>     a ab bc cd     =>     a ab abc abcd
//
// In a linear recurrence, what comes from earlier lanes is first multiplied by the factors of those in between.
func (w *widener) scan(c *carried, operands []ir.Value) ir.Value {
	t := w.typeOf(w.p.Type(c.phi))
	n, neutral, one := t.Lanes(), c.identity(w.Func, t), w.Int(t.AsInt(), 1)
	x, factors := w.ifActive(w.vector(operands[0]), neutral), ir.None
	if len(operands) > 1 {
		factors = w.ifActive(w.vector(operands[1]), one)
	}
	follow := func(earlier, x, factors ir.Value) ir.Value {
		if factors != ir.None {
			earlier = w.Apply(ir.Mul, earlier, factors)
		}
		return w.merge(c, x, earlier)
	}
	for reach := 1; reach < n; reach *= 2 {
		x = follow(w.lanesBefore(x, neutral, reach), x, factors)
		if factors != ir.None {
			factors = w.Apply(ir.Mul, factors, w.lanesBefore(factors, one, reach))
		}
	}
	lastLane := func(x ir.Value) ir.Value {
		if x == ir.None {
			return x
		}
		return w.ShuffleBy(x, ir.None, n, func(int) int { return n - 1 })
	}
	// The next state does not wait for a shuffle of this one.
	before := w.state[c.number]
	w.scanned[c.number] = follow(before, lastLane(x), lastLane(factors))
	return follow(before, x, factors)
}

// lanesBefore returns what each lane takes in the step of a scan that has some reach.
func (w *widener) lanesBefore(x, neutral ir.Value, reach int) ir.Value {
	n, run := w.Type(x).Lanes(), max(1, 128/w.Type(x).ElemBits())
	return w.ShuffleBy(x, neutral, n, func(i int) int {
		switch {
		case reach < run && i%run >= reach:
			return i - reach
		case reach >= run && i&reach != 0:
			return i&-reach - 1
		}
		return n + i
	})
}
