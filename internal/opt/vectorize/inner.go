package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// innerLoop is a loop inside the one that is vectorized. All lanes run it together, the same number of times.
type innerLoop struct {
	*analysis.Loop
	backedges ir.Value // invariant
	counter   ir.Value // counts from 0
	phis      []ir.Value
	sources   []ir.Value // of all phis but the counter
}

// assumeReached turns the invariant branches on the way to an inner loop into checks.
func (fl *flattener) assumeReached(header ir.Block) {
	for b := header; !fl.cfg.Dominates(b, fl.loop.Latch); b = fl.cfg.Idom(b) {
		above := fl.cfg.Idom(b)
		branch := fl.Terminator(above)
		if fl.Op(branch) != ir.CondBr {
			continue
		}
		cond := fl.Arg(branch, 0)
		if isInside := func(v ir.Value) bool { return fl.loop.Defines(fl.Func, v) }; isInside(cond) {
			if fl.Op(cond) != ir.ICmp || slices.ContainsFunc(fl.Args(cond), isInside) {
				continue
			}
			cond = fl.Cmp(fl.At(cond).Pred(), fl.Arg(cond, 0), fl.Arg(cond, 1)) // hoisting leaves a comparison with its branch
		}
		for way := range 2 {
			if _, settled := fl.assumed[above]; !settled && fl.Succ(above, way) == b {
				fl.assumed[above] = way
				fl.require(fl.Cmp(ir.EQ, cond, fl.Bool(way == 0)))
			}
		}
	}
}

func (fl *flattener) enterInner(loop *analysis.Loop, mask ir.Value) {
	at := fl.Terminator(loop.Header)
	if !fl.IsOnes(mask) || loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock || loop.Latch != loop.Blocks[len(loop.Blocks)-1] {
		fl.stop(at, InnerLoopIsConditional)
	}
	fl.innerScev.Enter(fl.Func, &fl.loops, loop)
	count, ok := fl.innerScev.ExitCount(loop.Latch)
	for _, exit := range loop.Exits(fl.Func, nil) {
		ok = ok && (exit.From == loop.Latch) == fl.loop.Contains(exit.To) // any other is a check, or an obstacle
	}
	ok = ok && count.Exact && count.Type().Bits() <= fl.index.Bits()
	if !ok || slices.ContainsFunc(count.Terms(), fl.scev.Varies) {
		fl.stop(at, InnerCountVaries)
	}
	inner := &innerLoop{Loop: loop}
	inner.backedges = fl.ahead(func() ir.Value { return fl.Cast(ir.ZExt, fl.index, count.Expand(&fl.Builder)) })
	fl.special(node{role: innerEnter, inner: inner}, ir.Void)
	inner.counter = fl.special(node{role: innerPhi}, fl.index, fl.Zero(fl.index), ir.None)
	inner.phis = append(inner.phis, inner.counter)
	fl.inner, fl.inners = inner, append(fl.inners, inner)
	fl.note("each lane runs the inner loop, in its own order")
}

func (fl *flattener) innerPhi(phi ir.Value) ir.Value {
	inner := fl.inner
	start := fl.twin(fl.Incoming(phi, inner.Entering))
	_, step, ok := fl.innerScev.Recurrence(phi)
	ok = ok && !slices.ContainsFunc(step.Terms, fl.scev.Varies)
	v := fl.special(node{role: innerPhi, varies: !ok || !fl.isInvariant(start)}, fl.Type(phi), start, ir.None)
	inner.phis, inner.sources = append(inner.phis, v), append(inner.sources, phi)
	return v
}

func (fl *flattener) leaveInner(mask ir.Value) {
	inner := fl.inner
	for i, source := range inner.sources {
		fl.SetArg(inner.phis[i+1], 1, fl.twin(fl.Incoming(source, inner.Latch)))
	}
	next := fl.ApplyInt(ir.Add, inner.counter, 1)
	fl.SetArg(inner.counter, 1, next)
	fl.special(node{role: innerAgain, inner: inner}, ir.Void, fl.Cmp(ir.NE, next, fl.ApplyInt(ir.Add, inner.backedges, 1)))
	for i := range fl.Blocks[inner.Latch].Succs {
		fl.edges[ir.Edge{Block: inner.Latch, Index: int32(i)}] = mask
	}
	fl.inner = nil
}
