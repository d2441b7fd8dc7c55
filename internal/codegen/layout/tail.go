package layout

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Blocks that end in the same instructions, and then go to the same places, share one copy of those.
//
//	a: x; p; q; jump c           a: x; jump t
//	b: y; p; q; jump c     =>    b: y; jump t
//	                             t: p; q; jump c
//
// A block that is left empty disappears, which gives its predecessors the same successors in turn. So the blocks are
// taken from the last to the first, and whole regions that are alike become one. Registers are allocated by now, and a
// jump changes none of them, so equal instructions do the same on every path.

const (
	// minTail is the fewest instructions that are shared, counting the one that ends the block.
	minTail = 2
	// hotShare is the part of a loop's iterations from which a block of it is not made to take one more jump.
	hotShare = 1.0 / 8
)

func (p *Placer) mergeTails() {
	f := p.f
	p.endings.reset(len(f.Order))
	for _, b := range slices.Backward(f.Order) {
		if p.mayMerge(b) {
			p.mergeTailOf(b)
		}
	}
	p.sharePads()
}

// mayMerge is false for an indirect jump, which is predicted by where it stands.
func (p *Placer) mayMerge(b ir.Block) bool {
	block := &p.f.Blocks[b]
	return len(block.Insts) > 0 && (len(block.Succs) == 0 || endsInDirectJump(block) || isInvoke(p.f, block))
}

// mergeTailOf hands as much of b as it can to the blocks that have been seen, and enters the rest in endings.
func (p *Placer) mergeTailOf(b ir.Block) {
	for p.nodes[b].forward == b && !isEmpty(&p.f.Blocks[b]) {
		entry := p.findEnding(b)
		if entry == nil {
			p.enter(b)
			return
		}
		other := entry.block
		tail, length := other, p.commonLength(b, other)
		if length < len(p.f.Blocks[other].Insts) || p.isPinned(other) {
			tail = p.splitTail(other, length)
			entry.block = tail
			p.enter(other)
		}
		p.handOver(b, tail, length)
	}
}

// reach returns how many of its last instructions a block must have in common with another.
func reach(block *mach.Block) int { return min(len(block.Insts), minTail) }

func (p *Placer) enter(b ir.Block) {
	if !isEmpty(&p.f.Blocks[b]) {
		p.endings.add(p.hashEnding(b), b)
	}
}

// findEnding returns the entry of a block that shares b's last instructions, or nil.
func (p *Placer) findEnding(b ir.Block) *ending {
	least := worthSharing(&p.f.Blocks[b])
	return p.endings.find(p.hashEnding(b), func(other ir.Block) bool {
		return p.leaveAlike(b, other) && p.commonLength(b, other) >= least && !p.areBothHot(b, other)
	})
}

// worthSharing is reach, but for a comparison and its branch, which alone are hardly longer than a jump to them.
func worthSharing(block *mach.Block) int {
	if len(block.Succs) > 1 {
		return min(len(block.Insts), minTail+1)
	}
	return reach(block)
}

// leaveAlike reports whether two blocks have the same successors and the same frame, and lie in the same loop.
func (p *Placer) leaveAlike(a, b ir.Block) bool {
	x, y := &p.f.Blocks[a], &p.f.Blocks[b]
	sameDestination := func(e, f ir.Edge) bool { return p.destination(e.Block) == p.destination(f.Block) }
	return x.Frameless == y.Frameless && x.Loop == y.Loop && slices.EqualFunc(x.Succs, y.Succs, sameDestination)
}

func (p *Placer) areBothHot(a, b ir.Block) bool {
	x, y := &p.f.Blocks[a], &p.f.Blocks[b]
	return x.Loop != ir.NoBlock && min(x.Frequency, y.Frequency) >= hotShare*p.f.Blocks[x.Loop].Frequency
}

// commonLength returns how many of their last instructions two blocks have in common.
func (p *Placer) commonLength(a, b ir.Block) (n int) {
	x, y := p.f.Blocks[a].Insts, p.f.Blocks[b].Insts
	for n < min(len(x), len(y)) && p.areSame(x[len(x)-1-n], y[len(y)-1-n]) {
		n++
	}
	return n
}

func (p *Placer) areSame(x, y *mach.Inst) bool {
	switch {
	case x.Op != y.Op || x.Traits != y.Traits || x.Traits&(mach.StaysApart|mach.ReturnsTwice) != 0:
		return false
	case x.Form != y.Form || x.Size != y.Size || x.Cond != y.Cond || x.Scale != y.Scale:
		return false
	case x.Disp != y.Disp || x.Imm != y.Imm || x.Clobbers != y.Clobbers:
		return false
	case x.Ref != y.Ref && (!namesOwnBlock(x) || !namesOwnBlock(y)):
		return false
	}
	// What a target adds around a call or a return may depend on the width of what is passed.
	passesValues := x.Traits&(mach.Calls|mach.Returns) != 0
	return slices.EqualFunc(x.Operands, y.Operands, func(a, b mach.Operand) bool {
		sameWidth := !passesValues || p.f.VRegs[a.VReg].Class == p.f.VRegs[b.VReg].Class
		return a.Reg == b.Reg && a.Role == b.Role && sameWidth
	})
}

// namesOwnBlock reports whether an instruction is a branch whose Ref is the block that it ends.
func namesOwnBlock(in *mach.Inst) bool {
	return in.Traits&mach.Branches != 0 && in.Ref.Kind == mach.BlockRef
}

// splitTail moves the last instructions of b to a new block, which it returns.
func (p *Placer) splitTail(b ir.Block, length int) ir.Block {
	id := p.addAfter(b)
	head, tail := &p.f.Blocks[b], &p.f.Blocks[id]
	tail.Insts = append(tail.Insts, head.Insts[len(head.Insts)-length:]...)
	tail.Succs, tail.Chances = append(tail.Succs, head.Succs...), append(tail.Chances, head.Chances...)
	tail.Frequency, tail.Loop, tail.Depth = head.Frequency, head.Loop, head.Depth
	tail.Frameless, tail.Continues = head.Frameless, head.Continues
	if in := last(tail); namesOwnBlock(in) {
		in.Ref.Index = uint32(id)
	}
	p.cut(b, length, id)
	return id
}

// cut replaces the last instructions of b by a jump to the block that has them.
func (p *Placer) cut(b ir.Block, length int, to ir.Block) {
	block := &p.f.Blocks[b]
	block.Insts, block.Continues = block.Insts[:len(block.Insts)-length], true
	p.endInJump(block, to)
}

// handOver has b leave its last instructions to a block that is just those.
func (p *Placer) handOver(b, to ir.Block, length int) {
	block, tail := &p.f.Blocks[b], &p.f.Blocks[to]
	if p.f.IR.Subprogram != nil {
		for i, in := range block.Insts[len(block.Insts)-length:] {
			p.blur(tail.Insts[i], in)
		}
	}
	tail.Frequency += block.Frequency
	tail.Continues = tail.Continues || block.Continues
	p.cut(b, length, to)
	if isEmpty(block) && !p.isPinned(b) {
		p.nodes[b].forward = to
	}
}

// blur leaves a debugger only what is true of an instruction on both paths, now that it stands for another too.
func (p *Placer) blur(kept, dropped *mach.Inst) {
	if p.locator == nil {
		p.locator = ir.NewLocator(p.f.IR)
	}
	x, y := p.locator.At(kept.Pos), p.locator.At(dropped.Pos)
	if x == nil || y == nil || x.Line != y.Line || x.Scope != y.Scope || x.InlinedAt != y.InlinedAt {
		kept.Pos = 0
	}
	for i := range kept.Operands {
		if o := &kept.Operands[i]; o.IsDef() && o.VReg != dropped.Operands[i].VReg {
			o.VReg = p.f.NewVReg(p.f.VRegs[o.VReg].Class) // which is no variable's value
		}
	}
}

// sharePads makes one of the landing pads that catch the same, and only jump to the same block.
func (p *Placer) sharePads() {
	f := p.f
	for _, b := range f.Order {
		block := &f.Blocks[b]
		if block.Pad == nil || !isEmpty(block) {
			continue
		}
		hash := p.hashEnding(b)
		entry := p.endings.find(hash, func(other ir.Block) bool {
			pad := f.Blocks[other].Pad
			return pad != nil && isEmpty(&f.Blocks[other]) && p.leaveAlike(b, other) && p.catchAlike(block.Pad, pad)
		})
		if entry == nil {
			p.endings.add(hash, b)
		} else {
			p.nodes[b].forward, p.isStale = entry.block, true
		}
	}
}

func (p *Placer) catchAlike(x, y *mach.Pad) bool {
	f := p.f.IR
	return f.At(x.Inst).Sub == f.At(y.Inst).Sub && slices.Equal(f.Args(x.Inst), f.Args(y.Inst))
}
