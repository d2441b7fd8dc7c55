package arm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var table fixed.Table

// The shapes of rows: a size, which with both also comes in the full form.
const size1, size2, size4, size8 fixed.Shapes = 1, 1 << 2, 1 << 4, 1 << 6

func both(s fixed.Shapes) fixed.Shapes { return s | s<<1 }

func row(text string, bits uint32, shapes fixed.Shapes, traits fixed.Traits) mach.Opcode {
	return table.Add(fixed.Row{Text: text, Bits: bits, Shapes: shapes, Traits: traits})
}

func plain(text string, bits uint32) mach.Opcode { return row(text, bits, size4, 0) }

func pseudo(name string) mach.Opcode { return row(name, 0, size4, fixed.Pseudo) }

// forms are the rows of an operation whose last operand is a register, which may be shifted, or an immediate.
type forms struct{ register, immediate mach.Opcode }

func operation(text string, bits uint32, traits fixed.Traits) forms {
	return forms{row(text+", <Rm><shift>", bits, both(size4), traits), row(text+", <imm>", bits|1<<25, size4, traits)}
}

func binaryForms(name string, bits uint32, traits fixed.Traits) forms {
	return operation(name+" <Rd>, <Rn>", bits, traits)
}

func test(name string, bits uint32) forms {
	return operation(name+" <Rn>", bits, fixed.NoResult|fixed.SetsFlags)
}

func real(name, operands string, bits uint32, traits fixed.Traits) mach.Opcode {
	return row(name+".f<bits> "+operands+"<sz>", bits, size4|size8, traits)
}

func optional(text string, bits uint32, shapes fixed.Shapes, needs uint64) mach.Opcode {
	return table.Add(fixed.Row{Text: text, Bits: bits, Shapes: shapes, Needs: needs})
}

const stores = fixed.Stores | fixed.NoResult

// The operations on core registers.
var (
	AND, EOR, ORR, BIC = binaryForms("and", 0xE0000000, 0), binaryForms("eor", 0xE0200000, 0), binaryForms("orr", 0xE1800000, 0), binaryForms("bic", 0xE1C00000, 0)
	ADD, SUB, RSB      = binaryForms("add", 0xE0800000, 0), binaryForms("sub", 0xE0400000, 0), binaryForms("rsb", 0xE0600000, 0)
	ADDS, SUBS         = binaryForms("adds", 0xE0900000, fixed.SetsFlags), binaryForms("subs", 0xE0500000, fixed.SetsFlags)
	ADC, SBC           = binaryForms("adc", 0xE0A00000, fixed.ReadsFlags), binaryForms("sbc", 0xE0C00000, fixed.ReadsFlags)
	TST, CMP, CMN      = test("tst", 0xE1100000), test("cmp", 0xE1500000), test("cmn", 0xE1700000)
	MOV, MVN           = operation("mov <Rd>", 0xE1A00000, 0), operation("mvn <Rd>", 0xE1E00000, 0)
	MOVIF, MVNIF       = operation("mov<c> <Rd><=>", 0x01A00000, fixed.ReadsFlags), operation("mvn<c> <Rd><=>", 0x01E00000, fixed.ReadsFlags)

	MOVW, MOVT = plain("movw <Rd>, <imm16>", 0xE3000000), plain("movt <Rd><=>, <imm16>", 0xE3400000)
	LSL, LSR   = plain("lsl <Rd>, <Rm>, <Rs>", 0xE1A00010), plain("lsr <Rd>, <Rm>, <Rs>", 0xE1A00030)
	ASR, ROR   = plain("asr <Rd>, <Rm>, <Rs>", 0xE1A00050), plain("ror <Rd>, <Rm>, <Rs>", 0xE1A00070)
	UBFX, SBFX = plain("ubfx <Rd>, <Rm>, <field>", 0xE7E00050), plain("sbfx <Rd>, <Rm>, <field>", 0xE7A00050)
	UXTB, UXTH = plain("uxtb <Rd>, <Rm>", 0xE6EF0070), plain("uxth <Rd>, <Rm>", 0xE6FF0070)
	SXTB, SXTH = plain("sxtb <Rd>, <Rm>", 0xE6AF0070), plain("sxth <Rd>, <Rm>", 0xE6BF0070)
	MUL, UMULL = plain("mul <Rn>, <Rm>, <Rs>", 0xE0000090), plain("umull <Rd>, <Rn>, <Rm>, <Rs>", 0xE0800090)
	MLA, MLS   = plain("mla <Rn>, <Rm>, <Rs>, <Rd>", 0xE0200090), plain("mls <Rn>, <Rm>, <Rs>, <Rd>", 0xE0600090)

	// wordRows are the operations on 32 bits that are one instruction.
	wordRows = [ir.NumOps]mach.Opcode{
		ir.SMulHi: plain("smmul <Rn>, <Rm>, <Rs>", 0xE750F010), ir.Ctlz: plain("clz <Rd>, <Rm>", 0xE16F0F10),
		ir.BitReverse: plain("rbit <Rd>, <Rm>", 0xE6FF0F30), ir.BSwap: plain("rev <Rd>, <Rm>", 0xE6BF0F30),
		ir.SAddSat: plain("qadd <Rd>, <Rm>, <Rn>", 0xE1000050), ir.SSubSat: plain("qsub <Rd>, <Rm>, <Rn>", 0xE1200050),
		ir.SDiv: optional("sdiv <Rn>, <Rm>, <Rs>", 0xE710F010, size4, divides), ir.UDiv: optional("udiv <Rn>, <Rm>, <Rs>", 0xE730F010, size4, divides),
	}
)

// The accesses of memory. Those in arrays are by the logarithm of their size.
var (
	LDR, STR     = row("ldr <Rd>, <word>", 0xE5100000, size4, fixed.Loads), row("str <Rd>, <word>", 0xE5000000, size4, stores)
	LDRB, STRB   = row("ldrb <Rd>, <word>", 0xE5500000, size1, fixed.Loads), row("strb <Rd>, <word>", 0xE5400000, size1, stores)
	LDRH, STRH   = row("ldrh <Rd>, <half>", 0xE15000B0, size2, fixed.Loads), row("strh <Rd>, <half>", 0xE14000B0, size2, stores)
	LDRSB, LDRSH = row("ldrsb <Rd>, <half>", 0xE15000D0, size1, fixed.Loads), row("ldrsh <Rd>, <half>", 0xE15000F0, size2, fixed.Loads)
	VLDR, VSTR   = row("vldr <Fd>, <float><sz>", 0xED100A00, size4|size8, fixed.Loads), row("vstr <Fd>, <float><sz>", 0xED000A00, size4|size8, stores)
	PUSH, POP    = row("push <list>", 0xE92D0000, size4, stores|fixed.Untimed), row("pop <list>", 0xE8BD0000, size4, fixed.Loads|fixed.Untimed)
	VPUSH, VPOP  = row("vpush <saved>", 0xED2D8B00, size4, stores|fixed.Untimed), row("vpop <saved>", 0xECBD8B00, size4, fixed.Loads|fixed.Untimed)
	PLD, DMB     = row("pld <base>", 0xF5D0F000, size4, fixed.NoResult), row("dmb ish", 0xF57FF05B, size4, fixed.Loads|stores)

	LDREXD, STREXD  = exclusive("ldrexd r0, r1", 0xE1B00F9F), exclusive("strexd r0, r2, r3", 0xE1A00F92)
	exclusiveLoads  = [...]mach.Opcode{exclusive("ldrexb <Rd>", 0xE1D00F9F), exclusive("ldrexh <Rd>", 0xE1F00F9F), exclusive("ldrex <Rd>", 0xE1900F9F)}
	exclusiveStores = [...]mach.Opcode{exclusive("strexb <Rd>, <Rm>", 0xE1C00F90), exclusive("strexh <Rd>, <Rm>", 0xE1E00F90), exclusive("strex <Rd>, <Rm>", 0xE1800F90)}
)

func exclusive(text string, bits uint32) mach.Opcode {
	return row(text+", <base>", bits, size4, fixed.Loads|fixed.Stores)
}

// The flow of control, and references to symbols.
var (
	B, BCOND  = plain("b <near>", 0xEA000000), row("b<c> <near>", 0x0A000000, size4, fixed.ReadsFlags)
	BL, TAIL  = plain("bl <callee>", 0xEB000000), plain("b <target>", 0xEA000000)
	BLX, BX   = row("blx <Rm>", 0xE12FFF30, size4, fixed.NoResult), row("bx <Rm>", 0xE12FFF10, size4, fixed.NoResult)
	RET       = plain("bx lr", 0xE12FFF1E)
	UDF, BKPT = row("udf #0", 0xE7F000F0, size4, fixed.Untimed), row("bkpt #0", 0xE1200070, size4, fixed.Untimed)
	THREAD    = row("mrc p15, #0, <Rd>, c13, c0, #3", 0xEE1D0F70, size4, fixed.Untimed)

	LOWER, UPPER = plain("movw <Rd>, <lower>", 0xE3000000), plain("movt <Rd><=>, <upper>", 0xE3400000)
	LITERAL      = pseudo(".word <literal>") // stays, but is no instruction to take samples of
)

// The operations on scalar floats.
var (
	VMOV, VMOVIF     = real("vmov", "<Fd>, <Fm>", 0xEEB00A40, 0), real("vmov<c>", "<Fd><=>, <Fm>", 0x0EB00A40, fixed.ReadsFlags)
	VMOVIMM          = real("vmov", "<Fd>, <real>", 0xEEB00A00, 0)
	VCMP, VCMPZ      = real("vcmp", "<Fd>, <Fm>", 0xEEB40A40, fixed.NoResult|fixed.SetsFlags), real("vcmp", "<Fd>, #0", 0xEEB50A40, fixed.NoResult|fixed.SetsFlags)
	VCMPE            = real("vcmpe", "<Fd>, <Fm>", 0xEEB40AC0, fixed.NoResult|fixed.SetsFlags)
	VMRS             = row("vmrs APSR_nzcv, fpscr", 0xEEF1FA10, size4, fixed.ReadsFlags|fixed.SetsFlags)
	VMOVIN, VMOVOUT  = plain("vmov <Sn>, <Rd>", 0xEE000A10), row("vmov <Rd>, <Sn>", 0xEE100A10, size4, 0)
	VMOVPAIR, VSPLIT = plain("vmov <Dm>, <Rd>, <Rn>", 0xEC400B10), plain("vmov <Rd>, <Rn>, <Dm>", 0xEC500B10)

	// floatRows are sized by their float, or by the result where both are. An integer is in a single.
	floatRows = [ir.NumOps]mach.Opcode{
		ir.FAdd: real("vadd", "<Fd>, <Fn>, <Fm>", 0xEE300A00, 0), ir.FSub: real("vsub", "<Fd>, <Fn>, <Fm>", 0xEE300A40, 0),
		ir.FMul: real("vmul", "<Fd>, <Fn>, <Fm>", 0xEE200A00, 0), ir.FDiv: real("vdiv", "<Fd>, <Fn>, <Fm>", 0xEE800A00, 0),
		ir.FNeg: real("vneg", "<Fd>, <Fm>", 0xEEB10A40, 0), ir.FAbs: real("vabs", "<Fd>, <Fm>", 0xEEB00AC0, 0),
		ir.Sqrt:  real("vsqrt", "<Fd>, <Fm>", 0xEEB10AC0, 0),
		ir.FMA:   optional("vfma.f<bits> <Fd><=>, <Fn>, <Fm><sz>", 0xEEA00A00, size4|size8, vfp4),
		ir.FPExt: row("vcvt.f64.f32 <Dd>, <Sm>", 0xEEB70AC0, size8, 0), ir.FPTrunc: plain("vcvt.f32.f64 <Sd>, <Dm>", 0xEEB70BC0),
		ir.SIToFP: row("vcvt.f<bits>.s32 <Fd>, <Sm><sz>", 0xEEB80AC0, size4|size8, 0), ir.UIToFP: row("vcvt.f<bits>.u32 <Fd>, <Sm><sz>", 0xEEB80A40, size4|size8, 0),
		ir.FPToSI: toSigned, ir.FPToSISat: toSigned, ir.FPToUI: toUnsigned, ir.FPToUISat: toUnsigned,
	}
	toSigned, toUnsigned = real("vcvt.s32", "<Sd>, <Fm>", 0xEEBD0AC0, 0), real("vcvt.u32", "<Sd>, <Fm>", 0xEEBC0AC0, 0)
)

// The pseudo-instructions.
var (
	CONSTANT  = pseudo("constant") // the word Imm, in a core register or a single
	ADDRESS   = pseudo("address")
	LOADCONST = pseudo("loadconst")
	MOVETUPLE = pseudo("movetuple") // of Imm units
	GROWSTACK = pseudo("growstack") // down to an address; gives the start of the new room
	CMPXCHG   = pseudo("cmpxchg")   // old, expected, new
	ATOMIC64  = pseudo("atomic64")  // old; then nothing to load, new to store, or expected and new to exchange
)
