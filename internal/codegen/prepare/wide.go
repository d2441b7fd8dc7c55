package prepare

import "github.com/weft/weft/internal/ir"

// libraryBits is the width of the widest integers that the run-time library divides and converts.
// Without one it is those that the target does itself. A Go program cannot count on having one.
func (p *Preparer) libraryBits() int {
	if info := p.target.Info(); !info.HasLibrary(p.Func) || info.Spec.InGo {
		return 64
	}
	return 2 * p.target.Info().PointerBits
}

func (p *Preparer) isTooWide(v ir.Value) bool {
	switch in := p.At(v); in.Op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.FPToUI, ir.FPToSI, ir.FPToUISat, ir.FPToSISat:
		return in.Type.ElemBits() > p.libraryBits() && !in.Type.IsScalable()
	case ir.UIToFP, ir.SIToFP:
		return p.Type(p.Arg(v, 0)).ElemBits() > p.libraryBits() && !in.Type.IsScalable()
	}
	return false
}

func (p *Preparer) expandWide(v ir.Value) ir.Value {
	op, t, args := p.Op(v), p.Type(v), p.Args(v)
	x, y := args[0], args[len(args)-1]
	const stepsPerLane = 32 // about the instructions that wideScalar makes
	p.meter.Spend(p.Pos, stepsPerLane*t.Lanes())
	if !t.IsVector() {
		return p.wideScalar(op, t, x, y)
	}
	result := p.Undef(t)
	for lane := range t.Lanes() {
		result = p.InsertAt(result, p.wideScalar(op, t.Elem(), p.Extract(x, lane), p.Extract(y, lane)), lane)
	}
	return result
}

func (p *Preparer) wideScalar(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	switch op {
	case ir.UDiv, ir.URem:
		return p.divide(x, y, op == ir.URem)
	case ir.SDiv:
		return p.negateIf(p.isNegative(p.Apply(ir.Xor, x, y)), p.divide(p.Apply(ir.Abs, x), p.Apply(ir.Abs, y), false))
	case ir.SRem:
		return p.negateIf(p.isNegative(x), p.divide(p.Apply(ir.Abs, x), p.Apply(ir.Abs, y), true))
	case ir.UIToFP:
		return p.unsignedToFloat(t, x)
	case ir.SIToFP:
		size := p.unsignedToFloat(t, p.Apply(ir.Abs, x))
		return p.Select(p.isNegative(x), p.Apply(ir.FNeg, size), size)
	}
	return p.floatToInt(t, x, op == ir.FPToSI || op == ir.FPToSISat, op == ir.FPToUISat || op == ir.FPToSISat)
}

func (p *Preparer) isNegative(x ir.Value) ir.Value { return p.CmpInt(ir.SLT, x, 0) }

func (p *Preparer) negateIf(cond, x ir.Value) ir.Value { return p.Select(cond, p.Neg(x), x) }

func (p *Preparer) leadingZeros(x ir.Value) ir.Value {
	return p.Cast(ir.Trunc, ir.I32, p.Apply(ir.Ctlz, x))
}

// divide is long division in base 2. It aligns the divisor with the dividend, so it takes one round for each
// bit of the quotient.
func (p *Preparer) divide(x, y ir.Value, remainder bool) ir.Value {
	t := p.Type(x)
	if t.Bits() <= 128 && p.target.Info().Spec.InGo {
		return p.divideByWords(x, y, remainder)
	}
	rounds := p.ApplyInt(ir.SMax, p.Apply(ir.Sub, p.leadingZeros(y), p.leadingZeros(x)), 0)
	aligned := p.Apply(ir.Shl, y, p.Cast(ir.ZExt, t, rounds))
	loop, done := p.NewBlock(), p.NewBlock()
	p.Jump(loop)

	p.Block = loop
	left, rest := p.NewPhi(loop, ir.I32, rounds), p.NewPhi(loop, t, x)
	divisor, quotient := p.NewPhi(loop, t, aligned), p.NewPhi(loop, t, p.Zero(t))
	fits := p.Cmp(ir.UGE, rest, divisor)
	nextRest := p.Select(fits, p.Apply(ir.Sub, rest, divisor), rest)
	nextQuotient := p.Apply(ir.Or, p.ApplyInt(ir.Shl, quotient, 1), p.Cast(ir.ZExt, t, fits))
	p.AppendArg(left, p.ApplyInt(ir.Add, left, -1))
	p.AppendArg(rest, nextRest)
	p.AppendArg(divisor, p.ApplyInt(ir.LShr, divisor, 1))
	p.AppendArg(quotient, nextQuotient)
	p.Branch(p.CmpInt(ir.EQ, left, 0), 0, done, loop)
	p.Block = done
	if remainder {
		return nextRest
	}
	return nextQuotient
}

// unsignedToFloat converts the top bits that the library takes, and scales. The bits below survive as one
// sticky bit, so the result is rounded once.
func (p *Preparer) unsignedToFloat(t ir.Type, x ir.Value) ir.Value {
	wide, narrow := p.Type(x), ir.Int(p.libraryBits())
	extraBits := p.Int(ir.I32, int64(wide.Bits()-narrow.Bits()))
	excess := p.ApplyInt(ir.SMax, p.Apply(ir.Sub, extraBits, p.leadingZeros(x)), 0)
	shift := p.Cast(ir.ZExt, wide, excess)
	top := p.Apply(ir.LShr, x, shift)
	sticky := p.Cast(ir.ZExt, narrow, p.Cmp(ir.NE, p.Apply(ir.Shl, top, shift), x))
	rounded := p.Cast(ir.UIToFP, t, p.Apply(ir.Or, p.Cast(ir.Trunc, narrow, top), sticky))
	return p.Emit(ir.Inst{Op: ir.Math, Sub: uint8(ir.Ldexp), Type: t}, rounded, excess)
}

// floatFields gives the width of each format's exponent, and the place of the bit that is worth 1.
var floatFields = [...]struct{ exponent, point int }{
	ir.KindHalf: {5, 10}, ir.KindBFloat: {8, 7}, ir.KindFloat: {8, 23}, ir.KindDouble: {11, 52},
	ir.KindFP80: {15, 63}, ir.KindFP128: {15, 112},
}

// floatToInt shifts the significand into place.
func (p *Preparer) floatToInt(t ir.Type, x ir.Value, signed, saturating bool) ir.Value {
	from := p.Type(x)
	fields, bits := floatFields[from.Kind()], p.Bitcast(from.AsInt(), x)
	point, allOnes := int64(fields.point), int64(1)<<fields.exponent-1
	signAndExponent := p.ApplyInt(ir.LShr, bits, int64(from.Bits()-1-fields.exponent))
	biased := p.ApplyInt(ir.And, p.Resize(ir.ZExt, ir.I32, signAndExponent), allOnes)
	exponent := p.ApplyInt(ir.Sub, biased, allOnes/2)
	one := p.ApplyInt(ir.Shl, p.Int(t, 1), point)
	significand := p.Apply(ir.Or, p.Apply(ir.And, p.Resize(ir.ZExt, t, bits), p.ApplyInt(ir.Sub, one, 1)), one)
	shift := func(op ir.Op, x, by ir.Value) ir.Value {
		return p.Apply(op, x, p.Cast(ir.ZExt, t, p.ApplyInt(ir.SMin, p.ApplyInt(ir.SMax, by, 0), int64(t.Bits()-1))))
	}
	up := p.ApplyInt(ir.Sub, exponent, point)
	result := shift(ir.Shl, shift(ir.LShr, significand, p.Neg(up)), up)
	negative, limit, width := p.isNegative(bits), p.Int(t, -1), int64(t.Bits())
	if signed {
		result, limit, width = p.negateIf(negative, result), p.ApplyInt(ir.LShr, limit, 1), width-1
	}
	if !saturating {
		return result
	}
	tooLarge := p.CmpInt(ir.SGE, exponent, min(width, allOnes/2+1))
	result = p.Select(tooLarge, p.Select(negative, p.Not(limit), limit), result)
	if !signed {
		result = p.Select(negative, p.Zero(t), result)
	}
	return p.Select(p.Cmp(ir.FUNO, x, x), p.Zero(t), result)
}
