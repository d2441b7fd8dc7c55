package arm

import (
	"debug/elf"

	"github.com/weft/weft/internal/mach"
)

// Only core registers are named, since a floating-point register's number depends on the size of its value.
var debugInfo = mach.DebugInfo{
	Register:     func(r mach.Reg) (int32, bool) { return int32(r - r0), r < s0 },
	ThreadOffset: mach.Reloc(elf.R_ARM_TLS_LDO32), ThreadSuffix: "(tlsldo)",
}

// track tells a debugger that the frame starts at an offset from a register.
func (fr *framer) track(r mach.Reg, offset int64) {
	fr.Add(mach.Inst{Op: mach.CFADefine, Disp: int32(r - r0), Imm: offset})
}

// push saves a list of core registers, or some doubles, and returns the new depth of the stack. The argument registers
// are saved only to give them an address.
func (fr *framer) push(op mach.Opcode, list, depth int64) int64 {
	const firstDouble = 256 + 8 // DWARF's number for d8
	if list == 0 {
		return depth
	}
	fr.transferList(op, list)
	var numbers []int32
	size := int64(8)
	for i := range int32(16) {
		if op == VPUSH && int64(i) < list {
			numbers = append(numbers, firstDouble+i)
		} else if op == PUSH && list>>i&1 != 0 {
			numbers, size = append(numbers, i), 4
		}
	}
	depth += size * int64(len(numbers))
	fr.track(sp, depth)
	for i, number := range numbers {
		if number >= 4 {
			fr.Add(mach.Inst{Op: mach.CFASaved, Disp: number, Imm: size*int64(i) - depth})
		}
	}
	return depth
}

// origin returns where the slots are once the prologue has run.
func (fr *framer) origin() mach.Origin {
	switch {
	case fr.Frame.Dynamic:
		return mach.Origin{Register: base}
	case fr.realigns:
		return mach.Origin{Register: sp}
	}
	return mach.Origin{Offset: -fr.pushed() - fr.size}
}
