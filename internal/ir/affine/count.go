package affine

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// test is a comparison, restated: it holds if gap is positive or, for an inequality, if gap is not zero.
type test struct {
	gap          form
	isInequality bool
	width        int
}

// testOf restates that a condition has some outcome. The gap is no form if it cannot.
func (l *lifter) testOf(cond ir.Value, holds bool, user *analysis.Loop) test {
	f := l.f
	cond = l.resolve(cond)
	if f.Op(cond) != ir.ICmp {
		return test{}
	}
	pred, width := f.At(cond).Pred(), f.Type(f.Arg(cond, 0)).Bits()
	x, y := l.formAt(f.Arg(cond, 0), user), l.formAt(f.Arg(cond, 1), user)
	if !holds {
		pred = pred.Not()
	}
	switch {
	case pred == ir.EQ:
		return test{}
	case pred == ir.NE:
		return test{derived(y.Minus(x.Poly), x, y), true, width}
	case pred&ir.IfGreater != 0:
		x, y = y, x
	}
	gap := y.Minus(x.Poly)
	if pred&ir.IfEqual != 0 {
		gap = gap.PlusInt(1)
	}
	return test{derived(gap, x.fitting(width, pred.IsSigned()), y.fitting(width, pred.IsSigned())), false, width}
}

// tripsOf returns how often a loop runs once it is entered. That the result is positive is left to be claimed.
func (l *lifter) tripsOf(loop *analysis.Loop) form {
	f := l.f
	t := l.testOf(f.Arg(f.Terminator(loop.Latch), 0), WayOut(f, loop) == 1, loop)
	stride, start := t.gap.Split(l.described[loop].Counter)
	step, isConstant := stride.Int()
	if t.isInequality && step > 0 {
		step, start = -step, start.Scaled(-1)
	}
	const largestStep = 1 << 20
	if !t.gap.ok || !isConstant || step >= 0 || step < -largestStep || l.RowsOf(start) != 0 {
		return form{}
	}
	distance := derived(start, t.gap)
	if t.isInequality { // the gap must reach zero before it could wrap
		distance = distance.fitting(t.width, false)
	}
	backedges := l.quotient(distance, -step, t.isInequality)
	return derived(backedges.PlusInt(1), backedges)
}

// quotient returns x/n, rounded up. If that must be exact, it claims so.
func (l *lifter) quotient(x form, n int64, mustBeExact bool) form {
	if q, isExact := x.DividedBy(n); isExact {
		return derived(q, x)
	}
	if l.VariesOf(x.Poly) != 0 {
		return form{}
	}
	padded := derived(x.PlusInt(n-1), x).fitting(widestClaim, false)
	var q form
	if constant, isConstant := padded.Int(); isConstant {
		q = derived(Constant(constant / n))
	} else {
		node := l.compute(ir.UDiv, l.index(ir.I64, padded.Poly), l.index(ir.I64, Constant(n)))
		q = l.symbolFor(symbol{node: node})
	}
	if mustBeExact {
		return derived(q.Poly, padded, derived(q.Scaled(n).Minus(x.Poly)).fitting(0, false))
	}
	return derived(q.Poly, padded)
}

// count sets the trips of a loop. If a branch may skip the loop, it must do so just when they come to zero.
func (l *lifter) count(source *analysis.Loop) {
	loop := l.described[source]
	loop.Trips = l.rely(l.tripsOf(source), "the count of a loop is not affine")
	if !loop.MayBeEmpty {
		return
	}
	f, into, from := l.f, source.Header, source.Entering
	for l.flow(from).taken != [2]bool{true, true} && l.isConditional(from) && len(f.Blocks[from].Preds) == 1 {
		into, from = from, f.Pred(from, 0)
	}
	if l.flow(from).taken != [2]bool{true, true} || l.isConditional(from) {
		giveUp("a loop runs on several conditions")
	}
	t := l.testOf(f.Arg(f.Terminator(from), 0), f.Succ(from, 0) == into, source.Parent)
	gap := l.rely(t.gap, "a loop runs on a condition that is not affine")
	isOpposite := t.isInequality && gap.Scaled(-1).Equal(loop.Trips)
	if !gap.Equal(loop.Trips) && !isOpposite || t.width < tripBits {
		giveUp("a loop runs on a condition that its count does not tell")
	}
}

// expect records that a branch goes one way whenever it is reached.
func (l *lifter) expect(cond ir.Value, holds bool, user *analysis.Loop) {
	f := l.f
	cond = l.resolve(cond)
	isBoth := f.Op(cond) == ir.And && holds || f.Op(cond) == ir.Or && !holds
	switch {
	case l.isInvariant(cond):
		guard := l.nodeAt(cond, user)
		if !holds {
			guard = l.not(guard)
		}
		l.Guards = append(l.Guards, guard)
	case isBoth:
		l.expect(f.Arg(cond, 0), holds, user)
		l.expect(f.Arg(cond, 1), holds, user)
	case f.Op(cond) == ir.Xor && f.IsOnes(f.Arg(cond, 1)):
		l.expect(f.Arg(cond, 0), !holds, user)
	default:
		t := l.testOf(cond, holds, user)
		gap := t.gap.Poly
		// An index that must not meet a limit is taken to stay on the side from which it approaches it.
		if counters := gap.Counters(); t.isInequality && counters != 0 && !gap.Stride(counters.Last()).looksNegative() {
			gap = gap.Scaled(-1)
		}
		isPositive := derived(gap.PlusInt(-1), t.gap).fitting(t.width-1, false)
		l.rely(isPositive, "it may be left on a condition that is not affine")
	}
}
