package x86

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// wordSize returns the size at which an integer is computed. Narrow ones use 32 bits, which spares a prefix and a merge.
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

// wordSource is source for an instruction of wordSize.
func (s selector) wordSource(v ir.Value) arg {
	if s.Type(v).Bits() < 32 {
		return use(s.Reg(v))
	}
	return s.source(v)
}

// ordered returns the operands of v, with a constant or a load last if they commute.
func (s selector) ordered(v ir.Value) (x, y ir.Value) {
	x, y = s.Args2(v)
	if s.Op(v).Commutes() && (s.Op(x) == ir.Const || s.Op(y) != ir.Const && s.FoldsLoad(x) && !s.FoldsLoad(y)) {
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
	op, size := in.Op, wordSize(in.Type)
	x, y := s.ordered(v)
	if op == ir.Or && in.Has(ir.Disjoint) && in.Type.Bits() >= 32 {
		op = ir.Add
	}
	n, constant := s.Uint(y)
	switch {
	case op == ir.Add || op == ir.PtrAdd:
		s.selectAdd(v, x, y)
	case op == ir.Sub && s.IsZero(x):
		s.emit(mach.Inst{Op: NEG, Size: size}, def(dst), use(s.Reg(y)))
	case op == ir.Sub && s.foldsCarry(y):
		s.addCarry(&SBB, &ADC, size, dst, x, y)
	case op == ir.Xor && s.IsOnes(y) && in.Type.Bits() >= 32:
		s.emit(mach.Inst{Op: NOT, Size: size}, def(dst), use(s.Reg(x)))
	case op == ir.And && s.selectMask(v, x, y):
	case op != ir.Sub && constant && in.Type.Bits() < 32:
		s.aluImm(aluOf[op], size, dst, s.Reg(x), int64(n)) // zero-extended, as isZeroExtended expects
	default:
		s.alu(aluOf[op], size, dst, s.Reg(x), y)
	}
}

func (s selector) selectAdd(v, x, y ir.Value) {
	dst, size := s.Result(v), wordSize(s.Type(v))
	scaled := s.Op(v) == ir.PtrAdd && s.At(v).Aux != 1
	var m sum
	if s.addParts(&m, v, 1, true) && (scaled || m.folded > 1 && !s.FoldsLoad(y) || s.isAddress(x)) {
		s.lea(dst, size, s.realize(m))
		return
	}
	switch {
	case scaled:
		s.lea(dst, size, address{base: s.Reg(x), index: s.Reg(y), scale: uint8(s.At(v).Aux)})
	case s.foldsCarry(y):
		s.addCarry(&ADC, &SBB, size, dst, x, y)
	case s.foldsCarry(x):
		s.addCarry(&ADC, &SBB, size, dst, y, x)
	default:
		s.alu(&ADD, size, dst, s.Reg(x), y).Cond = flagsUnused
	}
}

func (s selector) isAddress(v ir.Value) bool { return s.Op(v) == ir.Alloca || s.Op(v) == ir.Symbol }

// foldsCarry reports whether v is 1 exactly if the carry flag is set by a comparison, or exactly if it is clear.
func (s selector) foldsCarry(v ir.Value) bool {
	if !s.Folds(v, ir.ZExt) || !s.Folds(s.Arg(v, 0), ir.ICmp) {
		return false
	}
	p, y := s.At(s.Arg(v, 0)).Pred(), s.Arg(s.Arg(v, 0), 1)
	return (p == ir.ULT || p == ir.UGE) && !s.IsZero(y) && s.Op(s.Arg(s.Arg(v, 0), 0)) != ir.Const
}

// addCarry adds or subtracts the carry flag by plain, and its complement by opposite with -1.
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

// selectMask selects the forms of And that have a better instruction, and reports whether v is one.
func (s selector) selectMask(v, x, y ir.Value) bool {
	dst, size := s.Result(v), wordSize(s.Type(v))
	switch n, constant := s.Uint(y); {
	case constant && (n == 0xFF || n == 0xFFFF || n == 0xFFFFFFFF):
		s.extend(dst, zeroExtensions[ir.Log2(bits.Len64(n)/8)], 4, s.source(x))
		return true
	case constant && n>>32 == 0:
		s.aluImm(&AND, 4, dst, s.Reg(x), int64(int32(n)))
		return true
	case constant || !s.t.has(bmi) || s.Type(v).Bits() < 32:
		return false
	}
	for range 2 {
		if inverse := s.complemented(x); inverse != ir.None {
			if one := inverse; s.t.has(bmi2) && s.Folds(one, ir.Shl) && s.IsOnes(s.Arg(one, 0)) {
				s.emit(mach.Inst{Op: BZHI, Size: size}, def(dst), s.source(y), use(s.Reg(s.Arg(one, 1))))
			} else {
				s.emit(mach.Inst{Op: ANDN, Size: size}, def(dst), use(s.Reg(inverse)), s.source(y))
			}
			return true
		}
		if s.Folds(x, ir.Add) && s.Arg(x, 0) == y && s.IsOnes(s.Arg(x, 1)) {
			s.emit(mach.Inst{Op: BLSR, Size: size}, def(dst), use(s.Reg(y)))
			return true
		}
		if s.Folds(x, ir.Sub) && s.Arg(x, 1) == y && s.IsZero(s.Arg(x, 0)) {
			s.emit(mach.Inst{Op: BLSI, Size: size}, def(dst), use(s.Reg(y)))
			return true
		}
		x, y = y, x
	}
	return false
}

func (s selector) selectMultiply(v ir.Value) {
	dst, size := s.Result(v), wordSize(s.Type(v))
	x, y := s.ordered(v)
	n, constant := s.Sint(y)
	twos := int64(bits.TrailingZeros64(uint64(n)))
	switch odd := n >> (twos & 63); {
	case constant && n > 1 && odd == 1:
		s.shiftBy(&SHL, size, dst, s.Reg(x), twos)
	case constant && (odd == 3 || odd == 5 || odd == 9):
		r, product := s.Reg(x), dst
		if twos > 0 {
			product = s.TempIn(gpr)
		}
		if s.lea(product, size, address{base: r, index: r, scale: uint8(odd - 1)}); twos > 0 {
			s.shiftBy(&SHL, size, dst, product, twos)
		}
	case constant && n == -1:
		s.emit(mach.Inst{Op: NEG, Size: size}, def(dst), use(s.Reg(x)))
	case constant && fitsInt32(n):
		s.emit(mach.Inst{Op: IMULI, Size: size, Imm: n}, def(dst), s.wordSource(x))
	default:
		s.emit(mach.Inst{Op: IMUL, Size: size}, def(dst), use(s.Reg(x)), s.wordSource(y))
	}
}

// wideMultiply leaves the high half of x*y in high.
func (s selector) wideMultiply(op mach.Opcode, high mach.VReg, x, y ir.Value) {
	s.emit(mach.Inst{Op: op, Size: wordSize(s.Type(x))}, s.source(y),
		operand(s.Reg(x).Use().In(rax)), operand(s.TempIn(gpr).Def().In(rax)), operand(high.Def().In(rdx)))
}

func (s selector) selectMultiplyHigh(v ir.Value) {
	x, y := s.ordered(v)
	if s.Op(y) == ir.Const {
		x, y = y, x
	}
	switch {
	case s.Op(v) == ir.SMulHi:
		s.wideMultiply(IMUL1, s.Result(v), x, y)
	case s.t.has(bmi2):
		s.emit(mach.Inst{Op: MULX, Size: 8}, def(s.Result(v)), def(s.TempIn(gpr)), s.source(y), operand(s.Reg(x).Use().In(rdx)))
	default:
		s.wideMultiply(MUL1, s.Result(v), x, y)
	}
}

func (s selector) selectDivide(v ir.Value) {
	op, size := s.Op(v), wordSize(s.Type(v))
	low, high, divide := s.Reg(s.Arg(v, 0)), s.TempIn(gpr), DIV
	divisor := s.source(s.Arg(v, 1))
	if op == ir.SDiv || op == ir.SRem {
		divide = IDIV
		s.Emit(mach.Inst{Op: [...]mach.Opcode{CLTD, CQTO}[size/8], Size: size}, high.Def().In(rdx), low.Use().In(rax))
	} else {
		s.moveImm(high, 0)
		s.Out.VRegs[high].Remat = s.Last()
	}
	quotient, remainder := s.Result(v), s.TempIn(gpr)
	if op == ir.URem || op == ir.SRem {
		quotient, remainder = remainder, quotient
	}
	s.emit(mach.Inst{Op: divide, Size: size}, divisor, operand(low.Use().In(rax)), operand(high.Use().In(rdx)),
		operand(quotient.Def().In(rax)), operand(remainder.Def().In(rdx)))
}

func (s selector) shiftBy(ops *shiftOps, size uint8, dst, x mach.VReg, n int64) {
	if ops == &SHL && n == 1 {
		s.lea(dst, size, address{base: x, index: x, scale: 1})
		return
	}
	s.emit(mach.Inst{Op: ops.imm, Size: size, Imm: n}, def(dst), use(x))
}

// shiftCount returns a register with the count of a shift of a size, which looks at its low five or six bits only.
func (s selector) shiftCount(count ir.Value, size uint8) mach.VReg {
	used := 8*uint64(size) - 1
	for s.Op(count) == ir.And || s.Op(count) == ir.ZExt || s.Op(count) == ir.Trunc {
		if s.Op(count) == ir.And {
			if mask, ok := s.Uint(s.Arg(count, 1)); !ok || mask&used != used {
				break
			}
		}
		if !s.IsNear(count) || s.Type(s.Arg(count, 0)) == ir.I1 {
			break
		}
		count = s.Arg(count, 0)
	}
	return s.Reg(count)
}

func (s selector) selectShift(v ir.Value) {
	x, count := s.Args2(v)
	dst, size := s.Result(v), wordSize(s.Type(v))
	narrow := s.Type(v).Bits() < 32
	var value mach.VReg
	ops, free := &SHL, SHLX
	switch s.Op(v) {
	case ir.LShr:
		if ops, free = &SHR, SHRX; narrow {
			value = s.zeroExtended(x)
		}
	case ir.AShr:
		if ops, free = &SAR, SARX; narrow {
			value = s.signExtended(x, 4)
		}
	}
	n, constant := s.Uint(count)
	if value == 0 && !constant && s.t.has(bmi2) {
		s.emit(mach.Inst{Op: free, Size: size}, def(dst), s.wordSource(x), use(s.shiftCount(count, size)))
		return
	}
	if value == 0 {
		value = s.Reg(x)
	}
	switch {
	case constant:
		s.shiftBy(ops, size, dst, value, int64(n&63))
	case s.t.has(bmi2):
		s.emit(mach.Inst{Op: free, Size: size}, def(dst), use(value), use(s.shiftCount(count, size)))
	default:
		s.emit(mach.Inst{Op: ops.cl, Size: size}, def(dst), use(value), operand(s.shiftCount(count, size).Use().In(rcx)))
	}
}

func (s selector) selectFunnel(v ir.Value) {
	high, low, count := s.Args3(v)
	dst, size := s.Result(v), uint8(s.Type(v).Bytes())
	width, left := 8*uint64(size), s.Op(v) == ir.FShl
	n, constant := s.Uint(count)
	if n %= width; !left {
		n = (width - n) % width
	}
	inCL := func() arg { return operand(s.shiftCount(count, max(4, size)).Use().In(rcx)) }
	switch {
	case high == low && constant && size >= 4 && s.t.has(bmi2):
		s.emit(mach.Inst{Op: RORX, Size: size, Imm: int64((width - n) % width)}, def(dst), use(s.Reg(high)))
	case high == low && constant:
		s.shiftBy(&ROL, size, dst, s.Reg(high), int64(n))
	case high == low && left:
		s.emit(mach.Inst{Op: ROL.cl, Size: size}, def(dst), use(s.Reg(high)), inCL())
	case high == low:
		s.emit(mach.Inst{Op: ROR.cl, Size: size}, def(dst), use(s.Reg(high)), inCL())
	case constant && n != 0:
		s.emit(mach.Inst{Op: SHLDI, Size: size, Imm: int64(n)}, def(dst), use(s.Reg(high)), use(s.Reg(low)))
	case left:
		s.emit(mach.Inst{Op: SHLD, Size: size}, def(dst), use(s.Reg(high)), use(s.Reg(low)), inCL())
	default:
		s.emit(mach.Inst{Op: SHRD, Size: size}, def(dst), use(s.Reg(low)), use(s.Reg(high)), inCL())
	}
}

func (s selector) selectUnary(v ir.Value) {
	x, dst, size := s.Arg(v, 0), s.Result(v), wordSize(s.Type(v))
	unary := func(op mach.Opcode, dst mach.VReg) { s.emit(mach.Inst{Op: op, Size: size}, def(dst), s.source(x)) }
	switch op := s.Op(v); {
	case op == ir.CtPop:
		unary(POPCNT, dst)
	case op == ir.Cttz && s.t.has(bmi):
		unary(TZCNT, dst)
	case op == ir.Cttz:
		unary(BSF, dst)
	case op == ir.Ctlz && s.t.has(lzcnt):
		unary(LZCNT, dst)
	case op == ir.Ctlz:
		highest := s.TempIn(gpr)
		unary(BSR, highest)
		s.aluImm(&XOR, 4, dst, highest, 8*int64(size)-1)
	case op == ir.BSwap && s.t.has(movbe) && s.FoldsLoad(x):
		unary(MOVBE, dst)
	case op == ir.BSwap:
		s.emit(mach.Inst{Op: BSWAP, Size: size}, def(dst), use(s.Reg(x)))
	default:
		r, negated := s.Reg(x), s.TempIn(gpr)
		s.emit(mach.Inst{Op: NEG, Size: size}, def(negated), use(r))
		s.emit(mach.Inst{Op: CMOV, Size: size, Cond: condS}, def(dst), use(negated), use(r))
	}
}
