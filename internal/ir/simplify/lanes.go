package simplify

import "github.com/weft/weft/internal/ir"

// foldConstantVectors computes an operation across the lanes of fixed vectors, whose operands are all numbers.
func foldConstantVectors(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	in := *f.At(v) // a copy, as making a constant may move the function's instructions
	switch in.Op {
	case ir.StepVector:
		return f.ConstLanes(in.Type, func(i int) uint64 { return uint64(i) })
	case ir.LaneMask:
		return foldLaneMask(f, in.Type, args[0], args[1])
	case ir.Reduce, ir.ReduceOrdered:
		return foldReduction(f, &in, args)
	case ir.FirstSet, ir.CountSet:
		return foldMaskCount(f, &in, args[0])
	case ir.InsertLane:
		if at, ok := f.Uint(args[2]); ok {
			return byLane(f, in.Type, func(i int) ir.Value {
				if uint64(i) == at {
					return ofType(f, args[1], in.Type.Elem())
				}
				return f.ConstLane(args[0], i)
			})
		}
	case ir.Shuffle, ir.Concat, ir.Subvector, ir.InsertSubvector, ir.Reverse, ir.Splice, ir.Interleave, ir.Deinterleave:
		return byLane(f, in.Type, func(i int) ir.Value {
			if from, lane := laneOrigin(f, v, i); lane >= 0 {
				return f.ConstLane(from, lane)
			}
			return f.Undef(in.Type.Elem())
		})
	}
	return ir.None
}

// foldLaneMask returns the mask whose lane i is set if base+i < limit.
func foldLaneMask(f *ir.Func, t ir.Type, base, limit ir.Value) ir.Value {
	first, hasFirst := f.Uint(base)
	end, hasEnd := f.Uint(limit)
	if !hasFirst || !hasEnd {
		return ir.None
	}
	set := end - min(first, end)
	return byLane(f, t, func(i int) ir.Value { return truth(f, t.Elem(), uint64(i) < set) })
}

// foldReduction combines the lanes in order, which an unordered reduction allows too.
func foldReduction(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	step, vector := ir.Inst{Op: ir.Op(in.Sub), Type: in.Type}, args[len(args)-1]
	sum, next := args[0], 0
	if in.Op == ir.Reduce { // it has no start value
		sum, next = f.ConstLane(vector, 0), 1
	}
	for ; next < f.Type(vector).Lanes() && sum != ir.None; next++ {
		pair := []ir.Value{sum, f.ConstLane(vector, next)}
		if !allNumbers(f, pair) || f.Type(pair[1]) != in.Type {
			return ir.None
		}
		sum = foldUniform(f, &step, pair)
	}
	return ofType(f, sum, in.Type)
}

// foldMaskCount computes a FirstSet or a CountSet. An undefined lane counts as clear.
func foldMaskCount(f *ir.Func, in *ir.Inst, mask ir.Value) ir.Value {
	lanes, count := f.Type(mask).Lanes(), 0
	for i := range lanes {
		if !f.IsOnes(f.ConstLane(mask, i)) {
			continue
		}
		if in.Op == ir.FirstSet {
			return f.Int(in.Type, int64(i))
		}
		count++
	}
	if in.Op == ir.FirstSet {
		return f.Int(in.Type, int64(lanes))
	}
	return f.Int(in.Type, int64(count))
}

// laneOrigin returns the operand and its lane that a permutation of fixed vectors puts in lane i. The lane is
// negative if it is undefined, and the operand None if v is no such permutation.
func laneOrigin(f *ir.Func, v ir.Value, i int) (from ir.Value, lane int) {
	in, args := f.At(v), f.Args(v)
	if len(args) == 0 || f.Type(args[0]).IsScalable() {
		return ir.None, 0
	}
	// Most cases find a lane of the first operand followed by the last.
	n := f.Type(args[0]).Lanes()
	switch in.Op {
	case ir.Shuffle:
		lane = int(f.Mask(v)[i])
	case ir.Concat:
		lane = i
	case ir.Subvector:
		lane = int(in.Aux) + i
	case ir.InsertSubvector:
		if inPart := i - int(in.Aux); inPart >= 0 && inPart < f.Type(args[1]).Lanes() {
			return f.Resolve(args[1]), inPart
		}
		lane = i
	case ir.Reverse:
		lane = n - 1 - i
	case ir.Splice:
		start := int(in.Aux)
		if start < 0 {
			start += n
		}
		lane = start + i
	case ir.Interleave:
		return f.Resolve(args[i%len(args)]), i / len(args)
	case ir.Deinterleave:
		lane = int(in.Sub) + i*int(in.Aux)
	default:
		return ir.None, 0
	}
	if lane >= n {
		return f.Resolve(args[len(args)-1]), lane - n
	}
	return f.Resolve(args[0]), lane
}

// laneValue returns the scalar that is in a lane of x, if it exists already. It looks through insertions and
// permutations.
func laneValue(f *ir.Func, x ir.Value, lane int) ir.Value {
	for n := 0; n < maxChain && x != ir.None; n++ {
		switch t := f.Type(x); {
		case lane < 0 || lane >= t.Lanes() && !t.IsScalable(): // there is no such lane
			return f.Undef(t.Elem())
		case isNumber(f, x):
			return f.ConstLane(x, lane)
		case f.Op(x) == ir.Splat:
			return operand(f, x, 0)
		case f.Op(x) == ir.InsertLane:
			at, ok := f.Uint(operand(f, x, 2))
			if !ok { // it may be this lane
				return ir.None
			}
			if at == uint64(lane) {
				return operand(f, x, 1)
			}
			x = operand(f, x, 0)
		default:
			x, lane = laneOrigin(f, x, lane)
		}
	}
	return ir.None
}
