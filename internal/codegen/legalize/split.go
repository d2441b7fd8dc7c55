package legalize

import "github.com/weft/weft/internal/ir"

// split does an operation on vectors that are too wide.
func (l *Legalizer) split(v ir.Value) ir.Value {
	in := *l.At(v)
	switch op := in.Op; op {
	case ir.Concat:
		return l.glue(op, 0, in.Type, l.Args(v)...)
	case ir.Load, ir.Store, ir.MaskedLoad, ir.MaskedStore, ir.ExpandLoad, ir.CompressStore, ir.Gather, ir.Scatter:
		return l.splitAccess(v)
	case ir.Bitcast:
		return l.bitcast(in.Type, l.Arg(v, 0))
	case ir.Splat:
		half := l.Splat(in.Type.Halved(), l.Arg(v, 0))
		return l.Concat(half, half)
	case ir.ExtractLane, ir.InsertLane:
		return l.splitLaneAccess(v)
	case ir.Reduce:
		low, high := l.Halves(l.Arg(v, 0))
		return l.Like(v, in.Type, l.ApplyFlags(ir.Op(in.Sub), in.Flags, low, high))
	case ir.ReduceOrdered:
		low, high := l.Halves(l.Arg(v, 1))
		return l.Like(v, in.Type, l.Like(v, in.Type, l.Arg(v, 0), low), high)
	case ir.SignMask:
		low, high := l.Halves(l.Arg(v, 0))
		bits := func(x ir.Value) ir.Value { return l.Cast(ir.ZExt, in.Type, l.Make(op, ir.I32, x)) }
		return l.Apply(ir.Or, bits(low), l.ApplyInt(ir.Shl, bits(high), int64(l.Type(low).Lanes())))
	case ir.LaneMask:
		if half := in.Type.Halved(); l.holds(half.WithLanes(2)) && l.Type(l.Arg(v, 0)).Bits() > 16 {
			left := l.Apply(ir.USubSat, l.Arg(v, 1), l.Arg(v, 0))
			from := func(lane int) ir.Value { return l.Make(op, half, l.countOf(l.Type(left), half, lane), left) }
			return l.Concat(from(0), from(half.Lanes()))
		}
	case ir.Reverse:
		low, high := l.Halves(l.Arg(v, 0))
		return l.Concat(l.Apply(op, high), l.Apply(op, low))
	}
	if in.Op.IsLanewise() || in.Op == ir.Machine {
		return l.InHalves(v)
	}
	return l.expand(v)
}

func (l *Legalizer) splitLaneAccess(v ir.Value) ir.Value {
	x, args := l.Arg(v, 0), l.Args(v)
	lane, ok := l.Uint(args[len(args)-1])
	half := l.Type(x).Lanes() / 2
	if !ok || lane >= uint64(2*half) || l.Type(x).IsScalable() && lane >= uint64(half) {
		return l.expand(v)
	}
	which, at := int(lane)/half, int(lane)%half
	if l.Op(v) == ir.ExtractLane {
		return l.Extract(l.Subvector(x, which*half, half), at)
	}
	var halves [2]ir.Value
	halves[0], halves[1] = l.Halves(x)
	halves[which] = l.InsertAt(halves[which], l.Arg(v, 1), at)
	return l.Concat(halves[0], halves[1])
}

// scalarize does a lanewise operation one lane at a time.
func (l *Legalizer) scalarize(v ir.Value) ir.Value {
	in := *l.At(v)
	if !in.Type.IsVector() || in.Type.IsScalable() {
		return l.refuse(v)
	}
	l.note(Scalarize, in.Type)
	return l.build(in.Type, func(i int) ir.Value {
		var space [4]ir.Value
		args := append(space[:0], l.Args(v)...)
		for j, arg := range args {
			if l.Type(arg).IsVector() {
				args[j] = l.Extract(arg, i)
			}
		}
		switch in.Op {
		case ir.ICmp, ir.FCmp:
			return l.Cast(ir.SExt, in.Type.Elem(), l.Like(v, ir.I1, args...))
		case ir.Select:
			args[0] = l.Cast(ir.Trunc, ir.I1, args[0])
		}
		return l.Like(v, in.Type.Elem(), args...)
	})
}
