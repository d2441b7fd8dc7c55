package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The like terms of a reduction are computed in one vector, whose lanes are then combined.
//
//	s + x[0]*y[0] + x[1]*y[1] + x[2]*y[2] + x[3]*y[3]     =>     s + sum(x[0:4] * y[0:4])
//
// A floating-point sum without reassoc stays as it is, and takes its terms out of the vector one by one.

// Bounds on the terms of a reduction.
const (
	leastTerms = 4
	maxTerms   = 4 * maxLanes
)

// combines reports whether an instruction can be a link of a reduction, and whether its terms may take any order.
func combines(in *ir.Inst) (isLink, inAnyOrder bool) {
	switch op := in.Op; {
	case !isComputable(in.Type):
		return false, false
	case op == ir.Add || op == ir.Mul || op.IsLogic() || op.IsIntMinMax() || op == ir.Minimum || op == ir.Maximum:
		return true, true
	case op == ir.FAdd || op == ir.FMul:
		return true, in.Has(ir.Reassoc)
	case op == ir.MinNum || op == ir.MaxNum: // the order decides only between 0 and -0
		return true, in.Flags&(ir.Reassoc|ir.NoSignedZeros) != 0
	}
	return false, false
}

func (z *Vectorizer) tryReductions(b ir.Block) {
	for _, s := range z.reductions(b) {
		if z.isSpent(s) {
			continue
		}
		for _, candidate := range z.choicesOfTerms(s) {
			outcome := z.try(candidate)
			if outcome == vectorized {
				break
			}
		}
	}
}

// reductions returns the block's reductions, with all their terms as others.
func (z *Vectorizer) reductions(b ir.Block) (seeds []*seed) {
	var taken map[ir.Value]bool
	for _, v := range slices.Backward(z.Blocks[b].Insts) {
		in := z.At(v)
		isLink, inAnyOrder := combines(in)
		if !isLink || z.Op(z.operand(v, 0)) != in.Op && z.Op(z.operand(v, 1)) != in.Op || taken[v] {
			continue
		}
		s := &seed{kind: Terms, result: v}
		if inAnyOrder {
			s.kind = Reduction
		}
		z.findTerms(s, v)
		if len(s.others) < leastTerms {
			continue
		}
		if taken == nil {
			taken = map[ir.Value]bool{}
		}
		for _, link := range s.links {
			taken[link] = true
		}
		seeds = append(seeds, s)
	}
	return seeds
}

func (z *Vectorizer) findTerms(s *seed, link ir.Value) {
	result := z.At(s.result)
	for i := range 2 {
		v := z.operand(link, i)
		_, inAnyOrder := combines(z.At(v))
		continues := z.Op(v) == result.Op && z.At(v).Block == result.Block && inAnyOrder == (s.kind == Reduction)
		if continues && len(s.links) < maxTerms && z.useCount(v) == 1 {
			s.links = append(s.links, v)
			z.findTerms(s, v)
		} else {
			s.others = append(s.others, v)
		}
	}
}

// choicesOfTerms returns the seeds to try for a reduction, the most promising first: its largest group of like terms,
// and all the terms that its block computes.
func (z *Vectorizer) choicesOfTerms(whole *seed) (choices []*seed) {
	var local []ir.Value
	for i, v := range whole.others {
		whole.others[i] = z.Resolve(v)
		if in := z.At(whole.others[i]); in.Block == z.blockOf(whole) && in.Op != ir.Phi {
			local = append(local, whole.others[i])
		}
	}
	local = distinct(local)
	if len(local) < leastTerms {
		return nil
	}
	slices.SortFunc(local, func(a, b ir.Value) int { return cmp.Compare(z.spotOf(a).index, z.spotOf(b).index) })
	largest := slices.MaxFunc(groupBy(local, z.likenessOf), func(a, b []ir.Value) int { return len(a) - len(b) })
	if len(largest) >= leastTerms {
		choices = append(choices, z.seedOfTerms(whole, largest))
	}
	if len(largest) < len(local) {
		choices = append(choices, z.seedOfTerms(whole, local))
	}
	if len(choices) == 2 {
		savedByLargest := z.plan(choices[0]).saved()
		if z.plan(choices[1]).saved() > savedByLargest {
			slices.Reverse(choices)
		}
	}
	return choices
}

func (z *Vectorizer) seedOfTerms(whole *seed, terms []ir.Value) *seed {
	s := &seed{kind: Terms, lanes: slices.Clone(terms[:min(len(terms), maxLanes)])}
	z.orderByLoads(s)
	if whole.kind == Terms {
		return s
	}
	s = &seed{
		kind: Reduction, lanes: s.lanes, result: whole.result, links: whole.links, others: slices.Clone(whole.others),
	}
	for _, v := range s.lanes {
		i := slices.Index(s.others, v)
		s.others = slices.Delete(s.others, i, i+1)
	}
	return s
}

// reduce emits the result of a reduction, given the vector of its lanes.
func (e *emitter) reduce(s *seed, vector ir.Value) ir.Value {
	// The partial results are new, so no flag that speaks of their values holds.
	op, flags := e.Op(s.result), e.At(s.result).Flags&ir.FastMath&^(ir.NoInfs|ir.NoNaNs)
	if op.IsFloatMinMax() {
		flags = e.At(s.result).Flags
	}
	for _, link := range s.links {
		flags &= e.At(link).Flags
	}
	result := e.combineLanes(op, flags, vector)
	// A value that a loop carries comes last, so that the next iteration waits for one operation only.
	for _, wantsPhi := range [...]bool{false, true} {
		for _, v := range s.others {
			if v = e.Resolve(v); (e.Op(v) == ir.Phi) == wantsPhi {
				result = e.ApplyFlags(op, flags, result, v)
			}
		}
	}
	return result
}

// combineLanes first adds up extended lanes in groups, which targets do without extending each.
func (e *emitter) combineLanes(op ir.Op, flags ir.Flags, vector ir.Value) ir.Value {
	t, narrow := e.Type(vector), vector
	if e.Op(narrow) == ir.Mul {
		narrow = e.Arg(narrow, 0)
	}
	if op == ir.Add && isExtension(e.Op(narrow)) && ir.IsPow2(t.Lanes()) {
		ratio := t.ElemBits() / max(8, e.Type(e.Arg(narrow, 0)).ElemBits())
		if ratio > 1 && t.Lanes() >= 2*ratio {
			vector = e.Apply(ir.PartialAdd, e.Zero(t.WithLanes(t.Lanes()/ratio)), vector)
		}
	}
	return e.Reduce(op, flags, vector)
}
