package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A filter on columns with nulls tests a bit beside each comparison, in whatever order it was written. Its parts are
// regrouped, so that the bits are joined as integers and only their result becomes a mask, and so that the two ends of
// a range meet and become one comparison.
//
//	(a[i] && x >= 5) && (a[i] && x < 8) && b[i]     =>     (a[i] && b[i]) && x-5 < 3

// regrouped returns a conjunction with its bits side by side, or None.
func (p *plan) regrouped(v ir.Value) ir.Value {
	isOther := func(part ir.Value) bool { return !p.isBit(part) }
	switch {
	case !p.Type(v).IsBool():
		return ir.None
	case p.Op(v) == ir.Freeze && !slices.ContainsFunc(p.conjuncts(p.Arg(v, 0), nil), isOther):
		return p.Resolve(p.Arg(v, 0)) // loadBits freezes them
	}
	parts := p.conjuncts(v, nil)
	bits, others := slices.DeleteFunc(slices.Clone(parts), isOther), slices.DeleteFunc(parts, p.isBit)
	if len(bits) < 2 {
		return ir.None
	}
	slices.Sort(bits)
	return p.Apply(ir.And, p.allOf(slices.Compact(bits)), p.allOf(p.withRanges(others)))
}

func (p *plan) isBit(v ir.Value) bool { return p.is(v, loaded) && p.node(v).access.pattern == bitwise }

// conjuncts appends the conditions that v is the conjunction of, as far as they are few.
func (p *plan) conjuncts(v ir.Value, parts []ir.Value) []ir.Value {
	const most = 32
	v = p.Resolve(v)
	if p.Op(v) != ir.And || !p.is(v, computed) || len(parts) > most {
		return append(parts, v)
	}
	return p.conjuncts(p.Arg(v, 1), p.conjuncts(p.Arg(v, 0), parts))
}

func (p *plan) allOf(parts []ir.Value) ir.Value {
	all := p.Bool(true)
	for _, part := range parts {
		all = p.Apply(ir.And, all, part)
	}
	return all
}

// withRanges returns some conditions, with each two that bound one value from both sides as one.
func (p *plan) withRanges(parts []ir.Value) (joined []ir.Value) {
	for len(parts) > 0 {
		first := parts[0]
		parts = parts[1:]
		for i, second := range parts {
			both := p.rangeOf(first, second)
			if both != ir.None {
				first, parts = both, slices.Delete(parts, i, i+1)
				break
			}
		}
		joined = append(joined, first)
	}
	return joined
}

// signedBound returns what a condition says of x, if that is x >= c, or with isUpper set x <= c. Else x is None.
func (p *plan) signedBound(cond ir.Value) (x ir.Value, c int64, isUpper bool) {
	in := p.At(cond)
	if in.Op != ir.ICmp || !in.Pred().IsSigned() {
		return ir.None, 0, false
	}
	c, isConstant := p.Sint(p.Arg(cond, 1))
	if !isConstant {
		return ir.None, 0, false
	}
	// A strict comparison with the very end of the range has been folded, so these do not wrap.
	switch in.Pred() {
	case ir.SLT:
		c--
	case ir.SGT:
		c++
	}
	return p.Resolve(p.Arg(cond, 0)), c, in.Pred()&ir.IfLess != 0
}

// rangeOf returns one comparison for two that bound a value from both sides, or None. It moves the range to start at
// the least signed integer, since not every target compares unsigned lanes.
func (p *plan) rangeOf(first, second ir.Value) ir.Value {
	x, low, firstIsUpper := p.signedBound(first)
	y, high, secondIsUpper := p.signedBound(second)
	if firstIsUpper {
		low, high = high, low
	}
	if x == ir.None || x != y || firstIsUpper == secondIsUpper || low > high {
		return ir.None
	}
	// Both ends have not been folded, so the range is not the whole type, and what follows it does not wrap.
	toLeast := int64(-1)<<(p.Type(x).Bits()-1) - low
	return p.CmpInt(ir.SLT, p.ApplyInt(ir.Add, x, toLeast), high+toLeast+1)
}

// joinBits returns the conjunction of two masks that are made of integers as the mask of one integer, or None.
func (w *widener) joinBits(x, y ir.Value) ir.Value {
	isBits := func(mask ir.Value) bool { return w.Op(mask) == ir.Bitcast && !w.Type(w.Arg(mask, 0)).IsVector() }
	if !isBits(x) || !isBits(y) {
		return ir.None
	}
	return w.Bitcast(w.Type(x), w.Apply(ir.And, w.Arg(x, 0), w.Arg(y, 0)))
}
