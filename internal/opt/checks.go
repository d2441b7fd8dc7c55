package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// RemoveImpliedChecks takes away each bounds check, nil test and the like that the tests before it imply.
// It reports whether there was one.
//
//	check(7 < len(b))            check(7 < len(b))
//	check(3 < len(b))     =>     x := b[3]
//	x := b[3]
func (o *Optimizer) RemoveImpliedChecks() bool {
	type decision struct {
		branch  ir.Value
		outcome bool
	}
	var decisions []decision
	for b := range ir.Block(len(o.Blocks)) {
		if !o.endsInCheck(b) {
			continue
		}
		if !o.isAnalyzed() {
			o.analyze()
		}
		if outcome, known := o.prover.Decide(o.Func, &o.cfg, b); known {
			decisions = append(decisions, decision{o.Terminator(b), outcome})
		}
	}
	// A check that always passes still tells the later ones something, so none is removed until all are decided.
	for _, d := range decisions {
		constant := o.Bool(d.outcome)
		o.SetArg(d.branch, 0, constant)
	}
	if len(decisions) > 0 {
		o.SimplifyBranches()
	}
	return len(decisions) > 0
}

// endsInCheck reports whether b branches on a condition that is expected to go one way. A proof takes time,
// and other branches seldom have one.
func (o *Optimizer) endsInCheck(b ir.Block) bool {
	branch := o.Terminator(b)
	if o.Op(branch) != ir.CondBr {
		return false
	}
	neverReturns := func(e ir.Edge) bool { return o.Op(o.Terminator(e.Block)) == ir.Unreachable }
	return o.At(branch).Chance() != 0 || slices.ContainsFunc(o.Blocks[b].Succs, neverReturns)
}
