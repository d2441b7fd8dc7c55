package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// reductions gives the name of each operation in LLVM's reductions.
var reductions = [...]struct {
	name string
	op   ir.Op
}{
	{"add", ir.Add}, {"mul", ir.Mul}, {"and", ir.And}, {"or", ir.Or}, {"xor", ir.Xor}, {"smin", ir.SMin}, {"smax", ir.SMax},
	{"umin", ir.UMin}, {"umax", ir.UMax}, {"fadd", ir.FAdd}, {"fmul", ir.FMul}, {"fmin", ir.MinNum}, {"fmax", ir.MaxNum},
	{"fminimum", ir.Minimum}, {"fmaximum", ir.Maximum},
}

// reductionNamed returns the operation of "reduce.NAME", or Invalid.
func reductionNamed(name string) ir.Op {
	if name, ok := strings.CutPrefix(name, "reduce."); ok {
		for _, r := range reductions {
			if r.name == name {
				return r.op
			}
		}
	}
	return ir.Invalid
}

// vector expands llvm.vector.NAME.
func (c intrinsicCall) vector(name string) ir.Value {
	switch op := reductionNamed(name); {
	case op == ir.FAdd, op == ir.FMul:
		return c.reduceFrom(op, c.arg(0), c.arg(1))
	case op != ir.Invalid:
		return c.plain(ir.Inst{Op: ir.Reduce, Sub: uint8(op)})
	}
	switch name {
	case "extract":
		if c.argType(0) == c.t && c.immediate(1) == 0 {
			return c.arg(0)
		}
		return c.emit(ir.Inst{Op: ir.Subvector, Type: c.t, Aux: c.immediate(1)}, c.arg(0))
	case "insert":
		if c.argType(1) == c.t && c.immediate(2) == 0 {
			return c.arg(1)
		}
		return c.emit(ir.Inst{Op: ir.InsertSubvector, Type: c.t, Aux: c.immediate(2)}, c.arg(0), c.arg(1))
	case "splice", "splice.left", "splice.right":
		from := ir.SignExtend(c.immediate(2), c.argType(2).ElemBits())
		if name == "splice.right" {
			if from = -from; from == 0 {
				return c.arg(1)
			}
		}
		return c.emit(ir.Inst{Op: ir.Splice, Type: c.t, Aux: uint64(from)}, c.arg(0), c.arg(1))
	}
	if n, ok := strings.CutPrefix(name, "interleave"); ok && len(n) == 1 {
		c.takes(int(n[0] - '0'))
		return c.plain(ir.Inst{Op: ir.Interleave})
	}
	if n, ok := strings.CutPrefix(name, "deinterleave"); ok && len(n) == 1 {
		var fields []ir.Value
		for i, t := range c.results(int(n[0] - '0')) {
			fields = append(fields, c.emit(ir.Inst{Op: ir.Deinterleave, Sub: uint8(i), Type: t, Aux: uint64(n[0] - '0')}, c.arg(0)))
		}
		return c.join(c.t, fields...)
	}
	return ir.None
}

// reduceFrom combines a start value and the lanes of x.
func (c intrinsicCall) reduceFrom(op ir.Op, start, x ir.Value) ir.Value {
	in := ir.Inst{Op: ir.Reduce, Sub: uint8(op), Flags: c.flags, Type: c.t}
	if (op == ir.FAdd || op == ir.FMul) && c.flags&ir.Reassoc == 0 {
		in.Op = ir.ReduceOrdered
		return c.emit(in, start, x)
	}
	c.need(c.f.Type(start) == c.t)
	total := c.emit(in, x)
	if start == c.neutral(op, c.t) || op == ir.FAdd && c.flags&ir.NoSignedZeros != 0 && c.f.IsZero(start) {
		return total
	}
	return c.emit(ir.Inst{Op: op, Flags: c.flags, Type: c.t}, start, total)
}

// neutral returns the operand that leaves the other operand of op as it is, or None if any lane will serve again.
func (c intrinsicCall) neutral(op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.Add, ir.Xor:
		return c.f.Zero(t)
	case ir.Mul:
		return c.f.Const(t, 1)
	case ir.FAdd, ir.FMul:
		c.need(t.IsFloat())
		const minusZero, one = 1 << 63, doubleBias << doubleFraction
		if c.words = c.words[:0]; op == ir.FAdd {
			c.fromDouble(t.Elem(), minusZero)
		} else {
			c.fromDouble(t.Elem(), one)
		}
		return c.f.WideConst(t, c.words)
	}
	return ir.None
}

// masked expands llvm.masked.NAME. Before LLVM 22 the alignment was an argument.
func (c intrinsicCall) masked(name string) ir.Value {
	var op ir.Op
	switch name {
	case "load":
		op = ir.MaskedLoad
	case "store":
		op = ir.MaskedStore
	case "gather":
		op = ir.Gather
	case "scatter":
		op = ir.Scatter
	case "expandload":
		op = ir.ExpandLoad
	case "compressstore":
		op = ir.CompressStore
	default:
		return ir.None
	}
	address, last := 0, len(c.args)-1
	if c.t == ir.Void {
		address = 1
	}
	c.need(last == 2 || last == 3)
	align := c.paramAlign(address, 1)
	if last == 3 {
		align = uint8(ir.Log2(min(max(1, c.immediate(address+1)), MaxAlign)))
	}
	if c.t == ir.Void {
		return c.maskedAccess(op, align, c.arg(1), c.arg(0), c.arg(last))
	}
	return c.maskedAccess(op, align, c.arg(0), c.arg(last-1), c.arg(last))
}

func (c intrinsicCall) maskedAccess(op ir.Op, align uint8, address, x, y ir.Value) ir.Value {
	in, t := ir.Inst{Op: op, Sub: align, Type: c.t}, c.f.Type(address)
	if op != ir.Gather && op != ir.Scatter {
		return c.access(in, ir.Access{}, address, x, y)
	}
	c.need(t.IsPtr() && t.IsVector())
	if scale := c.f.At(address).Aux; c.f.Op(address) == ir.PtrAdd && ir.IsPow2(scale) && scale <= 8 {
		if base, index := c.f.Args2(address); c.f.Op(base) == ir.Splat {
			if c.f.Op(index) == ir.SExt {
				index = c.f.Arg(index, 0)
			}
			return c.access(in, ir.Access{Scale: uint8(scale)}, c.f.Arg(base, 0), index, x, y)
		}
	}
	return c.access(in, ir.Access{Scale: 1}, c.f.Zero(t.Elem()), c.make(ir.PtrToInt, t.AsInt(), address), x, y)
}

// active returns the lanes that a predicated intrinsic's mask and length both enable.
func (c intrinsicCall) active(mask, length ir.Value) ir.Value {
	t := c.f.Type(mask)
	c.need(t.IsBool() && t.IsVector() && c.f.Type(length) == ir.I32)
	if n, ok := c.f.Uint(length); ok && !t.IsScalable() && n >= uint64(t.Lanes()) {
		return mask
	}
	within := c.make(ir.LaneMask, t, c.f.Zero(ir.I32), length)
	if c.f.IsOnes(mask) {
		return within
	}
	return c.apply(ir.And, mask, within)
}

// predicated expands llvm.vp.NAME. Disabled lanes are poison, so they are computed wherever that is harmless.
func (c intrinsicCall) predicated(name string) ir.Value {
	switch name {
	case "select":
		return c.make(ir.Select, c.t, c.arg(0), c.arg(1), c.arg(2))
	case "merge":
		return c.make(ir.Select, c.t, c.active(c.arg(0), c.arg(3)), c.arg(1), c.arg(2))
	}
	n := len(c.args) - 2
	mask, length := c.arg(n), c.arg(n+1)
	c.args = c.args[:n]
	switch name {
	case "load", "gather", "store", "scatter", "strided.load", "strided.store":
		return c.predicatedAccess(name, c.active(mask, length))
	case "udiv", "sdiv", "urem", "srem":
		divisor := c.make(ir.Select, c.t, c.active(mask, length), c.arg(1), c.f.Const(c.intResult(), 1))
		return c.make(opNamed(name), c.t, c.arg(0), divisor)
	case "cttz.elts":
		return ir.None
	}
	if op := reductionNamed(name); op != ir.Invalid {
		t := c.argType(1)
		c.need(t.IsVector() && c.argType(0) == t.Elem())
		idle := c.neutral(op, t)
		if idle == ir.None {
			idle = c.splat(t, c.arg(0))
		}
		return c.reduceFrom(op, c.arg(0), c.make(ir.Select, t, c.active(mask, length), c.arg(1), idle))
	}
	return c.named(name)
}

func (c intrinsicCall) predicatedAccess(name string, mask ir.Value) ir.Value {
	at, t, op := 0, c.t, ir.Gather
	if c.t == ir.Void {
		at, t, op = 1, c.argType(0), ir.Scatter
	}
	c.need(t.IsVector() && (op == ir.Scatter) == (strings.HasSuffix(name, "store") || name == "scatter"))
	address, natural := c.arg(at), c.m.Align(t.Elem())
	switch name {
	case "load":
		op, natural = ir.MaskedLoad, c.m.Align(t)
	case "store":
		op, natural = ir.MaskedStore, c.m.Align(t)
	case "strided.load", "strided.store":
		c.need(c.argType(at).IsPtr() && !c.argType(at).IsVector() && !c.argType(at+1).IsVector())
		pointers := t.WithElem(c.argType(at))
		stride := c.splat(pointers.AsInt(), c.resize(ir.SExt, pointers.ElemBits(), c.arg(at+1)))
		address = c.offset(c.splat(pointers, address), c.apply(ir.Mul, c.make(ir.StepVector, pointers.AsInt()), stride))
	}
	if c.t == ir.Void {
		return c.maskedAccess(op, c.paramAlign(at, natural), address, c.arg(0), mask)
	}
	return c.maskedAccess(op, c.paramAlign(at, natural), address, mask, c.f.Undef(t))
}
