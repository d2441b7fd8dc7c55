// Package layout puts the blocks of an allocated function in their final order, and turns the edges into jumps.
//
// Edges first skip the blocks that hold no code (thread.go). The prologue moves past early returns (shrinkwrap.go), and
// blocks that end alike share their ends (tail.go). Then, from the most frequent down, each edge whose
// ends are still free becomes a fall-through, which links blocks into chains (chain.go). A loop thus loses its
// cheapest edge, and so is rotated. The chains are lined up so that a loop's hot blocks stay together and cold
// blocks come last (order.go). Frequencies steer choices only: any order is correct.
package layout

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Placer holds the memory that layout needs, for use on one function after another.
type Placer struct {
	f     *mach.Func
	nodes []node // by block
	links []link
	order []ir.Block
	stack []detour

	isStale   bool // blocks have been added or dropped since the order and the predecessors were listed
	frameless []ir.Block
	endings   endings
	locator   *ir.Locator // made on demand
}

// node is what is known of a block.
type node struct {
	forward    ir.Block // where its edges lead instead, or itself
	next, prev ir.Block // in its chain
	far        ir.Block // at either end of a chain: the other end
	sibling    ir.Block // the next block that its loop lists
	members    ir.Block // of a header: the first of its loop's own blocks that may be unplaced
	added      ir.Block // a new block that is to follow it in the order
	index      int32    // in the order
	placed     bool
}

// Effort is how much layout does.
type Effort uint8

// The efforts. Each includes those before it.
const (
	KeepOrder Effort = iota
	Reorder          // each instruction stays in its block
	Compact          // blocks may share their code, and run without the frame
)

// Run changes f.Order, and sets the alignment of loops.
func (p *Placer) Run(f *mach.Func, effort Effort) {
	if len(f.Order) == 1 {
		return
	}
	p.f, p.nodes, p.locator = f, ir.Resize(p.nodes, len(f.Blocks)), nil
	for _, b := range f.Order {
		p.nodes[b] = newNode(b)
	}
	p.thread()
	p.relink()
	// Where threads take turns on a branch, which code they share is part of its meaning.
	if effort == Compact && !f.Target.Info().BranchesDiverge {
		p.shrinkWrap()
		p.relink()
		p.mergeTails()
		p.relink()
	}
	if effort != KeepOrder {
		p.chain()
		p.lineUp()
		p.groupFramed()
		p.alignLoops()
	}
}

func newNode(b ir.Block) node {
	const none = ir.NoBlock
	return node{forward: b, next: none, prev: none, far: b, sibling: none, members: none, added: none}
}

// isEmpty reports whether a block only jumps.
func isEmpty(block *mach.Block) bool { return len(block.Insts) == 1 && block.Insts[0].Op == mach.Jump }

func endsInDirectJump(block *mach.Block) bool {
	in := last(block)
	return in != nil && (in.Op == mach.Jump || in.Traits&mach.Branches != 0)
}

// last returns the instruction that ends a block, or nil.
func last(block *mach.Block) *mach.Inst {
	if n := len(block.Insts); n > 0 {
		return block.Insts[n-1]
	}
	return nil
}

// flow returns how often a block goes to its successor i.
func flow(block *mach.Block, i int) float32 { return float32(block.Frequency * block.Chances[i]) }

// isInvoke reports whether a block ends in a call that has a landing pad.
func isInvoke(f *mach.Func, block *mach.Block) bool {
	return len(block.Succs) == 2 && f.Blocks[block.Succs[1].Block].Pad != nil
}

// A loop is aligned if it runs this often in a call, and its top is reached this much more often from below
// than through the padding.
const (
	minAlignedFrequency = 2
	minAlignedRatio     = 4
)

// alignLoops aligns the blocks that hot backward jumps lead to.
func (p *Placer) alignLoops() {
	f := p.f
	for i, b := range f.Order {
		p.nodes[b].index = int32(i)
	}
	for i, b := range f.Order {
		block := &f.Blocks[b]
		if block.Depth == 0 || block.Frequency < minAlignedFrequency {
			continue
		}
		var above, below float32
		for _, e := range block.Preds {
			switch from := int(p.nodes[e.Block].index); {
			case from == i-1:
				above += flow(&f.Blocks[e.Block], int(e.Index))
			case from >= i:
				below += flow(&f.Blocks[e.Block], int(e.Index))
			}
		}
		if below >= minAlignedRatio*above && minAlignedRatio*below >= f.Blocks[block.Loop].Frequency {
			block.Align = max(block.Align, f.Target.Info().LoopAlign)
		}
	}
}
