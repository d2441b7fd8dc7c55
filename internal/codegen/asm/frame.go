package asm

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/mach"
)

// frameAddress is how an unwinder finds the frame: at an offset from a register.
type frameAddress struct {
	register int32
	offset   int64
}

// frameState follows call frame information, so that a directive which changes a part of it can be spelled in full.
type frameState struct {
	frameAddress
	remembered []frameAddress
}

func entryFrame(machine Machine) frameState {
	info := machine.Object()
	state := frameState{frameAddress: frameAddress{register: int32(info.StackPointer)}}
	if info.ReturnAddressPushed {
		state.offset = int64(machine.Info().PointerBits / 8)
	}
	return state
}

func (s *frameState) follow(in *mach.Inst) {
	switch top := len(s.remembered) - 1; {
	case in.Op == mach.CFADefine:
		s.frameAddress = frameAddress{in.Disp, in.Imm}
	case in.Op == mach.CFARemember:
		s.remembered = append(s.remembered, s.frameAddress)
	case in.Op == mach.CFARestore && top >= 0:
		s.frameAddress, s.remembered = s.remembered[top], s.remembered[:top]
	}
}

// DWARF's call frame instructions that take only registers.
const (
	cfaRestore   = 0x06
	cfaUndefined = 0x07
	cfaSameValue = 0x08
	cfaRegister  = 0x09
)

// frameDirectives has the directives that start with .cfi_.
var frameDirectives = map[string]func(*Assembler){
	"startproc": (*Assembler).startProcedure, "endproc": (*Assembler).endProcedure,

	"def_cfa":           func(a *Assembler) { a.defineFrame(a.frameRegister(), a.frameOffset(",")) },
	"def_cfa_register":  func(a *Assembler) { a.defineFrame(a.frameRegister(), a.frame().offset) },
	"def_cfa_offset":    func(a *Assembler) { a.defineFrame(a.frame().register, a.frameOffset("")) },
	"adjust_cfa_offset": func(a *Assembler) { a.defineFrame(a.frame().register, a.frame().offset+a.frameOffset("")) },
	"offset":            func(a *Assembler) { a.saved(a.frameRegister(), a.frameOffset(",")) },
	"rel_offset":        func(a *Assembler) { a.saved(a.frameRegister(), a.frameOffset(",")-a.frame().offset) },
	"remember_state":    func(a *Assembler) { a.frameNote(mach.Inst{Op: mach.CFARemember}) },
	"restore_state":     func(a *Assembler) { a.frameNote(mach.Inst{Op: mach.CFARestore}) },
	"negate_ra_state":   func(a *Assembler) { a.frameNote(mach.Inst{Op: mach.CFASigned}) },

	"restore": onRegisters(cfaRestore, 1), "undefined": onRegisters(cfaUndefined, 1),
	"same_value": onRegisters(cfaSameValue, 1), "register": onRegisters(cfaRegister, 2),
	"escape": func(a *Assembler) {
		var rule []byte
		a.list(func() { rule = append(rule, byte(a.NumberWithin(math.MinInt8, math.MaxUint8))) })
		a.frameRule(rule)
	},
}

func (a *Assembler) frame() *frameState {
	if a.current.frame == nil {
		a.Fail("call frame information must follow a .cfi_startproc in its section")
	}
	return a.current.frame
}

func (a *Assembler) frameNote(in mach.Inst) { a.frame().follow(a.add(in)) }

func (a *Assembler) startProcedure() {
	if a.current.frame != nil {
		a.Fail("a .cfi_startproc cannot stand within a function")
	}
	state := entryFrame(a.machine)
	a.current.frame = &state
	a.frameNote(mach.Inst{Op: mach.CFAStart})
}

func (a *Assembler) endProcedure() {
	if a.current == a.own {
		a.Fail("a .cfi_endproc cannot stand within a function")
	}
	a.frameNote(mach.Inst{Op: mach.CFAEnd})
	a.current.frame = nil
}

func (a *Assembler) frameRegister() int32 {
	if isDigit(a.Peek()) {
		return int32(a.NumberWithin(0, math.MaxUint8))
	}
	return a.machine.FrameRegister(a)
}

func (a *Assembler) frameOffset(separator string) int64 {
	a.Expect(separator)
	return a.NumberWithin(math.MinInt32, math.MaxInt32)
}

func (a *Assembler) defineFrame(register int32, offset int64) {
	if offset < 0 {
		a.Fail("a frame cannot start below its register")
	}
	a.frameNote(mach.Inst{Op: mach.CFADefine, Disp: register, Imm: offset})
}

func (a *Assembler) saved(register int32, offset int64) {
	if offset%int64(a.machine.Info().PointerBits/8) != 0 {
		a.Fail("a register must be saved in an aligned word")
	}
	a.frameNote(mach.Inst{Op: mach.CFASaved, Disp: register, Imm: offset})
}

func onRegisters(code byte, registers int) func(*Assembler) {
	return func(a *Assembler) {
		rule := []byte{code}
		for i := range registers {
			if i > 0 {
				a.Expect(",")
			}
			rule = binary.AppendUvarint(rule, uint64(a.frameRegister()))
		}
		a.frameRule(rule)
	}
}

func (a *Assembler) frameRule(rule []byte) {
	for part := range slices.Chunk(rule, 8) {
		var word [8]byte
		copy(word[:], part)
		packed := int64(binary.LittleEndian.Uint64(word[:]))
		a.frameNote(mach.Inst{Op: mach.CFARule, Size: uint8(len(part)), Imm: packed})
	}
}
