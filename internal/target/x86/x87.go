package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// An x86_fp80 lives in a vector register. Each operation takes it through the scratch slot to the x87 stack and
// back, so that stack is empty between operations. A value with one user is computed as a part of that.

func selectsX87(op ir.Op, t, from ir.Type) bool {
	switch op {
	case ir.FPExt, ir.SIToFP:
		return t == ir.FP80 && FLD[from] != 0 && from != t
	case ir.FPTrunc, ir.FPToSI:
		return from == ir.FP80 && FSTP[t] != 0 && from != t
	}
	return t == ir.FP80 && x87Ops[op] != 0
}

func (s selector) isX87(v ir.Value) bool {
	return len(s.Args(v)) > 0 && selectsX87(s.Op(v), s.Type(v), s.Type(s.Arg(v, 0)))
}

// The scratch slot has room for a value and for two control words.
const (
	x87Scratch  = 32
	controlWord = 16
	truncating  = 0x0C00
)

func (s selector) scratch() address { return address{ref: s.Out.Frame.ScratchArea(x87Scratch, 16)} }

// inScratch is the type as which a value is moved to the scratch slot.
func inScratch(t ir.Type) ir.Type {
	if t == ir.FP80 {
		return ir.FP128
	}
	return t
}

// maxX87Depth bounds the operations inside one another, each of which may hold one of the stack's eight registers.
const maxX87Depth = 4

// computeX87 leaves the result of an operation on the stack, before any conversion to a narrower type.
func (s selector) computeX87(v ir.Value, depth int) {
	for _, x := range s.Args(v) {
		in := s.At(x)
		isOwnPart := in.Type == ir.FP80 && s.Folds(x, in.Op) && in.IsPure() && s.CanDelay(x) && s.isX87(x)
		if isOwnPart && s.Optimize && depth < maxX87Depth {
			s.computeX87(x, depth+1)
		} else {
			s.pushX87(x)
		}
	}
	if op := x87Ops[s.Op(v)]; op != 0 {
		s.Emit(mach.Inst{Op: op})
	}
}

func (s selector) pushX87(v ir.Value) {
	t, a := s.Type(v), s.scratch()
	if s.FoldsLoad(v) {
		a = s.addressOf(s.Arg(v, 0))
	} else {
		s.store(a, inScratch(t), s.Reg(v))
	}
	s.emit(mach.Inst{Op: FLD[t], Size: 4}, at(a))
}

func (s selector) selectX87(v ir.Value) {
	op, t, a := s.Op(v), s.Type(v), s.scratch()
	s.computeX87(v, 0)
	memory := func(op mach.Opcode, a address) { s.emit(mach.Inst{Op: op, Size: 4}, at(a)) }
	if op == ir.FPToSI { // it rounds as the control word says, so that must say to truncate for a moment
		usual, changed := s.TempIn(gpr), s.TempIn(gpr)
		memory(FNSTCW, a.plus(controlWord))
		s.load(usual, ir.I16, a.plus(controlWord))
		s.aluImm(&OR, 4, changed, usual, truncating)
		s.store(a.plus(controlWord+2), ir.I16, changed)
		memory(FLDCW, a.plus(controlWord+2))
	}
	memory(FSTP[t], a)
	if op == ir.FPToSI {
		memory(FLDCW, a.plus(controlWord))
	}
	s.load(s.Result(v), t, a) // no more than was stored, or the load would stall
}

func (s selector) compareX87(x, y ir.Value, signaling bool) {
	s.pushX87(y)
	s.pushX87(x)
	if signaling {
		s.Emit(mach.Inst{Op: FCOMIP})
	} else {
		s.Emit(mach.Inst{Op: FUCOMIP})
	}
	// Popping y as a narrower type would round it, and so raise exceptions.
	s.emit(mach.Inst{Op: FSTP[ir.FP80], Size: 4}, at(s.scratch()))
}

// x87Results returns how many results travel on the x87 stack. To the allocator they are in x87Bank's registers,
// and Finish moves them.
func (s selector) x87Results(results []ir.Slot) (n int64) {
	for i := range results {
		if results[i].Type == ir.FP80 {
			s.scratch()
			n++
		}
	}
	return n
}

func (fr *framer) popX87Results(n int64) {
	for _, r := range x87Bank.Results[:n] {
		fr.add(mach.Inst{Op: FSTP[ir.FP80], Size: 4, Form: inMemory, Traits: mach.Stores, Ref: fr.Frame.Scratch})
		fr.keep(fr.t.Reload(fr.Func, vec128, r, fr.Frame.Scratch))
	}
}

func (fr *framer) pushX87Results(n int64) {
	for _, r := range slices.Backward(x87Bank.Results[:n]) {
		fr.keep(fr.t.Spill(fr.Func, vec128, fr.Frame.Scratch, r))
		fr.add(mach.Inst{Op: FLD[ir.FP80], Size: 4, Form: inMemory, Traits: mach.Loads, Ref: fr.Frame.Scratch})
	}
}
