package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A reduction combines one value with a term of each iteration, by an operation whose order does not matter.
// So each lane keeps a partial result, and those are combined after the loop.
//
//	for i := range x {         sums := {0, 0, 0, 0}
//		if x[i] > 0 {          for each vector of x {
//			s += x[i]    =>        sums += select(x[i:] > 0, x[i:], 0)
//	}}                         }
//	                           s += sums[0] + sums[1] + sums[2] + sums[3]

// findReduction classifies a carried value that depends on itself, or stops.
func (u usage) findReduction(c *carried) {
	ch := chain{usage: u, carried: c, links: []ir.Value{c.phi}}
	c.flags = ir.FastMath
	isChain := ch.follow(c.next)
	if !isChain || c.op == ir.Invalid {
		u.stop(c.next, Recurrence)
	}
	if u.Type(c.phi).IsFloat() && !canReorder(c.op, c.flags) {
		u.stopWithRemedy(c.next, FloatOrder, AllowReassociation)
	}
	for _, v := range ch.links {
		u.At(v).Flags &^= ir.NSW | ir.NUW | ir.Disjoint // lanes combine in another order
	}
	// A lane's partial result is not what the scalar loop has at that point, so nothing else may see it.
	isSeen := func(v ir.Value) bool { return !u.usedOnlyBy(v, ch.links...) }
	switch {
	case slices.ContainsFunc(ch.links, isSeen):
		ch.scan()
	case c.op == ir.Add && !u.Type(c.phi).IsBool():
		u.carry(c, summed, ch.termOf(c.next))
		u.note("a sum")
	default:
		u.carry(c, reduced, c.next)
		u.note("a reduction by " + c.op.String())
	}
}

// canReorder reports whether the flags let a floating-point operation take its terms in any order.
func canReorder(op ir.Op, flags ir.Flags) bool {
	switch op {
	case ir.FAdd, ir.FMul:
		return flags&ir.Reassoc != 0
	case ir.MinNum, ir.MaxNum: // the order decides only between 0 and -0
		return flags&(ir.Reassoc|ir.NoSignedZeros) != 0
	}
	return true
}

// chain is the way from a carried value to its next one, through operations of one kind and choices between them.
type chain struct {
	usage
	*carried
	links []ir.Value
	terms map[ir.Value]ir.Value // by link; see termOf
}

// follow adds v to the links, and all that leads to it. It reports whether they are a chain.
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
		// A choice must not look at the partial result, and both of its ways must keep it.
		if ch.isLink(args[0]) {
			return false
		}
		thenFollows := ch.follow(args[1])
		return thenFollows && ch.follow(args[2])
	}
	i := slices.IndexFunc(args, ch.isLink)
	usesItOnce := i >= 0 && !slices.ContainsFunc(args[i+1:], ch.isLink)
	if !usesItOnce {
		return false
	}
	op := reductionOf(in.Op, i)
	if op == ir.Invalid || ch.op != ir.Invalid && ch.op != op {
		return false
	}
	ch.op, ch.flags = op, ch.flags&in.Flags
	return ch.follow(args[i])
}

// isLink reports whether a value depends on the carried one.
func (ch *chain) isLink(v ir.Value) bool { return ch.dependsOn(v, ch.carried) }

// reductionOf returns the operation that combines the lanes of a reduction which is operand i of op, or Invalid.
func reductionOf(op ir.Op, i int) ir.Op {
	switch {
	case op == ir.Sub && i == 0:
		return ir.Add
	case op == ir.FSub && i == 0, op.IsOneOf(ir.FMulAdd, ir.FMA) && i == 2:
		return ir.FAdd
	case op.IsOneOf(ir.Add, ir.Mul, ir.FAdd, ir.FMul, ir.Xor) || isIdempotent(op):
		return op
	}
	return ir.Invalid
}

// isIdempotent reports whether taking a term twice changes nothing, so that every lane may start from the same value.
func isIdempotent(op ir.Op) bool {
	return op == ir.And || op == ir.Or || op.IsIntMinMax() || op.IsFloatMinMax()
}

// floatOnes has the bits of 1.0 in each type.
var floatOnes = map[ir.Type]uint64{ir.Half: 0x3C00, ir.BFloat: 0x3F80, ir.Float: 0x3F8 << 20, ir.Double: 0x3FF << 52}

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
	case ir.SMax, ir.FAdd: // the least integer, and -0
		return f.Const(t, sign)
	case ir.FMul:
		return f.Const(t, floatOnes[t.Elem()])
	}
	return f.Zero(t)
}

// termOf returns all that an integer link has combined with the carried value: of (s + a) - b, that is a - b.
func (ch *chain) termOf(v ir.Value) ir.Value {
	if v == ch.phi {
		return identity(ch.Func, ch.op, ch.Type(v))
	}
	if known, ok := ch.terms[v]; ok {
		return known
	}
	var term ir.Value
	switch op, i := ch.Op(v), slices.IndexFunc(ch.Args(v), ch.isLink); {
	case op == ir.Select:
		term = ch.Select(ch.Arg(v, 0), ch.termOf(ch.Arg(v, 1)), ch.termOf(ch.Arg(v, 2)))
	case ch.Arg(v, i) == ch.phi && op != ir.Sub:
		term = ch.Arg(v, 1-i)
	default:
		term = ch.Apply(op, ch.termOf(ch.Arg(v, i)), ch.Arg(v, 1-i))
	}
	if ch.terms == nil {
		ch.terms = map[ir.Value]ir.Value{}
	}
	ch.terms[v] = term
	return term
}

// scan takes a reduction whose steps are seen. Each lane then gets the exact value, from the terms of those before it.
//
//	s += x[i]     =>     sums := s + {x[i], x[i] + x[i+1], x[i] + x[i+1] + x[i+2], ...}
//	y[i] = s             y[i:] = sums
//	                     s = the last lane of sums
func (ch *chain) scan() {
	if t := ch.Type(ch.phi); !t.IsInt() || t.IsBool() {
		ch.stop(ch.next, NonIntegerScan)
	}
	ch.refuseInNest(ch.carried)
	sums := ch.addRole(node{role: scanned, carried: ch.carried, varies: true}, ch.Type(ch.phi), ch.termOf(ch.next))
	ch.SetArgs(ch.phi, sums)
	ch.numbering.Reset()                  // which must not hold a value that changes
	ch.Redefine(ch.next, ir.Freeze, sums) // no Copy, since other chains may be yet to follow through it
	ch.carry(ch.carried, running, sums)
	ch.note("a scan by " + ch.op.String())
}
