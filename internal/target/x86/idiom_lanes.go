package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The idioms here are how clang spells the intrinsics that only move lanes.

// shuffledLanes finds the shuffles of a mask that stay in its register, and those of a single lane.
//
//	shuffle <8 x i1> k, <0, 1>                    =>   subvector k
//	shuffle <2 x i1> k, zero, <0, 1, 2, 3, 2, 3>  =>   k & 3
//	shuffle <1 x i8> x, <0, 0, 0, 0>              =>   splat x
func (l lowering) shuffledLanes(v ir.Value) ir.Value {
	t, x, mask := l.Type(v), l.Arg(v, 0), l.Mask(v)
	lanes := l.Type(x).Lanes()
	if lanes == 1 && !t.IsBool() && slices.Max(mask) == 0 {
		return l.Splat(t, l.Extract(x, 0))
	}
	if !t.IsBool() || !l.t.Holds(t) || !l.t.Holds(l.Type(x)) || t.Lanes() == lanes {
		return ir.None
	}
	for i, lane := range mask {
		isOwn, isZero := i < lanes && int(lane) == i, i >= lanes && int(lane) >= lanes && l.IsZero(l.Arg(v, 1))
		if lane >= 0 && !isOwn && !isZero {
			return ir.None
		}
	}
	if t.Lanes() < lanes {
		return l.Subvector(x, 0, t.Lanes())
	}
	return l.padMask(x, t.Lanes())
}

// aloneInVector puts a value in the first lane of zeros, which a move does by itself.
//
//	insert <0, 0, 0, 0>, x, 0   =>   movd x
func (l lowering) aloneInVector(v ir.Value) ir.Value {
	t := l.Type(v)
	rest, x, lane := l.Args3(v)
	if t.Bytes() != 16 || !l.IsZero(lane) || !l.Op(rest).IsConst() || l.Op(rest) == ir.Undef || l.Op(x).IsConst() {
		return ir.None
	}
	for i := 1; i < t.Lanes(); i++ {
		if other := l.ConstLane(rest, i); !l.IsZero(other) && l.Op(other) != ir.Undef {
			return ir.None
		}
	}
	switch {
	case isI32OrI64(t):
		return l.machine(MOVIN.of(t), t, 0, x)
	case t.Elem() == ir.Double:
		return l.machine(MOVQ, t, 0, x)
	}
	return ir.None
}

// lowHalves returns a value whose lanes have the low 32 bits of those of x, without the code that makes the high ones.
func (l lowering) lowHalves(x ir.Value) ir.Value {
	isBy := func(v ir.Value, op ir.Op, n uint64) bool { return l.Op(v) == op && l.IsUint(l.Resolve(l.Arg(v, 1)), n) }
	switch {
	case isBy(x, ir.And, 1<<32-1):
		return l.Arg(x, 0)
	case isBy(x, ir.AShr, 32) && isBy(l.Resolve(l.Arg(x, 0)), ir.Shl, 32):
		return l.Arg(l.Resolve(l.Arg(x, 0)), 0)
	}
	return x
}
