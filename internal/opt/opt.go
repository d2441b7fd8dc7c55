// Package opt holds the passes that improve scalar IR, one to a file.
//
// They take a front end's output as well as LLVM's. On the latter most find nothing to do, so each looks for its
// work in one scan before it asks for any analysis. Every pass leaves no Copy and no dead instruction.
// analyses.go says what they cache, and for how long.
package opt

import (
	"slices"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/simplify"
	"github.com/weft/weft/internal/mach"
)

// Optimizer optimizes one function at a time, and keeps its memory for the next.
type Optimizer struct {
	// Verify has each cached analysis computed anew and compared wherever it is relied on.
	Verify bool

	ir.Builder
	target mach.Target

	analyses
	cloner ir.Cloner
	prover analysis.Prover
	pricer region.Pricer
	taken  []ir.Value // the instructions of the block that is being rebuilt
	exits  []analysis.Exit

	numbering numbering
	promotion promotion
}

// Start makes f the function that the passes work on.
func (o *Optimizer) Start(f *ir.Func, target mach.Target) {
	o.Builder, o.target, o.edition = ir.Builder{Func: f}, target, 0
}

// folding returns a builder for the end of a block. It appends only what does not fold.
func (o *Optimizer) folding(b ir.Block) *ir.Builder {
	builder := &ir.Builder{Func: o.Func, Block: b, Pos: o.Pos}
	builder.Place = func(v ir.Value) ir.Value {
		if same := simplify.Fold(o.Func, v); same != ir.None {
			return same
		}
		o.Append(builder.Block, v)
		return v
	}
	return builder
}

// reopen takes away the terminator and the successors of b, so that it can be ended anew.
func (o *Optimizer) reopen(b ir.Block) {
	o.RemoveSuccs(b)
	insts := o.Blocks[b].Insts
	o.At(insts[len(insts)-1]).Block = ir.NoBlock
	o.Blocks[b].Insts = insts[:len(insts)-1]
}

// canSplitEdges reports whether a block may be put on the edges that leave a terminator.
func canSplitEdges(op ir.Op) bool { return op == ir.Br || op == ir.CondBr || op == ir.Switch }

// hasOneWayIn reports whether a loop is entered by a single edge, on which a block can be put.
func (o *Optimizer) hasOneWayIn(loop *analysis.Loop) bool {
	return loop.Entering != ir.NoBlock && canSplitEdges(o.Op(o.Terminator(loop.Entering)))
}

// wayIn returns which successor of loop.Entering the header is.
func (o *Optimizer) wayIn(loop *analysis.Loop) int {
	return slices.IndexFunc(o.Blocks[loop.Entering].Succs, func(e ir.Edge) bool { return e.Block == loop.Header })
}

// splitWayIn puts a new block on the edge from loop.Entering to the header.
func (o *Optimizer) splitWayIn(loop *analysis.Loop) ir.Block {
	return o.SplitEdge(loop.Entering, o.wayIn(loop))
}

// isPlainLoop reports whether a loop is small and innermost, with one way in and back, and without calls.
// A loop that the vectorizer made or left behind is not: it has its shape already.
func (o *Optimizer) isPlainLoop(loop *analysis.Loop) bool {
	if !loop.Innermost || loop.Latch == ir.NoBlock || !o.hasOneWayIn(loop) {
		return false
	}
	return !o.Blocks[loop.Latch].Hint.IsVectorized && len(loop.Blocks) <= maxHoistBlocks && !o.calls(loop.Blocks)
}

// calls reports whether any of some blocks calls a function.
func (o *Optimizer) calls(blocks []ir.Block) bool {
	for _, b := range blocks {
		for _, v := range o.Blocks[b].Insts {
			if o.Op(v).IsOneOf(ir.Call, ir.Invoke) {
				return true
			}
		}
	}
	return false
}

// lowestBit returns the greatest power of two that divides n, which is the alignment of that offset.
func lowestBit(n int64) int64 { return n & -n }

func abs(n int64) int64 { return max(n, -n) }
