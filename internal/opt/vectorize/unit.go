package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// A step that is known only at run time is most often one element. So such a loop gets a version for that step, ahead
// of the version for any step, if that pays too, and of the scalar loop.
//
//	                                 if step == 1 {
//	for i := range n {                   for each vector { y[i:] += x[i:] }
//		y[i] += x[i*step]     =>     }
//	}                                for the rest { y[i] += x[i*step] }

// noticeStep records the guess by which the stream of an access would have no gaps, if its step is some variable.
func (p *plan) noticeStep(a *access) {
	step := a.stream.stepExpr
	if !p.loop.Innermost || step.Const != 0 || len(step.Terms) != 1 || step.Terms[0].Factors[1].Value != ir.None {
		return
	}
	variable, bytes := step.Terms[0].Factors[0].Value, max(step.Terms[0].Scale, -step.Terms[0].Scale)
	isKnown := slices.ContainsFunc(p.unitSteps, func(g scev.Guess) bool { return g.Value == variable })
	isSmall := bytes > 0 && bytes <= maxFields*a.size && p.Type(variable).IsInt() && p.Type(variable).Bits() >= 8
	if isSmall && !isKnown && !p.walksDownColumn(a, variable) {
		p.unitSteps = append(p.unitSteps, scev.Guess{Value: variable, N: max(1, a.size/bytes)})
	}
}

// walksDownColumn reports whether the loops around show that a variable step is seldom one element: they change it,
// or they move the start of the stream by single elements, so that it is the length of a row.
func (p *plan) walksDownColumn(a *access, step ir.Value) bool {
	if p.loop.Parent != nil && p.loop.Parent.Defines(p.Func, step) {
		return true
	}
	return slices.ContainsFunc(a.stream.start.Terms, func(t scev.Term) bool {
		in := p.At(t.Factors[0].Value)
		isOuterCounter := in.Op == ir.Phi && in.Type.IsInt() && p.loops.IsHeader(in.Block) &&
			p.loops.Of(in.Block).Contains(p.loop.Header)
		return isOuterCounter && t.Factors[1].Value == ir.None && t.Scale > 0 && t.Scale <= maxFields*a.size
	})
}

// guess makes the plan take some variables for constants, and check that.
func (p *plan) guess(guesses []scev.Guess) {
	p.scev.Guesses = guesses
	for _, g := range guesses {
		p.require(p.CmpInt(ir.EQ, g.Value, g.N))
		p.note("a check that a step is one element")
	}
}

// withUnitVersion returns what is left to commit for a loop whose steps may be one element, given the decision for
// any step. If both versions pay, it commits the first.
func (z *Vectorizer) withUnitVersion(loop *analysis.Loop, general *decision) *decision {
	unit := z.decideOn(loop, general.unitSteps)
	switch {
	case unit.layout == nil:
		return general
	case general.layout == nil:
		return unit
	}
	unit.commit(unit.layout)
	z.changed, z.decidedEarly = true, nil
	if unit.finishes { // all that used the loop's values now uses phis on its way out
		exit := loop.Exits(z.f, nil)[0].To
		z.users[loop.Index] = slices.Clone(z.f.Phis(exit))
	}
	// The scalar loop now starts where that version has got to, so it is planned anew.
	z.f.Blocks[loop.Latch].Hint.IsVectorized = false
	second := z.decideOn(loop, nil)
	z.f.Blocks[loop.Latch].Hint.IsVectorized = true
	second.report = unit.report
	if second.layout != nil {
		second.report.Notes = append(second.report.Notes, "a second version for any other step")
	}
	return second
}
