package goasm

import (
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// bodyAlign is what a body's start and its code are aligned to, which is enough for any constant and loop.
const bodyAlign = 64

// body is the constants of a function and then its code, which refer to nothing else.
type body struct {
	bytes   []byte
	entry   int
	listing []object.Line // from the entry on
	frame   int64
}

// link returns the body of each function, by its name.
func link(file *object.File, linker mach.Linker) map[string]*body {
	bodies := map[string]*body{}
	for _, code := range file.Atoms {
		if code.Section.Flags&elf.SHF_EXECINSTR != 0 {
			bodies[code.Symbols[0].Name] = linkBody(code, linker)
		}
	}
	return bodies
}

func linkBody(code *object.Atom, linker mach.Linker) *body {
	b, starts := &body{listing: code.Listing, frame: code.Stack}, map[*object.Atom]uint64{}
	var atoms []*object.Atom
	place := func(a *object.Atom, align uint64) {
		starts[a], atoms = ir.AlignUp(uint64(len(b.bytes)), align), append(atoms, a)
		b.bytes = append(b.bytes, make([]byte, starts[a]+a.Size-uint64(len(b.bytes)))...)
		for _, c := range a.Chunks {
			copy(b.bytes[starts[a]+c.Offset:], c.Bytes)
		}
	}
	for _, ref := range code.Refs {
		a := ref.Target.Atom
		if a == nil {
			ir.Refuse(code.Pos, "%s must be defined in the module, since Go's assembly can call nothing", ref.Target.Name)
		}
		if _, placed := starts[a]; !placed && a != code {
			place(a, a.Align)
		}
	}
	place(code, bodyAlign)
	b.entry = int(starts[code])
	address := func(s *object.Symbol) uint64 { return starts[s.Atom] + s.Offset }
	for _, a := range atoms {
		for _, ref := range a.Refs {
			at := starts[a] + ref.Offset
			if ref.Base != nil { // an entry of a jump table
				binary.LittleEndian.PutUint32(b.bytes[at:], uint32(address(ref.Target)-address(ref.Base)))
			} else if !linker.Relocate(b.bytes[at:], mach.Link{Type: ref.Type, Place: at, Symbol: address(ref.Target), Addend: ref.Addend, Floating: true}) {
				ir.Refuse(code.Pos, "this function is too large for Go's assembly")
			}
		}
	}
	return b
}
