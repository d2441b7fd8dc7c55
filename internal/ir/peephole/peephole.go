// Package peephole rewrites an instruction into a canonical or a cheaper form.
//
// Unlike package simplify it makes new instructions, through a builder whose owner places them. Every rule either
// removes an operation or moves toward one spelling, so rewriting what a rule made comes to an end.
package peephole

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

type rewriter struct{ *ir.Builder }

// Rewrite returns a better value for v, whose operands are resolved, or None. It may exchange v's operands.
func Rewrite(b *ir.Builder, v ir.Value) ir.Value {
	r, in := rewriter{b}, b.At(v)
	if in.Op.Commutes() || in.Op == ir.ICmp || in.Op == ir.FCmp {
		if args := b.Args(v); b.Op(args[0]).IsConst() && !b.Op(args[1]).IsConst() {
			if args[0], args[1] = args[1], args[0]; !in.Op.Commutes() {
				in.Sub = uint8(in.Pred().Swapped())
			}
		}
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return r.withConstant(v)
	case ir.ZExt, ir.SExt:
		return r.extension(v)
	case ir.Trunc:
		return r.truncation(v)
	case ir.ICmp:
		return r.comparison(v)
	case ir.Select:
		return r.choice(v)
	case ir.FDiv:
		return r.division(v)
	}
	return ir.None
}

func (r rewriter) operand(v ir.Value, i int) ir.Value { return r.Resolve(r.Arg(v, i)) }

func isExtension(op ir.Op) bool { return op == ir.ZExt || op == ir.SExt }

func (r rewriter) withConstant(v ir.Value) ir.Value {
	in := *r.At(v)
	x, y := r.Args2(v)
	n, constant := r.Sint(y)
	switch inner := r.Op(x); {
	case !constant:
	case in.Op == ir.Sub && n != math.MinInt64>>(64-in.Type.ElemBits()):
		return r.ApplyFlags(ir.Add, in.Flags&ir.NSW, x, r.Int(in.Type, -n))
	case in.Op == ir.Xor && in.Type.IsBool() && (inner == ir.ICmp || inner == ir.FCmp):
		opposite := *r.At(x)
		opposite.Sub = uint8(opposite.Pred().Not())
		return r.Emit(opposite, r.operand(x, 0), r.operand(x, 1))
	case inner == in.Op && in.Op != ir.Sub && r.Op(r.operand(x, 1)) == ir.Const && r.Op(r.operand(x, 0)) != ir.Phi:
		// A stepped counter stays whole, so that its old value can die.
		flags, first := in.Flags&r.At(x).Flags, r.operand(x, 1)
		if m, _ := r.Sint(first); in.Op != ir.Add || m < 0 || n < 0 || ir.SignExtend(uint64(m+n), in.Type.ElemBits()) < 0 {
			flags &= ir.Disjoint
		}
		return r.ApplyFlags(in.Op, flags, r.operand(x, 0), r.Apply(in.Op, first, y))
	}
	return ir.None
}

func (r rewriter) extension(v ir.Value) ir.Value {
	x := r.Arg(v, 0)
	if inner := r.At(x); inner.Op == r.Op(v) || inner.Op == ir.ZExt {
		return r.CastFlags(inner.Op, inner.Flags, r.Type(v), r.operand(x, 0))
	}
	return ir.None
}

func (r rewriter) truncation(v ir.Value) ir.Value {
	t, x := r.Type(v), r.Arg(v, 0)
	switch op := r.Op(x); op {
	case ir.ZExt, ir.SExt, ir.Trunc:
		return r.Resize(op, t, r.operand(x, 0))
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		// C computes on int, and so extends what it is about to truncate.
		p, q := r.operand(x, 0), r.operand(x, 1)
		from := func(y ir.Value) bool { return isExtension(r.Op(y)) && r.Type(r.Arg(y, 0)) == t }
		if from(p) && (from(q) || r.Op(q) == ir.Const) {
			return r.Apply(op, r.Cast(ir.Trunc, t, p), r.Cast(ir.Trunc, t, q))
		}
	}
	return ir.None
}

// comparison compares what was extended.
func (r rewriter) comparison(v ir.Value) ir.Value {
	pred := r.At(v).Pred()
	x, y := r.Args2(v)
	op := r.Op(x)
	if !isExtension(op) || r.Type(r.Arg(x, 0)).IsBool() {
		return ir.None
	}
	x = r.operand(x, 0)
	t := r.Type(x)
	if op == ir.ZExt {
		pred = pred.Unsigned()
	}
	if n, ok := r.Sint(y); ok && (op == ir.SExt && n == ir.SignExtend(uint64(n), t.ElemBits()) || op == ir.ZExt && n >= 0 && n>>t.ElemBits() == 0) {
		return r.CmpInt(pred, x, n)
	}
	if r.Op(y) == op && r.Type(r.Arg(y, 0)) == t {
		return r.Cmp(pred, x, r.operand(y, 0))
	}
	return ir.None
}

// division multiplies by a reciprocal that is exact, or that the flags allow.
func (r rewriter) division(v ir.Value) ir.Value {
	in, y := *r.At(v), r.Arg(v, 1)
	bits, ok := r.Uint(y)
	divisor := math.Float64frombits(bits)
	if in.Type.Elem() == ir.Float {
		divisor = float64(math.Float32frombits(uint32(bits)))
	} else if in.Type.Elem() != ir.Double {
		return ir.None
	}
	const safeExponent = 120 // both the divisor and its reciprocal are normal floats
	fraction, exponent := math.Frexp(math.Abs(divisor))
	if !ok || !(fraction >= 0.5 && fraction < 1) || max(exponent, -exponent) > safeExponent || fraction != 0.5 && !in.Has(ir.AllowRecip) {
		return ir.None
	}
	return r.ApplyFlags(ir.FMul, in.Flags, r.Arg(v, 0), r.Float(in.Type, 1/divisor))
}
