package mach

import "debug/elf"

// Encoder is a Target that makes machine code, and not only assembly.
type Encoder interface {
	Target
	Object() *ObjectInfo
	// Encode appends an instruction that is not a jump to a block.
	Encode(c *Code, in *Inst)
	// IsJump reports whether in is a jump to a block, whose length may depend on the distance.
	IsJump(in *Inst) bool
	// EncodeJump appends a jump to the byte at a distance from its start, in the shortest form that has at
	// least minSize bytes.
	EncodeJump(out []byte, in *Inst, distance int64, minSize int) []byte
	// Pad appends n bytes of instructions that do nothing.
	Pad(out []byte, n int) []byte
}

// Code is machine code in the making.
type Code struct {
	Bytes  []byte
	Fixups []Fixup
}

// Fixup is a place in code that waits for the address of Ref + Addend.
type Fixup struct {
	Offset int
	Type   Reloc
	Ref    Ref
	Addend int64
}

// Reloc is an ELF relocation type of the target's machine.
type Reloc uint32

// ObjectInfo is what object files and assembly need to know of a target.
type ObjectInfo struct {
	Machine elf.Machine
	// The relocations of data: an absolute address, and a distance from the place, of 32 and 64 bits.
	Abs32, Abs64, Rel32, Rel64 Reloc
	// The state of call frame information at a function's entry, in DWARF's register numbers.
	StackPointer, ReturnAddress uint8
	// ReturnAddressPushed says that a call leaves the return address on the stack, and not in a register.
	ReturnAddressPushed bool
	Comment             string // starts a comment in assembly
}
