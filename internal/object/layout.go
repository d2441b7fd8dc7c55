package object

import (
	"debug/elf"

	"github.com/weft/weft/internal/ir"
)

// MaxSize bounds the bytes of a section.
const MaxSize = 1 << 40

// Placed is a section with its atoms.
type Placed struct {
	Section
	Align, Size uint64
	Atoms       []*Atom
	Relocs      int // how many of their Refs have a Target
}

// Layout gathers the atoms into sections, and settles their references. It refuses one that no relocation
// expresses. A File is laid out once.
func (f *File) Layout() []Placed {
	sections := f.gather()
	for i := range sections {
		for _, a := range sections[i].Atoms {
			for j := range a.Refs {
				r := &a.Refs[j]
				if r.Type == 0 {
					f.settle(a, r)
				}
				if r.Target != nil {
					sections[i].Relocs++
				}
			}
		}
	}
	return sections
}

func (f *File) gather() []Placed {
	type key struct {
		name  string
		group *ir.Comdat
	}
	var sections []Placed
	index := map[key]int{}
	for _, a := range f.Atoms {
		k := key{a.Section.Name, a.Section.Group}
		i, ok := index[k]
		if !ok {
			i, index[k] = len(sections), len(sections)
			sections = append(sections, Placed{Section: a.Section, Align: 1})
		}
		sections[i].add(a)
		a.Home = i
	}
	return sections
}

const mergeFlags = elf.SHF_MERGE | elf.SHF_STRINGS

// add appends an atom. A section that the input names may get atoms of several kinds, and must suit them all.
func (p *Placed) add(a *Atom) {
	if (p.Flags^a.Section.Flags)&elf.SHF_TLS != 0 {
		ir.Refuse(a.Pos, "section %q holds both thread-local and other data", p.Name)
	}
	p.Flags |= a.Section.Flags &^ mergeFlags
	if p.EntSize != a.Section.EntSize {
		p.Flags, p.EntSize = p.Flags&^mergeFlags, 0
	}
	if p.Type == elf.SHT_NOBITS {
		p.Type = a.Section.Type
	}
	a.Offset = ir.AlignUp(p.Size, a.Align)
	p.Size, p.Align = a.Offset+a.Size, max(p.Align, a.Align)
	if p.Size > MaxSize {
		ir.Refuse(a.Pos, "section %q is larger than the limit of %d bytes", p.Name, uint64(MaxSize))
	}
	p.Atoms = append(p.Atoms, a)
}

// settle makes a reference in data a constant or a relocation.
func (f *File) settle(a *Atom, r *Ref) {
	if base := r.Base; base != nil {
		r.Base = nil
		switch {
		case hasFixedDistance(r.Target, base):
			r.Addend += int64(r.Target.SectionOffset() - base.SectionOffset())
			r.Target = nil
			return
		case base.Atom == nil || base.Atom.Home != a.Home:
			ir.Refuse(a.Pos, "the distance from %q to %q is not supported in a third section", base.Name, r.Target.Name)
		}
		r.Addend += int64(a.Offset + r.Offset - base.SectionOffset())
		r.Relative = true
	}
	switch {
	case r.Size == 4 && r.Relative:
		r.Type = f.Info.Rel32
	case r.Size == 8 && r.Relative:
		r.Type = f.Info.Rel64
	case r.Size == 4:
		r.Type = f.Info.Abs32
	case r.Size == 8:
		r.Type = f.Info.Abs64
	}
	if r.Type == 0 {
		ir.Refuse(a.Pos, "the address of %q in %d bytes is not supported", r.Target.Name, r.Size)
	}
}

// hasFixedDistance reports whether no linker can change the distance between two symbols.
func hasFixedDistance(s, t *Symbol) bool {
	if s.Atom == nil || t.Atom == nil {
		return false
	}
	return s.Atom == t.Atom || s.Atom.Home == t.Atom.Home && s.Binding != Weak && s.Atom.Section.Flags&elf.SHF_MERGE == 0
}
