package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/mach"
)

// The moves of an edge that leaves a branch need a block of their own, and so a jump. A few may run ahead of the branch
// instead, if the other way needs nothing that they overwrite.
//
//	    compare                       r0 = 0
//	    branch if equal, edge   =>    compare
//	    ...                           branch if equal, join
//	edge:                             ...
//	    r0 = 0
//	    jump join

const (
	maxEarlyMoves = 2
	// jumpCost is that of a taken jump and of its bytes, beside a move's 1.
	jumpCost = 4
)

// mayRunEarly reports whether the moves of an edge are right ahead of its branch, and cheaper there.
func (r *resolver) mayRunEarly(e edge) bool {
	from, moves := &r.f.Blocks[e.from], r.moves[e.moves.from:e.moves.to]
	if len(from.Succs) != 2 || len(moves) > maxEarlyMoves || r.f.Target.Info().BranchesDiverge {
		return false
	}
	branch, likelihood := from.Insts[len(from.Insts)-1], chance(from, int(e.succ))
	if branch.Traits&mach.Branches == 0 || float32(len(moves))*(1-likelihood) > jumpCost*likelihood {
		return false
	}
	for _, m := range moves {
		v := &r.values[m.value]
		fillsRegister := m.to != mach.NoReg && (m.from != mach.NoReg || v.remat) && v.units == 1
		// With no move waiting for another, none needs a spare register.
		isRead := slices.ContainsFunc(moves, func(other move) bool { return other.from == m.to })
		// Writing a register that the prologue saves would make the other way need the frame.
		isSaved := r.file.source.Saved.Has(m.to)
		if !fillsRegister || isSaved || isRead || r.out.unitsOf(m) != 1 || r.touches(branch, m) {
			return false
		}
	}
	return !r.spoilsOtherWay(e, moves)
}

// touches reports whether an instruction may use the destination of a move, or write its source.
func (r *resolver) touches(in *mach.Inst, m move) bool {
	return in.Clobbers != nil || slices.ContainsFunc(in.Operands, func(o mach.Operand) bool {
		units := int(r.values[o.VReg].units)
		isUnknown := o.VReg == 0 && o.Role != mach.Literal
		return isUnknown || overlap(o.Reg, units, m.to, 1) || o.IsDef() && overlap(o.Reg, units, m.from, 1)
	})
}

// spoilsOtherWay reports whether some moves overwrite a value that the branch's other successor needs.
func (r *resolver) spoilsOtherWay(e edge, moves []move) bool {
	other := r.f.Blocks[e.from].Succs[1-e.succ]
	for _, at := range r.states.at(r.blocks[e.from].exit) {
		units := int(r.values[at.value].units)
		if !slices.ContainsFunc(moves, func(m move) bool { return overlap(at.reg, units, m.to, 1) }) {
			continue
		}
		isLive := func(in liveIn) bool { return in.value == at.value }
		isPassed := func(phi mach.Phi) bool { return phi.Args[other.Index] == at.value }
		if slices.ContainsFunc(r.live.liveInto(other.Block), isLive) ||
			slices.ContainsFunc(r.f.Blocks[other.Block].Phis, isPassed) {
			return true
		}
	}
	return false
}

// insertEarly puts the code of an edge ahead of its branch. If it can, it leaves the branch beside its comparison,
// since processors run the two as one.
func (r *resolver) insertEarly(e edge) {
	from := &r.f.Blocks[e.from]
	at := len(from.Insts) - 1
	if at > 0 {
		before := from.Insts[at-1]
		isInTheWay := func(m move) bool { return r.touches(before, m) }
		if !slices.ContainsFunc(r.moves[e.moves.from:e.moves.to], isInTheWay) {
			at--
		}
	}
	from.Insts = slices.Insert(from.Insts, at, r.out.code...)
}
