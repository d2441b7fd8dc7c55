package simplify

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// format is an IEEE binary format of at most 64 bits: a sign, an exponent, and so many bits of fraction.
// A float64 holds every number of each exactly.
type format struct{ width, fraction int }

func formatOf(t ir.Type) format {
	switch t.Kind() {
	case ir.KindHalf:
		return format{16, 10}
	case ir.KindBFloat:
		return format{16, 7}
	case ir.KindFloat:
		return format{32, 23}
	}
	return format{64, 52}
}

// split returns a number's bits without the sign, and whether that was set.
func (m format) split(bits uint64) (magnitude uint64, negative bool) {
	magnitude = bits & ir.LowBits(m.width-1)
	return magnitude, magnitude != bits
}

// infinity returns the bits of the positive infinity. A greater magnitude is a NaN.
func (m format) infinity() uint64 { return ir.LowBits(m.width-1) &^ ir.LowBits(m.fraction) }

// leastExponent returns the exponent of the least subnormal number.
func (m format) leastExponent() int {
	exponentBits := m.width - 1 - m.fraction
	bias := 1<<(exponentBits-1) - 1
	return 1 - bias - m.fraction
}

// Both directions see a magnitude as scale<<fraction + units, which stands for units * 2^(leastExponent+scale).
// The leading one of a normal number is a part of units, and so adds 1 to the exponent's field. In that way
// subnormal numbers, and a rounding that carries, are no special cases.

func (m format) decode(bits uint64) float64 {
	magnitude, negative := m.split(bits)
	x := math.NaN()
	if magnitude == m.infinity() {
		x = math.Inf(1)
	} else if magnitude < m.infinity() {
		scale := max(1, magnitude>>m.fraction) - 1
		units := magnitude - scale<<m.fraction
		x = math.Ldexp(float64(units), m.leastExponent()+int(scale))
	}
	if negative {
		return -x
	}
	return x
}

// encode rounds a number that is no NaN to the nearest, with ties to even.
func (m format) encode(x float64) uint64 {
	sign := math.Float64bits(x) >> 63 << (m.width - 1)
	switch {
	case x == 0:
		return sign
	case math.IsInf(x, 0):
		return sign | m.infinity()
	}
	lastPlace := max(math.Ilogb(x)-m.fraction, m.leastExponent())
	scale := uint64(lastPlace - m.leastExponent())
	units := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), -lastPlace)))
	return sign | min(m.infinity(), scale<<m.fraction+units)
}

// The bits in the mask of IsFPClass. From each zero outward come the subnormals, the normals and the infinity.
const (
	signalingNaNBit = 0
	quietNaNBit     = 1
	negativeZeroBit = 5
	positiveZeroBit = 6
)

// class returns the number of a value's bit in the mask of IsFPClass.
func (m format) class(bits uint64) int {
	magnitude, negative := m.split(bits)
	isQuiet := bits>>(m.fraction-1)&1 != 0
	fromZero := 0
	switch {
	case magnitude > m.infinity() && isQuiet:
		return quietNaNBit
	case magnitude > m.infinity():
		return signalingNaNBit
	case magnitude == m.infinity():
		fromZero = 3
	case magnitude>>m.fraction != 0:
		fromZero = 2
	case magnitude != 0:
		fromZero = 1
	}
	if negative {
		return negativeZeroBit - fromZero
	}
	return positiveZeroBit + fromZero
}
