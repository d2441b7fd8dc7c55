package compile

import (
	"slices"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt/slp"
	"github.com/weft/weft/internal/opt/vectorize"
)

// Inspection is a function that has been through the passes on IR. It is good until the call that it is handed to ends.
type Inspection struct {
	Func     *ir.Func
	Target   mach.Target
	Loops    []vectorize.LoopReport
	Straight []slp.Report

	worker *worker
}

// Inspect runs the passes on each defined function, and hands it to visit, which may refuse. Several workers may call
// that at once.
func Inspect(m *ir.Module, opts Options, visit func(*Inspection)) error {
	j, err := newJob(m, opts)
	if err != nil {
		return err
	}
	j.explain = true
	return j.each(func(w *worker) { visit(&Inspection{&w.f, w.target, w.reports, w.packs, w}) })
}

// Explanation is what the vectorizer did to a function.
type Explanation struct {
	Func     *ir.Func
	Loops    []vectorize.LoopReport
	Straight []slp.Report
}

// Explain reports on the loops of each defined function.
func Explain(m *ir.Module, opts Options) ([]Explanation, error) {
	all := make([]Explanation, len(m.Globals))
	err := Inspect(m, opts, func(in *Inspection) {
		all[in.Func.Global.ID] = Explanation{in.Func.Global.Func, in.Loops, in.Straight}
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(e Explanation) bool { return e.Func == nil }), nil
}

// Generate runs the back end, once. It changes Func, and returns the code that is emitted for it.
func (in *Inspection) Generate() (code *mach.Func) {
	in.worker.generate(func(finished *mach.Func) { code = finished })
	return code
}

// Try returns what the vectorizer would report on a copy of the function after some edits, and with a vector library
// if that is not nil. It returns nil if the copy is refused.
//
// The first edit sees the copy as the vectorizer saw the function, with the same values. The passes that lead up to
// the vectorizer run again after each edit, and the next one sees what a Try without it would have reported on.
func (in *Inspection) Try(edits []func(*ir.Func), library *veclib.Library) (loops []vectorize.LoopReport) {
	trial := *in.worker.job
	trial.NeverTile = true // a remedy is for the loop vectorizer
	at := slices.IndexFunc(pipeline, func(p Pass) bool { return p.Name == "loop-vectorize" })
	leading := slices.DeleteFunc(slices.Clone(pipeline[:at]), func(p Pass) bool { return trial.Passes&p.group == 0 })
	trial.Passes, trial.Then, trial.Trace = 0, slices.Clone(leading), nil
	for _, edit := range edits {
		trial.Then = append(append(trial.Then, Pass{run: func(w *worker) { edit(&w.f) }}), leading...)
	}
	trial.Then = append(trial.Then, pipeline[at])
	if library != nil {
		trial.Library = library
	}
	w := idleWorkers.Get().(*worker)
	refusal := ir.Catch(func() { w.run(&trial, in.Func.Global.Func, func(w *worker) { loops = w.reports }) })
	if refusal == nil {
		idleWorkers.Put(w)
	}
	return loops
}
