package asm

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Expand replaces each statement of a finished function by the instructions that its text assembles to.
func Expand(f *mach.Func) {
	checkNaked(f)
	if len(f.Assembled.Statements) == 0 {
		return
	}
	machine := f.Target.(Machine)
	frame := entryFrame(machine)
	for _, b := range f.Order {
		var code []*mach.Inst
		for _, in := range f.Blocks[b].Insts {
			if in.Traits&mach.Assembles == 0 {
				frame.follow(in)
				code = append(code, in)
				continue
			}
			code = append(code, expandStatement(f, in, &frame)...)
		}
		f.Blocks[b].Insts = code
	}
}

// checkNaked makes sure that a naked function has needed no frame, since it gets no prologue.
func checkNaked(f *mach.Func) {
	if f.IR.Sig == nil || f.IR.Sig.Attrs&ir.Naked == 0 {
		return
	}
	changesFrame := func(in *mach.Inst) bool { return in.Op == mach.CFADefine || in.Op == mach.CFASaved }
	if len(f.Frame.Slots) > 0 || slices.ContainsFunc(f.Blocks[f.Order[0]].Insts, changesFrame) {
		ir.Refuse(f.IR.Global.Pos, "the naked function @%s needs a frame: it may hold only inline assembly",
			f.IR.Name())
	}
}

func expandStatement(f *mach.Func, in *mach.Inst, frame *frameState) []*mach.Inst {
	t := template{f: f, machine: f.Target.(Machine), in: in, Statement: &f.Assembled.Statements[in.Imm]}
	a := newAssembler(f, t.expand(), t.posAt, inlineWork)
	a.Intel, a.pos = t.Source.Intel, in.Pos
	own := &fragment{frame: frame}
	a.own, a.current = own, own
	a.assemble()
	f.Assembled.Align = max(f.Assembled.Align, own.align)
	return own.insts
}

// Module assembles a module's own assembly into the fragments of a function without blocks.
func Module(m *ir.Module, target mach.Target) *mach.Func {
	machine, ok := target.(Machine)
	if !ok {
		ir.Refuse(m.Assembly[0].Pos, "module-level inline assembly (module asm) is not supported on this target")
	}
	var text strings.Builder
	var starts []int
	for _, line := range m.Assembly {
		starts = append(starts, text.Len())
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	posAt := func(offset int) ir.Pos {
		after, _ := slices.BinarySearch(starts, offset+1)
		return m.Assembly[after-1].PosAt(&m.Source, offset-starts[after-1])
	}
	scratch, f := new(ir.Func), new(mach.Func)
	scratch.Reset(ir.Header{Module: m})
	f.Reset(scratch, machine)
	a := newAssembler(f, text.String(), posAt, moduleWork)
	a.pos = m.Assembly[0].Pos
	a.current = a.fragmentFor(mach.Section{Name: ".text"}, 0)
	a.assemble()
	return f
}
