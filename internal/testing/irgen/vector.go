package irgen

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// mostLanes bounds the vectors that operations make of shorter ones.
const mostLanes = 128

func (g *generator) hasVectors() bool { return slices.Max(g.opts.Lanes) > 0 }

// acrossLanes emits an operation on the vector type t.
func (g *generator) acrossLanes(op ir.Op, t ir.Type) ir.Value {
	b, n := &g.b, t.Lanes()
	switch op {
	case ir.ExtractLane:
		return b.Make(op, t.Elem(), g.value(t), g.below(ir.I32, g.atRunTime(t).Lanes()))
	case ir.InsertLane:
		return b.Apply(op, g.value(t), g.value(t.Elem()), g.below(ir.I32, g.atRunTime(t).Lanes()))
	case ir.Shuffle:
		return g.shuffle(t)
	case ir.Splat:
		return b.Splat(t, g.value(t.Elem()))
	case ir.Reverse:
		return b.Apply(op, g.value(t))
	case ir.Splice:
		return b.Emit(ir.Inst{Op: op, Type: t, Aux: uint64(g.IntN(2*n) - n)}, g.values(t, 2)...)
	case ir.Compress:
		return b.Apply(op, g.value(t), g.mask(t), g.value(t))
	case ir.Lookup:
		entries := 2 << g.IntN(ir.Log2(mostLanes))
		return b.Make(op, t, g.value(t.WithLanes(entries)), g.below(t, entries))
	case ir.Reduce:
		return g.reduce(t)
	case ir.ReduceOrdered:
		return b.Emit(ir.Inst{Op: op, Sub: uint8(g.combining(t, ir.FAdd, ir.FMul)), Type: t.Elem()}, g.value(t.Elem()), g.value(t))
	case ir.LaneMask:
		counter := pick(g, ir.I32, ir.I64)
		return b.Make(op, t.AsBool(), g.below(counter, n), g.below(counter, 2*n))
	case ir.FirstSet, ir.CountSet:
		return b.Make(op, pick(g, ir.I32, ir.I64), g.mask(t))
	case ir.StepVector:
		return b.Make(op, t)
	}
	return g.regroup(op, t)
}

// regroup emits an operation between vectors of type t and one that is some times as long.
func (g *generator) regroup(op ir.Op, t ir.Type) ir.Value {
	b, times := &g.b, pick(g, 2, 2, 3, 4)
	if op == ir.Concat || times == 3 && t.IsScalable() {
		times = 2
	}
	if times*t.Lanes() > mostLanes {
		return ir.None
	}
	long, part := t.WithLanes(times*t.Lanes()), g.IntN(times)
	switch op {
	case ir.Subvector:
		return b.Subvector(g.value(long), part*t.Lanes(), t.Lanes())
	case ir.InsertSubvector:
		return b.Emit(ir.Inst{Op: op, Type: long, Aux: uint64(part * t.Lanes())}, g.value(long), g.value(t))
	case ir.Deinterleave:
		return b.Emit(ir.Inst{Op: op, Sub: uint8(part), Type: t, Aux: uint64(times)}, g.value(long))
	case ir.PartialAdd: // only the total is defined
		return b.Reduce(ir.Add, 0, b.Apply(op, g.value(t), g.value(long)))
	}
	return b.Make(op, long, g.values(t, times)...)
}

// shuffle follows one of the patterns that targets have instructions for, or none.
func (g *generator) shuffle(t ir.Type) ir.Value {
	n, lanes := t.Lanes(), t.Lanes()
	if g.oneIn(3) {
		lanes = max(1, pick(g, g.opts.Lanes...))
	}
	first, group, inGroup := g.IntN(n), min(n, pick(g, 2, 4, 8)), g.Perm(8)
	pattern := pick(g,
		func(int) int { return g.IntN(2 * n) },
		func(int) int { return g.IntN(n) },
		func(int) int { return first },
		func(i int) int { return first + i },
		func(i int) int { return i + n*g.IntN(2) },
		func(i int) int { return i/2 + i%2*n + first%2*n/2 },
		func(i int) int { return 2*i + first%2 },
		func(i int) int { return i/group*group + inGroup[i%group]%group },
	)
	return g.b.ShuffleBy(g.value(t), g.value(t), lanes, func(i int) int { return pattern(i) % (2 * n) })
}

// combining picks the operation of a reduction. Scalable vectors have no products.
func (g *generator) combining(t ir.Type, ops ...ir.Op) ir.Op {
	op := pick(g, ops...)
	if t.IsScalable() && (op == ir.Mul || op == ir.FMul) {
		return ops[0]
	}
	return op
}

func (g *generator) reduce(t ir.Type) ir.Value {
	b := &g.b
	if t.IsInt() {
		return b.Reduce(g.combining(t, ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.SMin, ir.SMax, ir.UMin, ir.UMax), 0, g.value(t))
	}
	op := g.combining(t, ir.FAdd, ir.FMul, ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum)
	switch op {
	case ir.FAdd:
		return b.Reduce(op, ir.Reassoc, b.Cast(ir.SIToFP, t, g.below(t.WithBits(32), 2)))
	case ir.FMul:
		signs := b.ApplyInt(ir.Or, b.Neg(g.below(t.WithBits(32), 2)), 1)
		return b.Reduce(op, ir.Reassoc, b.Cast(ir.SIToFP, t, signs))
	}
	return g.unsignedZero(b.Reduce(op, 0, g.settled(g.value(t))))
}
