package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
	"github.com/weft/weft/internal/ir/simplify"
)

// The body of a plan is a list of scalar values that stand in no block. Most are ordinary instructions, which the
// usual simplifications and analyses understand. The others are Opaque, and have a role that their node tells.
//
//	for i := range x {           i    = induction 0, step 1
//		if x[i] > 0 {              sum  = incoming
//			sum += x[i]     =>     v    = loaded x[i], always
//		}                          term = select (v > 0), v, 0
//	}                                   outgoing term
//
// What does not depend on the iteration goes to the setup instead, which runs once, ahead of the loop.

// role is what a value of the body is, where its operation does not tell. The comments list its operands.
type role uint8

const (
	computed   role = iota
	induction       // start + step*iteration
	cycling         // the same, modulo a period
	incoming        // a carried value at the start of the iteration
	scanned         // term, and perhaps a factor: a carried value after this and all earlier lanes
	outgoing        // hands its operand to the next iteration
	loaded          // address, mask
	stored          // address, mask, value
	leaving         // leaves the loop if its operand holds
	innerEnter      // starts an inner loop, whose phis follow
	innerPhi        // start, next
	innerAgain      // ends it, and repeats it while its operand holds
)

// node is what the plan knows of a value of its body.
type node struct {
	role        role
	varies      bool     // from lane to lane
	isSerial    bool     // it is computed one lane after another
	start, step ir.Value // of an induction
	period      int64
	access      *access
	carried     *carried
	inner       *innerLoop
	at          int // its place in the body, once that is scheduled
}

// node returns what the plan knows of a value of the body, and nil for an invariant.
func (p *plan) node(v ir.Value) *node {
	if i := int(v) - int(p.first); i >= 0 && i < len(p.nodes) {
		return p.nodes[i]
	}
	return nil
}

func (p *plan) isInvariant(v ir.Value) bool { return p.node(v) == nil }

func (p *plan) is(v ir.Value, r role) bool { return p.node(v) != nil && p.node(v).role == r }

func (p *plan) varies(v ir.Value) bool { return p.node(v) != nil && p.node(v).varies }

// add appends a value to the body.
func (p *plan) add(v ir.Value, n node) ir.Value {
	if missing := int(v-p.first) + 1 - len(p.nodes); missing > 0 {
		p.nodes = append(p.nodes, make([]*node, missing)...)
	}
	p.nodes[v-p.first], p.body = &n, append(p.body, v)
	return v
}

// addRole appends a value that has a role. Analyses see a value of which nothing is known.
func (p *plan) addRole(n node, t ir.Type, args ...ir.Value) ir.Value {
	return p.add(p.New(ir.Inst{Op: ir.Opaque, Type: t, Pos: p.Pos}, args...), n)
}

// induction returns the value start + step*iteration.
func (p *plan) induction(start, step ir.Value) ir.Value {
	for _, v := range p.body {
		if n := p.node(v); n.role == induction && n.start == start && n.step == step {
			return v
		}
	}
	return p.addRole(node{role: induction, varies: true, start: start, step: step}, p.Type(start))
}

// place files a new value under the setup or the body, unless there is one like it.
func (p *plan) place(v ir.Value) ir.Value {
	if same := simplify.Fold(p.Func, v); same != ir.None {
		return same
	}
	better := peephole.Rewrite(&p.Builder, v)
	if better != ir.None {
		return better
	}
	if t := p.Type(v); p.Op(v) == ir.Trunc && t.Bits() >= 8 && p.is(p.Arg(v, 0), induction) {
		wide := p.node(p.Arg(v, 0)) // a narrow counter takes one addition a vector, where a cast would take shuffles
		return p.induction(p.Cast(ir.Trunc, t, wide.start), p.Cast(ir.Trunc, t, wide.step))
	}
	earlier := p.numbering.Intern(p.Func, v)
	if earlier != v {
		// It now serves both, so it may assume only what both do.
		flags := p.At(v).Flags
		earlier = p.Resolve(earlier)
		p.At(earlier).Flags &= flags
		return earlier
	}
	canMove := p.settingUp || !mayTrap(p.Func, v)
	isInBody := func(arg ir.Value) bool { return !p.isInvariant(arg) }
	if canMove && !slices.ContainsFunc(p.Args(v), isInBody) {
		p.setup = append(p.setup, v)
		return v
	}
	return p.add(v, node{})
}

// mayTrap reports whether a computed value is a division that can fault.
func mayTrap(f *ir.Func, v ir.Value) bool { return !analysis.CanSpeculate(f, v) }

// inSetup builds invariants whose divisions the caller knows to be safe, so that they can run ahead of the loop.
func (p *plan) inSetup(build func() ir.Value) ir.Value {
	p.settingUp = true
	defer func() { p.settingUp = false }()
	return build()
}

// inPlan returns what stands for a value of the source in the plan.
func (p *plan) inPlan(v ir.Value) ir.Value {
	if p.loop.Defines(p.Func, v) {
		return p.restated[v]
	}
	return v
}

// offsetFrom returns the constant that v adds to base, if that is what it does.
func (p *plan) offsetFrom(v, base ir.Value) (int64, bool) {
	in := p.At(v)
	if !in.Op.IsOneOf(ir.Add, ir.PtrAdd) || p.Arg(v, 0) != base {
		return 0, false
	}
	n, ok := p.Sint(p.Arg(v, 1))
	if in.Op == ir.PtrAdd {
		n *= int64(in.Aux)
	}
	return n, ok
}

func isExtension(op ir.Op) bool { return op == ir.ZExt || op == ir.SExt }
