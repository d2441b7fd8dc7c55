package object

import (
	"bufio"
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
)

// elfWriter writes a relocatable ELF file of either class in one pass, so a large section is never in memory.
// The file is its header, the section headers, and then the sections.
type elfWriter struct {
	*File
	out      *bufio.Writer
	written  uint64
	placed   []Placed
	numbers  []uint32 // of each placed section, in the file
	sections []elfSection
	names    []byte // the string table, for sections and symbols alike
	symbols  symbolTable
}

type elfSection struct {
	elf.Section64
	bytes  []byte  // its contents, unless it has a source
	source *Placed // of its contents, or of its relocations
}

// Sections with fixed numbers.
const (
	namesSection = 1 + iota
	symbolsSection
)

const (
	groupComdat       = 1 // the flag of a group that the linker keeps once
	attributesSection = elf.SectionType(0x70000003)
)

// WriteELF writes f as a relocatable ELF file. Errors show when out is flushed.
func (f *File) WriteELF(out *bufio.Writer) {
	w := &elfWriter{File: f, out: out, placed: f.Layout(), names: []byte{0}}
	w.sections = make([]elfSection, 1, 2*len(w.placed)+8)
	w.addSection(".strtab", elf.Section64{Type: uint32(elf.SHT_STRTAB)})
	w.addSection(".symtab", elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: namesSection, Addralign: uint64(f.PointerSize)})
	groups := w.addPlaced()
	w.addSection(".note.GNU-stack", elf.Section64{Type: uint32(elf.SHT_PROGBITS)})
	if f.Info.Attributes != nil {
		w.sections[w.addSection(f.Info.AttributesName, elf.Section64{Type: uint32(attributesSection)})].bytes = f.Info.Attributes
	}
	w.addSymbols(groups)
	w.sections[namesSection].bytes = w.names
	w.writeHeaders()
	for i := range w.sections {
		w.writeSection(&w.sections[i])
	}
}

func (w *elfWriter) addName(name string) uint32 {
	start := len(w.names)
	w.names = append(append(w.names, name...), 0)
	return uint32(start)
}

func (w *elfWriter) addSection(name string, header elf.Section64) uint32 {
	if name != "" {
		header.Name = w.addName(name)
	}
	header.Addralign = max(header.Addralign, 1)
	w.sections = append(w.sections, elfSection{Section64: header})
	return uint32(len(w.sections) - 1)
}

// elfGroup is a COMDAT group, and the number of its own section.
type elfGroup struct {
	*ir.Comdat
	section uint32
}

// addPlaced adds the sections that hold atoms, each after its group and before its relocations.
func (w *elfWriter) addPlaced() (groups []elfGroup) {
	groupOf, groupName := map[*ir.Comdat]uint32{}, w.addName(".group")
	w.numbers = make([]uint32, len(w.placed))
	for i := range w.placed {
		p := &w.placed[i]
		group, ok := groupOf[p.Group]
		if p.Group != nil && !ok {
			group = w.addSection("", elf.Section64{Name: groupName, Type: uint32(elf.SHT_GROUP), Link: symbolsSection, Addralign: 4, Entsize: 4})
			flags := uint32(groupComdat)
			if p.Group.NoDeduplicate {
				flags = 0
			}
			w.sections[group].bytes = binary.LittleEndian.AppendUint32(make([]byte, 0, 28), flags)
			groupOf[p.Group], groups = group, append(groups, elfGroup{p.Group, group})
		}
		w.numbers[i] = w.addContents(p)
		for member := w.numbers[i]; p.Group != nil && int(member) < len(w.sections); member++ {
			w.sections[member].Flags |= uint64(elf.SHF_GROUP)
			w.sections[group].bytes = binary.LittleEndian.AppendUint32(w.sections[group].bytes, member)
		}
	}
	return groups
}

// addContents adds p and its relocations, whose names share their letters.
func (w *elfWriter) addContents(p *Placed) uint32 {
	prefix, kind, entSize := ".rela", elf.SHT_RELA, uint64(3*w.PointerSize)
	if w.Info.StoreAddend != nil {
		prefix, kind, entSize = ".rel", elf.SHT_REL, uint64(2*w.PointerSize)
	}
	relocsName := uint32(len(w.names))
	if p.Relocs > 0 {
		w.names = append(w.names, prefix...)
	}
	number := w.addSection(p.Name, elf.Section64{Type: uint32(p.Type), Flags: uint64(p.Flags), Size: p.Size, Addralign: p.Align, Entsize: p.EntSize})
	w.sections[number].source = p
	if p.Flags&Retain != 0 {
		w.symbols.abi = elf.ELFOSABI_LINUX // the flag is GNU's, and its linker heeds it only then
	}
	if p.Relocs > 0 {
		w.addSection("", elf.Section64{
			Name: relocsName, Type: uint32(kind), Flags: uint64(elf.SHF_INFO_LINK), Size: uint64(p.Relocs) * entSize,
			Link: symbolsSection, Info: number, Addralign: uint64(w.PointerSize), Entsize: entSize,
		})
		w.sections[number+1].source = p
	}
	return number
}

// maxFileAlign bounds the padding in the file, since a section's place there says nothing of its address.
const maxFileAlign = 64

func (w *elfWriter) writeHeaders() {
	class, headerSize, entrySize := elf.ELFCLASS64, 64, 64
	if w.PointerSize == 4 {
		class, headerSize, entrySize = elf.ELFCLASS32, 52, 40
	}
	end := uint64(headerSize + entrySize*len(w.sections))
	for i := 1; i < len(w.sections); i++ {
		s := &w.sections[i]
		if s.source == nil {
			s.Size = uint64(len(s.bytes))
		}
		s.Off = ir.AlignUp(end, min(s.Addralign, maxFileAlign))
		if end = s.Off; s.Type != uint32(elf.SHT_NOBITS) {
			end += s.Size
		}
		if size := max(end, s.Size); size > ir.LowBits(8*w.PointerSize) {
			ir.Refuse(0, "%d bytes are too many for a 32-bit object", size)
		}
	}
	count := len(w.sections)
	if count >= int(elf.SHN_LORESERVE) {
		w.sections[0].Size, count = uint64(count), 0
	}
	le := binary.LittleEndian
	b := append(w.out.AvailableBuffer(), elf.ELFMAG...)
	b = append(b, byte(class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), byte(w.symbols.abi), 0, 0, 0, 0, 0, 0, 0, 0)
	b = le.AppendUint32(le.AppendUint16(le.AppendUint16(b, uint16(elf.ET_REL)), uint16(w.Info.Machine)), uint32(elf.EV_CURRENT))
	b = le.AppendUint32(w.appendWords(b, 0, 0, uint64(headerSize)), w.Info.Flags)
	for _, half := range []int{headerSize, 0, 0, entrySize, count, namesSection} {
		b = le.AppendUint16(b, uint16(half))
	}
	w.write(b)
	for i := range w.sections {
		s := &w.sections[i]
		b = le.AppendUint32(le.AppendUint32(w.room(), s.Name), s.Type)
		b = le.AppendUint32(le.AppendUint32(w.appendWords(b, s.Flags, 0, s.Off, s.Size), s.Link), s.Info)
		w.write(w.appendWords(b, s.Addralign, s.Entsize))
	}
}

// appendWords appends numbers of the size of an address.
func (w *elfWriter) appendWords(b []byte, words ...uint64) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint64(b, word)[:len(b)+w.PointerSize]
	}
	return b
}

// room returns an empty slice for a record, in the output's buffer where it fits.
func (w *elfWriter) room() []byte { return w.out.AvailableBuffer() }

func (w *elfWriter) write(b []byte) {
	_, _ = w.out.Write(b) // a bufio.Writer keeps its first error
	w.written += uint64(len(b))
}

func (w *elfWriter) padTo(offset uint64) {
	for w.written < offset {
		if w.out.Available() == 0 && w.out.Flush() != nil {
			w.written = offset
			return
		}
		zeros := w.room()[:min(offset-w.written, uint64(w.out.Available()))]
		clear(zeros)
		w.write(zeros)
	}
}

func (w *elfWriter) writeSection(s *elfSection) {
	w.padTo(s.Off)
	switch kind := elf.SectionType(s.Type); {
	case s.source == nil:
		w.write(s.bytes)
	case kind == elf.SHT_REL || kind == elf.SHT_RELA:
		for _, a := range s.source.Atoms {
			w.writeRelocs(a)
		}
	case kind != elf.SHT_NOBITS:
		for _, a := range s.source.Atoms {
			w.writeAtom(a, s.Off+a.Offset)
		}
		w.padTo(s.Off + s.Size)
	}
}

// writeAtom writes the chunks of a, and the values that its references keep in place.
func (w *elfWriter) writeAtom(a *Atom, start uint64) {
	chunks := a.Chunks
	for i := range a.Refs {
		r := &a.Refs[i]
		switch {
		case r.Target != nil && w.Info.StoreAddend == nil:
			continue
		case len(chunks) > 0 && r.Size == 0:
			_, addend := w.relocTarget(r)
			w.Info.StoreAddend(chunks[0].Bytes[r.Offset:], r.Type, addend) // code is one chunk
			continue
		}
		for ; len(chunks) > 0 && chunks[0].Offset < r.Offset; chunks = chunks[1:] {
			w.writeChunk(chunks[0], start)
		}
		value := r.Addend
		if r.Target != nil {
			_, value = w.relocTarget(r)
		}
		w.padTo(start + r.Offset)
		w.write(binary.LittleEndian.AppendUint64(w.room(), uint64(value))[:r.Size])
	}
	for _, c := range chunks {
		w.writeChunk(c, start)
	}
}

func (w *elfWriter) writeChunk(c ir.Chunk, start uint64) {
	w.padTo(start + c.Offset)
	w.write(c.Bytes)
}

func (w *elfWriter) writeRelocs(a *Atom) {
	for i := range a.Refs {
		r := &a.Refs[i]
		if r.Target == nil {
			continue
		}
		symbol, addend := w.relocTarget(r)
		info := elf.R_INFO(symbol, uint32(r.Type))
		if w.PointerSize == 4 {
			info = uint64(elf.R_INFO32(symbol, uint32(r.Type)))
		}
		b := w.appendWords(w.room(), a.Offset+r.Offset, info)
		if w.Info.StoreAddend == nil {
			b = w.appendWords(b, uint64(addend))
		}
		w.write(b)
	}
}

func (w *elfWriter) relocTarget(r *Ref) (symbol uint32, addend int64) {
	if s := r.Target; s.Name == "" {
		return w.symbols.ofSection[s.Atom.Home], r.Addend + int64(s.SectionOffset())
	}
	return r.Target.index, r.Addend
}
