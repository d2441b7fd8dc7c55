package layout

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// thread leads the edges into blocks that only jump on to where those go.
func (p *Placer) thread() {
	for _, b := range p.f.Order {
		block := &p.f.Blocks[b]
		if !isEmpty(block) || p.isPinned(b) {
			continue
		}
		// One block of an empty cycle stays.
		if to := p.destination(block.Succs[0].Block); to != b {
			p.nodes[b].forward, p.isStale = to, true
		}
	}
}

// isPinned reports whether the start of a block is more than where its edges lead, so that no other can stand for it.
func (p *Placer) isPinned(b ir.Block) bool {
	block := &p.f.Blocks[b]
	return b == p.f.Order[0] || b == p.f.Frame.Prologue || block.Label != 0 || block.Pad != nil
}

// addAfter returns a new block, which relink puts after another.
func (p *Placer) addAfter(b ir.Block) ir.Block {
	id := p.f.NewBlock()
	p.nodes, p.isStale = append(p.nodes, newNode(id)), true
	p.nodes[id].added, p.nodes[b].added = p.nodes[b].added, id
	return id
}

// endInJump gives a block a jump, and its one successor.
func (p *Placer) endInJump(block *mach.Block, to ir.Block) {
	block.Insts, p.isStale = append(block.Insts, p.f.NewInst(mach.Inst{Op: mach.Jump})), true
	block.Succs, block.Chances = append(block.Succs[:0], ir.Edge{Block: to}), append(block.Chances[:0], 1)
}

// relink brings the order and the edges up to date with the blocks that have been added and forwarded.
func (p *Placer) relink() {
	if !p.isStale {
		return
	}
	f := p.f
	p.order, p.isStale = p.order[:0], false
	for _, b := range f.Order {
		for b != ir.NoBlock {
			n := &p.nodes[b]
			if n.forward == b {
				p.order = append(p.order, b)
			}
			b, n.added = n.added, ir.NoBlock
		}
	}
	f.Order = append(f.Order[:0], p.order...)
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
