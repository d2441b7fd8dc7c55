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
	return l.narrowed(l.Type(mask).AsBool(), ir.SExt, mask)
}

func (l *Legalizer) countSet(t ir.Type, mask ir.Value) ir.Value {
	return l.Make(ir.CountSet, t, l.asBools(mask))
}

// maskBits returns a word, or a power of two of them, whose bit i is lane i of a fixed mask.
func (l *Legalizer) maskBits(mask ir.Value) ir.Value {
	bits := ir.Int(l.Type(mask).Lanes())
	return l.Cast(ir.ZExt, wordOf(bits), l.Bitcast(bits, mask))
}

// laneTests returns a function that gives lane i of a mask as an i1.
func (l *Legalizer) laneTests(mask ir.Value) func(i int) ir.Value {
	mask = l.asBools(mask)
	n := l.Type(mask).Lanes()
	if l.Op(mask).IsConst() || n == 1 || n > 64 {
		return func(i int) ir.Value { return l.Extract(mask, i) }
	}
	bits := l.maskBits(mask)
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

// accessMasked does a masked access, a gather or a scatter that the target has no instruction for.
func (l *Legalizer) accessMasked(v ir.Value) ir.Value {
	in, data, args := *l.At(v), l.DataType(v), l.Args(v)
	isPlain := l.IsOnes(args[maskOperand(in.Op)]) && !in.Op.IsOneOf(ir.Gather, ir.Scatter)
	hasByteLanes := data.ElemBits()%8 == 0
	switch {
	case isPlain && in.Type == ir.Void:
		return l.Memory(ir.Store, ir.Void, in.Align(), in.Access(), args[0], args[1])
	case isPlain:
		return l.Memory(ir.Load, data, in.Align(), in.Access(), args[0])
	case data.IsScalable() && data.Lanes() > 2 && hasByteLanes:
		return l.splitAccess(v)
	case data.IsScalable() || !hasByteLanes:
		return l.refuse(v)
	}
	l.note(Scalarize, data)
	return l.accessMaskedLanes(v)
}

// accessMaskedLanes goes one lane at a time. It needs no branch: a lane that is off goes to the stack.
//
//	masked.store p, x, mask    =>    store (select mask[0], p,   scratch), x[0]
//	                                 store (select mask[1], p+4, scratch), x[1] ...
func (l *Legalizer) accessMaskedLanes(v ir.Value) ir.Value {
	in, data, args := *l.At(v), l.DataType(v), l.Args(v)
	at := maskOperand(in.Op)
	align, access := min(in.Align(), laneAlign(data)), ir.Access{Tag: in.Access().Tag, Space: in.Access().Space}
	addressOf := l.laneAddresses(v)
	if in.Type == ir.Void {
		for i := range data.Lanes() {
			address := addressOf(i)
			if address != ir.None {
				l.Memory(ir.Store, ir.Void, align, access, address, l.Extract(args[at-1], i))
			}
		}
		return v
	}
	loaded := l.build(data, func(i int) ir.Value {
		address := addressOf(i)
		if address == ir.None {
			return l.Undef(data.Elem())
		}
		return l.Memory(ir.Load, data.Elem(), align, access, address)
	})
	if passthrough := args[at+1]; l.Op(passthrough) != ir.Undef {
		return l.Select(l.asBools(args[at]), loaded, passthrough)
	}
	return loaded
}

// laneAddresses returns a function that gives the address for each lane of a masked access in turn, or None for a lane
// that is known to be off.
func (l *Legalizer) laneAddresses(v ir.Value) func(i int) ir.Value {
	in, elem, base := *l.At(v), l.DataType(v).Elem(), l.Arg(v, 0)
	isSet, nextPacked := l.laneTests(l.Arg(v, maskOperand(in.Op))), base
	return func(i int) ir.Value {
		set := isSet(i)
		var own ir.Value
		switch {
		case l.IsZero(set):
			return ir.None
		case in.Op == ir.Gather || in.Op == ir.Scatter:
			index := l.Resize(ir.SExt, l.Type(base), l.Extract(l.Arg(v, 1), i))
			own = l.PtrAdd(base, index, uint64(in.Access().Scale), 0)
		case in.Op == ir.ExpandLoad || in.Op == ir.CompressStore:
			own = nextPacked
			nextPacked = l.PtrAdd(own, l.Cast(ir.ZExt, l.Type(base), set), uint64(elem.Bytes()), 0)
		default:
			own = l.Offset(base, int64(i*elem.Bytes()))
		}
		return l.Select(set, own, l.scratchFor(elem))
	}
}

// compress packs the chosen lanes over a copy of the passthrough in memory.
func (l *Legalizer) compress(v ir.Value) ir.Value {
	x, mask, passthrough := l.Args3(v)
	t := l.Type(v)
	if t.IsInt() && !isSized(t) {
		wide := t.WithElem(promotedType(t.Elem()))
		x, mask, passthrough = l.extended(x, anyExt, wide), l.asBools(mask), l.extended(passthrough, anyExt, wide)
		return l.Cast(ir.Trunc, t, l.Make(ir.Compress, wide, x, mask, passthrough))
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
	n, bits := l.Type(mask).Lanes(), l.maskBits(mask)
	word := l.Type(bits)
	switch {
	case l.Op(v) == ir.CountSet:
		return l.Resize(ir.ZExt, t, l.Apply(ir.CtPop, bits))
	case n < word.Bits(): // a bit after the last lane gives the answer for none
		stopped := l.Apply(ir.Or, bits, l.ApplyInt(ir.Shl, l.Int(word, 1), int64(n)))
		return l.Resize(ir.ZExt, t, l.ApplyFlags(ir.Cttz, ir.EdgePoison, stopped))
	}
	return l.Resize(ir.ZExt, t, l.Apply(ir.Cttz, bits))
}

// laneMask compares each lane's number with the lanes that remain.
//
//	lanemask base, n    =>    splat (umin (usub.sat n, base), 4) > <0, 1, 2, 3>
func (l *Legalizer) laneMask(v ir.Value) ir.Value {
	t := l.Type(v)
	base, n := l.Args2(v)
	left := l.Apply(ir.USubSat, n, base)
	if t.IsScalable() {
		lanes := t.WithElem(l.Type(left))
		return l.Cmp(ir.ULT, l.Make(ir.StepVector, lanes), l.Splat(lanes, left))
	}
	// Clamped to the number of lanes, what remains fits narrow lanes, even as a signed number.
	lanes := t.WithBits(max(promotedType(t).ElemBits(), ir.CeilPow2(ir.Log2(t.Lanes())+2)))
	if l.Type(left).Bits() < 32 {
		left = l.Cast(ir.ZExt, ir.I32, left)
	}
	left = l.Resize(ir.ZExt, lanes.Elem(), l.ApplyInt(ir.UMin, left, int64(t.Lanes())))
	return l.Cmp(ir.SGT, l.Splat(lanes, left), l.Make(ir.StepVector, lanes))
}
