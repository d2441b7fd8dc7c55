package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// aluOps is the forms of one arithmetic instruction.
type aluOps struct {
	reg    mach.Opcode // result, register, register or memory
	imm    mach.Opcode // result, register
	mem    mach.Opcode // memory, register
	memImm mach.Opcode // memory
}

const (
	anyWidth   = sized | hasByteForm
	arithmetic = anyWidth | setsFlags
)

func defineALU(name string, n encoding, more attrs) aluOps {
	a := arithmetic | more&^commutes
	return aluOps{
		define(row{name: name, layout: layRTM, code: n<<3 | 3, attrs: a | more}),
		define(row{name: name, layout: layMT, code: 0x81 | digit(n), attrs: a | immSized | immShort | regOnly}),
		define(row{name: name, layout: layMR, code: n<<3 | 1, attrs: a | updates | memOnly}),
		define(row{name: name, layout: layM, code: 0x81 | digit(n), attrs: a | immSized | immShort | updates | memOnly}),
	}
}

// shiftOps is the forms of one shift or rotation: result, register, and for cl the count in %cl.
type shiftOps struct{ imm, cl mach.Opcode }

func defineShift(name string, n encoding) shiftOps {
	return shiftOps{
		define(row{name: name, layout: layMT, code: 0xC1 | digit(n), attrs: arithmetic | imm8 | regOnly}),
		define(row{name: name, layout: layMTC, code: 0xD3 | digit(n), attrs: arithmetic | regOnly}),
	}
}

func scalar(name string, l layout, code encoding, a attrs, needs features) mach.Opcode {
	return define(row{name: name, layout: l, code: code, attrs: a, needs: needs})
}

// narrow defines an instruction whose r/m operand has a fixed size.
func narrow(name string, l layout, code encoding, a attrs, bytes extent) mach.Opcode {
	return define(row{name: name, layout: l, code: code, attrs: a, extent: bytes})
}

// The instructions on general registers.
var (
	ADD = defineALU("add", 0, commutes)
	OR  = defineALU("or", 1, commutes)
	ADC = defineALU("adc", 2, commutes|readsFlags)
	SBB = defineALU("sbb", 3, readsFlags)
	AND = defineALU("and", 4, commutes)
	SUB = defineALU("sub", 5, 0)
	XOR = defineALU("xor", 6, commutes)

	ROL = defineShift("rol", 0)
	ROR = defineShift("ror", 1)
	SHL = defineShift("shl", 4)
	SHR = defineShift("shr", 5)
	SAR = defineShift("sar", 7)

	MOV    = scalar("mov", layRM, 0x8B, anyWidth, 0)
	MOVM   = scalar("mov", layMR, 0x89, anyWidth|stores|memOnly, 0)
	MOVI   = scalar("mov", layM, 0xC7, anyWidth|immSized|stores, 0)
	MOVI32 = narrow("movl", layO, 0xB8, immSized, 4)
	MOVABS = scalar("movabs", layO, 0xB8, sized|imm64, 0)
	MOVZXB = narrow("movzb", layRM, m0F|0xB6, sized, 1)
	MOVZXW = narrow("movzw", layRM, m0F|0xB7, sized, 2)
	MOVSXB = narrow("movsb", layRM, m0F|0xBE, sized, 1)
	MOVSXW = narrow("movsw", layRM, m0F|0xBF, sized, 2)
	MOVSXD = narrow("movslq", layRM, w1|0x63, 0, 4)
	MOVBE  = scalar("movbe", layRM, m38|0xF0, sized|memOnly, movbe)
	MOVBEM = scalar("movbe", layMR, m38|0xF1, sized|memOnly|stores, movbe)
	LEA    = scalar("lea", layRM, 0x8D, sized|memOnly|addressOnly, 0)
	XCHG   = scalar("xchg", layRM, 0x87, anyWidth|regOnly, 0)
	CMOV   = scalar("cmov", layRTM, m0F|0x40, sized|conditional|readsFlags, 0)
	SET    = narrow("set", layM, m0F|0x90, conditional|readsFlags|stores, 1)
	PUSH   = narrow("pushq", layO, 0x50, 0, 8)
	POP    = narrow("popq", layO, 0x58, 0, 8)

	CMP   = scalar("cmp", layRM, 0x3B, arithmetic, 0)
	CMPM  = scalar("cmp", layMR, 0x39, arithmetic, 0)
	CMPI  = scalar("cmp", layM, 0x81|digit(7), arithmetic|immSized|immShort, 0)
	TEST  = scalar("test", layMR, 0x85, arithmetic, 0)
	TESTI = scalar("test", layM, 0xF7, arithmetic|immSized, 0)
	BT    = scalar("bt", layMR, m0F|0xA3, sized|setsFlags|regOnly, 0)
	BTI   = scalar("bt", layM, m0F|0xBA|digit(4), sized|setsFlags|imm8, 0)

	NOT   = scalar("not", layMT, 0xF7|digit(2), anyWidth|regOnly, 0)
	NEG   = scalar("neg", layMT, 0xF7|digit(3), arithmetic|regOnly, 0)
	IMUL  = scalar("imul", layRTM, m0F|0xAF, sized|setsFlags|commutes, 0)
	IMULI = scalar("imul", layRM, 0x69, sized|setsFlags|immSized|immShort, 0)
	MUL1  = scalar("mul", layM, 0xF7|digit(4), arithmetic, 0)
	IMUL1 = scalar("imul", layM, 0xF7|digit(5), arithmetic, 0)
	DIV   = scalar("div", layM, 0xF7|digit(6), arithmetic, 0)
	IDIV  = scalar("idiv", layM, 0xF7|digit(7), arithmetic, 0)
	CLTD  = scalar("cltd", layNone, 0x99, 0, 0)
	CQTO  = scalar("cqto", layNone, w1|0x99, 0, 0)
	SHLDI = scalar("shld", layMTR, m0F|0xA4, sized|setsFlags|imm8|regOnly, 0)
	SHLD  = scalar("shld", layMTRC, m0F|0xA5, sized|setsFlags|regOnly, 0)
	SHRD  = scalar("shrd", layMTRC, m0F|0xAD, sized|setsFlags|regOnly, 0)
	BSWAP = scalar("bswap", layOT, m0F|0xC8, sized, 0)
	BSF   = scalar("bsf", layRM, m0F|0xBC, sized|setsFlags, 0)
	BSR   = scalar("bsr", layRM, m0F|0xBD, sized|setsFlags, 0)

	POPCNT = scalar("popcnt", layRM, pF3|m0F|0xB8, sized|setsFlags, popcnt)
	TZCNT  = scalar("tzcnt", layRM, pF3|m0F|0xBC, sized|setsFlags, bmi)
	LZCNT  = scalar("lzcnt", layRM, pF3|m0F|0xBD, sized|setsFlags, lzcnt)
	ANDN   = scalar("andn", layRVM, m38|0xF2, sized|vexOnly|setsFlags, bmi)
	BLSR   = scalar("blsr", layVM, m38|0xF3|digit(1), sized|vexOnly|setsFlags, bmi)
	BLSI   = scalar("blsi", layVM, m38|0xF3|digit(3), sized|vexOnly|setsFlags, bmi)
	PDEP   = scalar("pdep", layRVM, pF2|m38|0xF5, sized|vexOnly, bmi2)
	PEXT   = scalar("pext", layRVM, pF3|m38|0xF5, sized|vexOnly, bmi2)
	BZHI   = scalar("bzhi", layRMV, m38|0xF5, sized|vexOnly|setsFlags, bmi2)
	MULX   = scalar("mulx", layRVM, pF2|m38|0xF6, sized|vexOnly, bmi2)
	RORX   = scalar("rorx", layRM, pF2|m3A|0xF0, sized|vexOnly|imm8, bmi2)
	SHLX   = scalar("shlx", layRMV, p66|m38|0xF7, sized|vexOnly, bmi2)
	SARX   = scalar("sarx", layRMV, pF3|m38|0xF7, sized|vexOnly, bmi2)
	SHRX   = scalar("shrx", layRMV, pF2|m38|0xF7, sized|vexOnly, bmi2)

	XCHGM   = scalar("xchg", layRTM, 0x87, anyWidth|updates|memOnly, 0)
	XADD    = scalar("xadd", layMR, m0F|0xC1, arithmetic|updates|memOnly, 0)
	CMPXCHG = scalar("cmpxchg", layMR, m0F|0xB1, arithmetic|updates|memOnly, 0)
	MFENCE  = scalar("mfence", layNone, m0F|0xAE|tail(0xF0), 0, 0)

	JCC      = scalar("j", layNone, m0F|0x80, conditional|relative|readsFlags, 0)
	JMP      = scalar("jmp", layNone, 0xE9, relative, 0)
	JMPR     = narrow("jmpq", layM, 0xFF|digit(4), indirect, 8)
	CALL     = scalar("callq", layNone, 0xE8, relative|setsFlags, 0)
	CALLR    = narrow("callq", layM, 0xFF|digit(2), indirect|setsFlags, 8)
	RET      = scalar("retq", layNone, 0xC3, 0, 0)
	UD2      = scalar("ud2", layNone, m0F|0x0B, 0, 0)
	INT3     = scalar("int3", layNone, 0xCC, 0, 0)
	ENDBR64  = scalar("endbr64", layNone, pF3|m0F|0x1E|tail(0xFA), unsampled, 0)
	REPMOVSB = scalar("rep;movsb", layNone, pF3|0xA4, unsampled, 0)
	JBACK    = scalar("j", layNone, 0x70, conditional|imm8|readsFlags|unsampled, 0) // Imm bytes from its own end

	// PREFETCH is indexed by locality.
	PREFETCH = [4]mach.Opcode{
		narrow("prefetchnta", layM, m0F|0x18|digit(0), memOnly, 1), narrow("prefetcht2", layM, m0F|0x18|digit(3), memOnly, 1),
		narrow("prefetcht1", layM, m0F|0x18|digit(2), memOnly, 1), narrow("prefetcht0", layM, m0F|0x18|digit(1), memOnly, 1),
	}

	// These pad the call of __tls_get_addr to the length that linkers rewrite.
	DATA16 = scalar("data16", layNone, 0x66, unsampled, 0)
	REX64  = scalar("rex64", layNone, 0x48, unsampled, 0)
)

// Pseudo-instructions that Finish expands.
var (
	GROWSTACK = scalar("growstack", layMT, 0, regOnly|setsFlags|unsampled, 0) // moves %rsp down to its operand, and gives the new room
	TLSCALL   = scalar("tlscall", layNone, 0, setsFlags|unsampled, 0)
)

// LOADGUARD marks the Machine operation that reads the stack protector's guard. It is selected as a MOV.
var LOADGUARD = scalar("loadguard", layNone, 0, unsampled, 0)

func x87Memory(name string, code encoding, a attrs, bytes extent) mach.Opcode {
	return narrow(name, layM, code, a|memOnly, bytes)
}

// x87 instructions. The arithmetic ones combine the two registers on top of the stack, and pop one.
var (
	FLD = map[ir.Type]mach.Opcode{
		ir.Float: x87Memory("flds", 0xD9, 0, 4), ir.Double: x87Memory("fldl", 0xDD, 0, 8),
		ir.FP80: x87Memory("fldt", 0xDB|digit(5), 0, 10), ir.I64: x87Memory("fildll", 0xDF|digit(5), 0, 8),
	}
	FSTP = map[ir.Type]mach.Opcode{
		ir.Float: x87Memory("fstps", 0xD9|digit(3), stores, 4), ir.Double: x87Memory("fstpl", 0xDD|digit(3), stores, 8),
		ir.FP80: x87Memory("fstpt", 0xDB|digit(7), stores, 10), ir.I64: x87Memory("fistpll", 0xDF|digit(7), stores, 8),
	}
	FLDCW   = x87Memory("fldcw", 0xD9|digit(5), 0, 2)
	FNSTCW  = x87Memory("fnstcw", 0xD9|digit(7), stores, 2)
	FCOMIP  = scalar("fcomip", layNone, 0xDF|tail(0xF1), setsFlags, 0)
	FUCOMIP = scalar("fucomip", layNone, 0xDF|tail(0xE9), setsFlags, 0)
	// AT&T's syntax swaps the names of the plain and the reversed subtraction and division.
	x87Ops = [ir.NumOps]mach.Opcode{
		ir.FAdd: scalar("faddp", layNone, 0xDE|tail(0xC1), 0, 0), ir.FMul: scalar("fmulp", layNone, 0xDE|tail(0xC9), 0, 0),
		ir.FSub: scalar("fsubrp", layNone, 0xDE|tail(0xE9), 0, 0), ir.FDiv: scalar("fdivrp", layNone, 0xDE|tail(0xF9), 0, 0),
		ir.FNeg: scalar("fchs", layNone, 0xD9|tail(0xE0), 0, 0), ir.FAbs: scalar("fabs", layNone, 0xD9|tail(0xE1), 0, 0),
		ir.Sqrt: scalar("fsqrt", layNone, 0xD9|tail(0xFA), 0, 0),
	}
)
