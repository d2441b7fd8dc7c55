package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// To claim an operand is to settle its register, and to add that to reads or writes so that no later claim
// takes it. Claims emit nothing: they queue moves, and displace the values that are in the way.

// isUnclaimedUse reports whether o reads a value, from a register that is yet to be chosen.
func isUnclaimedUse(o *mach.Operand) bool { return o.VReg != 0 && o.Reg == mach.NoReg && !o.IsDef() }

// tiedTo returns the result that overwrites operand i, or nil.
func tiedTo(in *mach.Inst, i int) *mach.Operand {
	for j := range in.Operands {
		if o := &in.Operands[j]; int(o.Tie) == i+1 {
			return o
		}
	}
	return nil
}

// claimFixed claims the operands whose registers the instruction dictates.
func (a *instAssigner) claimFixed(in *mach.Inst) {
	for i := range in.Operands {
		if o := &in.Operands[i]; o.VReg != 0 && o.Tie != 0 {
			// If either side of a tie is fixed, both are.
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
			if o.Role == mach.EarlyDef { // it is written while the uses are still needed, so none may go there
				a.reads.AddRange(o.Reg, units)
				if o.Tie == 0 {
					a.vacate(o.Reg, units)
				}
			}
		case v.reg == o.Reg:
			a.reads.AddRange(o.Reg, units)
		case a.reads.Has(o.Reg) && a.out.isQueued(o.VReg, o.Reg): // an earlier operand is the same
		default:
			a.vacate(o.Reg, units)
			a.supply(o.VReg, o.Reg)
		}
	}
}

// supply copies a value to reg, which nothing else holds, for the instruction to read.
// If the value has no other register, it stays there.
func (a *instAssigner) supply(r mach.VReg, reg mach.Reg) {
	v := a.touch(r)
	a.reads.AddRange(reg, int(v.units))
	if v.origin != reg {
		a.out.queue(move{value: r, class: v.class, from: v.origin, to: reg})
	}
	if v.reg == mach.NoReg {
		a.regs.place(r, v, reg)
	}
}

// claimUses claims first the operands that can stay, so that the others do not put them out. Then come those with
// a tie or a limit, which have fewer registers to choose from, and then the rest.
func (a *instAssigner) claimUses(in *mach.Inst) {
	for i := range in.Operands {
		o := &in.Operands[i]
		if isUnclaimedUse(o) && tiedTo(in, i) == nil && a.canReadInPlace(in, o) {
			a.claimInPlace(o)
		}
	}
	for i := range in.Operands {
		o := &in.Operands[i]
		if !isUnclaimedUse(o) {
			continue
		}
		if result := tiedTo(in, i); result != nil {
			a.claimTie(result, o)
		} else if o.Limit != 0 {
			a.claimUse(in, o)
		}
	}
	for i := range in.Operands {
		if o := &in.Operands[i]; isUnclaimedUse(o) {
			a.claimUse(in, o)
		}
	}
}

// canReadInPlace reports whether an untied operand may be read where its value is.
func (a *instAssigner) canReadInPlace(in *mach.Inst, use *mach.Operand) bool {
	v := &a.values[use.VReg]
	if !a.isUsable(v, use.Limit) {
		return false
	}
	if a.writes.HasAny(v.reg, int(v.units)) {
		// An ordinary result is written after the uses are read, but an early one is not.
		for _, o := range in.Operands {
			if o.Role == mach.EarlyDef && overlap(o.Reg, int(a.values[o.VReg].units), v.reg, int(v.units)) {
				return false
			}
		}
	}
	return true
}

func (a *instAssigner) claimInPlace(o *mach.Operand) {
	v := &a.values[o.VReg]
	o.Reg = v.reg
	a.reads.AddRange(v.reg, int(v.units))
}

// claimUse claims an untied operand, which may need a reload or a move.
func (a *instAssigner) claimUse(in *mach.Inst, o *mach.Operand) {
	if a.canReadInPlace(in, o) { // an earlier operand has brought it in
		a.claimInPlace(o)
		return
	}
	v := &a.values[o.VReg]
	req := a.choose.requestForReload(v, o.Limit)
	if in.Op == mach.Copy && v.next == dead {
		// Load it where the result wants to be, and the copy is free.
		result := in.Operands[0]
		req = a.choose.requestFor(&a.values[result.VReg], o.Limit)
		req.class = v.class
		if result.Reg != mach.NoReg {
			req.hint, req.hintGain = result.Reg, a.frequency
		}
	}
	o.Reg = a.take(&req, &a.reads)
	if v.reg != mach.NoReg && !a.reads.HasAny(v.reg, int(v.units)) {
		a.displace(o.VReg) // it moves for good, as its next user may have the same limit
	}
	a.supply(o.VReg, o.Reg)
}

// claimTie finds the register in which result overwrites old. With a in r0:
//
//	b = add a, 1  =>  r0 = add r0, 1     if a dies
//	b = add a, 1  =>  r1 = r0            if a lives on
//	                  r1 = add r1, 1
func (a *instAssigner) claimTie(result, old *mach.Operand) {
	v, source := &a.values[result.VReg], &a.values[old.VReg]
	req := a.choose.requestFor(v, result.Limit)
	if source.units > v.units {
		req.class = source.class
	}
	if req.limit == 0 {
		req.limit = old.Limit
	}
	reg, units := source.reg, a.file.classes[req.class].units
	// If the result is hinted to this very register, it is the live operand that moves away.
	yields := source.next == dead || req.hint == reg
	if !yields || !a.canOverwriteInPlace(result, old, units) {
		blocked := a.claimed()
		reg = a.take(&req, &blocked)
		a.supply(old.VReg, reg)
	}
	result.Reg, old.Reg = reg, reg
	a.reads.AddRange(reg, units)
	a.writes.AddRange(reg, int(v.units))
}

// canOverwriteInPlace reports whether a tie that needs so many units may use the register that old's value is in.
func (a *instAssigner) canOverwriteInPlace(result, old *mach.Operand, units int) bool {
	source := &a.values[old.VReg]
	if !a.isUsable(source, old.Limit) || int(source.units) != units {
		return false
	}
	suitsResult := a.file.allows(a.values[result.VReg].class, result.Limit, source.reg)
	spoilsAnotherUse := result.Role != mach.Def && a.reads.HasAny(source.reg, units)
	return suitsResult && !spoilsAnotherUse && !a.writes.HasAny(source.reg, units)
}

// claimResults runs when the operands that die have left their registers.
func (a *instAssigner) claimResults(in *mach.Inst) {
	// What is still in the register of a fixed or tied result outlives the instruction, and must go.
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
			req := a.choose.requestFor(v, o.Limit)
			if isPseudo(in) {
				a.hintAtSource(in, i, &req, &blocked)
			}
			o.Reg = a.take(&req, &blocked)
			a.writes.AddRange(o.Reg, int(v.units))
		}
	}
}

// claimed returns the units that the instruction reads or writes.
func (a *instAssigner) claimed() mach.RegSet {
	all := a.reads
	all.AddAll(&a.writes)
	return all
}

// take returns the best register outside blocked. If none is free, it displaces what is in one.
func (a *instAssigner) take(req *request, blocked *mach.RegSet) mach.Reg {
	if reg, _ := a.choose.bestFree(req, blocked); reg != mach.NoReg {
		return reg
	}
	reg, _ := a.choose.bestVictim(req, blocked)
	if reg == mach.NoReg {
		class := a.file.source.Classes[req.class].Name
		ir.Refuse(a.out.source, "an instruction needs more %s registers than there are", class)
	}
	a.vacate(reg, a.file.classes[req.class].units)
	return reg
}
