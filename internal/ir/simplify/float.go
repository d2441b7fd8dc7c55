package simplify

import (
	"math"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// format is an IEEE binary format of at most 64 bits.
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

// infinity returns the bits of the positive infinity.
func (m format) infinity() uint64 { return ir.LowBits(m.width-1) &^ ir.LowBits(m.fraction) }

// tiniest returns the exponent of the least subnormal number.
func (m format) tiniest() int { return 2 - 1<<(m.width-m.fraction-2) - m.fraction }

func (m format) decode(bits uint64) float64 {
	magnitude, x := bits&ir.LowBits(m.width-1), math.NaN()
	if magnitude == m.infinity() {
		x = math.Inf(1)
	} else if magnitude < m.infinity() {
		scale := max(1, magnitude>>m.fraction) - 1
		x = math.Ldexp(float64(magnitude-scale<<m.fraction), int(scale)+m.tiniest())
	}
	if magnitude != bits {
		return -x
	}
	return x
}

// encode rounds a number that is no NaN to the nearest, with ties to even.
func (m format) encode(x float64) uint64 {
	sign := math.Float64bits(x) >> 63 << (m.width - 1)
	if x == 0 {
		return sign
	} else if math.IsInf(x, 0) {
		return sign | m.infinity()
	}
	unit := max(math.Ilogb(x)-m.fraction, m.tiniest())
	units := uint64(math.RoundToEven(math.Ldexp(math.Abs(x), -unit)))
	return sign | min(m.infinity(), uint64(unit-m.tiniest())<<m.fraction+units)
}

// FloatValue returns the number that a uniform floating-point constant of at most 64 bits stands for.
func FloatValue(f *ir.Func, v ir.Value) (x float64, ok bool) {
	in := f.At(v)
	if in.Op != ir.Const || !in.Type.IsFloat() {
		return 0, false
	}
	return formatOf(in.Type).decode(in.Aux), true
}

// foldFloat computes an operation from or to floating point. It leaves alone the formats wider than double,
// and whatever gives a NaN, whose bits are the target's to choose.
func foldFloat(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	from := f.Type(args[0])
	if in.Op == ir.FNeg || in.Op == ir.FAbs || in.Op == ir.CopySign {
		x, sign := toBig(f, args[0], false), from.ElemBits()-1
		if in.Op == ir.FNeg {
			return fromBig(f, in.Type, x.SetBit(x, sign, 1-x.Bit(sign)))
		} else if in.Op == ir.FAbs {
			return fromBig(f, in.Type, x.SetBit(x, sign, 0))
		}
		return fromBig(f, in.Type, x.SetBit(x, sign, toBig(f, args[1], false).Bit(sign)))
	}
	if from.IsFloat() && from.ElemBits() > 64 || in.Type.IsFloat() && in.Type.ElemBits() > 64 || isStrict(f) {
		return ir.None
	}
	var x [3]float64
	for i, arg := range args {
		x[i], _ = FloatValue(f, arg)
	}
	var result float64
	switch in.Op {
	case ir.FCmp:
		if math.IsNaN(x[0]) || math.IsNaN(x[1]) {
			return truth(f, in.Type, in.Pred()&ir.IfUnordered != 0)
		}
		return truth(f, in.Type, in.Pred()&outcome(x[0] < x[1], x[0] == x[1]) != 0)
	case ir.IsFPClass:
		return truth(f, in.Type, in.Aux>>formatOf(from).class(f.At(args[0]).Aux)&1 != 0)
	case ir.FPToSI, ir.FPToUI, ir.FPToSISat, ir.FPToUISat:
		return toInteger(f, in, x[0])
	case ir.SIToFP, ir.UIToFP:
		exact := new(big.Float).SetInt(toBig(f, args[0], readsSigned(in)))
		result, _ = exact.SetPrec(uint(formatOf(in.Type).fraction + 1)).Float64()
	default:
		result = compute(in, x[0], x[1], x[2])
	}
	if math.IsNaN(result) {
		return ir.None
	}
	return f.Const(in.Type, formatOf(in.Type).encode(result))
}

func isStrict(f *ir.Func) bool { return f.Sig != nil && f.Sig.Attrs&ir.StrictFP != 0 }

// class returns the number of a value's bit in the mask of IsFPClass.
func (m format) class(bits uint64) int {
	magnitude, rank := bits&ir.LowBits(m.width-1), 0
	switch {
	case magnitude > m.infinity():
		return int(bits >> (m.fraction - 1) & 1)
	case magnitude == m.infinity():
		rank = 3
	case magnitude>>m.fraction != 0:
		rank = 2
	case magnitude != 0:
		rank = 1
	}
	if magnitude != bits {
		return 5 - rank
	}
	return 6 + rank
}

// toInteger saturates, which also serves where the result would be poison.
func toInteger(f *ir.Func, in *ir.Inst, x float64) ir.Value {
	n := new(big.Int)
	if math.IsInf(x, 0) {
		n.Mul(power(in.Type.ElemBits()), big.NewInt(int64(math.Copysign(1, x))))
	} else if !math.IsNaN(x) {
		big.NewFloat(x).Int(n)
	}
	return fromBig(f, in.Type, clamp(n, in.Type.ElemBits(), in.Op == ir.FPToSI || in.Op == ir.FPToSISat))
}

// compute returns a result that rounds rightly to the instruction's type, or NaN. A double has over twice the
// digits of each narrower format, so a basic operation is not harmed by rounding twice.
func compute(in *ir.Inst, x, y, z float64) float64 {
	switch in.Op {
	case ir.FAdd:
		return x + y
	case ir.FSub:
		return x - y
	case ir.FMul:
		return x * y
	case ir.FDiv:
		return x / y
	case ir.FRem:
		return math.Mod(x, y)
	case ir.MinNum, ir.Minimum, ir.MinimumNum:
		return min(x, y)
	case ir.MaxNum, ir.Maximum, ir.MaximumNum:
		return max(x, y)
	case ir.FMA, ir.FMulAdd:
		sum := math.FMA(x, y, z)
		if product := float64(x * y); in.Type.Kind() == ir.KindDouble || sum-product == z && sum-z == product {
			return sum
		}
	case ir.Sqrt:
		return math.Sqrt(x)
	case ir.Floor:
		return math.Floor(x)
	case ir.Ceil:
		return math.Ceil(x)
	case ir.FTrunc:
		return math.Trunc(x)
	case ir.Round:
		return math.Round(x)
	case ir.RoundEven, ir.Rint:
		return math.RoundToEven(x)
	case ir.FPExt, ir.FPTrunc:
		return x
	}
	return math.NaN()
}

func floatIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	in, x := f.At(v), args[0]
	switch in.Op {
	case ir.FAdd, ir.FMul:
		if f.Op(x) == ir.Const {
			return neutralFloat(f, in, args[1], x)
		}
		return neutralFloat(f, in, x, args[1])
	case ir.FSub, ir.FDiv:
		return neutralFloat(f, in, x, args[1])
	case ir.CopySign, ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum:
		if x == args[1] {
			return x
		}
	case ir.FNeg:
		if f.Op(x) == ir.FNeg {
			return operand(f, x, 0)
		}
	case ir.FAbs:
		if f.Op(x) == ir.FAbs || f.Op(x) == ir.UIToFP {
			return x
		}
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Rint:
		if op := f.Op(x); op.IsRounding() || op == ir.SIToFP || op == ir.UIToFP {
			return x
		}
	}
	return ir.None
}

// neutralFloat folds arithmetic on x with a zero or a one.
func neutralFloat(f *ir.Func, in *ir.Inst, x, constant ir.Value) ir.Value {
	c, ok := FloatValue(f, constant)
	switch {
	case !ok || isStrict(f):
	case in.Op == ir.FAdd || in.Op == ir.FSub:
		if c == 0 && (math.Signbit(c) == (in.Op == ir.FAdd) || in.Has(ir.NoSignedZeros)) {
			return x
		}
	case c == 1:
		return x
	case c == 0 && in.Op == ir.FMul && in.Has(ir.NoNaNs|ir.NoSignedZeros):
		return constant
	}
	return ir.None
}
