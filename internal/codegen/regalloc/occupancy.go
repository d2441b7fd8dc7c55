package regalloc

import (
	"math/bits"

	"github.com/weft/weft/internal/mach"
)

// occupancy says which value is in each register. Its methods keep value.reg in step.
type occupancy struct {
	owner  [mach.MaxUnits]mach.VReg // by unit; 0 if it is free
	firsts mach.RegSet              // the first unit of each value that is in a register
}

// place puts a value that is in no register into a free one.
func (o *occupancy) place(r mach.VReg, v *value, reg mach.Reg) {
	v.reg, o.owner[reg] = reg, r
	o.firsts.Add(reg)
	for u := mach.Reg(1); u < mach.Reg(v.units); u++ {
		o.owner[reg+u] = r
	}
}

// release takes a value out of its register.
func (o *occupancy) release(v *value) {
	reg := v.reg
	v.reg, o.owner[reg] = mach.NoReg, 0
	removeUnit(&o.firsts, reg)
	for u := mach.Reg(1); u < mach.Reg(v.units); u++ {
		o.owner[reg+u] = 0
	}
}

func (o *occupancy) isFree(reg mach.Reg, units int) bool {
	if o.owner[reg] != 0 {
		return false
	}
	for u := 1; u < units; u++ {
		if o.owner[int(reg)+u] != 0 {
			return false
		}
	}
	return true
}

// all yields each value that is in a register, from the lowest register up. The loop may release that value.
func (o *occupancy) all(yield func(mach.Reg, mach.VReg) bool) {
	for i, word := range &o.firsts {
		for ; word != 0; word &= word - 1 {
			reg := mach.Reg(64*i + bits.TrailingZeros64(word))
			if !yield(reg, o.owner[reg]) {
				return
			}
		}
	}
}

func removeUnit(set *mach.RegSet, u mach.Reg) { set[u/64] &^= 1 << (u % 64) }

// overlap reports whether two registers share a unit.
func overlap(x mach.Reg, xUnits int, y mach.Reg, yUnits int) bool {
	return x != mach.NoReg && y != mach.NoReg && int(x) < int(y)+yUnits && int(y) < int(x)+xUnits
}

// resident is a value in a register, at the start or the end of a block.
type resident struct {
	value mach.VReg
	reg   mach.Reg
	clean bool
}

// states holds what is in registers at the starts and ends of all blocks. Any other live value is in its slot.
type states []resident

func (s states) at(part span) []resident { return s[part.from:part.to] }
