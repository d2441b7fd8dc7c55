package mach

import "github.com/weft/weft/internal/ir"

// PropertyMarker is an Assembler whose objects state their protections in a GNU property note. A linker marks a
// program with those that all of its objects have, and only then does the system enforce them.
type PropertyMarker interface {
	// Property returns what holds for all the code of a module. No note is written if its Bits are 0.
	Property(m *ir.Module) Property
}

// Property is an entry of the section .note.gnu.property.
type Property struct {
	Type uint32 // such as GNU_PROPERTY_X86_FEATURE_1_AND
	Bits uint32
}
