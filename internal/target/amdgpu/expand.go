package amdgpu

import "github.com/weft/weft/internal/ir"

func (b expander) scale(x, exponent ir.Value) ir.Value {
	return b.Emit(ir.Inst{Op: ir.Math, Sub: uint8(ir.Ldexp), Type: b.Type(x)}, x, exponent)
}

// residue returns z - x*y, rounded once.
func (b expander) residue(z, x, y ir.Value) ir.Value {
	return b.Apply(ir.FMA, b.Apply(ir.FNeg, x), y, z)
}

// withSign negates x if all the bits of sign are set.
func (b expander) withSign(x, sign ir.Value) ir.Value {
	return b.Apply(ir.Sub, b.Apply(ir.Xor, x, sign), sign)
}

func (b expander) signOf(x ir.Value) ir.Value {
	return b.ApplyInt(ir.AShr, x, int64(b.Type(x).Bits()-1))
}

func (b expander) divide(op ir.Op, x, y ir.Value) ir.Value {
	switch op {
	case ir.SDiv:
		return b.withSign(b.divide(ir.UDiv, b.Apply(ir.Abs, x), b.Apply(ir.Abs, y)), b.signOf(b.Apply(ir.Xor, x, y)))
	case ir.SRem:
		return b.withSign(b.divide(ir.URem, b.Apply(ir.Abs, x), b.Apply(ir.Abs, y)), b.signOf(x))
	}
	estimate, shortBy := b.wordQuotient, 2
	if b.Type(x) == ir.I64 {
		estimate, shortBy = b.longQuotient, 1
	}
	quotient := estimate(x, y)
	rest := b.Apply(ir.Sub, x, b.Apply(ir.Mul, quotient, y))
	for range shortBy {
		more := b.Cmp(ir.UGE, rest, y)
		quotient, rest = b.Select(more, b.ApplyInt(ir.Add, quotient, 1), quotient), b.Select(more, b.Apply(ir.Sub, rest, y), rest)
	}
	if op == ir.URem {
		return rest
	}
	return quotient
}

// wordQuotient is at most two short. It takes a reciprocal in floating point, made a little too small, through one
// Newton step in fixed point, as Rodeheffer's "Software Integer Division" does.
func (b expander) wordQuotient(x, y ir.Value) ir.Value {
	rough := machine(b.Builder, vReciprocal, ir.Float, b.Cast(ir.UIToFP, ir.Float, y))
	inverse := b.Cast(ir.FPToUI, ir.I32, b.Apply(ir.FMul, rough, b.Float(ir.Float, 0x1p32-512)))
	inverse = b.Apply(ir.Add, inverse, b.Apply(ir.UMulHi, inverse, b.Apply(ir.Mul, b.Neg(y), inverse)))
	return b.Apply(ir.UMulHi, x, inverse)
}

// longQuotient is at most one short. Its reciprocal is too small by about 2^-48, which outweighs all rounding, so
// neither of its two steps overshoots. The first leaves less than 2^18 divisors, and the second less than two.
func (b expander) longQuotient(x, y ir.Value) ir.Value {
	divisor := b.Cast(ir.UIToFP, ir.Double, y)
	inverse := machine(b.Builder, vRecip64, ir.Double, divisor)
	for range 2 {
		inverse = b.Apply(ir.FMA, b.residue(b.Float(ir.Double, 1), divisor, inverse), inverse, inverse)
	}
	inverse = b.Apply(ir.FMul, inverse, b.Float(ir.Double, 1-0x1p-48))
	step := func(t ir.Type, x ir.Value) ir.Value {
		return b.Cast(ir.ZExt, ir.I64, b.Cast(ir.FPToUI, t, b.Apply(ir.FMul, b.Cast(ir.UIToFP, ir.Double, x), inverse)))
	}
	first := step(ir.I64, x)
	return b.Apply(ir.Add, first, step(ir.I32, b.Apply(ir.Sub, x, b.Apply(ir.Mul, first, y))))
}

// squareRoot scales a small operand up, since the instructions take a subnormal one for zero, and the residues
// must not be subnormal either.
func (b expander) squareRoot(x ir.Value, flags ir.Flags) ir.Value {
	t := b.Type(x)
	limit, shift := 0x1p-96, int64(16)
	if t == ir.Double {
		limit, shift = 0x1p-767, 128
	}
	small := b.Cmp(ir.FOLT, x, b.Float(t, limit))
	by := func(n int64) ir.Value { return b.Select(small, b.Int(ir.I32, n), b.Zero(ir.I32)) }
	x = b.scale(x, by(2*shift))
	if t == ir.Double {
		return b.scale(b.doubleRoot(x), by(-shift))
	}
	root := machine(b.Builder, vRoot, t, x)
	if flags&ir.ApproxFunc == 0 {
		// It is within one unit. The product with a neighbour is just below the square of the midpoint between them.
		neighbour := func(n int64) ir.Value { return b.Bitcast(t, b.ApplyInt(ir.Add, b.Bitcast(ir.I32, root), n)) }
		below, above, zero := neighbour(-1), neighbour(1), b.Zero(t)
		root = b.Select(b.Cmp(ir.FOGT, b.residue(x, above, root), zero), above, b.Select(b.Cmp(ir.FOLE, b.residue(x, below, root), zero), below, root))
	}
	return b.scale(root, by(-shift))
}

// doubleRoot refines the root and half its reciprocal together, by Goldschmidt's iteration, and then the root twice.
func (b expander) doubleRoot(x ir.Value) ir.Value {
	rough, half := machine(b.Builder, vRecipRoot, ir.Double, x), b.Float(ir.Double, 0.5)
	root, slope := b.Apply(ir.FMul, x, rough), b.Apply(ir.FMul, rough, half)
	miss := b.residue(half, slope, root)
	root, slope = b.Apply(ir.FMA, root, miss, root), b.Apply(ir.FMA, slope, miss, slope)
	for range 2 {
		root = b.Apply(ir.FMA, b.residue(x, root, root), slope, root)
	}
	// Zero and infinity are their own roots, and no other number is twice its own magnitude.
	size := b.Apply(ir.FAbs, x)
	return b.Select(b.Cmp(ir.FOEQ, b.Apply(ir.FAdd, size, size), x), x, root)
}

func (b expander) longToFloat(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	low, high := b.halves(x)
	switch {
	case t == ir.Double:
		return b.Apply(ir.FMA, b.Cast(op, t, high), b.Float(t, 0x1p32), b.Cast(ir.UIToFP, t, low))
	case op == ir.SIToFP:
		size := b.Bitcast(ir.I32, b.Cast(ir.UIToFP, t, b.Apply(ir.Abs, x)))
		return b.Bitcast(t, b.Apply(ir.Or, size, b.ApplyInt(ir.And, high, -1<<31)))
	}
	// The bits that do not fit in a word leave a sticky one.
	shift := b.Apply(ir.Ctlz, high)
	low, high = b.halves(b.Apply(ir.Shl, x, b.Cast(ir.ZExt, ir.I64, shift)))
	return b.scale(b.Cast(op, t, b.Apply(ir.Or, high, b.ApplyInt(ir.UMin, low, 1))), b.Apply(ir.Sub, b.Int(ir.I32, 32), shift))
}

// floatToLong splits the magnitude, since the low word of a negative number may have more bits than a float.
func (b expander) floatToLong(op ir.Op, x ir.Value) ir.Value {
	t := b.Type(x)
	size := b.Apply(ir.FAbs, x)
	high := b.Apply(ir.FTrunc, b.Apply(ir.FMul, size, b.Float(t, 0x1p-32)))
	n := b.join(b.Cast(ir.FPToUI, ir.I32, b.Apply(ir.FMA, high, b.Float(t, -0x1p32), size)), b.Cast(ir.FPToUI, ir.I32, high))
	if op == ir.FPToUI {
		return n
	}
	return b.withSign(n, b.Cast(ir.SExt, ir.I64, b.signOf(b.Bitcast(t.AsInt(), x))))
}
