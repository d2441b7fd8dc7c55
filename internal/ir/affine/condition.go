package affine

import "slices"

// Conditions are what must hold for the description of a nest to be true. They may be evaluated in this order.
type Conditions struct {
	// Guards are booleans. Each may load from memory that is valid only if those before it hold.
	Guards []*Node
	// Facts and Separations use symbols and 64-bit arithmetic that wraps. One that depends on a counter must hold for
	// each value of it, and may be evaluated only if those that depend on none hold.
	Facts       []Fact
	Separations []Separation
}

// Fact says that X lies in [0, 2^Bits).
type Fact struct {
	X    Poly
	Bits int
}

// Separation says that two extents share no byte.
type Separation [2]Extent

// Extent is the bytes from Start up to End.
type Extent struct{ Start, End Poly }

// A count and a stride are held to these many bits, so that all that the counters add to a number stays below 2^62.
const (
	tripBits   = 27
	strideBits = 31
)

const maxSeparations = 32

// reasoner collects the facts that some conclusion rests on.
type reasoner struct {
	*Nest
	facts []Fact
	// isRefuted says that one of them is false whatever the symbols are.
	isRefuted bool
}

func (r *reasoner) require(x Poly, bits int) {
	if n, isConstant := x.Int(); isConstant {
		r.isRefuted = r.isRefuted || uint64(n)>>bits != 0
		return
	}
	r.facts = append(r.facts, Fact{x, bits})
}

// bounds returns the least and the greatest value of p over all iterations. It removes the counters from the
// innermost on, each by its first or last value, which is exact for triangles too. A counter that a symbol of p
// depends on stays.
func (r *reasoner) bounds(p Poly) (least, most Poly) { return r.extreme(p, false), r.extreme(p, true) }

func (r *reasoner) extreme(p Poly, upward bool) Poly {
	rows := r.RowsOf(p)
	for p.Counters()&^rows != 0 {
		counter := (p.Counters() &^ rows).Last()
		stride, rest := p.Split(counter)
		falls := stride.looksNegative()
		r.require(magnitude(stride), strideBits)
		p = rest
		if falls != upward {
			p = p.Plus(stride.Times(r.LoopOf(counter).Trips.PlusInt(-1)))
		}
	}
	return p
}

func magnitude(p Poly) Poly {
	if p.looksNegative() {
		return p.Scaled(-1)
	}
	return p
}

func (r *reasoner) extentOf(access *Node) Extent {
	least, most := r.bounds(access.Address.Sum())
	return Extent{least, most.PlusInt(int64(access.Type.Bytes()))}
}

// adopt makes conditions of the facts.
func (r *reasoner) adopt() {
	if r.isRefuted {
		giveUp("a check before it would always fail")
	}
	for _, fact := range r.facts {
		r.checkRows(fact.X)
		i := slices.IndexFunc(r.Facts, func(old Fact) bool { return old.X.Equal(fact.X) })
		if i < 0 {
			r.Facts = append(r.Facts, fact)
		} else {
			r.Facts[i].Bits = min(r.Facts[i].Bits, fact.Bits)
		}
	}
}

// checkRows refuses a condition that one simple loop cannot check.
func (n *Nest) checkRows(p Poly) {
	rows := n.VariesOf(p)
	if rows.Len() > 1 || rows != 0 && n.LoopOf(rows.Last()).Trips.Counters() != 0 {
		giveUp("the rows of its arrays cannot be checked in one pass")
	}
}

func (l *lifter) findConditions() {
	var counts []claim
	for _, loop := range l.Loops {
		for _, around := range l.Loops {
			if slope := loop.Trips.Stride(around.Counter); slope.degree() > 0 {
				giveUp("the count of a loop grows by an amount that is not constant")
			}
		}
		backedges := loop.Trips.PlusInt(-1)
		if loop.MayBeEmpty {
			backedges = loop.Trips
		}
		counts = append(counts, claim{backedges, tripBits})
	}
	r := reasoner{Nest: l.Nest}
	for _, c := range append(counts, l.claims...) {
		least, most := r.bounds(c.Poly)
		r.require(least, c.bits)
		r.require(most, c.bits)
	}
	r.adopt()
}

// separate adds the condition that two extents lie apart. It widens an earlier one instead, if that is a matter of
// a few bytes, as between the neighbours in a stencil.
func (n *Nest) separate(s Separation) {
	n.checkRows(slices.Concat(s[0].Start, s[0].End, s[1].Start, s[1].End))
	for i, old := range n.Separations {
		first, isFirstNear := hull(old[0], s[0])
		second, isSecondNear := hull(old[1], s[1])
		if isFirstNear && isSecondNear {
			n.Separations[i] = Separation{first, second}
			return
		}
	}
	if len(n.Separations) == maxSeparations {
		giveUp("it would need too many checks for overlap")
	}
	n.Separations = append(n.Separations, s)
}

func hull(a, b Extent) (both Extent, isNear bool) {
	const near = 256
	lower, isLowerConstant := b.Start.Minus(a.Start).Int()
	higher, isHigherConstant := b.End.Minus(a.End).Int()
	isNear = isLowerConstant && isHigherConstant && min(lower, higher) >= -near && max(lower, higher) <= near
	return Extent{a.Start.PlusInt(min(0, lower)), a.End.PlusInt(max(0, higher))}, isNear
}
