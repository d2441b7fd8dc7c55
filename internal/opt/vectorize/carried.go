package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// carried is a value that one iteration hands to the next, and that is no induction.
type carried struct {
	kind        carriedKind
	source      ir.Value // the header's phi; None for a pick's stamp
	phi         ir.Value // in the body
	start, next ir.Value
	update      ir.Value // the outgoing value of the body
	number      int      // in plan.carried

	op    ir.Op // that combines its lanes
	flags ir.Flags
	step  int64 // of a cursor
}

type carriedKind uint8

const (
	unknown  carriedKind = iota
	reduced              // each lane accumulates by itself
	summed               // an integer sum, whose update is the term to add, so that any lane may take it
	previous             // what the iteration before computed
	running              // a reduction whose every step is used
	cursor               // steps under a mask, and only says where the accesses under that mask go
	picked               // see pick
)

func (p *plan) newCarried(source, start ir.Value) *carried {
	c := &carried{source: source, start: start, number: len(p.carried)}
	c.phi = p.special(node{role: incoming, carried: c, varies: true}, p.Type(start))
	p.carried = append(p.carried, c)
	return c
}

// usage tells how the live values of the body depend on each other.
type usage struct {
	*plan
	users map[ir.Value][]ir.Value // a carried value's phi is a user of its next value
	needs map[ir.Value]uint64     // the carried values that one depends on within an iteration, by number
}

func (p *plan) usage() usage {
	u := usage{p, map[ir.Value][]ir.Value{}, map[ir.Value]uint64{}}
	var visit func(v ir.Value)
	use := func(user, v ir.Value) {
		if p.isInvariant(v) {
			return
		}
		if u.users[v] = append(u.users[v], user); len(u.users[v]) == 1 && !p.is(v, incoming) {
			visit(v)
		}
	}
	visit = func(v ir.Value) {
		for _, arg := range p.Args(v) {
			use(v, arg)
		}
	}
	for _, v := range p.body {
		if p.Type(v) == ir.Void {
			visit(v)
		}
	}
	for _, c := range p.carried {
		u.needs[c.phi] = 1 << c.number
		use(c.phi, c.next)
	}
	for range 1 + min(len(p.inners), 1)*maxCarried { // the phis of inner loops look ahead
		changed := false
		for _, v := range p.body {
			before := u.needs[v]
			for _, arg := range p.Args(v) {
				u.needs[v] |= u.needs[arg]
			}
			changed = changed || u.needs[v] != before
		}
		if !changed {
			break
		}
	}
	return u
}

func (u usage) dependsOn(v ir.Value, c *carried) bool { return u.needs[v]>>c.number&1 != 0 }

// usedOnlyBy reports whether v has no other users than some.
func (u usage) usedOnlyBy(v ir.Value, some ...ir.Value) bool {
	return !slices.ContainsFunc(u.users[v], func(user ir.Value) bool { return !slices.Contains(some, user) })
}

func (p *plan) classifyCarried() {
	if len(p.carried) == 0 {
		return
	}
	u, sources := p.usage(), p.carried
	for _, c := range sources {
		if p.Pos = p.At(c.source).Pos; c.kind == unknown {
			u.findPick(c)
		}
	}
	for _, c := range sources {
		if p.Pos = p.At(c.source).Pos; c.kind == unknown {
			u.classify(c)
		}
	}
}

func (p *plan) hand(c *carried, kind carriedKind, value ir.Value) {
	c.kind, c.update = kind, p.special(node{role: outgoing, carried: c}, ir.Void, value)
}

func (u usage) classify(c *carried) {
	if !u.dependsOn(c.next, c) {
		u.refuseInNest(c)
		u.SetArgs(c.phi, c.next)
		u.hand(c, previous, c.next)
		u.note("a value from the iteration before")
		return
	}
	if u.findCursor(c) {
		return
	}
	ch := chain{usage: u, carried: c, links: []ir.Value{c.phi}}
	c.flags = ir.FastMath
	if !ch.follow(c.next) || c.op == ir.Invalid {
		u.stop(c.next, Recurrence)
	}
	if u.Type(c.phi).IsFloat() && !canReorder(c.op, c.flags) {
		u.stopWithRemedy(c.next, FloatOrder, AllowReassociation)
	}
	for _, v := range ch.links {
		u.At(v).Flags &^= ir.NSW | ir.NUW | ir.Disjoint // lanes combine in another order
	}
	switch watched := slices.ContainsFunc(ch.links, func(v ir.Value) bool { return !u.usedOnlyBy(v, ch.links...) }); {
	case watched:
		ch.scan()
	case c.op == ir.Add && !u.Type(c.phi).IsBool():
		u.hand(c, summed, ch.term(c.next))
		u.note("a sum")
	default:
		u.hand(c, reduced, c.next)
		u.note("a reduction by " + c.op.String())
	}
}

func (p *plan) refuseInNest(c *carried) {
	if len(p.inners) > 0 {
		p.stop(c.source, RecurrenceInNest)
	}
}

func canReorder(op ir.Op, flags ir.Flags) bool {
	switch op {
	case ir.FAdd, ir.FMul:
		return flags&ir.Reassoc != 0
	case ir.MinNum, ir.MaxNum:
		return flags&(ir.Reassoc|ir.NoSignedZeros) != 0
	}
	return true
}

// chain is the way from a carried value to its next one, through operations of one kind and choices between them.
type chain struct {
	usage
	*carried
	links []ir.Value
	terms map[ir.Value]ir.Value
}

func (ch *chain) follow(v ir.Value) bool {
	v = ch.Resolve(v)
	if slices.Contains(ch.links, v) {
		return true
	}
	if !ch.is(v, computed) {
		return false
	}
	ch.links = append(ch.links, v)
	in, args := *ch.At(v), ch.Args(v)
	if in.Op == ir.Select {
		return !ch.dependsOn(args[0], ch.carried) && ch.follow(args[1]) && ch.follow(args[2])
	}
	i := ch.linkOf(v)
	if i < 0 || slices.ContainsFunc(args[i+1:], func(arg ir.Value) bool { return ch.dependsOn(arg, ch.carried) }) {
		return false
	}
	op := in.Op
	switch {
	case op == ir.Sub && i == 0:
		op = ir.Add
	case op == ir.FSub && i == 0, (op == ir.FMulAdd || op == ir.FMA) && i == 2:
		op = ir.FAdd
	case op != ir.Add && op != ir.Mul && op != ir.FAdd && op != ir.FMul && op != ir.Xor && !isIdempotent(op):
		return false
	}
	if ch.op != ir.Invalid && ch.op != op {
		return false
	}
	ch.op, ch.flags = op, ch.flags&in.Flags
	return ch.follow(args[i])
}

// linkOf returns the first operand of v that depends on the carried value.
func (ch *chain) linkOf(v ir.Value) int {
	return slices.IndexFunc(ch.Args(v), func(arg ir.Value) bool { return ch.dependsOn(arg, ch.carried) })
}

func isIdempotent(op ir.Op) bool {
	return op == ir.And || op == ir.Or || op.IsIntMinMax() || op.IsFloatMinMax()
}

// identity returns the value of type t that op leaves its other operand alone with.
func identity(f *ir.Func, op ir.Op, t ir.Type) ir.Value {
	sign := uint64(1) << (t.ElemBits() - 1)
	switch op {
	case ir.Mul:
		return f.Int(t, 1)
	case ir.And, ir.UMin:
		return f.Int(t, -1)
	case ir.SMin:
		return f.Const(t, sign-1)
	case ir.SMax, ir.FAdd:
		return f.Const(t, sign)
	case ir.FMul:
		return f.Const(t, map[ir.Type]uint64{ir.Half: 0x3C00, ir.BFloat: 0x3F80, ir.Float: 0x3F8 << 20, ir.Double: 0x3FF << 52}[t.Elem()])
	}
	return f.Zero(t)
}

// term returns what an integer link has combined with the carried value.
func (ch *chain) term(v ir.Value) ir.Value {
	if v == ch.phi {
		return identity(ch.Func, ch.op, ch.Type(v))
	}
	if known, ok := ch.terms[v]; ok {
		return known
	}
	var term ir.Value
	if op := ch.Op(v); op == ir.Select {
		term = ch.Select(ch.Arg(v, 0), ch.term(ch.Arg(v, 1)), ch.term(ch.Arg(v, 2)))
	} else if i := ch.linkOf(v); ch.Arg(v, i) == ch.phi && op != ir.Sub {
		term = ch.Arg(v, 1-i)
	} else {
		term = ch.Apply(op, ch.term(ch.Arg(v, i)), ch.Arg(v, 1-i))
	}
	if ch.terms == nil {
		ch.terms = map[ir.Value]ir.Value{}
	}
	ch.terms[v] = term
	return term
}

func (ch *chain) scan() {
	if t := ch.Type(ch.phi); !t.IsInt() || t.IsBool() {
		ch.stop(ch.next, NonIntegerScan)
	}
	ch.refuseInNest(ch.carried)
	sums := ch.special(node{role: scanned, carried: ch.carried, varies: true}, ch.Type(ch.phi), ch.term(ch.next))
	ch.SetArgs(ch.phi, sums)
	ch.made.Reset()
	ch.Redefine(ch.next, ir.Freeze, sums) // no Copy, since other chains may be yet to follow through it
	ch.hand(ch.carried, running, sums)
	ch.note("a scan by " + ch.op.String())
}
