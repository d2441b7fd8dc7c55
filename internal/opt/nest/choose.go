package nest

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// These are all the numbers that the choice has beside the prices.
const (
	// A price must be below these shares of another to beat it, since prices have an error.
	beatsPlain   = 0.85
	beatsEarlier = 0.98
	// beatsColumns is the share for terms in the lanes, which are priced for long sums and lose much on short ones.
	beatsColumns = 0.8
	// maxRows is about as many as there are registers for their addresses.
	maxRows = 8
	// maxTile bounds the operations in a tile, and with that the time to compile it.
	maxTile = 700
	// assumedRows is how many share a panel, where their count is not known.
	assumedRows = 64
	// assumedColumns is the count of a loop that is priced in vectors, where that is not known.
	assumedColumns = 400
	// setupCycles is about what the checks and the start of a sweep take.
	setupCycles = 150
)

// shape is the size of a tile.
type shape struct {
	rows, vectors int
	// terms is how many each lane of a sum takes at once.
	terms int
}

// tiling is a plan with a shape, and its price.
type tiling struct {
	*plan
	shape  shape
	blocks blocks
	// cost is that of a whole tile, and step that of one iteration of its hot loop.
	cost, step estimate.Cost
	// packCycles is what filling the panel takes, for one iteration.
	packCycles float64
	// cycles is what one iteration of the plain nest's innermost loop comes to, and plainCycles its price there.
	cycles, plainCycles float64
	// rivals are all that were priced.
	rivals []*tiling
}

// choose returns the cheapest tiling of some plans for one nest, or nil if the plain nest is about as fast.
func (t *Tiler) choose(plans []*plan) (best *tiling) {
	var rivals []*tiling
	try := func(p *plan, s shape) (isBetter bool) {
		candidate := p.price(s, rivals)
		if candidate == nil {
			return false
		}
		rivals = append(rivals, candidate)
		margin := beatsEarlier
		if best != nil && best.sums == nil && p.sums != nil {
			margin = beatsColumns
		}
		isBetter = best == nil || candidate.cycles < margin*best.cycles
		if isBetter {
			best = candidate
		}
		return isBetter
	}
	for _, p := range plans {
		for _, s := range p.shapes() {
			try(p, s)
		}
	}
	// The shapes leave few registers for what is computed on the way, so fewer rows may do without spills.
	for improves := best != nil; improves && best.shape.rows > 2; {
		improves = try(best.plan, shape{best.shape.rows - 1, best.shape.vectors, best.shape.terms})
	}
	if best == nil {
		return nil
	}
	best.rivals, best.plainCycles = rivals, best.pricePlain()
	if !t.opts.Always && best.cycles > beatsPlain*best.plainCycles || best.isTooSmall() {
		return nil
	}
	return best
}

// shapes returns those that are worth a price: for some numbers of vectors, as many rows as the registers hold.
func (p *plan) shapes() (shapes []shape) {
	target := p.tiler.target
	vector := ir.Vector(target.Info().VectorBits/32, ir.I32)
	registers := len(target.Info().Registers.Classes[target.ClassOf(vector)].Regs)
	perPoint, widths, terms := p.sumsPerPoint(), []int{4, 3, 2}, []int{1}
	if p.rows == nil || p.reuse == noReuse {
		widths = []int{4, 8, 2}
	}
	if p.sums != nil && p.termsPerLane() > 1 {
		widths, terms = []int{4, 2}, slices.Compact([]int{p.termsPerLane(), max(2, p.termsPerLane()/2)})
	}
	for _, n := range terms {
		for _, vectors := range widths {
			s := shape{1, p.fitColumns(vectors), n}
			if p.rows != nil && p.reuse != noReuse {
				s.rows = p.fitRows(min(p.mostRows(s), (registers-s.vectors-1)/(s.vectors*perPoint)))
			}
			for s.rows > 1 && p.sizeOf(s) > maxTile {
				s.rows--
			}
			fits := s.rows > 0 && s.vectors*perPoint < registers && p.sizeOf(s) <= maxTile
			if fits && !slices.Contains(shapes, s) {
				shapes = append(shapes, s)
			}
		}
	}
	return shapes
}

func (p *plan) mostRows(s shape) int {
	if p.sums != nil { // the columns need addresses too
		return maxRows - s.vectors
	}
	return maxRows
}

// sumsPerPoint returns how many of the values that the hot loop carries each point has for itself, and at least 1.
func (p *plan) sumsPerPoint() (n int) {
	for _, carried := range p.hot.Carried {
		if carried.Varies&p.columns.set() != 0 && (p.rows == nil || carried.Varies&p.rows.set() != 0) {
			n++
		}
	}
	return max(1, n)
}

// fitColumns returns no more vectors than a constant number of columns fills.
func (p *plan) fitColumns(vectors int) int {
	if n, isConstant := p.columnCount().Int(); isConstant {
		vectors = min(vectors, alignUp(int(n), p.columnsPerVector())/p.columnsPerVector())
	}
	if p.overlaps() {
		return max(2, vectors)
	}
	return vectors
}

// fitRows returns the fewest rows that cover a constant number of them in as few tiles.
func (p *plan) fitRows(rows int) int {
	if n, isConstant := p.rowCount().Int(); isConstant && rows > 0 {
		tiles := alignUp(int(n), rows) / rows
		return alignUp(int(n), tiles) / tiles
	}
	return rows
}

// sizeOf returns about how many operations a tile has.
func (p *plan) sizeOf(s shape) (size int) {
	const function = 30
	for _, n := range p.nodes {
		each := 1
		switch {
		case n.Kind == affine.Outside || n.Kind == affine.Final:
			continue
		case n.Inst.Op == ir.Math || n.Inst.Op == ir.FRem || n.Inst.Op.IsDivision():
			each = function
		case isAccess(n) && !p.hasMasks && (n.Mask != nil || p.outline != rectangle && n.Loop == nil):
			each = 2 * p.lanes
		}
		if n.Varies&p.rows.set() != 0 {
			each *= s.rows
		}
		if n.Varies&p.columns.set() != 0 {
			each *= s.vectors
		}
		size += each
	}
	return size
}

// assumedTrips returns the count that a loop of the cell is priced for.
func (p *plan) assumedTrips(l *affine.Loop) int {
	const window = 8 // loops that are nested in a cell are mostly short
	switch n, isConstant := l.Trips.Int(); {
	case isConstant:
		return int(n)
	case p.tiler.opts.Trips > 0:
		return p.tiler.opts.Trips
	case p.sums != nil:
		return assumedColumns
	case p.hot.Parent != nil:
		return window
	}
	return region.AssumedTrips
}

// minimum says that a count must be at least n.
type minimum struct {
	count affine.Poly
	n     int64
}

// minimums returns the sizes below which tiles cannot run, or would have too many idle rows or lanes to gain.
func (t *tiling) minimums() (least []minimum) {
	if t.overlaps() {
		least = append(least, minimum{t.columnCount(), int64(t.lanes)})
	}
	if t.sums != nil && !t.hasMasks {
		least = append(least, minimum{t.hot.Trips, int64(t.lanes * t.shape.terms)})
	}
	if t.tiler.opts.Always {
		return least
	}
	if t.sums != nil { // fewer terms do not repay adding up the lanes
		least = append(least, minimum{t.hot.Trips, int64(t.lanes)})
	}
	// What the plain nest takes for one row of a strip, against one tile and its panel.
	row := t.plainCycles * float64(t.shape.vectors*t.columnsPerVector()*t.stepLength())
	rows := min(math.Ceil((t.step.Cycles+t.packCycles)/row), float64(2*t.shape.rows))
	if t.shape.rows > 1 {
		least = append(least, minimum{t.rowCount(), int64(rows)})
	}
	widths := t.widths()
	narrowest := max(t.step.Carried, (t.step.Cycles+t.packCycles/2)*float64(widths[len(widths)-1])/float64(widths[0]))
	columns := math.Ceil(narrowest / (beatsPlain * t.plainCycles * float64(t.shape.rows*t.stepLength())))
	return append(least, minimum{t.columnCount(), int64(min(columns, float64(widths[0]*t.columnsPerVector())))})
}

// leastWork returns the iterations of the innermost loop that repay the start.
func (t *tiling) leastWork() int64 {
	if t.tiler.opts.Always {
		return 0
	}
	return int64(setupCycles / (t.plainCycles - t.cycles))
}

// isTooSmall reports whether the nest has constant counts that are below the minimums.
func (t *tiling) isTooSmall() bool {
	work := 1.0
	for l := t.deepest(); l != nil; l = l.Parent {
		n, isConstant := l.Trips.Int()
		if work *= float64(n); !isConstant {
			work = math.Inf(1)
			break
		}
	}
	return work < float64(t.leastWork()) || slices.ContainsFunc(t.minimums(), func(least minimum) bool {
		n, isConstant := least.count.Int()
		return isConstant && n < least.n
	})
}

// stepLength returns the iterations of the hot loop that a tile does at once.
func (t *tiling) stepLength() int {
	if t.sums != nil {
		return t.lanes * t.shape.terms
	}
	return 1
}

// stepCycles returns about what a tile takes for one iteration of its hot loop, and at least 1.
func (t *tiling) stepCycles() int { return int(math.Ceil(t.step.Cycles / float64(t.stepLength()))) }
