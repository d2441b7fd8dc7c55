package amdgpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// formats has an opcode for half, float and double.
type formats [3]mach.Opcode

func (ops formats) of(t ir.Type) mach.Opcode { return ops[ir.Log2(t.Bytes())-1] }

func inFormats(name string, is traits) formats {
	return formats{define("v_"+name+"_f16", is), define("v_"+name+"_f32", is), define("v_" + name + "_f64")}
}

var (
	vFMA      = inFormats("fma", 0)
	vMinimum  = inFormats("min", short|commutes)
	vMaximum  = inFormats("max", short|commutes)
	vFMAInto  = define("v_fmac_f32", short|commutes)
	vScale    = formats{1: define("v_ldexp_f32"), define("v_ldexp_f64")}
	vDivScale = formats{1: define("v_div_scale_f32"), define("v_div_scale_f64")}
	vDivFMA   = formats{1: define("v_div_fmas_f32"), define("v_div_fmas_f64")}
	vDivFixup = formats{1: define("v_div_fixup_f32"), define("v_div_fixup_f64")}
)

var floatOps = [ir.NumOps]formats{
	ir.FAdd: inFormats("add", short|commutes), ir.FMul: inFormats("mul", short|commutes), ir.FSub: {define("v_sub_f16", short), vSubF32, define("v_add_f64")},
	ir.FMA: vFMA, ir.FMulAdd: vFMA, ir.MinNum: vMinimum, ir.MaxNum: vMaximum, ir.MinimumNum: vMinimum, ir.MaximumNum: vMaximum, ir.Canonicalize: vMaximum,
	ir.Floor: inFormats("floor", short), ir.Ceil: inFormats("ceil", short), ir.FTrunc: inFormats("trunc", short),
	ir.RoundEven: inFormats("rndne", short), ir.Rint: inFormats("rndne", short),
}

type conversion struct {
	op       ir.Op
	to, from ir.Type
}

var conversions = func() map[conversion]mach.Opcode {
	all := map[conversion]mach.Opcode{
		{ir.FPExt, ir.Float, ir.Half}: define("v_cvt_f32_f16"), {ir.FPTrunc, ir.Half, ir.Float}: define("v_cvt_f16_f32"),
		{ir.FPExt, ir.Double, ir.Float}: define("v_cvt_f64_f32"), {ir.FPTrunc, ir.Float, ir.Double}: define("v_cvt_f32_f64"),
	}
	for t, name := range map[ir.Type]string{ir.Float: "f32", ir.Double: "f64"} {
		all[conversion{ir.SIToFP, t, ir.I32}], all[conversion{ir.UIToFP, t, ir.I32}] = define("v_cvt_"+name+"_i32"), define("v_cvt_"+name+"_u32")
		all[conversion{ir.FPToSI, ir.I32, t}], all[conversion{ir.FPToUI, ir.I32, t}] = define("v_cvt_i32_"+name), define("v_cvt_u32_"+name)
	}
	return all
}()

// real returns a source of a floating-point instruction, with the negations and magnitudes that it can take itself.
func (s selector) real(v ir.Value) operand {
	var modifiers uint8
	for (s.Op(v) == ir.FNeg || s.Op(v) == ir.FAbs) && s.IsNear(v) {
		if s.Op(v) == ir.FAbs {
			modifiers |= absolute
		} else if modifiers&absolute == 0 {
			modifiers ^= negated
		}
		v = s.Arg(v, 0)
	}
	o := s.source(v)
	if modifiers != 0 || s.Type(v) == ir.Half && o.bits != 0 { // the constants of an operation on halves are spelled otherwise
		o = s.inScalar(o)
	}
	o.modifiers = modifiers
	return o
}

func (s selector) negate(o operand) operand {
	if o.isConstant() {
		return constant(o.bits^-1<<(32*o.words()-1), o.extent)
	}
	o.modifiers ^= negated
	return o
}

func (s selector) float(v ir.Value) {
	op, t, args, dst := s.Op(v), s.Type(v), s.Args(v), s.result(v)
	x, y := args[0], args[len(args)-1]
	switch m, fuses := s.MultiplyAdd(v, mach.FoldingFNeg); {
	case fuses:
		s.multiplyAdd(dst, t, m)
	case op == ir.FNeg || op == ir.FAbs:
		s.changeSign(dst, op, x)
	case op == ir.SIToFP || op == ir.UIToFP:
		s.vector(conversions[conversion{op, t, ir.I32}], dst, s.source(x))
	case op.IsCast():
		s.vector(conversions[conversion{op, t, s.Type(x)}], dst, s.real(x))
	case op == ir.Math:
		s.vector(vScale.of(t), dst, s.real(x), s.source(y))
	case op == ir.FDiv:
		s.divide(dst, t, x, y)
	case op == ir.FSub && t == ir.Double:
		s.vector(floatOps[op].of(t), dst, s.real(x), s.negate(s.real(y)))
	case op.IsFloatMinMax() && !s.At(v).Has(ir.NoNaNs):
		s.vector(floatOps[op].of(t), dst, s.quiet(x), s.quiet(y))
	case op.IsRounding():
		s.vector(floatOps[op].of(t), dst, s.real(x))
	default:
		s.vector(floatOps[op].of(t), dst, s.real(x), s.real(y))
	}
}

// quiet makes sure that v is no signalling NaN, which a minimum would not ignore.
func (s selector) quiet(v ir.Value) operand {
	t, op := s.Type(v), s.Op(v)
	exponentTop := uint64(3) << (t.Bits() - 3)
	if op == ir.Const && s.At(v).Aux&exponentTop != exponentTop || floatOps[op][0] != 0 || op == ir.FDiv || op.IsFloatConversion() {
		return s.real(v)
	}
	x := s.real(v)
	return s.vector(vMaximum.of(t), s.temp(true, wordsOf(t)), x, x)
}

func (s selector) changeSign(dst operand, op ir.Op, x ir.Value) {
	top := dst.words() - 1
	change, mask := xor32, int64(1)<<((s.Type(x).Bits()-1)%32)
	if op == ir.FAbs {
		change, mask = and32, mask-1
	}
	if top == 0 {
		s.compute(change, dst, s.source(x), word(mask))
	} else {
		s.join(dst, s.wordOf(x, 0), s.compute(change, s.temp(dst.vector, 1), s.wordOf(x, 1), word(mask)))
	}
}

func (s selector) multiplyAdd(dst operand, t ir.Type, m mach.MultiplyAdd) {
	x, y, addend := s.real(m.X), s.real(m.Y), s.real(m.Addend)
	if t == ir.Half { // whose zero is the only constant, and has no negative
		x, addend = s.inScalar(x), s.inScalar(addend)
	}
	if m.NegatesProduct {
		x = s.negate(x)
	}
	if m.NegatesAddend {
		addend = s.negate(addend)
	}
	if !y.vector {
		x, y = y, x
	}
	inPlace := t == ir.Float && s.t.generation >= gfx90a && y.vector && x.modifiers|y.modifiers|addend.modifiers == 0 &&
		addend.vector && s.inClass(addend.VReg).extent == oneWord && s.Uses(m.Addend) == 1
	if !inPlace {
		s.vector(vFMA.of(t), dst, x, y, addend)
		return
	}
	dst.Operand = dst.VReg.Over(3)
	s.emit(mach.Inst{Op: vFMAInto, Scale: 1}, dst, x, y, addend)
}

// divide is the sequence for which the v_div instructions exist. They scale the operands away from the ends of the
// range, undo that in the last rounding, and put in the special cases. Between them, Newton steps refine a
// reciprocal and then the quotient.
func (s selector) divide(dst operand, t ir.Type, dividend, divisor ir.Value) {
	step := func(op mach.Opcode, sources ...operand) operand {
		return s.vector(op, s.temp(true, dst.words()), sources...)
	}
	plain := func(v ir.Value) operand {
		if o := s.source(v); o.isConstant() && !o.isLiteral() {
			return o
		}
		return s.inVector(s.source(v))
	}
	fma, one := vFMA.of(t), s.source(s.Float(t, 1))
	x, y := plain(dividend), plain(divisor)
	top, bottom := s.temp(true, dst.words()), s.temp(true, dst.words())
	s.withCarry(vDivScale.of(t), bottom, y, y, x)
	inverse, minus := step(formats{1: vReciprocal, vRecip64}.of(t), bottom), s.negate(bottom)
	rescale := s.withCarry(vDivScale.of(t), top, x, y, x)
	for range dst.words() {
		inverse = step(fma, step(fma, minus, inverse, one), inverse, inverse)
	}
	quotient := step(floatOps[ir.FMul].of(t), top, inverse)
	if t == ir.Float {
		quotient = step(fma, step(fma, minus, quotient, top), inverse, quotient)
	}
	rounded := s.temp(true, dst.words())
	rescale.Reg = vcc
	s.emit(mach.Inst{Op: vDivFMA.of(t), Scale: 1}, rounded.def(), step(fma, minus, quotient, top), inverse, quotient, rescale)
	s.vector(vDivFixup.of(t), dst, rounded, y, x)
}
