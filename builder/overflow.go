package builder

import "github.com/weft/weft/internal/ir"

func overflows(op ir.Op, x, y term) Bool {
	return Bool{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.Make(op, b.Type(args[0]).AsBool(), args...)
	}, x, y)}
}

// AddOverflows returns whether T cannot hold x + y. For an unsigned T that is the carry.
func AddOverflows[T AnyInteger](x, y Value[T]) Bool {
	return overflows(bySign[T](ir.SAddOverflow, ir.UAddOverflow), x.term, y.term)
}

// SubOverflows returns whether T cannot hold x - y. For an unsigned T that is the borrow.
func SubOverflows[T AnyInteger](x, y Value[T]) Bool {
	return overflows(bySign[T](ir.SSubOverflow, ir.USubOverflow), x.term, y.term)
}

// MulOverflows returns whether T cannot hold x * y.
func MulOverflows[T AnyInteger](x, y Value[T]) Bool {
	return overflows(bySign[T](ir.SMulOverflow, ir.UMulOverflow), x.term, y.term)
}

// unless returns x, after failing with ErrOverflow where a condition holds.
func (x Value[T]) unless(overflows Bool) Value[T] {
	x.f.Check(overflows.Not(), ErrOverflow)
	return x
}

// AddChecked returns x + y. If T cannot hold that, it fails with ErrOverflow.
func AddChecked[T AnyInteger](x, y Value[T]) Value[T] { return x.Add(y).unless(AddOverflows(x, y)) }

// SubChecked returns x - y. If T cannot hold that, it fails with ErrOverflow.
func SubChecked[T AnyInteger](x, y Value[T]) Value[T] { return x.Sub(y).unless(SubOverflows(x, y)) }

// MulChecked returns x * y. If T cannot hold that, it fails with ErrOverflow.
func MulChecked[T AnyInteger](x, y Value[T]) Value[T] { return x.Mul(y).unless(MulOverflows(x, y)) }

// DivChecked returns x / y. A divisor of zero fails with ErrDivide, and the least integer over -1 with ErrOverflow.
func DivChecked[T AnyInteger](x, y Value[T]) Value[T] {
	if !isSigned[T]() {
		return x.Div(y)
	}
	return x.Div(y).unless(y.Eq(y.small(-1)).And(SubOverflows(x.small(0), x)))
}

// ConvertChecked returns To(x). If To cannot hold x, it fails with ErrOverflow.
func ConvertChecked[To, From AnyInteger](x Value[From]) Value[To] {
	y := Convert[To](x)
	losesBits := Convert[From](y).Ne(x)
	changesSign := x.Lt(x.small(0)).Xor(y.Lt(y.small(0)))
	return y.unless(losesBits.Or(changesSign))
}
