package emit

import (
	"debug/elf"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/object/dwarf"
)

var (
	commentSection = object.Section{
		Name: ".comment", Type: elf.SHT_PROGBITS, Flags: elf.SHF_MERGE | elf.SHF_STRINGS, EntSize: 1,
	}
	debugFrameSection = object.Section{Name: ".debug_frame", Type: elf.SHT_PROGBITS}
)

// addComment names weft in the object, as compilers do.
func (m *Module) addComment() {
	if m.ForLoader || m.file.MachO || m.target.Info().NoOperatingSystem {
		return
	}
	if m.Assembly {
		m.file.Header = append(m.file.Header, "\t.ident\t\"weft\"\n"...)
		return
	}
	atom, name := &object.Atom{Section: commentSection, Align: 1}, object.Data{Bytes: []byte("weft\x00")}
	name.Fill(atom)
	m.file.Atoms = append(m.file.Atoms, atom)
}

func (m *Module) startDebugInfo() {
	if m.ForLoader {
		return
	}
	m.debug = dwarf.NewModule(m.source, &m.file, m.Assembly, func(g *ir.Global) *object.Symbol {
		out := &m.globals[g.ID]
		if !out.placed && out.symbol.Binding != object.Common {
			return nil // a debugger's wish to see it must not make the linker look for it
		}
		return out.symbol.Use()
	})
	if m.debug != nil && m.file.Info.NoUnwinding {
		m.file.Header = append(m.file.Header, "\t.cfi_sections .debug_frame\n"...)
	}
}

// describesFrames reports whether the output has call frame information, for exceptions or for a debugger.
func (m *Module) describesFrames() bool { return !m.file.Info.NoUnwinding || m.debug != nil }

func (m *Module) addDebugInfo() {
	if m.debug == nil {
		return
	}
	var functions []*dwarf.Function
	for i := range m.globals {
		if described := m.globals[i].described; described != nil {
			functions = append(functions, described)
		}
	}
	m.debug.Finish(functions)
	if m.file.Info.NoUnwinding && !m.Assembly {
		m.addDebugFrames()
	}
}

// addDebugFrames adds .debug_frame, for a machine that has no .eh_frame. Its entries refer by addresses and offsets,
// where those of .eh_frame do by distances.
func (m *Module) addDebugFrames() {
	const commonMark, version, noAugmentation, codeFactor = -1, 1, 0, 1
	atom, size := &object.Atom{Section: debugFrameSection, Align: uint64(m.file.PointerSize)}, uint8(m.file.PointerSize)
	var d object.Data
	d.Word(0)
	d.Word(commonMark)
	d.Byte(version, noAugmentation, codeFactor, cfaDataFactor&0x7f, m.file.Info.ReturnAddress)
	d.Bytes = m.appendEntryRules(d.Bytes)
	m.closeEntry(&d, 0)
	for i := range m.globals {
		g, start := &m.globals[i], len(d.Bytes)
		if !g.placed || m.source.Globals[i].Kind != ir.Function || g.atom.Size == 0 {
			continue
		}
		code := &object.Symbol{Atom: &g.atom}
		d.Word(0)
		d.Ref(object.Ref{Size: 4, Target: &object.Symbol{Atom: atom}})
		d.Ref(object.Ref{Size: size, Target: code})
		d.Ref(object.Ref{Size: size, Target: &object.Symbol{Atom: &g.atom, Offset: g.atom.Size}, Base: code})
		d.Byte(g.frame.rules...)
		m.closeEntry(&d, start)
	}
	d.Fill(atom)
	m.file.Atoms = append(m.file.Atoms, atom)
}
