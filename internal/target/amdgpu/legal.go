package amdgpu

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/target/gpu"
)

var rules = gpu.Rules{WordBits: 32, Alignment: func(space, bytes int) int {
	switch {
	case space == gpu.Shared:
		return bytes
	case space == gpu.Global, isReadOnly(space) && bytes <= 4: // HSA lets the vector unit's accesses be unaligned there
		return 1
	}
	return min(bytes, 4)
}}

func isReadOnly(space int) bool { return space == gpu.Constant || space == gpu.Unchanging }

func isComputed(t ir.Type) bool { return t == ir.Half || t == ir.Float || t == ir.Double }

// Selects reports whether Select takes v as it is.
func (t *Target) Selects(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	switch op := in.Op; {
	case op == ir.FCmp:
		return isComputed(f.Type(f.Arg(v, 0)))
	case op == ir.ICmp:
		return f.Type(f.Arg(v, 0)).Bits() >= 32
	case op == ir.Select:
		return in.Type != ir.I1
	case op.IsIntArithmetic():
		return selectsInteger(f, v)
	case op == ir.FDiv || op == ir.Math && ir.MathFunc(in.Sub) == ir.Ldexp && f.Type(f.Arg(v, 1)) == ir.I32:
		return in.Type == ir.Float || in.Type == ir.Double
	case op.IsFloatArithmetic() && op != ir.Math:
		return isComputed(in.Type) && (floatOps[op][0] != 0 || op == ir.FNeg || op == ir.FAbs)
	case op.IsCast():
		return op.IsIntResize() || op == ir.Bitcast || conversions[conversion{op, in.Type, f.Type(f.Arg(v, 0))}] != 0
	}
	switch in.Op {
	case ir.Load:
		return rules.Accesses(f, v) && !isNarrowArgument(f, v)
	case ir.Store, ir.CmpXchg:
		return rules.Accesses(f, v)
	case ir.AtomicRMW:
		return rules.Accesses(f, v) && atomicOf(in.Access(), f.Type(f.Arg(v, 1)), true) != 0 && t.isCarriedOut(in)
	case ir.Pair:
		return in.Type == ir.I64
	case ir.Machine, ir.Result, ir.Alloca, ir.Fence, ir.Trap, ir.DebugTrap, ir.Opaque, ir.Barrier, ir.Br, ir.CondBr, ir.Ret, ir.Unreachable:
		return true
	}
	return false
}

// isCarriedOut reports whether the instruction for an atomic update works wherever its memory may lie. That may be
// across PCIe, which has only addition, exchange and compare-and-swap, and drops any other. From gfx942 on the device
// does the update itself unless the scope is the whole system.
func (t *Target) isCarriedOut(update *ir.Inst) bool {
	access := update.Access()
	switch {
	case access.Space == gpu.Shared || access.Space == gpu.Private || update.Has(ir.DeviceMemory):
		return true
	case access.Update == ir.UpdateAdd || access.Update == ir.UpdateXchg:
		return true
	}
	return t.generation >= gfx942 && access.Scope != ir.System
}

func selectsInteger(f *ir.Func, v ir.Value) bool {
	switch op, t := f.Op(v), f.Type(v); {
	case t == ir.I1:
		return op == ir.And || op == ir.Or || op == ir.Xor
	case op == ir.Mul:
		n, constant := f.Uint(f.Arg(v, 1))
		return t != ir.I64 && (!constant || !ir.IsPow2(n))
	case t == ir.I64:
		return op == ir.Add || op == ir.Sub || op == ir.Shl || op == ir.LShr || op == ir.AShr
	case t == ir.I32:
		return integerOps[op].vector != 0
	default:
		return gpu.IgnoresHighBits(op)
	}
}

// argumentOffset returns where an address lies among a kernel's arguments, if that is known.
func argumentOffset(f *ir.Func, address ir.Value) (base ir.Value, offset int64, ok bool) {
	base, offset = peel(f, address)
	return base, offset, gpu.Is(f, base, readInput) && input(f.At(base).Aux) == argumentPointer
}

// peel takes the constants off an address.
func peel(f *ir.Func, address ir.Value) (base ir.Value, offset int64) {
	for f.Op(address) == ir.Add {
		n, constant := f.Sint(f.Arg(address, 1))
		if !constant {
			break
		}
		address, offset = f.Arg(address, 0), offset+n
	}
	return address, offset
}

// isNarrowArgument reports whether a load reads part of one word of the arguments. The scalar unit loads only words.
func isNarrowArgument(f *ir.Func, load ir.Value) bool {
	_, offset, ok := argumentOffset(f, f.Arg(load, 0))
	size := int64(f.Type(load).Bytes())
	return ok && size < 4 && offset&3+size <= 4 && f.Type(load) != ir.I1
}

// Idiom finds nothing, since vectors are only split.
func (t *Target) Idiom(*ir.Builder, ir.Value) ir.Value { return ir.None }

// ReturnsInRegisters reports true. Only the cost model sees a function that returns a value.
func (t *Target) ReturnsInRegisters([]ir.Slot) bool { return true }

// Lower rewrites an instruction that the target does not select.
func (t *Target) Lower(builder *ir.Builder, v ir.Value) ir.Value {
	b, in, args := expander{builder}, *builder.At(v), builder.Args(v)
	with := ir.None
	switch op := in.Op; {
	case in.Type.IsVector() || in.Type == ir.I1 || len(args) == 0:
	case op == ir.Load && isNarrowArgument(b.Func, v):
		base, offset, _ := argumentOffset(b.Func, args[0])
		whole := b.Memory(ir.Load, ir.I32, 4, in.Access(), b.Offset(base, offset&^3))
		with = b.Bitcast(in.Type, b.Cast(ir.Trunc, in.Type.AsInt(), b.ApplyInt(ir.LShr, whole, 8*(offset&3))))
	case op == ir.PtrAdd && b.Op(args[0]) == ir.Const:
		with = b.Apply(ir.Add, b.ApplyInt(ir.Mul, args[1], int64(in.Aux)), args[0])
	case op == ir.AddrSpaceCast:
		with = b.castSpace(v)
	case op.IsIntArithmetic():
		with = b.lowerInteger(v)
	case op == ir.Sqrt && in.Type.Bits() >= 32:
		with = b.squareRoot(args[0], in.Flags)
	case op == ir.Math && ir.MathFunc(in.Sub) == ir.Ldexp && in.Type.Bits() >= 32:
		with = b.scale(args[0], b.Cast(ir.TruncSSat, ir.I32, b.Cast(ir.SExt, ir.I64, args[1])))
	case (op == ir.SIToFP || op == ir.UIToFP) && b.Type(args[0]) == ir.I64 && in.Type.Bits() >= 32:
		with = b.longToFloat(op, in.Type, args[0])
	case (op == ir.FPToSI || op == ir.FPToUI) && in.Type == ir.I64 && b.Type(args[0]).Bits() >= 32:
		with = b.floatToLong(op, args[0])
	}
	if with == ir.None {
		return rules.Lower(builder, v)
	}
	return with
}

// expander builds the sequences for what has no instruction.
type expander struct{ *ir.Builder }

func (b expander) halves(x ir.Value) (low, high ir.Value) {
	switch {
	case b.Op(x) == ir.Pair:
		return b.Args2(x)
	case b.Op(x) == ir.ZExt:
		return b.Cast(ir.ZExt, ir.I32, b.Arg(x, 0)), b.Zero(ir.I32)
	case analysis.KnownBits(b.Func, x).ActiveBits() <= 32:
		return b.Cast(ir.Trunc, ir.I32, x), b.Zero(ir.I32)
	}
	return b.Cast(ir.Trunc, ir.I32, x), b.Cast(ir.Trunc, ir.I32, b.ApplyInt(ir.LShr, x, 32))
}

func (b expander) join(low, high ir.Value) ir.Value {
	if b.IsZero(high) {
		return b.Cast(ir.ZExt, ir.I64, low)
	}
	return b.Make(ir.Pair, ir.I64, low, high)
}

func (b expander) lowerInteger(v ir.Value) ir.Value {
	op, t, args := b.Op(v), b.Type(v), b.Args(v)
	x, y := args[0], args[len(args)-1]
	n, constant := b.Uint(y)
	switch {
	case op == ir.Mul && b.Op(x) == ir.Const && !constant:
		return b.Apply(ir.Mul, y, x)
	case op == ir.Mul && constant && ir.IsPow2(n):
		return b.ApplyInt(ir.Shl, x, int64(ir.Log2(n)))
	case t.Bits() < 32:
		return ir.None
	case op.IsDivision():
		return b.divide(op, x, y)
	case op == ir.Abs && t == ir.I32:
		return b.Apply(ir.SMax, x, b.Neg(x))
	case op == ir.FShl && t == ir.I32 && constant && n%32 != 0:
		return b.Apply(ir.FShr, x, args[1], b.Const(t, 32-n%32))
	case t == ir.I64:
		return b.inHalves(op, x, y)
	}
	return ir.None
}

func (b expander) inHalves(op ir.Op, x, y ir.Value) ir.Value {
	xLow, xHigh := b.halves(x)
	yLow, yHigh := b.halves(y)
	switch op {
	case ir.And, ir.Or, ir.Xor:
		return b.join(b.Apply(op, xLow, yLow), b.Apply(op, xHigh, yHigh))
	case ir.Mul:
		if analysis.SignBits(b.Func, x) > 32 && analysis.SignBits(b.Func, y) > 32 {
			return b.join(b.Apply(ir.Mul, xLow, yLow), b.Apply(ir.SMulHi, xLow, yLow))
		}
		cross := b.Apply(ir.Add, b.Apply(ir.Mul, xLow, yHigh), b.Apply(ir.Mul, xHigh, yLow))
		return b.join(b.Apply(ir.Mul, xLow, yLow), b.Apply(ir.Add, b.Apply(ir.UMulHi, xLow, yLow), cross))
	case ir.BSwap, ir.BitReverse:
		return b.join(b.Apply(op, xHigh), b.Apply(op, xLow))
	case ir.CtPop:
		return b.join(b.Apply(ir.Add, b.Apply(op, xLow), b.Apply(op, xHigh)), b.Zero(ir.I32))
	case ir.Ctlz, ir.Cttz:
		if op == ir.Cttz {
			xLow, xHigh = xHigh, xLow
		}
		count := b.Select(b.CmpInt(ir.EQ, xHigh, 0), b.ApplyInt(ir.Add, b.Apply(op, xLow), 32), b.ApplyFlags(op, ir.EdgePoison, xHigh))
		return b.join(count, b.Zero(ir.I32))
	}
	return ir.None
}

// castSpace knows that the null pointer of shared and private memory has all its bits set.
func (b expander) castSpace(v ir.Value) ir.Value {
	from, to := b.At(v).Spaces()
	x, t := b.Arg(v, 0), b.Type(v)
	switch {
	case !gpu.IsSpace(from) || !gpu.IsSpace(to) || from != gpu.Generic && to != gpu.Generic && (t == ir.I32 || b.Type(x) == ir.I32):
		ir.Refuse(b.Pos, "a cast from the address space %d to %d is not supported on AMDGCN", from, to)
	case t == b.Type(x):
		return x
	case t == ir.I32:
		return b.Select(b.CmpInt(ir.EQ, x, 0), b.Int(t, -1), b.Cast(ir.Trunc, t, x))
	case b.Op(x) == ir.Alloca:
		return b.join(x, apertureOf(b.Builder, from))
	}
	return b.Select(b.CmpInt(ir.EQ, x, -1), b.Zero(t), b.join(x, apertureOf(b.Builder, from)))
}
