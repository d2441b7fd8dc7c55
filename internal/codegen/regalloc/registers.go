package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// maxBanks bounds the banks whose pressure is told apart. Any further ones count with the last.
const maxBanks = 4

// pressure counts units by bank.
type pressure [maxBanks]int32

// registerFile is a target's registers, less those that a function reserves.
type registerFile struct {
	source   *mach.Registers
	reserved mach.RegSet
	classes  []classInfo
	// The units of each bank, and those of them that calls preserve.
	size, savedSize pressure
}

// classInfo is what a function may use of a class.
type classInfo struct {
	regs      []mach.Reg  // the preferred first
	firsts    mach.RegSet // the same, as a set
	preserved mach.RegSet // those of regs whose values outlive a call
	units     int
	bank      uint8
	wide      bool // a half-saved register does not keep its value
}

// describe sets rf up for a function. It costs nothing if the registers are those of the last function.
func (rf *registerFile) describe(source *mach.Registers, reserved *mach.RegSet) {
	if rf.source == source && rf.reserved == *reserved {
		return
	}
	rf.source, rf.reserved = source, *reserved
	rf.classes = withLength(rf.classes, len(source.Classes))
	for i := range source.Classes {
		from, c := &source.Classes[i], &rf.classes[i]
		*c = classInfo{regs: c.regs[:0], units: max(from.Units, 1)}
		c.wide = from.Scalable || from.Bytes > source.HalfBytes*c.units
		for _, r := range from.Regs {
			if !reserved.HasAny(r, c.units) {
				c.regs = append(c.regs, r)
				c.firsts.Add(r)
				if rf.isPreserved(c, r) {
					c.preserved.Add(r)
				}
			}
		}
	}
	rf.findBanks()
}

// isPreserved reports whether a value of class c outlives a call in r.
func (rf *registerFile) isPreserved(c *classInfo, r mach.Reg) bool {
	for u := range mach.Reg(c.units) {
		if !rf.source.Saved.Has(r + u) {
			return false
		}
	}
	return !c.wide || !rf.source.HalfSaved.HasAny(r, c.units)
}

// findLeaders returns, for each unit, the lowest class that is linked to it by a chain of shared units.
func (rf *registerFile) findLeaders() (leader [mach.MaxUnits]mach.Class) {
	for changed := true; changed; {
		changed = false
		for i := range rf.classes {
			c, least := &rf.classes[i], mach.Class(i)
			for _, r := range c.regs {
				for _, l := range leader[r:][:c.units] {
					if l != 0 {
						least = min(least, l)
					}
				}
			}
			for _, r := range c.regs {
				for u := range mach.Reg(c.units) {
					changed = changed || leader[r+u] != least
					leader[r+u] = least
				}
			}
		}
	}
	return leader
}

// findBanks groups the classes that share units, and measures each group.
func (rf *registerFile) findBanks() {
	leader := rf.findLeaders()
	banks := uint8(0)
	for i := range rf.classes {
		switch c := &rf.classes[i]; {
		case len(c.regs) == 0:
		case int(leader[c.regs[0]]) == i:
			c.bank = min(banks, maxBanks-1)
			banks++
		default:
			c.bank = rf.classes[leader[c.regs[0]]].bank
		}
	}
	rf.size, rf.savedSize = pressure{}, pressure{}
	for u, l := range leader {
		if l != 0 {
			rf.size[rf.classes[l].bank]++
			if rf.source.Saved.Has(mach.Reg(u)) {
				rf.savedSize[rf.classes[l].bank]++
			}
		}
	}
}

// allows reports whether r may hold a value of class c for an operand with that limit.
func (rf *registerFile) allows(c, limit mach.Class, r mach.Reg) bool {
	return rf.classes[c].firsts.Has(r) && rf.isWithin(limit, r)
}

// isWithin reports whether r meets an operand's limit, which is 0 for none.
func (rf *registerFile) isWithin(limit mach.Class, r mach.Reg) bool {
	return limit == 0 || rf.classes[limit].firsts.Has(r)
}

// narrower returns the class that holds what two views of a value have in common.
func (rf *registerFile) narrower(x, y mach.Class) mach.Class {
	if x == y {
		return x
	}
	p, q := &rf.source.Classes[x], &rf.source.Classes[y]
	var yIsNarrower bool
	switch {
	case p.Units != q.Units:
		yIsNarrower = q.Units < p.Units
	case p.Scalable != q.Scalable:
		yIsNarrower = p.Scalable
	default:
		yIsNarrower = q.Bytes < p.Bytes
	}
	if yIsNarrower {
		return y
	}
	return x
}

// maxSpillAlign is what every target's stack offers without being realigned.
const maxSpillAlign = 16

// slotFor describes a spill slot for a class.
func (rf *registerFile) slotFor(c mach.Class) mach.Slot {
	info := &rf.source.Classes[c]
	align := min(ir.CeilPow2(info.Bytes), maxSpillAlign)
	return mach.Slot{Size: int64(info.Bytes), Align: align, Scalable: info.Scalable, Spill: true}
}
