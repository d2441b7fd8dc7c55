package regalloc

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// walker is the state of the forward walk.
type walker struct {
	owner    [mach.MaxUnits]mach.VReg
	firsts   mach.RegSet // the first unit of each value that is in a register
	promises [mach.MaxUnits]promise
	promised []mach.Reg // the units whose promises need clearing

	block     *blockInfo
	pos       position
	inst      ir.Pos
	frequency float32

	states []placed     // the entry and exit states of all blocks
	code   []*mach.Inst // of all blocks, without the stores of spilled values

	// Of the current instruction.
	reads   mach.RegSet // units that must be intact when it starts
	writes  mach.RegSet // units of its results
	touched []mach.VReg
}

// placed is a value in a register.
type placed struct {
	value mach.VReg
	reg   mach.Reg
	clean bool
}

// promise says that from one position to another a unit is better left to a value that is yet to be defined.
type promise struct{ from, until position }

func (a *Allocator) walk() {
	a.states, a.code, a.touched, a.moves = a.states[:0], a.code[:0], a.touched[:0], a.moves[:0]
	for _, u := range a.promised {
		a.promises[u] = promise{}
	}
	a.promised = a.promised[:0]
	if a.firsts != (mach.RegSet{}) { // the last function was refused
		a.firsts, a.owner = mach.RegSet{}, [mach.MaxUnits]mach.VReg{}
	}
	for _, b := range a.order {
		info := &a.blocks[b]
		a.block, a.pos, a.frequency = info, info.start, info.frequency
		info.code.from = int32(len(a.code))
		a.enter(b)
		after := a.after[info.firstAfter:]
		for _, in := range a.f.Blocks[b].Insts {
			a.pos++
			n := len(in.Operands)
			a.allocate(in, after[:n])
			after = after[n:]
		}
		info.code.to = int32(len(a.code))
		info.exit = a.saveState()
		for _, p := range a.state(info.exit) {
			a.release(&a.values[p.value])
		}
	}
}

func (a *Allocator) state(s span) []placed { return a.states[s.from:s.to] }

func (a *Allocator) saveState() span {
	from := int32(len(a.states))
	for i, word := range &a.firsts {
		for ; word != 0; word &= word - 1 {
			u := mach.Reg(64*i + bits.TrailingZeros64(word))
			a.states = append(a.states, placed{a.owner[u], u, a.values[a.owner[u]].clean})
		}
	}
	return span{from, int32(len(a.states))}
}

// place puts a value that is in no register into a free one.
func (a *Allocator) place(r mach.VReg, v *value, reg mach.Reg) {
	v.reg, a.owner[reg] = reg, r
	a.firsts.Add(reg)
	for u := mach.Reg(1); u < mach.Reg(v.units); u++ {
		a.owner[reg+u] = r
	}
}

// release takes a value out of its register.
func (a *Allocator) release(v *value) {
	reg := v.reg
	v.reg, a.owner[reg] = mach.NoReg, 0
	a.firsts[reg/64] &^= 1 << (reg % 64)
	for u := mach.Reg(1); u < mach.Reg(v.units); u++ {
		a.owner[reg+u] = 0
	}
}

func (a *Allocator) isFree(reg mach.Reg, units int) bool {
	if a.owner[reg] != 0 {
		return false
	}
	for u := 1; u < units; u++ {
		if a.owner[int(reg)+u] != 0 {
			return false
		}
	}
	return true
}

// define records that the code so far has left a new value in reg.
func (a *Allocator) define(r mach.VReg, v *value, reg mach.Reg) {
	v.home, v.defReg, v.defAt = reg, reg, int32(len(a.code))
	a.f.Frame.Used.AddRange(reg, int(v.units))
	if v.pinned && !v.remat {
		v.clean = true
		a.slotOf(v).storeAtDef = true
	}
	if v.next != dead {
		a.place(r, v, reg)
	}
	if goal := &a.values[v.goal]; v.goal != 0 && goal.home == mach.NoReg && goal.isPhi {
		goal.home = reg - mach.Reg(v.offset)
	}
}

func (a *Allocator) promise(reg mach.Reg, units int, p promise) {
	for u := reg; u < reg+mach.Reg(units); u++ {
		if a.promises[u] == (promise{}) {
			a.promised = append(a.promised, u)
		}
		a.promises[u] = p
	}
}
