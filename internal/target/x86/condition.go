package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

var intConds = [...]uint8{
	ir.EQ: condE, ir.NE: condNE, ir.UGT: condA, ir.UGE: condAE, ir.ULT: condB, ir.ULE: condBE,
	ir.SGT: condG, ir.SGE: condGE, ir.SLT: condL, ir.SLE: condLE,
}

// floatConds has the predicates that ucomis decides without swapping its operands. A NaN sets ZF, PF and CF.
var floatConds = [ir.FTrue]uint8{
	ir.FOEQ: condEAndNP, ir.FOGT: condA, ir.FOGE: condAE, ir.FONE: condNE, ir.FORD: condNP,
	ir.FUNE: condNEOrP, ir.FULE: condBE, ir.FULT: condB, ir.FUEQ: condE, ir.FUNO: condP,
}

func isComparison(op ir.Op) bool { return op == ir.ICmp || op == ir.FCmp || op.IsOverflowTest() }

// condition sets the flags by the i1 v, and returns the condition under which it is true. Flags are not allocated,
// so each user repeats a comparison.
func (s selector) condition(v ir.Value) uint8 {
	op := s.Op(v)
	isDear := op == ir.FCmp && s.Type(s.Arg(v, 0)) == ir.FP80
	switch {
	case isComparison(op) && s.IsNear(v) && (!isDear || s.Folds(v, op)):
		return s.compare(v)
	case isFlagTest(s.At(v)) && s.IsNear(v):
		return s.emitDirected(v, nil)
	case s.complemented(v) != ir.None:
		return negated(s.condition(s.complemented(v)))
	case s.Folds(v, ir.Trunc) && s.FoldsLoad(s.Arg(v, 0)):
		v = s.Arg(v, 0) // whose first byte has the bit
	}
	s.emit(mach.Inst{Op: TESTI, Size: 1, Imm: 1}, s.source(v))
	return condNE
}

// compare emits a comparison or a test for overflow, and returns the condition under which it holds.
func (s selector) compare(v ir.Value) uint8 {
	in := s.At(v)
	x, y := s.Args2(v)
	foldLoads := s.Uses(v) == 1 || v == s.Root // a comparison that is repeated would repeat them
	switch in.Op {
	case ir.ICmp:
		return s.compareIntegers(in.Pred(), x, y, foldLoads)
	case ir.FCmp:
		return s.compareFloats(v, foldLoads)
	case ir.USubOverflow, ir.SSubOverflow:
		if s.testedArithmetic(v, ir.Sub) == ir.None {
			s.cmp(x, y, false)
		} else {
			s.alu(&SUB, uint8(s.Type(x).Bytes()), s.resultOrTemp(v, ir.Sub), s.Reg(x), y)
		}
	case ir.UMulOverflow:
		s.wideMultiply(MUL1, s.TempIn(gpr), s.TempIn(gpr), x, y)
	case ir.SMulOverflow:
		product := s.resultOrTemp(v, ir.Mul)
		s.emit(mach.Inst{Op: IMUL, Size: wordSize(s.Type(x))}, def(product), use(s.Reg(x)), use(s.Reg(y)))
	default:
		s.alu(&ADD, uint8(s.Type(x).Bytes()), s.resultOrTemp(v, ir.Add), s.Reg(x), y)
	}
	return either(in.Op.IsOneOf(ir.UAddOverflow, ir.USubOverflow), condB, condO)
}

// compareIntegers uses test where it can, which is shorter than a comparison with 0, 1 or -1.
func (s selector) compareIntegers(p ir.Pred, x, y ir.Value, foldLoads bool) uint8 {
	if s.Op(x) == ir.Const {
		p, x, y = p.Swapped(), y, x
	}
	switch {
	case s.IsZero(y) && p.IsEquality():
		return negatedIf(p == ir.NE, s.testZero(x, foldLoads))
	case s.IsOnes(y) && p.IsEquality() && s.wholeMask(x) != ir.None:
		s.testMask(s.wholeMask(x))
		return negatedIf(p == ir.NE, condB)
	case foldLoads && s.FoldsLoad(x): // test would need it in a register
	case s.IsZero(y) && p == ir.SLT:
		s.test(x)
		return condS
	case s.IsOnes(y) && p == ir.SGT:
		s.test(x)
		return condNS
	case s.IsZero(y) && p.IsSigned():
		s.test(x)
		return intConds[p]
	case s.IsUint(y, 1) && p == ir.SLT:
		s.test(x)
		return condLE
	case (p == ir.UGT || p == ir.ULE) && s.Op(y) != ir.Const:
		p, x, y = p.Swapped(), y, x // reads one flag rather than two
	}
	s.cmp(x, y, foldLoads)
	return intConds[p]
}

// cmp sets the flags by x - y.
func (s selector) cmp(x, y ir.Value, foldLoads bool) {
	size := uint8(s.Type(x).Bytes())
	source := func(v ir.Value) arg {
		if foldLoads {
			return s.source(v)
		}
		return use(s.Reg(v))
	}
	switch n, constant := s.imm(y); {
	case constant && size == 2 && !fitsInt8(n): // a 16-bit immediate stalls the decoders
		s.emit(mach.Inst{Op: CMP, Size: size}, use(s.Reg(x)), use(s.Reg(y)))
	case constant:
		s.emit(mach.Inst{Op: CMPI, Size: size, Imm: n}, source(x))
	case foldLoads && s.FoldsLoad(x):
		s.emit(mach.Inst{Op: CMPM, Size: size}, source(x), use(s.Reg(y)))
	default:
		s.emit(mach.Inst{Op: CMP, Size: size}, use(s.Reg(x)), source(y))
	}
}

func (s selector) test(x ir.Value) {
	r := s.Reg(x)
	s.emit(mach.Inst{Op: TEST, Size: uint8(s.Type(x).Bytes())}, use(r), use(r))
}

// testZero returns the condition under which x is zero.
func (s selector) testZero(x ir.Value, foldLoads bool) uint8 {
	size := uint8(s.Type(x).Bytes())
	switch {
	case s.wholeMask(x) != ir.None:
		s.testMask(s.wholeMask(x))
	case s.Op(x) == ir.ZExt && isFlagTest(s.At(s.Arg(x, 0))):
		return negated(s.condition(s.Arg(x, 0)))
	case foldLoads && s.FoldsLoad(x):
		s.emit(mach.Inst{Op: CMPI, Size: size}, s.source(x))
	case foldLoads && s.Folds(x, ir.And):
		return s.testBits(x)
	default:
		s.test(x)
	}
	return condE
}

// wholeMask returns the mask register whose bits the integer x is, or None.
func (s selector) wholeMask(x ir.Value) ir.Value {
	if s.Op(x) == ir.Trunc && s.At(x).Has(ir.NUW) {
		if signs := s.Arg(x, 0); s.Op(signs) == ir.SignMask && s.Type(s.Arg(signs, 0)).Lanes() == s.Type(x).Bits() {
			x = signs
		}
	}
	op := s.Op(x)
	if !op.IsOneOf(ir.Bitcast, ir.SignMask) || !s.IsNear(x) {
		return ir.None
	}
	mask := s.Arg(x, 0)
	t := s.Type(mask)
	isWholeBytes := t.IsBool() && t.Lanes() >= 8 // which is what kortest takes
	fillsInteger := op == ir.Bitcast || t.Lanes() >= 32
	if isWholeBytes && (fillsInteger || s.Uses(x) == 1) {
		return mask
	}
	return ir.None
}

// testMask sets ZF if no lane is set, and CF if all are.
func (s selector) testMask(mask ir.Value) {
	x, y := mask, mask
	if s.Folds(mask, ir.Or) {
		x, y = s.Args2(mask)
	}
	s.emit(mach.Inst{Op: KORTEST, Size: maskSize(s.Type(mask))}, use(s.Reg(x)), use(s.Reg(y)))
}

// testBits returns the condition under which the And v is zero. It tests no more bytes than a constant has bits in.
//
//	x & 1<<n == 0   =>   bt n, x;   jae
func (s selector) testBits(v ir.Value) uint8 {
	x, y := s.ordered(v)
	size := uint8(s.Type(v).Bytes())
	bitAt := func(x, place ir.Value) uint8 {
		word := wordSize(s.Type(v))
		s.emit(mach.Inst{Op: BT, Size: word}, use(s.Reg(x)), use(s.shiftCount(place, word)))
		return condAE
	}
	switch n, constant := s.Uint(y); {
	case constant && n == 1 && s.Folds(x, ir.LShr) && s.Op(s.Arg(x, 1)) != ir.Const:
		return bitAt(s.Args2(x))
	case constant && n <= 0xFF:
		s.emit(mach.Inst{Op: TESTI, Size: 1, Imm: int64(n)}, s.source(x))
	case constant && n>>32 == 0:
		s.emit(mach.Inst{Op: TESTI, Size: 4, Imm: int64(n)}, s.wordSource(x))
	case constant && fitsInt32(int64(n)):
		s.emit(mach.Inst{Op: TESTI, Size: 8, Imm: int64(n)}, s.source(x))
	case constant && n&(n-1) == 0:
		s.emit(mach.Inst{Op: BTI, Size: 8, Imm: int64(ir.Log2(n))}, use(s.Reg(x)))
		return condAE
	case s.Folds(y, ir.Shl) && s.IsUint(s.Arg(y, 0), 1):
		return bitAt(x, s.Arg(y, 1))
	case s.Folds(x, ir.Shl) && s.IsUint(s.Arg(x, 0), 1):
		return bitAt(y, s.Arg(x, 1))
	default:
		s.emit(mach.Inst{Op: TEST, Size: size}, s.source(y), use(s.Reg(x)))
	}
	return condE
}

func (s selector) compareFloats(v ir.Value, foldLoads bool) uint8 {
	p := s.At(v).Pred()
	x, y := s.Args2(v)
	if floatConds[p] == 0 {
		p, x, y = p.Swapped(), y, x
	}
	switch t := s.Type(x); {
	case t == ir.FP80:
		s.compareX87(x, y, s.At(v).Has(ir.Signaling))
	case s.At(v).Has(ir.Signaling):
		s.emit(mach.Inst{Op: COMIF.of(t), Size: 16}, use(s.Reg(x)), use(s.Reg(y)))
	case foldLoads:
		s.emit(mach.Inst{Op: UCOMIF.of(t), Size: 16}, use(s.Reg(x)), s.vectorSource(UCOMIF.of(t), 16, y))
	default:
		s.emit(mach.Inst{Op: UCOMIF.of(t), Size: 16}, use(s.Reg(x)), use(s.Reg(y)))
	}
	if takesTwoFlags(floatConds[p]) && s.At(v).Has(ir.NoNaNs) {
		return negatedIf(p == ir.FUNE, condE)
	}
	return floatConds[p]
}

// set leaves 1 in the low byte of dst if the condition holds, and else 0.
func (s selector) set(dst mach.VReg, cond uint8) {
	if !takesTwoFlags(cond) {
		s.emit(mach.Inst{Op: SET, Size: 4, Cond: cond}, def(dst))
		return
	}
	zero, parity, unequal := s.TempIn(gpr), s.TempIn(gpr), cond == condNEOrP
	s.set(zero, negatedIf(unequal, condE))
	s.set(parity, negatedIf(unequal, condNP))
	s.emit(mach.Inst{Op: either(unequal, OR.reg, AND.reg), Size: 1}, def(dst), use(zero), use(parity))
}

// selectChoice selects a Select of integers: one cmov for each flag that its condition takes.
func (s selector) selectChoice(v ir.Value) {
	c, x, y := s.Args3(v)
	dst, size := s.Result(v), wordSize(s.Type(v))
	then, otherwise := s.Reg(x), s.Reg(y) // first, so that no code comes between the flags and their use
	cond := s.condition(c)
	if cond == condEAndNP {
		cond, then, otherwise = condNEOrP, otherwise, then
	}
	if cond == condNEOrP {
		unless := s.TempIn(gpr)
		s.emit(mach.Inst{Op: CMOV, Size: size, Cond: condP}, def(unless), use(otherwise), use(then))
		cond, otherwise = condNE, unless
	}
	s.emit(mach.Inst{Op: CMOV, Size: size, Cond: cond}, def(dst), use(otherwise), use(then))
}

// Branch appends the jumps to a block.
func (t *Target) Branch(f *mach.Func, out []*mach.Inst, cond *mach.Inst, when bool, to ir.Block) []*mach.Inst {
	jump := func(op mach.Opcode, cond uint8, to ir.Block) *mach.Inst {
		return f.NewInst(mach.Inst{Op: op, Size: 4, Cond: cond, Ref: mach.Ref{Kind: mach.BlockRef, Index: uint32(to)}})
	}
	if cond == nil {
		return append(out, jump(JMP, 0, to))
	}
	switch c := negatedIf(!when, cond.Cond); c {
	case condNEOrP:
		return append(out, jump(JCC, condNE, to), jump(JCC, condP, to))
	case condEAndNP:
		succs := f.Blocks[cond.Ref.Index].Succs
		other := either(succs[0].Block == to, succs[1].Block, succs[0].Block)
		return append(out, jump(JCC, condNE, other), jump(JCC, condNP, to))
	default:
		return append(out, jump(JCC, c, to))
	}
}
