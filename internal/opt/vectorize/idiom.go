package vectorize

import (
	"github.com/weft/weft/internal/ir"
)

// idiom finds what C spells in wide arithmetic, and vector units have as one narrow operation.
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

// extended returns what x and y are both extensions of, and by which operation.
func (p *plan) extended(x, y ir.Value) (a, b ir.Value, op ir.Op) {
	x, y = p.Resolve(x), p.Resolve(y)
	if op = p.Op(x); op != ir.ZExt && op != ir.SExt || p.Op(y) != op {
		return ir.None, ir.None, ir.Invalid
	}
	if a, b = p.Arg(x, 0), p.Arg(y, 0); p.Type(a) != p.Type(b) || p.Type(a).Bits() < 8 {
		return ir.None, ir.None, ir.Invalid
	}
	return a, b, op
}

func bySign(extension, signed, unsigned ir.Op) ir.Op {
	if extension == ir.SExt {
		return signed
	}
	return unsigned
}

func (p *plan) difference(x, y ir.Value) ir.Value {
	a, b, extension := p.extended(x, y)
	if extension == ir.Invalid {
		return ir.None
	}
	return p.Cast(ir.ZExt, p.Type(x), p.Apply(bySign(extension, ir.SAbsDiff, ir.UAbsDiff), a, b))
}

// chosenDifference finds x > y ? x - y : y - x.
func (p *plan) chosenDifference(cond, then, otherwise ir.Value) ir.Value {
	if p.Op(cond) != ir.ICmp || p.Op(then) != ir.Sub || p.Op(otherwise) != ir.Sub {
		return ir.None
	}
	x, y := p.Args2(then)
	pred := p.At(cond).Pred()
	left, right := p.Args2(cond)
	if pred&ir.IfLess != 0 {
		pred, left, right = pred.Swapped(), right, left
	}
	if p.Arg(otherwise, 0) != y || p.Arg(otherwise, 1) != x || pred.IsEquality() {
		return ir.None
	}
	extension := ir.ZExt
	if pred.IsSigned() {
		extension = ir.SExt
	}
	if a, b, own := p.extended(x, y); own == extension && a == left && b == right {
		return p.difference(x, y)
	} else if x == left && y == right {
		return p.Apply(bySign(extension, ir.SAbsDiff, ir.UAbsDiff), x, y)
	}
	return ir.None
}

// average returns half of a sum, if that is a + b + 1 in any order.
func (p *plan) average(sum ir.Value) ir.Value {
	for side := 0; side < 2 && p.Op(sum) == ir.Add; side++ {
		inner := p.Arg(sum, side)
		if p.Op(inner) != ir.Add {
			continue
		}
		x, y, one := p.Arg(inner, 0), p.Arg(sum, 1-side), p.Arg(inner, 1)
		if p.IsUint(y, 1) {
			y, one = one, y
		}
		if a, b, extension := p.extended(x, y); extension == ir.ZExt && p.IsUint(one, 1) && p.Type(sum).Bits() > p.Type(a).Bits()+1 {
			return p.Cast(ir.ZExt, p.Type(sum), p.Apply(ir.UAvg, a, b))
		}
	}
	return ir.None
}

// saturation truncates x to t, if x is clamped to just the range of t.
func (p *plan) saturation(t ir.Type, x ir.Value) ir.Value {
	if t.Bits() < 8 || !ir.IsPow2(t.Bits()) {
		return ir.None
	}
	strip := func(x ir.Value, op ir.Op, bound int64) ir.Value {
		if p.Op(x) == op && p.Arg(x, 1) == p.Int(p.Type(x), bound) {
			return p.Resolve(p.Arg(x, 0))
		}
		return ir.None
	}
	clamped := func(low, high int64) ir.Value {
		return max(strip(strip(x, ir.SMin, high), ir.SMax, low), strip(strip(x, ir.SMax, low), ir.SMin, high))
	}
	half := int64(1) << (t.Bits() - 1)
	op, inner := ir.TruncSSat, clamped(-half, half-1)
	if inner == ir.None {
		op, inner = ir.TruncSUSat, max(clamped(0, 2*half-1), strip(strip(x, ir.UMin, 2*half-1), ir.SMax, 0))
	}
	if inner == ir.None {
		op, inner = ir.TruncUSat, strip(x, ir.UMin, 2*half-1)
	}
	if inner == ir.None {
		return ir.None
	}
	if sum := p.Op(inner); sum == ir.Add || sum == ir.Sub {
		type form struct{ clamp, extension, sum ir.Op }
		a, b, extension := p.extended(p.Args2(inner))
		if direct, ok := map[form]ir.Op{
			{ir.TruncSSat, ir.SExt, ir.Add}: ir.SAddSat, {ir.TruncSSat, ir.SExt, ir.Sub}: ir.SSubSat,
			{ir.TruncUSat, ir.ZExt, ir.Add}: ir.UAddSat, {ir.TruncSUSat, ir.ZExt, ir.Add}: ir.UAddSat, {ir.TruncSUSat, ir.ZExt, ir.Sub}: ir.USubSat,
		}[form{op, extension, sum}]; ok && p.Type(a) == t && p.Type(inner).Bits() > t.Bits()+1 {
			return p.Apply(direct, a, b)
		}
	}
	return p.Cast(op, t, inner)
}

// maxReciprocal is the widest integer whose reciprocal one division of 64 bits can find.
const maxReciprocal = 32

// divideByInvariant multiplies by a reciprocal that is found ahead of the loop, after Granlund and Montgomery.
// It cannot trap, so it needs no mask.
func (p *plan) divideByInvariant(op ir.Op, x, y ir.Value) ir.Value {
	t := p.Type(x)
	width, signed := int64(t.Bits()), op == ir.SDiv || op == ir.SRem
	n, d := x, p.Apply(ir.Freeze, y)
	if signed {
		n, d = p.Apply(ir.Abs, n), p.Apply(ir.Abs, d)
	}
	d = p.ApplyInt(ir.UMax, d, 1)
	log := p.Apply(ir.Sub, p.Int(t, width), p.Apply(ir.Ctlz, p.ApplyInt(ir.Add, d, -1)))
	factor := p.ahead(func() ir.Value {
		wide := p.Cast(ir.ZExt, ir.I64, d)
		excess := p.Apply(ir.Sub, p.Apply(ir.Shl, p.Int(ir.I64, 1), p.Cast(ir.ZExt, ir.I64, log)), wide)
		return p.ApplyInt(ir.Add, p.Cast(ir.Trunc, t, p.Apply(ir.UDiv, p.ApplyInt(ir.Shl, excess, width), wide)), 1)
	})
	q, halve := p.Apply(ir.UMulHi, n, factor), p.ApplyInt(ir.UMin, log, 1)
	q = p.Apply(ir.LShr, p.Apply(ir.Add, q, p.Apply(ir.LShr, p.Apply(ir.Sub, n, q), halve)), p.Apply(ir.Sub, log, halve))
	if signed {
		sign := p.ApplyInt(ir.AShr, p.Apply(ir.Xor, x, y), width-1)
		q = p.Apply(ir.Sub, p.Apply(ir.Xor, q, sign), sign)
	}
	if p.note("division by an invariant, through its reciprocal"); op == ir.URem || op == ir.SRem {
		return p.Apply(ir.Sub, x, p.Apply(ir.Mul, q, y))
	}
	return q
}
