package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// A cycling value is a counter modulo a constant. It takes no division in vectors: only the first lane is divided, and
// the others follow by adding constants.
//
//	i % 3     =>     r := splat(i % 3) + {0, 1, 2, 0}
//	                 umin(r, r - 3)

// maxPeriod is the longest cycle. Twice that fits in lanes of 16 bits.
const maxPeriod = 1 << 12

// requireInRange makes the stages run only if a counter, unsigned, stays below 2^bits at its greatest step.
func (p *plan) requireInRange(start ir.Value, mostStep int64, bits int) {
	const totalBits, startBits = 48, 62 // so that 63 bits hold the last value, at any step up to maxPeriod
	p.requireBelow(p.total, totalBits)
	p.requireBelow(start, startBits)
	if bits < 63 {
		moved := p.ApplyInt(ir.Mul, p.Cast(ir.ZExt, ir.I64, p.total), mostStep)
		p.requireBelow(p.Apply(ir.Add, moved, p.Cast(ir.ZExt, ir.I64, start)), bits)
	}
}

// asRemainder returns the dividend and the constant divisor of a remainder of the source, or None and 0.
// Beside a quotient, it is spelled x - x/d*d.
func (p *plan) asRemainder(v ir.Value) (x ir.Value, divisor uint64) {
	if p.Op(v) != ir.Sub {
		return p.withConstant(v)
	}
	x, multiple := p.Args2(v)
	quotient, factor := p.withConstant(multiple)
	dividend, divisor := p.withConstant(quotient)
	if p.Op(multiple) == ir.Shl {
		factor = 1 << factor
	}
	isMultiple := p.Op(multiple).IsOneOf(ir.Mul, ir.Shl) && p.Op(quotient).IsOneOf(ir.UDiv, ir.SDiv)
	if !isMultiple || dividend != x || divisor != factor {
		return ir.None, 0
	}
	return x, divisor
}

// remainderOfCounter restates a remainder of a counter by a constant, or returns None.
func (fl *flattener) remainderOfCounter(v ir.Value) ir.Value {
	t := fl.Type(v)
	x, period := fl.asRemainder(v)
	if period < 2 || period > maxPeriod || t.Bits() < 32 || fl.inner != nil {
		return ir.None
	}
	start, stepExpr, isCounter := fl.scev.Recurrence(x)
	step, isConstant := stepExpr.Int()
	if !isCounter || !isConstant || step <= 0 || step > maxPeriod {
		return ir.None
	}
	first := scev.Expand(&fl.Builder, start, t)
	fl.requireInRange(first, step, min(t.Bits(), fl.index.Bits())-1)
	return fl.cycle(first, step, int64(period))
}

// cycle returns (start + step*iteration) % period, for a sum that does not wrap.
func (p *plan) cycle(start ir.Value, step, period int64) ir.Value {
	t := p.Type(start)
	if ir.IsPow2(period) {
		return p.ApplyInt(ir.And, p.induction(start, p.Int(t, step)), period-1)
	}
	narrow := ir.I16
	if 2*period <= 1<<8 {
		narrow = ir.I8
	}
	n := node{role: cycling, varies: true, start: p.Resize(ir.ZExt, p.index, start), step: p.Int(p.index, step), period: period}
	p.note("a counter that starts over")
	return p.Resize(ir.ZExt, t, p.addRole(n, narrow))
}

// wrappingCounter restates a phi that counts up to a constant and starts over from zero, or returns None.
func (fl *flattener) wrappingCounter(phi, start ir.Value) ir.Value {
	t := fl.Type(phi)
	if !t.IsInt() || t.Bits() < 8 {
		return ir.None
	}
	period := fl.periodOf(phi, fl.Incoming(phi, fl.loop.Latch))
	if period < 2 || period > min(maxPeriod, ir.LowBits(t.Bits()-1)) {
		return ir.None
	}
	fl.require(fl.CmpInt(ir.ULT, start, int64(period)))
	fl.requireBelow(fl.total, fl.index.Bits()-1)
	return fl.cycle(start, 1, int64(period))
}

// periodOf returns the number at which next, as one more than a counter below that number, becomes zero. Or it returns 0.
func (p *plan) periodOf(counter, next ir.Value) uint64 {
	isStepped := func(v ir.Value) bool {
		x, n := p.withConstant(v)
		return p.Op(v) == ir.Add && x == counter && n == 1
	}
	switch x, n := p.withConstant(next); {
	case p.Op(next).IsOneOf(ir.URem, ir.SRem) && isStepped(x):
		return n
	case p.Op(next) == ir.And && isStepped(x) && ir.IsPow2(n+1):
		return n + 1
	case p.Op(next) != ir.Select || p.Op(p.Arg(next, 0)) != ir.ICmp:
		return 0
	}
	cond, zero, stepped := p.Args3(next)
	startsOver := p.At(cond).Pred().Unsigned() // small numbers have one order
	if !p.IsZero(zero) {
		startsOver, zero, stepped = startsOver.Not(), stepped, zero
	}
	compared, limit := p.withConstant(cond)
	if !p.IsZero(zero) || !isStepped(stepped) || compared != counter && compared != stepped || limit > maxPeriod {
		return 0
	}
	if compared == counter {
		limit++
	}
	switch startsOver {
	case ir.EQ, ir.UGE:
		return limit
	case ir.UGT:
		return limit + 1
	}
	return 0
}

// cycleAt returns the scalar that a cycling value has in iteration i.
func (w *widener) cycleAt(v, i ir.Value) ir.Value {
	n := w.p.node(v)
	counter := w.Apply(ir.Add, w.Apply(ir.Mul, w.Resize(ir.ZExt, w.p.index, i), w.outside(n.step)), w.outside(n.start))
	return w.Cast(ir.Trunc, w.p.Type(v), w.ApplyInt(ir.URem, counter, n.period))
}

// cycling returns the lanes of a cycling value in this part.
func (w *widener) cycling(v ir.Value) ir.Value {
	n, first := w.p.node(v), w.splat(w.cycleAt(v, w.firstIteration()))
	further := w.ApplyInt(ir.URem, w.multiplesOf(w.Cast(ir.Trunc, ir.I32, w.outside(n.step))), n.period)
	sum := w.Apply(ir.Add, first, w.Cast(ir.Trunc, w.Type(first), further))
	return w.Apply(ir.UMin, sum, w.ApplyInt(ir.Add, sum, -n.period)) // the difference wraps unless it is the less
}

// firstIteration returns the iteration of the first lane of this part.
func (w *widener) firstIteration() ir.Value { return w.Apply(ir.Add, w.i, w.lanes(w.p.index, w.part)) }

// isAligned reports whether the first iteration of each vector is a multiple of its lanes, and that a constant.
func (w *widener) isAligned() bool {
	resumesAnywhere := w.p.runsInRounds() && w.p.readsGaps() // since a round then leaves some iterations to the next
	return !w.p.isSearch && !w.stepsBack && !w.shape.IsScalable() && !resumesAnywhere
}

// lowBitsOfCounter returns the lanes of a counter's low bits as an invariant, if they are the same in every vector.
// Or it returns None.
//
//	i & 3     =>     {0, 1, 2, 3, 0, 1, 2, 3}
func (w *widener) lowBitsOfCounter(v ir.Value) ir.Value {
	p := w.p
	counter, mask := p.withConstant(v)
	if p.Op(v) != ir.And || counter == ir.None || mask >= uint64(w.shape.Lanes()) || !w.isAligned() {
		return ir.None
	}
	moving := counter
	if p.Op(counter) == ir.Add && p.isInvariant(p.Arg(counter, 1)) {
		moving = p.Arg(counter, 0)
	}
	if !p.is(moving, induction) {
		return ir.None
	}
	first := w.splat(w.valueAt(counter, w.Zero(p.index)))
	return w.ApplyInt(ir.And, w.Apply(ir.Add, first, w.multiplesOf(w.outside(p.node(moving).step))), int64(mask))
}
