package emit

import (
	"bytes"
	"debug/elf"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/object"
)

const (
	readable = elf.SHF_ALLOC
	writable = elf.SHF_ALLOC | elf.SHF_WRITE
)

// The usual sections.
var (
	textSection       = object.Section{Name: ".text", Type: elf.SHT_PROGBITS, Flags: readable | elf.SHF_EXECINSTR}
	readOnlySection   = object.Section{Name: ".rodata", Type: elf.SHT_PROGBITS, Flags: readable}
	relocatedSection  = object.Section{Name: ".data.rel.ro", Type: elf.SHT_PROGBITS, Flags: writable}
	dataSection       = object.Section{Name: ".data", Type: elf.SHT_PROGBITS, Flags: writable}
	zeroSection       = object.Section{Name: ".bss", Type: elf.SHT_NOBITS, Flags: writable}
	threadDataSection = object.Section{Name: ".tdata", Type: elf.SHT_PROGBITS, Flags: writable | elf.SHF_TLS}
	threadZeroSection = object.Section{Name: ".tbss", Type: elf.SHT_NOBITS, Flags: writable | elf.SHF_TLS}
	exceptionSection  = object.Section{Name: ".gcc_except_table", Type: elf.SHT_PROGBITS, Flags: readable}
	frameSection      = object.Section{Name: ".eh_frame", Type: elf.SHT_PROGBITS, Flags: readable}
)

// specialSections have a type and flags that follow from the name, or from its part before a dot.
var specialSections = []object.Section{
	textSection, relocatedSection, dataSection, zeroSection, threadDataSection, threadZeroSection,
	{Name: ".init_array", Type: elf.SHT_INIT_ARRAY, Flags: writable},
	{Name: ".fini_array", Type: elf.SHT_FINI_ARRAY, Flags: writable},
	{Name: ".preinit_array", Type: elf.SHT_PREINIT_ARRAY, Flags: writable},
	{Name: ".note", Type: elf.SHT_NOTE, Flags: readable},
}

// sectionFor returns the section of g, given the usual one for its contents.
func (m *Module) sectionFor(g *ir.Global, usual object.Section) object.Section {
	s := m.besides(g, usual)
	if g.Section != "" {
		s = m.namedSection(g, usual)
	}
	if m.globals[g.ID].symbol.Retained {
		return m.retaining(g, s)
	}
	return s
}

func (m *Module) namedSection(g *ir.Global, usual object.Section) object.Section {
	s := object.Section{Name: g.Section, Group: m.groupOf(g), Type: elf.SHT_PROGBITS, Flags: usual.Flags}
	for _, special := range specialSections {
		if rest, ok := strings.CutPrefix(s.Name, special.Name); ok && (rest == "" || rest[0] == '.') {
			s.Type, s.Flags = special.Type, s.Flags|special.Flags
			break
		}
	}
	if s.Type == elf.SHT_NOBITS && (g.Init == nil || !isZero(g.Init)) {
		ir.Refuse(g.Pos, "section %q can hold only zeros", s.Name)
	}
	return s
}

// besides returns the section, of the usual kind, that the linker keeps or drops with g.
func (m *Module) besides(g *ir.Global, usual object.Section) object.Section {
	usual.Group = m.groupOf(g)
	if m.hasOwnSections(g) {
		usual.Name += "." + m.globals[g.ID].symbol.Name
	}
	return usual
}

func (m *Module) hasOwnSections(g *ir.Global) bool {
	isAsked := m.FunctionSections && g.Kind == ir.Function || m.DataSections && g.Kind == ir.Variable
	return m.groupOf(g) != nil || isAsked && !m.file.MachO
}

func (m *Module) groupOf(g *ir.Global) *ir.Comdat {
	if m.file.MachO {
		return nil
	}
	return g.Comdat
}

func isZero(d *ir.Data) bool {
	return len(d.Refs) == 0 && !slices.ContainsFunc(d.Chunks, func(c ir.Chunk) bool { return len(bytes.TrimLeft(c.Bytes, "\x00")) > 0 })
}

// usualSection returns the section that suits a variable's contents.
func usualSection(g *ir.Global) object.Section {
	switch tls := g.TLS != ir.NotThreadLocal; {
	case tls && isZero(g.Init):
		return threadZeroSection
	case tls:
		return threadDataSection
	case g.Constant && slices.ContainsFunc(g.Init.Refs, func(r ir.Ref) bool { return !r.Relative }):
		return relocatedSection
	case g.Constant:
		return readOnlySection
	case isZero(g.Init):
		return zeroSection
	}
	return dataSection
}

// mergeableSection returns the section in which the linker may share g's bytes with their equals, if there is one.
func (m *Module) mergeableSection(g *ir.Global, size, align uint64) (object.Section, bool) {
	if !g.Constant || !g.UnnamedAddr || !g.Linkage.IsLocal() || g.TLS != ir.NotThreadLocal || g.Section != "" || g.Comdat != nil || len(g.Init.Refs) > 0 {
		return object.Section{}, false
	}
	if !isString(g.Init, size) {
		return constantSection(size, align), true
	}
	name := ".rodata.str1.1"
	if align > 1 {
		name = ".rodata.str1." + strconv.FormatUint(align, 10)
	}
	return object.Section{Name: name, Type: elf.SHT_PROGBITS, Flags: readable | elf.SHF_MERGE | elf.SHF_STRINGS, EntSize: 1}, true
}

// isString reports whether the last of size bytes is the only zero among them.
func isString(d *ir.Data, size uint64) bool {
	if len(d.Chunks) != 1 || d.Chunks[0].Offset != 0 {
		return len(d.Chunks) == 0 && size == 1
	}
	text := bytes.TrimSuffix(d.Chunks[0].Bytes, []byte{0})
	return uint64(len(text)) == size-1 && bytes.IndexByte(text, 0) < 0
}

var constantSections = [...]string{4: ".rodata.cst4", 8: ".rodata.cst8", 16: ".rodata.cst16", 32: ".rodata.cst32", 64: ".rodata.cst64"}

// constantSection returns the section for read-only bytes whose address does not matter.
func constantSection(size, align uint64) object.Section {
	if size >= uint64(len(constantSections)) || constantSections[size] == "" || align > size {
		return readOnlySection
	}
	return object.Section{Name: constantSections[size], Type: elf.SHT_PROGBITS, Flags: readable | elf.SHF_MERGE, EntSize: size}
}
