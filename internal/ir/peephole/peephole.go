// Package peephole rewrites an instruction into a canonical or a cheaper form.
//
// Unlike package simplify it makes new instructions, through a builder whose owner places them. Every rule either
// removes an operation or moves toward one spelling, so rewriting what a rule made comes to an end.
//
// A rule is written "before => after", where x, y and z are any values and c and d are constants. Its result may be
// more defined than the instruction, and never less. So a new instruction gets a flag such as nsw, which makes its
// result poison if it does not hold, only where the rule says why it does.
package peephole

import "github.com/weft/weft/internal/ir"

type rewriter struct{ *ir.Builder }

// Rewrite returns a better value for v, or None. It may exchange v's operands. They must be resolved, and
// simplify.Fold must have found nothing for v: the rules do not expect x ^ 0, say.
func Rewrite(b *ir.Builder, v ir.Value) ir.Value {
	r := rewriter{b}
	r.putConstantSecond(v)
	switch r.Op(v) {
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

// putConstantSecond changes v in place, so that other rules need look for a constant on one side only.
//
//	c + x  =>  x + c
//	c < x  =>  x > c
func (r rewriter) putConstantSecond(v ir.Value) {
	in := r.At(v)
	compares := isComparison(in.Op)
	if !compares && !in.Op.Commutes() {
		return
	}
	if args := r.Args(v); r.Op(args[0]).IsConst() && !r.Op(args[1]).IsConst() {
		args[0], args[1] = args[1], args[0]
		if compares {
			in.Sub = uint8(in.Pred().Swapped())
		}
	}
}

// operand returns v's operand i, without copies.
func (r rewriter) operand(v ir.Value, i int) ir.Value { return r.Resolve(r.Arg(v, i)) }

func isComparison(op ir.Op) bool { return op == ir.ICmp || op == ir.FCmp }

// negated returns the comparison that holds exactly when cond does not, without its operands.
func (r rewriter) negated(cond ir.Value) ir.Inst {
	in := *r.At(cond)
	in.Sub = uint8(in.Pred().Not())
	return in
}
