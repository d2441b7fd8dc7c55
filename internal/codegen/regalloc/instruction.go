package regalloc

import "github.com/weft/weft/internal/mach"

// instAssigner gives registers to the operands of one instruction after another.
//
// It needs the registers as they are before the instruction. It leaves them as they are after it, and appends to
// the code the moves and reloads that the instruction needs, and then the instruction.
type instAssigner struct {
	*walk
	choose *chooser

	// Of the current instruction, on the general path.
	reads   mach.RegSet // units that must be intact when it starts
	writes  mach.RegSet // units of its results
	touched []mach.VReg // the values that it moves or copies
}

const noResult = -1

func (a *instAssigner) reset(w *walk, choose *chooser) {
	a.walk, a.choose, a.touched = w, choose, a.touched[:0]
}

// assign takes an instruction, and for each of its operands the next use after it.
func (a *instAssigner) assign(in *mach.Inst, nextUses []position) {
	// A simple instruction has no fixed register, at most one result, and operands that are where they may be.
	simple := in.Clobbers == nil && !isPseudo(in) && !isCall(in)
	result := noResult
	for i := range in.Operands {
		o := &in.Operands[i]
		if o.VReg == 0 {
			continue
		}
		v := &a.values[o.VReg]
		v.next = nextUses[i]
		switch {
		case !o.IsDef():
			simple = simple && o.Reg == mach.NoReg && a.isUsable(v, o.Limit)
		case v.remat && a.f.VRegs[o.VReg].Remat == in:
			return // it is made where it is first needed
		default:
			simple = simple && o.Reg == mach.NoReg && o.Role == mach.Def && result == noResult
			result = i
		}
	}
	if in.Op == mach.Jump {
		a.keep(in)
		return
	}
	if simple {
		if done := a.assignSimple(in, result); done {
			return
		}
	}
	a.assignGeneral(in)
}

// isUsable reports whether v is in a register that an operand with that limit may name.
func (a *instAssigner) isUsable(v *value, limit mach.Class) bool {
	return v.reg != mach.NoReg && a.file.allows(v.class, limit, v.reg)
}

// assignSimple is the fast path that most instructions take. It reports false, and leaves the registers as they
// were, if the result cannot have one without a move.
func (a *instAssigner) assignSimple(in *mach.Inst, result int) bool {
	reg := mach.NoReg
	if result != noResult && in.Operands[result].Tie != 0 {
		reg = a.tieInPlace(in, &in.Operands[result])
		if reg == mach.NoReg {
			return false
		}
	}
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && i != result {
			o.Reg = a.values[o.VReg].reg
		}
	}
	a.releaseDying(in)
	if result == noResult {
		a.keep(in)
		return true
	}
	o := &in.Operands[result]
	v := &a.values[o.VReg]
	if reg == mach.NoReg {
		req := a.choose.requestFor(v, o.Limit)
		reg, _ = a.choose.bestFree(&req, nil)
		if reg == mach.NoReg {
			a.undoUses(in)
			return false
		}
	}
	o.Reg = reg
	a.keep(in)
	a.define(o.VReg, v, reg)
	return true
}

// tieInPlace returns the register of the operand that result is tied to, if the result may take it and has no
// better one in sight. Otherwise it returns NoReg.
func (a *instAssigner) tieInPlace(in *mach.Inst, result *mach.Operand) mach.Reg {
	v, old := &a.values[result.VReg], &a.values[in.Operands[result.Tie-1].VReg]
	if old.next != dead || old.units != v.units || !a.file.allows(v.class, result.Limit, old.reg) {
		return mach.NoReg
	}
	if v.hintGain > 0 {
		// The general path may reach the hint by exchanging the operands, or by a form without the tie.
		hint := a.choose.requestFor(v, 0).hint
		if hint != mach.NoReg && hint != old.reg && a.isFreeOrDying(hint) {
			return mach.NoReg
		}
	}
	return old.reg
}

// releaseDying frees the registers of the values whose last use this is, so that results may take them.
func (a *instAssigner) releaseDying(in *mach.Inst) {
	w := a.walk
	for i := range in.Operands {
		if v := &w.values[in.Operands[i].VReg]; v.next == dead && v.reg != mach.NoReg {
			w.regs.release(v)
		}
	}
}

// undoUses takes back what assignSimple did for the uses.
func (a *instAssigner) undoUses(in *mach.Inst) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && !o.IsDef() {
			if v := &a.values[o.VReg]; v.reg == mach.NoReg {
				a.regs.place(o.VReg, v, o.Reg)
			}
			o.Reg = mach.NoReg
		}
	}
}

// assignGeneral handles any instruction. It first decides where everything is to be, the most constrained first,
// and then gets it there in one parallel copy. So a value that is put out of its register can still be read there
// by that copy. With a in r1, b in r0 and live on, and a call that wants its argument in r0:
//
//	                r5, r0 = r0, r1
//	call f(a)  =>   call f(r0)
func (a *instAssigner) assignGeneral(in *mach.Inst) {
	a.reads, a.writes = mach.RegSet{}, mach.RegSet{}
	a.out.pos, a.out.source = a.pos, in.Pos
	if !isPseudo(in) {
		a.reshape(in)
	}
	a.claimFixed(in)
	a.claimUses(in)
	a.releaseDying(in)
	a.claimResults(in)
	if in.Clobbers != nil || isCall(in) {
		a.vacateClobbered(in)
	}
	if len(a.touched) > 0 {
		a.relocateDisplaced(in)
		a.out.flush(&a.reads)
	}
	if isPseudo(in) {
		a.expandPseudo(in)
	} else {
		a.keep(in)
	}
	for _, o := range in.Operands {
		if o.VReg != 0 && o.IsDef() {
			a.define(o.VReg, &a.values[o.VReg], o.Reg)
		}
	}
}
