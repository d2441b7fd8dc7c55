package legalize

import "github.com/weft/weft/internal/ir"

// This file converts scalar floats by integer arithmetic, for constrained operations. It asks the floating-point
// unit only which way to round, and to raise exceptions.

// wordOf returns the integer type in which the bits of a scalar are worked on.
func wordOf(t ir.Type) ir.Type { return ir.Int(max(32, ir.CeilPow2(t.Bits()))) }

// quietNaN returns the NaN that has every bit set but its sign.
func (l *Legalizer) quietNaN(t ir.Type) ir.Value { return l.Bitcast(t, l.signedMax(t.AsInt())) }

// unpacked is the number ±significand * 2^exponent. The significand is unsigned, and the exponent an i32.
type unpacked struct{ negative, significand, exponent ir.Value }

// unpack takes a float apart. It also returns the i1 that says that it is an infinity or a NaN.
func (l *Legalizer) unpack(x ir.Value) (n unpacked, special ir.Value) {
	f, word := formatOf(l.Type(x)), wordOf(l.Type(x))
	allOnes := int64(1)<<f.exponentBits - 1
	bits := l.Cast(ir.ZExt, word, l.asInt(x))
	head := l.Resize(ir.ZExt, ir.I32, l.ApplyInt(ir.LShr, bits, int64(f.fractionBits)))
	biased := l.ApplyInt(ir.And, head, allOnes)
	leadingOne := l.ApplyInt(ir.Shl, l.Cast(ir.ZExt, word, l.CmpInt(ir.NE, biased, 0)), int64(f.precision-1))
	return unpacked{
		negative:    l.CmpInt(ir.UGT, head, allOnes),
		significand: l.Apply(ir.Or, l.Apply(ir.And, bits, l.lowOnes(word, f.fractionBits)), leadingOne),
		exponent:    l.ApplyInt(ir.Sub, l.ApplyInt(ir.UMax, biased, 1), f.maxExponent()+int64(f.precision-1)),
	}, l.CmpInt(ir.EQ, biased, allOnes)
}

// shiftClamped shifts x by an i32 count, which is first brought into the range of x's bits.
func (l *Legalizer) shiftClamped(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	count = l.ApplyInt(ir.SMin, l.ApplyInt(ir.SMax, count, 0), int64(t.Bits()-1))
	return l.Apply(op, x, l.Resize(ir.ZExt, t, count))
}

// shiftSticky shifts x right, and sets the lowest bit if a set one was lost. Rounding needs no more of those.
func (l *Legalizer) shiftSticky(x, count ir.Value) ir.Value {
	kept := l.shiftClamped(ir.LShr, x, count)
	lost := l.Cmp(ir.NE, l.shiftClamped(ir.Shl, kept, count), x)
	return l.Apply(ir.Or, kept, l.Cast(ir.ZExt, l.Type(x), lost))
}

// leadingExponent returns the exponent of the highest set bit of a number that is not zero.
func (l *Legalizer) leadingExponent(n unpacked) (exponent, leadingZeros ir.Value) {
	leadingZeros = l.Resize(ir.ZExt, ir.I32, l.Apply(ir.Ctlz, n.significand))
	topBit := l.ApplyInt(ir.Add, n.exponent, int64(l.Type(n.significand).Bits()-1))
	return l.Apply(ir.Sub, topBit, leadingZeros), leadingZeros
}

// truncateToInt rounds a float toward zero. It raises nothing, but returns the i1s that say what is due.
func (l *Legalizer) truncateToInt(t ir.Type, x ir.Value, signed bool) (result, invalid, inexact ir.Value) {
	f := formatOf(l.Type(x))
	n, special := l.unpack(x)
	word := ir.Int(max(wordOf(t).Bits(), l.Type(n.significand).Bits()))
	significand, down := l.Cast(ir.ZExt, word, n.significand), l.Neg(n.exponent)
	whole := l.shiftClamped(ir.LShr, significand, down) // the word's top bit is clear, so this can reach zero
	hasFraction := l.Cmp(ir.NE, l.shiftClamped(ir.Shl, whole, down), significand)
	size := l.shiftClamped(ir.Shl, whole, n.exponent)

	// The greatest size that fits depends on the sign. The exponent tells whether size has lost bits.
	most := l.Select(n.negative, l.Zero(word), l.lowOnes(word, t.Bits()))
	if signed {
		most = l.Apply(ir.Add, l.ApplyInt(ir.LShr, l.lowOnes(word, t.Bits()), 1), l.Cast(ir.ZExt, word, n.negative))
	}
	tooLong := l.CmpInt(ir.SGT, n.exponent, int64(t.Bits()-f.precision))
	invalid = l.Apply(ir.Or, l.Apply(ir.Or, special, tooLong), l.Cmp(ir.UGT, size, most))
	result = l.Cast(ir.Trunc, t, l.Select(n.negative, l.Neg(size), size))
	return result, invalid, l.Apply(ir.And, hasFraction, l.Not(invalid))
}

// guardBits is how many bits are kept below a result's last one: the one worth a half, and a sticky one.
const guardBits = 2

// roundOff drops the guard bits of a significand by the current rounding mode, and raises inexact if any is set.
//
// Floats from 2^25 on lie 4 apart. So converting ±(2^25 + the three low bits) rounds just those bits, and the
// result's two low bits are what is left of them.
func (l *Legalizer) roundOff(negative, x ir.Value) ir.Value {
	t := l.Type(x)
	probe := l.ApplyInt(ir.Or, l.ApplyInt(ir.And, l.Resize(ir.ZExt, ir.I32, x), 7), 1<<25)
	rounded := l.asInt(l.constrain(ir.SIToFP, ir.Float, l.Select(negative, l.Neg(probe), probe)))
	upper := l.ApplyInt(ir.And, l.ApplyInt(ir.LShr, x, guardBits), -2)
	return l.Apply(ir.Add, upper, l.Resize(ir.ZExt, t, l.ApplyInt(ir.And, rounded, 3)))
}

// pack rounds a number to the type t, and raises what that raises. It returns the bits, in wordOf(t).
func (l *Legalizer) pack(t ir.Type, n unpacked) ir.Value {
	f, word := formatOf(t), wordOf(t)
	n.significand = l.Cast(ir.ZExt, ir.Int(max(word.Bits(), l.Type(n.significand).Bits())), n.significand)
	exponent, leadingZeros := l.leadingExponent(n)
	excess := l.Int(ir.I32, int64(l.Type(n.significand).Bits()-f.precision-guardBits))
	normal := l.Cast(ir.Trunc, word, l.shiftSticky(l.shiftClamped(ir.Shl, n.significand, leadingZeros), excess))
	isZero := l.CmpInt(ir.EQ, normal, 0)
	exponent = l.Select(isZero, l.Int(ir.I32, f.minExponent()), exponent)

	// What is too large rounds as a number just below the next power of two after the greatest finite one does.
	tooLarge := l.CmpInt(ir.SGT, exponent, f.maxExponent())
	normal = l.Select(tooLarge, l.lowOnes(word, f.precision+guardBits), normal)
	aboveLeast := l.ApplyInt(ir.Sub, l.ApplyInt(ir.SMin, exponent, f.maxExponent()), f.minExponent())
	guarded := l.shiftSticky(normal, l.Neg(aboveLeast)) // a subnormal number keeps fewer bits

	// The leading one adds 1 to the exponent's field, and so does a carry out of the significand.
	field := l.Resize(ir.ZExt, word, l.ApplyInt(ir.SMax, aboveLeast, 0))
	size := l.Apply(ir.Add, l.ApplyInt(ir.Shl, field, int64(f.precision-1)), l.roundOff(n.negative, guarded))
	field = l.ApplyInt(ir.LShr, size, int64(f.precision-1))

	tiny := l.CmpInt(ir.SLT, aboveLeast, 0)
	if l.target.Info().FloatEnvironment.TinyAfterRounding {
		carry := l.ApplyInt(ir.LShr, l.roundOff(n.negative, normal), int64(f.precision))
		tiny = l.CmpInt(ir.SLT, l.Apply(ir.Add, aboveLeast, l.Resize(ir.ZExt, ir.I32, carry)), 0)
	}
	l.raise(exceptions{
		overflow:  l.Apply(ir.Or, tooLarge, l.CmpInt(ir.EQ, field, 1<<f.exponentBits-1)),
		underflow: l.Apply(ir.And, tiny, l.CmpInt(ir.NE, l.ApplyInt(ir.And, guarded, 1<<guardBits-1), 0)),
	})
	if f.storesLeadingOne() {
		leadingOne := l.ApplyInt(ir.Shl, l.Cast(ir.ZExt, word, l.CmpInt(ir.NE, field, 0)), int64(f.precision-1))
		significand := l.Apply(ir.Or, l.Apply(ir.And, size, l.lowOnes(word, f.precision-1)), leadingOne)
		size = l.Apply(ir.Or, l.ApplyInt(ir.Shl, field, int64(f.fractionBits)), significand)
	}
	return l.Apply(ir.Or, size, l.ApplyInt(ir.Shl, l.Cast(ir.ZExt, word, n.negative), int64(t.Bits()-1)))
}

// narrowFloat converts a float to half or bfloat.
func (l *Legalizer) narrowFloat(t ir.Type, x ir.Value) ir.Value {
	from, to := formatOf(l.Type(x)), formatOf(t)
	n, special := l.unpack(x)
	word := l.Type(n.significand)
	payload := l.Apply(ir.And, n.significand, l.lowOnes(word, from.precision-1))

	// An infinity or a NaN is packed as a zero, which raises nothing and leaves just its sign.
	n.significand = l.Select(special, l.Zero(word), n.significand)
	bits := l.pack(t, n)

	// A NaN keeps the top of its payload, and becomes quiet.
	isNaN, quietBit := l.Apply(ir.And, special, l.CmpInt(ir.NE, payload, 0)), int64(1)<<(to.fractionBits-1)
	payload = l.Resize(ir.ZExt, ir.I32, l.ApplyInt(ir.LShr, payload, int64(from.precision-to.precision)))
	l.raise(exceptions{invalid: l.Apply(ir.And, isNaN, l.CmpInt(ir.EQ, l.ApplyInt(ir.And, payload, quietBit), 0))})
	infinity := (int64(1)<<to.exponentBits - 1) << to.fractionBits
	rest := l.ApplyInt(ir.Or, l.Select(isNaN, l.ApplyInt(ir.Or, payload, quietBit), payload), infinity)
	return l.Bitcast(t, l.Cast(ir.Trunc, ir.I16, l.Select(special, l.Apply(ir.Or, bits, rest), bits)))
}
