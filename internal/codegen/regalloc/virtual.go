package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/mach"
)

// removePhis leaves SSA form where registers stay virtual: each predecessor copies its values before it branches.
// No edge is split. A phi's old value can still be live there only on a way back, so a block that has one takes
// its values through registers of their own.
//
//	                                  x' = a
//	loop:                         loop:
//	    x = phi [a, y]      =>        x = x'
//	    y = x + 1                     y = x + 1
//	    if ... goto loop              x' = y
//	    use x                         if ... goto loop
//	                                  use x
func removePhis(f *mach.Func) {
	number := make([]int, len(f.Blocks))
	for i, b := range f.Order {
		number[b] = i
	}
	copies := make([][]*mach.Inst, len(f.Blocks))
	for _, b := range f.Order {
		block, hasBackEdge := &f.Blocks[b], false
		for _, edge := range block.Preds {
			hasBackEdge = hasBackEdge || number[edge.Block] >= number[b]
		}
		var arrivals []*mach.Inst
		for _, phi := range block.Phis {
			to := phi.Def
			if hasBackEdge {
				to = f.NewVReg(f.VRegs[to].Class)
				arrival := f.NewInst(mach.Inst{Op: mach.Copy, Pos: phi.Pos}, phi.Def.Def(), to.Use())
				arrivals = append(arrivals, arrival)
			}
			for i, from := range phi.Args {
				if pred := block.Preds[i].Block; from != 0 {
					copies[pred] = append(copies[pred], copyOrRemat(f, phi, to, from))
				}
			}
		}
		block.Phis, block.Insts = block.Phis[:0], slices.Insert(block.Insts, 0, arrivals...)
	}
	for _, b := range f.Order {
		if block := &f.Blocks[b]; len(copies[b]) > 0 {
			block.Insts = slices.Insert(block.Insts, len(block.Insts)-1, copies[b]...)
		}
	}
}

// copyOrRemat returns an instruction that gives to the value of from. A constant is made anew, as its definition
// may stand in no block.
func copyOrRemat(f *mach.Func, phi mach.Phi, to, from mach.VReg) *mach.Inst {
	constant := f.VRegs[from].Remat
	if constant == nil {
		return f.NewInst(mach.Inst{Op: mach.Copy, Pos: phi.Pos}, to.Def(), from.Use())
	}
	in := f.NewInst(*constant, constant.Operands...)
	in.Operands[0].VReg = to
	return in
}
