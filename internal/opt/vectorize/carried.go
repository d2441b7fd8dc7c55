package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// carried is a value that one iteration hands to the next, and that is no induction. Lanes cannot wait for each other,
// so each must be of some kind that vectors can compute in another way.
type carried struct {
	kind        carriedKind
	source      ir.Value // the header's phi; None for a selection's stamp, and for a cell
	phi         ir.Value // the incoming value of the body
	start, next ir.Value
	update      ir.Value // the outgoing value of the body
	number      int      // in plan.carried

	op    ir.Op    // that combines its lanes
	flags ir.Flags // that every such operation has
	step  int64    // of a cursor, or of the number of a bit

	factor   ir.Value // of a polynomial
	firstBit ir.Value // the number of the first of some bits in turn
}

type carriedKind uint8

const (
	unknown    carriedKind = iota
	reduced                // p *= x[i]: each lane accumulates by itself; see chain
	summed                 // s += x[i] on integers: the update is the term to add, so that any lane may take it
	running                // s += x[i]; y[i] = s: a scan, which is a reduction whose every step is used
	previous               // d = x[i] - last; last = x[i]: what the iteration before computed
	cursor                 // if c { y[n] = x[i]; n++ }: see findCursor
	selected               // if c { last = i }: see selection
	polynomial             // h = 31*h + x[i]: see findLinear
	bitsInTurn             // word |= c << i: see carryBits
	serial                 // any other: see serial.go
)

func (p *plan) newCarried(source, start ir.Value) *carried {
	c := &carried{source: source, start: start, number: len(p.carried)}
	c.phi = p.addRole(node{role: incoming, carried: c, varies: true}, p.Type(start))
	p.carried = append(p.carried, c)
	return c
}

// carry gives a carried value its kind, and what each iteration hands on for it.
func (p *plan) carry(c *carried, kind carriedKind, value ir.Value) {
	c.kind, c.update = kind, p.addRole(node{role: outgoing, carried: c}, ir.Void, value)
}

// term returns what each iteration hands on for a carried value.
func (p *plan) term(c *carried) ir.Value { return p.Arg(c.update, 0) }

// isStamp reports whether a carried value is the stamp of a selection.
func (c *carried) isStamp() bool { return c.kind == selected && c.source == ir.None }

// staysScalar reports whether the vector code keeps a carried value in a scalar.
func (c *carried) staysScalar() bool {
	return c.kind == cursor || c.kind == bitsInTurn || c.kind == serial
}

// needsFixedLanes reports whether the code of a carried value depends on the number of lanes.
func (c *carried) needsFixedLanes() bool { return c.kind == running || c.kind == polynomial }

// usage tells how the live values of the body depend on each other.
type usage struct {
	*plan
	users map[ir.Value][]ir.Value // a carried value's phi is a user of its next value
	needs map[ir.Value]uint64     // the carried values that one depends on within an iteration, by number
}

func (p *plan) usage() usage {
	u := usage{p, map[ir.Value][]ir.Value{}, map[ir.Value]uint64{}}
	for _, v := range p.body {
		if p.Type(v) == ir.Void { // it has an effect
			u.useOperands(v)
		}
	}
	for _, c := range p.carried {
		u.needs[c.phi] = 1 << c.number
		u.use(c.phi, c.next)
	}
	// One pass in the order of the body is enough, but for the phis of inner loops, which use later values.
	for again := true; again; {
		changed := u.spreadNeeds()
		again = changed && len(p.inners) > 0
	}
	return u
}

func (u usage) useOperands(user ir.Value) {
	for _, arg := range u.Args(user) {
		u.use(user, arg)
	}
}

func (u usage) use(user, v ir.Value) {
	if u.isInvariant(v) {
		return
	}
	isNew := len(u.users[v]) == 0
	u.users[v] = append(u.users[v], user)
	if isNew && !u.is(v, incoming) {
		u.useOperands(v)
	}
}

// spreadNeeds gives each value the needs of its operands.
func (u usage) spreadNeeds() (changed bool) {
	for _, v := range u.body {
		before := u.needs[v]
		for _, arg := range u.Args(v) {
			u.needs[v] |= u.needs[arg]
		}
		changed = changed || u.needs[v] != before
	}
	return changed
}

func (u usage) dependsOn(v ir.Value, c *carried) bool { return u.needs[v]>>c.number&1 != 0 }

// usedOnlyBy reports whether v has no other users than some.
func (u usage) usedOnlyBy(v ir.Value, some ...ir.Value) bool {
	for _, user := range u.users[v] {
		if !slices.Contains(some, user) {
			return false
		}
	}
	return true
}

// isSeen reports whether anything but some links uses one of them.
func (u usage) isSeen(links []ir.Value) bool {
	return slices.ContainsFunc(links, func(v ir.Value) bool { return !u.usedOnlyBy(v, links...) })
}

// classifyCarried finds the selections early, since each takes several values, and then the kind of every other.
func (p *plan) classifyCarried() {
	if len(p.carried) == 0 {
		return
	}
	for _, c := range p.carried {
		p.joinGuards(c)
	}
	u, sources := p.usage(), p.carried
	for _, c := range p.cells {
		if c.isInMemory() {
			u.classifyCell(c)
		}
	}
	for _, classify := range [...]func(*carried){u.findSelection, u.classify} {
		for _, c := range sources {
			p.Pos = p.At(c.next).Pos
			if c.kind == unknown {
				classify(c)
			}
		}
	}
}

func (u usage) classify(c *carried) {
	switch {
	case u.isInCycleWithOthers(c):
	case !u.dependsOn(c.next, c):
		u.carryPrevious(c)
	default:
		for _, find := range [...]func(*carried){u.findCursor, u.findReduction, u.findLinear} {
			if c.kind == unknown {
				find(c)
			}
		}
	}
	if c.kind == unknown {
		u.carrySerially(c, Recurrence, NoRemedy)
	}
}

// carryPrevious takes a value that does not depend on itself. All lanes of its next value are computed first, and it
// is those moved up by one.
//
//	y[i] = x[i] - last     =>     next := x[i:]
//	last = x[i]                   y[i:] = next - {old[3], next[0], next[1], next[2]}
//	                              old = next
func (p *plan) carryPrevious(c *carried) {
	p.refuseInNest(c)
	p.SetArgs(c.phi, c.next) // so that it is scheduled after its next value
	p.carry(c, previous, c.next)
	p.note("a value from the iteration before")
}

// refuseInNest stops at a value that moves between lanes, since its users may have to move past an inner loop.
func (p *plan) refuseInNest(c *carried) {
	if len(p.inners) > 0 {
		p.stop(c.source, RecurrenceInNest)
	}
}
