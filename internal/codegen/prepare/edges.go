package prepare

import "github.com/weft/weft/internal/ir"

// No code can follow an Invoke or an IndirectBr in its block, so what the allocator must do on one of
// their edges goes at the start of a successor that only this edge leads to.

func (p *Preparer) isolateInvoke(b ir.Block) {
	p.isolate(b, 0)
	pad := p.Succ(b, 1)
	phis := len(p.Phis(pad))
	if len(p.Blocks[pad].Preds) == 1 && phis == 0 {
		return
	}
	landing := p.Blocks[pad].Insts[phis]
	catches := p.Args(landing)
	copies := make([]ir.Value, len(p.Blocks[pad].Preds))
	for i, edge := range p.Blocks[pad].Preds {
		own := p.SplitEdge(edge.Block, int(edge.Index))
		copies[i] = p.New(*p.At(landing), catches...)
		p.Append(own, copies[i])
	}
	p.Redefine(landing, ir.Phi, copies...)
	p.changed = true
}

// isolate makes b's successor i a block with one predecessor and no phi, and returns it.
func (p *Preparer) isolate(b ir.Block, i int) ir.Block {
	succ := p.Succ(b, i)
	if len(p.Blocks[succ].Preds) == 1 && len(p.Phis(succ)) == 0 {
		return succ
	}
	return p.SplitEdge(b, i)
}

// isolateLabels gives each label to an edge of the first IndirectBr that may go there. Any other one compares
// its address with the label, and branches directly.
func (p *Preparer) isolateLabels() {
	type claim struct {
		label uint32
		by    ir.Block
	}
	var claims map[ir.Block]claim
	for _, b := range p.order {
		jump := p.Terminator(b)
		if p.Op(jump) != ir.IndirectBr {
			continue
		}
		if claims == nil {
			claims = map[ir.Block]claim{}
		}
		p.Pos, p.changed = p.At(jump).Pos, true
		var labels []uint32
		var dests []ir.Block
		for i := len(p.Blocks[b].Succs) - 1; i >= 0; i-- {
			succ := p.Succ(b, i)
			switch earlier, claimed := claims[succ]; {
			case claimed && earlier.by != b:
				labels, dests = append(labels, earlier.label), append(dests, p.phiFree(b, i))
				p.RemoveEdge(b, i)
			case claimed || p.Blocks[succ].Label == 0:
				p.RemoveEdge(b, i)
			default:
				label := p.Blocks[succ].Label
				claims[succ], p.Blocks[succ].Label = claim{label, b}, 0
				own := p.isolate(b, i)
				p.Blocks[own].Label = label
			}
		}
		p.branchToLabels(b, labels, dests)
	}
}

func (p *Preparer) branchToLabels(b ir.Block, labels []uint32, dests []ir.Block) {
	jump := p.Terminator(b)
	address := p.Arg(jump, 0)
	if len(p.Blocks[b].Succs) == 0 {
		p.Redefine(jump, ir.Unreachable)
	}
	for i, label := range labels {
		rest := p.SplitBlock(b, len(p.Blocks[b].Insts)-1)
		p.Block = b
		known := p.Emit(ir.Inst{Op: ir.BlockAddress, Type: p.Type(address), Aux: uint64(label)})
		p.found.blockAddresses = append(p.found.blockAddresses, known)
		p.Branch(p.Cmp(ir.EQ, address, known), 0, dests[i], rest)
		b = rest
	}
}

func (p *Preparer) resolveBlockAddresses() {
	if len(p.found.blockAddresses) == 0 {
		return
	}
	p.dropUnreachable()
	blocks := map[uint32]ir.Block{}
	for _, b := range p.order {
		if label := p.Blocks[b].Label; label != 0 {
			blocks[label] = b
		}
	}
	for _, v := range p.found.blockAddresses {
		in := p.At(v)
		in.Aux = uint64(blocks[uint32(in.Aux)])
	}
}
