package layout

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// ResolveBranches replaces each Jump and each conditional branch by the jumps that the order of the blocks needs.
func ResolveBranches(f *mach.Func) {
	for i, b := range f.Order {
		next := ir.NoBlock
		if i+1 < len(f.Order) {
			next = f.Order[i+1]
		}
		block := &f.Blocks[b]
		in := last(block)
		if in == nil {
			continue
		}
		var onward ir.Block
		rest := len(block.Insts) - 1
		switch {
		case in.Op == mach.Jump:
			block.Insts, onward = block.Insts[:rest], block.Succs[0].Block
		case isInvoke(f, block):
			onward = block.Succs[0].Block
		case in.Traits&mach.Branches != 0:
			block.Insts = block.Insts[:rest]
			onward = branch(f, block, in, next)
		default:
			continue
		}
		if onward != next {
			block.Insts = f.Target.Branch(f, block.Insts, nil, true, onward)
		}
		for _, added := range block.Insts[rest:] {
			if added.Pos == 0 {
				added.Pos = in.Pos
			}
		}
	}
}

// branch appends the conditional jump of a block, and returns where it goes on to otherwise.
func branch(f *mach.Func, block *mach.Block, cond *mach.Inst, next ir.Block) ir.Block {
	taken, other, when := block.Succs[0].Block, block.Succs[1].Block, true
	if taken == other {
		return other
	}
	if taken == next || other != next && block.Chances[0] < block.Chances[1] {
		taken, other, when = other, taken, false
	}
	block.Insts = f.Target.Branch(f, block.Insts, cond, when, taken)
	return other
}

// FallOffEnd replaces each return by a jump to the end of the code, where the caller's own return will stand.
func FallOffEnd(f *mach.Func) {
	end := f.NewBlock()
	for _, b := range f.Order {
		block := &f.Blocks[b]
		if in := last(block); in != nil && in.Traits&mach.Returns != 0 {
			*in, block.Succs = mach.Inst{Op: mach.Jump, Pos: in.Pos}, append(block.Succs, ir.Edge{Block: end})
		}
	}
	f.Order = append(f.Order, end)
}
