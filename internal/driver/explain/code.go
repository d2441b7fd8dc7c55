package explain

import (
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/opt/vectorize"
)

// addCode runs the back end, and gives each loop the main one of those that are emitted for it.
func (e *explainer) addCode(loops []Loop) {
	var cfg analysis.CFG
	var optimized analysis.Loops
	cfg.Compute(e.Func)
	optimized.Compute(e.Func, &cfg)
	nests := make([][]ir.Block, len(loops))
	for i := range e.Loops {
		if main := mainLoop(e.Func, &optimized, &e.Loops[i]); main != nil {
			nests[i] = headersOf(&optimized, main, e.Loops[i].Vectorized)
		}
	}
	code := e.Generate() // in which blocks keep their numbers
	for i := range loops {
		// The code of these is part of that around them.
		if r := e.Loops[i].Reason; r != vectorize.InsideVectorLoop && r != vectorize.InsideTiles {
			loops[i].Code = e.list(code, nests[i])
		}
	}
}

// mainLoop returns the loop that does most of the work of a reported one, or nil if none is left.
func mainLoop(f *ir.Func, loops *analysis.Loops, r *vectorize.LoopReport) *analysis.Loop {
	if r.Vectorized {
		return firstVectorLoop(f, loops, r)
	}
	if int(r.Header) >= len(f.Blocks) || !loops.IsHeader(r.Header) {
		return nil
	}
	// An unrolled copy is newer than the report, and leads to the loop by a block that is new too.
	own := loops.Of(r.Header)
	if own.Entering < r.EndBlock || !own.Innermost {
		return own
	}
	for _, edge := range f.Blocks[own.Entering].Preds {
		ahead := loops.Of(edge.Block)
		if ahead != nil && ahead.Header >= r.EndBlock && !ahead.Contains(r.Header) {
			return ahead
		}
	}
	return own
}

// firstVectorLoop finds the main stage, which is written before the tails. A search has a loop of one lane ahead of it,
// and may have a loop over pages around it, which carries no vector.
func firstVectorLoop(f *ir.Func, loops *analysis.Loops, r *vectorize.LoopReport) *analysis.Loop {
	isVector := func(v ir.Value) bool {
		t := f.Type(v)
		return t.IsVector() && (t.Lanes() > 1 || t.IsScalable())
	}
	hasVectors := func(v ir.Value) bool { return isVector(v) || slices.ContainsFunc(f.Args(v), isVector) }
	for b := r.FirstBlock; b < r.EndBlock; b++ {
		loop := loops.Of(b)
		if loop == nil || loop.Header < r.FirstBlock || !slices.ContainsFunc(f.Blocks[b].Insts, hasVectors) {
			continue
		}
		isNest := r.HasInnerLoops
		if isNest && loop.Innermost {
			loop = loop.Parent
		}
		if loop != nil && loop.Header >= r.FirstBlock && loop.Innermost != isNest {
			return loop
		}
	}
	return nil
}

// headersOf returns the header of a loop, and if it is a vector loop then those of the loops inside it.
func headersOf(loops *analysis.Loops, loop *analysis.Loop, isVector bool) []ir.Block {
	if !isVector {
		return []ir.Block{loop.Header}
	}
	return slices.DeleteFunc(slices.Clone(loop.Blocks), func(b ir.Block) bool { return !loops.IsHeader(b) })
}

// list prices the loops with some headers, of which the first holds the others.
func (e *explainer) list(code *mach.Func, headers []ir.Block) *Code {
	listing := &Code{Instructions: []Instruction{}, Units: []Unit{}}
	estimator, shares := estimate.Estimator{WorkingSet: e.opts.WorkingSet}, map[*mach.Inst]estimate.Share{}
	for i, header := range headers {
		cost := estimator.Loop(code, header)
		breakdown := estimator.Breakdown()
		for _, share := range breakdown.Shares {
			shares[share.Inst] = share
		}
		if i > 0 {
			continue
		}
		listing.Cycles, listing.Bottleneck = Rounded(cost.Cycles), cost.Bottleneck(e.Target.Info().Model)
		for _, unit := range breakdown.Units {
			listing.Units = append(listing.Units, Unit{unit.Name, Rounded(unit.Cycles)})
		}
	}
	for _, b := range code.Order {
		block, label := &code.Blocks[b], price.Label(code, b)
		if !slices.Contains(headers, block.Loop) {
			continue
		}
		for _, in := range block.Insts {
			if in.Op < mach.FirstOpcode {
				continue
			}
			share := shares[in]
			listing.Instructions = append(listing.Instructions, Instruction{
				Label: label, Text: price.Spell(code, in), Inner: block.Loop != headers[0], Source: e.place(in.Pos),
				Cycles: Rounded(share.Cycles), Throughput: Rounded(share.Throughput), Latency: share.Latency,
			})
			label = ""
		}
	}
	return listing
}
