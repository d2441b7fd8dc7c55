package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/mach"
)

// plan is a choice of axes, with what follows from it for tiles of any shape.
type plan struct {
	*subject
	rows, columns *axis // there may be no rows
	outline       outline
	cell

	// hot is the loop of the cell that runs most often.
	hot *affine.Loop
	// sums, if there are any, say that the lanes hold iterations of the hot loop, and not columns.
	sums []sum
	// lanes is how many values of the hot loop's widest type a register holds.
	lanes int
	// hasMasks says that the target has registers for masks, which then cost next to nothing.
	hasMasks bool

	// packs are the loads of the hot loop that read a copy in the panel.
	packs []*affine.Node
	// blocked is the loop that runs in blocks, if one does. Between blocks, each value that it carries waits where
	// its store in homes will put the result, or in scratch memory if homes is nil.
	blocked *affine.Loop
	homes   map[*affine.Node]*affine.Node

	reuse reuse
	// scatters says that neighbouring columns store to places that are not neighbours.
	scatters bool
}

// reuse is how well a plan's tiles use what they load.
type reuse uint8

const (
	noReuse     reuse = iota
	sharedLoads       // the rows or the columns of a tile share vectors
	packedReuse       // those come from a cache that they stay in
)

func (p *plan) axisSet() affine.Set { return p.rows.set() | p.columns.set() }

// across returns the counters that differ from lane to lane.
func (p *plan) across() affine.Set {
	if p.sums != nil {
		return p.hot.Counter.Set()
	}
	return p.columns.set()
}

// columnsPerVector is 1 if the lanes do not hold columns.
func (p *plan) columnsPerVector() int {
	if p.sums != nil {
		return 1
	}
	return p.lanes
}

// plans returns those that promise most. Only their prices can tell them apart.
func (s *subject) plans() (best []*plan) {
	axes := s.axes()
	for _, columns := range axes {
		for _, rows := range append([]*axis{nil}, axes...) {
			if rows.set()&columns.set() != 0 {
				continue
			}
			for _, p := range s.plansWith(rows, columns) {
				switch {
				case len(best) == 0 || p.promise() > best[0].promise():
					best = []*plan{p}
				case p.promise() == best[0].promise():
					best = append(best, p)
				}
			}
		}
	}
	const maxPlans = 3
	return best[:min(len(best), maxPlans)]
}

func (p *plan) promise() int {
	if p.scatters {
		return 2 * int(p.reuse)
	}
	return 2*int(p.reuse) + 1
}

func (s *subject) plansWith(rows, columns *axis) (plans []*plan) {
	outline, ok := s.outlineOf(rows, columns)
	if !ok {
		return nil
	}
	p := &plan{subject: s, rows: rows, columns: columns, outline: outline}
	p.cutCell()
	if len(p.loops) == 0 {
		return nil
	}
	p.hot = slices.MaxFunc(p.loops, func(a, b *affine.Loop) int { return s.weightOf(a) - s.weightOf(b) })
	// An outer loop that stays in the cell may as well stay around a smaller nest.
	if root := s.Root.Counter; !p.axisSet().Has(root) && p.hot.Counter != root {
		return nil
	}
	p.scatters = slices.ContainsFunc(p.nodes, func(n *affine.Node) bool {
		return n.Kind == affine.Store && stepOf(n, columns.counter()) == 0
	})
	byTerms := new(*p)
	if p.putColumnsInLanes() {
		plans = append(plans, p)
	}
	if byTerms.putTermsInLanes() {
		plans = append(plans, byTerms)
	}
	return plans
}

func (s *subject) weightOf(loop *affine.Loop) int {
	const perLevel = 1 << 10
	return loop.Depth()*perLevel + s.LoopOf(loop.Counter).Depth()*perLevel/affine.MaxLoops + len(loop.Carried)
}

// stepOf returns 1 or -1 if an access moves to the next element or the one before as a counter grows, and else 0.
func stepOf(access *affine.Node, counter affine.Var) int {
	stride, size := access.Address.Offset.Stride(counter), int64(access.Type.Bytes())
	switch {
	case stride.Is(size):
		return 1
	case stride.Is(-size):
		return -1
	}
	return 0
}

func isAccess(n *affine.Node) bool { return n.Kind == affine.Load || n.Kind == affine.Store }

// isStrided reports whether an access moves with a counter, but not from one element to its neighbour.
func isStrided(access *affine.Node, counter affine.Var) bool {
	return access.Address.Offset.Counters().Has(counter) && stepOf(access, counter) == 0
}

// hotVectors returns the accesses of the hot loop that are vectors.
func (p *plan) hotVectors() (accesses []*affine.Node) {
	for _, n := range p.nodes {
		if isAccess(n) && n.Loop == p.hot && p.VariesOf(n.Address.Sum())&p.across() != 0 {
			accesses = append(accesses, n)
		}
	}
	return accesses
}

// fitsLanes reports whether all that differs from lane to lane can be a vector.
func (p *plan) fitsLanes() bool {
	return !slices.ContainsFunc(p.nodes, func(n *affine.Node) bool {
		isRowOfLane := (p.RowsOf(n.Address.Sum())|p.RowsOf(n.Poly))&p.across() != 0
		isRowOfTriangle := p.outline != rectangle && (p.RowsOf(n.Address.Sum())|p.RowsOf(n.Poly))&p.columns.set() != 0
		return isRowOfLane || isRowOfTriangle || n.Varies&p.across() != 0 && n.Type.IsPtr()
	})
}

// setLanes fills a register with the widest of the hot loop's vectors and carried values.
func (p *plan) setLanes() {
	widest := ir.I8
	for _, n := range slices.Concat(p.hotVectors(), p.hot.Carried) {
		if n.Varies&p.across() != 0 && n.Type.Bits() > widest.Bits() {
			widest = n.Type
		}
	}
	p.lanes = p.tiler.target.Info().VectorBits / ir.CeilPow2(widest.Bits())
	p.hasMasks = mach.HoldsMasks(p.tiler.target, ir.Vector(p.lanes, widest))
}

// putColumnsInLanes completes the plan, and reports whether it does anything that vectorizing one loop would not.
func (p *plan) putColumnsInLanes() bool {
	vectors := p.hotVectors()
	if len(vectors) == 0 || !p.fitsLanes() {
		return false
	}
	p.setLanes()
	isShared := func(n *affine.Node) bool { return p.rows != nil && n.Varies&p.rows.set() == 0 }
	if slices.ContainsFunc(vectors, isShared) {
		p.reuse = sharedLoads
	}
	for _, n := range vectors {
		strided := isStrided(n, p.columns.counter())
		switch {
		case (strided || isShared(n)) && p.canPack(n):
			p.packs = append(p.packs, n)
		case strided:
			return false
		}
	}
	if p.reuse == sharedLoads && len(p.packs) > 0 {
		p.reuse = packedReuse
	}
	p.planBlocks()
	isRowsNeeded := p.rows == nil || p.reuse != noReuse || p.rows.set().Has(p.Root.Counter)
	keepsSums := slices.ContainsFunc(p.hot.Carried, func(n *affine.Node) bool { return n.Varies&p.across() != 0 })
	return isRowsNeeded && (keepsSums || p.walksBadly())
}

// walksBadly reports whether the innermost loop of the plain nest takes long strides, or depends on itself.
func (p *plan) walksBadly() bool {
	inner := p.deepest()
	strides := func(n *affine.Node) bool { return isAccess(n) && isStrided(n, inner.Counter) }
	return !p.columns.set().Has(inner.Counter) || slices.ContainsFunc(inner.Body, strides)
}
