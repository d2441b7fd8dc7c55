// Package vectorize turns loops into vector loops.
//
//	                                 if the checks pass {
//	for i := 0; i < n; i++ {             for ; i+32 <= n; i += 32 { four vectors of 8 }   // the main stage
//		y[i] += a * x[i]       =>        for ; i+8 <= n; i += 8 { one vector of 8 }       // the tail
//	}                                }
//	                                 for ; i < n; i++ { y[i] += a * x[i] }                // the scalar loop
//
// It first makes a plan, which changes nothing that runs. The plan restates one iteration as straight scalar code
// in no block, its body (body.go). Branches become masks (flatten.go), each value that crosses iterations gets a kind
// (carried.go), each access a pattern (pattern.go), and arithmetic the narrowest lanes that do (narrow.go). The
// dependences through memory limit the lanes (dependence.go), or become checks at run time (overlap.go).
//
// One routine widens the body to any shape (widen.go). The choice (choose.go) widens it into a scratch function at
// several shapes (shape.go), has each compiled (price.go), adds the tail that suits the trip count (tail.go), and
// compares the cycles with those of the scalar loop. tuning.go has every number that it uses beside the prices.
//
// The chosen code runs in stages (stage.go) ahead of the scalar loop, which stays (commit.go). That loop takes over
// when a check fails, when the stages leave iterations undone, and to make any early exit.
package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
	"github.com/weft/weft/internal/mach"
)

// Vectorizer vectorizes one function at a time, and keeps its memory for the next.
//
// It analyzes the function once, before it changes any loop. Vector code adds blocks only on the edges into and out
// of its own loop, so what was found about the inside of the loops that follow stays true. The exceptions are the
// block that a loop is entered from (see plan), and the objects of addresses (see findObjects).
type Vectorizer struct {
	f       *ir.Func
	target  mach.Target
	opts    Options
	changed bool

	cfg             analysis.CFG
	loops           analysis.Loops
	aliases         analysis.Aliases
	work            analysis.Work
	scev, innerScev scev.Analysis
	users           [][]ir.Value // by Loop.Index: the instructions outside it that use its values
	objects         []ir.Value   // by load or store of a loop: the object that it accesses
	restated        []ir.Value   // by value of a loop: what stands for it in the plan
	numbering       ir.Table     // the values made so far, so that none is made twice
	pricer          region.Pricer
	unitSteps       []scev.Guess // what the last plan could have guessed; see noticeStep
	decidedEarly    *decision    // for an inner loop, while the one around it was weighed
}

// The largest width and interleave count.
const (
	MaxWidth      = 256
	MaxInterleave = 16
)

// Options steer the vectorizer.
type Options struct {
	// Width and Interleave override the prices, but never legality. 0 leaves the choice free, and a Width of 1
	// keeps every loop scalar.
	Width, Interleave int
	Library           *veclib.Library
	// Tune, if it is not nil, does to a scalar loop what later passes will, so that it is priced as emitted.
	// With packs set, that includes vectorizing its straight-line code.
	Tune func(f *ir.Func, target mach.Target, packs bool)
	// Trips is the count to assume for loops whose own is not constant. With 0 they are taken to be long.
	Trips int
	// WorkingSet is the bytes of data that loops are priced for. With 0 they fit the first cache.
	WorkingSet int64
	// HasVersions says that the function has a nest in two forms, of which one runs. No loop is then taken to be minor.
	HasVersions bool
	// Portable keeps the result defined by LLVM's rules, and not only on the target: nothing is read beyond an object.
	Portable bool
	// Verify has what is known of each loop computed anew and compared, before the loop is planned.
	Verify bool
	// Explain asks for reports.
	Explain bool
}

// Run vectorizes the loops of f, which has no Copy. With Options.Explain it returns a report on each loop,
// outer ones first.
func (z *Vectorizer) Run(f *ir.Func, target mach.Target, opts Options) (reports []LoopReport) {
	z.f, z.target, z.opts, z.changed, z.decidedEarly = f, target, opts, false, nil
	if len(f.Blocks) == 1 || opts.Width == 1 && !opts.Explain {
		return nil
	}
	z.pricer.AssumeWorkingSet(opts.WorkingSet)
	if hasCandidates := z.analyze(); !hasCandidates {
		return nil
	}
	var lastVectorized *analysis.Loop
	for i := range z.loops.All {
		loop := &z.loops.All[i]
		d := &decision{report: z.newReport(loop)}
		if lastVectorized != nil && loop.Parent == lastVectorized {
			d.report.Reason = InsideVectorLoop
		} else {
			d = z.decide(loop)
		}
		firstBlock := ir.Block(len(f.Blocks))
		if len(d.unitSteps) > 0 {
			d = z.withUnitVersion(loop, d)
		}
		if d.layout != nil {
			d.commit(d.layout)
			lastVectorized, z.changed, z.decidedEarly = loop, true, nil
		}
		if opts.Explain {
			z.locate(loop, firstBlock, &d.report)
			reports = append(reports, d.report)
		}
	}
	if z.changed {
		f.Sweep()
	}
	return reports
}

// analyze reports false, and stops early, if no loop is worth a closer look.
func (z *Vectorizer) analyze() (hasCandidates bool) {
	z.cfg.Compute(z.f)
	z.loops.Compute(z.f, &z.cfg)
	isCandidate := func(loop analysis.Loop) bool { return z.opts.Explain || z.screen(&loop) == nil }
	if !slices.ContainsFunc(z.loops.All, isCandidate) {
		return false
	}
	z.aliases.Compute(z.f)
	z.work.Compute(z.f, &z.cfg, &z.loops)
	z.findUsers()
	z.findObjects()
	z.restated = ir.Resize(z.restated, len(z.f.Insts))
	return true
}

// Changed reports whether the last Run changed its function, which then needs the optimizer's clean-up.
func (z *Vectorizer) Changed() bool { return z.changed }

// findUsers lists, for each loop that could be vectorized, the instructions after it that use its values.
func (z *Vectorizer) findUsers() {
	z.users = ir.Resize(z.users, len(z.loops.All))
	for _, b := range z.cfg.Order {
		for _, user := range z.f.Blocks[b].Insts {
			for _, arg := range z.f.Args(user) {
				z.recordUse(user, b, arg)
			}
		}
	}
}

// recordUse adds an instruction of block b to the users of the loops that define its operand, and that b is outside.
func (z *Vectorizer) recordUse(user ir.Value, b ir.Block, operand ir.Value) {
	const levels = 2 // only an innermost loop and the one around it can be vectorized
	loop := z.loops.Of(z.f.At(operand).Block)
	for range levels {
		if loop == nil || loop.Contains(b) {
			return
		}
		users := z.users[loop.Index]
		if len(users) == 0 || users[len(users)-1] != user {
			z.users[loop.Index] = append(users, user)
		}
		loop = loop.Parent
	}
}

// findObjects traces each access in a loop to its object while the function is as the alias analysis knows it.
// A pointer that a vectorized loop has advanced comes out of a new phi, which would seem to be an object of its own.
func (z *Vectorizer) findObjects() {
	f := z.f
	z.objects = ir.Resize(z.objects, len(f.Insts))
	for _, b := range z.cfg.Order {
		if z.loops.Of(b) == nil {
			continue
		}
		for _, v := range f.Blocks[b].Insts {
			if f.Op(v).IsOneOf(ir.Load, ir.Store) {
				z.objects[v] = analysis.Locate(f, v).Object
			}
		}
	}
}
