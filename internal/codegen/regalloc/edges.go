package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// resolver makes the state at the end of each block meet the one that its successors start in, phis included.
//
//	pred ends with:     a in r0 (dirty), b in r1, c in memory         store a
//	succ starts with:   a in memory, x = phi [b] in r2, c in r1   =>  r2 = r1
//	                                                                  r1 = load c
//
// It works in two steps. Collect needs the assigner's states, and the phis' slots joined. It leaves a parallel copy
// for each edge, and counts its stores in slot.storeRate. Emit needs the blocks to have their final code, and
// slot.storeAtDef decided. It leaves the copies in place, no phis, and the function's new Order.
type resolver struct {
	function
	live   *liveness
	slots  *slotTable
	states states

	edges []edge
	moves []move // of all edges

	out        copier
	viaSpare   []move     // of the current edge: moves to slots from memory or constants
	deferred   []move     // of the current edge: from temporary slots to those of phis
	borrowed   []move     // that restore a register that served as a spare
	splitAfter []ir.Block // by block: the next block to follow it in Order, of those split off edges; 0 for none
}

// edge is the parallel copy between two blocks. A move with neither to nor phi stores a value in its own slot.
type edge struct {
	from    ir.Block
	succ    int32 // the index among the successors of from
	to      ir.Block
	moves   span
	isEarly bool // see early.go
}

// What the scratch of a value says while the edges into a block that it is live into are collected.
const (
	mayBeDirty = iota
	mustBeClean
)

func (r *resolver) collect(fn *function, live *liveness, states states, slots *slotTable) {
	r.function, r.live, r.slots, r.states = *fn, live, slots, states
	r.edges, r.moves = r.edges[:0], r.moves[:0]
	for _, b := range r.order {
		preds := r.f.Blocks[b].Preds
		if len(preds) < 2 {
			continue // it starts as its predecessor ends
		}
		isLive := r.marks.fresh()
		for _, in := range live.liveInto(b) {
			v := &r.values[in.value]
			v.mark, v.scratch = isLive, mustBeClean
		}
		for _, at := range states.at(r.blocks[b].entry) {
			if !at.clean {
				r.values[at.value].scratch = mayBeDirty
			}
		}
		for i, e := range preds {
			if r.blocks[e.Block].inOrder() {
				r.collectEdge(b, i, isLive)
			}
		}
	}
}

// collectEdge finds the moves on the edge into b from its predecessor i.
func (r *resolver) collectEdge(b ir.Block, i int, isLive int32) {
	block, first := &r.f.Blocks[b], int32(len(r.moves))
	e := block.Preds[i]
	pred, frequency := &r.blocks[e.Block], r.edgeFrequency(e)
	exit := r.states.at(pred.exit)
	for _, at := range exit {
		v := &r.values[at.value]
		v.reg, v.clean = at.reg, at.clean // until the end of this function
		if v.mark == isLive && v.scratch == mustBeClean {
			r.makeClean(at.value, frequency)
		}
	}
	for _, at := range r.states.at(r.blocks[b].entry) {
		if v := &r.values[at.value]; v.mark == isLive && v.reg != at.reg {
			r.moves = append(r.moves, move{value: at.value, class: v.class, from: v.reg, to: at.reg})
		}
	}
	for j := range block.Phis {
		r.collectPhi(block.Phis[j].Def, block.Phis[j].Args[i], pred.end, frequency)
	}
	for _, at := range exit {
		r.values[at.value].reg = mach.NoReg
	}
	if end := int32(len(r.moves)); end > first {
		r.edges = append(r.edges, edge{from: e.Block, succ: e.Index, to: b, moves: span{first, end}})
	}
}

// makeClean has the edge store a value in its slot, unless it is there.
func (r *resolver) makeClean(vreg mach.VReg, frequency float32) {
	if v := &r.values[vreg]; v.reg != mach.NoReg && !v.clean {
		v.clean = true
		r.slots.of(v).storeRate += max(frequency, minFrequency)
		r.moves = append(r.moves, move{value: vreg, class: v.class, from: v.reg})
	}
}

// collectPhi has the edge, which is at pos, pass an argument to a phi.
func (r *resolver) collectPhi(def, argument mach.VReg, pos position, frequency float32) {
	phi, arg := &r.values[def], &r.values[argument]
	if isUndefined := argument == 0 || arg.remat && r.f.VRegs[argument].Remat.Op == mach.Define; isUndefined {
		return
	}
	m := move{value: argument, class: r.file.narrower(phi.class, arg.class), from: arg.reg, to: phi.defReg}
	if !phi.startsInSlot() {
		if isUsed := m.to != mach.NoReg; isUsed && m.to != m.from {
			r.moves = append(r.moves, m)
		}
		return
	}
	slot := r.slots.of(phi)
	slot.from, slot.to = min(slot.from, pos), max(slot.to, pos) // it is written outside the phi's own life
	if arg.slot != noSlot && r.slots.of(arg).leader == slot.leader {
		r.makeClean(argument, frequency) // the argument's slot is the phi's
		return
	}
	m.phi = def
	r.moves = append(r.moves, m)
}

// emit puts each parallel copy at the end of its block, or else in a new one.
func (r *resolver) emit() {
	r.out.reset(&r.function, r.slots, nil)
	r.splitAfter = r.splitAfter[:0]
	for i, e := range r.edges { // while no edge is split
		r.edges[i].isEarly = r.mayRunEarly(e)
	}
	for _, e := range r.edges {
		r.out.code, r.out.pos = r.out.code[:0], r.blocks[e.from].end
		r.emitCopy(e)
		if len(r.out.code) == 0 {
			continue
		}
		if from := &r.blocks[e.from]; !from.hasEarlyMoves && e.isEarly {
			from.hasEarlyMoves = true // those of the other edge might overwrite them
			r.insertEarly(e)
			continue
		}
		block := r.blockOn(e)
		last := len(block.Insts) - 1
		jump := block.Insts[last]
		block.Insts = append(append(block.Insts[:last], r.out.code...), jump)
	}
	f := r.f
	f.Order = f.Order[:0]
	for _, b := range r.order {
		f.Blocks[b].Phis = f.Blocks[b].Phis[:0]
		f.Order = append(f.Order, b)
		if len(r.splitAfter) > 0 {
			for next := r.splitAfter[b]; next != 0; next = r.splitAfter[next] {
				f.Order = append(f.Order, next)
			}
		}
	}
}

// blockOn returns a block that ends in a Jump and runs only when e is taken. It splits the edge if it must.
func (r *resolver) blockOn(e edge) *mach.Block {
	from := &r.f.Blocks[e.from]
	endsInJump := len(from.Insts) > 0 && from.Insts[len(from.Insts)-1].Op == mach.Jump
	if endsInJump && len(from.Succs) <= 1 {
		return from
	}
	if len(r.splitAfter) == 0 {
		r.splitAfter = ir.Resize(r.splitAfter, len(r.f.Blocks))
	}
	middle := r.f.SplitEdge(e.from, int(e.succ))
	r.splitAfter = append(r.splitAfter, r.splitAfter[e.from])
	r.splitAfter[e.from] = middle
	return &r.f.Blocks[middle]
}
