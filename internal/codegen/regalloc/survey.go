package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// surveyor walks the function backward, to tell the assigner what lies ahead of each point.
//
// It needs the numbering and liveness. It leaves its part of each value (the hint, the calls that it crosses and the
// registers to avoid), each block's pressure, the next use of each liveIn, and that of each operand. Every value is
// dead again when it ends.
type surveyor struct {
	function
	live     *liveness
	nextUses []position

	// Of the current block.
	block    *blockInfo
	revived  []mach.VReg // what has been live so far; those whose next is dead no longer are
	pressure pressure    // of what is live now
}

// run returns, for each operand of each instruction in order, the next use of its value after the instruction.
func (s *surveyor) run(fn *function, live *liveness, operands int32) []position {
	s.function, s.live = *fn, live
	s.nextUses = withLength(s.nextUses, int(operands))
	first := operands
	for _, b := range slices.Backward(s.order) {
		block := &s.f.Blocks[b]
		s.block = &s.blocks[b]
		s.visitExit(block)
		pos := s.block.end
		for _, in := range slices.Backward(block.Insts) {
			pos--
			first -= int32(len(in.Operands))
			s.visitInst(in, pos, s.nextUses[first:][:len(in.Operands)])
		}
		s.visitEntry(b)
	}
	return s.nextUses
}

// revive starts a value's life, going backward. Its scratch is the count of the block's calls at that time.
func (s *surveyor) revive(r mach.VReg, v *value) {
	v.scratch = s.block.calls
	s.pressure[v.bank%maxBanks] += int32(v.units) // the remainder only spares a bounds check
	s.revived = append(s.revived, r)
}

// retire ends a value's life, going backward.
func (s *surveyor) retire(v *value) {
	v.calls += float32(s.block.calls-v.scratch) * s.block.frequency
	v.next = dead
	s.pressure[v.bank%maxBanks] -= int32(v.units)
}

// visitExit makes live what the block's successors need.
func (s *surveyor) visitExit(block *mach.Block) {
	s.revived, s.pressure = s.revived[:0], pressure{}
	for i, e := range block.Succs {
		for _, in := range s.live.liveInto(e.Block) {
			if v := &s.values[in.value]; v.next == dead {
				s.revive(in.value, v)
				v.next = liveOut
			}
		}
		moveCost := s.block.frequency * chance(block, i)
		if isBackEdge := s.blocks[e.Block].index <= s.block.index; isBackEdge && len(block.Succs) > 1 {
			moveCost *= 2 // a move here needs a block of its own, and so a jump
		}
		s.visitPhiArguments(e, moveCost)
	}
	s.block.pressure = s.pressure
}

// visitPhiArguments makes live what an edge passes to phis, and hints each to its phi's register.
func (s *surveyor) visitPhiArguments(e ir.Edge, moveCost float32) {
	phis := s.f.Blocks[e.Block].Phis
	for i := range phis {
		arg := phis[i].Args[e.Index]
		v := &s.values[arg]
		if v.def == 0 { // undefined, or a constant that is made on the edge
			continue
		}
		if v.next == dead {
			s.revive(arg, v)
		}
		v.next = s.block.end
		// A value that is live beside the phi cannot share its register, but is rare enough not to test for.
		if arg != phis[i].Def {
			v.suggest(phis[i].Def, mach.NoReg, 0, moveCost)
		}
	}
}

// suggest hints v to a fixed register, or to a part of the register of partner, unless it has a better hint.
func (v *value) suggest(partner mach.VReg, fixed mach.Reg, offset int, gain float32) {
	if gain >= v.hintGain {
		v.partner, v.fixed, v.offset, v.hintGain = partner, fixed, int8(offset), gain
	}
}

// visitInst ends the lives of an instruction's results, and starts those of its operands.
func (s *surveyor) visitInst(in *mach.Inst, pos position, nextUses []position) {
	constrained := in.Clobbers != nil || isPseudo(in)
	demanded := uint64(0) // the units of its fixed registers, modulo 64
	for i, o := range in.Operands {
		if o.VReg == 0 {
			continue
		}
		v := &s.values[o.VReg]
		nextUses[i] = v.next
		if o.Reg != mach.NoReg {
			constrained = true
			demanded |= (1<<v.units - 1) << (o.Reg % 64)
		}
		if !o.IsDef() {
			continue
		}
		constrained = constrained || o.Tie != 0
		if v.next != dead {
			s.retire(v)
		}
		// A partner that is defined earlier is the phi of a loop around this point.
		if partner := &s.values[v.partner]; v.partner != 0 && partner.def < pos {
			partner.redefined = pos
		}
	}
	if constrained { // what is live now is what outlives the instruction
		s.noteDemands(in, demanded)
		s.hintOperands(in)
	}
	for _, o := range in.Operands {
		if o.VReg == 0 || o.IsDef() {
			continue
		}
		v := &s.values[o.VReg]
		if v.next == dead {
			s.revive(o.VReg, v)
			bank := v.bank % maxBanks
			s.block.pressure[bank] = max(s.block.pressure[bank], s.pressure[bank])
		}
		v.next = pos
	}
}

// noteDemands records what an instruction takes from the values that outlive it.
func (s *surveyor) noteDemands(in *mach.Inst, demanded uint64) {
	switch {
	case isCall(in):
		s.block.calls++
		for bank, units := range s.pressure {
			s.block.callPressure[bank] = max(s.block.callPressure[bank], units)
		}
	case in.Op == mach.Define:
	case in.Clobbers != nil:
		for _, word := range in.Clobbers {
			demanded |= word
		}
		s.markAvoided(in, demanded)
	case demanded != 0:
		s.markAvoided(in, demanded)
	}
}

// maxAvoiders bounds the values that are told of an instruction's fixed registers, to keep the survey linear.
const maxAvoiders = 64

// markAvoided tells the values that outlive an instruction to stay out of the registers that it demands.
func (s *surveyor) markAvoided(in *mach.Inst, demanded uint64) {
	if len(s.revived) <= 4*maxAvoiders {
		s.revived = slices.DeleteFunc(s.revived, func(r mach.VReg) bool { return s.values[r].next == dead })
	}
	for _, r := range s.revived[max(0, len(s.revived)-maxAvoiders):] {
		v := &s.values[r]
		// A value that is read from a fixed register, and left intact, does well to be there.
		welcome := in.Clobbers == nil && hasFixedOperand(in, r)
		tooRare := 4*s.block.frequency < s.blocks[v.block].frequency
		if !welcome && !tooRare {
			v.avoid |= demanded
		}
	}
}

func hasFixedOperand(in *mach.Inst, r mach.VReg) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return o.VReg == r && o.Reg != mach.NoReg })
}

// hintOperands hints an instruction's operands to the registers in which they need no move.
func (s *surveyor) hintOperands(in *mach.Inst) {
	for _, o := range in.Operands {
		v := &s.values[o.VReg]
		isFixedUse := o.Reg != mach.NoReg && !o.IsDef()
		mayBeClobbered := v.next != dead && in.Clobbers != nil
		switch {
		case o.VReg == 0:
		case o.Tie != 0:
			s.inherit(in.Operands[o.Tie-1].VReg, o)
		case isFixedUse && !mayBeClobbered:
			v.suggest(0, o.Reg, 0, s.block.frequency)
		}
	}
	switch in.Op {
	case mach.Copy:
		s.inherit(in.Operands[1].VReg, in.Operands[0])
	case mach.Join:
		offset := 0
		for _, o := range in.Operands[1:] {
			part := &s.values[o.VReg]
			if part.next == dead {
				part.suggest(in.Operands[0].VReg, mach.NoReg, offset, s.block.frequency)
			}
			offset += int(part.units)
		}
	}
}

// inherit hands the preferences of a result to the operand r, if that dies here and so can leave it its register.
//
//	a = ...             a is hinted to the register of the result,
//	b = add a, 1        as b overwrites it
//	return b
func (s *surveyor) inherit(r mach.VReg, result mach.Operand) {
	v, successor := &s.values[r], &s.values[result.VReg]
	if r == 0 || v.next != dead {
		return
	}
	switch {
	case result.Reg != mach.NoReg:
		v.suggest(0, result.Reg, 0, s.block.frequency)
	case successor.partner != r && successor.hintGain > 0:
		gain := min(successor.hintGain, s.block.frequency)
		v.suggest(successor.partner, successor.fixed, int(successor.offset), gain)
	}
	if v.useCount == 0 { // it lives in this block alone, so its register is chosen for both lives
		v.avoid |= successor.avoid
		v.calls = max(v.calls, successor.calls)
		v.last = max(v.last, successor.last)
	}
}

// visitEntry records the first uses in b, and ends every life.
func (s *surveyor) visitEntry(b ir.Block) {
	phis := s.f.Blocks[b].Phis
	for i := range phis {
		v := &s.values[phis[i].Def]
		v.phiNext = v.next
	}
	liveIns := s.live.liveInto(b)
	for i := range liveIns {
		v := &s.values[liveIns[i].value]
		liveIns[i].next = v.next
		s.block.liveInPressure[v.bank%maxBanks] += int32(v.units)
	}
	for _, r := range s.revived {
		if v := &s.values[r]; v.next != dead {
			s.retire(v)
		}
	}
}
