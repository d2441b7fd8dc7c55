package peephole

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
)

// Idiom finds what C spells in wide arithmetic, and vector units have as one narrow operation, or returns None.
// It takes vectors, and scalars that are to become their lanes.
//
//	abs(int(a) - int(b))                  =>     int(absdiff(a, b))
//	a > b ? a - b : b - a                 =>     absdiff(a, b)
//	(int(a) + int(b) + 1) >> 1            =>     int(average(a, b))
//	byte(min(max(x, 0), 255))             =>     a saturating truncation of x
//	byte(min(int(a) + int(b), 255))       =>     a saturating addition of a and b
func Idiom(b *ir.Builder, v ir.Value) ir.Value {
	r, args := rewriter{b}, b.ResolveArgs(v)
	if t := r.Type(v); !t.IsInt() || len(args) == 0 || max(t.ElemBits(), r.Type(args[0]).ElemBits()) > 64 {
		return ir.None
	}
	switch r.Op(v) {
	case ir.Abs:
		if x := args[0]; r.Op(x) == ir.Sub {
			return r.difference(r.Arg(x, 0), r.Arg(x, 1))
		}
	case ir.Select:
		return r.chosenDifference(args[0], args[1], args[2])
	case ir.LShr, ir.AShr, ir.SDiv:
		return r.average(v, r.Type(v))
	case ir.Sub:
		return r.averageByBits(args[0], args[1])
	case ir.Trunc:
		if isExtension(r.Op(args[0])) && r.Type(r.Arg(args[0], 0)) == r.Type(v) { // what another idiom leaves
			return r.operand(args[0], 0)
		}
		if r.Op(args[0]) == ir.LShr {
			return r.average(args[0], r.Type(v))
		}
		return r.saturation(r.Type(v), args[0])
	}
	return ir.None
}

// extended returns what x and y are both extensions of, and by which operation. That is Invalid if they are not.
func (r rewriter) extended(x, y ir.Value) (a, b ir.Value, extension ir.Op) {
	x, y = r.Resolve(x), r.Resolve(y)
	extension = r.Op(x)
	if !isExtension(extension) || r.Op(y) != extension {
		return ir.None, ir.None, ir.Invalid
	}
	a, b = r.Arg(x, 0), r.Arg(y, 0)
	if r.Type(a) != r.Type(b) || r.Type(a).ElemBits() < 8 {
		return ir.None, ir.None, ir.Invalid
	}
	return a, b, extension
}

// absDiff returns the absolute difference of the numbers that an extension takes.
func absDiff(extension ir.Op) ir.Op {
	if extension == ir.SExt {
		return ir.SAbsDiff
	}
	return ir.UAbsDiff
}

// difference returns |x - y| for two extensions. It fits their narrow type as an unsigned number.
func (r rewriter) difference(x, y ir.Value) ir.Value {
	a, b, extension := r.extended(x, y)
	if extension == ir.Invalid {
		return ir.None
	}
	return r.Cast(ir.ZExt, r.Type(x), r.Apply(absDiff(extension), a, b))
}

// chosenDifference finds x > y ? x - y : y - x.
func (r rewriter) chosenDifference(cond, then, otherwise ir.Value) ir.Value {
	if r.Op(cond) != ir.ICmp || r.Op(then) != ir.Sub || r.Op(otherwise) != ir.Sub {
		return ir.None
	}
	x, y := r.Args2(then)
	pred := r.At(cond).Pred()
	greater, lesser := r.Args2(cond)
	if pred&ir.IfLess != 0 {
		pred, greater, lesser = pred.Swapped(), lesser, greater
	}
	areOpposite := r.Arg(otherwise, 0) == y && r.Arg(otherwise, 1) == x
	if !areOpposite || pred.IsEquality() {
		return ir.None
	}
	compares := ir.ZExt
	if pred.IsSigned() {
		compares = ir.SExt
	}
	switch a, b, extension := r.extended(x, y); {
	case extension == compares && a == greater && b == lesser: // the comparison is of the narrow values
		return r.difference(x, y)
	case x == greater && y == lesser:
		return r.Apply(absDiff(compares), x, y)
	}
	return ir.None
}

// holdsSum reports whether a wide integer has room for the carry and the sign of a sum of narrow ones.
func holdsSum(wide, narrow ir.Type) bool { return wide.ElemBits() > narrow.ElemBits()+1 }

// clampedSum is a saturating truncation of the sum or the difference of two extensions.
type clampedSum struct{ truncation, extension, sum ir.Op }

// saturatingSums has the operations that give such a result straight from the narrow values.
var saturatingSums = map[clampedSum]ir.Op{
	{ir.TruncSSat, ir.SExt, ir.Add}:  ir.SAddSat,
	{ir.TruncSSat, ir.SExt, ir.Sub}:  ir.SSubSat,
	{ir.TruncUSat, ir.ZExt, ir.Add}:  ir.UAddSat,
	{ir.TruncSUSat, ir.ZExt, ir.Add}: ir.UAddSat,
	{ir.TruncSUSat, ir.ZExt, ir.Sub}: ir.USubSat,
}

// saturation truncates x to t, if x is clamped to just the range of t.
func (r rewriter) saturation(t ir.Type, x ir.Value) ir.Value {
	if t.ElemBits() < 8 || !ir.IsPow2(t.ElemBits()) {
		return ir.None
	}
	truncation, inner := r.clampTo(t, x)
	if inner == ir.None {
		return ir.None
	}
	if sum := r.Op(inner); sum == ir.Add || sum == ir.Sub {
		a, b, extension := r.extended(r.Args2(inner))
		direct, exists := saturatingSums[clampedSum{truncation, extension, sum}]
		if exists && r.Type(a) == t && holdsSum(r.Type(inner), t) {
			return r.Apply(direct, a, b)
		}
	}
	return r.Cast(truncation, t, inner)
}

// clampTo returns the value that x clamps to the signed or the unsigned range of t, or None, and the truncation that
// does the same.
func (r rewriter) clampTo(t ir.Type, x ir.Value) (truncation ir.Op, inner ir.Value) {
	// under returns the value that v holds to a bound, by a minimum or a maximum, or None.
	under := func(v ir.Value, op ir.Op, bound int64) ir.Value {
		if r.Op(v) == op && r.Arg(v, 1) == r.Int(r.Type(v), bound) {
			return r.Resolve(r.Arg(v, 0))
		}
		return ir.None
	}
	between := func(low, high int64) ir.Value {
		return cmp.Or(under(under(x, ir.SMin, high), ir.SMax, low), under(under(x, ir.SMax, low), ir.SMin, high))
	}
	half := int64(1) << (t.ElemBits() - 1)
	if inner := between(-half, half-1); inner != ir.None {
		return ir.TruncSSat, inner
	}
	largest := 2*half - 1
	if inner := cmp.Or(between(0, largest), under(under(x, ir.UMin, largest), ir.SMax, 0)); inner != ir.None {
		return ir.TruncSUSat, inner
	}
	return ir.TruncUSat, under(x, ir.UMin, largest)
}
