package builder

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// Sqrt returns the square root of x.
func Sqrt[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.Sqrt, x.term)} }

// Floor returns the greatest integer that is at most x.
func Floor[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.Floor, x.term)} }

// Ceil returns the least integer that is at least x.
func Ceil[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.Ceil, x.term)} }

// Trunc returns x without its fraction.
func Trunc[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.FTrunc, x.term)} }

// Round returns the nearest integer, and of two the one further from zero.
func Round[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.Round, x.term)} }

// RoundToEven returns the nearest integer, and of two the even one.
func RoundToEven[T Float](x Value[T]) Value[T] { return Value[T]{operation(ir.RoundEven, x.term)} }

// Copysign returns the magnitude of x with the sign of sign.
func Copysign[T Float](x, sign Value[T]) Value[T] {
	return Value[T]{operation(ir.CopySign, x.term, sign.term)}
}

// FMA returns x*y + z, rounded once.
func FMA[T Float](x, y, z Value[T]) Value[T] {
	return Value[T]{operation(ir.FMA, x.term, y.term, z.term)}
}

// IsNaN returns whether x is no number.
func IsNaN[T Float](x Value[T]) Bool { return x.Ne(x) }

// IsInf returns whether x is an infinity: the positive one if sign > 0, the negative one if sign < 0, and else either.
func IsInf[T Float](x Value[T], sign int) Bool {
	if sign == 0 {
		x = Abs(x)
	}
	return x.Eq(Const(x.f, T(math.Inf(sign))))
}

// Signbit returns whether x is negative, or a negative zero.
func Signbit[T Float](x Value[T]) Bool {
	return Bool{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.CmpInt(ir.SLT, b.Bitcast(b.Type(args[0]).AsInt(), args[0]), 0)
	}, x.term)}
}

// elementary applies a function whose last bits may differ from those of package math.
func elementary[T Float](fn ir.MathFunc, operands ...term) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		in := ir.Inst{Op: ir.Math, Sub: uint8(fn), Type: b.Type(args[0])}
		if operands[0].f.floats != 0 {
			in.Flags = ir.ApproxFunc
		}
		return b.Emit(in, args...)
	}, operands...)}
}

// Exp returns e to the power of x.
//
// Like the logarithms, Pow, Sin, Cos, Tanh, Erf and Atan2, it calls the C library, whose last bits may differ from
// Go's. After [Func.Reassociate], vectors of them are computed inline, within 4 ulp, and loops with them vectorize.
func Exp[T Float](x Value[T]) Value[T] { return elementary[T](ir.Exp, x.term) }

// Exp2 returns 2 to the power of x.
func Exp2[T Float](x Value[T]) Value[T] { return elementary[T](ir.Exp2, x.term) }

// Log returns the natural logarithm of x.
func Log[T Float](x Value[T]) Value[T] { return elementary[T](ir.Log, x.term) }

// Log2 returns the binary logarithm of x.
func Log2[T Float](x Value[T]) Value[T] { return elementary[T](ir.Log2f, x.term) }

// Log1p returns the natural logarithm of 1 + x.
func Log1p[T Float](x Value[T]) Value[T] { return elementary[T](ir.Log1p, x.term) }

// Sin returns the sine of x.
func Sin[T Float](x Value[T]) Value[T] { return elementary[T](ir.Sin, x.term) }

// Cos returns the cosine of x.
func Cos[T Float](x Value[T]) Value[T] { return elementary[T](ir.Cos, x.term) }

// Tanh returns the hyperbolic tangent of x.
func Tanh[T Float](x Value[T]) Value[T] { return elementary[T](ir.Tanh, x.term) }

// Erf returns the error function of x.
func Erf[T Float](x Value[T]) Value[T] { return elementary[T](ir.Erf, x.term) }

// Pow returns x to the power of y.
func Pow[T Float](x, y Value[T]) Value[T] { return elementary[T](ir.Pow, x.term, y.term) }

// Atan2 returns the angle of the point (x, y).
func Atan2[T Float](y, x Value[T]) Value[T] { return elementary[T](ir.Atan2, y.term, x.term) }

// Sincos returns Sin(x) and Cos(x), which share their work.
func Sincos[T Float](x Value[T]) (sin, cos Value[T]) { return Sin(x), Cos(x) }
