package prepare

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// slotSharing merges allocas that are never alive together. An alloca is alive wherever a path from one of
// its LifetimeStarts leads without passing a LifetimeEnd. Its lifetime is rounded out to one interval of the
// instructions in reverse postorder, and a scan over the intervals hands each a slot that is free by then.
type slotSharing struct {
	position  []int32 // by value
	visited   []ir.Value
	stack     []ir.Block
	lifetimes []lifetime
	shared    []lifetime
	slots     []ir.Value
	budget    int // block visits left, which keeps the time linear
}

type lifetime struct {
	alloca     ir.Value
	start, end int32
}

const (
	visitsPerInst  = 4
	maxSharedSlots = 64 // that a lifetime is tried against
)

// shareSlots also removes the lifetime markers, which nothing later reads.
func (p *Preparer) shareSlots() {
	markers := p.found.markers
	direct := !slices.ContainsFunc(markers, func(m ir.Value) bool { return p.Op(p.Arg(m, 0)) != ir.Alloca })
	if p.optimize && len(markers) > 2 && direct && !p.found.returnsTwice {
		p.findLifetimes(markers)
		p.assignSlots()
	}
	for _, m := range markers {
		p.Remove(m)
		p.changed = true
	}
}

func (p *Preparer) findLifetimes(markers []ir.Value) {
	sh, count := &p.slots, int32(0)
	sh.position, sh.visited = ir.Resize(sh.position, len(p.Insts)), ir.Resize(sh.visited, len(p.Blocks))
	for _, b := range p.order {
		for _, v := range p.Blocks[b].Insts {
			sh.position[v] = count
			count++
		}
	}
	sh.budget, sh.lifetimes = visitsPerInst*int(count), sh.lifetimes[:0]
	slices.SortStableFunc(markers, func(a, b ir.Value) int { return cmp.Compare(p.Arg(a, 0), p.Arg(b, 0)) })
	for len(markers) > 0 {
		n := 1
		for n < len(markers) && p.Arg(markers[n], 0) == p.Arg(markers[0], 0) {
			n++
		}
		if life, ok := p.lifetimeOf(markers[:n]); ok && !p.At(life.alloca).Has(ir.PerVScale) {
			sh.lifetimes = append(sh.lifetimes, life)
		}
		markers = markers[n:]
	}
}

// lifetimeOf takes all the markers of one alloca, in order.
func (p *Preparer) lifetimeOf(markers []ir.Value) (lifetime, bool) {
	sh, alloca := &p.slots, p.Arg(markers[0], 0)
	life := lifetime{alloca, sh.position[markers[0]], sh.position[markers[len(markers)-1]]}
	started := false
	sh.stack = sh.stack[:0]
	for i, m := range markers {
		if b := p.At(m).Block; p.Op(m) == ir.LifetimeStart {
			started = true
			if i == len(markers)-1 || p.At(markers[i+1]).Block != b {
				sh.stack = append(sh.stack, b)
			}
		}
	}
	for len(sh.stack) > 0 && sh.budget > 0 { // the stack holds blocks at whose end the alloca is alive
		b := sh.stack[len(sh.stack)-1]
		sh.stack = sh.stack[:len(sh.stack)-1]
		life.end = max(life.end, sh.position[p.Terminator(b)])
		for _, edge := range p.Blocks[b].Succs {
			sh.budget--
			if sh.visited[edge.Block] == alloca {
				continue
			}
			sh.visited[edge.Block] = alloca
			first := sh.position[p.Blocks[edge.Block].Insts[0]]
			life.start = min(life.start, first)
			next, _ := slices.BinarySearchFunc(markers, first, func(m ir.Value, at int32) int {
				return cmp.Compare(sh.position[m], at)
			})
			if next == len(markers) || p.At(markers[next]).Block != edge.Block {
				sh.stack = append(sh.stack, edge.Block)
			}
		}
	}
	return life, started && len(sh.stack) == 0
}

func (p *Preparer) assignSlots() {
	sh := &p.slots
	slices.SortFunc(sh.lifetimes, func(a, b lifetime) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.alloca, b.alloca))
	})
	sh.shared, sh.slots = sh.shared[:0], sh.slots[:0]
	for _, life := range sh.lifetimes {
		want := *p.At(life.alloca)
		slot := p.closestFreeSlot(life.start, &want)
		if slot == nil {
			sh.slots = append(sh.slots, p.New(want))
			sh.shared = append(sh.shared, lifetime{alloca: sh.slots[len(sh.slots)-1]})
			slot = &sh.shared[len(sh.shared)-1]
		}
		in := p.At(slot.alloca)
		slot.end, in.Aux, in.Sub = life.end, max(in.Aux, want.Aux), max(in.Sub, want.Sub)
		in.Flags |= want.Flags & ir.HoldsArray
		p.Replace(life.alloca, slot.alloca)
	}
	p.Insert(ir.Entry, 0, sh.slots...)
}

func (p *Preparer) closestFreeSlot(from int32, want *ir.Inst) *lifetime {
	var best *lifetime
	var least uint64
	shared := p.slots.shared
	for i := max(0, len(shared)-maxSharedSlots); i < len(shared); i++ {
		in := p.At(shared[i].alloca)
		gap := max(in.Aux, want.Aux) - min(in.Aux, want.Aux)
		if shared[i].end < from && in.Type == want.Type && (best == nil || gap < least) {
			best, least = &shared[i], gap
		}
	}
	return best
}
