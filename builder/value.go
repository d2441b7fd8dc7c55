package builder

import (
	"reflect"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

// Integer is any integer type. The types int, uint and uintptr have 64 bits.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Number is any type that a Value can have.
type Number interface{ Integer | Float }

func isSigned[T Number]() bool { return T(0)-1 < 0 }

func typeOf[T Number]() ir.Type {
	switch t := reflect.TypeFor[T](); t.Kind() {
	case reflect.Float32:
		return ir.Float
	case reflect.Float64:
		return ir.Double
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return ir.I64
	default:
		return ir.Int(t.Bits())
	}
}

// slotOf returns how C passes a T.
func slotOf[T Number]() ir.Slot {
	slot := ir.Slot{Type: typeOf[T]()}
	if slot.Type.Bits() < 32 {
		if slot.Attrs = ir.ZeroExt; isSigned[T]() {
			slot.Attrs = ir.SignExt
		}
	}
	return slot
}

// term is a value of a function, which is good while the scope that made it is open.
type term struct {
	f     *Func
	v     ir.Value
	scope int
}

// with returns what build makes of x, if it and some other operands can be used.
func (x term) with(build func(b *ir.Builder) ir.Value, others ...term) term {
	if !x.f.usable(x) || !x.f.usable(others...) {
		return term{}
	}
	v := build(&x.f.b)
	return x.f.term(v)
}

// Operand is a Value, a Bool, a Pointer or a Slice.
type Operand interface{ parts() ([]term, []ir.Slot) }

// Value is a number that a function computes.
type Value[T Number] struct{ term }

func (x Value[T]) parts() ([]term, []ir.Slot) { return []term{x.term}, []ir.Slot{slotOf[T]()} }

func (x Value[T]) number() goarith.Number { return goarith.Number{Value: x.v, Signed: isSigned[T]()} }

// Param adds a parameter to a function.
func Param[T Number](f *Func) Value[T] { return Value[T]{f.param(slotOf[T]())} }

// Const returns a constant.
func Const[T Number](f *Func, c T) Value[T] {
	switch t := typeOf[T](); {
	case !f.usable():
		return Value[T]{}
	case t.IsFloat():
		return Value[T]{term{f, f.b.Float(t, float64(c)), 0}}
	default:
		return Value[T]{term{f, f.b.Const(t, uint64(c)), 0}}
	}
}

func (x Value[T]) apply(integer, float ir.Op, y Value[T]) Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value {
		if b.Type(x.v).IsFloat() {
			return b.ApplyFlags(float, x.f.floats, x.v, y.v)
		}
		return b.Apply(integer, x.v, y.v)
	}, y.term)}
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
func Rem[T Integer](x, y Value[T]) Value[T] { return x.divide(false, y) }

func (x Value[T]) divide(quotient bool, y Value[T]) Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value {
		if b.Op(y.v) != ir.Const || b.IsZero(y.v) {
			x.f.Check(y.Ne(Const(x.f, T(0))), ErrDivide)
		}
		return goarith.Divide(b, quotient, x.number(), y.v)
	}, y.term)}
}

// Neg returns -x.
func (x Value[T]) Neg() Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value {
		if b.Type(x.v).IsFloat() {
			return b.Apply(ir.FNeg, x.v)
		}
		return b.Neg(x.v)
	})}
}

func (x Value[T]) extreme(least bool, y Value[T]) Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value { return goarith.Extreme(b, least, x.number(), y.v) }, y.term)}
}

// Min returns min(x, y).
func (x Value[T]) Min(y Value[T]) Value[T] { return x.extreme(true, y) }

// Max returns max(x, y).
func (x Value[T]) Max(y Value[T]) Value[T] { return x.extreme(false, y) }

// And returns x & y.
func And[T Integer](x, y Value[T]) Value[T] { return x.apply(ir.And, ir.Invalid, y) }

// Or returns x | y.
func Or[T Integer](x, y Value[T]) Value[T] { return x.apply(ir.Or, ir.Invalid, y) }

// Xor returns x ^ y.
func Xor[T Integer](x, y Value[T]) Value[T] { return x.apply(ir.Xor, ir.Invalid, y) }

func shift[T Integer](left bool, x, count Value[T]) Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value { return goarith.Shift(b, left, x.number(), count.v) }, count.term)}
}

// Shl returns x << count, where the count is taken as unsigned.
func Shl[T Integer](x, count Value[T]) Value[T] { return shift(true, x, count) }

// Shr returns x >> count, where the count is taken as unsigned.
func Shr[T Integer](x, count Value[T]) Value[T] { return shift(false, x, count) }

func (x Value[T]) unary(op ir.Op) Value[T] {
	return Value[T]{x.with(func(b *ir.Builder) ir.Value { return b.Apply(op, x.v) })}
}

// OnesCount returns the number of bits that are set in x.
func OnesCount[T Integer](x Value[T]) Value[T] { return x.unary(ir.CtPop) }

// Abs returns the magnitude of x.
func Abs[T Float](x Value[T]) Value[T] { return x.unary(ir.FAbs) }

// Sqrt returns the square root of x.
func Sqrt[T Float](x Value[T]) Value[T] { return x.unary(ir.Sqrt) }

// Floor returns the greatest integer that is at most x.
func Floor[T Float](x Value[T]) Value[T] { return x.unary(ir.Floor) }

// Convert returns To(x). A float beyond an integer's range converts as in Go 1.26 on the target's architecture.
func Convert[To, From Number](x Value[From]) Value[To] {
	return Value[To]{x.with(func(b *ir.Builder) ir.Value { return goarith.Convert(b, typeOf[To](), isSigned[To](), x.number()) })}
}

// Select returns x if a condition holds, and else y.
func Select[T Number](cond Bool, x, y Value[T]) Value[T] {
	return Value[T]{cond.with(func(b *ir.Builder) ir.Value { return b.Select(cond.v, x.v, y.v) }, x.term, y.term)}
}

// Bool is a truth value that a function computes.
type Bool struct{ term }

func (c Bool) parts() ([]term, []ir.Slot) {
	return []term{c.term}, []ir.Slot{{Type: ir.I1, Attrs: ir.ZeroExt}}
}

func (x Value[T]) compare(r goarith.Relation, y Value[T]) Bool {
	return Bool{x.with(func(b *ir.Builder) ir.Value { return goarith.Compare(b, r, x.number(), y.v) }, y.term)}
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

// And returns whether both hold. Both have been computed already.
func (c Bool) And(d Bool) Bool {
	return Bool{c.with(func(b *ir.Builder) ir.Value { return b.Apply(ir.And, c.v, d.v) }, d.term)}
}

// Or returns whether either holds. Both have been computed already.
func (c Bool) Or(d Bool) Bool {
	return Bool{c.with(func(b *ir.Builder) ir.Value { return b.Apply(ir.Or, c.v, d.v) }, d.term)}
}

// Not returns !c.
func (c Bool) Not() Bool { return Bool{c.with(func(b *ir.Builder) ir.Value { return b.Not(c.v) })} }
