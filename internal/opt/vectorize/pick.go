package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// pick is some carried values that all take a new value when one condition holds: a last match, or with a key the
// place of a minimum or maximum. Each lane picks by itself, and stamps its pick with the number of the iteration,
// so that the lanes' picks can be put in order afterwards.
type pick struct {
	stamp   *carried // 0 until something is picked
	key     *carried
	order   ir.Pred // of a new key to the old one
	members []member
}

// member is a carried value of a pick, and what it takes.
type member struct {
	*carried
	value ir.Value
}

// takes returns the condition on which c takes a new value, and that value.
func (u usage) takes(c *carried) (cond ir.Value, when bool, value ir.Value) {
	if !u.is(c.next, computed) || u.Op(c.next) != ir.Select || !u.usedOnlyBy(c.next, c.phi) {
		return ir.None, false, ir.None
	}
	cond, x, y := u.Args3(c.next)
	switch {
	case y == c.phi && !u.dependsOn(x, c):
		return cond, true, x
	case x == c.phi && !u.dependsOn(y, c):
		return cond, false, y
	}
	return ir.None, false, ir.None
}

func (u usage) findPick(c *carried) {
	cond, when, _ := u.takes(c)
	if cond == ir.None {
		return
	}
	pk := &pick{}
	u.findKey(pk, cond, when)
	var selects []ir.Value
	for _, other := range u.carried {
		if own, ownWhen, value := u.takes(other); own == cond && ownWhen == when && other.kind == unknown &&
			(other == pk.key || !u.dependsOn(cond, other) && u.usedOnlyBy(other.phi, other.next)) {
			pk.members, selects = append(pk.members, member{other, value}), append(selects, other.next)
		}
	}
	if !slices.Contains(selects, c.next) || pk.key != nil && !u.usedOnlyBy(cond, selects...) {
		return
	}
	u.adopt(pk, cond, when)
}

// findKey looks for a carried value that cond compares with a new one, and that becomes the better of the two.
func (u usage) findKey(pk *pick, cond ir.Value, when bool) {
	in := *u.At(cond)
	if in.Op != ir.ICmp && in.Op != ir.FCmp {
		return
	}
	order := in.Pred()
	value, old := u.Args2(cond)
	if !when {
		order = order.Not()
	}
	if !u.is(old, incoming) {
		order, value, old = order.Swapped(), old, value
	}
	if in.Has(ir.NoNaNs) {
		order &^= ir.IfUnordered
	}
	if !u.is(old, incoming) || order&ir.IfUnordered != 0 || (order&ir.IfLess == 0) == (order&ir.IfGreater == 0) || u.Type(old).IsPtr() {
		return
	}
	key := u.node(old).carried
	own, ownWhen, taken := u.takes(key)
	follows := own == cond && ownWhen == when && taken == value
	if u.Op(key.next) == extremum(order) && (!order.IsFloat() || u.At(key.next).Has(ir.NoNaNs|ir.NoSignedZeros)) {
		follows = slices.Contains(u.Args(key.next), value) && slices.Contains(u.Args(key.next), old)
	}
	if follows && key.kind == unknown && !u.dependsOn(value, key) && u.usedOnlyBy(old, cond, key.next) && u.usedOnlyBy(key.next, old) {
		pk.key, pk.order = key, order
	}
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

func (u usage) adopt(pk *pick, cond ir.Value, when bool) {
	t, ordered := ir.Int(max(8, u.maskBits(cond))), pk.key != nil
	for _, m := range pk.members {
		ordered = ordered || !u.isInvariant(m.value)
	}
	now := u.Int(t, -1)
	if ordered {
		t = ir.Int(max(32, t.Bits()))
		u.requireBelow(u.total, t.Bits()-1)
		now = u.induction(u.Int(t, 1), u.Int(t, 1))
	}
	pk.stamp = u.newCarried(ir.None, u.Zero(t))
	if when {
		u.hand(pk.stamp, picked, u.Select(cond, now, pk.stamp.phi))
	} else {
		u.hand(pk.stamp, picked, u.Select(cond, pk.stamp.phi, now))
	}
	for _, m := range pk.members {
		if m.carried != pk.key && u.followsFromStamp(m.value) {
			u.hand(m.carried, picked, m.start)
		} else if m.carried != pk.key {
			u.hand(m.carried, picked, m.next)
		}
	}
	if u.picks = append(u.picks, pk); pk.key != nil {
		u.hand(pk.key, picked, pk.key.next)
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
		if mask = p.Resolve(mask); !p.is(mask, computed) {
			break
		}
		if mask = p.Arg(mask, 0); !p.Type(mask).IsBool() {
			return ir.CeilPow2(p.Type(mask).Bits())
		}
	}
	return 0
}
