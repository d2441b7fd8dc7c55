package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// maxRangeDepth bounds how far the range of a value follows its operands and the values that it is compared with.
const maxRangeDepth = 3

// assumption is the range that a phi is supposed to have, while its operands are looked at.
type assumption struct {
	phi ir.Value
	valueRange
}

// rangeOf bounds an integer at a point where some facts hold.
func (p *Prover) rangeOf(at facts, v ir.Value, depth int) valueRange {
	r := rangeOfKnown(KnownBits(p.f, v))
	if p.f.Op(v) == ir.Const || depth > maxRangeDepth {
		return r
	}
	hasFuel := p.spend()
	if !hasFuel {
		return r
	}
	r = r.intersect(p.rangeByDefinition(at, v, depth+1))
	// The oldest facts come first, since a later "not equal" often trims the end that they set.
	for _, c := range slices.Backward(at) {
		if c.y == v {
			c = c.swapped()
		}
		if c.x == v {
			r = r.where(c.pred, p.rangeOf(at, c.y, max(depth+1, maxRangeDepth)))
		}
	}
	return r
}

func (p *Prover) rangeByDefinition(at facts, v ir.Value, depth int) valueRange {
	operand := func(i int) valueRange { return p.rangeOf(at, p.operand(v, i), depth) }
	switch p.f.Op(v) {
	case ir.Add:
		return operand(0).plus(operand(1).signedBounds())
	case ir.Sub:
		return operand(0).minus(operand(1))
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax: // the result is one of the two
		return operand(0).union(operand(1))
	case ir.Phi:
		return p.rangeOfPhi(v)
	}
	return fullRange(p.f.Type(v).ElemBits())
}

// rangeOfPhi bounds a phi. That holds wherever the phi is used, so it is worked out once for each question.
func (p *Prover) rangeOfPhi(phi ir.Value) valueRange {
	for _, known := range [...][]assumption{p.assumed, p.shown} {
		for _, a := range known {
			if a.phi == phi {
				return a.valueRange
			}
		}
	}
	r := p.rangeByInduction(phi)
	if len(p.assumed) == 0 {
		p.shown = append(p.shown, assumption{phi, r})
	}
	return r
}

// rangeByInduction finds a range of a phi. One holds if each operand lies in it whenever the phi does.
//
//	for i := 0; i < n; i++      First, with nothing known of i: the start is 0, and i+1 is at most the greatest int.
//	                            Then, supposing that 0 <= i: i+1 does not wrap, since i < n, so it is at least 0 too.
func (p *Prover) rangeByInduction(phi ir.Value) valueRange {
	full := fullRange(p.f.Type(phi).ElemBits())
	if len(p.f.Args(phi)) > maxPhiOperands || len(p.assumed) == maxChain {
		return full
	}
	entering, all := p.operandRanges(phi, full)
	if entering == all {
		return all
	}
	// Guess that it only rises from where it starts, or only falls.
	rising, falling := all, all
	rising.in[signed].lo, falling.in[signed].hi = entering.in[signed].lo, entering.in[signed].hi
	for _, guess := range [...]valueRange{rising.reconciled(), falling.reconciled()} {
		if guess == all {
			continue
		}
		_, next := p.operandRanges(phi, guess)
		if next.union(guess) == guess {
			return next
		}
	}
	return all
}

// operandRanges supposes that a phi has some range. It returns that of its operands on the edges that are no back
// edges, and on all.
func (p *Prover) operandRanges(phi ir.Value, supposed valueRange) (entering, all valueRange) {
	p.assumed = append(p.assumed, assumption{phi, supposed})
	none := interval{lo: ir.LowBits(supposed.width)}
	entering = valueRange{[2]interval{none, none}, supposed.width}
	all = entering
	b := p.f.At(phi).Block
	for i, edge := range p.f.Blocks[b].Preds {
		r := p.rangeOf(p.factsOn(edge), p.operand(phi, i), 1)
		all = all.union(r)
		if !p.cfg.Dominates(b, edge.Block) {
			entering = entering.union(r)
		}
	}
	p.assumed = p.assumed[:len(p.assumed)-1]
	return entering, all
}

// phiAtMost shows an inequality for the operand on each edge, as in a loop that tests its counter at the bottom.
func (p *Prover) phiAtMost(o order, phi, y ir.Value, slack int64, depth int) bool {
	// On the edges y must be the very value that it is here, and not that of an earlier iteration.
	b, home := p.f.At(phi).Block, p.f.At(y).Block
	if home == b || !p.cfg.Dominates(home, b) || len(p.f.Args(phi)) > maxPhiOperands {
		return false
	}
	for i, edge := range p.f.Blocks[b].Preds {
		if !p.atMost(p.factsOn(edge), o, p.operand(phi, i), y, slack, depth) {
			return false
		}
	}
	return true
}
