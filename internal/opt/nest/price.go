package nest

import (
	"slices"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/opt/vectorize"
)

// price compiles one tile of a shape. It returns nil if the target cannot, or only with calls.
// Of the tilings that were priced before, it takes over what filling the panel costs.
func (p *plan) price(s shape, before []*tiling) *tiling {
	t := &tiling{plan: p, shape: s, blocks: p.blocksFor(s)}
	whole, ok := t.compile(func(e *emitter) { e.tile(e.firstRow, e.lastRow) })
	if !ok || len(whole.Loops) == 0 || t.blocks.rowsInScratch == 0 {
		return nil
	}
	model := p.tiler.target.Info().Model
	t.cost, t.step = whole.Total(model), hottest(whole).Own
	if t.cost.Calls > 0 && p.tiler.opts.Library == nil {
		return nil
	}
	runs := 1.0
	for l := p.hot; l != nil; l = l.Parent {
		runs *= float64(p.assumedTrips(l))
	}
	if i := slices.IndexFunc(before, func(other *tiling) bool { return other.plan == p }); i >= 0 {
		t.packCycles = before[i].packCycles * float64(s.vectors) / float64(before[i].shape.vectors)
	} else if len(p.packs) > 0 {
		packing, ok := t.compile(func(e *emitter) { e.packColumns(); e.packRows() })
		if !ok {
			return nil
		}
		t.packCycles = packing.Total(model).Cycles / runs
	}
	t.cycles = (t.cost.Cycles/runs + t.packCycles/t.tilesPerPanel()) / t.busyCells()
	return t
}

// hottest returns the innermost loop that runs most often.
func hottest(p region.Price) region.Price {
	if len(p.Loops) == 0 {
		return p
	}
	return hottest(slices.MaxFunc(p.Loops, func(a, b region.Price) int {
		return int(hottest(a).Own.Cycles)*a.Trips - int(hottest(b).Own.Cycles)*b.Trips
	}))
}

func (t *tiling) tilesPerPanel() float64 {
	rows := assumedRows
	if n, isConstant := t.rowCount().Int(); isConstant {
		rows = int(n)
	}
	return max(1, float64(min(rows, t.blocks.rows))/float64(t.shape.rows))
}

// busyCells returns the cells in a tile, less the share that constant counts leave idle.
func (t *tiling) busyCells() float64 {
	cells := float64(t.shape.rows * t.shape.vectors * t.columnsPerVector())
	if n, isConstant := t.rowCount().Int(); isConstant {
		cells *= float64(n) / float64(alignUp(int(n), t.shape.rows))
	}
	if n, isConstant := t.columnCount().Int(); isConstant {
		cells *= float64(n) / float64(alignUp(int(n), t.columnsPerVector()))
	}
	return cells
}

// compile prices a part of the work on a strip, in a block that is both the first and the last.
func (t *tiling) compile(write func(e *emitter)) (region.Price, bool) {
	pricer := &t.tiler.pricer
	pricer.Start(t.tiler.f)
	e := t.newEmitter(pricer.Builder, pricer.Value)
	unknown := func() ir.Value { return pricer.Unknown(e.index) }
	e.isPriced, e.scratch = true, pricer.Unknown(e.Module.Ptr(0))
	e.strip = strip{start: unknown(), end: unknown(), vectors: unknown(), firstRow: unknown(), lastRow: unknown()}
	e.block = block{firstIteration: unknown(), iterations: unknown(), isFirst: e.Bool(true), isLast: e.Bool(true)}
	// The inputs are made in the entry block, and must come before their uses.
	body := e.newBlock()
	e.Jump(body)
	e.Block = body
	e.placeColumns(t.shape.vectors)
	write(e)
	e.Return()
	e.Sweep()
	return pricer.Price(t.tiler.target, t.tiler.opts.Library)
}

// pricePlain returns the cycles for an iteration of the plain nest's innermost loop, as the loop vectorizer would
// leave it.
func (t *tiling) pricePlain() float64 {
	tiler, inner := t.tiler, t.deepest()
	if inner.Header == ir.NoBlock {
		return 0
	}
	trips, isConstant := inner.Trips.Int()
	pricer, opts := &tiler.pricer, tiler.opts.Options
	pricer.Start(tiler.f)
	pricer.CopyLoop(tiler.loops.Of(inner.Header), region.AssumedTrips)
	pricer.Finish()
	switch {
	case isConstant:
		opts.Trips = int(trips)
	case t.hot.Counter == inner.Counter:
		opts.Trips = t.assumedTrips(t.hot)
	case opts.Trips == 0:
		opts.Trips = assumedColumns
	}
	opts.Explain = true
	report := tiler.rival.Run(pricer.Func, tiler.target, opts)[0]
	// By itself, the loop is priced for a version in which each unknown stride is one element. A row is longer.
	crossesRows := func(n *affine.Node) bool {
		_, isKnown := n.Address.Offset.Stride(inner.Counter).Int()
		return !isKnown
	}
	switch {
	case report.Vectorized && slices.ContainsFunc(inner.Body, crossesRows):
		return report.Candidates[0].CyclesPerElement
	case report.Vectorized:
		return CyclesOf(report)
	}
	price, ok := pricer.Price(tiler.target, opts.Library)
	if !ok || len(price.Loops) == 0 {
		return 0
	}
	cycles := region.Overlapped(tiler.target.Info().Model, price.Loops[0].Own, opts.Trips).Cycles
	// The loop around it would be vectorized, if that is the one whose columns lie side by side.
	isOuterVectorized := t.columns.set().Has(inner.Parent.Counter) && len(inner.Carried) > 0
	if isOuterVectorized && !slices.ContainsFunc(t.packs, t.isTransposed) && t.sums == nil && t.outline == rectangle {
		return max(cycles/float64(t.lanes), t.cycles/beatsPlain)
	}
	return cycles
}

// CyclesOf returns the price of an element of a loop that is vectorized or tiled.
func CyclesOf(r vectorize.LoopReport) float64 {
	chosen := slices.IndexFunc(r.Candidates, func(c vectorize.Candidate) bool { return c.Chosen })
	return r.Candidates[chosen].CyclesPerElement
}
