package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

func (t *Target) selectsScalar(f *ir.Func, v ir.Value) bool      { return false }
func (t *Target) lowerScalar(b *ir.Builder, v ir.Value) ir.Value { return ir.None }
func (t *Target) sharesScalar(f *ir.Func, v ir.Value) bool       { return false }
func (t *Target) ReturnsInRegisters(results []ir.Slot) bool      { return true }
func (t *Target) Enter(s *mach.Selection)                        {}
func (t *Target) Finish(f *mach.Func)                            {}
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	return out
}
func (s selector) selectScalar(v ir.Value) { ir.Refuse(s.At(v).Pos, "scalar code is not supported") }
func (s selector) scalarConstant(dst mach.VReg, v ir.Value) {
	ir.Refuse(0, "scalar code is not supported")
}

// addressOf returns the address mode that computes the pointer v.
func (s selector) addressOf(v ir.Value) address { return address{base: s.Reg(v)} }

// zeroExtended returns a register whose low 32 bits, or 64 for an i64, are the integer v, zero-extended.
func (s selector) zeroExtended(v ir.Value) mach.VReg { return s.Reg(v) }
