package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type spiller struct {
	stores []store
}

// store saves a register before an instruction of Allocator.code.
type store struct {
	at    int32
	value mach.VReg
	reg   mach.Reg
	pos   ir.Pos
}

func (a *Allocator) resetSpills() {
	a.stores, a.slots, a.slotUsers = a.stores[:0], a.slots[:0], a.slotUsers[:0]
	a.firstSlot = len(a.f.Frame.Slots)
}

// evict makes sure that v, which is leaving reg, is in its slot.
func (a *Allocator) evict(r mach.VReg, v *value, reg mach.Reg) {
	if !v.clean {
		v.clean = true
		a.slotOf(v).storeRate += a.frequency
		a.stores = append(a.stores, store{int32(len(a.code)), r, reg, a.inst})
	}
}

// placeStores decides which values are stored at their definitions, and gives each block its final code.
func (a *Allocator) placeStores() {
	if len(a.slots) > 0 {
		a.chooseStores()
	}
	stores := a.stores
	for _, b := range a.order {
		block, code := &a.f.Blocks[b], a.blocks[b].code
		block.Insts = block.Insts[:0]
		for ; len(stores) > 0 && stores[0].at < code.to; stores = stores[1:] {
			s := stores[0]
			v := &a.values[s.value]
			in := a.target.Spill(a.f, v.class, a.slotRef(v), s.reg)
			in.Pos = s.pos
			a.slotUsers = append(a.slotUsers, in)
			block.Insts = append(append(block.Insts, a.code[code.from:s.at]...), in)
			code.from = s.at
		}
		block.Insts = append(block.Insts, a.code[code.from:code.to]...)
	}
}

func (a *Allocator) chooseStores() {
	for i := range a.slots {
		if s := &a.slots[i]; s.value != nil && s.storeRate > 0 && !s.value.ending {
			// At the same rate, one store is less code than several.
			s.storeAtDef = s.storeAtDef || a.blocks[s.value.block].frequency <= s.storeRate*(1+nudge)
		}
	}
	a.stores = slices.DeleteFunc(a.stores, func(s store) bool { return a.slotOf(&a.values[s.value]).storeAtDef })
	for r := range a.values {
		if v := &a.values[r]; v.slot != 0 && a.slotOf(v).storeAtDef {
			s := store{at: v.defAt, value: mach.VReg(r), reg: v.defReg}
			if v.defAt > a.blocks[v.block].code.from {
				s.pos = a.code[v.defAt-1].Pos
			}
			a.stores = append(a.stores, s)
		}
	}
	slices.SortFunc(a.stores, func(x, y store) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.value, y.value)) })
}
