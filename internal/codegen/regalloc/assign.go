package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// assigner is the forward walk. It has a planner set up the registers at the start of each block, and an
// instAssigner take them through each instruction. Both ask a chooser which register is best.
//
// It needs liveness and the survey. It leaves a register in every operand, its part of each value and blockInfo,
// slots for the values that it spills, and an assignment. The blocks themselves still hold their old code.
type assigner struct {
	walk    walk
	chooser chooser
	planner planner
	insts   instAssigner
}

// assignment is the result of the forward walk.
type assignment struct {
	code   []*mach.Inst // of all blocks in order, with moves and reloads but without stores
	stores []store      // one for each eviction of a dirty value, in order
	states states
}

// walk is the state that the parts of the assigner share: where the walk is, and what it has made so far.
type walk struct {
	function
	live  *liveness
	slots *slotTable

	block     *blockInfo
	pos       position
	frequency float32 // of block
	regs      occupancy

	out    copier // its code is that of all blocks so far
	stores []store
	states states
}

func (a *assigner) run(fn *function, live *liveness, nextUses []position, slots *slotTable) assignment {
	w := &a.walk
	w.reset(fn, live, slots)
	a.chooser.reset(w)
	a.planner.reset(w, &a.chooser)
	a.insts.reset(w, &a.chooser)
	for _, b := range w.order {
		w.beginBlock(b)
		a.planner.enter(b)
		next := nextUses[w.block.firstOperand:]
		for _, in := range w.f.Blocks[b].Insts {
			w.pos++
			operands := len(in.Operands) // before reshaping changes it
			a.insts.assign(in, next[:operands])
			next = next[operands:]
		}
		w.endBlock()
	}
	return assignment{code: w.out.code, stores: w.stores, states: w.states}
}

func (w *walk) reset(fn *function, live *liveness, slots *slotTable) {
	w.function, w.live, w.slots = *fn, live, slots
	w.stores, w.states = w.stores[:0], w.states[:0]
	w.out.reset(fn, slots, &w.regs)
	if w.regs.firsts != (mach.RegSet{}) { // the last function was refused halfway
		w.regs = occupancy{}
	}
}

func (w *walk) beginBlock(b ir.Block) {
	w.block = &w.blocks[b]
	w.pos, w.frequency = w.block.start, w.block.frequency
	w.block.code.from = w.codeLength()
}

// endBlock records the block's final state, and empties the registers.
func (w *walk) endBlock() {
	w.block.code.to = w.codeLength()
	w.block.exit = w.saveState()
	for _, p := range w.states.at(w.block.exit) {
		w.regs.release(&w.values[p.value])
	}
}

func (w *walk) codeLength() int32 { return int32(len(w.out.code)) }

// keep appends one of the function's own instructions to the code.
func (w *walk) keep(in *mach.Inst) { w.out.code = append(w.out.code, in) }

func (w *walk) saveState() span {
	from := int32(len(w.states))
	for reg, r := range w.regs.all {
		w.states = append(w.states, resident{r, reg, w.values[r].clean})
	}
	return span{from, int32(len(w.states))}
}

// define records that the code so far has left a new value in reg.
func (w *walk) define(r mach.VReg, v *value, reg mach.Reg) {
	v.home, v.defReg, v.defAt = reg, reg, w.codeLength()
	w.f.Frame.Used.AddRange(reg, int(v.units))
	if v.untracked && !v.remat {
		v.clean = true
		w.slots.of(v).storeAtDef = true
	}
	if v.next != dead {
		w.regs.place(r, v, reg)
	}
	// The first argument of a phi to be defined decides where the other arguments are hinted to.
	if phi := &w.values[v.partner]; v.partner != 0 && phi.home == mach.NoReg && phi.isPhi {
		phi.home = reg - mach.Reg(v.offset)
	}
}

// spill makes sure that v, which is leaving reg, is in its slot. The store is only noted, since one at the
// definition may turn out cheaper.
func (w *walk) spill(r mach.VReg, v *value, reg mach.Reg) {
	if !v.clean {
		v.clean = true
		w.slots.of(v).storeRate += w.frequency
		w.stores = append(w.stores, store{at: w.codeLength(), value: r, reg: reg, source: w.out.source})
	}
}

// isFreeOrDying reports whether the first unit of reg is free once the current instruction has read its operands.
func (w *walk) isFreeOrDying(reg mach.Reg) bool { return w.values[w.regs.owner[reg]].next == dead }
