package emit

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/object"
)

// frame is what an unwinder needs to know of a function.
type frame struct {
	commonFrame
	rules []byte         // DWARF's call frame instructions
	table *object.Symbol // its exception table, if it has one
}

// procedure is some code with its frame: a function, or one that assembly puts in a fragment.
type procedure struct {
	atom        *object.Atom
	start, size uint64
	frame
}

// commonFrame is the part that functions share.
type commonFrame struct {
	personality *object.Symbol // the cell of the routine that reads the exception table
	secondKey   bool           // as in mach.Frame
}

// DWARF's call frame instructions.
const (
	cfaAdvance       = 0x40
	cfaOffset        = 0x80
	cfaAdvance1      = 0x02
	cfaAdvance2      = 0x03
	cfaAdvance4      = 0x04
	cfaRememberState = 0x0a
	cfaRestoreState  = 0x0b
	cfaDefine        = 0x0c
	cfaDefineOffset  = 0x0e
	cfaOffsetSigned  = 0x11
	cfaNegateRAState = 0x2d

	cfaOperandLimit = 0x40 // of the operand that shares a byte with cfaAdvance or cfaOffset
	cfaDataFactor   = -4
)

// The encodings of numbers and pointers in unwind tables.
const (
	unsigned32      = 0x03
	relativePointer = 0x1b // a 32-bit distance from the place
	indirectPointer = 0x9b // that, to a cell
	omitted         = 0xff
)

func isFrameNote(in *mach.Inst) bool { return in.Op >= mach.CFADefine && in.Op <= mach.CFARestore }

// frameState tracks the register of the frame address, so that a change of its offset alone is spelled briefly.
type frameState struct {
	base int32 // -1 if unknown
}

func (m *Module) entryFrame() frameState { return frameState{int32(m.file.Info.StackPointer)} }

// keepsBase notes in, and reports whether it leaves the register as it is.
func (s *frameState) keepsBase(in *mach.Inst) bool {
	old := s.base
	switch in.Op {
	case mach.CFADefine:
		s.base = in.Disp
	case mach.CFARestore, mach.CFARule, mach.CFAStart:
		s.base = -1
	}
	return s.base == old
}

func (s *frameState) appendDirective(out []byte, in *mach.Inst) []byte {
	switch same := s.keepsBase(in); {
	case in.Op == mach.CFADefine && same:
		return fmt.Appendf(out, "\t.cfi_def_cfa_offset %d\n", in.Imm)
	case in.Op == mach.CFADefine:
		return fmt.Appendf(out, "\t.cfi_def_cfa %d, %d\n", in.Disp, in.Imm)
	case in.Op == mach.CFASaved:
		return fmt.Appendf(out, "\t.cfi_offset %d, %d\n", in.Disp, in.Imm)
	case in.Op == mach.CFASigned:
		return append(out, "\t.cfi_negate_ra_state\n"...)
	case in.Op == mach.CFARule:
		out = append(out, "\t.cfi_escape "...)
		for _, b := range ruleBytes(in) {
			out = fmt.Appendf(out, "%d,", b)
		}
		return append(out[:len(out)-1], '\n')
	case in.Op == mach.CFAStart:
		return append(out, "\t.cfi_startproc\n"...)
	case in.Op == mach.CFAEnd:
		return append(out, "\t.cfi_endproc\n"...)
	case in.Op == mach.CFARemember:
		return append(out, "\t.cfi_remember_state\n"...)
	}
	return append(out, "\t.cfi_restore_state\n"...)
}

func (s *frameState) appendRule(out []byte, in *mach.Inst) []byte {
	switch same := s.keepsBase(in); {
	case in.Op == mach.CFADefine && same:
		return binary.AppendUvarint(append(out, cfaDefineOffset), uint64(in.Imm))
	case in.Op == mach.CFADefine:
		return binary.AppendUvarint(binary.AppendUvarint(append(out, cfaDefine), uint64(in.Disp)), uint64(in.Imm))
	case in.Op == mach.CFASaved && in.Disp < cfaOperandLimit && in.Imm <= 0:
		return binary.AppendUvarint(append(out, cfaOffset|byte(in.Disp)), uint64(in.Imm/cfaDataFactor))
	case in.Op == mach.CFASaved:
		out = binary.AppendUvarint(append(out, cfaOffsetSigned), uint64(in.Disp))
		return debuginfo.AppendSigned(out, in.Imm/cfaDataFactor)
	case in.Op == mach.CFASigned:
		return append(out, cfaNegateRAState)
	case in.Op == mach.CFARule:
		return append(out, ruleBytes(in)...)
	case in.Op == mach.CFARemember:
		return append(out, cfaRememberState)
	}
	return append(out, cfaRestoreState)
}

func ruleBytes(in *mach.Inst) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(in.Imm))[:in.Size]
}

// frameRules encodes the notes of a function that lies between two offsets of a's code.
func (e *Emitter) frameRules(a *assembler, notes []note, start, end int) []byte {
	out, state, at := e.scratch[:0], e.mod.entryFrame(), start
	for _, n := range notes {
		next := a.offset(n.mark)
		if next == end {
			break
		}
		switch step := next - at; {
		case step == 0:
		case step < cfaOperandLimit:
			out = append(out, cfaAdvance|byte(step))
		case step < 1<<8:
			out = append(out, cfaAdvance1, byte(step))
		case step < 1<<16:
			out = binary.LittleEndian.AppendUint16(append(out, cfaAdvance2), uint16(step))
		default:
			out = binary.LittleEndian.AppendUint32(append(out, cfaAdvance4), uint32(step))
		}
		out, at = state.appendRule(out, n.in), next
	}
	e.scratch = out
	return bytes.Clone(out)
}

// addFrames adds .eh_frame: an entry for each function, after the common entry that it shares with others.
// An assembler builds its own.
func (m *Module) addFrames() {
	if m.Assembly || m.file.Info.NoUnwinding {
		return
	}
	var d object.Data
	common := map[commonFrame]int{}
	for _, g := range m.procedures() {
		at, ok := common[g.commonFrame]
		if !ok {
			at, common[g.commonFrame] = len(d.Bytes), len(d.Bytes)
			m.addCommonEntry(&d, g.commonFrame)
		}
		start := len(d.Bytes)
		d.Word(0)
		d.Word(start + 4 - at)
		d.Distance(&object.Symbol{Atom: g.atom, Offset: g.start}, nil)
		d.Word(int(g.size))
		if g.table == nil {
			d.Bytes = append(d.Bytes, 0)
		} else {
			d.Bytes = append(d.Bytes, 4)
			d.Distance(&object.Symbol{Atom: g.table.Atom}, nil)
		}
		d.Bytes = append(d.Bytes, g.rules...)
		m.closeEntry(&d, start)
	}
	if len(d.Bytes) > 0 {
		atom := &object.Atom{Section: frameSection, Align: uint64(m.file.PointerSize)}
		d.Fill(atom)
		m.file.Atoms = append(m.file.Atoms, atom)
	}
}

func (m *Module) procedures() []procedure {
	all := m.own.procedures
	for i := range m.globals {
		g := &m.globals[i]
		if g.placed && m.source.Globals[i].Kind == ir.Function && g.atom.Size != 0 {
			all = append(all, procedure{&g.atom, 0, g.atom.Size, g.frame})
		}
		all = append(all, g.procedures...)
	}
	return all
}

func (m *Module) addCommonEntry(d *object.Data, common commonFrame) {
	const version, codeFactor = 1, 1
	info, start, augmentation := m.file.Info, len(d.Bytes), "zR"
	personality := common.personality
	if personality != nil {
		augmentation = "zPLR"
	}
	if common.secondKey {
		augmentation += "B"
	}
	d.Word(0)
	d.Word(0)
	d.Bytes = append(append(d.Bytes, version), augmentation+"\x00"...)
	d.Bytes = append(debuginfo.AppendSigned(append(d.Bytes, codeFactor), cfaDataFactor), info.ReturnAddress)
	if personality == nil {
		d.Bytes = append(d.Bytes, 1, relativePointer)
	} else {
		d.Bytes = append(d.Bytes, 7, indirectPointer)
		d.Distance(personality, nil)
		d.Bytes = append(d.Bytes, relativePointer, relativePointer)
	}
	d.Bytes = m.appendEntryRules(d.Bytes)
	m.closeEntry(d, start)
}

// appendEntryRules appends the state in which every function starts.
func (m *Module) appendEntryRules(out []byte) []byte {
	info, state, pushed := m.file.Info, frameState{-1}, int64(0)
	if info.ReturnAddressPushed {
		pushed = int64(m.file.PointerSize)
	}
	out = state.appendRule(out, &mach.Inst{Op: mach.CFADefine, Disp: int32(info.StackPointer), Imm: pushed})
	if info.ReturnAddressPushed {
		out = state.appendRule(out, &mach.Inst{Op: mach.CFASaved, Disp: int32(info.ReturnAddress), Imm: -pushed})
	}
	return out
}

// closeEntry pads the entry from start on, and fills in its length. Padding between sections would read as the end.
func (m *Module) closeEntry(d *object.Data, start int) {
	d.Bytes = append(d.Bytes, make([]byte, -len(d.Bytes)&(m.file.PointerSize-1))...)
	d.SetLength(start)
}
