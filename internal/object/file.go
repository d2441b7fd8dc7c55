// Package object describes a relocatable object, and writes it as ELF or as assembly.
//
// A File is a list of atoms. An atom is a run of code or data that names its section, the symbols that it
// defines and the references that it makes. Atoms know nothing of each other's places, so workers build them
// in parallel. Layout then gathers them into sections in list order, and turns each reference into a constant
// or a relocation. The ELF writer, the assembly writer and the in-memory loader all read this one description.
package object

import (
	"debug/elf"
	"sync/atomic"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// File is a relocatable object.
type File struct {
	Info        *mach.ObjectInfo
	PointerSize int // bytes
	MachO       bool
	SourceName  string
	Atoms       []*Atom
	// Unplaced are the symbols that no atom defines: those of other files, and common ones.
	Unplaced []*Symbol
	// Header is directives that stand before all code in assembly, and Trailer the target's own, which end it.
	Header, Trailer []byte
}

// Section says where an atom belongs. Atoms with the same Name and Group share a section.
type Section struct {
	Name    string
	Group   *ir.Comdat
	Type    elf.SectionType
	Flags   elf.SectionFlag
	EntSize uint64
}

// Retain is the flag SHF_GNU_RETAIN, which keeps a section from the linker's garbage collection.
const Retain elf.SectionFlag = 1 << 21

// Exclude is the flag SHF_EXCLUDE, which keeps a section out of the linker's output.
const Exclude elf.SectionFlag = 1 << 31

// Atom is a run of bytes that stays together. What no chunk or reference covers is zero.
type Atom struct {
	Section Section
	Pos     ir.Pos
	Align   uint64
	Size    uint64
	Symbols []*Symbol  // the named ones that it defines
	Chunks  []ir.Chunk // in rising order
	Refs    []Ref      // in rising order
	// Text, if set, is the assembly of a function, which then has no Size, Chunks or Refs.
	// After is the target's directives that follow it.
	Text, After []byte

	// Stack is the bytes of a function's frame. Listing is its code as text, if asked for.
	Stack   int64
	Listing []Line
	// IsUnbounded says that neither that nor its references tell how much stack it needs: it allocates there, or is
	// written in assembly, or is for a Go program and calls through a pointer.
	IsUnbounded bool

	// Layout places it at Offset in section number Home.
	Home   int
	Offset uint64
}

// Line is an instruction or a label in machine code.
type Line struct {
	Offset int
	Text   string
}

// Ref is a place in an atom that holds the address of Target + Addend.
//
// In code it has a Type. In data it has a Size in bytes instead, and is measured from Base if there is one, or
// from the place itself if it is Relative. Layout gives data a Type too, or else leaves its value in Addend and
// clears Target. Only the offset of a thread-local variable, in debug information, has both.
type Ref struct {
	Offset       uint64
	Type         mach.Reloc
	Size         uint8
	Relative     bool
	Target, Base *Symbol
	Addend       int64
}

// Binding says who can see a symbol.
type Binding uint8

// The bindings.
const (
	Private Binding = iota // local, and left out unless something refers to it
	Local
	Global
	Weak
	Common // Global, with room that the linker finds
)

// Symbol names an address. One without a Name is spelled as an offset into its section.
type Symbol struct {
	Name       string
	Binding    Binding
	Visibility ir.Visibility
	Type       elf.SymType
	Atom       *Atom  // nil if it is unplaced
	Offset     uint64 // in Atom; of a Common symbol, its alignment
	Size       uint64
	Retained   bool // the linker must keep it, though nothing refers to it

	// Variant says that it is a function whose convention a mach.VariantMarker marks. Any of its callers may set it.
	Variant atomic.Bool

	used  atomic.Bool
	index uint32 // in the ELF symbol table
}

// Use notes that something refers to s, and returns it. It is safe for concurrent use.
func (s *Symbol) Use() *Symbol {
	if !s.used.Load() {
		s.used.Store(true)
	}
	return s
}

// IsUsed reports whether something refers to s.
func (s *Symbol) IsUsed() bool { return s.used.Load() }

// SectionOffset returns the place of a defined symbol in its section, after Layout.
func (s *Symbol) SectionOffset() uint64 { return s.Atom.Offset + s.Offset }

// isListed reports whether the output must mention s.
func (s *Symbol) isListed() bool {
	return s.IsUsed() || s.Binding == Common || s.Atom != nil && s.Binding != Private
}
