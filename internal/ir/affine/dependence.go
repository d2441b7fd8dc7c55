package affine

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir/analysis"
)

// Dependence says that a store and another access, or the store itself, may touch the same bytes.
// They do so only in iterations that satisfy all of its links.
type Dependence struct {
	Store, Other *Node
	Links        []Link
}

// Link says that the counter of one loop at the other access is that of another loop at the store, plus a distance.
// The two loops are the same unless each has only one of the accesses in it.
type Link struct {
	AtStore, AtOther *Loop
	Distance         int64
}

// Direction is a set of the ways in which the iteration of the other access can lie from that of the store.
type Direction uint8

// The directions.
const (
	Earlier Direction = 1 << iota
	Same
	Later

	AnyDirection = Earlier | Same | Later
)

// Direction compares the counter of one loop at the other access with that of a loop at the store.
func (d *Dependence) Direction(atStore, atOther *Loop) Direction {
	for _, link := range d.Links {
		if link.AtStore == atStore && link.AtOther == atOther {
			return [...]Direction{Earlier, Same, Later}[1+cmp.Compare(link.Distance, 0)]
		}
	}
	return AnyDirection
}

// IsWritten reports whether a store of the nest may touch the bytes of an access.
func (n *Nest) IsWritten(access *Node) bool {
	return slices.ContainsFunc(n.Dependences, func(d Dependence) bool { return d.Store == access || d.Other == access })
}

func (l *lifter) findDependences() {
	for i, store := range l.Accesses {
		if store.Kind != Store {
			continue
		}
		if l.RowsOf(store.Address.Sum()) != 0 {
			giveUp("it stores to rows that may overlap")
		}
		for j, other := range l.Accesses {
			if (other.Kind == Load || j >= i) && !l.areDistinct(store, other) {
				l.relate(store, other)
			}
		}
	}
	seen := map[*Node]bool{}
	for _, s := range l.symbols {
		l.keepUnwritten(s.node, seen)
	}
	for _, guard := range l.Guards {
		l.keepUnwritten(guard, seen)
	}
}

// keepUnwritten refuses a nest that may change what a symbol or a guard is loaded from.
func (l *lifter) keepUnwritten(n *Node, seen map[*Node]bool) {
	if n == nil || seen[n] {
		return
	}
	seen[n] = true
	isSamePlace := func(access *Node) bool { return access.Address.Equal(n.Address) && l.IsWritten(access) }
	if n.Kind == Load && slices.ContainsFunc(l.Accesses, isSamePlace) {
		giveUp("it may change its own bounds or addresses")
	}
	for _, arg := range n.Args {
		l.keepUnwritten(arg, seen)
	}
}

// areDistinct reports whether two accesses go to different objects. Their types are no proof, since a store may give
// memory a new type after it was read.
func (l *lifter) areDistinct(a, b *Node) bool {
	locate := func(n *Node) *analysis.Location {
		return &analysis.Location{Object: analysis.Object(l.f, l.symbols[n.Address.Base-firstSymbol].value)}
	}
	return l.aliases.Distinct(locate(a), locate(b))
}

// relate records the dependence of two accesses, or else the condition on which they have none.
func (l *lifter) relate(store, other *Node) {
	r := reasoner{Nest: l.Nest}
	s := Separation{r.extentOf(store), r.extentOf(other)}
	if store.Address.Base == other.Address.Base && l.RowsOf(other.Address.Offset) == 0 {
		if isNotNegative(s[1].Start.Minus(s[0].End)) || isNotNegative(s[0].Start.Minus(s[1].End)) {
			l.requireNoWrap(&r, s)
			r.adopt()
			return
		}
		if apart := start(other).Minus(start(store)); isWithinStrides(apart, store, other) {
			l.compareSubscripts(store, other, s)
			return
		}
	}
	r.adopt()
	l.separate(s)
}

func isNotNegative(p Poly) bool {
	n, isConstant := p.Int()
	return isConstant && n >= 0
}

// requireNoWrap requires that two extents of one array together span less than the addresses that there are.
func (l *lifter) requireNoWrap(r *reasoner, s Separation) {
	bits := min(widestClaim, l.f.Module.Ptr(0).Bits()) - 1
	if bits < 32 {
		r.require(s[0].End.Minus(s[1].Start).PlusInt(1<<bits), bits+1)
		r.require(s[1].End.Minus(s[0].Start).PlusInt(1<<bits), bits+1)
	}
}

// start returns the offset of an access in its first iteration.
func start(access *Node) Poly {
	p := access.Address.Offset
	for loop := access.Loop; loop != nil; loop = loop.Parent {
		_, p = p.Split(loop.Counter)
	}
	return p
}

// dimension is the part of two addresses that moves by one stride.
type dimension struct {
	stride Poly
	// parts has the terms of the store and of the other access, and loops the loops of those.
	parts [2]Poly
	loops [2][]*Loop
	// offset is how many strides the other access starts after the store.
	offset int64
}

// dimensionsOf groups the counters of two accesses by their strides, in what is likely their rising order.
func dimensionsOf(store, other *Node) (dims []dimension) {
	for side, access := range [...]*Node{store, other} {
		for loop := access.Loop; loop != nil; loop = loop.Parent {
			stride := access.Address.Offset.Stride(loop.Counter)
			if len(stride) == 0 {
				continue
			}
			i := slices.IndexFunc(dims, func(d dimension) bool { return d.stride.Equal(magnitude(stride)) })
			if i < 0 {
				i, dims = len(dims), append(dims, dimension{stride: magnitude(stride)})
			}
			dims[i].parts[side] = dims[i].parts[side].Plus(stride.Times(Of(loop.Counter)))
			dims[i].loops[side] = append(dims[i].loops[side], loop)
		}
	}
	slices.SortStableFunc(dims, func(a, b dimension) int {
		x, y := a.stride[len(a.stride)-1], b.stride[len(b.stride)-1]
		if x.factors == y.factors {
			return cmp.Compare(x.Scale, y.Scale)
		}
		return cmp.Compare(len(x.Factors()), len(y.Factors()))
	})
	return dims
}

// distribute shares the distance between two starts out among the dimensions, and returns what is left.
func distribute(apart Poly, dims []dimension) Poly {
	const farthest = 1 << tripBits
	for i := len(dims) - 1; i >= 0; i-- {
		top := dims[i].stride[len(dims[i].stride)-1]
		at := slices.IndexFunc(apart, func(t Term) bool { return t.factors == top.factors })
		if at < 0 {
			continue
		}
		n := apart[at].Scale / top.Scale
		if rest := apart[at].Scale % top.Scale; i > 0 && max(rest, -rest) > top.Scale/2 {
			n += int64(cmp.Compare(rest, 0)) // a whole row less one element is the next row's element before
		}
		if n > -farthest && n < farthest {
			dims[i].offset, apart = n, apart.Minus(dims[i].stride.Scaled(n))
		}
	}
	return apart
}

// isWithinStrides reports whether the distance between two starts is a known number of strides and bytes.
// If it is not, the accesses more likely go to different parts of their object.
func isWithinStrides(apart Poly, store, other *Node) bool {
	_, isConstant := distribute(apart, dimensionsOf(store, other)).Int()
	return isConstant
}

// compareSubscripts finds the dependence of two accesses to one array.
//
//	m[r*n + c] = m[(r-1)*n + c]     if 0 <= c < n, they meet only at equal c, and with r greater by 1 at the load
//
// If all that the smaller strides add stays below each stride, then two addresses are equal only if they have taken
// each stride equally often. That becomes a condition, since strides are not known before the nest runs.
func (l *lifter) compareSubscripts(store, other *Node, extents Separation) {
	r, dims := reasoner{Nest: l.Nest}, dimensionsOf(store, other)
	d := Dependence{Store: store, Other: other}
	rest := distribute(start(other).Minus(start(store)), dims)
	sizes := [2]int64{int64(store.Type.Bytes()), int64(other.Type.Bytes())}
	below := [2]Poly{nil, rest}
	for _, dim := range dims {
		leastOfStore, mostOfStore := r.bounds(below[0])
		leastOfOther, mostOfOther := r.bounds(below[1])
		r.require(dim.stride, strideBits)
		r.require(dim.stride.Minus(mostOfStore.Minus(leastOfOther)).PlusInt(-sizes[0]), widestClaim)
		r.require(dim.stride.Minus(mostOfOther.Minus(leastOfStore)).PlusInt(-sizes[1]), widestClaim)
		if link, isLinked := dim.link(store, other); isLinked {
			d.Links = append(d.Links, link)
		}
		below = [2]Poly{below[0].Plus(dim.parts[0]), below[1].Plus(dim.parts[1]).Plus(dim.stride.Scaled(dim.offset))}
	}
	l.requireNoWrap(&r, extents)
	if r.isRefuted {
		l.Dependences = append(l.Dependences, Dependence{Store: store, Other: other})
		return
	}
	r.adopt()
	if bytes := rest.ConstantTerm(); bytes < sizes[0] && bytes > -sizes[1] { // else they are fields of one record
		l.Dependences = append(l.Dependences, d)
	}
}

// link returns what it says of the counters that both accesses have taken a stride equally often.
func (d *dimension) link(store, other *Node) (Link, bool) {
	if len(d.loops[0]) != 1 || len(d.loops[1]) != 1 {
		return Link{}, false
	}
	link := Link{d.loops[0][0], d.loops[1][0], -d.offset}
	stride := store.Address.Offset.Stride(link.AtStore.Counter)
	if stride.looksNegative() {
		link.Distance = d.offset
	}
	return link, stride.Equal(other.Address.Offset.Stride(link.AtOther.Counter))
}
