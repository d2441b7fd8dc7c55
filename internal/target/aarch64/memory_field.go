package aarch64

import (
	"debug/elf"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// The ways in which an instruction refers to a symbol.
const (
	viaPage uint8 = iota
	viaGOT
	viaTLSDesc
	viaGOTTPRel
	viaTPRelHigh
	viaTPRelLow
	viaTLV // Darwin's thread-local variables
)

// reference is how a way is spelled and relocated, in adrp and in the instruction that takes the low bits.
type reference struct {
	page, low             string
	darwinPage, darwinLow string
	pageReloc             elf.R_AARCH64
	addReloc, loadReloc   elf.R_AARCH64
}

var references = [...]reference{
	viaPage:      {"", ":lo12:", "@PAGE", "@PAGEOFF", elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADD_ABS_LO12_NC, 0},
	viaGOT:       {":got:", ":got_lo12:", "@GOTPAGE", "@GOTPAGEOFF", elf.R_AARCH64_ADR_GOT_PAGE, 0, elf.R_AARCH64_LD64_GOT_LO12_NC},
	viaTLSDesc:   {":tlsdesc:", ":tlsdesc_lo12:", "", "", elf.R_AARCH64_TLSDESC_ADR_PAGE21, elf.R_AARCH64_TLSDESC_ADD_LO12_NC, elf.R_AARCH64_TLSDESC_LD64_LO12_NC},
	viaGOTTPRel:  {":gottprel:", ":gottprel_lo12:", "", "", elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, 0, elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC},
	viaTPRelHigh: {low: ":tprel_hi12:", addReloc: elf.R_AARCH64_TLSLE_ADD_TPREL_HI12},
	viaTPRelLow:  {low: ":tprel_lo12_nc:", addReloc: elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC},
	viaTLV:       {darwinPage: "@TLVPPAGE", darwinLow: "@TLVPPAGEOFF"},
}

var loadRelocs = [...]elf.R_AARCH64{
	elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
	elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC,
}

// darwinNamer marks the namer of assembly for Darwin.
type darwinNamer struct{ mach.Namer }

func appendRef(out []byte, s fixed.Site, prefix, darwinSuffix string) []byte {
	if _, darwin := s.Names.(darwinNamer); darwin {
		prefix = ""
	} else {
		darwinSuffix = ""
	}
	if out = append(s.Names.AppendRef(append(out, prefix...), s.Ref), darwinSuffix...); s.Disp != 0 {
		out = fmt.Appendf(out, "%+d", s.Disp)
	}
	return out
}

func appendLow(out []byte, s fixed.Site) []byte {
	return appendRef(out, s, references[s.Ref.Via].low, references[s.Ref.Via].darwinLow)
}

func symbolic(text func([]byte, fixed.Site) []byte, reloc func(s fixed.Site) elf.R_AARCH64) fixed.Field {
	return fixed.Field{
		Text: text, Reloc: func(s fixed.Site) mach.Reloc { return mach.Reloc(reloc(s)) },
		Vary: func(in *mach.Inst, n int) bool {
			in.Ref.Kind = mach.GlobalRef
			return n == 0
		},
	}
}

func plainRef(reloc elf.R_AARCH64) fixed.Field {
	return symbolic(func(out []byte, s fixed.Site) []byte { return appendRef(out, s, "", "") }, func(fixed.Site) elf.R_AARCH64 { return reloc })
}

func baseOf(in *mach.Inst) mach.Reg { return in.Operand(mach.Base).Reg }

func addressAt(base, index mach.Reg, disp func(size int32) int32, form uint16) func(*mach.Inst) {
	return func(in *mach.Inst) {
		in.Operands = append(slices.DeleteFunc(in.Operands, func(o mach.Operand) bool { return o.Role >= mach.Base }), mach.Operand{Reg: base, Role: mach.Base})
		if in.Disp, in.Form = disp(int32(in.Size)), in.Form|form; index != mach.NoReg {
			in.Operands, in.Scale = append(in.Operands, mach.Operand{Reg: index, Role: mach.Index}), in.Size
		}
	}
}

func offset(n int32) func(int32) int32 { return func(int32) int32 { return n } }

func scaled(n int32) func(int32) int32 { return func(size int32) int32 { return n * size } }

const sampleBase = x0 + 20

func appendBase(out []byte, in *mach.Inst) []byte {
	return appendReg(append(out, '['), 'x', baseOf(in))
}

func appendOffset(out []byte, in *mach.Inst) []byte {
	switch out = appendBase(out, in); {
	case in.Form&postIndexed != 0:
		return fmt.Appendf(out, "], #%d", in.Disp)
	case in.Form&preIndexed != 0:
		return fmt.Appendf(out, ", #%d]!", in.Disp)
	case in.Disp != 0:
		out = fmt.Appendf(out, ", #%d", in.Disp)
	}
	return append(out, ']')
}

func isScaledOffset(disp int64, size uint8) bool {
	return disp >= 0 && disp%int64(size) == 0 && disp/int64(size) < 1<<12
}

func isShortOffset(disp int64) bool { return disp >= -256 && disp < 256 }

func isPairOffset(disp int32, size uint8) bool {
	return disp%int32(size) == 0 && disp/int32(size) >= -64 && disp/int32(size) < 64
}

func appendMemory(out []byte, s fixed.Site) []byte {
	index := s.Operand(mach.Index)
	switch {
	case s.Ref.Kind != mach.NoRef:
		return append(appendLow(append(appendBase(out, s.Inst), ", "...), s), ']')
	case index == nil:
		return appendOffset(out, s.Inst)
	}
	kind := kindOf(s.Inst)
	if out = appendReg(append(appendBase(out, s.Inst), ", "...), "wx"[kind&1], index.Reg); s.Scale > 1 {
		out = fmt.Appendf(out, ", %s #%d", extensionNames[kind], logSize(s.Inst))
	} else if kind != uxtx {
		out = append(append(out, ", "...), extensionNames[kind]...)
	}
	return append(out, ']')
}

func memoryBits(s fixed.Site) uint32 {
	base, index := number(baseOf(s.Inst))<<5, s.Operand(mach.Index)
	switch indexing := bit(s.Form&(postIndexed|preIndexed) != 0, 10) | bit(s.Form&preIndexed != 0, 11); {
	case s.Ref.Kind != mach.NoRef:
		return base | 1<<24
	case index != nil:
		return base | 0x200800 | number(index.Reg)<<16 | kindOf(s.Inst)<<13 | bit(s.Scale > 1, 12)
	case indexing == 0 && isScaledOffset(int64(s.Disp), s.Size):
		return base | 1<<24 | uint32(s.Disp)/uint32(s.Size)<<10
	default:
		return base | indexing | uint32(s.Disp)&511<<12
	}
}

// vectorLengths is an address whose Disp counts whole vectors.
func vectorLengths(bits func(n uint32) uint32, least, most int32) fixed.Field {
	return varied(fixed.Field{
		Text: func(out []byte, s fixed.Site) []byte {
			if out = appendBase(out, s.Inst); s.Disp != 0 {
				out = fmt.Appendf(out, ", #%d, mul vl", s.Disp)
			}
			return append(out, ']')
		},
		Bits: func(s fixed.Site) uint32 { return number(baseOf(s.Inst))<<5 | bits(uint32(s.Disp)) },
	}, addressAt(sampleBase, 0, offset(0), 0), addressAt(sp, 0, offset(least), 0), addressAt(fp, 0, offset(most), 0))
}

// indexedBy is an address with an index, which is scaled by Size if Scale is above 1.
func indexedBy(sample mach.Reg, letter byte, suffix, extension string, scaledBit uint32) fixed.Field {
	return varied(fixed.Field{
		Text: func(out []byte, s fixed.Site) []byte {
			out = append(appendReg(append(appendBase(out, s.Inst), ", "...), letter, s.Operand(mach.Index).Reg), suffix...)
			if s.Scale > 1 {
				out = fmt.Appendf(out, ", %s #%d", extension, logSize(s.Inst))
			} else if extension != "lsl" {
				out = append(append(out, ", "...), extension...)
			}
			return append(out, ']')
		},
		Bits: func(s fixed.Site) uint32 {
			return number(baseOf(s.Inst))<<5 | number(s.Operand(mach.Index).Reg)<<16 | scaledBit*bit(s.Scale > 1, 0)
		},
	}, addressAt(sampleBase, sample, offset(0), 0))
}

// containers says that an SVE access has containers of 1<<Cond bytes, which are wider than its Size by at least some steps.
func containers(steps uint8, bits func(memory, container uint32) uint32) fixed.Field {
	return varied(encoded(func(in *mach.Inst) uint32 { return bits(logSize(in), uint32(in.Cond)) << 21 }),
		func(in *mach.Inst) { in.Cond = uint8(logSize(in)) + steps }, func(in *mach.Inst) { in.Cond = 3 })
}

func baseBits(s fixed.Site) uint32 { return number(baseOf(s.Inst)) << 5 }

// appendStepped spells the address of a list of vectors. It may move on by a register, or by the bytes accessed.
func appendStepped(out []byte, s fixed.Site) []byte {
	if step := s.Operand(mach.Index); step != nil {
		return appendReg(append(appendBase(out, s.Inst), "], "...), 'x', step.Reg)
	}
	return appendOffset(out, s.Inst)
}

func steppedBits(s fixed.Site) uint32 {
	if s.Form&postIndexed == 0 {
		return baseBits(s)
	}
	by := zr
	if step := s.Operand(mach.Index); step != nil {
		by = step.Reg
	}
	return baseBits(s) | 1<<23 | number(by)<<16
}

// steppedBytes returns how many bytes an instruction with such an address accesses, and 0 for any other.
func steppedBytes(in *mach.Inst) int32 {
	r := table.Row(in.Op)
	if !strings.Contains(r.Text, "<stepped>") {
		return 0
	}
	list := formOf(in).slots()[0]
	replicates := strings.HasSuffix(r.Name(), "r")
	if list.isElement || replicates {
		return int32(list.count) * int32(in.Size)
	}
	return int32(list.count) * int32(vectorBytes(in))
}

// appendNear spells where a conditional jump goes: to a block or a symbol, or Disp bytes on from itself.
func appendNear(out []byte, s fixed.Site) []byte {
	if s.Ref.Kind == mach.NoRef {
		return fmt.Appendf(out, ".%+d", s.Disp)
	}
	return appendRef(out, s, "", "")
}

func nearDistance(s fixed.Site) uint32 {
	if s.Ref.IsSymbol() { // Disp is an addend
		return 0
	}
	return uint32(s.Disp>>2) & (1<<(nearBits(s.Op)-2) - 1) << 5
}

func nearReloc(s fixed.Site) mach.Reloc {
	if s.Op == TBZ || s.Op == TBNZ {
		return mach.Reloc(elf.R_AARCH64_TSTBR14)
	}
	return mach.Reloc(elf.R_AARCH64_CONDBR19)
}

func init() {
	memory := varied(fixed.Field{Text: appendMemory, Bits: memoryBits},
		addressAt(sampleBase, 0, scaled(1), 0), addressAt(sp, 0, scaled(4095), 0), addressAt(fp, 0, offset(-256), 0),
		addressAt(sampleBase, 0, offset(255), postIndexed), addressAt(sp, 0, offset(-16), preIndexed),
		addressAt(sampleBase, lr, offset(0), uxtx<<kindShift), addressAt(sampleBase, x8, offset(0), sxtw<<kindShift))
	memory.Reloc = func(s fixed.Site) mach.Reloc {
		if own := references[s.Ref.Via].loadReloc; own != 0 {
			return mach.Reloc(own)
		}
		return mach.Reloc(loadRelocs[logSize(s.Inst)])
	}
	low := symbolic(appendLow, func(s fixed.Site) elf.R_AARCH64 { return references[s.Ref.Via].addReloc })
	low.Bits = func(s fixed.Site) uint32 { return bit(s.Ref.Via == viaTPRelHigh, 22) }
	maps.Copy(fields, map[string]fixed.Field{
		"mem":    memory,
		"offset": varied(memory, addressAt(sampleBase, 0, scaled(1), 0), addressAt(sp, lr, offset(0), uxtx<<kindShift)),
		"pair": varied(fixed.Field{
			Text: func(out []byte, s fixed.Site) []byte { return appendOffset(out, s.Inst) },
			Bits: func(s fixed.Site) uint32 {
				indexing := bit(s.Form&postIndexed == 0, 24) | bit(s.Form&(postIndexed|preIndexed) != 0, 23)
				return number(baseOf(s.Inst))<<5 | uint32(s.Disp/int32(s.Size))&127<<15 | indexing
			},
		}, addressAt(sampleBase, 0, scaled(2), 0), addressAt(sp, 0, scaled(-64), preIndexed), addressAt(sp, 0, scaled(63), postIndexed)),
		"base": varied(fixed.Field{
			Text: func(out []byte, s fixed.Site) []byte { return appendOffset(out, s.Inst) }, Bits: baseBits,
		}, addressAt(sampleBase, 0, offset(0), 0), addressAt(sp, 0, offset(0), 0)),
		"unscaled": varied(fixed.Field{
			Text: func(out []byte, s fixed.Site) []byte { return appendOffset(out, s.Inst) },
			Bits: func(s fixed.Site) uint32 { return baseBits(s) | uint32(s.Disp)&511<<12 },
		}, addressAt(sampleBase, 0, offset(1), 0), addressAt(sp, 0, offset(-256), 0)),
		"unindexedpair": varied(fixed.Field{
			Text: func(out []byte, s fixed.Site) []byte { return appendOffset(out, s.Inst) },
			Bits: func(s fixed.Site) uint32 { return baseBits(s) | uint32(s.Disp/int32(s.Size))&127<<15 },
		}, addressAt(sampleBase, 0, scaled(2), 0), addressAt(sp, 0, scaled(-64), 0)),
		"stepped": varied(fixed.Field{Text: appendStepped, Bits: steppedBits},
			addressAt(sampleBase, 0, offset(0), 0), addressAt(sp, x8, offset(0), postIndexed),
			func(in *mach.Inst) { in.Form, in.Disp = in.Form|postIndexed, steppedBytes(in) }),

		"page": symbolic(func(out []byte, s fixed.Site) []byte {
			return appendRef(out, s, references[s.Ref.Via].page, references[s.Ref.Via].darwinPage)
		}, func(s fixed.Site) elf.R_AARCH64 { return references[s.Ref.Via].pageReloc }),
		"low": low, "callee": plainRef(elf.R_AARCH64_CALL26), "target": plainRef(elf.R_AARCH64_JUMP26),
		"descriptor": plainRef(elf.R_AARCH64_TLSDESC_CALL),
		"literal":    plainRef(elf.R_AARCH64_LD_PREL_LO19), "place": plainRef(elf.R_AARCH64_ADR_PREL_LO21),
		"near": varied(fixed.Field{Text: appendNear, Bits: nearDistance, Reloc: nearReloc},
			func(in *mach.Inst) { in.Ref.Kind = mach.BlockRef }),
		"when": spelled(func(in *mach.Inst) string { return fixed.ConditionNames[in.Cond] }, func(in *mach.Inst) uint32 { return uint32(in.Cond) }),

		"vl4":   vectorLengths(func(n uint32) uint32 { return n & 15 << 16 }, -8, 7),
		"vl9":   vectorLengths(func(n uint32) uint32 { return n>>3&63<<16 | n&7<<10 }, -256, 255),
		"index": indexedBy(x8, 'x', "", "lsl", 0), "words": indexedBy(v0+9, 'z', ".s", "sxtw", 1<<21), "longs": indexedBy(v0+9, 'z', ".d", "lsl", 1<<21),
		"msz":      encoded(func(in *mach.Inst) uint32 { return logSize(in) << 23 }),
		"zeroed":   containers(0, func(memory, container uint32) uint32 { return memory<<2 | container }),
		"extended": containers(1, func(memory, container uint32) uint32 { return (3-memory)<<2 | (3 - container) }),
	})
}

// nearBits returns the bits of the distance that a conditional jump reaches.
func nearBits(op mach.Opcode) int {
	if op == TBZ || op == TBNZ {
		return 16
	}
	return 21
}
