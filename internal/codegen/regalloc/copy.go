package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// copier turns parallel copies into instructions. The assigner and the resolver have one each.
//
// It needs moves to registers, no two of which overlap, and pos and source set. It leaves the instructions at the
// end of code, and an empty queue.
type copier struct {
	function
	slots    *slotTable
	occupied *occupancy // the registers that are not to be used as spares; may be nil

	pos    position // where the copy is
	source ir.Pos   // what its instructions are attributed to
	code   []*mach.Inst

	moves   []move               // the queue
	waiting []move               // those between registers that are yet to be emitted
	readers [mach.MaxUnits]int32 // how many of waiting read each unit
}

// move is a part of a parallel copy.
type move struct {
	value    mach.VReg // what is moved; with no from and no fromSlot, it is rematerialized or reloaded
	class    mach.Class
	from, to mach.Reg
	fromSlot slotID    // a temporary one
	toSlot   slotID    // on an edge, with no to
	phi      mach.VReg // on an edge, with no to: the phi whose slot is written
}

func (c *copier) reset(fn *function, slots *slotTable, occupied *occupancy) {
	c.function, c.slots, c.occupied = *fn, slots, occupied
	c.code, c.moves = c.code[:0], c.moves[:0]
}

func (c *copier) queue(m move) { c.moves = append(c.moves, m) }

// isQueued reports whether a move is to bring r to reg.
func (c *copier) isQueued(r mach.VReg, reg mach.Reg) bool {
	return slices.ContainsFunc(c.moves, func(m move) bool { return m.value == r && m.to == reg })
}

// flush emits the queued moves as if they happened at once. It uses no register in busy as a spare.
// Loads read no register that a move could spoil, so they come last.
func (c *copier) flush(busy *mach.RegSet) {
	c.flushRegisterMoves(busy)
	c.flushLoads()
}

// flushRegisterMoves emits the moves between registers, and leaves the loads in the queue.
// A move waits until no other has yet to read its destination.
//
//	r1, r2 = r0, r1  =>  r2 = r1
//	                     r1 = r0
func (c *copier) flushRegisterMoves(busy *mach.RegSet) {
	waiting, loads := c.waiting[:0], c.moves[:0]
	for _, m := range c.moves {
		if m.from == mach.NoReg {
			loads = append(loads, m)
		} else {
			waiting = append(waiting, m)
			c.countReaders(m, 1)
		}
	}
	c.moves, c.waiting = loads, waiting
	for len(waiting) > 0 {
		left := waiting[:0]
		for _, m := range waiting {
			c.countReaders(m, -1) // a move does not wait for itself
			switch {
			case m.from == m.to:
			case c.isRead(m.to, c.unitsOf(m)):
				c.countReaders(m, 1)
				left = append(left, m)
			default:
				c.emitMove(m.class, m.to, m.from)
			}
		}
		if len(left) == len(waiting) {
			left = c.breakCycle(left, busy)
		}
		waiting = left
	}
}

func (c *copier) flushLoads() {
	for _, m := range c.moves {
		c.emitLoad(m, m.to)
	}
	c.moves = c.moves[:0]
}

func (c *copier) unitsOf(m move) int { return c.file.classes[m.class].units }

func (c *copier) countReaders(m move, n int32) {
	for u := range mach.Reg(c.unitsOf(m)) {
		c.readers[m.from+u] += n
	}
}

func (c *copier) isRead(reg mach.Reg, units int) bool {
	return slices.ContainsFunc(c.readers[reg:][:units], func(n int32) bool { return n != 0 })
}

// redirect has a waiting move read another register.
func (c *copier) redirect(m *move, from mach.Reg) {
	c.countReaders(*m, -1)
	m.from = from
	c.countReaders(*m, 1)
}

// breakCycle makes progress when every move would overwrite the source of another, and returns the moves that
// are left. It takes the first of three ways that is open:
//
//	r0, r1 = r1, r0  =>  swap r0, r1     or     r2 = r1     or     store r1
//	                                            r1 = r0            r1 = r0
//	                                            r0 = r2            r0 = load
func (c *copier) breakCycle(waiting []move, busy *mach.RegSet) []move {
	if swapped := c.swapFirst(waiting); swapped {
		return waiting[1:]
	}
	// Saving a source that nothing overwrites would free no move.
	i := slices.IndexFunc(waiting, func(m move) bool {
		return slices.ContainsFunc(waiting, func(n move) bool {
			return n != m && overlap(m.from, c.unitsOf(m), n.to, c.unitsOf(n))
		})
	})
	m := &waiting[i]
	if spare := c.spare(m.class, busy); spare != mach.NoReg {
		c.emitMove(m.class, spare, m.from)
		c.redirect(m, spare)
		return waiting
	}
	slot := c.slots.temporary(m.class, c.pos)
	c.emitStore(m.class, slot, m.from)
	c.countReaders(*m, -1)
	c.queue(move{class: m.class, to: m.to, fromSlot: slot})
	return slices.Delete(waiting, i, i+1)
}

// swapFirst does the first move by an exchange, and reports whether it could.
func (c *copier) swapFirst(waiting []move) bool {
	m, others := waiting[0], waiting[1:]
	class, ok := c.swapClass(m, others)
	if !ok {
		return false
	}
	in := c.target.Swap(c.f, class, m.to, m.from)
	if in == nil {
		return false
	}
	c.emit(in)
	c.f.Frame.Used.AddRange(m.to, c.unitsOf(m))
	c.f.Frame.Used.AddRange(m.from, c.unitsOf(m))
	c.countReaders(m, -1)
	for i := range others {
		if others[i].from == m.to {
			c.redirect(&others[i], m.from)
		}
	}
	return true
}

// swapClass returns the class in which m's two registers can be exchanged. That is legal if m's source is to be
// overwritten anyway, and of the two registers the other moves read only the destination, whole.
func (c *copier) swapClass(m move, others []move) (class mach.Class, ok bool) {
	units := c.unitsOf(m)
	if overlap(m.from, units, m.to, units) {
		return 0, false
	}
	class, sourceIsOverwritten := m.class, false
	for _, n := range others {
		nUnits := c.unitsOf(n)
		sourceIsOverwritten = sourceIsOverwritten || n.to == m.from && nUnits == units
		if !overlap(n.from, nUnits, m.from, units) && !overlap(n.from, nUnits, m.to, units) {
			continue
		}
		if n.from != m.to || nUnits != units {
			return 0, false
		}
		if c.file.narrower(class, n.class) == class { // the exchange must carry the wider of the two values
			class = n.class
		}
	}
	return class, sourceIsOverwritten
}

// spare returns a register that holds nothing and costs nothing to use, or NoReg.
func (c *copier) spare(of mach.Class, busy *mach.RegSet) mach.Reg {
	class := &c.file.classes[of]
	for _, reg := range class.regs {
		holdsValue := c.occupied != nil && !c.occupied.isFree(reg, class.units)
		if holdsValue || busy.HasAny(reg, class.units) || c.isRead(reg, class.units) {
			continue
		}
		if needsSaving := c.file.source.Saved.HasAny(reg, class.units) && !c.f.Frame.Used.Has(reg); !needsSaving {
			return reg
		}
	}
	return mach.NoReg
}

func (c *copier) emit(in *mach.Inst) {
	if in.Pos == 0 {
		in.Pos = c.source
	}
	c.code = append(c.code, in)
}

func (c *copier) emitMove(class mach.Class, to, from mach.Reg) {
	c.f.Frame.Used.AddRange(to, c.file.classes[class].units)
	c.emit(c.target.Move(c.f, class, to, from))
}

func (c *copier) emitStore(class mach.Class, slot slotID, from mach.Reg) {
	in := c.target.Spill(c.f, class, c.slots.ref(slot), from)
	c.slots.addUser(in)
	c.emit(in)
}

// emitLoad brings the source of a move, which is in no register, into reg.
func (c *copier) emitLoad(m move, reg mach.Reg) {
	v, slot := &c.values[m.value], m.fromSlot
	if slot == noSlot {
		if v.remat {
			c.rematerialize(m.value, reg)
			return
		}
		slot = c.slots.idOf(v)
	}
	in := c.target.Reload(c.f, m.class, reg, c.slots.ref(slot))
	c.f.Frame.Used.AddRange(reg, c.unitsOf(m))
	c.slots.addUser(in)
	c.emit(in)
}

// rematerialize repeats the definition of r, into reg.
func (c *copier) rematerialize(r mach.VReg, reg mach.Reg) {
	definition := c.f.VRegs[r].Remat
	if definition.Op == mach.Define {
		return // it is undefined, so whatever reg holds will do
	}
	in := c.f.NewInst(*definition, definition.Operands...)
	in.Operands[0].Reg = reg
	c.f.Frame.Used.AddRange(reg, int(c.values[r].units))
	c.emit(in)
}
