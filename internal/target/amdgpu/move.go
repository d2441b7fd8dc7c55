package amdgpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/target/gpu"
)

func inClass(c mach.Class, r mach.Reg) operand { return physical(r, registers.Classes[c].Units) }

// Move copies a register.
func (t *Target) Move(f *mach.Func, c mach.Class, to, from mach.Reg) *mach.Inst {
	return newInst(f, mach.Inst{Op: moveWords, Traits: mach.Copies}, inClass(c, to).def(), inClass(c, from))
}

// Swap exchanges two vector registers.
func (t *Target) Swap(f *mach.Func, c mach.Class, a, b mach.Reg) *mach.Inst {
	if !isVector(a) {
		return nil
	}
	return newInst(f, mach.Inst{Op: swapWords, Traits: mach.Copies}, inClass(c, a).def(), inClass(c, b).def())
}

// Spill stores a register.
func (t *Target) Spill(f *mach.Func, c mach.Class, slot mach.Ref, from mach.Reg) *mach.Inst {
	return newInst(f, mach.Inst{Op: spillWords, Traits: mach.Stores, Ref: slot}, inClass(c, from))
}

// Reload loads a register.
func (t *Target) Reload(f *mach.Func, c mach.Class, to mach.Reg, slot mach.Ref) *mach.Inst {
	return newInst(f, mach.Inst{Op: reloadWords, Traits: mach.Loads, Ref: slot}, inClass(c, to).def())
}

// FoldLoad reports false: no arithmetic reads memory.
func (t *Target) FoldLoad(*mach.Func, *mach.Inst, int, mach.Ref, int) bool { return false }

// Retie reports false: no tied operand commutes with another.
func (t *Target) Retie(*mach.Inst, int) bool { return false }

// Untie gives a multiply-add its own result, unless it has a literal, for which that form has no room.
func (t *Target) Untie(_ *mach.Func, in *mach.Inst) bool {
	if in.Op != vFMAInto || in.Operands[1] == (mach.Operand{Role: mach.Literal, Reg: inImm}) {
		return false
	}
	in.Op, in.Scale, in.Operands[0].Tie = vFMA.of(ir.Float), 0, 0
	return true
}

// liveness has the vector registers that are live, and those of them whose idle lanes matter too.
type liveness struct{ live, whole mach.RegSet }

// findWholeMoves returns the allocator's instructions on vectors that must also cover the lanes that do not run:
// those whose result is still live when more lanes are activated. A spill or a reload does, unless no lane ever waits.
func findWholeMoves(f *mach.Func) map[*mach.Inst]bool {
	whole := map[*mach.Inst]bool{}
	if !slices.ContainsFunc(f.Order, func(b ir.Block) bool { return slices.ContainsFunc(f.Blocks[b].Insts, activates) }) {
		return whole
	}
	entering := make([]liveness, len(f.Blocks))
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(f.Order) {
			var at liveness
			for _, edge := range f.Blocks[b].Succs {
				at.live.AddAll(&entering[edge.Block].live)
				at.whole.AddAll(&entering[edge.Block].whole)
			}
			for _, in := range slices.Backward(f.Blocks[b].Insts) {
				if at.passBack(in) {
					whole[in] = true
				}
			}
			changed, entering[b] = changed || at != entering[b], at
		}
	}
	return whole
}

func activates(in *mach.Inst) bool { return runsOn(in, scalarUnit) && in.Disp >= firstChange }

// passBack steps from after an instruction to before it, and reports whether that must cover all lanes.
func (l *liveness) passBack(in *mach.Inst) (whole bool) {
	if activates(in) {
		switch gpu.Change(in.Disp - firstChange) {
		case gpu.Widens:
			l.whole = l.live
		case gpu.NarrowsAll:
			l.whole = mach.RegSet{}
		}
		return false
	}
	reads, writes := effects(in)
	switch in.Op {
	case swapWords:
		reads = writes
		fallthrough
	case moveWords:
		whole = overlap(writes, l.whole)
	case spillWords, reloadWords:
		whole = true
	}
	if in.Op != mov32.vector || in.Disp != keepsLanes {
		for i, word := range writes {
			l.live[i], l.whole[i] = l.live[i]&^word, l.whole[i]&^word
		}
	}
	if l.live.AddAll(&reads); whole {
		l.whole.AddAll(&reads)
	}
	return whole && isVector(in.Operands[0].Reg)
}
