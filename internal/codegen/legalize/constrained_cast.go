package legalize

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// constrainedCast does a scalar conversion that is no single instruction.
func (l *Legalizer) constrainedCast(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	switch op {
	case ir.FPToSI, ir.FPToUI:
		return l.constrainedToInt(t, x, op == ir.FPToSI)
	case ir.SIToFP, ir.UIToFP:
		return l.constrainedFromInt(t, x, op == ir.SIToFP)
	}
	switch from := l.Type(x); {
	case isShortFloat(t):
		return l.narrowFloat(t, x)
	case isShortFloat(from) && t != ir.Float:
		return l.constrain(ir.FPExt, t, l.constrain(ir.FPExt, ir.Float, x))
	case isShortFloat(from):
		// Moving the fields is exact, and the product makes a signaling NaN quiet.
		return l.constrain(ir.FMul, t, l.shortToFloat(x), l.Float(t, 1))
	}
	return l.fenced(ir.Inst{Op: op, Type: t}, x) // one call, for fp128
}

// signedWordFor returns the narrowest signed integer that holds every value of t and for which the target has a
// conversion, or Void.
func signedWordFor(t ir.Type, signed bool, converts func(word ir.Type) bool) ir.Type {
	for _, word := range [...]ir.Type{ir.I32, ir.I64} {
		isWideEnough := word.Bits() > t.Bits() || signed && word == t
		if isWideEnough && converts(word) {
			return word
		}
	}
	return ir.Void
}

func (l *Legalizer) constrainedToInt(t ir.Type, x ir.Value, signed bool) ir.Value {
	if isShortFloat(l.Type(x)) {
		op := ir.FPToUI
		if signed {
			op = ir.FPToSI
		}
		return l.constrain(op, t, l.constrain(ir.FPExt, ir.Float, x))
	}
	from := l.Type(x)
	word := signedWordFor(t, signed, func(word ir.Type) bool { return l.hasCast(ir.FPToSI, word, from) })
	if word == ir.Void || t.Bits() > 32 {
		result, invalid, inexact := l.truncateToInt(t, x, signed)
		l.raise(exceptions{invalid: invalid, inexact: inexact})
		return result
	}
	// The wider conversion would accept too much, so what is out of range becomes a NaN, which it takes as invalid.
	least, beyond := 0.0, math.Ldexp(1, t.Bits())
	if signed {
		least, beyond = -beyond/2, beyond/2
	}
	// If least-1 rounds to least, no float lies between them.
	notTooLow := l.compareQuietly(ir.FOGE, x, l.real(from, least))
	if t.Bits() <= formatOf(from).precision || !signed {
		notTooLow = l.compareQuietly(ir.FOGT, x, l.real(from, least-1))
	}
	inRange := l.Apply(ir.And, notTooLow, l.compareQuietly(ir.FOLT, x, l.real(from, beyond)))
	return l.Cast(ir.Trunc, t, l.constrain(ir.FPToSI, word, l.Select(inRange, x, l.quietNaN(from))))
}

func (l *Legalizer) constrainedFromInt(t ir.Type, x ir.Value, signed bool) ir.Value {
	from, extension := l.Type(x), ir.ZExt
	if signed {
		extension = ir.SExt
	}
	converts := func(word ir.Type) bool { return !isShortFloat(t) && l.hasCast(ir.SIToFP, t, word) }
	if word := signedWordFor(from, signed, converts); word != ir.Void {
		return l.constrain(ir.SIToFP, t, l.Cast(extension, word, x))
	}
	if from == ir.I64 && isUsualFloat(t) && converts(ir.I64) {
		// A number with its top bit set is halved, with the dropped bit kept as a sticky one. Doubling is exact.
		large := l.CmpInt(ir.SLT, x, 0)
		halved := l.Apply(ir.Or, l.ApplyInt(ir.LShr, x, 1), l.ApplyInt(ir.And, x, 1))
		y := l.constrain(ir.SIToFP, t, l.Select(large, halved, x))
		return l.Select(large, l.constrain(ir.FAdd, t, y, y), y)
	}
	x = l.Cast(extension, wordOf(from), x)
	n := unpacked{negative: l.Bool(false), significand: x, exponent: l.Zero(ir.I32)}
	if signed {
		n.negative, n.significand = l.CmpInt(ir.SLT, x, 0), l.Apply(ir.Abs, x)
	}
	return l.Bitcast(t, l.Cast(ir.Trunc, t.AsInt(), l.pack(t, n)))
}
