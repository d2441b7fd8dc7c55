package emit

import (
	"bytes"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// Emitter emits one function after another, and keeps its memory.
type Emitter struct {
	mod *Module
	f   *mach.Func
	id  ir.GlobalID
	out *global

	blocks    []*object.Symbol // made on demand, as are the next two
	constants []*object.Symbol
	tables    []*object.Symbol
	sites     []site
	callee    bool // the instruction at hand is a call, so it may name any symbol

	assembler
	assembled
	text    []byte
	scratch []byte
}

// Emit adds f, whose branches are resolved, to a module. It may refuse.
func (e *Emitter) Emit(m *Module, f *mach.Func) {
	e.mod, e.f, e.id = m, f, f.IR.Global.ID
	e.out = &m.globals[e.id]
	e.blocks, e.constants, e.tables = ir.Resize(e.blocks, len(f.Blocks)), ir.Resize(e.constants, len(f.Constants)), ir.Resize(e.tables, len(f.Tables))
	atom := &e.out.atom
	atom.Align = max(atom.Align, uint64(f.Target.Info().FuncAlign))
	for _, b := range f.Order {
		atom.Align = max(atom.Align, uint64(f.Blocks[b].Align))
	}
	e.startAssembled()
	if g := f.IR.Global; g.TypeCheck != nil {
		e.addPrefix(g.TypeCheck)
	}
	e.out.frame.secondKey = f.Frame.SecondKey
	e.findSites()
	if m.debug != nil {
		e.out.described = m.debug.Describe(f, atom)
	}
	if m.Assembly {
		e.print()
	} else {
		e.encode()
	}
	e.callee = true
	for _, callee := range f.VariantCallees {
		e.symbol(callee).Variant.Store(true)
	}
	for i, s := range e.tables {
		if s != nil {
			e.fillTable(s, f.Tables[i])
		}
	}
	if len(e.sites) > 0 {
		e.fillExceptionTable()
	}
	e.finishAssembled()
}

// addPrefix puts some bytes right before the function: at the end of an atom whose size keeps the function aligned.
func (e *Emitter) addPrefix(prefix []byte) {
	code := &e.out.atom
	if e.mod.file.MachO {
		ir.Refuse(code.Pos, "!func_sanitize is not supported on Darwin")
	}
	size := ir.AlignUp(uint64(len(prefix)), code.Align)
	e.out.before = append(e.out.before, &object.Atom{
		Section: code.Section, Pos: code.Pos, Align: code.Align, Size: size,
		Chunks: []ir.Chunk{{Offset: size - uint64(len(prefix)), Bytes: prefix}},
	})
}

// symbol returns what a reference in the instruction at hand stands for.
func (e *Emitter) symbol(r mach.Ref) *object.Symbol {
	switch r.Kind {
	case mach.GlobalRef:
		g := &e.mod.globals[r.Index]
		if g.direct != nil && !e.callee {
			return g.direct.Use()
		}
		return g.symbol.Use()
	case mach.ExternRef:
		return e.mod.extern(e.f.SymbolName(r))
	case mach.NamedRef:
		return e.named(int(r.Index))
	case mach.ConstantRef:
		return e.constant(int(r.Index))
	case mach.TableRef:
		return e.table(int(r.Index))
	case mach.BlockRef:
		return e.block(ir.Block(r.Index))
	}
	panic("emit: an instruction refers to a stack slot or to nothing")
}

func isCall(in *mach.Inst) bool { return in.Traits&(mach.Calls|mach.Returns) != 0 }

func (e *Emitter) labelName(kind labelKind, n int) string {
	var space [32]byte
	return string(e.mod.appendLabel(space[:0], kind, e.id, n))
}

// place returns a symbol for a place in the function: by its label in assembly, and else by its offset.
func (e *Emitter) place(kind labelKind, n int, at mark) *object.Symbol {
	if e.mod.Assembly {
		return &object.Symbol{Name: e.labelName(kind, n), Atom: &e.out.atom}
	}
	return &object.Symbol{Atom: &e.out.atom, Offset: uint64(e.offset(at))}
}

func (e *Emitter) block(b ir.Block) *object.Symbol {
	if e.blocks[b] == nil {
		var at mark
		if !e.mod.Assembly {
			at = e.starts[b]
		}
		e.blocks[b] = e.place(blockLabel, int(b), at)
	}
	return e.blocks[b]
}

func (e *Emitter) constant(i int) *object.Symbol {
	if e.constants[i] == nil {
		c := e.f.Constants[i]
		size, align := uint64(len(c.Bytes)), uint64(max(c.Align, 1))
		s := newAtom(e.labelName(constantLabel, i), constantSection(size, align), align)
		s.Atom.Size, s.Atom.Chunks = size, []ir.Chunk{{Bytes: bytes.Clone(c.Bytes)}}
		e.constants[i], e.out.before = s, append(e.out.before, s.Atom)
	}
	return e.constants[i]
}

const tableEntrySize = 4

func (e *Emitter) table(i int) *object.Symbol {
	if e.tables[i] == nil {
		e.tables[i] = e.newTable(tableLabel, i, readOnlySection)
	}
	return e.tables[i]
}

// newTable adds an atom that refers to the function's code, and so must be dropped with it.
func (e *Emitter) newTable(kind labelKind, n int, usual object.Section) *object.Symbol {
	s := newAtom(e.labelName(kind, n), e.mod.besides(e.f.IR.Global, usual), tableEntrySize)
	s.Atom.Pos = e.out.atom.Pos
	e.out.after = append(e.out.after, s.Atom)
	return s
}

func (e *Emitter) fillTable(s *object.Symbol, t mach.Table) {
	s.Atom.Size, s.Atom.Refs = tableEntrySize*uint64(len(t.Succs)), make([]object.Ref, len(t.Succs))
	for i, succ := range t.Succs {
		target := e.block(e.f.Blocks[t.From].Succs[succ].Block)
		s.Atom.Refs[i] = object.Ref{Offset: tableEntrySize * uint64(i), Size: tableEntrySize, Target: target, Base: s}
	}
}

// takenBlock returns the symbol by which data refers to the block of a label, or nil.
func (e *Emitter) takenBlock(label uint32) *object.Symbol {
	if label == 0 {
		return nil
	}
	return e.mod.blocks[ir.Address{Global: e.id, Label: label}]
}
