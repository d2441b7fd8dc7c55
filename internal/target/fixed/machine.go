package fixed

import (
	"encoding/binary"
	"iter"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Machine is the part of a mach.Encoder that follows from a table.
type Machine struct {
	Table    *Table
	Features uint64
	Model    *Model
	// Spacing is how far apart the registers of a sample are.
	Spacing mach.Reg
	// Nop is the instruction that does nothing.
	Nop uint32
}

// Has reports whether the machine has some features.
func (m *Machine) Has(features uint64) bool { return m.Features&features == features }

// Takes reports whether op is a row that the machine has, in some size and length.
func (m *Machine) Takes(op mach.Opcode, size uint8, full bool) bool {
	return op != 0 && m.Has(m.Table.Row(op).Needs) && m.Table.Row(op).Takes(size, full)
}

// Encode appends an instruction.
func (m *Machine) Encode(c *mach.Code, in *mach.Inst) { m.Table.Encode(c, in) }

// Pad appends instructions that do nothing.
func (m *Machine) Pad(out []byte, n int) []byte {
	for range n / 4 {
		out = binary.LittleEndian.AppendUint32(out, m.Nop)
	}
	return out
}

// Timing returns what an allocated instruction takes on the modelled CPU.
func (m *Machine) Timing(in *mach.Inst) mach.Timing { return m.Model.Timing(in) }

// Swap returns nil: no instruction exchanges registers.
func (m *Machine) Swap(*mach.Func, mach.Class, mach.Reg, mach.Reg) *mach.Inst { return nil }

// FoldLoad reports false: only loads read memory.
func (m *Machine) FoldLoad(*mach.Func, *mach.Inst, int, mach.Ref, int) bool { return false }

// Untie reports false: a tied instruction has no other form.
func (m *Machine) Untie(*mach.Func, *mach.Inst) bool { return false }

// Sampler is a target whose rows can be sampled.
type Sampler interface {
	mach.Encoder
	// Samples yields instructions of every real row, in each of its shapes.
	Samples() iter.Seq[*mach.Inst]
	// Family returns the name of an instruction in the tables of timings.
	Family(in *mach.Inst) string
	IsTimed(in *mach.Inst) bool
}

// Samples yields instructions of every real row that the machine has.
func (m *Machine) Samples() iter.Seq[*mach.Inst] { return m.Table.Samples(m.Features, m.Spacing) }

// Family returns the name of an instruction in the tables of timings.
func (m *Machine) Family(in *mach.Inst) string { return m.Table.Row(in.Op).Family() }

// IsTimed reports whether llvm-mca has figures for an instruction. It has none for atomic updates.
func (m *Machine) IsTimed(in *mach.Inst) bool {
	return !m.Table.Row(in.Op).Is(Untimed) && in.Traits != mach.Loads|mach.Stores
}

// Distance returns the field of a jump that counts words in some bits.
func Distance(jump *mach.Inst, bytes int64, bits int) uint32 {
	if bytes != ir.SignExtend(uint64(bytes), bits+2) {
		ir.Refuse(jump.Pos, "this function is too large: a jump reaches %d bytes at most", 2<<bits)
	}
	if bytes%4 != 0 {
		ir.Refuse(jump.Pos, "the target of this jump is not aligned to 4 bytes")
	}
	return uint32(bytes>>2) & (1<<bits - 1)
}
