// Package opt holds the passes that improve scalar IR, one to a file.
//
// They take a front end's output as well as LLVM's. On the latter most find nothing to do, so each looks for its
// work in one scan before it asks for any analysis. Every pass leaves no Copy and no dead instruction.
package opt

import (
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
	taken []ir.Value // the instructions of the block that is being rebuilt
	twins []ir.Value // by value: its copy
	exits []analysis.Exit

	numbering numbering
	promotion promotion
}

// Start makes f the function that the passes work on.
func (o *Optimizer) Start(f *ir.Func, target mach.Target) {
	o.Builder, o.target, o.edition = ir.Builder{Func: f}, target, 0
}

// folding points the builder at the end of a block. It appends what does not fold.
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

// dropTerminator takes away the last instruction of b, but not its edges.
func (o *Optimizer) dropTerminator(b ir.Block) {
	insts := o.Blocks[b].Insts
	o.At(insts[len(insts)-1]).Block, o.Blocks[b].Insts = ir.NoBlock, insts[:len(insts)-1]
}

// addEdgeLike gives the phis of a block, which has just got an edge, what they take from an older one.
func (o *Optimizer) addEdgeLike(b ir.Block, older int32) {
	for _, phi := range o.Phis(b) {
		if o.Op(phi) == ir.Phi {
			o.AppendArg(phi, o.Arg(phi, int(older)))
		}
	}
}

// canSplitEdges reports whether a block may be put on the edges that leave a terminator.
func canSplitEdges(op ir.Op) bool { return op == ir.Br || op == ir.CondBr || op == ir.Switch }

// hasOneWayIn reports whether a loop is entered by a single edge, on which a block can be put.
func (o *Optimizer) hasOneWayIn(loop *analysis.Loop) bool {
	return loop.Entering != ir.NoBlock && canSplitEdges(o.Op(o.Terminator(loop.Entering)))
}

// splitWayIn puts a new block on the edge from loop.Entering to the header.
func (o *Optimizer) splitWayIn(loop *analysis.Loop) ir.Block {
	return o.SplitEdge(loop.Entering, o.edgeInto(loop))
}

// calls reports whether any of some blocks calls a function.
func (o *Optimizer) calls(blocks []ir.Block) bool {
	for _, b := range blocks {
		for _, v := range o.Blocks[b].Insts {
			if op := o.Op(v); op == ir.Call || op == ir.Invoke {
				return true
			}
		}
	}
	return false
}
