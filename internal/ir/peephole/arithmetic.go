package peephole

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// withConstant rewrites integer arithmetic whose second operand is a constant.
func (r rewriter) withConstant(v ir.Value) ir.Value {
	in := *r.At(v)
	x, c := r.Args2(v)
	n, isConstant := r.Sint(c)
	switch {
	case !isConstant:
	case in.Op == ir.Sub:
		// x - c => x + -c. That keeps nsw unless c is the least integer, which has no negative. It never keeps nuw.
		if least := int64(math.MinInt64) >> (64 - in.Type.ElemBits()); n != least {
			return r.ApplyFlags(ir.Add, in.Flags&ir.NSW, x, r.Int(in.Type, -n))
		}
	case in.Op == ir.Xor && in.Type.IsBool() && isComparison(r.Op(x)):
		// !(y < z) => y >= z. For floats, the new predicate is the one that holds for a NaN if the old does not.
		return r.Emit(r.negated(x), r.operand(x, 0), r.operand(x, 1))
	case r.Op(x) == in.Op:
		return r.mergeConstants(&in, x, c)
	}
	return ir.None
}

// mergeConstants rewrites the associative operation outer on inner, which is of the same kind, and d.
//
//	(x + c) + d  =>  x + (c + d)
func (r rewriter) mergeConstants(outer *ir.Inst, inner, d ir.Value) ir.Value {
	x, c := r.operand(inner, 0), r.operand(inner, 1)
	// A stepped counter stays whole, so that its old value can die.
	if r.Op(c) != ir.Const || r.Op(x) == ir.Phi {
		return ir.None
	}
	// If x, c and d share no bits, neither do x and c | d. And if neither of two steps up wraps, one step of their
	// sum does not, provided that the sum itself is in range.
	flags := outer.Flags & r.At(inner).Flags
	first, _ := r.Sint(c)
	second, _ := r.Sint(d)
	sum := ir.SignExtend(uint64(first+second), outer.Type.ElemBits())
	if stepsUp := outer.Op == ir.Add && first >= 0 && second >= 0 && sum >= 0; !stepsUp {
		flags &= ir.Disjoint
	}
	return r.ApplyFlags(outer.Op, flags, x, r.Apply(outer.Op, c, d))
}

// maxReciprocalExponent bounds a divisor, so that both it and its reciprocal are normal floats.
const maxReciprocalExponent = 120

// division multiplies by a reciprocal. That of a power of two is exact, so the result is the same. Any other is
// rounded, and needs the flag arcp.
//
//	x / 4.0  =>  x * 0.25
func (r rewriter) division(v ir.Value) ir.Value {
	in := *r.At(v)
	x, c := r.Args2(v)
	divisor, ok := r.floatConstant(c)
	if !ok || divisor == 0 || math.IsInf(divisor, 0) || math.IsNaN(divisor) {
		return ir.None
	}
	fraction, exponent := math.Frexp(math.Abs(divisor))
	isModerate := max(exponent, -exponent) <= maxReciprocalExponent
	isPowerOfTwo := fraction == 0.5
	if isModerate && (isPowerOfTwo || in.Has(ir.AllowRecip)) {
		return r.ApplyFlags(ir.FMul, in.Flags, x, r.Float(in.Type, 1/divisor))
	}
	return ir.None
}

// floatConstant returns the number in every lane of v, if that is a constant float or double.
func (r rewriter) floatConstant(v ir.Value) (x float64, ok bool) {
	bits, ok := r.Uint(v)
	switch r.Type(v).Elem() {
	case ir.Float:
		return float64(math.Float32frombits(uint32(bits))), ok
	case ir.Double:
		return math.Float64frombits(bits), ok
	}
	return 0, false
}
