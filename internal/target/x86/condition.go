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

func isComparison(op ir.Op) bool {
	return op == ir.ICmp || op == ir.FCmp || op.IsOverflowTest()
}

// condition sets the flags by the i1 v, and returns the condition under which it is true.
func (s selector) condition(v ir.Value) uint8 {
	switch op := s.Op(v); {
	case isComparison(op) && s.IsNear(v) && (op != ir.FCmp || s.Type(s.Arg(v, 0)) != ir.FP80 || s.Folds(v, op)):
		return s.compare(v)
	case op == ir.Xor && s.IsOnes(s.Arg(v, 1)) && s.Folds(v, op):
		return s.condition(s.Arg(v, 0)) ^ 1
	case s.Folds(v, ir.Trunc) && s.FoldsLoad(s.Arg(v, 0)):
		v = s.Arg(v, 0)
	}
	s.emit(mach.Inst{Op: TESTI, Size: 1, Imm: 1}, s.source(v))
	return condNE
}

// compare emits a comparison or a test for overflow, and returns the condition under which it holds.
func (s selector) compare(v ir.Value) uint8 {
	in := s.At(v)
	x, y := s.Args2(v)
	alone := s.Uses(v) == 1 || v == s.Root // so a load that only v uses is done once
	switch in.Op {
	case ir.ICmp:
		return s.compareIntegers(in.Pred(), x, y, alone)
	case ir.FCmp:
		return s.compareFloats(v, alone)
	case ir.USubOverflow:
		s.cmp(x, y, false)
		return condB
	case ir.SSubOverflow:
		s.cmp(x, y, false)
	case ir.UMulOverflow:
		s.wideMultiply(MUL1, s.TempIn(gpr), x, y)
	case ir.SMulOverflow:
		s.emit(mach.Inst{Op: IMUL, Size: wordSize(s.Type(x))}, def(s.TempIn(gpr)), use(s.Reg(x)), use(s.Reg(y)))
	default:
		if s.alu(&ADD, uint8(s.Type(x).Bytes()), s.TempIn(gpr), s.Reg(x), y); in.Op == ir.UAddOverflow {
			return condB
		}
	}
	return condO
}

func (s selector) compareIntegers(p ir.Pred, x, y ir.Value, alone bool) uint8 {
	if s.Op(x) == ir.Const {
		p, x, y = p.Swapped(), y, x
	}
	switch {
	case s.IsZero(y) && p.IsEquality():
		return s.testZero(x, alone) ^ bit(p == ir.NE, 0)
	case s.IsOnes(y) && p.IsEquality() && s.wholeMask(x) != ir.None:
		s.testMask(s.wholeMask(x))
		return condB ^ bit(p == ir.NE, 0)
	case alone && s.FoldsLoad(x):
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
	s.cmp(x, y, alone)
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
func (s selector) testZero(x ir.Value, alone bool) uint8 {
	size := uint8(s.Type(x).Bytes())
	switch {
	case s.wholeMask(x) != ir.None:
		s.testMask(s.wholeMask(x))
	case alone && s.FoldsLoad(x):
		s.emit(mach.Inst{Op: CMPI, Size: size}, s.source(x))
	case alone && s.Folds(x, ir.And):
		return s.testBits(x)
	default:
		s.test(x)
	}
	return condE
}

// wholeMask returns the mask register whose bits the integer x is, or None.
func (s selector) wholeMask(x ir.Value) ir.Value {
	if s.Op(x) == ir.Trunc && s.At(x).Has(ir.NUW) && s.Op(s.Arg(x, 0)) == ir.SignMask && s.Type(s.Arg(s.Arg(x, 0), 0)).Lanes() == s.Type(x).Bits() {
		x = s.Arg(x, 0)
	}
	if op := s.Op(x); (op == ir.Bitcast || op == ir.SignMask) && s.IsNear(x) {
		if mask := s.Arg(x, 0); s.Type(mask).IsBool() && s.Type(mask).Lanes() >= 8 && (op == ir.Bitcast || s.Type(mask).Lanes() >= 32 || s.Uses(x) == 1) {
			return mask
		}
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

// testBits returns the condition under which the And v is zero.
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

func (s selector) compareFloats(v ir.Value, alone bool) uint8 {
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
	case alone:
		s.emit(mach.Inst{Op: UCOMIF.of(t), Size: 16}, use(s.Reg(x)), s.vectorSource(UCOMIF.of(t), 16, y))
	default:
		s.emit(mach.Inst{Op: UCOMIF.of(t), Size: 16}, use(s.Reg(x)), use(s.Reg(y)))
	}
	if cond := floatConds[p]; cond >= condEAndNP && s.At(v).Has(ir.NoNaNs) {
		return condE | cond&1
	}
	return floatConds[p]
}

// set leaves 1 in the low byte of dst if the condition holds, and else 0.
func (s selector) set(dst mach.VReg, cond uint8) {
	if cond < condEAndNP {
		s.emit(mach.Inst{Op: SET, Size: 4, Cond: cond}, def(dst))
		return
	}
	equal, ordered := s.TempIn(gpr), s.TempIn(gpr)
	s.set(equal, condE|cond&1)
	s.set(ordered, condNP^cond&1)
	s.emit(mach.Inst{Op: [...]mach.Opcode{AND.reg, OR.reg}[cond&1], Size: 1}, def(dst), use(equal), use(ordered))
}

func (s selector) selectChoice(v ir.Value) {
	c, x, y := s.Args3(v)
	dst, size := s.Result(v), wordSize(s.Type(v))
	then, otherwise := s.Reg(x), s.Reg(y)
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
	switch c := cond.Cond ^ bit(!when, 0); c {
	case condNEOrP:
		return append(out, jump(JCC, condNE, to), jump(JCC, condP, to))
	case condEAndNP:
		succs := f.Blocks[cond.Ref.Index].Succs
		return append(out, jump(JCC, condNE, succs[0].Block^succs[1].Block^to), jump(JCC, condNP, to))
	default:
		return append(out, jump(JCC, c, to))
	}
}
