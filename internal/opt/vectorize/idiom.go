package vectorize

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
)

// idiom finds what C spells in wide arithmetic, and vector units have as one narrow operation, or returns None.
//
//	abs(int(a) - int(b))                  =>     int(absdiff(a, b))
//	a > b ? a - b : b - a                 =>     absdiff(a, b)
//	(int(a) + int(b) + 1) >> 1            =>     int(average(a, b))
//	byte(min(max(x, 0), 255))             =>     a saturating truncation of x
//	byte(min(int(a) + int(b), 255))       =>     a saturating addition of a and b
func (p *plan) idiom(v ir.Value) ir.Value {
	args := p.ResolveArgs(v)
	switch p.Op(v) {
	case ir.Abs:
		if x := args[0]; p.Op(x) == ir.Sub {
			return p.difference(p.Arg(x, 0), p.Arg(x, 1))
		}
	case ir.Select:
		return p.chosenDifference(args[0], args[1], args[2])
	case ir.LShr, ir.AShr:
		if p.IsUint(args[1], 1) {
			return p.average(args[0])
		}
	case ir.Trunc:
		return p.saturation(p.Type(v), args[0])
	}
	return ir.None
}

// extended returns what x and y are both extensions of, and by which operation. That is Invalid if they are not.
func (p *plan) extended(x, y ir.Value) (a, b ir.Value, extension ir.Op) {
	x, y = p.Resolve(x), p.Resolve(y)
	extension = p.Op(x)
	if !isExtension(extension) || p.Op(y) != extension {
		return ir.None, ir.None, ir.Invalid
	}
	a, b = p.Arg(x, 0), p.Arg(y, 0)
	if p.Type(a) != p.Type(b) || p.Type(a).Bits() < 8 {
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
func (p *plan) difference(x, y ir.Value) ir.Value {
	a, b, extension := p.extended(x, y)
	if extension == ir.Invalid {
		return ir.None
	}
	return p.Cast(ir.ZExt, p.Type(x), p.Apply(absDiff(extension), a, b))
}

// chosenDifference finds x > y ? x - y : y - x.
func (p *plan) chosenDifference(cond, then, otherwise ir.Value) ir.Value {
	if p.Op(cond) != ir.ICmp || p.Op(then) != ir.Sub || p.Op(otherwise) != ir.Sub {
		return ir.None
	}
	x, y := p.Args2(then)
	pred := p.At(cond).Pred()
	greater, lesser := p.Args2(cond)
	if pred&ir.IfLess != 0 {
		pred, greater, lesser = pred.Swapped(), lesser, greater
	}
	areOpposite := p.Arg(otherwise, 0) == y && p.Arg(otherwise, 1) == x
	if !areOpposite || pred.IsEquality() {
		return ir.None
	}
	compares := ir.ZExt
	if pred.IsSigned() {
		compares = ir.SExt
	}
	switch a, b, extension := p.extended(x, y); {
	case extension == compares && a == greater && b == lesser: // the comparison is of the narrow values
		return p.difference(x, y)
	case x == greater && y == lesser:
		return p.Apply(absDiff(compares), x, y)
	}
	return ir.None
}

// average returns half of a sum, if that is a + b + 1 in any order.
func (p *plan) average(sum ir.Value) ir.Value {
	if p.Op(sum) != ir.Add {
		return ir.None
	}
	for side := range 2 {
		inner := p.Arg(sum, side)
		if p.Op(inner) != ir.Add {
			continue
		}
		x, y, one := p.Arg(inner, 0), p.Arg(sum, 1-side), p.Arg(inner, 1)
		if p.IsUint(y, 1) {
			y, one = one, y
		}
		a, b, extension := p.extended(x, y)
		if extension == ir.ZExt && p.IsUint(one, 1) && holdsSum(p.Type(sum), p.Type(a)) {
			return p.Cast(ir.ZExt, p.Type(sum), p.Apply(ir.UAvg, a, b))
		}
	}
	return ir.None
}

// holdsSum reports whether a wide integer has room for the carry and the sign of a sum of narrow ones.
func holdsSum(wide, narrow ir.Type) bool { return wide.Bits() > narrow.Bits()+1 }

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
func (p *plan) saturation(t ir.Type, x ir.Value) ir.Value {
	if t.Bits() < 8 || !ir.IsPow2(t.Bits()) {
		return ir.None
	}
	truncation, inner := p.clampTo(t, x)
	if inner == ir.None {
		return ir.None
	}
	if sum := p.Op(inner); sum == ir.Add || sum == ir.Sub {
		a, b, extension := p.extended(p.Args2(inner))
		direct, exists := saturatingSums[clampedSum{truncation, extension, sum}]
		if exists && p.Type(a) == t && holdsSum(p.Type(inner), t) {
			return p.Apply(direct, a, b)
		}
	}
	return p.Cast(truncation, t, inner)
}

// clampTo returns the value that x clamps to the signed or the unsigned range of t, or None, and the truncation that
// does the same.
func (p *plan) clampTo(t ir.Type, x ir.Value) (truncation ir.Op, inner ir.Value) {
	// under returns the value that v holds to a bound, by a minimum or a maximum, or None.
	under := func(v ir.Value, op ir.Op, bound int64) ir.Value {
		if p.Op(v) == op && p.Arg(v, 1) == p.Int(p.Type(v), bound) {
			return p.Resolve(p.Arg(v, 0))
		}
		return ir.None
	}
	between := func(low, high int64) ir.Value {
		return cmp.Or(under(under(x, ir.SMin, high), ir.SMax, low), under(under(x, ir.SMax, low), ir.SMin, high))
	}
	half := int64(1) << (t.Bits() - 1)
	if inner := between(-half, half-1); inner != ir.None {
		return ir.TruncSSat, inner
	}
	largest := 2*half - 1
	if inner := cmp.Or(between(0, largest), under(under(x, ir.UMin, largest), ir.SMax, 0)); inner != ir.None {
		return ir.TruncSUSat, inner
	}
	return ir.TruncUSat, under(x, ir.UMin, largest)
}

// maxReciprocal is the widest integer whose reciprocal one division of 64 bits can find.
const maxReciprocal = 32

// divideByInvariant multiplies by a reciprocal that is found ahead of the loop, after Granlund and Montgomery.
// It cannot trap, so it needs no mask. For unsigned numbers of w bits:
//
//	              log := ceil(log2(d))                    // these two ahead of the loop
//	n / d   =>    factor := (2^log - d) * 2^w / d + 1
//	              q := the high half of n * factor
//	              (q + (n-q)/2) >> (log-1)
//
// Signed numbers divide their magnitudes.
func (p *plan) divideByInvariant(op ir.Op, x, y ir.Value) ir.Value {
	t := p.Type(x)
	width, signed := int64(t.Bits()), op.IsOneOf(ir.SDiv, ir.SRem)
	n, d := x, p.Apply(ir.Freeze, y)
	if signed {
		n, d = p.Apply(ir.Abs, n), p.Apply(ir.Abs, d)
	}
	d = p.ApplyInt(ir.UMax, d, 1) // the loop may never come to divide by a zero
	log := p.Apply(ir.Sub, p.Int(t, width), p.Apply(ir.Ctlz, p.ApplyInt(ir.Add, d, -1)))
	factor := p.inSetup(func() ir.Value {
		wide := p.Cast(ir.ZExt, ir.I64, d)
		excess := p.Apply(ir.Sub, p.Apply(ir.Shl, p.Int(ir.I64, 1), p.Cast(ir.ZExt, ir.I64, log)), wide)
		fraction := p.Apply(ir.UDiv, p.ApplyInt(ir.Shl, excess, width), wide)
		return p.ApplyInt(ir.Add, p.Cast(ir.Trunc, t, fraction), 1)
	})
	q := p.Apply(ir.UMulHi, n, factor)
	halve := p.ApplyInt(ir.UMin, log, 1) // 0 for a divisor of 1, which has no shift to take it from
	q = p.Apply(ir.Add, q, p.Apply(ir.LShr, p.Apply(ir.Sub, n, q), halve))
	q = p.Apply(ir.LShr, q, p.Apply(ir.Sub, log, halve))
	if signed {
		sign := p.ApplyInt(ir.AShr, p.Apply(ir.Xor, x, y), width-1)
		q = p.Apply(ir.Sub, p.Apply(ir.Xor, q, sign), sign)
	}
	p.note("division by an invariant, through its reciprocal")
	if op.IsOneOf(ir.URem, ir.SRem) {
		return p.Apply(ir.Sub, x, p.Apply(ir.Mul, q, y))
	}
	return q
}
