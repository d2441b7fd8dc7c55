package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type numbering struct {
	crossings    []crossing
	operands     int32
	length       position
	returnsTwice bool
}

// crossing is a use outside the block of the definition.
type crossing struct {
	value mach.VReg
	pos   position
	block ir.Block
}

// Frequencies are clamped, so that their sums and ratios stay finite.
const (
	minFrequency = 1e-9
	maxFrequency = 1e18
)

// orderBlocks makes a reverse postorder in which the blocks of each loop follow its header.
func (a *Allocator) orderBlocks() {
	f := a.f
	for _, b := range f.Order {
		info := &a.blocks[b]
		info.frequency = 1
		if frequency := f.Blocks[b].Frequency; frequency >= 0 {
			info.frequency = min(max(frequency, minFrequency), maxFrequency)
		}
		info.loop, info.parent, info.size = ir.NoBlock, ir.NoBlock, 1
		if h := f.Blocks[b].Loop; h == b {
			info.loop, info.parent = b, a.parentLoop(b)
		} else if h != ir.NoBlock && a.blocks[h].size != 0 && a.blocks[h].loop == h {
			info.loop = h
		}
	}
	for _, b := range slices.Backward(f.Order) {
		if outer := a.around(b); outer != ir.NoBlock {
			a.blocks[outer].size += a.blocks[b].size
		}
	}
	a.order = slices.Grow(a.order[:0], len(f.Order))[:len(f.Order)]
	top := int32(0)
	for _, b := range f.Order {
		info, cursor := &a.blocks[b], &top
		if outer := a.around(b); outer != ir.NoBlock {
			cursor = &a.blocks[outer].cursor
		}
		info.index, info.cursor = *cursor, *cursor+1
		*cursor += info.size
		a.order[info.index] = b
	}
}

// parentLoop returns the loop around that of header, from the blocks that lead into it.
func (a *Allocator) parentLoop(header ir.Block) ir.Block {
	blocks := a.f.Blocks
	for _, e := range blocks[header].Preds {
		if e.Block != header && a.blocks[e.Block].size != 0 {
			h := a.blocks[e.Block].loop
			for h != ir.NoBlock && blocks[h].Depth >= blocks[header].Depth {
				h = a.blocks[h].parent
			}
			return h
		}
	}
	return ir.NoBlock
}

// around returns the innermost loop that holds b and that b does not head.
func (a *Allocator) around(b ir.Block) ir.Block {
	if info := &a.blocks[b]; info.loop != b {
		return info.loop
	}
	return a.blocks[b].parent
}

// loopEnd returns the last position of the loop of header.
func (a *Allocator) loopEnd(header ir.Block) position {
	info := &a.blocks[header]
	return a.blocks[a.order[info.index+info.size-1]].end
}

// number gives out positions, and records each definition and use.
func (a *Allocator) number() {
	f := a.f
	for i := range f.VRegs {
		v, info := &a.values[i], &f.VRegs[i]
		class := &a.file.classes[info.Class]
		v.class, v.units, v.bank = info.Class, uint8(class.units), class.bank
		v.remat = info.Remat != nil
		v.clean = v.remat
	}
	a.crossings, a.operands, a.length, a.returnsTwice = a.crossings[:0], 0, 0, false
	for _, b := range a.order {
		if block := &f.Blocks[b]; len(block.Phis) > 0 && len(block.Preds) == 1 {
			a.copyPhis(block)
		}
	}
	for _, b := range a.order {
		a.numberBlock(b)
	}
}

// copyPhis turns the phis of a block with one predecessor into copies, so that its edge never needs code.
func (a *Allocator) copyPhis(block *mach.Block) {
	at := 0
	for at < len(block.Insts) && block.Insts[at].Op == mach.Define {
		at++
	}
	copies := a.code[:0]
	for _, phi := range block.Phis {
		if arg := phi.Args[0]; arg == 0 {
			copies = append(copies, a.f.NewInst(mach.Inst{Op: mach.Define}, phi.Def.Def()))
		} else {
			copies = append(copies, a.f.NewInst(mach.Inst{Op: mach.Copy, Pos: phi.Pos}, phi.Def.Def(), arg.Use()))
		}
	}
	block.Insts, block.Phis, a.code = slices.Insert(block.Insts, at, copies...), block.Phis[:0], copies
}

func (a *Allocator) numberBlock(b ir.Block) {
	block, info := &a.f.Blocks[b], &a.blocks[b]
	pos := a.length + 1
	info.start, info.firstAfter = pos, a.operands
	for i := range block.Phis {
		v := &a.values[block.Phis[i].Def]
		v.def, v.last, v.block, v.isPhi = pos, pos, b, true
	}
	for i, in := range block.Insts {
		pos++
		a.operands += int32(len(in.Operands))
		a.returnsTwice = a.returnsTwice || in.Traits&mach.ReturnsTwice != 0
		for _, o := range in.Operands {
			switch v := &a.values[o.VReg]; {
			case o.VReg == 0:
			case o.IsDef():
				v.def, v.last, v.block = pos, pos, b
				v.ending = i == len(block.Insts)-1
			default:
				a.noteUse(o.VReg, pos, b)
			}
		}
	}
	pos++
	info.end, a.length = pos, pos
	for _, e := range block.Succs {
		phis := a.f.Blocks[e.Block].Phis
		for i := range phis {
			if arg := phis[i].Args[e.Index]; arg != 0 {
				a.noteUse(arg, pos, b)
			}
		}
	}
}

func (a *Allocator) noteUse(r mach.VReg, pos position, b ir.Block) {
	v := &a.values[r]
	v.last = pos
	v.weight += a.blocks[b].frequency
	if v.block == b {
		v.lastInBlock = pos
	} else if v.def != 0 {
		v.useCount++
		a.crossings = append(a.crossings, crossing{r, pos, b})
	}
}
