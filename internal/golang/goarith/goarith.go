// Package goarith builds the operations that Go defines for every operand, where the IR would give poison.
package goarith

import "github.com/weft/weft/internal/ir"

// Number is a scalar or a vector, with the signedness of its Go type.
type Number struct {
	ir.Value
	Signed bool
}

// Extend returns an integer in another width.
func Extend(b *ir.Builder, t ir.Type, x Number) ir.Value {
	if x.Signed {
		return b.Resize(ir.SExt, t, x.Value)
	}
	return b.Resize(ir.ZExt, t, x.Value)
}

// Shift shifts left, or else right, by a count of any width that is not negative.
func Shift(b *ir.Builder, left bool, x Number, count ir.Value) ir.Value {
	t := b.Type(x.Value)
	most := int64(t.ElemBits() - 1)
	if !left && x.Signed {
		return b.Apply(ir.AShr, x.Value, b.Resize(ir.ZExt, t, b.ApplyInt(ir.UMin, count, most)))
	}
	op := ir.LShr
	if left {
		op = ir.Shl
	}
	shifted := b.Apply(op, x.Value, b.ApplyInt(ir.And, b.Resize(ir.ZExt, t, count), most))
	return b.Select(b.CmpInt(ir.ULE, count, most), shifted, b.Zero(t))
}

// Divide returns a quotient, or else a remainder, by a divisor that is not zero. The least integer over -1 wraps.
func Divide(b *ir.Builder, quotient bool, x Number, y ir.Value) ir.Value {
	switch {
	case !x.Signed && quotient:
		return b.Apply(ir.UDiv, x.Value, y)
	case !x.Signed:
		return b.Apply(ir.URem, x.Value, y)
	}
	negates := b.CmpInt(ir.EQ, y, -1)
	if y = b.Select(negates, b.Int(b.Type(y), 1), y); !quotient {
		return b.Apply(ir.SRem, x.Value, y)
	}
	return b.Apply(ir.SDiv, b.Select(negates, b.Neg(x.Value), x.Value), y)
}

// Relation is a comparison.
type Relation uint8

// The relations.
const (
	Equal Relation = iota
	Unequal
	Less
	AtMost
	Greater
	AtLeast
)

// Compare compares numbers, pointers or truth values.
func Compare(b *ir.Builder, r Relation, x Number, y ir.Value) ir.Value {
	preds := [...]ir.Pred{ir.EQ, ir.NE, ir.ULT, ir.ULE, ir.UGT, ir.UGE}
	if b.Type(y).IsFloat() {
		preds = [...]ir.Pred{ir.FOEQ, ir.FUNE, ir.FOLT, ir.FOLE, ir.FOGT, ir.FOGE}
	} else if x.Signed {
		preds = [...]ir.Pred{ir.EQ, ir.NE, ir.SLT, ir.SLE, ir.SGT, ir.SGE}
	}
	return b.Cmp(preds[r], x.Value, y)
}

// Extreme is min, or else max, to which a NaN spreads.
func Extreme(b *ir.Builder, least bool, x Number, y ir.Value) ir.Value {
	ops := [...]ir.Op{ir.UMin, ir.UMax}
	if b.Type(y).IsFloat() {
		ops = [...]ir.Op{ir.Minimum, ir.Maximum}
	} else if x.Signed {
		ops = [...]ir.Op{ir.SMin, ir.SMax}
	}
	if least {
		return b.Apply(ops[0], x.Value, y)
	}
	return b.Apply(ops[1], x.Value, y)
}
