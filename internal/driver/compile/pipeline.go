package compile

import (
	"slices"

	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object/emit"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/opt/nest"
	"github.com/weft/weft/internal/opt/slp"
	"github.com/weft/weft/internal/opt/vectorize"
)

// Passes is a set of groups of passes.
type Passes uint8

// The groups.
const (
	ScalarPasses Passes = 1 << iota
	VectorPasses
	TuningPasses // those that shape loops for the machine, and leave them harder to analyze

	AllPasses = ScalarPasses | VectorPasses | TuningPasses
)

// Pass is a transformation of IR. It takes any valid function, so it can run alone.
type Pass struct {
	Name  string
	group Passes
	run   func(w *worker)
}

// pipeline is the passes on IR, in order. The back end follows.
var pipeline = append([]Pass{
	{"inline", ScalarPasses, func(w *worker) { w.optimizer.Inline() }},
	{"promote-slots", ScalarPasses, func(w *worker) { w.optimizer.PromoteSlots() }},
	{"simplify", ScalarPasses, (*worker).simplify},
	{"remove-checks", ScalarPasses, (*worker).removeChecks},
	{"merge-accesses", ScalarPasses, (*worker).mergeAccesses},
	{"rotate-loops", ScalarPasses, (*worker).rotate},
	{"count-ranges", ScalarPasses, func(w *worker) { w.optimizer.CountInclusiveRanges() }},
	{"unroll-tiny", ScalarPasses, func(w *worker) { w.unrollFully(tinyLoop) }},
	{"unroll-lanes", VectorPasses, (*worker).unrollLanes},
	{"hoist", ScalarPasses, func(w *worker) { w.optimizer.HoistInvariants() }},
	{"reroll", VectorPasses, (*worker).reroll},
	{"forward-neighbours", ScalarPasses, func(w *worker) { w.optimizer.ForwardStores(1) }},
	{"tile-nests", VectorPasses, (*worker).tileNests},
	{"loop-vectorize", VectorPasses, (*worker).vectorize},
}, tuning...)

// tuning is the passes after the vectorizer. It runs them on a copy of a loop too, to price that as emitted.
var tuning = []Pass{
	{"unroll-short", TuningPasses, func(w *worker) { w.unrollFully(shortLoop) }},
	{"forward-stores", TuningPasses, func(w *worker) { w.optimizer.ForwardStores(shortReach) }},
	{"slp-vectorize", VectorPasses, (*worker).vectorizeStraightCode},
	{"reduce-strength", TuningPasses, func(w *worker) { w.optimizer.ReduceStrength() }},
	{"unfuse-sums", TuningPasses, func(w *worker) { w.optimizer.UnfuseCarriedSums() }},
	{"unroll", TuningPasses, func(w *worker) { w.optimizer.UnrollLoops() }},
}

// PassNamed returns the pass on IR of a name.
func PassNamed(name string) (Pass, bool) {
	i := slices.IndexFunc(pipeline, func(p Pass) bool { return p.Name == name })
	if i < 0 {
		return Pass{}, false
	}
	return pipeline[i], true
}

// worker holds the memory of every pass, so a function costs few allocations once it is warm.
type worker struct {
	*job
	f        ir.Func
	target   mach.Target
	reports  []vectorize.LoopReport
	rerolled []opt.Version
	packs    []slp.Report

	optimizer  opt.Optimizer
	tuner      *worker // works on the loops that the vectorizer prices
	tiler      nest.Tiler
	isTuner    bool
	vectorizer vectorize.Vectorizer
	packer     slp.Vectorizer
	backend    codegen.Context
	emitter    emit.Emitter
}

func (w *worker) run(j *job, body *ir.Func, finish func(w *worker)) {
	w.job, w.target, w.reports = j, j.targets.For(&body.Header), nil
	w.rerolled, w.packs = nil, nil
	w.f.CopyFrom(body)
	if j.FramePointer {
		w.f.Sig = new(*body.Sig)
		w.f.Sig.Attrs |= ir.KeepFramePointer
	}
	w.tiler.Reset()
	w.optimizer.Start(&w.f, w.target)
	w.optimizer.Verify = j.Trace != nil && j.Trace.Verify
	for _, pass := range pipeline {
		if j.Passes&pass.group != 0 {
			w.runPass(pass)
		}
	}
	for _, pass := range j.Then {
		w.runPass(pass)
	}
	if j.Polls != nil {
		w.runPass(insertPolls)
	}
	finish(w)
}

var insertPolls = Pass{Name: "insert-polls", run: func(w *worker) { w.Polls.Instrument(&w.optimizer, w.Optimize) }}

func (w *worker) runPass(pass Pass) {
	start := w.Trace.start()
	pass.run(w)
	w.Trace.finishPass(pass.Name, start, &w.f)
	w.optimizer.CheckAnalyses()
}

// simplify alternates between instructions and branches, since each may give the other work.
func (w *worker) simplify() {
	const rounds = 3
	for range rounds {
		w.optimizer.Simplify()
		changed := w.optimizer.SimplifyBranches()
		if !changed {
			return
		}
	}
}

func (w *worker) removeChecks() {
	changed := w.optimizer.RemoveImpliedChecks()
	if changed {
		w.simplify()
	}
}

func (w *worker) mergeAccesses() {
	changed := w.optimizer.MergeAccesses()
	if changed {
		w.simplify()
	}
}

func (w *worker) rotate() {
	changed := w.optimizer.RotateLoops()
	if changed {
		w.simplify()
	}
}

// The most iterations of a loop that is unrolled fully. A tiny one goes before the vectorizer, which can then take
// the loop around it, and a short one if the vectorizer has left it.
const (
	tinyLoop  = 3
	shortLoop = 16
)

// shortReach is the most iterations that a stored value is kept in registers for. Before the vectorizer it is one,
// which turns a sum through memory into a scan.
const shortReach = 4

func (w *worker) unrollFully(most uint64) {
	changed := w.optimizer.UnrollFully(most)
	if changed {
		w.simplify()
		w.optimizer.PromoteSlots()
		w.optimizer.HoistInvariants()
	}
}

func (w *worker) vectorOptions() vectorize.Options {
	opts := vectorize.Options{Width: w.Width, Interleave: w.Interleave, Library: w.Library, Explain: w.explain}
	opts.Portable, opts.Trips, opts.WorkingSet = w.Portable, w.Trips, w.WorkingSet
	opts.Tune, opts.Verify = w.tune, w.optimizer.Verify
	return opts
}

// tileNests leaves its clean-up to vectorize, so that the blocks keep the numbers that its reports have.
func (w *worker) tileNests() {
	if w.NeverTile || !w.optimizer.HasPlainNest() {
		return
	}
	opts := nest.Options{Options: w.vectorOptions(), Always: w.AlwaysTile, Pauses: w.Pauses}
	for _, r := range w.rerolled {
		opts.Reserved = append(opts.Reserved, r.Header, r.Source)
	}
	w.tiler.Run(&w.f, w.target, opts)
}

func (w *worker) vectorize() {
	if cfg, _ := w.optimizer.Analyze(); !cfg.HasLoops() && !w.tiler.Changed() {
		return
	}
	opts := w.vectorOptions()
	opts.HasVersions = w.tiler.Changed()
	w.reports = w.vectorizer.Run(&w.f, w.target, opts)
	w.settleRerolled()
	w.reports = w.tiler.Explain(w.reports)
	if w.vectorizer.Changed() || w.tiler.Changed() || len(w.rerolled) > 0 {
		w.optimizer.Simplify()
		w.optimizer.SimplifyBranches()
		w.optimizer.HoistInvariants()
	}
}

// tune runs the passes after the vectorizer on a loop that it is pricing.
func (w *worker) tune(loop *ir.Func, target mach.Target, packs bool) {
	if w.tuner == nil {
		w.tuner = &worker{isTuner: true}
	}
	w.tuner.job, w.tuner.target = w.job, target
	w.tuner.optimizer.Start(loop, target)
	for _, pass := range tuning {
		if packs || pass.group != VectorPasses {
			pass.run(w.tuner)
		}
	}
}

// generate runs the back end, and hands its code to write.
func (w *worker) generate(write func(*mach.Func)) {
	start := w.Trace.start()
	w.backend.Watch = w.Trace.stageWatcher()
	code := w.backend.Compile(&w.f, w.target, lower.Options{Optimize: w.Optimize, Library: w.Library, Budget: w.budget})
	w.Trace.count(codegenPass, start)

	start = w.Trace.start()
	write(code)
	w.Trace.count(emitPass, start)
	if w.Trace != nil {
		w.Trace.list(emitPass, code.Dump)
	}
}
