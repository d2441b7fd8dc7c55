package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// storePlacer decides where each spilled value is stored: wherever it leaves a register dirty, or once at its
// definition if that runs no more often. The definition comes before every reload, so one store there serves all.
//
//	x = ...                     x = ...
//	if c {                      store x
//	    store x; call f   =>    if c { call f } else { call g }
//	} else {
//	    store x; call g
//	}
//
// It needs the assignment, and the stores on edges counted in slot.storeRate. It leaves slot.storeAtDef decided, and
// each block with its final code, but for the copies on its edges.
type storePlacer struct {
	function
	slots  *slotTable
	chosen []store
}

// store saves a register before an instruction of assignment.code.
type store struct {
	at     int32
	value  mach.VReg
	reg    mach.Reg
	source ir.Pos
}

func (p *storePlacer) run(fn *function, assigned assignment, slots *slotTable) {
	p.function, p.slots, p.chosen = *fn, slots, p.chosen[:0]
	if len(slots.all) > 0 {
		p.decide()
		p.listStores(assigned)
	}
	p.fillBlocks(assigned.code)
}

func (p *storePlacer) decide() {
	for i := range p.slots.all {
		s := &p.slots.all[i]
		if s.value == nil || s.storeRate <= 0 || s.value.byTerminator {
			continue
		}
		// At the same rate, one store is less code than several.
		if p.blocks[s.value.block].frequency <= s.storeRate*(1+tieBreak) {
			s.storeAtDef = true
		}
	}
}

// listStores sets chosen to the stores that are to be made, in order.
func (p *storePlacer) listStores(assigned assignment) {
	for _, s := range assigned.stores {
		if !p.isStoredAtDef(&p.values[s.value]) {
			p.chosen = append(p.chosen, s)
		}
	}
	for r := range p.values {
		v := &p.values[r]
		if !p.isStoredAtDef(v) {
			continue
		}
		s := store{at: v.defAt, value: mach.VReg(r), reg: v.defReg}
		if v.defAt > p.blocks[v.block].code.from {
			s.source = assigned.code[v.defAt-1].Pos
		}
		p.chosen = append(p.chosen, s)
	}
	slices.SortFunc(p.chosen, func(x, y store) int {
		return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.value, y.value))
	})
}

func (p *storePlacer) isStoredAtDef(v *value) bool {
	return v.slot != noSlot && p.slots.at(v.slot).storeAtDef
}

// fillBlocks gives each block its part of the code, with the chosen stores merged in.
func (p *storePlacer) fillBlocks(code []*mach.Inst) {
	stores := p.chosen
	for _, b := range p.order {
		block, rest := &p.f.Blocks[b], p.blocks[b].code
		block.Insts = block.Insts[:0]
		for ; len(stores) > 0 && stores[0].at < rest.to; stores = stores[1:] {
			s := stores[0]
			v := &p.values[s.value]
			in := p.target.Spill(p.f, v.class, p.slots.ref(v.slot), s.reg)
			in.Pos = s.source
			p.slots.addUser(in)
			block.Insts = append(append(block.Insts, code[rest.from:s.at]...), in)
			rest.from = s.at
		}
		block.Insts = append(block.Insts, code[rest.from:rest.to]...)
	}
}
