package aarch64

import (
	"strings"
	"sync"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// prepareTable adds the rows that are only ever found by their mnemonics, and reads all rows.
var prepareTable = sync.OnceFunc(func() {
	addIntegerRows()
	addAccessRows()
	addFloatRows()
	addSystemRows()
	addVectorRows()
	addExtensionRows()
	table.Prepare(fieldNamed)
})

// form is a row in one of its shapes. The assembler looks for the form that takes some operands, and an intrinsic for
// the one that takes some types.
type form struct {
	op     mach.Opcode
	size   uint8
	isFull bool
}

func formOf(in *mach.Inst) form { return form{in.Op, in.Size, isFull(in)} }

func (f form) row() *fixed.Row { return table.Row(f.op) }

func (f form) inst() mach.Inst {
	return mach.Inst{Op: f.op, Size: f.size, Form: uint16(bit(f.isFull, 0))}
}

// formsByMnemonic has the forms in the order of their rows. A conditional jump is under "b.".
var formsByMnemonic = sync.OnceValue(func() map[string][]form {
	all := map[string][]form{}
	for op, r := range table.All() {
		for size := uint8(1); size <= 16; size *= 2 {
			for _, f := range [...]form{{op, size, false}, {op, size, true}} {
				if r.Takes(size, f.isFull) {
					mnemonic := f.mnemonic()
					all[mnemonic] = append(all[mnemonic], f)
				}
			}
		}
	}
	return all
})

func (f form) mnemonic() string {
	parts := f.row().Parts
	start, _, isWhole := strings.Cut(parts[0].Before, " ")
	if isWhole || parts[0].Text == nil || f.op == BCOND {
		return start
	}
	in := f.inst()
	return string(parts[0].Text([]byte(start), fixed.Site{Inst: &in}))
}

// slot is a register operand of a form.
type slot struct {
	registerField
	view
}

func slotOf(name string, in *mach.Inst) slot {
	s := slot{registerField: registerFieldNamed(name)}
	if s.viewIn != nil {
		s.view = s.viewIn(in)
	}
	return s
}

// slots returns the register operands, but for those of an address. One that is not written down is like the first.
func (f form) slots() (all []slot) {
	in := f.inst()
	for _, p := range f.row().Parts {
		if p.Register == mach.NoReg {
			continue
		}
		s := slotOf(p.Name, &in)
		if s.viewIn == nil {
			s = all[0]
		}
		all = append(all, s)
	}
	return all
}

// hasHalves reports whether the row widens or narrows. Its full form then takes, or fills, an upper half.
func (f form) hasHalves() bool {
	parts := f.row().Parts
	return len(parts) > 0 && parts[0].Name == "2"
}

// narrows reports whether the form makes 8 bytes of lanes from 16.
func (f form) narrows() bool { return f.hasHalves() && !f.isFull && f.row().Parts[1].Name == "Vd" }

// limit returns the class that the register must be of, if not any will do.
func (s slot) limit() mach.Class {
	if s.isFactor && s.laneBytes == 2 {
		return vecLow
	}
	return 0
}

// fits reports whether a register of the slot can stand for a value of type t. A lone integer may be in either bank.
func (s slot) fits(t ir.Type) bool {
	isLone := t.Lanes() == 1 && !t.IsScalable() && (t.IsInt() || t.IsFloat()) && t.Bits() >= 16 && t.Bits() <= 64
	if !isLone && !neon.Holds(t) {
		return false
	}
	lanes := int(s.lanes)
	if s.isHalved {
		lanes *= 2
	}
	switch {
	case s.isGeneral():
		return s.letter == 'w' && t == ir.I32 || s.letter == 'x' && t == ir.I64
	case s.letter == 'q' || s.laneBytes == 16:
		return t.Bits() == 128
	case s.letter != 'v':
		return isLone && ir.IsPow2(t.Bits()) && s.letter == letterOf(laneSize(t))
	}
	return t.ElemBits() == 8*int(s.laneBytes) && (s.isElement || t.Lanes() == lanes)
}

// signature is what an instruction must have a place for: its results, and its sources in the order of its text.
// A list of registers counts as many times as it is long.
type signature struct {
	results []ir.Type
	sources []ir.Value
}

// operation is a form with all that it reads: an immediate, and values in registers of which an address is the last.
type operation struct {
	form
	imm     int64
	sources []ir.Value
}

// addressFields can each be an address that is only a register.
var addressFields = map[string]bool{"base": true, "stepped": true, "pair": true, "unscaled": true}

// operationFor returns the first form of a mnemonic that has a signature.
func operationFor(f *ir.Func, mnemonic string, sig signature) (o operation, found bool) {
	for _, candidate := range formsByMnemonic()[mnemonic] {
		if o, found = candidate.bind(f, sig); found {
			break
		}
	}
	return o, found
}

// bind reports whether the form has a signature. A field that is a number takes a constant among the sources.
func (f form) bind(fn *ir.Func, sig signature) (o operation, ok bool) {
	o.form = f
	in, slots := f.inst(), f.slots()
	for _, p := range f.row().Parts {
		switch {
		case p.Register != mach.NoReg:
			if ok = o.bindSlot(fn, slots[0], &sig); !ok {
				return o, false
			}
			slots = slots[1:]
		case p.Accepts == nil && !addressFields[p.Name]:
		case len(sig.sources) == 0 || !fn.Type(sig.sources[0]).IsInt() || fn.Type(sig.sources[0]).IsVector():
			return o, false
		case p.Accepts != nil:
			n, constant := fn.Sint(sig.sources[0])
			if !constant || !p.Accepts(n, &in) {
				return o, false
			}
			o.imm, sig.sources = n, sig.sources[1:]
		default:
			o.sources, sig.sources = append(o.sources, sig.sources[0]), sig.sources[1:]
		}
	}
	return o, len(sig.results)+len(sig.sources) == 0
}

// bindSlot takes what fills a slot from the start of a signature.
func (o *operation) bindSlot(f *ir.Func, s slot, sig *signature) (ok bool) {
	for range s.count {
		switch {
		case len(sig.results) > 0 && s.fits(sig.results[0]):
			sig.results = sig.results[1:]
		case len(sig.results) == 0 && len(sig.sources) > 0 && s.fits(f.Type(sig.sources[0])):
			o.sources, sig.sources = append(o.sources, sig.sources[0]), sig.sources[1:]
		default:
			return false
		}
	}
	return true
}
