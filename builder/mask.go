package builder

import "github.com/weft/weft/internal/ir"

// FirstLanes returns the mask of some lanes in which the first n are set. Any n will do, so it fits the tail of a loop.
func FirstLanes(n Value[int], lanes int) Bool {
	if !n.f.canHave(lanes) {
		return Bool{}
	}
	return Bool{n.with(func(b *ir.Builder) ir.Value {
		return b.Make(ir.LaneMask, ir.Vector(lanes, ir.I1), b.Zero(ir.I64), b.ApplyInt(ir.SMax, n.v, 0))
	})}
}

// MaskFromBits returns the mask of some lanes whose lane i is bit i of an integer, as in a bitmap.
func MaskFromBits[T AnyInteger](bits Value[T], lanes int) Bool {
	f, width := bits.f, typeOf[T]().Bits()
	if !f.canHave(lanes) || !f.require(lanes <= width, "a mask of %d lanes is made of %d bits", lanes, width) {
		return Bool{}
	}
	return Bool{bits.with(func(b *ir.Builder) ir.Value {
		return b.Bitcast(ir.Vector(lanes, ir.I1), b.Cast(ir.Trunc, ir.Int(lanes), bits.v))
	})}
}

// Bits returns the integer whose bit i is lane i of a mask of at most 64 lanes.
func (c Bool) Bits() Value[uint64] {
	lanes := c.lanes()
	if !c.f.usable() || !c.f.require(lanes <= 64, "a mask of %d lanes does not fit in 64 bits", lanes) {
		return Value[uint64]{}
	}
	return Value[uint64]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.Cast(ir.ZExt, ir.I64, b.Bitcast(ir.Int(lanes), args[0]))
	}, c.term)}
}

// Lanes returns how many lanes c has, which is 1 for a single condition.
func (c Bool) Lanes() int { return c.lanes() }

func (c Bool) reduce(op ir.Op) Bool {
	if !c.f.usable(c.term) || !c.irType().IsVector() {
		return c
	}
	return Bool{c.f.term(c.f.b.Reduce(op, 0, c.v))}
}

// Any returns whether some lane of c is set.
func (c Bool) Any() Bool { return c.reduce(ir.Or) }

// All returns whether every lane of c is set.
func (c Bool) All() Bool { return c.reduce(ir.And) }

// Count returns how many lanes of c are set. For a single condition that is 1 if it holds, and else 0.
func (c Bool) Count() Value[int] {
	return Value[int]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		if b.Type(args[0]).IsVector() {
			return b.Make(ir.CountSet, ir.I64, args[0])
		}
		return b.Cast(ir.ZExt, ir.I64, args[0])
	}, c.term)}
}

// First returns the number of the first lane of c that is set, or else the number of lanes.
func (c Bool) First() Value[int] {
	return Value[int]{c.across(func(b *ir.Builder, v ir.Value) ir.Value { return b.Make(ir.FirstSet, ir.I64, v) })}
}
