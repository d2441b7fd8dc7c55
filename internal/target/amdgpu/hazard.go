package amdgpu

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// longestHazard is the most wait states that any two instructions need between them.
const longestHazard = 5

// only returns the registers of a set that lie in one bank.
func only(vector bool, set mach.RegSet) mach.RegSet {
	for i := range set {
		if isVector(mach.Reg(64*i)) != vector {
			set[i] = 0
		}
	}
	return set
}

// distance returns the wait states that software must put between two instructions, by the table in each
// generation's manual.
func (t *Target) distance(first, second *mach.Inst) int {
	_, written := effects(first)
	reads, writes := effects(second)
	if runsOn(first, vectorMemory) && first.Traits&mach.Stores != 0 && runsOn(second, vectorUnit) {
		// The data of a store of more than 64 bits is read late.
		for i, o := range first.Operands {
			if extentAt(first, i) == fourWords && writes.HasAny(o.Reg, 4) {
				return 1 + int(t.generation/gfx942)
			}
		}
	}
	if !runsOn(first, vectorUnit) {
		return 0
	}
	crossesLanes := second.Op == vReadLane || second.Op == vReadFirstLane
	if overlap(only(false, written), reads) {
		switch {
		case runsOn(second, vectorMemory):
			return 5
		case second.Op == vReadLane || slices.Contains(vDivFMA[:], second.Op):
			return 4
		case runsOn(second, vectorUnit) && t.generation == gfx942:
			return 2
		}
	}
	if t.generation == gfx942 && runsOn(second, vectorUnit) && overlap(only(true, written), reads) &&
		(crossesLanes || rowOf(first.Op).traits&^rowOf(second.Op).traits&transcendental != 0) {
		return 1
	}
	return 0
}

// insertNops separates the instructions that the hardware does not interlock.
func (t *Target) insertNops(f *mach.Func) {
	var laidOut []*mach.Inst // a run of accesses may go on from the block before
	for _, b := range f.Order {
		var out []*mach.Inst
		for _, in := range f.Blocks[b].Insts {
			if in.Op >= mach.FirstOpcode {
				h := history{t: t, f: f, next: in}
				if h.search(b, out, 0); h.missing == 0 && breaksClause(laidOut, in) {
					h.missing = 1
				}
				if h.missing > 0 {
					out = append(out, newInst(f, mach.Inst{Op: sNop, Pos: in.Pos}, word(int64(h.missing-1))))
					laidOut = laidOut[:0]
				}
				if in.Traits&mach.Branches == 0 { // which may yet become none
					laidOut = append(laidOut, in)
				}
			}
			out = append(out, in)
		}
		f.Blocks[b].Insts = out
	}
}

// history finds the wait states that an instruction lacks, on every path to it.
type history struct {
	t       *Target
	f       *mach.Func
	next    *mach.Inst
	missing int
	seen    []visit
}

type visit struct {
	block  ir.Block
	passed int
}

func (h *history) search(b ir.Block, before []*mach.Inst, passed int) {
	for _, in := range slices.Backward(before) {
		switch {
		case passed >= longestHazard:
			return
		case in.Op == sNop:
			passed += 1 + int(in.Operands[0].Reg-inlineZero)
		case in.Op >= mach.FirstOpcode && in.Traits&mach.Branches == 0: // a branch may yet become none
			h.missing = max(h.missing, h.t.distance(in, h.next)-passed)
			passed++
		}
	}
	for _, edge := range h.f.Blocks[b].Preds {
		if at := (visit{edge.Block, passed}); !slices.Contains(h.seen, at) {
			h.seen = append(h.seen, at)
			h.search(edge.Block, h.f.Blocks[edge.Block].Insts, passed)
		}
	}
}

// breaksClause reports whether an access must not follow those before it at once. After a page fault the hardware
// repeats a whole run of accesses of one kind, so none may overwrite what another reads, and no store may join loads.
func breaksClause(before []*mach.Inst, in *mach.Inst) bool {
	kind := rowOf(in.Op).unit
	if kind != scalarMemory && kind != vectorMemory {
		return false
	}
	var reads, writes mach.RegSet
	for _, earlier := range slices.Backward(before) {
		if !runsOn(earlier, kind) {
			break
		}
		r, w := effects(earlier)
		reads.AddAll(&r)
		writes.AddAll(&w)
	}
	if len(before) == 0 || !runsOn(before[len(before)-1], kind) {
		return false
	}
	joinsLoads := in.Traits&mach.Stores != 0 && writes != (mach.RegSet{})
	r, w := effects(in)
	reads.AddAll(&r)
	writes.AddAll(&w)
	return joinsLoads || overlap(reads, writes)
}
