package gputest

import (
	"math"
	"math/bits"
)

// Width is the bits of a number.
type Width int

// Zero extends the low bits of x.
func (w Width) Zero(x uint64) uint64 { return x << (64 - w) >> (64 - w) }

// Sign extends the low bits of x.
func (w Width) Sign(x uint64) int64 { return int64(x<<(64-w)) >> (64 - w) }

// Float returns the half, float or double in the low bits of x.
func (w Width) Float(x uint64) float64 {
	switch w {
	case 64:
		return math.Float64frombits(x)
	case 32:
		return float64(math.Float32frombits(uint32(x)))
	}
	exponent, fraction := int(x>>10&31), float64(x&1023)
	size := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		size = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		size = math.Inf(1)
	case exponent == 31:
		size = math.NaN()
	}
	return math.Copysign(size, float64(int16(x)))
}

// Bits rounds x to a half, a float or a double.
func (w Width) Bits(x float64) uint64 {
	switch {
	case w == 64:
		return math.Float64bits(x)
	case w == 32:
		return uint64(math.Float32bits(float32(x)))
	case math.IsNaN(x):
		return 0x7E00
	}
	size := min(math.Abs(x), 1<<16)
	_, exponent := math.Frexp(max(size, 0x1p-14))
	return math.Float64bits(x)>>63<<15 | (uint64(exponent+13)<<10 + uint64(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}

// FMA returns x*y + z such that Bits rounds it only once. A narrow product is exact, and the sum is rounded to odd.
func (w Width) FMA(x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	product := float64(x * y)
	rest := float64(product-float64(sum-float64(sum-product))) + float64(z-float64(sum-product))
	if w == 64 || rest == 0 || math.IsNaN(rest) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), rest))
}

// Clamp converts toward zero and saturates. A NaN gives 0.
func (w Width) Clamp(x float64, signed bool) uint64 {
	switch top := math.Ldexp(1, int(w)); {
	case math.IsNaN(x) || !signed && x <= 0:
		return 0
	case !signed && x >= top:
		return w.Zero(math.MaxUint64)
	case !signed:
		return uint64(x)
	case x >= top/2:
		return w.Zero(math.MaxUint64) >> 1
	default:
		return uint64(int64(max(x, -top/2)))
	}
}

// Extreme returns the lesser or the greater number. It ignores a NaN, and orders zeros by their signs.
func Extreme(x, y float64, greater bool) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	case greater:
		return max(x, y)
	}
	return min(x, y)
}

// High returns the upper half of a product.
func (w Width) High(x, y uint64, signed bool) uint64 {
	if w < 64 && signed {
		return uint64(w.Sign(x) * w.Sign(y) >> w)
	} else if w < 64 {
		return w.Zero(x) * w.Zero(y) >> w
	}
	high, _ := bits.Mul64(x, y)
	if signed {
		high -= uint64(int64(x)>>63)&y + uint64(int64(y)>>63)&x
	}
	return high
}

// Update returns what an atomic operation, by the name that both vendors give it, leaves in memory.
func (w Width) Update(name string, signed bool, old, x uint64) uint64 {
	old, x = w.Zero(old), w.Zero(x)
	less := !signed && old < x || signed && w.Sign(old) < w.Sign(x)
	switch {
	case name == "inc" && old >= x:
		return 0
	case name == "dec" && (old == 0 || old > x), name == "min" && !less, name == "max" && less, name == "exch":
		return x
	}
	updated, known := map[string]uint64{
		"add": old + x, "sub": old - x, "and": old & x, "or": old | x, "xor": old ^ x, "inc": old + 1, "dec": old - 1, "min": old, "max": old,
	}[name]
	if !known {
		Fail("no atomic operation is named %s", name)
	}
	return updated
}

// Bit returns 1 for true.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
