package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) classBytes(c mach.Class) uint8 { return uint8(t.info.Registers.Classes[c].Bytes) }

// Move copies a register.
func (t *Target) Move(f *mach.Func, c mach.Class, to, from mach.Reg) *mach.Inst {
	in := mach.Inst{Op: MOVAPS, Size: max(16, t.classBytes(c))}
	switch c {
	case gpr:
		in = mach.Inst{Op: MOV, Size: 8}
	case masks:
		in = mach.Inst{Op: KMOV, Size: 8}
	}
	in.Traits = mach.Copies
	return f.NewInst(in, to.Def(), from.Use())
}

// Swap exchanges two general registers.
func (t *Target) Swap(f *mach.Func, c mach.Class, a, b mach.Reg) *mach.Inst {
	if c != gpr {
		return nil
	}
	return f.NewInst(mach.Inst{Op: XCHG, Size: 8}, a.Def(), b.Def(), a.Use(), b.Use())
}

// wholeMoves are the instructions that load and store all that a class saves.
var wholeMoves = [...]struct {
	load, store mach.Opcode
	size        uint8
}{
	gpr: {MOV, MOVM, 8}, masks: {KMOV, KMOVM, 8}, vec64: {MOVLOW[3], MOVLOWM[3], 16},
	vec128: {MOVUPS, MOVUPSM, 16}, vec256: {MOVUPS, MOVUPSM, 32}, vec512: {MOVUPS, MOVUPSM, 64},
}

// Spill stores a register.
func (t *Target) Spill(f *mach.Func, c mach.Class, slot mach.Ref, from mach.Reg) *mach.Inst {
	m := wholeMoves[c]
	return f.NewInst(mach.Inst{Op: m.store, Size: m.size, Form: inMemory, Traits: mach.Stores, Ref: slot}, from.Use())
}

// Reload loads a register.
func (t *Target) Reload(f *mach.Func, c mach.Class, to mach.Reg, slot mach.Ref) *mach.Inst {
	m := wholeMoves[c]
	return f.NewInst(mach.Inst{Op: m.load, Size: m.size, Form: inMemory, Traits: mach.Loads, Ref: slot}, to.Def())
}

// FoldLoad makes operand i read a spill slot or a constant.
func (t *Target) FoldLoad(f *mach.Func, in *mach.Inst, i int, from mach.Ref, size int) bool {
	if !canReadMemory(in, size) {
		return false
	}
	r := &rows[in.Op]
	rm := r.layout.index(rmField)
	switch {
	case i == rm-1 && r.is(commutes) && !t.isTwoAddress(r) && in.Form&keepsOrder == 0:
		in.Operands[i], in.Operands[rm] = in.Operands[rm], in.Operands[i]
	case i == 0 && in.Op == CMP:
		in.Op, rm = CMPM, 0
	case i != rm:
		return false
	}
	in.Operands = slices.Delete(in.Operands, rm, rm+1)
	for j := range in.Operands {
		if int(in.Operands[j].Tie) > rm {
			in.Operands[j].Tie--
		}
	}
	in.Form, in.Traits, in.Ref = in.Form|inMemory, in.Traits|mach.Loads, from
	return true
}

// canReadMemory reports whether the r/m operand of an instruction may become some bytes in memory.
func canReadMemory(in *mach.Inst, size int) bool {
	r := &rows[in.Op]
	// Where an instruction states its rounding mode, the encoding has no room for an address.
	hasAddress := in.Form&(inMemory|quiet) != 0 || in.Ref.Kind != mach.NoRef
	takesLaterLane := in.Op == INSERTPS && in.Imm>>6&3 != 0 // from memory it takes the first
	return isRow(in.Op) && !hasAddress && !takesLaterLane && !r.is(regOnly|stores) && r.rmBytes(in.Size) <= size
}

// Retie exchanges operand i with the one that the result overwrites.
func (t *Target) Retie(in *mach.Inst, i int) bool {
	r := &rows[in.Op]
	if !isRow(in.Op) || i < 2 || i >= r.layout.count() || in.Operands[0].Tie != tiedToFirstSource {
		return false
	}
	isInMemory := r.layout[i] == rmField && in.Form&inMemory != 0
	keepsLanes := in.Form&(masked|keepsOrder) != 0 // of the overwritten source, which must therefore stay
	switch {
	case isInMemory || keepsLanes:
		return false
	case r.layout == layRTVM:
		op, imm, ok := withSourcesSwapped(in, i)
		if !ok {
			return false
		}
		in.Op, in.Imm = op, imm
	case i != 2:
		return false
	case in.Op == CMOV:
		in.Cond = negated(in.Cond)
	case !r.is(commutes):
		return false
	}
	in.Operands[1], in.Operands[i] = in.Operands[i], in.Operands[1]
	return true
}

// withSourcesSwapped returns what means the same as an instruction of three sources, once sources 1 and i have traded
// places.
func withSourcesSwapped(in *mach.Inst, i int) (op mach.Opcode, imm int64, ok bool) {
	if forms, isFused := fusedForms[in.Op]; isFused {
		// The factors commute, so only the place of the addend matters.
		switch forms.addend {
		case 1:
			return forms.byAddend[i], in.Imm, true
		case i:
			return forms.byAddend[1], in.Imm, true
		}
		return in.Op, in.Imm, true
	}
	if slices.Contains(PTERNLOG[:], in.Op) {
		return in.Op, int64(swapTruthInputs(uint8(in.Imm), 0, i-1)), true
	}
	// These two differ in whether the first vector or the indices come first.
	if lane := max(slices.Index(PERMT2[:], in.Op), slices.Index(PERMI2[:], in.Op)); lane >= 0 && i == 2 {
		return either(in.Op == PERMT2[lane], PERMI2[lane], PERMT2[lane]), in.Imm, true
	}
	return 0, 0, false
}

// fusedForm says which source of a fused multiply-add is the addend, and has the same operation for each such source.
type fusedForm struct {
	addend   int
	byAddend [4]mach.Opcode // from 1
}

var fusedForms = func() map[mach.Opcode]fusedForm {
	forms := map[mach.Opcode]fusedForm{}
	for _, ops := range [...]*fusedOps{&FMADD, &FMSUB, &FNMADD, &FNMSUB} {
		scalars := []ir.Type{ir.Half, ir.Float, ir.Double}
		for _, t := range append(scalars, ir.Vector(8, ir.Half), ir.Vector(4, ir.Float), ir.Vector(2, ir.Double)) {
			byAddend := [4]mach.Opcode{
				1: ops[order231].withHalves(t), 2: ops[order132].withHalves(t), 3: ops[order213].withHalves(t),
			}
			for addend := 1; addend < len(byAddend); addend++ {
				forms[byAddend[addend]] = fusedForm{addend, byAddend}
			}
		}
	}
	return forms
}()

// flagsUnused is set in Cond of an addition whose flags nothing reads, so that it may become lea.
const flagsUnused = 1

// Untie turns an addition into lea, which keeps its sources.
//
//	mov x, r;   add y, r   =>   lea (x,y), r
func (t *Target) Untie(f *mach.Func, in *mach.Inst) bool {
	isAddition := in.Op == ADD.reg || in.Op == ADD.imm
	if !isAddition || in.Cond != flagsUnused || in.Form&inMemory != 0 || in.Size < 4 {
		return false
	}
	in.Operands[0].Tie, in.Operands[1].Role = 0, mach.Base
	if in.Op == ADD.reg {
		in.Operands[2].Role, in.Scale = mach.Index, 1
	}
	in.Op, in.Form, in.Cond, in.Disp, in.Imm = LEA, inMemory, 0, int32(in.Imm), 0
	return true
}
