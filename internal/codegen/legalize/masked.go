package legalize

import "github.com/weft/weft/internal/ir"

// maskOperand returns which operand of an operation says what lanes take part, or -1.
func maskOperand(op ir.Op) int {
	switch op {
	case ir.MaskedLoad, ir.ExpandLoad, ir.Compress:
		return 1
	case ir.MaskedStore, ir.CompressStore, ir.Gather:
		return 2
	case ir.Scatter:
		return 3
	}
	return -1
}

// asBools returns a mask as i1 lanes.
func (l *Legalizer) asBools(mask ir.Value) ir.Value {
	return l.CastFlags(ir.Trunc, ir.NSW, l.Type(mask).AsBool(), mask)
}

func (l *Legalizer) countSet(t ir.Type, mask ir.Value) ir.Value {
	return l.Make(ir.CountSet, t, l.asBools(mask))
}

// laneTests returns a function that gives lane i of a mask as an i1.
func (l *Legalizer) laneTests(mask ir.Value) func(i int) ir.Value {
	mask = l.asBools(mask)
	n := l.Type(mask).Lanes()
	if l.Op(mask).IsConst() || n == 1 || n > 64 {
		return func(i int) ir.Value { return l.Extract(mask, i) }
	}
	bits := l.Cast(ir.ZExt, ir.Int(max(32, ir.CeilPow2(n))), l.Bitcast(ir.Int(n), mask))
	return func(i int) ir.Value { return l.CmpInt(ir.NE, l.ApplyInt(ir.And, bits, 1<<i), 0) }
}

// scratchFor returns a stack slot whose contents never matter.
func (l *Legalizer) scratchFor(t ir.Type) ir.Value {
	if l.scratch == ir.None {
		l.scratch = l.New(ir.Inst{Op: ir.Alloca, Sub: 4, Type: l.pointer})
		l.At(l.scratch).Block = ir.Entry
		l.Insert(ir.Entry, 0, l.scratch)
	}
	slot := l.At(l.scratch)
	slot.Aux = max(slot.Aux, uint64(t.Bytes()))
	return l.scratch
}

// accessMasked does a masked access one lane at a time. It needs no branch: a lane that is off goes to the stack.
func (l *Legalizer) accessMasked(v ir.Value) ir.Value {
	in, data, args := *l.At(v), l.DataType(v), l.Args(v)
	mask, base := args[maskOperand(in.Op)], args[0]
	indexed := in.Op == ir.Gather || in.Op == ir.Scatter
	switch {
	case l.IsOnes(mask) && !indexed && in.Type == ir.Void:
		return l.Memory(ir.Store, ir.Void, in.Align(), in.Access(), base, args[1])
	case l.IsOnes(mask) && !indexed:
		return l.Memory(ir.Load, data, in.Align(), in.Access(), base)
	case data.IsScalable() && data.Lanes() > 2 && data.ElemBits()%8 == 0:
		return l.splitAccess(v)
	case data.IsScalable() || data.ElemBits()%8 != 0:
		return l.refuse(v)
	}
	l.note(Scalarize, data)
	isSet, size, next := l.laneTests(mask), data.Elem().Bytes(), base
	align, access := min(in.Align(), size&-size), ir.Access{Tag: in.Access().Tag, Space: in.Access().Space}
	address := func(i int) ir.Value {
		own, set := next, isSet(i)
		switch {
		case l.IsZero(set):
			return ir.None
		case indexed:
			own = l.PtrAdd(base, l.Resize(ir.SExt, l.Type(base), l.Extract(args[1], i)), uint64(in.Access().Scale), 0)
		case in.Op == ir.ExpandLoad || in.Op == ir.CompressStore:
			next = l.PtrAdd(next, l.Cast(ir.ZExt, l.Type(base), set), uint64(size), 0)
		default:
			own = l.Offset(base, int64(i*size))
		}
		return l.Select(set, own, l.scratchFor(data.Elem()))
	}
	if in.Type == ir.Void {
		for i := range data.Lanes() {
			if at := address(i); at != ir.None {
				l.Memory(ir.Store, ir.Void, align, access, at, l.Extract(args[len(args)-2], i))
			}
		}
		return v
	}
	loaded := l.build(data, func(i int) ir.Value {
		if at := address(i); at != ir.None {
			return l.Memory(ir.Load, data.Elem(), align, access, at)
		}
		return l.Undef(data.Elem())
	})
	if passthrough := args[len(args)-1]; l.Op(passthrough) != ir.Undef {
		return l.Select(l.asBools(mask), loaded, passthrough)
	}
	return loaded
}

// compress packs the chosen lanes over a copy of the passthrough in memory.
func (l *Legalizer) compress(v ir.Value) ir.Value {
	x, mask, passthrough := l.Args3(v)
	t := l.Type(v)
	if t.IsInt() && !isSized(t) {
		wide := t.WithElem(promotedType(t.Elem()))
		return l.Cast(ir.Trunc, t, l.Make(ir.Compress, wide, l.extended(x, anyExt, wide), l.asBools(mask), l.extended(passthrough, anyExt, wide)))
	}
	slot := l.slotFor(t)
	if l.Op(passthrough) != ir.Undef {
		l.Store(slot, passthrough, 1)
	}
	l.Memory(ir.CompressStore, ir.Void, 1, ir.Access{}, slot, x, l.asBools(mask))
	return l.Load(t, slot, 1)
}

// scanMask expands FirstSet and CountSet.
func (l *Legalizer) scanMask(v ir.Value) ir.Value {
	t, mask := l.Type(v), l.asBools(l.Arg(v, 0))
	if l.Type(mask).IsScalable() {
		return l.scanInHalves(v)
	}
	n := l.Type(mask).Lanes()
	word := ir.Int(max(32, ir.CeilPow2(n)))
	bits := l.Cast(ir.ZExt, word, l.Bitcast(ir.Int(n), mask))
	switch {
	case l.Op(v) == ir.CountSet:
		return l.Resize(ir.ZExt, t, l.Apply(ir.CtPop, bits))
	case n < word.Bits():
		stopped := l.Apply(ir.Or, bits, l.ApplyInt(ir.Shl, l.Int(word, 1), int64(n)))
		return l.Resize(ir.ZExt, t, l.ApplyFlags(ir.Cttz, ir.EdgePoison, stopped))
	}
	return l.Resize(ir.ZExt, t, l.Apply(ir.Cttz, bits))
}

// laneMask compares each lane's number with the lanes that remain.
func (l *Legalizer) laneMask(v ir.Value) ir.Value {
	t := l.Type(v)
	base, n := l.Args2(v)
	left := l.Apply(ir.USubSat, n, base)
	if t.IsScalable() {
		lanes := t.WithElem(l.Type(left))
		return l.Cmp(ir.ULT, l.Make(ir.StepVector, lanes), l.Splat(lanes, left))
	}
	lanes := t.WithBits(max(promotedType(t).ElemBits(), ir.CeilPow2(ir.Log2(t.Lanes())+2)))
	if l.Type(left).Bits() < 32 {
		left = l.Cast(ir.ZExt, ir.I32, left)
	}
	left = l.Resize(ir.ZExt, lanes.Elem(), l.ApplyInt(ir.UMin, left, int64(t.Lanes())))
	return l.Cmp(ir.SGT, l.Splat(lanes, left), l.Make(ir.StepVector, lanes))
}
