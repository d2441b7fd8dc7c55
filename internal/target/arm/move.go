package arm

import (
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// Move copies a register.
func (t *Target) Move(f *mach.Func, c mach.Class, to, from mach.Reg) *mach.Inst {
	in, operands := mach.Inst{Op: MOV.register, Size: 4, Traits: mach.Copies}, []mach.Operand{to.Def(), from.Use()}
	switch units := classes[c].Units; {
	case c == gpr:
	case units == 1:
		in.Op = VMOV
	case units <= 4:
		in.Op, in.Form, operands = neonRows[neon.Orr], uint16(bit(units == 4, 0)), append(operands, from.Use())
	default:
		in.Op, in.Imm = MOVETUPLE, int64(units)
	}
	return f.NewInst(in, operands...)
}

// transferSlot returns the access of a whole register. Finish repeats it for each of Imm doubles.
func transferSlot(c mach.Class, slot mach.Ref, integer, float mach.Opcode, traits mach.Traits) mach.Inst {
	if c == gpr {
		return mach.Inst{Op: integer, Size: 4, Traits: traits, Ref: slot}
	}
	return mach.Inst{Op: float, Size: uint8(min(8, classes[c].Bytes)), Imm: int64(classes[c].Units / 2), Traits: traits, Ref: slot}
}

// Spill stores a register.
func (t *Target) Spill(f *mach.Func, c mach.Class, slot mach.Ref, from mach.Reg) *mach.Inst {
	return f.NewInst(transferSlot(c, slot, STR, VSTR, mach.Stores), from.Use())
}

// Reload loads a register.
func (t *Target) Reload(f *mach.Func, c mach.Class, to mach.Reg, slot mach.Ref) *mach.Inst {
	return f.NewInst(transferSlot(c, slot, LDR, VLDR, mach.Loads), to.Def())
}

// Retie exchanges operand i with the one that the result overwrites.
func (t *Target) Retie(in *mach.Inst, i int) bool {
	if i == 2 && (in.Op == MOVIF.register && !isFull(in) || in.Op == VMOVIF) {
		in.Cond, in.Operands[1], in.Operands[2] = in.Cond^1, in.Operands[2], in.Operands[1]
		return true
	}
	return neon.RetieChoice(in, i, VBIT, VBIF, VBSL)
}
