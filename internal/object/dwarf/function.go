package dwarf

import (
	"strconv"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// Function is the description of one function. A place in it is the index of one of its real instructions, in their
// final order, or their number for its end.
type Function struct {
	module *Module
	id     ir.GlobalID
	atom   *object.Atom
	size   int // instructions
	root   *scope
	rows   []row
	labels map[int]*object.Symbol

	program []byte // its part of the line table, once it is placed
	printed int    // rows, in assembly
}

// IsCode reports whether an instruction is a real one. Inline assembly may spell those as data.
func IsCode(in *mach.Inst) bool {
	return in.Op >= mach.FirstOpcode || in.Op == mach.Bytes || in.Op == mach.Word
}

// span is the instructions from one index up to another.
type span struct{ from, to int }

// describer holds what is needed while a function's code exists.
type describer struct {
	*Function
	f       *mach.Func
	code    []instruction
	blocks  []span // by block
	locator *ir.Locator
	scopes  map[scopeKey]*scope
}

// instruction is a real one.
type instruction struct {
	*mach.Inst
	block ir.Block
	// at is where it is in the source. Code that the back end adds has the location of its neighbour.
	at     *debuginfo.Location
	isOwn  bool // that location is its own
	leaves bool // it is part of an epilogue
}

// Describe returns the description of a function whose code goes into an atom, or nil if it has none. The caller then
// calls Place, or AppendDirectives for each index. Several workers may call it at once.
func (m *Module) Describe(f *mach.Func, atom *object.Atom) *Function {
	if f.IR.Subprogram == nil {
		return nil
	}
	d := describer{
		Function: &Function{module: m, id: f.IR.Global.ID, atom: atom, labels: map[int]*object.Symbol{}},
		f:        f, locator: ir.NewLocator(f.IR),
	}
	d.root = &scope{node: f.IR.Subprogram}
	d.scopes = map[scopeKey]*scope{{node: f.IR.Subprogram}: d.root}
	d.listCode()
	if d.size == 0 {
		return nil
	}
	bodyStart := d.locateAddedCode()
	d.findRows(bodyStart)
	d.findSpans()
	d.findVariables()
	return d.Function
}

func (d *describer) listCode() {
	most := 0
	for _, b := range d.f.Order {
		most += len(d.f.Blocks[b].Insts)
	}
	d.blocks, d.code = make([]span, len(d.f.Blocks)), make([]instruction, 0, most)
	for _, b := range d.f.Order {
		d.blocks[b].from = len(d.code)
		for _, in := range d.f.Blocks[b].Insts {
			if !IsCode(in) {
				continue
			}
			at := d.locator.At(in.Pos)
			if at != nil && d.scopeOf(at.Scope, at.InlinedAt) == nil {
				at = nil // it belongs to some other function
			}
			d.code = append(d.code, instruction{Inst: in, block: b, at: at, isOwn: at != nil})
		}
		d.blocks[b].to = len(d.code)
	}
	d.size = len(d.code)
}

// locateAddedCode gives each instruction a location, and returns the index at which the prologue ends.
//
// The prologue has the line at which the body starts. An epilogue has that of its return, so that a breakpoint there
// still finds the frame. Other code has the location of what comes before it in its block, or else after it.
func (d *describer) locateAddedCode() (bodyStart int) {
	function := d.root.node
	entry := &debuginfo.Location{Line: max(function.BodyLine, function.Line), Scope: function}
	for bodyStart < d.size && (!d.code[bodyStart].isOwn || d.code[bodyStart].at.Line == 0) {
		d.code[bodyStart].at = entry
		bodyStart++
	}
	inherit := func(i, from int) {
		if in := &d.code[i]; in.at == nil && in.block == d.code[from].block {
			in.at = d.code[from].at
		}
	}
	for i := d.size - 1; i >= 0; i-- {
		in := &d.code[i]
		in.leaves = in.Traits&mach.Returns != 0
		if i+1 < d.size && in.Pos == 0 && d.code[i+1].leaves && d.code[i+1].block == in.block {
			in.leaves = true
			inherit(i, i+1)
		}
	}
	for i := 1; i < d.size; i++ {
		inherit(i, i-1)
	}
	for i := d.size - 2; i >= 0; i-- {
		inherit(i, i+1)
	}
	for i := range d.code {
		if d.code[i].at == nil { // a whole block, which is in no line
			before := d.code[i-1].at
			d.code[i].at = &debuginfo.Location{Scope: before.Scope, InlinedAt: before.InlinedAt}
			if d.code[i].Traits&(mach.Calls|mach.Loads|mach.Stores) != 0 { // it may be seen in a backtrace
				d.code[i].at = &debuginfo.Location{Scope: function}
			}
		}
	}
	return bodyStart
}

// label returns the symbol of an index. All are asked for before the code is placed or printed.
func (f *Function) label(index int) *object.Symbol {
	if f.labels[index] == nil {
		f.labels[index] = &object.Symbol{Atom: f.atom}
		if f.module.assembly {
			f.labels[index].Name = ".LPC" + strconv.Itoa(int(f.id)) + "_" + strconv.Itoa(index)
		}
	}
	return f.labels[index]
}

func (f *Function) labelSpan(s span) {
	f.label(s.from)
	f.label(s.to)
}

// Place tells a function in an object the offset of each index.
func (f *Function) Place(offsetOf func(index int) int) {
	for index, label := range f.labels {
		label.Offset = uint64(offsetOf(index))
	}
	f.encodeRows(offsetOf)
}

// AppendDirectives appends what stands before the instruction of an index in assembly, or after the last.
func (f *Function) AppendDirectives(out []byte, index int) []byte {
	if label := f.labels[index]; label != nil {
		out = append(append(out, label.Name...), ":\n"...)
	}
	if f.printed < len(f.rows) && f.rows[f.printed].index == index {
		out = f.rows[f.printed].appendDirective(out)
		f.printed++
	}
	return out
}
