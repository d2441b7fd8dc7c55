package regalloc

import "github.com/weft/weft/internal/mach"

// A displaced value has lost its register to the current instruction, and has no new place yet. No code has run
// in the meantime, so its bits are still in its origin.

// touch notes where a value is before the instruction moves it.
func (a *instAssigner) touch(r mach.VReg) *value {
	v := &a.values[r]
	if !v.touched {
		v.touched, v.origin = true, v.reg
		a.touched = append(a.touched, r)
	}
	return v
}

// displace puts a value out of its register.
func (a *instAssigner) displace(r mach.VReg) { a.regs.release(a.touch(r)) }

// vacate displaces the values in some units.
func (a *instAssigner) vacate(reg mach.Reg, units int) {
	for u := reg; u < reg+mach.Reg(units); u++ {
		if r := a.regs.owner[u]; r != 0 {
			a.displace(r)
		}
	}
}

// vacateClobbered displaces the values that the instruction would destroy.
func (a *instAssigner) vacateClobbered(in *mach.Inst) {
	for reg, r := range a.regs.all {
		v := &a.values[r]
		clobbered := in.Clobbers != nil && in.Clobbers.HasAny(reg, int(v.units))
		if clobbered || a.needsFullySaved(in, v) && a.file.source.HalfSaved.HasAny(reg, int(v.units)) {
			a.displace(r)
		}
	}
}

// needsFullySaved reports whether the instruction would spoil v in a register of which calls keep only a half.
func (a *instAssigner) needsFullySaved(in *mach.Inst, v *value) bool {
	return isCall(in) && a.file.classes[v.class].wide
}

// relocateDisplaced finds another register for each displaced value that is still live, or else spills it.
// The most used choose first, and may displace others in turn. That ends, as each choice blocks a register.
func (a *instAssigner) relocateDisplaced(in *mach.Inst) {
	blocked := a.claimed()
	if in.Clobbers != nil {
		blocked.AddAll(in.Clobbers)
	}
	for done := 0; done < len(a.touched); done++ {
		rest := a.touched[done:]
		i := a.mostUsedDisplaced(rest)
		if i < 0 {
			break
		}
		rest[0], rest[i] = rest[i], rest[0]
		a.relocate(in, rest[0], &blocked)
	}
	for _, r := range a.touched {
		a.values[r].touched = false
	}
	a.touched = a.touched[:0]
}

// mostUsedDisplaced returns the index in list of the live, displaced value of the greatest weight, or -1.
func (a *instAssigner) mostUsedDisplaced(list []mach.VReg) int {
	best, most := -1, float32(0)
	for i, r := range list {
		v := &a.values[r]
		isDisplaced := v.reg == mach.NoReg && v.origin != mach.NoReg
		if isDisplaced && v.next != dead && (best < 0 || v.weight > most) {
			best, most = i, v.weight
		}
	}
	return best
}

// relocate moves a displaced value to a register outside blocked, which it then blocks, or spills it.
func (a *instAssigner) relocate(in *mach.Inst, r mach.VReg, blocked *mach.RegSet) {
	v := &a.values[r]
	reg := a.registerAcross(in, v, blocked)
	if reg == mach.NoReg {
		a.spill(r, v, v.origin)
		return
	}
	a.vacate(reg, int(v.units))
	blocked.AddRange(reg, int(v.units))
	a.regs.place(r, v, reg)
	if reg != v.origin {
		a.out.queue(move{value: r, class: v.class, from: v.origin, to: reg})
	}
}

// evictionMargin is how many times more a value must be worth than the one whose register it moves to.
const evictionMargin = 4

// registerAcross returns a register in which v may outlive the instruction, or NoReg if a spill is cheaper.
func (a *instAssigner) registerAcross(in *mach.Inst, v *value, blocked *mach.RegSet) mach.Reg {
	if v.remat && isCall(in) {
		return mach.NoReg // making it again costs no more than the move
	}
	if a.needsFullySaved(in, v) && a.file.source.HalfBytes != 0 {
		wider := *blocked
		wider.AddAll(&a.file.source.HalfSaved)
		blocked = &wider
	}
	req := a.choose.requestForReload(v, 0)
	if reg, _ := a.choose.bestFree(&req, blocked); reg != mach.NoReg {
		// A spill on a cold path beats a save in the prologue.
		spillCost := max(req.callCost, 2*a.frequency)
		if a.choose.needsSaving(reg) && spillCost <= saveCost {
			return mach.NoReg
		}
		return reg
	}
	reg, cost := a.choose.bestVictim(&req, blocked)
	if reg != mach.NoReg && cost*evictionMargin < a.choose.evictionCost(v) {
		return reg
	}
	return mach.NoReg
}
