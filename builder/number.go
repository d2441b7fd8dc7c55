package builder

import (
	"math/big"
	"reflect"

	"github.com/weft/weft/internal/ir"
)

// Integer is any of Go's integer types. The types int, uint and uintptr have 64 bits.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Number is any of Go's integer and floating-point types.
type Number interface{ Integer | Float }

// AnyInteger is an [Integer], or an integer of 128 bits.
type AnyInteger interface{ Integer | Int128 | Uint128 }

// AnyNumber is any type that a [Value] can compute with.
type AnyNumber interface{ AnyInteger | Float }

// Int128 is a signed integer of 128 bits, laid out as Arrow's Decimal128 is.
// As a parameter or a result it is two in Go: Lo, and then Hi.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Uint128 is the unsigned twin of [Int128].
type Uint128 struct{ Lo, Hi uint64 }

// Big returns the number that x stands for.
func (x Int128) Big() *big.Int { return joinHalves(big.NewInt(x.Hi), x.Lo) }

// Big returns the number that x stands for.
func (x Uint128) Big() *big.Int { return joinHalves(new(big.Int).SetUint64(x.Hi), x.Lo) }

func joinHalves(high *big.Int, low uint64) *big.Int {
	return high.Add(high.Lsh(high, 64), new(big.Int).SetUint64(low))
}

var (
	int128Type  = reflect.TypeFor[Int128]()
	uint128Type = reflect.TypeFor[Uint128]()
)

// numberType returns the IR's type for a number, and Void for any other Go type.
func numberType(t reflect.Type) ir.Type {
	switch t.Kind() {
	case reflect.Float32:
		return ir.Float
	case reflect.Float64:
		return ir.Double
	case reflect.Int, reflect.Uint, reflect.Uintptr, reflect.Int64, reflect.Uint64:
		return ir.I64
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return ir.Int(t.Bits())
	}
	if t == int128Type || t == uint128Type {
		return ir.I128
	}
	return ir.Void
}

func typeOf[T any]() ir.Type { return numberType(reflect.TypeFor[T]()) }

func isSigned[T any]() bool { return isSignedNumber(reflect.TypeFor[T]()) }

func isSignedNumber(t reflect.Type) bool {
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 || t == int128Type
}

// bySign returns the operation for the signedness of T.
func bySign[T any](signed, unsigned ir.Op) ir.Op {
	if isSigned[T]() {
		return signed
	}
	return unsigned
}

// slotOf returns how C passes a T.
func slotOf[T any]() ir.Slot { return slotOfNumber(reflect.TypeFor[T]()) }

func slotOfNumber(t reflect.Type) ir.Slot {
	slot := ir.Slot{Type: numberType(t)}
	switch {
	case slot.Type.Bits() >= 32:
	case isSignedNumber(t):
		slot.Attrs = ir.SignExt
	default:
		slot.Attrs = ir.ZeroExt
	}
	return slot
}

// constant returns a number as a constant of the function.
func (f *Func) constant(number reflect.Value) ir.Value {
	switch t := numberType(number.Type()); {
	case number.CanFloat():
		return f.b.Float(t, number.Float())
	case number.CanInt():
		return f.b.Int(t, number.Int())
	case number.CanUint():
		return f.b.Const(t, number.Uint())
	default:
		halves := [...]ir.Value{f.constant(number.Field(0)), f.constant(number.Field(1))}
		return f.b.WideConst(t, []uint64{f.b.At(halves[0]).Aux, f.b.At(halves[1]).Aux})
	}
}
