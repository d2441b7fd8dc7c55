// Package emit turns finished machine functions, and a module's variables, into an object.File.
//
// NewModule makes a symbol and an atom for each global. Workers then fill in the atoms of the functions, in any
// order: as machine code, whose jumps start short and grow until all of them reach, or as assembly. Each function
// brings its constants, jump tables and exception table as further atoms. Finish lists everything in the order
// of the source, so the result does not depend on which worker was first.
package emit

import (
	"cmp"
	"debug/elf"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/object/dwarf"
)

// Options say what to make of a module.
type Options struct {
	// Assembly asks for that in place of machine code, and Lists for the text of machine code too.
	Assembly, Lists bool
	// ForLoader leaves out what only a file needs, such as debug information.
	ForLoader bool
	// FunctionSections and DataSections give each function, or each variable, a section that a linker can drop.
	FunctionSections, DataSections bool
}

// Module is an object in the making. Its Emitters may run at the same time.
type Module struct {
	Options

	source *ir.Module
	target mach.Assembler
	file   object.File
	debug  *dwarf.Module // nil without debug information
	// What starts the name of a symbol that other files see, of a private one, and of a label.
	globalPrefix, privatePrefix, labelPrefix string

	globals []global                      // by GlobalID
	own     global                        // what the module's own assembly makes
	blocks  map[ir.Address]*object.Symbol // those whose address is in data

	mu      sync.Mutex
	externs map[string]*object.Symbol // library functions that the source does not declare
	cells   map[*object.Symbol]*object.Symbol
	groups  map[string]*ir.Comdat // once assembly names one
}

// global is the output for an ir.Global.
type global struct {
	symbol object.Symbol
	// direct, if set, is a private twin of symbol. A shared library's code may reach only that by its distance.
	direct *object.Symbol
	atom   object.Atom
	placed bool // the atom is part of the output

	taken         []uint32       // the labels of a function that are in blocks
	before, after []*object.Atom // a function's constants, and its tables
	frame         frame
	record        []byte // from a mach.Describer
	described     *dwarf.Function

	// These come from inline assembly.
	names      []name
	procedures []procedure
}

// NewModule starts the machine code or the assembly of m, with its variables. It may refuse.
func NewModule(m *ir.Module, target mach.Assembler, opts Options) *Module {
	mod := &Module{
		Options: opts, source: m, target: target, privatePrefix: ".L", labelPrefix: ".L",
		globals: make([]global, len(m.Globals)), blocks: map[ir.Address]*object.Symbol{},
		externs: map[string]*object.Symbol{}, cells: map[*object.Symbol]*object.Symbol{},
	}
	info := target.Info()
	mod.file = object.File{Info: target.Object(), PointerSize: info.PointerBits / 8}
	mod.file.MachO = info.Spec.Triple.OS == mach.Darwin && !opts.ForLoader // which knows one format
	mod.file.SourceName = strings.ReplaceAll(m.SourceName, "\x00", "")
	if mod.file.MachO {
		mod.globalPrefix, mod.privatePrefix, mod.labelPrefix = "_", "l_", "L"
	}
	for _, g := range m.Globals {
		mod.declare(g)
	}
	mod.findRetained()
	for _, g := range m.Globals {
		mod.define(g)
	}
	for _, g := range m.Globals {
		if g.Kind == ir.Alias || g.Kind == ir.IFunc {
			mod.defineAlias(g)
		}
	}
	mod.startDebugInfo()
	return mod
}

// isDirective reports whether g is a variable that instructs the compiler, and no part of the program.
func isDirective(g *ir.Global) bool {
	return g.Kind == ir.Variable && (strings.HasPrefix(g.Name, "llvm.") || g.Section == "llvm.metadata")
}

// Omits reports whether a target writes nothing for a global.
func Omits(target mach.Target, g *ir.Global) bool {
	d, ok := target.(mach.Describer)
	return ok && d.Omits(g)
}

func (m *Module) declare(g *ir.Global) {
	s := &m.globals[g.ID].symbol
	s.Name, s.Binding, s.Visibility = m.symbolName(g), bindingOf(g), g.Visibility
	names := []string{s.Name, g.Section, ""}
	if g.Comdat != nil {
		names[2] = g.Comdat.Name
	}
	m.checkSpelling(g.Pos, names...)
	if g.TLS != ir.NotThreadLocal {
		s.Type = elf.STT_TLS
	}
	if marker, ok := m.target.(mach.VariantMarker); ok && g.Sig != nil {
		s.Variant.Store(marker.IsVariant(&m.source.Types, g.Sig))
	}
}

func (m *Module) symbolName(g *ir.Global) string {
	name, verbatim := strings.CutPrefix(g.Name, "\x01")
	switch {
	case g.Linkage == ir.Private && isLabelLike(name):
		return m.privatePrefix + name + "$" + strconv.Itoa(int(g.ID))
	case g.Linkage == ir.Private:
		return m.privatePrefix + name
	case name == "":
		return m.globalPrefix + "__unnamed_" + strconv.Itoa(int(g.ID))
	case verbatim:
		return name
	}
	return m.globalPrefix + name
}

func bindingOf(g *ir.Global) object.Binding {
	switch g.Linkage {
	case ir.Private:
		return object.Private
	case ir.Internal:
		return object.Local
	case ir.LinkOnce, ir.LinkOnceODR, ir.Weak, ir.WeakODR, ir.ExternWeak:
		return object.Weak
	case ir.Common:
		if g.TLS == ir.NotThreadLocal && g.Section == "" {
			return object.Common
		}
		return object.Weak
	}
	return object.Global
}

func (m *Module) define(g *ir.Global) {
	out := &m.globals[g.ID]
	switch {
	case !g.IsDefined() || isDirective(g) || Omits(m.target, g):
	case g.Kind == ir.Function:
		out.symbol.Type = elf.STT_FUNC
		out.atom = object.Atom{Section: m.sectionFor(g, textSection), Pos: g.Pos, Align: max(g.Align, 1)}
		out.placed = true
		m.place(g, &out.atom, 0)
	case g.Kind == ir.Variable:
		m.defineVariable(g)
	}
}

// place defines the symbol of g in an atom.
func (m *Module) place(g *ir.Global, a *object.Atom, offset uint64) {
	out := &m.globals[g.ID]
	s := &out.symbol
	s.Atom, s.Offset = a, offset
	a.Symbols = append(a.Symbols, s)
	if g.IsDirect() && s.Binding == object.Global && s.Visibility == ir.Default && s.Type != elf.STT_TLS && a.Section.Group == nil && !m.file.MachO {
		out.direct = &object.Symbol{Name: m.privatePrefix + s.Name + "$local", Atom: a, Offset: offset}
		a.Symbols = append(a.Symbols, out.direct)
	}
}

func (m *Module) defineAlias(g *ir.Global) {
	target, offset := g, int64(0)
	for range m.source.Globals {
		if target.Kind != ir.Alias && target.Kind != ir.IFunc {
			break
		}
		if target.Kind == ir.IFunc {
			m.globals[g.ID].symbol.Type = elf.STT_GNU_IFUNC
		}
		target, offset = m.source.Globals[target.Target], offset+target.Offset
	}
	s, home := &m.globals[g.ID].symbol, &m.globals[target.ID]
	if !home.placed {
		ir.Refuse(g.Pos, "%q must stand for a definition in this module", g.Name)
	}
	if s.Type != elf.STT_GNU_IFUNC {
		s.Type = home.symbol.Type
	}
	if target.Kind == ir.Variable {
		s.Size = m.source.Size(g.Type)
	}
	m.place(g, &home.atom, uint64(offset))
}

// extern returns the symbol of a library function.
func (m *Module) extern(name string) *object.Symbol {
	if g := m.source.Lookup(name); g != nil && g.Linkage != ir.Private {
		return m.globals[g.ID].symbol.Use()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.externs[name]
	if s == nil {
		s = &object.Symbol{Name: m.globalPrefix + name, Binding: object.Global}
		m.externs[name] = s.Use()
	}
	return s
}

// cell returns a word that holds the address of g, so that read-only tables need no relocation at run time.
func (m *Module) cell(g *ir.Global) *object.Symbol {
	target := m.globals[g.ID].symbol.Use()
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.cells[target]
	if s == nil {
		size := uint64(m.file.PointerSize)
		s = newAtom(m.privatePrefix+target.Name+"$cell", relocatedSection, size)
		s.Atom.Size, s.Atom.Refs = size, []object.Ref{{Size: uint8(size), Target: target}}
		m.cells[target] = s
	}
	return s
}

// newAtom returns the private symbol at the start of a new atom.
func newAtom(name string, section object.Section, align uint64) *object.Symbol {
	both := &struct {
		atom    object.Atom
		symbol  object.Symbol
		symbols [1]*object.Symbol
	}{}
	both.atom = object.Atom{Section: section, Align: align, Symbols: both.symbols[:]}
	both.symbol.Name, both.symbol.Atom, both.symbols[0] = name, &both.atom, &both.symbol
	return both.symbol.Use()
}

// Finish returns the object, once every defined function is emitted. It may refuse.
func (m *Module) Finish() *object.File {
	f := &m.file
	m.settleNames()
	f.Atoms = append(f.Atoms, m.own.after...)
	var records [][]byte
	for _, kind := range []ir.GlobalKind{ir.Function, ir.Variable} {
		for i := range m.globals {
			if out := &m.globals[i]; out.placed && m.source.Globals[i].Kind == kind {
				f.Atoms = append(append(append(f.Atoms, out.before...), &out.atom), out.after...)
				if out.record != nil {
					records = append(records, out.record)
				}
			}
		}
	}
	m.addConstructors("llvm.global_ctors", ".init_array", elf.SHT_INIT_ARRAY)
	m.addConstructors("llvm.global_dtors", ".fini_array", elf.SHT_FINI_ARRAY)
	byName := func(a, b *object.Symbol) int { return cmp.Compare(a.Name, b.Name) }
	for _, s := range slices.SortedFunc(maps.Values(m.cells), byName) {
		f.Atoms = append(f.Atoms, s.Atom)
	}
	m.addFrames()
	m.addProperties()
	m.addDebugInfo()
	m.addComment()
	for i := range m.globals {
		if s := &m.globals[i].symbol; s.Atom == nil {
			f.Unplaced = append(f.Unplaced, s)
		}
	}
	for _, s := range slices.SortedFunc(maps.Values(m.externs), byName) {
		if s.Atom == nil { // or else assembly defines it
			f.Unplaced = append(f.Unplaced, s)
		}
	}
	for address, s := range m.blocks {
		if s.Atom == nil {
			g := m.source.Globals[address.Global]
			ir.Refuse(g.Pos, "the address of a block of %q is taken, but no such block is defined", g.Name)
		}
	}
	if d, ok := m.target.(mach.Describer); ok {
		f.Trailer = d.Trailer(m.source, records)
	}
	return f
}
