package x86

import (
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/mach"
)

// UsesTable reports whether a relocation goes through the GOT.
func (t *Target) UsesTable(r mach.Reloc) bool {
	return r == mach.Reloc(elf.R_X86_64_GOTPCREL) || r == mach.Reloc(elf.R_X86_64_REX_GOTPCRELX)
}

// WriteStub writes an indirect jump.
func (t *Target) WriteStub(stub []byte, distance int64) {
	const jumpSize = 6
	binary.LittleEndian.PutUint32(stub[copy(stub, "\xFF\x25"):], uint32(distance-jumpSize))
}

// Relocate fills in a reference.
func (t *Target) Relocate(place []byte, l mach.Link) bool {
	target := l.Symbol
	switch kind := elf.R_X86_64(l.Type); {
	case kind == elf.R_X86_64_64:
		binary.LittleEndian.PutUint64(place, target+uint64(l.Addend))
		return true
	case kind == elf.R_X86_64_PC64:
		binary.LittleEndian.PutUint64(place, target+uint64(l.Addend)-l.Place)
		return true
	case kind == elf.R_X86_64_PLT32:
		target = l.Callee
	case t.UsesTable(l.Type):
		target = l.Entry
	case kind != elf.R_X86_64_PC32:
		return false
	}
	distance := int64(target-l.Place) + l.Addend
	binary.LittleEndian.PutUint32(place, uint32(distance))
	return fitsInt32(distance)
}
