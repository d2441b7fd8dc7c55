package x86

import (
	"slices"

	"github.com/weft/weft/internal/mach"
)

// flagUse is how much of the flags later code reads.
type flagUse uint8

const (
	noFlags flagUse = iota
	signAndZero
	allFlags
)

func flagsReadBy(in *mach.Inst) flagUse {
	r := &rows[in.Op]
	switch {
	case !r.is(readsFlags):
		return noFlags
	case r.is(conditional) && slices.Contains([]uint8{condE, condNE, condS, condNS}, in.Cond):
		return signAndZero
	}
	return allFlags
}

// flagsReadAfter returns how much of the flags a block hands on. Only one whose tail has been merged hands on any.
func flagsReadAfter(f *mach.Func, block *mach.Block) flagUse {
	const maxBlocks = 8
	read := noFlags
	for range maxBlocks {
		if !block.Continues {
			return read
		}
		block = &f.Blocks[block.Succs[0].Block]
		for _, in := range block.Insts {
			read = max(read, flagsReadBy(in))
			if rows[in.Op].is(setsFlags) {
				return read
			}
		}
	}
	return allFlags
}

// shortenStep makes an addition of 1 or -1 an inc or a dec, which is a byte shorter and leaves the carry as it is.
func shortenStep(in *mach.Inst) {
	switch {
	case in.Op != ADD.imm && in.Op != ADD.memImm:
	case in.Imm == 1:
		in.Op, in.Imm = INC, 0
	case in.Imm == -1:
		in.Op, in.Imm = DEC, 0
	}
}

// tidyFlags improves a block of allocated code by what is known of the flags, of which the next block reads some.
//
//	mov $0, r              =>   xor r, r       where the flags are dead
//	add $1, r              =>   inc r          where the carry is
//	and x, r;   test r, r  =>   and x, r       where they hold the outcome already
func tidyFlags(f *mach.Func, code []*mach.Inst, live flagUse) []*mach.Inst {
	dropped := false
	for i, in := range slices.Backward(code) {
		switch {
		case in.Op == MOVI32 && in.Imm == 0 && live == noFlags:
			reg := in.Operands[0].Reg
			in.Op = XOR.reg
			f.SetOperands(in, reg.Def(), reg.Def(), reg.Def()) // as results, since it waits for neither source
		case live != noFlags && isRedundant(code[max(0, i-flagReach):i], in, live):
			code[i], dropped = nil, true
			continue
		case rows[in.Op].is(setsFlags):
			if live != allFlags {
				shortenStep(in)
			}
			live = noFlags
		}
		live = max(live, flagsReadBy(in))
	}
	if dropped {
		code = slices.DeleteFunc(code, func(in *mach.Inst) bool { return in == nil })
	}
	return code
}

// flagReach is how far back the flags of a comparison are looked for.
const flagReach = 6

// comparisons are the instructions that write nothing but the flags.
var comparisons = []mach.Opcode{TEST, TESTI, CMP, CMPI, UCOMIF.ss, UCOMIF.sd}

func sameReg(x, y mach.Operand) bool { return x.Reg == y.Reg }

// isRedundant reports whether the instructions before a comparison of registers leave the live flags as it would.
func isRedundant(before []*mach.Inst, in *mach.Inst, live flagUse) bool {
	if in.Form != 0 || !slices.Contains(comparisons, in.Op) {
		return false
	}
	for _, earlier := range slices.Backward(before) {
		if rows[earlier.Op].is(setsFlags) {
			return earlier.Size == in.Size && leavesFlagsOf(earlier, in, live)
		}
		if mayChangeOperands(earlier, in) {
			return false
		}
	}
	return false
}

func leavesFlagsOf(earlier, comparison *mach.Inst, live flagUse) bool {
	operands := comparison.Operands
	if earlier.Op == comparison.Op {
		sameOperands := earlier.Form == 0 && slices.EqualFunc(earlier.Operands, operands, sameReg)
		return sameOperands && earlier.Imm == comparison.Imm
	}
	// Arithmetic sets sign and zero as a test of its result does, but not carry and overflow.
	testsOneRegister := comparison.Op == TEST && sameReg(operands[0], operands[1])
	return testsOneRegister && live == signAndZero && setsFlagsByResult(earlier.Op) &&
		sameReg(earlier.Operands[0], operands[0])
}

func mayChangeOperands(earlier, in *mach.Inst) bool {
	for _, o := range earlier.Operands {
		if o.IsDef() && slices.ContainsFunc(in.Operands, func(used mach.Operand) bool { return sameReg(used, o) }) {
			return true
		}
	}
	return earlier.Clobbers != nil
}

func setsFlagsByResult(op mach.Opcode) bool {
	for _, ops := range [...]*aluOps{&ADD, &SUB, &AND, &OR, &XOR} {
		if op == ops.reg || op == ops.imm {
			return true
		}
	}
	return op == BLSR || op == ANDN || op == NEG
}
