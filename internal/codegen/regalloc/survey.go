package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type surveyor struct {
	after   []position  // for each operand in order: its value's next use after the instruction
	phiNext []position  // by VReg: a phi's first use in its block
	live    []mach.VReg // what has been live in the block so far; those with a dead next no longer are
	load    pressure
}

// maxAvoiders bounds the values that are told of an instruction's fixed registers, to keep the survey linear.
const maxAvoiders = 64

// survey walks the function backward.
func (a *Allocator) survey() {
	a.after = slices.Grow(a.after[:0], int(a.operands))[:a.operands]
	a.phiNext = slices.Grow(a.phiNext[:0], len(a.values))[:len(a.values)]
	end := a.operands
	for _, b := range slices.Backward(a.order) {
		block, info := &a.f.Blocks[b], &a.blocks[b]
		a.surveyExit(block, info)
		pos := info.end
		for _, in := range slices.Backward(block.Insts) {
			pos--
			end -= int32(len(in.Operands))
			a.surveyInst(in, info, pos, a.after[end:][:len(in.Operands)])
		}
		a.surveyEntry(b, block, info)
	}
}

func (a *Allocator) surveyExit(block *mach.Block, info *blockInfo) {
	a.live, a.load = a.live[:0], pressure{}
	for i, e := range block.Succs {
		for _, in := range a.liveInto(e.Block) {
			if v := &a.values[in.value]; v.next == dead {
				a.revive(in.value, v, info)
				v.next = liveOut
			}
		}
		phis, pull := a.f.Blocks[e.Block].Phis, info.frequency*chance(block, i)
		if len(block.Succs) > 1 && a.blocks[e.Block].index <= info.index {
			pull *= 2 // a move on this back edge would take a jump too
		}
		for j := range phis {
			if arg := phis[j].Args[e.Index]; a.values[arg].def != 0 {
				v := &a.values[arg]
				if v.next == dead {
					a.revive(arg, v, info)
				}
				v.next = info.end
				// A value that is live beside the phi cannot share its register, but is rare enough not to test for.
				if arg != phis[j].Def {
					v.suggest(phis[j].Def, mach.NoReg, 0, pull)
				}
			}
		}
	}
	info.pressure = a.load
}

// chance returns how likely a block is to go to its successor i.
func chance(block *mach.Block, i int) float32 {
	if i < len(block.Chances) {
		return block.Chances[i]
	}
	return 1 / float32(len(block.Succs))
}

func (a *Allocator) revive(r mach.VReg, v *value, info *blockInfo) {
	v.scratch = info.calls
	a.load[v.bank%maxBanks] += int32(v.units)
	a.live = append(a.live, r)
}

// retire ends v's life, going backward.
func (a *Allocator) retire(v *value, info *blockInfo) {
	v.calls += float32(info.calls-v.scratch) * info.frequency
	v.next = dead
	a.load[v.bank%maxBanks] -= int32(v.units)
}

// suggest aims v at a fixed register, or at a part of the register of goal, unless it has a better aim.
func (v *value) suggest(goal mach.VReg, fixed mach.Reg, offset int, pull float32) {
	if pull >= v.pull {
		v.goal, v.fixed, v.offset, v.pull = goal, fixed, int8(offset), pull
	}
}

func (a *Allocator) surveyInst(in *mach.Inst, info *blockInfo, pos position, after []position) {
	special, demands := in.Clobbers != nil || in.Op < mach.FirstOpcode, uint64(0)
	for i, o := range in.Operands {
		if o.VReg == 0 {
			continue
		}
		v := &a.values[o.VReg]
		after[i] = v.next
		if o.Reg != mach.NoReg {
			special, demands = true, demands|(1<<v.units-1)<<(o.Reg%64)
		}
		if o.IsDef() {
			special = special || o.Tie != 0
			if v.next != dead {
				a.retire(v, info)
			}
			if goal := &a.values[v.goal]; v.goal != 0 && goal.def < pos {
				goal.wanted = pos
			}
		}
	}
	if special {
		a.surveyConstraints(in, info, demands)
	}
	for _, o := range in.Operands {
		if o.VReg == 0 || o.IsDef() {
			continue
		}
		v := &a.values[o.VReg]
		if v.next == dead {
			a.revive(o.VReg, v, info)
			bank := v.bank % maxBanks
			info.pressure[bank] = max(info.pressure[bank], a.load[bank])
		}
		v.next = pos
	}
}

// surveyConstraints runs when the live values are those that outlive the instruction.
func (a *Allocator) surveyConstraints(in *mach.Inst, info *blockInfo, demands uint64) {
	if in.Traits&mach.Calls != 0 {
		info.calls++
		for bank, units := range a.load {
			info.callPressure[bank] = max(info.callPressure[bank], units)
		}
	} else if (demands != 0 || in.Clobbers != nil) && in.Op != mach.Define {
		a.warnOf(in, info, demands)
	}
	for _, o := range in.Operands {
		switch v := &a.values[o.VReg]; {
		case o.VReg == 0:
		case o.Tie != 0:
			a.inherit(in.Operands[o.Tie-1].VReg, o, 0, info)
		case o.Reg != mach.NoReg && !o.IsDef() && (v.next == dead || in.Clobbers == nil):
			v.suggest(0, o.Reg, 0, info.frequency)
		}
	}
	switch in.Op {
	case mach.Copy:
		a.inherit(in.Operands[1].VReg, in.Operands[0], 0, info)
	case mach.Join:
		offset := 0
		for _, o := range in.Operands[1:] {
			if v := &a.values[o.VReg]; v.next == dead {
				v.suggest(in.Operands[0].VReg, mach.NoReg, offset, info.frequency)
			}
			offset += int(a.values[o.VReg].units)
		}
	}
}

// warnOf tells the values that outlive an instruction to stay out of the registers that it demands.
func (a *Allocator) warnOf(in *mach.Inst, info *blockInfo, demands uint64) {
	if in.Clobbers != nil {
		for _, word := range in.Clobbers {
			demands |= word
		}
	}
	if len(a.live) <= 4*maxAvoiders {
		a.live = slices.DeleteFunc(a.live, func(r mach.VReg) bool { return a.values[r].next == dead })
	}
	for _, r := range a.live[max(0, len(a.live)-maxAvoiders):] {
		v := &a.values[r]
		reads := slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return o.VReg == r && o.Reg != mach.NoReg })
		if (!reads || in.Clobbers != nil) && 4*info.frequency >= a.blocks[v.block].frequency {
			v.avoid |= demands
		}
	}
}

// inherit hands the wishes of a result to the operand that dies in its register.
func (a *Allocator) inherit(r mach.VReg, result mach.Operand, offset int, info *blockInfo) {
	v, heir := &a.values[r], &a.values[result.VReg]
	if r == 0 || v.next != dead {
		return
	}
	switch {
	case result.Reg != mach.NoReg:
		v.suggest(0, result.Reg, offset, info.frequency)
	case heir.goal != r && heir.pull > 0:
		v.suggest(heir.goal, heir.fixed, int(heir.offset)+offset, min(heir.pull, info.frequency))
	}
	if v.useCount == 0 {
		v.avoid |= heir.avoid
		v.calls = max(v.calls, heir.calls)
		v.last = max(v.last, heir.last)
	}
}

func (a *Allocator) surveyEntry(b ir.Block, block *mach.Block, info *blockInfo) {
	for i := range block.Phis {
		r := block.Phis[i].Def
		a.phiNext[r] = a.values[r].next
	}
	liveIns := a.liveInto(b)
	for i := range liveIns {
		v := &a.values[liveIns[i].value]
		liveIns[i].next = v.next
		info.through[v.bank%maxBanks] += int32(v.units)
	}
	for _, r := range a.live {
		if v := &a.values[r]; v.next != dead {
			a.retire(v, info)
		}
	}
}
