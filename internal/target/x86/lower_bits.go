package x86

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// pshufb can look each half of a byte, a nibble, up in a table of 16 bytes. The rules here count or reverse the bits
// of bytes so, and build wider lanes from those.

func (l lowering) nibbles(x ir.Value) (low, high ir.Value) {
	return l.ApplyInt(ir.And, x, 15), l.ApplyInt(ir.LShr, x, 4)
}

// lookUp applies a function to the low nibble of each byte. A byte with its top bit set gives zero.
func (l lowering) lookUp(x ir.Value, function func(nibble uint8) uint8) ir.Value {
	t := l.Type(x)
	entry := func(i int) uint64 { return uint64(function(uint8(i % 16))) }
	table := l.ConstLanes(t.WithLanes(max(16, t.Lanes())), entry)
	return l.machine(PSHUFB, t, 0, table, x)
}

// reverseBits reverses the bytes of each lane, and then the bits of each byte.
func (l lowering) reverseBits(x ir.Value) ir.Value {
	switch t := l.Type(x); {
	case t.ElemBits() > 8:
		return l.Bitcast(t, l.Apply(ir.BitReverse, l.as(ir.I8, l.Apply(ir.BSwap, x))))
	case !l.t.has(ssse3):
		return ir.None
	}
	low, high := l.nibbles(x)
	toLowNibble := func(n uint8) uint8 { return bits.Reverse8(n) >> 4 }
	return l.Apply(ir.Or, l.lookUp(low, bits.Reverse8), l.lookUp(high, toLowNibble))
}

// countOnes counts the bits of each byte, and then adds the bytes of each lane.
//
//	quadwords:     psadbw(counts, 0)
//	doublewords:   pmaddwd(pmaddubsw(counts, 1), 1)
func (l lowering) countOnes(x ir.Value) ir.Value {
	t := l.Type(x)
	if t.Elem() == ir.I8 {
		if !l.t.has(ssse3) {
			return ir.None
		}
		count := func(n uint8) uint8 { return uint8(bits.OnesCount8(n)) }
		low, high := l.nibbles(x)
		return l.Apply(ir.Add, l.lookUp(low, count), l.lookUp(high, count))
	}
	counts := l.Apply(ir.CtPop, l.as(ir.I8, x))
	if t.Elem() == ir.I64 {
		return l.machine(PSADBW, t, 0, counts, l.Zero(t))
	}
	words := l.as(ir.I16, counts)
	if l.t.has(ssse3) {
		words = l.row(PMADDUBSW, words, l.Int(l.Type(counts), 1))
	} else { // the high byte of this product is the sum of both bytes
		words = l.ApplyInt(ir.LShr, l.ApplyInt(ir.Mul, words, 0x101), 8)
	}
	if t.Elem() == ir.I16 {
		return words
	}
	return l.machine(PMADDWD, t, 0, words, l.Int(l.Type(words), 1))
}

func (l lowering) leadingZeros(x ir.Value) ir.Value {
	switch width := l.Type(x).ElemBits(); {
	case width == 32:
		return l.leadingZerosByExponent(x)
	case width < 32 && !l.t.has(ssse3):
		return ir.None
	case width == 8:
		// The count of the low nibble is at least 4, and so is the less only if the high nibble is clear.
		// If the top bit is set, lookUp gives zero for it, which is right.
		high := l.lookUp(l.ApplyInt(ir.LShr, x, 4), func(n uint8) uint8 { return uint8(bits.LeadingZeros8(n << 4)) })
		return l.Apply(ir.UMin, high, l.lookUp(x, func(n uint8) uint8 { return uint8(bits.LeadingZeros8(n)) }))
	}
	return l.leadingZerosByHalves(x)
}

// The format of a float.
const (
	floatFractionBits = 23
	floatExponentBias = 127
)

// leadingZerosByExponent converts doublewords to floats, whose exponent is the place of the top bit.
//
//	ctlz(x)   =>   min(usub.sat(127 + 31, bits(float(x)) >> 23), 32)
func (l lowering) leadingZerosByExponent(x ir.Value) ir.Value {
	t := l.Type(x)
	// Clearing a bit below the top one keeps the conversion from rounding up to the next power of two.
	float := l.Cast(ir.SIToFP, t.WithElem(ir.Float), l.Apply(ir.And, x, l.Not(l.ApplyInt(ir.LShr, x, 8))))
	// The sign comes along with the exponent, so the difference saturates to 0 if the top bit is set.
	// All these numbers fit in words, which have the instructions.
	exponent := l.as(ir.I16, l.ApplyInt(ir.LShr, l.Bitcast(t, float), floatFractionBits))
	count := l.Apply(ir.USubSat, l.as(ir.I16, l.Int(t, floatExponentBias+31)), exponent)
	return l.Bitcast(t, l.Apply(ir.SMin, count, l.as(ir.I16, l.Int(t, 32))))
}

// leadingZerosByHalves counts in lanes of half the width.
//
//	ctlz(x)   =>   ctlz(x.high) + (x.high == 0 ? ctlz(x.low) : 0)
func (l lowering) leadingZerosByHalves(x ir.Value) ir.Value {
	t := l.Type(x)
	half := int64(t.ElemBits() / 2)
	counts := l.Apply(ir.Ctlz, l.as(ir.Int(int(half)), x))
	isZero := l.Bitcast(t, l.Cast(ir.SExt, l.Type(counts), l.CmpInt(ir.EQ, counts, half)))
	counts = l.Bitcast(t, counts)
	ofHigh := l.ApplyInt(ir.LShr, counts, half)
	ofLow := l.Apply(ir.And, counts, l.ApplyInt(ir.LShr, isZero, half))
	return l.Apply(ir.Add, ofHigh, ofLow)
}
