package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
)

var shiftKinds = [...]uint16{ir.Shl: lsl, ir.LShr: lsr, ir.AShr: asr}

// adder is the forms of an addition, a subtraction or a comparison.
type adder struct{ shifted, extended, immediate, negated mach.Opcode }

var (
	adding      = adder{ADD, ADDE, ADDI, SUBI}
	subtracting = adder{SUB, SUBE, SUBI, ADDI}
	weighing    = adder{CMP, CMPE, CMPI, CMNI}
)

func isImm12(n int64) bool { return n >= 0 && (n < 1<<12 || n < 1<<24 && n%(1<<12) == 0) }

// extensionOf returns what v extends and how, if a user may do that instead.
func (s selector) extensionOf(v ir.Value) (x ir.Value, kind uint16, ok bool) {
	op := s.Op(v)
	if op != ir.ZExt && op != ir.SExt || !s.IsNear(v) {
		return ir.None, 0, false
	}
	x = s.Arg(v, 0)
	free := op == ir.ZExt && s.isZeroExtended(x) || op == ir.SExt && s.FoldsLoad(x)
	return x, uint16(ir.Log2(s.Type(x).Bytes())) | uint16(bit(op == ir.SExt, 2)), s.Type(x) != ir.I1 && !free
}

// last returns the form of an adder that takes y<<shift last, and the register that is left of that, if one is.
func (s selector) last(forms adder, y ir.Value, shift int64) (mach.Inst, []mach.Operand) {
	in := mach.Inst{Op: forms.shifted, Size: wordSize(s.Type(y)), Imm: shift}
	if n, ok := s.Sint(y); ok && shift == 0 && (isImm12(n) || isImm12(-n)) {
		if in.Op, in.Imm = forms.immediate, n; n < 0 {
			in.Op, in.Imm = forms.negated, -n
		}
		return in, nil
	}
	if x, n, ok := s.ConstantShift(y); ok && shift == 0 {
		in.Form, in.Imm, y = shiftKinds[s.Op(y)]<<kindShift, n, x
	}
	if x, kind, ok := s.extensionOf(y); ok && in.Form == 0 && in.Imm <= 4 {
		in.Op, in.Form, y = forms.extended, kind<<kindShift, x
	}
	return in, []mach.Operand{s.Use(y)}
}

// isCompound reports whether the last operand of an instruction could do the work of v.
func (s selector) isCompound(v ir.Value) bool {
	_, _, shifts := s.ConstantShift(v)
	_, _, extends := s.extensionOf(v)
	return shifts || extends || s.Op(v) == ir.Const
}

func (s selector) selectSum(v ir.Value) {
	op, dst, forms := s.Op(v), s.Result(v), adding
	x, y := s.Args2(v)
	var shift int64
	if op == ir.PtrAdd {
		shift = int64(ir.Log2(s.At(v).Aux))
	}
	if op == ir.Sub {
		forms = subtracting
	} else if shift == 0 && !s.isCompound(y) && (s.isCompound(x) || s.isProduct(x)) {
		x, y = y, x
	}
	switch n, constant := s.Sint(y); {
	case shift == 0 && s.isProduct(y):
		s.multiply(dst, y, s.source(x), op == ir.Sub)
	case s.Op(x) == ir.Alloca && constant && op != ir.Sub && isImm12(n):
		s.Add(mach.Inst{Op: ADDRESS, Ref: s.slot(x), Disp: int32(n)}, dst.Def())
	case s.IsZero(x) && op == ir.Sub:
		s.Put(SUB, wordSize(s.Type(v)), 0, dst, zr.Use(), s.Use(y))
	default:
		in, rest := s.last(forms, y, shift)
		s.Add(in, append([]mach.Operand{dst.Def(), s.Use(x)}, rest...)...)
	}
}

// isProduct reports whether v is a multiplication that its one user can do.
func (s selector) isProduct(v ir.Value) bool {
	if !s.Folds(v, ir.Mul) {
		return false
	}
	n, constant := s.Sint(s.Arg(v, 1))
	return !constant || !ir.IsPow2(n) && !ir.IsPow2(n-1)
}

func (s selector) selectMultiply(v ir.Value) {
	x, size := s.Arg(v, 0), wordSize(s.Type(v))
	switch n, _ := s.Sint(s.Arg(v, 1)); {
	case s.countsLanes(v):
	case ir.IsPow2(n) && n > 1:
		s.Put(LSLI, size, int64(ir.Log2(n)), s.Result(v), s.Use(x))
	case ir.IsPow2(n - 1):
		s.Put(ADD, size, int64(ir.Log2(n-1)), s.Result(v), s.Use(x), s.Use(x))
	default:
		s.multiply(s.Result(v), v, zr.Use(), false)
	}
}

func (s selector) multiply(dst mach.VReg, product ir.Value, addend mach.Operand, subtracts bool) {
	op, size := MADD, wordSize(s.Type(product))
	x, y := s.Args2(product)
	if subtracts {
		op = MSUB
	} else if a, kind, ok := s.extensionOf(x); ok && (kind == sxtw || kind == uxtw) {
		n, constant := s.Sint(y)
		if b, other, ok := s.extensionOf(y); ok && other == kind {
			x, y = a, b
		} else if constant && (kind == sxtw && n == int64(int32(n)) || kind == uxtw && n == int64(uint32(n))) {
			x = a
		}
		if x == a {
			op = [...]mach.Opcode{UMADDL, SMADDL}[kind/sxtw]
		}
	}
	s.Put(op, size, 0, dst, s.Use(x), s.Use(y), addend)
}

var logicRows = [...]struct{ plain, inverted, immediate mach.Opcode }{ir.And: {AND, BIC, ANDI}, ir.Or: {ORR, ORN, ORRI}, ir.Xor: {EOR, EON, EORI}}

func (s selector) selectLogic(v ir.Value) {
	t, dst, rows := s.Type(v), s.Result(v), logicRows[s.Op(v)]
	x, y := s.Args2(v)
	size := wordSize(t)
	var first mach.Operand
	n, constant := s.Uint(y)
	_, isBitmask := bitmask(n, size)
	switch {
	case s.Op(v) == ir.And && ir.IsPow2(n+1) && n > 0 && s.extractsField(dst, x, ir.Log2(n+1)):
		return
	case constant && isBitmask:
		s.Put(rows.immediate, size, int64(n), dst, s.Use(x))
		return
	case s.Op(v) == ir.Xor && s.IsOnes(y) && isWord(t):
		rows.plain, first, y = ORN, zr.Use(), x
	default:
		if s.Inverted(x) != ir.None || s.isCompound(x) && !s.isCompound(y) && s.Inverted(y) == ir.None {
			x, y = y, x
		}
		if first = s.Use(x); s.Inverted(y) != ir.None && isWord(t) {
			rows.plain, y = rows.inverted, s.Inverted(y)
		}
	}
	in := mach.Inst{Op: rows.plain, Size: size}
	if from, n, ok := s.ConstantShift(y); ok {
		in.Form, in.Imm, y = shiftKinds[s.Op(y)]<<kindShift, n, from
	}
	s.Add(in, dst.Def(), first, s.Use(y))
}

// extractsField emits the low bits of v if v is a shift to the right, and reports whether it did.
func (s selector) extractsField(dst mach.VReg, v ir.Value, width int) bool {
	x, n, ok := s.ConstantShift(v)
	if ok = ok && s.Op(v) != ir.Shl && int(n)+width <= s.Type(v).Bits(); ok {
		s.field(UBFX, wordSize(s.Type(v)), dst, x, n, width)
	}
	return ok
}

func (s selector) field(op mach.Opcode, size uint8, dst mach.VReg, x ir.Value, low int64, width int) mach.VReg {
	s.Add(mach.Inst{Op: op, Size: size, Imm: low, Scale: uint8(width)}, dst.Def(), s.Use(x))
	return dst
}

var shiftForms = [...]struct{ byRegister, byImmediate, narrow mach.Opcode }{ir.Shl: {LSL, LSLI, 0}, ir.LShr: {LSR, LSRI, UBFX}, ir.AShr: {ASR, ASRI, SBFX}}

func (s selector) selectShift(v ir.Value) {
	op, t, dst := s.Op(v), s.Type(v), s.Result(v)
	x, y := s.Args2(v)
	size, forms := wordSize(t), shiftForms[op]
	count, constant := s.Uint(y)
	n := int64(count % uint64(t.Bits()))
	whole, offset, isField := s.ShiftedField(v)
	switch narrow, kind, extends := s.extensionOf(x); {
	case !constant && op == ir.Shl:
		s.Put(LSL, size, 0, dst, s.Use(x), s.Use(s.shiftCount(y, size)))
	case !constant:
		s.Put(forms.byRegister, size, 0, dst, s.widened(x, op == ir.AShr).Use(), s.Use(s.shiftCount(y, size)))
	case s.countsLanes(v):
	case isField:
		s.field(forms.narrow, size, dst, whole, offset, t.Bits()-int(n))
	case op == ir.Shl && extends && n > 0:
		s.field([...]mach.Opcode{UBFIZ, SBFIZ}[kind/sxtb], size, dst, narrow, n, min(s.Type(narrow).Bits(), t.Bits()-int(n)))
	case op != ir.Shl && !isWord(t):
		s.field(forms.narrow, size, dst, x, n, t.Bits()-int(n))
	default:
		s.Put(forms.byImmediate, size, n, dst, s.Use(x))
	}
}

// shiftCount looks through what the instruction does anyway, which reads only the low bits of a count.
func (s selector) shiftCount(v ir.Value, size uint8) ir.Value {
	for s.IsNear(v) {
		used := 8*uint64(size) - 1
		if op := s.Op(v); op == ir.And {
			if n, _ := s.Uint(s.Arg(v, 1)); n&used != used {
				break
			}
		} else if op != ir.ZExt || s.Type(s.Arg(v, 0)) == ir.I1 {
			break
		}
		v = s.Arg(v, 0)
	}
	return v
}

func (s selector) selectFunnel(v ir.Value) {
	high, low, count := s.Args3(v)
	size, left := wordSize(s.Type(v)), s.Op(v) == ir.FShl
	if n, constant := s.Uint(count); constant {
		if n %= 8 * uint64(size); left && n == 0 {
			low = high
		} else if left {
			n = 8*uint64(size) - n
		}
		s.Put(EXTR, size, int64(n), s.Result(v), s.Use(high), s.Use(low))
		return
	}
	by := s.Reg(count)
	if left {
		by = s.Put(SUB, size, 0, s.word(), zr.Use(), by.Use())
	}
	s.Put(ROR, size, 0, s.Result(v), s.Use(high), by.Use())
}

var plainRows = [...]mach.Opcode{ir.SMulHi: SMULH, ir.UMulHi: UMULH, ir.UDiv: UDIV, ir.SDiv: SDIV, ir.Ctlz: CLZ, ir.BitReverse: RBIT}

func (s selector) selectPlain(v ir.Value) {
	size, dst, x := wordSize(s.Type(v)), s.Result(v), s.Arg(v, 0)
	switch op := s.Op(v); op {
	case ir.Cttz:
		s.Put(CLZ, size, 0, dst, s.Put(RBIT, size, 0, s.word(), s.Use(x)).Use())
	case ir.BSwap:
		s.Put([...]mach.Opcode{REVW, REVX}[size/8], size, 0, dst, s.Use(x))
	case ir.Abs:
		r := s.Use(x)
		s.Add(mach.Inst{Op: CMPI, Size: size}, r)
		s.choose(CSNEG, size, fixed.PL, dst, r, r)
	default:
		s.AddOn(mach.Inst{Op: plainRows[op], Size: size}, dst, s.Args(v)...)
	}
}

func (s selector) isZeroExtended(v ir.Value) bool {
	return s.IsZeroExtended(v, 64, func(v ir.Value, _ int) bool {
		op := s.Op(v)
		return isComparison(s.Func, v) || op.IsOneOf(ir.ExtractLane, ir.FShl, ir.FShr) ||
			op.IsOneOf(ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP, ir.FPToUISat, ir.FPToSISat)
	})
}

// zeroExtended returns a register whose 64 bits are the integer v, zero-extended.
func (s selector) zeroExtended(v ir.Value) mach.VReg {
	switch t := s.Type(v); {
	case s.isZeroExtended(v):
		return s.Reg(v)
	case t == ir.I32:
		return s.Put(MOV, 4, 0, s.word(), s.Use(v))
	default:
		return s.Put(ANDI, 4, int64(ir.LowBits(t.Bits())), s.word(), s.Use(v))
	}
}

// signExtended returns a register whose low bytes, 4 or 8, are the integer v, sign-extended.
func (s selector) signExtended(v ir.Value, size uint8) mach.VReg {
	t, dst := s.Type(v), s.word()
	switch n, constant := s.Sint(v); {
	case constant:
		s.moveImm(dst, n&int64(ir.LowBits(8*int(size))))
	case s.FoldsLoad(v) && t != ir.I1 && s.isOnlyReader(v):
		s.access(mach.Inst{Op: [...]mach.Opcode{LDRSW, LDRS}[size/8], Size: laneSize(t)}, dst.Def(), s.addressOf(s.Arg(v, 0), laneSize(t)))
	case size == 8 && s.Folds(v, ir.ExtractLane):
		s.Put(SMOV, laneSize(t), s.laneOf(v), dst, s.Use(s.Arg(v, 0)))
	default:
		s.field(SBFX, size, dst, v, 0, t.Bits())
	}
	return dst
}

// isOnlyReader reports whether Root itself uses v, and not a comparison that other users repeat.
func (s selector) isOnlyReader(v ir.Value) bool { return slices.Contains(s.Args(s.Root), v) }

// widened returns a register in which the integer v fills at least 32 bits.
func (s selector) widened(v ir.Value, signed bool) mach.VReg {
	switch {
	case isWord(s.Type(v)):
		return s.Reg(v)
	case signed:
		return s.signExtended(v, 4)
	}
	return s.zeroExtended(v)
}
