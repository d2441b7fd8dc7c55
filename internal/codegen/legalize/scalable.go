package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The lanes of a scalable vector cannot be taken one by one, since their number is known only at run time.
// So these rules work on halves, or through memory.

// countOf returns n as an integer of type t, times vscale if the vector type is scalable.
func (l *Legalizer) countOf(t, vector ir.Type, n int) ir.Value {
	if !vector.IsScalable() {
		return l.Int(t, int64(n))
	}
	return l.Resize(ir.ZExt, t, l.ApplyInt(ir.Mul, l.Make(ir.VScale, l.pointer), int64(n)))
}

// rearrangeScalable does an operation that only moves lanes.
func (l *Legalizer) rearrangeScalable(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t := in.Type
	zipsMasks := t.IsBool() && in.Op.IsOneOf(ir.Interleave, ir.Deinterleave)
	switch number := int(int64(in.Aux)); {
	case in.Op == ir.Interleave && len(args) > 2:
		return l.interleaveMany(args)
	case in.Op == ir.Deinterleave && number > 2: // field 5 of 8 is field 2 of 4 among the odd lanes
		return l.field(l.field(args[0], int(in.Sub)%2, 2), int(in.Sub)/2, number/2)
	case t.IsInt() && !isSized(t) && !zipsMasks: // mask registers have zips of their own
		return l.rearrangePromoted(v)
	case in.Op == ir.Interleave:
		xLow, xHigh := l.Halves(args[0])
		yLow, yHigh := l.Halves(args[1])
		return l.Concat(l.zip(xLow, yLow), l.zip(xHigh, yHigh))
	case in.Op == ir.Deinterleave:
		low, high := l.Halves(args[0])
		return l.Concat(l.field(low, int(in.Sub), 2), l.field(high, int(in.Sub), 2))
	case in.Op == ir.Splice && !l.holds(t) && max(number, -number) < t.Lanes()/2:
		return l.spliceHalves(v)
	case in.Op.IsOneOf(ir.Subvector, ir.InsertSubvector, ir.Splice):
		return l.rearrangeInMemory(v)
	}
	return l.refuse(v)
}

// field returns lanes i, i+of, i+2*of... of x.
func (l *Legalizer) field(x ir.Value, i, of int) ir.Value {
	t := l.Type(x)
	return l.Emit(ir.Inst{Op: ir.Deinterleave, Type: t.WithLanes(t.Lanes() / of), Sub: uint8(i), Aux: uint64(of)}, x)
}

// zip returns the lanes of x and y in turn.
func (l *Legalizer) zip(x, y ir.Value) ir.Value {
	t := l.Type(x)
	return l.Make(ir.Interleave, t.WithLanes(2*t.Lanes()), x, y)
}

// interleaveMany interleaves a power of two of vectors.
//
//	interleave a, b, c, d    =>    zip (zip a, c), (zip b, d)
func (l *Legalizer) interleaveMany(vectors []ir.Value) ir.Value {
	vectors = slices.Clone(vectors)
	for half := len(vectors) / 2; half > 0; half /= 2 {
		for i := range half {
			vectors[i] = l.zip(vectors[i], vectors[i+half])
		}
	}
	return vectors[0]
}

// rearrangePromoted moves odd integers and masks as lanes of whole bytes.
func (l *Legalizer) rearrangePromoted(v ir.Value) ir.Value {
	t, args := l.Type(v), slices.Clone(l.Args(v))
	elem := promotedType(t.Elem())
	for i, arg := range args {
		args[i] = l.extended(arg, anyExt, l.Type(arg).WithElem(elem))
	}
	return l.Cast(ir.Trunc, t, l.Like(v, t.WithElem(elem), args...))
}

// spliceHalves does a Splice by less than half of the lanes, so that each half of the result lies in two neighbouring
// halves of the operands.
func (l *Legalizer) spliceHalves(v ir.Value) ir.Value {
	var parts [4]ir.Value
	parts[0], parts[1] = l.Halves(l.Arg(v, 0))
	parts[2], parts[3] = l.Halves(l.Arg(v, 1))
	from, half := parts[:], l.Type(v).Halved()
	if startsNearEnd := int64(l.At(v).Aux) < 0; startsNearEnd {
		from = from[1:]
	}
	return l.Concat(l.Like(v, half, from[0], from[1]), l.Like(v, half, from[1], from[2]))
}

// rearrangeInMemory stores the operands of a Subvector, an InsertSubvector or a Splice, and loads the result.
func (l *Legalizer) rearrangeInMemory(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t, x, y, first := in.Type, args[0], args[len(args)-1], int(int64(in.Aux))
	size := t.Elem().Bytes()
	slot := l.slotFor(l.Type(x).WithLanes(len(args) * max(l.Type(x).Lanes(), t.Lanes())))
	at := func(like ir.Type, lane int) ir.Value {
		return l.PtrAdd(slot, l.countOf(l.pointer, like, lane*size), 1, 0)
	}
	l.Store(slot, x, 1)
	switch in.Op {
	case ir.Subvector:
		return l.Load(t, at(t, first), 1)
	case ir.InsertSubvector:
		l.Store(at(l.Type(y), first), y, 1)
		return l.Load(t, slot, 1)
	}
	second := at(t, t.Lanes())
	l.Store(second, y, 1)
	if first < 0 { // it counts from the end of x
		return l.Load(t, l.Offset(second, int64(first*size)), 1)
	}
	return l.Load(t, l.Offset(slot, int64(first*size)), 1)
}

// reduceScalableMask asks the target only whether any lane is set, and how many are.
func (l *Legalizer) reduceScalableMask(v ir.Value) ir.Value {
	switch op, mask := ir.Op(l.At(v).Sub), l.Arg(v, 0); {
	case logicOf(op) == ir.And:
		return l.Not(l.Reduce(ir.Or, 0, l.Not(mask)))
	case logicOf(op) == ir.Xor:
		return l.Cast(ir.Trunc, ir.I1, l.Make(ir.CountSet, l.pointer, mask))
	case op != ir.Or:
		return l.Reduce(ir.Or, 0, mask)
	}
	return l.refuse(v)
}

// scanInHalves does a FirstSet or a CountSet on a scalable mask.
func (l *Legalizer) scanInHalves(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.Arg(v, 0)
	if t != l.pointer {
		return l.Resize(ir.ZExt, t, l.Like(v, l.pointer, mask))
	}
	low, high := l.Halves(mask)
	first := l.Like(v, t, low)
	sum := l.Apply(ir.Add, first, l.Like(v, t, high))
	if l.Op(v) == ir.CountSet {
		return sum
	}
	// With no lane of the low half set, first is the number of its lanes.
	return l.Select(l.Reduce(ir.Or, 0, low), first, sum)
}
