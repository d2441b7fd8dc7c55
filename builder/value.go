package builder

import (
	"reflect"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

// Value is a number that a function computes, or a vector of them.
//
// T may also be a struct or an array without pointers. Such a Value can only be loaded, kept in a [Var] and stored.
type Value[T any] struct{ term }

func (x Value[T]) terms() []term        { return []term{x.term} }
func (x Value[T]) parts() []part        { return []part{{Slot: slotOf[T]()}} }
func (x *Value[T]) assign(terms []term) { x.term = terms[0] }

func asNumber[T any](v ir.Value) goarith.Number {
	return goarith.Number{Value: v, Signed: isSigned[T]()}
}

// Param adds a parameter to a function.
func Param[T AnyNumber](f *Func) Value[T] { return param[Value[T]](f) }

// Const returns a constant.
func Const[T AnyNumber](f *Func, c T) Value[T] {
	if !f.usable() {
		return Value[T]{}
	}
	return Value[T]{f.everywhere(f.constant(reflect.ValueOf(c)))}
}

// small returns an integer constant of the type of x.
func (x Value[T]) small(n int64) Value[T] {
	if !x.f.usable() || !typeOf[T]().IsInt() {
		return Value[T]{}
	}
	return Value[T]{x.f.everywhere(x.f.b.Int(typeOf[T](), n))}
}

func (x Value[T]) apply(integer, float ir.Op, y Value[T]) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		if b.Type(args[0]).IsFloat() {
			return b.ApplyFlags(float, x.f.floats, args...)
		}
		return b.Apply(integer, args...)
	}, x.term, y.term)}
}

// Add returns x + y.
func (x Value[T]) Add(y Value[T]) Value[T] { return x.apply(ir.Add, ir.FAdd, y) }

// Sub returns x - y.
func (x Value[T]) Sub(y Value[T]) Value[T] { return x.apply(ir.Sub, ir.FSub, y) }

// Mul returns x * y.
func (x Value[T]) Mul(y Value[T]) Value[T] { return x.apply(ir.Mul, ir.FMul, y) }

// Div returns x / y. An integer divisor of zero fails with ErrDivide.
func (x Value[T]) Div(y Value[T]) Value[T] {
	if typeOf[T]().IsFloat() {
		return x.apply(ir.Invalid, ir.FDiv, y)
	}
	return x.divide(true, y)
}

// Rem returns x % y. A divisor of zero fails with ErrDivide.
func Rem[T AnyInteger](x, y Value[T]) Value[T] { return x.divide(false, y) }

func (x Value[T]) divide(quotient bool, y Value[T]) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		if b.Op(y.v) != ir.Const || b.IsZero(y.v) {
			y.f.Check(y.Ne(y.small(0)), ErrDivide)
		}
		return goarith.Divide(b, quotient, asNumber[T](args[0]), args[1])
	}, x.term, y.term)}
}

// Neg returns -x.
func (x Value[T]) Neg() Value[T] {
	if typeOf[T]().IsFloat() {
		return Value[T]{operation(ir.FNeg, x.term)}
	}
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value { return b.Neg(args[0]) }, x.term)}
}

// Abs returns the magnitude of x. That of the least signed integer wraps to itself.
func Abs[T AnyNumber](x Value[T]) Value[T] {
	switch {
	case typeOf[T]().IsFloat():
		return Value[T]{operation(ir.FAbs, x.term)}
	case isSigned[T]():
		return Value[T]{operation(ir.Abs, x.term)}
	}
	return x
}

func (x Value[T]) extreme(least bool, y Value[T]) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return goarith.Extreme(b, least, asNumber[T](args[0]), args[1])
	}, x.term, y.term)}
}

// Min returns min(x, y).
func (x Value[T]) Min(y Value[T]) Value[T] { return x.extreme(true, y) }

// Max returns max(x, y).
func (x Value[T]) Max(y Value[T]) Value[T] { return x.extreme(false, y) }

// Convert returns To(x). A float beyond an integer's range converts as in Go 1.26 on the target's architecture.
// For 128 bits it gives the nearest integer in range, and a NaN gives 0.
func Convert[To, From AnyNumber](x Value[From]) Value[To] {
	return Value[To]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return goarith.Convert(b, b.Type(args[0]).WithElem(typeOf[To]()), isSigned[To](), asNumber[From](args[0]))
	}, x.term)}
}

// Bitcast returns the bits of x as a number of the same size, as math.Float64bits and its like do.
func Bitcast[To, From AnyNumber](x Value[From]) Value[To] {
	to, from := typeOf[To](), typeOf[From]()
	if !x.f.usable() || !x.f.require(to.Bits() == from.Bits(), "Bitcast makes %d bits of %d", to.Bits(), from.Bits()) {
		return Value[To]{}
	}
	return Value[To]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.Bitcast(b.Type(args[0]).WithElem(to), args[0])
	}, x.term)}
}

// Select returns x if a condition holds, and else y. Both have been computed already.
func Select[T AnyNumber](cond Bool, x, y Value[T]) Value[T] {
	return Value[T]{selection(cond.term, x.term, y.term)}
}

func (x Value[T]) compare(r goarith.Relation, y Value[T]) Bool {
	return Bool{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return goarith.Compare(b, r, asNumber[T](args[0]), args[1])
	}, x.term, y.term)}
}

// Eq returns x == y.
func (x Value[T]) Eq(y Value[T]) Bool { return x.compare(goarith.Equal, y) }

// Ne returns x != y.
func (x Value[T]) Ne(y Value[T]) Bool { return x.compare(goarith.Unequal, y) }

// Lt returns x < y.
func (x Value[T]) Lt(y Value[T]) Bool { return x.compare(goarith.Less, y) }

// Le returns x <= y.
func (x Value[T]) Le(y Value[T]) Bool { return x.compare(goarith.AtMost, y) }

// Gt returns x > y.
func (x Value[T]) Gt(y Value[T]) Bool { return x.compare(goarith.Greater, y) }

// Ge returns x >= y.
func (x Value[T]) Ge(y Value[T]) Bool { return x.compare(goarith.AtLeast, y) }
