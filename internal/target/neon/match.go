package neon

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Form is one instruction, with the values that it reads.
type Form struct {
	Op      Op
	Lanes   ir.Type // that it is sized by
	Imm     int64
	sources [5]ir.Value
	count   int
}

// Sources returns what the instruction reads, in the order of its operands.
func (fm *Form) Sources() []ir.Value { return fm.sources[:fm.count] }

func formOf(f *ir.Func, op Op, result ir.Type, imm int64, sources ...ir.Value) Form {
	fm := Form{Op: op, Lanes: result, Imm: imm}
	fm.count = copy(fm.sources[:], sources)
	if op.has(sizedBySource) {
		fm.Lanes = f.Type(sources[len(sources)-1])
	}
	return fm
}

var direct = [ir.NumOps]Op{
	ir.Add: Add, ir.Sub: Sub, ir.Mul: Mul, ir.And: And, ir.Or: Orr, ir.Xor: Eor, ir.Shl: UShl, ir.Abs: Abs, ir.CtPop: Cnt, ir.Ctlz: Clz,
	ir.BitReverse: RBit, ir.SMin: SMin, ir.UMin: UMin, ir.SMax: SMax, ir.UMax: UMax, ir.SAddSat: SQAdd, ir.UAddSat: UQAdd,
	ir.SSubSat: SQSub, ir.USubSat: UQSub, ir.SAvg: SRHAdd, ir.UAvg: URHAdd, ir.SAbsDiff: SAbd, ir.UAbsDiff: UAbd,
	ir.FAdd: FAdd, ir.FSub: FSub, ir.FMul: FMul, ir.FDiv: FDiv, ir.Minimum: FMin, ir.Maximum: FMax, ir.MinNum: FMinNm, ir.MaxNum: FMaxNm,
	ir.FNeg: FNeg, ir.FAbs: FAbs, ir.Sqrt: FSqrt, ir.RoundEven: FRintN, ir.Floor: FRintM, ir.Ceil: FRintP, ir.FTrunc: FRintZ,
	ir.Round: FRintA, ir.Rint: FRintX,
}

// The casts that keep, halve and double the width of a lane.
var (
	sameWidth = [ir.NumOps]Op{ir.SIToFP: SCvtF, ir.UIToFP: UCvtF, ir.FPToSI: FCvtZS, ir.FPToUI: FCvtZU, ir.FPToSISat: FCvtZS, ir.FPToUISat: FCvtZU}
	halving   = [ir.NumOps]Op{ir.Trunc: Xtn, ir.TruncSSat: SQXtn, ir.TruncUSat: UQXtn, ir.TruncSUSat: SQXtUn, ir.FPTrunc: FCvtN}
	doubling  = [ir.NumOps]Op{ir.SExt: SShll, ir.ZExt: UShll, ir.FPExt: FCvtL}
	shifts    = [ir.NumOps]Op{ir.Shl: ShlImm, ir.LShr: UShrImm, ir.AShr: SShrImm}
)

// Plain returns the instruction that an operation on held vectors is by itself, if there is one.
func (u Unit) Plain(f *ir.Func, v ir.Value) (Form, bool) {
	in, args := f.At(v), f.Args(v)
	t, from := in.Type, f.Type(args[0])
	var fm Form
	switch op := in.Op; {
	case op == ir.Machine:
		return formOf(f, OpOf(f, v), t, int64(in.Sub), args...), true
	case !t.IsVector() || t.Kind() == ir.KindBFloat || from.Kind() == ir.KindBFloat:
	case shifts[op] != None && f.Op(args[1]) == ir.Const:
		if fm = formOf(f, shifts[op], t, int64(f.At(args[1]).Aux%uint64(t.ElemBits())), args[0]); fm.Imm == 0 {
			fm = formOf(f, Orr, t, 0, args[0], args[0])
		}
	case op == ir.Xor && f.IsOnes(args[1]):
		fm = formOf(f, Not, t, 0, args[0])
	case op == ir.Sub && f.IsZero(args[0]):
		fm = formOf(f, Neg, t, 0, args[1])
	case op == ir.FMA || op == ir.FMulAdd:
		fm = formOf(f, FMla, t, 0, args[2], args[0], args[1])
	case op == ir.ICmp || op == ir.FCmp:
		fm = comparison(f, v)
	case op == ir.Select && from.IsVector():
		fm = choice(f, v)
	case op.IsCast() && t.ElemBits() == from.ElemBits():
		fm = formOf(f, sameWidth[op], t, 0, args[0])
	case op.IsCast() && 2*t.ElemBits() == from.ElemBits():
		fm = formOf(f, halving[op], t, 0, args[0])
	case op.IsCast() && t.ElemBits() == 2*from.ElemBits():
		fm = formOf(f, doubling[op], t, 0, args[0])
	default:
		fm = formOf(f, direct[op], t, 0, args...)
	}
	return fm, fm.Op != None && u.Has(fm.Op, fm.Lanes)
}

var (
	comparisons = map[ir.Pred]Op{ir.EQ: CmEq, ir.SGT: CmGt, ir.SGE: CmGe, ir.UGT: CmHi, ir.UGE: CmHs, ir.FOEQ: FCmEq, ir.FOGT: FCmGt, ir.FOGE: FCmGe}
	withZero    = map[ir.Pred]Op{ir.EQ: CmEqZero, ir.SGT: CmGtZero, ir.SGE: CmGeZero, ir.SLT: CmLtZero, ir.SLE: CmLeZero}
)

func comparison(f *ir.Func, v ir.Value) Form {
	t, pred := f.Type(v), f.At(v).Pred()
	switch x, y := f.Args2(v); {
	case f.IsZero(y) && withZero[pred] != None:
		return formOf(f, withZero[pred], t, 0, x)
	case f.IsZero(y) && pred == ir.NE:
		return formOf(f, CmTst, t, 0, x, x)
	case f.IsOnes(y) && pred == ir.SGT:
		return formOf(f, CmGeZero, t, 0, x)
	case f.IsUint(y, 1) && pred == ir.SLT:
		return formOf(f, CmLeZero, t, 0, x)
	case comparisons[pred] != None:
		return formOf(f, comparisons[pred], t, 0, x, y)
	default:
		return formOf(f, comparisons[pred.Swapped()], t, 0, y, x)
	}
}

func choice(f *ir.Func, v ir.Value) Form {
	t := f.Type(v).AsInt()
	mask, x, y := f.Args3(v)
	if f.Op(mask) == ir.Xor && f.IsOnes(f.Arg(mask, 1)) {
		mask, x, y = f.Arg(mask, 0), y, x
	}
	switch {
	case f.IsZero(y):
		return formOf(f, And, t, 0, x, mask)
	case f.IsZero(x):
		return formOf(f, Bic, t, 0, y, mask)
	case f.IsOnes(x):
		return formOf(f, Orr, t, 0, y, mask)
	}
	return formOf(f, Bit, t, 0, y, x, mask)
}

// Match returns the instruction for v, which Plain accepts, with the operands that it can do the work of too.
func (u Unit) Match(s *mach.Selection, v ir.Value) Form {
	fm, _ := u.Plain(s.Func, v)
	m := matcher{s, s.Type(v)}
	for turn := range 2 {
		if better := m.fused(v, fm); better.Op != None && u.Has(better.Op, better.Lanes) {
			return better
		}
		if turn == 1 || s.Op(v) == ir.Machine || !s.Op(v).Commutes() || fm.count < 2 {
			break
		}
		last := fm.Sources()[fm.count-2:]
		last[0], last[1] = last[1], last[0]
	}
	fm, _ = u.Plain(s.Func, v)
	return fm
}

type matcher struct {
	*mach.Selection
	t ir.Type
}

func (m matcher) form(op Op, sources ...ir.Value) Form { return formOf(m.Func, op, m.t, 0, sources...) }

// extended returns what v doubles the lanes of, and how.
func (m matcher) extended(v ir.Value) (ir.Value, ir.Op) {
	if op := m.Op(v); (op == ir.ZExt || op == ir.SExt) && (m.IsNear(v) || m.Op(m.Arg(v, 0)) == ir.Splat) {
		return m.Arg(v, 0), op
	}
	return ir.None, ir.Invalid
}

// bothExtended returns the narrow values of two operands that are extended alike.
func (m matcher) bothExtended(x, y ir.Value) (a, b ir.Value, extension ir.Op) {
	a, extension = m.extended(x)
	if n, ok := m.Sint(y); ok && a != ir.None {
		bits := m.Type(a).ElemBits()
		if extension == ir.ZExt && uint64(n)>>bits == 0 || extension == ir.SExt && n == ir.SignExtend(uint64(n), bits) {
			return a, m.Int(m.Type(a), n), extension
		}
	}
	if b, other := m.extended(y); other == extension {
		return a, b, extension
	}
	return ir.None, ir.None, ir.Invalid
}

// The operations that also complement their second source, and that add their result to a further one.
var (
	complementing = [NumOps]Op{And: Bic, Orr: Orn}
	accumulating  = [NumOps]Op{SMull: SMlal, UMull: UMlal, SShrImm: SSra, UShrImm: USra}
)

func (m matcher) fused(v ir.Value, fm Form) Form {
	x, y := fm.sources[0], fm.sources[1]
	switch fm.Op {
	case Add, Sub:
		return m.sum(fm.Op == Sub, x, y)
	case Mul:
		if a, b, extension := m.bothExtended(x, y); a != ir.None {
			return m.form(SMull.forExtension(extension), a, b)
		}
	case Eor:
		return m.choiceByDifference(x, y)
	case And, Orr:
		if choice := m.choiceByHalves(x, y); fm.Op == Orr && choice.Op != None {
			return choice
		}
		if m.Op(y) == ir.Xor && m.IsOnes(m.Arg(y, 1)) && m.IsNear(y) {
			return m.form(complementing[fm.Op], x, m.Arg(y, 0))
		}
	case CmTst:
		if m.Uses(x) == 1 && m.Op(x) == ir.And && m.IsNear(x) {
			return m.form(CmTst, m.Arg(x, 0), m.Arg(x, 1))
		}
	case ShlImm:
		if a, extension := m.extended(x); a != ir.None && int(fm.Imm) < m.Type(a).ElemBits() {
			return formOf(m.Func, SShll.forExtension(extension), m.t, fm.Imm, a)
		}
	case Xtn:
		if m.Folds(x, ir.LShr) || m.Folds(x, ir.AShr) {
			if n, ok := m.Sint(m.Arg(x, 1)); ok && n > 0 && int(n) <= m.t.ElemBits() {
				return formOf(m.Func, Shrn, m.t, n, m.Arg(x, 0))
			}
		}
	case FAdd, FSub:
		return m.multiplyAdd(v)
	case FMla:
		if m.Op(y) == ir.FNeg && m.IsNear(y) {
			return m.form(FMls, x, m.Arg(y, 0), fm.sources[2])
		}
	}
	return Form{}
}

// besides returns the operand of v that is not x, or None if neither is x.
func (m matcher) besides(v, x ir.Value) ir.Value {
	switch a, b := m.Args2(v); x {
	case a:
		return b
	case b:
		return a
	}
	return ir.None
}

// choiceByHalves matches the operands of (then & mask) | (else & ^mask).
func (m matcher) choiceByHalves(x, y ir.Value) Form {
	if !m.Folds(x, ir.And) || !m.Folds(y, ir.And) {
		return Form{}
	}
	for _, inverse := range m.Args(y) {
		if m.Op(inverse) != ir.Xor || !m.IsOnes(m.Arg(inverse, 1)) {
			continue
		}
		mask := m.Arg(inverse, 0)
		if then := m.besides(x, mask); then != ir.None {
			return m.form(Bit, m.besides(y, inverse), then, mask)
		}
	}
	return Form{}
}

// choiceByDifference matches the operands of else ^ ((then ^ else) & mask).
func (m matcher) choiceByDifference(otherwise, y ir.Value) Form {
	if !m.Folds(y, ir.And) {
		return Form{}
	}
	for _, difference := range m.Args(y) {
		if m.Folds(difference, ir.Xor) && m.besides(difference, otherwise) != ir.None {
			return m.form(Bit, otherwise, m.besides(difference, otherwise), m.besides(y, difference))
		}
	}
	return Form{}
}

// multiplyAdd fuses a product into the sum or difference v. No instruction negates the addend.
func (m matcher) multiplyAdd(v ir.Value) Form {
	switch fused, ok := m.MultiplyAdd(v, mach.Fusing{}); {
	case !ok || fused.NegatesAddend:
		return Form{}
	case fused.NegatesProduct:
		return m.form(FMls, fused.Addend, fused.X, fused.Y)
	default:
		return m.form(FMla, fused.Addend, fused.X, fused.Y)
	}
}

// sum fuses y into x + y, or x - y.
func (m matcher) sum(subtracts bool, x, y ir.Value) Form {
	long, wide, product := SAddL, SAddW, Mla
	if subtracts {
		long, wide, product = SSubL, SSubW, Mls
	}
	if a, b, extension := m.bothExtended(x, y); a != ir.None && m.Op(y) != ir.Const {
		return m.form(long.forExtension(extension), a, b)
	}
	if b, extension := m.extended(y); b != ir.None {
		return m.form(wide.forExtension(extension), x, b)
	}
	switch op := m.Op(y); {
	case !m.Folds(y, op):
	case op == ir.Mul:
		if a, b, extension := m.bothExtended(m.Args2(y)); a != ir.None && !subtracts {
			return m.form(SMlal.forExtension(extension), x, a, b)
		} else if a == ir.None {
			return m.form(product, x, m.Arg(y, 0), m.Arg(y, 1))
		}
	case subtracts:
	case OpOf(m.Func, y) == SMull || OpOf(m.Func, y) == UMull:
		return m.form(accumulating[OpOf(m.Func, y)], x, m.Arg(y, 0), m.Arg(y, 1))
	case op == ir.LShr || op == ir.AShr:
		if n, ok := m.Sint(m.Arg(y, 1)); ok && n > 0 && int(n) < m.t.ElemBits() {
			return formOf(m.Func, accumulating[shifts[op]], m.t, n, x, m.Arg(y, 0))
		}
	}
	return Form{}
}

// Selects reports whether an operation on held vectors takes no lowering. Lanes, halves and memory are for each
// target to move.
func (u Unit) Selects(f *ir.Func, v ir.Value) bool {
	switch in, args := f.At(v), f.Args(v); in.Op {
	case ir.Load, ir.Store, ir.Bitcast, ir.Splat, ir.Concat:
		return true
	case ir.ExtractLane, ir.InsertLane:
		return f.Op(args[len(args)-1]) == ir.Const
	case ir.Subvector:
		return in.Aux%uint64(in.Type.Lanes()) == 0
	case ir.StepVector:
		return false
	}
	_, ok := u.Plain(f, v)
	return ok
}

// RetieChoice exchanges operand i of a choice with the one that it overwrites. The three forms overwrite the else,
// the then and the mask.
func RetieChoice(in *mach.Inst, i int, bit, bif, bsl mach.Opcode) bool {
	other := [...]mach.Opcode{2: bif, 3: bsl}[min(i, 3)]
	if other == 0 || in.Op != bit && in.Op != other {
		return false
	}
	in.Op ^= bit ^ other
	in.Operands[1], in.Operands[i] = in.Operands[i], in.Operands[1]
	return true
}
