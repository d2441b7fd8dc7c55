package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// innerLoop is a loop inside the one that is vectorized. All lanes run it together; see also divergent.go.
// Each lane is one iteration of the outer loop, so a sum keeps its order and needs no reassoc.
//
//	for j := range y {                for each vector of y {
//		s := 0                            sums := {0, 0, 0, 0}
//		for k := range n {       =>       for k := range n {
//			s += m[k*w+j]                     sums += m[k*w+j:]
//		}                                 }
//		y[j] = s                          y[j:] = sums
//	}                                 }
type innerLoop struct {
	*analysis.Loop
	backedges ir.Value              // invariant
	trips     int                   // what it is priced for
	counter   ir.Value              // counts from 0
	phis      []ir.Value            // the counter first
	sources   map[ir.Value]ir.Value // of those that the loop has
	active    ir.Value              // if it is divergent, the phi of the lanes that still run it
}

// assumeReached turns the invariant branches on the way to an inner loop into checks, so that the loop needs no mask.
// The usual one is the test that its count is not zero.
func (fl *flattener) assumeReached(header ir.Block) {
	for b := header; !fl.cfg.Dominates(b, fl.loop.Latch); b = fl.cfg.Idom(b) {
		above := fl.cfg.Idom(b)
		cond := fl.invariantCondition(fl.Terminator(above))
		if cond == ir.None {
			continue
		}
		for way := range 2 {
			if _, isAssumed := fl.assumed[above]; !isAssumed && fl.Succ(above, way) == b {
				fl.assumed[above] = way
				fl.require(fl.Cmp(ir.EQ, cond, fl.Bool(way == 0)))
			}
		}
	}
}

// invariantCondition returns the condition of a branch if it is the same in every iteration, or None.
func (p *plan) invariantCondition(branch ir.Value) ir.Value {
	if p.Op(branch) != ir.CondBr {
		return ir.None
	}
	isInside := func(v ir.Value) bool { return p.loop.Defines(p.Func, v) }
	switch cond := p.Arg(branch, 0); {
	case !isInside(cond):
		return cond
	case p.Op(cond) == ir.ICmp && !slices.ContainsFunc(p.Args(cond), isInside):
		// Hoisting leaves a comparison with its branch.
		return p.Cmp(p.At(cond).Pred(), p.Arg(cond, 0), p.Arg(cond, 1))
	}
	return ir.None
}

// enterInner starts an inner loop that the lanes of a mask enter, and returns the mask of its header.
func (fl *flattener) enterInner(loop *analysis.Loop, mask ir.Value) ir.Value {
	at := fl.Terminator(loop.Header)
	endsAtItsLatch := loop.Latch == loop.Blocks[len(loop.Blocks)-1]
	if loop.Entering == ir.NoBlock || !endsAtItsLatch {
		fl.stop(at, InnerLoopIsConditional)
	}
	fl.innerScev.Enter(fl.Func, &fl.loops, loop)
	count, hasCount := fl.innerScev.ExitCount(loop.Latch)
	isExact := hasCount && count.Exact && count.Type().Bits() <= fl.index.Bits() && fl.goesOnOnlyFromLatch(loop)
	switch {
	case !isExact:
		return fl.enterDivergent(loop, mask, searchTrips)
	case !fl.IsOnes(mask) || slices.ContainsFunc(count.Terms(), fl.scev.Varies):
		return fl.enterDivergent(loop, mask, region.AssumedTrips)
	}
	inner := &innerLoop{Loop: loop, backedges: fl.expandCount(count)}
	inner.trips = fl.innerTrips(inner.backedges)
	fl.startInner(inner)
	fl.note("each lane runs the inner loop, in its own order")
	return mask
}

func (fl *flattener) startInner(inner *innerLoop) {
	fl.addRole(node{role: innerEnter, inner: inner}, ir.Void)
	inner.counter = fl.addRole(node{role: innerPhi}, fl.index, fl.Zero(fl.index), ir.None)
	inner.phis, inner.sources = append(inner.phis, inner.counter), map[ir.Value]ir.Value{}
	fl.inner, fl.inners = inner, append(fl.inners, inner)
}

// goesOnOnlyFromLatch reports whether the outer loop goes on after an inner one just when that leaves at its latch.
// Any other exit leaves both, and becomes a check or an obstacle.
func (p *plan) goesOnOnlyFromLatch(inner *analysis.Loop) bool {
	for _, exit := range inner.Exits(p.Func, nil) {
		if (exit.From == inner.Latch) != p.loop.Contains(exit.To) {
			return false
		}
	}
	return true
}

// innerPhi restates a phi of the inner loop's header. Its next value is filled in by feedInnerPhis.
func (fl *flattener) innerPhi(phi ir.Value) ir.Value {
	inner := fl.inner
	start := fl.inPlan(fl.Incoming(phi, inner.Entering))
	_, step, isAffine := fl.innerScev.Recurrence(phi)
	isSameInEveryLane := isAffine && !slices.ContainsFunc(step.Terms, fl.scev.Varies) && fl.isInvariant(start)
	v := fl.addRole(node{role: innerPhi, varies: !isSameInEveryLane}, fl.Type(phi), start, ir.None)
	inner.phis, inner.sources[v] = append(inner.phis, v), phi
	return v
}

// feedInnerPhis gives the counter and the loop's own phis their next values.
func (fl *flattener) feedInnerPhis() {
	inner := fl.inner
	for phi, source := range inner.sources {
		fl.SetArg(phi, 1, fl.inPlan(fl.Incoming(source, inner.Latch)))
	}
	fl.SetArg(inner.counter, 1, fl.ApplyInt(ir.Add, inner.counter, 1))
}

func (fl *flattener) leaveInner(mask ir.Value) {
	inner := fl.inner
	fl.feedInnerPhis()
	again := fl.Cmp(ir.NE, fl.Arg(inner.counter, 1), fl.ApplyInt(ir.Add, inner.backedges, 1))
	fl.addRole(node{role: innerAgain, inner: inner}, ir.Void, again)
	for i := range fl.Blocks[inner.Latch].Succs {
		fl.edges[ir.Edge{Block: inner.Latch, Index: int32(i)}] = mask
	}
	fl.inner = nil
}

// enterInner starts the vector form of an inner loop.
func (w *widener) enterInner(inner *innerLoop) {
	header := w.NewBlock()
	for _, phi := range inner.phis {
		if n := w.p.node(phi); n.at != dead {
			start := w.valueOf(w.p.Arg(phi, 0))
			if phi == inner.active {
				start = w.gated(w.p.Arg(phi, 0))
			} else if n.varies {
				start = w.vector(w.p.Arg(phi, 0))
			}
			w.values[n.at] = w.NewPhi(header, w.Type(start), start)
		}
	}
	w.Jump(header)
	w.Block, w.innerHeader = header, header
}

// repeatInner ends it.
func (w *widener) repeatInner(inner *innerLoop, again ir.Value) {
	for _, phi := range inner.phis {
		switch n, next := w.p.node(phi), w.p.Arg(phi, 1); {
		case n.at == dead:
		case n.varies:
			w.AppendArg(w.values[n.at], w.vector(next))
		case w.p.varies(next): // it is computed in vectors, though the analysis has shown that its lanes agree
			w.AppendArg(w.values[n.at], w.Extract(w.vector(next), 0))
		default:
			w.AppendArg(w.values[n.at], w.valueOf(next))
		}
	}
	goesOn, trips := w.valueOf(again), inner.trips
	if inner.isDivergent() {
		goesOn, trips = w.Reduce(ir.Or, 0, w.vector(again)), slowestLane*trips
	}
	after := w.NewBlock()
	w.Blocks[w.Block].Hint.IsVectorized = true
	w.setTrips(w.Block, trips)
	w.Branch(goesOn, 0, w.innerHeader, after)
	w.Block = after
}
