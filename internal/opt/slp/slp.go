// Package slp vectorizes straight-line code: work that lies side by side within one run of a block.
//
//	out[0] = x[0]*a + y[0]
//	out[1] = x[1]*b + y[1]     =>     out[0:3] = x[0:3]*{a, b, c} + y[0:3]
//	out[2] = x[2]*c + y[2]
//
// It starts from a seed: adjacent stores, a vector that is built lane by lane (seed.go), the phis of a loop (phi.go)
// or the terms of a reduction (reduction.go). From there it follows the operands, and packs each list of like scalars
// into a node of a graph (graph.go, operands.go, assemble.go). Each lane does what its scalar did, in the same order.
//
// The graph is emitted (emit.go, narrow.go) as an edit that can be undone (edit.go). The estimator compiles the code
// before and after (price.go), and the edit stays if it is cheaper.
//
// No old instruction moves, so there is no scheduler. A vector stands after the last of its lanes, and a scalar that
// is needed sooner stays. Only loads and stores change their order, which memory.go checks.
package slp

import (
	"slices"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// Options steer the vectorizer.
type Options struct {
	// Analyze returns the function's current dominators and loops.
	Analyze func() (*analysis.CFG, *analysis.Loops)
	Library *veclib.Library
	// Force takes every graph that is legal, whatever its price.
	Force bool
	// Explain asks for reports.
	Explain bool
}

// Vectorizer vectorizes one function at a time, and keeps its memory for the next.
type Vectorizer struct {
	*ir.Func
	Result
	target mach.Target
	opts   Options
	edited bool
	first  ir.Value // the first value that this run made
	fuel   int      // the lanes and instructions that it may still look at

	cfg        *analysis.CFG
	loops      *analysis.Loops
	aliases    analysis.Aliases
	hasAliases bool
	uses       []int32  // by value; empty until useCount needs it
	surveys    []survey // by block
	spots      []spot   // by value of a surveyed block
	order      []ir.Block

	graph  graph
	pricer region.Pricer
}

// Limits that keep the time in step with the size of a function.
const (
	maxLanes     = 64
	fewLanes     = 4 // a seed of fewer is given up sooner
	maxNodes     = 600
	maxBlock     = 2048 // instructions; a longer block is cut up
	maxTogether  = 32   // seeds in one graph
	fuelPerValue = 1
	fuelPerGain  = 8 // for each scalar that a graph takes away
	leastFuel    = 4096
)

// Result is what a run did.
type Result struct {
	// Untidy says that the function has blocks to be joined, or loops with new code.
	Untidy bool
	// Cycles has, by its header, the price of an iteration of each small innermost loop that was vectorized.
	Cycles map[ir.Block]float64
	// Reports has one for each graph that was priced, with Options.Explain.
	Reports []Report
}

// Run vectorizes the straight-line code of f, which has no Copy.
func (z *Vectorizer) Run(f *ir.Func, target mach.Target, opts Options) Result {
	z.Func, z.target, z.opts, z.Result = f, target, opts, Result{}
	hasVectors := target.Info().VectorBits != 0 || target.Info().ThreadsAreLanes
	if !hasVectors || f.Sig.Attrs&(ir.OptNone|ir.StrictFP) != 0 {
		return z.Result
	}
	z.cutLongBlocks()
	z.cfg, z.loops = opts.Analyze()
	z.first, z.fuel = ir.Value(len(f.Insts)), leastFuel+fuelPerValue*len(f.Insts)
	z.edited, z.hasAliases, z.uses = false, false, z.uses[:0]
	z.forgetSurveys()

	// Inner loops and later blocks come first. What they gather from other blocks is then a seed there.
	z.order = append(z.order[:0], z.cfg.Order...)
	slices.Reverse(z.order)
	if z.cfg.HasLoops() {
		slices.SortStableFunc(z.order, func(a, b ir.Block) int { return z.loops.Depth(b) - z.loops.Depth(a) })
	}
	for _, b := range z.order {
		if z.fuel > 0 && !z.isLeftAlone(z.loops.Of(b)) {
			z.vectorizeBlock(b)
		}
	}
	if z.edited {
		f.Sweep()
		z.sinkExtracts()
	}
	return z.Result
}

// isLeftAlone reports whether a loop is the loop vectorizer's work, or the scalar loop behind that.
func (z *Vectorizer) isLeftAlone(loop *analysis.Loop) bool {
	return loop != nil && loop.Latch != ir.NoBlock && z.Blocks[loop.Latch].Hint.IsVectorized
}

// cutLongBlocks bounds the time that an edit of a block takes. The clean-up joins the pieces again.
func (z *Vectorizer) cutLongBlocks() {
	for b := range ir.Block(len(z.Blocks)) {
		for len(z.Blocks[b].Insts) > maxBlock {
			at := len(z.Blocks[b].Insts) - maxBlock/2
			if z.Op(z.Blocks[b].Insts[at]).IsOneOf(ir.Phi, ir.LandingPad) {
				break
			}
			tail := z.SplitBlock(b, at)
			builder := ir.Builder{Func: z.Func, Block: b, Pos: z.At(z.Blocks[tail].Insts[0]).Pos}
			builder.Jump(tail)
			z.Untidy = true
		}
	}
}

func (z *Vectorizer) vectorizeBlock(b ir.Block) {
	has := z.glance(b)
	if z.target.Info().ThreadsAreLanes {
		z.joinAccesses(b, has)
		return
	}
	seeds := z.phiSeeds(b)
	if has.computedStores > 1 || has.stores >= z.fewestCopied(b) {
		seeds = append(seeds, z.storeSeeds(b)...)
	}
	for _, cluster := range z.clusters(seeds) {
		z.tryCluster(cluster)
	}
	if has.inserts > 1 {
		for _, s := range z.builtSeeds(b) {
			z.try(s)
		}
	}
	if has.chains > 1 {
		z.tryReductions(b)
	}
}

// contents counts what a block has of the instructions that seeds are made of.
type contents struct{ loads, stores, computedStores, inserts, chains int }

func (z *Vectorizer) glance(b ir.Block) (has contents) {
	for _, v := range z.Blocks[b].Insts {
		switch op := z.Op(v); {
		case op == ir.Load:
			has.loads++
		case op == ir.Store:
			has.stores++
			if z.storesComputed(v) {
				has.computedStores++
			}
		case op == ir.InsertLane:
			has.inserts++
		case op.Commutes() && (z.Op(z.Arg(v, 0)) == op || z.Op(z.Arg(v, 1)) == op):
			has.chains++
		}
	}
	return has
}

// clusters puts together the seeds whose graphs share scalars. One alone would pay for extracting what the others
// need.
func (z *Vectorizer) clusters(seeds []*seed) (clusters [][]*seed) {
	switch len(seeds) {
	case 0:
		return nil
	case 1:
		return [][]*seed{seeds}
	}
	clusterOf := map[ir.Value]int{}
	for _, s := range seeds {
		g, own := z.plan(s), len(clusters)
		covered := g.covered()
		if len(s.lanes) < fewLanes && g.saved() <= 0 && !z.opts.Force {
			continue
		}
		for _, v := range covered {
			if other, shares := clusterOf[v]; shares && other < own && len(clusters[other]) < maxTogether {
				own = other
			}
		}
		if own == len(clusters) {
			clusters = append(clusters, nil)
		}
		clusters[own] = append(clusters[own], s)
		for _, v := range covered {
			clusterOf[v] = own
		}
	}
	return clusters
}

// tryCluster tries some seeds together, then each alone, and then its parts.
func (z *Vectorizer) tryCluster(seeds []*seed) {
	switch outcome := z.try(seeds...); {
	case outcome == vectorized:
	case len(seeds) > 1:
		for _, s := range seeds {
			z.tryCluster([]*seed{s})
		}
	case outcome == failed:
		for _, part := range z.parts(seeds[0]) {
			z.tryCluster([]*seed{part})
		}
	}
}

// outcome is what comes of trying some seeds.
type outcome uint8

const (
	vectorized outcome = iota
	failed
	hopeless // fewer lanes would do no better
)

// try vectorizes the graph of some seeds if that is legal and pays.
func (z *Vectorizer) try(seeds ...*seed) outcome {
	if z.fuel <= 0 || slices.ContainsFunc(seeds, z.isSpent) {
		return hopeless
	}
	g := z.plan(seeds...)
	if !g.isWorthPricing(0) {
		return g.failure()
	}
	if !g.isLegal() {
		return failed
	}
	r := z.partOf(g)
	if r.loop == nil && !g.isWorthPricing(r.extracted(g)) {
		return g.failure()
	}
	e, placed := g.emit()
	if !placed {
		return failed
	}
	pos, before := z.positionOf(seeds[0]), r.price()
	e.apply()
	after := r.price().onSlowestCPU(g)
	keeps := after.valid && (z.opts.Force || after.beats(before))
	if z.opts.Explain {
		z.report(g, pos, before, after, keeps)
	}
	if keeps {
		e.commit()
		z.fuel += fuelPerGain * len(e.changes)
		z.record(r, after)
		return vectorized
	}
	e.undo()
	if after.isFarAbove(before) {
		return hopeless
	}
	return g.failure()
}

// failure is the outcome of a graph that does not pay.
func (g *graph) failure() outcome {
	if g.hasOddParts() {
		return failed
	}
	return hopeless
}

// record notes that an edit of a part stays.
func (z *Vectorizer) record(r *part, p price) {
	z.edited = true
	if r.loop == nil {
		return
	}
	if z.Cycles == nil {
		z.Cycles = map[ir.Block]float64{}
	}
	z.Cycles[r.loop.Header], z.Untidy = p.Cycles, true
}
