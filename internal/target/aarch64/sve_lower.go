package aarch64

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/fixed"
	"github.com/weft/weft/internal/target/neon"
)

type scalableLowering struct {
	*ir.Builder
	t *Target
}

func (l scalableLowering) machine(op mach.Opcode, size uint8, t ir.Type, args ...ir.Value) ir.Value {
	return l.Emit(ir.Inst{Op: ir.Machine, Type: t, Sub: size, Aux: sveMachine + uint64(op)}, args...)
}

// permute moves whole containers of t, by a row for vectors or one for masks.
func (l scalableLowering) permute(onVectors, onMasks mach.Opcode, t ir.Type, args ...ir.Value) ir.Value {
	if t.IsBool() {
		onVectors = onMasks
	}
	return l.machine(onVectors, containerOf(t), t, args...)
}

// idiom finds the dot products of bytes.
func (l scalableLowering) idiom(v ir.Value) ir.Value {
	if l.Op(v) != ir.PartialAdd {
		return ir.None
	}
	sum, x := l.Args2(v)
	t := l.Type(sum)
	if t.ElemBits() != 32 || t.Lanes() < 4 || l.Type(x).Lanes() != 4*t.Lanes() {
		return ir.None
	}
	a, extension := neon.Narrowed(l.Builder, x, 8)
	b, other := l.Int(l.Type(x).WithBits(8), 1), extension
	if l.Op(x) == ir.Mul {
		a, extension = neon.Narrowed(l.Builder, l.Arg(x, 0), 8)
		b, other = neon.Narrowed(l.Builder, l.Arg(x, 1), 8)
	}
	if a == ir.None || extension != other {
		return ir.None
	}
	dot := ZUDOT
	if extension == ir.SExt {
		dot = ZSDOT
	}
	return l.machine(dot, 4, t, sum, a, b)
}

func (l scalableLowering) lower(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	if len(args) == 0 {
		return ir.None
	}
	t, x := in.Type, args[0]
	held := l.t.Holds(l.Type(x))
	switch in.Op {
	case ir.ZExt, ir.SExt:
		if held && !l.Type(x).IsBool() {
			return l.extend(in.Op, t, x)
		}
	case ir.Subvector:
		if held && t.IsScalable() {
			return l.part(x, t, int(in.Aux))
		}
	case ir.Interleave, ir.Deinterleave:
		return l.interleaving(v)
	case ir.MaskedLoad, ir.Gather, ir.Scatter, ir.CompressStore:
		return l.access(v)
	case ir.ExtractLane:
		if held && !t.IsBool() {
			upTo := l.firstLanes(l.Type(x), l.ApplyInt(ir.Add, l.Resize(ir.ZExt, ir.I64, args[1]), 1))
			return l.machine([...]mach.Opcode{LASTB, LASTBF}[bit(t.IsFloat(), 0)], containerOf(l.Type(x)), t, upTo, x)
		}
	default:
		if held && l.t.Holds(t) && t.IsScalable() {
			return l.lowerHeld(v)
		}
	}
	return ir.None
}

func (l scalableLowering) firstLanes(t ir.Type, n ir.Value) ir.Value {
	return l.Make(ir.LaneMask, t.AsBool(), l.Zero(ir.I64), n)
}

func (l scalableLowering) lowerHeld(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t, x, y := in.Type, args[0], args[len(args)-1]
	switch op := in.Op; {
	case op == ir.Concat:
		return l.permute(ZUZP1, PUZP1, t, x, y)
	case op == ir.Reverse:
		return l.permute(ZREV, PREV, t, x)
	case op == ir.FCmp && isReal(l.Type(x).Elem()) && in.Pred() == ir.FONE:
		return fixed.CompareTwice(l.Builder, v)
	case op == ir.FCmp && isReal(l.Type(x).Elem()):
		return l.Not(l.Cmp(in.Pred().Not(), x, y))
	case t.IsBool():
	case op == ir.Splice:
		n := int64(in.Aux)
		kept := l.firstLanes(t, l.Int(ir.I64, max(n, -n)))
		if n < 0 {
			return l.permute(SPLICE, 0, t, l.Make(ir.Reverse, t.AsBool(), kept), x, y)
		}
		return l.permute(SPLICE, 0, t, l.Not(kept), x, y)
	case op == ir.Compress && t.Lanes() <= 4:
		packed := l.permute(COMPACT, 0, t, args[1], x)
		if isBlank(l.Func, y) {
			return packed
		}
		return l.Select(l.firstLanes(t, l.Make(ir.CountSet, ir.I64, args[1])), packed, y)
	case op == ir.URem || op == ir.SRem:
		return fixed.Remainder(l.Builder, v)
	case op == ir.UDiv || op == ir.SDiv:
		wide, extension := t.WithBits(32), op.Extension()
		return l.Cast(ir.Trunc, t, l.Apply(op, l.Cast(extension, wide, x), l.Cast(extension, wide, y)))
	case op == ir.Cttz:
		return l.Apply(ir.Ctlz, l.Apply(ir.BitReverse, x))
	}
	return ir.None
}

var unpackRows = map[ir.Op][2]mach.Opcode{ir.ZExt: {UUNPKLO, UUNPKHI}, ir.SExt: {SUNPKLO, SUNPKHI}}

// extend fills the containers of x, and then doubles them half by half.
func (l scalableLowering) extend(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	size := containerOf(l.Type(x))
	x = l.Cast(op, t.WithBits(8*int(size)), x)
	wide := t.Halved().WithBits(16 * int(size))
	half := func(i int) ir.Value { return l.Cast(op, t.Halved(), l.machine(unpackRows[op][i], size, wide, x)) }
	return l.Concat(half(0), half(1))
}

// part unpacks halves of x until the lanes of t from first on are left.
func (l scalableLowering) part(x ir.Value, t ir.Type, first int) ir.Value {
	for from := l.Type(x); from != t; from = from.Halved() {
		rows, half := unpackRows[ir.ZExt], from.Lanes()/2
		if t.IsBool() {
			rows = [2]mach.Opcode{PUNPKLO, PUNPKHI}
		}
		x, first = l.machine(rows[first/half], containerOf(from), from.Halved(), x), first%half
	}
	return x
}

func (l scalableLowering) interleaving(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t, x, y := in.Type, args[0], args[len(args)-1]
	from := l.Type(x)
	if in.Op == ir.Interleave {
		switch {
		case len(args) != 2 || !l.t.Holds(from):
			return ir.None
		case l.t.Holds(t):
			return l.permute(ZZIP1, PZIP1, t, l.Concat(x, x), l.Concat(y, y))
		}
		return l.Concat(l.permute(ZZIP1, PZIP1, from, x, y), l.permute(ZZIP2, PZIP2, from, x, y))
	}
	onVectors, onMasks := [...]mach.Opcode{ZUZP1, ZUZP2}[in.Sub%2], [...]mach.Opcode{PUZP1, PUZP2}[in.Sub%2]
	switch {
	case in.Aux != 2 || !l.t.Holds(t):
		return ir.None
	case l.t.Holds(from):
		return l.part(l.permute(onVectors, onMasks, from, x, x), t, 0)
	}
	low, high := l.Halves(x)
	return l.permute(onVectors, onMasks, t, low, high)
}

// access gives a masked access the passthrough, the indices and the scale that the instructions have.
func (l scalableLowering) access(v ir.Value) ir.Value {
	in, t, args := *l.At(v), l.DataType(v), slices.Clone(l.Args(v))
	last, access := len(args)-1, in.Access()
	switch {
	case !l.t.Holds(t) || t.IsBool() || in.Op != ir.MaskedLoad && t.Lanes() > 4:
		return ir.None
	case in.Op == ir.CompressStore:
		packed := l.Make(ir.Compress, t, args[1], args[2], l.Undef(t))
		return l.Memory(ir.MaskedStore, ir.Void, in.Align(), access, args[0], packed, l.firstLanes(t, l.Make(ir.CountSet, ir.I64, args[2])))
	case in.Op != ir.Scatter && !isBlank(l.Func, args[last]):
		passthrough := args[last]
		args[last] = l.Undef(t)
		return l.Select(args[last-1], l.Emit(in, args...), passthrough)
	case !l.t.Holds(l.Type(args[1])):
		return ir.None
	case access.Scale == 1 || access.Scale == laneSize(t):
		args[1] = l.Cast(ir.SExt, t.WithElem(ir.Int(8*int(containerOf(t)))), args[1])
	default:
		args[1], access.Scale = l.ApplyInt(ir.Mul, l.Cast(ir.SExt, t.WithElem(ir.I64), args[1]), int64(access.Scale)), 1
	}
	in.Aux = access.Pack()
	return l.Emit(in, args...)
}
