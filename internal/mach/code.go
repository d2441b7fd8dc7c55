package mach

import (
	"debug/elf"

	"github.com/weft/weft/internal/ir"
)

// Assembler is a Target whose output is GNU assembly.
type Assembler interface {
	Target
	Object() *ObjectInfo
}

// Encoder is a Target that makes machine code, and not only assembly.
type Encoder interface {
	Assembler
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

// JumpFormatter is an Encoder whose assemblers do not lengthen a jump that falls short.
type JumpFormatter interface {
	Encoder
	// FormatJump is Format for the form of a jump that EncodeJump gave size bytes.
	FormatJump(out []byte, in *Inst, size int, names Namer) []byte
}

// Describer is an Assembler whose run time needs more than code, such as a GPU's kernel descriptors.
type Describer interface {
	Assembler
	// Describe returns the directives that follow a function's code, and what the module's trailer says of it.
	Describe(f *Func, names Namer) (directives, record []byte)
	// Omits reports whether a global that the module defines has no place in the output.
	Omits(g *ir.Global) bool
	// Trailer returns the directives that end the module. The records are in the order of the functions.
	Trailer(m *ir.Module, records [][]byte) []byte
}

// VariantMarker is an Assembler with conventions that keep more registers than the dynamic linker's lazy binding
// does. The symbol of such a function is marked, so that it is bound at once.
type VariantMarker interface {
	Assembler
	// IsVariant reports whether a signature, lowered or not, has such a convention.
	IsVariant(types *ir.Types, sig *ir.Signature) bool
}

// ModuleWriter is a Target whose output is a language of its own, such as PTX.
type ModuleWriter interface {
	Target
	// Extension is that of its files, with the dot.
	Extension() string
	// AppendFunc appends the text of a function. Like AppendModule, it may refuse.
	AppendFunc(out []byte, f *Func) []byte
	// AppendModule appends the whole module, given the text of each function by its GlobalID.
	AppendModule(out []byte, m *ir.Module, funcs [][]byte) []byte
}

// Code is machine code in the making.
type Code struct {
	Bytes  []byte
	Fixups []Fixup // in rising order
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
	// One that the machine lacks is 0.
	Abs32, Abs64, Rel32, Rel64 Reloc
	// The state of call frame information at a function's entry, in DWARF's register numbers.
	StackPointer, ReturnAddress uint8
	// ReturnAddressPushed says that a call leaves the return address on the stack, and not in a register.
	ReturnAddressPushed bool
	// NoUnwinding says that the machine has no use for call frame information, and no exceptions.
	NoUnwinding bool
	// Debug is nil for a target whose output has no debug information.
	Debug *DebugInfo
	// MachO says that the target can spell its assembly for Darwin.
	MachO    bool
	Comment  string // starts a comment in assembly
	Preamble string // whole lines that start an assembly file

	Flags uint32 // of the ELF header
	// StoreAddend, if set, says that relocations have no addend field. It puts one in the four bytes at the place.
	StoreAddend func(place []byte, t Reloc, addend int64)
	// CodeMarker, if set, is the mapping symbol that tells a disassembler where code starts.
	CodeMarker string
	// Attributes, if set, is the contents of the section of build attributes, which is named AttributesName.
	Attributes     []byte
	AttributesName string
}

// Linker is an Encoder whose code can be loaded into memory.
type Linker interface {
	Encoder
	// UsesTable reports whether a relocation reads its symbol's address from a table.
	UsesTable(t Reloc) bool
	// WriteStub writes code that jumps to the address which is stored at a distance from its start.
	WriteStub(stub []byte, distance int64)
	// Relocate fills in the bytes at a place, and reports whether it could.
	Relocate(place []byte, l Link) bool
}

// StubSize is the room for a stub, in bytes.
const StubSize = 16

// Link is a relocation with its addresses.
type Link struct {
	Type          Reloc
	Place, Symbol uint64
	Addend        int64
	Callee        uint64 // the symbol or its stub, whichever is near
	Entry         uint64 // of the symbol in the table, if UsesTable
	// Floating says that the code will lie at some other address, in no known place within its page.
	Floating bool
}
