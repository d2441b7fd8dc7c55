package regalloc

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/mach"
)

// slotTable holds the spill slots. Each spilled value gets one of its own, from whichever phase first asks.
// In the end the slotPacker merges them.
type slotTable struct {
	frame *mach.Frame
	file  *registerFile
	all   []slot       // the frame's, from first on
	first int          // those before are the program's own
	users []*mach.Inst // whose Ref names one of all
}

// slotID is 1 + an index into slotTable.all.
type slotID int32

const noSlot slotID = 0

type slot struct {
	value      *value // nil for a temporary
	class      mach.Class
	storeAtDef bool     // the value is stored once, at its definition
	used       bool     // for the slotPacker
	storeRate  float32  // the frequency of the stores where the value leaves a register
	from, to   position // bound the time in which it holds something
	leader     slotID   // the slot that stands for its web (see slotJoiner); itself if it is in none
	final      uint32   // of a leader: its index in the frame after packing
	readMark   int32    // of a leader: see resolver.emitCopy
}

func (t *slotTable) reset(fn *function) {
	t.frame, t.file, t.first = &fn.f.Frame, fn.file, len(fn.f.Frame.Slots)
	t.all, t.users = t.all[:0], t.users[:0]
}

func (t *slotTable) add(s slot) slotID {
	id := slotID(len(t.all) + 1)
	s.leader = id
	t.all = append(t.all, s)
	t.frame.NewSlot(t.file.slotFor(s.class))
	return id
}

// temporary returns a slot for use in the parallel copy at pos.
func (t *slotTable) temporary(class mach.Class, pos position) slotID {
	return t.add(slot{class: class, from: pos, to: pos})
}

// idOf returns the slot of v, which it adds if v has none.
func (t *slotTable) idOf(v *value) slotID {
	if v.slot == noSlot {
		v.slot = t.add(slot{value: v, class: v.class, from: v.def, to: v.last})
	}
	return v.slot
}

// of is like idOf. The pointer is good until a slot is added.
func (t *slotTable) of(v *value) *slot { return t.at(t.idOf(v)) }

func (t *slotTable) at(id slotID) *slot { return &t.all[id-1] }

func (t *slotTable) leaderOf(id slotID) *slot { return t.at(t.at(id).leader) }

// ref returns how an instruction names a slot. That instruction must be passed to addUser.
func (t *slotTable) ref(id slotID) mach.Ref {
	return mach.Ref{Kind: mach.SlotRef, Index: uint32(t.first + int(id) - 1)}
}

func (t *slotTable) addUser(in *mach.Inst) { t.users = append(t.users, in) }

// usedBy returns the leader of the slot that one of users names.
func (t *slotTable) usedBy(in *mach.Inst) *slot {
	return t.leaderOf(slotID(int(in.Ref.Index) - t.first + 1))
}

// slotPacker lets slots of one class whose times do not overlap share a place in the frame, by a linear scan.
//
// It needs all code emitted. It leaves the frame with only the spill slots that are used, and their users renumbered.
type slotPacker struct {
	byStart, byEnd []slotID   // the leaders that are used
	free           [][]uint32 // by class: the places in the frame whose last slot is over
}

func (p *slotPacker) run(slots *slotTable, share bool) {
	if len(slots.all) == 0 {
		return
	}
	p.sort(slots)
	p.free = withLength(p.free, len(slots.file.classes))
	for class := range p.free {
		p.free[class] = p.free[class][:0]
	}
	slots.frame.Slots = slots.frame.Slots[:slots.first]
	ending := p.byEnd // never runs out, since the current slot is in it and is not over
	for _, id := range p.byStart {
		s := slots.at(id)
		for ; share && slots.at(ending[0]).to < s.from; ending = ending[1:] {
			over := slots.at(ending[0])
			p.free[over.class] = append(p.free[over.class], over.final)
		}
		if free := p.free[s.class]; len(free) > 0 {
			s.final, p.free[s.class] = free[len(free)-1], free[:len(free)-1]
		} else {
			s.final = slots.frame.NewSlot(slots.file.slotFor(s.class)).Index
		}
	}
	for _, in := range slots.users {
		in.Ref.Index = slots.usedBy(in).final
	}
}

// sort lists the leaders that are used, and gives each the time of its whole web.
func (p *slotPacker) sort(slots *slotTable) {
	for _, in := range slots.users {
		slots.usedBy(in).used = true
	}
	p.byStart = p.byStart[:0]
	for i := range slots.all {
		s := &slots.all[i]
		leader := slots.at(s.leader)
		leader.from, leader.to = min(leader.from, s.from), max(leader.to, s.to)
		if s.used {
			p.byStart = append(p.byStart, slotID(i+1))
		}
	}
	p.byEnd = append(p.byEnd[:0], p.byStart...)
	slices.SortFunc(p.byStart, func(x, y slotID) int {
		return cmp.Or(cmp.Compare(slots.at(x).from, slots.at(y).from), cmp.Compare(x, y))
	})
	slices.SortFunc(p.byEnd, func(x, y slotID) int {
		return cmp.Or(cmp.Compare(slots.at(x).to, slots.at(y).to), cmp.Compare(x, y))
	})
}
