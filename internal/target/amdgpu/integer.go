package amdgpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// integerOps has the operations on words.
var integerOps = [ir.NumOps]twins{
	ir.Add: add32, ir.Sub: sub32, ir.And: and32, ir.Or: or32, ir.Xor: xor32, ir.Shl: shl32, ir.LShr: lshr32, ir.AShr: ashr32, ir.UMin: umin32,
	ir.Mul:        {define("s_mul_i32"), define("v_mul_lo_u32", slow)},
	ir.UMulHi:     {define("s_mul_hi_u32"), define("v_mul_hi_u32", slow)},
	ir.SMulHi:     {define("s_mul_hi_i32"), define("v_mul_hi_i32", slow)},
	ir.SMin:       {define("s_min_i32"), define("v_min_i32", short|commutes)},
	ir.SMax:       {define("s_max_i32"), define("v_max_i32", short|commutes)},
	ir.UMax:       {define("s_max_u32"), define("v_max_u32", short|commutes)},
	ir.CtPop:      {define("s_bcnt1_i32_b32"), define("v_bcnt_u32_b32")},
	ir.Ctlz:       {define("s_flbit_i32_b32"), define("v_ffbh_u32", short)},
	ir.Cttz:       {define("s_ff1_i32_b32"), define("v_ffbl_b32", short)},
	ir.BitReverse: {define("s_brev_b32"), define("v_bfrev_b32", short)},
	ir.BSwap:      {vector: define("v_perm_b32")},
	ir.FShr:       {vector: define("v_alignbit_b32")},
}

var longShifts = map[ir.Op]twins{
	ir.Shl: {define("s_lshl_b64"), define("v_lshlrev_b64")}, ir.LShr: lshr64, ir.AShr: {define("s_ashr_i64"), define("v_ashrrev_i64")},
}

// carried has the operations on the low and the high word of a sum or a difference.
var carried = map[ir.Op][2]twins{
	ir.Add: {{sAddLow, define("v_add_co_u32")}, {sAddHigh, define("v_addc_co_u32")}},
	ir.Sub: {{define("s_sub_u32"), define("v_sub_co_u32")}, {define("s_subb_u32"), define("v_subb_co_u32")}},
}

// fused has the vector instructions that do one operation on the result of another: outer(inner(a, b), c).
var fused = map[[2]ir.Op]mach.Opcode{
	{ir.Add, ir.Add}: define("v_add3_u32"), {ir.Add, ir.Shl}: define("v_lshl_add_u32"), {ir.Shl, ir.Add}: define("v_add_lshl_u32"),
	{ir.Or, ir.Or}: define("v_or3_b32"), {ir.Or, ir.Shl}: define("v_lshl_or_b32"), {ir.Or, ir.And}: define("v_and_or_b32"),
}

var (
	not32       = twins{define("s_not_b32"), define("v_not_b32", short)}
	vShiftAdd64 = define("v_lshl_add_u64")
	// Products of 24 bits, alone and with an addend, and of words to 64 bits. Each is unsigned, then signed.
	vMul24  = [2]mach.Opcode{define("v_mul_u32_u24", short|commutes), define("v_mul_i32_i24", short|commutes)}
	vMad24  = [2]mach.Opcode{define("v_mad_u32_u24"), define("v_mad_i32_i24")}
	vMadBig = map[ir.Op]mach.Opcode{ir.UMulHi: define("v_mad_u64_u32", slow), ir.SMulHi: define("v_mad_i64_i32", slow)}
)

func (s selector) integer(v ir.Value) {
	op, args, dst := s.Op(v), s.Args(v), s.result(v)
	x, y := args[0], args[len(args)-1]
	switch {
	case s.extract(v):
	case op == ir.ZExt || op == ir.SExt: // of an i1
		set := s.Int(s.Type(v), map[ir.Op]int64{ir.ZExt: 1, ir.SExt: -1}[op])
		s.choose(dst, x, set, s.Zero(s.Type(v)))
	case op == ir.Pair:
		s.pair(dst, x, y)
	case op == ir.Shl || op == ir.LShr || op == ir.AShr:
		if dst.extent == twoWords {
			s.shift(longShifts[op], dst, s.source(x), s.wordOf(y, 0))
		} else if !s.fuse(v, x, y) {
			s.shift(integerOps[op], dst, s.source(x), s.source(y))
		}
	case dst.extent == twoWords:
		s.sum(op, dst, x, y)
	case s.fuse(v, x, y) || op.Commutes() && s.fuse(v, y, x):
	case op == ir.Mul && dst.vector && s.fits24(v) >= 0:
		s.vector(vMul24[s.fits24(v)], dst, s.source(x), s.source(y))
	case op == ir.Xor && s.IsOnes(y):
		s.compute(not32, dst, s.source(x))
	case op == ir.CtPop && dst.vector:
		s.compute(integerOps[op], dst, s.source(x), word(0))
	case (op == ir.Ctlz || op == ir.Cttz) && !s.At(v).Has(ir.EdgePoison): // the instructions give -1 for zero
		s.compute(umin32, dst, s.compute(integerOps[op], s.temp(dst.vector, 1), s.source(x)), word(32))
	case op == ir.BSwap:
		s.compute(integerOps[op], dst, word(0), s.source(x), word(0x00010203))
	case op == ir.FShr && !dst.vector:
		count := s.compute(and32, s.temp(false, 1), s.source(y), word(31))
		s.move(dst, s.compute(lshr64, s.temp(false, 2), s.join(s.temp(false, 2), s.source(args[1]), s.source(x)), count).half(0))
	default:
		var sources []operand
		for _, arg := range args {
			sources = append(sources, s.source(arg))
		}
		s.compute(integerOps[op], dst, sources...)
	}
}

// shift knows that the vector unit takes the count first.
func (s selector) shift(op twins, dst, x, count operand) operand {
	if dst.vector {
		x, count = count, x
	}
	return s.compute(op, dst, x, count)
}

// fits24 returns 0 if the factors of a product have 24 bits as unsigned numbers, 1 if as signed ones, or else -1.
// No bit above a narrow product matters.
func (s selector) fits24(product ir.Value) int {
	switch x, y := s.Args2(product); {
	case analysis.KnownBits(s.Func, x).ActiveBits() <= 24 && analysis.KnownBits(s.Func, y).ActiveBits() <= 24:
		return 0
	case analysis.SignBits(s.Func, x) > 8 && analysis.SignBits(s.Func, y) > 8:
		return 1
	}
	return -1
}

// fuse emits v together with its operand inner, if one vector instruction does both on sources that it takes as they are.
func (s selector) fuse(v, inner, other ir.Value) bool {
	op := fused[[2]ir.Op{s.Op(v), s.Op(inner)}]
	if s.Op(v) == ir.Add && s.Op(inner) == ir.Mul && s.fits24(inner) >= 0 {
		op = vMad24[s.fits24(inner)]
	}
	if op == 0 || !s.isVector(v) || !s.isVector(inner) && s.Op(other).IsConst() || !s.Folds(inner, s.Op(inner)) || s.isExtract(inner) {
		return false
	}
	args, scalars := []ir.Value{s.Arg(inner, 0), s.Arg(inner, 1), other}, 0
	for _, arg := range args {
		if !s.isVector(arg) && (s.Op(arg) != ir.Const || s.source(arg).isLiteral()) {
			scalars++
		}
	}
	if scalars <= 1 {
		s.vector(op, s.result(v), s.source(args[0]), s.source(args[1]), s.source(other))
	}
	return scalars <= 1
}

func (s selector) pair(dst operand, low, high ir.Value) {
	op := vMadBig[s.Op(high)]
	if op == 0 || !dst.vector || !s.Folds(high, s.Op(high)) || !s.Folds(low, ir.Mul) || s.Arg(low, 0) != s.Arg(high, 0) || s.Arg(low, 1) != s.Arg(high, 1) {
		s.join(dst, s.source(low), s.source(high))
		return
	}
	s.withCarry(op, dst, s.source(s.Arg(low, 0)), s.source(s.Arg(low, 1)), constant(0, twoWords))
}

// withCarry emits a vector instruction that also writes a mask, which it returns.
func (s selector) withCarry(op mach.Opcode, dst operand, sources ...operand) operand {
	carry := s.inClass(s.TempIn(masks))
	s.emit(mach.Inst{Op: op}, append([]operand{dst.def(), carry.def()}, s.fitVector(op, sources...)...)...)
	return carry
}

// sum adds or subtracts 64 bits.
func (s selector) sum(op ir.Op, dst operand, x, y ir.Value) {
	if op == ir.Add && dst.vector && s.t.generation == gfx942 {
		const maxShift = 4
		if n, ok := s.shiftOf(y); ok && n <= maxShift {
			s.vector(vShiftAdd64, dst, s.source(s.Arg(y, 0)), word(n), s.source(x))
		} else {
			s.vector(vShiftAdd64, dst, s.source(x), word(0), s.source(y))
		}
		return
	}
	low, high, ops := s.temp(dst.vector, 1), s.temp(dst.vector, 1), carried[op]
	xLow, xHigh, yLow, yHigh := s.wordOf(x, 0), s.wordOf(x, 1), s.wordOf(y, 0), s.wordOf(y, 1)
	if dst.vector {
		s.withCarry(ops[1].vector, high, xHigh, yHigh, s.withCarry(ops[0].vector, low, xLow, yLow))
	} else {
		s.compute(ops[0], low, xLow, yLow)
		s.compute(ops[1], high, xHigh, yHigh)
	}
	s.join(dst, low, high)
}

func (s selector) shiftOf(v ir.Value) (count int64, ok bool) {
	if s.Op(v) != ir.Shl || !s.IsNear(v) || !s.isVector(v) {
		return 0, false
	}
	count, ok = s.Sint(s.Arg(v, 1))
	return count, ok && count >= 0
}
