package x86

import (
	"github.com/weft/weft/internal/mach"
)

// selector emits the code of one IR instruction.
type selector struct {
	*mach.Selection
	t *Target
}

// address is ref + disp + base + index*scale. A ref that is reached from the instruction takes no register.
type address struct {
	base, index mach.VReg
	scale       uint8
	form        uint16 // a segment, or broadcast
	disp        int32
	ref         mach.Ref
}

// arg is an operand: a register, or memory.
type arg struct {
	mach.Operand
	isMem bool
	mem   address
}

func def(r mach.VReg) arg        { return arg{Operand: r.Def()} }
func use(r mach.VReg) arg        { return arg{Operand: r.Use()} }
func operand(o mach.Operand) arg { return arg{Operand: o} }
func at(a address) arg           { return arg{isMem: true, mem: a} }

// defIn and useIn are for an operand that must be in one register.
func defIn(r mach.VReg, in mach.Reg) arg { return operand(r.Def().In(in)) }
func useIn(r mach.VReg, in mach.Reg) arg { return operand(r.Use().In(in)) }

// tiedToFirstSource is the Tie of a result that overwrites the operand after it.
const tiedToFirstSource = 2

// emit appends an instruction. Its args are those of its row's layout, then its mask, then what it uses
// implicitly. From the row it works out ties, limits on registers, and whether memory is read or written.
func (s selector) emit(in mach.Inst, args ...arg) *mach.Inst {
	r := &rows[in.Op]
	var space [12]mach.Operand
	operands := space[:0]
	var mem *address
	for i := range args {
		if args[i].isMem {
			mem = &args[i].mem
		} else {
			operands = append(operands, args[i].Operand)
		}
	}
	if mem != nil {
		operands = mem.apply(&in, operands)
	}
	if len(operands) > 1 && operands[0].IsDef() && s.t.isTwoAddress(r) {
		operands[0].Tie = tiedToFirstSource
	}
	if s.t.has(avx512) && s.t.lacksEVEX(r) {
		for i, o := range operands {
			if isVectorClass(s.Out.VRegs[o.VReg].Class) {
				operands[i].Limit = vecLow
			}
		}
	}
	return s.Emit(in, operands...)
}

// isTwoAddress reports whether an instruction's result overwrites its first source.
func (t *Target) isTwoAddress(r *row) bool {
	lacksVEXOperand := r.is(simd) && t.isLegacy(r) && r.layout.index(vexField) >= 0
	return r.layout[1] == tiedField || lacksVEXOperand
}

// apply makes a the address of in, and appends its registers to in's operands.
func (a *address) apply(in *mach.Inst, operands []mach.Operand) []mach.Operand {
	in.Form |= inMemory | a.form
	in.Ref, in.Disp, in.Scale = a.ref, a.disp, a.scale
	in.Traits |= rows[in.Op].memoryTraits()
	if a.base != 0 {
		operands = append(operands, mach.Operand{VReg: a.base, Role: mach.Base})
	}
	if a.index != 0 {
		operands = append(operands, mach.Operand{VReg: a.index, Role: mach.Index})
	}
	return operands
}

// memoryTraits says what the instruction does to its operand in memory.
func (r *row) memoryTraits() mach.Traits {
	switch {
	case r.is(addressOnly):
		return 0
	case r.is(stores):
		return mach.Stores
	case r.is(updates):
		return mach.Loads | mach.Stores
	}
	return mach.Loads
}
