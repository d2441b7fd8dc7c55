package scev

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Count is the number of back edges that a loop takes before one test makes it leave:
// Distance/Divisor + Bias, unsigned, or zero if the guard fails.
type Count struct {
	Distance Expr
	Divisor  Expr // a constant, or else a step that must be positive for the count to be above zero
	Bias     int64
	// The guard is the comparison of From and To by Guard. It is absent if From is no expression.
	Guard    ir.Pred
	From, To Expr
	// Exact is false where the counter may wrap or step over its limit. The count is then a lower bound.
	Exact bool
}

// Type returns the integer type of the count. One more than the count may not fit in it.
func (c Count) Type() ir.Type { return c.Distance.Type }

// Expr returns the count as an expression, if it needs neither a division nor a guard.
func (c Count) Expr() (Expr, bool) {
	divisor, ok := c.Divisor.Int()
	return c.Distance.Plus(c.Bias), ok && divisor == 1 && !c.From.IsValid()
}

// Uint returns the count if it is constant.
func (c Count) Uint() (uint64, bool) {
	e, plain := c.Expr()
	n, constant := e.Int()
	return uint64(n) & ir.LowBits(e.Type.ElemBits()), plain && constant
}

// Expand emits the count. The builder's block must be dominated by the end of the loop's entering block.
func (c Count) Expand(b *ir.Builder) ir.Value {
	t := c.Type()
	if e, ok := c.Expr(); ok {
		return Expand(b, e, t)
	}
	n, valid := Expand(b, c.Distance, t), ir.None
	switch divisor, constant := c.Divisor.Int(); {
	case !constant:
		step := Expand(b, c.Divisor, t)
		n, valid = b.Apply(ir.UDiv, n, b.Apply(ir.SMax, step, b.Int(t, 1))), b.CmpInt(ir.SGT, step, 0)
	case !ir.IsPow2(divisor):
		n = b.ApplyInt(ir.UDiv, n, divisor)
	case divisor > 1:
		n = b.ApplyInt(ir.LShr, n, int64(ir.Log2(divisor)))
	}
	if c.Bias != 0 {
		n = b.ApplyInt(ir.Add, n, c.Bias)
	}
	if valid != ir.None {
		n = b.Select(valid, n, b.Zero(t))
	}
	if c.From.IsValid() {
		n = b.Select(b.Cmp(c.Guard, Expand(b, c.From, t), Expand(b, c.To, t)), n, b.Zero(t))
	}
	return n
}

// Backedges returns the exact count of a loop that only its latch leaves.
func (a *Analysis) Backedges() (Count, bool) {
	c, ok := a.ExitCount(a.loop.Latch)
	return c, ok && c.Exact && a.leavesOnlyAt(a.loop.Latch)
}

// MaxBackedges returns a bound on the back edges that the loop takes, as far as its latch tells.
func (a *Analysis) MaxBackedges() uint64 {
	if a.bounded {
		return a.bound
	}
	a.bounded, a.bound = true, math.MaxUint64 // the answer for ExitCount, if it asks in turn
	if c, counted := a.ExitCount(a.loop.Latch); counted && c.Exact {
		a.bound = ir.LowBits(c.Type().ElemBits())
		if n, constant := c.Uint(); constant {
			a.bound = n
		}
	}
	return a.bound
}

func (a *Analysis) leavesOnlyAt(exiting ir.Block) bool {
	for _, b := range a.loop.Blocks {
		for _, e := range a.f.Blocks[b].Succs {
			if b != exiting && !a.loop.Contains(e.Block) {
				return false
			}
		}
	}
	return true
}

// ExitCount returns the count of the branch that ends a block, as if it ran in every iteration.
func (a *Analysis) ExitCount(exiting ir.Block) (Count, bool) {
	f := a.f
	branch := f.Terminator(exiting)
	if f.Op(branch) != ir.CondBr {
		return Count{}, false
	}
	staysWhen := a.loop.Contains(f.Succ(exiting, 0))
	if staysWhen == a.loop.Contains(f.Succ(exiting, 1)) {
		return Count{}, false
	}
	if a.holdsOnlyAtFirst(f.Resolve(f.Arg(branch, 0)), staysWhen) {
		return Count{Distance: Constant(ir.I32, 1), Divisor: Constant(ir.I32, 1), Exact: true}, true
	}
	return a.CountWhile(f.Arg(branch, 0), staysWhen)
}

// holdsOnlyAtFirst reports whether a flag has an outcome in the first iteration, and the other one after that.
// LLVM leaves such a flag in place of the counter of a loop of two iterations.
//
//	%again = phi i1 [ true, %entry ], [ false, %loop ]
func (a *Analysis) holdsOnlyAtFirst(flag ir.Value, outcome bool) bool {
	f, header := a.f, a.loop.Header
	if f.Op(flag) != ir.Phi || f.At(flag).Block != header {
		return false
	}
	for i, from := range f.Blocks[header].Preds {
		bit, isConstant := f.Uint(f.Resolve(f.Arg(flag, i)))
		hasOutcome, isFirst := (bit != 0) == outcome, !a.loop.Contains(from.Block)
		if !isConstant || hasOutcome != isFirst {
			return false
		}
	}
	return true
}

// CountWhile returns for how many iterations, from the first, the comparison cond has the given outcome.
// The loop must leave once it has the other.
func (a *Analysis) CountWhile(cond ir.Value, outcome bool) (Count, bool) {
	f := a.f
	cond = f.Resolve(cond)
	if f.Op(cond) != ir.ICmp {
		return Count{}, false
	}
	pred, counter, limit := f.At(cond).Pred(), f.Arg(cond, 0), f.Arg(cond, 1)
	if !outcome {
		pred = pred.Not()
	}
	start, step, ok := a.Recurrence(counter)
	end, endStep, endOK := a.Recurrence(limit)
	if !ok || !endOK {
		return Count{}, false
	}
	if isZero(step) { // then the counter, if there is one, stands on the right
		pred, counter = pred.Swapped(), limit
		start, end = end, start
		step, endStep = endStep, step
	}
	if !isZero(endStep) {
		// Two counters are equal when their difference is zero, even if they wrap. Their order says nothing so simple.
		if pred != ir.NE {
			return Count{}, false
		}
		step, counter = a.Sum(step, endStep, -1), ir.None
	}
	switch {
	case isZero(step) || pred == ir.EQ:
		return Count{}, false
	case pred == ir.NE:
		return a.countToEqual(cond, counter, start, step, end)
	}
	return a.countToLimit(pred, counter, start, step, end)
}

func isZero(e Expr) bool { return e.Const == 0 && len(e.Terms) == 0 }

// countToEqual counts a loop that goes on while the counter is not at its end.
//
//	for i := start; i != end; i += step     =>     (end - start) / step
func (a *Analysis) countToEqual(cond, counter ir.Value, start, step, end Expr) (Count, bool) {
	n, ok := step.Int()
	distance := a.Sum(end, start, -1)
	if n < 0 {
		n, distance = -n, a.Times(distance, -1)
	}
	if !ok || wrap(step.Type, n) <= 0 {
		return Count{}, false
	}
	c := Count{Distance: distance, Divisor: Constant(step.Type, n), Exact: ir.IsPow2(n) && distance.isMultipleOf(n)}
	if d, ok := distance.Int(); ok {
		c.Exact = uint64(d)&ir.LowBits(step.Type.ElemBits())%uint64(n) == 0
	} else if !c.Exact && counter != ir.None {
		// With no other way out, a counter that stepped over its limit would have to wrap.
		isOnlyWayOut := a.f.Arg(a.f.Terminator(a.loop.Latch), 0) == cond && a.leavesOnlyAt(a.loop.Latch)
		c.Exact = isOnlyWayOut && (a.neverWraps(counter, true) || a.neverWraps(counter, false))
	}
	return c.folded(), true
}

// countToLimit counts a loop that goes on while the counter is on one side of its end.
//
//	for i := start; i < end; i += step     =>     (end - start - 1)/step + 1, or 0 unless start < end
func (a *Analysis) countToLimit(pred ir.Pred, counter ir.Value, start, step, end Expr) (Count, bool) {
	c := Count{Distance: a.Sum(end, start, -1), Divisor: step, Bias: 1, Guard: pred, From: start, To: end}
	if pred&ir.IfGreater != 0 {
		c.Distance, c.Divisor = a.Times(c.Distance, -1), a.Times(step, -1)
	}
	strict := pred&ir.IfEqual == 0
	if strict {
		c.Distance = c.Distance.Plus(-1)
	}
	n, constant := c.Divisor.Int()
	if !constant {
		return c, true
	}
	if n < 0 {
		// A counter that runs away from its limit stays below it at least until it passes zero.
		c.Distance, c.Divisor = start, a.Times(step, -1)
		return c, pred == ir.ULT
	}
	meetsLimit := n == 1 && strict // so it stops there, before it can wrap
	c.Exact = meetsLimit || a.neverWraps(counter, pred.IsSigned()) || hasRoomBeyond(pred, end, n)
	// A rotated loop has tested the counter once before it starts. If that test held, the distance is above -n.
	before := start.Plus(-step.Const)
	if (meetsLimit || stepsSafely(pred, before, step.Const)) && a.holdsOnEntry(pred, before, end) {
		c.Distance, c.Bias = c.Distance.Plus(n), 0
		c.From, c.To = Expr{}, Expr{}
	}
	return c.folded(), true
}

// hasRoomBeyond reports whether a constant limit is at least n from the end of its range.
func hasRoomBeyond(pred ir.Pred, end Expr, n int64) bool {
	if pred&ir.IfGreater != 0 {
		n = -n
	}
	return stepsSafely(pred, end, n)
}

// stepsSafely reports whether e is a constant to which step can be added without wrapping, in the order of pred.
func stepsSafely(pred ir.Pred, e Expr, step int64) bool {
	n, ok := e.Int()
	from, to := rank(pred, e.Type, n), rank(pred, e.Type, n+step)
	return ok && (from < to) == (step > 0)
}

// rank returns the place of n in the order that pred uses.
func rank(pred ir.Pred, t ir.Type, n int64) uint64 {
	if pred.IsSigned() {
		n += 1 << (t.ElemBits() - 1)
	}
	return uint64(n) & ir.LowBits(t.ElemBits())
}

// holds compares two expressions, if both are constants.
func holds(pred ir.Pred, x, y Expr) (result, known bool) {
	if len(x.Terms)+len(y.Terms) > 0 {
		return false, false
	}
	switch p, q := rank(pred, x.Type, x.Const), rank(pred, y.Type, y.Const); {
	case p < q:
		return pred&ir.IfLess != 0, true
	case p > q:
		return pred&ir.IfGreater != 0, true
	}
	return pred&ir.IfEqual != 0, true
}

// folded does at compile time what needs only constants.
func (c Count) folded() Count {
	t := c.Type()
	if c.From.IsValid() {
		passes, known := holds(c.Guard, c.From, c.To)
		if known && !passes {
			return Count{Distance: Constant(t, 0), Divisor: Constant(t, 1), Exact: true}
		}
		if known {
			c.From, c.To = Expr{}, Expr{}
		}
	}
	if distance, ok := c.Distance.Int(); ok {
		quotient := uint64(distance) & ir.LowBits(t.ElemBits()) / uint64(c.Divisor.Const)
		c.Distance, c.Divisor = Constant(t, int64(quotient)), Constant(t, 1)
	}
	return c
}

// neverWraps reports whether the flags say that a counter, which is a header phi or its next value, stays in range.
func (a *Analysis) neverWraps(counter ir.Value, signed bool) bool {
	f := a.f
	next := f.Resolve(counter)
	if f.Op(next) == ir.Phi && f.At(next).Block == a.loop.Header {
		next = f.Resolve(f.Incoming(next, a.loop.Latch))
	}
	in := f.At(next)
	if in.Op != ir.Add && in.Op != ir.Sub && in.Op != ir.PtrAdd {
		return false
	}
	phi := f.Resolve(f.Arg(next, 0))
	if f.Op(phi) != ir.Phi || f.At(phi).Block != a.loop.Header || f.Resolve(f.Incoming(phi, a.loop.Latch)) != next {
		return false
	}
	if in.Op == ir.PtrAdd {
		return !signed && in.Has(ir.InBounds)
	}
	n, constant := f.Sint(f.Arg(next, 1))
	return constant && in.Has(noWrap(signed)) && (signed || n > 0)
}

// holdsOnEntry reports whether a branch on the straight way into the loop has shown that x and y compare by pred.
func (a *Analysis) holdsOnEntry(pred ir.Pred, x, y Expr) bool {
	const reach = 4
	f, from, to := a.f, a.loop.Entering, a.loop.Header
	for range reach {
		branch := f.Terminator(from)
		decides := f.Op(branch) == ir.CondBr && f.Succ(from, 0) != f.Succ(from, 1)
		if decides && a.implies(f.Resolve(f.Arg(branch, 0)), f.Succ(from, 0) == to, pred, x, y) {
			return true
		}
		if len(f.Blocks[from].Preds) != 1 {
			break
		}
		from, to = f.Pred(from, 0), from
	}
	return false
}

// implies reports whether an outcome of cond shows that x and y compare by pred.
func (a *Analysis) implies(cond ir.Value, outcome bool, pred ir.Pred, x, y Expr) bool {
	if a.f.Op(cond) != ir.ICmp {
		return false
	}
	known, p, q := a.f.At(cond).Pred(), a.Of(a.f.Arg(cond, 0)), a.Of(a.f.Arg(cond, 1))
	if !outcome {
		known = known.Not()
	}
	if p.Equal(y) {
		known, p, q = known.Swapped(), q, p
	}
	// What is not zero, or is positive, is above zero as an unsigned number.
	showsAboveZero := pred == ir.ULT && isZero(x) && (known == ir.NE || known == ir.SLT)
	return p.Equal(x) && q.Equal(y) && (known == pred || showsAboveZero)
}

// Terms returns the terms of all of the count's expressions.
func (c Count) Terms() []Term {
	return slices.Concat(c.Distance.Terms, c.Divisor.Terms, c.From.Terms, c.To.Terms)
}
