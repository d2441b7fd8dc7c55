package emit

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// This file emits what inline assembly has beside instructions: labels, padding, data, and fragments in other sections.

// assembled is the state of that for one function.
type assembled struct {
	atoms  []*object.Atom   // the function's, and then one for each fragment
	labels []*object.Symbol // by the index of a mach.Symbol that is one
}

// Assemble adds a module's own assembly, which is a function that has only fragments. It may refuse.
func (m *Module) Assemble(f *mach.Func) {
	e := Emitter{mod: m, f: f, id: ir.GlobalID(len(m.globals)), out: &m.own}
	e.startAssembled()
	e.finishAssembled()
}

// startAssembled makes the atoms and the labels, so that code can refer to them before they have their places.
func (e *Emitter) startAssembled() {
	source := &e.f.Assembled
	e.out.atom.Align = max(e.out.atom.Align, source.Align)
	e.atoms, e.labels = append(e.atoms[:0], &e.out.atom), ir.Resize(e.labels, len(source.Symbols))
	for i := range source.Fragments {
		fr := &source.Fragments[i]
		atom := &object.Atom{Section: e.sectionOf(fr), Pos: fr.Pos, Align: fr.Align, IsUnbounded: true}
		e.atoms = append(e.atoms, atom)
	}
	for i, s := range source.Symbols {
		if s.Label == ir.NoBlock {
			continue
		}
		e.labels[i] = &object.Symbol{Atom: e.atoms[s.Fragment]}
		if e.mod.Assembly {
			e.labels[i].Name = e.labelName(blockLabel, int(s.Label))
		}
	}
}

func (e *Emitter) sectionOf(fr *mach.Fragment) object.Section {
	if e.mod.file.MachO {
		ir.Refuse(fr.Pos, "assembly in a section of its own is not supported on Darwin")
	}
	e.mod.checkSpelling(fr.Pos, fr.Name, fr.Group)
	s := object.Section{Name: fr.Name, Type: elf.SHT_PROGBITS}
	for _, special := range append([]object.Section{readOnlySection}, specialSections...) {
		if rest, ok := strings.CutPrefix(s.Name, special.Name); ok && (rest == "" || rest[0] == '.') {
			s.Type, s.Flags = special.Type, special.Flags
			break
		}
	}
	if s.Type == elf.SHT_NOTE {
		s.Flags = 0
	}
	s.Type, s.Flags = cmp.Or(fr.Type, s.Type), s.Flags|fr.Flags
	switch {
	case fr.Group != "":
		s.Group = e.mod.groupNamed(fr.Group)
	case fr.SharesGroup:
		s.Group = e.out.atom.Section.Group
	}
	return s
}

// finishAssembled runs once the function's own code is emitted.
func (e *Emitter) finishAssembled() {
	source := &e.f.Assembled
	if len(source.Statements)+len(source.Fragments) == 0 {
		return
	}
	byFragment := make([][]int, len(source.Fragments)+1)
	for i, s := range source.Symbols {
		if s.Label != ir.NoBlock {
			byFragment[s.Fragment] = append(byFragment[s.Fragment], i)
		}
	}
	if !e.mod.Assembly && len(source.Statements) > 0 {
		e.placeLabels(&e.assembler, byFragment[0])
		e.addWords(&e.assembler, &e.out.atom)
	}
	var a assembler
	for i := range source.Fragments {
		fr, atom := &source.Fragments[i], e.atoms[i+1]
		if isOmitted := e.isStackNote(fr) || len(e.f.Blocks[fr.Block].Insts) == 0; isOmitted {
			continue
		}
		e.out.after = append(e.out.after, atom)
		if e.mod.Assembly {
			e.printFragment(fr, atom)
			continue
		}
		e.encodeFragment(&a, fr, atom)
		e.placeLabels(&a, byFragment[i+1])
	}
	e.noteNames()
}

// isStackNote reports whether a fragment is the note that the stack holds no code, which every object gets anyway.
func (e *Emitter) isStackNote(fr *mach.Fragment) bool {
	isNote := fr.Name == ".note.GNU-stack"
	if isNote && (fr.Flags != 0 || len(e.f.Blocks[fr.Block].Insts) > 0) {
		ir.Refuse(fr.Pos, "the section %s can have neither flags nor contents", fr.Name)
	}
	return isNote
}

func (e *Emitter) placeLabels(a *assembler, labels []int) {
	for _, i := range labels {
		e.labels[i].Offset = uint64(a.offset(a.starts[e.f.Assembled.Symbols[i].Label]))
	}
}

func (e *Emitter) encodeFragment(a *assembler, fr *mach.Fragment, atom *object.Atom) {
	a.start(e.f)
	a.padsData = atom.Section.Flags&elf.SHF_EXECINSTR == 0
	for _, in := range e.f.Blocks[fr.Block].Insts {
		a.add(in)
	}
	a.relax()
	code := a.bytes()
	atom.Size, atom.Chunks = uint64(len(code)), []ir.Chunk{{Bytes: code}}
	e.addFixups(a, atom)
	e.addWords(a, atom)
	if atom.Section.Type == elf.SHT_NOBITS {
		if len(atom.Refs) > 0 || len(bytes.TrimLeft(code, "\x00")) > 0 {
			ir.Refuse(fr.Pos, "section %q can hold only zeros", fr.Name)
		}
		atom.Chunks = nil
	}
	first := 0
	for i, n := range a.notes {
		switch n.in.Op {
		case mach.CFAStart:
			first = i
		case mach.CFAEnd:
			start, end := a.offset(a.notes[first].mark), a.offset(n.mark)
			rules := e.frameRules(a, a.notes[first+1:i], start, end)
			p := procedure{atom, uint64(start), uint64(end - start), frame{rules: rules}}
			e.out.procedures = append(e.out.procedures, p)
		}
	}
}

// addDirective adds what is no instruction, and reports whether in is that.
func (a *assembler) addDirective(in *mach.Inst) bool {
	switch in.Op {
	case mach.Label:
		a.starts[in.Ref.Index] = a.here()
	case mach.Align:
		a.gaps = append(a.gaps, gap{at: len(a.code.Bytes), align: int(in.Imm), padding: in})
	case mach.Bytes:
		a.code.Bytes = append(a.code.Bytes, a.data[in.Imm]...)
	case mach.Word:
		a.words = append(a.words, note{a.here(), in})
		a.code.Bytes = append(a.code.Bytes, make([]byte, in.Size)...)
	default:
		return false
	}
	return true
}

// pad fills a gap that is no jump.
func (a *assembler) pad(out []byte, g *gap) []byte {
	if g.padding != nil && (g.padding.Size != 0 || a.padsData) {
		return append(out, bytes.Repeat([]byte{g.padding.Cond}, g.size)...)
	}
	// Data may leave the code short of where an instruction can start.
	end := len(out) + g.size
	nops := a.encoder.Pad(nil, g.size)
	return append(append(out, make([]byte, end-len(out)-len(nops))...), nops...)
}

// addWords adds the addresses in data to an atom's references. No chunk may cover them.
func (e *Emitter) addWords(a *assembler, atom *object.Atom) {
	if len(a.words) == 0 {
		return
	}
	for _, word := range a.words {
		target, base := e.symbolsOfWord(word.in)
		ref := object.Ref{Offset: uint64(a.offset(word.mark)), Size: word.in.Size, Addend: word.in.Imm}
		ref.Target, ref.Base = target, base
		atom.Refs = append(atom.Refs, ref)
	}
	slices.SortFunc(atom.Refs, func(r, s object.Ref) int { return cmp.Compare(r.Offset, s.Offset) })
	d := object.Data{Bytes: atom.Chunks[0].Bytes, Refs: atom.Refs}
	d.Fill(atom)
}

func (e *Emitter) symbolsOfWord(word *mach.Inst) (target, base *object.Symbol) {
	e.callee = true
	if word.Disp != 0 {
		base = e.named(int(word.Disp - 1))
	}
	return e.symbol(word.Ref), base
}

func (e *Emitter) printFragment(fr *mach.Fragment, atom *object.Atom) {
	p := printer{frame: e.mod.entryFrame()}
	e.text = e.text[:0]
	for _, in := range e.f.Blocks[fr.Block].Insts {
		e.printInst(&p, in)
	}
	atom.Text = append([]byte{}, e.text...)
}

// printDirective prints what is no instruction, and reports whether in is that.
func (e *Emitter) printDirective(in *mach.Inst) bool {
	switch in.Op {
	case mach.Label:
		e.printLabel(blockLabel, int(in.Ref.Index))
	case mach.Align:
		e.text = fmt.Appendf(e.text, "\t.p2align\t%d", ir.Log2(in.Imm))
		if in.Size != 0 {
			e.text = fmt.Appendf(e.text, ",%d", in.Cond)
		} else if in.Disp != 0 {
			e.text = append(e.text, ',')
		}
		if in.Disp != 0 {
			e.text = fmt.Appendf(e.text, ",%d", in.Disp)
		}
		e.text = append(e.text, '\n')
	case mach.Bytes:
		e.text = object.AppendBytes(e.text, e.f.Assembled.Bytes[in.Imm])
	case mach.Word:
		target, base := e.symbolsOfWord(in)
		e.text = object.AppendRef(e.text, &object.Ref{Size: in.Size, Target: target, Base: base, Addend: in.Imm})
	default:
		return false
	}
	return true
}
