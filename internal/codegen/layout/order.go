package layout

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// detour is a chain that was interrupted where it leaves a loop, to place the rest of that loop first.
type detour struct {
	loop   ir.Block
	resume ir.Block
	least  float32 // the frequency that makes a block worth the jump around it
}

const (
	// coldFrequency is the runs for each call below which a block goes to the end of the function.
	coldFrequency = 1.0 / 256
	// detourRatio is how many times more often than a loop is left one of its blocks must run to stay within it.
	detourRatio = 2
)

// lineUp puts the chains in order.
func (p *Placer) lineUp() {
	f := p.f
	p.listMembers()
	p.order = p.order[:0]
	for _, least := range [...]float32{coldFrequency, 0} {
		for i, b := range f.Order {
			if !p.nodes[b].placed && (i == 0 || least == 0 || f.Blocks[b].Frequency >= least) {
				p.placeFrom(p.head(b))
			}
		}
	}
	copy(f.Order, p.order)
}

func (p *Placer) listMembers() {
	for _, b := range slices.Backward(p.f.Order) {
		if loop := p.f.Blocks[b].Loop; loop != ir.NoBlock {
			p.nodes[b].sibling, p.nodes[loop].members = p.nodes[loop].members, b
		}
	}
}

// head returns the start of the unplaced part of b's chain.
func (p *Placer) head(b ir.Block) ir.Block {
	for prev := p.nodes[b].prev; prev != ir.NoBlock && !p.nodes[prev].placed; prev = p.nodes[b].prev {
		b = prev
	}
	return b
}

// placeFrom places a chain, and the hot blocks of the loops that it passes through.
func (p *Placer) placeFrom(b ir.Block) {
	blocks := p.f.Blocks
	for b != ir.NoBlock {
		n := &p.nodes[b]
		n.placed, p.order = true, append(p.order, b)
		next := n.next
		if next != ir.NoBlock && p.nodes[next].placed {
			next = ir.NoBlock
		}
		if next != ir.NoBlock && blocks[next].Depth >= blocks[b].Depth {
			b = next
			continue
		}
		if loop := blocks[b].Loop; loop != ir.NoBlock {
			d := detour{loop, next, blocks[loop].Frequency / coldRatio}
			if next != ir.NoBlock {
				d.least = max(d.least, detourRatio*blocks[next].Frequency)
			}
			p.stack = append(p.stack, d)
		}
		b = p.resume()
	}
}

// resume returns the block that the innermost detour goes on with, or NoBlock if all have ended.
func (p *Placer) resume() ir.Block {
	for ; len(p.stack) > 0; p.stack = p.stack[:len(p.stack)-1] {
		d := &p.stack[len(p.stack)-1]
		for list := &p.nodes[d.loop].members; *list != ir.NoBlock; *list = p.nodes[*list].sibling {
			if b := *list; !p.nodes[b].placed && p.f.Blocks[b].Frequency >= d.least {
				return p.head(b)
			}
		}
		if b := d.resume; b != ir.NoBlock && !p.nodes[b].placed {
			p.stack = p.stack[:len(p.stack)-1]
			return b
		}
	}
	return ir.NoBlock
}
