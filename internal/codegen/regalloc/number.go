package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// numberer lines the blocks up, gives out positions, and records each definition and use.
//
// It needs SSA code whose Order is a reverse postorder. It leaves function.order, its part of each value and
// blockInfo, and a numbering. It changes the code in one way: blocks with one predecessor lose their phis.
type numberer struct {
	function
	result numbering
	copies []*mach.Inst
}

// numbering is what the numberer finds out about the function as a whole.
type numbering struct {
	remoteUses   []remoteUse // by position
	operands     int32       // of all instructions
	length       position    // the last one
	returnsTwice bool        // some call does
}

// remoteUse is a use outside the block of the definition.
type remoteUse struct {
	value mach.VReg
	pos   position
	block ir.Block
}

// Frequencies are clamped, so that their sums and ratios stay finite.
const (
	minFrequency = 1e-9
	maxFrequency = 1e18
)

func (n *numberer) run(fn *function) *numbering {
	fn.order = withLength(n.order, len(fn.f.Order))
	n.function, n.result = *fn, numbering{remoteUses: n.result.remoteUses[:0]}
	n.findLoops()
	n.orderBlocks()
	n.weighSize()
	n.describeValues()
	for _, b := range n.order {
		if block := &n.f.Blocks[b]; len(block.Phis) > 0 && len(block.Preds) == 1 {
			n.phisToCopies(block)
		}
	}
	for _, b := range n.order {
		n.numberBlock(b)
	}
	return &n.result
}

// findLoops records each block's frequency and loop, and each loop's parent and size.
func (n *numberer) findLoops() {
	for _, b := range n.f.Order {
		block, info := &n.f.Blocks[b], &n.blocks[b]
		info.frequency = 1
		if block.Frequency >= 0 { // and so is a number
			info.frequency = min(max(block.Frequency, minFrequency), maxFrequency)
		}
		info.loop, info.parent, info.size = ir.NoBlock, ir.NoBlock, 1
		switch header := block.Loop; {
		case header == b:
			info.loop, info.parent = b, n.parentLoop(b)
		case header != ir.NoBlock && n.isSeen(header) && n.blocks[header].loop == header:
			// A header that comes later, or is none, would break the order. Such a loop is ignored.
			info.loop = header
		}
	}
	for _, b := range slices.Backward(n.f.Order) {
		if outer := n.loopAround(b); outer != ir.NoBlock {
			n.blocks[outer].size += n.blocks[b].size
		}
	}
}

// sizeWeight is the frequency that code counts as having however seldom it runs, since it takes room in the caches.
// Without it, a function of many branches would spill around each of its calls rather than save one register.
const sizeWeight = 0.3

// weighSize raises the frequencies that are below the entry's. The blocks of a loop rise as much as the way into it,
// so that what is rare within the loop stays so.
func (n *numberer) weighSize() {
	factor := float32(1) // of the outermost loop at hand
	for _, b := range n.order {
		info := &n.blocks[b]
		switch {
		case info.loop == ir.NoBlock:
			info.frequency = withSizeWeight(info.frequency)
			continue
		case info.loop == b && info.parent == ir.NoBlock:
			entries := n.entriesOf(b)
			factor = withSizeWeight(entries) / entries
		}
		info.frequency = min(max(info.frequency*factor, sizeWeight), maxFrequency)
	}
}

func withSizeWeight(frequency float32) float32 {
	return max(frequency, sizeWeight+float32((1-sizeWeight)*frequency))
}

// entriesOf returns how often an outermost loop is entered, by the frequencies that the function came with.
func (n *numberer) entriesOf(header ir.Block) float32 {
	entries := float32(minFrequency)
	for _, e := range n.f.Blocks[header].Preds {
		if from := &n.f.Blocks[e.Block]; n.blocks[e.Block].index < n.blocks[header].index && from.Frequency > 0 {
			entries += float32(from.Frequency * chance(from, int(e.Index)))
		}
	}
	return min(entries, maxFrequency)
}

// isSeen reports whether findLoops has come to b.
func (n *numberer) isSeen(b ir.Block) bool { return n.blocks[b].size != 0 }

// parentLoop returns the loop around that of header, from the blocks that lead into it.
func (n *numberer) parentLoop(header ir.Block) ir.Block {
	blocks := n.f.Blocks
	for _, e := range blocks[header].Preds {
		if e.Block == header || !n.isSeen(e.Block) {
			continue
		}
		// The predecessor may be in loops that end before this one begins.
		outer := n.blocks[e.Block].loop
		for outer != ir.NoBlock && blocks[outer].Depth >= blocks[header].Depth {
			outer = n.blocks[outer].parent
		}
		return outer
	}
	return ir.NoBlock
}

// loopAround returns the innermost loop that holds b and that b does not head.
func (n *numberer) loopAround(b ir.Block) ir.Block {
	if info := &n.blocks[b]; info.loop != b {
		return info.loop
	}
	return n.blocks[b].parent
}

// orderBlocks makes a reverse postorder in which the blocks of each loop follow its header, so that a loop is one
// range of positions. Each header sets aside room for its whole loop.
//
//	header exit body  =>  header body exit
func (n *numberer) orderBlocks() {
	nextOutsideLoops := int32(0)
	for _, b := range n.f.Order {
		info, next := &n.blocks[b], &nextOutsideLoops
		if outer := n.loopAround(b); outer != ir.NoBlock {
			next = &n.blocks[outer].nextIndex
		}
		info.index, info.nextIndex = *next, *next+1
		*next += info.size
		n.order[info.index] = b
	}
}

func (n *numberer) describeValues() {
	for i := range n.f.VRegs {
		v, info := &n.values[i], &n.f.VRegs[i]
		class := &n.file.classes[info.Class]
		v.class, v.units, v.bank = info.Class, uint8(class.units), class.bank
		v.remat = info.Remat != nil
		v.clean = v.remat
	}
}

// phisToCopies rewrites the phis of a block with one predecessor, so that its edge never needs code.
//
//	x = phi [a]          x = Copy a
//	y = phi [undef]  =>  y = Define
//
// The copies may run one after another, since no argument is a phi of the same block.
func (n *numberer) phisToCopies(block *mach.Block) {
	n.copies = n.copies[:0]
	for _, phi := range block.Phis {
		if arg := phi.Args[0]; arg == 0 {
			n.copies = append(n.copies, n.f.NewInst(mach.Inst{Op: mach.Define}, phi.Def.Def()))
		} else {
			n.copies = append(n.copies, n.f.NewInst(mach.Inst{Op: mach.Copy, Pos: phi.Pos}, phi.Def.Def(), arg.Use()))
		}
	}
	// What arrives in registers, as at a landing pad, is claimed before a copy can overwrite it.
	at := 0
	for at < len(block.Insts) && block.Insts[at].Op == mach.Define {
		at++
	}
	block.Insts, block.Phis = slices.Insert(block.Insts, at, n.copies...), block.Phis[:0]
}

func (n *numberer) numberBlock(b ir.Block) {
	block, info, all := &n.f.Blocks[b], &n.blocks[b], &n.result
	pos := all.length + 1
	info.start, info.firstOperand = pos, all.operands
	for i := range block.Phis {
		v := &n.values[block.Phis[i].Def]
		v.def, v.last, v.block, v.isPhi = pos, pos, b, true
	}
	for i, in := range block.Insts {
		pos++
		all.operands += int32(len(in.Operands))
		all.returnsTwice = all.returnsTwice || in.Traits&mach.ReturnsTwice != 0
		for _, o := range in.Operands {
			switch v := &n.values[o.VReg]; {
			case o.VReg == 0:
			case o.IsDef():
				v.def, v.last, v.block = pos, pos, b
				v.byTerminator = i == len(block.Insts)-1
			default:
				n.noteUse(o.VReg, pos, b)
			}
		}
	}
	pos++
	info.end, all.length = pos, pos
	for _, e := range block.Succs {
		phis := n.f.Blocks[e.Block].Phis
		for i := range phis {
			if arg := phis[i].Args[e.Index]; arg != 0 {
				n.noteUse(arg, pos, b)
			}
		}
	}
}

func (n *numberer) noteUse(r mach.VReg, pos position, b ir.Block) {
	v := &n.values[r]
	v.last = pos
	v.weight += n.blocks[b].frequency
	if v.block == b {
		v.lastInBlock = pos
	} else if v.def != 0 { // a constant that only phis use may stand in no block, and is then never live
		v.useCount++
		n.result.remoteUses = append(n.result.remoteUses, remoteUse{r, pos, b})
	}
}
