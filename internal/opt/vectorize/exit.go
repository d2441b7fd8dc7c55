package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// An exit has a count if it is known ahead for how many iterations it is not taken. The least of those counts is the
// total, which the stages stay below. So the body needs none of those exits, and the scalar loop takes them.
//
//	for i := 0; i < n; i++ {         total := min(n-1, len(x))
//		if i >= len(x) {             for each vector below total {
//			panic(...)         =>        x[i:] = 0
//		}                            }
//		x[i] = 0                     the scalar loop, from there
//	}

// countExits finds the total.
func (p *plan) countExits() {
	exits := p.loop.Exits(p.Func, nil)
	p.counted, p.Pos = map[ir.Block]bool{}, p.At(p.Terminator(p.loop.Latch)).Pos
	if len(exits) == 0 {
		p.stop(ir.None, Endless)
	}
	for _, exit := range exits {
		if p.loops.Of(exit.From) != p.loop {
			continue // an inner loop's; see requireInBounds
		}
		count, isExact := p.exitCount(exit.From)
		if count == ir.None {
			p.counted[exit.From] = p.settleSmallIndex(exit.From)
			continue
		}
		if !p.cfg.Dominates(exit.From, p.loop.Latch) {
			count = p.Apply(ir.Freeze, count) // its limit may be poison if the test never runs
		}
		if p.total != ir.None {
			count = p.Apply(ir.UMin, p.total, count)
		}
		p.total, p.counted[exit.From] = count, true
		// With one exit, at its end, the last iteration is like any other, so the stages can run it too.
		p.finishes = len(exits) == 1 && exit.From == p.loop.Latch && isExact && p.knowsResults()
	}
	switch {
	case p.total == ir.None:
		p.total = p.Const(p.index, ir.LowBits(p.index.Bits()-1))
	case p.finishes:
		p.total = p.ApplyInt(ir.Add, p.total, 1) // if this wraps, the scalar loop does all the work
	}
	most := analysis.KnownBits(p.Func, p.total).Max()
	p.mostTrips = int(min(most, uint64(p.mostTrips)))
	if p.mostTrips < 2 {
		p.stop(ir.None, TooFewIterations)
	}
}

// exitCount returns for how many iterations the exit of a block is sure not to be taken, or None. If the count is
// exact, the next iteration takes it.
func (p *plan) exitCount(b ir.Block) (n ir.Value, isExact bool) {
	count, ok := p.scev.ExitCount(b)
	if !ok || count.Type().Bits() > p.index.Bits() {
		return p.checkCount(b), false
	}
	return p.expandCount(count), count.Exact
}

// expandCount computes a count in the setup. Its divisor is never zero.
func (p *plan) expandCount(count scev.Count) ir.Value {
	return p.inSetup(func() ir.Value { return p.Cast(ir.ZExt, p.index, count.Expand(&p.Builder)) })
}

// knowsResults reports whether all that is used after the loop is the next value of some phi of the header.
func (p *plan) knowsResults() bool {
	for _, user := range p.users[p.loop.Index] {
		for _, arg := range p.Args(user) {
			if p.loop.Defines(p.Func, arg) && p.phiFedBy(arg) < 0 {
				return false
			}
		}
	}
	return true
}

// phiFedBy returns the number of the header's phi that v is the next value of, or -1.
func (p *plan) phiFedBy(v ir.Value) int {
	isFed := func(phi ir.Value) bool { return p.Incoming(phi, p.loop.Latch) == v }
	return slices.IndexFunc(p.Phis(p.loop.Header), isFed)
}

// checkAssumptions checks that narrow counters do not wrap, where the analysis took that for granted.
// A counter moves one way, so it is in range throughout if its first and its last value are.
func (p *plan) checkAssumptions() {
	for _, a := range p.scev.Assumptions {
		p.require(a.Expand(&p.Builder, p.total))
		p.note("a check that a narrow counter does not wrap")
	}
	if slices.ContainsFunc(p.checks, p.IsZero) {
		p.stop(ir.None, CheckAlwaysFails)
	}
}
