package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// tidy merges neighbouring instructions of a finished block.
func tidy(f *mach.Func, code []*mach.Inst) []*mach.Inst {
	for i, in := range code {
		if in != nil && pairRows[in.Op] != 0 {
			makePair(f, code, i)
		}
	}
	for i, in := range code {
		if in != nil && (in.Op == ADDI || in.Op == SUBI) {
			postIndex(f, code, i)
		}
	}
	return slices.DeleteFunc(code, func(in *mach.Inst) bool { return in == nil })
}

var pairRows = map[mach.Opcode]mach.Opcode{LDR: LDP, STR: STP, LDRF: LDPF, STRF: STPF}

func isPlainAccess(in *mach.Inst) bool {
	return in.Ref.Kind == mach.NoRef && in.Form&(postIndexed|preIndexed) == 0 && in.Operand(mach.Index) == nil
}

// makePair joins access i with one of the next word. The later load moves up, and the earlier store down.
func makePair(f *mach.Func, code []*mach.Inst, i int) {
	first := code[i]
	base, loads := baseOf(first), first.Traits&mach.Loads != 0
	if first.Size < 4 || first.Cond == keepAlone || !isPlainAccess(first) || fixed.Writes(first, base) {
		return
	}
	for j, other := range fixed.Following(code, i) {
		if other.Op == first.Op && other.Size == first.Size && other.Cond != keepAlone && isPlainAccess(other) && baseOf(other) == base {
			low, high := first, other
			if other.Disp < first.Disp {
				low, high = other, first
			}
			taken := func(in *mach.Inst) bool { return in != nil && loads && fixed.Touches(in, other.Operands[0].Reg) }
			if high.Disp-low.Disp == int32(first.Size) && isPairOffset(low.Disp, low.Size) && !slices.ContainsFunc(code[i:j], taken) {
				both := *low
				both.Op = pairRows[low.Op]
				if code[i], code[j] = f.NewInst(both, low.Operands[0], high.Operands[0], baseIn(base)), nil; !loads {
					code[i], code[j] = nil, code[i]
				}
				return
			}
		}
		if other.Traits&mach.Stores != 0 || fixed.Writes(other, base) || !loads && (other.Traits&mach.Loads != 0 || fixed.Writes(other, first.Operands[0].Reg)) {
			return
		}
	}
}

// postIndex has the last access through a pointer do the step i of that pointer.
func postIndex(f *mach.Func, code []*mach.Inst, i int) {
	pointer, step := code[i].Operands[0].Reg, int32(code[i].Imm)
	if code[i].Op == SUBI {
		step = -step
	}
	in := fixed.LastToTouch(code, i, pointer)
	if code[i].Size != 8 || code[i].Operands[1].Reg != pointer || pointer == sp || !fixed.OnlyAddresses(in, pointer) || in.Disp != 0 || !isPlainAccess(in) {
		return
	}
	switch {
	case (pairRows[in.Op] != 0 || in.Op == LDRS || in.Op == LDRSW) && isShortOffset(int64(step)):
	case (in.Op == LDP || in.Op == STP || in.Op == LDPF || in.Op == STPF) && isPairOffset(step, in.Size):
	case step > 0 && step == steppedBytes(in):
	default:
		return
	}
	in.Form, in.Disp, code[i] = in.Form|postIndexed, step, nil
	f.SetOperands(in, append(slices.Clip(in.Operands), pointer.Def())...)
}
