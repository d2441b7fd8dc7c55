package stretch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// promoteCells treats a field that the loop updates like one of its variables, which is written on handing back.
//
//	for _, c := range s {                n := len(w.buf)
//		w.buf = append(w.buf, c)   =>    for _, c := range s { w.buf[:cap][n] = c; n++ }
//	}                                    len(w.buf) = n
//
// It reports whether there was one.
func (l *Loop) promoteCells() (promoted bool) {
	if l.Unsafe {
		return false
	}
	for _, store := range l.instructions(l.writesOutside) {
		// Earlier ones may have changed the function.
		if l.Op(store) == ir.Store && l.writesOutside(store) && l.newHoister(l.Head()).promoteCell(store) {
			promoted = true
		}
	}
	return promoted
}

func (h *hoister) promoteCell(store ir.Value) bool {
	address, t := h.Arg(store, 0), h.Type(h.Arg(store, 1))
	if !h.isInvariant(address) || h.isElement(address) {
		return false
	}
	cell := analysis.Locate(h.Func, store)
	var own []ir.Value
	var avoided []extent
	for _, b := range h.loop.Blocks {
		for _, v := range h.Blocks[b].Insts {
			if !h.Op(v).IsAccess() || !h.aliases.MayWrite(v, &cell) && !h.aliases.MayRead(v, &cell) {
				continue
			}
			if !h.Op(v).IsOneOf(ir.Load, ir.Store) {
				return false
			}
			other := analysis.Locate(h.Func, v)
			e, isKnown := h.extentOf(v)
			switch {
			case other.Address == cell.Address && h.DataType(v) == t:
				own = append(own, v)
			case other.SameTerms(cell.Address):
				return false
			case h.isInvariant(h.Arg(v, 0)):
				avoided = append(avoided, extent{h.Arg(v, 0), h.Int(ir.I64, 1), other.Size})
			case isKnown:
				avoided = append(avoided, e)
			default:
				return false
			}
		}
	}
	h.avoid(address, cell.Size, avoided)
	h.keepInSlot(*h.At(store), address, t, own)
	return true
}

// keepInSlot makes some accesses of a cell use a slot. The store is one of them, as it was.
func (h *hoister) keepInSlot(store ir.Inst, address ir.Value, t ir.Type, accesses []ir.Value) {
	h.Block = h.At(h.ahead).Block
	slot := h.Alloca(h.Type(address), uint64(t.Bytes()), t.Bytes())
	initial := h.Memory(ir.Load, t, store.Align(), store.Access(), address)
	h.Store(slot, initial, t.Bytes())
	for _, v := range accesses {
		h.SetArg(v, 0, slot)
	}
	h.Block = h.Head()
	noted := h.Load(t, slot, t.Bytes())

	// A cell that is as it was may be another goroutine's to write. The count, which is stored last, takes the store then.
	back := &h.Blocks[h.Back()]
	back.Insts = slices.DeleteFunc(back.Insts, func(v ir.Value) bool { return v == h.done })
	h.Block = h.Back()
	bits := ir.Int(t.Bits())
	isChanged := h.Cmp(ir.NE, h.Bitcast(bits, noted), h.Bitcast(bits, initial))
	h.Store(h.Select(isChanged, address, h.Params[0]), noted, store.Align())
	h.Append(h.Block, h.done)
}
