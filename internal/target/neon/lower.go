package neon

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

type lowering struct {
	*ir.Builder
	Unit
}

func (l lowering) machine(op Op, t ir.Type, imm int, args ...ir.Value) ir.Value {
	return l.Emit(ir.Inst{Op: ir.Machine, Type: t, Sub: uint8(imm), Aux: uint64(op)}, args...)
}

// view returns the low bytes of x as a vector of type t. Those that x lacks are unknown.
func (l lowering) view(t ir.Type, x ir.Value) ir.Value {
	switch {
	case t.Bits() == l.Type(x).Bits():
		return l.Bitcast(t, x)
	case OpOf(l.Func, x) == View:
		return l.view(t, l.Arg(x, 0))
	}
	return l.machine(View, t, 0, x)
}

// as returns the register of x as lanes of some bytes.
func (l lowering) as(lane int, x ir.Value) ir.Value {
	return l.view(ir.Vector(max(8, l.Type(x).Bytes(), 2*lane)/lane, ir.Int(8*lane)), x)
}

// Lower rewrites an operation on fixed vectors that has no instruction, or returns None.
func (u Unit) Lower(b *ir.Builder, v ir.Value) ir.Value {
	l, in, args := lowering{b, u}, *b.At(v), b.Args(v)
	if len(args) == 0 {
		return ir.None
	}
	if in.Op == ir.Lookup {
		return l.lookup(args[0], args[1])
	}
	if in.Op.IsCast() && in.Op != ir.Bitcast && in.Type.IsVector() && max(in.Type.ElemBits(), b.Type(args[0]).ElemBits()) <= 64 {
		return l.cast(v)
	}
	for _, arg := range args {
		if t := b.Type(arg); t.IsVector() && !Holds(t) {
			return ir.None
		}
	}
	switch t := in.Type; {
	case in.Op == ir.Reduce:
		return l.reduce(v)
	case in.Op == ir.SignMask:
		return l.signMask(t, args[0])
	case !Holds(t):
	case in.Op == ir.Shuffle:
		return l.shuffle(v)
	case in.Op == ir.ICmp || in.Op == ir.FCmp:
		return l.compare(v)
	case in.Op == ir.CopySign:
		return l.machine(Bit, t, 0, args[0], args[1], l.Const(t.AsInt(), 1<<(t.ElemBits()-1)))
	case t.IsInt() && in.Op.IsLanewise():
		return l.integer(v)
	}
	return ir.None
}

// cast goes one doubling or halving at a time, on the whole vector, so that each step fills its registers.
func (l lowering) cast(v ir.Value) ir.Value {
	in, x := *l.At(v), l.Arg(v, 0)
	t, from := in.Type, l.Type(x)
	to, bits := t.ElemBits(), from.ElemBits()
	real := func(bits int) ir.Type { return t.WithElem([...]ir.Type{ir.Float, ir.Double}[bits/64]) }
	switch op := in.Op; op {
	case ir.ZExt, ir.SExt:
		if to > 2*bits {
			return l.Cast(op, t, l.Cast(op, t.WithBits(2*bits), x))
		}
	case ir.Trunc, ir.TruncSSat, ir.TruncUSat, ir.TruncSUSat:
		if op == ir.Trunc && from.Bytes() > 16 && !l.HalfRegisters && !l.isShiftedRight(x) {
			return l.Cast(op, t, l.everyOther(x, 0))
		} else if bits > 2*to && op == ir.TruncSUSat {
			return l.Cast(ir.TruncUSat, t, l.Cast(op, t.WithBits(bits/2), x))
		} else if bits > 2*to {
			return l.Like(v, t, l.Like(v, t.WithBits(bits/2), x))
		}
	case ir.SIToFP, ir.UIToFP:
		if to >= 32 && bits < to && l.Has(SCvtF, t.WithLanes(2)) {
			return l.Cast(op, t, l.Cast(op.Extension(), t.AsInt(), x))
		}
	case ir.FPToSI, ir.FPToUI, ir.FPToSISat, ir.FPToUISat:
		switch {
		case bits < 32 || to == bits || !l.Has(FCvtZS, real(max(to, bits)).WithLanes(2)):
		case to > bits:
			return l.Cast(op, t, l.Cast(ir.FPExt, real(to), x))
		case op == ir.FPToSISat:
			return l.Cast(ir.TruncSSat, t, l.Cast(op, from.AsInt(), x))
		case op == ir.FPToUISat:
			return l.Cast(ir.TruncUSat, t, l.Cast(op, from.AsInt(), x))
		case to >= 32 || from.Bytes() > 16:
			return l.Cast(ir.Trunc, t, l.Cast(op, from.AsInt(), x))
		}
	}
	return ir.None
}

// isShiftedRight reports whether the parts of x are shifts that a narrowing instruction can do.
func (l lowering) isShiftedRight(x ir.Value) bool {
	bits := l.Type(x).ElemBits()
	for l.Op(x) == ir.Concat {
		x = l.Arg(x, 0)
	}
	if l.Op(x) != ir.LShr && l.Op(x) != ir.AShr {
		return false
	}
	n, constant := l.Sint(l.Arg(x, 1))
	return constant && int(n) <= bits/2
}

// everyOther returns the low (0) or the high (1) halves of the lanes of x.
func (l lowering) everyOther(x ir.Value, half int) ir.Value {
	t := l.Type(x)
	return l.ShuffleBy(l.Regroup(ir.Int(t.ElemBits()/2), x), ir.None, t.Lanes(), func(i int) int { return 2*i + half })
}

func (l lowering) compare(v ir.Value) ir.Value {
	t, pred := l.Type(v), l.At(v).Pred()
	x, y := l.Args2(v)
	by := func(p ir.Pred) ir.Value {
		return l.Emit(ir.Inst{Op: l.Op(v), Sub: uint8(p), Type: t, Flags: l.At(v).Flags}, x, y)
	}
	switch {
	case pred == ir.NE:
		return l.Not(by(ir.EQ))
	case !pred.IsFloat():
		return l.compareWide(pred, x, y)
	case !l.Has(FCmEq, l.Type(x)):
		return ir.None
	case pred == ir.FONE:
		return l.Apply(ir.Or, by(ir.FOGT), by(ir.FOLT))
	case pred == ir.FORD && x == y:
		return by(ir.FOEQ)
	case pred == ir.FORD:
		return l.Apply(ir.Or, by(ir.FOGE), by(ir.FOLT))
	}
	return l.Not(by(pred.Not()))
}

// compareWide compares lanes of 64 bits where no instruction does. A saturating difference keeps its sign.
func (l lowering) compareWide(pred ir.Pred, x, y ir.Value) ir.Value {
	t := l.Type(x)
	switch {
	case pred == ir.EQ:
		equal := l.CmpTo(l.Type(l.as(4, x)), ir.EQ, l.as(4, x), l.as(4, y))
		return l.Bitcast(t, l.Apply(ir.And, equal, l.machine(Rev64, l.Type(equal), 0, equal)))
	case pred == ir.SGT:
		return l.ApplyInt(ir.AShr, l.Apply(ir.SSubSat, y, x), 63)
	case pred == ir.ULE:
		return l.CmpTo(t, ir.EQ, l.Apply(ir.USubSat, x, y), l.Zero(t))
	case pred == ir.SLT || pred == ir.UGE:
		return l.CmpTo(t, pred.Swapped(), y, x)
	}
	return l.Not(l.CmpTo(t, pred.Not(), x, y))
}

func (l lowering) integer(v ir.Value) ir.Value {
	op, t, args := l.Op(v), l.Type(v), l.Args(v)
	x, y, bits := args[0], args[len(args)-1], t.ElemBits()
	switch op {
	case ir.LShr:
		return l.machine(UShl, t, 0, x, l.Neg(y))
	case ir.AShr:
		return l.machine(SShl, t, 0, x, l.Neg(y))
	case ir.Mul:
		return l.multiplyWide(x, y)
	case ir.SMulHi, ir.UMulHi:
		if wide, extension := t.WithBits(2*bits), op.Extension(); bits < 64 {
			product := l.Apply(ir.Mul, l.Cast(extension, wide, x), l.Cast(extension, wide, y))
			if t.Bytes() == 16 && !l.HalfRegisters {
				return l.everyOther(product, 1)
			}
			return l.Cast(ir.Trunc, t, l.ApplyInt(ir.LShr, product, int64(bits)))
		}
	case ir.CtPop:
		counts := l.Apply(op, l.as(1, x))
		for l.Type(counts).ElemBits() < bits {
			counts = l.pairwise(UAddLP, counts)
		}
		return l.view(t, counts)
	case ir.Cttz:
		if bits <= 32 && l.Has(RBit, ir.Vector(8, ir.I8)) {
			return l.Apply(ir.Ctlz, l.Apply(ir.BitReverse, x))
		}
		return l.Apply(ir.CtPop, l.Apply(ir.And, l.Not(x), l.ApplyInt(ir.Add, x, -1)))
	case ir.BSwap:
		bytes := l.as(1, x)
		return l.view(t, l.machine(reversals[bits/8], l.Type(bytes), 0, bytes))
	case ir.BitReverse:
		if bits > 8 {
			return l.view(t, l.Apply(op, l.as(1, l.Apply(ir.BSwap, x))))
		}
	case ir.FShl, ir.FShr:
		return l.funnel(op, x, args[1], y)
	}
	return ir.None
}

// funnel relies on a shift by the whole width giving zero.
func (l lowering) funnel(op ir.Op, high, low, count ir.Value) ir.Value {
	t := l.Type(high)
	bits := int64(t.ElemBits())
	left := l.ApplyInt(ir.And, count, bits-1)
	if op == ir.FShr {
		left = l.Apply(ir.Sub, l.Int(t, bits), left)
	}
	if n, ok := l.Sint(left); ok {
		return l.Apply(ir.Add, l.ApplyInt(ir.Shl, high, n), l.ApplyInt(ir.LShr, low, bits-n))
	}
	return l.Apply(ir.Or, l.machine(UShl, t, 0, high, left), l.machine(UShl, t, 0, low, l.ApplyInt(ir.Add, left, -bits)))
}

func (l lowering) pairwise(op Op, x ir.Value) ir.Value {
	t := l.Type(x)
	return l.machine(op, t.WithBits(2*t.ElemBits()).Halved(), 0, x)
}

// multiplyWide multiplies lanes of 64 bits, if their halves will do or if that beats going lane by lane.
func (l lowering) multiplyWide(x, y ir.Value) ir.Value {
	t := l.Type(x)
	low := func(x ir.Value) ir.Value { return l.Cast(ir.Trunc, t.WithElem(ir.I32), x) }
	n, constant := l.Uint(y)
	switch rest := n & (n - 1); {
	case constant && rest == 0:
		return l.ApplyInt(ir.Shl, x, int64(ir.Log2(n)))
	case max(analysis.KnownBits(l.Func, x).ActiveBits(), analysis.KnownBits(l.Func, y).ActiveBits()) <= 32:
		return l.machine(UMull, t, 0, low(x), low(y))
	case min(analysis.SignBits(l.Func, x), analysis.SignBits(l.Func, y)) > 32:
		return l.machine(SMull, t, 0, low(x), low(y))
	case constant && ir.IsPow2(rest):
		return l.Apply(ir.Add, l.ApplyInt(ir.Shl, x, int64(ir.Log2(rest))), l.ApplyInt(ir.Shl, x, int64(ir.Log2(n&-n))))
	case l.HalfRegisters:
		words := l.as(4, y)
		cross := l.pairwise(UAddLP, l.Apply(ir.Mul, l.as(4, x), l.machine(Rev64, l.Type(words), 0, words)))
		return l.Apply(ir.Add, l.ApplyInt(ir.Shl, cross, 32), l.machine(UMull, t, 0, low(x), low(y)))
	}
	return ir.None
}

var acrossLanes = [ir.NumOps]Op{
	ir.Add: AddV, ir.SMin: SMinV, ir.UMin: UMinV, ir.SMax: SMaxV, ir.UMax: UMaxV,
	ir.Minimum: FMinV, ir.Maximum: FMaxV, ir.MinNum: FMinNmV, ir.MaxNum: FMaxNmV,
}

func (l lowering) reduce(v ir.Value) ir.Value {
	op, x := ir.Op(l.At(v).Sub), l.Arg(v, 0)
	t := l.Type(x)
	if across := acrossLanes[op]; across != None && t.Bytes() >= 8 && l.Has(across, t) {
		return l.Extract(l.machine(across, t, 0, x), 0)
	}
	if op == ir.And || op == ir.Or || op == ir.Xor {
		return l.reduceInWord(op, x)
	}
	pairs := AddP
	if op == ir.FAdd {
		pairs = FAddP
	}
	if op != ir.Add && op != ir.FAdd || !l.Has(pairs, t) {
		return ir.None
	}
	for range ir.Log2(t.Lanes()) {
		x = l.machine(pairs, t, 0, x, x)
	}
	return l.Extract(x, 0)
}

// reduceInWord does logic on the lanes of a general register.
func (l lowering) reduceInWord(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x)
	if t.Bytes() > 8 || l.HalfRegisters && t.Bytes() > 4 {
		return ir.None
	}
	word := l.Extract(l.as(max(4, t.Bytes()), x), 0)
	for bits := t.Bits() / 2; bits >= t.ElemBits(); bits /= 2 {
		word = l.Apply(op, word, l.ApplyInt(ir.LShr, word, int64(bits)))
	}
	return l.Cast(ir.Trunc, t.Elem(), word)
}

// signMask gives each lane a bit of its own, and adds them up.
func (l lowering) signMask(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	if analysis.SignBits(l.Func, x) < from.ElemBits() {
		x = l.ApplyInt(ir.AShr, x, int64(from.ElemBits()-1))
	}
	x = l.Apply(ir.And, x, l.ConstLanes(from, func(i int) uint64 { return 1 << (i % 8) }))
	if from.Lanes() == 16 {
		x = l.Regroup(ir.I16, l.ShuffleBy(x, ir.None, 16, func(i int) int { return i/2 + i%2*8 }))
	}
	return l.Resize(ir.ZExt, t, l.Reduce(ir.Add, 0, x))
}
