package layout

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Shrink-wrapping moves the prologue past the tests with which a function may return at once.
//
//	prologue                         if p == nil { return }
//	if p != nil {                    prologue
//	    call f(p)            =>      call f(p)
//	}                                epilogue
//	epilogue                         return
//	return
//
// The blocks that run without the frame need nothing of it, and are reached only from one another. All their ways into
// the rest lead through one new block, which gets the prologue. A short block that returns is copied if both kinds of
// block lead to it.

const (
	// maxFrameless bounds the blocks that are looked at.
	maxFrameless = 24
	// maxCopiedReturn is the most instructions of a block that is copied.
	maxCopiedReturn = 3
	// minEarlyReturns is the share of the calls that must be spared the frame.
	minEarlyReturns = 1.0 / 16
)

func (p *Placer) shrinkWrap() {
	f := p.f
	delayer, ok := f.Target.(mach.PrologueDelayer)
	if !ok || !hasPlainFrame(f) {
		return
	}
	guarded, ok := delayer.FrameRegisters(f)
	if !ok || !p.runsWithoutFrame(ir.Entry, &guarded) {
		return
	}
	p.findFrameless(&guarded)
	door := p.narrowToOneDoor()
	if door == ir.NoBlock || p.earlyReturns() < minEarlyReturns {
		for _, b := range p.frameless {
			f.Blocks[b].Frameless = false
		}
		return
	}
	p.addPrologue(door)
	for _, b := range p.frameless {
		if f.Blocks[b].Frameless && p.hasFramedPred(b) {
			p.copyReturn(b)
		}
	}
}

// hasPlainFrame reports whether a function has a frame that is worth avoiding, and that only its own blocks use.
func hasPlainFrame(f *mach.Func) bool {
	frame, saved := &f.Frame, &f.Target.Info().Registers.Saved
	isSpecial := frame.Dynamic || frame.Realigned || frame.Scratch.Kind != mach.NoRef || f.IR.RealignsStack()
	return f.IR.Sig.Conv == ir.ConvC && !isSpecial && (frame.HasCalls || frame.Used.Overlaps(saved))
}

// runsWithoutFrame reports whether a block leaves the stack and the guarded registers alone.
func (p *Placer) runsWithoutFrame(b ir.Block, guarded *mach.RegSet) bool {
	block := &p.f.Blocks[b]
	for _, in := range block.Insts {
		if in.Traits&(mach.Calls|mach.Assembles) != 0 || in.Ref.Kind == mach.SlotRef || in.Clobbers != nil {
			return false
		}
		for _, o := range in.Operands {
			if o.Role != mach.Literal && guarded.Has(o.Reg) {
				return false
			}
		}
	}
	return returns(block) || endsInDirectJump(block) // no block can be put on other edges
}

func returns(block *mach.Block) bool {
	in := last(block)
	return in != nil && in.Traits&mach.Returns != 0
}

// findFrameless marks and lists the blocks that the entry leads to before any needs the frame, the nearest first.
func (p *Placer) findFrameless(guarded *mach.RegSet) {
	blocks := p.f.Blocks
	p.frameless, blocks[ir.Entry].Frameless = append(p.frameless[:0], ir.Entry), true
	for i := 0; i < len(p.frameless); i++ {
		for _, e := range blocks[p.frameless[i]].Succs {
			isNew := !blocks[e.Block].Frameless && len(p.frameless) < maxFrameless
			if isNew && p.runsWithoutFrame(e.Block, guarded) {
				p.frameless, blocks[e.Block].Frameless = append(p.frameless, e.Block), true
			}
		}
	}
}

// narrowToOneDoor gives frameless blocks a frame, the farthest first, until the rest lead into one framed block only.
// It returns that, or NoBlock.
func (p *Placer) narrowToOneDoor() ir.Block {
	blocks := p.f.Blocks
	for blocks[ir.Entry].Frameless {
		p.spreadFrame()
		door, farthest, hasSeveral := ir.NoBlock, ir.NoBlock, false
		for _, b := range p.frameless {
			for _, e := range blocks[b].Succs {
				if blocks[b].Frameless && !blocks[e.Block].Frameless {
					hasSeveral = hasSeveral || door != ir.NoBlock && door != e.Block
					door, farthest = e.Block, b
				}
			}
		}
		if !hasSeveral {
			return door
		}
		blocks[farthest].Frameless = false
	}
	return ir.NoBlock
}

// spreadFrame gives a frame to each block that may be reached with one, unless it can be copied.
func (p *Placer) spreadFrame() {
	blocks := p.f.Blocks
	isFrameless := func(e ir.Edge) bool { return blocks[e.Block].Frameless }
	for changed := true; changed; {
		changed = false
		for _, b := range p.frameless {
			block := &blocks[b]
			if !block.Frameless || !p.hasFramedPred(b) {
				continue
			}
			isShortReturn := returns(block) && len(block.Insts) <= maxCopiedReturn
			if !isShortReturn || !slices.ContainsFunc(block.Preds, isFrameless) {
				block.Frameless, changed = false, true
			}
		}
	}
}

func (p *Placer) hasFramedPred(b ir.Block) bool {
	blocks := p.f.Blocks
	return slices.ContainsFunc(blocks[b].Preds, func(e ir.Edge) bool { return !blocks[e.Block].Frameless })
}

// earlyReturns returns how often the function returns without a frame.
func (p *Placer) earlyReturns() (runs float32) {
	for _, b := range p.frameless {
		if block := &p.f.Blocks[b]; block.Frameless && returns(block) {
			for _, e := range block.Preds {
				if from := &p.f.Blocks[e.Block]; from.Frameless {
					runs += flow(from, int(e.Index))
				}
			}
		}
	}
	return runs
}

// divertFrameless leads the edges from frameless blocks into b to a new block instead, which it returns.
func (p *Placer) divertFrameless(b ir.Block) ir.Block {
	f := p.f
	latest := ir.Entry
	for _, from := range f.Order {
		if f.Blocks[from].Frameless && from != b && !returns(&f.Blocks[from]) {
			latest = from
		}
	}
	id := p.addAfter(latest)
	for _, e := range f.Blocks[b].Preds {
		if from := &f.Blocks[e.Block]; from.Frameless {
			from.Succs[e.Index].Block = id
			f.Blocks[id].Frequency += flow(from, int(e.Index))
		}
	}
	return id
}

func (p *Placer) addPrologue(door ir.Block) {
	p.f.Frame.Prologue = p.divertFrameless(door)
	p.endInJump(&p.f.Blocks[p.f.Frame.Prologue], door)
}

// copyReturn gives the frameless predecessors of a block their own copy of it.
func (p *Placer) copyReturn(b ir.Block) {
	id := p.divertFrameless(b)
	original, clone := &p.f.Blocks[b], &p.f.Blocks[id]
	for _, in := range original.Insts {
		clone.Insts = append(clone.Insts, p.f.NewInst(*in, in.Operands...))
	}
	original.Frameless, clone.Frameless = false, true
	original.Frequency = max(original.Frequency-clone.Frequency, original.Frequency/coldRatio)
}

// groupFramed makes the blocks that have the frame follow one another, from the prologue on. Unwind tables describe
// code in the order of its addresses, and so need to tell only where the frame starts and ends.
func (p *Placer) groupFramed() {
	f := p.f
	if f.Frame.Prologue == ir.Entry {
		return
	}
	rest := f.Order[slices.IndexFunc(f.Order, func(b ir.Block) bool { return !f.Blocks[b].Frameless }):]
	p.order = append(p.order[:0], f.Frame.Prologue)
	for _, frameless := range [...]bool{false, true} {
		for _, b := range rest {
			if f.Blocks[b].Frameless == frameless && b != f.Frame.Prologue {
				p.order = append(p.order, b)
			}
		}
	}
	copy(rest, p.order)
}
