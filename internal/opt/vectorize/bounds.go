package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// boundsCheck is a branch that stays in the loop while an index is below an invariant limit, unsigned.
// Go and Rust put one before each access. That of a counter is an exit with a count, and this file takes the others.
type boundsCheck struct {
	block        ir.Block
	index, limit ir.Value
}

// boundsCheckOf returns the bounds check that ends a block, if one does.
func (p *plan) boundsCheckOf(b ir.Block) (c boundsCheck, ok bool) {
	last := p.Terminator(b)
	if p.Op(last) != ir.CondBr || p.Op(p.Arg(last, 0)) != ir.ICmp {
		return c, false
	}
	staysIfTrue, staysIfFalse := p.loop.Contains(p.Succ(b, 0)), p.loop.Contains(p.Succ(b, 1))
	cond := p.Arg(last, 0)
	c = boundsCheck{b, p.Arg(cond, 0), p.Arg(cond, 1)}
	stays := p.At(cond).Pred()
	if !staysIfTrue {
		stays = stays.Not()
	}
	if stays == ir.UGT {
		stays, c.index, c.limit = ir.ULT, c.limit, c.index
	}
	t := p.Type(c.index)
	isIndex := t.IsInt() && t.Bits() <= p.index.Bits()
	return c, stays == ir.ULT && staysIfTrue != staysIfFalse && isIndex && !p.loop.Defines(p.Func, c.limit)
}

// checkCount returns for how many iterations the bounds check that ends a block is sure to pass, or None.
func (p *plan) checkCount(b ir.Block) ir.Value {
	c, isCheck := p.boundsCheckOf(b)
	if !isCheck {
		return ir.None
	}
	count := p.cursorCount(c)
	if count == ir.None {
		return p.quotientCount(c)
	}
	return count
}

// settleSmallIndex checks ahead that a bounds check passes for every value of an index with few, and reports whether a
// block ends in such a check. An array that is indexed so is all but sure to be long enough.
func (p *plan) settleSmallIndex(b ir.Block) bool {
	const mostValues = 64
	c, isCheck := p.boundsCheckOf(b)
	if !isCheck || p.Op(c.limit) == ir.Const || p.upperBound(c.index) >= mostValues {
		return false
	}
	p.require(p.CmpInt(ir.UGT, c.limit, int64(p.upperBound(c.index))))
	return true
}

// cursorCount returns for how many iterations a check of a value that only grows is sure to pass, or None.
// It takes the largest step for every iteration.
//
//	if keep {
//		out[n] = x     =>     the check of n passes for at least len(out) - n iterations
//		n++
//	}
func (p *plan) cursorCount(c boundsCheck) ir.Value {
	const depth = 6
	for _, phi := range p.Phis(p.loop.Header) {
		lead, followsPhi := p.growth(c.index, phi, depth)
		step, onlyGrows := p.growth(p.Incoming(phi, p.loop.Latch), phi, depth)
		if !followsPhi || !onlyGrows || step == 0 || p.Type(phi).Bits() < 32 {
			continue
		}
		room := p.ApplyInt(ir.USubSat, p.Apply(ir.USubSat, c.limit, p.Incoming(phi, p.loop.Entering)), lead)
		p.note("a bounds check of a position that only grows")
		return p.inSetup(func() ir.Value { return p.Cast(ir.ZExt, p.index, p.ApplyInt(ir.UDiv, room, step)) })
	}
	return ir.None
}

// growth returns the most that v adds to a phi of the header, if it never subtracts.
func (p *plan) growth(v, phi ir.Value, depth int) (most int64, ok bool) {
	const largestStep, mostWays = 1 << 16, 3
	if v == phi || depth == 0 || !p.loop.Defines(p.Func, v) {
		return 0, v == phi
	}
	var choices []ir.Value
	switch in, args := p.At(v), p.Args(v); {
	case in.Op == ir.Add:
		x, y := args[0], args[1]
		if p.upperBound(y) > largestStep {
			x, y = y, x
		}
		step := p.upperBound(y)
		if step > largestStep {
			return 0, false
		}
		most, ok = p.growth(x, phi, depth-1)
		return most + int64(step), ok
	case in.Op == ir.Select:
		choices = args[1:]
	case in.Op == ir.Phi && !p.loops.IsHeader(in.Block) && len(args) <= mostWays:
		choices = args
	default:
		return 0, false
	}
	for _, choice := range choices {
		own, ok := p.growth(choice, phi, depth-1)
		if !ok {
			return 0, false
		}
		most = max(most, own)
	}
	return most, true
}

// requireInBounds checks ahead that the exit from a block of an inner loop is never taken. That exit must be a bounds
// check of an index that is linear in both loops, so that its extremes lie at their ends.
//
//	for i := range m {
//		for j := range n {         =>     (m-1)*n + (n-1) < len(x), tested once
//			... x[i*n + j]
func (fl *flattener) requireInBounds(b ir.Block) {
	c, isCheck := fl.boundsCheckOf(b)
	if !isCheck || fl.Type(c.index) != fl.index {
		fl.stop(fl.Terminator(b), InnerLoopLeaves)
	}
	outer, innerStep := fl.scev.Split(fl.scev.Of(c.index), fl.inner.Header)
	start, outerStep, isOuterLinear := fl.scev.Affine(outer)
	_, change, isInnerLinear := fl.scev.Affine(innerStep)
	if !isOuterLinear || !isInnerLinear || !change.Equal(scev.Constant(fl.index, 0)) {
		fl.stop(fl.Terminator(b), InnerLoopLeaves)
	}
	// The index runs from low to low+span. The bits of every factor are gathered to bound them all at once.
	low, span, factors := scev.Expand(&fl.Builder, start, fl.index), fl.Zero(fl.index), fl.Zero(fl.index)
	sweep := func(e scev.Expr, times ir.Value) {
		step := scev.Expand(&fl.Builder, e, fl.index)
		size := fl.Apply(ir.Abs, step)
		low = fl.Apply(ir.Add, low, fl.Apply(ir.Mul, times, fl.ApplyInt(ir.SMin, step, 0)))
		span = fl.Apply(ir.Add, span, fl.Apply(ir.Mul, times, size))
		factors = fl.Apply(ir.Or, factors, fl.Apply(ir.Or, times, size))
	}
	sweep(outerStep, fl.ApplyInt(ir.Add, fl.total, -1))
	sweep(innerStep, fl.inner.backedges)
	cannotOverflow := fl.CmpInt(ir.ULT, factors, 1<<(fl.index.Bits()/2-1))
	fits := fl.Cmp(ir.ULT, span, fl.Apply(ir.USubSat, c.limit, low))
	fl.require(fl.Apply(ir.Freeze, fl.Apply(ir.And, cannotOverflow, fits)))
	fl.note("the bounds checks of its inner loop, made once")
}

// limitOf returns an invariant that a check has shown the index of an access to be below, or None.
func (p *plan) limitOf(a *access, index ir.Value) ir.Value {
	block := p.At(a.source).Block
	i := slices.IndexFunc(p.bounds, func(c boundsCheck) bool {
		hasPassed := c.block != block && p.cfg.Dominates(c.block, block)
		return p.inPlan(c.index) == index && p.Type(index) == p.index && hasPassed
	})
	if i < 0 {
		return ir.None
	}
	return p.bounds[i].limit
}
