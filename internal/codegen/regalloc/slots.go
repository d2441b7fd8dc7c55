package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// slotter gives each spilled value a slot of its own at first. In the end it merges them, and renumbers.
type slotter struct {
	slots     []slot // the frame's, from firstSlot on
	firstSlot int
	slotUsers []*mach.Inst

	family    []mach.VReg
	segments  []segment
	claims    []segment
	lastClaim []int32 // by block: 1 + an index into claims
	byStart   []int32
	byEnd     []int32
	freeSlots [][]uint32 // by class
}

type slot struct {
	value      *value // nil for a temporary
	class      mach.Class
	storeAtDef bool
	used       bool
	storeRate  float32  // of the stores where the value leaves a register
	from, to   position // bound the time in which it holds something
	leader     int32    // the slot that it is one with, as 1 + an index; maybe itself
	final      uint32
	readMark   int32
}

// segment is a part of a value's life.
type segment struct {
	block    ir.Block
	from, to position
	previous int32 // of a claim: 1 + the index of the one before it in its block
}

func (a *Allocator) newSlot(s slot) int32 {
	s.leader = int32(len(a.slots) + 1)
	a.slots = append(a.slots, s)
	a.f.Frame.NewSlot(a.file.slotFor(s.class))
	return s.leader
}

// temporarySlot returns a slot for use in the current parallel copy.
func (a *Allocator) temporarySlot(c mach.Class) int32 {
	return a.newSlot(slot{class: c, from: a.pos, to: a.pos})
}

func (a *Allocator) slotOf(v *value) *slot {
	if v.slot == 0 {
		v.slot = a.newSlot(slot{value: v, class: v.class, from: v.def, to: v.last})
	}
	return &a.slots[v.slot-1]
}

func (a *Allocator) refOf(slot int32) mach.Ref {
	return mach.Ref{Kind: mach.SlotRef, Index: uint32(a.firstSlot + int(slot) - 1)}
}

func (a *Allocator) slotRef(v *value) mach.Ref {
	a.slotOf(v)
	return a.refOf(v.slot)
}

// inMemory reports whether a phi is used, and starts its life in its slot.
func (a *Allocator) inMemory(phi mach.VReg) bool {
	v := &a.values[phi]
	return v.isPhi && v.defReg == mach.NoReg && (a.phiNext[phi] != dead || v.pinned)
}

// joinPhiSlots gives a phi in memory one slot with its arguments, so far as their lives do not overlap.
// Its edges then need no copy from one slot to another.
func (a *Allocator) joinPhiSlots() {
	if a.returnsTwice {
		return
	}
	seen := int32(0)
	for _, b := range a.order {
		phis := a.f.Blocks[b].Phis
		for i := range phis {
			if r := phis[i].Def; a.inMemory(r) && !a.values[r].pinned {
				if seen == 0 {
					seen = a.newMark()
					a.indexPhis()
				}
				if a.values[r].mark != seen {
					a.joinFamily(r, seen)
				}
			}
		}
	}
}

// indexPhis sets the scratch of each phi to its index in its block.
func (a *Allocator) indexPhis() {
	a.lastClaim = ir.Resize(a.lastClaim, len(a.blocks))
	for _, b := range a.order {
		for i, phi := range a.f.Blocks[b].Phis {
			a.values[phi.Def].scratch = int32(i)
		}
	}
}

// joinFamily grows a family from a phi: through the arguments of its phis, and to the phis that members aim for.
func (a *Allocator) joinFamily(root mach.VReg, seen int32) {
	a.family, a.claims = append(a.family[:0], root), a.claims[:0]
	class := a.values[root].class
	a.claim(root)
	a.values[root].mark = seen
	leader := a.slotOf(&a.values[root]).leader
	adopt := func(r mach.VReg) {
		if v := &a.values[r]; v.mark != seen && v.class == class && v.def != 0 && !v.remat && !v.pinned {
			if v.mark = seen; a.claim(r) {
				a.slotOf(v).leader = leader
				a.family = append(a.family, r)
			}
		}
	}
	for i := 0; i < len(a.family); i++ {
		v := &a.values[a.family[i]]
		if v.isPhi {
			for _, arg := range a.f.Blocks[v.block].Phis[v.scratch].Args {
				adopt(arg)
			}
		}
		if a.inMemory(v.goal) {
			adopt(v.goal)
		}
	}
	for _, c := range a.claims {
		a.lastClaim[c.block] = 0
	}
}

// claim adds the life of r to the family's, unless they overlap.
func (a *Allocator) claim(r mach.VReg) bool {
	a.findSegments(r)
	for _, s := range a.segments {
		for i := a.lastClaim[s.block]; i != 0; i = a.claims[i-1].previous {
			if c := a.claims[i-1]; s.from < c.to && c.from < s.to {
				return false
			}
		}
	}
	for _, s := range a.segments {
		s.previous = a.lastClaim[s.block]
		a.claims = append(a.claims, s)
		a.lastClaim[s.block] = int32(len(a.claims))
	}
	return true
}

// findSegments lists the life of r, block by block.
func (a *Allocator) findSegments(r mach.VReg) {
	v := &a.values[r]
	a.found = a.found[:0]
	a.trace(r, int(liveOut))
	own := segment{block: v.block, from: v.def, to: max(v.lastInBlock, v.def+1)}
	a.segments = append(a.segments[:0], own)
	uses := a.usesOf(v)
	for _, live := range a.found {
		info := &a.blocks[live.block]
		s := segment{block: live.block, from: info.start, to: info.end}
		if info.outMark != a.stamp {
			s.to = uses[usesBefore(uses, info.end+1)-1].pos
		}
		a.segments = append(a.segments, s)
	}
	if info := &a.blocks[v.block]; info.outMark == a.stamp {
		a.segments[0].to = info.end
	}
}

// packSlots lets slots whose times do not overlap share a place in the frame, and drops the unused ones.
func (a *Allocator) packSlots() {
	if len(a.slots) == 0 {
		return
	}
	a.sortSlots()
	frame := &a.f.Frame
	frame.Slots = frame.Slots[:a.firstSlot]
	a.freeSlots = slices.Grow(a.freeSlots[:0], len(a.file.classes))[:len(a.file.classes)]
	for c := range a.freeSlots {
		a.freeSlots[c] = a.freeSlots[c][:0]
	}
	ending := a.byEnd
	for _, i := range a.byStart {
		s := &a.slots[i]
		for ; !a.returnsTwice && a.slots[ending[0]].to < s.from; ending = ending[1:] {
			over := &a.slots[ending[0]]
			a.freeSlots[over.class] = append(a.freeSlots[over.class], over.final)
		}
		if free := a.freeSlots[s.class]; len(free) > 0 {
			s.final, a.freeSlots[s.class] = free[len(free)-1], free[:len(free)-1]
		} else {
			s.final = frame.NewSlot(a.file.slotFor(s.class)).Index
		}
	}
	for _, in := range a.slotUsers {
		in.Ref.Index = a.leaderOf(in.Ref).final
	}
}

func (a *Allocator) leaderOf(ref mach.Ref) *slot {
	return &a.slots[a.slots[int(ref.Index)-a.firstSlot].leader-1]
}

// sortSlots lists the leaders that are in use, with the times of their whole families.
func (a *Allocator) sortSlots() {
	for _, in := range a.slotUsers {
		a.leaderOf(in.Ref).used = true
	}
	a.byStart = a.byStart[:0]
	for i := range a.slots {
		s := &a.slots[i]
		leader := &a.slots[s.leader-1]
		leader.from, leader.to = min(leader.from, s.from), max(leader.to, s.to)
		if s.used {
			a.byStart = append(a.byStart, int32(i))
		}
	}
	a.byEnd = append(a.byEnd[:0], a.byStart...)
	slices.SortFunc(a.byStart, func(x, y int32) int { return cmp.Or(cmp.Compare(a.slots[x].from, a.slots[y].from), cmp.Compare(x, y)) })
	slices.SortFunc(a.byEnd, func(x, y int32) int { return cmp.Or(cmp.Compare(a.slots[x].to, a.slots[y].to), cmp.Compare(x, y)) })
}
