package interp

import (
	"math"
	"math/big"

	"github.com/weft/weft/internal/ir"
)

const (
	// exactBits holds any sum of a product and a number of any format.
	exactBits = 1 << 17
	// ampleBits is so much over twice any precision that a quotient or root may be rounded twice.
	ampleBits = 320
)

func floatOp(in *ir.Inst, o *operands) (Lane, bool) {
	f := formatOf(o.types[0])
	for k := range o.n {
		if o.types[k].IsFloat() && f.violates(in.Flags, o.bits[k]) {
			return Lane{}, false
		}
	}
	x, y := o.bits[0], o.bits[1]
	var result Lane
	switch in.Op {
	case ir.FCmp:
		return truth(in.Pred()&f.order(x, y) != 0, in.Type.ElemBits()), true
	case ir.IsFPClass:
		return truth(in.Aux&f.class(x) != 0, in.Type.ElemBits()), true
	case ir.FNeg:
		result.Bits = f.withSign(x, !f.isNegative(x))
	case ir.FAbs:
		result.Bits = f.withSign(x, false)
	case ir.CopySign:
		result.Bits = f.withSign(x, formatOf(o.types[1]).isNegative(y))
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.MinimumNum, ir.MaximumNum:
		result = f.extreme(in.Op, x, y)
	case ir.Math:
		if result = f.mathFunc(ir.MathFunc(in.Sub), in.Type, o); in.Type.IsInt() {
			return result, true
		}
	default:
		result = f.arithmetic(in.Op, o.bits[:o.n]...)
	}
	return f.relax(in.Flags, result)
}

func (f format) order(x, y *big.Int) ir.Pred {
	if f.isNaN(x) || f.isNaN(y) {
		return ir.IfUnordered
	}
	return outcome(f.decode(x).Cmp(f.decode(y)))
}

// extreme computes the minima and maxima. MinNum and MaxNum may return either zero, and either operand beside a
// signaling NaN.
func (f format) extreme(op ir.Op, x, y *big.Int) Lane {
	loose, signals := op == ir.MinNum || op == ir.MaxNum, f.isSignaling(x) || f.isSignaling(y)
	order := f.order(x, y)
	if order == ir.IfUnordered {
		if f.isNaN(x) {
			x = y
		}
		switch {
		case f.isNaN(x) || op == ir.Minimum || op == ir.Maximum:
			return f.nan(signals)
		case loose && signals:
			return Lane{Bits: x}.or(f.nan(true))
		}
		return Lane{Bits: x}
	}
	less := order == ir.IfLess || order == ir.IfEqual && f.isNegative(x)
	if less != (op == ir.MinNum || op == ir.Minimum || op == ir.MinimumNum) {
		x, y = y, x
	}
	if loose && order == ir.IfEqual {
		return Lane{Bits: x}.or(Lane{Bits: y})
	}
	return Lane{Bits: x}
}

func (f format) arithmetic(op ir.Op, args ...*big.Int) Lane {
	var x [3]*big.Float
	anyNaN, signals := false, false
	for k, arg := range args {
		if f.isNaN(arg) {
			anyNaN, signals = true, signals || f.isSignaling(arg)
		} else {
			x[k] = f.decode(arg)
		}
	}
	if anyNaN {
		return f.nan(signals)
	}
	if op == ir.FMulAdd {
		product := f.arithmetic(ir.FMul, args[0], args[1])
		return f.arithmetic(ir.FAdd, product.Bits, args[2]).or(f.arithmetic(ir.FMA, args...))
	}
	if z := compute(op, x[0], x[1], x[2]); z != nil {
		return Lane{Bits: f.encode(z)}
	}
	return f.nan(false)
}

// compute returns a result that rounds as the exact one does, or nil if the operation is invalid.
func compute(op ir.Op, x, y, addend *big.Float) *big.Float {
	z := new(big.Float).SetPrec(exactBits)
	switch op {
	case ir.FAdd:
		if x.IsInf() && y.IsInf() && x.Signbit() != y.Signbit() {
			return nil
		}
		return z.Add(x, y)
	case ir.FSub:
		return compute(ir.FAdd, x, z.Neg(y), nil)
	case ir.FMul:
		if x.IsInf() && y.Sign() == 0 || y.IsInf() && x.Sign() == 0 {
			return nil
		}
		return z.Mul(x, y)
	case ir.FMA:
		if z = compute(ir.FMul, x, y, nil); z == nil {
			return nil
		}
		return compute(ir.FAdd, z, addend, nil)
	case ir.FDiv:
		if x.IsInf() && y.IsInf() || x.Sign() == 0 && y.Sign() == 0 {
			return nil
		}
		return z.SetPrec(ampleBits).Quo(x, y)
	case ir.FRem:
		return remainder(x, y)
	case ir.Sqrt:
		if x.Sign() < 0 {
			return nil
		}
		return z.SetPrec(ampleBits).Sqrt(x)
	case ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Rint:
		if x.IsInf() {
			return x
		}
		return signedLike(z.SetInt(roundToInt(x, op)), x)
	case ir.Canonicalize:
		return x
	}
	panic(stop{&Fault{Unsupported, op.String() + " of floating-point numbers"}})
}

func signedLike(z, x *big.Float) *big.Float {
	if z.Signbit() != x.Signbit() {
		z.Neg(z)
	}
	return z
}

func remainder(x, y *big.Float) *big.Float {
	switch {
	case x.IsInf() || y.Sign() == 0:
		return nil
	case y.IsInf():
		return x
	}
	scale := ampleBits - min(x.MantExp(nil), y.MantExp(nil))
	a, _ := new(big.Float).SetMantExp(x, scale).Int(nil)
	b, _ := new(big.Float).SetMantExp(y, scale).Int(nil)
	z := new(big.Float).SetInt(a.Rem(a, b))
	return signedLike(z.SetMantExp(z, -scale), x)
}

var transcendental = [ir.NumMathFuncs]func(float64) float64{
	ir.Sin: math.Sin, ir.Cos: math.Cos, ir.Tan: math.Tan, ir.Asin: math.Asin, ir.Acos: math.Acos, ir.Atan: math.Atan,
	ir.Sinh: math.Sinh, ir.Cosh: math.Cosh, ir.Tanh: math.Tanh, ir.Exp: math.Exp, ir.Exp2: math.Exp2,
	ir.Log: math.Log, ir.Log2f: math.Log2, ir.Log10: math.Log10, ir.Log1p: math.Log1p, ir.Erf: math.Erf,
	ir.Exp10: func(x float64) float64 { return math.Pow(10, x) },
	ir.SinPi: func(x float64) float64 { return math.Sin(math.Pi * math.Remainder(x, 2)) },
	ir.CosPi: func(x float64) float64 { return math.Cos(math.Pi * math.Remainder(x, 2)) },
}

func (f format) mathFunc(fn ir.MathFunc, to ir.Type, o *operands) Lane {
	x, y := o.bits[0], o.bits[1]
	switch {
	case transcendental[fn] != nil:
		return f.fromFloat64(transcendental[fn](f.float64(x)))
	case fn == ir.Pow:
		return f.fromFloat64(math.Pow(f.float64(x), f.float64(y)))
	case fn == ir.Atan2:
		return f.fromFloat64(math.Atan2(f.float64(x), f.float64(y)))
	case fn == ir.PowI:
		return f.fromFloat64(math.Pow(f.float64(x), float64(signed(y, o.types[1].ElemBits()).Int64())))
	case to.IsInt():
		return f.mathToInt(fn, x, to.ElemBits())
	case f.isNaN(x):
		return f.nan(f.isSignaling(x))
	}
	value, z := f.decode(x), new(big.Float)
	switch fn {
	case ir.ModfWhole:
		z = compute(ir.FTrunc, value, nil, nil)
	case ir.ModfFraction:
		if !value.IsInf() {
			z = compute(ir.FSub, value, compute(ir.FTrunc, value, nil, nil), nil)
		}
		z = signedLike(z, value)
	case ir.FrexpFraction:
		value.MantExp(z)
	case ir.Ldexp:
		z.SetMantExp(value, int(max(-exactBits, min(exactBits, signed(y, o.types[1].ElemBits()).Int64()))))
	}
	return Lane{Bits: f.encode(z)}
}

// mathToInt computes FrexpExponent, LRint and LRound, whose results are unspecified where they do not exist.
func (f format) mathToInt(fn ir.MathFunc, x *big.Int, bits int) Lane {
	if !f.isNaN(x) && !f.isInf(x) {
		z := big.NewInt(int64(f.decode(x).MantExp(nil)))
		switch fn {
		case ir.LRint:
			z = roundToInt(f.decode(x), ir.RoundEven)
		case ir.LRound:
			z = roundToInt(f.decode(x), ir.Round)
		}
		if fitsSigned(z, bits) {
			return Lane{Bits: wrap(z, bits)}
		}
	}
	return Lane{Bits: zero, Unknown: ones(bits)}
}
