package simplify

import "github.com/weft/weft/internal/ir"

// maxChain bounds the walk along a chain of insertions.
const maxChain = 32

// member returns member i, of type t, of an aggregate that is constant or was built by insertions.
func member(f *ir.Func, aggregate ir.Value, i uint64, t ir.Type) ir.Value {
	for range maxChain {
		switch in := f.At(aggregate); in.Op {
		case ir.Const:
			return f.Zero(t)
		case ir.Undef:
			return f.Undef(t)
		case ir.ConstList:
			return operand(f, aggregate, int(i))
		case ir.InsertValue:
			if in.Aux == i {
				return operand(f, aggregate, 1)
			}
			aggregate = operand(f, aggregate, 0)
		default:
			return ir.None
		}
	}
	return ir.None
}

// reassembled returns the aggregate whose members a chain of insertions puts back in their places.
func reassembled(f *ir.Func, v ir.Value) ir.Value {
	t, source, seen := f.Type(v), ir.None, uint64(0)
	for n := 0; n < maxChain && f.Op(v) == ir.InsertValue; n++ {
		i, part := f.At(v).Aux, operand(f, v, 1)
		if f.Op(part) != ir.ExtractValue || f.At(part).Aux != i || source != ir.None && operand(f, part, 0) != source {
			return ir.None
		}
		source, seen, v = operand(f, part, 0), seen|1<<i, operand(f, v, 0)
		if members := f.Module.Aggregate(t).Len; v == source || members < 64 && seen == ir.LowBits(int(members)) {
			return ofType(f, source, t)
		}
	}
	return ir.None
}
