package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/mach"
)

type shuffler struct {
	moves   []move
	waiting []move
	readers [mach.MaxUnits]int32
}

// move is a part of a parallel copy.
type move struct {
	value    mach.VReg // what is moved; with no from and no fromSlot, it is rematerialized or reloaded
	class    mach.Class
	from, to mach.Reg
	fromSlot int32 // 1 + the index of a temporary slot
	toSlot   int32
	phi      mach.VReg // on an edge, with no to: the phi whose slot is written
}

// shuffle emits a.moves, which all lead to registers, as if they happened at once. Beside the registers of the
// walk's values, those in busy must be left alone.
func (a *Allocator) shuffle(busy *mach.RegSet) {
	a.moveRegisters(busy)
	a.loadRegisters()
}

// moveRegisters emits the moves between registers, and leaves the loads in a.moves.
func (a *Allocator) moveRegisters(busy *mach.RegSet) {
	waiting, loads := a.waiting[:0], a.moves[:0]
	for _, m := range a.moves {
		if m.from == mach.NoReg {
			loads = append(loads, m)
		} else {
			waiting = append(waiting, m)
			a.countReaders(m, 1)
		}
	}
	a.moves, a.waiting = loads, waiting
	for len(waiting) > 0 {
		left := waiting[:0]
		for _, m := range waiting {
			a.countReaders(m, -1)
			switch {
			case m.from == m.to:
			case a.isRead(m.to, a.file.classes[m.class].units):
				a.countReaders(m, 1)
				left = append(left, m)
			default:
				a.emitMove(m.class, m.to, m.from)
			}
		}
		if len(left) == len(waiting) {
			left = a.breakCycle(left, busy)
		}
		waiting = left
	}
}

func (a *Allocator) countReaders(m move, n int32) {
	for u := range mach.Reg(a.file.classes[m.class].units) {
		a.readers[m.from+u] += n
	}
}

func (a *Allocator) isRead(reg mach.Reg, units int) bool {
	return slices.ContainsFunc(a.readers[reg:][:units], func(n int32) bool { return n != 0 })
}

// breakCycle makes progress when every move would overwrite the source of another.
func (a *Allocator) breakCycle(waiting []move, busy *mach.RegSet) []move {
	if a.swap(waiting) {
		return waiting[1:]
	}
	// Saving a source that nothing overwrites would free no move.
	i := slices.IndexFunc(waiting, func(m move) bool {
		return slices.ContainsFunc(waiting, func(n move) bool {
			return n != m && overlap(m.from, a.file.classes[m.class].units, n.to, a.file.classes[n.class].units)
		})
	})
	m := &waiting[i]
	spare := a.spare(m.class, busy)
	a.countReaders(*m, -1)
	if spare != mach.NoReg {
		a.emitMove(m.class, spare, m.from)
		m.from = spare
		a.countReaders(*m, 1)
		return waiting
	}
	slot := a.temporarySlot(m.class)
	a.emitSpill(m.class, slot, m.from)
	a.moves = append(a.moves, move{class: m.class, to: m.to, fromSlot: slot})
	return slices.Delete(waiting, i, i+1)
}

// swap does the first move by an exchange, if the others only ever name its two registers whole.
func (a *Allocator) swap(waiting []move) bool {
	m := waiting[0]
	class, units, overwritten := m.class, a.file.classes[m.class].units, false
	if overlap(m.from, units, m.to, units) {
		return false
	}
	for _, n := range waiting[1:] {
		nUnits := a.file.classes[n.class].units
		overwritten = overwritten || n.to == m.from && nUnits == units
		if overlap(n.from, nUnits, m.from, units) || overlap(n.from, nUnits, m.to, units) {
			if nUnits != units || n.from != m.to {
				return false
			}
			if a.file.narrower(class, n.class) == class {
				class = n.class
			}
		}
	}
	if !overwritten { // so the source may have to stay
		return false
	}
	in := a.target.Swap(a.f, class, m.to, m.from)
	if in == nil {
		return false
	}
	a.emit(in)
	a.f.Frame.Used.AddRange(m.to, units)
	a.f.Frame.Used.AddRange(m.from, units)
	a.countReaders(m, -1)
	for i := range waiting[1:] {
		if n := &waiting[i+1]; n.from == m.to {
			a.countReaders(*n, -1)
			n.from = m.from
			a.countReaders(*n, 1)
		}
	}
	return true
}

// spare returns a register that holds nothing and costs nothing to use, or NoReg.
func (a *Allocator) spare(c mach.Class, busy *mach.RegSet) mach.Reg {
	class := &a.file.classes[c]
	for _, r := range class.regs {
		if a.isFree(r, class.units) && !busy.HasAny(r, class.units) && !a.isRead(r, class.units) &&
			(!a.file.source.Saved.HasAny(r, class.units) || a.f.Frame.Used.Has(r)) {
			return r
		}
	}
	return mach.NoReg
}

func (a *Allocator) loadRegisters() {
	for _, m := range a.moves {
		a.emitLoad(m, m.to)
	}
	a.moves = a.moves[:0]
}

func (a *Allocator) emit(in *mach.Inst) {
	if in.Pos == 0 {
		in.Pos = a.inst
	}
	a.code = append(a.code, in)
}

func (a *Allocator) emitMove(c mach.Class, to, from mach.Reg) {
	a.f.Frame.Used.AddRange(to, a.file.classes[c].units)
	a.emit(a.target.Move(a.f, c, to, from))
}

func (a *Allocator) emitSpill(c mach.Class, slot int32, from mach.Reg) {
	in := a.target.Spill(a.f, c, a.refOf(slot), from)
	a.slotUsers = append(a.slotUsers, in)
	a.emit(in)
}

// emitLoad brings the source of a move, which is in no register, into reg.
func (a *Allocator) emitLoad(m move, reg mach.Reg) {
	v := &a.values[m.value]
	if m.fromSlot == 0 && v.remat {
		if remat := a.f.VRegs[m.value].Remat; remat.Op != mach.Define {
			in := a.f.NewInst(*remat, remat.Operands...)
			in.Operands[0].Reg = reg
			a.f.Frame.Used.AddRange(reg, int(v.units))
			a.emit(in)
		}
		return
	}
	if m.fromSlot == 0 {
		a.slotOf(v)
		m.fromSlot = v.slot
	}
	in := a.target.Reload(a.f, m.class, reg, a.refOf(m.fromSlot))
	a.f.Frame.Used.AddRange(reg, a.file.classes[m.class].units)
	a.slotUsers = append(a.slotUsers, in)
	a.emit(in)
}
