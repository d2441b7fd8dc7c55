package aarch64

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// UsesTable reports whether a relocation goes through the GOT.
func (t *Target) UsesTable(r mach.Reloc) bool {
	return r == mach.Reloc(elf.R_AARCH64_ADR_GOT_PAGE) || r == mach.Reloc(elf.R_AARCH64_LD64_GOT_LO12_NC)
}

// WriteStub writes an indirect jump, to an address that is stored within 16 MB.
func (t *Target) WriteStub(stub []byte, distance int64) {
	const thisAddress = 0x10000000 // adr
	out := binary.LittleEndian.AppendUint32(stub[:0], thisAddress|number(x16))
	page := mach.Inst{Op: ADDI, Size: 8, Imm: distance &^ 0xFFF, Operands: []mach.Operand{x16.Def(), x16.Use()}}
	if distance < 0 {
		page.Op, page.Imm = SUBI, -page.Imm
	}
	out = table.AppendWord(out, &page)
	out = table.AppendWord(out, &mach.Inst{Op: LDR, Size: 8, Disp: int32(distance & 0xFFF), Operands: []mach.Operand{x16.Def(), baseIn(x16)}})
	table.AppendWord(out, &mach.Inst{Op: BR, Size: 8, Operands: []mach.Operand{x16.Use()}})
}

// Relocate fills in a reference.
func (t *Target) Relocate(place []byte, l mach.Link) bool {
	target := int64(l.Symbol) + l.Addend
	if t.UsesTable(l.Type) {
		target = int64(l.Entry)
	}
	fill := func(bits uint32, n int64, width int) bool {
		binary.LittleEndian.PutUint32(place, binary.LittleEndian.Uint32(place)|bits)
		return n == ir.SignExtend(uint64(n), width)
	}
	kind, distance := elf.R_AARCH64(l.Type), target-int64(l.Place)
	switch kind { // these reach no further than a function does, and hold wherever the code lies
	case elf.R_AARCH64_ADR_PREL_LO21:
		return fill(uint32(distance)&3<<29|uint32(distance>>2)&(1<<19-1)<<5, distance, 21)
	case elf.R_AARCH64_LD_PREL_LO19, elf.R_AARCH64_CONDBR19:
		return distance%4 == 0 && fill(uint32(distance>>2)&(1<<19-1)<<5, distance, 21)
	case elf.R_AARCH64_TSTBR14:
		return distance%4 == 0 && fill(uint32(distance>>2)&(1<<14-1)<<5, distance, 16)
	}
	if l.Floating { // an adrp becomes an adr, which leaves nothing to add
		const byPages = 0x80
		if kind != elf.R_AARCH64_ADR_PREL_PG_HI21 {
			return kind == elf.R_AARCH64_ADD_ABS_LO12_NC || slices.Contains(loadRelocs[:], kind)
		}
		place[3] &^= byPages
		return fill(uint32(distance)&3<<29|uint32(distance>>2)&(1<<19-1)<<5, distance, 21)
	}
	switch kind {
	case elf.R_AARCH64_ABS64:
		binary.LittleEndian.PutUint64(place, uint64(target))
	case elf.R_AARCH64_PREL64:
		binary.LittleEndian.PutUint64(place, uint64(distance))
	case elf.R_AARCH64_PREL32:
		return fill(uint32(distance), distance, 32)
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		distance = int64(l.Callee-l.Place) + l.Addend
		return fill(uint32(distance>>2)&(1<<26-1), distance, 28)
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_GOT_PAGE:
		pages := target>>12 - int64(l.Place)>>12
		return fill(uint32(pages)&3<<29|uint32(pages>>2)&(1<<19-1)<<5, pages, 21)
	case elf.R_AARCH64_ADD_ABS_LO12_NC:
		fill(uint32(target)&0xFFF<<10, 0, 1)
	case elf.R_AARCH64_LD64_GOT_LO12_NC:
		fill(uint32(target)&0xFFF>>3<<10, 0, 1)
	default:
		scale := slices.Index(loadRelocs[:], kind)
		return scale >= 0 && fill(uint32(target)&0xFFF>>scale<<10, 0, 1)
	}
	return true
}
