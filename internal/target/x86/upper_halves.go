package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Code without VEX runs slowly while the upper halves of vector registers are dirty, which is to say in use.
// So vzeroupper clears them before control leaves the function.

func hasWideOperand(f *mach.Func, in *mach.Inst) bool {
	return slices.ContainsFunc(in.Operands, func(o mach.Operand) bool { return isWideClass(f.VRegs[o.VReg].Class) })
}

// isDirtyAfter reports whether the upper halves may be in use after an instruction, given that for before it.
func isDirtyAfter(f *mach.Func, in *mach.Inst, dirty bool) bool {
	switch {
	case in.Op == mach.Define:
		return dirty || hasWideOperand(f, in)
	case in.Traits&mach.Calls != 0: // they are cleared for it, and by it, unless it takes or gives a wide vector
		return hasWideOperand(f, in)
	}
	return dirty || in.Size > 16
}

// dirtyOnEntry returns the blocks that may be entered with dirty registers, or nil if the function has no wide ones.
func dirtyOnEntry(f *mach.Func) []bool {
	if !slices.ContainsFunc(f.VRegs, func(r mach.VRegInfo) bool { return isWideClass(r.Class) }) {
		return nil
	}
	dirty, work := make([]bool, len(f.Blocks)), slices.Clone(f.Order)
	for len(work) > 0 {
		var b ir.Block
		b, work = work[len(work)-1], work[:len(work)-1]
		state := dirty[b]
		for _, in := range f.Blocks[b].Insts {
			state = isDirtyAfter(f, in, state)
		}
		for _, edge := range f.Blocks[b].Succs {
			if state && !dirty[edge.Block] {
				dirty[edge.Block], work = true, append(work, edge.Block)
			}
		}
	}
	return dirty
}
