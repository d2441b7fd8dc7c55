package price

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Emitted prices the blocks of finished code, in their final order. Within each, the instructions that sourceOf maps
// to one position are priced together.
func (p *Pricer) Emitted(code *mach.Func, sourceOf func(ir.Pos) ir.Pos) (blocks []Block) {
	p.code, p.steps = code, nil
	for _, b := range code.Order {
		var order []ir.Pos
		p.charged = map[ir.Pos][]*mach.Inst{}
		for _, in := range code.Blocks[b].Insts {
			if in.Op < mach.FirstOpcode {
				continue
			}
			pos := sourceOf(in.Pos)
			if pos != 0 && p.charged[pos] == nil {
				order = append(order, pos)
			}
			p.charged[pos] = append(p.charged[pos], in)
		}
		if len(p.charged) == 0 && !isJumpedTo(code, b) {
			continue
		}
		cost := p.estimator.Block(code, b)
		block := Block{Label: Label(code, b), Cycles: cost.Cycles, Latency: cost.Latency}
		block.Bottleneck, block.Overhead = cost.Bottleneck(code.Target.Info().Model), p.instruction(0).Machine
		for _, pos := range order {
			block.Instructions = append(block.Instructions, p.instruction(pos))
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// isJumpedTo reports whether an instruction names a block.
func isJumpedTo(code *mach.Func, b ir.Block) bool {
	names := func(in *mach.Inst) bool { return in.Ref.Kind == mach.BlockRef && in.Ref.Index == uint32(b) }
	return slices.ContainsFunc(code.Blocks[b].Preds, func(e ir.Edge) bool {
		return slices.ContainsFunc(code.Blocks[e.Block].Insts, names)
	})
}

// Label returns the name by which Spell refers to a block.
func Label(code *mach.Func, b ir.Block) string {
	return string(namer{code}.AppendRef(nil, mach.Ref{Kind: mach.BlockRef, Index: uint32(b)}))
}
