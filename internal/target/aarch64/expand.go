package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// expand adds the final code of an instruction.
func (fr *framer) expand(in *mach.Inst) {
	var dst mach.Reg
	if len(in.Operands) > 0 {
		dst = in.Operands[0].Reg
	}
	switch {
	case in.Op == MOVIMM:
		fr.moveImm(dst, in.Imm)
	case in.Op == DUPIMM && in.Imm == int64(int8(in.Imm)):
		fr.Add(mach.Inst{Op: ZDUPI, Size: in.Size, Imm: in.Imm}, dst.Def())
	case in.Op == DUPIMM:
		fr.moveImm(x16, in.Imm&int64(ir.LowBits(8*int(in.Size))))
		fr.Add(mach.Inst{Op: ZDUP, Size: in.Size}, dst.Def(), x16.Use())
	case in.Op == ADDRESS:
		fr.addressOf(dst, in.Ref, in.Disp)
	case in.Op == LOADCONST:
		fr.Add(mach.Inst{Op: ADRP, Size: 8, Ref: in.Ref}, x16.Def())
		fr.Add(mach.Inst{Op: LDRF, Size: in.Size, Ref: in.Ref}, dst.Def(), baseIn(x16))
	case in.Op == MOVETUPLE:
		for unit := range fixed.UnitsInOrder(dst, in.Operands[1].Reg, int(in.Imm)) {
			fr.Keep(fr.t.Move(fr.Func, vec128, dst+unit, in.Operands[1].Reg+unit))
		}
	case in.Op == CMPXCHG:
		fr.exchangeLoop(in)
	case in.Op == CMPXCHGPAIR:
		fr.exchangePairLoop(in)
	case in.Op == ASM:
		fr.keepAssembly(in)
	case in.Op == GROWSTACK:
		fr.probeDownTo(in.Operands[1].Reg)
		fr.offsetOf(dst, sp, fr.OutgoingBytes())
	case in.Op == TLSADDRESS:
		fr.callThreadLocal(in.Ref)
	case in.Ref.Kind == mach.SlotRef:
		fr.accessSlot(in)
	case in.Traits&mach.ReturnsTwice != 0 && fr.marksTargets:
		fr.Keep(in)
		fr.addHint(BTIJ) // longjmp comes back by an indirect jump
	default:
		fr.Keep(in)
	}
}

func baseIn(r mach.Reg) mach.Operand { return mach.Operand{Reg: r, Role: mach.Base} }

func (fr *framer) moveImm(dst mach.Reg, n int64) {
	var space [4]mach.Inst
	for _, step := range immediateSteps(space[:0], uint64(n)) {
		switch step.Op {
		case MOVK:
			fr.Add(step, dst.Def(), dst.Use())
		case ORRI:
			fr.Add(step, dst.Def(), zr.Use())
		default:
			fr.Add(step, dst.Def())
		}
	}
}

// offsetOf adds a constant to a register. Either may be the stack pointer.
func (fr *framer) offsetOf(to, from mach.Reg, n int64) {
	op, size := ADDI, n
	if n < 0 {
		op, size = SUBI, -n
	}
	if size >= 1<<24 {
		fr.moveImm(x17, n)
		fr.Add(mach.Inst{Op: ADDSP, Size: 8}, to.Def(), from.Use(), x17.Use())
		return
	}
	if high := size &^ 0xFFF; high != 0 {
		fr.Add(mach.Inst{Op: op, Size: 8, Imm: high}, to.Def(), from.Use())
		from = to
	}
	if size&0xFFF != 0 || to != from {
		fr.Add(mach.Inst{Op: op, Size: 8, Imm: size & 0xFFF}, to.Def(), from.Use())
	}
}

// scalableOffset adds n times vscale to a register, where n is even and not positive. It returns where the sum is.
func (fr *framer) scalableOffset(to, from mach.Reg, n int64) mach.Reg {
	const mostSteps = 32
	for n != 0 {
		op, unit := ADDVL, int64(16)
		if n > -unit {
			op, unit = ADDPL, 2
		}
		steps := max(n/unit, -mostSteps)
		fr.Add(mach.Inst{Op: op, Size: 8, Imm: steps}, to.Def(), from.Use())
		from, n = to, n-steps*unit
	}
	return from
}

func (fr *framer) addressOf(dst mach.Reg, ref mach.Ref, disp int32) {
	switch {
	case ref.Kind != mach.SlotRef:
		fr.Add(mach.Inst{Op: ADRP, Size: 8, Ref: ref}, dst.Def())
		if ref.Via == viaPage {
			fr.Add(mach.Inst{Op: ADDLOW, Size: 8, Ref: ref}, dst.Def(), dst.Use())
		} else {
			fr.Add(mach.Inst{Op: LDR, Size: 8, Ref: ref}, dst.Def(), baseIn(dst))
		}
	case fr.Frame.Slots[ref.Index].Scalable:
		fr.offsetOf(dst, fr.scalableOffset(dst, fp, fr.Frame.Slots[ref.Index].Offset-fr.scalable), int64(disp))
	default:
		base, offset := fr.locate(ref)
		fr.offsetOf(dst, base, offset+int64(disp))
	}
}

// accessSlot adds a load or a store of a slot, for each of Imm registers if there are several.
func (fr *framer) accessSlot(in *mach.Inst) {
	for unit := range max(1, in.Imm) {
		base, offset := fr.locate(in.Ref)
		offset += int64(in.Disp) + 16*unit
		if slot := &fr.Frame.Slots[in.Ref.Index]; slot.Scalable {
			if base, offset = fp, (slot.Offset-fr.scalable)/int64(in.Size); !isShortOffset(offset) {
				base, offset = fr.scalableOffset(x16, fp, slot.Offset-fr.scalable), 0
			}
		} else if !isScaledOffset(offset, in.Size) && !isShortOffset(offset) {
			fr.offsetOf(x16, base, offset)
			base, offset = x16, 0
		}
		data := in.Operands[0]
		data.Reg += mach.Reg(unit)
		fr.Add(mach.Inst{Op: in.Op, Size: in.Size, Cond: in.Cond, Disp: int32(offset)}, data, baseIn(base))
	}
}

func (fr *framer) exchangeLoop(in *mach.Inst) {
	old, expected, updated, base := in.Operands[0].Reg, in.Operands[1], in.Operands[2], in.Operands[3]
	fr.Add(mach.Inst{Op: LDAXR, Size: in.Size}, old.Def(), base)
	fr.Add(mach.Inst{Op: CMP, Size: max(4, in.Size)}, old.Use(), expected)
	fr.Add(mach.Inst{Op: BCOND, Size: 8, Cond: fixed.NE, Disp: 12, Traits: mach.Skips})
	fr.Add(mach.Inst{Op: STLXR, Size: in.Size}, x16.Def(), updated, base)
	fr.Add(mach.Inst{Op: CBNZ, Size: 4, Disp: -16, Traits: mach.Skips}, x16.Use())
}

func (fr *framer) callThreadLocal(ref mach.Ref) {
	if ref.Via == viaTLV {
		fr.addressOf(x0, ref, 0)
		fr.Add(mach.Inst{Op: LDR, Size: 8}, x1.Def(), baseIn(x0))
		fr.Add(mach.Inst{Op: BLR, Size: 8, Traits: mach.Skips}, x1.Use())
		return
	}
	fr.Add(mach.Inst{Op: ADRP, Size: 8, Ref: ref}, x0.Def())
	fr.Add(mach.Inst{Op: LDR, Size: 8, Ref: ref}, x1.Def(), baseIn(x0))
	fr.Add(mach.Inst{Op: ADDLOW, Size: 8, Ref: ref}, x0.Def(), x0.Use())
	fr.Add(mach.Inst{Op: TLSCALL, Size: 8, Traits: mach.Skips, Ref: ref})
}
