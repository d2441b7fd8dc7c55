package nvptx

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

// selector emits the code of one function.
type selector struct{ *mach.Selection }

func typed(op mach.Opcode, k kind) mach.Inst { return mach.Inst{Op: op, Size: uint8(k)} }

// operand returns v as a literal of in, if it can be one, or else in a register.
func (s selector) operand(in *mach.Inst, v ir.Value) mach.Operand {
	if t := s.Type(v); s.Op(v) == ir.Const && t != ir.I1 && kind(in.Size) != f16 {
		switch n := ir.SignExtend(s.At(v).Aux, t.Bits()); {
		case n > math.MinInt16 && n <= math.MaxInt16:
			return literal(int16(n))
		case in.Imm == 0 || in.Imm == n:
			in.Imm = n
			return mach.Operand{Role: mach.Literal, Reg: inImm}
		}
	}
	return s.Reg(v).Use()
}

// compute emits an instruction on some values.
func (s selector) compute(in mach.Inst, dst mach.VReg, args ...ir.Value) mach.VReg {
	operands := []mach.Operand{dst.Def()}
	for _, arg := range args {
		operands = append(operands, s.operand(&in, arg))
	}
	s.Emit(in, operands...)
	return dst
}

func (s selector) convert(op mach.Opcode, to, from kind, dst, src mach.VReg) mach.VReg {
	s.Emit(mach.Inst{Op: op, Size: uint8(to), Scale: uint8(from)}, dst.Def(), src.Use())
	return dst
}

// direct lists the operations that are one instruction on the same operands, with the family of its integer kind.
var direct = [ir.NumOps]struct {
	op     mach.Opcode
	family kind
}{
	ir.Add: {add, s8}, ir.Sub: {sub, s8}, ir.Mul: {mulLo, s8}, ir.UDiv: {div, u8}, ir.SDiv: {div, s8}, ir.URem: {rem, u8}, ir.SRem: {rem, s8},
	ir.And: {and, b8}, ir.Or: {or, b8}, ir.Xor: {xor, b8}, ir.SMin: {minimum, s8}, ir.SMax: {maximum, s8}, ir.UMin: {minimum, u8}, ir.UMax: {maximum, u8},
	ir.SMulHi: {mulHi, s8}, ir.UMulHi: {mulHi, u8}, ir.Abs: {abs, s8}, ir.BitReverse: {brev, b8},
	ir.Shl: {shl, b8}, ir.LShr: {shr, u8}, ir.AShr: {shr, s8}, ir.CtPop: {popc, b8}, ir.Ctlz: {clz, b8},
	ir.FAdd: {op: addRN}, ir.FSub: {op: subRN}, ir.FMul: {op: mulRN}, ir.FDiv: {op: divRN}, ir.Sqrt: {op: sqrtRN}, ir.FNeg: {op: neg}, ir.FAbs: {op: abs},
	ir.MinNum: {op: minimum}, ir.MaxNum: {op: maximum}, ir.MinimumNum: {op: minimum}, ir.MaximumNum: {op: maximum},
	ir.Minimum: {op: minNaN}, ir.Maximum: {op: maxNaN},
	ir.Floor: {op: cvtRMI}, ir.Ceil: {op: cvtRPI}, ir.FTrunc: {op: cvtRZI}, ir.RoundEven: {op: cvtRNI}, ir.Rint: {op: cvtRNI},
}

// Select emits the code of v.
func (t *Target) Select(selection *mach.Selection, v ir.Value) {
	s := selector{selection}
	switch op := s.Op(v); {
	case op.IsAccess() || gpu.Is(s.Func, v, gpu.WideLoad) || gpu.Is(s.Func, v, gpu.WideStore):
		s.access(v)
	case op == ir.Machine:
		s.readParamWord(v)
	case op.IsCast():
		s.cast(v)
	case op.IsFloatArithmetic() && op != ir.Math:
		s.float(v)
	case op.IsLanewise():
		s.integer(v)
	default:
		s.control(v)
	}
}

func (s selector) control(v ir.Value) {
	switch s.Op(v) {
	case ir.Call:
		if op, ok := intrinsicOf(s.Func, v); ok {
			s.intrinsic(op, v)
		} else {
			s.call(v)
		}
	case ir.Ret:
		s.leave(v)
	case ir.CondBr:
		s.Emit(mach.Inst{Op: bra, Traits: mach.Branches}, s.Reg(s.Arg(v, 0)).Use())
	case ir.Fence:
		s.fence(s.At(v).Access())
	case ir.Trap, ir.Unreachable: // without an end, the compiler of PTX would see a path into the next block
		s.Emit(mach.Inst{Op: trap})
	case ir.DebugTrap:
		s.Emit(mach.Inst{Op: brkpt})
	}
}

func (s selector) integer(v ir.Value) {
	op, t, args, dst := s.Op(v), s.Type(v), s.Args(v), s.Result(v)
	x, y := args[0], args[len(args)-1]
	in := typed(direct[op].op, kindOf(direct[op].family, t))
	switch {
	case op == ir.ICmp || op == ir.FCmp:
		family, p := u8, s.At(v).Pred()
		if p.IsSigned() {
			family = s8
		}
		s.compute(mach.Inst{Op: setp, Size: uint8(kindOf(family, s.Type(x))), Cond: uint8(p)}, dst, x, y)
	case op == ir.Select:
		s.compute(typed(selp, bitsOf(t)), dst, args[1], y, x)
	case op == ir.PtrAdd:
		s.offset(dst, x, y, s.At(v).Aux)
	case op == ir.Add && s.Folds(x, ir.Mul):
		s.multiply(dst, s.Arg(x, 0), s.Arg(x, 1), y)
	case op == ir.Add && s.Folds(y, ir.Mul):
		s.multiply(dst, s.Arg(y, 0), s.Arg(y, 1), x)
	case op == ir.Mul:
		s.multiply(dst, x, y, ir.None)
	case op == ir.Sub && s.IsZero(x):
		s.compute(typed(neg, kindOf(s8, t)), dst, y)
	case op == ir.Xor && s.IsOnes(y):
		s.compute(typed(not, bitsOf(t)), dst, x)
	case op == ir.Shl || op == ir.LShr || op == ir.AShr:
		n, constant := s.Uint(y)
		value, count := s.operand(&in, x), literal(int16(min(n, 64)))
		if !constant {
			count = s.word(y, u8).Use()
		}
		s.Emit(in, dst.Def(), value, count)
	case op == ir.FShl:
		s.compute(typed(shfLeft, b32), dst, args[1], x, y)
	case op == ir.FShr:
		s.compute(typed(shfRight, b32), dst, args[1], x, y)
	case op == ir.BSwap:
		s.Emit(typed(prmt, b32), dst.Def(), s.Reg(x).Use(), literal(0), literal(0x0123))
	case (op == ir.CtPop || op == ir.Ctlz) && t == ir.I64:
		s.convert(cvt, u64, u32, dst, s.compute(in, s.TempIn(words), x))
	default:
		s.compute(in, dst, args...)
	}
}

// word returns an integer cut to 32 bits, or extended to them as a family says.
func (s selector) word(v ir.Value, family kind) mach.VReg {
	if op := s.Op(v); (op == ir.ZExt || op == ir.SExt) && s.Type(s.Arg(v, 0)) == ir.I32 {
		v = s.Arg(v, 0)
	}
	if s.Type(v) == ir.I32 {
		return s.Reg(v)
	}
	return s.convert(cvt, family+2, sized(family, s.Type(v)), s.TempIn(words), s.Reg(v))
}

func (s selector) offset(dst mach.VReg, base, index ir.Value, scale uint64) {
	t := s.Type(base)
	switch n, constant := s.Sint(index); {
	case constant:
		s.compute(typed(add, kindOf(s8, t)), dst, base, s.Int(t, n*int64(scale)))
	case scale == 1:
		s.compute(typed(add, kindOf(s8, t)), dst, base, index)
	default:
		s.multiply(dst, index, s.Const(t, scale), base)
	}
}

// multiply computes x*y + addend, where the addend may be None. Long factors that are words take a widening product.
func (s selector) multiply(dst mach.VReg, x, y, addend ir.Value) {
	in, family := typed(mulLo, kindOf(s8, s.Type(x))), noKind
	switch {
	case s.Type(x) != ir.I64:
	case analysis.KnownBits(s.Func, x).ActiveBits() <= 32 && analysis.KnownBits(s.Func, y).ActiveBits() <= 32:
		family = u8
	case analysis.SignBits(s.Func, x) > 32 && analysis.SignBits(s.Func, y) > 32:
		family = s8
	}
	if family != noKind {
		in = typed(mulWide, family+2)
	}
	operands := []mach.Operand{dst.Def()}
	for _, factor := range [...]ir.Value{x, y} {
		if n, constant := s.Sint(factor); family == noKind {
			operands = append(operands, s.operand(&in, factor))
		} else if constant {
			operands = append(operands, s.operand(&in, s.Int(ir.I32, n)))
		} else {
			operands = append(operands, s.word(factor, family).Use())
		}
	}
	switch {
	case addend == ir.None:
	case family == noKind:
		in.Op, operands = madLo, append(operands, s.operand(&in, addend))
	default: // ptxas fuses the two itself, and does not unroll a loop that has a mad.wide
		product := s.TempIn(longs)
		s.Emit(in, product.Def(), operands[1], operands[2])
		in = typed(add, s64)
		operands = []mach.Operand{dst.Def(), product.Use(), s.operand(&in, addend)}
	}
	s.Emit(in, operands...)
}

// contractible gives the forms without a rounding mode, which the compiler of PTX may fuse.
var contractible = map[mach.Opcode]mach.Opcode{addRN: add, subRN: sub, mulRN: mul}

// approximate gives the forms that are within a few units in the last place of a float.
var approximate = map[mach.Opcode]mach.Opcode{divRN: divFull, sqrtRN: sqrtApprox}

func (s selector) float(v ir.Value) {
	source, args, dst := *s.At(v), s.Args(v), s.Result(v)
	in := typed(direct[source.Op].op, kindOf(noKind, source.Type))
	switch op := source.Op; {
	case op == ir.FMA || op == ir.FMulAdd:
		in.Op = fma
	case op == ir.CopySign:
		in.Op, args = copysign, []ir.Value{args[1], args[0]}
	case op.IsRounding() || op == ir.Canonicalize:
		s.convert(in.Op, kind(in.Size), kind(in.Size), dst, s.Reg(args[0]))
		return
	case source.Has(ir.Contract) && contractible[in.Op] != 0:
		in.Op = contractible[in.Op]
	case source.Has(ir.ApproxFunc) && source.Type == ir.Float && approximate[in.Op] != 0:
		in.Op = approximate[in.Op]
	case op == ir.FDiv && args[0] == s.Float(source.Type, 1):
		in.Op, args = rcpRN, args[1:]
	}
	s.compute(in, dst, args...)
}

func (s selector) cast(v ir.Value) {
	op, t, x := s.Op(v), s.Type(v), s.Arg(v, 0)
	from, family := s.Type(x), u8
	if op == ir.SExt || op == ir.FPToSI || op == ir.SIToFP {
		family = s8
	}
	switch {
	case op == ir.AddrSpaceCast:
		s.castSpace(v)
	case op == ir.Bitcast, op == ir.Trunc && classOf(t) == classOf(from):
		s.Alias(v, s.Reg(x))
	case from == ir.I1:
		s.fromPredicate(s.Result(v), t, s.Reg(x), family)
	case op == ir.ZExt || op == ir.SExt:
		if s.FoldsLoad(x) {
			s.load(x, sized(family, from), s.Result(v))
		} else {
			s.convert(cvt, kindOf(family, t), sized(family, from), s.Result(v), s.Reg(x))
		}
	default:
		rounding := map[ir.Op]mach.Opcode{ir.Trunc: cvt, ir.FPExt: cvt, ir.FPTrunc: cvtRN, ir.SIToFP: cvtRN, ir.UIToFP: cvtRN, ir.FPToSI: cvtRZI, ir.FPToUI: cvtRZI}
		s.convert(rounding[op], kindOf(family, t), kindOf(family, from), s.Result(v), s.Reg(x))
	}
}

func (s selector) fromPredicate(dst mach.VReg, t ir.Type, p mach.VReg, family kind) mach.VReg {
	set := literal(1)
	if family == s8 {
		set = literal(-1)
	}
	s.Emit(typed(selp, bitsOf(t)), dst.Def(), set, literal(0), p.Use())
	return dst
}

// Materialize puts a constant or an address in dst.
func (t *Target) Materialize(selection *mach.Selection, dst mach.VReg, v ir.Value) {
	s, in := selector{selection}, typed(mov, bitsOf(selection.Type(v)))
	switch {
	case s.Type(v) == ir.I1:
		s.Emit(in, dst.Def(), literal(int16(s.At(v).Aux)))
	case s.Op(v) == ir.Const:
		s.compute(in, dst, v)
	default:
		var home space
		if in.Ref, home = s.variable(v); home != genericSpace && (s.Op(v) == ir.Alloca || s.GlobalOf(v).AddrSpace == gpu.Generic) {
			in.Op, in.Size, in.Form = cvta, uint8(u64), uint16(qualify(home))
		}
		s.Emit(in, dst.Def())
	}
}

// Shares reports false: the compiler of PTX places constants itself.
func (t *Target) Shares(*ir.Func, ir.Value) bool { return false }
