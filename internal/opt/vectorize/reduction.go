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

// findReduction takes a carried value that depends on itself, if it does so through a chain.
func (u usage) findReduction(c *carried) {
	ch, isChain := u.chainOf(c)
	switch t := u.Type(c.phi); {
	case !isChain:
	case t.IsFloat() && !canReorder(c.op, c.flags):
		u.carrySerially(c, FloatOrder, AllowReassociation)
	case !u.isSeen(ch.links): // a lane's partial result is not what the scalar loop has at that point
		ch.reduce()
	case t.IsBool():
		u.carrySerially(c, NonIntegerScan, NoRemedy)
	default:
		u.carryScan(c, ch.termOf(c.next))
		u.note("a scan by " + c.op.String())
	}
}

// chainOf returns the chain from a carried value to its next one, if there is one.
func (u usage) chainOf(c *carried) (*chain, bool) {
	ch := &chain{usage: u, carried: c, links: []ir.Value{c.phi}}
	c.flags = ir.FastMath
	isChain := ch.follow(c.next)
	if c.op.IsFloatMinMax() {
		c.flags &^= ir.NoInfs // its identity may be one
	}
	return ch, isChain && c.op != ir.Invalid
}

// reduce takes a chain whose links are not seen.
func (ch *chain) reduce() {
	for _, v := range ch.links {
		ch.At(v).Flags &^= ir.NSW | ir.NUW | ir.Disjoint // lanes combine in another order
	}
	areBits := ch.carryBits()
	switch {
	case areBits:
	case ch.op == ir.Add && !ch.Type(ch.phi).IsBool():
		ch.carry(ch.carried, summed, ch.withMaskedFactor(ch.termOf(ch.next)))
		ch.note("a sum")
	default:
		ch.carry(ch.carried, reduced, ch.next)
		ch.note("a reduction by " + ch.op.String())
	}
}

// withMaskedFactor moves the condition of a term that is a widening product to its narrower factor. The mask is then
// not widened, and the sum can take the product by an instruction that does both.
//
//	s += c ? wide(x) * wide(y) : 0     =>     s += wide(c ? x : 0) * wide(y)
func (ch *chain) withMaskedFactor(term ir.Value) ir.Value {
	if ch.Op(term) != ir.Select || !ch.IsZero(ch.Arg(term, 2)) {
		return term
	}
	cond, product := ch.Args2(term)
	if ch.Op(product) != ir.Mul || !ch.usedOnlyBy(product, ch.links...) {
		return term
	}
	x, y := ch.Args2(product)
	if !isExtension(ch.Op(x)) || !isExtension(ch.Op(y)) {
		return term
	}
	if ch.sourceBits(y) < ch.sourceBits(x) {
		x, y = y, x
	}
	t, narrow := ch.Type(term), ch.Arg(x, 0)
	masked := ch.Cast(ch.Op(x), t, ch.Select(cond, narrow, ch.Zero(ch.Type(narrow))))
	other := ch.Cast(ch.Op(y), t, ch.Apply(ir.Freeze, ch.Arg(y, 0))) // zero times poison would be poison
	return ch.Apply(ir.Mul, masked, other)
}

// canReorder reports whether the flags let a floating-point operation take its terms in any order.
// A minimum or a maximum always may: that decides only between 0 and -0, and where they are equal either will do.
func canReorder(op ir.Op, flags ir.Flags) bool { return op.IsFloatMinMax() || flags&ir.Reassoc != 0 }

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

// infinities has the bits of +Inf in each type.
var infinities = map[ir.Type]uint64{ir.Half: 0x7C00, ir.BFloat: 0x7F80, ir.Float: 0x7F8 << 20, ir.Double: 0x7FF << 52}

// identity returns the value of type t that the operation of a reduction leaves its other operand alone with.
func (c *carried) identity(f *ir.Func, t ir.Type) ir.Value {
	sign := uint64(1) << (t.ElemBits() - 1)
	skipsNaNs := c.op.IsFloatMinMax() && !c.op.IsOneOf(ir.Minimum, ir.Maximum) && c.flags&ir.NoNaNs == 0
	switch op := c.op; {
	case op == ir.Mul:
		return f.Int(t, 1)
	case op == ir.And || op == ir.UMin:
		return f.Int(t, -1)
	case op == ir.SMin || skipsNaNs: // the greatest integer, and a quiet NaN
		return f.Const(t, sign-1)
	case op == ir.SMax || op == ir.FAdd && c.flags&ir.NoSignedZeros == 0: // the least integer, and -0
		return f.Const(t, sign)
	case op == ir.FMul:
		return f.Const(t, floatOnes[t.Elem()])
	case op.IsOneOf(ir.MinNum, ir.Minimum, ir.MinimumNum):
		return f.Const(t, infinities[t.Elem()])
	case op.IsFloatMinMax():
		return f.Const(t, sign|infinities[t.Elem()])
	}
	return f.Zero(t)
}

// termOf returns all that a link has combined with the carried value: of (s + a) - b, that is a - b.
func (ch *chain) termOf(v ir.Value) ir.Value {
	if v == ch.phi {
		return ch.identity(ch.Func, ch.Type(v))
	}
	if known, ok := ch.terms[v]; ok {
		return known
	}
	var term ir.Value
	switch op, i := ch.Op(v), slices.IndexFunc(ch.Args(v), ch.isLink); {
	case op == ir.Select:
		term = ch.Select(ch.Arg(v, 0), ch.termOf(ch.Arg(v, 1)), ch.termOf(ch.Arg(v, 2)))
	case op.Arity() == 3 && ch.Arg(v, i) == ch.phi: // a multiply-add
		term = ch.ApplyFlags(ir.FMul, ch.flags, ch.Arg(v, 0), ch.Arg(v, 1))
	case op.Arity() == 3:
		term = ch.ApplyFlags(op, ch.flags, ch.Arg(v, 0), ch.Arg(v, 1), ch.termOf(ch.Arg(v, i)))
	case ch.Arg(v, i) == ch.phi && op == ch.op:
		term = ch.Arg(v, 1-i)
	default:
		term = ch.ApplyFlags(op, ch.flags, ch.termOf(ch.Arg(v, i)), ch.Arg(v, 1-i))
	}
	if ch.terms == nil {
		ch.terms = map[ir.Value]ir.Value{}
	}
	ch.terms[v] = term
	return term
}

// carryScan takes a reduction whose steps are seen, given its term, or a linear recurrence given its factor too.
// Each lane then gets the whole value, from the terms of those before it.
//
//	s += x[i]     =>     sums := s + {x[i], x[i] + x[i+1], x[i] + x[i+1] + x[i+2], ...}
//	y[i] = s             y[i:] = sums
//	                     s = the last lane of sums
func (p *plan) carryScan(c *carried, operands ...ir.Value) {
	p.refuseInNest(c)
	sums := p.addRole(node{role: scanned, carried: c, varies: true}, p.Type(c.phi), operands...)
	p.SetArgs(c.phi, sums)
	p.numbering.Reset()                 // which must not hold a value that changes
	p.Redefine(c.next, ir.Freeze, sums) // no Copy, since other chains may be yet to follow through it
	p.carry(c, running, sums)
}
