package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/peephole"
)

// selection is some carried values that all take a new value when one condition holds: whether anything matched, the
// last match, or a minimum or maximum with its place. Each lane selects by itself, and keeps a stamp: the number of the
// iteration in which it last did. After the loop the stamps tell which lane has what the scalar loop would.
//
//	for i := range x {         for each vector of x {
//		if x[i] < least {          mask := x[i:] < leasts
//			least = x[i]   =>      leasts = select(mask, x[i:], leasts)
//			at = i                 stamps = select(mask, {i+1, i+2, ...}, stamps)
//	}}                         }
//	                           least = min(leasts)
//	                           at = (the first stamp among the lanes that have it) - 1
type selection struct {
	stamp   *carried // 0 until something is selected
	key     *carried // the minimum or maximum, if the condition compares with one
	order   ir.Pred  // of a new key to the old one
	members []member
}

// member is a carried value of a selection, and what it takes.
type member struct {
	*carried
	value ir.Value
}

// trigger is when a carried value takes a new value: if cond has the outcome.
type trigger struct {
	cond    ir.Value
	outcome bool
}

// takes returns when c takes a new value that does not depend on its old one, and that value. Otherwise it returns
// the zero trigger.
func (u usage) takes(c *carried) (trigger, ir.Value) {
	if !u.is(c.next, computed) || u.Op(c.next) != ir.Select || !u.usedOnlyBy(c.next, c.phi) {
		return trigger{}, ir.None
	}
	cond, x, y := u.Args3(c.next)
	switch {
	case y == c.phi && !u.dependsOn(x, c):
		return trigger{cond, true}, x
	case x == c.phi && !u.dependsOn(y, c):
		return trigger{cond, false}, y
	}
	return trigger{}, ir.None
}

// findSelection takes c, and the values that change with it, if they are a selection.
func (u usage) findSelection(c *carried) {
	on, _ := u.takes(c)
	if on.cond == ir.None {
		return
	}
	s := &selection{}
	s.key, s.order = u.findKey(on)
	var selects []ir.Value
	for _, other := range u.carried {
		own, value := u.takes(other)
		// A lane holds what it selected, not what the scalar loop has by then, so the body must not look at it.
		isUnseen := !u.dependsOn(on.cond, other) && u.usedOnlyBy(other.phi, other.next)
		if own == on && other.kind == unknown && (other == s.key || isUnseen) {
			s.members, selects = append(s.members, member{other, value}), append(selects, other.next)
		}
	}
	// For the same reason, a comparison with a lane's key means nothing to anything else.
	isConditionSeen := s.key != nil && !u.usedOnlyBy(on.cond, selects...)
	if slices.Contains(selects, c.next) && !isConditionSeen {
		u.carrySelection(s, on)
	}
}

// withoutGuards returns the one condition that looks at carried values, among those that must all have the outcome of
// a trigger. The others only keep an iteration out, as a test for a NaN does. It returns None if there is no such one.
func (u usage) withoutGuards(on trigger) ir.Value {
	for cond := on.cond; ; {
		first, second := peephole.BothNeeded(u.Func, cond, on.outcome)
		switch {
		case u.Op(cond) == ir.Freeze:
			first = u.Arg(cond, 0)
		case first == ir.None:
			return cond
		case u.needs[first] == 0:
			first, second = second, first
		}
		if u.needs[second] != 0 || !u.usedOnlyBy(first, cond) {
			return ir.None
		}
		cond = first
	}
}

// joinGuards makes one choice of two, where a branch stands around a comparison with a carried value.
//
//	ok ? (x < least ? x : least) : least     =>     ok && x < least ? x : least
func (p *plan) joinGuards(c *carried) {
	// taking returns when a select does not keep the old value, and what it then takes.
	taking := func(v ir.Value) (trigger, ir.Value) {
		switch {
		case p.Op(v) != ir.Select:
		case p.Arg(v, 2) == c.phi:
			return trigger{p.Arg(v, 0), true}, p.Arg(v, 1)
		case p.Arg(v, 1) == c.phi:
			return trigger{p.Arg(v, 0), false}, p.Arg(v, 2)
		}
		return trigger{}, ir.None
	}
	holds := func(on trigger) ir.Value {
		if on.outcome {
			return on.cond
		}
		return p.Not(on.cond)
	}
	for {
		outer, choice := taking(c.next)
		inner, value := taking(choice)
		if value == ir.None {
			return
		}
		p.Pos = p.At(c.next).Pos
		both := holds(inner)
		if isWithinOuter := p.Op(both) == ir.And && p.Arg(both, 0) == holds(outer); !isWithinOuter {
			both = p.both(holds(outer), both)
		}
		c.next = p.Select(both, value, c.phi)
	}
}

// findKey looks for a carried value that a trigger compares with a new one, and that becomes the better of the two.
// It returns that and the order in which a better value stands to it, or nil.
func (u usage) findKey(on trigger) (*carried, ir.Pred) {
	comparison := u.withoutGuards(on)
	in := *u.At(comparison)
	if !in.Op.IsOneOf(ir.ICmp, ir.FCmp) {
		return nil, 0
	}
	order := in.Pred()
	value, old := u.Args2(comparison)
	if !on.outcome {
		order = order.Not()
	}
	if !u.is(old, incoming) {
		order, value, old = order.Swapped(), old, value
	}
	if in.Has(ir.NoNaNs) {
		order &^= ir.IfUnordered
	}
	// A NaN that could become the key would make the result depend on the order of the terms.
	takesNaN := order&ir.IfUnordered != 0
	isOneWay := (order&ir.IfLess != 0) != (order&ir.IfGreater != 0)
	if !u.is(old, incoming) || takesNaN || !isOneWay || u.Type(old).IsPtr() {
		return nil, 0
	}
	key := u.node(old).carried
	isUnseen := u.usedOnlyBy(old, comparison, key.next) && u.usedOnlyBy(key.next, old)
	if key.kind != unknown || u.dependsOn(value, key) || !isUnseen || !u.becomesBetter(key, value, on, order) {
		return nil, 0
	}
	return key, order
}

// becomesBetter reports whether a key takes a value just when a trigger finds it better: by a select, or as the
// minimum or maximum that this amounts to.
func (u usage) becomesBetter(key *carried, value ir.Value, on trigger, order ir.Pred) bool {
	next := u.At(key.next)
	agreesWithComparison := !order.IsFloat() || next.Has(ir.NoNaNs|ir.NoSignedZeros)
	if next.Op == extremum(order) && agreesWithComparison && u.withoutGuards(on) == on.cond {
		return slices.Contains(u.Args(key.next), value) && slices.Contains(u.Args(key.next), key.phi)
	}
	own, taken := u.takes(key)
	return own == on && taken == value
}

// extremum returns the operation that keeps the operand that stands in some order to the other.
func extremum(order ir.Pred) ir.Op {
	least, greatest := ir.UMin, ir.UMax
	if order.IsFloat() {
		least, greatest = ir.MinNum, ir.MaxNum
	} else if order.IsSigned() {
		least, greatest = ir.SMin, ir.SMax
	}
	if order&ir.IfGreater != 0 {
		return greatest
	}
	return least
}

// carrySelection adds the stamp of a selection, and gives its members their kind.
func (u usage) carrySelection(s *selection, on trigger) {
	// If every iteration would select the same, it matters only whether any did, and a stamp of all ones will do.
	takesVarying := func(m member) bool { return !u.isInvariant(m.value) }
	orderMatters := s.key != nil || slices.ContainsFunc(s.members, takesVarying)
	t := ir.Int(max(8, u.maskBits(on.cond)))
	now := u.Int(t, -1)
	if orderMatters {
		t = ir.Int(max(32, t.Bits()))
		u.requireBelow(u.total, t.Bits()-1)
		now = u.induction(u.Int(t, 1), u.Int(t, 1))
	}
	s.stamp = u.newCarried(ir.None, u.Zero(t))
	ifTrue, ifFalse := now, s.stamp.phi
	if !on.outcome {
		ifTrue, ifFalse = ifFalse, ifTrue
	}
	u.carry(s.stamp, selected, u.Select(on.cond, ifTrue, ifFalse))
	for _, m := range s.members {
		switch {
		case m.carried == s.key:
		case u.followsFromStamp(m.value):
			u.carry(m.carried, selected, m.start) // an invariant, so it takes no vector
		default:
			u.carry(m.carried, selected, m.next)
		}
	}
	u.selections = append(u.selections, s)
	if s.key != nil {
		u.carry(s.key, selected, s.key.next)
		u.note("the place of a minimum or maximum")
	} else {
		u.note("the last iteration in which a condition holds")
	}
}

// followsFromStamp reports whether the number of an iteration is enough to find v in it.
func (p *plan) followsFromStamp(v ir.Value) bool { return p.isInvariant(v) || p.is(v, induction) }

// maskBits returns the lane width of the comparisons that a mask comes from, or 0.
func (p *plan) maskBits(mask ir.Value) int {
	const reach = 4
	for range reach {
		mask = p.Resolve(mask)
		if !p.is(mask, computed) {
			break
		}
		mask = p.Arg(mask, 0)
		if !p.Type(mask).IsBool() {
			return ir.CeilPow2(p.Type(mask).Bits())
		}
	}
	return 0
}

// closeSelection sets the scalars of a selection's members to what the scalar loop would have, given their vectors.
func (w *widener) closeSelection(s *selection, state, scalars []ir.Value) {
	stamps := state[s.stamp.number]
	if s.key != nil {
		// Only the lanes that have the best key count.
		keys, equal := state[s.key.number], ir.EQ
		if s.order.IsFloat() {
			equal = ir.FOEQ
		}
		best := w.Reduce(extremum(s.order), w.p.At(w.p.term(s.key)).Flags&ir.FastMath, keys)
		scalars[s.key.number] = best
		stamps = w.Select(w.Cmp(equal, keys, w.splat(best)), stamps, w.Zero(w.Type(stamps)))
	}
	var stamp ir.Value
	if keepsFirstOfEquals := s.key != nil && s.order&ir.IfEqual == 0; keepsFirstOfEquals {
		// Taking 1 away turns the stamps of 0 into the largest, so this finds the least of the others.
		stamp = w.ApplyInt(ir.Add, w.Reduce(ir.UMin, 0, w.ApplyInt(ir.Add, stamps, -1)), 1)
	} else {
		stamp = w.Reduce(ir.UMax, 0, stamps)
	}
	for _, m := range s.members {
		var value ir.Value
		switch x := state[m.number]; {
		case x == ir.None:
			value = w.valueAt(m.value, w.ApplyInt(ir.Add, stamp, -1))
		case m.carried == s.key && !s.order.IsFloat():
			continue // equal integers are the same, where 0 and -0 are not
		default:
			value = w.laneWhere(w.Cmp(ir.EQ, stamps, w.splat(stamp)), x)
		}
		scalars[m.number] = w.Select(w.CmpInt(ir.NE, stamp, 0), value, w.scalars[m.number])
	}
}

// laneWhere returns the first lane of x that a mask has set.
func (w *widener) laneWhere(mask, x ir.Value) ir.Value {
	return w.Make(ir.ExtractLane, w.Type(x).Elem(), x, w.Make(ir.FirstSet, w.p.index, mask))
}
