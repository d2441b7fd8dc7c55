package floattest

import (
	"fmt"
	"io"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// flags is a set of exceptions, numbered as testdata/driver.c does.
type flags uint8

const (
	invalid flags = 1 << iota
	divideByZero
	overflow
	underflow
	inexact
)

// modes are the rounding modes, in the driver's order.
var modes = [...]big.RoundingMode{big.ToNearestEven, big.ToNegativeInf, big.ToPositiveInf, big.ToZero}

// number is a value of any type. It is a NaN if Float is nil.
type number struct {
	*big.Float
	signaling bool
}

func (n number) isNaN() bool { return n.Float == nil }

// Format prints the number exactly, whatever the verb.
func (n number) Format(out fmt.State, _ rune) {
	text := "nan"
	if n.signaling {
		text = "snan"
	} else if !n.isNaN() {
		text = n.Text('x', -1)
	}
	_, _ = io.WriteString(out, text)
}

// workingBits is more than twice the digits of any type under test.
const workingBits = 640

func exact() *big.Float { return new(big.Float).SetPrec(workingBits) }

func power(exponent int) *big.Float { return exact().SetMantExp(exact().SetInt64(1), exponent) }

func bit(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// format gives the digits of a floating-point type, and the exponent of its greatest finite number.
func format(t ir.Type) (precision, maxExponent int) {
	f := map[ir.Type][2]int{
		ir.Half: {11, 15}, ir.BFloat: {8, 127}, ir.Float: {24, 127}, ir.Double: {53, 1023},
		ir.FP80: {64, 16383}, ir.FP128: {113, 16383},
	}[t]
	return f[0], f[1]
}

func greatest(t ir.Type) *big.Float {
	precision, maxExponent := format(t)
	return exact().Sub(power(maxExponent+1), power(maxExponent+1-precision))
}

// encode returns the bits of a number that the type holds.
func encode(t ir.Type, n number) *big.Int {
	if t.IsInt() {
		bits, _ := n.Int(nil)
		return bits.Mod(bits, bit(t.Bits()))
	}
	precision, maxExponent := format(t)
	field, significand := 2*maxExponent+1, bit(precision-1)
	switch {
	case n.signaling:
		significand.SetBit(significand, precision-3, 1)
	case n.isNaN():
		significand.SetBit(significand, precision-2, 1)
	case !n.IsInf():
		exponent := max(n.MantExp(nil)-1, 1-maxExponent)
		exact().SetMantExp(exact().Abs(n.Float), precision-1-exponent).Int(significand)
		field = (exponent + maxExponent) * int(significand.Bit(precision-1))
	}
	stored := precision
	if t != ir.FP80 {
		stored--
		significand.SetBit(significand, stored, 0)
	}
	bits := significand.Or(significand, new(big.Int).Lsh(big.NewInt(int64(field)), uint(stored)))
	if !n.isNaN() && n.Signbit() {
		bits.SetBit(bits, t.Bits()-1, 1)
	}
	return bits
}

// environment is what a result depends on beside the operands.
type environment struct {
	mode              big.RoundingMode
	tinyAfterRounding bool
}

// toMultiple rounds a finite number to a multiple of 2^unit.
func toMultiple(x *big.Float, unit int, mode big.RoundingMode) *big.Float {
	digits := x.MantExp(nil) - unit
	if x.Sign() == 0 || digits > 0 {
		return exact().Set(new(big.Float).SetMode(mode).SetPrec(uint(max(digits, 1))).Set(x))
	}
	toHalf := exact().Abs(x).Cmp(power(unit - 1))
	away := map[big.RoundingMode]bool{
		big.ToNearestEven: toHalf > 0, big.ToNearestAway: toHalf >= 0,
		big.ToNegativeInf: x.Signbit(), big.ToPositiveInf: !x.Signbit(),
	}[mode]
	result := exact()
	if away {
		result = power(unit)
	}
	if x.Signbit() {
		result.Neg(result)
	}
	return result
}

// round gives a number the type t.
func (e environment) round(t ir.Type, x *big.Float) (number, flags) {
	if x.IsInf() || x.Sign() == 0 {
		return number{Float: x}, 0
	}
	precision, maxExponent := format(t)
	unit := x.MantExp(nil) - precision
	unbounded, result := toMultiple(x, unit, e.mode), toMultiple(x, max(unit, 2-maxExponent-precision), e.mode)
	if exact().Abs(result).Cmp(greatest(t)) > 0 {
		towardZero := e.mode == big.ToZero || e.mode == big.ToNegativeInf && x.Sign() > 0 ||
			e.mode == big.ToPositiveInf && x.Sign() < 0
		if towardZero {
			return number{Float: exact().Mul(greatest(t), big.NewFloat(float64(x.Sign())))}, overflow | inexact
		}
		return number{Float: exact().SetInf(x.Signbit())}, overflow | inexact
	}
	judged := x
	if e.tinyAfterRounding {
		judged = unbounded
	}
	switch {
	case result.Cmp(x) == 0:
		return number{Float: result}, 0
	case new(big.Float).Abs(judged).Cmp(power(1-maxExponent)) < 0:
		return number{Float: result}, underflow | inexact
	}
	return number{Float: result}, inexact
}

// ofNaNs returns the flags of an operation that has a NaN among its operands, and reports whether it has.
func ofNaNs(operands []number) (raised flags, found bool) {
	for _, x := range operands {
		found = found || x.isNaN()
		if x.signaling {
			raised = invalid
		}
	}
	return raised, found
}

// arithmetic rounds what compute leaves in z. Rounding first to workingBits in the same mode is harmless but for a
// lost trace of the rest, which the last digit restores.
func (e environment) arithmetic(t ir.Type, operands []number, compute func(z *big.Float)) (n number, raised flags) {
	if raised, found := ofNaNs(operands); found {
		return number{}, raised
	}
	defer func() {
		if failure := recover(); failure != nil {
			_ = failure.(big.ErrNaN)
			n, raised = number{}, invalid
		}
	}()
	z := exact().SetMode(e.mode)
	compute(z)
	if z.Acc() != big.Exact {
		trace := power(z.MantExp(nil) - workingBits - 2)
		trace.Mul(trace, big.NewFloat(-float64(z.Acc())))
		z = new(big.Float).SetPrec(2*workingBits).Add(z, trace)
	}
	return e.round(t, z)
}

// toInteger rounds to an integer type. It returns a NaN where any result will do.
func toInteger(t ir.Type, signed bool, x number, mode big.RoundingMode) (number, flags) {
	if x.isNaN() || x.IsInf() {
		return number{}, invalid
	}
	whole := toMultiple(x.Float, 0, mode)
	least, beyond := exact(), power(t.Bits())
	if signed {
		beyond = power(t.Bits() - 1)
		least.Neg(beyond)
	}
	switch {
	case whole.Cmp(least) < 0 || whole.Cmp(beyond) >= 0:
		return number{}, invalid
	case whole.Cmp(x.Float) != 0:
		return number{Float: whole}, inexact
	}
	return number{Float: whole}, 0
}

// edges returns the values of a type at which operations change their behaviour.
func edges(t ir.Type) []number {
	if t.IsInt() {
		return integerEdges(t)
	}
	precision, maxExponent := format(t)
	least, normal := power(2-maxExponent-precision), power(1-maxExponent)
	values := []number{{}, {signaling: true}}
	for _, x := range []*big.Float{
		exact(), big.NewFloat(1), big.NewFloat(3), big.NewFloat(0.5), least, normal, greatest(t), exact().SetInf(false),
		exact().Sub(normal, least), exact().Add(big.NewFloat(1), power(1-precision)), power(-precision),
	} {
		values = append(values, number{Float: x}, number{Float: exact().Neg(x)})
	}
	return values
}

// conversionEdges adds the neighbours of the limits of integers and of the narrower floats.
func conversionEdges(t ir.Type) []number {
	values := edges(t)
	if t.IsInt() {
		return values
	}
	limits := []*big.Float{big.NewFloat(1.5), big.NewFloat(2.5), big.NewFloat(0.5)}
	for _, bits := range []int{0, 7, 8, 15, 16, 23, 31, 32, 39, 40, 52, 63, 64, 127, 128, 199, 200} {
		for _, offset := range []float64{-1, -0.5, 0, 0.5, 1} {
			limits = append(limits, exact().Add(power(bits), big.NewFloat(offset)))
		}
	}
	for _, narrow := range []ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double} {
		precision, maxExponent := format(narrow)
		least := 2 - maxExponent - precision
		limits = append(limits, power(least-1), exact().Add(greatest(narrow), power(maxExponent-precision)),
			exact().Sub(power(1-maxExponent), power(least-1)), exact().Sub(power(1-maxExponent), power(least-2)),
			exact().Add(big.NewFloat(1), power(-precision)))
	}
	for _, limit := range limits {
		for _, side := range []float64{-1, 0, 1} {
			// Rounding toward a nudge of either sign finds the neighbours.
			nudged := exact().Add(limit, exact().Mul(big.NewFloat(side), power(limit.MantExp(nil)-300)))
			mode := map[float64]big.RoundingMode{-1: big.ToNegativeInf, 1: big.ToPositiveInf}[side]
			x, _ := environment{mode: mode}.round(t, nudged)
			values = append(values, x, number{Float: exact().Neg(x.Float)})
		}
	}
	return values
}

// integerEdges returns signed numbers that include ties, and their neighbours, for each precision.
func integerEdges(t ir.Type) (values []number) {
	add := func(n *big.Int) {
		n.Mod(n.Add(n, bit(t.Bits()-1)), bit(t.Bits()))
		values = append(values, number{Float: exact().SetInt(n.Sub(n, bit(t.Bits()-1)))})
	}
	for _, top := range []int{0, 15, 16, 30, 62, 127, 128, t.Bits() - 2, t.Bits() - 1} {
		for _, precision := range []int{0, 8, 11, 24, 53, 64, 113} {
			if top >= t.Bits() || top < precision {
				continue
			}
			for offset := range int64(3) {
				n := new(big.Int).Add(new(big.Int).Add(bit(top), bit(top-precision)), big.NewInt(offset-1))
				add(new(big.Int).Neg(n))
				add(n)
			}
		}
	}
	add(new(big.Int))
	return values
}
