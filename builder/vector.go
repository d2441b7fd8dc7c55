package builder

import (
	"reflect"

	"github.com/weft/weft/internal/ir"
)

// MaxLanes is the most lanes that a vector or a mask can have.
const MaxLanes = ir.MaxLanes

// canHave reports whether f may go on to make a vector of some lanes.
func (f *Func) canHave(lanes int) bool {
	isInRange := lanes >= 1 && lanes <= MaxLanes
	return f.usable() && f.require(isInRange, "a vector has %d lanes, not 1 to %d", lanes, MaxLanes)
}

// asVector returns x if it is a vector, and else a vector of some lanes that is full of it.
func (x term) asVector(lanes int) term {
	return lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		if t := b.Type(args[0]); !t.IsVector() {
			return b.Splat(ir.Vector(lanes, t), args[0])
		}
		return args[0]
	}, x)
}

// across returns what build makes of a vector. A single value counts as a vector of one lane.
func (x term) across(build func(b *ir.Builder, vector ir.Value) ir.Value) term {
	return lanewise(func(b *ir.Builder, args []ir.Value) ir.Value { return build(b, args[0]) }, x.asVector(1))
}

func (x term) lanes() int {
	if x.f == nil || x.irType().IsAggregate() {
		return 1
	}
	return x.irType().Lanes()
}

// Splat returns the vector that has x in each of some lanes.
func Splat[T AnyNumber](x Value[T], lanes int) Value[T] {
	if !x.f.canHave(lanes) {
		return Value[T]{}
	}
	return Value[T]{x.with(func(b *ir.Builder) ir.Value { return b.Splat(ir.Vector(lanes, typeOf[T]()), x.v) })}
}

// ConstVector returns a constant with a lane for each of some numbers.
func ConstVector[T AnyNumber](f *Func, lanes ...T) Value[T] {
	if !f.canHave(len(lanes)) {
		return Value[T]{}
	}
	members := make([]ir.Value, len(lanes))
	for i, c := range lanes {
		members[i] = f.constant(reflect.ValueOf(c))
	}
	return Value[T]{f.everywhere(f.b.ConstList(ir.Vector(len(lanes), typeOf[T]()), members))}
}

// Iota returns the vector {0, 1, 2, ...} of some lanes.
func Iota[T Number](f *Func, lanes int) Value[T] {
	if !f.canHave(lanes) {
		return Value[T]{}
	}
	numbers := make([]T, lanes)
	for i := range numbers {
		numbers[i] = T(i)
	}
	return ConstVector(f, numbers...)
}

// Lanes returns how many lanes x has, which is 1 for a single value.
func (x Value[T]) Lanes() int { return x.lanes() }

// hasLane builds the check that i is the number of a lane of x, and reports whether that can be used.
func (x term) hasLane(i Value[int]) bool {
	f := owner(x, i.term)
	if !f.usable(x) || !f.single(i.term) {
		return false
	}
	if n, isConstant := f.b.Sint(i.v); isConstant {
		return f.require(n >= 0 && n < int64(x.lanes()), "a vector of %d lanes has no lane %d", x.lanes(), n)
	}
	checkIndex(unsigned(i).Lt(Const(f, uint(x.lanes()))))
	return true
}

// Lane returns lane i of x. An index out of range fails with ErrIndex, or is a mistake if it is a constant.
func (x Value[T]) Lane(i Value[int]) Value[T] {
	if !x.hasLane(i) {
		return Value[T]{}
	}
	return Value[T]{x.across(func(b *ir.Builder, v ir.Value) ir.Value {
		return b.Make(ir.ExtractLane, typeOf[T](), v, i.v)
	})}
}

// WithLane returns x with y in lane i, which is checked as by [Value.Lane].
func (x Value[T]) WithLane(i Value[int], y Value[T]) Value[T] {
	if !x.hasLane(i) || !x.f.single(y.term) {
		return Value[T]{}
	}
	return Value[T]{x.across(func(b *ir.Builder, v ir.Value) ir.Value { return b.Apply(ir.InsertLane, v, y.v, i.v) })}
}

// Shuffle returns a vector with a lane for each of some numbers, which is the lane of x that has that number.
func (x Value[T]) Shuffle(lanes ...int) Value[T] {
	if !x.f.canHave(len(lanes)) {
		return Value[T]{}
	}
	for _, lane := range lanes {
		x.hasLane(Const(x.f, lane))
	}
	return Value[T]{x.across(func(b *ir.Builder, v ir.Value) ir.Value {
		return b.ShuffleBy(v, ir.None, len(lanes), func(i int) int { return lanes[i] })
	})}
}

// Concat returns the lanes of x, followed by those of y.
func (x Value[T]) Concat(y Value[T]) Value[T] {
	f, low, high := owner(x.term, y.term), x.Lanes(), y.Lanes()
	if !f.usable(x.term, y.term) || !f.canHave(low+high) {
		return Value[T]{}
	}
	// A shuffle takes two vectors of one length.
	longer := max(low, high)
	lengthen := func(b *ir.Builder, v ir.Value) ir.Value {
		return b.ShuffleBy(v, ir.None, longer, func(i int) int { return i % b.Type(v).Lanes() })
	}
	pick := func(i int) int {
		if i < low {
			return i
		}
		return longer + i - low
	}
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.ShuffleBy(args[0], args[1], low+high, pick)
	}, x.across(lengthen), y.across(lengthen))}
}

// Compress returns the lanes of x in which a mask is set, in their order, followed by zeros.
func (x Value[T]) Compress(keep Bool) Value[T] {
	return Value[T]{lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		return b.Apply(ir.Compress, args[0], args[1], b.Zero(b.Type(args[0])))
	}, x.asVector(keep.lanes()), keep.term)}
}

func (x Value[T]) reduce(signed, unsigned, float ir.Op) Value[T] {
	op, flags := bySign[T](signed, unsigned), ir.Flags(0)
	if typeOf[T]().IsFloat() {
		op, flags = float, ir.Reassoc
	}
	return Value[T]{x.across(func(b *ir.Builder, v ir.Value) ir.Value { return b.Reduce(op, flags, v) })}
}

// ReduceAdd returns the sum of the lanes of x. Floats are added in any order.
func (x Value[T]) ReduceAdd() Value[T] { return x.reduce(ir.Add, ir.Add, ir.FAdd) }

// ReduceMin returns the least lane of x, as min would.
func (x Value[T]) ReduceMin() Value[T] { return x.reduce(ir.SMin, ir.UMin, ir.Minimum) }

// ReduceMax returns the greatest lane of x, as max would.
func (x Value[T]) ReduceMax() Value[T] { return x.reduce(ir.SMax, ir.UMax, ir.Maximum) }

// ReduceAnd returns the bits that are set in every lane of x.
func ReduceAnd[T AnyInteger](x Value[T]) Value[T] { return x.reduce(ir.And, ir.And, ir.Invalid) }

// ReduceOr returns the bits that are set in any lane of x.
func ReduceOr[T AnyInteger](x Value[T]) Value[T] { return x.reduce(ir.Or, ir.Or, ir.Invalid) }

// ReduceXor returns the bits that are set in an odd number of the lanes of x.
func ReduceXor[T AnyInteger](x Value[T]) Value[T] { return x.reduce(ir.Xor, ir.Xor, ir.Invalid) }
