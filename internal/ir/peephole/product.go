package peephole

import "github.com/weft/weft/internal/ir"

// FixedProduct is a product of two signed fractions, such as those of the format Q15.
//
//	short((int(x) * int(y) + 0x4000) >> 15)
//
// Only the square of the least number, which stands for -1, is out of range.
type FixedProduct struct {
	X, Y      ir.Value
	Rounds    bool // to nearest, and not down
	Saturates bool // that square is the greatest number, and not the least
}

// FindFixedProduct returns the product of fractions that a truncation is, if it is one.
func FindFixedProduct(b *ir.Builder, v ir.Value) (p FixedProduct, ok bool) {
	r, t := rewriter{b}, b.Type(v)
	if !r.Op(v).IsOneOf(ir.Trunc, ir.TruncSSat) || t.ElemBits() < 8 || r.Type(r.Arg(v, 0)).ElemBits() < 2*t.ElemBits() {
		return p, false
	}
	// peel takes an operation with some constant off x, if that is what it ends in.
	x, point := r.operand(v, 0), uint64(t.ElemBits()-1)
	peel := func(op ir.Op, constant uint64) bool {
		if r.Op(x) != op || !r.IsUint(r.Arg(x, 1), constant) {
			return false
		}
		x = r.operand(x, 0)
		return true
	}
	isClamped := peel(ir.SMin, 1<<point-1)
	p.Saturates = isClamped || r.Op(v) == ir.TruncSSat
	peelShift := func(count uint64) bool { return peel(ir.AShr, count) || !p.Saturates && peel(ir.LShr, count) }
	if isShifted := peelShift(point); isShifted {
		p.Rounds = peel(ir.Add, 1<<(point-1))
	} else { // it may round in two steps: ((x*y >> 14) + 1) >> 1
		p.Rounds = peelShift(1) && peel(ir.Add, 1) && peelShift(point-1)
		if !p.Rounds {
			return p, false
		}
	}
	if r.Op(x) != ir.Mul {
		return p, false
	}
	p.X, p.Y = Narrowed(b, r.Arg(x, 0), t.Elem(), ir.SExt), Narrowed(b, r.Arg(x, 1), t.Elem(), ir.SExt)
	return p, p.X != ir.None && p.Y != ir.None
}

// Overflows returns all ones in the lanes whose product is out of range, and else zeros.
func (p FixedProduct) Overflows(b *ir.Builder) ir.Value {
	t := b.Type(p.X)
	least := b.Const(t, 1<<(t.ElemBits()-1))
	if b.Op(p.Y) == ir.Const && p.Y != least {
		return b.Zero(t)
	}
	return b.Cast(ir.SExt, t, b.Cmp(ir.EQ, b.Apply(ir.SMax, p.X, p.Y), least))
}

// Narrowed returns lanes of a narrower type whose extension, ZExt or SExt, is x. Or it returns None.
func Narrowed(b *ir.Builder, x ir.Value, elem ir.Type, extension ir.Op) ir.Value {
	x = b.Resolve(x)
	t := b.Type(x).WithElem(elem)
	if n, constant := b.Sint(x); constant {
		if !canYield(extension, elem.Bits(), n) {
			return ir.None
		}
		return b.Int(t, n)
	}
	switch op := b.Op(x); op {
	case ir.Splat:
		if scalar := Narrowed(b, b.Arg(x, 0), elem, extension); scalar != ir.None {
			return b.Splat(t, scalar)
		}
	case ir.ZExt, ir.SExt:
		from := b.Resolve(b.Arg(x, 0))
		bits := b.Type(from).ElemBits()
		// If the top bit of the narrow lanes is clear, both extensions give the same.
		topBitIsClear := op == ir.ZExt && bits < elem.Bits()
		if op == extension && bits <= elem.Bits() || topBitIsClear {
			return b.Cast(op, t, from)
		}
	}
	return ir.None
}
