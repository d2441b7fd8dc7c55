package emit

import (
	"bytes"
	"fmt"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
	"github.com/weft/weft/internal/object/dwarf"
)

// AppendRef spells a reference of the instruction that is being printed.
func (e *Emitter) AppendRef(out []byte, r mach.Ref) []byte {
	if r.Kind == mach.BlockRef {
		return e.mod.appendLabel(out, blockLabel, e.id, int(r.Index))
	}
	return object.AppendName(out, e.symbol(r).Name)
}

// printer is the state of printing a function's instructions.
type printer struct {
	sites []site // that are yet to start
	// formatter is set for a target that spells out long jumps. gaps are then those yet to come.
	formatter mach.JumpFormatter
	gaps      []gap
	frame     frameState
	printed   int // real instructions
}

// print gives the function's atom its assembly.
func (e *Emitter) print() {
	p := printer{sites: e.sites, frame: e.mod.entryFrame()}
	if formatter, ok := e.f.Target.(mach.JumpFormatter); ok {
		e.assemble(e.f, nil)
		p.formatter, p.gaps = formatter, e.gaps
	}
	e.text = e.text[:0]
	e.printFrameStart()
	for _, b := range e.f.Order {
		e.printBlockStart(b)
		for _, in := range e.f.Blocks[b].Insts {
			e.printInst(&p, in)
		}
	}
	e.printSource(&p)
	for _, label := range e.out.taken {
		e.printTaken(e.takenBlock(label)) // those that cannot be reached are left
	}
	if len(e.sites) > 0 {
		e.printLabel(siteLabel, len(e.sites))
	}
	if e.mod.describesFrames() {
		e.text = append(e.text, "\t.cfi_endproc\n"...)
	}
	e.out.atom.Text = append([]byte{}, e.text...)
	if d, ok := e.f.Target.(mach.Describer); ok {
		e.callee = true
		after, record := d.Describe(e.f, e)
		e.out.atom.After, e.out.record = bytes.Clone(after), bytes.Clone(record)
	}
}

// printSource prints what debug information says before the next instruction, or after the last.
func (e *Emitter) printSource(p *printer) {
	if e.out.described != nil {
		e.text = e.out.described.AppendDirectives(e.text, p.printed)
		p.printed++
	}
}

func (e *Emitter) printLabel(kind labelKind, n int) {
	e.text = append(e.mod.appendLabel(e.text, kind, e.id, n), ":\n"...)
}

func (e *Emitter) printTaken(s *object.Symbol) {
	if s != nil && s.Atom == nil {
		s.Atom = &e.out.atom
		e.text = append(append(e.text, s.Name...), ":\n"...)
	}
}

func (e *Emitter) printFrameStart() {
	if !e.mod.describesFrames() {
		return
	}
	e.text = append(e.text, "\t.cfi_startproc\n"...)
	if e.out.frame.secondKey {
		e.text = append(e.text, "\t.cfi_b_key_frame\n"...)
	}
	if fr := e.out.frame; fr.table != nil {
		e.text = fmt.Appendf(e.text, "\t.cfi_personality %d, %s\n", indirectPointer, object.AppendName(nil, fr.personality.Name))
		e.text = fmt.Appendf(e.text, "\t.cfi_lsda %d, %s\n", relativePointer, fr.table.Name)
	}
}

func (e *Emitter) printBlockStart(b ir.Block) {
	block := &e.f.Blocks[b]
	if block.Align > 1 {
		e.text = fmt.Appendf(e.text, "\t.p2align\t%d\n", ir.Log2(int(block.Align)))
	}
	e.printTaken(e.takenBlock(block.Label))
	if b != ir.Entry || len(e.sites) > 0 {
		e.printLabel(blockLabel, int(b))
	}
}

func (e *Emitter) printInst(p *printer, in *mach.Inst) {
	if len(p.sites) > 0 && p.sites[0].call == in {
		e.printLabel(siteLabel, len(e.sites)-len(p.sites))
		p.sites = p.sites[1:]
	}
	for len(p.gaps) > 0 && p.gaps[0].jump == nil {
		p.gaps = p.gaps[1:]
	}
	if dwarf.IsCode(in) {
		e.printSource(p)
	}
	e.callee = isCall(in)
	switch {
	case isFrameNote(in):
		if e.mod.describesFrames() {
			e.text = p.frame.appendDirective(e.text, in)
		}
	case in.Op < mach.FirstOpcode:
		if printed := e.printDirective(in); !printed {
			checkIdle(in)
		}
	case len(p.gaps) > 0 && p.gaps[0].jump == in:
		e.text = append(p.formatter.FormatJump(append(e.text, '\t'), in, p.gaps[0].size, e), '\n')
		p.gaps = p.gaps[1:]
	default:
		e.text = append(e.f.Target.Format(append(e.text, '\t'), in, e), '\n')
	}
}
