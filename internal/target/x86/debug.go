package x86

import (
	"debug/elf"

	"github.com/weft/weft/internal/mach"
)

var debugInfo = mach.DebugInfo{
	Register: dwarfRegister, ThreadOffset: mach.Reloc(elf.R_X86_64_DTPOFF64), ThreadSuffix: "@DTPOFF",
}

var dwarfNumbers = [...]int32{
	rax: 0, rdx: 1, rcx: 2, rbx: 3, rsi: 4, rdi: 5, rbp: 6, rsp: 7,
	r8: 8, r9: 9, r10: 10, r11: 11, r12: 12, r13: 13, r14: 14, r15: 15,
}

// dwarfRegister leaves out the registers that AVX-512 adds, which not every debugger can read.
func dwarfRegister(r mach.Reg) (int32, bool) {
	const firstVector = 17
	if r < xmm0 {
		return dwarfNumbers[r], true
	}
	return firstVector + int32(r-xmm0), r < xmm0+16
}
