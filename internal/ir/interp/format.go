package interp

import (
	"math"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// format is a binary floating-point format.
type format struct {
	bits      int
	precision int  // bits of significand, with the leading one
	explicit  bool // the leading one is stored, as on the x87
}

var formats = [...]format{
	ir.KindHalf: {16, 11, false}, ir.KindBFloat: {16, 8, false}, ir.KindFloat: {32, 24, false},
	ir.KindDouble: {64, 53, false}, ir.KindFP80: {80, 64, true}, ir.KindFP128: {128, 113, false},
}

func formatOf(t ir.Type) format { return formats[t.Kind()] }

// stored returns the number of bits below the exponent.
func (f format) stored() int {
	if f.explicit {
		return f.precision
	}
	return f.precision - 1
}

// maxExponent returns the biased exponent of infinities and NaNs.
func (f format) maxExponent() int { return 1<<(f.bits-1-f.stored()) - 1 }

// leastScale returns the power of two that the least subnormal number is.
func (f format) leastScale() int { return 2 - f.maxExponent()/2 - f.precision }

func (f format) isNegative(x *big.Int) bool { return x.Bit(f.bits-1) != 0 }

func (f format) exponent(x *big.Int) int {
	if f.bits <= 64 {
		return int(x.Uint64()>>f.stored()) & f.maxExponent()
	}
	return int(new(big.Int).Rsh(x, uint(f.stored())).Int64()) & f.maxExponent()
}

func (f format) hasFraction(x *big.Int) bool {
	return x.Sign() != 0 && x.TrailingZeroBits() < uint(f.precision-1)
}

func (f format) isNaN(x *big.Int) bool { return f.exponent(x) == f.maxExponent() && f.hasFraction(x) }

func (f format) isInf(x *big.Int) bool { return f.exponent(x) == f.maxExponent() && !f.hasFraction(x) }

func (f format) isZero(x *big.Int) bool { return f.exponent(x) == 0 && !f.hasFraction(x) }

func (f format) isSignaling(x *big.Int) bool { return f.isNaN(x) && x.Bit(f.precision-2) == 0 }

func (f format) assemble(negative bool, exponent int, significand *big.Int) *big.Int {
	if negative {
		exponent += f.maxExponent() + 1
	}
	x := big.NewInt(int64(exponent))
	return x.Lsh(x, uint(f.stored())).Or(x, wrap(significand, f.stored()))
}

func (f format) withSign(x *big.Int, negative bool) *big.Int {
	var sign uint
	if negative {
		sign = 1
	}
	return new(big.Int).SetBit(x, f.bits-1, sign)
}

// nan returns a NaN whose sign and payload are unknown. It is quiet, unless it may be a signaling operand.
func (f format) nan(maySignal bool) Lane {
	payload := ones(f.precision - 2)
	if maySignal {
		payload = ones(f.precision - 1)
	}
	quiet := new(big.Int).Lsh(big.NewInt(3), uint(f.precision-2))
	return Lane{Bits: f.assemble(false, f.maxExponent(), quiet), Unknown: f.withSign(payload, true)}
}

// decode returns the number that x stands for, which must not be a NaN.
func (f format) decode(x *big.Int) *big.Float {
	exponent, z := f.exponent(x), new(big.Float)
	if exponent == f.maxExponent() {
		return z.SetInf(f.isNegative(x))
	}
	significand := wrap(x, f.stored())
	if exponent != 0 {
		significand = new(big.Int).SetBit(significand, f.precision-1, 1)
	}
	z.SetMantExp(z.SetInt(significand), f.leastScale()+max(exponent, 1)-1)
	if f.isNegative(x) {
		z.Neg(z)
	}
	return z
}

// encode rounds x to the nearest number of the format, with ties to even.
func (f format) encode(x *big.Float) *big.Int {
	exponent, significand := f.maxExponent(), bit(f.precision-1)
	if !x.IsInf() {
		scale := max(x.MantExp(nil)-f.precision, f.leastScale())
		scaled := new(big.Float).SetMantExp(x, -scale)
		rounded := roundToInt(scaled.Abs(scaled), ir.RoundEven)
		if rounded.BitLen() > f.precision {
			rounded.Rsh(rounded, 1)
			scale++
		}
		if biased := scale - f.leastScale() + 1; rounded.BitLen() < f.precision {
			exponent, significand = 0, rounded
		} else if biased < exponent {
			exponent, significand = biased, rounded
		}
	}
	return f.assemble(x.Signbit(), exponent, significand)
}

// roundToInt rounds a finite number as Floor, Ceil, FTrunc, Round or else RoundEven does.
func roundToInt(x *big.Float, op ir.Op) *big.Int {
	whole, accuracy := x.Int(nil)
	if accuracy == big.Exact {
		return whole
	}
	var away bool
	switch op {
	case ir.FTrunc:
	case ir.Floor, ir.Ceil:
		away = x.Signbit() == (op == ir.Floor)
	default:
		halves, accuracy := new(big.Float).SetMantExp(x, 1).Int(nil)
		away = halves.Bit(0) != 0 && (accuracy != big.Exact || op == ir.Round || whole.Bit(0) != 0)
	}
	if away {
		whole.Add(whole, big.NewInt(int64(x.Sign())))
	}
	return whole
}

func (f format) float64(x *big.Int) float64 {
	if f.isNaN(x) {
		return math.NaN()
	}
	nearest, _ := f.decode(x).Float64()
	return nearest
}

func (f format) fromFloat64(x float64) Lane {
	if math.IsNaN(x) {
		return f.nan(false)
	}
	return Lane{Bits: f.encode(big.NewFloat(x))}
}

// violates reports whether fast-math flags rule x out.
func (f format) violates(flags ir.Flags, x *big.Int) bool {
	return flags&ir.NoNaNs != 0 && f.isNaN(x) || flags&ir.NoInfs != 0 && f.isInf(x)
}

// relax applies fast-math flags to a result. It reports false if they make it poison.
func (f format) relax(flags ir.Flags, l Lane) (Lane, bool) {
	if flags&ir.NoSignedZeros != 0 && f.isZero(l.Bits) {
		l = l.or(Lane{Bits: f.withSign(l.Bits, !f.isNegative(l.Bits))})
	}
	return l, !f.violates(flags, l.Bits)
}

// class returns the bit of llvm.is.fpclass's mask that x belongs to.
func (f format) class(x *big.Int) uint64 {
	const signaling, quiet, negativeZero, positiveZero = 1 << 0, 1 << 1, 1 << 5, 1 << 6
	var rank int // from zero outward
	switch {
	case f.isSignaling(x):
		return signaling
	case f.isNaN(x):
		return quiet
	case f.isInf(x):
		rank = 3
	case f.exponent(x) != 0:
		rank = 2
	case !f.isZero(x):
		rank = 1
	}
	if f.isNegative(x) {
		return negativeZero >> rank
	}
	return positiveZero << rank
}
