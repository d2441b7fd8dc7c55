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
	return l.convertChecked(t, word, x, signed)
}

// convertChecked converts a float to t by way of the wider signed integer word. That conversion would accept too
// much, so what is out of t's range first becomes a NaN, which it takes as invalid.
func (l *Legalizer) convertChecked(t, word ir.Type, x ir.Value, signed bool) ir.Value {
	from, fits := l.Type(x), ir.NUW
	least, beyond := 0.0, math.Ldexp(1, t.ElemBits())
	if signed {
		least, beyond, fits = -beyond/2, beyond/2, ir.NSW
	}
	below := l.asInt(l.real(from, least-1))
	if signed && t.ElemBits() > formatOf(from).precision { // least-1 is no float, so take the one after least
		below = l.ApplyInt(ir.Add, l.asInt(l.real(from, least)), 1)
	}
	// The bits of floats rise with their size: from 0 as unsigned integers, and for negative floats from the least
	// signed integer. Comparing them raises nothing.
	bits := l.asInt(x)
	inRange := l.Apply(ir.Or, l.Cmp(ir.ULT, bits, l.asInt(l.real(from, beyond))), l.Cmp(ir.SLT, bits, below))
	checked := l.Bitcast(from, l.Select(inRange, bits, l.Int(from.AsInt(), -1)))
	return l.CastFlags(ir.Trunc, fits, t, l.constrain(ir.FPToSI, word, checked))
}

// convertNarrowLanes converts between a vector of floats and one of integers of under 32 bits, by way of 32-bit
// ones. It returns None for any other instruction.
func (l *Legalizer) convertNarrowLanes(in ir.Inst, x ir.Value) ir.Value {
	t, from := in.Type, l.Type(x)
	switch {
	case in.Op.IsOneOf(ir.SIToFP, ir.UIToFP) && from.ElemBits() < 32:
		return l.constrain(ir.SIToFP, t, l.Cast(in.Op.Extension(), from.WithBits(32), x))
	case in.Op.IsOneOf(ir.FPToSI, ir.FPToUI) && t.ElemBits() < 32 && isUsualFloat(from):
		return l.convertChecked(t, t.WithBits(32), x, in.Op == ir.FPToSI)
	}
	return ir.None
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
		// A number with its top bit set is halved first. Doubling is exact, so it raises nothing.
		large, halved := l.CmpInt(ir.SLT, x, 0), l.halveForRounding(x)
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
