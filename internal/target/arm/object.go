package arm

import (
	"debug/elf"
	"encoding/binary"

	"github.com/weft/weft/internal/mach"
)

const eabiVersion5 = 5 << 24

var object = mach.ObjectInfo{
	Machine: elf.EM_ARM, Flags: eabiVersion5, Abs32: mach.Reloc(elf.R_ARM_ABS32), Rel32: mach.Reloc(elf.R_ARM_REL32),
	NoUnwinding: true, Comment: "@", CodeMarker: "$a", StoreAddend: storeAddend, Attributes: attributes(), AttributesName: ".ARM.attributes",
	StackPointer: 13, ReturnAddress: 14, Debug: &debugInfo,
	// A function may have more features than its module.
	Preamble: "\t.syntax\tunified\n\t.arch\tarmv7-a\n\t.arch_extension\tidiv\n\t.fpu\tneon-vfpv4\n\t.eabi_attribute\t28, 1\n\t.arm\n",
}

// Object returns what object files need to know of ARMv7.
func (t *Target) Object() *mach.ObjectInfo { return &object }

// attributes returns the build attributes, by which a linker tells that the objects agree on the ABI.
func attributes() []byte {
	const file, cpuArch, profile, armISA, floatArch, simdArch, alignNeeded, alignKept, vfpArgs = 1, 6, 7, 8, 10, 12, 24, 25, 28
	const v7, vfp3, vendor = 10, 3, "aeabi\x00"
	tags := []byte{cpuArch, v7, profile, 'A', armISA, 1, floatArch, vfp3, simdArch, 1, alignNeeded, 1, alignKept, 1, vfpArgs, 1}
	size := uint32(1 + 4 + len(tags))
	out := append(binary.LittleEndian.AppendUint32([]byte{'A'}, 4+uint32(len(vendor))+size), vendor...)
	return append(binary.LittleEndian.AppendUint32(append(out, file), size), tags...)
}

func storeAddend(place []byte, kind mach.Reloc, addend int64) {
	bits := uint32(addend)
	switch elf.R_ARM(kind) {
	case elf.R_ARM_CALL, elf.R_ARM_JUMP24:
		bits = branchBits(addend)
	case elf.R_ARM_MOVW_PREL_NC, elf.R_ARM_MOVT_PREL:
		bits = halfwordBits(addend)
	}
	binary.LittleEndian.PutUint32(place, binary.LittleEndian.Uint32(place)|bits)
}
