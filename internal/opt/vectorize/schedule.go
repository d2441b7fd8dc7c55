package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Marks in node.at while the body is being ordered.
const (
	dead    = -1 - iota // nothing with an effect needs it
	waiting             // it is live, and has no place yet
	started             // its operands are being placed
)

// schedule drops what is dead, and orders the rest as the source does, except that a value comes after its
// operands, and after the last exit on data unless an exit needs it. It also finds out which values vary.
func (p *plan) schedule() {
	order := p.body
	for _, v := range order {
		p.node(v).at = dead
	}
	for _, v := range order {
		if p.Type(v) == ir.Void { // it has an effect
			p.markLive(v)
		}
	}
	if len(p.exits) > 0 {
		if len(p.inners) > 0 {
			p.stop(p.exits[0], InnerLoopAndExit)
		}
		order = p.withExitsFirst(order)
	}
	p.body = make([]ir.Value, 0, len(order))
	for _, v := range order {
		if p.node(v).at == waiting {
			p.enqueue(v)
		}
	}
	p.dropDeadLoads()
}

// dropDeadLoads forgets the loads whose values nothing needs. The source does read such a field, so it is no gap.
func (p *plan) dropDeadLoads() {
	isDead := func(a *access) bool { return p.node(a.value).at == dead }
	for _, a := range p.accesses {
		if isDead(a) && a.group != nil {
			a.group.all = slices.DeleteFunc(a.group.all, isDead)
		}
	}
	p.accesses = slices.DeleteFunc(p.accesses, isDead)
}

func (p *plan) markLive(v ir.Value) {
	if n := p.node(v); n != nil && n.at == dead {
		n.at = waiting
		for _, arg := range p.ResolveArgs(v) {
			p.markLive(arg)
		}
	}
}

// withExitsFirst moves all that no exit on data needs behind the last of them. When a lane leaves, nothing has been
// stored yet, so the scalar loop can run those iterations again, and a load back there runs only in lanes that the
// scalar loop would run too. checkDependences sees whether a store has passed a load.
func (p *plan) withExitsFirst(order []ir.Value) []ir.Value {
	isNeeded := map[ir.Value]bool{}
	for work := slices.Clone(p.exits); len(work) > 0; work = work[1:] {
		if v := work[0]; !p.isInvariant(v) && !isNeeded[v] {
			isNeeded[v], work = true, append(work, p.Args(v)...)
		}
	}
	var early, late []ir.Value
	for _, v := range order {
		if isNeeded[v] {
			early = append(early, v)
		} else {
			late = append(late, v)
		}
	}
	return append(early, late...)
}

// enqueue appends a value to the body, after the operands that are not there yet.
func (p *plan) enqueue(v ir.Value) {
	n, args := p.node(v), p.Args(v)
	if n.role == innerPhi {
		args = args[:1] // its next value comes later
	}
	n.at = started
	for _, arg := range args {
		switch operand := p.node(arg); {
		case operand == nil:
		case operand.at == started: // a cycle, through the value of an earlier iteration
			p.stop(v, Recurrence)
		case operand.at == waiting:
			canLeaveItsPlace := operand.role == computed || operand.role == induction || operand.role == cycling
			if len(p.inners) > 0 && !canLeaveItsPlace {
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
	p.numbering.Reset()
	for _, v := range old {
		p.Pos = p.At(v).Pos
		better := ir.None
		if p.is(v, computed) {
			better = rule(v)
		}
		if better != ir.None {
			p.Replace(v, better)
		} else {
			p.body = append(p.body, v)
		}
	}
	p.schedule()
}
