package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// commit puts the vector code ahead of the scalar loop.
//
//	entering                 entering
//	   |                        |
//	 loop        =>          checks ---- fail -------------+
//	   |                        |                          |
//	 exit                    stages ---- some left ----> loop, resumed from where they got to
//	                            |                          |
//	                            +------- all done ------> exit
func (p *plan) commit(l *layout) {
	p.Pos = p.At(p.Terminator(p.loop.Latch)).Pos // the checks belong to the loop as a whole
	entry := p.entryOf(l)
	w := p.newWidener(p.Func, l.variant, func(v ir.Value) ir.Value { return v })
	h := w.openHandover()
	w.resume = func(i ir.Value, scalars []ir.Value) {
		h.feed(w.headerValues(h.phis, i, scalars))
		w.Jump(h.block)
	}
	for _, cond := range [...]ir.Value{entry.enough, entry.passed} {
		p.placeSetup(cond, w.Block)
		if !p.IsOnes(cond) {
			on := p.NewBlock()
			h.feed(h.starts)
			w.Branch(cond, ir.Certain*15/16, on, h.block)
			w.Block = on
		}
	}
	for _, v := range p.setup {
		p.placeSetup(v, w.Block)
	}

	w.least = l.least
	i, scalars := w.run(l.phases, entry.peel, p.total)
	p.Blocks[p.loop.Latch].Hint.IsVectorized = true
	if !p.finishes {
		w.resume(i, scalars)
		return
	}
	if p.IsOnes(entry.passed) && len(p.exits) == 0 {
		p.At(h.phis[0]).Flags |= ir.FewTrips
	}
	values, done := w.headerValues(h.phis, i, scalars), w.Cmp(ir.EQ, i, p.total)
	exit := p.joinResults(h.phis, values)
	if p.IsOnes(done) {
		w.Jump(exit)
		return
	}
	h.feed(values)
	w.Branch(done, ir.Certain/4, exit, h.block)
}

// entry is the values of the setup that the way into the stages needs.
type entry struct {
	enough ir.Value // the loop is long enough
	passed ir.Value // every check holds
	peel   ir.Value // see peelCount
}

func (p *plan) entryOf(l *layout) entry {
	p.numbering.Reset() // it has been filled with values of other plans, and of the scratch function
	lanes := l.phases[0].lanes
	if l.phases[0].scalable {
		lanes *= ir.MaxVScale
	}
	checks := slices.Concat(p.checks, p.distanceChecks(lanes), p.windowChecks(lanes))
	peel, aligned := p.peelCount(lanes)
	e := entry{enough: p.CmpInt(ir.UGE, p.total, int64(l.least)), passed: p.Bool(true), peel: peel}
	for _, check := range append(checks, aligned...) {
		// A check may look at an address that is poison, if the loop never comes to use it.
		e.passed = p.Apply(ir.And, e.passed, p.Apply(ir.Freeze, check))
	}
	return e
}

// handover is the way from the vector code into the scalar loop.
type handover struct {
	f       *ir.Func
	block   ir.Block   // which leads to the loop's header
	phis    []ir.Value // of the header
	starts  []ir.Value // what those are in the first iteration
	resumed []ir.Value // the block's phis, which they now start from
}

// openHandover puts two blocks on the way into the loop: an open one for the vector code, and then the handover's,
// to which nothing leads yet.
func (w *widener) openHandover() *handover {
	f, loop := w.Func, w.p.loop
	way := slices.IndexFunc(f.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == loop.Header })
	h := &handover{f: f, phis: slices.Clone(f.Phis(loop.Header)), block: f.SplitEdge(loop.Entering, way)}
	w.Block = f.SplitEdge(loop.Entering, way)
	f.RemoveSuccs(w.Block)
	f.Take(w.Block, nil)
	for _, phi := range h.phis {
		start, resumed := f.Incoming(phi, h.block), f.NewPhi(h.block, f.Type(phi))
		f.SetArg(phi, int(f.Blocks[h.block].Succs[0].Index), resumed)
		h.starts, h.resumed = append(h.starts, start), append(h.resumed, resumed)
	}
	return h
}

// feed gives the header's phis their values for the next edge into the handover.
func (h *handover) feed(values []ir.Value) {
	for i, phi := range h.resumed {
		h.f.AppendArg(phi, values[i])
	}
}

// headerValues returns what each phi of the header is at iteration i.
func (w *widener) headerValues(phis []ir.Value, i ir.Value, scalars []ir.Value) []ir.Value {
	values := make([]ir.Value, len(phis))
	for _, d := range w.p.derived {
		values[slices.Index(phis, d.source)] = w.valueAt(d.value, i)
	}
	for _, c := range w.p.carried {
		if c.source != ir.None {
			values[slices.Index(phis, c.source)] = scalars[c.number]
		}
	}
	return values
}

// placeSetup places a value of the setup, after its operands.
func (p *plan) placeSetup(v ir.Value, b ir.Block) {
	if in := p.At(v); v >= p.first && in.Block == ir.NoBlock && !in.Op.Floats() {
		for _, arg := range p.Args(v) {
			p.placeSetup(arg, b)
		}
		p.Append(b, v)
	}
}

// joinResults returns a block on the way out of the loop whose phis, for one more edge, have the next values of
// the header's. All that comes later uses those phis.
func (p *plan) joinResults(phis, values []ir.Value) ir.Block {
	way := slices.IndexFunc(p.Blocks[p.loop.Latch].Succs, func(e ir.Edge) bool { return e.Block != p.loop.Header })
	exit, joined := p.SplitEdge(p.loop.Latch, way), make([]ir.Value, len(phis))
	for _, user := range p.users[p.loop.Index] {
		for i, arg := range p.Args(user) {
			if !p.loop.Defines(p.Func, arg) {
				continue
			}
			n := p.phiFedBy(arg)
			if joined[n] == ir.None {
				joined[n] = p.NewPhi(exit, p.Type(arg), arg, values[n])
			}
			p.SetArg(user, i, joined[n])
		}
	}
	return exit
}
