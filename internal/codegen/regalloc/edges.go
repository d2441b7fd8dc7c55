package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type resolver struct {
	edges     []edge
	edgeMoves []move
	indirect  []move // copies that pass through a spare register
	late      []move
	splitOff  []ir.Block // by block: the last of the blocks that were split off its edges, which chain the same way
}

// edge is the parallel copy between two blocks. A move with neither to nor phi stores a value in its own slot.
type edge struct {
	from  ir.Block
	succ  int32
	to    ir.Block
	moves span
}

// collectEdges compares the state at the end of each block with the one that its successors start in.
func (a *Allocator) collectEdges() {
	a.edges, a.edgeMoves = a.edges[:0], a.edgeMoves[:0]
	for _, b := range a.order {
		block := &a.f.Blocks[b]
		if len(block.Preds) < 2 {
			continue
		}
		// The mark says that a value is live into b, and scratch that b expects it in its slot.
		mark := a.newMark()
		for _, in := range a.liveInto(b) {
			a.values[in.value].mark, a.values[in.value].scratch = mark, 1
		}
		for _, p := range a.state(a.blocks[b].entry) {
			if !p.clean {
				a.values[p.value].scratch = 0
			}
		}
		for i, e := range block.Preds {
			if from := int32(len(a.edgeMoves)); a.blocks[e.Block].start != 0 {
				a.collectEdge(b, i, mark)
				if to := int32(len(a.edgeMoves)); to > from {
					a.edges = append(a.edges, edge{e.Block, e.Index, b, span{from, to}})
				}
			}
		}
	}
}

func (a *Allocator) collectEdge(b ir.Block, i int, mark int32) {
	block := &a.f.Blocks[b]
	e := block.Preds[i]
	pred := &a.blocks[e.Block]
	a.frequency = pred.frequency * chance(&a.f.Blocks[e.Block], int(e.Index))
	for _, p := range a.state(pred.exit) {
		v := &a.values[p.value]
		v.reg, v.clean = p.reg, p.clean
		if v.mark == mark && v.scratch != 0 {
			a.storeOnEdge(p.value, v)
		}
	}
	for _, p := range a.state(a.blocks[b].entry) {
		if v := &a.values[p.value]; v.mark == mark && v.reg != p.reg {
			a.edgeMoves = append(a.edgeMoves, move{value: p.value, class: v.class, from: v.reg, to: p.reg})
		}
	}
	for j := range block.Phis {
		a.collectPhi(block.Phis[j].Def, block.Phis[j].Args[i], pred.end)
	}
	for _, p := range a.state(pred.exit) {
		a.values[p.value].reg = mach.NoReg
	}
}

func (a *Allocator) storeOnEdge(r mach.VReg, v *value) {
	if v.reg != mach.NoReg && !v.clean {
		v.clean = true
		a.slotOf(v).storeRate += max(a.frequency, minFrequency)
		a.edgeMoves = append(a.edgeMoves, move{value: r, class: v.class, from: v.reg})
	}
}

func (a *Allocator) collectPhi(r, arg mach.VReg, at position) {
	phi, v := &a.values[r], &a.values[arg]
	if arg == 0 || v.remat && a.f.VRegs[arg].Remat.Op == mach.Define {
		return
	}
	m := move{value: arg, class: a.file.narrower(phi.class, v.class), from: v.reg, to: phi.defReg}
	if a.inMemory(r) {
		own := a.slotOf(phi)
		own.from, own.to = min(own.from, at), max(own.to, at)
		if m.phi = r; v.slot != 0 && a.slotOf(v).leader == own.leader {
			a.storeOnEdge(arg, v)
			return
		}
	} else if m.to == mach.NoReg || m.to == m.from {
		return
	}
	a.edgeMoves = append(a.edgeMoves, m)
}

// emitEdges puts each parallel copy at the end of its block, or else in a new one.
func (a *Allocator) emitEdges() {
	f := a.f
	a.splitOff = a.splitOff[:0]
	for _, e := range a.edges {
		a.code, a.pos, a.inst = a.code[:0], a.blocks[e.from].end, 0
		if a.emitEdge(e); len(a.code) == 0 {
			continue
		}
		block := &f.Blocks[e.from]
		if n := len(block.Insts); len(block.Succs) > 1 || n == 0 || block.Insts[n-1].Op != mach.Jump {
			if len(a.splitOff) == 0 {
				a.splitOff = ir.Resize(a.splitOff, len(f.Blocks))
			}
			middle := f.SplitEdge(e.from, int(e.succ))
			a.splitOff = append(a.splitOff, a.splitOff[e.from])
			a.splitOff[e.from], block = middle, &f.Blocks[middle]
		}
		last := len(block.Insts) - 1
		jump := block.Insts[last]
		block.Insts = append(append(block.Insts[:last], a.code...), jump)
	}
	f.Order = f.Order[:0]
	for _, b := range a.order {
		f.Blocks[b].Phis = f.Blocks[b].Phis[:0]
		for f.Order = append(f.Order, b); len(a.splitOff) > 0 && a.splitOff[b] != 0; f.Order = append(f.Order, b) {
			b = a.splitOff[b]
		}
	}
}

// emitEdge goes from stores to moves to loads, so that each register is read before it is written.
func (a *Allocator) emitEdge(e edge) {
	moves, entry := a.edgeMoves[e.moves.from:e.moves.to], a.state(a.blocks[e.to].entry)
	mark := a.newMark()
	for _, m := range moves {
		if v := &a.values[m.value]; m.from == mach.NoReg && !v.remat {
			a.slots[a.slotOf(v).leader-1].readMark = mark
		}
	}
	a.indirect, a.late = a.indirect[:0], a.late[:0]
	for _, m := range moves {
		a.startMove(m, mark)
	}
	var busy mach.RegSet
	for _, p := range entry {
		busy.AddRange(p.reg, int(a.values[p.value].units))
	}
	a.moveRegisters(&busy)
	if len(a.indirect) > 0 {
		unloaded := busy
		for _, m := range a.moves {
			for u := m.to; u < m.to+mach.Reg(a.file.classes[m.class].units); u++ {
				unloaded[u/64] &^= 1 << (u % 64)
			}
		}
		a.copyIndirectly(a.indirect, &unloaded, entry)
	}
	a.loadRegisters()
	a.copyIndirectly(a.late, &busy, entry)
}

// startMove emits a move that stores a register, and queues any other. A phi's slot that the edge has yet to
// read, as mark says, is written last, by way of a temporary.
func (a *Allocator) startMove(m move, mark int32) {
	v := &a.values[m.value]
	switch {
	case m.to != mach.NoReg && m.from == mach.NoReg && v.remat && int(v.units) > a.file.classes[m.class].units:
		// The constant is wider than the phi's register, so it is cut down in memory.
		m.toSlot = a.temporarySlot(v.class)
		a.indirect = append(a.indirect, move{value: m.value, class: v.class, toSlot: m.toSlot})
		a.moves = append(a.moves, move{class: m.class, to: m.to, fromSlot: m.toSlot})
	case m.to != mach.NoReg:
		a.moves = append(a.moves, m)
	case m.phi == 0:
		if !a.slotOf(v).storeAtDef {
			a.emitSpill(v.class, v.slot, m.from)
		}
	default:
		phi := &a.values[m.phi]
		if m.toSlot = phi.slot; a.slots[a.slotOf(phi).leader-1].readMark == mark {
			m.toSlot = a.temporarySlot(phi.class)
			a.late = append(a.late, move{class: a.storedAs(m), fromSlot: m.toSlot, toSlot: phi.slot})
		}
		if m.from == mach.NoReg {
			a.indirect = append(a.indirect, m)
		} else {
			a.emitSpill(a.storedAs(m), m.toSlot, m.from)
		}
	}
}

// storedAs returns the class in which a move writes its slot: that of the phi if it can, so that a reload
// finds all of its bytes in one store.
func (a *Allocator) storedAs(m move) mach.Class {
	if phi := &a.values[m.phi]; m.phi != 0 && int(phi.units) == a.file.classes[m.class].units {
		return phi.class
	}
	return m.class
}

// copyIndirectly does moves to slots by way of a register, which it borrows if all are busy.
func (a *Allocator) copyIndirectly(moves []move, busy *mach.RegSet, entry []placed) {
	for _, m := range moves {
		class := m.class
		if v := &a.values[m.value]; v.remat {
			class = v.class
		}
		reg, borrowed := a.spare(class, busy), a.waiting[:0]
		if reg == mach.NoReg {
			reg = a.file.classes[class].regs[0]
			for _, p := range entry {
				if v := &a.values[p.value]; overlap(reg, a.file.classes[class].units, p.reg, int(v.units)) {
					slot := a.temporarySlot(v.class)
					a.emitSpill(v.class, slot, p.reg)
					borrowed = append(borrowed, move{class: v.class, to: p.reg, fromSlot: slot})
				}
			}
		}
		a.emitLoad(m, reg)
		a.emitSpill(a.storedAs(m), m.toSlot, reg)
		for _, back := range borrowed {
			a.emitLoad(back, back.to)
		}
		a.waiting = borrowed
	}
}
