package aarch64

import (
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/neon"
)

// Move copies a register.
func (t *Target) Move(f *mach.Func, c mach.Class, to, from mach.Reg) *mach.Inst {
	in, operands := mach.Inst{Op: neonRows[neon.Orr], Size: 1, Form: full, Traits: mach.Copies}, []mach.Operand{to.Def(), from.Use(), from.Use()}
	switch c {
	case gpr:
		in.Op, in.Size, in.Form, operands = MOV, 8, 0, operands[:2]
	case scalable:
		in.Op, in.Form = ZORR, 0
	case predicate:
		in.Op, in.Form, operands = PORR, 0, append(operands, from.Use())
	case pair, triple, quad:
		in.Op, in.Imm = MOVETUPLE, t.unitsOf(c)
	}
	return f.NewInst(in, operands...)
}

func (t *Target) unitsOf(c mach.Class) int64 { return int64(t.info.Registers.Classes[c].Units) }

// wholeMoves are the instructions that load and store all that a class saves. Finish repeats them for a tuple.
var wholeMoves = [...]struct {
	load, store mach.Opcode
	size        uint8
}{
	gpr: {LDR, STR, 8}, vec64: {LDRF, STRF, 8}, vec128: {LDRF, STRF, 16}, scalable: {LDRZ, STRZ, 16}, predicate: {LDRP, STRP, 2},
	pair: {LDRF, STRF, 16}, triple: {LDRF, STRF, 16}, quad: {LDRF, STRF, 16},
}

// Spill stores a register.
func (t *Target) Spill(f *mach.Func, c mach.Class, slot mach.Ref, from mach.Reg) *mach.Inst {
	return f.NewInst(mach.Inst{Op: wholeMoves[c].store, Size: wholeMoves[c].size, Imm: t.unitsOf(c), Traits: mach.Stores, Ref: slot}, from.Use())
}

// Reload loads a register.
func (t *Target) Reload(f *mach.Func, c mach.Class, to mach.Reg, slot mach.Ref) *mach.Inst {
	return f.NewInst(mach.Inst{Op: wholeMoves[c].load, Size: wholeMoves[c].size, Imm: t.unitsOf(c), Traits: mach.Loads, Ref: slot}, to.Def())
}

// Retie exchanges operand i with the one that the result overwrites.
func (t *Target) Retie(in *mach.Inst, i int) bool {
	return neon.RetieChoice(in, i, BIT, BIF, BSL) || table.Retie(in, i)
}
