package x86

import (
	"slices"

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
	r := &rows[in.Op]
	if in.Op < mach.FirstOpcode || in.Form&inMemory != 0 || in.Ref.Kind != mach.NoRef || r.is(regOnly|stores) || r.rmBytes(in.Size) > size {
		return false
	}
	if in.Op == INSERTPS && in.Imm>>6&3 != 0 {
		return false // from memory it takes the first lane
	}
	rm := r.layout.index(rmField)
	if i == rm-1 && r.is(commutes) && !t.isTwoAddress(r) {
		in.Operands[i], in.Operands[rm] = in.Operands[rm], in.Operands[i]
	} else if i == 0 && in.Op == CMP {
		in.Op, rm = CMPM, 0
	} else if i != rm {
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

// Retie exchanges operand i with the one that the result overwrites.
func (t *Target) Retie(in *mach.Inst, i int) bool {
	r := &rows[in.Op]
	if in.Op < mach.FirstOpcode || in.Form&masked != 0 || i < 2 || i >= len(r.layout) || r.layout[i] == noField ||
		r.layout[i] == rmField && in.Form&inMemory != 0 || in.Operands[0].Tie != 2 {
		return false
	}
	switch {
	case r.layout == layRTVM:
		if !retieThree(in, i) {
			return false
		}
	case i != 2:
		return false
	case in.Op == CMOV:
		in.Cond ^= 1
	case !r.is(commutes):
		return false
	}
	in.Operands[1], in.Operands[i] = in.Operands[i], in.Operands[1]
	return true
}

// retieThree changes an instruction of three sources so that it means the same once sources 1 and i are exchanged.
func retieThree(in *mach.Inst, i int) bool {
	if in.Op >= FMADD[0].ps && in.Op <= FNMSUB[2].sd {
		// By its order, the addend of a fused multiply-add is source 2, 3 or 1.
		const formsPerOrder = 4
		order := int(in.Op-FMADD[0].ps) / formsPerOrder % 3
		addend := [...]int{2, 3, 1}[order]
		switch addend {
		case 1:
			addend = i
		case i:
			addend = 1
		}
		in.Op += mach.Opcode(((addend+1)%3 - order) * formsPerOrder)
		return true
	}
	if slices.Contains(PTERNLOG[:], in.Op) {
		in.Imm = int64(swapTruthInputs(uint8(in.Imm), 2, 3-i))
		return true
	}
	for lane := range PERMT2 {
		if i == 2 && (in.Op == PERMT2[lane] || in.Op == PERMI2[lane]) {
			in.Op ^= PERMT2[lane] ^ PERMI2[lane]
			return true
		}
	}
	return false
}

// swapTruthInputs returns the truth table whose inputs a and b, as bits of the row number, are exchanged.
func swapTruthInputs(table uint8, a, b int) (swapped uint8) {
	for row := range 8 {
		from := row
		if row>>a&1 != row>>b&1 {
			from ^= 1<<a | 1<<b
		}
		swapped |= table >> from & 1 << row
	}
	return swapped
}

// flagsUnused is set in Cond of an addition whose flags nothing reads, so that it may become lea.
const flagsUnused = 1

// Untie turns an addition into lea.
func (t *Target) Untie(f *mach.Func, in *mach.Inst) bool {
	if in.Op != ADD.reg && in.Op != ADD.imm || in.Cond != flagsUnused || in.Form&inMemory != 0 || in.Size < 4 {
		return false
	}
	in.Operands[0].Tie, in.Operands[1].Role = 0, mach.Base
	if in.Op == ADD.reg {
		in.Operands[2].Role, in.Scale = mach.Index, 1
	}
	in.Op, in.Form, in.Cond, in.Disp, in.Imm = LEA, inMemory, 0, int32(in.Imm), 0
	return true
}
