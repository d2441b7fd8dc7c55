package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

var (
	condNames   = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}
	viaSuffixes = [...]string{
		viaPLT: "@PLT", viaGOT: "@GOTPCREL", viaTPOff: "@TPOFF", viaGOTTPOff: "@GOTTPOFF", viaTLSGD: "@TLSGD",
		viaAbsolute: "",
	}
)

// Format appends the instruction in AT&T syntax.
func (t *Target) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	r := &rows[in.Op]
	fs, legacy := r.fields(in), t.hasLegacyForm(in)
	out = r.appendName(out, in, legacy)
	separator := "\t"
	next := func() {
		out, separator = append(out, separator...), ", "
	}
	if in.Op == JBACK {
		return strconv.AppendInt(append(out, "\t."...), in.Imm+shortJumpSize, 10)
	}
	if r.is(anyImmediate) {
		next()
		out = r.appendImmediate(append(out, '$'), in, names)
	}
	// The rounding mode stands before the registers, but after a general one that is converted.
	isRounded := in.Form&quiet == 0
	if r.is(relative) {
		next()
		return appendSymbol(out, in, names)
	}
	for _, f := range slices.Backward(r.layout[:]) {
		if f == noField || f == tiedField || f == vexField && legacy {
			continue
		}
		if !isRounded && !isGPR(fs.of[f]) {
			next()
			out, isRounded = append(out, "{"+roundingNames[in.Cond]+"}"...), true
		}
		next()
		if r.is(indirect) {
			out = append(out, '*')
		}
		if f == rmField && in.Form&inMemory != 0 {
			out = r.appendAddress(out, in, &fs, names)
		} else {
			out = appendRegName(append(out, '%'), fs.of[f], r.operandBytes(in, f, fs.of[f]))
		}
	}
	if in.Form&masked != 0 {
		out = append(appendRegName(append(out, " {%"...), fs.mask, 0), '}')
	}
	if in.Form&zeroing != 0 {
		out = append(out, " {z}"...)
	}
	return out
}

// Mnemonic names an instruction whose registers need not be allocated.
func (t *Target) Mnemonic(in *mach.Inst) string {
	r := &rows[in.Op]
	name, _, _ := strings.Cut(r.name, " ")
	if r.is(conditional) {
		name += condNames[in.Cond]
	}
	return name
}

func (r *row) appendName(out []byte, in *mach.Inst, legacy bool) []byte {
	if in.Form&locked != 0 {
		out = append(out, "lock "...)
	}
	if in.Form&untracked != 0 {
		out = append(out, "notrack "...)
	}
	name, evexName, differs := strings.Cut(r.name, " ")
	switch {
	case differs && isEVEX(r, in):
		name = evexName
	case r.is(simd) && !legacy:
		out = append(out, 'v')
	}
	out = append(out, name...)
	if r.is(conditional) {
		out = append(out, condNames[in.Cond]...)
	}
	switch {
	case r.is(noSuffix):
	case r.is(sized):
		out = append(out, "bwlq"[ir.Log2(int(in.Size))])
	case r.is(maskSized):
		out = append(out, "bwdq"[ir.Log2(int(in.Size))])
	case r.is(halfReg) && !r.is(vectorIndex) && !legacy && in.Form&inMemory != 0 && in.Size < 64:
		out = append(out, "xy"[in.Size/32]) // both lengths write an xmm register
	}
	return out
}

func (r *row) appendImmediate(out []byte, in *mach.Inst, names mach.Namer) []byte {
	if in.Ref.Via != viaImmediate {
		return strconv.AppendInt(out, r.printedImm(in), 10)
	}
	return strconv.AppendInt(append(names.AppendRef(out, in.Ref), '+'), in.Imm, 10)
}

func (r *row) printedImm(in *mach.Inst) int64 {
	switch {
	case r.is(imm8):
		return int64(uint8(in.Imm))
	case r.is(imm16):
		return int64(uint16(in.Imm))
	case r.is(sized | immShort):
		return ir.SignExtend(uint64(in.Imm), 8*int(in.Size))
	}
	return int64(uint32(in.Imm))
}

// operandBytes returns the size by which the register in a field is named.
func (r *row) operandBytes(in *mach.Inst, f field, reg mach.Reg) int {
	size := int(in.Size)
	switch {
	case f == countField:
		return 1
	case isGPR(reg) && r.is(simd|vexOnly) && !r.is(sized):
		return either(r.code&w1 != 0, 8, 4)
	case f == rmField || f == opcodeField || f == accumulatorField:
		return r.rmBytes(in.Size)
	case r.is(wordFirst):
		return max(4, size)
	case r.is(halfReg):
		return size / 2
	}
	return size
}

func appendSymbol(out []byte, in *mach.Inst, names mach.Namer) []byte {
	out = append(names.AppendRef(out, in.Ref), viaSuffixes[in.Ref.Via]...)
	if in.Disp > 0 {
		out = append(out, '+')
	}
	if in.Disp != 0 {
		out = strconv.AppendInt(out, int64(in.Disp), 10)
	}
	return out
}

func (r *row) appendAddress(out []byte, in *mach.Inst, fs *fields, names mach.Namer) []byte {
	if in.Form&threadSegment != 0 {
		out = append(out, "%fs:"...)
	}
	if in.Form&otherSegment != 0 {
		out = append(out, "%gs:"...)
	}
	hasRegs := fs.base != mach.NoReg || fs.index != mach.NoReg
	switch {
	case hasAddressSymbol(in):
		out = appendSymbol(out, in, names)
	case in.Disp != 0 || !hasRegs:
		out = strconv.AppendInt(out, int64(in.Disp), 10)
	}
	if isRelative(in) && !hasRegs {
		out = append(out, "(%rip)"...)
	}
	if hasRegs {
		out = append(out, '(')
		if fs.base != mach.NoReg {
			out = appendRegName(append(out, '%'), fs.base, either(in.Form&shortAddress != 0, 4, 8))
		}
		if fs.index != mach.NoReg {
			out = appendRegName(append(out, ",%"...), fs.index, r.indexBytes(in))
			if in.Scale > 1 {
				out = append(out, ',', '0'+in.Scale)
			}
		}
		out = append(out, ')')
	}
	if in.Form&broadcast != 0 {
		out = append(strconv.AppendInt(append(out, "{1to"...), int64(in.Size/r.lane), 10), '}')
	}
	return out
}

func (r *row) indexBytes(in *mach.Inst) int {
	switch {
	case r.is(halfIndex):
		return int(in.Size) / 2
	case r.is(vectorIndex):
		return int(in.Size)
	case in.Form&shortAddress != 0:
		return 4
	}
	return 8
}
