package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Bounds on the loops whose memory is looked into.
const (
	maxHoistBlocks = 32
	maxTouches     = 64
)

// hoister moves what is invariant out of one loop.
type hoister struct {
	*Optimizer
	loop    *analysis.Loop
	ahead   ir.Block
	touches []ir.Value // what reads or writes memory
	opaque  bool       // they are too many to know, or one is a call
	moved   bool
}

// HoistInvariants computes invariants ahead of their loops, and keeps in a value a place in memory that each
// iteration updates.
func (o *Optimizer) HoistInvariants() {
	o.analyze()
	o.aliases.Reset(o.Func)
	promoted := false
	h := hoister{Optimizer: o}
	for i := len(o.loops.All) - 1; i >= 0; i-- {
		loop := &o.loops.All[i]
		if loop.Entering == ir.NoBlock || !isBranch(o.Op(o.Terminator(loop.Entering))) {
			continue
		}
		h.loop, h.ahead, h.moved = loop, ir.NoBlock, false
		if h.survey(); !h.opaque {
			h.hoistAll()
			promoted = loop.Innermost && h.promoteStores() || promoted
		}
	}
	if promoted {
		o.Sweep()
		o.PromoteSlots()
	}
}

func (h *hoister) survey() {
	h.touches, h.opaque = h.touches[:0], len(h.loop.Blocks) > maxHoistBlocks
	for _, b := range h.loop.Blocks {
		if h.opaque {
			return
		}
		for _, v := range h.Blocks[b].Insts {
			if in := h.At(v); in.Reads() || in.Writes() {
				h.touches = append(h.touches, v)
				h.opaque = h.opaque || len(h.touches) > maxTouches || !in.Op.IsAccess() && in.Op != ir.LifetimeStart && in.Op != ir.LifetimeEnd
			}
		}
	}
}

// preheader returns a block that runs just when the loop is entered.
func (h *hoister) preheader() ir.Block {
	if h.ahead == ir.NoBlock {
		preds := h.Blocks[h.loop.Header].Preds
		in := preds[slices.IndexFunc(preds, func(e ir.Edge) bool { return !slices.Contains(h.loop.Latches, e.Block) })]
		if h.ahead = in.Block; h.Op(h.Terminator(in.Block)) != ir.Br {
			h.ahead, h.analyzed = h.SplitEdge(in.Block, int(in.Index)), false
		}
	}
	return h.ahead
}

// isInside also counts the blocks that were added for the loops inside this one.
func (h *hoister) isInside(v ir.Value) bool {
	b := h.At(v).Block
	for b != ir.NoBlock && b != h.ahead && !h.cfg.Reachable(b) {
		b = h.Pred(b, 0)
	}
	return b != h.ahead && h.loop.Contains(b)
}

// isFree reports whether an operation usually costs nothing where it is, so that it is not worth a register.
func (h *hoister) isFree(v ir.Value) bool {
	op := h.Op(v)
	return op == ir.PtrAdd && h.Op(h.Arg(v, 1)) == ir.Const || op == ir.ICmp || op == ir.Trunc || op == ir.PtrToInt || op == ir.IntToPtr || op == ir.Freeze
}

func (h *hoister) isInvariant(v ir.Value, depth int) bool {
	const reach = 3
	return !h.isInside(v) || depth < reach && h.isFree(v) && h.hasInvariantOperands(v, depth+1)
}

func (h *hoister) hasInvariantOperands(v ir.Value, depth int) bool {
	return !slices.ContainsFunc(h.Args(v), func(arg ir.Value) bool { return !h.isInvariant(arg, depth) })
}

func (h *hoister) move(v ir.Value) {
	if h.isInside(v) {
		for _, arg := range h.Args(v) {
			h.move(arg)
		}
		h.Append(h.preheader(), v)
		h.moved = true
	}
}

func (h *hoister) hoistAll() {
	for _, b := range h.loop.Blocks {
		if h.loops.Of(b) != h.loop {
			continue
		}
		for _, v := range h.Blocks[b].Insts {
			if h.hasInvariantOperands(v, 0) && h.isWorthMoving(v) {
				h.move(v)
			}
		}
	}
	h.dropMoved()
}

func (h *hoister) dropMoved() {
	for i := 0; i < len(h.loop.Blocks) && h.moved; i++ {
		b := h.loop.Blocks[i]
		h.Blocks[b].Insts = slices.DeleteFunc(h.Blocks[b].Insts, func(v ir.Value) bool { return h.At(v).Block != b })
	}
}

func (h *hoister) isWorthMoving(v ir.Value) bool {
	in := h.At(v)
	if in.Op != ir.Load {
		return analysis.CanSpeculate(h.Func, v) && !h.isFree(v) && h.loop.Latch != ir.NoBlock && (h.loop.Innermost || h.cfg.Dominates(in.Block, h.loop.Latch))
	}
	at := analysis.Locate(h.Func, v)
	return !in.Has(ir.Volatile) && at.Size != analysis.AnySize &&
		(in.Block == h.loop.Header || at.Index == ir.None && analysis.Dereferenceable(h.Func, h.Arg(v, 0)) >= uint64(at.Size)) &&
		!slices.ContainsFunc(h.touches, func(w ir.Value) bool { return h.At(w).Writes() && h.mayMeet(w, &at) })
}

// mayMeet reports whether v may touch an invariant location, in any iteration.
func (h *hoister) mayMeet(v ir.Value, at *analysis.Location) bool {
	return h.aliases.MayWrite(v, at) || h.aliases.MayRead(v, at)
}

// promoteStores gives a stack slot to each invariant place that every iteration stores to, and that nothing
// else touches. It reports whether there was one.
func (h *hoister) promoteStores() (promoted bool) {
	h.exits = h.loop.Exits(h.Func, h.exits[:0])
	for _, store := range h.touches {
		if in := h.At(store); in.Op != ir.Store || in.Has(ir.Volatile) || !h.isInvariant(h.Arg(store, 0), 0) ||
			slices.ContainsFunc(h.exits, func(e analysis.Exit) bool {
				return !h.cfg.Dominates(in.Block, e.From) || !isBranch(h.Op(h.Terminator(e.From)))
			}) {
			continue
		}
		at, t := analysis.Locate(h.Func, store), h.Type(h.Arg(store, 1))
		var own []ir.Value
		alone := !t.IsAggregate() && !t.IsScalable() && len(h.exits) > 0
		for _, v := range h.touches {
			if op := h.Op(v); !h.isInside(v) {
				continue
			} else if (op == ir.Load && h.Type(v) == t || op == ir.Store && h.Type(h.Arg(v, 1)) == t) && !h.At(v).Has(ir.Volatile) && h.Arg(v, 0) == h.Arg(store, 0) {
				own = append(own, v)
			} else {
				alone = alone && !h.mayMeet(v, &at)
			}
		}
		if alone && h.Op(h.Arg(store, 0)) != ir.Alloca {
			h.promote(store, own)
			promoted = true
		}
	}
	return promoted
}

func (h *hoister) promote(store ir.Value, accesses []ir.Value) {
	in, address, t := *h.At(store), h.Arg(store, 0), h.Type(h.Arg(store, 1))
	h.move(address)
	h.dropMoved()
	h.Block, h.Pos = h.preheader(), in.Pos
	slot := h.Alloca(h.Type(address), uint64(t.Bytes()), 1)
	h.Store(slot, h.Memory(ir.Load, t, in.Align(), in.Access(), address), 1)
	for _, v := range accesses {
		h.SetArg(v, 0, slot)
		h.At(v).Sub = 0
	}
	for _, exit := range h.exits {
		h.Block, h.analyzed = h.SplitEdge(exit.From, exit.Index), false
		h.Emit(in, address, h.Load(t, slot, 1))
	}
}
