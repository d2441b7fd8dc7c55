package fixed

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Selector emits the rows of a table.
type Selector struct {
	*mach.Selection
	Table *Table
}

// Add emits an instruction, with the tie and the traits of its row.
func (s Selector) Add(in mach.Inst, operands ...mach.Operand) *mach.Inst {
	return s.Table.Complete(s.Emit(in, operands...))
}

// Put emits an instruction with no more than a size and an immediate, and returns its result.
func (s Selector) Put(op mach.Opcode, size uint8, imm int64, dst mach.VReg, sources ...mach.Operand) mach.VReg {
	var space [6]mach.Operand
	s.Add(mach.Inst{Op: op, Size: size, Imm: imm}, append(append(space[:0], dst.Def()), sources...)...)
	return dst
}

// AddOn emits an instruction that reads some values from their registers.
func (s Selector) AddOn(in mach.Inst, dst mach.VReg, values ...ir.Value) *mach.Inst {
	var space [6]mach.Operand
	operands := append(space[:0], dst.Def())
	for _, v := range values {
		operands = append(operands, s.Use(v))
	}
	return s.Add(in, operands...)
}

// Use returns an operand that reads v.
func (s Selector) Use(v ir.Value) mach.Operand { return s.Reg(v).Use() }

// Remainder rewrites a URem or an SRem by its division.
func Remainder(b *ir.Builder, v ir.Value) ir.Value {
	x, y := b.Args2(v)
	return b.Apply(ir.Sub, x, b.Apply(ir.Mul, b.Apply(b.Op(v).Quotient(), x, y), y))
}

// ShiftedField returns the field that a right shift v takes from a left shift of x, if it can do the work of both.
//
//	(x << 20) >> 25  =>  7 bits of x from bit 5 on
func (s Selector) ShiftedField(v ir.Value) (x ir.Value, offset int64, ok bool) {
	shifted, count := s.Args2(v)
	if s.Op(v) == ir.Shl || !s.Folds(shifted, ir.Shl) {
		return ir.None, 0, false
	}
	up, upKnown := s.Uint(s.Arg(shifted, 1))
	down, downKnown := s.Uint(count)
	ok = upKnown && downKnown && up <= down && down < uint64(s.Type(v).Bits())
	return s.Arg(shifted, 0), int64(down - up), ok
}
