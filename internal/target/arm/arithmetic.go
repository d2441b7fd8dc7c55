package arm

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var shiftKinds = [...]uint16{ir.Shl: lsl, ir.LShr: lsr, ir.AShr: asr}

// shifted returns the form of an operation that shifts its last register.
func shifted(f forms, kind uint16, count int64) mach.Inst {
	if count == 0 {
		return mach.Inst{Op: f.register, Size: 4}
	}
	return mach.Inst{Op: f.register, Size: 4, Form: full | kind<<kindShift, Imm: count}
}

// negations and complements give the operation that does the same with the other constant.
var (
	negations   = map[forms]forms{ADD: SUB, SUB: ADD, CMP: CMN}
	complements = map[forms]forms{AND: BIC, MOVIF: MVNIF}
)

func immediateForm(f forms, n uint32) (mach.Inst, bool) {
	if other, ok := negations[f]; ok && !isImmediate(n) {
		f, n = other, -n
	} else if other, ok := complements[f]; ok && !isImmediate(n) {
		f, n = other, ^n
	}
	return mach.Inst{Op: f.immediate, Size: 4, Imm: int64(n)}, isImmediate(n)
}

// last returns the form of an operation that takes y last, and the register that is left of y, if one is.
func (s selector) last(f forms, y ir.Value) (mach.Inst, []mach.Operand) {
	if n, constant := s.Uint(y); constant {
		if f == ADD || f == SUB {
			n = uint64(ir.SignExtend(n, s.Type(y).Bits()))
		}
		if in, ok := immediateForm(f, uint32(n)); ok {
			return in, nil
		}
	}
	if x, n, ok := s.ConstantShift(y); ok {
		return shifted(f, shiftKinds[s.Op(y)], n), []mach.Operand{s.Use(x)}
	}
	return shifted(f, lsl, 0), []mach.Operand{s.Use(y)}
}

// operate emits an operation on some operands and then y.
func (s selector) operate(f forms, y ir.Value, before ...mach.Operand) {
	in, rest := s.last(f, y)
	s.Add(in, append(before, rest...)...)
}

// isCompound reports whether the last operand of an instruction could do the work of v.
func (s selector) isCompound(v ir.Value) bool {
	_, _, shifts := s.ConstantShift(v)
	return shifts || s.Op(v) == ir.Const
}

// isBorrow reports whether v is 1 where one word is below another, and else 0.
func (s selector) isBorrow(v ir.Value) bool {
	if !s.Folds(v, ir.ZExt) {
		return false
	}
	test := s.Arg(v, 0)
	return s.Op(test) == ir.ICmp && s.At(test).Pred() == ir.ULT && s.IsNear(test) && s.Type(s.Arg(test, 0)) == ir.I32
}

// isCarry reports whether v is the carry of a sum, which is then below its last operand.
func (s selector) isCarry(v ir.Value) bool {
	if !s.isBorrow(v) {
		return false
	}
	sum, last := s.Args2(s.Arg(v, 0))
	return s.Op(sum) == ir.Add && s.Arg(sum, 1) == last
}

func (s selector) selectSum(v ir.Value) {
	op, dst := s.Op(v), s.Result(v)
	x, y := s.Args2(v)
	if op == ir.PtrAdd && s.At(v).Aux > 1 {
		s.Add(shifted(ADD, lsl, int64(ir.Log2(s.At(v).Aux))), dst.Def(), s.Use(x), s.Use(y))
		return
	}
	f, product := ADD, MLA
	if op == ir.Sub {
		f, product = SUB, MLS
	} else if !s.isCompound(y) && (s.isCompound(x) || s.isProduct(x) || s.isCarry(x)) {
		x, y = y, x
	}
	switch n, constant := s.Sint(y); {
	case f == ADD && s.isCarry(y):
		s.sumWithCarry(CMN, s.Arg(s.Arg(y, 0), 0), ADC, ir.Add, dst, x)
	case f == SUB && s.isBorrow(y):
		s.sumWithCarry(CMP, s.Arg(y, 0), SBC, ir.Sub, dst, x)
	case s.isProduct(y):
		s.AddOn(mach.Inst{Op: product, Size: 4}, dst, s.Arg(y, 0), s.Arg(y, 1), x)
	case s.Op(x) == ir.Alloca && constant && f == ADD && n >= 0 && n < fixed.PageSize:
		s.Add(mach.Inst{Op: ADDRESS, Ref: s.slot(x), Disp: int32(n)}, dst.Def())
	case f == SUB && s.isCompound(x) && !s.isCompound(y):
		s.operate(RSB, x, dst.Def(), s.Use(y))
	default:
		s.operate(f, y, dst.Def(), s.Use(x))
	}
}

// sumWithCarry tests the operands of low, and takes the carry into x, along with x's own operation if that is the same.
func (s selector) sumWithCarry(test forms, low ir.Value, f forms, same ir.Op, dst mach.VReg, x ir.Value) {
	y := s.Zero(s.Type(x))
	if s.Folds(x, same) {
		x, y = s.Args2(x)
	}
	s.operate(test, s.Arg(low, 1), s.Use(s.Arg(low, 0)))
	s.operate(f, y, dst.Def(), s.Use(x))
}

// isProduct reports whether v is a multiplication that its one user can do.
func (s selector) isProduct(v ir.Value) bool {
	if !s.Folds(v, ir.Mul) {
		return false
	}
	n, constant := s.Sint(s.Arg(v, 1))
	return !constant || !ir.IsPow2(n) && !ir.IsPow2(n-1) && !ir.IsPow2(n+1)
}

func (s selector) selectMultiply(v ir.Value) {
	dst, x := s.Result(v), s.Use(s.Arg(v, 0))
	switch n, _ := s.Sint(s.Arg(v, 1)); {
	case n < 2:
		s.Put(MUL, 4, 0, dst, x, s.Use(s.Arg(v, 1)))
	case ir.IsPow2(n):
		s.Add(shifted(MOV, lsl, int64(ir.Log2(n))), dst.Def(), x)
	case ir.IsPow2(n - 1):
		s.Add(shifted(ADD, lsl, int64(ir.Log2(n-1))), dst.Def(), x, x)
	case ir.IsPow2(n + 1):
		s.Add(shifted(RSB, lsl, int64(ir.Log2(n+1))), dst.Def(), x, x)
	default:
		s.Put(MUL, 4, 0, dst, x, s.Use(s.Arg(v, 1)))
	}
}

// flipped returns x with all bits inverted if it is negative.
func (s selector) flipped(x mach.Operand) mach.VReg {
	r := s.word()
	s.Add(shifted(EOR, asr, 31), r.Def(), x, x)
	return r
}

func (s selector) selectLogic(v ir.Value) {
	dst, f := s.Result(v), [...]forms{ir.And: AND, ir.Or: ORR, ir.Xor: EOR}[s.Op(v)]
	x, y := s.Args2(v)
	n, _ := s.Uint(y)
	if f == AND && n > 0 && ir.IsPow2(n+1) && s.extractsField(dst, x, ir.Log2(n+1)) {
		return
	}
	if f == EOR && s.IsOnes(y) && s.Type(v) == ir.I32 {
		s.operate(MVN, x, dst.Def())
		return
	}
	if s.Inverted(x) != ir.None && f == AND || s.isCompound(x) && !s.isCompound(y) {
		x, y = y, x
	}
	if f == AND && s.Inverted(y) != ir.None && s.Type(v) == ir.I32 {
		f, y = BIC, s.Inverted(y)
	}
	s.operate(f, y, dst.Def(), s.Use(x))
}

// extractsField emits the low bits of v where a mask would take more instructions, and reports whether it did.
func (s selector) extractsField(dst mach.VReg, v ir.Value, width int) bool {
	if x, n, ok := s.ConstantShift(v); ok && s.Op(v) != ir.Shl && int(n)+width <= s.Type(v).Bits() {
		s.field(UBFX, dst, x, n, width)
	} else if width == 16 {
		s.Put(UXTH, 4, 0, dst, s.Use(v))
	} else if width > 8 && width < 24 {
		s.field(UBFX, dst, v, 0, width)
	} else {
		return false
	}
	return true
}

func (s selector) field(op mach.Opcode, dst mach.VReg, x ir.Value, low int64, width int) mach.VReg {
	s.Add(mach.Inst{Op: op, Size: 4, Imm: low, Scale: uint8(width)}, dst.Def(), s.Use(x))
	return dst
}

var shiftRows = [...]struct{ byRegister, narrow mach.Opcode }{ir.Shl: {LSL, 0}, ir.LShr: {LSR, UBFX}, ir.AShr: {ASR, SBFX}}

func (s selector) selectShift(v ir.Value) {
	op, t, dst := s.Op(v), s.Type(v), s.Result(v)
	x, y := s.Args2(v)
	count, constant := s.Uint(y)
	whole, offset, isField := s.ShiftedField(v)
	switch n := int64(count % uint64(t.Bits())); {
	case isField:
		s.field(shiftRows[op].narrow, dst, whole, offset, t.Bits()-int(n))
	case !constant && op == ir.Shl:
		s.Put(LSL, 4, 0, dst, s.Use(x), s.Use(y))
	case !constant:
		s.Put(shiftRows[op].byRegister, 4, 0, dst, s.widened(x, op == ir.AShr).Use(), s.Use(y))
	case op != ir.Shl && t != ir.I32:
		s.field(shiftRows[op].narrow, dst, x, n, t.Bits()-int(n))
	default:
		s.Add(shifted(MOV, shiftKinds[op], n), dst.Def(), s.Use(x))
	}
}

func (s selector) selectRotate(v ir.Value) {
	x, _, count := s.Args3(v)
	n, constant := s.Sint(count)
	switch left := s.Op(v) == ir.FShl; {
	case constant && left:
		s.Add(shifted(MOV, ror, -n&31), s.Result(v).Def(), s.Use(x))
	case constant:
		s.Add(shifted(MOV, ror, n&31), s.Result(v).Def(), s.Use(x))
	case left:
		s.Put(ROR, 4, 0, s.Result(v), s.Use(x), s.Put(RSB.immediate, 4, 0, s.word(), s.Use(count)).Use())
	default:
		s.Put(ROR, 4, 0, s.Result(v), s.Use(x), s.Use(count))
	}
}

func (s selector) isZeroExtended(v ir.Value) bool {
	return s.IsZeroExtended(v, 32, func(v ir.Value, _ int) bool { return isComparison(s.Op(v)) || s.Op(v) == ir.ExtractLane })
}

// widened returns a register whose 32 bits are the integer v, extended.
func (s selector) widened(v ir.Value, signed bool) mach.VReg {
	t := s.Type(v)
	if t == ir.I32 || !signed && s.isZeroExtended(v) {
		return s.Reg(v)
	}
	dst, size := s.word(), laneSize(t)
	switch n, constant := s.Sint(v); {
	case constant:
		return s.Put(CONSTANT, 4, n, dst)
	case t == ir.I1 && signed:
		return s.field(SBFX, dst, v, 0, 1)
	case t == ir.I1:
		return s.Put(AND.immediate, 4, 1, dst, s.Use(v))
	case !signed:
		return s.Put([...]mach.Opcode{UXTB, UXTH}[size/2], 4, 0, dst, s.Use(v))
	case s.FoldsLoad(v) && slices.Contains(s.Args(s.Root), v): // not for a comparison that other users repeat
		s.access([...]mach.Opcode{LDRSB, LDRSH}[size/2], size, dst.Def(), s.addressOf(s.Arg(v, 0), halfMode))
		return dst
	}
	return s.Put([...]mach.Opcode{SXTB, SXTH}[size/2], 4, 0, dst, s.Use(v))
}
