package legalize

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// This file converts between floats and integers. Most targets convert only words, and some only signed ones.

// hasCast reports whether the target selects a conversion, if need be on fewer lanes.
func (l *Legalizer) hasCast(op ir.Op, t, from ir.Type) bool {
	if t.IsVector() {
		t, from = t.WithLanes(2), from.WithLanes(2)
	}
	return l.holds(t) && l.holds(from) && l.selects(op, t, l.Undef(from))
}

// convertBits returns the width of the narrowest integers that the target converts.
func (l *Legalizer) convertBits() int { return cmp.Or(l.target.Info().ConvertBits, 32) }

// convertWider converts a float to a wider integer than t. A result that does not fit t is poison, so the wide one may
// be taken as its extension, which spares a mask. The spare bit lets a signed conversion stand for an unsigned one.
//
//	fptoui <8 x float> to <8 x i16>    =>    trunc nuw (fptosi <8 x float> to <8 x i32>)
func (l *Legalizer) convertWider(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	wide, extension := t.WithBits(max(l.convertBits(), ir.CeilPow2(t.ElemBits()+1))), ir.SExt
	if op == ir.FPToUI {
		extension = ir.ZExt
		staysUnsigned := l.target.Info().PrefersUnsigned || l.hasCast(op, wide, l.Type(x))
		if !staysUnsigned {
			op = ir.FPToSI
		}
	}
	l.note(Promote, t)
	return l.narrowed(t, extension, l.Cast(op, wide, x))
}

func (l *Legalizer) floatToInt(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	switch from := l.Type(x); {
	case isShortFloat(from):
		return l.Cast(op, t, l.Cast(ir.FPExt, from.WithElem(ir.Float), x))
	case t.ElemBits() < l.convertBits():
		return l.convertWider(op, t, x)
	case op == ir.FPToUI && t == ir.I32 && l.hasCast(ir.FPToSI, ir.I64, from):
		return l.convertWider(op, t, x)
	case op == ir.FPToUI && l.hasCast(ir.FPToSI, t, from):
		return l.floatToUnsigned(t, x)
	}
	return l.convertByLibrary(v)
}

// floatToUnsigned moves the upper half of the range down to where the signed conversion takes it, which is exact,
// and then sets the top bit again.
func (l *Legalizer) floatToUnsigned(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	limit := l.real(from, math.Ldexp(1, t.ElemBits()-1))
	small := l.Cmp(ir.FOLT, x, limit)
	low := l.Cast(ir.FPToSI, t, l.Apply(ir.FSub, x, l.Select(small, l.Zero(from), limit)))
	return l.Apply(ir.Xor, low, l.Select(small, l.Zero(t), l.signBit(t)))
}

func (l *Legalizer) intToFloat(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from := l.Type(x)
	switch bits := from.ElemBits(); {
	case t.Kind() == ir.KindBFloat && bits > 16:
		return l.Cast(ir.FPTrunc, t, l.Cast(op, t.WithElem(ir.Double), l.fitInDouble(x)))
	case isShortFloat(t): // an integer that a float cannot hold is beyond any half
		return l.Cast(ir.FPTrunc, t, l.Cast(op, t.WithElem(ir.Float), x))
	case bits < l.convertBits(): // the wider integer has a spare bit, so the signed conversion serves both
		x = l.Cast(op.Extension(), from.WithBits(l.convertBits()), x)
		if !l.target.Info().PrefersUnsigned {
			op = ir.SIToFP
		}
		return l.Cast(op, t, x)
	case op == ir.UIToFP && bits <= 64:
		return l.unsignedToFloat(v)
	}
	return l.convertByLibrary(v)
}

// unsignedToFloat converts a word by the signed conversion, or by none. Each way rounds only once.
func (l *Legalizer) unsignedToFloat(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	from := l.Type(x)
	switch bits := from.ElemBits(); {
	case l.At(v).Has(ir.NonNeg) || analysis.KnownBits(l.Func, x).IsNonNegative():
		return l.Cast(ir.SIToFP, t, x)
	case from == ir.I32 && l.hasCast(ir.SIToFP, t, ir.I64):
		return l.Cast(ir.SIToFP, t, l.Cast(ir.ZExt, ir.I64, x))
	case t.Kind() == ir.KindFP80: // it has 64 digits, so both steps are exact
		signed := l.Cast(ir.SIToFP, t, x)
		return l.Apply(ir.FAdd, signed, l.Select(l.CmpInt(ir.SLT, x, 0), l.real(t, 0x1p64), l.Zero(t)))
	case t.Kind() == ir.KindDouble && bits == 32:
		return l.Apply(ir.FSub, l.inFractionOf(0x1p52, t, l.Cast(ir.ZExt, t.AsInt(), x)), l.Float(t, 0x1p52))
	case !isUsualFloat(t):
		return l.convertByLibrary(v)
	case bits == t.ElemBits() && (t.IsVector() || bits == 64 || !l.hasCast(ir.SIToFP, t, from)):
		return l.convertInHalves(t, x)
	}
	large, halved := l.CmpInt(ir.SLT, x, 0), l.halveForRounding(x)
	y := l.Cast(ir.SIToFP, t, l.Select(large, halved, x))
	return l.Apply(ir.FAdd, y, l.Select(large, y, l.Zero(t)))
}

// halveForRounding halves an unsigned integer, and keeps the dropped bit in the last one. That lies far below what a
// float keeps of a large number, so the half rounds as the whole would.
func (l *Legalizer) halveForRounding(x ir.Value) ir.Value {
	return l.Apply(ir.Or, l.ApplyInt(ir.LShr, x, 1), l.ApplyInt(ir.And, x, 1))
}

// fitInDouble folds the low bits of a large integer into one, so that a double holds it and rounds to bfloat alike.
func (l *Legalizer) fitInDouble(x ir.Value) ir.Value {
	const doubleDigits = 53
	t := l.Type(x)
	for dropped := int64(t.ElemBits()) - doubleDigits; dropped > 0; dropped -= 32 {
		unit := l.ApplyInt(ir.Shl, l.Int(t, 1), dropped)
		below := l.ApplyInt(ir.Add, unit, -1)
		anyBelow := l.Apply(ir.Add, l.Apply(ir.And, x, below), below) // carries into unit if a lower bit is set
		folded := l.Apply(ir.And, l.Apply(ir.Or, x, anyBelow), l.Not(below))
		// Beyond this bound, in either direction, unit lies well below the digits of a bfloat.
		bound := l.ApplyInt(ir.Shl, unit, 16)
		large := l.Cmp(ir.UGT, l.Apply(ir.Add, x, bound), l.ApplyInt(ir.Shl, bound, 1))
		x = l.Select(large, folded, x)
	}
	return x
}

// inFractionOf returns the float that has the exponent of a power of two, and a small integer as its fraction.
// It is that power plus x times the worth of its last bit.
func (l *Legalizer) inFractionOf(power float64, t ir.Type, x ir.Value) ir.Value {
	return l.Bitcast(t, l.Apply(ir.Or, x, l.asInt(l.Float(t, power))))
}

// convertInHalves converts each half of an unsigned integer exactly, so that only their sum is rounded.
//
//	uitofp i64 x    =>    ((2^84 + x.high * 2^32) - (2^84 + 2^52)) + (2^52 + x.low)
func (l *Legalizer) convertInHalves(t ir.Type, x ir.Value) ir.Value {
	half := t.ElemBits() / 2
	lowPower := math.Ldexp(1, formatOf(t).fractionBits)
	highPower := math.Ldexp(lowPower, half)
	low := l.inFractionOf(lowPower, t, l.ApplyInt(ir.And, x, 1<<half-1))
	high := l.inFractionOf(highPower, t, l.ApplyInt(ir.LShr, x, int64(half)))
	return l.Apply(ir.FAdd, l.Apply(ir.FSub, high, l.Float(t, highPower+lowPower)), low)
}

// floatToIntSaturating clamps the float and then converts it. A NaN gives 0.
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
	clamped := l.Select(l.Cmp(ir.FOGT, x, lower), x, lower) // a NaN becomes the least value
	var result ir.Value
	if mostIsExact := bits < min(formatOf(from).fractionBits, formatOf(ir.Double).fractionBits); mostIsExact {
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
