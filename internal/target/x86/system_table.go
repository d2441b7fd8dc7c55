package x86

import "github.com/weft/weft/internal/mach"

// The instructions here serve intrinsics and inline assembly. No model times them.

func system(name string, l layout, code encoding, a attrs) mach.Opcode {
	return scalar(name, l, code, a|untimed, 0)
}

func plain(name string, code encoding) mach.Opcode { return system(name, layNone, code, 0) }

// onMemory defines an instruction whose one operand is some bytes of memory.
func onMemory(name string, code encoding, a attrs, bytes extent) mach.Opcode {
	return narrow(name, layM, code, a|memOnly|untimed, bytes)
}

// savingState defines an instruction that saves or restores the processor's state, and its form for 64-bit pointers.
func savingState(name string, code encoding, a attrs) [2]mach.Opcode {
	return [2]mach.Opcode{onMemory(name, m0F|code, a, 1), onMemory(name+"64", m0F|w1|code, a, 1)}
}

// Those that intrinsics name.
var (
	PAUSE     = plain("pause", pF3|0x90)
	LFENCE    = plain("lfence", m0F|0xAE|tail(0xE8))
	SFENCE    = plain("sfence", m0F|0xAE|tail(0xF8))
	SERIALIZE = plain("serialize", m0F|0x01|tail(0xE8))
	RDTSC     = plain("rdtsc", m0F|0x31)
	RDTSCP    = plain("rdtscp", m0F|0x01|tail(0xF9))
	RDPMC     = plain("rdpmc", m0F|0x33)
	XGETBV    = plain("xgetbv", m0F|0x01|tail(0xD0))
	XSETBV    = plain("xsetbv", m0F|0x01|tail(0xD1))
	MONITOR   = plain("monitor", m0F|0x01|tail(0xC8))
	MWAIT     = plain("mwait", m0F|0x01|tail(0xC9))
	INT       = system("int", layNone, 0xCD, imm8)
	VZEROALL  = system("vzeroall", layNone, m0F|l1|0x77, vexOnly)

	RDRAND   = system("rdrand", layM, m0F|0xC7|digit(6), sized|noSuffix|regOnly|setsFlags)
	RDSEED   = system("rdseed", layM, m0F|0xC7|digit(7), sized|noSuffix|regOnly|setsFlags)
	RDPID    = narrow("rdpid", layM, pF3|m0F|0xC7|digit(7), regOnly|untimed, 8)
	RDFSBASE = system("rdfsbase", layM, pF3|m0F|0xAE|digit(0), sized|noSuffix|wordsOnly|regOnly)
	RDGSBASE = system("rdgsbase", layM, pF3|m0F|0xAE|digit(1), sized|noSuffix|wordsOnly|regOnly)
	WRFSBASE = system("wrfsbase", layM, pF3|m0F|0xAE|digit(2), sized|noSuffix|wordsOnly|regOnly)
	WRGSBASE = system("wrgsbase", layM, pF3|m0F|0xAE|digit(3), sized|noSuffix|wordsOnly|regOnly)

	LDMXCSR    = onMemory("ldmxcsr", m0F|0xAE|digit(2), 0, 4)
	STMXCSR    = onMemory("stmxcsr", m0F|0xAE|digit(3), stores, 4)
	CLFLUSH    = onMemory("clflush", m0F|0xAE|digit(7), updates, 1)
	CLFLUSHOPT = onMemory("clflushopt", p66|m0F|0xAE|digit(7), updates, 1)
	CLWB       = onMemory("clwb", p66|m0F|0xAE|digit(6), updates, 1)
	CLDEMOTE   = onMemory("cldemote", m0F|0x1C|digit(0), 0, 1)
	CMPXCHG16B = onMemory("cmpxchg16b", m0F|w1|0xC7|digit(1), updates|setsFlags, 16)

	FXSAVE, FXRSTOR  = savingState("fxsave", 0xAE|digit(0), stores), savingState("fxrstor", 0xAE|digit(1), 0)
	XSAVE, XRSTOR    = savingState("xsave", 0xAE|digit(4), updates), savingState("xrstor", 0xAE|digit(5), 0)
	XSAVEOPT, XSAVEC = savingState("xsaveopt", 0xAE|digit(6), updates), savingState("xsavec", 0xC7|digit(4), updates)
	XSAVES, XRSTORS  = savingState("xsaves", 0xC7|digit(5), updates), savingState("xrstors", 0xC7|digit(3), 0)

	// An aligned move of 16 bytes is atomic on every processor that has AVX.
	MOVDQA  = vec("movdqa vmovdqa32", layRM, p66|m0F|0x6F, 4, maskable|untimed, whole, sse2)
	MOVDQAM = vec("movdqa vmovdqa32", layMR, p66|m0F|0x7F, 4, stores|memOnly|takesMask|untimed, whole, sse2)
)

// implied lists the registers that an instruction reads and writes without naming them.
type implied struct {
	uses, defs []mach.Reg
	clobbers   *mach.RegSet
}

var lowVectors = mach.SetOf(mach.Range(xmm0, 16)...)

// impliedBy has them for the rows that intrinsics name.
var impliedBy = func() map[mach.Opcode]implied {
	regs := func(list ...mach.Reg) []mach.Reg { return list }
	all := map[mach.Opcode]implied{
		RDTSC: {defs: regs(rax, rdx)}, RDTSCP: {defs: regs(rax, rdx, rcx)},
		RDPMC: {uses: regs(rcx), defs: regs(rax, rdx)}, XGETBV: {uses: regs(rcx), defs: regs(rax, rdx)},
		XSETBV: {uses: regs(rcx, rdx, rax)}, MONITOR: {uses: regs(rax, rcx, rdx)}, MWAIT: {uses: regs(rcx, rax)},
		PCMPISTRI: {defs: regs(rcx)}, PCMPESTRI: {uses: regs(rax, rdx), defs: regs(rcx)},
		PCMPISTRM: {defs: regs(xmm0)}, PCMPESTRM: {uses: regs(rax, rdx), defs: regs(xmm0)},
		SHA256RNDS2: {uses: regs(xmm0)}, MASKMOVDQ: {uses: regs(rdi)},
		VZEROUPPER: {clobbers: &lowVectors}, VZEROALL: {clobbers: &lowVectors},
		CMPXCHG16B: {uses: regs(rax, rdx, rbx, rcx), defs: regs(rax, rdx)},
	}
	for _, ops := range [...][2]mach.Opcode{XSAVE, XRSTOR, XSAVEOPT, XSAVEC, XSAVES, XRSTORS} {
		all[ops[0]], all[ops[1]] = implied{uses: regs(rdx, rax)}, implied{uses: regs(rdx, rax)}
	}
	return all
}()
