package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// price is what one run of a loop's body takes, and the code around that loop.
type price struct {
	estimate.Cost
	valid    bool
	nested   bool    // the body holds loops
	reloads  bool    // it waits for what earlier runs stored, however few they are
	lanes    int     // iterations in one run
	overhead float64 // cycles
}

func (c price) perElement() float64 { return c.Cycles / float64(c.lanes) }

// forRuns returns the cycles of some runs of the body.
func (c price) forRuns(m *mach.Model, runs int) float64 {
	if c.nested || c.reloads {
		return c.Cycles * float64(runs)
	}
	return region.Overlapped(m, c.Cost, runs).Cycles * float64(runs)
}

func (z *Vectorizer) model() *mach.Model { return z.target.Info().Model }

// scratchWidener returns a widener that writes into the pricer's empty scratch function.
func (p *plan) scratchWidener(v variant) *widener {
	p.pricer.Start(p.Func)
	w := p.newWidener(p.pricer.Func, v, p.pricer.Value)
	w.resume = func(_ ir.Value, scalars []ir.Value) {
		p.pricer.Keep(&w.Builder, scalars...)
		w.Return()
	}
	return w
}

// setTrips says how often the loop with some latch runs, if it is being written to be priced.
func (w *widener) setTrips(latch ir.Block, trips int) {
	if w.Func != w.p.Func {
		w.Blocks[latch].Hint.Trips = uint32(trips)
	}
}

// priceStage compiles the one stage of a phase by itself.
func (p *plan) priceStage(ph phase, v variant) price {
	w := p.scratchWidener(v)
	limit := p.pricer.Unknown(p.index)
	values := []ir.Value{w.Zero(p.index)}
	for _, c := range p.carried {
		values = append(values, w.outside(c.start))
	}
	w.shape = ph.shape()
	values = w.phase(ph, values, limit, false)
	w.resume(values[0], values[1:])
	return p.priceLoop(ph.lanes, ph.stages[0].parts)
}

// priceLeftover compiles the scalar loop as it stays behind vector code, where no later pass tunes it.
func (p *plan) priceLeftover() price {
	p.copyLoop(1)
	return p.priceLoop(1, 1)
}

// copyLoop puts the scalar loop in the scratch function, to be priced for some trips.
func (p *plan) copyLoop(trips int) {
	p.pricer.Start(p.Func)
	p.pricer.CopyLoop(p.loop, trips)
	for _, inner := range p.inners {
		p.pricer.SetTrips(p.loop, inner.Latch, inner.trips)
	}
	p.pricer.Finish()
}

// priceLoop compiles the scratch function, which is one loop whose body has some parts of some lanes.
func (p *plan) priceLoop(lanes, parts int) price {
	whole, ok := p.pricer.Price(p.target, p.opts.Library)
	if !ok {
		return price{lanes: lanes * parts}
	}
	loop := whole.Loops[0]
	if p.reuse > 0 { // each part waits for a store, as a loop of one part would
		onePart := loop.Own
		onePart.Carried = 0
		onePart = onePart.ThroughMemory(p.model(), p.reuse, lanes)
		loop.Own.Carried = max(loop.Own.Carried, float64(parts)*onePart.Carried)
		loop.Own = loop.Own.Settled(p.model())
	}
	return price{
		Cost: loop.Total(p.model()), valid: true, nested: len(loop.Loops) > 0, reloads: p.reuse > 0,
		lanes: lanes * parts, overhead: whole.Own.Cycles,
	}
}

// priceScalar compiles the loop in the form in which it is emitted if it stays scalar, which may be unrolled in part
// or in full, and with packs set may have straight-line vectors.
// The body of its price is the whole loop, for some trips.
func (p *plan) priceScalar(trips int, packs bool) price {
	p.copyLoop(trips)
	whole, ok := p.pricer.PriceAfter(p.tuning(packs), p.target, p.opts.Library)
	if trips >= longTrips && len(whole.Loops) > 0 {
		whole.Own = estimate.Cost{}
	}
	return price{Cost: whole.Total(p.model()), valid: ok, lanes: trips}
}

// tuning returns the passes that follow the vectorizer, with or without that of straight-line code.
func (p *plan) tuning(packs bool) region.Passes {
	const withoutPacks, withPacks = 1, 2
	if p.opts.Tune == nil {
		return region.Passes{}
	}
	passes := region.Passes{Kind: withoutPacks, Run: func(f *ir.Func) { p.opts.Tune(f, p.target, packs) }}
	if packs {
		passes.Kind = withPacks
	}
	return passes
}

// priceEntry compiles the checks of a layout, with the setup, and returns their cycles. Without checks or divisions
// there are only a few additions, which the scalar loop would need too.
func (p *plan) priceEntry(l *layout) float64 {
	divides := slices.ContainsFunc(p.setup, func(v ir.Value) bool { return mayTrap(p.Func, v) })
	if len(p.checks)+len(p.distances) == 0 && !divides {
		return 0
	}
	results := []ir.Value{p.entryOf(l).passed, p.total}
	for _, v := range p.body {
		for _, arg := range p.Args(v) {
			if arg >= p.first && p.isInvariant(arg) {
				results = append(results, arg)
			}
		}
	}
	p.pricer.Start(p.Func)
	p.pricer.CopyValues(p.setup)
	for i, v := range results {
		results[i] = p.pricer.Value(v)
	}
	p.pricer.Finish(results...)
	whole, _ := p.pricer.Price(p.target, p.opts.Library)
	return whole.Own.Cycles
}

// priceStages compiles all stages of a layout together. It returns their cycles for a total, and the iterations that
// they leave. If the total is constant, the code is as it would be emitted: stages that do not run are left out, and
// those that run once are no loops.
func (c *chooser) priceStages(l *layout, total int) (cycles float64, left int, ok bool) {
	p := c.plan
	_, left = c.stageCycles(l, total)
	w := p.scratchWidener(l.variant)
	w.least = l.least
	w.resume(w.run(l.phases, w.Int(p.index, peeled), w.outside(p.total)))
	whole, ok := p.pricer.Price(p.target, p.opts.Library)
	return whole.Total(p.model()).Cycles, left, ok
}
