package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// extremumOf returns the minimum or maximum instruction that the Select v is, or 0, with its operands in order.
// Such an instruction gives its second operand unless the first is strictly beyond it, so also if either is a NaN.
//
//	x < y ? x : y   =>   minps(x, y)
func extremumOf(f *ir.Func, v ir.Value) (op mach.Opcode, first, second ir.Value) {
	cond, x, y := f.Args3(v)
	if f.Op(cond) != ir.FCmp {
		return 0, x, y
	}
	p := f.At(cond).Pred()
	left, right := f.Args2(cond)
	if p&ir.IfUnordered != 0 {
		p, x, y = p.Not(), y, x
	}
	if left == y {
		p, left, right = p.Swapped(), right, left
	}
	// Equal operands differ at most in the sign of a zero. Where that does not matter, <= is as good as <.
	if f.At(v).Has(ir.NoSignedZeros) || f.At(cond).Has(ir.NoSignedZeros) {
		p &^= ir.IfEqual
	}
	switch {
	case left != x || right != y:
	case p == ir.FOLT:
		op = MINF.of(f.Type(v))
	case p == ir.FOGT:
		op = MAXF.of(f.Type(v))
	}
	return op, x, y
}

func isExtremum(f *ir.Func, v ir.Value) bool {
	op, _, _ := extremumOf(f, v)
	return op != 0
}

func (l lowering) lowerSelect(v ir.Value) ir.Value {
	if op, first, second := extremumOf(l.Func, v); op != 0 {
		return l.row(op, first, second)
	}
	cond, x, y := l.Args3(v)
	switch t := l.Type(v); {
	case t.IsBool():
		return ir.None
	case l.Type(cond).IsVector():
		return l.blend(cond, x, y)
	case t.IsVector():
		return l.Select(l.Splat(t.AsBool(), cond), x, y)
	}
	return l.chooseScalar(cond, x, y)
}

// chooseScalar chooses between floats in their vector registers, by a mask in the low lane, and so takes no branch.
func (l lowering) chooseScalar(cond, x, y ir.Value) ir.Value {
	t := l.Type(x)
	laneBits := min(max(t.Bits(), 32), 64)
	lanes := ir.Vector(128/laneBits, ir.Int(laneBits))
	var mask ir.Value
	switch {
	case l.Op(cond) == ir.FCmp && isFloatOrDouble(t) && l.Type(l.Arg(cond, 0)) == t:
		mask = l.compareFloats(lanes, l.At(cond).Pred(), l.Arg(cond, 0), l.Arg(cond, 1))
	case t.Bits() > laneBits:
		mask = l.Splat(lanes, l.Cast(ir.SExt, lanes.Elem(), cond))
	default:
		mask = l.InsertAt(l.Undef(lanes), l.Cast(ir.SExt, lanes.Elem(), cond), 0)
	}
	inLanes := func(x ir.Value) ir.Value {
		if n, constant := l.Uint(x); constant && (t.Bits() <= laneBits || n == 0) {
			return l.Const(lanes, n)
		}
		return l.view(lanes, x)
	}
	return l.view(t, l.blend(mask, inLanes(x), inLanes(y)))
}

// blend chooses by a mask of integer lanes, each of which is all ones or all zeros.
//
//	mask ? x : y   =>   blendv(y, x, mask),  or  mask & x | ^mask & y
func (l lowering) blend(mask, x, y ir.Value) ir.Value {
	t, bits := l.Type(x), l.Type(mask)
	if l.Op(mask) == ir.Xor && l.IsOnes(l.Arg(mask, 1)) {
		mask, x, y = l.Arg(mask, 0), y, x
	}
	// With such a constant, or with AVX-512's vpternlog, logic takes one cheaper instruction.
	logicWins := l.IsZero(x) || l.IsZero(y) || l.IsOnes(x) || l.IsOnes(y) || l.t.has(avx512)
	if !logicWins && l.t.has(sse41) {
		return l.blendBySigns(mask, x, y)
	}
	x, y = l.Bitcast(bits, x), l.Bitcast(bits, y)
	switch {
	case l.IsOnes(x):
		return l.Bitcast(t, l.Apply(ir.Or, mask, y))
	case l.IsOnes(y):
		return l.Bitcast(t, l.Apply(ir.Or, l.Not(mask), x))
	}
	return l.Bitcast(t, l.Apply(ir.Or, l.Apply(ir.And, mask, x), l.Apply(ir.And, l.Not(mask), y)))
}

// blendBySigns uses the instructions that look at the top bit of each byte, doubleword or quadword of the mask.
func (l lowering) blendBySigns(mask, x, y ir.Value) ir.Value {
	laneBytes := l.Type(x).ElemBits() / 8
	testsSign := l.Op(mask) == ir.ICmp && l.At(mask).Pred() == ir.SGT && l.IsZero(l.Arg(mask, 0))
	if laneBytes == 2 {
		laneBytes = 1 // words are blended as bytes, so both bytes of their mask count
	} else if testsSign {
		mask = l.Arg(mask, 1)
	}
	return l.row(either(l.t.has(avx), &BLENDV, &BLENDV0).at(laneBytes), y, x, mask)
}

// compareFloats compares vectors, or scalars, to integer lanes of type t. Before AVX there are only eight predicates,
// and the others come from swapping the operands or from two comparisons.
func (l lowering) compareFloats(t ir.Type, p ir.Pred, x, y ir.Value) ir.Value {
	from := l.Type(x)
	switch {
	case !isFloatOrDouble(from):
		return ir.None
	case p == ir.FFalse:
		return l.Int(t, 0)
	case p == ir.FTrue:
		return l.Int(t, -1)
	case l.t.hasFloatPredicate(p):
		return l.machine(CMPF.of(from), t, int(floatPredicates[p]), x, y)
	case p == ir.FONE:
		return l.Apply(ir.And, l.compareFloats(t, ir.FORD, x, y), l.compareFloats(t, ir.FUNE, x, y))
	case p == ir.FUEQ:
		return l.Apply(ir.Or, l.compareFloats(t, ir.FUNO, x, y), l.compareFloats(t, ir.FOEQ, x, y))
	case from.IsVector():
		return l.CmpTo(t, p.Swapped(), y, x)
	}
	return l.compareFloats(t, p.Swapped(), y, x)
}

// compareIntegers builds every predicate from equality and signed greater-than, which is all there is before AVX-512.
//
//	x >=u y   =>   umin(x, y) == y
//	x >u y    =>   x ^ sign >s y ^ sign
func (l lowering) compareIntegers(p ir.Pred, x, y ir.Value) ir.Value {
	t := l.Type(x)
	cmp := func(p ir.Pred, x, y ir.Value) ir.Value { return l.CmpTo(t, p, x, y) }
	switch {
	case p == ir.NE:
		return l.Not(cmp(ir.EQ, x, y))
	case p&ir.IfLess != 0:
		return cmp(p.Swapped(), y, x)
	case p == ir.SGE:
		return l.Not(cmp(ir.SGT, y, x))
	case p == ir.UGE && l.offers(PMINU.of(t), t):
		return cmp(ir.EQ, l.Apply(ir.UMin, x, y), y)
	case p == ir.UGE && l.offers(PSUBUS.of(t), t):
		return cmp(ir.EQ, l.Apply(ir.USubSat, y, x), l.Zero(t))
	case p == ir.UGE:
		return l.Not(cmp(ir.UGT, y, x))
	case p == ir.UGT:
		return cmp(ir.SGT, l.flipSigns(x), l.flipSigns(y))
	}
	return l.compareQuadwords(p, x, y)
}

// flipSigns maps the unsigned order to the signed one. To flip the top bit is to add it, so a constant addend takes it.
func (l lowering) flipSigns(x ir.Value) ir.Value {
	sign := -int64(signBit(l.Type(x)))
	if l.Op(x) == ir.Add && l.Op(l.Arg(x, 1)) == ir.Const {
		return l.Apply(ir.Add, l.Arg(x, 0), l.ApplyInt(ir.Xor, l.Arg(x, 1), sign))
	}
	return l.ApplyInt(ir.Xor, x, sign)
}

// compareQuadwords does EQ or SGT by comparing the lanes' halves, where pcmpeqq or pcmpgtq is missing.
func (l lowering) compareQuadwords(p ir.Pred, x, y ir.Value) ir.Value {
	t, halves := l.Type(x), l.Type(l.as(ir.I32, x))
	reorder := func(x ir.Value, from func(int) int) ir.Value {
		return l.ShuffleBy(l.as(ir.I32, x), ir.None, halves.Lanes(), from)
	}
	otherHalf, highHalf := func(i int) int { return i ^ 1 }, func(i int) int { return i | 1 }
	equal := l.CmpTo(halves, ir.EQ, l.as(ir.I32, x), l.as(ir.I32, y))
	if p == ir.EQ {
		return l.Bitcast(t, l.Apply(ir.And, equal, reorder(equal, otherHalf)))
	}
	greater := l.CmpTo(halves, ir.SGT, l.as(ir.I32, x), l.as(ir.I32, y))
	if !l.IsZero(x) { // 0 > y is decided by the high half alone
		// Where the high halves are equal, the borrow from the low ones fills the high half of the difference.
		borrow := l.as(ir.I32, l.Apply(ir.Sub, y, x))
		greater = l.Apply(ir.Or, greater, l.Apply(ir.And, equal, borrow))
	}
	return l.Bitcast(t, reorder(greater, highHalf))
}
