package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// packedLanes returns the lowest address of a packed access, and its mask in the order of the addresses.
func (w *widener) packedLanes(a *access) (address, mask ir.Value) {
	address, mask = w.valueOf(w.p.Arg(a.value, 0)), w.gated(w.p.accessMask(a))
	if a.storesEvery {
		fromLast := w.Not(w.Make(ir.LaneMask, w.shape, w.Zero(w.p.index), w.ApplyInt(ir.Add, w.activeCount(), -1)))
		mask = w.Apply(ir.Or, mask, w.ifActive(fromLast, w.Zero(w.shape)))
	}
	if a.advance < 0 {
		further := w.ApplyInt(ir.Add, w.Make(ir.CountSet, w.p.index, mask), -1)
		address = w.advance(address, further, w.Int(w.Type(address).AsInt(), a.advance))
	}
	return address, w.inOrder(a, mask)
}

// recordLanes returns the type in which the records of a packed access move, and the mask for that.
// A short record is one lane, and any other as many as it has fields.
func (w *widener) recordLanes(a *access, mask ir.Value) (ir.Type, ir.Value) {
	n, bytes := len(a.group.fields), a.recordBytes()
	switch {
	case n == 1:
		return w.typeOf(w.p.DataType(a.source)), mask
	case bytes <= 8 && ir.IsPow2(bytes) && !w.shape.IsScalable():
		return w.typeOf(ir.Int(8 * int(bytes))), mask
	}
	t := w.fieldLanes(a)
	return t, w.Make(ir.Interleave, t.AsBool(), slices.Repeat([]ir.Value{mask}, n)...)
}

// fieldLanes returns the type that has an integer for each field of each record.
func (w *widener) fieldLanes(a *access) ir.Type {
	return w.typeOf(ir.Int(8 * int(a.size))).WithLanes(len(a.group.fields) * w.shape.Lanes())
}

// reinterpret gives the bits of each lane another type of the same size.
func (w *widener) reinterpret(elem ir.Type, x ir.Value) ir.Value {
	op := ir.Bitcast
	if elem.IsPtr() {
		op = ir.IntToPtr
	} else if w.Type(x).IsPtr() {
		op = ir.PtrToInt
	}
	return w.Cast(op, w.Type(x).WithElem(elem), x)
}

// storePacked stores all fields of a record at the last of them.
func (w *widener) storePacked(a *access) {
	if w.p.position(a) != w.p.node(a.value).at {
		return
	}
	var fields []ir.Value
	for _, b := range a.group.fields {
		fields = append(fields, w.inOrder(a, w.vector(w.p.Arg(b.value, 2))))
	}
	address, mask := w.packedLanes(a)
	t, mask := w.recordLanes(a, mask)
	records := fields[0]
	if len(fields) > 1 {
		for i, field := range fields {
			fields[i] = w.reinterpret(w.fieldLanes(a).Elem(), field)
		}
		records = w.Bitcast(t, w.Make(ir.Interleave, w.fieldLanes(a), fields...))
	}
	w.groupAccess(a, ir.CompressStore, ir.Void, address, records, mask)
}

// loadPacked loads all fields of a record at the first of them.
func (w *widener) loadPacked(a *access) ir.Value {
	g, at := a.group, w.p.node(a.value).at
	if w.p.position(a) != at {
		return w.values[at]
	}
	address, mask := w.packedLanes(a)
	t, mask := w.recordLanes(a, mask)
	records := w.groupAccess(a, ir.ExpandLoad, t, address, mask, w.Zero(t))
	for _, b := range g.all {
		field := records
		if n := len(g.fields); n > 1 {
			all := w.Bitcast(w.fieldLanes(a), records)
			in := ir.Inst{Op: ir.Deinterleave, Type: w.typeOf(w.Type(all).Elem()), Aux: uint64(n)}
			in.Sub = uint8(slices.Index(g.fields, b))
			field = w.reinterpret(w.p.Type(b.value), w.Emit(in, all))
		}
		w.values[w.p.node(b.value).at] = w.inOrder(a, field)
	}
	return w.values[at]
}
