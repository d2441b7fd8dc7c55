// Package dwarf writes DWARF 5 for finished machine code, in objects and in assembly.
//
// It only looks at the code. Each instruction has the Pos of the IR that it stands for, and that leads to a location
// with its scope and its inlined calls. A worker describes each function by itself (function.go): the rows of its line
// table (line.go), the ranges of its scopes (scope.go), and where its variables are (variable.go, register.go). Until
// the code is encoded or printed, a place in it is the index of an instruction.
//
// Finish then builds the tree of entries (entry.go) for the functions (code.go) and for all types and variables that
// they lead to (node.go), in the order of the source. A module becomes one unit, however many it was linked from.
//
// A variable is given a place only where that is sure to hold its value. Elsewhere a debugger says "optimized out".
package dwarf

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

const version = 5

// Module is the debug information of an object in the making.
type Module struct {
	source   *ir.Debug
	file     *object.File
	target   *mach.DebugInfo
	assembly bool
	// symbolOf returns the symbol of a global that the object defines, or nil.
	symbolOf func(*ir.Global) *object.Symbol

	files       []*debuginfo.File // by their numbers in the line table; the first is the unit's
	fileNumbers []uint32          // by File.Number
}

// NewModule returns nil if a module has nothing to describe, or the file cannot hold DWARF.
func NewModule(m *ir.Module, file *object.File, assembly bool, symbolOf func(*ir.Global) *object.Symbol) *Module {
	speaks := func(unit *debuginfo.Node) bool { return !unit.Has(debuginfo.Silent) }
	if m.Debug == nil || file.Info.Debug == nil || file.MachO || !slices.ContainsFunc(m.Debug.Units, speaks) {
		return nil
	}
	d := &Module{source: m.Debug, file: file, target: file.Info.Debug, assembly: assembly, symbolOf: symbolOf}
	d.numberFiles(cmp.Or(m.Debug.Units[0].File, &debuginfo.File{Name: m.SourceName}))
	return d
}

// section is one of DWARF's in the making.
type section struct {
	object.Data
	atom  *object.Atom
	named bool // its places need names, as in assembly
}

func (m *Module) newSection(name string) *section {
	atom := &object.Atom{Section: object.Section{Name: name, Type: elf.SHT_PROGBITS}, Align: 1}
	return &section{atom: atom, named: m.assembly}
}

// here returns a symbol for the end of the section so far.
func (s *section) here() *object.Symbol {
	symbol := &object.Symbol{Atom: s.atom, Offset: uint64(len(s.Bytes))}
	if s.named {
		// No private global has such a name: one with a dollar gets a second one after it.
		symbol.Name = ".L" + s.atom.Section.Name[1:] + strconv.Itoa(len(s.atom.Symbols)) + "$"
		s.atom.Symbols = append(s.atom.Symbols, symbol.Use())
	}
	return symbol
}

// startTable writes the header that the line table and the lists share. Its length is left to SetLength.
func (m *Module) startTable(s *section) {
	const segmentSize = 0
	s.Word(0)
	s.Byte(version, 0, byte(m.file.PointerSize), segmentSize)
}

func (m *Module) address(d *object.Data, at *object.Symbol) {
	d.Ref(object.Ref{Size: uint8(m.file.PointerSize), Target: at})
}

// writer builds the sections.
type writer struct {
	*Module
	info, abbreviations, lines, strings, ranges, locations *section

	unit     *entry
	entries  map[*debuginfo.Node]*entry
	abstract map[*debuginfo.Node]*entry // see abstractOf
	empty    []*debuginfo.Node          // those whose entries are yet to be filled in
	// locals has the entry of each local variable, or nil if it has several.
	locals map[*debuginfo.Node]*entry
	// declaring are the blocks that hold a static variable, and values what is known of each global one.
	declaring map[*debuginfo.Node]bool
	values    map[*debuginfo.Node][]ir.DebugGlobal

	stringAt map[string]*object.Symbol
	codes    map[string]uint64 // of the abbreviations
}

// Finish adds the sections to the file. The functions are in the order of the source.
func (m *Module) Finish(functions []*Function) {
	w := &writer{
		Module: m, info: m.newSection(".debug_info"), abbreviations: m.newSection(".debug_abbrev"),
		lines: m.newSection(".debug_line"), strings: m.newSection(".debug_str"),
		ranges: m.newSection(".debug_rnglists"), locations: m.newSection(".debug_loclists"),
		entries: map[*debuginfo.Node]*entry{}, locals: map[*debuginfo.Node]*entry{},
		declaring: map[*debuginfo.Node]bool{}, values: map[*debuginfo.Node][]ir.DebugGlobal{},
		abstract: map[*debuginfo.Node]*entry{}, stringAt: map[string]*object.Symbol{}, codes: map[string]uint64{},
	}
	w.strings.atom.Section.Flags, w.strings.atom.Section.EntSize = elf.SHF_MERGE|elf.SHF_STRINGS, 1
	w.startUnit(functions)
	w.findGlobals()
	w.addFunctions(functions)
	w.addListed()
	w.fillEntries()
	w.writeUnit()
	w.writeLines(functions)
	for _, s := range []*section{w.ranges, w.locations} {
		if len(s.Bytes) > 0 {
			s.SetLength(0)
		}
	}
	for _, s := range []*section{w.abbreviations, w.info, w.ranges, w.locations, w.strings, w.lines} {
		if len(s.Bytes) > 0 || s == w.lines {
			s.Fill(s.atom)
			m.file.Atoms = append(m.file.Atoms, s.atom)
		}
	}
}

func (w *writer) startUnit(functions []*Function) {
	first := w.source.Units[0]
	w.unit = &entry{tag: dwarf.TagCompileUnit}
	w.text(w.unit, dwarf.AttrProducer, first.Name+" with weft")
	w.unit.number(dwarf.AttrLanguage, uint64(first.Language))
	w.text(w.unit, dwarf.AttrName, w.files[0].Name)
	w.text(w.unit, dwarf.AttrCompDir, w.files[0].Directory)
	w.unit.offset(dwarf.AttrStmtList, formSectionOffset, w.lines.here())
	if len(functions) == 0 {
		return
	}
	w.unit.add(dwarf.AttrLowpc, formAddress).Byte(make([]byte, w.file.PointerSize)...)
	w.unit.offset(dwarf.AttrRanges, formSectionOffset, w.startList(w.ranges))
	for _, f := range functions {
		w.ranges.Byte(rangeKinds.startEnd)
		w.address(&w.ranges.Data, f.label(0))
		w.address(&w.ranges.Data, f.label(f.size))
	}
	w.ranges.Byte(endOfList)
}
