package nvptx

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/target/gpu"
)

var rules = gpu.Rules{WordBits: 16, Alignment: func(_, bytes int) int { return bytes }}

// paramWord is the Machine operation that reads a kernel's byval parameter, its operand, at the offset Aux.
const paramWord = gpu.FirstOwn

// maxByValue is the most bytes that a kernel's parameters may have, and so the limit on any byval one.
const maxByValue = 32764

// Adapt leaves every Alloca a generic address, and settles how a kernel reads its byval parameters.
func (t *Target) Adapt(f *ir.Func, optimize bool) {
	gpu.MoveAllocas(f, gpu.Generic)
	f.Sweep()
	if f.Sig.Conv == ir.ConvKernel && copyByValue(f) && optimize {
		var o opt.Optimizer
		o.Start(f, t)
		o.PromoteSlots()
		o.Simplify()
	}
	gpu.Adapt(f, gpu.Parameter)
}

// Selects reports whether Select takes v as it is.
func (t *Target) Selects(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	switch op := in.Op; {
	case op == ir.FCmp:
		return isComputed(f.Type(f.Arg(v, 0))) && comparisons[in.Pred()] != ""
	case op == ir.ICmp:
		return f.Type(f.Arg(v, 0)).Bits() >= 16
	case op == ir.Select:
		return in.Type != ir.I1
	case op.IsIntArithmetic():
		return selectsInteger(op, in.Type)
	case op.IsFloatArithmetic() && op != ir.Math:
		return t.selectsFloat(op, in.Type)
	case op.IsCast():
		return selectsCast(in, f.Type(f.Arg(v, 0)))
	}
	switch in.Op {
	case ir.Load, ir.Store, ir.CmpXchg:
		return rules.Accesses(f, v)
	case ir.AtomicRMW:
		return rules.Accesses(f, v) && hasUpdate(in.Access().Update, f.Type(f.Arg(v, 1)))
	case ir.Call:
		if f.Signature(v).Variadic {
			ir.Refuse(in.Pos, "variadic calls are not supported on NVPTX")
		}
		_, known := intrinsicOf(f, v)
		return known || f.Callee(v) == nil || !f.Callee(v).IsIntrinsic()
	case ir.PtrAdd, ir.Machine, ir.Result, ir.Alloca, ir.Fence, ir.Trap, ir.DebugTrap, ir.Opaque, ir.Barrier, ir.Br, ir.CondBr, ir.Ret, ir.Unreachable:
		return true
	}
	return false
}

func isComputed(t ir.Type) bool { return t == ir.Half || t == ir.Float || t == ir.Double }

func selectsInteger(op ir.Op, t ir.Type) bool {
	switch op {
	case ir.And, ir.Or, ir.Xor:
		return true
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.LShr, ir.AShr, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SMulHi, ir.UMulHi, ir.Abs:
		return t.Bits() >= 16
	case ir.CtPop, ir.Ctlz, ir.BitReverse:
		return t.Bits() >= 32
	case ir.BSwap, ir.FShl, ir.FShr:
		return t == ir.I32
	}
	return gpu.IgnoresHighBits(op) && t != ir.I1
}

func (t *Target) selectsFloat(op ir.Op, ty ir.Type) bool {
	switch op {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FMA, ir.FMulAdd, ir.Floor, ir.Ceil, ir.FTrunc, ir.RoundEven, ir.Rint:
		return isComputed(ty)
	case ir.MinNum, ir.MaxNum, ir.MinimumNum, ir.MaximumNum:
		return ty.Bits() >= 32 || ty == ir.Half && t.generation >= 80
	case ir.Minimum, ir.Maximum:
		return (ty == ir.Half || ty == ir.Float) && t.generation >= 80
	case ir.FDiv, ir.Sqrt, ir.FNeg, ir.FAbs, ir.CopySign:
		return ty.Bits() >= 32
	}
	return false
}

func selectsCast(in *ir.Inst, from ir.Type) bool {
	switch in.Op {
	case ir.ZExt, ir.SExt, ir.Bitcast:
		return true
	case ir.Trunc:
		return in.Type != ir.I1
	case ir.FPExt, ir.FPTrunc:
		return isComputed(in.Type) && isComputed(from)
	case ir.FPToSI, ir.FPToUI:
		return isComputed(from) && in.Type.Bits() >= 16
	case ir.SIToFP, ir.UIToFP:
		return isComputed(in.Type) && from.Bits() >= 16
	case ir.AddrSpaceCast:
		source, dest := in.Spaces()
		if !gpu.IsSpace(source) || !gpu.IsSpace(dest) || source != gpu.Generic && dest != gpu.Generic {
			ir.Refuse(in.Pos, "a cast from the address space %d to %d is not supported on NVPTX", source, dest)
		}
		return true
	}
	return false
}

// Idiom finds nothing, since vectors are only split.
func (t *Target) Idiom(*ir.Builder, ir.Value) ir.Value { return ir.None }

// Lower rewrites an instruction that the target does not select.
func (t *Target) Lower(b *ir.Builder, v ir.Value) ir.Value {
	switch in := *b.At(v); {
	case in.Op == ir.Cttz && (in.Type == ir.I32 || in.Type == ir.I64):
		return b.Apply(ir.Ctlz, b.Apply(ir.BitReverse, b.Arg(v, 0)))
	case in.Op == ir.Math && ir.MathFunc(in.Sub) == ir.Ldexp && (in.Type == ir.Float || in.Type == ir.Double):
		return scale(b, b.Arg(v, 0), b.Arg(v, 1))
	}
	return rules.Lower(b, v)
}

// scale multiplies by a power of two in three steps. Only the last may be the first to lose a bit that matters:
// the others are as large as the exponent allows, and going down they leave room for the significand.
func scale(b *ir.Builder, x, exponent ir.Value) ir.Value {
	t := b.Type(x)
	fraction, bias := int64(23), int64(127)
	if t == ir.Double {
		fraction, bias = 52, 1023
	}
	if b.Type(exponent).Bits() > 32 {
		exponent = b.Cast(ir.TruncSSat, ir.I32, exponent)
	}
	exponent = b.Cast(ir.SExt, ir.I32, exponent)
	times := func(n ir.Value) {
		x = b.Apply(ir.FMul, x, b.Bitcast(t, b.ApplyInt(ir.Shl, b.Cast(ir.ZExt, t.AsInt(), b.ApplyInt(ir.Add, n, bias)), fraction)))
	}
	for range 2 {
		down := b.Select(b.CmpInt(ir.SLT, exponent, 1-bias), b.Int(ir.I32, 2+fraction-bias), b.Zero(ir.I32))
		step := b.Select(b.CmpInt(ir.SGT, exponent, bias), b.Int(ir.I32, bias), down)
		times(step)
		exponent = b.Apply(ir.Sub, exponent, step)
	}
	times(b.ApplyInt(ir.SMax, b.ApplyInt(ir.SMin, exponent, bias), 1-bias))
	return x
}

// ReturnsInRegisters reports true: results of any size go through the parameter space.
func (t *Target) ReturnsInRegisters([]ir.Slot) bool { return true }
