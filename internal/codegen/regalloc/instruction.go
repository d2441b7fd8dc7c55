package regalloc

import (
	"math/bits"

	"github.com/weft/weft/internal/mach"
)

// allocate gives registers to the operands of an instruction, and emits it after the moves that it needs.
func (a *Allocator) allocate(in *mach.Inst, after []position) {
	plain, result := in.Clobbers == nil && in.Op >= mach.FirstOpcode && in.Traits&mach.Calls == 0, -1
	for i := range in.Operands {
		o := &in.Operands[i]
		if o.VReg == 0 {
			continue
		}
		v := &a.values[o.VReg]
		v.next = after[i]
		switch {
		case !o.IsDef():
			plain = plain && o.Reg == mach.NoReg && v.reg != mach.NoReg && a.file.allows(v.class, o.Limit, v.reg)
		case v.remat && a.f.VRegs[o.VReg].Remat == in:
			return
		default:
			plain = plain && o.Reg == mach.NoReg && o.Role == mach.Def && result < 0
			result = i
		}
	}
	if in.Op == mach.Jump {
		a.code = append(a.code, in)
	} else if !plain || !a.allocatePlain(in, result) {
		a.allocateAny(in)
	}
}

// allocatePlain handles most instructions: those whose operands are where they may be, and whose one result,
// if any, finds a register without a move. It reports false, with no change, for any other.
func (a *Allocator) allocatePlain(in *mach.Inst, result int) bool {
	reg := mach.NoReg
	if result >= 0 && in.Operands[result].Tie != 0 {
		o := &in.Operands[result]
		v, old := &a.values[o.VReg], &a.values[in.Operands[o.Tie-1].VReg]
		if reg = old.reg; old.next != dead || old.units != v.units || !a.file.allows(v.class, o.Limit, reg) {
			return false
		}
		if v.pull > 0 && a.strayed(v, reg) {
			return false
		}
	}
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && i != result {
			o.Reg = a.values[o.VReg].reg
		}
	}
	a.releaseDying(in)
	if result < 0 {
		a.code = append(a.code, in)
		return true
	}
	o := &in.Operands[result]
	v := &a.values[o.VReg]
	if reg == mach.NoReg {
		w := a.wishOf(v, o.Limit)
		if reg, _ = a.pickFree(&w, nil); reg == mach.NoReg {
			a.undoUses(in)
			return false
		}
	}
	o.Reg = reg
	a.code = append(a.code, in)
	a.define(o.VReg, v, reg)
	return true
}

// strayed reports whether v is wanted in a register other than reg that it can have.
func (a *Allocator) strayed(v *value, reg mach.Reg) bool {
	w := a.wishOf(v, 0)
	return w.hint != mach.NoReg && w.hint != reg && a.values[a.owner[w.hint]].next == dead
}

func (a *Allocator) releaseDying(in *mach.Inst) {
	for i := range in.Operands {
		if v := &a.values[in.Operands[i].VReg]; v.next == dead && v.reg != mach.NoReg {
			a.release(v)
		}
	}
}

func (a *Allocator) undoUses(in *mach.Inst) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && !o.IsDef() {
			if v := &a.values[o.VReg]; v.reg == mach.NoReg {
				a.place(o.VReg, v, o.Reg)
			}
			o.Reg = mach.NoReg
		}
	}
}

// allocateAny first decides where everything is to be, and then gets it there in one parallel copy. So a value
// that is put out of its register can still be read there by that copy.
func (a *Allocator) allocateAny(in *mach.Inst) {
	a.inst, a.reads, a.writes = in.Pos, mach.RegSet{}, mach.RegSet{}
	if in.Op >= mach.FirstOpcode {
		a.reshape(in)
	}
	a.claimFixed(in)
	a.claimUses(in)
	a.releaseDying(in)
	a.claimResults(in)
	if in.Clobbers != nil || in.Traits&mach.Calls != 0 {
		a.vacateClobbered(in)
	}
	if len(a.touched) > 0 {
		a.rehouse(in)
		a.shuffle(&a.reads)
	}
	if in.Op >= mach.FirstOpcode {
		a.code = append(a.code, in)
	} else {
		a.expand(in)
	}
	for _, o := range in.Operands {
		if o.VReg != 0 && o.IsDef() {
			a.define(o.VReg, &a.values[o.VReg], o.Reg)
		}
	}
}

// touch notes where a value is before the instruction moves it.
func (a *Allocator) touch(r mach.VReg) *value {
	v := &a.values[r]
	if !v.touched {
		v.touched, v.origin = true, v.reg
		a.touched = append(a.touched, r)
	}
	return v
}

// vacate puts the values in some units out of their registers.
func (a *Allocator) vacate(reg mach.Reg, units int) {
	for u := reg; u < reg+mach.Reg(units); u++ {
		if r := a.owner[u]; r != 0 {
			a.release(a.touch(r))
		}
	}
}

// feed copies a value to reg, which nothing else holds, for the instruction to read.
func (a *Allocator) feed(r mach.VReg, reg mach.Reg) {
	v := a.touch(r)
	a.reads.AddRange(reg, int(v.units))
	if v.origin != reg {
		a.moves = append(a.moves, move{value: r, class: v.class, from: v.origin, to: reg})
	}
	if v.reg == mach.NoReg {
		a.place(r, v, reg)
	}
}

func (a *Allocator) claimFixed(in *mach.Inst) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && o.Tie != 0 {
			old := &in.Operands[o.Tie-1]
			o.Reg = max(o.Reg, old.Reg)
			old.Reg = o.Reg
		}
	}
	for _, o := range in.Operands {
		if o.VReg == 0 || o.Reg == mach.NoReg {
			continue
		}
		v := &a.values[o.VReg]
		switch units := int(v.units); {
		case o.IsDef():
			a.writes.AddRange(o.Reg, units)
			if o.Role == mach.EarlyDef {
				a.reads.AddRange(o.Reg, units)
				if o.Tie == 0 {
					a.vacate(o.Reg, units)
				}
			}
		case v.reg == o.Reg:
			a.reads.AddRange(o.Reg, units)
		case !a.isFed(o.VReg, o.Reg):
			a.vacate(o.Reg, units)
			a.feed(o.VReg, o.Reg)
		}
	}
}

func (a *Allocator) isFed(r mach.VReg, reg mach.Reg) bool {
	if a.reads.Has(reg) {
		for _, m := range a.moves {
			if m.value == r && m.to == reg {
				return true
			}
		}
	}
	return false
}

// tiedTo returns the result that overwrites operand i, or nil.
func tiedTo(in *mach.Inst, i int) *mach.Operand {
	for j := range in.Operands {
		if o := &in.Operands[j]; int(o.Tie) == i+1 {
			return o
		}
	}
	return nil
}

// claimUses settles first the operands that can stay, so that the others do not put them out.
func (a *Allocator) claimUses(in *mach.Inst) {
	for i := range in.Operands {
		o := &in.Operands[i]
		if o.VReg == 0 || o.Reg != mach.NoReg || o.IsDef() || tiedTo(in, i) != nil {
			continue
		}
		if v := &a.values[o.VReg]; a.canRead(in, v, o.Limit) {
			o.Reg = v.reg
			a.reads.AddRange(v.reg, int(v.units))
		}
	}
	for _, limited := range [...]bool{true, false} {
		for i := range in.Operands {
			o := &in.Operands[i]
			if o.VReg == 0 || o.Reg != mach.NoReg || o.IsDef() {
				continue
			}
			if result := tiedTo(in, i); result == nil {
				if !limited || o.Limit != 0 {
					a.claimUse(in, o)
				}
			} else if limited {
				a.claimTie(result, o)
			}
		}
	}
}

// canRead reports whether an untied operand may be read where its value is.
func (a *Allocator) canRead(in *mach.Inst, v *value, limit mach.Class) bool {
	if v.reg == mach.NoReg || !a.file.allows(v.class, limit, v.reg) {
		return false
	}
	if a.writes.HasAny(v.reg, int(v.units)) {
		for _, o := range in.Operands {
			if o.Role == mach.EarlyDef && overlap(o.Reg, int(a.values[o.VReg].units), v.reg, int(v.units)) {
				return false
			}
		}
	}
	return true
}

func overlap(x mach.Reg, xUnits int, y mach.Reg, yUnits int) bool {
	return x != mach.NoReg && y != mach.NoReg && int(x) < int(y)+yUnits && int(y) < int(x)+xUnits
}

func (a *Allocator) claimUse(in *mach.Inst, o *mach.Operand) {
	v := &a.values[o.VReg]
	if a.canRead(in, v, o.Limit) {
		o.Reg = v.reg
		a.reads.AddRange(v.reg, int(v.units))
		return
	}
	w := a.reloadWish(v, o.Limit)
	if in.Op == mach.Copy && v.next == dead {
		result := in.Operands[0]
		w = a.wishOf(&a.values[result.VReg], o.Limit)
		if w.class = v.class; result.Reg != mach.NoReg {
			w.hint, w.pull = result.Reg, a.frequency
		}
	}
	o.Reg = a.pick(&w, &a.reads)
	if v.reg != mach.NoReg && !a.reads.HasAny(v.reg, int(v.units)) {
		a.release(a.touch(o.VReg)) // it moves for good, as its next user may have the same limit
	}
	a.feed(o.VReg, o.Reg)
}

// claimTie finds the register in which result overwrites old.
func (a *Allocator) claimTie(result, old *mach.Operand) {
	v, source := &a.values[result.VReg], &a.values[old.VReg]
	w := a.wishOf(v, result.Limit)
	if source.units > v.units {
		w.class = source.class
	}
	if w.limit == 0 {
		w.limit = old.Limit
	}
	reg, units := source.reg, a.file.classes[w.class].units
	stays := reg != mach.NoReg && (source.next == dead || w.hint == reg) && int(source.units) == units &&
		a.file.allows(v.class, result.Limit, reg) && a.file.allows(source.class, old.Limit, reg) &&
		!a.writes.HasAny(reg, units) && (result.Role == mach.Def || !a.reads.HasAny(reg, units))
	if !stays {
		blocked := a.reads
		blocked.AddAll(&a.writes)
		reg = a.pick(&w, &blocked)
		a.feed(old.VReg, reg)
	}
	result.Reg, old.Reg = reg, reg
	a.reads.AddRange(reg, units)
	a.writes.AddRange(reg, int(v.units))
}

// claimResults runs when the operands that die have left their registers.
func (a *Allocator) claimResults(in *mach.Inst) {
	for _, o := range in.Operands {
		if o.VReg != 0 && o.IsDef() && o.Reg != mach.NoReg {
			a.vacate(o.Reg, int(a.values[o.VReg].units))
		}
	}
	for _, role := range [...]mach.Role{mach.EarlyDef, mach.Def} {
		for i := range in.Operands {
			o := &in.Operands[i]
			if o.VReg == 0 || o.Role != role || o.Reg != mach.NoReg {
				continue
			}
			v, blocked := &a.values[o.VReg], a.writes
			if role == mach.EarlyDef {
				blocked.AddAll(&a.reads)
			}
			w := a.wishOf(v, o.Limit)
			if in.Op < mach.FirstOpcode {
				a.hintInPlace(in, i, &w, &blocked)
			}
			o.Reg = a.pick(&w, &blocked)
			a.writes.AddRange(o.Reg, int(v.units))
		}
	}
}

func (a *Allocator) vacateClobbered(in *mach.Inst) {
	for i, word := range a.firsts {
		for ; word != 0; word &= word - 1 {
			r := a.owner[64*i+bits.TrailingZeros64(word)]
			v := &a.values[r]
			if in.Clobbers != nil && in.Clobbers.HasAny(v.reg, int(v.units)) ||
				a.halves(in, v) && a.file.source.HalfSaved.HasAny(v.reg, int(v.units)) {
				a.release(a.touch(r))
			}
		}
	}
}

// halves reports whether the instruction would spoil v in a half-saved register.
func (a *Allocator) halves(in *mach.Inst, v *value) bool {
	return in.Traits&mach.Calls != 0 && a.file.classes[v.class].wide
}

// rehouse finds another register for each live value that was put out of its own, or else spills it.
// The dearest choose first, and may put out others in turn.
func (a *Allocator) rehouse(in *mach.Inst) {
	blocked := a.reads
	blocked.AddAll(&a.writes)
	if in.Clobbers != nil {
		blocked.AddAll(in.Clobbers)
	}
	for done := 0; done < len(a.touched); done++ {
		if !a.frontDearest(a.touched[done:]) {
			break
		}
		r := a.touched[done]
		v := &a.values[r]
		if reg := a.refuge(in, v, &blocked); reg == mach.NoReg {
			a.evict(r, v, v.origin)
		} else {
			a.vacate(reg, int(v.units))
			blocked.AddRange(reg, int(v.units))
			a.place(r, v, reg)
			if reg != v.origin {
				a.moves = append(a.moves, move{value: r, class: v.class, from: v.origin, to: reg})
			}
		}
	}
	for _, r := range a.touched {
		a.values[r].touched = false
	}
	a.touched = a.touched[:0]
}

// frontDearest moves to the front the homeless value that is worth most, and reports whether there is one.
func (a *Allocator) frontDearest(list []mach.VReg) bool {
	best, most := -1, float32(0)
	for i, r := range list {
		if v := &a.values[r]; v.reg == mach.NoReg && v.origin != mach.NoReg && v.next != dead {
			if best < 0 || v.weight > most {
				best, most = i, v.weight
			}
		}
	}
	if best > 0 {
		list[0], list[best] = list[best], list[0]
	}
	return best >= 0
}

// refuge returns a register in which v may outlive the instruction, if that beats a spill.
func (a *Allocator) refuge(in *mach.Inst, v *value, blocked *mach.RegSet) mach.Reg {
	if v.remat && in.Traits&mach.Calls != 0 {
		return mach.NoReg
	}
	if a.halves(in, v) && a.file.source.HalfBytes != 0 {
		wider := *blocked
		wider.AddAll(&a.file.source.HalfSaved)
		blocked = &wider
	}
	w := a.reloadWish(v, 0)
	if reg, _ := a.pickFree(&w, blocked); reg != mach.NoReg {
		if a.file.source.Saved.Has(reg) && !a.f.Frame.Used.Has(reg) && max(w.exposure, 2*a.frequency) <= saveCost {
			return mach.NoReg
		}
		return reg
	}
	if reg, loss := a.pickVictim(&w, blocked); reg != mach.NoReg && loss*evictionMargin < a.worth(v) {
		return reg
	}
	return mach.NoReg
}

// evictionMargin is how many times more a value must be worth than the one whose register it moves to.
const evictionMargin = 4
