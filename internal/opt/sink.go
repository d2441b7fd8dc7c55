package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// cell is an invariant place in memory, and the loads and stores of it in a loop.
type cell struct {
	store    ir.Value // one that every way out of the loop has passed
	accesses []ir.Value
	tag      ir.AliasTag // one that is true of them all
}

// sinkStores gives a stack slot to each invariant place that the loop is sure to store to, and that nothing else
// touches. PromoteSlots then makes a value of the slot. It reports whether there was such a place.
//
//	                                slot := *sum
//	for i := range n {              for i := range n {
//		*sum += x[i]           =>       slot += x[i]
//	}                               }
//	                                *sum = slot
func (h *hoister) sinkStores() (sunk bool) {
	for _, store := range h.accesses {
		if !h.isSureStore(store) {
			continue
		}
		c, alone := h.cellOf(store)
		if alone {
			h.sink(c)
			sunk = true
		}
	}
	return sunk
}

// isSureStore reports whether v is a plain store to an invariant address, which runs before the loop can end.
// Loading that address ahead of the loop then adds no fault, and storing it afterwards no write.
func (h *hoister) isSureStore(v ir.Value) bool {
	if h.Op(v) != ir.Store || h.At(v).Has(ir.Volatile) {
		return false
	}
	address, t := h.Arg(v, 0), h.DataType(v)
	if t.IsAggregate() || t.IsScalable() || h.Op(address) == ir.Alloca || !h.isInvariant(address, 0) {
		return false
	}
	h.exits = h.loop.Exits(h.Func, h.exits[:0])
	for _, exit := range h.exits {
		if !h.cfg.Dominates(h.At(v).Block, exit.From) || !canSplitEdges(h.Op(h.Terminator(exit.From))) {
			return false
		}
	}
	return len(h.exits) > 0
}

// cellOf gathers the accesses that are just like a store, and reports whether no other may touch that place.
func (h *hoister) cellOf(store ir.Value) (c cell, alone bool) {
	at := analysis.Locate(h.Func, store)
	var others []ir.Value
	for _, v := range h.accesses {
		switch {
		case !h.isInside(v): // it has been hoisted
		case h.isAccessLike(v, store):
			c.accesses = append(c.accesses, v)
			if h.At(v).Access().Tag != at.Tag {
				at.Tag = 0 // the store's type says nothing of what this access may meet
			}
		default:
			others = append(others, v)
		}
	}
	for _, v := range others {
		if h.mayTouch(v, &at) {
			return c, false
		}
	}
	c.store, c.tag = store, at.Tag
	return c, true
}

// isAccessLike reports whether v is a plain load or store with the address and the type of a store.
func (h *hoister) isAccessLike(v, store ir.Value) bool {
	in := h.At(v)
	isPlain := (in.Op == ir.Load || in.Op == ir.Store) && !in.Has(ir.Volatile)
	if !isPlain || h.DataType(v) != h.DataType(store) {
		return false
	}
	return analysis.Decompose(h.Func, h.Arg(v, 0)) == analysis.Decompose(h.Func, h.Arg(store, 0))
}

func (h *hoister) sink(c cell) {
	in, address, t := *h.At(c.store), h.Arg(c.store, 0), h.DataType(c.store)
	access := in.Access()
	access.Tag = c.tag
	in.Aux = access.Pack()

	h.move(address)
	h.dropMoved()
	h.Block, h.Pos = h.needPreheader(), in.Pos
	slot := h.Alloca(h.Type(address), uint64(t.Bytes()), 1)
	h.Store(slot, h.Memory(ir.Load, t, in.Align(), access, address), 1)
	for _, v := range c.accesses {
		h.SetArg(v, 0, slot)
		h.At(v).Sub = 0 // the slot is aligned to a byte
	}
	for _, exit := range h.exits {
		h.Block = h.SplitEdge(exit.From, exit.Index)
		h.Emit(in, address, h.Load(t, slot, 1))
	}
}
