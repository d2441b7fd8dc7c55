package aarch64

import (
	"fmt"
	"math/bits"

	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

// placed is a field that is a number of some bits at a place in the word.
func placed(at, width int) fixed.Field {
	return immediate(func(n uint32, _ *mach.Inst) uint32 { return n << at }, between(0, 1<<width-1))
}

// namedOnlyFields are those that only intrinsics and inline assembly need.
var namedOnlyFields = map[string]fixed.Field{
	"imm2": placed(12, 2), "imm4": placed(8, 4), "imm5": placed(16, 5), "imm6": placed(10, 6), "imm7": placed(5, 7),
	"imm1": placed(8, 1), "low16": placed(0, 16),

	"notcond": varied(spelled(
		func(in *mach.Inst) string { return fixed.ConditionNames[in.Cond] },
		func(in *mach.Inst) uint32 { return uint32(in.Cond^1) << 12 },
	), func(in *mach.Inst) { in.Cond = fixed.NE }, func(in *mach.Inst) { in.Cond = fixed.GT }),
	"flags": varied(spelled(
		func(in *mach.Inst) string { return fmt.Sprint(in.Scale) },
		func(in *mach.Inst) uint32 { return uint32(in.Scale) },
	), func(in *mach.Inst) { in.Scale = 4 }, func(in *mach.Inst) { in.Scale = 15 }),
	// The immediates of a bit-field move as they are encoded: a rotation, and the highest bit.
	"rotated": varied(spelled(
		func(in *mach.Inst) string { return fmt.Sprintf("#%d, #%d", in.Imm, in.Scale) },
		func(in *mach.Inst) uint32 { return uint32(in.Imm)<<16 | uint32(in.Scale)<<10 },
	), with(3, 0, 5), with(31, 0, 0)),
	// The extension of a register of 64 bits, which only shifts it.
	"xextend": varied(spelled(
		func(in *mach.Inst) string { return fmt.Sprintf(", %cxtx #%d", "us"[kindOf(in)/4], in.Imm) },
		func(in *mach.Inst) uint32 { return kindOf(in)<<13 | uint32(in.Imm)<<10 },
	), with(0, uxtx, 0), with(4, sxtx, 0)),

	// These let a mnemonic stand for its opposite: add for sub, mov for movn, bic for and.
	"negated12": oneOf(func(n int64, _ *mach.Inst) bool { return n < 0 && isImm12(-n) },
		func(in *mach.Inst) uint32 { return imm12Bits(-in.Imm) }, -1, -4095<<12),
	"movz": inHex(oneOf(isOnePart, func(in *mach.Inst) uint32 { return onePartBits(in.Imm, in) }, 1, 0, 0xFFFF0000)),
	"movn": inHex(oneOf(func(n int64, in *mach.Inst) bool { return isOnePart(inverted(n, in), in) },
		func(in *mach.Inst) uint32 { return onePartBits(^in.Imm, in) }, -2, -1, ^0x12340000)),
	"notmask": inHex(oneOf(isBitmask, func(in *mach.Inst) uint32 { return bitmaskBits(^in.Imm, in) }, 1, -16)),

	"width": immediate(func(uint32, *mach.Inst) uint32 { return 0 },
		func(in *mach.Inst) (least, most int64) { return int64(widthOf(in)), int64(widthOf(in)) }),
	"left0": encoded(func(in *mach.Inst) uint32 { return widthOf(in) << 16 }),
	"fraction": immediate(func(n uint32, _ *mach.Inst) uint32 { return (64 - n) << 10 },
		func(in *mach.Inst) (least, most int64) { return 1, 32 << bit(isFull(in), 0) }),
	"elem":  immediate(func(n uint32, in *mach.Inst) uint32 { return elementBits(n * uint32(in.Size)) }, anyLane),
	"group": immediate(func(n uint32, _ *mach.Inst) uint32 { return elementBits(4 * n) }, between(0, 3)),
	"turn": oneOf(func(n int64, _ *mach.Inst) bool { return n >= 0 && n < 360 && n%90 == 0 },
		func(in *mach.Inst) uint32 { return uint32(in.Imm/90) << 11 }, 90, 0, 270),
	"sideturn": oneOf(func(n int64, _ *mach.Inst) bool { return n == 90 || n == 270 },
		func(in *mach.Inst) uint32 { return bit(in.Imm == 270, 12) }, 90, 270),
	// It is read as #0.0 too, which GNU's assembler does not take.
	"zero":   {Text: func(out []byte, s fixed.Site) []byte { return bySize(s.Inst).append(out, zr) }},
	"sfloat": floatImmediate(func(n uint32) uint32 { return n << 13 }),
	// A byte that is shifted left by Scale bytes, which are all ones.
	"filledbyte": varied(spelled(
		func(in *mach.Inst) string { return fmt.Sprintf("#%d, msl #%d", in.Imm, 8*in.Scale) },
		func(in *mach.Inst) uint32 { return byteImmediate(uint32(in.Imm)) | bit(in.Scale == 2, 12) },
	), with(1, 0, 1), with(255, 0, 2)),

	"barrier": barriers.field(8, 4), "prefetch": prefetches.field(0, 5),
	"readable": systemRegisterField(true), "writable": systemRegisterField(false),
}

// elementBits encodes the lane of a factor that starts at some byte of its register.
func elementBits(offset uint32) uint32 { return offset>>3<<11 | offset>>1&3<<20 }

// inverted returns the complement of n in an operand's width, or n itself if it is too wide for that.
func inverted(n int64, in *mach.Inst) int64 {
	if width := int(widthOf(in)); asm.Fits(n, width) {
		return int64(^uint64(n) & ir.LowBits(width))
	}
	return n
}

// partOf returns the 16 bits of an operand that hold the lowest one of n, their number, and whether they hold all.
func partOf(n int64, in *mach.Inst) (part, index uint32, isAll bool) {
	x := uint64(n) & ir.LowBits(int(widthOf(in)))
	index = uint32(bits.TrailingZeros64(x) % 64 / 16)
	x >>= 16 * index
	return uint32(x), index, x <= 0xFFFF
}

func isOnePart(n int64, in *mach.Inst) bool {
	_, _, isAll := partOf(n, in)
	return isAll && asm.Fits(n, int(widthOf(in)))
}

func onePartBits(n int64, in *mach.Inst) uint32 {
	part, index, _ := partOf(n, in)
	return part<<5 | index<<21
}
