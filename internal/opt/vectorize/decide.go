package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// decide plans a loop and prices its forms. It changes nothing that runs.
func (z *Vectorizer) decide(loop *analysis.Loop) *decision {
	if d := z.decidedEarly; d != nil && d.report.Header == loop.Header {
		return d
	}
	return z.decideOn(loop, nil)
}

// decideOn is decide for a version of the loop that takes some variables for constants.
func (z *Vectorizer) decideOn(loop *analysis.Loop, guesses []scev.Guess) *decision {
	z.unitSteps = nil
	p, stop := z.plan(loop, guesses)
	d := &decision{report: z.newReport(loop), unitSteps: z.unitSteps}
	if stop != nil {
		z.diagnose(loop, stop, &d.report)
		return d
	}
	spared, isAmple := z.weighInnerLoops(p)
	if isAmple {
		d.report.Reason = InnerLoopsAreBetter
		return d
	}
	d.chooser = p.newChooser()
	d.spared = spared
	d.layout, d.report.Reason = d.choose()
	if d.layout != nil {
		d.report.Vectorized, d.report.Shape = true, d.layout.main
	}
	if z.opts.Explain {
		d.describe(&d.report, d.layout)
	}
	if d.layout == nil && p.heldBack != nil { // that says more than the price of going round it
		z.diagnose(loop, p.heldBack, &d.report)
	}
	return d
}

func (z *Vectorizer) newReport(loop *analysis.Loop) LoopReport {
	return LoopReport{Header: loop.Header, Pos: z.f.Blocks[loop.Header].Pos, Depth: loop.Depth, Shape: scalarShape}
}

// weighInnerLoops prices the other way to vectorize a nest: its inner loops, each by itself. It returns the cycles that
// this would spare an iteration of the outer loop, unless it is so ample a gain that the outer loop need not be priced.
func (z *Vectorizer) weighInnerLoops(outer *plan) (spared float64, isAmple bool) {
	decisions := make([]*decision, len(outer.inners))
	inVectors := make([]float64, len(outer.inners))
	isAmple = len(outer.inners) > 0
	for i, inner := range outer.inners {
		d := z.decide(inner.Loop)
		decisions[i] = d
		if d.layout == nil {
			isAmple = false
			continue
		}
		inVectors[i] = d.cyclesFor(d.layout, inner.trips-d.lastIteration())
		// A short loop may be unrolled fully, and then the scalar loop that stays behind is no measure.
		isLong := inner.trips >= 2*d.layout.main.Width*d.layout.main.Interleave || d.Op(d.total) != ir.Const
		// What lies far apart for the inner loop may lie side by side for the outer one.
		isStrided := slices.ContainsFunc(d.accesses, func(a *access) bool { return a.pattern == strided })
		isAmple = isAmple && isLong && !isStrided && ample*inVectors[i] <= d.leftover.forRuns(z.model(), inner.trips)
	}
	// The first inner loop is the next to be considered. The plans of the others may not outlive its vector code.
	if len(decisions) > 0 {
		z.decidedEarly = decisions[0]
	}
	for i, d := range decisions {
		if d.layout != nil && !isAmple {
			inScalars := d.rivalPrice().perElement() * float64(outer.inners[i].trips)
			spared += max(0, inScalars-inVectors[i])
		}
	}
	return spared, isAmple
}
