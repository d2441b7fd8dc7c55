package regalloc

import "github.com/weft/weft/internal/mach"

// hintAtSource hints the result i of a pseudo-instruction to the register where it takes no move, if that is
// available. This is what coalesces a copy whose source dies.
func (a *instAssigner) hintAtSource(in *mach.Inst, i int, req *request, blocked *mach.RegSet) {
	var reg mach.Reg
	switch in.Op {
	case mach.Copy:
		reg = in.Operands[1].Reg
	case mach.Split:
		reg = in.Operands[len(in.Operands)-1].Reg + a.partOffset(in, i)
	case mach.Join:
		reg = a.values[in.Operands[0].VReg].home // which its parts were hinted to
		if reg == mach.NoReg {
			reg = in.Operands[1].Reg
		}
	}
	class := &a.file.classes[req.class]
	if class.firsts.Has(reg) && a.choose.isAvailable(req, class, reg, blocked) {
		req.hint, req.hintGain = reg, a.frequency+req.callCost
	}
}

// partOffset returns where operand i of a Split or a Join lies in the whole.
func (a *instAssigner) partOffset(in *mach.Inst, i int) mach.Reg {
	offset, first := int(in.Imm), 0
	if in.Op == mach.Join {
		offset, first = 0, 1
	}
	for _, o := range in.Operands[first:i] {
		offset += int(a.values[o.VReg].units)
	}
	return mach.Reg(offset)
}

// expandPseudo emits the moves that a pseudo-instruction stands for, now that its operands have registers.
//
//	r0 = Copy r0         =>  nothing
//	r2:r3 = Join r2, r7  =>  r3 = r7
func (a *instAssigner) expandPseudo(in *mach.Inst) {
	classOf := func(o mach.Operand) mach.Class { return a.values[o.VReg].class }
	add := func(part mach.Operand, class mach.Class, from, to mach.Reg) {
		if from != to {
			a.out.queue(move{value: part.VReg, class: class, from: from, to: to})
		}
	}
	ops := in.Operands
	switch in.Op {
	case mach.Copy:
		to, from := classOf(ops[0]), classOf(ops[1])
		class := max(to, from) // if one is a reserved register, which has no class, the other's
		if to != 0 && from != 0 {
			class = a.file.narrower(to, from)
		}
		add(ops[1], class, ops[1].Reg, ops[0].Reg)
	case mach.Join:
		whole := ops[0]
		for i, part := range ops[1:] {
			add(part, classOf(part), part.Reg, whole.Reg+a.partOffset(in, i+1))
		}
	case mach.Split:
		whole := ops[len(ops)-1]
		for i, part := range ops[:len(ops)-1] {
			add(part, classOf(part), whole.Reg+a.partOffset(in, i), part.Reg)
		}
	case mach.Insert:
		whole, part := ops[0], ops[2]
		add(part, classOf(part), part.Reg, whole.Reg+mach.Reg(in.Imm))
	case mach.Define, mach.Keep:
	default:
		a.keep(in)
	}
	if len(a.out.moves) > 0 {
		busy := a.claimed()
		a.out.flush(&busy)
	}
}
