package legalize

import "github.com/weft/weft/internal/ir"

// A half or a bfloat is only stored in its own format. It is computed as a float, and converted by its bits where the
// target has no instruction for that:
//
//	          sign  exponent  fraction
//	half        1      5        10       with a bias of 15
//	bfloat      1      8         7       the upper half of a float
//	float       1      8        23       with a bias of 127
const (
	halfInfinity    = 0x7C00
	halfQuietNaN    = 0x7E00
	floatInfinity   = 0x7F800000
	floatQuietBit   = 1 << 22
	halfDroppedBits = 23 - 10
	biasDifference  = 127 - 15
)

func isShortFloat(t ir.Type) bool { return t.IsFloat() && t.ElemBits() == 16 }

// throughFloat computes on half or bfloat in a format with more than twice the digits, so that rounding twice
// does no harm. A fused multiply-add needs still more.
//
//	fadd half x, y    =>    fptrunc (fadd float (fpext x), (fpext y))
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
	case in.Op == ir.FCmp: // its mask may be lanes of 16 bits
		return l.Cast(ir.SExt, in.Type, l.Like(v, in.Type.AsBool(), args...))
	case in.Type.IsInt():
		return l.Like(v, in.Type, args...)
	}
	return l.Cast(ir.FPTrunc, in.Type, l.Like(v, in.Type.WithElem(wide), args...))
}

// resizeFloat expands an FPExt or an FPTrunc. Those of short floats go by way of float.
func (l *Legalizer) resizeFloat(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	from, single := l.Type(x), t.WithElem(ir.Float)
	switch {
	case isShortFloat(from) && t != single:
		return l.Cast(ir.FPExt, t, l.Cast(ir.FPExt, single, x))
	case isShortFloat(from):
		return l.shortToFloat(x)
	case isShortFloat(t) && from != single:
		return l.Cast(ir.FPTrunc, t, l.roundToOdd(x))
	case t.Kind() == ir.KindBFloat:
		return l.floatToBFloat(x)
	case t.Kind() == ir.KindHalf:
		return l.floatToHalf(x)
	}
	return l.convertByLibrary(v)
}

// shortToFloat moves the fields of a half or a bfloat into place. It raises no exception.
func (l *Legalizer) shortToFloat(x ir.Value) ir.Value {
	t := l.Type(x).WithElem(ir.Float)
	word := t.AsInt()
	bits := l.Cast(ir.ZExt, word, l.asInt(x))
	if l.Type(x).Kind() == ir.KindBFloat {
		return l.Bitcast(t, l.ApplyInt(ir.Shl, bits, 16))
	}
	// A multiplication fixes the exponent's bias, of subnormals too.
	size := l.ApplyInt(ir.And, bits, 0x7FFF)
	moved := l.Bitcast(t, l.ApplyInt(ir.Shl, size, halfDroppedBits))
	scaled := l.asInt(l.Apply(ir.FMul, moved, l.Float(t, 1<<biasDifference)))
	isSpecial := l.CmpInt(ir.SGT, size, halfInfinity-1)
	magnitude := l.Apply(ir.Or, scaled, l.Select(isSpecial, l.Int(word, floatInfinity), l.Zero(word)))
	sign := l.ApplyInt(ir.Shl, l.Apply(ir.Xor, bits, size), 16)
	return l.Bitcast(t, l.Apply(ir.Or, magnitude, sign))
}

// floatToBFloat rounds to nearest even: it adds just under a half, and one more if the last bit to be kept is set.
func (l *Legalizer) floatToBFloat(x ir.Value) ir.Value {
	t, bits := l.Type(x).WithElem(ir.BFloat), l.asInt(x)
	rounded := l.Apply(ir.Add, l.ApplyInt(ir.Add, bits, 0x7FFF), l.ApplyInt(ir.And, l.ApplyInt(ir.LShr, bits, 16), 1))
	// A NaN must neither carry into its sign nor lose all of its fraction.
	rounded = l.Select(l.Cmp(ir.FUNO, x, x), l.ApplyInt(ir.Or, bits, floatQuietBit), rounded)
	return l.Bitcast(t, l.Cast(ir.Trunc, t.AsInt(), l.ApplyInt(ir.LShr, rounded, 16)))
}

func (l *Legalizer) floatToHalf(x ir.Value) ir.Value {
	const leastNormal = (biasDifference + 1) << 23
	word, oneHalf := l.Type(x).AsInt(), l.Float(l.Type(x), 0.5)
	magnitude := l.Apply(ir.FAbs, x)
	size := l.asInt(magnitude)

	// A normal result is rounded in its bits, as floatToBFloat does, and gets its own bias.
	odd := l.ApplyInt(ir.And, l.ApplyInt(ir.LShr, size, halfDroppedBits), 1)
	rounded := l.Apply(ir.Add, l.ApplyInt(ir.Add, size, 0xFFF-biasDifference<<23), odd)
	normal := l.ApplyInt(ir.LShr, rounded, halfDroppedBits)

	// A subnormal one is rounded by adding 0.5, whose last bit is worth as much as the least half.
	isSubnormal := l.CmpInt(ir.SLT, size, leastNormal)
	subnormal := l.Apply(ir.Sub, l.asInt(l.Apply(ir.FAdd, magnitude, oneHalf)), l.asInt(oneHalf))
	bits := l.Select(isSubnormal, subnormal, normal)

	isNaN := l.CmpInt(ir.SGT, size, floatInfinity)
	bits = l.Select(isNaN, l.Int(word, halfQuietNaN), l.ApplyInt(ir.SMin, bits, halfInfinity))
	sign := l.ApplyInt(ir.LShr, l.Apply(ir.Xor, l.asInt(x), size), 16)
	return l.Bitcast(word.WithElem(ir.Half), l.narrowed(word.WithElem(ir.I16), ir.ZExt, l.Apply(ir.Or, bits, sign)))
}

// roundToOdd narrows to the neighbouring float whose last bit is set, unless it is exact. Rounding that again
// gives what rounding once would.
func (l *Legalizer) roundToOdd(x ir.Value) ir.Value {
	t := l.Type(x).WithElem(ir.Float)
	nearest := l.Cast(ir.FPTrunc, t, x)
	nearestSize, size := l.Apply(ir.FAbs, l.Cast(ir.FPExt, l.Type(x), nearest)), l.Apply(ir.FAbs, x)
	// Where it was rounded away from zero, the float before it is the one toward zero.
	towardZero := l.Apply(ir.Add, l.asInt(nearest), l.Cast(ir.SExt, t.AsInt(), l.Cmp(ir.FOGT, nearestSize, size)))
	inexact := l.Cast(ir.ZExt, t.AsInt(), l.Cmp(ir.FONE, nearestSize, size))
	return l.Bitcast(t, l.Apply(ir.Or, towardZero, inexact))
}
