package aarch64

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

func isComparison(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op.IsOneOf(ir.ICmp, ir.FCmp, ir.SAddOverflow, ir.UAddOverflow, ir.SSubOverflow, ir.USubOverflow) ||
		op == ir.Reduce && f.Type(v) == ir.I1
}

// condition sets the flags by the i1 v, and returns the condition under which it is true.
func (s selector) condition(v ir.Value) uint8 {
	switch {
	case isComparison(s.Func, v) && s.IsNear(v):
		return s.compare(v)
	case s.Inverted(v) != ir.None:
		return s.condition(s.Inverted(v)) ^ 1
	}
	s.Add(mach.Inst{Op: TSTI, Size: 4, Imm: 1}, s.Use(v))
	return fixed.NE
}

// compare emits a comparison, and returns the condition under which it holds.
func (s selector) compare(v ir.Value) uint8 {
	in, x := s.At(v), s.Arg(v, 0)
	if in.Op == ir.Reduce {
		return s.testMask(x)
	}
	y, size := s.Arg(v, 1), wordSize(s.Type(x))
	switch in.Op {
	case ir.ICmp:
		return s.compareIntegers(in.Pred(), x, y)
	case ir.FCmp:
		if in.Has(ir.Signaling) {
			s.Add(mach.Inst{Op: FCMPE, Size: size}, s.Use(x), s.Use(y))
		} else if s.IsZero(y) {
			s.Add(mach.Inst{Op: FCMPZ, Size: size}, s.Use(x))
		} else {
			s.Add(mach.Inst{Op: FCMP, Size: size}, s.Use(x), s.Use(y))
		}
		cond, _ := fixed.FloatCondition(in.Pred())
		return cond
	case ir.SAddOverflow, ir.UAddOverflow:
		s.Add(mach.Inst{Op: CMN, Size: size}, s.Use(x), s.Use(y))
	default:
		s.Add(mach.Inst{Op: CMP, Size: size}, s.Use(x), s.Use(y))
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
	switch {
	case constant && n == 0 && p.IsEquality() && s.testsBits(x):
	case isWord(t):
		in, rest := s.last(weighing, y, 0)
		s.Add(in, append([]mach.Operand{s.Use(x)}, rest...)...)
	case constant && isImm12(int64(n)):
		s.Add(mach.Inst{Op: CMPI, Size: 4, Imm: int64(n)}, s.widened(x, p.IsSigned()).Use())
	case constant && isImm12(-int64(n)):
		s.Add(mach.Inst{Op: CMNI, Size: 4, Imm: -int64(n)}, s.widened(x, true).Use())
	default:
		kind := uint16(ir.Log2(t.Bytes())) | uint16(bit(p.IsSigned(), 2))
		if !p.IsSigned() && s.isZeroExtended(y) {
			s.Add(mach.Inst{Op: CMP, Size: 4}, s.zeroExtended(x).Use(), s.Use(y))
		} else {
			s.Add(mach.Inst{Op: CMPE, Size: 4, Form: kind << kindShift}, s.widened(x, p.IsSigned()).Use(), s.Use(y))
		}
	}
	return fixed.IntCondition(p)
}

// testsBits compares v with zero if it is an And, and reports whether it did.
func (s selector) testsBits(v ir.Value) bool {
	if !s.Folds(v, ir.And) {
		return false
	}
	x, y := s.Args2(v)
	n, constant := s.Uint(y)
	size := wordSize(s.Type(v))
	if _, ok := bitmask(n, size); ok {
		s.Add(mach.Inst{Op: TSTI, Size: size, Imm: int64(n)}, s.Use(x))
	} else if constant || isWord(s.Type(v)) {
		s.Add(mach.Inst{Op: TST, Size: size}, s.Use(x), s.Use(y))
	} else {
		return false
	}
	return true
}

func (s selector) choose(op mach.Opcode, size, cond uint8, dst mach.VReg, then, otherwise mach.Operand) {
	s.Add(mach.Inst{Op: op, Size: size, Cond: cond}, dst.Def(), then, otherwise)
}

// altered returns the choice that makes v from another value in its last operand. None stands for zero.
func (s selector) altered(v ir.Value) (mach.Opcode, ir.Value) {
	switch {
	case s.IsUint(v, 1):
		return CSINC, ir.None
	case !isWord(s.Type(v)):
	case s.IsOnes(v):
		return CSINV, ir.None
	case s.Folds(v, ir.Add) && s.IsUint(s.Arg(v, 1), 1):
		return CSINC, s.Arg(v, 0)
	case s.Folds(v, ir.Sub) && s.IsZero(s.Arg(v, 0)):
		return CSNEG, s.Arg(v, 1)
	}
	return CSEL, v
}

func (s selector) selectChoice(v ir.Value) {
	c, x, y := s.Args3(v)
	size := wordSize(s.Type(v))
	if s.Type(v).IsFloat() {
		then, otherwise := s.Use(x), s.Use(y)
		s.choose(FCSEL, size, s.condition(c), s.Result(v), then, otherwise)
		return
	}
	var flip uint8
	if op, _ := s.altered(x); op != CSEL {
		x, y, flip = y, x, 1
	}
	op, y := s.altered(y)
	then, otherwise := s.source(x), zr.Use()
	if y != ir.None {
		otherwise = s.source(y)
	}
	s.choose(op, size, s.condition(c)^flip, s.Result(v), then, otherwise)
}

func (s selector) selectBranch(c ir.Value) {
	in, x := s.branchOnRegister(c)
	if in.Traits = mach.Branches; x == ir.None {
		in.Op, in.Size, in.Cond = BCOND, 8, s.condition(c)
		s.Add(in)
	} else if in.Op == CBZ || in.Op == CBNZ {
		s.Add(in, s.widened(x, false).Use())
	} else {
		in.Size = 4 << (in.Imm / 32)
		s.Add(in, s.Use(x))
	}
}

// branchOnRegister returns the jump that tests a value for c without the flags, and that value, or None.
func (s selector) branchOnRegister(c ir.Value) (mach.Inst, ir.Value) {
	if !isComparison(s.Func, c) && s.Inverted(c) == ir.None || !s.IsNear(c) {
		return mach.Inst{Op: TBNZ}, c
	} else if s.Op(c) != ir.ICmp {
		return mach.Inst{}, ir.None
	}
	p := s.At(c).Pred()
	x, y := s.Args2(c)
	switch top := int64(s.Type(x).Bits() - 1); {
	case p == ir.SLT && s.IsZero(y):
		return mach.Inst{Op: TBNZ, Imm: top}, x
	case p == ir.SGT && s.IsOnes(y):
		return mach.Inst{Op: TBZ, Imm: top}, x
	case !p.IsEquality() || !s.IsZero(y):
	case !s.Folds(x, ir.And):
		return mach.Inst{Op: [...]mach.Opcode{CBZ, CBNZ}[bit(p == ir.NE, 0)], Size: wordSize(s.Type(x))}, x
	default:
		if n, _ := s.Uint(s.Arg(x, 1)); ir.IsPow2(n) {
			return mach.Inst{Op: [...]mach.Opcode{TBZ, TBNZ}[bit(p == ir.NE, 0)], Imm: int64(ir.Log2(n))}, s.Arg(x, 0)
		}
	}
	return mach.Inst{}, ir.None
}
