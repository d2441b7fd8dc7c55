package emit

import (
	"cmp"
	"debug/elf"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// Assembly in any function may name a symbol that any other defines. So workers only note what their assembly says of
// names, and Finish carries that out in the order of the source.

// name is what some assembly says of a symbol.
type name struct {
	mach.Symbol
	symbol      *object.Symbol
	equals, end *object.Symbol // nil unless it is defined, and has a size that reaches to a label
}

func (m *Module) checkSpelling(pos ir.Pos, names ...string) {
	for _, name := range names {
		if strings.IndexByte(name, 0) >= 0 || m.Assembly && !object.CanSpell(name) {
			ir.Refuse(pos, "the name %q cannot be written in this form of output", name)
		}
	}
}

// globalNamed returns the global that assembly means by a name, or nil.
func (m *Module) globalNamed(name string) *ir.Global {
	for _, spelled := range [...]string{name, "\x01" + name} {
		if g := m.source.Lookup(spelled); g != nil && !g.IsIntrinsic() {
			return g
		}
	}
	return nil
}

func (m *Module) symbolNamed(s *mach.Symbol) *object.Symbol {
	if g := m.globalNamed(s.Name); g != nil {
		return m.globals[g.ID].symbol.Use()
	}
	m.checkSpelling(s.Pos, s.Name)
	switch {
	case m.file.MachO:
		ir.Refuse(s.Pos, "the name %q in inline assembly is not supported on Darwin", s.Name)
	case strings.HasPrefix(s.Name, m.labelPrefix): // it must differ from weft's own labels
		return m.extern(s.Name + "$asm")
	}
	return m.extern(s.Name)
}

// named returns what a NamedRef stands for. A label that is not exported is that of this very text.
func (e *Emitter) named(i int) *object.Symbol {
	s := &e.f.Assembled.Symbols[i]
	if e.labels[i] != nil && !s.IsExported() && !s.ByName {
		return e.labels[i]
	}
	if g := e.mod.globalNamed(s.Name); g != nil && !s.ByName { // the GOT has no entry for a local alias
		return e.symbol(mach.Ref{Kind: mach.GlobalRef, Index: uint32(g.ID)})
	}
	return e.mod.symbolNamed(s)
}

func (e *Emitter) noteNames() {
	e.callee = true
	for i, s := range e.f.Assembled.Symbols {
		if s.Name == "" {
			continue
		}
		n := name{Symbol: s, symbol: e.mod.symbolNamed(&s), equals: e.labels[i]}
		if s.Equals.Kind != mach.NoRef {
			n.equals = e.symbol(s.Equals)
		}
		if s.End.Kind != mach.NoRef {
			n.end = e.symbol(s.End)
		}
		e.out.names = append(e.out.names, n)
	}
}

// groupNamed returns the one COMDAT group of a name.
func (m *Module) groupNamed(name string) *ir.Comdat {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.groups == nil {
		m.groups = map[string]*ir.Comdat{}
		for _, g := range m.source.Globals {
			if g.Comdat != nil {
				m.groups[g.Comdat.Name] = g.Comdat
			}
		}
	}
	if m.groups[name] == nil {
		m.groups[name] = &ir.Comdat{Name: name}
	}
	return m.groups[name]
}

// namer carries out what assembly says of names.
type namer struct {
	*Module
	definitions        map[*object.Symbol]*name
	exported, repeated map[*object.Symbol]bool
}

// settleNames runs once all code is emitted.
func (m *Module) settleNames() {
	all := m.own.names
	for i := range m.globals {
		all = append(all, m.globals[i].names...)
	}
	n := namer{m, map[*object.Symbol]*name{}, map[*object.Symbol]bool{}, map[*object.Symbol]bool{}}
	for i := range all {
		n.collect(&all[i])
	}
	for i := range all {
		if n.definitions[all[i].symbol] == &all[i] {
			n.define(&all[i], 0)
		}
	}
	for i := range all {
		n.describe(&all[i])
	}
	for i := range all {
		n.inherit(&all[i])
		n.addVersions(&all[i])
	}
}

// collect notes a definition. Inlining and unrolling copy statements, so a label that is not exported may repeat.
func (n namer) collect(def *name) {
	s := def.symbol
	n.exported[s] = n.exported[s] || def.IsExported()
	switch first := n.definitions[s]; {
	case def.equals == nil:
	case s.Atom != nil || s.Binding == object.Common || first != nil && (def.IsExported() || def.Label == ir.NoBlock):
		ir.Refuse(def.Pos, "inline assembly defines %q, which is defined already", def.Name)
	case first == nil:
		n.definitions[s] = def
	default:
		n.repeated[s] = true
	}
}

// maxEquations bounds a chain of symbols that stand for each other.
const maxEquations = 64

func (n namer) define(def *name, depth int) {
	s, target := def.symbol, def.equals
	if s.Atom != nil {
		return
	}
	if next := n.definitions[target]; next != nil && depth < maxEquations {
		n.define(next, depth+1)
	}
	if target.Atom == nil {
		ir.Refuse(def.Pos, "%q must stand for a definition in this module", def.Name)
	}
	s.Atom, s.Offset = target.Atom, target.Offset+uint64(def.Offset)
	if s.Atom.Section.Flags&elf.SHF_TLS != 0 {
		s.Type = elf.STT_TLS
	}
	if !n.exported[s] {
		s.Binding = object.Local
	}
	if !n.Assembly {
		s.Atom.Symbols = append(s.Atom.Symbols, s)
		return
	}
	n.file.Unplaced = append(n.file.Unplaced, s) // for its binding and its type
	n.trail("\t.set\t%s, %s%+d\n", spell(s), spell(target), def.Offset)
}

func spell(s *object.Symbol) []byte { return object.AppendName(nil, s.Name) }

func (n namer) trail(format string, args ...any) {
	n.file.Trailer = fmt.Appendf(n.file.Trailer, format, args...)
}

// describe gives a symbol its binding, visibility, type and size.
func (n namer) describe(def *name) {
	s := def.symbol
	switch isUsedElsewhere := def.equals == nil || def.ByName || n.globalNamed(def.Name) != nil; {
	case n.repeated[s] && isUsedElsewhere:
		ir.Refuse(def.Pos, "inline assembly defines %q more than once, so only its own statement can use it", def.Name)
	case s.Atom == nil && strings.HasPrefix(def.Name, n.labelPrefix) && n.globalNamed(def.Name) == nil:
		ir.Refuse(def.Pos, "inline assembly uses the label %q, which is not defined", def.Name)
	case def.Weak:
		s.Binding = object.Weak
	case def.Global && s.Binding != object.Weak && s.Binding != object.Common:
		s.Binding = object.Global
	}
	if def.Visibility != ir.Default {
		s.Visibility = def.Visibility
	}
	if def.Type != elf.STT_NOTYPE && s.Type != elf.STT_TLS {
		s.Type = def.Type
	}
	switch {
	case def.end != nil && (s.Atom == nil || def.end.Atom != s.Atom):
		ir.Refuse(def.Pos, "the size of %q must end at a label in its own section", def.Name)
	case n.Assembly && def.end != nil:
		n.trail("\t.size\t%s, %s-%[1]s\n", spell(s), spell(def.end))
	case def.end != nil:
		s.Size = def.end.Offset - min(s.Offset, def.end.Offset)
	case def.Size != 0:
		n.setSize(s, def.Size)
	}
}

func (n namer) setSize(s *object.Symbol, size uint64) {
	s.Size = size
	if n.Assembly {
		n.trail("\t.size\t%s, %d\n", spell(s), size)
	}
}

// inherit gives a symbol the type and the size of the one that it stands for, unless it has its own.
func (n namer) inherit(def *name) {
	s, target := def.symbol, def.equals
	if target == nil {
		return
	}
	s.Type = cmp.Or(s.Type, target.Type)
	if s.Size == 0 && def.end == nil && target.Size != 0 {
		n.setSize(s, target.Size)
	}
}

// addVersions gives a definition further names, and makes a reference one to a version.
func (n namer) addVersions(def *name) {
	s := def.symbol
	for _, version := range def.Versions {
		switch {
		case n.Assembly:
			n.trail("\t.symver\t%s, %s\n", spell(s), version)
		case s.Atom == nil:
			s.Name = strings.Replace(version, "@@@", "@", 1)
		default:
			s.Atom.Symbols = append(s.Atom.Symbols, &object.Symbol{
				Name: strings.Replace(version, "@@@", "@@", 1), Binding: s.Binding, Visibility: s.Visibility,
				Type: s.Type, Atom: s.Atom, Offset: s.Offset, Size: s.Size,
			})
		}
	}
}
