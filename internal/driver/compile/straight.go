package compile

import (
	"fmt"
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
		w.simplify()
		w.optimizer.PromoteSlots()
		w.optimizer.HoistInvariants() // so that the next level copies less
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
			l := &w.reports[i]
			l.Header, l.Copies = r.Source, r.Copies
			if l.Vectorized {
				note := fmt.Sprintf("rerolled from %d copies of its body, so an element is one copy", r.Copies)
				l.Notes = append(l.Notes, note)
			}
		}
	}
}

func (w *worker) vectorizeStraightCode() {
	if w.Width == 1 {
		return
	}
	result := w.pack()
	w.packs = result.Reports
	w.noteOnLoops()
	if result.Untidy {
		w.optimizer.Simplify()
		w.optimizer.SimplifyBranches()
		w.optimizer.HoistInvariants()
	}
}

// noteOnLoops adds to the report on each scalar loop what was vectorized within its iterations.
func (w *worker) noteOnLoops() {
	for _, r := range w.packs {
		i := slices.IndexFunc(w.reports, func(l vectorize.LoopReport) bool { return l.Header == r.Loop })
		if r.Vectorized && i >= 0 && !slices.Contains(w.reports[i].Notes, r.Summary()) {
			w.reports[i].Notes = append(w.reports[i].Notes, r.Summary())
		}
	}
}

// pack vectorizes the straight-line code of the optimizer's function. A loop over records is offered both as it is and
// unrolled, and the unrolled one stays if it is faster.
func (w *worker) pack() slp.Result {
	const beatsNarrow = 0.9
	o := &w.optimizer
	versions := o.UnrollRecords()
	// A copy that is being priced against a vector loop needs many lanes side by side to win.
	const fewValues = 128
	if w.isTuner && len(versions) == 0 && len(o.Insts) < fewValues {
		return slp.Result{}
	}
	force := w.ForceStraight && !w.isTuner // a price must depend on the code alone
	opts := slp.Options{Analyze: o.Analyze, Library: w.Library, Force: force, Explain: w.explain}
	result := w.packer.Run(o.Func, w.target, opts)
	for _, v := range versions {
		wide, isPacked := result.Cycles[v.Header]
		wide /= float64(v.Copies)
		narrow, hasRival := result.Cycles[v.Source]
		keeps := isPacked && (!hasRival || wide < beatsNarrow*narrow || force)
		if !keeps {
			o.Abandon(v)
		}
		result.Untidy = true
		result.Reports = slices.DeleteFunc(result.Reports, func(r slp.Report) bool { return r.Loop == v.Header && !keeps })
		for i := range result.Reports {
			if r := &result.Reports[i]; r.Loop == v.Header {
				r.Loop, r.Iterations = v.Source, v.Copies
			}
		}
	}
	return result
}
