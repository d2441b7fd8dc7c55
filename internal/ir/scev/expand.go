package scev

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Expand emits the value of an expression that counts no iterations. For a pointer type, the factor that is a
// pointer becomes the base of the address.
func Expand(b *ir.Builder, e Expr, t ir.Type) ir.Value {
	base := -1
	if t.IsPtr() {
		base = slices.IndexFunc(e.Terms, func(term Term) bool {
			return term.Scale == 1 && term.Factors[1].Value == ir.None && b.Type(term.Factors[0].Value) == t
		})
	}
	if base < 0 {
		return b.Cast(ir.IntToPtr, t, expandSum(b, e))
	}
	address := e.Terms[base].Factors[0].Value
	for i, term := range e.Terms {
		if i == base {
			continue
		}
		index := expandFactors(b, term, e.Type)
		if term.Scale < 0 {
			index, term.Scale = b.Neg(index), -term.Scale
		}
		address = b.PtrAdd(address, index, uint64(term.Scale), 0)
	}
	return b.Offset(address, e.Const)
}

// expandSum adds the positive terms first and subtracts the others, so that it needs no negation.
func expandSum(b *ir.Builder, e Expr) ir.Value {
	sum := ir.None
	for _, op := range [...]ir.Op{ir.Add, ir.Sub} {
		for _, term := range e.Terms {
			if (term.Scale < 0) != (op == ir.Sub) {
				continue
			}
			x := scaled(b, expandFactors(b, term, e.Type), max(term.Scale, -term.Scale))
			switch {
			case sum != ir.None:
				sum = b.Apply(op, sum, x)
			case op == ir.Add:
				sum = x
			default:
				sum, e.Const = b.Apply(op, b.Int(e.Type, e.Const), x), 0
			}
		}
	}
	switch {
	case sum == ir.None:
		return b.Int(e.Type, e.Const)
	case e.Const == 0:
		return sum
	}
	return b.ApplyInt(ir.Add, sum, e.Const)
}

func scaled(b *ir.Builder, x ir.Value, scale int64) ir.Value {
	switch {
	case scale == 1:
		return x
	case ir.IsPow2(scale):
		return b.ApplyInt(ir.Shl, x, int64(ir.Log2(scale)))
	}
	return b.ApplyInt(ir.Mul, x, scale)
}

func expandFactors(b *ir.Builder, term Term, t ir.Type) ir.Value {
	x := term.Factors[0].Expand(b, t)
	if term.Factors[1].Value != ir.None {
		x = b.Apply(ir.Mul, x, term.Factors[1].Expand(b, t))
	}
	return x
}

// Expand emits the factor as an integer of type t.
func (x Factor) Expand(b *ir.Builder, t ir.Type) ir.Value {
	v := x.Value
	if from := b.Type(v); from.IsPtr() {
		v = b.Cast(ir.PtrToInt, from.AsInt(), v)
	}
	return b.Resize(x.Extension(), t, v)
}

// Extension returns the operation that widens the factor.
func (x Factor) Extension() ir.Op {
	if x.Signed {
		return ir.SExt
	}
	return ir.ZExt
}

// Expand emits the condition that an assumption holds in iterations 0 to last.
// A counter moves one way, so it is in range throughout if its first and its last value are.
func (a Assumption) Expand(b *ir.Builder, last ir.Value) ir.Value {
	const countBits = 31 // so that the product with a step of 32 bits cannot overflow
	count, first := b.Cast(ir.ZExt, ir.I64, last), Expand(b, a.Start, ir.I64)
	if a.Signed {
		first = b.ApplyInt(ir.Add, first, 1<<(a.Bits-1)) // which makes its range start at zero
	}
	final := b.Apply(ir.Add, first, b.ApplyInt(ir.Mul, count, a.Step))
	excess := b.ApplyInt(ir.LShr, b.Apply(ir.Or, first, final), int64(a.Bits))
	return b.CmpInt(ir.EQ, b.Apply(ir.Or, excess, b.ApplyInt(ir.LShr, count, countBits)), 0)
}
