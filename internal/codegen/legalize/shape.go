package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// shape says how the values of a type are kept in registers. A later shape is dealt with first.
type shape uint8

// The shapes, each with the unplaced instruction that stands for a value of it.
const (
	held     shape = iota
	paired         // a wide integer: Pair(low, high)
	halved         // a wide vector: Concat(low, high)
	promoted       // odd integers, or i1 lanes without mask registers: Trunc(wider); see promote.go
	padded         // an odd number of lanes: Subvector(more lanes)
	single         // one lane: Splat(scalar)
	members        // an aggregate: Pair(members...)
)

// holds reports whether one register holds a value of type t.
func (l *Legalizer) holds(t ir.Type) bool {
	return t == l.pointer || t == ir.Void || t == ir.Tuple || !t.IsAggregate() && l.target.Holds(t)
}

// shapeOf returns the first step from a type toward held ones. It refuses a type that has none.
func (l *Legalizer) shapeOf(t ir.Type) shape {
	switch {
	case l.holds(t):
		return held
	case t.IsAggregate():
		return members
	case t.IsScalable() && l.target.Info().ScalableBits == 0:
		ir.Refuse(l.Pos, "this target has no scalable vectors such as %s", t)
	case t.IsScalable() && (t.Lanes() == 1 || !ir.IsPow2(t.Lanes()) || t.ElemBits() > 64):
		ir.Refuse(l.Pos, "the scalable type %s is not supported: it needs 2, 4, 8 or more lanes of at most 64 bits", t)
	case t.IsVector() && t.Lanes() == 1:
		return single
	case t.IsVector() && !ir.IsPow2(t.Lanes()):
		return padded
	case t.IsBool() && l.hasMasks(t):
		return halved
	case t.IsInt() && !isSized(t):
		return promoted
	case t.IsVector():
		return halved
	case !t.IsInt():
		ir.Refuse(l.Pos, "the type %s is not supported on this target", t)
	}
	return paired
}

// isSized reports whether the lanes of t have a power of two of whole bytes.
func isSized(t ir.Type) bool { return t.ElemBits() >= 8 && ir.IsPow2(t.ElemBits()) }

// hasMasks reports whether vectors of i1 like t have registers of their own. Without vectors, each lane has.
func (l *Legalizer) hasMasks(t ir.Type) bool {
	return mach.HoldsMasks(l.target, t) || !l.hasVectors()
}

func (l *Legalizer) hasVectors() bool { return l.target.Info().VectorBits != 0 }

// worstShape returns the shape whose rule takes an instruction, and the type that has it.
// Where all are held, that type is a vector if any is, since it is the one that messages should name.
func (l *Legalizer) worstShape(v ir.Value) (shape, ir.Type) {
	t := l.Type(v)
	worst := l.shapeOf(t)
	for _, arg := range l.Args(v) {
		argType := l.Type(arg)
		s := l.shapeOf(argType)
		isFirstVector := s == held && worst == held && argType.IsVector() && !t.IsVector()
		if s > worst || t == ir.Void || isFirstVector {
			worst, t = s, argType
		}
	}
	return worst, t
}

// unplaced makes an instruction that stands in no block, and that no rule sees.
func (l *Legalizer) unplaced(op ir.Op, flags ir.Flags, t ir.Type, parts ...ir.Value) ir.Value {
	return l.New(ir.Inst{Op: op, Flags: flags, Type: t, Pos: l.Pos}, parts...)
}

// selects reports whether the target has an instruction for an operation on some operands.
func (l *Legalizer) selects(op ir.Op, t ir.Type, args ...ir.Value) bool {
	return l.target.Selects(l.Func, l.unplaced(op, 0, t, args...))
}

// erased returns a member's type as lowered IR has it. Only aggregates and signatures still name pointers.
func erased(t ir.Type) ir.Type {
	if t.IsPtr() {
		return t.AsInt()
	}
	return t
}

func paddedType(t ir.Type) ir.Type { return t.WithLanes(max(2, ir.CeilPow2(t.Lanes()))) }

// promotedType returns the type in which odd integers are computed. Masks fill the usual vector register.
func promotedType(t ir.Type) ir.Type {
	if t.IsBool() && t.IsVector() {
		return t.WithBits(min(max(8*wholeRegisterBytes/t.Lanes(), 8), 64))
	}
	return t.WithBits(max(8, ir.CeilPow2(t.ElemBits())))
}

// halfOf returns the type of half of a vector's lanes, or of half of an integer's bits.
func halfOf(t ir.Type) ir.Type {
	if t.IsVector() {
		return t.Halved()
	}
	return ir.Int(t.Bits() / 2)
}

// halvesOf returns the halves of a vector or of a paired integer.
func (l *Legalizer) halvesOf(x ir.Value) (low, high ir.Value) {
	t := l.Type(x)
	half := halfOf(t)
	switch {
	case t.IsVector():
		return l.Halves(x)
	case l.Op(x) == ir.Pair:
		return l.Args2(x)
	case l.Op(x) == ir.Undef:
		return l.Undef(half), l.Undef(half)
	}
	return l.Cast(ir.Trunc, half, x), l.Cast(ir.Trunc, half, l.ApplyInt(ir.LShr, x, int64(half.Bits())))
}

// joinHalves undoes halvesOf.
func (l *Legalizer) joinHalves(low, high ir.Value) ir.Value {
	t := l.Type(low)
	if t.IsVector() {
		return l.Concat(low, high)
	}
	return l.Make(ir.Pair, ir.Int(2*t.Bits()), low, high)
}
