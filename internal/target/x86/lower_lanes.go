package x86

import "github.com/weft/weft/internal/ir"

// lowerLane rewrites an ExtractLane or an InsertLane that no instruction does. Those reach only the low 16 bytes.
func (l lowering) lowerLane(v ir.Value) ir.Value {
	args := l.Args(v)
	x, t := args[0], l.Type(args[0])
	n, constant := l.Uint(args[len(args)-1])
	if !constant || t.IsBool() || n >= uint64(t.Lanes()) {
		return ir.None
	}
	lane := int(n)
	if l.Op(v) == ir.InsertLane {
		return l.insertLane(x, args[1], lane)
	}
	perBlock := 128 / t.ElemBits()
	return l.Extract(l.Subvector(x, lane/perBlock*perBlock, perBlock), lane%perBlock)
}

func (l lowering) insertLane(x, elem ir.Value, lane int) ir.Value {
	t := l.Type(x)
	switch half := t.Lanes() / 2; {
	case t.Bytes() > 16:
		var halves [2]ir.Value
		halves[0], halves[1] = l.Halves(x)
		halves[lane/half] = l.InsertAt(halves[lane/half], elem, lane%half)
		return l.Concat(halves[0], halves[1])
	case t.IsFloat() && t.ElemBits() == 16:
		return l.Bitcast(t, l.InsertAt(l.Bitcast(t.AsInt(), x), l.Bitcast(ir.I16, elem), lane))
	}
	// Where only the first lane is set yet, the others may take any value.
	onlyFirstIsSet := l.Op(x) == ir.InsertLane && l.Op(l.Arg(x, 0)) == ir.Undef && l.IsZero(l.Arg(x, 2))
	return l.ShuffleBy(x, l.InsertAt(l.Undef(t), elem, 0), t.Lanes(), func(i int) int {
		switch {
		case i == lane:
			return t.Lanes()
		case onlyFirstIsSet && i > 0:
			return -1
		}
		return i
	})
}

// signMask gathers the top bits of lanes, where no one movmsk or kmov does.
func (l lowering) signMask(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	signsOf := func(x ir.Value) ir.Value { return l.Make(ir.SignMask, t, x) }
	ownLanes := int64(1)<<from.Lanes() - 1 // a short vector's register has more, which are unknown
	switch {
	case from.IsBool():
		return l.ApplyInt(ir.And, signsOf(l.machine(viewOp, from.WithLanes(8), 0, x)), ownLanes)
	case from.ElemBits() == 16: // there is no movmsk of words, and saturation keeps signs
		return signsOf(l.Cast(ir.TruncSSat, from.WithElem(ir.I8), x))
	case from.Bytes() < 16:
		return l.ApplyInt(ir.And, signsOf(l.view(from.WithLanes(128/from.ElemBits()), x)), ownLanes)
	case l.t.has(avx512):
		return signsOf(l.CmpInt(ir.SLT, x, 0))
	}
	low, high := l.Halves(x)
	return l.Apply(ir.Or, signsOf(low), l.ApplyInt(ir.Shl, signsOf(high), int64(from.Lanes()/2)))
}

// lowerLaneMask makes the mask in a general register.
//
//	lanemask(base, n)   =>   bzhi(-1, min(usub.sat(n, base), lanes))
func (l lowering) lowerLaneMask(v ir.Value) ir.Value {
	t := l.Type(v)
	base, n := l.Args2(v)
	if !l.t.has(avx512|bmi2) || l.Type(base).Bits() < 32 {
		return ir.None
	}
	// bzhi reads only the low byte of its count, so a large one must be clamped.
	count := l.ApplyInt(ir.UMin, l.Apply(ir.USubSat, n, base), int64(t.Lanes()))
	bits := l.machine(BZHI, ir.I64, 0, l.Int(ir.I64, -1), count)
	return l.Bitcast(t, l.Cast(ir.Trunc, ir.Int(t.Lanes()), bits))
}
