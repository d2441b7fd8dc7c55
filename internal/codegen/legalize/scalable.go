package legalize

import "github.com/weft/weft/internal/ir"

// countOf returns n as an integer of type t, times vscale if the vector type is scalable.
func (l *Legalizer) countOf(t, vector ir.Type, n int) ir.Value {
	if !vector.IsScalable() {
		return l.Int(t, int64(n))
	}
	return l.Resize(ir.ZExt, t, l.ApplyInt(ir.Mul, l.Make(ir.VScale, l.pointer), int64(n)))
}

// rearrangeScalable moves lanes that cannot be taken one by one: by halves where it can, and else through memory.
func (l *Legalizer) rearrangeScalable(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t, x, y := in.Type, args[0], args[len(args)-1]
	field := func(x ir.Value, i, of int) ir.Value {
		return l.Emit(ir.Inst{Op: ir.Deinterleave, Type: l.Type(x).WithLanes(l.Type(x).Lanes() / of), Sub: uint8(i), Aux: uint64(of)}, x)
	}
	zip := func(x, y ir.Value) ir.Value {
		return l.Make(ir.Interleave, l.Type(x).WithLanes(2*l.Type(x).Lanes()), x, y)
	}
	switch at, half := int(int64(in.Aux)), t.Lanes()/2; {
	case in.Op == ir.Interleave && len(args) > 2:
		for args = append([]ir.Value(nil), args...); len(args) > 1; args = args[:len(args)/2] {
			for i := range len(args) / 2 {
				args[i] = zip(args[i], args[i+len(args)/2])
			}
		}
		return args[0]
	case in.Op == ir.Deinterleave && at > 2:
		return field(field(x, int(in.Sub)%2, 2), int(in.Sub)/2, at/2)
	case t.IsInt() && !isSized(t) && (!t.IsBool() || in.Op != ir.Interleave && in.Op != ir.Deinterleave):
		wide := []ir.Value{l.extended(x, anyExt, l.Type(x).WithElem(promotedType(t.Elem()))), l.extended(y, anyExt, l.Type(y).WithElem(promotedType(t.Elem())))}
		return l.Cast(ir.Trunc, t, l.Like(v, t.WithElem(promotedType(t.Elem())), wide[:len(args)]...))
	case in.Op == ir.Interleave:
		xLow, xHigh := l.Halves(x)
		yLow, yHigh := l.Halves(y)
		return l.Concat(zip(xLow, yLow), zip(xHigh, yHigh))
	case in.Op == ir.Deinterleave:
		low, high := l.Halves(x)
		return l.Concat(field(low, int(in.Sub), 2), field(high, int(in.Sub), 2))
	case in.Op == ir.Splice && !l.holds(t) && max(at, -at) < half:
		var parts [4]ir.Value
		parts[0], parts[1] = l.Halves(x)
		parts[2], parts[3] = l.Halves(y)
		from := parts[:]
		if at < 0 {
			from = from[1:]
		}
		return l.Concat(l.Like(v, t.Halved(), from[0], from[1]), l.Like(v, t.Halved(), from[1], from[2]))
	case in.Op != ir.Subvector && in.Op != ir.InsertSubvector && in.Op != ir.Splice:
		return l.refuse(v)
	}
	return l.rearrangeInMemory(v)
}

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
	if l.Store(second, y, 1); first < 0 {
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
	return l.Select(l.Reduce(ir.Or, 0, low), first, sum)
}
