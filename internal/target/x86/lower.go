package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// lowering rewrites a vector instruction. What it builds is legalized at once, so a rule may use any operation that
// does not lead back to itself. A rule that returns None leaves the instruction to the generic ones.
type lowering struct {
	*ir.Builder
	t *Target
}

// viewOp is the Machine operation that takes a register for one of another type, which may be wider. It costs nothing.
const viewOp = mach.Copy

// isMachine reports whether an instruction is the Machine operation for an opcode.
func isMachine(in *ir.Inst, op mach.Opcode) bool {
	return in.Op == ir.Machine && mach.Opcode(in.Aux) == op
}

func isView(in *ir.Inst) bool { return isMachine(in, viewOp) }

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
	from := l.Type(x)
	isSubvector := from.IsVector() && t.Bits() < from.Bits() && t.Bits() >= 2*from.ElemBits()
	switch {
	case t.Bits() == from.Bits():
		return l.Bitcast(t, x)
	case isView(l.At(x)):
		return l.view(t, l.Arg(x, 0))
	case isSubvector: // which other rules can look through
		return l.Bitcast(t, l.Subvector(x, 0, t.Bits()/from.ElemBits()))
	}
	return l.machine(viewOp, t, 0, x)
}

// as returns the register of x as lanes of another type. A short vector grows to hold at least two of them.
func (l lowering) as(elem ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	t := ir.Vector(max(2, from.Bits()/elem.Bits()), elem)
	if l.Op(x) == ir.Const && t.Bits() > from.Bits() {
		x = l.Retype(x, from.WithLanes(t.Bits()/from.ElemBits())) // so that it stays a constant
	}
	return l.view(t, x)
}

// offers reports whether the target has an instruction for registers that hold type t.
func (l lowering) offers(op mach.Opcode, t ir.Type) bool { return l.t.offers(op, max(16, t.Bytes())) }

// integerBytes returns the size of the widest vector that integer instructions take.
func (t *Target) integerBytes() int {
	if t.has(avx2) {
		return t.vectorBytes
	}
	return 16
}

// either chooses between two values, both of which are computed.
func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func (l lowering) lower(v ir.Value) ir.Value {
	in, size := *l.At(v), vectorSize(l.Func, v)
	if with := l.lowerAnyWidth(v); with != ir.None {
		return with
	}
	if size > l.t.vectorBytes || !l.holdsAll(v) {
		return ir.None // the legalizer splits it first
	}
	switch in.Op {
	case ir.Shuffle:
		return l.lowerShuffle(v)
	case ir.ExtractLane, ir.InsertLane:
		return l.lowerLane(v)
	case ir.SignMask:
		return l.signMask(in.Type, l.Arg(v, 0))
	case ir.MaskedLoad, ir.MaskedStore:
		return l.lowerMasked(v)
	case ir.ExpandLoad, ir.CompressStore:
		return l.lowerPacked(v)
	case ir.Gather, ir.Scatter:
		return l.lowerIndexed(v)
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
	case !l.isIntegerArithmetic(v):
		return ir.None
	case size > l.t.integerBytes() && !in.Op.IsDivision():
		return l.InHalves(v)
	}
	return l.lowerInteger(v)
}

// isIntegerArithmetic reports whether v computes integers from integers lane by lane, with no mask registers.
func (l lowering) isIntegerArithmetic(v ir.Value) bool {
	isInteger := func(t ir.Type) bool { return t.IsInt() && !t.IsBool() }
	return l.Op(v).IsLanewise() && len(l.Args(v)) > 0 && isInteger(l.Type(v)) && isInteger(l.Type(l.Arg(v, 0)))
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
	if len(l.Args(v)) == 0 {
		return ir.None
	}
	t, x := l.Type(v), l.Arg(v, 0)
	hasOrdinaryLanes := func(t ir.Type) bool { return !t.IsBool() && t.ElemBits() <= 64 }
	if !t.IsVector() || !hasOrdinaryLanes(t) || !hasOrdinaryLanes(l.Type(x)) {
		return ir.None
	}
	switch op := l.Op(v); op {
	case ir.Lookup:
		return l.lowerLookup(x, l.Arg(v, 1))
	case ir.Trunc:
		return l.truncate(v)
	case ir.TruncSSat, ir.TruncSUSat:
		return l.truncateSaturating(v)
	case ir.ZExt, ir.SExt:
		return l.extend(op, t, x)
	}
	return ir.None
}

// hasBetterLowering reports whether Lower beats the one instruction that v is.
func (t *Target) hasBetterLowering(f *ir.Func, v ir.Value) bool {
	switch f.Op(v) {
	case ir.Mul:
		_, byShifts := t.asShifts(f, v)
		return byShifts || t.narrowProduct(f, v) != 0
	case ir.Shl, ir.LShr, ir.AShr:
		return f.Op(f.Arg(v, 1)) == ir.Splat && !t.has(avx2)
	case ir.ZExt:
		return isHighHalf(f, f.Arg(v, 0)) && f.Type(v).Bytes() == 16 // punpckh needs no shuffle before it
	case ir.Trunc:
		return f.Type(f.Arg(v, 0)).Bytes() <= 16 // one shuffle, where vpmov takes two micro-ops
	}
	return false
}
