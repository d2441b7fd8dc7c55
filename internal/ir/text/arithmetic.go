package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// overflowOps pairs each overflow test with the arithmetic that it is about.
var overflowOps = [...]struct{ test, op ir.Op }{
	{ir.SAddOverflow, ir.Add}, {ir.UAddOverflow, ir.Add}, {ir.SSubOverflow, ir.Sub},
	{ir.USubOverflow, ir.Sub}, {ir.SMulOverflow, ir.Mul}, {ir.UMulOverflow, ir.Mul},
}

// arithmetic expands the intrinsics on numbers that are not one instruction on their arguments.
func (c intrinsicCall) arithmetic(base string) ir.Value {
	switch base {
	case "abs":
		return c.withEdge(ir.Abs)
	case "ctlz":
		return c.withEdge(ir.Ctlz)
	case "cttz":
		return c.withEdge(ir.Cttz)
	case "is.fpclass":
		return c.emit(ir.Inst{Op: ir.IsFPClass, Type: c.t, Aux: c.immediate(1) & 0x3ff}, c.arg(0))
	case "sincos":
		return c.twins(ir.Sin)
	case "sincospi":
		return c.twins(ir.SinPi)
	case "modf":
		return c.twins(ir.ModfFraction)
	case "frexp":
		return c.twins(ir.FrexpFraction)
	case "convert.from.fp16":
		return c.make(ir.FPExt, c.t, c.make(ir.Bitcast, ir.Half, c.arg(0)))
	case "convert.to.fp16":
		return c.make(ir.Bitcast, c.t, c.make(ir.FPTrunc, ir.Half, c.arg(0)))
	case "cttz.elts":
		mask := c.arg(0)
		if t := c.argType(0); !t.IsBool() {
			mask = c.compare(ir.NE, mask, c.f.Zero(t))
		}
		return c.make(ir.FirstSet, c.t, mask)
	case "get.vector.length":
		lanes := c.f.Const(c.argType(0), c.immediate(1))
		if c.immediate(2) != 0 {
			lanes = c.apply(ir.Mul, c.make(ir.VScale, c.argType(0)), lanes)
		}
		return c.resize(ir.ZExt, 32, c.apply(ir.UMin, c.arg(0), lanes))
	case "smul.fix", "smul.fix.sat", "umul.fix", "umul.fix.sat", "sdiv.fix", "sdiv.fix.sat", "udiv.fix", "udiv.fix.sat":
		return c.fixedPoint(base[0] == 's', base[1] == 'd', strings.HasSuffix(base, ".sat"))
	}
	for _, pair := range overflowOps {
		if pair.test.String() == base {
			c.takes(2)
			types, x, y := c.results(2), c.arg(0), c.arg(1)
			return c.join(c.t, c.make(pair.op, types[0], x, y), c.make(pair.test, types[1], x, y))
		}
	}
	return ir.None
}

func (c intrinsicCall) withEdge(op ir.Op) ir.Value {
	in := ir.Inst{Op: op, Type: c.t}
	if len(c.args) != 1 && c.immediate(1) != 0 {
		in.Flags = ir.EdgePoison
	}
	return c.emit(in, c.arg(0))
}

func (c intrinsicCall) twins(first ir.MathFunc) ir.Value {
	c.takes(1)
	types := c.results(2)
	return c.join(c.t,
		c.emit(ir.Inst{Op: ir.Math, Sub: uint8(first), Flags: c.flags, Type: types[0]}, c.arg(0)),
		c.emit(ir.Inst{Op: ir.Math, Sub: uint8(first.Pair()[1]), Flags: c.flags, Type: types[1]}, c.arg(0)))
}

// fixedPoint computes at twice the width. It rounds down, as LLVM's code does.
func (c intrinsicCall) fixedPoint(signed, divide, saturate bool) ir.Value {
	bits, scale := c.intResult().ElemBits(), c.immediate(2)
	c.need(scale <= uint64(bits) && 2*bits <= ir.MaxIntBits && c.argType(0) == c.t && c.argType(1) == c.t)
	extend, shift, narrow := ir.ZExt, ir.LShr, ir.TruncUSat
	if signed {
		extend, shift, narrow = ir.SExt, ir.AShr, ir.TruncSSat
	}
	if !saturate {
		narrow = ir.Trunc
	}
	wide := c.t.WithBits(2 * bits)
	x, y, by := c.resize(extend, 2*bits, c.arg(0)), c.resize(extend, 2*bits, c.arg(1)), c.f.Const(wide, scale)
	if !divide {
		return c.make(narrow, c.t, c.apply(shift, c.apply(ir.Mul, x, y), by))
	}
	if x = c.apply(ir.Shl, x, by); !signed {
		return c.make(narrow, c.t, c.apply(ir.UDiv, x, y))
	}
	quotient, zero := c.apply(ir.SDiv, x, y), c.f.Zero(wide)
	inexact, negative := c.compare(ir.NE, c.apply(ir.Mul, quotient, y), x), c.compare(ir.SLT, c.apply(ir.Xor, x, y), zero)
	return c.make(narrow, c.t, c.apply(ir.Add, quotient, c.make(ir.SExt, wide, c.apply(ir.And, inexact, negative))))
}

// named emits the instruction or intrinsic that a predicated intrinsic is named after.
func (c intrinsicCall) named(name string) ir.Value {
	switch op := opNamed(name); {
	case op == ir.ICmp, op == ir.FCmp:
		c.need(len(c.strings) > 0)
		pred, ok := predNamed(op, c.strings[0])
		c.need(ok)
		return c.compare(pred, c.arg(0), c.arg(1))
	case op == ir.Trunc && c.t.IsFloat():
	case op.IsLanewise() && op != ir.PtrAdd && op != ir.AddrSpaceCast:
		return c.plain(ir.Inst{Op: op})
	}
	if strings.HasPrefix(name, "vp.") || strings.HasPrefix(name, "constrained.") {
		return ir.None
	}
	return c.expand(name, plainIntrinsic(name))
}

// libraryMath turns a call of a function of the C math library that is known not to set errno into an operation.
func (p *parser) libraryMath(g *ir.Global, flags ir.Flags) ir.Value {
	name, t := g.Name, p.sig.Result()
	if g.Linkage != ir.External || p.defined(g) || p.sig.Attrs&(ir.NoBuiltin|ir.StrictFP) != 0 || p.sig.Variadic {
		return ir.None
	}
	if _, off := p.f.Options["no-builtins"]; off {
		return ir.None
	}
	if _, off := p.f.Options["no-builtin-"+name]; off {
		return ir.None
	}
	in, arity := MathOperation(name, t)
	if arity == 0 || len(p.sig.Params) != arity || p.sig.Params[0].Type != t || p.sig.Params[arity-1].Type != t {
		return ir.None
	}
	return intrinsicCall{p, t, p.args[1:], flags}.plain(in)
}

// MathOperation returns the operation that a function of the C math library with a result of type t stands for, if it
// need not set errno, and how many operands of that type it has. For any other function that is 0.
func MathOperation(name string, t ir.Type) (in ir.Inst, arity int) {
	if t == ir.Float && strings.HasSuffix(name, "f") {
		name = name[:len(name)-1]
	} else if t != ir.Double {
		return ir.Inst{}, 0
	}
	in, arity = plainIntrinsic(name), 1
	switch name {
	case "log1p":
		in = ir.Inst{Op: ir.Math, Sub: uint8(ir.Log1p)}
	case "erf":
		in = ir.Inst{Op: ir.Math, Sub: uint8(ir.Erf)}
	case "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10",
		"sqrt", "fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint":
	case "pow", "atan2", "copysign":
		arity = 2
	case "fmin", "fmax":
		in, arity = plainIntrinsic(name[1:]+"num"), 2
	default:
		return ir.Inst{}, 0
	}
	return in, arity
}

// defined reports whether the text gives the function g a body, which may not have been read yet.
func (p *parser) defined(g *ir.Global) bool { return strings.HasPrefix(p.src[g.Pos-1:], "define") }
