package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// boundsCheck is a branch that stays in the loop while an index is below an invariant limit, unsigned.
// Go and Rust put one before each access, so this file takes those that have no exact count.
type boundsCheck struct {
	block        ir.Block
	index, limit ir.Value
}

func (p *plan) boundsCheckOf(b ir.Block) (c boundsCheck, ok bool) {
	last := p.Terminator(b)
	if p.Op(last) != ir.CondBr || p.Op(p.Arg(last, 0)) != ir.ICmp {
		return c, false
	}
	cond, stays := p.Arg(last, 0), p.loop.Contains(p.Succ(b, 0))
	pred := p.At(cond).Pred()
	if c = (boundsCheck{b, p.Arg(cond, 0), p.Arg(cond, 1)}); !stays {
		pred = pred.Not()
	}
	if pred == ir.UGT {
		pred, c.index, c.limit = ir.ULT, c.limit, c.index
	}
	t := p.Type(c.index)
	return c, pred == ir.ULT && stays != p.loop.Contains(p.Succ(b, 1)) && t.IsInt() && t.Bits() <= p.index.Bits() && !p.loop.Defines(p.Func, c.limit)
}

// cursorCount returns for how many iterations a check of a value that only grows is sure to pass, or None.
func (p *plan) cursorCount(b ir.Block) ir.Value {
	c, ok := p.boundsCheckOf(b)
	if !ok {
		return ir.None
	}
	const depth = 6
	for _, phi := range p.Phis(p.loop.Header) {
		ahead, follows := p.growth(c.index, phi, depth)
		if step, grows := p.growth(p.Incoming(phi, p.loop.Latch), phi, depth); follows && grows && step > 0 && p.Type(phi).Bits() >= 32 {
			room := p.ApplyInt(ir.USubSat, p.Apply(ir.USubSat, c.limit, p.Incoming(phi, p.loop.Entering)), ahead)
			p.note("a bounds check of a position that only grows")
			return p.ahead(func() ir.Value { return p.Cast(ir.ZExt, p.index, p.ApplyInt(ir.UDiv, room, step)) })
		}
	}
	return ir.None
}

// growth returns the most that v adds to a phi of the header, if it never subtracts.
func (p *plan) growth(v, phi ir.Value, depth int) (most int64, ok bool) {
	const largestStep = 1 << 16
	if v == phi || depth == 0 || !p.loop.Defines(p.Func, v) {
		return 0, v == phi
	}
	args := p.Args(v)
	switch in := p.At(v); {
	case in.Op == ir.Add:
		step, constant := p.Uint(args[1])
		if !constant || step > largestStep {
			return 0, false
		}
		most, ok = p.growth(args[0], phi, depth-1)
		return most + int64(step), ok
	case in.Op == ir.Select:
		args = args[1:]
	case in.Op != ir.Phi || p.loops.IsHeader(in.Block) || len(args) > 3:
		return 0, false
	}
	for _, arg := range args {
		own, ok := p.growth(arg, phi, depth-1)
		if !ok {
			return 0, false
		}
		most = max(most, own)
	}
	return most, true
}

// requireInBounds checks ahead that a bounds check in an inner loop passes in every iteration of both loops,
// and reports whether it can.
func (fl *flattener) requireInBounds(b ir.Block) bool {
	c, ok := fl.boundsCheckOf(b)
	if !ok || fl.Type(c.index) != fl.index {
		return false
	}
	outer, innerStep := fl.scev.Split(fl.scev.Of(c.index), fl.inner.Header)
	start, outerStep, ok := fl.scev.Affine(outer)
	if _, change, affine := fl.scev.Affine(innerStep); !ok || !affine || !change.Equal(scev.Constant(fl.index, 0)) {
		return false
	}
	low, span, factors := scev.Expand(&fl.Builder, start, fl.index), fl.Zero(fl.index), fl.Zero(fl.index)
	grow := func(e scev.Expr, times ir.Value) {
		step := scev.Expand(&fl.Builder, e, fl.index)
		size := fl.Apply(ir.Abs, step)
		low = fl.Apply(ir.Add, low, fl.Apply(ir.Mul, times, fl.ApplyInt(ir.SMin, step, 0)))
		span, factors = fl.Apply(ir.Add, span, fl.Apply(ir.Mul, times, size)), fl.Apply(ir.Or, factors, fl.Apply(ir.Or, times, size))
	}
	grow(outerStep, fl.ApplyInt(ir.Add, fl.total, -1))
	grow(innerStep, fl.inner.backedges)
	exact := fl.CmpInt(ir.ULT, factors, 1<<(fl.index.Bits()/2-1))
	fl.require(fl.Apply(ir.Freeze, fl.Apply(ir.And, exact, fl.Cmp(ir.ULT, span, fl.Apply(ir.USubSat, c.limit, low)))))
	fl.note("the bounds checks of its inner loop, made once")
	return true
}

// limitOf returns an invariant that a check has shown the index of an access to be below, or None.
func (p *plan) limitOf(a *access, index ir.Value) ir.Value {
	block := p.At(a.source).Block
	i := slices.IndexFunc(p.bounds, func(c boundsCheck) bool {
		return p.twin(c.index) == index && p.Type(index) == p.index && c.block != block && p.cfg.Dominates(c.block, block)
	})
	if i < 0 {
		return ir.None
	}
	return p.bounds[i].limit
}
