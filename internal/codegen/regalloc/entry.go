package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// planner chooses what is in which register where a block starts. Any choice is correct, since the resolver later
// makes every edge meet it. A good one leaves the hot edges nothing to do.
//
// It needs empty registers, and the final states of the blocks that come earlier in the order. It leaves the
// registers set up, next and clean right for every live value, and blockInfo.entry.
type planner struct {
	*walk
	choose     *chooser
	candidates []candidate // the scratch of a live value is its index here, or noCandidate; a loop reorders them
	shortage   shortage
}

const noCandidate = -1

// candidate is a value that may start a block in a register.
type candidate struct {
	value          mach.VReg
	reg            mach.Reg // where the hottest edge that has it in a register has it
	dirty          bool     // on some edge; a phi always is
	admitted       bool     // it is to get a register
	wantsPreserved bool     // one that outlives the loop's calls
	hottest        float32  // the frequency of the edge that gave reg
	present        float32  // the frequency of the edges that have it in a register
	gain           float32  // at a loop's header: what a register saves it
}

func (p *planner) reset(w *walk, choose *chooser) { p.walk, p.choose = w, choose }

// isOwnPhi reports whether v is a phi of the block being entered.
func (p *planner) isOwnPhi(v *value) bool { return v.def == p.pos }

// enter sets up the registers for the start of b.
func (p *planner) enter(b ir.Block) {
	block, isLive := &p.f.Blocks[b], p.marks.fresh()
	for _, in := range p.live.liveInto(b) {
		v := &p.values[in.value]
		v.mark, v.next, v.scratch = isLive, in.next, noCandidate
		v.clean = true // unless it gets a register
	}
	switch len(block.Preds) {
	case 0:
	case 1:
		p.continueFrom(block.Preds[0].Block, isLive)
	default:
		arrivals := p.gatherCandidates(block, isLive)
		if p.block.loop == b {
			p.block.entryRate = arrivals
			p.planLoop(b)
		} else {
			p.planMerge(arrivals)
		}
		p.definePhis(block)
		p.block.entry = p.saveState()
	}
}

// continueFrom leaves the live values where the only predecessor has them.
func (p *planner) continueFrom(pred ir.Block, isLive int32) {
	for _, at := range p.states.at(p.blocks[pred].exit) {
		if v := &p.values[at.value]; v.mark == isLive {
			v.clean = at.clean
			p.regs.place(at.value, v, at.reg)
		}
	}
}

func (p *planner) definePhis(block *mach.Block) {
	for i := range block.Phis {
		r := block.Phis[i].Def
		v := &p.values[r]
		if v.reg == mach.NoReg {
			v.clean = true // the edges write its slot
			continue
		}
		reg := v.reg
		p.regs.release(v) // define places it again
		p.define(r, v, reg)
	}
}

// gatherCandidates makes a candidate of each phi, in order, and then of each live value that some finished
// predecessor has in a register. It returns the frequency of the edges from those predecessors.
func (p *planner) gatherCandidates(block *mach.Block, isLive int32) (arrivals float32) {
	p.candidates = p.candidates[:0]
	for i := range block.Phis {
		r := block.Phis[i].Def
		p.values[r].next = p.values[r].phiNext
		p.candidates = append(p.candidates, candidate{value: r, dirty: true})
	}
	for i, e := range block.Preds {
		if pred := &p.blocks[e.Block]; pred.inOrder() && pred.index < p.block.index {
			frequency := max(p.edgeFrequency(e), minFrequency)
			arrivals += frequency
			p.countEdge(block, i, frequency, isLive)
		}
	}
	return arrivals
}

// countEdge tells the candidates where the block's predecessor i leaves them.
func (p *planner) countEdge(block *mach.Block, i int, frequency float32, isLive int32) {
	exit := p.states.at(p.blocks[block.Preds[i].Block].exit)
	for _, at := range exit {
		v := &p.values[at.value]
		v.reg = at.reg // only for the phis below to look up
		if v.mark != isLive {
			continue
		}
		if v.scratch == noCandidate {
			v.scratch = int32(len(p.candidates))
			p.candidates = append(p.candidates, candidate{value: at.value})
		}
		c := &p.candidates[v.scratch]
		c.dirty = c.dirty || !at.clean
		c.arrivesIn(at.reg, frequency)
	}
	for j := range block.Phis {
		r := block.Phis[j].Args[i]
		// A constant or an undefined value is at hand in any register.
		if arg := &p.values[r]; arg.reg != mach.NoReg || arg.remat || r == 0 {
			p.candidates[j].arrivesIn(arg.reg, frequency)
		}
	}
	for _, at := range exit {
		p.values[at.value].reg = mach.NoReg
	}
}

func (c *candidate) arrivesIn(reg mach.Reg, frequency float32) {
	c.present += frequency
	if reg != mach.NoReg && frequency > c.hottest {
		c.reg, c.hottest = reg, frequency
	}
}

// planMerge keeps in registers what most of the ways into the block have there, where the hottest has it.
// The bar is lower for a value that the block itself uses, as that must be loaded anyway.
func (p *planner) planMerge(arrivals float32) {
	for i := range p.candidates {
		c := &p.candidates[i]
		v := &p.values[c.value]
		if v.next == dead || v.untracked {
			continue
		}
		usedHere := v.next != liveOut && v.next != p.block.end
		mostlyPresent, oftenPresent := c.present > arrivals/2, c.present > arrivals/4
		c.admitted = mostlyPresent || usedHere && (oftenPresent || p.isOwnPhi(v))
	}
	p.placeAdmitted(false)
}

// placeAdmitted gives registers to the admitted candidates, first to those that can stay where they arrive.
// Phis come after the other values, since an argument that stays live has the better claim to its register.
func (p *planner) placeAdmitted(isLoop bool) {
	for _, phis := range [...]bool{false, true} {
		for i := range p.candidates {
			c := &p.candidates[i]
			switch v := &p.values[c.value]; {
			case !c.admitted || p.isOwnPhi(v) != phis:
			case isLoop:
				p.tryStayingInLoop(c, v)
			default:
				p.tryStayingAtMerge(c, v)
			}
		}
	}
	for i := range p.candidates {
		c := &p.candidates[i]
		if v := &p.values[c.value]; c.admitted && v.reg == mach.NoReg {
			req := p.choose.requestFor(v, 0)
			if isLoop {
				p.adjustForLoop(&req, c, v)
			}
			p.placeElsewhere(c, v, &req)
		}
	}
}

// tryStayingAtMerge places a candidate where it arrives, unless a hotter edge brings another value there.
func (p *planner) tryStayingAtMerge(c *candidate, v *value) {
	class, reg := &p.file.classes[v.class], c.reg
	if p.isOwnPhi(v) && v.hintGain > c.hottest {
		// A phi that feeds another is better off in that one's register.
		hint := p.choose.requestFor(v, 0).hint
		if v.partner != 0 && class.firsts.Has(hint) && p.regs.isFree(hint, class.units) {
			reg = hint
		}
	}
	if !class.firsts.Has(reg) {
		return
	}
	if p.regs.isFree(reg, class.units) {
		p.placeAt(c, v, reg)
		return
	}
	rival := &p.values[p.regs.owner[reg]]
	if class.units == 1 && !p.isOwnPhi(rival) && p.candidates[rival.scratch].hottest < c.hottest {
		p.regs.release(rival)
		p.placeAt(c, v, reg)
	}
}

// placeElsewhere gives a candidate a free register. Failing that, a phi may evict values that are worth less, and
// any other value starts the block in its slot.
func (p *planner) placeElsewhere(c *candidate, v *value, req *request) {
	if reg, _ := p.choose.bestFree(req, nil); reg != mach.NoReg {
		p.placeAt(c, v, reg)
		return
	}
	if !p.isOwnPhi(v) {
		return
	}
	reg, cost := p.choose.bestVictim(req, &mach.RegSet{})
	if reg == mach.NoReg || cost >= p.choose.evictionCost(v) {
		return
	}
	for _, r := range p.regs.owner[reg:][:v.units] {
		if victim := &p.values[r]; victim.reg != mach.NoReg {
			p.regs.release(victim)
		}
	}
	p.placeAt(c, v, reg)
}

func (p *planner) placeAt(c *candidate, v *value, reg mach.Reg) {
	v.clean = !c.dirty
	p.regs.place(c.value, v, reg)
	p.f.Frame.Used.AddRange(reg, int(v.units))
}
