package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir/affine"
)

// MaxScratch is the most bytes of stack that a tiled nest takes for its panel and its unfinished sums. It has them
// only while it runs, and calls nothing meanwhile but vector math.
const MaxScratch = 64 << 10

const (
	maxPanel     = MaxScratch / 2
	scratchAlign = 64
	maxPacks     = 4
	// streams is how many rows of an array are read side by side, which a processor's prefetcher must keep track of.
	streams = 8
)

// canBlock reports whether the cell is one innermost loop of invariant count, and then perhaps some stores.
func (p *plan) canBlock() bool {
	hasOddSize := func(n *affine.Node) bool { return n.Type.Bits()%8 != 0 }
	isLoad := func(n *affine.Node) bool { return n.Kind == affine.Load }
	return len(p.loops) == 1 && p.body[0].Kind == affine.Repeat && !p.hot.MayBeEmpty &&
		!slices.ContainsFunc(p.body, isLoad) && !slices.ContainsFunc(p.hot.Carried, hasOddSize)
}

// canPack reports whether a load reads the same for all rows, from memory that nothing changes.
func (p *plan) canPack(load *affine.Node) bool {
	isUnchanging := load.Kind == affine.Load && !p.ordered[load] && !p.initial[load]
	isOfBlock := load.Varies&p.rows.set() == 0 && load.Varies.Has(p.hot.Counter)
	return isUnchanging && isOfBlock && load.Mask == nil && len(p.packs) < maxPacks && p.canBlock()
}

// planBlocks decides whether the hot loop runs in blocks. It does to keep its panel small, or else so that it walks
// only a few rows of an array at once.
func (p *plan) planBlocks() {
	if !p.canBlock() {
		return
	}
	p.homes = p.findHomes()
	walksRows := func(n *affine.Node) bool {
		return isStrided(n, p.hot.Counter) || p.RowsOf(n.Address.Sum()).Has(p.hot.Counter)
	}
	if len(p.packs) > 0 || p.homes != nil && slices.ContainsFunc(p.hotVectors(), walksRows) {
		p.blocked = p.hot
	}
}

// findHomes returns for each carried value a store whose place can hold it meanwhile, or nil if some has none.
// What that place held at the start is then gone, so only the first block may need it.
func (p *plan) findHomes() map[*affine.Node]*affine.Node {
	later := slices.Concat(p.body[1:], p.hot.Body)
	for _, carried := range p.hot.Carried {
		later = append(later, carried.Args[1])
	}
	needed := needsOf(later, func(n *affine.Node) bool { return n.Kind != affine.Carried })
	homes, free := map[*affine.Node]*affine.Node{}, slices.Clone(p.body[1:])
	for _, carried := range p.hot.Carried {
		i := slices.IndexFunc(free, func(store *affine.Node) bool {
			isRead := func(n *affine.Node) bool { return n.Kind == affine.Load && n.Address.Base == store.Address.Base }
			isAlone := !slices.ContainsFunc(needed, isRead) && !slices.ContainsFunc(p.hot.Body, isAccess)
			isPerCell := carried.Varies&p.columns.set() != 0 && (p.rows == nil || carried.Varies&p.rows.set() != 0)
			return store.Type == carried.Type && store.Mask == nil && isAlone && isPerCell && !p.scatters
		})
		if i < 0 {
			return nil
		}
		homes[carried] = free[i]
		free = slices.Delete(free, i, i+1)
	}
	return homes
}

// blocks are the sizes in which a sweep goes.
type blocks struct {
	// depth is the iterations of the blocked loop in one block.
	depth int
	// rows is how many share a panel, and rowsInScratch how many do while their sums wait in scratch memory.
	rows, rowsInScratch int
	// pitch is the bytes of the panel for one iteration, and tileBytes those of the sums of one tile.
	pitch, tileBytes int
	// panel and sums are the bytes of the two parts of scratch memory.
	panel, sums int
}

// blocksFor works out the sizes from the caches of the CPU. The panel stays in the first while all rows use it, and
// what those rows read stays in the second while all panels do.
func (p *plan) blocksFor(s shape) (b blocks) {
	first, second := 32<<10, 256<<10
	if levels := p.tiler.target.Info().Model.Levels; len(levels) > 2 {
		first, second = int(levels[0].Bytes), int(levels[1].Bytes)
	}
	if p.tiler.opts.Always { // so that small nests have several blocks too
		first, second = first/16, second/512
	}
	b.depth, b.rows = streams, s.rows
	for _, load := range p.packs {
		b.pitch += s.vectors * p.lanes * load.Type.Bytes()
	}
	if b.pitch > 0 {
		b.depth = max(1, min(maxPanel, first*2/3)/b.pitch)
		if trips, isConstant := p.hot.Trips.Int(); isConstant {
			b.depth = min(b.depth, int(trips))
		}
		b.panel = alignUp(b.depth*b.pitch, scratchAlign)
	}
	if p.reuse == packedReuse {
		depth := b.depth
		if p.sums != nil {
			depth = assumedDepth
		}
		b.rows = max(1, second/2/(depth*p.bytesPerRow())/s.rows) * s.rows
	}
	b.rowsInScratch = b.rows
	if p.blocked != nil && p.homes == nil {
		for _, carried := range p.blocked.Carried {
			b.tileBytes += s.rows * s.vectors * p.lanes * carried.Type.Bytes()
		}
		tiles := min(b.rows/s.rows, (MaxScratch-scratchAlign-b.panel)/b.tileBytes)
		b.rowsInScratch, b.sums = tiles*s.rows, tiles*b.tileBytes
	}
	return b
}

// assumedDepth stands for the count of a hot loop that does not run in blocks.
const assumedDepth = 1024

// bytesPerRow returns what one iteration of the hot loop reads for each row, and at least 1.
func (p *plan) bytesPerRow() (bytes int) {
	for _, n := range p.nodes {
		if n.Kind == affine.Load && n.Loop == p.hot && n.Varies&p.rows.set() != 0 {
			bytes += n.Type.Bytes()
		}
	}
	return max(1, bytes)
}

func alignUp(n, unit int) int { return (n + unit - 1) / unit * unit }
