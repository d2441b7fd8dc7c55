package gcn

import (
	"math"
	"math/big"

	"github.com/weft/weft/internal/testing/gputest"
)

// format has the bits of a fraction, the least normal number, and the limits by which a division is scaled.
type format struct {
	fraction      int
	leastNormal   float64
	spread, shift int
}

var formats = map[gputest.Width]format{w16: {10, 0x1p-14, 0, 0}, w32: {23, 0x1p-126, 96, 64}, w64: {52, 0x1p-1022, 768, 128}}

func exponentOf(w gputest.Width, x uint64) int { return int((w - 1).Zero(x) >> formats[w].fraction) }

func isSignalling(w gputest.Width, x uint64) bool {
	return math.IsNaN(w.Float(x)) && x>>(formats[w].fraction-1)&1 == 0
}

func classOf(w gputest.Width, x uint64) int {
	real, size := w.Float(x), 0
	if math.IsNaN(real) {
		return int(gputest.Bit(!isSignalling(w, x)))
	}
	for _, bound := range [...]float64{math.SmallestNonzeroFloat64, formats[w].leastNormal, math.Inf(1)} {
		size += int(gputest.Bit(math.Abs(real) >= bound))
	}
	if math.Signbit(real) {
		return 5 - size
	}
	return 6 + size
}

// approximate is as poor as the manual allows: a float is within one unit, with subnormals taken for zero, and a
// double has 24 good bits. One whose fraction is all ones is rounded correctly: Newton's steps cannot mend its
// reciprocal, so AMD's own sequence for division must rely on that too.
func approximate(w gputest.Width, exact func(float64) float64) operation {
	flush := func(x float64) float64 {
		if w == w32 && math.Abs(x) < formats[w].leastNormal {
			return math.Copysign(0, x)
		}
		return x
	}
	return func(x, _, _ uint64) uint64 {
		y := flush(exact(flush(w.Float(x))))
		switch nearest := w.Float(w.Bits(y)); {
		case w == w64 && math.Abs(y) >= formats[w].leastNormal && ^x<<12 != 0:
			return w.Bits(y) &^ (1<<28 - 1)
		case w == w64 || nearest == y || math.IsNaN(y) || (x^x>>7)&1 == 0:
			return w.Bits(y)
		case math.Abs(nearest) < math.Abs(y):
			return w.Bits(y) + 1
		}
		return w.Bits(y) - 1
	}
}

func floatOperation(name string, w gputest.Width) operation {
	real := func(f func(x, y, z float64) float64) operation {
		return func(x, y, z uint64) uint64 { return w.Bits(f(w.Float(x), w.Float(y), w.Float(z))) }
	}
	unary := func(f func(float64) float64) operation { return real(func(x, _, _ float64) float64 { return f(x) }) }
	extreme := func(x, y, _ uint64) uint64 {
		if isSignalling(w, x) || isSignalling(w, y) {
			return w.Bits(math.NaN())
		}
		return w.Bits(gputest.Extreme(w.Float(x), w.Float(y), name == "max"))
	}
	reciprocal := approximate(w, func(x float64) float64 { return 1 / x })
	return map[string]operation{
		"add": real(func(x, y, _ float64) float64 { return x + y }), "mul": real(func(x, y, _ float64) float64 { return x * y }),
		"sub": real(func(x, y, _ float64) float64 { return x - y }), "subrev": real(func(x, y, _ float64) float64 { return y - x }),
		"fma": real(w.FMA), "fmaak": real(w.FMA), "fmamk": real(w.FMA), "min": extreme, "max": extreme,
		"floor": unary(math.Floor), "ceil": unary(math.Ceil), "trunc": unary(math.Trunc), "rndne": unary(math.RoundToEven),
		"rcp": reciprocal, "rcp_iflag": reciprocal, "sqrt": approximate(w, math.Sqrt), "rsq": approximate(w, func(x float64) float64 { return 1 / math.Sqrt(x) }),
		"ldexp":     func(x, n, _ uint64) uint64 { return w.Bits(math.Ldexp(w.Float(x), int(int32(n)))) },
		"div_fixup": real(fixQuotient),
	}[name]
}

func conversion(to, from string, source gputest.Width) operation {
	result := map[string]gputest.Width{"16": w16, "32": w32, "64": w64}[to[1:]]
	return func(x, _, _ uint64) uint64 {
		real := source.Float(x)
		switch from[:2] {
		case "i3", "i1":
			real = float64(source.Sign(x))
		case "u3", "u1":
			real = float64(source.Zero(x))
		case "ub":
			real = float64(x >> (8 * (from[len(from)-1] - '0')) & 255)
		}
		if to[0] == 'f' {
			return result.Bits(real)
		}
		return result.Clamp(real, to[0] == 'i')
	}
}

// scaleForDivision follows the manual. Its first operand is one of the other two.
func scaleForDivision(w gputest.Width, own, divisor, dividend uint64) (result, rescale uint64) {
	f, x, bottom, top := formats[w], w.Float(own), w.Float(divisor), w.Float(dividend)
	by := func(sign int, applies bool) uint64 {
		return w.Bits(math.Ldexp(x, sign*f.shift*int(gputest.Bit(applies))))
	}
	tinyInverse, tinyQuotient := math.Abs(1/bottom) < f.leastNormal, math.Abs(top/bottom) < f.leastNormal
	switch {
	case top == 0 || bottom == 0:
		return w.Bits(math.NaN()), 0
	case exponentOf(w, dividend)-exponentOf(w, divisor) >= f.spread:
		return by(1, x == bottom), 1
	case exponentOf(w, divisor) == 0:
		return by(1, true), 0
	case tinyInverse && tinyQuotient:
		return by(-1, x == bottom), 1
	case tinyInverse:
		return by(-1, true), 0
	case tinyQuotient:
		return by(1, x == top), 1
	}
	return by(1, exponentOf(w, dividend) <= f.fraction+int(w/64)), 0
}

// rescaleQuotient is x*y + z, scaled away from 1 before it is rounded.
func rescaleQuotient(w gputest.Width, a, b, c uint64, rescale bool) uint64 {
	x, y, z := w.Float(a), w.Float(b), w.Float(c)
	if sum := w.FMA(x, y, z); !rescale || math.IsNaN(sum-sum) {
		return w.Bits(sum)
	}
	shift, exact := formats[w].shift, new(big.Float).SetPrec(4400)
	if math.Abs(z) < 1 {
		shift = -shift
	}
	exact.SetMantExp(exact.Add(exact.Mul(big.NewFloat(x), big.NewFloat(y)), big.NewFloat(z)), shift)
	if single, _ := exact.Float32(); w == w32 {
		return w.Bits(float64(single))
	}
	double, _ := exact.Float64()
	return w.Bits(double)
}

// fixQuotient takes the special cases from the operands, and only the size of any other quotient from the first.
func fixQuotient(quotient, divisor, dividend float64) float64 {
	plain := dividend / divisor
	if dividend == 0 || divisor == 0 || math.IsNaN(dividend-dividend+divisor-divisor) || math.IsNaN(quotient) {
		return plain
	}
	return math.Copysign(quotient, plain)
}
