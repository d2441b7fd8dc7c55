package compile

import (
	"github.com/weft/weft/internal/codegen"
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object/emit"
	"github.com/weft/weft/internal/opt"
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

// pipeline is the passes on IR, in order. The back end follows.
var pipeline = [...]struct {
	name  string
	group Passes
	run   func(w *worker)
}{
	{"inline", ScalarPasses, func(w *worker) { w.optimizer.Inline() }},
	{"promote-slots", ScalarPasses, func(w *worker) { w.optimizer.PromoteSlots() }},
	{"simplify", ScalarPasses, (*worker).simplify},
	{"rotate-loops", ScalarPasses, (*worker).rotate},
	{"unroll-tiny", ScalarPasses, func(w *worker) { w.straighten(tinyLoop) }},
	{"hoist", ScalarPasses, func(w *worker) { w.optimizer.HoistInvariants() }},
	{"forward-neighbours", ScalarPasses, func(w *worker) { w.optimizer.ForwardStores(1) }},
	{"loop-vectorize", VectorPasses, (*worker).vectorize},
	{"unroll-short", TuningPasses, func(w *worker) { w.straighten(shortLoop) }},
	{"forward-stores", TuningPasses, func(w *worker) { w.optimizer.ForwardStores(shortReach) }},
	{"reduce-strength", TuningPasses, func(w *worker) { w.optimizer.ReduceStrength() }},
	{"unroll", TuningPasses, func(w *worker) { w.optimizer.UnrollLoops() }},
}

// worker holds the memory of every pass, so a function costs few allocations once it is warm.
type worker struct {
	*job
	f       ir.Func
	target  mach.Target
	reports []vectorize.LoopReport

	optimizer  opt.Optimizer
	sketcher   opt.Optimizer // works on the loops that the vectorizer prices
	vectorizer vectorize.Vectorizer
	backend    codegen.Context
	emitter    emit.Emitter
}

func (w *worker) run(j *job, body *ir.Func, finish func(w *worker)) {
	w.job, w.target, w.reports = j, j.targets.For(&body.Header), nil
	w.f.CopyFrom(body)
	w.optimizer.Start(&w.f, w.target)
	for _, pass := range pipeline {
		if j.Passes&pass.group != 0 {
			start := j.Trace.start()
			pass.run(w)
			j.Trace.finish(pass.name, start, &w.f, true)
		}
	}
	finish(w)
}

func (w *worker) simplify() {
	const rounds = 3
	for range rounds {
		if w.optimizer.Simplify(); !w.optimizer.SimplifyBranches() {
			return
		}
	}
}

func (w *worker) rotate() {
	if w.optimizer.RotateLoops() {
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

func (w *worker) straighten(most uint64) {
	if w.optimizer.UnrollFully(most) {
		w.simplify()
		w.optimizer.PromoteSlots()
		w.optimizer.HoistInvariants()
	}
}

func (w *worker) vectorize() {
	opts := vectorize.Options{Width: w.Width, Interleave: w.Interleave, Library: w.Library, Explain: w.explain}
	opts.Tidy = func(loop *ir.Func, t mach.Target) {
		w.sketcher.Start(loop, t)
		w.sketcher.ReduceStrength()
	}
	if w.reports = w.vectorizer.Run(&w.f, w.target, opts); w.vectorizer.Changed() {
		w.optimizer.Start(&w.f, w.target)
		w.optimizer.Simplify()
		w.optimizer.SimplifyBranches()
		w.optimizer.HoistInvariants()
	}
}

// The names under which a Trace sees the back end.
const (
	codegenPass = "codegen"
	emitPass    = "emit"
)

func (w *worker) generate(write func(*mach.Func)) {
	start := w.Trace.start()
	code := w.backend.Compile(&w.f, w.target, lower.Options{Optimize: w.Optimize, Library: w.Library})
	w.Trace.finish(codegenPass, start, &w.f, false)
	start = w.Trace.start()
	write(code)
	w.Trace.finish(emitPass, start, &w.f, false)
}
