package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

// Materialize emits code that puts a constant, or the address of an Alloca, in dst.
func (t *Target) Materialize(selection *mach.Selection, dst mach.VReg, v ir.Value) {
	s := t.selector(selection)
	switch in := s.At(v); {
	case in.Op == ir.Alloca:
		s.addressTo(dst, s.slot(v))
	case in.Op == ir.Symbol || in.Op == ir.Extern:
		ref, direct := s.AddressRef(v)
		if !direct {
			ref.Via = viaGOT
		}
		s.addressTo(dst, ref)
	case classOf(in.Type) == gpr:
		s.moveImm(dst, int64(in.Aux))
	case classOf(in.Type) == predicate:
		s.Put([...]mach.Opcode{PFALSE, PTRUE}[in.Aux], containerOf(in.Type), 0, dst)
	case classOf(in.Type) == scalable:
		s.Put(DUPIMM, laneSize(in.Type), ir.SignExtend(in.Aux, in.Type.ElemBits()), dst)
	default:
		s.vectorConstant(dst, v)
	}
}

// Shares reports whether a constant is worth keeping in a register between its uses.
func (t *Target) Shares(*ir.Func, ir.Value) bool { return true }

func (s selector) moveImm(dst mach.VReg, n int64) { s.Put(MOVIMM, 8, n, dst) }

// immediateSteps returns the instructions that build an integer.
func immediateSteps(steps []mach.Inst, n uint64) []mach.Inst {
	size, zeros, ones := uint8(8), 0, 0
	if n>>32 == 0 {
		size = 4
	}
	for i := range size / 2 {
		zeros, ones = zeros+int(bit(uint16(n>>(16*i)) == 0, 0)), ones+int(bit(uint16(n>>(16*i)) == 0xFFFF, 0))
	}
	if _, ok := bitmask(n, size); ok && max(zeros, ones) < int(size/2)-1 {
		return append(steps, mach.Inst{Op: ORRI, Size: size, Imm: int64(n)})
	}
	op, fill := MOVZ, uint16(0)
	if ones > zeros {
		op, fill = MOVN, 0xFFFF
	}
	for i := range size / 2 {
		if part := uint16(n >> (16 * i)); part != fill && op == MOVK {
			steps = append(steps, mach.Inst{Op: op, Size: size, Imm: int64(part), Scale: i})
		} else if part != fill {
			steps, op = append(steps, mach.Inst{Op: op, Size: size, Imm: int64(part ^ fill), Scale: i}), MOVK
		}
	}
	if op != MOVK {
		steps = append(steps, mach.Inst{Op: op, Size: size})
	}
	return steps
}

var splatRows = [...]mach.Opcode{neon.ByteMask: MOVIMASK, neon.Byte: MOVIBYTE, neon.ShiftedByte: MOVI, neon.InvertedByte: MVNI, neon.SmallFloat: FMOVS}

func (s selector) vectorConstant(dst mach.VReg, v ir.Value) {
	var space [16]byte
	t, data := s.Type(v), s.AppendBytes(space[:0], v)
	splat, isSplat := neon.SplatOf(data)
	code, isSmall := fixed.SmallFloatCode(s.At(v).Aux, 8)
	switch {
	case isSplat:
		s.Add(mach.Inst{Op: splatRows[splat.Kind], Size: splat.Size, Form: full, Imm: splat.Imm, Scale: splat.Shift}, dst.Def())
	case isSmall && s.Op(v) == ir.Const && t.ElemBits() == 64:
		s.Add(mach.Inst{Op: FMOVD, Size: 8, Form: full, Imm: int64(code)}, dst.Def())
	default:
		s.Add(mach.Inst{Op: LOADCONST, Size: uint8(len(data)), Ref: s.Out.Constant(data, len(data))}, dst.Def())
	}
}
