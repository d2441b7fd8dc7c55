package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// lowering rewrites a vector instruction.
type lowering struct {
	*ir.Builder
	t *Target
}

// viewOp is the Machine operation that takes a register for one of another type, which may be wider.
const viewOp = mach.Copy

// machine makes the operation that is one row. Its vector length is that of its widest type. An operand
// beyond those of the row's layout is a mask that zeroes.
func (l lowering) machine(op mach.Opcode, t ir.Type, imm int, args ...ir.Value) ir.Value {
	return l.Emit(ir.Inst{Op: ir.Machine, Type: t, Sub: uint8(imm), Aux: uint64(op)}, args...)
}

// row is machine for a result of the type of the first operand.
func (l lowering) row(op mach.Opcode, args ...ir.Value) ir.Value {
	return l.machine(op, l.Type(args[0]), 0, args...)
}

// view returns the low bytes of x as a value of type t. Those that x lacks are unknown.
func (l lowering) view(t ir.Type, x ir.Value) ir.Value {
	switch from := l.Type(x); {
	case t.Bits() == from.Bits():
		return l.Bitcast(t, x)
	case l.Op(x) == ir.Machine && mach.Opcode(l.At(x).Aux) == viewOp:
		return l.view(t, l.Arg(x, 0))
	case t.Bits() < from.Bits() && from.IsVector() && t.Bits() >= 2*from.ElemBits():
		return l.Bitcast(t, l.Subvector(x, 0, t.Bits()/from.ElemBits()))
	}
	return l.machine(viewOp, t, 0, x)
}

// as returns the register of x as lanes of another type. A short vector grows to hold at least two of them.
func (l lowering) as(elem ir.Type, x ir.Value) ir.Value {
	t := ir.Vector(max(2, l.Type(x).Bits()/elem.Bits()), elem)
	if l.Op(x) == ir.Const && t.Bits() > l.Type(x).Bits() {
		x = l.Retype(x, l.Type(x).WithLanes(t.Bits()/l.Type(x).ElemBits()))
	}
	return l.view(t, x)
}

func (l lowering) offers(op mach.Opcode, t ir.Type) bool { return l.t.offers(op, max(16, t.Bytes())) }

// integerBytes returns the size of the widest vector that integer instructions take.
func (t *Target) integerBytes() int {
	if t.has(avx2) {
		return t.vectorBytes
	}
	return 16
}

func (l lowering) lower(v ir.Value) ir.Value {
	in := *l.At(v)
	size := vectorSize(l.Func, v)
	if with := l.lowerAnyWidth(v); with != ir.None || size > l.t.vectorBytes || !l.holdsAll(v) {
		return with
	}
	switch op := in.Op; op {
	case ir.Shuffle:
		return l.lowerShuffle(v)
	case ir.ExtractLane, ir.InsertLane, ir.SignMask:
		return l.lowerLanes(v)
	case ir.MaskedLoad, ir.MaskedStore, ir.ExpandLoad, ir.CompressStore, ir.Gather, ir.Scatter:
		return l.lowerAccess(v)
	case ir.Select:
		return l.lowerSelect(v)
	case ir.FCmp:
		return l.compareFloats(in.Type, in.Pred(), l.Arg(v, 0), l.Arg(v, 1))
	case ir.FNeg, ir.FAbs, ir.CopySign, ir.Math:
		return l.lowerFloat(v)
	case ir.FPToUI:
		return l.floatToUnsigned(in.Type, l.Arg(v, 0))
	case ir.Reduce:
		return l.lowerReduce(v)
	case ir.LaneMask:
		return l.lowerLaneMask(v)
	case ir.Machine:
		return l.InHalves(v)
	}
	switch {
	case !in.Op.IsLanewise() || !in.Type.IsInt() || len(l.Args(v)) == 0 || !l.Type(l.Arg(v, 0)).IsInt() || l.Type(l.Arg(v, 0)).IsBool() || in.Type.IsBool():
		return ir.None
	case size > l.t.integerBytes() && !in.Op.IsDivision():
		return l.InHalves(v)
	}
	return l.lowerInteger(v)
}

func (l lowering) holdsAll(v ir.Value) bool {
	for _, arg := range l.Args(v) {
		if !l.t.Holds(l.Type(arg)) {
			return false
		}
	}
	return l.Type(v) == ir.Void || l.t.Holds(l.Type(v))
}

// lowerAnyWidth has the rules that do better on a whole wide vector than on its halves.
func (l lowering) lowerAnyWidth(v ir.Value) ir.Value {
	t := l.Type(v)
	if len(l.Args(v)) == 0 {
		return ir.None
	}
	x := l.Arg(v, 0)
	if from := l.Type(x); !t.IsVector() || t.IsBool() || from.IsBool() || max(t.ElemBits(), from.ElemBits()) > 64 {
		return ir.None
	}
	switch op := l.Op(v); op {
	case ir.Trunc, ir.TruncSSat, ir.TruncSUSat:
		return l.narrow(v)
	case ir.ZExt, ir.SExt:
		return l.extend(op, t, x)
	}
	return ir.None
}

// hasBetterLowering reports whether Lower beats the one instruction that v is.
func (t *Target) hasBetterLowering(f *ir.Func, v ir.Value) bool {
	switch f.Op(v) {
	case ir.Mul:
		return t.cheapFactor(f, v).ok || t.narrowProduct(f, v) != 0
	case ir.Shl, ir.LShr, ir.AShr:
		return f.Op(f.Arg(v, 1)) == ir.Splat && !t.has(avx2)
	case ir.ZExt:
		return isHighHalf(f, f.Arg(v, 0)) && f.Type(v).Bytes() == 16
	case ir.Trunc:
		return f.Type(f.Arg(v, 0)).Bytes() <= 16 // one shuffle, where vpmov takes two micro-ops
	}
	return false
}

// negatedFloat returns x if v is its lowered negation, and else None.
func negatedFloat(f *ir.Func, v ir.Value) ir.Value {
	t := f.Type(v)
	if in := f.At(v); in.Op == ir.Machine && mach.Opcode(in.Aux) == XORP.packed(t) && f.IsUint(f.Arg(v, 1), 1<<(t.ElemBits()-1)) && f.Type(f.Arg(v, 0)) == t {
		return f.Arg(v, 0)
	}
	return ir.None
}

func (l lowering) lowerFloat(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	if !isReal(l.Type(x)) {
		return ir.None
	}
	whole := ir.Vector(max(128, t.Bits())/t.ElemBits(), t.Elem())
	sign := uint64(1) << (t.ElemBits() - 1)
	switch op {
	case ir.FNeg:
		return l.row(XORP.packed(t), x, l.Const(whole, sign))
	case ir.FAbs:
		return l.row(ANDP.packed(t), x, l.Const(whole, sign-1))
	case ir.CopySign:
		if t.IsVector() {
			return ir.None
		}
		if n, ok := l.Uint(x); ok {
			return l.row(ORP.packed(t), l.row(ANDP.packed(t), l.Arg(v, 1), l.Const(whole, sign)), l.Const(whole, n&^sign))
		}
		return l.view(t, l.Apply(op, l.view(whole, x), l.view(whole, l.Arg(v, 1))))
	}
	if ir.MathFunc(l.At(v).Sub) == ir.LRint && (t == ir.I32 || t == ir.I64) {
		return l.machine(RINTF2S.of(l.Type(x), t), t, 0, x)
	}
	return ir.None
}

func (l lowering) lowerReduce(v ir.Value) ir.Value {
	op, x, t := ir.Op(l.At(v).Sub), l.Arg(v, 0), l.Type(v)
	size := l.Type(x).Bytes()
	switch {
	case op == ir.Add && t == ir.I8 && (size == 8 || size == 16):
		sums := l.machine(PSADBW, ir.Vector(2, ir.I64), 0, x, l.Zero(ir.Vector(16, ir.I8)))
		if size == 8 {
			return l.Cast(ir.Trunc, t, l.Extract(sums, 0))
		}
		return l.Cast(ir.Trunc, t, l.Reduce(op, 0, sums))
	case op.IsIntMinMax() && (t == ir.I8 || t == ir.I16) && size == 16 && l.t.has(sse41):
		// Flipping these bits turns the order into that of the unsigned minimum.
		sign := int64(1) << (t.Bits() - 1)
		flip := [...]int64{ir.SMin: sign, ir.SMax: sign - 1, ir.UMin: 0, ir.UMax: -1}[op]
		if x = l.ApplyInt(ir.Xor, x, flip); t == ir.I8 {
			x = l.Apply(ir.UMin, x, l.as(t, l.ApplyInt(ir.LShr, l.as(ir.I16, x), 8)))
		}
		return l.ApplyInt(ir.Xor, l.Extract(l.row(PHMINPOSUW, x), 0), flip)
	}
	return ir.None
}

// lowerLaneMask makes the mask in a general register, by bzhi.
func (l lowering) lowerLaneMask(v ir.Value) ir.Value {
	t := l.Type(v)
	if !l.t.has(avx512|bmi2) || l.Type(l.Arg(v, 0)).Bits() < 32 {
		return ir.None
	}
	count := l.ApplyInt(ir.UMin, l.Apply(ir.USubSat, l.Arg(v, 1), l.Arg(v, 0)), int64(t.Lanes()))
	bits := l.machine(BZHI, ir.I64, 0, l.Int(ir.I64, -1), count)
	return l.Bitcast(t, l.Cast(ir.Trunc, ir.Int(t.Lanes()), bits))
}
