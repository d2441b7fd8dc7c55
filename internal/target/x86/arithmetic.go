package x86

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// wordSize returns the size at which an integer is computed. Narrow ones take 32 bits, which spares a prefix, and a
// merge with the rest of the register.
func wordSize(t ir.Type) uint8 { return uint8(max(4, t.Bytes())) }

// imm returns v as the immediate of an instruction of its own width.
func (s selector) imm(v ir.Value) (int64, bool) {
	n, ok := s.Sint(v)
	return n, ok && fitsInt32(n)
}

// source returns the integer v as an operand of its own width: the memory that it is loaded from, or its register.
func (s selector) source(v ir.Value) arg {
	if s.FoldsLoad(v) {
		return at(s.addressOf(s.Arg(v, 0)))
	}
	return use(s.Reg(v))
}

// wordSource is source for an instruction of wordSize, which would read past a narrow integer in memory.
func (s selector) wordSource(v ir.Value) arg {
	if s.Type(v).Bits() < 32 {
		return use(s.Reg(v))
	}
	return s.source(v)
}

// ordered returns the operands of v, with a constant or a load last if they commute.
func (s selector) ordered(v ir.Value) (x, y ir.Value) {
	x, y = s.Args2(v)
	onlyFirstFolds := s.FoldsLoad(x) && !s.FoldsLoad(y) && s.Op(y) != ir.Const
	if s.Op(v).Commutes() && (s.Op(x) == ir.Const || onlyFirstFolds) {
		return y, x
	}
	return x, y
}

var aluOf = [ir.NumOps]*aluOps{ir.Add: &ADD, ir.Sub: &SUB, ir.And: &AND, ir.Or: &OR, ir.Xor: &XOR}

// alu emits dst = x op y.
func (s selector) alu(ops *aluOps, size uint8, dst, x mach.VReg, y ir.Value) *mach.Inst {
	if n, ok := s.imm(y); ok {
		return s.aluImm(ops, size, dst, x, n)
	}
	return s.emit(mach.Inst{Op: ops.reg, Size: size}, def(dst), use(x), s.wordSource(y))
}

func (s selector) aluImm(ops *aluOps, size uint8, dst, x mach.VReg, n int64) *mach.Inst {
	return s.emit(mach.Inst{Op: ops.imm, Size: size, Imm: n}, def(dst), use(x))
}

// complemented returns x if v is its complement and has no other user, and else None.
func (s selector) complemented(v ir.Value) ir.Value {
	if s.Folds(v, ir.Xor) && s.IsOnes(s.Arg(v, 1)) {
		return s.Arg(v, 0)
	}
	return ir.None
}

func (s selector) selectArithmetic(v ir.Value) {
	in, dst := s.At(v), s.Result(v)
	op, size, isNarrow := in.Op, wordSize(in.Type), in.Type.Bits() < 32
	x, y := s.ordered(v)
	// Without common bits an or is an addition, which lea can do. Narrow integers may share unknown bits.
	isSum := op == ir.Add || op == ir.PtrAdd || op == ir.Or && in.Has(ir.Disjoint) && !isNarrow
	switch {
	case isSum:
		s.selectAdd(v, x, y)
	case op == ir.And:
		s.selectAnd(v, x, y)
	case op == ir.Sub && s.IsZero(x):
		s.emit(mach.Inst{Op: NEG, Size: size}, def(dst), use(s.Reg(y)))
	case op == ir.Sub && s.foldsCarry(y):
		s.addCarry(&SBB, &ADC, size, dst, x, y)
	case op == ir.Xor && s.IsOnes(y) && !isNarrow:
		s.emit(mach.Inst{Op: NOT, Size: size}, def(dst), use(s.Reg(x)))
	case op != ir.Sub && isNarrow && s.Op(y) == ir.Const:
		n, _ := s.Uint(y)
		s.aluImm(aluOf[op], size, dst, s.Reg(x), int64(n)) // zero-extended, as isZeroExtended expects
	default:
		s.alu(aluOf[op], size, dst, s.Reg(x), y)
	}
}

// selectAdd uses lea where that does the work of several instructions.
//
//	x + 4*y + 8   =>   lea 8(x,y,4)
func (s selector) selectAdd(v, x, y ir.Value) {
	dst, size := s.Result(v), wordSize(s.Type(v))
	isScaled := s.Op(v) == ir.PtrAdd && s.At(v).Aux != 1
	mode, fits := s.withParts(addressSum{}, v, 1, foldUnshared)
	savesWork := mode.folded > 1 && !s.FoldsLoad(y)
	switch {
	case fits && (isScaled || savesWork || s.Op(x).IsOneOf(ir.Alloca, ir.Symbol)):
		s.lea(dst, size, s.realize(mode))
	case isScaled:
		s.lea(dst, size, address{base: s.Reg(x), index: s.Reg(y), scale: uint8(s.At(v).Aux)})
	case s.foldsCarry(y):
		s.addCarry(&ADC, &SBB, size, dst, x, y)
	case s.foldsCarry(x):
		s.addCarry(&ADC, &SBB, size, dst, y, x)
	default:
		s.alu(&ADD, size, dst, s.Reg(x), y).Cond = flagsUnused
	}
}

// foldsCarry reports whether v is 1 exactly if the carry flag is set by a comparison, or exactly if it is clear.
func (s selector) foldsCarry(v ir.Value) bool {
	if !s.Folds(v, ir.ZExt) || !s.Folds(s.Arg(v, 0), ir.ICmp) {
		return false
	}
	comparison := s.Arg(v, 0)
	p := s.At(comparison).Pred()
	left, right := s.Args2(comparison)
	return (p == ir.ULT || p == ir.UGE) && !s.IsZero(right) && s.Op(left) != ir.Const
}

// addCarry adds or subtracts the carry flag by plain, and its complement by opposite with -1.
//
//	x + (a < b)    =>   cmp b, a;   adc $0, x
//	x + (a >= b)   =>   cmp b, a;   sbb $-1, x
func (s selector) addCarry(plain, opposite *aluOps, size uint8, dst mach.VReg, x, bit ir.Value) {
	r, comparison := s.Reg(x), s.Arg(bit, 0)
	left, right := s.Args2(comparison)
	s.cmp(left, right, true)
	if s.At(comparison).Pred() == ir.ULT {
		s.aluImm(plain, size, dst, r, 0)
	} else {
		s.aluImm(opposite, size, dst, r, -1)
	}
}

// selectAnd prefers the instructions that keep their source or need no wide constant.
//
//	x & 255          =>   movzbl          ^x & y   =>   andn
//	x & (x - 1)      =>   blsr            x & -x   =>   blsi
//	x & ^(-1 << n)   =>   bzhi
func (s selector) selectAnd(v, x, y ir.Value) {
	dst, size := s.Result(v), wordSize(s.Type(v))
	n, constant := s.Uint(y)
	switch {
	case constant && (n == 0xFF || n == 0xFFFF || n == 0xFFFFFFFF):
		s.extend(dst, zeroExtensions[ir.Log2(bits.Len64(n)/8)], 4, s.source(x))
	case constant && n>>32 == 0: // a 32-bit instruction clears the upper half
		s.aluImm(&AND, 4, dst, s.Reg(x), int64(int32(n)))
	case !constant && s.t.has(bmi) && s.Type(v).Bits() >= 32:
		s.selectAndWithBMI(dst, size, x, y)
	default:
		s.alu(&AND, size, dst, s.Reg(x), y)
	}
}

func (s selector) selectAndWithBMI(dst mach.VReg, size uint8, x, y ir.Value) {
	for _, o := range bothOrders(x, y) {
		switch inverse := s.complemented(o.x); {
		case inverse != ir.None && s.t.has(bmi2) && s.Folds(inverse, ir.Shl) && s.IsOnes(s.Arg(inverse, 0)):
			s.emit(mach.Inst{Op: BZHI, Size: size}, def(dst), s.source(o.y), use(s.Reg(s.Arg(inverse, 1))))
		case inverse != ir.None:
			s.emit(mach.Inst{Op: ANDN, Size: size}, def(dst), use(s.Reg(inverse)), s.source(o.y))
		case s.Folds(o.x, ir.Add) && s.Arg(o.x, 0) == o.y && s.IsOnes(s.Arg(o.x, 1)):
			s.emit(mach.Inst{Op: BLSR, Size: size}, def(dst), use(s.Reg(o.y)))
		case s.Folds(o.x, ir.Sub) && s.Arg(o.x, 1) == o.y && s.IsZero(s.Arg(o.x, 0)):
			s.emit(mach.Inst{Op: BLSI, Size: size}, def(dst), use(s.Reg(o.y)))
		default:
			continue
		}
		return
	}
	s.alu(&AND, size, dst, s.Reg(x), y)
}

// selectMultiply has lea and shifts do the products that they can.
//
//	x * 40   =>   lea (x,x,4);   shl $3
func (s selector) selectMultiply(v ir.Value) {
	dst, size := s.Result(v), wordSize(s.Type(v))
	x, y := s.ordered(v)
	n, constant := s.Sint(y)
	twos := int64(bits.TrailingZeros64(uint64(n)))
	switch odd := n >> twos; {
	case constant && n > 1 && odd == 1:
		s.shiftBy(&SHL, size, dst, s.Reg(x), twos)
	case constant && isScalePlusOne(odd):
		r := s.Reg(x)
		product := address{base: r, index: r, scale: uint8(odd - 1)}
		if twos == 0 {
			s.lea(dst, size, product)
			return
		}
		unshifted := s.TempIn(gpr)
		s.lea(unshifted, size, product)
		s.shiftBy(&SHL, size, dst, unshifted, twos)
	case constant && n == -1:
		s.emit(mach.Inst{Op: NEG, Size: size}, def(dst), use(s.Reg(x)))
	case constant && fitsInt32(n):
		s.emit(mach.Inst{Op: IMULI, Size: size, Imm: n}, def(dst), s.wordSource(x))
	default:
		s.emit(mach.Inst{Op: IMUL, Size: size}, def(dst), use(s.Reg(x)), s.wordSource(y))
	}
}

// wideMultiply leaves the halves of x*y in low and high.
func (s selector) wideMultiply(op mach.Opcode, low, high mach.VReg, x, y ir.Value) {
	in := mach.Inst{Op: op, Size: wordSize(s.Type(x))}
	s.emit(in, s.source(y), useIn(s.Reg(x), rax), defIn(low, rax), defIn(high, rdx))
}

func (s selector) selectMultiplyHigh(v ir.Value) {
	x, y := s.ordered(v)
	if s.Op(y) == ir.Const { // it can be made in the fixed register, which saves a copy
		x, y = y, x
	}
	switch low := s.lowHalfOf(v); {
	case s.Op(v) == ir.SMulHi:
		s.wideMultiply(IMUL1, low, s.Result(v), x, y)
	case s.t.has(bmi2):
		s.emit(mach.Inst{Op: MULX, Size: 8}, def(s.Result(v)), def(low), s.source(y), useIn(s.Reg(x), rdx))
	default:
		s.wideMultiply(MUL1, low, s.Result(v), x, y)
	}
}

// lowHalfOf returns the register for the low half of a product whose high half is v. If the instruction before computes
// that, it need not.
func (s selector) lowHalfOf(v ir.Value) mach.VReg {
	before := s.BeforeRoot()
	if s.Op(before) != ir.Mul || !s.IsNeeded(before) || !slices.Equal(s.Args(before), s.Args(v)) {
		return s.TempIn(gpr)
	}
	s.Covered(before)
	return s.Result(before)
}

// selectDivide extends the dividend into %rdx:%rax, where the remainder and the quotient then are.
func (s selector) selectDivide(v ir.Value) {
	op, size := s.Op(v), wordSize(s.Type(v))
	low, high, divide := s.Reg(s.Arg(v, 0)), s.TempIn(gpr), DIV
	divisor := s.source(s.Arg(v, 1))
	if op == ir.SDiv || op == ir.SRem {
		divide = IDIV
		s.Emit(mach.Inst{Op: either(size == 8, CQTO, CLTD), Size: size}, high.Def().In(rdx), low.Use().In(rax))
	} else {
		s.moveImm(high, 0)
		s.Out.VRegs[high].Remat = s.Last()
	}
	quotient, remainder := s.Result(v), s.TempIn(gpr)
	if op == ir.URem || op == ir.SRem {
		quotient, remainder = remainder, quotient
	}
	in := mach.Inst{Op: divide, Size: size}
	s.emit(in, divisor, useIn(low, rax), useIn(high, rdx), defIn(quotient, rax), defIn(remainder, rdx))
}

func (s selector) selectUnary(v ir.Value) {
	x, dst, size := s.Arg(v, 0), s.Result(v), wordSize(s.Type(v))
	unary := func(op mach.Opcode, dst mach.VReg) { s.emit(mach.Inst{Op: op, Size: size}, def(dst), s.source(x)) }
	switch op := s.Op(v); {
	case op == ir.CtPop:
		unary(POPCNT, dst)
	case op == ir.Cttz:
		unary(either(s.t.has(bmi), TZCNT, BSF), dst)
	case op == ir.Ctlz && s.t.has(lzcnt):
		unary(LZCNT, dst)
	case op == ir.Ctlz: // 63 - n is 63 ^ n, for the number n of the highest bit
		highest := s.TempIn(gpr)
		unary(BSR, highest)
		s.aluImm(&XOR, 4, dst, highest, 8*int64(size)-1)
	case op == ir.BSwap && s.t.has(movbe) && s.FoldsLoad(x):
		unary(MOVBE, dst)
	case op == ir.BSwap:
		s.emit(mach.Inst{Op: BSWAP, Size: size}, def(dst), use(s.Reg(x)))
	case op == ir.Abs:
		r, negated := s.Reg(x), s.TempIn(gpr)
		s.emit(mach.Inst{Op: NEG, Size: size}, def(negated), use(r))
		s.emit(mach.Inst{Op: CMOV, Size: size, Cond: condS}, def(dst), use(negated), use(r))
	}
}
