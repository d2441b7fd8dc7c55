package x86

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// encoded is an instruction's fields as numbers, on their way into its prefix and ModRM bytes.
type encoded struct {
	fields
	code      encoding
	reg, vex  byte
	rm, index byte // rm is the base of an address
	w         bool
	dispScale int32 // of a one-byte displacement
	isMem     bool
}

// formPrefixes are the bytes that some bits of Inst.Form put before all else.
var formPrefixes = [...]struct {
	form uint16
	code byte
}{{threadSegment, 0x64}, {otherSegment, 0x65}, {untracked, 0x3E}, {locked, 0xF0}, {shortAddress, 0x67}}

// Encode appends an instruction: prefixes, opcode, ModRM, SIB, displacement and immediate, as far as it has them.
func (t *Target) Encode(c *mach.Code, in *mach.Inst) {
	r := &rows[in.Op]
	e := encoded{fields: r.fields(in), code: r.opcode(in), dispScale: 1, isMem: in.Form&inMemory != 0}
	e.number()
	for _, prefix := range formPrefixes {
		if in.Form&prefix.form != 0 {
			c.Bytes = append(c.Bytes, prefix.code)
		}
	}
	switch {
	case t.hasLegacyForm(in):
		c.Bytes = e.appendLegacy(c.Bytes, r, in)
	case isEVEX(r, in):
		c.Bytes = e.appendEVEX(c.Bytes, r, in)
	default:
		c.Bytes = e.appendVEX(c.Bytes, r, in)
	}
	immBytes := r.immBytes(in)
	switch {
	case e.of[opcodeField] != mach.NoReg:
		c.Bytes = append(c.Bytes, byte(e.code)|e.rm&7)
	case e.isMem:
		c.Bytes = append(c.Bytes, byte(e.code))
		e.appendAddress(c, in, immBytes)
	case e.of[rmField] != mach.NoReg:
		c.Bytes = append(c.Bytes, byte(e.code), modRM(modRegister, e.reg, e.rm))
	case e.code&hasTail != 0:
		c.Bytes = append(c.Bytes, byte(e.code), byte(e.code>>24)|e.rm)
	default:
		c.Bytes = append(c.Bytes, byte(e.code))
	}
	imm := in.Imm
	if reg := e.of[immField]; reg != mach.NoReg {
		imm = int64(number(reg)) << 4
	}
	if in.Ref.Via == viaImmediate {
		appendAbsolute(c, in, immBytes)
		return
	}
	c.Bytes = binary.LittleEndian.AppendUint64(c.Bytes, uint64(imm))[:len(c.Bytes)+immBytes]
	if r.is(relative) {
		checkReach(in, false)
		appendFixup(c, elf.R_X86_64_PLT32, in.Ref, int64(in.Disp)-4)
	}
}

// appendAbsolute appends an immediate that is the address of a symbol.
func appendAbsolute(c *mach.Code, in *mach.Inst, size int) {
	isExtended := in.Size == 8 || !rows[in.Op].is(sized) && rows[in.Op].is(immShort)
	kind := either(isExtended, elf.R_X86_64_32S, elf.R_X86_64_32)
	appendFixup(c, either(size == 8, elf.R_X86_64_64, kind), in.Ref, in.Imm)
	c.Bytes = append(c.Bytes, make([]byte, size-4)...)
}

// checkReach refuses a jump of inline assembly that has only a short form, unless it is near.
func checkReach(in *mach.Inst, isNear bool) {
	if !isNear && slices.Contains(shortJumps, in.Op) {
		ir.Refuse(in.Pos, "inline assembly: %s reaches only a label within 127 bytes", rows[in.Op].name)
	}
}

// opcode returns the row's encoding as the instruction's size, condition and immediate change it.
func (r *row) opcode(in *mach.Inst) encoding {
	code := r.code
	if r.is(conditional) {
		code += encoding(in.Cond)
	}
	switch {
	case r.is(maskSized):
		code |= [...]encoding{p66, 0, p66 | w1, w1}[ir.Log2(int(in.Size))]
	case !r.is(sized):
	case in.Size == 1:
		return code &^ 1
	case in.Size == 8:
		code |= w1
	}
	if r.is(immShort) && r.immBytes(in) == 1 {
		code |= 2 // the form whose immediate is one byte
	}
	return code
}

func (r *row) immBytes(in *mach.Inst) int {
	switch {
	case r.is(imm8) || r.layout[3] == immField:
		return 1
	case r.is(imm16):
		return 2
	case r.is(imm64):
		return 8
	case !r.is(immSized):
		return 0
	case r.is(immShort) && in.Ref.Via != viaImmediate && fitsInt8(ir.SignExtend(uint64(in.Imm), 8*int(in.Size))):
		return 1
	case r.is(sized):
		return min(4, int(in.Size))
	}
	return 4
}

func fitsInt8(n int64) bool  { return n == int64(int8(n)) }
func fitsInt32(n int64) bool { return n == int64(int32(n)) }

// number fills in the numbers of the registers.
func (e *encoded) number() {
	numberOf := func(r mach.Reg) byte {
		if r == mach.NoReg {
			return 0
		}
		return number(r)
	}
	e.w = e.code&w1 != 0
	e.reg = byte(e.code>>16&7) | numberOf(e.of[regField])
	e.vex = numberOf(e.of[vexField])
	e.rm = numberOf(e.of[rmField]) | numberOf(e.of[opcodeField]) | numberOf(e.of[stackField]) | numberOf(e.base)
	e.index = numberOf(e.fields.index)
}

// extension returns the bits R, X and B, which extend the register numbers to 16.
func (e *encoded) extension() byte {
	return bit(e.reg&8 != 0, 2) | bit(e.index&8 != 0, 1) | bit(e.rm&8 != 0, 0)
}

// bit returns a byte with at most bit n set.
func bit(set bool, n int) byte {
	if set {
		return 1 << n
	}
	return 0
}

func (e *encoded) appendLegacy(out []byte, r *row, in *mach.Inst) []byte {
	if r.is(sized) && in.Size == 2 {
		out = append(out, 0x66)
	}
	if p := e.code.prefix(); p != 0 {
		out = append(out, [...]byte{1: 0x66, 0xF3, 0xF2}[p])
	}
	if e.needsREX(r, in) {
		out = append(out, 0x40|bit(e.w, 3)|e.extension())
	}
	return append(out, [...]string{"", "\x0F", "\x0F\x38", "\x0F\x3A"}[e.code.opcodeMap()]...)
}

func (e *encoded) needsREX(r *row, in *mach.Inst) bool {
	// Without REX, the byte registers 4 to 7 are the high bytes of the first four.
	isLate := func(f field) bool { return e.of[f] >= rsp && !isHighByte(e.of[f]) }
	byteReg := r.is(sized) && !r.is(wordFirst) && in.Size == 1 && isLate(regField)
	byteRM := !r.is(simd) && r.rmBytes(in.Size) == 1 && (isLate(rmField) || isLate(opcodeField))
	return e.w || e.extension() != 0 || byteReg || byteRM
}

// appendVEX appends one of these, in which R, X, B and vvvv are inverted:
//
//	C5   R vvvv L pp
//	C4   R X B mmmmm   W vvvv L pp
func (e *encoded) appendVEX(out []byte, r *row, in *mach.Inst) []byte {
	const firstMap = 1
	e.w = e.code&(w1|vw1) != 0
	is256 := e.code&l1 != 0 || r.is(simd) && in.Size == 32
	rxb, vvvvLpp := ^e.extension()<<5, (^e.vex&15)<<3|bit(is256, 2)|e.code.prefix()
	if needsOnlyR := e.extension()&3 == 0; needsOnlyR && !e.w && e.code.opcodeMap() == firstMap {
		return append(out, 0xC5, rxb&0x80|vvvvLpp)
	}
	return append(out, 0xC4, rxb|e.code.opcodeMap(), bit(e.w, 7)|vvvvLpp)
}

// appendEVEX appends this, in which R, X, B, R', vvvv and V' are inverted. R' and V' extend register numbers to 32.
//
//	62   R X B R' 0 mmm   W vvvv 1 pp   z LL b V' aaa
func (e *encoded) appendEVEX(out []byte, r *row, in *mach.Inst) []byte {
	extension := e.extension()
	if !e.isMem { // there is no index, so X extends r/m instead
		extension |= bit(e.rm >= 16, 1)
	}
	broadcasts := in.Form&broadcast != 0
	// A displacement of one byte counts in units of what the instruction reads.
	e.dispScale = int32(either(broadcasts, int(r.lane), r.rmBytes(in.Size)))
	var mask byte
	if e.mask != mach.NoReg {
		mask = number(e.mask)
	}
	length, isLowV := in.Size/32, e.vex < 16 && e.index < 16
	if in.Form&quiet != 0 { // b then says that LL is the direction
		length, broadcasts = max(in.Cond, toNearest)-toNearest, true
	}
	return append(out, 0x62,
		^extension<<5|bit(e.reg < 16, 4)|e.code.opcodeMap(),
		bit(e.code&(w1|ew1|vw1) != 0, 7)|(^e.vex&15)<<3|1<<2|e.code.prefix(),
		bit(in.Form&zeroing != 0, 7)|length<<5|bit(broadcasts, 4)|bit(isLowV, 3)|mask)
}

// The values of ModRM.mod.
const (
	modNoDisp = iota
	modDisp8
	modDisp32
	modRegister
)

// The values of ModRM.r/m and of SIB's fields that do not name a register.
const (
	withSIB = 4 // also no index
	noBase  = 5 // relative to the instruction in ModRM, absolute in SIB
)

// modRM packs fields of 2, 3 and 3 bits. A SIB byte has the same shape: scale, index and base.
func modRM(mod, reg, rm byte) byte { return mod<<6 | (reg&7)<<3 | rm&7 }

// appendAddress appends ModRM, SIB and the displacement of an operand in memory.
func (e *encoded) appendAddress(c *mach.Code, in *mach.Inst, immBytes int) {
	hasSymbol := hasAddressSymbol(in)
	if isRelative(in) {
		c.Bytes = append(c.Bytes, modRM(modNoDisp, e.reg, noBase))
		if hasSymbol {
			appendFixup(c, e.relocation(in), in.Ref, int64(in.Disp)-4-int64(immBytes)) // from the instruction's end
		} else {
			c.Bytes = binary.LittleEndian.AppendUint32(c.Bytes, uint32(in.Disp))
		}
		return
	}
	mod, dispBytes, disp, base := byte(modDisp32), 4, in.Disp, e.rm&7
	switch {
	case e.base == mach.NoReg:
		mod, base = modNoDisp, noBase
	case hasSymbol:
	case disp == 0 && base != noBase: // %rbp and %r13 have that number, and so always take a displacement
		mod, dispBytes = modNoDisp, 0
	case disp%e.dispScale == 0 && fitsInt8(int64(disp/e.dispScale)):
		mod, dispBytes, disp = modDisp8, 1, disp/e.dispScale
	}
	switch {
	case e.fields.index != mach.NoReg:
		c.Bytes = append(c.Bytes, modRM(mod, e.reg, withSIB), modRM(byte(ir.Log2(max(1, in.Scale))), e.index, base))
	case e.base == mach.NoReg || base == withSIB: // %rsp and %r12 have that number
		c.Bytes = append(c.Bytes, modRM(mod, e.reg, withSIB), modRM(0, withSIB, base))
	default:
		c.Bytes = append(c.Bytes, modRM(mod, e.reg, base))
	}
	if hasSymbol {
		appendFixup(c, either(in.Ref.Via == viaTPOff, elf.R_X86_64_TPOFF32, elf.R_X86_64_32S), in.Ref, int64(disp))
		return
	}
	c.Bytes = binary.LittleEndian.AppendUint32(c.Bytes, uint32(disp))[:len(c.Bytes)+dispBytes]
}

func (e *encoded) relocation(in *mach.Inst) elf.R_X86_64 {
	switch in.Ref.Via {
	case viaGOT:
		if in.Op == MOV && in.Size == 8 {
			return elf.R_X86_64_REX_GOTPCRELX // the linker may turn it into lea
		}
		return elf.R_X86_64_GOTPCREL
	case viaGOTTPOff:
		return elf.R_X86_64_GOTTPOFF
	case viaTLSGD:
		return elf.R_X86_64_TLSGD
	}
	return elf.R_X86_64_PC32
}

func appendFixup(c *mach.Code, kind elf.R_X86_64, ref mach.Ref, addend int64) {
	c.Fixups = append(c.Fixups, mach.Fixup{Offset: len(c.Bytes), Type: mach.Reloc(kind), Ref: ref, Addend: addend})
	c.Bytes = append(c.Bytes, 0, 0, 0, 0)
}

// IsJump reports whether in is a jump to a block.
func (t *Target) IsJump(in *mach.Inst) bool {
	return in.Ref.Kind == mach.BlockRef && (in.Op == JMP || in.Op == JCC || slices.Contains(shortJumps, in.Op))
}

const shortJumpSize = 2

// EncodeJump appends a jump to the byte at a distance from its start.
func (t *Target) EncodeJump(out []byte, in *mach.Inst, distance int64, minSize int) []byte {
	start := len(out)
	switch short := minSize <= shortJumpSize && fitsInt8(distance-shortJumpSize); {
	case in.Op != JMP && in.Op != JCC:
		checkReach(in, short)
		return append(out, byte(rows[in.Op].code), byte(distance-shortJumpSize))
	case short && in.Op == JMP:
		return append(out, 0xEB, byte(distance-shortJumpSize))
	case short:
		return append(out, 0x70+in.Cond, byte(distance-shortJumpSize))
	case in.Op == JMP:
		out = append(out, 0xE9)
	default:
		out = append(out, 0x0F, 0x80+in.Cond)
	}
	return binary.LittleEndian.AppendUint32(out, uint32(distance-int64(len(out)+4-start)))
}

// nops are the no-ops that Intel and AMD recommend, by length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
	"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00", "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
	"\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

// Pad appends n bytes of no-ops.
func (t *Target) Pad(out []byte, n int) []byte {
	for ; n >= len(nops); n -= len(nops) - 1 {
		out = append(out, nops[len(nops)-1]...)
	}
	return append(out, nops[n]...)
}
