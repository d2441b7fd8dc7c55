package legalize

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// format describes a floating-point type. From the top, its bits are the sign, the exponent and the fraction.
type format struct {
	exponentBits, fractionBits int
	precision                  int // the significand's digits; one more than are stored, but for x86_fp80
}

var formats = [...]format{
	ir.KindHalf: {5, 10, 11}, ir.KindBFloat: {8, 7, 8}, ir.KindFloat: {8, 23, 24}, ir.KindDouble: {11, 52, 53},
	ir.KindFP80: {15, 64, 64}, ir.KindFP128: {15, 112, 113},
}

func formatOf(t ir.Type) format { return formats[t.Kind()] }

// maxExponent returns the exponent of the greatest finite number, which is also the bias.
func (f format) maxExponent() int64 { return 1<<(f.exponentBits-1) - 1 }

// minExponent returns the exponent of the least normal number.
func (f format) minExponent() int64 { return 1 - f.maxExponent() }

func (f format) storesLeadingOne() bool { return f.fractionBits == f.precision }

func isUsualFloat(t ir.Type) bool { return t.Kind() == ir.KindFloat || t.Kind() == ir.KindDouble }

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
	x := args[0]
	switch op, t := in.Op, l.Type(x); {
	case op == ir.FNeg:
		return l.Bitcast(t, l.Apply(ir.Xor, l.asInt(x), l.signBit(t.AsInt())))
	case op == ir.FAbs:
		return l.Bitcast(t, l.Apply(ir.And, l.asInt(x), l.signedMax(t.AsInt())))
	case op == ir.CopySign:
		allButSign := l.signedMax(t.AsInt())
		size := l.Apply(ir.And, l.asInt(x), allButSign)
		sign := l.Apply(ir.And, l.asInt(args[1]), l.Not(allButSign))
		return l.Bitcast(t, l.Apply(ir.Or, size, sign))
	case op == ir.IsFPClass:
		return l.classify(x, in.Aux)
	case op == ir.FMulAdd:
		return l.ApplyFlags(ir.FAdd, in.Flags, l.ApplyFlags(ir.FMul, in.Flags, x, args[1]), args[2])
	case op == ir.Canonicalize: // any arithmetic does that, if it is not folded away
		return l.Apply(ir.FMul, x, l.Apply(ir.Opaque, l.real(t, 1)))
	case isShortFloat(t) && op == ir.Math && t.IsVector(): // no library has these lanes
		return ir.None
	case isShortFloat(t):
		return l.throughFloat(v)
	case op.IsFloatMinMax():
		return l.extremum(op, in.Flags, x, args[1])
	case op.IsRounding() && isUsualFloat(t):
		return l.round(op, x)
	}
	return l.floatByLibrary(v)
}

// extremum builds on the choice x < y ? x : y, which gives y where either is a NaN or both are zeros.
//
//	                      with one NaN    -0 is less than +0
//	minnum                the other       need not be
//	minimumnum            the other       yes
//	minimum               NaN             yes
func (l *Legalizer) extremum(op ir.Op, flags ir.Flags, x, y ir.Value) ir.Value {
	t, order, mergeSigns := l.Type(x), ir.FOLT, ir.Or
	if op.IsOneOf(ir.MaxNum, ir.MaximumNum, ir.Maximum) {
		order, mergeSigns = ir.FOGT, ir.And
	}
	ordersZeros := !op.IsOneOf(ir.MinNum, ir.MaxNum) && flags&ir.NoSignedZeros == 0
	mayHaveNaN, givesNaN := flags&ir.NoNaNs == 0, op.IsOneOf(ir.Minimum, ir.Maximum)
	choose := func(x, y ir.Value) ir.Value { return l.Select(l.Cmp(order, x, y), x, y) }
	chosen := choose(x, y)
	if ordersZeros {
		// The two orders differ only in the sign of a zero, or where there is a NaN.
		chosen = l.Bitcast(t, l.Apply(mergeSigns, l.asInt(chosen), l.asInt(choose(y, x))))
		if mayHaveNaN && !givesNaN {
			chosen = l.Select(l.Cmp(ir.FUNO, x, x), y, chosen)
		}
	}
	switch {
	case !mayHaveNaN:
		return chosen
	case givesNaN:
		return l.Select(l.Cmp(ir.FUNO, x, y), l.Bitcast(t, l.Int(t.AsInt(), -1)), chosen)
	}
	return l.Select(l.Cmp(ir.FUNO, y, y), x, chosen)
}

// round adds and subtracts the least power of two whose neighbours are integers, which rounds to nearest, and then
// corrects the direction. It works on the size and restores the sign, so that a zero keeps it.
func (l *Legalizer) round(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x)
	fraction := formatOf(t).fractionBits
	if op == ir.Round {
		// With a whole half added, the number just below a half would round up.
		nearlyHalf := l.Float(t, 0.5-math.Ldexp(1, -2-fraction))
		return l.Apply(ir.FTrunc, l.Apply(ir.FAdd, x, l.Apply(ir.CopySign, nearlyHalf, x)))
	}
	large, size := l.Float(t, math.Ldexp(1, fraction)), l.Apply(ir.FAbs, x)
	shift := l.Select(l.Cmp(ir.FOLT, size, large), large, l.Zero(t)) // a large number is whole already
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
	case ir.Ceil: // -1 + 1 gives +0, where -0 is due
		return signed(l.Apply(ir.FAdd, nearest, oneIf(ir.FOLT, nearest, x)))
	}
	return nearest
}

// The bits of the mask of IsFPClass.
const (
	signalingNaNClass = 1 << iota
	quietNaNClass
	negativeInfinityClass
	negativeNormalClass
	negativeSubnormalClass
	negativeZeroClass
	positiveZeroClass
	positiveSubnormalClass
	positiveNormalClass
	positiveInfinityClass
)

// classesBySize has the classes of each sign in the order of their bits as integers.
var classesBySize = [...]struct{ negative, positive uint64 }{
	{negativeZeroClass, positiveZeroClass},
	{negativeSubnormalClass, positiveSubnormalClass},
	{negativeNormalClass, positiveNormalClass},
	{negativeInfinityClass, positiveInfinityClass},
	{signalingNaNClass, signalingNaNClass},
	{quietNaNClass, quietNaNClass},
}

// classify tests the bits. Without the sign, those of each class are a range of integers.
func (l *Legalizer) classify(x ir.Value, classes uint64) ir.Value {
	t, f := l.Type(x).AsInt(), formatOf(l.Type(x))
	bits := l.asInt(x)
	power := func(n int) ir.Value { return l.ApplyInt(ir.Shl, l.Int(t, 1), int64(n)) }
	size, normal := l.Apply(ir.And, bits, l.signedMax(t)), power(f.fractionBits)
	infinity := l.Apply(ir.Sub, power(t.ElemBits()-1), normal)
	if f.storesLeadingOne() {
		infinity = l.Apply(ir.Or, infinity, power(f.precision-1))
	}
	starts := [len(classesBySize) + 1]ir.Value{
		l.Zero(t), l.Int(t, 1), normal, infinity, l.ApplyInt(ir.Add, infinity, 1),
		l.Apply(ir.Or, infinity, power(f.precision-2)), power(t.ElemBits() - 1),
	}
	result := l.Zero(t.AsBool())
	for i, class := range classesBySize {
		negative, positive := classes&class.negative != 0, classes&class.positive != 0
		if !negative && !positive {
			continue
		}
		within := l.Cmp(ir.ULT, l.Apply(ir.Sub, size, starts[i]), l.Apply(ir.Sub, starts[i+1], starts[i]))
		if !positive {
			within = l.Apply(ir.And, within, l.CmpInt(ir.SLT, bits, 0))
		} else if !negative {
			within = l.Apply(ir.And, within, l.CmpInt(ir.SGT, bits, -1))
		}
		result = l.Apply(ir.Or, result, within)
	}
	return result
}
