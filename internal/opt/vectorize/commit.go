package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

func (p *plan) newWidener(f *ir.Func, v variant, outside func(ir.Value) ir.Value) *widener {
	w := &widener{Builder: ir.Builder{Func: f, Pos: p.Pos}, p: p, variant: v, outside: outside, home: ir.NoBlock}
	w.Place = w.place
	return w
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

// commit puts the vector code ahead of the scalar loop.
func (p *plan) commit(l *layout) {
	f, header := p.Func, p.loop.Header
	lanes := l.phases[0].lanes
	if l.phases[0].scalable {
		lanes *= ir.MaxVScale
	}
	p.made.Reset() // pricing has filled it with values of the scratch function
	p.requireDistances(lanes)
	peel := p.peelCount(lanes)
	enough := p.CmpInt(ir.UGE, p.total, int64(l.least))
	passed := p.Bool(true)
	for _, check := range p.checks {
		// A check may look at an address that is poison, if the loop never comes to use it.
		passed = p.Apply(ir.And, passed, p.Apply(ir.Freeze, check))
	}

	phis := slices.Clone(f.Phis(header))
	way := slices.IndexFunc(f.Blocks[p.loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == header })
	scalar := f.SplitEdge(p.loop.Entering, way)
	w := p.newWidener(f, l.variant, func(v ir.Value) ir.Value { return v })
	w.Block = f.SplitEdge(p.loop.Entering, way)
	f.RemoveSuccs(w.Block)
	f.Take(w.Block, nil)
	starts, resumed := make([]ir.Value, len(phis)), make([]ir.Value, len(phis))
	for i, phi := range phis {
		starts[i], resumed[i] = f.Incoming(phi, scalar), f.NewPhi(scalar, f.Type(phi))
		f.SetArg(phi, int(f.Blocks[scalar].Succs[0].Index), resumed[i])
	}
	feed := func(phis, values []ir.Value) {
		for i, phi := range phis {
			f.AppendArg(phi, values[i])
		}
	}
	w.resume = func(i ir.Value, scalars []ir.Value) {
		feed(resumed, w.headerValues(phis, i, scalars))
		w.Jump(scalar)
	}
	for _, cond := range [...]ir.Value{enough, passed} {
		if p.settle(cond, w.Block); !f.IsOnes(cond) {
			on := f.NewBlock()
			feed(resumed, starts)
			w.Branch(cond, ir.Certain*15/16, on, scalar)
			w.Block = on
		}
	}
	for _, v := range p.setup {
		p.settle(v, w.Block)
	}

	w.least = l.least
	i, scalars := w.run(l.phases, peel, p.total)
	f.Blocks[p.loop.Latch].Hint.IsVectorized = true
	if !p.finishes {
		w.resume(i, scalars)
		return
	}
	values, done := w.headerValues(phis, i, scalars), w.Cmp(ir.EQ, i, p.total)
	exit := p.joinResults(phis, values)
	if f.IsOnes(done) {
		w.Jump(exit)
		return
	}
	feed(resumed, values)
	w.Branch(done, ir.Certain/4, exit, scalar)
}

// settle places a value of the setup, after its operands.
func (p *plan) settle(v ir.Value, b ir.Block) {
	if in := p.At(v); v >= p.first && in.Block == ir.NoBlock && !in.Op.Floats() {
		for _, arg := range p.Args(v) {
			p.settle(arg, b)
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
