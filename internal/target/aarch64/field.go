package aarch64

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// An instruction's Size is the bytes of its operands, or of their lanes. Its Form is these.
const (
	full = fixed.Full // 16 bytes of vector, the upper half of one, or a 64-bit integer beside a float

	// The kind of a shift or of an extension of the last register.
	kindShift = 1
	kindMask  = 7 << kindShift

	postIndexed = 1 << 4
	preIndexed  = 1 << 5
)

// The kinds of shift, and of extension.
const (
	lsl, lsr, asr, ror                             = 0, 1, 2, 3
	uxtb, uxth, uxtw, uxtx, sxtb, sxth, sxtw, sxtx = 0, 1, 2, 3, 4, 5, 6, 7
)

var (
	shiftNames     = [...]string{"lsl", "lsr", "asr", "ror"}
	extensionNames = [...]string{"uxtb", "uxth", "uxtw", "lsl", "sxtb", "sxth", "sxtw", "sxtx"}
)

func kindOf(in *mach.Inst) uint32 { return uint32(in.Form&kindMask) >> kindShift }

func logSize(in *mach.Inst) uint32 { return uint32(ir.Log2(in.Size)) }

func isFull(in *mach.Inst) bool { return in.Form&full != 0 }

func bit(set bool, at int) uint32 {
	if set {
		return 1 << at
	}
	return 0
}

const laneLetters = "bhsdq"

func letterOf(size uint8) byte { return laneLetters[ir.Log2(size)] }

// fieldNamed returns the field that a name in a row stands for.
func fieldNamed(name string) fixed.Field {
	if field, ok := fields[name]; ok {
		return field
	}
	if field, ok := namedOnlyFields[name]; ok {
		return field
	}
	return registerFieldNamed(name).field()
}

func encoded(bits func(in *mach.Inst) uint32) fixed.Field {
	return fixed.Field{Bits: func(s fixed.Site) uint32 { return bits(s.Inst) }}
}

func spelled(text func(in *mach.Inst) string, bits func(in *mach.Inst) uint32) fixed.Field {
	field := encoded(bits)
	field.Text = func(out []byte, s fixed.Site) []byte { return append(out, text(s.Inst)...) }
	return field
}

// limits returns the least and the greatest number that a field can be in an instruction.
type limits func(in *mach.Inst) (least, most int64)

// immediate is a field that writes Imm, which may be any number within limits.
func immediate(bits func(n uint32, in *mach.Inst) uint32, within limits) fixed.Field {
	field := spelled(decimal, func(in *mach.Inst) uint32 { return bits(uint32(in.Imm), in) })
	field.Vary = fixed.Immediates(func(in *mach.Inst) []int64 {
		least, most := within(in)
		return []int64{max(1, least), least, most}
	})
	field.Accepts = func(n int64, in *mach.Inst) bool {
		least, most := within(in)
		return n >= least && n <= most
	}
	return field
}

// oneOf is a field that writes Imm, which may be any number that it accepts.
func oneOf(accepts func(int64, *mach.Inst) bool, bits func(*mach.Inst) uint32, samples ...int64) fixed.Field {
	field := spelled(decimal, bits)
	field.Accepts, field.Vary = accepts, fixed.Immediates(func(*mach.Inst) []int64 { return samples })
	return field
}

func decimal(in *mach.Inst) string { return strconv.FormatInt(in.Imm, 10) }

// inHex has a field write as many bits of Imm as an operand has.
func inHex(field fixed.Field) fixed.Field {
	field.Text = func(out []byte, s fixed.Site) []byte {
		return fmt.Appendf(out, "%#x", uint64(s.Imm)&ir.LowBits(int(widthOf(s.Inst))))
	}
	return field
}

func between(least, most int64) limits { return func(*mach.Inst) (int64, int64) { return least, most } }

func belowWidth(in *mach.Inst) (least, most int64) { return 0, int64(widthOf(in)) - 1 }

func upToWidth(in *mach.Inst) (least, most int64) { return 1, int64(widthOf(in)) }

func anyLane(in *mach.Inst) (least, most int64) { return 0, 16/int64(in.Size) - 1 }

func anyByte(in *mach.Inst) (least, most int64) { return 0, int64(vectorBytes(in)) - 1 }

func vectorBytes(in *mach.Inst) uint8 { return 8 << bit(isFull(in), 0) }

func widthOf(in *mach.Inst) uint32 { return 8 * uint32(in.Size) }

func varied(field fixed.Field, samples ...func(in *mach.Inst)) fixed.Field {
	field.Vary = func(in *mach.Inst, n int) bool {
		if n < len(samples) {
			samples[n](in)
		}
		return n < len(samples)
	}
	return field
}

func with(imm int64, kind uint16, scale uint8) func(*mach.Inst) {
	return func(in *mach.Inst) { in.Imm, in.Form, in.Scale = imm, in.Form&^kindMask|kind<<kindShift, scale }
}

// bitField is the immediates of a bit-field move, from Imm and Scale, which are the lowest bit and the width.
func bitField(inserts bool) fixed.Field {
	return varied(spelled(func(in *mach.Inst) string { return fmt.Sprintf("#%d, #%d", in.Imm, in.Scale) }, func(in *mach.Inst) uint32 {
		if low := uint32(in.Imm); !inserts {
			return low<<16 | (low+uint32(in.Scale)-1)<<10
		}
		return uint32(-in.Imm)%widthOf(in)<<16 | uint32(in.Scale-1)<<10
	}), with(3, 0, 5), with(1, 0, 30), with(30, 0, 1))
}

// shiftedImmediate spells Imm, shifted by Scale steps of some bits.
func shiftedImmediate(step uint8) func(*mach.Inst) string {
	return func(in *mach.Inst) string {
		return strings.TrimSuffix(fmt.Sprintf("#%d, lsl #%d", in.Imm, step*in.Scale), ", lsl #0")
	}
}

func laneNumber(n uint32, in *mach.Inst) uint32 { return (2*n + 1) * uint32(in.Size) << 16 }

func sveShift(n uint32) uint32 { return n>>5<<22 | n&31<<16 }

func byteImmediate(n uint32) uint32 { return n>>5&7<<16 | n&31<<5 }

// fields are the parts of rows other than registers and addresses.
var fields = map[string]fixed.Field{
	"sf":    encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 8, 31) }),
	"sfN":   encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 8, 31) | bit(in.Size == 8, 22) }),
	"isf":   encoded(func(in *mach.Inst) uint32 { return bit(isFull(in), 31) }),
	"sz":    encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 8, 22) }),
	"szL":   encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 4, 22) }),
	"size":  encoded(func(in *mach.Inst) uint32 { return logSize(in) << 22 }),
	"sizeL": encoded(func(in *mach.Inst) uint32 { return (logSize(in) + 1) << 22 }),
	"esize": encoded(func(in *mach.Inst) uint32 { return logSize(in) << 10 }),
	"fsize": encoded(func(in *mach.Inst) uint32 { return logSize(in)&3<<30 | bit(in.Size == 16, 23) }),
	"psize": encoded(func(in *mach.Inst) uint32 { return (logSize(in) - 2) << 30 }),
	"Q":     encoded(func(in *mach.Inst) uint32 { return bit(isFull(in), 30) }),
	"Qd":    encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 8, 30) }),
	"lane0": encoded(func(in *mach.Inst) uint32 { return laneNumber(0, in) }),
	"2":     spelled(func(in *mach.Inst) string { return "2"[:in.Form&full] }, func(in *mach.Inst) uint32 { return bit(isFull(in), 30) }),
	"bh":    spelled(func(in *mach.Inst) string { return [...]string{"b", "h", "", ""}[logSize(in)] }, func(in *mach.Inst) uint32 { return logSize(in) << 30 }),
	"bhw":   spelled(func(in *mach.Inst) string { return "bhw"[logSize(in):][:1] }, func(in *mach.Inst) uint32 { return logSize(in) << 30 }),
	"bhwd":  spelled(func(in *mach.Inst) string { return "bhwd"[logSize(in):][:1] }, func(*mach.Inst) uint32 { return 0 }),

	"cond": varied(spelled(func(in *mach.Inst) string { return fixed.ConditionNames[in.Cond] }, func(in *mach.Inst) uint32 { return uint32(in.Cond) << 12 }),
		func(in *mach.Inst) { in.Cond = fixed.NE }, func(in *mach.Inst) { in.Cond = fixed.LE }),
	"shift": varied(spelled(func(in *mach.Inst) string {
		if in.Imm == 0 && kindOf(in) == lsl {
			return ""
		}
		return fmt.Sprintf(", %s #%d", shiftNames[kindOf(in)], in.Imm)
	}, func(in *mach.Inst) uint32 { return kindOf(in)<<22 | uint32(in.Imm)<<10 }), with(0, lsl, 0), with(31, lsr, 0), with(1, asr, 0)),
	"extend": varied(spelled(func(in *mach.Inst) string { return fmt.Sprintf("%s #%d", extensionNames[kindOf(in)], in.Imm) },
		func(in *mach.Inst) uint32 { return kindOf(in)<<13 | uint32(in.Imm)<<10 }), with(0, sxtw, 0), with(4, uxtb, 0), with(1, sxth, 0)),
	"wide": varied(spelled(shiftedImmediate(16),
		func(in *mach.Inst) uint32 { return uint32(in.Imm)<<5 | uint32(in.Scale)<<21 }), with(1, 0, 0), with(0xFFFF, 0, 1)),
	"extracted": bitField(false),
	"inserted":  bitField(true),
	"imm12": oneOf(func(n int64, _ *mach.Inst) bool { return isImm12(n) },
		func(in *mach.Inst) uint32 { return imm12Bits(in.Imm) }, 1, 0, 4095, 4095<<12),
	"bitmask": inHex(oneOf(isBitmask, func(in *mach.Inst) uint32 { return bitmaskBits(in.Imm, in) },
		1, -2, 0x5555555555555555, 0x0FF00FF00FF00FF0, -0x3FFE3FFE3FFE3FFF)),
	"lsl":   immediate(func(n uint32, in *mach.Inst) uint32 { return -n%widthOf(in)<<16 | (widthOf(in)-1-n)<<10 }, belowWidth),
	"shr":   immediate(func(n uint32, in *mach.Inst) uint32 { return n<<16 | (widthOf(in)-1)<<10 }, belowWidth),
	"imms":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 10 }, belowWidth),
	"imm16": immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 5 }, between(0, 0xFFFF)),
	"bit":   immediate(func(n uint32, _ *mach.Inst) uint32 { return n>>5<<31 | n&31<<19 }, belowWidth),

	"left":     immediate(func(n uint32, in *mach.Inst) uint32 { return (widthOf(in) + n) << 16 }, belowWidth),
	"right":    immediate(func(n uint32, in *mach.Inst) uint32 { return (2*widthOf(in) - n) << 16 }, upToWidth),
	"lane":     immediate(laneNumber, anyLane),
	"bytes":    immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 11 }, anyByte),
	"byte":     immediate(func(n uint32, _ *mach.Inst) uint32 { return byteImmediate(n) }, between(0, 255)),
	"vfloat":   floatImmediate(byteImmediate),
	"tolane":   spelled(func(in *mach.Inst) string { return fmt.Sprint(in.Imm >> 4) }, func(in *mach.Inst) uint32 { return laneNumber(uint32(in.Imm>>4), in) }),
	"fromlane": varied(spelled(func(in *mach.Inst) string { return fmt.Sprint(in.Imm & 15) }, func(in *mach.Inst) uint32 { return uint32(in.Imm&15) * uint32(in.Size) << 11 }), with(0x10, 0, 0), with(1, 0, 0)),
	"memlane": immediate(func(n uint32, in *mach.Inst) uint32 {
		offset := n*uint32(in.Size) | bit(in.Size == 8, 0)
		return offset>>3<<30 | offset&7<<10 | min(logSize(in), 2)<<14
	}, anyLane),
	"shiftedbyte": varied(spelled(shiftedImmediate(8), func(in *mach.Inst) uint32 {
		return byteImmediate(uint32(in.Imm)) | uint32(in.Scale)<<13 | bit(in.Size == 2, 15)
	}), with(1, 0, 0), with(255, 0, 1)),
	"bytemask": inHex(oneOf(func(n int64, _ *mach.Inst) bool { return n == n&lowBitOfEachByte*0xFF },
		func(in *mach.Inst) uint32 {
			return byteImmediate(uint32(uint64(in.Imm) & lowBitOfEachByte * 0x0102040810204080 >> 56))
		},
		0, -1, 0xFF00FFFF)),

	"zleft":  immediate(func(n uint32, in *mach.Inst) uint32 { return sveShift(widthOf(in) + n) }, belowWidth),
	"zright": immediate(func(n uint32, in *mach.Inst) uint32 { return sveShift(2*widthOf(in) - n) }, upToWidth),
	"simm8":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n & 255 << 5 }, between(-128, 127)),
	"simm6":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n & 63 << 5 }, between(-32, 31)),
}

const lowBitOfEachByte = 0x0101010101010101

func imm12Bits(n int64) uint32 {
	if n >= 1<<12 {
		return 1<<22 | uint32(n)>>12<<10
	}
	return uint32(n) << 10
}

func isBitmask(n int64, in *mach.Inst) bool {
	_, ok := bitmask(uint64(n), in.Size)
	return ok && asm.Fits(n, int(widthOf(in)))
}

func bitmaskBits(n int64, in *mach.Inst) uint32 {
	field, _ := bitmask(uint64(n), in.Size)
	return field << 10
}

// floatImmediate is a float of 8 bits, which Imm holds: a sign, three bits of exponent and four of fraction.
func floatImmediate(place func(uint32) uint32) fixed.Field {
	return varied(spelled(func(in *mach.Inst) string { return fmt.Sprintf("%.8f", fixed.SmallFloat(uint8(in.Imm))) },
		func(in *mach.Inst) uint32 { return place(uint32(in.Imm)) }), with(0x70, 0, 0), with(0xFF, 0, 0), with(0x40, 0, 0), with(0x3F, 0, 0))
}

// bitmask returns the field of a logical immediate, which repeats a rotated run of ones.
func bitmask(n uint64, size uint8) (field uint32, ok bool) {
	if size == 4 {
		n = n&math.MaxUint32 | n<<32
	}
	if n == 0 || n == math.MaxUint64 {
		return 0, false
	}
	rotation := bits.TrailingZeros64(n&(n+1)) & 63 // to the start of a run
	run := bits.RotateLeft64(n, -rotation)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if !ir.IsPow2(period) || bits.RotateLeft64(n, period) != n {
		return 0, false
	}
	return uint32(period>>6<<12 | -rotation&(period-1)<<6 | (-2*period|(ones-1))&63), true
}
