package object

import (
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
)

// symbolTable is an ELF symbol table in the making. Local symbols come first.
type symbolTable struct {
	entries   []byte
	count     uint32
	homes     []byte   // the full section number of each symbol, for when 16 bits are too few
	ofSection []uint32 // the symbol of each placed section, if a relocation needs one
	abi       elf.OSABI
}

var (
	elfBindings     = [...]elf.SymBind{Private: elf.STB_LOCAL, Local: elf.STB_LOCAL, Global: elf.STB_GLOBAL, Weak: elf.STB_WEAK, Common: elf.STB_GLOBAL}
	elfVisibilities = [...]elf.SymVis{ir.Default: elf.STV_DEFAULT, ir.Hidden: elf.STV_HIDDEN, ir.Protected: elf.STV_PROTECTED}
)

func (w *elfWriter) addSymbols(groups []elfGroup) {
	w.addEntry(elf.Sym64{}, 0)
	if w.SourceName != "" {
		w.addEntry(elf.Sym64{Name: w.addName(w.SourceName), Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_FILE), Shndx: uint16(elf.SHN_ABS)}, 0)
	}
	w.addSectionSymbols()
	signatures := w.findSignatures(groups)
	for _, g := range groups {
		if signatures[g.Name] == nil {
			w.sections[g.section].Info = w.addEntry(elf.Sym64{Name: w.addName(g.Name)}, g.section)
		}
	}
	w.addNamed(true)
	w.sections[symbolsSection].Info = w.symbols.count
	w.addNamed(false)
	for _, g := range groups {
		if s := signatures[g.Name]; s != nil {
			w.sections[g.section].Info = s.index
		}
	}
	table := &w.sections[symbolsSection]
	table.bytes, table.Entsize = w.symbols.entries, uint64(8+2*w.PointerSize)
	if w.hasManySections() {
		header := elf.Section64{Type: uint32(elf.SHT_SYMTAB_SHNDX), Link: symbolsSection, Addralign: 4, Entsize: 4}
		w.sections[w.addSection(".symtab_shndx", header)].bytes = w.symbols.homes
	}
}

func (w *elfWriter) hasManySections() bool { return len(w.sections) >= int(elf.SHN_LORESERVE) }

// findSignatures returns the symbols that name their groups.
func (w *elfWriter) findSignatures(groups []elfGroup) map[string]*Symbol {
	signatures := make(map[string]*Symbol, len(groups))
	for _, a := range w.Atoms {
		for _, s := range a.Symbols {
			if g := a.Section.Group; g != nil && g.Name == s.Name && s.isListed() {
				signatures[s.Name] = s
			}
		}
	}
	return signatures
}

func (w *elfWriter) addSectionSymbols() {
	w.symbols.ofSection = make([]uint32, len(w.placed))
	for _, a := range w.Atoms {
		for i := range a.Refs {
			if s := a.Refs[i].Target; s != nil && s.Name == "" && w.symbols.ofSection[s.Atom.Home] == 0 {
				w.symbols.ofSection[s.Atom.Home] = w.addEntry(elf.Sym64{Info: elf.ST_INFO(elf.STB_LOCAL, elf.STT_SECTION)}, w.numbers[s.Atom.Home])
			}
		}
	}
	if w.Info.CodeMarker == "" {
		return
	}
	marker := w.addName(w.Info.CodeMarker)
	for i, p := range w.placed {
		if p.Flags&elf.SHF_EXECINSTR != 0 {
			w.addEntry(elf.Sym64{Name: marker}, w.numbers[i])
		}
	}
}

// addNamed adds the local symbols, or the others.
func (w *elfWriter) addNamed(local bool) {
	add := func(symbols []*Symbol) {
		for _, s := range symbols {
			if s.Binding <= Local == local && s.isListed() {
				w.addSymbol(s)
			}
		}
	}
	for _, a := range w.Atoms {
		add(a.Symbols)
	}
	add(w.Unplaced)
}

// variantConvention is STO_AARCH64_VARIANT_PCS.
const variantConvention = 0x80

func (w *elfWriter) addSymbol(s *Symbol) {
	entry := elf.Sym64{
		Name: w.addName(s.Name), Info: elf.ST_INFO(elfBindings[s.Binding], s.Type), Other: uint8(elfVisibilities[s.Visibility]),
		Value: s.Offset, Size: s.Size,
	}
	if s.Variant.Load() {
		entry.Other |= variantConvention
	}
	var section uint32
	switch {
	case s.Atom != nil:
		entry.Value, section = s.SectionOffset(), w.numbers[s.Atom.Home]
	case s.Binding == Common:
		entry.Shndx = uint16(elf.SHN_COMMON)
	}
	if s.Type == elf.STT_GNU_IFUNC {
		w.symbols.abi = elf.ELFOSABI_LINUX
	}
	s.index = w.addEntry(entry, section)
}

// addEntry adds a symbol that lies in a section, or if that is 0 where s.Shndx says. It returns its index.
func (w *elfWriter) addEntry(s elf.Sym64, section uint32) uint32 {
	le, t := binary.LittleEndian, &w.symbols
	if section >= uint32(elf.SHN_LORESERVE) {
		s.Shndx = uint16(elf.SHN_XINDEX)
	} else if section != 0 {
		s.Shndx, section = uint16(section), 0
	}
	if w.hasManySections() {
		t.homes = le.AppendUint32(t.homes, section)
	}
	b := le.AppendUint32(t.entries, s.Name)
	if w.PointerSize == 4 {
		t.entries = le.AppendUint16(append(w.appendWords(b, s.Value, s.Size), s.Info, s.Other), s.Shndx)
	} else {
		t.entries = w.appendWords(le.AppendUint16(append(b, s.Info, s.Other), s.Shndx), s.Value, s.Size)
	}
	t.count++
	return t.count - 1
}
