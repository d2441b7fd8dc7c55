package legalize

import "github.com/weft/weft/internal/ir"

// split does an operation on vectors that are too wide, in their halves. A half that is still too wide is split again.
//
//	sext <8 x i16> x to <8 x i32>    =>    concat (sext x[0:4]), (sext x[4:8])
func (l *Legalizer) split(v ir.Value) ir.Value {
	in := *l.At(v)
	switch op := in.Op; {
	case op == ir.Concat:
		return l.unplaced(op, 0, in.Type, l.Args(v)...)
	case op.IsLoadOrStore():
		return l.splitAccess(v)
	case op == ir.Bitcast:
		return l.bitcast(in.Type, l.Arg(v, 0))
	case op == ir.Splat:
		half := l.Splat(in.Type.Halved(), l.Arg(v, 0))
		return l.Concat(half, half)
	case op == ir.ExtractLane || op == ir.InsertLane:
		return l.splitLaneAccess(v)
	case op == ir.Reduce: // any order will do, so the halves are combined lane by lane first
		low, high := l.Halves(l.Arg(v, 0))
		return l.Like(v, in.Type, l.ApplyFlags(ir.Op(in.Sub), in.Flags, low, high))
	case op == ir.ReduceOrdered: // the result of the low half starts the high one
		low, high := l.Halves(l.Arg(v, 1))
		return l.Like(v, in.Type, l.Like(v, in.Type, l.Arg(v, 0), low), high)
	case op == ir.SignMask:
		low, high := l.Halves(l.Arg(v, 0))
		bits := func(x ir.Value) ir.Value { return l.Cast(ir.ZExt, in.Type, l.Make(op, ir.I32, x)) }
		return l.Apply(ir.Or, bits(low), l.ApplyInt(ir.Shl, bits(high), int64(l.Type(low).Lanes())))
	case op == ir.LaneMask:
		return l.splitLaneMask(v)
	case op == ir.Reverse:
		low, high := l.Halves(l.Arg(v, 0))
		return l.Concat(l.Apply(op, high), l.Apply(op, low))
	case op.IsLanewise() || op == ir.Machine:
		return l.InHalves(v)
	}
	return l.expand(v)
}

// splitLaneMask counts from 0 up to the lanes that remain, since adding half a vector to the base could wrap.
//
//	lanemask base, n    =>    left = usub.sat n, base
//	                          concat (lanemask 0, left), (lanemask half, left)
func (l *Legalizer) splitLaneMask(v ir.Value) ir.Value {
	half := l.Type(v).Halved()
	base, n := l.Args2(v)
	countsAnyLanes := l.Type(base).Bits() > 16
	if !l.holds(half.WithLanes(2)) || !countsAnyLanes {
		return l.expand(v)
	}
	left := l.Apply(ir.USubSat, n, base)
	from := func(lane int) ir.Value { return l.Make(ir.LaneMask, half, l.countOf(l.Type(left), half, lane), left) }
	return l.Concat(from(0), from(half.Lanes()))
}

// splitLaneAccess extracts or inserts a lane in the half that has it, if that is known.
func (l *Legalizer) splitLaneAccess(v ir.Value) ir.Value {
	x, args := l.Arg(v, 0), l.Args(v)
	lane, isConstant := l.Uint(args[len(args)-1])
	half := l.Type(x).Lanes() / 2
	known := 2 * half
	if l.Type(x).IsScalable() { // where the high half starts depends on vscale
		known = half
	}
	if !isConstant || lane >= uint64(known) {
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
		// A vector's mask may be integer lanes, but a scalar's is always an i1.
		switch in.Op {
		case ir.ICmp, ir.FCmp:
			return l.Cast(ir.SExt, in.Type.Elem(), l.Like(v, ir.I1, args...))
		case ir.Select:
			args[0] = l.Cast(ir.Trunc, ir.I1, args[0])
		}
		return l.Like(v, in.Type.Elem(), args...)
	})
}
