package arm

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// An instruction's Size is the bytes of its operands, or of their lanes. Its Form is these.
const (
	full = fixed.Full // a Q register, or a last operand that is shifted

	kindShift = 1 // of the kind of shift
	kindMask  = 3 << kindShift

	postIndexed = 1 << 3
)

// The kinds of shift.
const lsl, lsr, asr, ror = 0, 1, 2, 3

func isFull(in *mach.Inst) bool { return in.Form&full != 0 }

func bit(set bool, at int) uint32 {
	if set {
		return 1 << at
	}
	return 0
}

func logSize(in *mach.Inst) uint32 { return uint32(ir.Log2(in.Size)) }

// A floatPlace is where four bits of a register's number go, and where the fifth does.
type floatPlace struct{ four, fifth int }

func (p floatPlace) bits(r mach.Reg, units int) uint32 {
	n := uint32(r - s0)
	if units == 1 {
		return n>>1<<p.four | n&1<<p.fifth
	}
	return n>>1&15<<p.four | n>>5<<p.fifth
}

var (
	corePlaces  = map[string]int{"d": 12, "n": 16, "m": 0, "s": 8}
	floatPlaces = map[string]floatPlace{"d": {12, 22}, "n": {16, 7}, "m": {0, 5}}
)

func vectorUnits(in *mach.Inst) int { return 2 << (in.Form & full) }

// floatKinds gives the units of a register, by the capital of a field's name.
var floatKinds = map[byte]func(*mach.Inst) int{
	'S': func(*mach.Inst) int { return 1 }, 'D': func(*mach.Inst) int { return 2 }, 'Q': func(*mach.Inst) int { return 4 },
	'F': func(in *mach.Inst) int { return int(in.Size / 4) }, 'V': vectorUnits,
}

// sampleFloat is the first register of a sample. With those after it, it sets the fifth bit both ways.
const sampleFloat = s0 + 28

// fieldNamed knows a register by a capital for its kind, and a small letter for its place. R is a core register,
// and = is a source that the result overwrites, which is neither spelled nor encoded.
func fieldNamed(name string) fixed.Field {
	for _, group := range [...]map[string]fixed.Field{fields, memoryFields} {
		if field, ok := group[name]; ok {
			return field
		}
	}
	if at, ok := corePlaces[name[1:]]; ok && name[0] == 'R' {
		return fixed.Field{
			Register: r0, Text: func(out []byte, s fixed.Site) []byte { return appendCore(out, s.Reg) },
			Bits: func(s fixed.Site) uint32 { return uint32(s.Reg-r0) << at },
		}
	}
	place, units := floatPlaces[name[1:]], floatKinds[name[0]]
	if units == nil || place == (floatPlace{}) {
		panic("arm: no field is named " + name)
	}
	first := sampleFloat
	if name[0] == 'S' || name[0] == 'F' {
		first = s0 + 6
	}
	return fixed.Field{
		Register: first, Text: func(out []byte, s fixed.Site) []byte { return appendFloat(out, s.Reg, units(s.Inst)) },
		Bits: func(s fixed.Site) uint32 { return place.bits(s.Reg, units(s.Inst)) },
	}
}

func encoded(bits func(in *mach.Inst) uint32) fixed.Field {
	return fixed.Field{Bits: func(s fixed.Site) uint32 { return bits(s.Inst) }}
}

func written(format string, value func(in *mach.Inst) int64) fixed.Field {
	return fixed.Field{Text: func(out []byte, s fixed.Site) []byte { return fmt.Appendf(out, format, value(s.Inst)) }}
}

// immediate is a field that writes Imm, with the values of its samples.
func immediate(bits func(in *mach.Inst) uint32, samples func(in *mach.Inst) []int64) fixed.Field {
	field := written("#%d", func(in *mach.Inst) int64 { return in.Imm })
	field.Bits, field.Vary = encoded(bits).Bits, fixed.Immediates(samples)
	return field
}

func values(all ...int64) func(*mach.Inst) []int64 { return func(*mach.Inst) []int64 { return all } }

func laneBits(in *mach.Inst) int64 { return 8 * int64(in.Size) }

// rotated returns the field of a number that is a byte rotated by an even count, if it is one.
func rotated(n uint32) (field uint32, ok bool) {
	for turn := range 16 {
		if low := bits.RotateLeft32(n, 2*turn); low < 256 {
			return uint32(turn)<<8 | low, true
		}
	}
	return 0, false
}

func isImmediate(n uint32) bool {
	_, ok := rotated(n)
	return ok
}

func halfwordBits(n int64) uint32 { return uint32(n)&0xF000<<4 | uint32(n)&0xFFF }

// shiftBits places a count that has the lane's width added to it, or is taken from twice that.
func shiftBits(n int64) uint32 { return uint32(n)&63<<16 | uint32(n)>>6<<7 }

// splatBits scatters the byte of a vector's immediate.
func splatBits(n uint32) uint32 { return n&0x80<<17 | n&0x70<<12 | n&15 }

// lane is the field of lane Imm of a D or a Q register. It encodes the D register, and bits has the lane in that.
func lane(place string, bits func(in *mach.Inst, lane uint32) uint32) fixed.Field {
	locate := func(s fixed.Site) (mach.Reg, int64) {
		perHalf := int64(8 / s.Size)
		return s.Reg + mach.Reg(2*(s.Imm/perHalf)), s.Imm % perHalf
	}
	return fixed.Field{
		Register: sampleFloat,
		Text: func(out []byte, s fixed.Site) []byte {
			r, n := locate(s)
			return fmt.Appendf(appendFloat(out, r, 2), "[%d]", n)
		},
		Bits: func(s fixed.Site) uint32 {
			r, n := locate(s)
			return floatPlaces[place].bits(r, 2) | bits(s.Inst, uint32(n))
		},
		Vary: fixed.Immediates(func(in *mach.Inst) []int64 { return []int64{1, 0, int64(16/in.Size) - 1} }),
	}
}

// doubles is the field of a list of D registers, whose count and spacing may differ in the full form.
func doubles(place string, count, fullCount, fullSpacing int, suffix string) fixed.Field {
	return fixed.Field{
		Register: sampleFloat,
		Text: func(out []byte, s fixed.Site) []byte {
			regs := spaced(s.Reg, count, 2)
			if isFull(s.Inst) {
				regs = spaced(s.Reg, fullCount, 2*fullSpacing)
			}
			return appendList(out, regs, func(out []byte, r mach.Reg) []byte { return append(appendFloat(out, r, 2), suffix...) })
		},
		Bits: func(s fixed.Site) uint32 { return floatPlaces[place].bits(s.Reg, 2) },
	}
}

func appendList(out []byte, regs []mach.Reg, spell func([]byte, mach.Reg) []byte) []byte {
	for i, r := range regs {
		out = spell(append(out, [...]string{"{", ", "}[min(i, 1)]...), r)
	}
	return append(out, '}')
}

func coreLane(in *mach.Inst, lane uint32) uint32 {
	code := [...]uint32{8 | lane, lane<<1 | 1, lane << 2}[logSize(in)]
	return code>>2<<21 | code&3<<5
}

var fields = map[string]fixed.Field{
	"=": {Register: r0, Tied: true},
	"c": {
		Text: func(out []byte, s fixed.Site) []byte { return append(out, fixed.ConditionNames[s.Cond]...) },
		Bits: func(s fixed.Site) uint32 { return uint32(s.Cond) << 28 },
		Vary: func(in *mach.Inst, n int) bool {
			in.Cond = uint8(n)
			return n <= int(fixed.LE)
		},
	},
	"shift": {
		Text: func(out []byte, s fixed.Site) []byte {
			if !isFull(s.Inst) {
				return out
			}
			return fmt.Appendf(out, ", %s #%d", [...]string{"lsl", "lsr", "asr", "ror"}[s.Form&kindMask>>kindShift], s.Imm)
		},
		Bits: func(s fixed.Site) uint32 { return uint32(s.Form&kindMask)<<(5-kindShift) | uint32(s.Imm)<<7 },
		Vary: func(in *mach.Inst, n int) bool {
			if isFull(in) {
				in.Form, in.Imm = full|uint16(n)<<kindShift, int64(1+10*n)
			}
			return isFull(in) && n <= ror
		},
	},
	"imm": immediate(func(in *mach.Inst) uint32 {
		field, _ := rotated(uint32(in.Imm))
		return field
	}, values(1, 255, 256, 0x3FC00, 0x7F000000, 0x7000000F)),
	"imm16": immediate(func(in *mach.Inst) uint32 { return halfwordBits(in.Imm) }, values(0x1234, 0xFFFF)),
	"field": {
		Text: func(out []byte, s fixed.Site) []byte { return fmt.Appendf(out, "#%d, #%d", s.Imm, s.Scale) },
		Bits: func(s fixed.Site) uint32 { return uint32(s.Imm)<<7 | uint32(s.Scale-1)<<16 },
		Vary: func(in *mach.Inst, n int) bool {
			in.Imm, in.Scale = int64(1+30*n), uint8(31-30*n)
			return n < 2
		},
	},
	"list": { // Imm has a bit for each core register
		Text: func(out []byte, s fixed.Site) []byte {
			return appendList(out, slices.DeleteFunc(mach.Range(r0, 16), func(r mach.Reg) bool { return s.Imm>>(r-r0)&1 == 0 }), appendCore)
		},
		Bits: func(s fixed.Site) uint32 { return uint32(s.Imm) }, Vary: fixed.Immediates(values(0x4010, 0x4FF1)),
	},
	"saved": { // Imm registers from d8 on
		Text: func(out []byte, s fixed.Site) []byte {
			return appendList(out, spaced(d8, int(s.Imm), 2), func(out []byte, r mach.Reg) []byte { return appendFloat(out, r, 2) })
		},
		Bits: func(s fixed.Site) uint32 { return 2 * uint32(s.Imm) }, Vary: fixed.Immediates(values(2, 1, 8)),
	},

	"bits":   written("%d", laneBits),
	"wide":   written("%d", func(in *mach.Inst) int64 { return 2 * laneBits(in) }),
	"sz":     encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 8, 8) }),
	"q":      encoded(func(in *mach.Inst) uint32 { return bit(isFull(in), 6) }),
	"size6":  encoded(func(in *mach.Inst) uint32 { return logSize(in) << 6 }),
	"size18": encoded(func(in *mach.Inst) uint32 { return logSize(in) << 18 }),
	"size20": encoded(func(in *mach.Inst) uint32 { return logSize(in) << 20 }),
	"long":   encoded(func(in *mach.Inst) uint32 { return shiftBits(laneBits(in)) }),
	"dup":    encoded(func(in *mach.Inst) uint32 { return bit(in.Size == 1, 22) | bit(in.Size == 2, 5) | bit(isFull(in), 21) }),

	"left": immediate(func(in *mach.Inst) uint32 { return shiftBits(laneBits(in) + in.Imm) },
		func(in *mach.Inst) []int64 { return []int64{1, laneBits(in) - 1} }),
	"right": immediate(func(in *mach.Inst) uint32 { return shiftBits(2*laneBits(in) - in.Imm) },
		func(in *mach.Inst) []int64 { return []int64{1, laneBits(in)} }),
	"byte": immediate(func(in *mach.Inst) uint32 { return uint32(in.Imm) << 8 }, values(1, 7)),

	"real":  smallFloat(func(code uint32) uint32 { return code>>4<<16 | code&15 }),
	"reals": smallFloat(splatBits),
	"splat": { // the byte Imm, Scale bytes up in its lane
		Text: func(out []byte, s fixed.Site) []byte { return fmt.Appendf(out, "#%#x", s.Imm<<(8*s.Scale)) },
		Bits: func(s fixed.Site) uint32 {
			return splatBits(uint32(s.Imm)) | ([...]uint32{14, 8, 0}[logSize(s.Inst)]+2*uint32(s.Scale))<<8
		},
		Vary: func(in *mach.Inst, n int) bool {
			in.Imm, in.Scale = 0xA5, uint8(n)
			return in.Scale < in.Size
		},
	},
	"mask": {
		Text: func(out []byte, s fixed.Site) []byte { return fmt.Appendf(out, "#%#x", uint64(s.Imm)) },
		Bits: func(s fixed.Site) (code uint32) {
			for i := range 8 {
				code |= bit(s.Imm>>(8*i)&1 != 0, i)
			}
			return splatBits(code)
		},
		Vary: fixed.Immediates(values(0xFF00FFFF, -256)),
	},

	"core lane":   lane("n", coreLane),
	"copied lane": lane("m", func(in *mach.Inst, lane uint32) uint32 { return (2*lane + 1) * uint32(in.Size) << 16 }),
	"memory lane": lane("d", func(in *mach.Inst, lane uint32) uint32 { return logSize(in)<<10 | lane*uint32(in.Size)<<5 }),
	"table":       doubles("n", 2, 2, 1, ""),
	"two": { // the halves of one operand
		Register: sampleFloat,
		Text: func(out []byte, s fixed.Site) []byte {
			units := vectorUnits(s.Inst)
			return appendFloat(append(appendFloat(out, s.Reg, units), ", "...), s.Reg+mach.Reg(units), units)
		},
		Bits: func(s fixed.Site) uint32 {
			return floatPlaces["d"].bits(s.Reg, 2) | floatPlaces["m"].bits(s.Reg+mach.Reg(vectorUnits(s.Inst)), 2)
		},
	},
}

func smallFloat(scatter func(code uint32) uint32) fixed.Field {
	return fixed.Field{
		Text: func(out []byte, s fixed.Site) []byte { return fmt.Appendf(out, "#%e", fixed.SmallFloat(uint8(s.Imm))) },
		Bits: func(s fixed.Site) uint32 { return scatter(uint32(s.Imm)) }, Vary: fixed.Immediates(values(0x70, 0x8F, 0x4F)),
	}
}
