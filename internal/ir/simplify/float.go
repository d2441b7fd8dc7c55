package simplify

import (
	"math"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// floatValue returns the number that a uniform floating-point constant of at most 64 bits stands for.
func floatValue(f *ir.Func, v ir.Value) (x float64, ok bool) {
	in := f.At(v)
	if in.Op != ir.Const || !in.Type.IsFloat() {
		return 0, false
	}
	return formatOf(in.Type).decode(in.Aux), true
}

// foldFloat computes an operation from or to floating point. It leaves alone the formats wider than double,
// and whatever gives a NaN, whose bits are the target's to choose.
func foldFloat(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	if in.Op == ir.FNeg || in.Op == ir.FAbs || in.Op == ir.CopySign {
		return foldSign(f, in, args)
	}
	from := f.Type(args[0])
	if isWiderThanDouble(from) || isWiderThanDouble(in.Type) || isStrict(f) {
		return ir.None
	}
	var x [3]float64
	for i, arg := range args {
		x[i], _ = floatValue(f, arg)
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
		// It is rounded once, to the result's precision: by way of a double it could be rounded twice.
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

// foldSign changes a sign bit. That is exact in any format and for NaNs too, and raises no exception.
func foldSign(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	x, top := toBig(f, args[0], false), in.Type.ElemBits()-1
	sign := uint(0) // for FAbs
	switch in.Op {
	case ir.FNeg:
		sign = 1 - x.Bit(top)
	case ir.CopySign:
		sign = toBig(f, args[1], false).Bit(top)
	}
	return fromBig(f, in.Type, x.SetBit(x, top, sign))
}

func isWiderThanDouble(t ir.Type) bool { return t.IsFloat() && t.ElemBits() > 64 }

// isStrict reports whether the function may change the rounding mode, or look at the exceptions that were raised.
func isStrict(f *ir.Func) bool { return f.Sig != nil && f.Sig.Attrs&ir.StrictFP != 0 }

// toInteger converts toward zero. It saturates, and gives 0 for a NaN, which also serves where the result would
// be poison.
func toInteger(f *ir.Func, in *ir.Inst, x float64) ir.Value {
	n := new(big.Int)
	if math.IsInf(x, 0) {
		n.Mul(power(in.Type.ElemBits()), big.NewInt(int64(math.Copysign(1, x)))) // any number beyond the range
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
	case ir.MinNum, ir.Minimum, ir.MinimumNum: // they differ only for NaNs, which are not folded
		return min(x, y)
	case ir.MaxNum, ir.Maximum, ir.MaximumNum:
		return max(x, y)
	case ir.FMA, ir.FMulAdd:
		// This is no basic operation. In a narrower format, where the product is exact, the sum must be so too.
		sum, product := math.FMA(x, y, z), float64(x*y)
		isExact := sum-product == z && sum-z == product
		if in.Type.Kind() == ir.KindDouble || isExact {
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

// floatIdentity folds floating-point arithmetic. Few laws of real numbers hold: x - x is not 0 for an infinity.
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
		if x == args[1] { // min(x, x) => x
			return x
		}
	case ir.FNeg: // -(-y) => y
		if f.Op(x) == ir.FNeg {
			return operand(f, x, 0)
		}
	case ir.FAbs: // abs x => x, if its sign is clear already
		if f.Op(x) == ir.FAbs || f.Op(x) == ir.UIToFP {
			return x
		}
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Rint: // floor x => x, if it is whole already
		if op := f.Op(x); op.IsRounding() || op == ir.SIToFP || op == ir.UIToFP {
			return x
		}
	}
	return ir.None
}

// neutralFloat folds arithmetic on x with a zero or a one.
//
//	x + -0.0, x - 0.0  =>  x
//	x + 0.0, x - -0.0  =>  x, with nsz: for x = -0.0 they give +0.0
//	x * 1.0, x / 1.0   =>  x
//	x * 0.0            =>  0.0, with nsz for a negative x, and nnan for a NaN or an infinity
func neutralFloat(f *ir.Func, in *ir.Inst, x, constant ir.Value) ir.Value {
	c, ok := floatValue(f, constant)
	switch {
	case !ok || isStrict(f):
	case in.Op == ir.FAdd || in.Op == ir.FSub:
		keepsSign := math.Signbit(c) == (in.Op == ir.FAdd)
		if c == 0 && (keepsSign || in.Has(ir.NoSignedZeros)) {
			return x
		}
	case c == 1:
		return x
	case c == 0 && in.Op == ir.FMul && in.Has(ir.NoNaNs|ir.NoSignedZeros):
		return constant
	}
	return ir.None
}
