package layout

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// link is an edge that may become a fall-through, and what that saves.
type link struct {
	from, to ir.Block
	gain     float32
	rank     int32 // breaks ties
}

const (
	// jumpGain is what a fall-through saves a block with one successor, beside the 1 of a branch that is not
	// taken: the jump disappears altogether.
	jumpGain = 2.01
	// backGain makes a loop keep its shape unless rotating it gains something.
	backGain = 0.99
	// coldRatio is how many times less often than its successor a block must run to be kept out of the way.
	coldRatio = 64
)

// chain links the blocks that are to follow each other.
func (p *Placer) chain() {
	f := p.f
	for i, b := range f.Order {
		p.nodes[b].index = int32(i)
	}
	p.links = p.links[:0]
	for _, b := range f.Order {
		block := &f.Blocks[b]
		switch in := last(block); {
		case in == nil:
		case in.Op == mach.Jump || isInvoke(f, block):
			p.offer(b, 0, jumpGain)
		case in.Traits&mach.Branches != 0:
			p.offer(b, 0, 1)
			p.offer(b, 1, 1)
		}
	}
	slices.SortFunc(p.links, func(x, y link) int {
		if x.gain != y.gain {
			return cmp.Compare(y.gain, x.gain)
		}
		return cmp.Compare(x.rank, y.rank)
	})
	for _, l := range p.links {
		from, to := &p.nodes[l.from], &p.nodes[l.to]
		if from.next == ir.NoBlock && to.prev == ir.NoBlock && from.far != l.to {
			head, tail := from.far, to.far
			from.next, to.prev = l.to, l.from
			p.nodes[head].far, p.nodes[tail].far = tail, head
		}
	}
}

func (p *Placer) offer(b ir.Block, i int, factor float32) {
	block := &p.f.Blocks[b]
	to, runs := block.Succs[i].Block, flow(block, i)
	if to == b || to == p.f.Order[0] {
		return
	}
	if dest := &p.f.Blocks[to]; dest.Depth <= block.Depth && runs*coldRatio < dest.Frequency {
		return
	}
	distance := p.nodes[to].index - p.nodes[b].index
	if distance < 0 {
		factor *= backGain
		distance = int32(len(p.nodes))
	}
	p.links = append(p.links, link{b, to, runs * factor, distance})
}
