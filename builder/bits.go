package builder

import (
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

// And returns x & y.
func And[T AnyInteger](x, y Value[T]) Value[T] { return Value[T]{operation(ir.And, x.term, y.term)} }

// Or returns x | y.
func Or[T AnyInteger](x, y Value[T]) Value[T] { return Value[T]{operation(ir.Or, x.term, y.term)} }

// Xor returns x ^ y.
func Xor[T AnyInteger](x, y Value[T]) Value[T] { return Value[T]{operation(ir.Xor, x.term, y.term)} }

// Not returns ^x.
func Not[T AnyInteger](x Value[T]) Value[T] { return Xor(x, x.small(-1)) }

func shift[T AnyInteger](left bool, x, count Value[T]) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return goarith.Shift(b, left, asNumber[T](args[0]), args[1])
	}, x.term, count.term)}
}

// Shl returns x << count, where the count is taken as unsigned.
func Shl[T AnyInteger](x, count Value[T]) Value[T] { return shift(true, x, count) }

// Shr returns x >> count, where the count is taken as unsigned.
func Shr[T AnyInteger](x, count Value[T]) Value[T] { return shift(false, x, count) }

// RotateLeft returns x rotated left by count, modulo its bits. So a negative count rotates right.
func RotateLeft[T AnyInteger](x, count Value[T]) Value[T] {
	return Value[T]{operation(ir.FShl, x.term, x.term, count.term)}
}

// OnesCount returns the number of bits that are set in x.
func OnesCount[T AnyInteger](x Value[T]) Value[T] { return Value[T]{operation(ir.CtPop, x.term)} }

// LeadingZeros returns the number of clear bits above the highest that is set. For 0 that is all of them.
func LeadingZeros[T AnyInteger](x Value[T]) Value[T] { return Value[T]{operation(ir.Ctlz, x.term)} }

// TrailingZeros returns the number of clear bits below the lowest that is set. For 0 that is all of them.
func TrailingZeros[T AnyInteger](x Value[T]) Value[T] { return Value[T]{operation(ir.Cttz, x.term)} }

// ReverseBits returns x with its bits in reversed order.
func ReverseBits[T AnyInteger](x Value[T]) Value[T] {
	return Value[T]{operation(ir.BitReverse, x.term)}
}

// ReverseBytes returns x with its bytes in reversed order.
func ReverseBytes[T AnyInteger](x Value[T]) Value[T] {
	if typeOf[T]() == ir.I8 {
		return x
	}
	return Value[T]{operation(ir.BSwap, x.term)}
}

// MulHigh returns the high half of the product of x and y, whose low half is x.Mul(y).
func MulHigh[T AnyInteger](x, y Value[T]) Value[T] {
	return Value[T]{operation(bySign[T](ir.SMulHi, ir.UMulHi), x.term, y.term)}
}
