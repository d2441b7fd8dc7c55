package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// weft makes code for Windows only to run it in memory. Its functions keep System V's convention among themselves, and
// use Microsoft's to call a library. That one keeps every register that System V's does, so only arguments differ.

// Each of the first four arguments has one register of each kind, and a word on the stack that the callee may use.
var windowsIntegers = [...]mach.Reg{rcx, rdx, r8, r9}

// windowsRoutines avoids the functions whose result is a long, which has 32 bits here.
var windowsRoutines = map[string]mach.Routine{
	"lrint": {Name: "llrint"}, "lrintf": {Name: "llrintf"}, "lround": {Name: "llround"}, "lroundf": {Name: "llroundf"},
}

func (t *Target) isWindows() bool { return t.info.Spec.Triple.OS == mach.Windows }

// callsWindows reports whether a call goes to a function with Microsoft's convention.
func (s selector) callsWindows(call ir.Value) bool {
	g := s.Callee(call)
	return s.t.isWindows() && (s.Op(s.Arg(call, 0)) == ir.Extern || g != nil && !g.IsDefined())
}

// fitsWindows reports whether Microsoft's convention passes a value in one register or word.
func fitsWindows(slot ir.Slot) bool {
	t := slot.Type
	isScalar := !t.IsVector() && (!t.IsFloat() || t == ir.Float || t == ir.Double)
	return isScalar && slot.Parts <= 1 && slot.Attrs&ir.ByVal == 0
}

func (s selector) selectWindowsCall(call ir.Value) {
	const wordBytes = 8
	sig, frame := s.Signature(call), &s.Out.Frame
	s.checkWindowsCall(call)
	frame.HasCalls = true
	area := frame.OutgoingArea(wordBytes*int64(max(len(sig.Params), len(windowsIntegers))), wordBytes)

	var operands []mach.Operand
	results := make([]mach.VReg, len(sig.Results))
	s.Results(call, results)
	if len(results) == 1 && results[0] != 0 {
		operands = append(operands, results[0].Def().In(sysV.BankOf(sig.Results[0].Type).Results[0]))
	}
	position := 0
	for i, slot := range sig.Params {
		arg := s.Arg(call, i+1)
		if slot.Attrs&ir.Nest != 0 {
			continue
		}
		switch isInRegister := position < len(windowsIntegers); {
		case s.Op(arg) == ir.Undef:
		case isInRegister && !slot.Type.IsFloat():
			operands = append(operands, s.asWindowsArgument(arg, slot).Use().In(windowsIntegers[position]))
		case isInRegister:
			operands = append(operands, s.Reg(arg).Use().In(xmm0+mach.Reg(position)))
			if sig.Variadic { // the callee finds its arguments among the integers
				home, bits := address{ref: area, disp: int32(wordBytes * position)}, s.TempIn(gpr)
				s.store(home, slot.Type, s.Reg(arg))
				s.load(bits, slot.Type.AsInt(), home)
				operands = append(operands, bits.Use().In(windowsIntegers[position]))
			}
		default:
			passer{s}.StoreSlot(s.Selection, area, wordBytes*int64(position), slot.Type, s.asWindowsArgument(arg, slot))
		}
		position++
	}
	in := mach.Inst{Op: CALL, Size: 8, Traits: mach.Calls, Clobbers: &sysV.Clobbers}
	in.Ref, _ = s.SymbolRef(s.Arg(call, 0))
	in.Ref.Via = viaPLT
	s.Emit(in, operands...)
}

// asWindowsArgument returns the register of an argument. The callee extends a narrow integer, but a bool is a byte.
func (s selector) asWindowsArgument(arg ir.Value, slot ir.Slot) mach.VReg {
	if slot.Type == ir.I1 {
		return s.zeroExtended(arg)
	}
	return s.Reg(arg)
}

func (s selector) checkWindowsCall(call ir.Value) {
	sig, pos := s.Signature(call), s.At(call).Pos
	fits := len(sig.Results) == 0 || len(sig.Results) == 1 && fitsWindows(sig.Results[0])
	for i, slot := range sig.Params {
		fits = fits && fitsWindows(slot)
		if g := s.GlobalOf(s.Arg(call, i+1)); g != nil && g.Func != nil {
			ir.Refuse(pos, "passing the address of @%s to a library is not supported on Windows", g.Name)
		}
	}
	switch {
	case !fits:
		ir.Refuse(pos, "on Windows a library's function can take and return only pointers and numbers of up to 64 bits")
	case sig.Attrs&ir.ReturnsTwice != 0 || s.At(call).Has(ir.MustTail):
		ir.Refuse(pos, "on Windows a call of a library can neither return twice nor be musttail")
	}
}
