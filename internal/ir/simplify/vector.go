package simplify

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

func foldVector(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	if same := vectorIdentity(f, v, args); same != ir.None {
		return same
	}
	in := *f.At(v)
	if in.Type.IsScalable() || len(args) > 0 && f.Type(args[0]).IsScalable() || !allNumbers(f, args) {
		return ir.None
	}
	switch in.Op {
	case ir.StepVector:
		return f.ConstLanes(in.Type, func(i int) uint64 { return uint64(i) })
	case ir.LaneMask:
		base, hasBase := f.Uint(args[0])
		if n, ok := f.Uint(args[1]); ok && hasBase {
			return byLane(f, in.Type, func(i int) ir.Value { return truth(f, in.Type.Elem(), base < n && uint64(i) < n-base) })
		}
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

// laneOrigin returns the operand and its lane that a permutation of fixed vectors puts in lane i. The lane is
// negative if it is undefined, and the operand None if v is no such permutation.
func laneOrigin(f *ir.Func, v ir.Value, i int) (from ir.Value, lane int) {
	in, args := f.At(v), f.Args(v)
	if len(args) == 0 || f.Type(args[0]).IsScalable() {
		return ir.None, 0
	}
	n := f.Type(args[0]).Lanes()
	switch in.Op {
	case ir.Shuffle:
		i = int(f.Mask(v)[i])
	case ir.Concat:
	case ir.Subvector:
		i += int(in.Aux)
	case ir.InsertSubvector:
		if part := i - int(in.Aux); part >= 0 && part < f.Type(args[1]).Lanes() {
			return f.Resolve(args[1]), part
		}
	case ir.Reverse:
		i = n - 1 - i
	case ir.Splice:
		if i += int(in.Aux); int64(in.Aux) < 0 {
			i += n
		}
	case ir.Interleave:
		return f.Resolve(args[i%len(args)]), i / len(args)
	case ir.Deinterleave:
		i = int(in.Sub) + i*int(in.Aux)
	default:
		return ir.None, 0
	}
	if i >= n {
		return f.Resolve(args[len(args)-1]), i - n
	}
	return f.Resolve(args[0]), i
}

// laneValue returns the scalar that is in a lane of x, if it exists already.
func laneValue(f *ir.Func, x ir.Value, lane int) ir.Value {
	for n := 0; n < maxChain && x != ir.None; n++ {
		switch t := f.Type(x); {
		case lane < 0 || lane >= t.Lanes() && !t.IsScalable():
			return f.Undef(t.Elem())
		case isNumber(f, x):
			return f.ConstLane(x, lane)
		case f.Op(x) == ir.Splat:
			return operand(f, x, 0)
		case f.Op(x) == ir.InsertLane:
			at, ok := f.Uint(operand(f, x, 2))
			if !ok {
				return ir.None
			} else if at == uint64(lane) {
				return operand(f, x, 1)
			}
			x = operand(f, x, 0)
		default:
			x, lane = laneOrigin(f, x, lane)
		}
	}
	return ir.None
}

func vectorIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	t := f.Type(v)
	switch op := f.Op(v); op {
	case ir.Splat:
		return f.Retype(args[0], t)
	case ir.ExtractLane:
		if lane, ok := f.Uint(args[1]); ok && lane < 1<<20 {
			return ofType(f, laneValue(f, args[0], int(lane)), t)
		} else if f.Op(args[0]) == ir.Splat {
			return ofType(f, operand(f, args[0], 0), t)
		}
	case ir.InsertLane:
		if x := args[1]; f.Op(x) == ir.ExtractLane && operand(f, x, 0) == args[0] && operand(f, x, 1) == args[2] {
			return args[0]
		}
	case ir.Shuffle:
		return shuffleIdentity(f, v, args)
	case ir.Concat:
		if f.Op(args[0]) == ir.Subvector && f.Op(args[1]) == ir.Subvector && f.At(args[0]).Aux == 0 &&
			f.At(args[1]).Aux == uint64(t.Lanes()/2) && operand(f, args[0], 0) == operand(f, args[1], 0) {
			return ofType(f, operand(f, args[0], 0), t)
		} else if args[0] == args[1] {
			return f.Retype(args[0], t)
		}
	case ir.Subvector:
		return subvectorIdentity(f, args[0], int(f.At(v).Aux), t)
	case ir.InsertSubvector:
		return ofType(f, args[1], t)
	case ir.Reverse:
		if f.Op(args[0]) == ir.Reverse {
			return operand(f, args[0], 0)
		} else if f.Op(args[0]) == ir.Splat {
			return args[0]
		}
		return f.Retype(args[0], t)
	case ir.Deinterleave:
		if x := args[0]; f.Op(x) == ir.Interleave && uint64(len(f.Args(x))) == f.At(v).Aux {
			return operand(f, x, int(f.At(v).Sub))
		}
		return f.Retype(args[0], t)
	}
	return ir.None
}

func shuffleIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	n := f.Type(args[0]).Lanes()
	source, inPlace := ir.None, true
	for i, lane := range f.Mask(v) {
		if lane < 0 {
			continue
		}
		from := args[int(lane)/n]
		if source != ir.None && from != source {
			return ir.None
		}
		source, inPlace = from, inPlace && int(lane)%n == i
	}
	switch {
	case source == ir.None:
		return f.Undef(f.Type(v))
	case inPlace || f.Op(source) == ir.Splat:
		return ofType(f, source, f.Type(v))
	}
	return f.Retype(source, f.Type(v))
}

func subvectorIdentity(f *ir.Func, x ir.Value, first int, t ir.Type) ir.Value {
	for f.Op(x) == ir.Concat && f.Type(x) != t && f.Type(x).IsScalable() == t.IsScalable() {
		half := f.Type(x).Lanes() / 2
		if first%half+t.Lanes() > half {
			return ir.None
		}
		x, first = operand(f, x, first/half), first%half
	}
	switch in := f.At(x); {
	case in.Type == t:
		return x
	case in.Op == ir.InsertSubvector && in.Aux == uint64(first):
		return ofType(f, operand(f, x, 1), t)
	}
	return f.Retype(x, t)
}

func foldReduction(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	step, vector := ir.Inst{Op: ir.Op(in.Sub), Type: in.Type}, args[len(args)-1]
	sum, next := args[0], 0
	if in.Op == ir.Reduce {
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

func foldMaskCount(f *ir.Func, in *ir.Inst, mask ir.Value) ir.Value {
	count := 0
	for i := range f.Type(mask).Lanes() {
		set := f.IsOnes(f.ConstLane(mask, i))
		if set && in.Op == ir.FirstSet {
			break
		} else if set || in.Op == ir.FirstSet {
			count++
		}
	}
	return f.Int(in.Type, int64(count))
}

// foldBitcast regroups the bits of a constant. A lane stays undefined only if all of the constant is.
func foldBitcast(f *ir.Func, t ir.Type, x ir.Value) ir.Value {
	from := f.Type(x)
	switch {
	case f.Op(x) == ir.Undef || from.ElemBits() == t.ElemBits() && f.Op(x) != ir.ConstList:
		return f.Retype(x, t)
	case f.IsZero(x) || f.IsOnes(x):
		return truth(f, t, f.IsOnes(x))
	case t.IsScalable():
		return ir.None
	case from.ElemBits() == t.ElemBits():
		return byLane(f, t, func(i int) ir.Value { return f.Retype(f.ConstLane(x, i), t.Elem()) })
	}
	all := new(big.Int)
	for i := from.Lanes() - 1; i >= 0; i-- {
		lane := f.ConstLane(x, i)
		if !isNumber(f, lane) {
			return ir.None
		}
		all.Or(all.Lsh(all, uint(from.ElemBits())), toBig(f, defined(f, lane), false))
	}
	return byLane(f, t, func(i int) ir.Value { return fromBig(f, t.Elem(), new(big.Int).Rsh(all, uint(i*t.ElemBits()))) })
}

func foldPair(f *ir.Func, v, low, high ir.Value) ir.Value {
	if !isNumber(f, low) || !isNumber(f, high) || f.Type(v).IsVector() {
		return ir.None
	}
	n := toBig(f, defined(f, high), false)
	return fromBig(f, f.Type(v), n.Or(n.Lsh(n, uint(f.Type(low).ElemBits())), toBig(f, defined(f, low), false)))
}
