package emit

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/object"
)

func (m *Module) defineVariable(g *ir.Global) {
	out := &m.globals[g.ID]
	size, align := m.source.Size(g.Type), g.Align
	if size > object.MaxSize {
		ir.Refuse(g.Pos, "%q is larger than the limit of %d bytes", g.Name, uint64(object.MaxSize))
	}
	if align == 0 {
		align = m.source.Align(g.Type)
	}
	if g.Linkage == ir.Appending {
		ir.Refuse(g.Pos, "appending linkage is not supported for %q", g.Name)
	}
	s := &out.symbol
	if s.Size = size; s.Type != elf.STT_TLS {
		s.Type = elf.STT_OBJECT
	}
	if s.Binding == object.Common {
		s.Offset, s.Size = align, max(size, 1)
		return
	}
	section, ok := m.mergeableSection(g, size, align)
	if !ok || s.Retained {
		section = m.sectionFor(g, usualSection(g))
	}
	out.atom = object.Atom{Section: section, Pos: g.Pos, Align: align, Size: size, Refs: make([]object.Ref, len(g.Init.Refs))}
	if section.Type != elf.SHT_NOBITS {
		out.atom.Chunks = g.Init.Chunks
	}
	for i, r := range g.Init.Refs {
		out.atom.Refs[i] = object.Ref{Offset: r.Offset, Size: r.Size, Target: m.address(r.Target), Addend: r.Addend}
		if r.Relative {
			out.atom.Refs[i].Base = m.address(r.Base)
		}
	}
	out.placed = true
	m.place(g, &out.atom, 0)
}

// address returns the symbol of an address in data.
func (m *Module) address(a ir.Address) *object.Symbol {
	if a.Label == 0 {
		return m.globals[a.Global].symbol.Use()
	}
	s := m.blocks[a]
	if s == nil {
		s = &object.Symbol{}
		if m.Assembly {
			s.Name = string(m.appendLabel(nil, takenLabel, a.Global, int(a.Label)))
		}
		m.blocks[a] = s
		m.globals[a.Global].taken = append(m.globals[a.Global].taken, a.Label)
	}
	return s
}

// constructor is an entry of llvm.global_ctors or llvm.global_dtors.
type constructor struct {
	priority uint32
	function *ir.Ref
	key      *ir.Global // if set, the function runs only where the linker keeps this module's copy of it
}

const defaultPriority = 65535

// addConstructors lists the functions of a variable where the run time finds them.
func (m *Module) addConstructors(variable, section string, kind elf.SectionType) {
	g := m.source.Lookup(variable)
	if g == nil || g.Init == nil {
		return
	}
	size := uint64(m.file.PointerSize)
	for _, c := range m.readConstructors(g) {
		s := object.Section{Name: section, Type: kind, Flags: writable}
		if c.priority != defaultPriority && !m.file.MachO {
			s.Name = fmt.Sprintf("%s.%05d", section, c.priority)
		}
		if c.key != nil {
			s.Group = m.groupOf(c.key)
		}
		ref := object.Ref{Size: uint8(size), Target: m.globals[c.function.Target.Global].symbol.Use(), Addend: c.function.Addend}
		m.file.Atoms = append(m.file.Atoms, &object.Atom{Section: s, Pos: g.Pos, Align: size, Size: size, Refs: []object.Ref{ref}})
	}
}

func (m *Module) readConstructors(g *ir.Global) []constructor {
	var entry *ir.Aggregate
	if g.Type.IsAggregate() && m.source.Aggregate(g.Type).IsArray && m.source.Aggregate(g.Type).Fields[0].IsAggregate() {
		entry = m.source.Aggregate(m.source.Aggregate(g.Type).Fields[0])
	}
	if entry == nil || len(entry.Fields) < 2 || entry.Fields[0] != ir.I32 || !entry.Fields[1].IsPtr() {
		ir.Refuse(g.Pos, "%q must be an array of { i32, ptr, ptr }", g.Name)
	}
	var list []constructor
	for i := range g.Init.Refs {
		r := &g.Init.Refs[i]
		if field := r.Offset % entry.Size; field == entry.Offsets[1] {
			list = append(list, constructor{priority: readUint32(g.Init, r.Offset-field), function: r})
		} else if n := len(list); n > 0 && list[n-1].function.Offset/entry.Size == r.Offset/entry.Size {
			list[n-1].key = m.source.Globals[r.Target.Global]
		}
	}
	slices.SortStableFunc(list, func(a, b constructor) int { return cmp.Compare(a.priority, b.priority) })
	return slices.DeleteFunc(list, func(c constructor) bool { return c.key != nil && !c.key.IsDefined() })
}

func readUint32(d *ir.Data, offset uint64) (n uint32) {
	for i := range uint64(4) {
		after, _ := slices.BinarySearchFunc(d.Chunks, offset+i+1, func(c ir.Chunk, at uint64) int { return cmp.Compare(c.Offset, at) })
		if after > 0 {
			if c := d.Chunks[after-1]; offset+i-c.Offset < uint64(len(c.Bytes)) {
				n |= uint32(c.Bytes[offset+i-c.Offset]) << (8 * i)
			}
		}
	}
	return n
}
