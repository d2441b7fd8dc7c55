package x86

import "github.com/weft/weft/internal/mach"

// row describes an instruction.
//
// A mach.Inst of it lists first the operands of its layout, less the one that is in memory. Then come its
// mask, if it is masked, and in any order the registers of its address and those that it uses implicitly.
// Size is the operand size in bytes, or for a vector instruction the vector length: 16, 32 or 64.
type row struct {
	name   string // AT&T, without the size suffix or the v of VEX; after a space, the EVEX name if it differs
	layout layout
	code   encoding
	attrs  attrs
	lane   uint8 // bytes in a lane, for masks and broadcasts
	extent extent
	needs  features
}

// rows is indexed by opcode. It is complete once the package is initialized.
var rows = make([]row, mach.FirstOpcode, 1280)

func define(r row) mach.Opcode {
	rows = append(rows, r)
	return mach.Opcode(len(rows) - 1)
}

// isRow reports whether op is an instruction of this target, rather than none or one that all targets share.
func isRow(op mach.Opcode) bool { return op >= mach.FirstOpcode }

// The bits of Inst.Form.
const (
	inMemory  uint16 = 1 << iota // the r/m operand is the instruction's address
	broadcast                    // one lane in memory stands for all
	masked
	zeroing // lanes that the mask leaves out become zero
	locked
	threadSegment // the address is relative to %fs
	otherSegment  // or to %gs
	untracked     // an indirect jump or call that need not land on an endbr64
	quiet         // it raises no floating-point exception, and Cond says how it rounds
	keepsOrder    // its sources may not trade places, though its row commutes

	// Only inline assembly has these.

	asLegacy // it has this encoding, whatever the target's features are
	asVEX
	asEVEX
	shortAddress // the registers of its address have 32 bits
	fromNext     // its address has no symbol, and counts from the next instruction
)

// The values of Cond in a quiet instruction. The directions are in the order of their encodings.
const (
	onlyQuiet uint8 = 1 + iota
	toNearest
)

// field is where an operand goes in the encoding.
type field uint8

const (
	noField          field = iota
	regField               // ModRM.reg
	rmField                // ModRM.r/m: a register or memory
	vexField               // VEX.vvvv; the legacy form lacks it, so there it is the same register as its neighbour
	opcodeField            // the low bits of the opcode
	immField               // the high bits of an immediate byte
	tiedField              // not encoded: the same register as the first operand
	stackField             // the low bits of the constant byte: a register of the x87 stack
	topField               // not encoded: its top
	accumulatorField       // not encoded: %rax
	countField             // not encoded: %cl
)

// layout lists the fields of an instruction's operands, results first, as Intel's syntax orders them.
type layout [4]field

var (
	layNone = layout{}
	layM    = layout{rmField}
	layO    = layout{opcodeField}
	layOT   = layout{opcodeField, tiedField}
	layMT   = layout{rmField, tiedField}
	layMTC  = layout{rmField, tiedField, countField}
	layMTR  = layout{rmField, tiedField, regField}
	layMTRC = layout{rmField, tiedField, regField, countField}
	layMR   = layout{rmField, regField}
	layMVR  = layout{rmField, vexField, regField}
	layRM   = layout{regField, rmField}
	layRTM  = layout{regField, tiedField, rmField}
	layRMV  = layout{regField, rmField, vexField}
	layRVM  = layout{regField, vexField, rmField}
	layRVMI = layout{regField, vexField, rmField, immField}
	layRTVM = layout{regField, tiedField, vexField, rmField}
	layRTMV = layout{regField, tiedField, rmField, vexField}
	layVM   = layout{vexField, rmField}
)

// index returns the number of the operand in a field, or -1.
func (l layout) index(f field) int {
	for i, have := range l {
		if have == f {
			return i
		}
	}
	return -1
}

// count returns the number of operands.
func (l layout) count() int {
	if i := l.index(noField); i >= 0 {
		return i
	}
	return len(l)
}

// encoding is an opcode byte, in the low bits, with what surrounds it.
type encoding uint32

const (
	m0F encoding = 1 << 8 // the opcode maps
	m38 encoding = 2 << 8
	m3A encoding = 3 << 8
	p66 encoding = 1 << 10 // the mandatory prefixes
	pF3 encoding = 2 << 10
	pF2 encoding = 3 << 10
	w1  encoding = 1 << 12 // W is set in every form
	ew1 encoding = 1 << 13 // W is set in the EVEX form
	l1  encoding = 1 << 14 // VEX.L is set whatever the size

	// AVX512-FP16 has two more maps, whose numbers take a third bit.
	highMap encoding = 1 << 20
	map5             = highMap | m0F
	map6             = highMap | m38

	vw1 encoding = 1 << 19 // W is set in the VEX and EVEX forms

	hasTail encoding = 1 << 15
)

// digit is the constant in ModRM.reg of an instruction that has no operand there.
func digit(n encoding) encoding { return n << 16 }

// tail is a constant byte in the place of ModRM.
func tail(b encoding) encoding { return hasTail | b<<24 }

func (e encoding) opcodeMap() byte { return byte(e>>8&3 | e&highMap>>18) }
func (e encoding) prefix() byte    { return byte(e >> 10 & 3) }

// attrs are the other facts about an instruction.
type attrs uint64

const (
	sized       attrs = 1 << iota // Size picks the width of the operands, and the name's suffix
	hasByteForm                   // whose opcode has its lowest bit clear
	maskSized                     // Size is the width of a mask, and picks prefix, W and suffix
	conditional                   // Cond is added to the opcode and to the name
	imm8
	immSized // as wide as the operand, but at most 32 bits
	immShort // with immSized: opcode bit 1 makes it a sign-extended byte
	imm16
	imm64
	relative // Ref is a 32-bit displacement
	indirect // AT&T marks the operand with a star
	setsFlags
	readsFlags
	commutes // the last two sources may trade places
	stores   // in memory, the r/m operand is written and not read
	updates  // in memory, it is read and written
	memOnly
	regOnly
	addressOnly // the memory is not accessed
	unsampled   // no instruction by itself, so no oracle is asked about it
	untimed     // the models leave it out, so it has the timing of one that the CPU lacks
	wordsOnly   // with sized: only 4 or 8 bytes
	noSuffix    // with sized: GNU's assembler takes its name only without one
	wordFirst   // with sized: its first operand has at least 4 bytes

	simd        // has a legacy form, unless it needs AVX, and a VEX and an EVEX form
	vexOnly     // has no other form; without simd, an instruction on general or mask registers
	noEVEX      // so it reaches neither 512 bits nor the upper 16 registers
	evexOnly    // needs AVX-512
	integer     // its 256-bit form needs AVX2
	broadcasts  // its EVEX form can broadcast a lane from memory
	maskable    // lane i of its mask governs lane i of its result
	blends      // its mask chooses between its sources
	halfReg     // the reg operand has half the vector length
	vectorIndex // the index of the address is a vector
	halfIndex   // the vector of indices has half the vector length
	only128
	atLeast256
	only512
	selfSourced // its one operand is in every field
	takesMask   // it can be masked, though not as one that is maskable
	rounds      // its EVEX form can state a rounding mode
	quiets      // or that it raises no exception
	gprFirst    // its first operand is a general register
	gprRM       // or its r/m operand
	maskFirst   // its first operand is a mask register

	anyImmediate = imm8 | imm16 | immSized | imm64
)

// extent is how many bytes the r/m operand has: a constant, or one of these parts of Size.
type extent int8

const (
	whole   extent = 0
	half    extent = -1
	quarter extent = -2
	eighth  extent = -3
)

func (r *row) is(a attrs) bool { return r.attrs&a != 0 }

// rmBytes returns the size of the r/m operand of an instruction.
func (r *row) rmBytes(size uint8) int {
	if r.extent > 0 {
		return int(r.extent)
	}
	return int(size) >> -r.extent
}

// offers reports whether the target has an instruction at a vector length.
func (t *Target) offers(op mach.Opcode, size int) bool {
	r := &rows[op]
	hasFeatures := t.has(r.needs) && (t.has(avx512) || !r.is(evexOnly))
	switch {
	case !isRow(op) || !hasFeatures:
		return false
	case r.is(only512):
		return size == 64 && t.vectorBytes == 64
	case size <= 16:
		return !r.is(atLeast256)
	case r.is(only128) || !t.has(wideNeeds(r)):
		return false
	case size == 32:
		return t.has(avx2) || t.has(avx) && !r.is(integer)
	}
	return t.vectorBytes == 64 && !r.is(noEVEX)
}

// wideNeeds returns the extension that gives a row its forms of more than 128 bits, and its EVEX form.
func wideNeeds(r *row) features {
	switch r.needs {
	case aes:
		return vaes
	case pclmul:
		return vpclmul
	}
	return 0
}

// lacksEVEX reports whether an instruction cannot name the upper 16 registers on this target.
func (t *Target) lacksEVEX(r *row) bool { return r.is(noEVEX) || !t.has(wideNeeds(r)) }

// isLegacyVector reports whether a row works on vector registers, and has no VEX form.
func isLegacyVector(r *row) bool { return !r.is(simd) && r.lane != 0 }

// hasLegacyForm is isLegacy for an instruction, which inline assembly may have spelled in either form.
func (t *Target) hasLegacyForm(in *mach.Inst) bool {
	if in.Form&(asLegacy|asVEX|asEVEX) != 0 {
		return in.Form&asLegacy != 0
	}
	return t.isLegacy(&rows[in.Op])
}

// isLegacy reports whether an instruction takes its form without VEX or EVEX.
func (t *Target) isLegacy(r *row) bool { return !r.is(vexOnly) && (!r.is(simd) || !t.has(avx)) }

// isEVEX reports whether an allocated instruction needs its EVEX form.
func isEVEX(r *row, in *mach.Inst) bool {
	if !r.is(simd) {
		return false
	}
	if r.is(evexOnly) || in.Size == 64 || in.Form&(masked|broadcast|quiet|asEVEX) != 0 {
		return true
	}
	for _, o := range in.Operands {
		if needsEVEX(o.Reg) {
			return true
		}
	}
	return false
}

// fields is the registers of an allocated instruction, by where they are encoded.
type fields struct {
	of                [countField + 1]mach.Reg
	mask, base, index mach.Reg
}

func (r *row) fields(in *mach.Inst) (fs fields) {
	if r.is(selfSourced) {
		reg := in.Operands[0].Reg
		fs.of[regField], fs.of[vexField], fs.of[rmField] = reg, reg, reg
		return fs
	}
	next := 0
	for _, f := range r.layout {
		if f == noField {
			break
		}
		if f != rmField || in.Form&inMemory == 0 {
			fs.of[f] = in.Operands[next].Reg
			next++
		}
	}
	if in.Form&masked != 0 {
		fs.mask = in.Operands[next].Reg
	}
	for _, o := range in.Operands[next:] {
		switch o.Role {
		case mach.Base:
			fs.base = o.Reg
		case mach.Index:
			fs.index = o.Reg
		}
	}
	return fs
}

// The conditions, in the order of their encodings. Flipping the lowest bit negates one.
const (
	condO uint8 = iota
	condNO
	condB
	condAE
	condE
	condNE
	condBE
	condA
	condS
	condNS
	condP
	condNP
	condL
	condGE
	condLE
	condG
	// Equality of floats takes two flags.
	condEAndNP
	condNEOrP
)

// negatedIf returns the opposite of a condition, or the condition itself.
func negatedIf(negate bool, cond uint8) uint8 { return either(negate, negated(cond), cond) }

func negated(cond uint8) uint8 { return cond ^ 1 }

func takesTwoFlags(cond uint8) bool { return cond == condEAndNP || cond == condNEOrP }

// The values of Ref.Via.
const (
	viaRIP       uint8 = iota // relative to the instruction
	viaPLT                    // the target of a call or jump
	viaGOT                    // the GOT entry that holds the address
	viaTPOff                  // the offset from the thread pointer
	viaGOTTPOff               // the GOT entry that holds that offset
	viaTLSGD                  // the argument of __tls_get_addr
	viaAbsolute               // the displacement is the symbol's address
	viaImmediate              // the immediate is that address, plus Imm
)

// hasAddressSymbol reports whether Ref belongs to an instruction's address.
func hasAddressSymbol(in *mach.Inst) bool {
	return in.Ref.Kind != mach.NoRef && in.Ref.Via != viaImmediate
}

// isRelative reports whether an instruction's address counts from the next instruction.
func isRelative(in *mach.Inst) bool {
	return in.Form&fromNext != 0 || hasAddressSymbol(in) && in.Ref.Via != viaTPOff && in.Ref.Via != viaAbsolute
}
