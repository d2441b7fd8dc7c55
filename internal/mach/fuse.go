package mach

import "github.com/weft/weft/internal/ir"

// MultiplyAdd is X*Y + Addend, rounded once.
type MultiplyAdd struct {
	X, Y, Addend                  ir.Value
	NegatesProduct, NegatesAddend bool
}

// Fusing is a target's way to fuse a multiplication into a sum.
type Fusing struct {
	// PrefersLeft says that of two products the left one is fused, and not the right.
	PrefersLeft bool
	// Negated returns the value that v negates, or None. Such a negation becomes part of the fused operation.
	// Where it is nil, none does.
	Negated func(f *ir.Func, v ir.Value) ir.Value
}

// FoldingFNeg is the way of a target whose multiply-adds can do the work of an FNeg on any operand.
var FoldingFNeg = Fusing{Negated: func(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.FNeg {
		return f.Arg(v, 0)
	}
	return ir.None
}}

// MultiplyAdd returns the fused operation that v is, or that its flags allow it to be.
//
//	p = fmul contract x, y
//	n = fneg z                =>   X: x, Y: y, Addend: z, NegatesProduct, NegatesAddend
//	v = fsub contract n, p
func (s *Selection) MultiplyAdd(v ir.Value, way Fusing) (m MultiplyAdd, ok bool) {
	switch s.Op(v) {
	case ir.FMA, ir.FMulAdd:
		m.X, m.Y, m.Addend = s.Args3(v)
		ok = true
	case ir.FAdd, ir.FSub:
		m, ok = s.contract(v, way.PrefersLeft)
	}
	if !ok || way.Negated == nil {
		return m, ok
	}
	strip := func(x *ir.Value, negates *bool) {
		if plain := way.Negated(s.Func, *x); plain != ir.None && s.IsNear(*x) {
			*x, *negates = plain, !*negates
		}
	}
	strip(&m.X, &m.NegatesProduct)
	strip(&m.Y, &m.NegatesProduct)
	strip(&m.Addend, &m.NegatesAddend)
	return m, true
}

// contract fuses a product into a sum or a difference. That leaves out a rounding, so both must allow it.
func (s *Selection) contract(sum ir.Value, prefersLeft bool) (m MultiplyAdd, ok bool) {
	fuses := func(x ir.Value) bool {
		return s.At(sum).Has(ir.Contract) && s.Folds(x, ir.FMul) && s.At(x).Has(ir.Contract)
	}
	left, right := s.Args2(sum)
	subtracts := s.Op(sum) == ir.FSub
	switch {
	case fuses(left) && (prefersLeft || !fuses(right)):
		m.X, m.Y = s.Args2(left)
		m.Addend, m.NegatesAddend = right, subtracts
	case fuses(right):
		m.X, m.Y = s.Args2(right)
		m.Addend, m.NegatesProduct = left, subtracts
	default:
		return m, false
	}
	return m, true
}
