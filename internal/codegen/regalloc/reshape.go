package regalloc

import "github.com/weft/weft/internal/mach"

// reshape changes an instruction to suit where its operands are: it exchanges them, drops a tie, or reads one
// from memory. The target makes each change, and declines those that it has no instruction for.
func (a *instAssigner) reshape(in *mach.Inst) {
	if len(in.Operands) > 1 && in.Operands[0].Tie != 0 && in.Operands[0].VReg != 0 {
		a.reshapeTie(in)
	}
	if in.Traits&(mach.Loads|mach.Stores) != 0 {
		return // an instruction has one address
	}
	for i := len(in.Operands) - 1; i >= 0; i-- {
		o := in.Operands[i]
		if isPlainUse(o) && a.values[o.VReg].reg == mach.NoReg && a.shouldFold(in, i) {
			if folded := a.foldReload(in, i); folded {
				return
			}
		}
	}
}

// isPlainUse reports whether o reads a value from any register, and is no part of an address.
func isPlainUse(o mach.Operand) bool { return o.VReg != 0 && o.Role == mach.Use && o.Reg == mach.NoReg }

// reshapeTie has the result overwrite the operand that it costs least to lose, or none. If a lives on:
//
//	c = add a, b  (over a)  =>  c = add b, a  (over b)     if b dies
//	c = add a, b  (over a)  =>  c = lea [a+b]              otherwise
func (a *instAssigner) reshapeTie(in *mach.Inst) {
	result := in.Operands[0]
	tied := int(result.Tie) - 1
	if result.Reg != mach.NoReg || in.Operands[tied].Reg != mach.NoReg {
		return
	}
	hint := a.choose.requestFor(&a.values[result.VReg], result.Limit).hint
	best := a.costOfTie(in.Operands[tied].VReg, hint)
	for i := 1; i < len(in.Operands) && best != tieFree; i++ {
		if i == tied || !isPlainUse(in.Operands[i]) {
			continue
		}
		if cost := a.costOfTie(in.Operands[i].VReg, hint); cost < best {
			if retied := a.target.Retie(in, i); retied {
				best = cost
			}
		}
	}
	if best == tieOffHint || best == tieCopy {
		a.target.Untie(a.f, in)
	}
}

// tieCost is what it takes to overwrite an operand.
type tieCost int

// The costs, from the least.
const (
	tieFree    tieCost = iota
	tieOffHint         // nothing now, but the result is wanted in another register, which it could have
	tieLoad            // a load that is needed anyway, but could have been folded
	tieCopy
)

// costOfTie returns what it takes to overwrite r with a result that has a hint, or NoReg for none.
func (a *instAssigner) costOfTie(r mach.VReg, hint mach.Reg) tieCost {
	switch v := &a.values[r]; {
	case v.reg == mach.NoReg:
		return tieLoad
	case v.reg == hint && (v.next == dead || v.isPhi):
		return tieFree // a phi that lives on must make way for its successor in any case
	case v.next != dead:
		return tieCopy
	case hint != mach.NoReg && a.isFreeOrDying(hint):
		return tieOffHint
	}
	return tieFree
}

// reuseDistance is how soon a reloaded value must be used again for a register to beat a second folded load.
const reuseDistance = 24

// shouldFold reports whether operand i, which is in no register, is better read from memory than reloaded.
func (a *instAssigner) shouldFold(in *mach.Inst, i int) bool {
	r := in.Operands[i].VReg
	for j, o := range in.Operands {
		isRepeated, isOverwritten := j != i && o.VReg == r, int(o.Tie) == i+1
		if isRepeated || isOverwritten { // so it needs a register anyway
			return false
		}
	}
	v := &a.values[r]
	if usedSoon := v.next != dead && v.next-a.pos < reuseDistance; !usedSoon {
		return true
	}
	_, cost := a.choose.bestFree(&request{class: v.class}, nil)
	return cost >= saveCost
}

// foldReload has the instruction read its operand i from its slot or from the constant pool, if the target can.
//
//	r1 = load [slot]
//	r0 = add r0, r1   =>  r0 = add r0, [slot]
func (a *instAssigner) foldReload(in *mach.Inst, i int) bool {
	r := in.Operands[i].VReg
	v := &a.values[r]
	if v.remat {
		// Such a load leaves the bytes of the constant as they are: see mach.VRegInfo.
		load := a.f.VRegs[r].Remat
		loadsConstant := load.Traits&mach.Loads != 0 && load.Ref.Kind == mach.ConstantRef && load.Disp == 0
		if !loadsConstant {
			return false
		}
		return a.target.FoldLoad(a.f, in, i, load.Ref, len(a.f.Constants[load.Ref.Index].Bytes))
	}
	ref := a.slots.ref(a.slots.idOf(v))
	folded := a.target.FoldLoad(a.f, in, i, ref, a.file.source.Classes[v.class].Bytes)
	if folded {
		a.slots.addUser(in)
	}
	return folded
}
