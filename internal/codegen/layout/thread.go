package layout

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// thread drops the blocks that only jump, and leads their edges on.
func (p *Placer) thread() {
	f, found := p.f, false
	for _, b := range f.Order[1:] {
		block := &f.Blocks[b]
		if len(block.Insts) != 1 || block.Insts[0].Op != mach.Jump || block.Label != 0 || block.Pad != nil {
			continue
		}
		// One block of an empty cycle stays.
		if to := p.destination(block.Succs[0].Block); to != b {
			p.nodes[b].forward, found = to, true
		}
	}
	if !found {
		return
	}
	f.Order = slices.DeleteFunc(f.Order, func(b ir.Block) bool { return p.nodes[b].forward != b })
	for _, b := range f.Order {
		block := &f.Blocks[b]
		block.Preds = block.Preds[:0]
		if block.Loop != ir.NoBlock {
			block.Loop = p.destination(block.Loop)
		}
	}
	for _, b := range f.Order {
		for i, e := range f.Blocks[b].Succs {
			to := p.destination(e.Block)
			preds := &f.Blocks[to].Preds
			f.Blocks[b].Succs[i] = ir.Edge{Block: to, Index: int32(len(*preds))}
			*preds = append(*preds, ir.Edge{Block: b, Index: int32(i)})
		}
	}
}

// destination returns the first block with code that b leads to.
func (p *Placer) destination(b ir.Block) ir.Block {
	for p.nodes[b].forward != b {
		n := &p.nodes[b]
		n.forward = p.nodes[n.forward].forward
		b = n.forward
	}
	return b
}
