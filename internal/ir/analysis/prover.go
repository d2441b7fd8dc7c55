package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Prover decides comparisons of integers and pointers from the branches that lead to them. It keeps nothing from
// one question to the next, and gives up after a fixed amount of work.
//
// It reasons in two ways. It bounds each value by numbers (range.go and induction.go), and it chains inequalities of
// the form x <= y + c, in which the sum is that of whole numbers. The IR's sums wrap, so x + c counts as such a sum
// only once the range of x shows that it does not.
type Prover struct {
	f        *ir.Func
	cfg      *CFG
	fuel     int
	assumed  []assumption
	shown    []assumption // the ranges of phis that rest on no assumption
	atBranch facts
}

// Bounds on the work for one question.
const (
	proverFuel    = 600
	maxDominators = 48
	maxFacts      = 32
	maxChain      = 3
	maxOffset     = 1 << 32 // so that a few of them add up without overflow
)

// fact is a comparison that is known to hold.
type fact struct {
	pred ir.Pred
	x, y ir.Value
}

func (c fact) swapped() fact { return fact{c.pred.Swapped(), c.y, c.x} }

// facts are those that hold at one point of the function.
type facts []fact

// Decide returns the outcome that is expected of b's CondBr, and whether it can show that it always has that.
// The CFG must be current.
func (p *Prover) Decide(f *ir.Func, cfg *CFG, b ir.Block) (outcome, known bool) {
	*p = Prover{f: f, cfg: cfg, fuel: proverFuel, assumed: p.assumed[:0], shown: p.shown[:0], atBranch: p.atBranch[:0]}
	branch := f.Terminator(b)
	outcome = f.At(branch).Chance() >= ir.Certain/2
	if f.At(branch).Chance() == 0 {
		outcome = f.Op(f.Terminator(f.Succ(b, 0))) != ir.Unreachable
	}
	p.atBranch = p.factsIn(b, p.atBranch)
	return outcome, p.hasOutcome(slices.Clip(p.atBranch), f.Resolve(f.Arg(branch, 0)), outcome)
}

// spend reports false once the fuel has run out.
func (p *Prover) spend() bool {
	p.fuel--
	return p.fuel >= 0
}

// factsIn adds to known what the branches above a block have shown.
func (p *Prover) factsIn(b ir.Block, known facts) facts {
	for n := 0; n < maxDominators && b != ir.NoBlock && len(known) < maxFacts; n++ {
		if preds := p.f.Blocks[b].Preds; len(preds) == 1 {
			known = p.addEdge(known, preds[0])
		}
		b = p.cfg.Idom(b)
	}
	return known
}

// factsOn returns what holds on one of the edges into a block.
func (p *Prover) factsOn(pred ir.Edge) facts { return p.factsIn(pred.Block, p.addEdge(nil, pred)) }

func (p *Prover) addEdge(known facts, pred ir.Edge) facts {
	if branch := p.f.Terminator(pred.Block); p.f.Op(branch) == ir.CondBr {
		return p.addCondition(known, p.f.Resolve(p.f.Arg(branch, 0)), pred.Index == 0, 0)
	}
	return known
}

func (p *Prover) addCondition(known facts, cond ir.Value, outcome bool, depth int) facts {
	if c, isComparison := p.comparison(cond, outcome); isComparison {
		return append(known, c)
	}
	if p.needsBoth(cond, outcome) && depth < maxChain {
		known = p.addCondition(known, p.operand(cond, 0), outcome, depth+1)
		known = p.addCondition(known, p.operand(cond, 1), outcome, depth+1)
	}
	return known
}

// needsBoth reports whether cond has an outcome just when both of its operands have it.
func (p *Prover) needsBoth(cond ir.Value, outcome bool) bool {
	return p.f.Op(cond) == ir.And && outcome || p.f.Op(cond) == ir.Or && !outcome
}

func (p *Prover) operand(v ir.Value, i int) ir.Value { return p.f.Resolve(p.f.Arg(v, i)) }

// comparison returns what an outcome of cond says, if it compares two scalars of at most 64 bits.
func (p *Prover) comparison(cond ir.Value, outcome bool) (fact, bool) {
	if p.f.Op(cond) != ir.ICmp {
		return fact{}, false
	}
	c := fact{p.f.At(cond).Pred(), p.operand(cond, 0), p.operand(cond, 1)}
	if !outcome {
		c.pred = c.pred.Not()
	}
	isDefined := p.f.Op(c.x) != ir.Undef && p.f.Op(c.y) != ir.Undef // each use of undef may differ
	return c, isDefined && p.f.Type(c.x).ElemBits() <= 64
}

func (p *Prover) hasOutcome(at facts, cond ir.Value, outcome bool) bool {
	hasFuel := p.spend()
	if !hasFuel {
		return false
	}
	if goal, isComparison := p.comparison(cond, outcome); isComparison {
		return p.holds(at, goal)
	}
	switch {
	case p.needsBoth(cond, outcome):
		return p.hasOutcome(at, p.operand(cond, 0), outcome) && p.hasOutcome(at, p.operand(cond, 1), outcome)
	case p.needsBoth(cond, !outcome):
		return p.hasOutcome(at, p.operand(cond, 0), outcome) || p.hasOutcome(at, p.operand(cond, 1), outcome)
	}
	return false
}

func (p *Prover) holds(at facts, goal fact) bool {
	for _, known := range at {
		if known.implies(goal) || known.swapped().implies(goal) {
			return true
		}
	}
	switch {
	case goal.pred == ir.EQ || p.f.Type(goal.x).IsPtr():
		return false
	case goal.pred == ir.NE:
		return p.holds(at, fact{ir.ULT, goal.x, goal.y}) || p.holds(at, fact{ir.ULT, goal.y, goal.x})
	case goal.pred&ir.IfGreater != 0:
		goal = goal.swapped()
	}
	o, slack := orderOf(goal.pred), goal.slack()
	if p.atMost(at, o, goal.x, goal.y, slack, 0) {
		return true
	}
	// The orders agree on numbers that are not negative. If the signed x is none, neither is the y above it.
	// If the unsigned y is none, neither is the x below it.
	if o == unsigned {
		return p.rangeOf(at, goal.x, 0).isNonNegative() && p.atMost(at, signed, goal.x, goal.y, slack, 0)
	}
	return p.rangeOf(at, goal.y, 0).isNonNegative() && p.atMost(at, unsigned, goal.x, goal.y, slack, 0)
}

// implies reports whether c, on the same operands, allows only outcomes that goal does.
func (c fact) implies(goal fact) bool {
	const outcomes = ir.IfLess | ir.IfEqual | ir.IfGreater
	sameOrder := c.pred.IsSigned() == goal.pred.IsSigned() || c.pred.IsEquality() || goal.pred.IsEquality()
	return c.x == goal.x && c.y == goal.y && sameOrder && c.pred&outcomes&^goal.pred == 0
}

// slack returns the c for which a fact that x is below y, or equal to it, says x <= y + c.
func (c fact) slack() int64 {
	if c.pred&ir.IfEqual == 0 {
		return -1
	}
	return 0
}

// atMost reports whether x <= y + slack, as whole numbers.
func (p *Prover) atMost(at facts, o order, x, y ir.Value, slack int64, depth int) bool {
	hasFuel := p.spend()
	if !hasFuel {
		return false
	}
	if p.rangeOf(at, x, 0).isAtMost(o, p.rangeOf(at, y, 0), slack) {
		return true
	}
	x, xOffset := p.withoutOffset(at, o, x)
	y, yOffset := p.withoutOffset(at, o, y)
	slack += yOffset - xOffset
	if x == y || depth == maxChain {
		return x == y && slack >= 0
	}
	for _, known := range at {
		for _, c := range [...]fact{known, known.swapped()} {
			if bound, gap, bounds := p.upperBound(at, o, c, x); bounds && p.atMost(at, o, bound, y, slack-gap, depth+1) {
				return true
			}
		}
	}
	return p.atMostByDefinition(at, o, x, y, slack, depth+1)
}

// upperBound returns a bound for which a fact says that x <= bound + gap.
func (p *Prover) upperBound(at facts, o order, c fact, x ir.Value) (bound ir.Value, gap int64, ok bool) {
	base, _ := SplitConstant(p.f, c.x)
	if c.pred&ir.IfGreater != 0 || c.x != x && base != x || p.f.Op(x) == ir.Const {
		return ir.None, 0, false
	}
	// A fact in the other order counts if it is about numbers that are not negative.
	if c.pred != ir.EQ && orderOf(c.pred) != o {
		if !p.rangeOf(at, c.x, 0).isNonNegative() || !p.rangeOf(at, c.y, 0).isNonNegative() {
			return ir.None, 0, false
		}
	}
	if c.x == x {
		return c.y, c.slack(), true
	}
	base, offset := p.withoutOffset(at, o, c.x)
	return c.y, c.slack() - offset, base == x
}

// withoutOffset returns a base and an offset whose sum, as whole numbers, is v.
func (p *Prover) withoutOffset(at facts, o order, v ir.Value) (base ir.Value, offset int64) {
	base, offset = SplitConstant(p.f, v)
	if base == v || offset <= -maxOffset || offset >= maxOffset {
		return v, 0
	}
	isPromised := o == signed && p.f.At(v).Has(ir.NSW)
	if isPromised || p.rangeOf(at, base, 0).canAdd(o, offset) {
		return base, offset
	}
	return v, 0
}

// atMostByDefinition looks at how x is computed.
func (p *Prover) atMostByDefinition(at facts, o order, x, y ir.Value, slack int64, depth int) bool {
	operandIsAtMost := func(i int) bool { return p.atMost(at, o, p.operand(x, i), y, slack, depth) }
	switch op := p.f.Op(x); {
	case op == ir.SMin && o == signed, op == ir.UMin && o == unsigned, op == ir.And && o == unsigned:
		return operandIsAtMost(0) || operandIsAtMost(1)
	case (op == ir.LShr || op == ir.UDiv) && o == unsigned:
		return operandIsAtMost(0)
	case op == ir.URem && o == unsigned: // the divisor is not zero, or the division would have trapped
		return p.atMost(at, o, p.operand(x, 1), y, slack+1, depth)
	case op == ir.Phi:
		return p.phiAtMost(o, x, y, slack, depth)
	}
	return false
}
