package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// advance returns an address after n steps of some bytes.
func (w *widener) advance(address, n, step ir.Value) ir.Value {
	n = w.Resize(ir.SExt, w.Type(step), n)
	if stride, ok := w.Sint(step); ok && stride > 0 {
		if count, ok := w.Sint(n); ok {
			return w.Offset(address, count*stride)
		}
		return w.PtrAdd(address, n, uint64(stride), 0)
	}
	return w.PtrAdd(address, w.Apply(ir.Mul, n, step), 1, 0)
}

// address returns where a stream is in the first lane of this part. Where the target can scale the counter in
// an address, all streams share it, and else each has a pointer of its own.
func (w *widener) address(s *stream, offset int64) ir.Value {
	base, step := w.outside(s.base), w.outside(s.step)
	t := w.Type(step)
	sharesCounter := s.constant && (s.stride == 0 || w.p.target.Info().ScalesIndex(s.stride))
	if w.header == ir.NoBlock || sharesCounter {
		base = w.advance(base, w.i, step)
	} else {
		base = w.stepping(w.advance(base, w.start, step), w.Apply(ir.Mul, step, w.lanes(t, w.parts)))
		if s.constant && w.endTest.phi == ir.None {
			w.endTest = endTest{base, w.advance(w.outside(s.base), w.limit, step)}
		}
	}
	if s.inner != nil {
		base = w.advance(base, w.valueOf(s.inner.counter), w.outside(s.innerStep))
	}
	skipped := w.ApplyInt(ir.Add, w.Apply(ir.Mul, step, w.lanes(t, w.part)), offset)
	return w.PtrAdd(base, skipped, 1, 0)
}

// memory makes an access with the alignment and the alias tag of a.
func (w *widener) memory(a *access, op ir.Op, t ir.Type, scale uint8, args ...ir.Value) ir.Value {
	return w.Memory(op, t, a.align, ir.Access{Tag: a.Tag, Scale: scale}, args...)
}

// load widens a load. Where it is a masked load, its lanes that are off hold zero.
func (w *widener) load(a *access) ir.Value {
	elem, mask := w.p.Type(a.value), w.gated(w.p.accessMask(a))
	t := w.typeOf(elem)
	switch a.pattern {
	case uniform:
		return w.memory(a, ir.Load, elem, 0, w.address(a.stream, a.offset))
	case adjacent:
		return w.loadField(a, t)
	case packed:
		return w.loadPacked(a)
	case guarded:
		return w.loadGuarded(a, mask)
	case windowed:
		return w.loadWindow(a)
	case bitwise:
		return w.loadBits(a)
	}
	if w.looksUp(a) {
		return w.loadFromTable(a)
	}
	base, indices, scale := w.gatherOperands(a)
	if !w.goesByLanes(mask) {
		return w.memory(a, ir.Gather, t, scale, base, indices, mask, w.Zero(t))
	}
	return w.fromLanes(t, 0, func(i int) ir.Value {
		return w.memory(a, ir.Load, elem, 0, w.laneAddress(base, indices, scale, i))
	})
}

// fromLanes builds a vector in pieces of a size that any target inserts into.
func (w *widener) fromLanes(t ir.Type, first int, lane func(i int) ir.Value) ir.Value {
	if half := t.Halved(); t.Bits() > 128 {
		low := w.fromLanes(half, first, lane)
		return w.Concat(low, w.fromLanes(half, first+half.Lanes(), lane))
	}
	x := w.Undef(t)
	for i := range t.Lanes() {
		x = w.InsertAt(x, lane(first+i), i)
	}
	return x
}

func (w *widener) store(a *access) {
	if a.isDeferred {
		return
	}
	value, mask := w.p.Arg(a.value, 2), w.gated(w.p.accessMask(a))
	switch a.pattern {
	case uniform: // the last iteration overwrites the others
		last := w.valueOf(value)
		if w.p.varies(value) {
			last = w.Make(ir.ExtractLane, w.p.Type(value), last, w.ApplyInt(ir.Add, w.activeCount(), -1))
		}
		w.memory(a, ir.Store, ir.Void, 0, w.address(a.stream, a.offset), last)
	case adjacent:
		if w.p.position(a) == w.p.node(a.value).at {
			w.storeGroup(a)
		}
	case packed:
		w.storePacked(a)
	case bitwise:
		w.storeBits(a)
	default:
		base, indices, scale := w.gatherOperands(a)
		if !w.goesByLanes(mask) {
			values := w.vector(value)
			w.unlessIdle(a, mask, func() { w.memory(a, ir.Scatter, ir.Void, scale, base, indices, values, mask) })
			return
		}
		for i := range w.shape.Lanes() {
			w.memory(a, ir.Store, ir.Void, 0, w.laneAddress(base, indices, scale, i), w.Extract(w.vector(value), i))
		}
	}
}

// activeCount returns how many lanes of this vector are below the limit.
func (w *widener) activeCount() ir.Value {
	if w.active == ir.None {
		return w.lanes(w.p.index, 1)
	}
	return w.Apply(ir.UMin, w.remaining, w.lanes(w.p.index, 1))
}

// goesByLanes reports whether a gather or a scatter under a mask becomes one scalar access for each lane.
func (w *widener) goesByLanes(mask ir.Value) bool {
	return w.variant&byLanes != 0 && w.IsOnes(mask) && !w.shape.IsScalable()
}

func (w *widener) laneAddress(base, indices ir.Value, scale uint8, i int) ir.Value {
	return w.PtrAdd(base, w.Resize(ir.SExt, w.Type(base).AsInt(), w.Extract(indices, i)), uint64(scale), 0)
}

// gatherOperands returns the operands of a gather or a scatter.
func (w *widener) gatherOperands(a *access) (base, indices ir.Value, scale uint8) {
	if a.pattern == indexed {
		indices = w.vector(w.p.Arg(a.value, 0))
		if a.table != nil && a.size < 4 {
			indices = w.Cast(a.indexExtension(), w.typeOf(ir.I32), indices)
		}
		return w.outside(a.base), indices, a.scale
	}
	step := w.outside(a.stream.step)
	if s := a.stream; s.constant && s.distance() < math.MaxInt32/(MaxWidth*MaxInterleave) {
		step = w.Int(ir.I32, s.stride) // every lane's offset fits in 32 bits
	}
	return w.address(a.stream, a.offset), w.multiplesOf(step), 1
}

// records returns the lowest address of a group's wide access, and its mask.
func (w *widener) records(a *access) (address, mask ir.Value) {
	s := a.stream
	address, mask = w.address(s, a.group.offset), w.gated(w.p.accessMask(a))
	if s.stride < 0 { // the last lane has the lowest address
		address = w.advance(address, w.ApplyInt(ir.Add, w.lanes(w.p.index, 1), -1), w.outside(s.step))
		mask = w.Apply(ir.Reverse, mask)
	}
	return address, w.maskOfFields(a, mask)
}

// maskOfFields returns which fields a group accesses, given which records.
func (w *widener) maskOfFields(a *access, records ir.Value) ir.Value {
	g, n := a.group, len(a.group.fields)
	t := w.Type(records).WithLanes(n * w.shape.Lanes())
	// A load may read a gap that has a record beyond it, and a stage of whole vectors leaves one for that. A masked
	// stage leaves none, so it must skip the last gap even where a constant count has made its mask all ones.
	mayReadLastGap := w.active == ir.None || g.trailingGap() == 0
	switch {
	case n == 1:
		return records
	case a.isStore && g.hasGaps():
	case w.IsOnes(records) && mayReadLastGap:
		return w.Int(t, -1)
	case records == w.active:
		count := w.ApplyInt(ir.Add, w.ApplyInt(ir.Mul, w.activeCount(), int64(n)), -int64(g.trailingGap()))
		return w.Make(ir.LaneMask, t, w.Zero(w.p.index), count)
	}
	masks := make([]ir.Value, n)
	for i, field := range g.fields {
		masks[i] = records
		if field == nil {
			masks[i] = w.Zero(w.Type(records))
		}
	}
	return w.Make(ir.Interleave, t, masks...)
}

// inOrder turns the order of the lanes into that of their addresses, or back.
func (w *widener) inOrder(a *access, x ir.Value) ir.Value {
	if a.advance < 0 || a.stream != nil && a.stream.stride < 0 {
		return w.Apply(ir.Reverse, x)
	}
	return x
}

// loadField loads all fields of a group at the first of them.
func (w *widener) loadField(a *access, t ir.Type) ir.Value {
	g, at := a.group, w.p.node(a.value).at
	if w.p.position(a) != at {
		return w.values[at]
	}
	n := len(g.fields)
	address, mask := w.records(a)
	var wide ir.Value
	if whole := t.WithLanes(n * t.Lanes()); w.IsOnes(mask) {
		wide = w.groupAccess(a, ir.Load, whole, address)
	} else {
		wide = w.groupAccess(a, ir.MaskedLoad, whole, address, mask, w.Zero(whole))
	}
	for _, b := range g.all {
		field := wide
		if n > 1 {
			number := uint8(slices.Index(g.fields, b))
			field = w.Emit(ir.Inst{Op: ir.Deinterleave, Type: t, Sub: number, Aux: uint64(n)}, wide)
		}
		if b.readsAhead && w.p.opts.Portable {
			field = w.Apply(ir.Freeze, field) // past the exit it may be undefined, and yet index a table
		}
		w.values[w.p.node(b.value).at] = w.inOrder(a, field)
	}
	return w.values[at]
}

// groupAccess is memory for an access that may span fields of several alias tags.
func (w *widener) groupAccess(a *access, op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	if len(a.group.fields) == 1 {
		return w.memory(a, op, t, 0, args...)
	}
	return w.Memory(op, t, a.group.align(), ir.Access{}, args...)
}

func (w *widener) storeGroup(a *access) {
	t := w.typeOf(w.p.DataType(a.source))
	fields := make([]ir.Value, len(a.group.fields))
	for i, b := range a.group.fields {
		fields[i] = w.Undef(t)
		if b != nil {
			fields[i] = w.inOrder(a, w.vector(w.p.Arg(b.value, 2)))
		}
	}
	wide := fields[0]
	if len(fields) > 1 {
		wide = w.Make(ir.Interleave, t.WithLanes(len(fields)*t.Lanes()), fields...)
	}
	address, mask := w.records(a)
	if w.IsOnes(mask) {
		w.groupAccess(a, ir.Store, ir.Void, address, wide)
	} else {
		w.unlessIdle(a, mask, func() { w.groupAccess(a, ir.MaskedStore, ir.Void, address, wide, mask) })
	}
}

// unlessIdle writes a store under a mask. Where that takes instructions for each lane, on or off, a branch skips them if
// all are off: under a rare condition the scalar loop does next to nothing, and the vectors must not do more.
//
//	masked.store p, x, mask    =>    if any(mask) { masked.store p, x, mask }
//
// The store must compute nothing, since what follows may reuse any value but is not dominated by its block.
func (w *widener) unlessIdle(a *access, mask ir.Value, store func()) {
	if w.p.isUnmasked(a) || w.p.hasNative(a) {
		store()
		return
	}
	some, after := w.NewBlock(), w.NewBlock()
	// Nothing is known of the condition, so the price is that of one that nearly always holds in some lane.
	w.Branch(w.Reduce(ir.Or, 0, w.Apply(ir.Freeze, mask)), ir.Certain-ir.Certain/64, some, after)
	w.Block = some
	store()
	w.Jump(after)
	w.Block = after
}
