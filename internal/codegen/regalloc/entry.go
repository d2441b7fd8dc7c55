package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// entrance is the state of choosing what is in registers where a block starts.
type entrance struct {
	candidates []candidate // a marked value's is at its scratch, or that is negative
	crowding   [maxBanks][]float32
	callCrowd  [maxBanks][]float32
}

// candidate is a value that may start a block in a register.
type candidate struct {
	value     mach.VReg
	reg       mach.Reg // where the hottest edge that has it in a register has it
	dirty     bool
	admitted  bool
	wantsKept bool
	hottest   float32 // the frequency of that edge
	present   float32 // the frequency of the edges that have it in a register
	gain      float32
}

// enter sets up the registers for the start of b.
func (a *Allocator) enter(b ir.Block) {
	block, info, mark := &a.f.Blocks[b], a.block, a.newMark()
	for _, in := range a.liveInto(b) {
		v := &a.values[in.value]
		v.mark, v.next, v.clean, v.scratch = mark, in.next, true, -1
	}
	switch len(block.Preds) {
	case 0:
		return
	case 1:
		for _, p := range a.state(a.blocks[block.Preds[0].Block].exit) {
			if v := &a.values[p.value]; v.mark == mark {
				v.clean = p.clean
				a.place(p.value, v, p.reg)
			}
		}
		return
	}
	total := a.poll(block, mark)
	if info.loop == b {
		info.entryRate = total
		a.enterLoop(b)
	} else {
		a.enterMerge(total)
	}
	for i := range block.Phis {
		if v := &a.values[block.Phis[i].Def]; v.reg == mach.NoReg {
			v.clean = true
		} else {
			reg := v.reg
			a.release(v)
			a.define(block.Phis[i].Def, v, reg)
		}
	}
	info.entry = a.saveState()
}

// poll makes a candidate of each phi, and of each live value that some finished predecessor has in a register.
// It returns the frequency of the edges from those.
func (a *Allocator) poll(block *mach.Block, mark int32) (total float32) {
	a.candidates = a.candidates[:0]
	for i := range block.Phis {
		v := &a.values[block.Phis[i].Def]
		v.next = a.phiNext[block.Phis[i].Def]
		a.candidates = append(a.candidates, candidate{value: block.Phis[i].Def, dirty: true})
	}
	for i, e := range block.Preds {
		pred := &a.blocks[e.Block]
		if pred.start == 0 || pred.index >= a.block.index {
			continue
		}
		frequency := max(pred.frequency*chance(&a.f.Blocks[e.Block], int(e.Index)), minFrequency)
		total += frequency
		exit := a.state(pred.exit)
		for _, p := range exit {
			v := &a.values[p.value]
			if v.reg = p.reg; v.mark != mark {
				continue
			}
			if v.scratch < 0 {
				v.scratch = int32(len(a.candidates))
				a.candidates = append(a.candidates, candidate{value: p.value})
			}
			c := &a.candidates[v.scratch]
			c.dirty = c.dirty || !p.clean
			c.vote(p.reg, frequency)
		}
		for j := range block.Phis {
			arg := block.Phis[j].Args[i]
			if v := &a.values[arg]; v.reg != mach.NoReg || v.remat || arg == 0 {
				a.candidates[j].vote(v.reg, frequency)
			}
		}
		for _, p := range exit {
			a.values[p.value].reg = mach.NoReg
		}
	}
	return total
}

func (c *candidate) vote(reg mach.Reg, frequency float32) {
	c.present += frequency
	if reg != mach.NoReg && frequency > c.hottest {
		c.reg, c.hottest = reg, frequency
	}
}

// enterMerge keeps in registers what most of the ways into the block have there, where the hottest has it.
func (a *Allocator) enterMerge(total float32) {
	for i := range a.candidates {
		c := &a.candidates[i]
		v := &a.values[c.value]
		soon := v.next != liveOut && v.next != a.block.end
		c.admitted = v.next != dead && !v.pinned && (c.present > total/2 || soon && (c.present > total/4 || v.def == a.pos))
		c.gain = c.hottest
	}
	a.seat(false)
}

// seat gives registers to the admitted candidates: first to those that can stay where they are.
func (a *Allocator) seat(loop bool) {
	for _, phis := range [...]bool{false, true} {
		for i := range a.candidates {
			if c := &a.candidates[i]; c.admitted && (a.values[c.value].def == a.pos) == phis {
				a.seatInPlace(c, loop)
			}
		}
	}
	for i := range a.candidates {
		if c := &a.candidates[i]; c.admitted && a.values[c.value].reg == mach.NoReg {
			a.seatElsewhere(c, loop)
		}
	}
}

func (a *Allocator) seatInPlace(c *candidate, loop bool) {
	v := &a.values[c.value]
	class, reg := &a.file.classes[v.class], c.reg
	if v.def == a.pos && v.pull > c.hottest && !loop {
		// A phi that feeds another is better off in that one's register.
		if w := a.wishOf(v, 0); class.firsts.Has(w.hint) && a.isFree(w.hint, class.units) && v.goal != 0 {
			reg = w.hint
		}
	}
	if !class.firsts.Has(reg) || loop && (c.wantsKept && !class.kept.Has(reg) || v.avoid>>(reg%64)&1 != 0) {
		return
	}
	if a.isFree(reg, class.units) {
		a.seatAt(c, v, reg)
	} else if rival := &a.values[a.owner[reg]]; !loop && class.units == 1 && rival.def != a.pos && a.candidates[rival.scratch].hottest < c.hottest {
		a.release(rival)
		a.seatAt(c, v, reg)
	}
}

func (a *Allocator) seatElsewhere(c *candidate, loop bool) {
	v := &a.values[c.value]
	w := a.wishOf(v, 0)
	if loop {
		w.exposure = 0
		if c.wantsKept {
			w.exposure = max(c.gain, 2*saveCost)
		}
		if v.def != a.pos || w.hint == mach.NoReg {
			w.hint = c.reg
		}
		w.pull = a.block.entryRate
	}
	reg, _ := a.pickFree(&w, nil)
	if reg == mach.NoReg && v.def == a.pos {
		var loss float32
		if reg, loss = a.pickVictim(&w, &mach.RegSet{}); reg == mach.NoReg || loss >= a.worth(v) {
			return
		}
		for _, r := range a.owner[reg:][:v.units] {
			if victim := &a.values[r]; victim.reg != mach.NoReg {
				a.release(victim)
			}
		}
	}
	if reg != mach.NoReg {
		a.seatAt(c, v, reg)
	}
}

func (a *Allocator) seatAt(c *candidate, v *value, reg mach.Reg) {
	v.clean = !c.dirty
	a.place(c.value, v, reg)
	a.f.Frame.Used.AddRange(reg, int(v.units))
}
