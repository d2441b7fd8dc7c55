package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// tidyFlags improves allocated code by what is known of the flags: it clears registers by xor where they are dead,
// and drops a comparison whose outcome they hold already.
func tidyFlags(f *mach.Func, code []*mach.Inst) []*mach.Inst {
	live, signAndZero := false, true // whether later code reads the flags, and only those two
	dropped := false
	for i, in := range slices.Backward(code) {
		r := &rows[in.Op]
		switch {
		case in.Op == MOVI32 && in.Imm == 0 && !live:
			reg := in.Operands[0].Reg
			in.Op = XOR.reg
			f.SetOperands(in, reg.Def(), reg.Use(), reg.Use())
			in.Operands[1].Role, in.Operands[2].Role = mach.Def, mach.Def // it waits for neither
		case live && isRedundant(code[max(0, i-flagReach):i], in, signAndZero):
			code[i], dropped = nil, true
			continue
		case r.is(setsFlags):
			live, signAndZero = false, true
		}
		if r.is(readsFlags) {
			live = true
			signAndZero = signAndZero && r.is(conditional) && (in.Cond|1 == condNE || in.Cond|1 == condNS)
		}
	}
	if dropped {
		code = slices.DeleteFunc(code, func(in *mach.Inst) bool { return in == nil })
	}
	return code
}

// flagReach is how far back the flags of a comparison are looked for.
const flagReach = 6

// isRedundant reports whether the instructions before a comparison leave the flags that it would.
func isRedundant(before []*mach.Inst, in *mach.Inst, signAndZero bool) bool {
	if in.Op != TEST && in.Op != CMP && in.Op != CMPI && in.Op != TESTI && in.Op != UCOMIF.ss && in.Op != UCOMIF.sd || in.Form != 0 {
		return false
	}
	sameReg := func(x, y mach.Operand) bool { return x.Reg == y.Reg }
	for _, earlier := range slices.Backward(before) {
		if rows[earlier.Op].is(setsFlags) {
			if earlier.Op == in.Op {
				return earlier.Size == in.Size && earlier.Imm == in.Imm && earlier.Form == 0 && slices.EqualFunc(earlier.Operands, in.Operands, sameReg)
			}
			return in.Op == TEST && signAndZero && earlier.Size == in.Size && sameReg(in.Operands[0], in.Operands[1]) &&
				setsFlagsByResult(earlier.Op) && sameReg(earlier.Operands[0], in.Operands[0])
		}
		for _, o := range earlier.Operands {
			if o.IsDef() && slices.ContainsFunc(in.Operands, func(used mach.Operand) bool { return sameReg(used, o) }) {
				return false
			}
		}
		if earlier.Clobbers != nil {
			return false
		}
	}
	return false
}

func setsFlagsByResult(op mach.Opcode) bool {
	for _, ops := range [...]*aluOps{&ADD, &SUB, &AND, &OR, &XOR} {
		if op == ops.reg || op == ops.imm {
			return true
		}
	}
	return op == BLSR || op == ANDN || op == NEG
}

// Code without VEX runs slowly while the upper halves of vector registers are dirty, so they are cleared before
// control leaves the function.

func hasWideOperand(f *mach.Func, in *mach.Inst) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool {
		c := f.VRegs[o.VReg].Class
		return c == vec256 || c == vec512
	})
}

func staysDirty(f *mach.Func, in *mach.Inst, dirty bool) bool {
	if in.Traits&mach.Calls != 0 || in.Op == mach.Define {
		return hasWideOperand(f, in) || dirty && in.Op == mach.Define
	}
	return dirty || in.Size > 16
}

// dirtyOnEntry returns the blocks that may be entered with dirty registers, or nil if the function has no wide ones.
func dirtyOnEntry(f *mach.Func) []bool {
	if !slices.ContainsFunc(f.VRegs, func(r mach.VRegInfo) bool { return r.Class == vec256 || r.Class == vec512 }) {
		return nil
	}
	dirty, work := make([]bool, len(f.Blocks)), slices.Clone(f.Order)
	for len(work) > 0 {
		var b ir.Block
		b, work = work[len(work)-1], work[:len(work)-1]
		state := dirty[b]
		for _, in := range f.Blocks[b].Insts {
			state = staysDirty(f, in, state)
		}
		for _, edge := range f.Blocks[b].Succs {
			if state && !dirty[edge.Block] {
				dirty[edge.Block], work = true, append(work, edge.Block)
			}
		}
	}
	return dirty
}
