package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Bounds on the loops whose memory is looked into.
const (
	maxHoistBlocks   = 32
	maxHoistAccesses = 64
)

// hoister moves what is invariant out of one loop.
type hoister struct {
	*Optimizer
	loop       *analysis.Loop
	preheader  ir.Block   // NoBlock until something is moved
	accesses   []ir.Value // all that reads or writes memory in the loop
	hasAliases bool
}

// HoistInvariants computes invariants ahead of their loops, and keeps in a value a place in memory that each
// iteration updates (sink.go).
//
//	for i := range n {              t := *scale * 2
//		out[i] = *scale * 2    =>   for i := range n {
//	}                                   out[i] = t
//	                                }
//
// It goes from the innermost loops outward, a level at a time. The work on a loop adds blocks to the loops around it,
// so the function is analyzed again between levels.
func (o *Optimizer) HoistInvariants() {
	o.analyze()
	if len(o.loops.All) == 0 {
		return
	}
	h := hoister{Optimizer: o}
	sunk := false
	for height := 0; o.hasSmallLoopAt(height); height++ {
		o.analyze()
		for i := len(o.loops.All) - 1; i >= 0; i-- {
			loop := &o.loops.All[i]
			if loop.Height == height && len(loop.Blocks) <= maxHoistBlocks {
				sunkHere := h.improve(loop)
				sunk = sunk || sunkHere
			}
		}
	}
	if h.hasAliases {
		o.leaveAliases()
	}
	if sunk {
		o.Sweep()
		o.PromoteSlots()
	}
}

// hasSmallLoopAt may use an old analysis, since hoisting keeps the loops' nesting and only makes them larger.
func (o *Optimizer) hasSmallLoopAt(height int) bool {
	return slices.ContainsFunc(o.loops.All, func(l analysis.Loop) bool {
		return l.Height == height && len(l.Blocks) <= maxHoistBlocks
	})
}

// improve works on one loop, and reports whether it sank a store.
func (h *hoister) improve(loop *analysis.Loop) (sunk bool) {
	h.enterLoop(loop)
	if !h.hasOneWayIn(loop) {
		return false
	}
	h.loop, h.preheader = loop, ir.NoBlock
	known := h.findAccesses()
	if !known {
		return false
	}
	if !h.hasAliases { // nothing has moved yet
		h.aliases.Compute(h.Func)
		h.hasAliases = true
	}
	h.hoistAll()
	return loop.Innermost && h.sinkStores()
}

// findAccesses reports false if the loop's accesses are too many, or if one of them is a call or the like.
func (h *hoister) findAccesses() (known bool) {
	h.accesses = h.accesses[:0]
	for _, b := range h.loop.Blocks {
		for _, v := range h.Blocks[b].Insts {
			in := h.At(v)
			if !in.Reads() && !in.Writes() {
				continue
			}
			hasAddress := in.Op.IsAccess() || in.Op == ir.LifetimeStart || in.Op == ir.LifetimeEnd
			if !hasAddress || len(h.accesses) == maxHoistAccesses {
				return false
			}
			h.accesses = append(h.accesses, v)
		}
	}
	return true
}

// needPreheader returns a block that runs just when the loop is entered.
func (h *hoister) needPreheader() ir.Block {
	if h.preheader == ir.NoBlock {
		h.preheader = h.loop.Preheader
	}
	if h.preheader == ir.NoBlock {
		h.preheader = h.splitWayIn(h.loop)
	}
	return h.preheader
}

func (h *hoister) isInside(v ir.Value) bool { return h.loop.Defines(h.Func, v) }

// isFree reports whether an operation usually costs nothing where it is, so that it is not worth a register.
func (h *hoister) isFree(v ir.Value) bool {
	switch h.Op(v) {
	case ir.PtrAdd:
		return h.Op(h.Arg(v, 1)) == ir.Const
	case ir.ICmp, ir.Trunc, ir.PtrToInt, ir.IntToPtr, ir.Freeze:
		return true
	}
	return false
}

// isInvariant looks through a few free operations, which stay in the loop until a user of them moves.
func (h *hoister) isInvariant(v ir.Value, depth int) bool {
	const reach = 3
	if !h.isInside(v) {
		return true
	}
	return depth < reach && h.isFree(v) && h.hasInvariantOperands(v, depth+1)
}

func (h *hoister) hasInvariantOperands(v ir.Value, depth int) bool {
	for _, arg := range h.Args(v) {
		if !h.isInvariant(arg, depth) {
			return false
		}
	}
	return true
}

// move places an invariant in the preheader, after its operands. It stays listed in its old block until dropMoved.
func (h *hoister) move(v ir.Value) {
	if !h.isInside(v) {
		return
	}
	for _, arg := range h.Args(v) {
		h.move(arg)
	}
	h.Append(h.needPreheader(), v)
}

func (h *hoister) dropMoved() {
	if h.preheader == ir.NoBlock {
		return
	}
	for _, b := range h.loop.Blocks {
		h.Blocks[b].Insts = slices.DeleteFunc(h.Blocks[b].Insts, func(v ir.Value) bool { return h.At(v).Block != b })
	}
}

func (h *hoister) hoistAll() {
	for _, b := range h.loop.Blocks {
		if h.loops.Of(b) != h.loop {
			continue // an inner loop has had its turn
		}
		for _, v := range h.Blocks[b].Insts {
			if h.hasInvariantOperands(v, 0) && h.shouldMove(v) {
				h.move(v)
			}
		}
	}
	h.dropMoved()
}

func (h *hoister) shouldMove(v ir.Value) bool {
	if h.Op(v) == ir.Load {
		return h.canHoistLoad(v)
	}
	if !analysis.CanSpeculate(h.Func, v) || h.isFree(v) || h.loop.Latch == ir.NoBlock {
		return false
	}
	// What an outer loop does only at times is not worth a register through all of its inner loops.
	return h.loop.Innermost || h.cfg.Dominates(h.At(v).Block, h.loop.Latch)
}

func (h *hoister) canHoistLoad(load ir.Value) bool {
	in, at := h.At(load), analysis.Locate(h.Func, load)
	if in.Has(ir.Volatile) || at.Size == analysis.AnySize {
		return false
	}
	// The header runs whenever the preheader does, so its loads add no fault. Any other must be unable to fault.
	if in.Block != h.loop.Header {
		cannotFault := at.Index == ir.None && analysis.Dereferenceable(h.Func, h.Arg(load, 0)) >= uint64(at.Size)
		if !cannotFault {
			return false
		}
	}
	// The address is invariant, so what holds of one iteration holds of all.
	return !slices.ContainsFunc(h.accesses, func(v ir.Value) bool { return h.At(v).Writes() && h.mayTouch(v, &at) })
}

func (h *hoister) mayTouch(v ir.Value, at *analysis.Location) bool {
	return h.aliases.MayWrite(v, at) || h.aliases.MayRead(v, at)
}
