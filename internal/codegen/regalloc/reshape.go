package regalloc

import (
	"github.com/weft/weft/internal/mach"
)

// reshape changes an instruction to suit where its operands are: it exchanges them, drops a tie, or reads one
// from memory.
func (a *Allocator) reshape(in *mach.Inst) {
	if len(in.Operands) > 1 && in.Operands[0].Tie != 0 && in.Operands[0].VReg != 0 {
		a.reshapeTie(in)
	}
	if in.Traits&(mach.Loads|mach.Stores) != 0 {
		return
	}
	for i := len(in.Operands) - 1; i >= 0; i-- {
		o := in.Operands[i]
		if v := &a.values[o.VReg]; o.VReg != 0 && o.Role == mach.Use && v.reg == mach.NoReg && o.Reg == mach.NoReg && a.fold(in, i, v) {
			return
		}
	}
}

func (a *Allocator) reshapeTie(in *mach.Inst) {
	result := in.Operands[0]
	tied := int(result.Tie) - 1
	if result.Reg != mach.NoReg || in.Operands[tied].Reg != mach.NoReg {
		return
	}
	w := a.wishOf(&a.values[result.VReg], result.Limit)
	best := a.tieCost(in.Operands[tied].VReg, &w)
	for i := 1; i < len(in.Operands) && best > 0; i++ {
		if o := in.Operands[i]; i != tied && o.Role == mach.Use && o.VReg != 0 && o.Reg == mach.NoReg {
			if cost := a.tieCost(o.VReg, &w); cost < best && a.target.Retie(in, i) {
				best = cost
			}
		}
	}
	if best != tieInPlace && best != tieLoad {
		a.target.Untie(a.f, in)
	}
}

// What it takes to overwrite an operand, from the least.
const (
	tieInPlace = iota
	tieAstray  // nothing now, but the result is wanted elsewhere
	tieLoad    // a load that is needed anyway, but could have been folded
	tieCopy
)

func (a *Allocator) tieCost(r mach.VReg, w *wish) int {
	switch v := &a.values[r]; {
	case v.reg == mach.NoReg:
		return tieLoad
	case v.reg == w.hint && (v.next == dead || v.isPhi):
		return tieInPlace
	case v.next != dead:
		return tieCopy
	case w.hint != mach.NoReg && a.values[a.owner[w.hint]].next == dead:
		return tieAstray
	}
	return tieInPlace
}

// reuseDistance is how soon a reloaded value must be used again for a register to beat a second folded load.
const reuseDistance = 24

// fold has the instruction read its operand i, which is in no register, from memory.
func (a *Allocator) fold(in *mach.Inst, i int, v *value) bool {
	r := in.Operands[i].VReg
	for j, o := range in.Operands {
		if j != i && o.VReg == r || int(o.Tie) == i+1 {
			return false
		}
	}
	if v.next != dead && v.next-a.pos < reuseDistance {
		w := wish{class: v.class}
		if _, cost := a.pickFree(&w, nil); cost < saveCost {
			return false
		}
	}
	if v.remat {
		load := a.f.VRegs[r].Remat
		return load.Traits&mach.Loads != 0 && load.Ref.Kind == mach.ConstantRef && load.Disp == 0 &&
			a.target.FoldLoad(a.f, in, i, load.Ref, len(a.f.Constants[load.Ref.Index].Bytes))
	}
	if !a.target.FoldLoad(a.f, in, i, a.slotRef(v), a.file.source.Classes[v.class].Bytes) {
		return false
	}
	a.slotUsers = append(a.slotUsers, in)
	return true
}

// partOffset returns where operand i of a Split or a Join lies in the whole.
func (a *Allocator) partOffset(in *mach.Inst, i int) mach.Reg {
	offset, first := int(in.Imm), 0
	if in.Op == mach.Join {
		offset, first = 0, 1
	}
	for _, o := range in.Operands[first:i] {
		offset += int(a.values[o.VReg].units)
	}
	return mach.Reg(offset)
}

// hintInPlace aims the result i of a pseudo-instruction at the register where it takes no move.
func (a *Allocator) hintInPlace(in *mach.Inst, i int, w *wish, blocked *mach.RegSet) {
	var reg mach.Reg
	switch in.Op {
	case mach.Copy:
		reg = in.Operands[1].Reg
	case mach.Split:
		reg = in.Operands[len(in.Operands)-1].Reg + a.partOffset(in, i)
	case mach.Join:
		if reg = a.values[in.Operands[0].VReg].home; reg == mach.NoReg {
			reg = in.Operands[1].Reg
		}
	}
	if class := &a.file.classes[w.class]; class.firsts.Has(reg) && a.isOpen(w, class, reg, blocked) {
		w.hint, w.pull = reg, a.frequency+w.exposure
	}
}

// expand emits the moves that a pseudo-instruction stands for.
func (a *Allocator) expand(in *mach.Inst) {
	add := func(part mach.Operand, class mach.Class, from, to mach.Reg) {
		if from != to {
			a.moves = append(a.moves, move{value: part.VReg, class: class, from: from, to: to})
		}
	}
	ops := in.Operands
	switch in.Op {
	case mach.Copy:
		to, from := a.values[ops[0].VReg].class, a.values[ops[1].VReg].class
		if to == 0 || from == 0 { // one is a reserved register
			to, from = max(to, from), max(to, from)
		}
		add(ops[1], a.file.narrower(to, from), ops[1].Reg, ops[0].Reg)
	case mach.Join:
		for i, o := range ops[1:] {
			add(o, a.values[o.VReg].class, o.Reg, ops[0].Reg+a.partOffset(in, i+1))
		}
	case mach.Split:
		for i, o := range ops[:len(ops)-1] {
			add(o, a.values[o.VReg].class, ops[len(ops)-1].Reg+a.partOffset(in, i), o.Reg)
		}
	case mach.Insert:
		add(ops[2], a.values[ops[2].VReg].class, ops[2].Reg, ops[0].Reg+mach.Reg(in.Imm))
	case mach.Define, mach.Keep:
	default:
		a.code = append(a.code, in)
	}
	if len(a.moves) > 0 {
		a.reads.AddAll(&a.writes)
		a.shuffle(&a.reads)
	}
}
