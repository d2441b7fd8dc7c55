package x86

import (
	"debug/elf"
	"encoding/binary"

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

// Encode appends an instruction.
func (t *Target) Encode(c *mach.Code, in *mach.Inst) {
	r := &rows[in.Op]
	e := encoded{fields: r.fields(in), code: r.opcode(in), dispScale: 1, isMem: in.Form&inMemory != 0}
	e.number()
	if in.Form&threadSegment != 0 {
		c.Bytes = append(c.Bytes, 0x64)
	}
	if in.Form&otherSegment != 0 {
		c.Bytes = append(c.Bytes, 0x65)
	}
	if in.Form&untracked != 0 {
		c.Bytes = append(c.Bytes, 0x3E)
	}
	if in.Form&locked != 0 {
		c.Bytes = append(c.Bytes, 0xF0)
	}
	switch {
	case t.isLegacy(r):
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
		c.Bytes = append(c.Bytes, byte(e.code), 0xC0|e.reg&7<<3|e.rm&7)
	case e.code&hasTail != 0:
		c.Bytes = append(c.Bytes, byte(e.code), byte(e.code>>24))
	default:
		c.Bytes = append(c.Bytes, byte(e.code))
	}
	imm := in.Imm
	if reg := e.of[immField]; reg != mach.NoReg {
		imm = int64(number(reg)) << 4
	}
	c.Bytes = binary.LittleEndian.AppendUint64(c.Bytes, uint64(imm))[:len(c.Bytes)+immBytes]
	if r.is(relative) {
		appendFixup(c, elf.R_X86_64_PLT32, in.Ref, int64(in.Disp)-4)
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
		code |= 2
	}
	return code
}

func (r *row) immBytes(in *mach.Inst) int {
	switch {
	case r.is(imm8) || r.layout[3] == immField:
		return 1
	case r.is(imm64):
		return 8
	case !r.is(immSized):
		return 0
	case r.is(immShort) && fitsInt8(ir.SignExtend(uint64(in.Imm), 8*int(in.Size))):
		return 1
	case r.is(sized):
		return min(4, int(in.Size))
	}
	return 4
}

func fitsInt8(n int64) bool  { return n == int64(int8(n)) }
func fitsInt32(n int64) bool { return n == int64(int32(n)) }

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
	e.rm = numberOf(e.of[rmField]) | numberOf(e.of[opcodeField]) | numberOf(e.base)
	e.index = numberOf(e.fields.index)
}

// extension returns the bits R, X and B, which extend the register numbers to 16.
func (e *encoded) extension() byte { return e.reg>>3&1<<2 | e.index>>3&1<<1 | e.rm>>3&1 }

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
	// Without REX, the byte registers 4 to 7 are the high bytes of the first four.
	byteReg := r.is(sized) && in.Size == 1 && e.of[regField] >= rsp
	byteRM := !r.is(simd) && r.rmBytes(in.Size) == 1 && e.of[rmField] >= rsp
	if rex := bit(e.w, 3) | e.extension(); rex != 0 || byteReg || byteRM {
		out = append(out, 0x40|rex)
	}
	return append(out, [...]string{"", "\x0F", "\x0F\x38", "\x0F\x3A"}[e.code.opcodeMap()]...)
}

func (e *encoded) appendVEX(out []byte, r *row, in *mach.Inst) []byte {
	last := ^e.vex&15<<3 | bit(e.code&l1 != 0 || r.is(simd) && in.Size == 32, 2) | e.code.prefix()
	if e.extension()&3 == 0 && !e.w && e.code.opcodeMap() == 1 {
		return append(out, 0xC5, ^e.extension()&4<<5|last)
	}
	return append(out, 0xC4, ^e.extension()<<5|e.code.opcodeMap(), bit(e.w, 7)|last)
}

func (e *encoded) appendEVEX(out []byte, r *row, in *mach.Inst) []byte {
	extension, highVex := e.extension(), e.vex>>4|e.index>>4
	if !e.isMem {
		extension |= e.rm >> 4 << 1
	}
	e.dispScale = int32(r.rmBytes(in.Size))
	if in.Form&broadcast != 0 {
		e.dispScale = int32(r.lane)
	}
	var mask byte
	if e.mask != mach.NoReg {
		mask = number(e.mask)
	}
	return append(out, 0x62,
		^extension<<5|^e.reg&16|e.code.opcodeMap(),
		bit(e.code&(w1|ew1) != 0, 7)|^e.vex&15<<3|4|e.code.prefix(),
		bit(in.Form&zeroing != 0, 7)|in.Size/32<<5|bit(in.Form&broadcast != 0, 4)|^highVex&1<<3|mask)
}

// The values of ModRM.r/m and of SIB's fields that do not name a register.
const (
	withSIB = 4 // also no index
	noBase  = 5 // relative to the instruction in ModRM, absolute in SIB
)

func (e *encoded) appendAddress(c *mach.Code, in *mach.Inst, immBytes int) {
	reg := e.reg & 7 << 3
	if in.Ref.Kind != mach.NoRef && in.Ref.Via != viaTPOff {
		c.Bytes = append(c.Bytes, reg|noBase)
		appendFixup(c, e.relocation(in), in.Ref, int64(in.Disp)-4-int64(immBytes))
		return
	}
	mod, dispBytes, disp, base := byte(0x80), 4, in.Disp, e.rm&7
	switch {
	case e.base == mach.NoReg:
		mod, base = 0, noBase
	case in.Ref.Kind != mach.NoRef:
	case disp == 0 && base != noBase:
		mod, dispBytes = 0, 0
	case disp%e.dispScale == 0 && fitsInt8(int64(disp/e.dispScale)):
		mod, dispBytes, disp = 0x40, 1, disp/e.dispScale
	}
	switch {
	case e.fields.index != mach.NoReg:
		c.Bytes = append(c.Bytes, mod|reg|withSIB, byte(ir.Log2(int(max(1, in.Scale))))<<6|e.index&7<<3|base)
	case e.base == mach.NoReg || base == withSIB:
		c.Bytes = append(c.Bytes, mod|reg|withSIB, withSIB<<3|base)
	default:
		c.Bytes = append(c.Bytes, mod|reg|base)
	}
	if in.Ref.Kind != mach.NoRef {
		appendFixup(c, elf.R_X86_64_TPOFF32, in.Ref, int64(disp))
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
	return in.Ref.Kind == mach.BlockRef && rows[in.Op].is(relative)
}

// EncodeJump appends a jump to the byte at a distance from its start.
func (t *Target) EncodeJump(out []byte, in *mach.Inst, distance int64, minSize int) []byte {
	const shortSize = 2
	start := len(out)
	switch short := minSize <= shortSize && fitsInt8(distance-shortSize); {
	case short && in.Op == JMP:
		return append(out, 0xEB, byte(distance-shortSize))
	case short:
		return append(out, 0x70+in.Cond, byte(distance-shortSize))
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
