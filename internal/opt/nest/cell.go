package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// cell is what a nest does for one point of its axes. It is a copy of the nest without their loops.
//
//	for k := range l {                       sum := c[j]
//		for j := range n {                   for k := range l {
//			c[j] += a[k] * b[k,j]     =>         sum += a[k] * b[k,j]
//		}                                    }
//	}                                        c[j] = sum
//
// A place in memory that all its accesses reach by one address becomes a value, as c[j] does here. A load of what
// nothing changes before it is no statement, and is done where its value is first needed.
type cell struct {
	body []*affine.Node
	// nodes has all that the statements need, and loops each loop before those inside it.
	nodes []*affine.Node
	loops []*affine.Loop
	// ordered has the loads that are statements, and initial those of a place that is stored to at the end.
	ordered, initial map[*affine.Node]bool
}

// place is memory that a cell keeps in a value.
type place struct {
	accesses []*affine.Node
	address  affine.Address
	// level is the loop in each iteration of which it is a different place, or nil.
	level *affine.Loop
	// isAlwaysStored says that a store runs whatever the masks and the counts are.
	isAlwaysStored bool
	first, value   *affine.Node // what it holds at the start, and by now
}

// cutter makes the cell of a plan.
type cutter struct {
	*plan
	copies  map[*affine.Node]*affine.Node
	places  []*place
	placeOf map[*affine.Node]*place
	loop    *affine.Loop // of the cell, that is being filled
}

func (p *plan) cutCell() {
	p.ordered, p.initial = map[*affine.Node]bool{}, map[*affine.Node]bool{}
	c := cutter{plan: p, copies: map[*affine.Node]*affine.Node{}, placeOf: map[*affine.Node]*place{}}
	for _, access := range p.Accesses {
		if access.Kind == affine.Store && c.placeOf[access] == nil {
			c.findPlace(access)
		}
	}
	p.body = c.level(nil, []*affine.Node{{Kind: affine.Repeat, Loop: p.Root}})
	p.nodes = p.collect()
	p.widenSums()
	p.nodes = p.collect()
	p.Propagate(p.nodes)
}

// restate expresses a polynomial in the coordinates of a cell. In an upper triangle, a row's first column is its own
// number, which makes the column alone decide what it is in the other operand.
func (p *plan) restate(x affine.Poly) affine.Poly {
	for _, a := range []*axis{p.rows, p.columns} {
		for i := 1; a != nil && i < len(a.loops); i++ {
			x = x.With(a.loops[i].Counter, affine.Of(a.counter()))
		}
	}
	if p.outline == upperTriangle {
		x = x.With(p.columns.counter(), affine.Of(p.columns.counter()).Minus(affine.Of(p.rows.counter())))
	}
	return x
}

func (p *plan) addressOf(access *affine.Node) affine.Address {
	return affine.Address{Base: access.Address.Base, Offset: p.restate(access.Address.Offset)}
}

// findPlace makes a place of what a store writes, if it can be one.
func (c *cutter) findPlace(store *affine.Node) {
	at := &place{address: c.addressOf(store), accesses: []*affine.Node{store}}
	for i := 0; i < len(at.accesses); i++ {
		for _, d := range c.Dependences {
			pair := []*affine.Node{d.Store, d.Other}
			if j := slices.Index(pair, at.accesses[i]); j >= 0 && !slices.Contains(at.accesses, pair[1-j]) {
				at.accesses = append(at.accesses, pair[1-j])
			}
		}
	}
	if counters := at.address.Offset.Counters() &^ c.axisSet(); counters != 0 {
		at.level = c.LoopOf(counters.Last())
	}
	isAlwaysReached := false // so that it is safe to load
	for _, access := range at.accesses {
		if !c.addressOf(access).Equal(at.address) || access.Type != store.Type {
			return
		}
		always := c.alwaysRuns(access, at.level)
		isAlwaysReached = isAlwaysReached || always
		at.isAlwaysStored = at.isAlwaysStored || always && access.Kind == affine.Store
	}
	if !isAlwaysReached || len(at.accesses) == 1 && c.cellLoopOf(store) == at.level {
		return
	}
	c.places = append(c.places, at)
	for _, access := range at.accesses {
		c.placeOf[access] = at
	}
}

// cellLoopOf returns the innermost loop around an access that is of no axis, or nil.
func (c *cutter) cellLoopOf(access *affine.Node) *affine.Loop {
	loop := access.Loop
	for loop != nil && c.axisSet().Has(loop.Counter) {
		loop = loop.Parent
	}
	return loop
}

// alwaysRuns reports whether an access happens in each iteration of a loop around it, or in each cell for nil.
func (c *cutter) alwaysRuns(access *affine.Node, level *affine.Loop) bool {
	for loop := access.Loop; loop != level; loop = loop.Parent {
		if loop.MayBeEmpty && !c.axisSet().Has(loop.Counter) {
			return false
		}
	}
	return access.Mask == nil
}

// level copies the body of a loop, or that of the whole cell, with the loads and stores of its places around it.
func (c *cutter) level(loop *affine.Loop, body []*affine.Node) []*affine.Node {
	for _, at := range c.places {
		if at.level == loop {
			at.first = c.accessOf(at, affine.Load)
			at.value, c.initial[at.first] = at.first, true
		}
	}
	body = c.statements(body)
	for _, at := range c.places {
		if at.level != loop {
			continue
		}
		store := c.accessOf(at, affine.Store)
		store.Args = []*affine.Node{at.value}
		if !at.isAlwaysStored { // memory that the source leaves alone may be read-only, or another thread's
			store.Mask = differs(at.first, at.value)
		}
		body = append(body, store)
	}
	return body
}

func (c *cutter) accessOf(at *place, kind affine.Kind) *affine.Node {
	store := at.accesses[0]
	n := &affine.Node{Kind: kind, Type: store.Type, Inst: store.Inst, Address: at.address, Loop: c.loop}
	for _, access := range at.accesses { // it claims only what all of them do
		n.Inst.Sub = min(n.Inst.Sub, access.Inst.Sub)
		if access.Inst.Aux != n.Inst.Aux {
			n.Inst.Aux = 0
		}
	}
	return n
}

// differs returns the condition that two values have different bits.
func differs(x, y *affine.Node) *affine.Node {
	if x.Type.IsFloat() {
		x, y = cast(ir.Bitcast, x.Type.AsInt(), x), cast(ir.Bitcast, x.Type.AsInt(), y)
	}
	in := ir.Inst{Op: ir.ICmp, Sub: uint8(ir.NE), Type: ir.I1}
	return &affine.Node{Kind: affine.Compute, Type: ir.I1, Inst: in, Args: []*affine.Node{x, y}}
}

func (c *cutter) statements(body []*affine.Node) (copied []*affine.Node) {
	for _, s := range body {
		at := c.placeOf[s]
		switch {
		case s.Kind == affine.Repeat && c.axisSet().Has(s.Loop.Counter):
			copied = append(copied, c.statements(s.Loop.Body)...)
		case s.Kind == affine.Repeat:
			copied = append(copied, &affine.Node{Kind: affine.Repeat, Loop: c.copyLoop(s.Loop)})
		case at != nil && s.Kind == affine.Load:
			c.copies[s] = at.value
		case at != nil && s.Mask != nil:
			chosen := affine.Operation(ir.Select, c.copyOf(s.Mask), c.copyOf(s.Args[0]), at.value)
			at.value = &chosen
		case at != nil:
			at.value = c.copyOf(s.Args[0])
		case c.IsWritten(s):
			c.ordered[c.copyOf(s)] = s.Kind == affine.Load
			copied = append(copied, c.copyOf(s))
		default:
			c.copyOf(s)
		}
	}
	return copied
}

// copyLoop copies a loop. The places that it stores to become values that it carries.
func (c *cutter) copyLoop(source *affine.Loop) *affine.Loop {
	loop := new(*source)
	loop.Parent, loop.Carried = c.loop, nil
	c.loops = append(c.loops, loop)
	carry := func(start *affine.Node) *affine.Node {
		n := &affine.Node{Kind: affine.Carried, Type: start.Type, Args: []*affine.Node{start}, Loop: loop}
		loop.Carried = append(loop.Carried, n)
		return n
	}
	for _, carried := range source.Carried {
		c.copies[carried] = carry(c.copyOf(carried.Args[0]))
	}
	var changed []*place
	storesInside := func(n *affine.Node) bool { return n.Kind == affine.Store && source.Contains(n.Loop) }
	for _, at := range c.places {
		if !source.Contains(at.level) && slices.ContainsFunc(at.accesses, storesInside) {
			at.value, changed = carry(at.value), append(changed, at)
		}
	}

	c.loop = loop
	loop.Body = c.level(source, source.Body)
	for i, carried := range source.Carried {
		loop.Carried[i].Args = append(loop.Carried[i].Args, c.copyOf(carried.Args[1]))
	}
	for i, at := range changed {
		carried := loop.Carried[len(source.Carried)+i]
		carried.Args = append(carried.Args, at.value)
		at.value = &affine.Node{Kind: affine.Final, Type: carried.Type, Args: []*affine.Node{carried}, Loop: loop}
	}
	c.loop = loop.Parent
	return loop
}

func (c *cutter) copyOf(source *affine.Node) *affine.Node {
	if source == nil || c.copies[source] != nil {
		return c.copies[source]
	}
	n := new(*source)
	n.Args, n.Varies, n.Loop = nil, 0, c.loop
	n.Poly, n.Address, n.Mask = c.restate(source.Poly), c.addressOf(source), c.copyOf(source.Mask)
	for _, arg := range source.Args {
		n.Args = append(n.Args, c.copyOf(arg))
	}
	if n.Kind == affine.Final {
		n.Loop = n.Args[0].Loop
	}
	c.copies[source] = n
	return n
}

// widenSums keeps a sum of truncated terms in their own type. Its low bits are the same, and it takes one truncation.
//
//	sum += int32(popcount(x))     =>     wide += popcount(x) ... sum = int32(wide)
func (c *cell) widenSums() {
	for _, loop := range c.loops {
		for i, narrow := range loop.Carried {
			s, isSum := sumOf(narrow)
			if !isSum || s.op != ir.Add || s.term.Kind != affine.Compute || s.term.Inst.Op != ir.Trunc {
				continue
			}
			term := s.term.Args[0]
			wide := &affine.Node{Kind: affine.Carried, Type: term.Type, Loop: loop}
			next := affine.Operation(ir.Add, wide, term)
			wide.Args = []*affine.Node{cast(ir.ZExt, term.Type, narrow.Args[0]), &next}
			for _, n := range c.nodes {
				if n.Kind == affine.Final && n.Args[0] == narrow {
					final := &affine.Node{Kind: affine.Final, Type: wide.Type, Args: []*affine.Node{wide}, Loop: loop}
					*n = *cast(ir.Trunc, n.Type, final)
				}
			}
			*narrow, loop.Carried[i] = *cast(ir.Trunc, narrow.Type, wide), wide
		}
	}
}

func cast(op ir.Op, t ir.Type, x *affine.Node) *affine.Node {
	return &affine.Node{Kind: affine.Compute, Type: t, Inst: ir.Inst{Op: op, Type: t}, Args: []*affine.Node{x}}
}

// collect returns the nodes that the statements need, and drops the carried values that are not among them.
func (c *cell) collect() []*affine.Node {
	statements := slices.Clone(c.body)
	for _, loop := range c.loops {
		statements = append(statements, loop.Body...)
	}
	nodes := needsOf(statements, func(*affine.Node) bool { return true })
	for _, loop := range c.loops {
		loop.Carried = slices.DeleteFunc(loop.Carried, func(n *affine.Node) bool { return !slices.Contains(nodes, n) })
	}
	return nodes
}

// needsOf returns some nodes with all that they are computed from, as far as enters allows looking into a node.
func needsOf(roots []*affine.Node, enters func(*affine.Node) bool) (nodes []*affine.Node) {
	seen := map[*affine.Node]bool{nil: true}
	var visit func(n *affine.Node)
	visit = func(n *affine.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if enters(n) {
			visit(n.Mask)
			for _, arg := range n.Args {
				visit(arg)
			}
		}
		nodes = append(nodes, n)
	}
	for _, n := range roots {
		visit(n)
	}
	return nodes
}
