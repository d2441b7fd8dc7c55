package regalloc

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// slotJoiner gives a phi that starts in memory one slot with its arguments, so that its edges need no copy from one
// slot to another. The values that share a slot in this way are a web. No two of them are ever live at once, so
// none overwrites another that is still needed.
//
//	store a in slot 1                      store a in slot 1
//	edge: slot 2 = slot 1           =>     edge: nothing
//	x = phi [a, ...] in slot 2             x = phi [a, ...] in slot 1
//
// It needs liveness, and to know from the assigner which phis got registers. It leaves slot.leader.
type slotJoiner struct {
	function
	live  *liveness
	slots *slotTable
	tried int32 // the mark of the values that have been tried for some web

	// Of the current web.
	members   []mach.VReg
	lives     []claim // of all members
	lastClaim []int32 // by block: 1 + the index in lives of the last that lies there
	life      []segment
}

// claim is a time in which a web's slot is taken.
type claim struct {
	segment
	previous int32 // 1 + the index of the one before it in its block
}

func (j *slotJoiner) run(fn *function, live *liveness, slots *slotTable) {
	j.function, j.live, j.slots, j.tried = *fn, live, slots, 0
	for _, b := range j.order {
		phis := j.f.Blocks[b].Phis
		for i := range phis {
			v := &j.values[phis[i].Def]
			if !v.startsInSlot() || v.untracked {
				continue
			}
			if j.tried == 0 { // most functions never get here
				j.prepare()
			}
			if v.mark != j.tried {
				j.growWeb(phis[i].Def)
			}
		}
	}
}

// prepare sets the scratch of each phi to its index in its block.
func (j *slotJoiner) prepare() {
	j.tried = j.marks.fresh()
	j.lastClaim = ir.Resize(j.lastClaim, len(j.blocks))
	for _, b := range j.order {
		for i, phi := range j.f.Blocks[b].Phis {
			j.values[phi.Def].scratch = int32(i)
		}
	}
}

// growWeb grows a web from a phi: through the arguments of its phis, and to the phis that members flow into.
func (j *slotJoiner) growWeb(root mach.VReg) {
	j.members, j.lives = j.members[:0], j.lives[:0]
	first := &j.values[root]
	first.mark = j.tried
	leader := j.slots.of(first).leader
	j.life = j.live.appendLife(j.life[:0], root)
	j.addMember(root, j.life)
	for i := 0; i < len(j.members); i++ {
		v := &j.values[j.members[i]]
		if v.isPhi {
			for _, arg := range j.f.Blocks[v.block].Phis[v.scratch].Args {
				j.tryAdding(arg, leader)
			}
		}
		if j.values[v.partner].startsInSlot() {
			j.tryAdding(v.partner, leader)
		}
	}
	for _, c := range j.lives {
		j.lastClaim[c.block] = 0
	}
}

// tryAdding adds r to the web of leader if it fits the slot, and is never live beside a member.
func (j *slotJoiner) tryAdding(r mach.VReg, leader slotID) {
	v := &j.values[r]
	hasKnownLife := v.def != 0 && !v.untracked
	if v.mark == j.tried || !hasKnownLife || v.remat || v.class != j.slots.at(leader).class {
		return
	}
	v.mark = j.tried
	j.life = j.live.appendLife(j.life[:0], r)
	if !j.interferes(j.life) {
		j.slots.of(v).leader = leader
		j.addMember(r, j.life)
	}
}

// interferes reports whether a life overlaps that of a member.
func (j *slotJoiner) interferes(life []segment) bool {
	for _, s := range life {
		for i := j.lastClaim[s.block]; i != 0; i = j.lives[i-1].previous {
			if c := j.lives[i-1]; s.from < c.to && c.from < s.to {
				return true
			}
		}
	}
	return false
}

func (j *slotJoiner) addMember(r mach.VReg, life []segment) {
	j.members = append(j.members, r)
	for _, s := range life {
		j.lives = append(j.lives, claim{s, j.lastClaim[s.block]})
		j.lastClaim[s.block] = int32(len(j.lives))
	}
}
