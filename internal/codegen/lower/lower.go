// Package lower takes a function from IR to machine instructions over virtual registers:
// prepare, idioms, legalize, hoist, select.
package lower

import (
	"github.com/weft/weft/internal/codegen/legalize"
	"github.com/weft/weft/internal/codegen/prepare"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// Options qualify a run.
type Options = legalize.Options

// Lowerer holds the memory that Run reuses. Its zero value is ready for use.
type Lowerer struct {
	preparer    prepare.Preparer
	legalizer   legalize.Legalizer
	selection   mach.Selection
	cfg         analysis.CFG
	loops       analysis.Loops
	frequencies analysis.Frequencies
	hoistTo     []ir.Block
}

// Run rewrites f for the target and selects it into out. Blocks keep their numbers. It refuses with ir.Refuse.
func (l *Lowerer) Run(f *ir.Func, t mach.Target, opts Options, out *mach.Func) {
	if !t.Info().FloatEnvironment.Exists {
		dropConstraints(f)
	}
	if adapter, ok := t.(mach.Adapter); ok {
		adapter.Adapt(f, opts.Optimize)
	}
	f.ErasePointers()
	l.preparer.Run(f, t, opts.Optimize, opts.Library, opts.Budget)
	l.analyze(f)

	firstMade := ir.Value(len(f.Insts))
	l.legalizer.Run(f, t, &l.cfg, opts)
	l.findHomes(f, opts.Optimize)
	if opts.Optimize && l.cfg.HasLoops() {
		l.hoist(f, firstMade)
	}
	if linearizer, ok := t.(mach.Linearizer); ok {
		linearizer.Linearize(f)
		l.analyze(f)
		l.findHomes(f, opts.Optimize)
	}

	out.Reset(f, t)
	l.copyBlocks(f, out)
	l.selection.Optimize = opts.Optimize
	l.selection.Run(out, l.hoistTo)
}

// dropConstraints makes constrained operations ordinary ones. Where a program can neither change the rounding mode
// nor read the exception flags, it cannot tell them apart.
func dropConstraints(f *ir.Func) {
	for i := range f.Insts {
		if in := &f.Insts[i]; in.Op == ir.Constrained {
			*in = in.Unconstrained()
			in.Flags = 0
		}
	}
}

func (l *Lowerer) analyze(f *ir.Func) {
	l.cfg.Compute(f)
	l.loops.Compute(f, &l.cfg)
	l.frequencies.Compute(f, &l.cfg, &l.loops)
}

func (l *Lowerer) copyBlocks(f *ir.Func, out *mach.Func) {
	for range f.Blocks {
		out.NewBlock()
	}
	out.Order = append(out.Order, l.cfg.Order...)
	for _, b := range out.Order {
		from, to := &f.Blocks[b], &out.Blocks[b]
		to.Succs, to.Preds = append(to.Succs, from.Succs...), append(to.Preds, from.Preds...)
		to.Frequency, to.Label = l.frequencies.Of(b), from.Label
		for i := range from.Succs {
			to.Chances = append(to.Chances, l.frequencies.Chance(b, i))
		}
		if loop := l.loops.Of(b); loop != nil {
			to.Loop, to.Depth = loop.Header, int32(loop.Depth)
		}
		if first := from.Insts[len(f.Phis(b))]; f.Op(first) == ir.LandingPad {
			to.Pad = &mach.Pad{Inst: first}
		}
	}
}
