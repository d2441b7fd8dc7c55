package arm

import (
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// tidy merges neighbouring instructions of a finished block.
func tidy(f *mach.Func, code []*mach.Inst) []*mach.Inst {
	for i, in := range code {
		switch {
		case in == nil:
		case (in.Op == ADD.immediate || in.Op == SUB.immediate) && in.Operands[0].Reg == in.Operands[1].Reg:
			postIndex(f, code, i)
		case i == 0 || code[i-1] == nil:
		case in.Op == CMN.register || in.Op == CMN.immediate || in.Op == CMP.register || in.Op == CMP.immediate:
			mergeTest(code, i)
		case in.Op == RET && code[i-1].Op == POP:
			in.Op, in.Imm, code[i-1] = POP, code[i-1].Imm^maskOf(lr)|maskOf(pc), nil
		case in.Op == BCOND && in.Cond <= fixed.NE && i >= 2 && code[i-2] != nil:
			testResult(code[i-2 : i])
		}
	}
	return slices.DeleteFunc(code, func(in *mach.Inst) bool { return in == nil })
}

var settingFlags = map[mach.Opcode]mach.Opcode{
	ADD.register: ADDS.register, ADD.immediate: ADDS.immediate, SUB.register: SUBS.register, SUB.immediate: SUBS.immediate,
}

// sumOfTest gives the operation whose flags a test sets.
var sumOfTest = map[mach.Opcode]mach.Opcode{
	CMN.register: ADD.register, CMN.immediate: ADD.immediate, CMP.register: SUB.register, CMP.immediate: SUB.immediate,
}

// mergeTest drops test i where the instruction before computes the same, and can set the flags itself.
func mergeTest(code []*mach.Inst, i int) {
	sum, test := code[i-1], code[i]
	sameRegister := func(a, b mach.Operand) bool { return a.Reg == b.Reg && a.Reg != sum.Operands[0].Reg }
	if sum.Op == sumOfTest[test.Op] && sum.Form == test.Form && sum.Imm == test.Imm && slices.EqualFunc(sum.Operands[1:], test.Operands, sameRegister) {
		sum.Op, code[i] = settingFlags[sum.Op], nil
	}
}

// testResult has a sum set the flags, if the next instruction compares it with zero.
func testResult(two []*mach.Inst) {
	if sum, test := two[0], two[1]; settingFlags[sum.Op] != 0 && test.Op == CMP.immediate && test.Imm == 0 && test.Operands[0].Reg == sum.Operands[0].Reg {
		sum.Op, two[1] = settingFlags[sum.Op], nil
	}
}

// bytesMoved returns how far an access of vectors can step its base, or 0 for another instruction.
func bytesMoved(in *mach.Inst) int64 {
	switch in.Op {
	case VLD1, VST1:
		return 8 << (in.Form & full)
	case LOADALL, LOADLANE, STORELANE:
		return int64(in.Size)
	}
	return int64(neonRows.Fields(in.Op)) * 8 << (in.Form & full)
}

// postIndex has the last access through a pointer do the step i of that pointer.
func postIndex(f *mach.Func, code []*mach.Inst, i int) {
	pointer, step := code[i].Operands[0].Reg, code[i].Imm
	if code[i].Op == SUB.immediate {
		step = -step
	}
	in := fixed.LastToTouch(code, i, pointer)
	if pointer >= ip && pointer != lr || !fixed.OnlyAddresses(in, pointer) || in.Disp != 0 || in.Form&postIndexed != 0 || in.Operand(mach.Index) != nil {
		return
	}
	if m := modeOf(in.Op); m.maxScale > 0 && m.fits(step) || step == bytesMoved(in) && step != 0 {
		in.Form, in.Disp, code[i] = in.Form|postIndexed, int32(step), nil
		f.SetOperands(in, append(slices.Clip(in.Operands), pointer.Def())...)
	}
}
