package interp

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

func (m *Machine) shuffle(t ir.Type, mask []int32, args []Value) Value {
	both := slices.Concat(args[0].Lanes, args[1].Lanes)
	return m.build(t, func(i int) Lane {
		if mask[i] < 0 {
			return m.garbage(t.ElemBits())
		}
		return both[mask[i]]
	})
}

// acrossLanes executes the operations that move lanes, and hands on those that compute with them.
func (m *Machine) acrossLanes(in *ir.Inst, args []Value) Value {
	t, n := in.Type, m.lanes(in.Type)
	var x []Lane
	if len(args) > 0 {
		x = args[0].Lanes
	}
	switch in.Op {
	case ir.ExtractLane, ir.InsertLane:
		return m.atLane(in, args)
	case ir.Splat:
		return m.build(t, func(int) Lane { return x[0] })
	case ir.Concat:
		return Value{Type: t, Lanes: slices.Concat(x, args[1].Lanes)}
	case ir.Subvector:
		first := m.firstLane(in, t)
		if first+n > len(x) {
			return m.fill(t, m.poison)
		}
		return Value{Type: t, Lanes: x[first : first+n]}
	case ir.InsertSubvector:
		first, lanes := m.firstLane(in, args[1].Type), slices.Clone(x)
		if first+len(args[1].Lanes) > n {
			return m.fill(t, m.poison)
		}
		copy(lanes[first:], args[1].Lanes)
		return Value{Type: t, Lanes: lanes}
	case ir.Reverse:
		return m.build(t, func(i int) Lane { return x[n-1-i] })
	case ir.Splice:
		first := int(int64(in.Aux))
		if first < 0 {
			first += n
		}
		if first < 0 || first > n {
			return m.fill(t, m.poison)
		}
		return Value{Type: t, Lanes: slices.Concat(x[first:], args[1].Lanes[:first])}
	case ir.Interleave:
		return m.build(t, func(i int) Lane { return args[i%len(args)].Lanes[i/len(args)] })
	case ir.Deinterleave:
		return m.build(t, func(i int) Lane { return x[int(in.Sub)+i*int(in.Aux)] })
	case ir.Lookup:
		return m.build(t, func(i int) Lane { return m.entry(x, args[1].Lanes[i], t.ElemBits()) })
	case ir.Compress:
		var kept []Lane
		for i, l := range x {
			if m.isSet(args[1], i) {
				kept = append(kept, l)
			}
		}
		return Value{Type: t, Lanes: append(kept, args[2].Lanes[len(kept):]...)}
	}
	return m.combineLanes(in, args)
}

// entry returns the lane of a table that an index picks.
func (m *Machine) entry(table []Lane, index Lane, bits int) Lane {
	isUnknown := index.Unknown != nil && index.Unknown.Sign() != 0
	switch {
	case index.Poison:
		return m.poison(bits)
	case isUnknown || index.Bits.Cmp(big.NewInt(int64(len(table)))) >= 0:
		return m.garbage(bits)
	}
	return table[index.Bits.Int64()]
}

// firstLane returns where a part of type t starts in the vector that in extracts it from or inserts it into.
func (m *Machine) firstLane(in *ir.Inst, t ir.Type) int {
	if t.IsScalable() {
		return int(in.Aux) * m.opts.VScale
	}
	return int(in.Aux)
}

func (m *Machine) atLane(in *ir.Inst, args []Value) Value {
	x, index := args[0].Lanes, args[len(args)-1].Lanes[0]
	if index.Poison || index.Bits.Cmp(big.NewInt(int64(len(x)))) >= 0 {
		return m.fill(in.Type, m.poison)
	}
	i := m.decide(index, "a lane number").Int64()
	if in.Op == ir.ExtractLane {
		return scalar(in.Type, x[i])
	}
	x = slices.Clone(x)
	x[i] = args[1].Lanes[0]
	return Value{Type: in.Type, Lanes: x}
}

func (m *Machine) combineLanes(in *ir.Inst, args []Value) Value {
	t, bits := in.Type, in.Type.ElemBits()
	switch in.Op {
	case ir.Reduce:
		return m.reduce(in, args[0].Lanes[0], args[0].Lanes[1:])
	case ir.ReduceOrdered:
		return m.reduce(in, args[0].Lanes[0], args[1].Lanes)
	case ir.PartialAdd:
		sum, add := args[0], ir.Add
		if t.IsFloat() {
			add = ir.FAdd
		}
		for part := range slices.Chunk(args[1].Lanes, len(sum.Lanes)) {
			sum = m.apply(add, t, sum, Value{Type: t, Lanes: part})
		}
		return sum
	case ir.LaneMask:
		wide := ir.Int(max(args[0].Type.ElemBits(), 32) + 1)
		left := m.apply(ir.USubSat, wide, m.apply(ir.ZExt, wide, args[1]), m.apply(ir.ZExt, wide, args[0]))
		return m.build(t, func(i int) Lane {
			return m.apply(ir.SExt, t.Elem(), m.compare(ir.ULT, Of(wide, uint64(i)), left)).Lanes[0]
		})
	case ir.FirstSet, ir.CountSet:
		return m.scanMask(in, args[0])
	case ir.StepVector:
		return m.build(t, func(i int) Lane { return Lane{Bits: wrap(number(uint64(i)), bits)} })
	}
	return Of(t, uint64(m.opts.VScale))
}

func (m *Machine) reduce(in *ir.Inst, first Lane, rest []Lane) Value {
	step := ir.Inst{Op: ir.Op(in.Sub), Type: in.Type, Flags: in.Flags & ir.FastMath}
	sum := scalar(in.Type, first)
	for _, l := range rest {
		sum = m.Apply(&step, sum, scalar(in.Type, l))
	}
	return sum
}

func (m *Machine) scanMask(in *ir.Inst, mask Value) Value {
	t, elem := in.Type, mask.Type.Elem()
	count, first := Of(t, 0), Of(t, uint64(len(mask.Lanes)))
	if in.Has(ir.EdgePoison) {
		first = m.fill(t, m.poison)
	}
	for i, l := range slices.Backward(mask.Lanes) {
		set := m.compare(ir.NE, scalar(elem, l), Of(elem, 0))
		count = m.apply(ir.Add, t, count, m.apply(ir.ZExt, t, set))
		first = m.apply(ir.Select, t, set, Of(t, uint64(i)), first)
	}
	if in.Op == ir.FirstSet {
		return first
	}
	return count
}
