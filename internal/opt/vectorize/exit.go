package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// countExits finds the total. No exit that has a count is taken before it, so the body leaves those out.
func (p *plan) countExits() {
	exits := p.loop.Exits(p.Func, nil)
	p.counted, p.Pos = map[ir.Block]bool{}, p.At(p.Terminator(p.loop.Latch)).Pos
	if len(exits) == 0 {
		p.stop(ir.None, Endless)
	}
	for _, exit := range exits {
		if p.loops.Of(exit.From) != p.loop {
			continue
		}
		var n ir.Value
		count, ok := p.scev.ExitCount(exit.From)
		if ok && count.Type().Bits() <= p.index.Bits() {
			n = p.ahead(func() ir.Value { return p.Cast(ir.ZExt, p.index, count.Expand(&p.Builder)) })
		} else if n = p.cursorCount(exit.From); n == ir.None {
			continue
		}
		if !p.cfg.Dominates(exit.From, p.loop.Latch) {
			n = p.Apply(ir.Freeze, n) // its limit may be poison if the test never runs
		}
		if p.total != ir.None {
			n = p.Apply(ir.UMin, p.total, n)
		}
		p.total, p.counted[exit.From] = n, true
		p.finishes = len(exits) == 1 && exit.From == p.loop.Latch && ok && count.Exact && count.Type().Bits() <= p.index.Bits() && p.knowsResults()
	}
	switch {
	case p.total == ir.None:
		p.total = p.Const(p.index, ir.LowBits(p.index.Bits()-1))
	case p.finishes:
		p.total = p.ApplyInt(ir.Add, p.total, 1) // if this wraps, the scalar loop does all the work
	}
	most := analysis.KnownBits(p.Func, p.total).Max()
	if p.mostTrips = int(min(most, uint64(p.mostTrips))); p.mostTrips < 2 {
		p.stop(ir.None, TooFewIterations)
	}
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
	return slices.IndexFunc(p.Phis(p.loop.Header), func(phi ir.Value) bool { return p.Incoming(phi, p.loop.Latch) == v })
}

// checkAssumptions checks that narrow counters do not wrap, where the analysis took that for granted.
func (p *plan) checkAssumptions() {
	for _, a := range p.scev.Assumptions {
		const mostBits = 31 // so that the product with a step of 32 bits cannot overflow
		p.requireBelow(p.total, mostBits)
		first := scev.Expand(&p.Builder, a.Start, ir.I64)
		if a.Signed {
			first = p.ApplyInt(ir.Add, first, 1<<(a.Bits-1))
		}
		last := p.Apply(ir.Add, first, p.ApplyInt(ir.Mul, p.Cast(ir.ZExt, ir.I64, p.total), a.Step))
		p.require(p.CmpInt(ir.EQ, p.ApplyInt(ir.LShr, p.Apply(ir.Or, first, last), int64(a.Bits)), 0))
		p.note("a check that a narrow counter does not wrap")
	}
	if slices.ContainsFunc(p.checks, p.IsZero) {
		p.stop(ir.None, CheckAlwaysFails)
	}
}
