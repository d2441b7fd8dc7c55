package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// analyses is all that the passes cache. No pass declares what it keeps or drops, since that can be forgotten:
//
//   - cfg and loops last from pass to pass. They are dropped by any change of the function's edges, which the function
//     itself counts, and analyze then computes them anew.
//   - A pass that changes edges as it goes from loop to loop takes loops that do not hold one another, and calls
//     enterLoop on each.
//   - aliases lasts for one pass, which computes it first and calls leaveAliases last.
//   - work lasts for one pass too.
//   - scev lasts for the work on one loop.
type analyses struct {
	cfg     analysis.CFG
	loops   analysis.Loops
	edition ir.Edition // of the function that cfg and loops describe, or 0
	aliases analysis.Aliases
	work    analysis.Work
	scev    scev.Analysis
}

func (o *Optimizer) isAnalyzed() bool { return o.edition == o.Edition() }

// analyze makes cfg and loops current.
func (o *Optimizer) analyze() {
	if o.isAnalyzed() {
		o.CheckAnalyses()
		return
	}
	o.cfg.Compute(o.Func)
	o.loops.Compute(o.Func, &o.cfg)
	o.edition = o.Edition()
}

// Analyze returns the current dominators and loops, for a pass of another package.
func (o *Optimizer) Analyze() (*analysis.CFG, *analysis.Loops) {
	o.analyze()
	return &o.cfg, &o.loops
}

// CheckAnalyses recomputes what the next pass would take from the cache if Verify is set, and panics if it differs.
func (o *Optimizer) CheckAnalyses() {
	if o.Verify && o.isAnalyzed() {
		o.cfg.Check(o.Func)
		o.loops.Check(o.Func)
	}
}

// enterLoop starts the work on a loop, when the work on others may have added blocks since the last analyze.
func (o *Optimizer) enterLoop(loop *analysis.Loop) {
	loop.FindEntering(o.Func) // the way out of a neighbour may be the way into this loop
	if o.Verify {
		loop.Check(o.Func)
	}
}

// leaveAliases ends a pass's use of aliases.
func (o *Optimizer) leaveAliases() {
	if o.Verify {
		o.aliases.Check()
	}
}
