package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Marks in node.at while the body is being ordered.
const (
	dead = -1 - iota
	waiting
	started
)

// schedule drops what is dead, and orders the rest as the source does, except that a value comes after its
// operands and a store after the last exit on data. It also finds out which values vary.
func (p *plan) schedule() {
	order := p.body
	for _, v := range order {
		p.node(v).at = dead
	}
	for _, v := range order {
		if p.Type(v) == ir.Void {
			p.markLive(v)
		}
	}
	if len(p.exits) > 0 {
		if len(p.inners) > 0 {
			p.stop(p.exits[0], InnerLoopAndExit)
		}
		order = p.withStoresDeferred(order)
	}
	p.body = make([]ir.Value, 0, len(order))
	for _, v := range order {
		if p.node(v).at == waiting {
			p.enqueue(v)
		}
	}
	p.accesses = slices.DeleteFunc(p.accesses, func(a *access) bool {
		if p.node(a.value).at == dead && a.group != nil {
			p.leaveGroup(a)
		}
		return p.node(a.value).at == dead
	})
}

// leaveGroup takes out a dead load. The source does read its field, so that is no gap.
func (p *plan) leaveGroup(a *access) {
	a.group.all = slices.DeleteFunc(a.group.all, func(b *access) bool { return b == a })
}

func (p *plan) markLive(v ir.Value) {
	if n := p.node(v); n != nil && n.at == dead {
		n.at = waiting
		for _, arg := range p.ResolveArgs(v) {
			p.markLive(arg)
		}
	}
}

func (p *plan) withStoresDeferred(order []ir.Value) []ir.Value {
	var early, stores []ir.Value
	end := slices.Index(order, p.exits[len(p.exits)-1]) + 1
	for _, v := range order[:end] {
		if p.is(v, stored) {
			stores = append(stores, v)
		} else {
			early = append(early, v)
		}
	}
	return slices.Concat(early, stores, order[end:])
}

func (p *plan) enqueue(v ir.Value) {
	n, args := p.node(v), p.Args(v)
	if n.role == innerPhi {
		args = args[:1]
	}
	n.at = started
	for _, arg := range args {
		switch operand := p.node(arg); {
		case operand == nil:
		case operand.at == started:
			p.stop(v, Recurrence)
		case operand.at == waiting:
			if len(p.inners) > 0 && operand.role != computed && operand.role != induction {
				p.stop(v, InnerLoopOrder)
			}
			p.enqueue(arg)
		}
		n.varies = n.varies || n.role == computed && p.varies(arg)
	}
	n.at, p.body = len(p.body), append(p.body, v)
}

// rewrite offers each computed value to a rule, which returns a better one or None.
func (p *plan) rewrite(rule func(v ir.Value) ir.Value) {
	old := p.body
	p.body = make([]ir.Value, 0, len(old))
	p.made.Reset()
	for _, v := range old {
		if p.Pos = p.At(v).Pos; p.is(v, computed) {
			if better := rule(v); better != ir.None {
				p.Replace(v, better)
				continue
			}
		}
		p.body = append(p.body, v)
	}
	p.schedule()
}
