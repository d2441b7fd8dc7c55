package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var table fixed.Table

// The shapes of rows, by the bytes of their operands or lanes.
const (
	size1 fixed.Shapes = 1 << (2 * iota)
	size2
	size4
	size8
	size16

	words    = size4 | size8
	integers = size1 | size2 | words
)

func both(s fixed.Shapes) fixed.Shapes { return s | s<<1 }

func row(text string, bits uint32, shapes fixed.Shapes, traits fixed.Traits) mach.Opcode {
	return table.Add(fixed.Row{Text: text, Bits: bits, Shapes: shapes, Traits: traits})
}

func rowWith(needs uint64, text string, bits uint32, shapes fixed.Shapes, traits fixed.Traits) mach.Opcode {
	return table.Add(fixed.Row{Text: text, Bits: bits, Shapes: shapes, Traits: traits, Needs: needs})
}

func word(text string, bits uint32) mach.Opcode { return row(text+"<sf>", bits, words, 0) }

func shifted(name string, bits uint32) mach.Opcode {
	return word(name+" <Rd>, <Rn>, <Rm><shift>", bits)
}

func dyadic(name string, bits uint32) mach.Opcode { return word(name+" <Rd>, <Rn>, <Rm>", bits) }

func comparing(text string, bits uint32) mach.Opcode {
	return row(text+"<sf>", bits, words, fixed.NoResult|fixed.SetsFlags)
}

func conditional(name string, bits uint32) mach.Opcode {
	return row(name+" <Rd>, <Rn>, <Rm>, <cond><sf>", bits, words, fixed.ReadsFlags)
}

func realRow(text string, bits uint32) mach.Opcode { return row(text+"<sz>", bits, words, 0) }

func pseudo(name string, traits fixed.Traits) mach.Opcode {
	return row(name, 0, 0, traits|fixed.Pseudo)
}

const storing = fixed.Stores | fixed.NoResult

// Integer arithmetic.
var (
	ADD, SUB         = shifted("add", 0x0B000000), shifted("sub", 0x4B000000)
	AND, ORR, EOR    = shifted("and", 0x0A000000), shifted("orr", 0x2A000000), shifted("eor", 0x4A000000)
	BIC, ORN, EON    = shifted("bic", 0x0A200000), shifted("orn", 0x2A200000), shifted("eon", 0x4A200000)
	ADDI, SUBI       = word("add <RPd>, <RPn>, #<imm12>", 0x11000000), word("sub <RPd>, <RPn>, #<imm12>", 0x51000000)
	ADDE, SUBE       = word("add <RPd>, <RPn>, <Wm>, <extend>", 0x0B200000), word("sub <RPd>, <RPn>, <Wm>, <extend>", 0x4B200000)
	ADDSP            = row("add <XPd>, <XPn>, <Xm>, uxtx", 0x8B206000, size8, 0)
	ANDI, ORRI, EORI = word("and <RPd>, <Rn>, #<bitmask>", 0x12000000), word("orr <RPd>, <Rn>, #<bitmask>", 0x32000000), word("eor <RPd>, <Rn>, #<bitmask>", 0x52000000)

	CMP, CMN, TST    = comparing("cmp <Rn>, <Rm><shift>", 0x6B00001F), comparing("cmn <Rn>, <Rm><shift>", 0x2B00001F), comparing("tst <Rn>, <Rm><shift>", 0x6A00001F)
	CMPI, CMNI, TSTI = comparing("cmp <RPn>, #<imm12>", 0x7100001F), comparing("cmn <RPn>, #<imm12>", 0x3100001F), comparing("tst <Rn>, #<bitmask>", 0x7200001F)
	CMPE, CMPSP      = comparing("cmp <RPn>, <Wm>, <extend>", 0x6B20001F), row("cmp sp, <Xm>", 0xEB2063FF, size8, fixed.NoResult|fixed.SetsFlags)
	CSEL, CSINC      = conditional("csel", 0x1A800000), conditional("csinc", 0x1A800400)
	CSINV, CSNEG     = conditional("csinv", 0x5A800000), conditional("csneg", 0x5A800400)

	MOV              = word("mov <Rd>, <Rm>", 0x2A0003E0)
	MOVZ, MOVN, MOVK = word("movz <Rd>, <wide>", 0x52800000), word("movn <Rd>, <wide>", 0x12800000), word("movk <Rd><U=>, <wide>", 0x72800000)

	LSLI, LSRI, ASRI = row("lsl <Rd>, <Rn>, #<lsl><sfN>", 0x53000000, words, 0), row("lsr <Rd>, <Rn>, #<shr><sfN>", 0x53000000, words, 0), row("asr <Rd>, <Rn>, #<shr><sfN>", 0x13000000, words, 0)
	UBFX, SBFX       = row("ubfx <Rd>, <Rn>, <extracted><sfN>", 0x53000000, words, 0), row("sbfx <Rd>, <Rn>, <extracted><sfN>", 0x13000000, words, 0)
	UBFIZ, SBFIZ     = row("ubfiz <Rd>, <Rn>, <inserted><sfN>", 0x53000000, words, 0), row("sbfiz <Rd>, <Rn>, <inserted><sfN>", 0x13000000, words, 0)
	EXTR             = row("extr <Rd>, <Rn>, <Rm>, #<imms><sfN>", 0x13800000, words, 0)
	LSL, LSR         = dyadic("lsl", 0x1AC02000), dyadic("lsr", 0x1AC02400)
	ASR, ROR         = dyadic("asr", 0x1AC02800), dyadic("ror", 0x1AC02C00)
	RBIT, CLZ        = word("rbit <Rd>, <Rn>", 0x5AC00000), word("clz <Rd>, <Rn>", 0x5AC01000)
	REVW, REVX       = row("rev <Wd>, <Wn>", 0x5AC00800, size4, 0), row("rev <Xd>, <Xn>", 0xDAC00C00, size8, 0)

	UDIV, SDIV     = dyadic("udiv", 0x1AC00800), dyadic("sdiv", 0x1AC00C00)
	MADD, MSUB     = word("madd <Rd>, <Rn>, <Rm>, <Ra>", 0x1B000000), word("msub <Rd>, <Rn>, <Rm>, <Ra>", 0x1B008000)
	SMADDL, UMADDL = row("smaddl <Xd>, <Wn>, <Wm>, <Xa>", 0x9B200000, size8, 0), row("umaddl <Xd>, <Wn>, <Wm>, <Xa>", 0x9BA00000, size8, 0)
	SMULH, UMULH   = row("smulh <Xd>, <Xn>, <Xm>", 0x9B407C00, size8, 0), row("umulh <Xd>, <Xn>, <Xm>", 0x9BC07C00, size8, 0)
)

// Memory.
var (
	LDR, STR   = row("ldr<bh> <Rd>, <mem>", 0x38400000, integers, fixed.Loads), row("str<bh> <Rd>, <mem>", 0x38000000, integers, storing)
	LDRS       = row("ldrs<bhw> <Xd>, <mem>", 0x38800000, size1|size2|size4, fixed.Loads)
	LDRSW      = row("ldrs<bhw> <Wd>, <mem>", 0x38C00000, size1|size2, fixed.Loads) // to 32 bits
	LDRF, STRF = row("ldr <Fd>, <mem><fsize>", 0x3C400000, integers|size16, fixed.Loads), row("str <Fd>, <mem><fsize>", 0x3C000000, integers|size16, storing)
	LDP, STP   = row("ldp <Rd>, <Ra>, <pair><sf>", 0x28400000, words, fixed.Loads), row("stp <Rd>, <Ra>, <pair><sf>", 0x28000000, words, storing)
	LDPF, STPF = row("ldp <Fd>, <Fa>, <pair><psize>", 0x2C400000, words|size16, fixed.Loads), row("stp <Fd>, <Fa>, <pair><psize>", 0x2C000000, words|size16, storing)
	PRFM       = row("prfm pldl1keep, <base>", 0xF9800000, size8, 0)

	LDAR, STLR   = row("ldar<bh> <Rd>, <base>", 0x08DFFC00, integers, fixed.Loads), row("stlr<bh> <Rd>, <base>", 0x089FFC00, integers, storing)
	LDAXR, STLXR = row("ldaxr<bh> <Rd>, <base>", 0x085FFC00, integers, fixed.Loads), row("stlxr<bh> <Wm>, <Rd>, <base>", 0x0800FC00, integers, fixed.Stores)
	CASAL        = rowWith(lse, "casal<bh> <Rm><U=>, <Rd>, <base>", 0x08E0FC00, integers, fixed.Loads|fixed.Stores)
	DMB          = row("dmb ish", 0xD5033BBF, size8, 0)
)

func update(name string, bits uint32) mach.Opcode {
	return rowWith(lse, name+"al<bh> <Rm>, <Rd>, <base>", bits, integers, fixed.Loads|fixed.Stores)
}

// updates take their operand before their result. That for UpdateAnd clears the bits that it is given.
var updates = [...]mach.Opcode{
	ir.UpdateXchg: update("swp", 0x38E08000), ir.UpdateAdd: update("ldadd", 0x38E00000), ir.UpdateAnd: update("ldclr", 0x38E01000),
	ir.UpdateXor: update("ldeor", 0x38E02000), ir.UpdateOr: update("ldset", 0x38E03000), ir.UpdateSMax: update("ldsmax", 0x38E04000),
	ir.UpdateSMin: update("ldsmin", 0x38E05000), ir.UpdateUMax: update("ldumax", 0x38E06000), ir.UpdateUMin: update("ldumin", 0x38E07000),
}

// Control, and addresses.
var (
	B, BL     = row("b <target>", 0x14000000, size8, 0), row("bl <callee>", 0x94000000, size8, 0)
	BR, BLR   = row("br <Xn>", 0xD61F0000, size8, fixed.NoResult), row("blr <Xn>", 0xD63F0000, size8, fixed.NoResult)
	BCOND     = row("b.<when> <near>", 0x54000000, size8, fixed.ReadsFlags)
	CBZ, CBNZ = row("cbz <Rd>, <near><sf>", 0x34000000, words, fixed.NoResult), row("cbnz <Rd>, <near><sf>", 0x35000000, words, fixed.NoResult)
	TBZ, TBNZ = row("tbz <Rd>, #<bit>, <near>", 0x36000000, words, fixed.NoResult), row("tbnz <Rd>, #<bit>, <near>", 0x37000000, words, fixed.NoResult)
	RET, BRK  = row("ret", 0xD65F03C0, size8, 0), row("brk #<imm16>", 0xD4200000, size8, 0)
	ADRP      = row("adrp <Xd>, <page>", 0x90000000, size8, 0)
	ADDLOW    = row("add <XPd>, <XPn>, <low>", 0x91000000, size8, 0)
	THREAD    = row("mrs <Xd>, tpidr_el0", 0xD53BD040, size8, 0)
	// TLSCALL is no pseudo-instruction, but its two lines make no sample.
	TLSCALL = row(".tlsdesccall <descriptor>\n\tblr\tx1", 0xD63F0020, 0, 0)
)

func hint(text string, number uint32) mach.Opcode {
	return row(text, 0xD503201F|number<<5, size8, fixed.Untimed)
}

// Branch protection. A CPU that lacks it does nothing for these.
var (
	BTIC, BTIJ       = hint("bti c", 34), hint("bti j", 36)
	PACIASP, PACIBSP = hint("paciasp", 25), hint("pacibsp", 27)
	AUTIASP, AUTIBSP = hint("autiasp", 29), hint("autibsp", 31)
	XPACLRI          = hint("xpaclri", 7)
)

// What Finish expands.
var (
	MOVIMM     = pseudo("movimm", 0)             // Imm
	ADDRESS    = pseudo("address", 0)            // of Ref + Disp, which may be a slot
	LOADCONST  = pseudo("constant", fixed.Loads) // Size bytes of the pool
	DUPIMM     = pseudo("dupimm", 0)             // Imm in every lane of a scalable vector
	MOVETUPLE  = pseudo("movetuple", 0)          // of Imm registers
	CMPXCHG    = pseudo("cmpxchg", fixed.Loads|fixed.Stores)
	GROWSTACK  = pseudo("growstack", 0) // moves the stack pointer down to its operand
	TLSADDRESS = pseudo("tlsaddress", 0)
)

func realBinary(name string, bits uint32) mach.Opcode { return realRow(name+" <Fd>, <Fn>, <Fm>", bits) }

func realUnary(name string, bits uint32) mach.Opcode { return realRow(name+" <Fd>, <Fn>", bits) }

func fused(name string, bits uint32) mach.Opcode {
	return realRow(name+" <Fd>, <Fn>, <Fm>, <Fa>", bits)
}

func converting(text string, bits uint32) mach.Opcode {
	return row(text+"<sz><isf>", bits, both(words), 0)
}

// Floats.
var (
	floatRows = [ir.NumOps]mach.Opcode{
		ir.FAdd: realBinary("fadd", 0x1E202800), ir.FSub: realBinary("fsub", 0x1E203800), ir.FMul: realBinary("fmul", 0x1E200800),
		ir.FDiv: realBinary("fdiv", 0x1E201800), ir.Maximum: realBinary("fmax", 0x1E204800), ir.Minimum: realBinary("fmin", 0x1E205800),
		ir.MaxNum: realBinary("fmaxnm", 0x1E206800), ir.MinNum: realBinary("fminnm", 0x1E207800),
		ir.FAbs: realUnary("fabs", 0x1E20C000), ir.FNeg: realUnary("fneg", 0x1E214000), ir.Sqrt: realUnary("fsqrt", 0x1E21C000),
		ir.RoundEven: realUnary("frintn", 0x1E244000), ir.Ceil: realUnary("frintp", 0x1E24C000), ir.Floor: realUnary("frintm", 0x1E254000),
		ir.FTrunc: realUnary("frintz", 0x1E25C000), ir.Round: realUnary("frinta", 0x1E264000), ir.Rint: realUnary("frintx", 0x1E274000),
		ir.FMA: FMADD, ir.FMulAdd: FMADD,
		ir.SIToFP: converting("scvtf <Fd>, <In>", 0x1E220000), ir.UIToFP: converting("ucvtf <Fd>, <In>", 0x1E230000),
		ir.FPToSI: FCVTZS, ir.FPToSISat: FCVTZS, ir.FPToUI: FCVTZU, ir.FPToUISat: FCVTZU,
	}
	FCVTZS, FCVTZU = converting("fcvtzs <Id>, <Fn>", 0x1E380000), converting("fcvtzu <Id>, <Fn>", 0x1E390000)
	FMADD, FMSUB   = fused("fmadd", 0x1F000000), fused("fmsub", 0x1F008000)
	FNMADD, FNMSUB = fused("fnmadd", 0x1F200000), fused("fnmsub", 0x1F208000)
	FCMP           = row("fcmp <Fn>, <Fm><sz>", 0x1E202000, words, fixed.NoResult|fixed.SetsFlags)
	FCMPE          = row("fcmpe <Fn>, <Fm><sz>", 0x1E202010, words, fixed.NoResult|fixed.SetsFlags)
	FCMPZ          = row("fcmp <Fn>, #0.0<sz>", 0x1E202008, words, fixed.NoResult|fixed.SetsFlags)
	FCSEL          = row("fcsel <Fd>, <Fn>, <Fm>, <cond><sz>", 0x1E200C00, words, fixed.ReadsFlags)
	FMOVIN         = realRow("fmov <Fd>, <Rn><sf>", 0x1E270000)
	FMOVOUT        = realRow("fmov <Rd>, <Fn><sf>", 0x1E260000)

	resizeRows = map[[2]ir.Type]mach.Opcode{ // to, from
		{ir.Double, ir.Float}: row("fcvt <Dd>, <Sn>", 0x1E22C000, size4, 0), {ir.Float, ir.Double}: row("fcvt <Sd>, <Dn>", 0x1E624000, size4, 0),
		{ir.Float, ir.Half}: row("fcvt <Sd>, <Hn>", 0x1EE24000, size4, 0), {ir.Half, ir.Float}: row("fcvt <Hd>, <Sn>", 0x1E23C000, size4, 0),
		{ir.Double, ir.Half}: row("fcvt <Dd>, <Hn>", 0x1EE2C000, size4, 0), {ir.Half, ir.Double}: row("fcvt <Hd>, <Dn>", 0x1E63C000, size4, 0),
	}
)
