package aarch64

import (
	"encoding/binary"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var opposites = map[mach.Opcode]mach.Opcode{BCOND: BCOND, CBZ: CBNZ, CBNZ: CBZ, TBZ: TBNZ, TBNZ: TBZ}

func opposite(in mach.Inst) mach.Inst {
	in.Op, in.Cond = opposites[in.Op], in.Cond^1
	return in
}

// Branch appends the jump to a block.
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	in := mach.Inst{Op: B, Size: 8}
	if cond != nil {
		if in = *cond; !when {
			in = opposite(in)
		}
	}
	in.Traits, in.Ref = 0, mach.Ref{Kind: mach.BlockRef, Index: uint32(to)}
	return append(out, f.NewInst(in, in.Operands...))
}

// IsJump reports whether an instruction that names a block jumps there.
func (t *Target) IsJump(in *mach.Inst) bool { return in.Op == B || opposites[in.Op] != 0 }

// longJump is the size of a conditional jump around one that reaches further.
const longJump = 8

// EncodeJump appends a jump.
func (t *Target) EncodeJump(out []byte, in *mach.Inst, distance int64, minSize int) []byte {
	if in.Op != B {
		near := *in
		near.Disp = int32(distance)
		if minSize < longJump && distance%4 == 0 && distance == ir.SignExtend(uint64(distance), nearBits(in.Op)) {
			return table.AppendWord(out, &near)
		}
		near = opposite(near)
		near.Disp = longJump
		out, distance = table.AppendWord(out, &near), distance-4
	}
	return binary.LittleEndian.AppendUint32(out, table.Row(B).Bits|fixed.Distance(in, distance, 26))
}

// FormatJump is Format for a jump of some size.
func (t *Target) FormatJump(out []byte, in *mach.Inst, size int, names mach.Namer) []byte {
	if size < longJump {
		return t.Format(out, in, names)
	}
	around := opposite(*in)
	around.Ref, around.Disp = mach.Ref{}, longJump
	out = append(t.Format(out, &around, names), "\n\t"...)
	return t.Format(out, &mach.Inst{Op: B, Ref: in.Ref, Disp: in.Disp}, names)
}

// Format appends an instruction as assembly.
func (t *Target) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	if t.darwin {
		names = darwinNamer{names}
	}
	return table.Format(out, in, names)
}

// Mnemonic names an instruction whose registers need not be allocated.
func (t *Target) Mnemonic(in *mach.Inst) string { return table.Mnemonic(in) }
