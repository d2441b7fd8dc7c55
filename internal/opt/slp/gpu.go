package slp

import "github.com/weft/weft/internal/ir"

// A GPU computes on scalars, but moves up to 16 aligned bytes at once. So only its loads and stores are grouped.
//
//	x, y, z, w := p[0], p[1], p[2], p[3]     =>     x, y, z, w := p[0:4]

// maxGPUAccess is in bytes.
const maxGPUAccess = 16

func (z *Vectorizer) joinAccesses(b ir.Block, has contents) {
	var seeds []*seed
	if has.loads > 1 {
		seeds = z.alignedSeeds(Loads, z.runs(b, ir.Load))
	}
	if has.stores > 1 {
		seeds = append(seeds, z.alignedSeeds(Stores, z.runs(b, ir.Store))...)
	}
	for _, s := range seeds {
		z.try(s)
	}
}

// alignedSeeds cuts runs into the widest pieces that are aligned to their size.
func (z *Vectorizer) alignedSeeds(kind Seed, runs [][]*access) (seeds []*seed) {
	for _, run := range runs {
		for i := 0; i < len(run); {
			near := run[max(0, i-maxLanes):min(len(run), i+maxLanes)]
			bytes := min(maxGPUAccess, z.alignmentAt(near, run[i].offset))
			lanes := 1 << ir.Log2(max(1, min(len(run)-i, bytes/int(run[i].size))))
			if lanes > 1 && !z.DataType(run[i].value).IsPtr() {
				seeds = append(seeds, &seed{kind: kind, lanes: valuesOf(run[i : i+lanes]), align: lanes * int(run[i].size)})
			}
			i += lanes
		}
	}
	return seeds
}

// loadWhole returns the node that takes the place of some adjacent loads, or nil.
func (g *graph) loadWhole(s *seed) *node {
	loads := g.accessesOf(s.lanes)
	n := g.load(loads, loads[0].offset, len(loads))
	if n != nil {
		n.lanes, n.align = s.lanes, s.align
		for i := range s.lanes {
			g.own(n, i)
		}
	}
	return n
}

func (z *Vectorizer) accessesOf(values []ir.Value) []*access {
	accesses := make([]*access, len(values))
	for i, v := range values {
		accesses[i] = z.accessOf(v)
	}
	return accesses
}
