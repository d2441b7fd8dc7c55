package x86

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/mach"
)

// sampleRegs says which register of each bank a sample uses in each place.
type sampleRegs struct {
	gprs, vectors, masks [4]mach.Reg // by operand number
	base, index          mach.Reg
	vectorIndex          mach.Reg
	disp                 int32
	imm                  int64
}

var plainSample = sampleRegs{
	gprs: [4]mach.Reg{rbx, rsi, rdi, r8}, vectors: [4]mach.Reg{xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4},
	masks: [4]mach.Reg{k0 + 2, k0 + 3, k0 + 4, k0 + 5}, base: r10, vectorIndex: xmm0 + 7, imm: 3,
}

// Samples yields an allocated instruction for each form that the target has: each row at each size, from
// registers and from memory, and masked, zeroing or broadcasting where it can be.
// The last two compute addresses of three parts.
func (t *Target) Samples() iter.Seq[*mach.Inst] {
	threeParts := plainSample
	threeParts.index, threeParts.disp = rsi, 1
	sums := []*mach.Inst{t.sample(LEA, 4, inMemory, &threeParts), t.sample(LEA, 8, inMemory, &threeParts)}
	isUntimed := func(in *mach.Inst) bool { return rows[in.Op].is(untimed) }
	timed := slices.DeleteFunc(slices.Collect(t.samples(&plainSample)), isUntimed)
	return slices.Values(append(timed, sums...))
}

func (t *Target) samples(regs *sampleRegs) iter.Seq[*mach.Inst] {
	return func(yield func(*mach.Inst) bool) {
		for op := mach.FirstOpcode; int(op) < len(rows); op++ {
			for _, size := range t.sizesOf(op) {
				for _, form := range t.formsOf(op) {
					if !yield(t.sample(op, size, form, regs)) {
						return
					}
				}
			}
		}
	}
}

func (t *Target) sizesOf(op mach.Opcode) []uint8 {
	r := &rows[op]
	switch {
	case !t.has(r.needs) || r.is(unsampled) || slices.Contains(BLENDV0[:], op) && t.has(avx):
		return nil
	case r.is(simd):
		return slices.DeleteFunc([]uint8{16, 32, 64}, func(size uint8) bool { return !t.offers(op, int(size)) })
	case r.is(hasByteForm | maskSized):
		return []uint8{1, 2, 4, 8}
	case r.is(imm64) || !r.is(sized) && r.code&w1 != 0:
		return []uint8{8}
	case r.is(sized) && (r.is(vexOnly|wordsOnly) || r.extent > 0 || r.layout == layOT):
		return []uint8{4, 8}
	case r.is(sized):
		return []uint8{2, 4, 8}
	}
	return []uint8{4}
}

func (t *Target) formsOf(op mach.Opcode) []uint16 {
	r := &rows[op]
	var forms []uint16
	if !r.is(memOnly) {
		forms = append(forms, 0)
	}
	if !r.is(regOnly) && r.layout.index(rmField) >= 0 {
		forms = append(forms, inMemory)
		if r.is(broadcasts) && t.has(avx512) {
			forms = append(forms, inMemory|broadcast)
		}
	}
	switch {
	case !t.has(avx512) || !r.is(simd) || r.is(noEVEX):
	case r.is(vectorIndex):
		return []uint16{inMemory | masked}
	case r.is(maskable) || slices.Contains(PCOMPRESS[:], op) || slices.Contains(PEXPAND[:], op):
		for _, form := range forms {
			forms = append(forms, form|masked, form|masked|zeroing)
		}
	case isMaskedWithoutZeroing(op):
		for _, form := range forms {
			forms = append(forms, form|masked)
		}
	}
	return forms
}

func isMaskedWithoutZeroing(op mach.Opcode) bool {
	r := &rows[op]
	isStore := r.is(stores) && r.is(evexOnly) && !r.is(only512)
	isComparison := bankOf(op, 0) == masks && !r.is(regOnly)
	return isStore || isComparison || r.is(blends)
}

// bankOf returns the kind of register that is operand i of an instruction's layout.
func bankOf(op mach.Opcode, i int) mach.Class {
	r := &rows[op]
	among := func(families ...laneOps) bool {
		return slices.ContainsFunc(families, func(ops laneOps) bool { return slices.Contains(ops[:], op) })
	}
	flat := func(ops convertOps) laneOps { return laneOps{ops[0][0], ops[0][1], ops[1][0], ops[1][1]} }
	switch isRM := r.layout[i] == rmField; {
	case isRM && r.is(gprRM), i == 0 && r.is(gprFirst),
		isRM && among(KMOVIN, MOVIN, PINSR, BROADCASTR, flat(CVTS2F), flat(CVTU2F)),
		i == 0 && among(KMOVOUT, MOVOUT, PEXTR, MOVMSK, laneOps{PEXTRW}, flat(CVTF2S), flat(CVTF2U), flat(RINTF2S)):
		return gpr
	case i == 0 && r.is(maskFirst),
		i == 0 && among(PCMPK, PCMPUK, PTESTM, PTESTNM, PMOV2M, laneOps{CMPFK.ps, CMPFK.pd, CMPFK.ss, CMPFK.sd}),
		isRM && among(PMOVM2), !r.is(simd) && r.needs == avx512:
		return masks
	case r.is(simd) || isLegacyVector(r):
		return vec128
	}
	return gpr
}

func (t *Target) sample(op mach.Opcode, size uint8, form uint16, regs *sampleRegs) *mach.Inst {
	r := &rows[op]
	in := &mach.Inst{Op: op, Size: size, Form: form, Imm: regs.imm}
	if r.is(conditional) {
		in.Cond = condGE
	}
	if r.is(relative) {
		in.Ref = mach.Ref{Kind: mach.ExternRef, Via: viaPLT}
	}
	for i, f := range r.layout {
		if f == noField || f == rmField && form&inMemory != 0 || i > 0 && r.is(selfSourced) {
			continue
		}
		n := i
		if i == 1 && t.isTwoAddress(r) {
			n = 0
		}
		reg := regs.gprs[n]
		switch bank := bankOf(op, i); {
		case f == countField:
			reg = rcx
		case f == stackField || f == topField:
			reg = either(f == topField, st0, st0+3)
		case f == accumulatorField:
			reg = rax
		case bank == masks:
			reg = regs.masks[n]
		case bank == vec128:
			reg = t.reachable(r, regs.vectors[n])
		}
		in.Operands = append(in.Operands, reg.Use())
	}
	if form&masked != 0 {
		in.Operands = append(in.Operands, (k0 + 1).Use())
	}
	if form&inMemory != 0 {
		t.addSampleAddress(in, regs)
	}
	return in
}

// reachable returns reg, or the one 16 below it if the instruction cannot name it.
func (t *Target) reachable(r *row, reg mach.Reg) mach.Reg {
	if needsEVEX(reg) && (t.lacksEVEX(r) || !t.has(avx512)) {
		return reg - 16
	}
	return reg
}

func (t *Target) addSampleAddress(in *mach.Inst, regs *sampleRegs) {
	r, index := &rows[in.Op], regs.index
	if r.is(vectorIndex) {
		index = t.reachable(r, regs.vectorIndex)
	}
	in.Disp, in.Traits = regs.disp, r.memoryTraits()
	if regs.base != mach.NoReg {
		in.Operands = append(in.Operands, mach.Operand{Reg: regs.base, Role: mach.Base})
	}
	if index != mach.NoReg {
		in.Operands, in.Scale = append(in.Operands, mach.Operand{Reg: index, Role: mach.Index}), 4
	}
}
