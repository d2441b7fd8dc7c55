package legalize

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// expandCast returns None where a vector must go lane by lane.
func (l *Legalizer) expandCast(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from := l.Type(x)
	switch op {
	case ir.AddrSpaceCast:
		return l.Resize(ir.ZExt, t, x)
	case ir.ZExt, ir.SExt:
		if from.IsBool() && op == ir.ZExt {
			return l.Select(x, l.Int(t, 1), l.Zero(t))
		} else if from.IsBool() {
			return l.Select(x, l.Int(t, -1), l.Zero(t))
		} else if t.ElemBits() > 2*from.ElemBits() {
			return l.Cast(op, t, l.Cast(op, t.WithBits(2*from.ElemBits()), x))
		}
	case ir.Trunc:
		if t.IsBool() {
			return l.CmpInt(ir.NE, l.ApplyInt(ir.And, x, 1), 0)
		} else if from.ElemBits() > 2*t.ElemBits() {
			return l.Like(v, t, l.Like(v, t.WithBits(from.ElemBits()/2), x))
		}
	case ir.TruncSSat:
		most := l.Cast(ir.ZExt, from, l.signedMax(t))
		return l.CastFlags(ir.Trunc, ir.NSW, t, l.Apply(ir.SMax, l.Apply(ir.SMin, x, most), l.Not(most)))
	case ir.TruncUSat:
		return l.CastFlags(ir.Trunc, ir.NUW, t, l.Apply(ir.UMin, x, l.Cast(ir.ZExt, from, l.Int(t, -1))))
	case ir.TruncSUSat:
		return l.CastFlags(ir.Trunc, ir.NUW, t, l.Apply(ir.SMin, l.ApplyInt(ir.SMax, x, 0), l.Cast(ir.ZExt, from, l.Int(t, -1))))
	case ir.FPExt, ir.FPTrunc:
		return l.resizeFloat(v)
	case ir.FPToSI, ir.FPToUI:
		return l.floatToInt(v)
	case ir.SIToFP, ir.UIToFP:
		return l.intToFloat(v)
	case ir.FPToSISat, ir.FPToUISat:
		return l.floatToIntSaturating(op == ir.FPToSISat, t, x)
	}
	return ir.None
}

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
		bits := l.asInt(x)
		rounded := l.Apply(ir.Add, l.ApplyInt(ir.Add, bits, 0x7FFF), l.ApplyInt(ir.And, l.ApplyInt(ir.LShr, bits, 16), 1))
		rounded = l.Select(l.Cmp(ir.FUNO, x, x), l.ApplyInt(ir.Or, bits, 1<<22), rounded)
		return l.Bitcast(t, l.Cast(ir.Trunc, t.AsInt(), l.ApplyInt(ir.LShr, rounded, 16)))
	case t.Kind() == ir.KindHalf:
		return l.floatToHalf(x)
	}
	return l.convertByLibrary(v)
}

// shortToFloat moves the fields of a half or a bfloat into place. It raises no exception.
func (l *Legalizer) shortToFloat(x ir.Value) ir.Value {
	t := l.Type(x).WithElem(ir.Float)
	bits := l.Cast(ir.ZExt, t.AsInt(), l.asInt(x))
	if l.Type(x).Kind() == ir.KindBFloat {
		return l.Bitcast(t, l.ApplyInt(ir.Shl, bits, 16))
	}
	// A multiplication fixes the exponent's bias, of subnormals too.
	size := l.ApplyInt(ir.And, bits, 0x7FFF)
	scaled := l.asInt(l.Apply(ir.FMul, l.Bitcast(t, l.ApplyInt(ir.Shl, size, 13)), l.Float(t, 0x1p112)))
	special := l.Select(l.CmpInt(ir.SGT, size, 0x7BFF), l.Int(t.AsInt(), 0x7F800000), l.Zero(t.AsInt()))
	return l.Bitcast(t, l.Apply(ir.Or, l.Apply(ir.Or, scaled, special), l.ApplyInt(ir.Shl, l.Apply(ir.Xor, bits, size), 16)))
}

// floatToHalf rounds a normal result in its bits, and a subnormal one by adding a half, whose last bit is worth 2^-24.
func (l *Legalizer) floatToHalf(x ir.Value) ir.Value {
	t, half := l.Type(x).AsInt(), l.Float(l.Type(x), 0.5)
	magnitude := l.Apply(ir.FAbs, x)
	size := l.asInt(magnitude)
	odd := l.ApplyInt(ir.And, l.ApplyInt(ir.LShr, size, 13), 1)
	bits := l.ApplyInt(ir.LShr, l.Apply(ir.Add, l.ApplyInt(ir.Add, size, 0xFFF-112<<23), odd), 13)
	bits = l.Select(l.CmpInt(ir.SLT, size, 113<<23), l.Apply(ir.Sub, l.asInt(l.Apply(ir.FAdd, magnitude, half)), l.asInt(half)), bits)
	bits = l.Select(l.CmpInt(ir.SGT, size, 0x7F800000), l.Int(t, 0x7E00), l.ApplyInt(ir.SMin, bits, 0x7C00))
	bits = l.Apply(ir.Or, bits, l.ApplyInt(ir.LShr, l.Apply(ir.Xor, l.asInt(x), size), 16))
	return l.Bitcast(t.WithElem(ir.Half), l.CastFlags(ir.Trunc, ir.NUW, t.WithElem(ir.I16), bits))
}

// roundToOdd narrows to the neighbouring float whose last bit is set, unless it is exact. Rounding that again
// gives what rounding once would.
func (l *Legalizer) roundToOdd(x ir.Value) ir.Value {
	t := l.Type(x).WithElem(ir.Float)
	nearest := l.Cast(ir.FPTrunc, t, x)
	back, size := l.Apply(ir.FAbs, l.Cast(ir.FPExt, l.Type(x), nearest)), l.Apply(ir.FAbs, x)
	toward := l.Apply(ir.Add, l.asInt(nearest), l.Cast(ir.SExt, t.AsInt(), l.Cmp(ir.FOGT, back, size)))
	return l.Bitcast(t, l.Apply(ir.Or, toward, l.Cast(ir.ZExt, t.AsInt(), l.Cmp(ir.FONE, back, size))))
}

// hasCast reports whether the target selects a conversion, if need be on fewer lanes.
func (l *Legalizer) hasCast(op ir.Op, t, from ir.Type) bool {
	if t.IsVector() {
		t, from = t.WithLanes(2), from.WithLanes(2)
	}
	return l.holds(t) && l.holds(from) && l.target.Selects(l.Func, l.glue(op, 0, t, l.Undef(from)))
}

func (l *Legalizer) convertBits() int { return cmp.Or(l.target.Info().ConvertBits, 32) }

// convertWider converts a float to a wider integer than t. A result in range is extended, which spares a mask.
// An unsigned conversion stays one where the target has it, or prefers it.
func (l *Legalizer) convertWider(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	wide, known := t.WithBits(max(l.convertBits(), ir.CeilPow2(t.ElemBits()+1))), ir.NSW
	if op == ir.FPToUI {
		if known = ir.NUW; !l.target.Info().PrefersUnsigned && !l.hasCast(op, wide, l.Type(x)) {
			op = ir.FPToSI
		}
	}
	l.note(Promote, t)
	return l.CastFlags(ir.Trunc, known, t, l.Cast(op, wide, x))
}

func (l *Legalizer) floatToInt(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from, bits := l.Type(x), t.ElemBits()
	switch {
	case isShortFloat(from):
		return l.Cast(op, t, l.Cast(ir.FPExt, from.WithElem(ir.Float), x))
	case bits < l.convertBits(), op == ir.FPToUI && bits == 32 && !t.IsVector() && l.hasCast(ir.FPToSI, ir.I64, from):
		return l.convertWider(op, t, x)
	case op == ir.FPToUI && l.hasCast(ir.FPToSI, t, from):
		limit := l.real(from, math.Ldexp(1, bits-1))
		small := l.Cmp(ir.FOLT, x, limit)
		low := l.Cast(ir.FPToSI, t, l.Apply(ir.FSub, x, l.Select(small, l.Zero(from), limit)))
		return l.Apply(ir.Xor, low, l.Select(small, l.Zero(t), l.Not(l.signedMax(t))))
	}
	return l.convertByLibrary(v)
}

func (l *Legalizer) intToFloat(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from, extension := l.Type(x), ir.SExt
	if op == ir.UIToFP {
		extension = ir.ZExt
	}
	switch bits := from.ElemBits(); {
	case t.Kind() == ir.KindBFloat && bits > 16:
		return l.Cast(ir.FPTrunc, t, l.Cast(op, t.WithElem(ir.Double), l.sticky(x)))
	case isShortFloat(t): // an integer that a float cannot hold is beyond any half
		return l.Cast(ir.FPTrunc, t, l.Cast(op, t.WithElem(ir.Float), x))
	case bits < l.convertBits():
		if x = l.Cast(extension, from.WithBits(l.convertBits()), x); !l.target.Info().PrefersUnsigned {
			op = ir.SIToFP
		}
		return l.Cast(op, t, x)
	case op == ir.SIToFP || bits > 64:
	case l.At(v).Has(ir.NonNeg) || analysis.KnownBits(l.Func, x).IsNonNegative():
		return l.Cast(ir.SIToFP, t, x)
	case bits == 32 && !t.IsVector() && l.hasCast(ir.SIToFP, t, ir.I64):
		return l.Cast(ir.SIToFP, t, l.Cast(ir.ZExt, ir.I64, x))
	case t.Kind() == ir.KindFP80:
		return l.Apply(ir.FAdd, l.Cast(ir.SIToFP, t, x), l.Select(l.CmpInt(ir.SLT, x, 0), l.real(t, 0x1p64), l.Zero(t)))
	case t.Kind() == ir.KindDouble && bits == 32:
		return l.Apply(ir.FSub, l.over(0x1p52, t, l.Cast(ir.ZExt, t.AsInt(), x)), l.Float(t, 0x1p52))
	case isUsualFloat(t) && bits == t.ElemBits() && (t.IsVector() || bits == 64 || !l.hasCast(ir.SIToFP, t, from)):
		return l.convertInHalves(t, x)
	case isUsualFloat(t):
		// Halving keeps the dropped bit as a sticky one, so the result is rounded once.
		large := l.CmpInt(ir.SLT, x, 0)
		halved := l.Apply(ir.Or, l.ApplyInt(ir.LShr, x, 1), l.ApplyInt(ir.And, x, 1))
		y := l.Cast(ir.SIToFP, t, l.Select(large, halved, x))
		return l.Apply(ir.FAdd, y, l.Select(large, y, l.Zero(t)))
	}
	return l.convertByLibrary(v)
}

// sticky folds the low bits of a large integer into one, so that a double holds it and rounds to bfloat alike.
func (l *Legalizer) sticky(x ir.Value) ir.Value {
	t := l.Type(x)
	for dropped := int64(t.ElemBits()) - 53; dropped > 0; dropped -= 32 {
		unit := l.ApplyInt(ir.Shl, l.Int(t, 1), dropped)
		below := l.ApplyInt(ir.Add, unit, -1)
		folded := l.Apply(ir.And, l.Apply(ir.Or, x, l.Apply(ir.Add, l.Apply(ir.And, x, below), below)), l.Not(below))
		bound := l.ApplyInt(ir.Shl, unit, 16)
		large := l.Cmp(ir.UGT, l.Apply(ir.Add, x, bound), l.ApplyInt(ir.Shl, bound, 1))
		x = l.Select(large, folded, x)
	}
	return x
}

// over returns the float whose bits are those of a power of two and of a small integer.
func (l *Legalizer) over(power float64, t ir.Type, x ir.Value) ir.Value {
	return l.Bitcast(t, l.Apply(ir.Or, x, l.asInt(l.Float(t, power))))
}

// convertInHalves converts each half of an unsigned integer exactly, so that only their sum is rounded.
func (l *Legalizer) convertInHalves(t ir.Type, x ir.Value) ir.Value {
	half := t.ElemBits() / 2
	unit := math.Ldexp(1, int(fractionBits[t.Kind()]))
	highUnit := math.Ldexp(unit, half)
	low := l.over(unit, t, l.ApplyInt(ir.And, x, 1<<half-1))
	high := l.over(highUnit, t, l.ApplyInt(ir.LShr, x, int64(half)))
	return l.Apply(ir.FAdd, l.Apply(ir.FSub, high, l.Float(t, highUnit+unit)), low)
}

func (l *Legalizer) floatToIntSaturating(signed bool, t ir.Type, x ir.Value) ir.Value {
	if isShortFloat(l.Type(x)) {
		x = l.Cast(ir.FPExt, t.WithElem(ir.Float), x)
	}
	from, op, bits := l.Type(x), ir.FPToUI, t.ElemBits()
	most, least := l.Int(t, -1), 0.0
	if signed {
		op, most, bits = ir.FPToSI, l.signedMax(t), bits-1
		least = -math.Ldexp(1, bits)
	}
	lower := l.real(from, least)
	clamped := l.Select(l.Cmp(ir.FOGT, x, lower), x, lower)
	var result ir.Value
	if int64(bits) < min(fractionBits[from.Kind()], 52) {
		upper := l.real(from, math.Ldexp(1, bits)-1)
		result = l.Cast(op, t, l.Select(l.Cmp(ir.FOLT, clamped, upper), clamped, upper))
	} else {
		result = l.Select(l.Cmp(ir.FOGE, x, l.real(from, math.Ldexp(1, bits))), most, l.Cast(op, t, clamped))
	}
	if signed {
		return l.Select(l.Cmp(ir.FORD, x, x), result, l.Zero(t))
	}
	return result
}
