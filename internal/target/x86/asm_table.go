package x86

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/mach"
)

// The rows here are those that only inline assembly names. No model times them.

// ASM stands for a statement of inline assembly until that is expanded.
var ASM = scalar("asm", layNone, 0, setsFlags|unsampled, 0)

// Finish makes these of an addition too, whose timing they then have.
var (
	INC = system("inc", layM, 0xFF|digit(0), arithmetic|updates)
	DEC = system("dec", layM, 0xFF|digit(1), arithmetic|updates)
)

var (
	layA  = layout{accumulatorField}
	layOA = layout{opcodeField, accumulatorField}
	layMC = layout{rmField, countField}
)

// Prefixes are rows of their own, since they may stand on a line of their own.
var prefixes = []mach.Opcode{
	prefix("lock", 0xF0), prefix("rep", 0xF3), prefix("repne", 0xF2), prefix("cs", 0x2E), prefix("ds", 0x3E),
	DATA16, REX64,
}

func prefix(name string, code encoding) mach.Opcode { return system(name, layNone, code, unsampled) }

// stringOps work on the memory at %rsi and %rdi.
var stringOps = []mach.Opcode{
	system("movs", layNone, 0xA5, anyWidth), system("cmps", layNone, 0xA7, arithmetic),
	system("stos", layNone, 0xAB, anyWidth), system("lods", layNone, 0xAD, anyWidth),
	system("scas", layNone, 0xAF, arithmetic),
}

// shortJumps reach only 127 bytes.
var shortJumps = []mach.Opcode{
	system("jrcxz", layNone, 0xE3, relative|unsampled), system("loop", layNone, 0xE2, relative|unsampled),
	system("loope", layNone, 0xE1, relative|unsampled), system("loopne", layNone, 0xE0, relative|unsampled),
}

// EXCHANGEA is the short exchange with the accumulator.
var EXCHANGEA = system("xchg", layOA, 0x90, sized)

// EXTRACTPS is PEXTR for a float.
var EXTRACTPS = extra("extractps", layMR, p66|m3A|0x17, 4, imm8|only128|stores|gprRM, 4, sse41)

func extra(name string, l layout, code encoding, lane uint8, a attrs, e extent, needs features) mach.Opcode {
	return vec(name, l, code, lane, a|untimed, e, needs)
}

func init() {
	definePlain()
	defineIntegers()
	defineX87()
	defineMoves()
	defineShuffles()
	defineWideParts()
}

// definePlain defines the instructions without operands.
func definePlain() {
	for _, r := range []struct {
		name string
		code encoding
	}{
		{"nop", 0x90}, {"cbtw", p66 | 0x98}, {"cwtl", 0x98}, {"cltq", w1 | 0x98}, {"cwtd", p66 | 0x99}, {"leave", 0xC9},
		{"pushfq", 0x9C}, {"popfq", 0x9D}, {"sahf", 0x9E}, {"lahf", 0x9F}, {"hlt", 0xF4}, {"cmc", 0xF5}, {"clc", 0xF8},
		{"stc", 0xF9}, {"cli", 0xFA}, {"sti", 0xFB}, {"cld", 0xFC}, {"std", 0xFD}, {"xlatb", 0xD7},
		{"iretq", w1 | 0xCF},
		{"syscall", m0F | 0x05}, {"sysretq", m0F | w1 | 0x07}, {"wbinvd", m0F | 0x09}, {"wrmsr", m0F | 0x30},
		{"rdmsr", m0F | 0x32}, {"emms", m0F | 0x77}, {"cpuid", m0F | 0xA2}, {"vmcall", m0F | 0x01 | tail(0xC1)},
		{"vmmcall", m0F | 0x01 | tail(0xD9)}, {"xend", m0F | 0x01 | tail(0xD5)}, {"xtest", m0F | 0x01 | tail(0xD6)},
		{"rdpkru", m0F | 0x01 | tail(0xEE)}, {"wrpkru", m0F | 0x01 | tail(0xEF)}, {"swapgs", m0F | 0x01 | tail(0xF8)},
		{"monitorx", m0F | 0x01 | tail(0xFA)}, {"mwaitx", m0F | 0x01 | tail(0xFB)}, {"rdpru", m0F | 0x01 | tail(0xFD)},
	} {
		plain(r.name, r.code)
	}
	system("xabort", layNone, 0xC6|tail(0xF8), imm8)
	system("xbegin", layNone, 0xC7|tail(0xF8), relative|unsampled)
	system("retq", layNone, 0xC2, imm16)
}

func defineIntegers() {
	for n, name := range strings.Fields("add or adc sbb and sub xor cmp") {
		system(name, layA, encoding(n)<<3|5, arithmetic|immSized)
	}
	for n, name := range []string{"rol", "ror", "rcl", "rcr", "shl", "shr", 7: "sar"} {
		if n := digit(encoding(n)); name != "" {
			system(name, layM, 0xD1|n, arithmetic|updates)
			system(name, layM, 0xC1|n, arithmetic|updates|imm8)
			system(name, layMC, 0xD3|n, arithmetic|updates)
		}
	}
	for n, name := range []string{"bt", "bts", "btr", "btc"} {
		system(name, layMR, m0F|0xA3+8*encoding(n), sized|setsFlags|updates)
		system(name, layM, m0F|0xBA|digit(4+encoding(n)), sized|setsFlags|updates|imm8)
	}
	for n, name := range []string{"shld", "shrd"} {
		system(name, layMR, m0F|0xA4+8*encoding(n), sized|setsFlags|updates|imm8)
		system(name, layout{rmField, regField, countField}, m0F|0xA5+8*encoding(n), sized|setsFlags|updates)
	}
	system("test", layA, 0xA9, arithmetic|immSized)
	system("not", layM, 0xF7|digit(2), anyWidth|updates|memOnly)
	system("neg", layM, 0xF7|digit(3), arithmetic|updates|memOnly)
	system("xadd", layMR, m0F|0xC1, arithmetic|regOnly)
	system("cmpxchg", layMR, m0F|0xB1, arithmetic|regOnly)
	system("adcx", layRTM, p66|m38|0xF6, sized|wordsOnly|setsFlags|readsFlags)
	system("adox", layRTM, pF3|m38|0xF6, sized|wordsOnly|setsFlags|readsFlags)
	system("blsmsk", layVM, m38|0xF3|digit(2), sized|vexOnly|setsFlags)
	system("movnti", layMR, m0F|0xC3, sized|wordsOnly|memOnly|stores)
	system("nop", layM, m0F|0x1F, sized|addressOnly)
	system("rdsspq", layM, pF3|m0F|w1|0x1E|digit(1), regOnly)
	system("incsspq", layM, pF3|m0F|w1|0xAE|digit(5), regOnly)
	system("pushq", layNone, 0x68, immSized|immShort)
	narrow("movb", layO, 0xB0, imm8|untimed, 1)
	narrow("movw", layO, p66|0xB8, imm16|untimed, 2)
	onMemory("pushq", 0xFF|digit(6), 0, 8)
	onMemory("popq", 0x8F, stores, 8)
	onMemory("cmpxchg8b", m0F|0xC7|digit(1), updates|setsFlags, 8)
	onMemory("prefetchw", m0F|0x0D|digit(1), 0, 1)
	onMemory("prefetch", m0F|0x0D|digit(0), 0, 1)
	onMemory("vldmxcsr", m0F|0xAE|digit(2), vexOnly, 4)
	onMemory("vstmxcsr", m0F|0xAE|digit(3), vexOnly|stores, 4)
}

// move defines one from a register or memory, and one to memory.
func move(name string, load, store encoding, lane uint8, a attrs) {
	extra(name, layRM, m0F|load, lane, a|takesMask, whole, sse2)
	extra(name, layMR, m0F|store, lane, a|takesMask|stores|memOnly, whole, sse2)
}

func defineMoves() {
	move("movaps", 0x28, 0x29, 4, 0)
	move("movapd", p66|ew1|0x28, p66|ew1|0x29, 8, 0)
	move("movupd", p66|ew1|0x10, p66|ew1|0x11, 8, 0)
	move("movdqu", pF3|0x6F, pF3|0x7F, 4, noEVEX)
	move("movdqa64", p66|w1|0x6F, p66|w1|0x7F, 8, evexOnly)
	extra("movntpd", layMR, p66|m0F|ew1|0x2B, 8, stores|memOnly, whole, sse2)
	extra("movntdq", layMR, p66|m0F|0xE7, 4, stores|memOnly, whole, sse2)
	extra("movntdqa", layRM, p66|m38|0x2A, 4, memOnly|integer, whole, sse41)
	extra("movq", layMR, p66|m0F|ew1|0xD6, 8, stores|memOnly|only128, 8, sse2)
	for i, name := range []string{"movlps", "movlpd", "movhpd"} {
		code := m0F | [...]encoding{0x12, p66 | ew1 | 0x12, p66 | ew1 | 0x16}[i]
		extra(name, layRVM, code, 8, memOnly|only128, 8, sse2)
		extra(name, layMR, code+1, 8, memOnly|stores|only128, 8, sse2)
	}
	extra("movhlps", layRVM, m0F|0x12, 8, regOnly|only128, whole, sse2)
	extra("movlhps", layRVM, m0F|0x16, 8, regOnly|only128, whole, sse2)
	extra("movsldup", layRM, pF3|m0F|0x12, 4, maskable, whole, sse3)
	extra("movshdup", layRM, pF3|m0F|0x16, 4, maskable, whole, sse3)
	extra("movddup", layRM, pF2|m0F|ew1|0x12, 8, maskable|atLeast256, whole, avx)
	extra("broadcastss", layRM, p66|m38|0x18, 4, maskable|regOnly, 4, avx2)
	extra("broadcastsd", layRM, p66|m38|ew1|0x19, 8, maskable|regOnly|atLeast256, 8, avx2)
	for i, name := range []string{"pmaskmovd", "pmaskmovq"} {
		w := either(i == 0, 0, w1)
		extra(name, layRVM, p66|m38|w|0x8C, 4<<i, memOnly|noEVEX, whole, avx2)
		extra(name, layMVR, p66|m38|w|0x8E, 4<<i, memOnly|noEVEX|stores, whole, avx2)
	}
	// A gather or a scatter of floats differs from that of integers in its name and in bit 1 of its opcode.
	for _, family := range slices.Concat(GATHER[:], GATHERK[:], SCATTER[:]) {
		for i, op := range family[2:] {
			r := rows[op]
			r.name, r.code, r.attrs = r.name[1:len(r.name)-1]+[...]string{"ps", "pd"}[i], r.code|2, r.attrs|untimed
			define(r)
		}
	}
	maskOp("kxnor", layRVM, m0F|l1|0x46, maskSized|regOnly|untimed)
	for i, name := range []string{"kshiftlb", "kshiftlw", "kshiftld", "kshiftlq"} {
		maskOp(name, layRM, p66|m3A|either(i%2 == 0, 0, w1)|(0x32+encoding(i/2)), imm8|regOnly|untimed)
	}
}

func defineShuffles() {
	const full = maskable | broadcasts
	extra("blendpd", layRVM, p66|m3A|0x0D, 8, imm8|noEVEX, whole, sse41)
	extra("pblendd", layRVM, p66|m3A|0x02, 4, imm8|noEVEX, whole, avx2)
	extra("permilpd", layRM, p66|m3A|ew1|0x05, 8, imm8|full, whole, avx)
	extra("permpd", layRM, p66|m3A|w1|0x01, 8, imm8|full|atLeast256, whole, avx2)
	extra("perm2i128", layRVM, p66|m3A|0x46, 8, imm8|noEVEX|atLeast256, whole, avx2)
	extra("shufi32x4", layRVM, p66|m3A|0x43, 4, imm8|full|evexOnly|atLeast256, whole, 0)
	extra("shuff32x4", layRVM, p66|m3A|0x23, 4, imm8|full|evexOnly|atLeast256, whole, 0)
	extra("shuff64x2", layRVM, p66|m3A|w1|0x23, 8, imm8|full|evexOnly|atLeast256, whole, 0)
	for i, suffix := range []string{"ps", "pd"} {
		w, lane := either(i == 0, 0, w1), uint8(4<<i)
		extra("permi2"+suffix, layRTVM, p66|m38|w|0x77, lane, full|evexOnly, whole, 0)
		extra("permt2"+suffix, layRTVM, p66|m38|w|0x7F, lane, full|evexOnly, whole, 0)
		extra("blendm"+suffix, layRVM, p66|m38|w|0x65, lane, full|evexOnly, whole, 0)
		extra("compress"+suffix, layMR, p66|m38|w|0x8A, lane, takesMask|evexOnly|regOnly, whole, 0)
		extra("expand"+suffix, layRM, p66|m38|w|0x88, lane, takesMask|evexOnly|regOnly, whole, 0)
		packing("compress"+suffix, "expand"+suffix, p66|m38|w|0x8A, lane)
	}
	for i, suffix := range []string{"b", "w", "d", "q"} {
		packing("pcompress"+suffix, "pexpand"+suffix, rows[PCOMPRESS[i]].code, 1<<i)
	}
	extra("broadcastf32x2", layRM, p66|m38|0x19, 4, maskable|evexOnly|atLeast256, 8, 0)
	extra("broadcasti32x2", layRM, p66|m38|0x59, 4, maskable|evexOnly, 8, 0)
	evexLanes("pror", layVM, 0, m0F|0x72|digit(0), imm8|untimed, 0, 0)
	for i, name := range []string{"pshld", "pshrd"} {
		code := m3A | 0x70 + 2*encoding(i)
		lanewise(name+"w", layRVM, code|w1, 2, imm8|evexOnly|untimed, avx512VBMI2)
		evexLanes(name, layRVM, 0, code+1, imm8|untimed, 0, avx512VBMI2)
	}
}

// packing defines the forms of a compression and of an expansion that access memory, in single lanes.
func packing(compress, expand string, code encoding, lane uint8) {
	extra(compress, layMR, code, lane, takesMask|evexOnly|memOnly|stores, extent(lane), 0)
	extra(expand, layRM, code-either[encoding](lane < 4, 1, 2), lane, takesMask|evexOnly|memOnly, extent(lane), 0)
}

// defineWideParts defines the instructions that insert, extract and broadcast 16 or 32 bytes.
func defineWideParts() {
	for _, part := range []struct {
		name  string
		code  encoding // of the insertion
		a     attrs
		bytes extent
	}{
		{"f128", 0x18, noEVEX | atLeast256, 16}, {"i128", 0x38, noEVEX | atLeast256, 16},
		{"f32x4", 0x18, evexOnly | atLeast256, 16}, {"i32x4", 0x38, evexOnly | atLeast256, 16},
		{"f64x2", w1 | 0x18, evexOnly | atLeast256, 16}, {"i64x2", w1 | 0x38, evexOnly | atLeast256, 16},
		{"f32x8", 0x1A, evexOnly | only512, 32}, {"i32x8", 0x3A, evexOnly | only512, 32},
		{"f64x4", w1 | 0x1A, evexOnly | only512, 32}, {"i64x4", w1 | 0x3A, evexOnly | only512, 32},
	} {
		a := part.a | takesMask
		extra("insert"+part.name, layRVM, p66|m3A|part.code, 4, a|imm8, part.bytes, avx)
		extra("extract"+part.name, layMR, p66|m3A|part.code+1, 4, a|imm8|stores, part.bytes, avx)
		broadcast := part.code&w1 | either[encoding](part.name[0] == 'f', 0x1A, 0x5A) + encoding(part.bytes/32)
		extra("broadcast"+part.name, layRM, p66|m38|broadcast, 4, a|memOnly, part.bytes, avx)
	}
}
