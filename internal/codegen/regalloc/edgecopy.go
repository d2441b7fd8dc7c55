package regalloc

import "github.com/weft/weft/internal/mach"

// emitCopy emits the parallel copy of an edge. Unlike one before an instruction, it may write slots that it also
// reads. This order reads every place before it is written:
//
//  1. stores of registers
//  2. moves between registers
//  3. moves from memory to memory, by way of a spare register
//  4. loads
//  5. writes to the slots of phis that steps 3 and 4 read, whose new values have waited in temporary slots
func (r *resolver) emitCopy(e edge) {
	moves, entry := r.moves[e.moves.from:e.moves.to], r.states.at(r.blocks[e.to].entry)
	isRead := r.marks.fresh()
	for _, m := range moves {
		if v := &r.values[m.value]; m.from == mach.NoReg && !v.remat {
			r.slots.leaderOf(r.slots.idOf(v)).readMark = isRead
		}
	}
	r.viaSpare, r.deferred = r.viaSpare[:0], r.deferred[:0]
	for _, m := range moves {
		switch v := &r.values[m.value]; {
		case m.to != mach.NoReg:
			r.queueToRegister(m)
		case m.phi != 0:
			r.writePhiSlot(m, isRead)
		case !r.slots.of(v).storeAtDef:
			r.out.emitStore(v.class, v.slot, m.from)
		}
	}
	var busy mach.RegSet
	for _, at := range entry {
		busy.AddRange(at.reg, int(r.values[at.value].units))
	}
	r.out.flushRegisterMoves(&busy)
	if len(r.viaSpare) > 0 {
		// The registers that are yet to be loaded hold nothing so far.
		filled := busy
		for _, load := range r.out.moves {
			for u := range mach.Reg(r.out.unitsOf(load)) {
				removeUnit(&filled, load.to+u)
			}
		}
		r.copyViaSpare(r.viaSpare, &filled, entry)
	}
	r.out.flushLoads()
	r.copyViaSpare(r.deferred, &busy, entry)
}

func (r *resolver) queueToRegister(m move) {
	v := &r.values[m.value]
	if m.from == mach.NoReg && v.remat && int(v.units) > r.out.unitsOf(m) {
		// The constant is wider than the phi's register, so it is cut down in memory.
		slot := r.slots.temporary(v.class, r.out.pos)
		r.viaSpare = append(r.viaSpare, move{value: m.value, class: v.class, toSlot: slot})
		m = move{class: m.class, to: m.to, fromSlot: slot}
	}
	r.out.queue(m)
}

// writePhiSlot emits or queues a move to the slot of a phi. If the edge has yet to read that slot, as the mark
// isRead says, the value goes to a temporary one first.
func (r *resolver) writePhiSlot(m move, isRead int32) {
	phi := &r.values[m.phi]
	m.toSlot = phi.slot
	if r.slots.leaderOf(phi.slot).readMark == isRead {
		m.toSlot = r.slots.temporary(phi.class, r.out.pos)
		r.deferred = append(r.deferred, move{class: r.storedAs(m), fromSlot: m.toSlot, toSlot: phi.slot})
	}
	if m.from == mach.NoReg {
		r.viaSpare = append(r.viaSpare, m)
	} else {
		r.out.emitStore(r.storedAs(m), m.toSlot, m.from)
	}
}

// storedAs returns the class in which a move writes its slot: that of the phi if it can, so that a reload
// finds all of its bytes in one store.
func (r *resolver) storedAs(m move) mach.Class {
	if phi := &r.values[m.phi]; m.phi != 0 && int(phi.units) == r.out.unitsOf(m) {
		return phi.class
	}
	return m.class
}

// copyViaSpare does moves to slots by way of a register outside busy, or else of one that it borrows.
func (r *resolver) copyViaSpare(moves []move, busy *mach.RegSet, entry []resident) {
	for _, m := range moves {
		class := m.class
		if v := &r.values[m.value]; v.remat {
			class = v.class // its definition writes a register of its own class
		}
		r.borrowed = r.borrowed[:0]
		reg := r.out.spare(class, busy)
		if reg == mach.NoReg {
			reg = r.borrow(class, entry)
		}
		r.out.emitLoad(m, reg)
		r.out.emitStore(r.storedAs(m), m.toSlot, reg)
		for _, back := range r.borrowed {
			r.out.emitLoad(back, back.to)
		}
	}
}

// borrow returns a register of a class. It saves the values of entry that are there, and lists in borrowed the
// loads that bring them back.
func (r *resolver) borrow(of mach.Class, entry []resident) mach.Reg {
	class := &r.file.classes[of]
	reg := class.regs[0]
	for _, at := range entry {
		if v := &r.values[at.value]; overlap(reg, class.units, at.reg, int(v.units)) {
			slot := r.slots.temporary(v.class, r.out.pos)
			r.out.emitStore(v.class, slot, at.reg)
			r.borrowed = append(r.borrowed, move{class: v.class, to: at.reg, fromSlot: slot})
		}
	}
	return reg
}
