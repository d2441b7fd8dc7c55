package simplify

import "github.com/weft/weft/internal/ir"

// maxChain bounds the walk along a chain of insertions.
const maxChain = 32

// member returns member i, of type t, of an aggregate that is constant or was built by insertions.
//
//	extractvalue(insertvalue(insertvalue(x, y, 0), z, 1), 0)  =>  y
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
//
//	insertvalue(insertvalue(undef, extractvalue(x, 0), 0), extractvalue(x, 1), 1)  =>  x, if it has two members
func reassembled(f *ir.Func, v ir.Value) ir.Value {
	t, source := f.Type(v), ir.None
	restored := uint64(0) // a set of members
	for n := 0; n < maxChain && f.Op(v) == ir.InsertValue; n++ {
		i, part := f.At(v).Aux, operand(f, v, 1)
		if f.Op(part) != ir.ExtractValue || f.At(part).Aux != i {
			return ir.None
		}
		from := operand(f, part, 0)
		if source != ir.None && from != source {
			return ir.None
		}
		source, v = from, operand(f, v, 0)
		restored |= 1 << i
		// The other members are right if the chain starts from the source, or if there are none.
		members := f.Module.Aggregate(t).Len
		isComplete := members < 64 && restored == ir.LowBits(int(members))
		if v == source || isComplete {
			return ofType(f, source, t)
		}
	}
	return ir.None
}
