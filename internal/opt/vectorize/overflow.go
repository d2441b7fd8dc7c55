package vectorize

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// An exit hands over to the scalar loop, which tests again. So the vector code may leave sooner than it must, by a
// cheaper test. That matters for overflow, since an exact test of a sum needs each of its steps, and one of a product
// needs its high half.
//
//	s += x[i], checked     =>     leave if |x[i:]| > (max - |s0|) / total, and else sum in lanes
//	x[i] * y[i], checked   =>     leave unless both fit in 32 bits
//
// If the terms are narrow, their type bounds them, and no test is left. The stages then run in rounds, each for as many
// iterations as the sum has room for:
//
//	for i < total {
//		limit := min(total, i + (max - |s|) / the largest term)
//		the stages, from i to limit
//	}

const (
	// roundUnit divides the length of every round but the last, so that each starts where a vector would.
	roundUnit = MaxWidth * MaxInterleave
	// leastSpareBits is what a sum must have beyond its terms for rounds to be several units long.
	leastSpareBits = 14
	// maxLinks bounds the walk along the chain of a checked sum.
	maxLinks = 16
	// maxConditions bounds the walk through the condition of an exit.
	maxConditions = 64
)

// checkedSum is a carried value that only has terms added or subtracted, where overflow leaves the loop.
type checkedSum struct {
	*carried
	test  ir.Op // for an unsigned sum, this also says which way it moves
	terms int   // no iteration has more
	// growth is such that no iteration changes the sum by more than 2^growth, if its terms are narrow. Else it is 0.
	growth int
	limit  ir.Value // of the size of each term, unless they are narrow
}

func (s *checkedSum) isSigned() bool { return s.test.IsOneOf(ir.SAddOverflow, ir.SSubOverflow) }

// term is what a sum takes in the iterations where a mask holds.
type term struct{ value, mask ir.Value }

// relaxOverflowTests makes the exits on overflow cheaper, and drops those that are no longer needed.
func (p *plan) relaxOverflowTests() {
	if len(p.inners) > 0 {
		return
	}
	r := &relaxer{plan: p}
	for _, exit := range p.exits {
		p.Pos = p.At(exit).Pos
		leaves := r.relaxed(p.Arg(exit, 0), true, maxConditions)
		p.SetArg(exit, 0, leaves)
	}
	// Each test counts on all earlier terms being small, even those that the source does not check.
	for _, s := range r.sums {
		terms, _ := r.termsOf(s, s.next, p.Bool(true))
		leaves := r.anyTooLarge(s, terms)
		if !slices.ContainsFunc(p.exits, func(exit ir.Value) bool { return p.areAlike(p.Arg(exit, 0), leaves) }) {
			p.exits = append(p.exits, p.addRole(node{role: leaving}, ir.Void, leaves))
		}
	}
	for n, exit := range slices.Backward(slices.Clone(p.exits)) {
		if p.IsZero(p.Arg(exit, 0)) {
			p.dropExit(n)
		}
	}
}

// areAlike reports whether two conditions differ in nothing but where they are frozen.
func (p *plan) areAlike(x, y ir.Value) bool {
	x, y = p.uncast(x, 1), p.uncast(y, 1)
	if x == y || p.Op(x) != ir.And || p.Op(y) != ir.And {
		return x == y
	}
	isSame := func(i int) bool { return p.uncast(p.Arg(x, i), 1) == p.uncast(p.Arg(y, i), 1) }
	return isSame(0) && isSame(1)
}

func (p *plan) dropExit(n int) {
	exit := p.exits[n]
	p.body = slices.DeleteFunc(p.body, func(v ir.Value) bool { return v == exit })
	p.exits = slices.Delete(p.exits, n, n+1)
	for _, a := range p.accesses {
		if a.exitsBefore > n {
			a.exitsBefore--
		}
	}
}

type relaxer struct {
	*plan
	sums []*checkedSum
}

// relaxed returns a condition that has some outcome whenever another does.
func (r *relaxer) relaxed(cond ir.Value, outcome bool, depth int) ir.Value {
	cond = r.Resolve(cond)
	if !r.is(cond, computed) || depth == 0 {
		return cond
	}
	op, args := r.Op(cond), slices.Clone(r.ResolveArgs(cond))
	switch {
	case op.IsOneOf(ir.SMulOverflow, ir.UMulOverflow) && outcome:
		return r.relaxedProduct(cond)
	case op.IsOverflowTest() && outcome:
		return r.relaxedSum(cond)
	case op == ir.Xor && r.IsOnes(args[1]):
		args[0] = r.relaxed(args[0], !outcome, depth-1)
	case op.IsOneOf(ir.And, ir.Or, ir.Freeze):
		for i, arg := range args {
			args[i] = r.relaxed(arg, outcome, (depth-1)/len(args))
		}
	}
	if slices.Equal(args, r.Args(cond)) {
		return cond
	}
	return r.Apply(op, args...)
}

// sizeOf returns how many bits are sure to hold a number.
func (p *plan) sizeOf(x ir.Value, signed bool) int {
	if signed {
		return p.Type(x).Bits() + 1 - analysis.SignBits(p.Func, x)
	}
	return analysis.KnownBits(p.Func, x).ActiveBits()
}

// relaxedProduct shares the bits of a product of 64 out among its factors. A narrower product is cheap to test exactly.
func (r *relaxer) relaxedProduct(test ir.Value) ir.Value {
	const width = 64
	x, y := r.Args2(test)
	signed := r.Op(test) == ir.SMulOverflow
	if r.Type(x).Bits() != width {
		return test
	}
	if r.sizeOf(y, signed) < r.sizeOf(x, signed) {
		x, y = y, x
	}
	exceeds := func(factor ir.Value, size int) ir.Value {
		if r.sizeOf(factor, signed) <= size {
			return r.Bool(false)
		}
		factor = r.Apply(ir.Freeze, factor)
		if signed {
			factor = r.ApplyInt(ir.Add, factor, 1<<(size-1))
		}
		return r.CmpInt(ir.NE, r.ApplyInt(ir.LShr, factor, int64(size)), 0)
	}
	share := max(1, min(r.sizeOf(x, signed), width/2))
	r.note("a test that a product's factors are small, in place of one for overflow")
	return r.Apply(ir.Or, exceeds(x, share), exceeds(y, width-share))
}

// relaxedSum replaces a test of a sum and a term, if that sum is a carried value's.
func (r *relaxer) relaxedSum(test ir.Value) ir.Value {
	op, args := r.Op(test), slices.Clone(r.Args(test))
	for side := range args {
		for _, c := range r.carried {
			if side > 0 && !op.Commutes() {
				break
			}
			s := r.sumOf(c, op)
			terms, isChain := r.termsOf(s, args[side], r.Bool(true))
			terms = append(terms, term{args[1-side], r.Bool(true)})
			if isChain && r.admit(s, terms) {
				return r.anyTooLarge(s, terms)
			}
		}
	}
	return test
}

// sumOf returns what is known of a carried value under one kind of test.
func (r *relaxer) sumOf(c *carried, test ir.Op) *checkedSum {
	if test == ir.SSubOverflow {
		test = ir.SAddOverflow
	}
	for _, s := range r.sums {
		if s.carried == c && s.test == test {
			return s
		}
	}
	return &checkedSum{carried: c, test: test}
}

// termsOf returns what v has added to a sum or taken from it, where a mask holds, if that is all that it does.
func (r *relaxer) termsOf(s *checkedSum, v, mask ir.Value) (terms []term, isChain bool) {
	steps := 0
	var follow func(v, mask ir.Value) bool
	follow = func(v, mask ir.Value) bool {
		v, steps = r.Resolve(v), steps+1
		if v == s.phi || !r.is(v, computed) || steps > maxLinks {
			return v == s.phi
		}
		args := slices.Clone(r.Args(v))
		switch op := r.Op(v); {
		case op == ir.Select:
			thenFollows := follow(args[1], r.both(mask, args[0]))
			return thenFollows && follow(args[2], r.both(mask, r.Not(args[0])))
		case op == ir.Add && s.test != ir.USubOverflow:
			if !r.leadsTo(args[0], s.phi, maxLinks) {
				slices.Reverse(args)
			}
		case op != ir.Sub || s.test == ir.UAddOverflow:
			return false
		}
		terms = append(terms, term{args[1], mask})
		return follow(args[0], mask)
	}
	isChain = follow(v, mask)
	return terms, isChain
}

// leadsTo reports whether v may be a link of the chain from a carried value.
func (r *relaxer) leadsTo(v, phi ir.Value, depth int) bool {
	v = r.Resolve(v)
	if v == phi || depth == 0 || !r.is(v, computed) || !r.Op(v).IsOneOf(ir.Add, ir.Sub, ir.Select) {
		return v == phi
	}
	return slices.ContainsFunc(r.Args(v), func(arg ir.Value) bool { return r.leadsTo(arg, phi, depth/2) })
}

// admit reports whether the test of a sum and some terms can be replaced by one of those terms.
// The first such test decides how large they may be.
func (r *relaxer) admit(s *checkedSum, tested []term) bool {
	if !slices.Contains(r.sums, s) {
		isBounded := r.bound(s)
		if !isBounded {
			return false
		}
		r.sums = append(r.sums, s)
	}
	isTooWide := func(t term) bool { return s.growth > 0 && r.growthOf(s, t) > s.growth }
	return len(tested) <= s.terms && !slices.ContainsFunc(tested, isTooWide)
}

// growthOf returns the growth of a sum whose terms are all like one.
func (r *relaxer) growthOf(s *checkedSum, t term) int {
	size := r.sizeOf(t.value, s.isSigned())
	if s.isSigned() {
		size--
	}
	return max(1, size+bits.Len(uint(s.terms-1)))
}

// bound finds how large the terms of a sum may be, if it is one.
func (r *relaxer) bound(s *checkedSum) bool {
	terms, isChain := r.termsOf(s, s.next, r.Bool(true))
	t := r.Type(s.phi)
	if !isChain || len(terms) == 0 || t.Bits() < 32 || t.Bits() > r.index.Bits() {
		return false
	}
	s.terms = len(terms)
	for _, own := range terms {
		s.growth = max(s.growth, r.growthOf(s, own))
	}
	spareBits := t.Bits() - 1 - s.growth
	switch {
	case spareBits >= leastSpareBits:
		r.rounds = append(r.rounds, s)
		// There must be room at the start too, since a search runs some iterations ahead of the rounds.
		r.require(r.CmpInt(ir.NE, s.room(&r.Builder, r.index, s.start), 0))
		r.note("a checked sum, in rounds that it has room for")
	case r.IsUint(r.total, ir.LowBits(r.index.Bits()-1)): // the loop has no count
		return false
	default:
		s.growth, s.limit = 0, r.inSetup(func() ir.Value {
			each := r.Apply(ir.UDiv, s.headroom(&r.Builder, r.index, s.start), r.ApplyInt(ir.UMax, r.total, 1))
			return r.Apply(ir.Freeze, r.Cast(ir.Trunc, t, r.ApplyInt(ir.UDiv, each, int64(s.terms))))
		})
		r.note("a test that a sum's terms are small, in place of one for overflow")
	}
	return true
}

// headroom returns how far a sum can move from some value without overflow, as an unsigned integer of type t.
func (s *checkedSum) headroom(b *ir.Builder, t ir.Type, sum ir.Value) ir.Value {
	sum = b.Apply(ir.Freeze, sum)
	switch s.test {
	case ir.UAddOverflow:
		sum = b.Not(sum)
	case ir.SAddOverflow:
		sum = b.Apply(ir.USubSat, b.Const(b.Type(sum), ir.LowBits(b.Type(sum).Bits()-1)), b.Apply(ir.Abs, sum))
	}
	return b.Cast(ir.ZExt, t, sum)
}

// room returns how long a round may be, from some value of a sum whose terms are narrow.
// One more unit is sure to run after it, since a load may count on the iterations just after its own.
func (s *checkedSum) room(b *ir.Builder, t ir.Type, sum ir.Value) ir.Value {
	iterations := b.ApplyInt(ir.LShr, s.headroom(b, t, sum), int64(s.growth))
	return b.ApplyInt(ir.USubSat, b.ApplyInt(ir.And, iterations, -roundUnit), roundUnit)
}

// anyTooLarge returns whether one of some terms is taken and beyond the limit of its sum.
func (r *relaxer) anyTooLarge(s *checkedSum, terms []term) ir.Value {
	found := r.Bool(false)
	if s.growth > 0 {
		return found
	}
	for _, t := range terms {
		x, most := r.Apply(ir.Freeze, t.value), s.limit
		if s.isSigned() { // which moves the range from -limit to limit up to start at zero
			x, most = r.Apply(ir.Add, x, s.limit), r.ApplyInt(ir.Shl, s.limit, 1)
		}
		found = r.Apply(ir.Or, found, r.Apply(ir.And, t.mask, r.Cmp(ir.UGT, x, most)))
	}
	return found
}

// runsInRounds reports whether the stages run for only as long as some sums have room, and then start over.
func (p *plan) runsInRounds() bool { return len(p.rounds) > 0 }

// inRounds runs some stages from the iteration in values[0] on, until the total or until a sum has little room left.
func (w *widener) inRounds(values []ir.Value, total ir.Value, stages stagesTo) []ir.Value {
	return w.repeat(values, ir.Certain/16, func(values []ir.Value) ([]ir.Value, ir.Value) {
		i, length := values[0], w.Apply(ir.Sub, total, values[0])
		for _, s := range w.p.rounds {
			length = w.Apply(ir.UMin, length, s.room(&w.Builder, w.p.index, values[1+s.number]))
		}
		limit := w.Apply(ir.Add, i, length)
		values = w.when(w.CmpInt(ir.NE, length, 0), values, func() []ir.Value { return stages(values, limit) })
		return values, w.Apply(ir.And, w.Cmp(ir.NE, limit, total), w.Cmp(ir.NE, values[0], i))
	})
}
