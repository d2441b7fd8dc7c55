package arm

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

func isComparison(op ir.Op) bool {
	return op.IsOneOf(ir.ICmp, ir.FCmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow)
}

// condition sets the flags by the i1 v, and returns the condition under which it is true.
func (s selector) condition(v ir.Value) uint8 {
	switch {
	case isComparison(s.Op(v)) && s.IsNear(v):
		return s.compare(v)
	case s.Inverted(v) != ir.None:
		return s.condition(s.Inverted(v)) ^ 1
	}
	s.Add(mach.Inst{Op: TST.immediate, Size: 4, Imm: 1}, s.Use(v))
	return fixed.NE
}

// compare emits a comparison, and returns the condition under which it holds.
func (s selector) compare(v ir.Value) uint8 {
	in := s.At(v)
	switch x, y := s.Args2(v); in.Op {
	case ir.ICmp:
		return s.compareIntegers(in.Pred(), x, y)
	case ir.FCmp:
		if size := laneSize(s.Type(x)); in.Has(ir.Signaling) {
			s.Add(mach.Inst{Op: VCMPE, Size: size}, s.Use(x), s.Use(y))
		} else if s.IsZero(y) {
			s.Add(mach.Inst{Op: VCMPZ, Size: size}, s.Use(x))
		} else {
			s.Add(mach.Inst{Op: VCMP, Size: size}, s.Use(x), s.Use(y))
		}
		s.Add(mach.Inst{Op: VMRS, Size: 4})
		cond, _ := fixed.FloatCondition(in.Pred())
		return cond
	case ir.SAddOverflow, ir.UAddOverflow:
		s.operate(CMN, y, s.Use(x))
	default:
		s.operate(CMP, y, s.Use(x))
	}
	return fixed.OverflowCondition(in.Op)
}

func (s selector) compareIntegers(p ir.Pred, x, y ir.Value) uint8 {
	if s.isCompound(x) && !s.isCompound(y) {
		p, x, y = p.Swapped(), y, x
	}
	t := s.Type(x)
	n, constant := s.Uint(y)
	if p.IsSigned() {
		n = uint64(ir.SignExtend(n, t.Bits()))
	}
	switch in, fits := immediateForm(CMP, uint32(n)); {
	case s.IsZero(y) && p.IsEquality() && s.Folds(x, ir.And) && (t == ir.I32 || s.Op(s.Arg(x, 1)) == ir.Const):
		s.operate(TST, s.Arg(x, 1), s.Use(s.Arg(x, 0)))
	case t == ir.I32:
		s.operate(CMP, y, s.Use(x))
	case constant && fits:
		s.Add(in, s.widened(x, p.IsSigned()).Use())
	default:
		s.Add(shifted(CMP, lsl, 0), s.widened(x, p.IsSigned()).Use(), s.widened(y, p.IsSigned()).Use())
	}
	return fixed.IntCondition(p)
}

func (s selector) selectChoice(v ir.Value) {
	c, x, y := s.Args3(v)
	if t := s.Type(v); t.IsFloat() {
		s.AddOn(mach.Inst{Op: VMOVIF, Size: max(4, laneSize(t)), Cond: s.condition(c)}, s.Result(v), y, x)
		return
	}
	var flip uint8
	if s.isCompound(y) && !s.isCompound(x) {
		x, y, flip = y, x, 1
	}
	otherwise := s.Use(y)
	in, rest := s.last(MOVIF, x)
	in.Cond = s.condition(c) ^ flip
	s.Add(in, append([]mach.Operand{s.Result(v).Def(), otherwise}, rest...)...)
}

// Branch appends the jump to a block.
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	in := mach.Inst{Op: B, Size: 4, Ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(to)}}
	if cond != nil {
		in.Op, in.Cond, in.Pos = BCOND, cond.Cond^uint8(bit(!when, 0)), cond.Pos
	}
	return append(out, f.NewInst(in))
}

// IsJump reports whether an instruction that names a block jumps there.
func (t *Target) IsJump(in *mach.Inst) bool { return in.Op != LITERAL }

// EncodeJump appends a jump.
func (t *Target) EncodeJump(out []byte, in *mach.Inst, distance int64, _ int) []byte {
	fixed.Distance(in, distance-pcLead, 24)
	near := *in
	near.Disp = int32(distance)
	return table.AppendWord(out, &near)
}

// Format appends an instruction as assembly.
func (t *Target) Format(out []byte, in *mach.Inst, names mach.Namer) []byte {
	return table.Format(out, in, names)
}

// Mnemonic names an instruction whose registers need not be allocated.
func (t *Target) Mnemonic(in *mach.Inst) string { return table.Mnemonic(in) }
