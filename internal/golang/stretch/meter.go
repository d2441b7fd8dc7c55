package stretch

import (
	"slices"

	"github.com/weft/weft/internal/cost/weight"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// budget is the work of one stretch, in about the time of a simple instruction. A goroutine cannot be stopped within a
// stretch, which takes some hundred microseconds in scalar code, and less in vectors.
const budget = 1 << 21

// meter ends a stretch when its budget is spent. If the work of an iteration is known before the loop, that takes only
// a count of iterations. Otherwise each loop of the nest pays as it goes.
func (l *Loop) meter() {
	l.Block, l.Pos = ir.Entry, l.At(l.anchor).Pos
	l.Work = l.typicalWork(l.outermost())
	counter := l.newCounter(0)
	var goesOn, isSpent func() ir.Value
	count := func() ir.Value { return l.Load(ir.I64, counter, 8) }
	if limit := l.iterationsInBudget(); limit != ir.None {
		goesOn = func() ir.Value { return l.Cmp(ir.NE, count(), limit) }
		isSpent = func() ir.Value { return l.Cmp(ir.EQ, count(), limit) }
	} else {
		fuel := l.newCounter(budget)
		own := l.Int(ir.I64, l.workOf(l.outermost()))
		l.chargeInnerLoops(fuel)
		goesOn = func() ir.Value { return l.charge(fuel, own) }
		isSpent = func() ir.Value { return l.CmpInt(ir.SLT, l.Load(ir.I64, fuel, 8), 0) }
	}

	head := l.Head()
	l.Block, l.Pos = head, l.At(l.anchor).Pos
	branch, started := l.Terminator(head), count()
	l.SetArg(branch, 0, l.Cmp(ir.EQ, goesOn(), l.Bool(l.Succ(head, 1) == l.Back())))
	for _, l.Block = range l.outermost().Latches {
		way := slices.IndexFunc(l.Blocks[l.Block].Succs, func(e ir.Edge) bool { return e.Block == head })
		l.Block = l.SplitEdge(l.Block, way)
		l.Store(counter, l.ApplyFlags(ir.Add, ir.NSW|ir.NUW, started, l.Int(ir.I64, 1)), 8)
	}

	// An iteration that is too long for a whole budget is Go's to run.
	isNest := !l.outermost().Innermost
	back := &l.Blocks[l.Back()]
	back.Insts = slices.DeleteFunc(back.Insts, func(v ir.Value) bool { return v == l.done })
	l.Block = l.Back()
	hasMore := isSpent()
	if isNest {
		hasMore = l.Apply(ir.And, hasMore, l.CmpInt(ir.NE, started, 0))
	}
	l.done = l.Store(l.Params[0], l.Select(hasMore, l.Int(ir.I64, More), started), 8)
}

func (l *Loop) newCounter(start int64) ir.Value {
	l.Block = ir.Entry
	slot := l.Alloca(l.Type(l.Params[0]), 8, 8)
	l.Store(slot, l.Int(ir.I64, start), 8)
	return slot
}

// typicalWork returns the work of an iteration whose inner loops are short, and whose data is in the cache.
func (l *Loop) typicalWork(loop *analysis.Loop) (work int64) {
	const fewTrips = 2
	for _, b := range loop.Blocks {
		switch own := l.loops.Of(b); {
		case own == loop:
			for _, v := range l.Blocks[b].Insts {
				work += weight.Of(l.Func, v)
			}
		case own.Header == b && own.Parent == loop:
			trips := uint64(fewTrips)
			if count, isCounted := l.tripsOf(own); isCounted {
				if backedges, isConstant := count.Uint(); isConstant {
					trips = min(backedges, budget) + 1
				}
			}
			work += int64(trips) * l.typicalWork(own)
		}
	}
	return min(work, budget)
}

// workOf returns the most work of one iteration of a loop, without the loops inside it.
func (l *Loop) workOf(loop *analysis.Loop) (work int64) {
	const control = 2
	const miss = 400 // of the caches, which cannot overlap with the next if that needs its result
	for _, b := range loop.Blocks {
		if l.loops.Of(b) != loop {
			continue
		}
		for _, v := range l.Blocks[b].Insts {
			work += weight.Of(l.Func, v)
			if (l.Op(v) == ir.Load || l.Op(v) == ir.Store) && l.isScattered(l.Arg(v, 0), loop) {
				work += miss
			}
		}
	}
	return min(work+control, budget)
}

// isScattered reports whether an address may be far from that of the iteration before, in a way that depends on data.
func (l *Loop) isScattered(address ir.Value, loop *analysis.Loop) bool {
	const smallTable = 1 << 16 // elements
	a := analysis.Decompose(l.Func, address)
	if a.Index != ir.None && !loop.Defines(l.Func, a.Base) && analysis.KnownBits(l.Func, a.Index).Max() < smallTable {
		return false
	}
	// What a branch chooses, as it does the position of an append, is taken to be near.
	seen := map[ir.Value]bool{}
	var isLoaded func(v ir.Value) bool
	isLoaded = func(v ir.Value) bool {
		if seen[v] || !loop.Defines(l.Func, v) || l.Type(v) == ir.I1 {
			return false
		}
		seen[v] = true
		return l.Op(v) == ir.Load || slices.ContainsFunc(l.Args(v), isLoaded)
	}
	return isLoaded(address)
}

// tripsOf returns a bound on the back edges that an inner loop takes, which is good once it is entered.
func (l *Loop) tripsOf(loop *analysis.Loop) (scev.Count, bool) {
	if loop.Latch == ir.NoBlock || loop.Entering == ir.NoBlock {
		return scev.Count{}, false
	}
	var recurrences scev.Analysis
	recurrences.Enter(l.Func, &l.loops, loop)
	for _, exit := range slices.Backward(loop.Exits(l.Func, nil)) {
		if l.loops.Of(exit.From) != loop || !l.cfg.Dominates(exit.From, loop.Latch) || exit.To == l.Back() {
			continue
		}
		if count, ok := recurrences.ExitCount(exit.From); ok && count.Exact && count.Type().Bits() <= 64 {
			return count, true
		}
	}
	return scev.Count{}, false
}

// expandTrips returns the iterations of a loop, or more than the budget if they are more.
func (l *Loop) expandTrips(backedges scev.Count) ir.Value {
	n := l.Apply(ir.Freeze, l.Cast(ir.ZExt, ir.I64, backedges.Expand(&l.Builder)))
	return l.ApplyInt(ir.Add, l.ApplyInt(ir.UMin, n, budget), 1)
}

// times returns the work of all iterations of a loop. It saturates at twice the budget.
func (l *Loop) times(trips, each ir.Value) ir.Value {
	return l.ApplyInt(ir.UMin, l.Apply(ir.Mul, trips, each), 2*budget)
}

// iterationsInBudget returns how many iterations of the outermost loop a stretch may run, as a power of two or zero.
// It returns None if that is not known ahead.
func (l *Loop) iterationsInBudget() ir.Value {
	h := l.newHoister(l.Head())
	counts := make([]scev.Count, len(l.loops.All))
	var factors []ir.Value
	for i := 1; i < len(counts); i++ {
		var isCounted bool
		counts[i], isCounted = l.tripsOf(&l.loops.All[i])
		if !isCounted {
			return ir.None
		}
		for _, term := range counts[i].Terms() {
			factors = append(factors, term.Factors[0].Value, term.Factors[1].Value)
		}
	}
	if slices.ContainsFunc(factors, func(v ir.Value) bool { return !h.isInvariant(v) }) {
		return ir.None
	}
	for _, v := range factors {
		h.move(v)
	}
	l.Block = l.At(h.ahead).Block
	work := make([]ir.Value, len(counts))
	for i := range work {
		work[i] = l.Int(ir.I64, l.workOf(&l.loops.All[i]))
	}
	longest := l.Zero(ir.I64)
	for i := len(counts) - 1; i > 0; i-- {
		parent, trips := l.loops.All[i].Parent.Index, l.expandTrips(counts[i])
		work[parent], longest = l.Apply(ir.Add, work[parent], l.times(trips, work[i])), l.Apply(ir.UMax, longest, trips)
	}
	l.fitsRows = l.CmpInt(ir.ULE, longest, -1)
	doublings := l.Apply(ir.Sub, l.Int(ir.I64, 64), l.Apply(ir.Ctlz, l.ApplyInt(ir.Add, work[0], -1)))
	return l.Select(l.fitsRows, l.Apply(ir.LShr, l.Int(ir.I64, budget), doublings), l.Zero(ir.I64))
}

// KeepToShortRows changes a finished nest so that it hands back at once unless its inner loops are short, and so that
// only its outer loop is vectorized. It reports false if their counts are not known ahead.
func (l *Loop) KeepToShortRows() bool {
	const mostTrips = 32
	if l.fitsRows == ir.None {
		return false
	}
	l.SetArg(l.fitsRows, 1, l.Int(ir.I64, mostTrips))
	l.cfg.Compute(l.Func)
	l.loops.Compute(l.Func, &l.cfg)
	for _, inner := range l.loops.All[1:] {
		l.Blocks[inner.Latch].Hint.Disable = true
	}
	return true
}

// charge takes some work from the fuel, and returns whether there was enough.
func (l *Loop) charge(fuel, work ir.Value) ir.Value {
	left := l.ApplyFlags(ir.Sub, ir.NSW, l.Load(ir.I64, fuel, 8), work)
	l.Store(fuel, left, 8)
	return l.CmpInt(ir.SGE, left, 0)
}

// chargeInnerLoops makes a counted loop pay on entry, and any other in each iteration.
func (l *Loop) chargeInnerLoops(fuel ir.Value) {
	headers := l.headers()
	for _, header := range headers[:len(headers)-1] {
		l.outermost()
		loop := l.loops.Of(header)
		each := l.Int(ir.I64, l.workOf(loop))
		if count, isCounted := l.tripsOf(loop); isCounted {
			l.splitAt(l.preheaderBranch(loop), func() { l.Check(l.charge(fuel, l.times(l.expandTrips(count), each))) })
		} else {
			l.splitAt(l.Blocks[header].Insts[len(l.Phis(header))], func() { l.Check(l.charge(fuel, each)) })
		}
	}
}
