package legalize

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

func isShortFloat(t ir.Type) bool { return t.IsFloat() && t.ElemBits() == 16 }

func isUsualFloat(t ir.Type) bool { return t.Kind() == ir.KindFloat || t.Kind() == ir.KindDouble }

// fractionBits gives the bits below the exponent of each format.
var fractionBits = [...]int64{ir.KindHalf: 10, ir.KindBFloat: 7, ir.KindFloat: 23, ir.KindDouble: 52, ir.KindFP80: 64, ir.KindFP128: 112}

func (l *Legalizer) asInt(x ir.Value) ir.Value { return l.Bitcast(l.Type(x).AsInt(), x) }

// real returns the constant x, which a double holds exactly, in any floating-point type.
func (l *Legalizer) real(t ir.Type, x float64) ir.Value {
	switch {
	case isUsualFloat(t):
		return l.Float(t, x)
	case isShortFloat(t):
		return l.Cast(ir.FPTrunc, t, l.Float(t.WithElem(ir.Float), x))
	}
	return l.Cast(ir.FPExt, t, l.Float(t.WithElem(ir.Double), x))
}

// expandFloat returns None where a vector must go lane by lane.
func (l *Legalizer) expandFloat(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	t := l.Type(x)
	switch in.Op {
	case ir.FNeg:
		return l.Bitcast(t, l.Apply(ir.Xor, l.asInt(x), l.Not(l.signedMax(t.AsInt()))))
	case ir.FAbs:
		return l.Bitcast(t, l.Apply(ir.And, l.asInt(x), l.signedMax(t.AsInt())))
	case ir.CopySign:
		size := l.signedMax(t.AsInt())
		return l.Bitcast(t, l.Apply(ir.Or, l.Apply(ir.And, l.asInt(x), size), l.Apply(ir.And, l.asInt(y), l.Not(size))))
	case ir.IsFPClass:
		return l.classify(x, in.Aux)
	case ir.FMulAdd:
		return l.ApplyFlags(ir.FAdd, in.Flags, l.ApplyFlags(ir.FMul, in.Flags, x, args[1]), y)
	case ir.Canonicalize:
		return l.Apply(ir.FMul, x, l.Apply(ir.Opaque, l.real(t, 1)))
	}
	if isShortFloat(t) {
		if in.Op == ir.Math && t.IsVector() {
			return ir.None // no library has these lanes
		}
		return l.throughFloat(v)
	}
	switch in.Op {
	case ir.MinNum, ir.MaxNum, ir.MinimumNum, ir.MaximumNum, ir.Minimum, ir.Maximum:
		return l.extremum(in.Op, in.Flags, x, y)
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Rint:
		if isUsualFloat(t) {
			return l.round(in.Op, x)
		}
	}
	return l.floatByLibrary(v)
}

// throughFloat computes on half or bfloat in a format with more than twice the digits, so that rounding twice
// does no harm. A fused multiply-add needs still more.
func (l *Legalizer) throughFloat(v ir.Value) ir.Value {
	in, wide := *l.At(v), ir.Float
	if in.Op == ir.FMA {
		wide = ir.Double
	}
	l.note(Promote, l.Type(l.Arg(v, 0)))
	var space [3]ir.Value
	args := append(space[:0], l.Args(v)...)
	for i, arg := range args {
		if t := l.Type(arg); t.IsFloat() {
			args[i] = l.Cast(ir.FPExt, t.WithElem(wide), arg)
		}
	}
	switch {
	case in.Op == ir.FCmp:
		return l.Cast(ir.SExt, in.Type, l.Like(v, in.Type.AsBool(), args...))
	case in.Type.IsInt():
		return l.Like(v, in.Type, args...)
	}
	return l.Cast(ir.FPTrunc, in.Type, l.Like(v, in.Type.WithElem(wide), args...))
}

// extremum builds on the choice x < y ? x : y, which gives y where either is a NaN or both are zeros.
func (l *Legalizer) extremum(op ir.Op, flags ir.Flags, x, y ir.Value) ir.Value {
	t, order, zeros := l.Type(x), ir.FOLT, ir.Or
	if op == ir.MaxNum || op == ir.MaximumNum || op == ir.Maximum {
		order, zeros = ir.FOGT, ir.And
	}
	choose := func(x, y ir.Value) ir.Value { return l.Select(l.Cmp(order, x, y), x, y) }
	chosen := choose(x, y)
	if op != ir.MinNum && op != ir.MaxNum && flags&ir.NoSignedZeros == 0 {
		// The two orders differ only in the sign of a zero, or where there is a NaN.
		chosen = l.Bitcast(t, l.Apply(zeros, l.asInt(chosen), l.asInt(choose(y, x))))
		if flags&ir.NoNaNs == 0 && op != ir.Minimum && op != ir.Maximum {
			chosen = l.Select(l.Cmp(ir.FUNO, x, x), y, chosen)
		}
	}
	switch {
	case flags&ir.NoNaNs != 0:
		return chosen
	case op == ir.Minimum || op == ir.Maximum:
		return l.Select(l.Cmp(ir.FUNO, x, y), l.Bitcast(t, l.Int(t.AsInt(), -1)), chosen)
	}
	return l.Select(l.Cmp(ir.FUNO, y, y), x, chosen)
}

// round adds and subtracts the least power of two whose neighbours are integers, and corrects the direction.
func (l *Legalizer) round(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x)
	if op == ir.Round {
		// With a whole half added, the number just below a half would round up.
		nearlyHalf := l.Float(t, 0.5-math.Ldexp(1, -2-int(fractionBits[t.Kind()])))
		return l.Apply(ir.FTrunc, l.Apply(ir.FAdd, x, l.Apply(ir.CopySign, nearlyHalf, x)))
	}
	large, size := l.Float(t, math.Ldexp(1, int(fractionBits[t.Kind()]))), l.Apply(ir.FAbs, x)
	shift := l.Select(l.Cmp(ir.FOLT, size, large), large, l.Zero(t))
	nearest := l.Apply(ir.FSub, l.Apply(ir.FAdd, size, shift), shift)
	oneIf := func(p ir.Pred, x, y ir.Value) ir.Value { return l.Select(l.Cmp(p, x, y), l.Float(t, 1), l.Zero(t)) }
	if op == ir.FTrunc {
		nearest = l.Apply(ir.FSub, nearest, oneIf(ir.FOGT, nearest, size))
	}
	sign := l.Apply(ir.Xor, l.asInt(x), l.asInt(size))
	signed := func(size ir.Value) ir.Value { return l.Bitcast(t, l.Apply(ir.Or, l.asInt(size), sign)) }
	nearest = signed(nearest)
	switch op {
	case ir.Floor:
		return l.Apply(ir.FSub, nearest, oneIf(ir.FOGT, nearest, x))
	case ir.Ceil:
		return signed(l.Apply(ir.FAdd, nearest, oneIf(ir.FOLT, nearest, x)))
	}
	return nearest
}

// classify tests the bits. Each of LLVM's classes is a range of magnitudes with one sign, or for NaNs with any.
func (l *Legalizer) classify(x ir.Value, classes uint64) ir.Value {
	t, kind := l.Type(x).AsInt(), l.Type(x).Kind()
	bits, fraction := l.asInt(x), fractionBits[kind]
	power := func(n int64) ir.Value { return l.ApplyInt(ir.Shl, l.Int(t, 1), n) }
	size, normal := l.Apply(ir.And, bits, l.signedMax(t)), power(fraction)
	infinity := l.Apply(ir.Sub, power(int64(t.ElemBits()-1)), normal)
	if kind == ir.KindFP80 { // which stores its leading one
		fraction--
		infinity = l.Apply(ir.Or, infinity, power(fraction))
	}
	bounds := [...]ir.Value{
		l.Zero(t), l.Int(t, 1), normal, infinity, l.ApplyInt(ir.Add, infinity, 1),
		l.Apply(ir.Or, infinity, power(fraction-1)), power(int64(t.ElemBits() - 1)),
	}
	const negativeZero, positiveZero = 5, 6
	result := l.Zero(t.AsBool())
	for i := range len(bounds) - 1 {
		negative, positive := classes>>(i%2)&1, classes>>(i%2)&1
		if i < 4 {
			negative, positive = classes>>(negativeZero-i)&1, classes>>(positiveZero+i)&1
		}
		if negative+positive == 0 {
			continue
		}
		within := l.Cmp(ir.ULT, l.Apply(ir.Sub, size, bounds[i]), l.Apply(ir.Sub, bounds[i+1], bounds[i]))
		if negative > positive {
			within = l.Apply(ir.And, within, l.CmpInt(ir.SLT, bits, 0))
		} else if positive > negative {
			within = l.Apply(ir.And, within, l.CmpInt(ir.SGT, bits, -1))
		}
		result = l.Apply(ir.Or, result, within)
	}
	return result
}
