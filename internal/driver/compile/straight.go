package compile

import (
	"slices"

	"github.com/weft/weft/internal/opt/slp"
	"github.com/weft/weft/internal/opt/vectorize"
)

// This file has the passes for work that lies side by side within one iteration.

// unrollLanes goes outward through a nest, since a loop that is unrolled leaves the next one innermost.
func (w *worker) unrollLanes() {
	const levels = 3
	if w.Width == 1 {
		return
	}
	for range levels {
		changed := w.optimizer.UnrollLanes(shortLoop)
		if !changed {
			return
		}
		w.tidyUnrolled()
	}
}

func (w *worker) reroll() {
	if w.Width != 1 {
		w.rerolled = w.optimizer.RerollLoops()
	}
}

// settleRerolled keeps the rerolled loops that were vectorized. Each has one report, which stands for its source too.
func (w *worker) settleRerolled() {
	for _, r := range w.rerolled {
		if !w.f.Blocks[r.Header].Hint.IsVectorized {
			w.optimizer.Abandon(r)
		}
	}
	if len(w.reports) == 0 {
		return
	}
	for _, r := range w.rerolled {
		w.reports = slices.DeleteFunc(w.reports, func(l vectorize.LoopReport) bool { return l.Header == r.Source })
		if i := slices.IndexFunc(w.reports, func(l vectorize.LoopReport) bool { return l.Header == r.Header }); i >= 0 {
			w.reports[i].Copies = r.Copies
		}
	}
}

func (w *worker) vectorizeStraightCode() {
	if w.Width == 1 {
		return
	}
	result := w.pack()
	w.packs = result.Reports
	if result.Untidy {
		w.optimizer.Simplify()
		w.optimizer.SimplifyBranches()
		w.optimizer.HoistInvariants()
	}
}

// pack vectorizes the straight-line code of the optimizer's function. A loop over records is offered both as it is and
// unrolled, and the unrolled one stays if it is faster.
func (w *worker) pack() slp.Result {
	const beatsNarrow = 0.9
	o := &w.optimizer
	versions := o.UnrollRecords()
	if w.isTuner && len(versions) == 0 { // only loops over records have been seen to beat the loop vectorizer
		return slp.Result{}
	}
	opts := slp.Options{Analyze: o.Analyze, Library: w.Library, Force: w.ForceStraight, Explain: w.explain}
	result := w.packer.Run(o.Func, w.target, opts)
	for _, v := range versions {
		wide, isPacked := result.Cycles[v.Header]
		wide /= float64(v.Copies)
		narrow, hasRival := result.Cycles[v.Source]
		keeps := isPacked && (!hasRival || wide < beatsNarrow*narrow || w.ForceStraight)
		if !keeps {
			o.Abandon(v)
		}
		result.Untidy = true
		result.Reports = slices.DeleteFunc(result.Reports, func(r slp.Report) bool { return r.Block == v.Header && !keeps })
		for i := range result.Reports {
			if r := &result.Reports[i]; r.Block == v.Header {
				r.Iterations = v.Copies
			}
		}
	}
	return result
}
