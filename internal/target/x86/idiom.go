package x86

import (
	"github.com/weft/weft/internal/ir"
)

// Idiom finds the patterns that splitting would destroy.
func (t *Target) Idiom(b *ir.Builder, v ir.Value) ir.Value {
	l, ty := lowering{b, t}, b.Type(v)
	if !ty.IsVector() || ty.IsScalable() || ty.Lanes() == 1 || !ir.IsPow2(ty.Lanes()) {
		return ir.None
	}
	switch b.Op(v) {
	case ir.Mul:
		return l.widenedProduct(v)
	case ir.Trunc:
		return l.shiftedProduct(ty, b.Arg(v, 0))
	case ir.PartialAdd:
		if isWord(ty) && ir.IsPow2(b.Type(b.Arg(v, 1)).Lanes()) {
			return l.partialAdd(b.Arg(v, 0), b.Arg(v, 1))
		}
	}
	return ir.None
}

// widenedProduct multiplies just the low halves of lanes, whose high halves then need not be made.
func (l lowering) widenedProduct(v ir.Value) ir.Value {
	op := l.t.narrowProduct(l.Func, v)
	if op == 0 || l.Op(l.Arg(v, 1)) == ir.Const && ir.IsPow2(l.At(l.Arg(v, 1)).Aux) {
		return ir.None
	}
	t := l.Type(v)
	lowHalf := func(x ir.Value) ir.Value {
		if x = l.Resolve(x); op != PMADDWD && l.Op(x) == ir.And && l.IsUint(l.Arg(x, 1), 1<<32-1) {
			return l.Arg(x, 0)
		}
		return x
	}
	return l.machine(op, t, 0, lowHalf(l.Arg(v, 0)), lowHalf(l.Arg(v, 1)))
}

// shiftedProduct takes 16 bits of a product of words from its two halves, so that nothing is widened.
func (l lowering) shiftedProduct(t ir.Type, x ir.Value) ir.Value {
	if op := l.Op(x); t.Elem() != ir.I16 || op != ir.LShr && op != ir.AShr || l.Type(x).Elem() != ir.I32 {
		return ir.None
	}
	product := l.Resolve(l.Arg(x, 0))
	n, constant := l.Sint(l.Arg(x, 1))
	if !constant || n < 1 || n > 31 || l.Op(product) != ir.Mul {
		return ir.None
	}
	for _, form := range [...]struct{ extension, high ir.Op }{{ir.SExt, ir.SMulHi}, {ir.ZExt, ir.UMulHi}} {
		op := form.high
		a, b := l.narrowed(l.Arg(product, 0), ir.I16, form.extension), l.narrowed(l.Arg(product, 1), ir.I16, form.extension)
		if a == ir.None || b == ir.None {
			continue
		} else if n >= 16 {
			return l.ApplyInt(l.Op(x), l.Apply(op, a, b), n-16)
		}
		return l.Apply(ir.Or, l.ApplyInt(ir.Shl, l.Apply(op, a, b), 16-n), l.ApplyInt(ir.LShr, l.Apply(ir.Mul, a, b), n))
	}
	return ir.None
}

// narrowed returns the lanes of x as a narrower type that extends to them, or None.
func (l lowering) narrowed(x ir.Value, elem ir.Type, extension ir.Op) ir.Value {
	x = l.Resolve(x)
	t := l.Type(x).WithElem(elem)
	if n, ok := l.Sint(x); ok {
		if extension == ir.SExt && n == ir.SignExtend(uint64(n), elem.Bits()) || extension == ir.ZExt && uint64(n)>>elem.Bits() == 0 {
			return l.Int(t, n)
		}
		return ir.None
	}
	if l.Op(x) == ir.Splat {
		if scalar := l.narrowed(l.Arg(x, 0), elem, extension); scalar != ir.None {
			return l.Splat(t, scalar)
		}
	}
	op := l.Op(x)
	if op != ir.ZExt && op != ir.SExt {
		return ir.None
	}
	from := l.Resolve(l.Arg(x, 0))
	if bits := l.Type(from).ElemBits(); bits <= elem.Bits() && op == extension || bits < elem.Bits() && op == ir.ZExt {
		return l.Cast(op, t, from)
	}
	return ir.None
}

// partialAdd adds neighbouring narrow lanes in one instruction, before they are widened.
func (l lowering) partialAdd(sum, x ir.Value) ir.Value {
	t, lanes := l.Type(sum), l.Type(x).Lanes()
	ratio := lanes / t.Lanes()
	add := func(part ir.Value, extension ir.Op) ir.Value {
		part = l.Cast(extension, l.Type(part).WithElem(t.Elem()), part)
		if l.Type(part) == t {
			return l.Apply(ir.Add, sum, part)
		}
		return l.Apply(ir.PartialAdd, sum, part)
	}
	if ratio >= t.ElemBits()/8 && lanes >= 8 {
		if bytes := l.narrowed(x, ir.I8, ir.ZExt); bytes != ir.None {
			left, right := bytes, l.Zero(l.Type(bytes))
			if l.Op(bytes) == ir.UAbsDiff {
				left, right = l.Args2(bytes)
			}
			return add(l.machine(PSADBW, ir.Vector(lanes*8/t.ElemBits(), t.Elem()), 0, left, right), ir.ZExt)
		}
	}
	left, right := x, l.Int(l.Type(x), 1)
	if l.Op(x) == ir.Mul {
		left, right = l.Args2(x)
	}
	if ratio < 2 || t.Elem() != ir.I32 && l.Op(x) == ir.Mul {
		return ir.None // a sum of two products may not fit in 32 bits
	}
	if ratio == 4 && t.Elem() == ir.I32 && l.t.has(avx512|avx512VNNI) {
		for range 2 {
			if a, b := l.narrowed(left, ir.I8, ir.ZExt), l.narrowed(right, ir.I8, ir.SExt); a != ir.None && b != ir.None {
				return l.row(PDPBUSD, sum, a, b)
			}
			left, right = right, left
		}
	}
	a, b := l.narrowed(left, ir.I16, ir.SExt), l.narrowed(right, ir.I16, ir.SExt)
	if a == ir.None || b == ir.None {
		return ir.None
	}
	return add(l.machine(PMADDWD, ir.Vector(lanes/2, ir.I32), 0, a, b), ir.SExt)
}
