package legalize

import "github.com/weft/weft/internal/ir"

// bitcast gives x another type, where the target has no instruction for that.
func (l *Legalizer) bitcast(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	switch {
	case t.IsScalable():
		return l.bitcastScalable(t, x)
	case from.IsVector() && from.Lanes() == 1:
		return l.Bitcast(t, l.Extract(x, 0))
	case t.IsVector() && t.Lanes() == 1:
		return l.Splat(t, l.Bitcast(t.Elem(), x))
	case !t.IsVector() && !from.IsVector() && t.Bits() == 64 && l.holds(ir.Vector(2, ir.I32)):
		return l.bitcastInWords(t, x)
	case !t.IsVector() && !from.IsVector():
		return l.bitcastInMemory(t, x)
	case t.IsFloat() && !t.IsVector():
		return l.Bitcast(t, l.Bitcast(t.AsInt(), x))
	case from.IsFloat() && !from.IsVector():
		return l.Bitcast(t, l.asInt(x))
	}
	return l.bitcastLanes(t, x)
}

// bitcastLanes goes between two fixed vectors, or between one and an integer.
func (l *Legalizer) bitcastLanes(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	// Such lanes never straddle the middle of the value, or of its padded form.
	bothSized, bothHeld := isSized(t) && isSized(from), l.holds(t) && l.holds(from)
	switch {
	case l.packedBytes(from) != ir.Void:
		return l.Bitcast(t, l.packBytes(x))
	case l.packedBytes(t) != ir.Void:
		return l.unpackBytes(t, l.Bitcast(l.packedBytes(t), x))
	case bothSized && ir.IsPow2(t.Bits()) && !bothHeld:
		return l.bitcastHalves(t, x)
	case bothSized && !ir.IsPow2(t.Bits()) && t.IsVector() && from.IsVector():
		return l.unpad(t, l.Bitcast(paddedType(t), l.pad(x)))
	case from.IsBool():
		return l.Bitcast(t, l.maskToInteger(x))
	case from.IsVector():
		return l.Bitcast(t, l.packLanes(x))
	case t.IsBool():
		return l.integerToMask(t, x)
	}
	return l.build(t, func(i int) ir.Value {
		return l.Bitcast(t.Elem(), l.Cast(ir.Trunc, t.Elem().AsInt(), l.ApplyInt(ir.LShr, x, int64(i*t.ElemBits()))))
	})
}

// bitcastScalable goes through memory, since a vector that does not fill its register is spread over it.
func (l *Legalizer) bitcastScalable(t ir.Type, x ir.Value) ir.Value {
	if from := l.Type(x); !isSized(t) || !isSized(from) {
		ir.Refuse(l.Pos, "a bitcast from %s to %s is not supported", from, t)
	}
	if l.holds(t) {
		return l.bitcastInMemory(t, x)
	}
	return l.bitcastHalves(t, x)
}

// bitcastHalves relies on little-endian order: the low lanes are the low bits.
func (l *Legalizer) bitcastHalves(t ir.Type, x ir.Value) ir.Value {
	low, high := l.halvesOf(x)
	return l.joinHalves(l.Bitcast(halfOf(t), low), l.Bitcast(halfOf(t), high))
}

// bitcastInWords goes between a double and a pair of words, by way of a vector of two. The steps are placed as they
// are, since combineBitcast would make one of them again.
func (l *Legalizer) bitcastInWords(t ir.Type, x ir.Value) ir.Value {
	words := ir.Vector(2, ir.I32)
	asItIs := func(op ir.Op, t ir.Type, args ...ir.Value) ir.Value { return l.merge(l.unplaced(op, 0, t, args...)) }
	if t.IsInt() {
		x = asItIs(ir.Bitcast, words, x)
		word := func(i int64) ir.Value { return asItIs(ir.ExtractLane, ir.I32, x, l.Int(ir.I32, i)) }
		return l.joinHalves(word(0), word(1))
	}
	low, high := l.halvesOf(x)
	return asItIs(ir.Bitcast, t, l.InsertAt(l.InsertAt(l.Undef(words), low, 0), high, 1))
}

// bitcastInMemory serves where no register holds the bits of both types in one order.
func (l *Legalizer) bitcastInMemory(t ir.Type, x ir.Value) ir.Value {
	slot := l.slotFor(t)
	l.Store(slot, x, 8)
	return l.Load(t, slot, 8)
}

// wholeInteger returns the integer type that has all the bits of a vector.
func (l *Legalizer) wholeInteger(t ir.Type) ir.Type {
	const widest = 2 * ir.MaxIntBits
	if t.Bits() > widest {
		ir.Refuse(l.Pos, "repacking the bits of %s is not supported: with such lanes the limit is %d bits", t, widest)
	}
	return ir.Int(t.Bits())
}

// packLanes returns the integer that has the bits of a vector, by shifting each lane into its place.
func (l *Legalizer) packLanes(x ir.Value) ir.Value {
	from := l.Type(x)
	t := l.wholeInteger(from)
	sum := l.Zero(t)
	for i := range from.Lanes() {
		lane := l.Cast(ir.ZExt, t, l.Bitcast(from.Elem().AsInt(), l.Extract(x, i)))
		sum = l.Apply(ir.Or, sum, l.ApplyInt(ir.Shl, lane, int64(i*from.ElemBits())))
	}
	return sum
}

// maskToInteger returns the integer whose bit i is lane i.
func (l *Legalizer) maskToInteger(mask ir.Value) ir.Value {
	from := l.Type(mask)
	n := from.Lanes()
	switch {
	case l.shapeOf(from) == padded:
		return l.Cast(ir.Trunc, ir.Int(n), l.Bitcast(ir.Int(ir.CeilPow2(n)), l.pad(mask)))
	case n > 64:
		return l.bitcastHalves(ir.Int(n), mask)
	case !l.hasVectors():
		return l.packLanes(mask)
	case l.shapeOf(from) == promoted:
		mask = l.extended(mask, ir.SExt, l.workingType(from, mask))
	}
	return l.narrowed(ir.Int(n), ir.ZExt, l.Make(ir.SignMask, ir.Int(max(32, n)), mask))
}

// integerToMask gives each lane a copy of the bits around its own, and tests that one.
//
//	bitcast i4 x to <4 x i1>    =>    (splat x & <1, 2, 4, 8>) == <1, 2, 4, 8>
func (l *Legalizer) integerToMask(t ir.Type, x ir.Value) ir.Value {
	n := t.Lanes()
	switch {
	case l.shapeOf(t) == padded:
		return l.unpad(t, l.Bitcast(paddedType(t), l.extended(x, anyExt, ir.Int(ir.CeilPow2(n)))))
	case n > 64 || n > 16 && !l.holds(t):
		return l.bitcastHalves(t, x)
	case n < 8 && l.holds(t): // a mask register is filled from at least a byte
		return l.Subvector(l.Bitcast(t.WithLanes(8), l.extended(x, anyExt, ir.I8)), 0, n)
	}
	lanes := t.WithBits(max(n, promotedType(t).ElemBits()))
	own := l.ConstLanes(lanes, func(i int) uint64 { return 1 << i })
	return l.Cmp(ir.EQ, l.Apply(ir.And, l.Splat(lanes, l.extended(x, anyExt, lanes.Elem())), own), own)
}
