package arm

import (
	"debug/elf"
	"fmt"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// The ways in which a literal refers to a symbol. All but the last are distances from the literal.
const (
	viaDistance uint8 = iota
	viaGOT
	viaTLSDynamic
	viaTLSInitial
	viaTLSLocal
)

var references = [...]struct {
	suffix string
	reloc  elf.R_ARM
}{
	viaDistance: {"-.", elf.R_ARM_REL32}, viaGOT: {"(GOT_PREL)", elf.R_ARM_GOT_PREL}, viaTLSDynamic: {"(tlsgd)", elf.R_ARM_TLS_GD32},
	viaTLSInitial: {"(gottpoff)", elf.R_ARM_TLS_IE32}, viaTLSLocal: {"(tpoff)", elf.R_ARM_TLS_LE32},
}

// pcLead is how far the program counter is ahead of the instruction that reads it.
const pcLead = 8

func branchBits(distance int64) uint32 { return uint32((distance-pcLead)>>2) & (1<<24 - 1) }

func symbolic(text func([]byte, fixed.Site) []byte, reloc elf.R_ARM) fixed.Field {
	return fixed.Field{
		Text: text, Reloc: func(fixed.Site) mach.Reloc { return mach.Reloc(reloc) },
		Vary: func(in *mach.Inst, n int) bool {
			in.Ref.Kind = mach.GlobalRef
			return n == 0
		},
	}
}

func appendName(out []byte, s fixed.Site) []byte { return s.Names.AppendRef(out, s.Ref) }

func distanceHalf(half string, reloc elf.R_ARM) fixed.Field {
	return symbolic(func(out []byte, s fixed.Site) []byte {
		return fmt.Appendf(appendName(fmt.Appendf(out, "#:%s16:(", half), s), "-(.%+d))", -s.Disp)
	}, reloc)
}

func baseOf(in *mach.Inst) mach.Reg { return in.Operand(mach.Base).Reg }

func baseIn(r mach.Reg) mach.Operand { return mach.Operand{Reg: r, Role: mach.Base} }

// mode is what one kind of access can add to its base.
type mode struct {
	reach, step int32 // of an offset, either way
	maxScale    int64 // of an index, or 0 without one
}

var (
	wordMode  = mode{4095, 1, 1 << 4}
	halfMode  = mode{255, 1, 1}
	floatMode = mode{1020, 4, 0}
	bareMode  = mode{0, 1, 0}
)

func (m mode) fits(offset int64) bool {
	return max(offset, -offset) <= int64(m.reach) && offset%int64(m.step) == 0
}

// field returns the address field. The row has the bits of an offset below the base, which is not written back.
func (m mode) field(offset func(size uint32) uint32, indexed uint32) fixed.Field {
	return fixed.Field{
		Text: m.appendAddress,
		Bits: func(s fixed.Site) uint32 {
			bits := uint32(baseOf(s.Inst)-r0)<<16 | bit(s.Disp >= 0, 23) | bit(s.Form&postIndexed != 0, 24)
			if index := s.Operand(mach.Index); index != nil {
				return bits | indexed | uint32(ir.Log2(s.Scale))<<7 | uint32(index.Reg-r0)
			}
			return bits | offset(uint32(max(s.Disp, -s.Disp)))
		},
		Vary: func(in *mach.Inst, n int) bool {
			if n == 0 {
				in.Operands = append(in.Operands, baseIn(r0+7))
			}
			switch in.Disp = []int32{m.step, m.reach, -m.reach, 0}[min(n, 3)]; n {
			case 3:
				in.Operands, in.Scale = append(in.Operands, mach.Operand{Reg: lr, Role: mach.Index}), uint8(m.maxScale)
			case 4:
				in.Form, in.Disp = postIndexed, -m.reach
			}
			return n < 3 || n < 5 && m.maxScale != 0
		},
	}
}

func (mode) appendAddress(out []byte, s fixed.Site) []byte {
	out = appendCore(append(out, '['), baseOf(s.Inst))
	switch index := s.Operand(mach.Index); {
	case s.Form&postIndexed != 0:
		return fmt.Appendf(out, "], #%d", s.Disp)
	case index != nil:
		if out = appendCore(append(out, ", "...), index.Reg); s.Scale > 1 {
			out = fmt.Appendf(out, ", lsl #%d", ir.Log2(s.Scale))
		}
	case s.Disp != 0:
		out = fmt.Appendf(out, ", #%d", s.Disp)
	}
	return append(out, ']')
}

// bare is the field of a base alone. If it steps, a post-indexed access moves it past its bytes.
func bare(steps bool) fixed.Field {
	return fixed.Field{
		Text: func(out []byte, s fixed.Site) []byte {
			return append(appendCore(append(out, '['), baseOf(s.Inst)), "]!"[:1+bit(s.Form&postIndexed != 0, 0)]...)
		},
		Bits: func(s fixed.Site) uint32 { return uint32(baseOf(s.Inst)-r0)<<16 | bit(s.Form&postIndexed != 0, 1) },
		Vary: func(in *mach.Inst, n int) bool {
			if n == 0 {
				in.Operands = append(in.Operands, baseIn(r0+7))
			} else {
				in.Form |= postIndexed
			}
			return n == 0 || n == 1 && steps
		},
	}
}

// fullType flips the bits in which the full form of an access of vectors differs.
func fullType(bits uint32) fixed.Field {
	return encoded(func(in *mach.Inst) uint32 { return bits * bit(isFull(in), 0) })
}

var memoryFields = map[string]fixed.Field{
	"word":     wordMode.field(func(size uint32) uint32 { return size }, 1<<25),
	"half":     halfMode.field(func(size uint32) uint32 { return size>>4<<8 | size&15 }, 1<<22),
	"float":    floatMode.field(func(size uint32) uint32 { return size / 4 }, 0),
	"base":     bare(false),
	"stepping": bare(true),

	"1 field": doubles("d", 1, 2, 1, ""), "2 fields": doubles("d", 2, 4, 1, ""), "3 fields": doubles("d", 3, 3, 2, ""), "4 fields": doubles("d", 4, 4, 2, ""),
	"all lanes": doubles("d", 1, 2, 1, "[]"),
	"type 1":    fullType(0xD00), "type 2": fullType(0xB00), "spaced": fullType(0x100), "both": fullType(0x20),

	"lower": distanceHalf("lower", elf.R_ARM_MOVW_PREL_NC), "upper": distanceHalf("upper", elf.R_ARM_MOVT_PREL),
	"callee": symbolic(appendName, elf.R_ARM_CALL),
	"target": symbolic(appendName, elf.R_ARM_JUMP24),
	"near": {
		Text: func(out []byte, s fixed.Site) []byte {
			if s.Ref.Kind != mach.NoRef {
				return appendName(out, s)
			}
			return fmt.Appendf(out, ".%+d", s.Disp)
		},
		Bits: func(s fixed.Site) uint32 { return branchBits(int64(s.Disp)) },
		Vary: symbolic(nil, 0).Vary,
	},
	"literal": {
		Text: func(out []byte, s fixed.Site) []byte {
			return fmt.Appendf(appendName(out, s), "%s%+d", references[s.Ref.Via].suffix, s.Disp)
		},
		Reloc: func(s fixed.Site) mach.Reloc { return mach.Reloc(references[s.Ref.Via].reloc) },
	},
}
