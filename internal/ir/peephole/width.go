package peephole

import "github.com/weft/weft/internal/ir"

// C computes on int, and so extends much that it is about to truncate or compare. These rules do without that,
// which lets a vector hold more lanes.

func isExtension(op ir.Op) bool { return op == ir.ZExt || op == ir.SExt }

// isExtendedFrom reports whether v extends a value of type t.
func (r rewriter) isExtendedFrom(v ir.Value, t ir.Type) bool {
	return isExtension(r.Op(v)) && r.Type(r.Arg(v, 0)) == t
}

// extension merges two extensions. The inner one's flags are about x, and so still hold.
//
//	sext(sext x)  =>  sext x
//	zext(zext x)  =>  zext x
//	sext(zext x)  =>  zext x, since the sign that is extended is clear
func (r rewriter) extension(v ir.Value) ir.Value {
	narrow := r.Arg(v, 0)
	if inner := r.At(narrow); inner.Op == r.Op(v) || inner.Op == ir.ZExt {
		return r.CastFlags(inner.Op, inner.Flags, r.Type(v), r.operand(narrow, 0))
	}
	return ir.None
}

// truncation moves a truncation toward the narrow values that it came from.
//
//	trunc(zext x)           =>  zext x, or trunc x, whichever reaches the type
//	trunc(zext x + sext y)  =>  x + y, if they have the type
func (r rewriter) truncation(v ir.Value) ir.Value {
	t, wide := r.Type(v), r.Arg(v, 0)
	switch op := r.Op(wide); op {
	case ir.ZExt, ir.SExt, ir.Trunc:
		return r.Resize(op, t, r.operand(wide, 0))
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		// Their low bits depend on the operands' low bits alone. The narrow operation may wrap, so it has no flags.
		x, y := r.operand(wide, 0), r.operand(wide, 1)
		if r.isExtendedFrom(x, t) && (r.isExtendedFrom(y, t) || r.Op(y) == ir.Const) {
			return r.Apply(op, r.Cast(ir.Trunc, t, x), r.Cast(ir.Trunc, t, y)) // these casts fold away
		}
	}
	return ir.None
}

// comparison compares what was extended.
//
//	sext x < sext y  =>  x < y
//	zext x < c       =>  x < c, unsigned, if c is in the range of x
//
// A sext keeps both the signed and the unsigned order. After a zext nothing is negative, so both orders are the
// unsigned one of the narrow values.
func (r rewriter) comparison(v ir.Value) ir.Value {
	pred := r.At(v).Pred()
	left, right := r.Args2(v)
	extension := r.Op(left)
	if !isExtension(extension) || r.Type(r.Arg(left, 0)).IsBool() {
		return ir.None
	}
	x := r.operand(left, 0)
	t := r.Type(x)
	if extension == ir.ZExt {
		pred = pred.Unsigned()
	}
	if n, ok := r.Sint(right); ok && canYield(extension, t.ElemBits(), n) {
		return r.CmpInt(pred, x, n)
	}
	if r.Op(right) == extension && r.isExtendedFrom(right, t) {
		return r.Cmp(pred, x, r.operand(right, 0))
	}
	return ir.None
}

// canYield reports whether extending some integer of that many bits gives n.
func canYield(extension ir.Op, bits int, n int64) bool {
	if extension == ir.SExt {
		return n == ir.SignExtend(uint64(n), bits)
	}
	return n >= 0 && n>>bits == 0
}
