package aarch64

import (
	"fmt"
	"math"
	"math/bits"
	"strings"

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
	lsl, lsr, asr                            = 0, 1, 2
	uxtb, uxth, uxtw, uxtx, sxtb, sxth, sxtw = 0, 1, 2, 3, 4, 5, 6
)

var (
	shiftNames     = [...]string{"lsl", "lsr", "asr"}
	extensionNames = [...]string{"uxtb", "uxth", "uxtw", "lsl", "sxtb", "sxth", "sxtw"}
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

func appendVector(out []byte, r mach.Reg, size uint8, full bool) []byte {
	return fmt.Appendf(appendReg(out, 'v', r), ".%d%c", (8<<bit(full, 0))/size, letterOf(size))
}

// registerKinds spells a register, by the capitals of a field's name. A small letter follows, which says where the
// register's number goes, and then = for a source that the result overwrites.
var registerKinds = map[string]struct {
	first mach.Reg
	text  func(out []byte, s fixed.Site) []byte
}{
	"R": {x1, func(out []byte, s fixed.Site) []byte { return appendReg(out, "wx"[s.Size/8], s.Reg) }},
	"I": {x1, func(out []byte, s fixed.Site) []byte { return appendReg(out, "wx"[s.Form&full], s.Reg) }}, // beside a float
	"W": {x1, named('w', "")},
	"X": {x1, named('x', "")},

	"F": {v0, func(out []byte, s fixed.Site) []byte { return appendReg(out, letterOf(s.Size), s.Reg) }},
	"H": {v0, named('h', "")},
	"S": {v0, named('s', "")},
	"D": {v0, named('d', "")},

	"V":  {v0, func(out []byte, s fixed.Site) []byte { return appendVector(out, s.Reg, s.Size, isFull(s.Inst)) }},
	"VB": {v0, func(out []byte, s fixed.Site) []byte { return appendVector(out, s.Reg, 1, isFull(s.Inst)) }},
	"VS": {v0, func(out []byte, s fixed.Site) []byte { return appendVector(out, s.Reg, 4, isFull(s.Inst)) }},
	"VP": {v0, func(out []byte, s fixed.Site) []byte { return appendVector(out, s.Reg, 2*s.Size, isFull(s.Inst)) }}, // sums of pairs
	"VL": {v0, func(out []byte, s fixed.Site) []byte { return appendVector(out, s.Reg, 2*s.Size, true) }},           // long
	"VT": {v0, named('v', ".16b")},
	"E":  {v0, suffixed('v', 1)}, // an element

	"Z": {v0, suffixed('z', 1)}, "ZL": {v0, suffixed('z', 2)},
	"ZB": {v0, named('z', ".b")}, "ZH": {v0, named('z', ".h")}, "ZS": {v0, named('z', ".s")}, "ZD": {v0, named('z', ".d")}, "ZW": {v0, named('z', "")},
	"ZC": {v0, func(out []byte, s fixed.Site) []byte {
		return append(appendReg(out, 'z', s.Reg), '.', laneLetters[s.Cond])
	}}, // containers
	"P": {p0, suffixed('p', 1)}, "PB": {p0, named('p', ".b")}, "PH": {p0, named('p', ".h")}, "G": {p0, named('p', "")},

	"U": {v0, nil}, // unwritten
}

func named(letter byte, suffix string) func([]byte, fixed.Site) []byte {
	return func(out []byte, s fixed.Site) []byte { return append(appendReg(out, letter, s.Reg), suffix...) }
}

func suffixed(letter byte, times uint8) func([]byte, fixed.Site) []byte {
	return func(out []byte, s fixed.Site) []byte {
		return append(appendReg(out, letter, s.Reg), '.', letterOf(s.Size*times))
	}
}

var registerPlaces = map[string]int{"d": 0, "n": 5, "a": 10, "g": 10, "m": 16}

func fieldNamed(name string) fixed.Field {
	if field, ok := fields[name]; ok {
		return field
	}
	name, tied := strings.CutSuffix(name, "=")
	capitals := strings.TrimRight(name, "dnagm")
	kind, ok := registerKinds[capitals]
	if !ok {
		panic("aarch64: no field is named " + name)
	}
	field := fixed.Field{Register: kind.first, Tied: tied, Text: kind.text}
	if at, ok := registerPlaces[name[len(capitals):]]; ok {
		field.Bits = func(s fixed.Site) uint32 { return number(s.Reg) << at }
	}
	return field
}

func encoded(bits func(in *mach.Inst) uint32) fixed.Field {
	return fixed.Field{Bits: func(s fixed.Site) uint32 { return bits(s.Inst) }}
}

func spelled(text func(in *mach.Inst) string, bits func(in *mach.Inst) uint32) fixed.Field {
	field := encoded(bits)
	field.Text = func(out []byte, s fixed.Site) []byte { return append(out, text(s.Inst)...) }
	return field
}

// immediate is a field that writes Imm. Its samples are given for the width of a lane.
func immediate(bits func(n uint32, in *mach.Inst) uint32, samples func(width int64) []int64) fixed.Field {
	field := spelled(func(in *mach.Inst) string { return fmt.Sprint(in.Imm) }, func(in *mach.Inst) uint32 { return bits(uint32(in.Imm), in) })
	field.Vary = fixed.Immediates(func(in *mach.Inst) []int64 { return samples(8 * int64(in.Size)) })
	return field
}

func always(values ...int64) func(int64) []int64 { return func(int64) []int64 { return values } }

func belowWidth(width int64) []int64 { return []int64{3, 1, width - 1} }

func anyLane(width int64) []int64 { return []int64{1, 0, 128/width - 1} }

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
		if in.Imm == 0 {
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
	"imm12": immediate(func(n uint32, _ *mach.Inst) uint32 {
		if n >= 1<<12 {
			return 1<<22 | n>>12<<10
		}
		return n << 10
	}, always(1, 0, 4095, 4095<<12)),
	"bitmask": varied(spelled(func(in *mach.Inst) string { return fmt.Sprintf("%#x", uint64(in.Imm)&ir.LowBits(int(widthOf(in)))) }, func(in *mach.Inst) uint32 {
		field, _ := bitmask(uint64(in.Imm), in.Size)
		return field << 10
	}), with(1, 0, 0), with(-2, 0, 0), with(0x5555555555555555, 0, 0), with(0x0FF00FF00FF00FF0, 0, 0), with(-0x3FFE3FFE3FFE3FFF, 0, 0)),
	"lsl":   immediate(func(n uint32, in *mach.Inst) uint32 { return -n%widthOf(in)<<16 | (widthOf(in)-1-n)<<10 }, belowWidth),
	"shr":   immediate(func(n uint32, in *mach.Inst) uint32 { return n<<16 | (widthOf(in)-1)<<10 }, belowWidth),
	"imms":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 10 }, belowWidth),
	"imm16": immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 5 }, always(1, 0xF000)),
	"bit":   immediate(func(n uint32, _ *mach.Inst) uint32 { return n>>5<<31 | n&31<<19 }, belowWidth),

	"left":     immediate(func(n uint32, in *mach.Inst) uint32 { return (widthOf(in) + n) << 16 }, belowWidth),
	"right":    immediate(func(n uint32, in *mach.Inst) uint32 { return (2*widthOf(in) - n) << 16 }, belowWidth),
	"lane":     immediate(laneNumber, anyLane),
	"bytes":    immediate(func(n uint32, _ *mach.Inst) uint32 { return n << 11 }, always(1, 7)),
	"byte":     immediate(func(n uint32, _ *mach.Inst) uint32 { return byteImmediate(n) }, always(1, 255)),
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
	"bytemask": varied(spelled(func(in *mach.Inst) string { return fmt.Sprintf("%#x", uint64(in.Imm)) }, func(in *mach.Inst) uint32 {
		return byteImmediate(uint32(uint64(in.Imm) & 0x0101010101010101 * 0x0102040810204080 >> 56))
	}), with(0, 0, 0), with(-1, 0, 0), with(0xFF00FFFF, 0, 0)),

	"zleft":  immediate(func(n uint32, in *mach.Inst) uint32 { return sveShift(widthOf(in) + n) }, belowWidth),
	"zright": immediate(func(n uint32, in *mach.Inst) uint32 { return sveShift(2*widthOf(in) - n) }, belowWidth),
	"simm8":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n & 255 << 5 }, always(1, -128, 127)),
	"simm6":  immediate(func(n uint32, _ *mach.Inst) uint32 { return n & 63 << 5 }, always(1, -32, 31)),

	"2v": vectorList(2), "3v": vectorList(3), "4v": vectorList(4),
}

func vectorList(n mach.Reg) fixed.Field {
	return fixed.Field{Register: v0, Bits: func(s fixed.Site) uint32 { return number(s.Reg) }, Text: func(out []byte, s fixed.Site) []byte {
		for i := range n {
			out = appendVector(append(out, [...]string{"{", ", "}[min(i, 1)]...), s.Reg+i, s.Size, isFull(s.Inst))
		}
		return append(out, '}')
	}}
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
