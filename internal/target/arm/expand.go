package arm

import (
	"math/bits"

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
	case in.Op == CONSTANT && dst >= s0:
		fr.constant(ip, uint32(in.Imm))
		fr.Add(mach.Inst{Op: VMOVIN, Size: 4}, dst.Def(), ip.Use())
	case in.Op == CONSTANT:
		fr.constant(dst, uint32(in.Imm))
	case in.Op == ADDRESS:
		fr.addressOf(dst, in.Ref, in.Disp)
	case in.Op == LOADCONST:
		fr.addressOf(ip, in.Ref, 0)
		fr.Add(mach.Inst{Op: VLD1, Size: in.Size, Form: in.Form}, dst.Def(), baseIn(ip))
	case in.Op == MOVETUPLE:
		for i := range fixed.UnitsInOrder(dst, in.Operands[1].Reg, int(in.Imm/2)) {
			fr.Keep(fr.t.Move(fr.Func, double, dst+2*i, in.Operands[1].Reg+2*i))
		}
	case in.Op == CMPXCHG:
		fr.exchangeLoop(in)
	case in.Op == ATOMIC64:
		fr.wideAtomic(in)
	case in.Op == GROWSTACK:
		fr.probeDownTo(in.Operands[1].Reg)
		fr.offsetOf(dst, sp, fr.OutgoingBytes())
	case in.Ref.Kind == mach.SlotRef:
		fr.accessSlot(in)
	case isFull(in) && neonRows.Fields(in.Op) > 2:
		fr.accessHalves(in)
	default:
		fr.Keep(in)
	}
}

func (fr *framer) constant(dst mach.Reg, n uint32) {
	switch {
	case isImmediate(n):
		fr.Add(mach.Inst{Op: MOV.immediate, Size: 4, Imm: int64(n)}, dst.Def())
	case isImmediate(^n):
		fr.Add(mach.Inst{Op: MVN.immediate, Size: 4, Imm: int64(^n)}, dst.Def())
	default:
		if fr.Add(mach.Inst{Op: MOVW, Size: 4, Imm: int64(n & 0xFFFF)}, dst.Def()); n>>16 != 0 {
			fr.Add(mach.Inst{Op: MOVT, Size: 4, Imm: int64(n >> 16)}, dst.Def(), dst.Use())
		}
	}
}

// offsetOf adds a constant to a register, a byte of it at a time.
func (fr *framer) offsetOf(to, from mach.Reg, n int64) {
	op, left := ADD.immediate, uint32(n)
	if n < 0 {
		op, left = SUB.immediate, uint32(-n)
	}
	if left == 0 && to != from {
		fr.Add(shifted(MOV, lsl, 0), to.Def(), from.Use())
	}
	for ; left != 0; from = to {
		part := left & (0xFF << (bits.TrailingZeros32(left) &^ 1))
		fr.Add(mach.Inst{Op: op, Size: 4, Imm: int64(part)}, to.Def(), from.Use())
		left -= part
	}
}

// addressOf computes an address from the program counter, so that the code is position-independent.
func (fr *framer) addressOf(dst mach.Reg, ref mach.Ref, disp int32) {
	switch {
	case ref.Kind == mach.SlotRef:
		base, offset := fr.locate(ref)
		fr.offsetOf(dst, base, offset+int64(disp))
		return
	case ref.Via == viaTLSLocal:
		fr.literal(dst, ref, 0)
		return
	case ref.Via != viaDistance || ref.Kind == mach.BlockRef: // a block's offset may be too large for the addend of a movw
		fr.literal(dst, ref, -4-pcLead)
	default:
		fr.Add(mach.Inst{Op: LOWER, Size: 4, Ref: ref, Disp: -8 - pcLead}, dst.Def())
		fr.Add(mach.Inst{Op: UPPER, Size: 4, Ref: ref, Disp: -4 - pcLead}, dst.Def(), dst.Use())
	}
	if ref.Via == viaGOT || ref.Via == viaTLSInitial {
		fr.Add(mach.Inst{Op: LDR, Size: 4, Scale: 1}, dst.Def(), baseIn(pc), mach.Operand{Reg: dst, Role: mach.Index})
	} else {
		fr.Add(shifted(ADD, lsl, 0), dst.Def(), pc.Use(), dst.Use())
	}
}

// literal loads a word that lies in the code, and jumps over it.
func (fr *framer) literal(dst mach.Reg, ref mach.Ref, addend int32) {
	fr.Add(mach.Inst{Op: LDR, Size: 4}, dst.Def(), baseIn(pc))
	fr.Add(mach.Inst{Op: B, Size: 4, Disp: 8, Traits: mach.Skips})
	fr.Add(mach.Inst{Op: LITERAL, Size: 4, Ref: ref, Disp: addend, Traits: mach.Skips})
}

// accessSlot adds a load or a store of a slot, for each of Imm doubles if there are several.
func (fr *framer) accessSlot(in *mach.Inst) {
	base, offset := fr.locate(in.Ref)
	offset += int64(in.Disp)
	count, m := max(1, in.Imm), modeOf(in.Op)
	if !m.fits(offset) || !m.fits(offset+8*(count-1)) {
		fr.offsetOf(ip, base, offset)
		base, offset = ip, 0
	}
	for i := range count {
		data := in.Operands[0]
		data.Reg += mach.Reg(2 * i)
		fr.Add(mach.Inst{Op: in.Op, Size: in.Size, Form: in.Form, Disp: int32(offset + 8*i)}, data, baseIn(base))
	}
}

// accessHalves accesses the low halves of 3 or 4 fields, and then the high ones.
func (fr *framer) accessHalves(in *mach.Inst) {
	low, first, high := in.Operands[0], *in, in.Operands[0]
	first.Form, high.Reg = first.Form|postIndexed, high.Reg+2
	fr.offsetOf(ip, baseOf(in), 0)
	fr.Add(first, low, baseIn(ip), ip.Def())
	fr.Add(*in, high, baseIn(ip))
}

// skip adds a jump by some instructions, which is taken if the flags say not equal.
func (fr *framer) skip(count int32) {
	fr.Add(mach.Inst{Op: BCOND, Size: 4, Cond: fixed.NE, Disp: 4 * count, Traits: mach.Skips})
}

func (fr *framer) exchangeLoop(in *mach.Inst) {
	old, expected, updated, base := in.Operands[0].Reg, in.Operands[1], in.Operands[2], in.Operands[3]
	fr.Add(mach.Inst{Op: exclusiveLoads[logSize(in)], Size: 4}, old.Def(), base)
	fr.Add(shifted(CMP, lsl, 0), old.Use(), expected)
	fr.skip(4)
	fr.Add(mach.Inst{Op: exclusiveStores[logSize(in)], Size: 4}, ip.Def(), updated, base)
	fr.Add(mach.Inst{Op: CMP.immediate, Size: 4}, ip.Use())
	fr.skip(-5)
}

func (fr *framer) wideAtomic(in *mach.Inst) {
	const r1, r2, r3 = r0 + 1, r0 + 2, r0 + 3
	sources, back := in.Operands[1:len(in.Operands)-1], int32(5)
	fr.offsetOf(ip, baseOf(in), 0)
	fr.Add(mach.Inst{Op: LDREXD, Size: 4}, baseIn(ip), r0.Def(), r1.Def())
	if fr.Add(mach.Inst{Op: VMOVPAIR, Size: 4}, in.Operands[0].Reg.Def(), r0.Use(), r1.Use()); len(sources) == 0 {
		return
	} else if len(sources) == 2 {
		fr.Add(mach.Inst{Op: VSPLIT, Size: 4}, r2.Def(), r3.Def(), sources[0])
		fr.Add(shifted(CMP, lsl, 0), r0.Use(), r2.Use())
		fr.skip(7)
		fr.Add(shifted(CMP, lsl, 0), r1.Use(), r3.Use())
		fr.skip(5)
		back += 5
	}
	fr.Add(mach.Inst{Op: VSPLIT, Size: 4}, r2.Def(), r3.Def(), sources[len(sources)-1])
	fr.Add(mach.Inst{Op: STREXD, Size: 4}, baseIn(ip), r0.Def(), r2.Use(), r3.Use())
	fr.Add(mach.Inst{Op: CMP.immediate, Size: 4}, r0.Use())
	fr.skip(-back)
}
