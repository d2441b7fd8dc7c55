package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// tripRange is the totals that a loop is priced for, all equally likely.
type tripRange struct{ least, most int }

// isLong reports whether the main stage of a loop outweighs the rest of its code.
func (r tripRange) isLong() bool { return r.most >= longTrips }

func (r tripRange) mean() int { return (r.least + r.most + 1) / 2 }

// sample returns some totals that are spread over the range.
func (r tripRange) sample() (totals []int) {
	step := (r.most-r.least)/samples | 1 // odd, so that they leave all kinds of remainder
	for n := r.least; n <= r.most; n += step {
		totals = append(totals, n)
	}
	return totals
}

// totalsForTail returns the totals that decide the tail of a loop of any length, whose main stage takes some lanes.
// Those run it a few times at most, and the shorter are the more common.
func totalsForTail(lanes int) (totals []int) {
	for n := fewLanes; n < 4*lanes; n += 1 + n/5 {
		totals = append(totals, n)
	}
	return totals
}

// expectedTrips returns what is known of the total: its value, else what the options or a profile say, else its bound.
func (p *plan) expectedTrips() tripRange {
	exactly := func(n int) tripRange {
		n = max(1, min(n, p.mostTrips))
		return tripRange{n, n}
	}
	switch profiled := p.profiledTrips(); {
	case len(p.exits) > 0: // any iteration may be the last, and the first ones run by themselves
		return exactly(longTrips)
	case p.Op(p.total) == ir.Const:
		return exactly(p.mostTrips)
	case p.opts.Trips > 0:
		return exactly(p.opts.Trips - p.lastIteration())
	case profiled > 0 && profiled < longTrips: // a mean, and no promise
		return tripRange{max(1, profiled/2), max(1, min(profiled+profiled/2, p.mostTrips))}.ordered()
	}
	return tripRange{1, p.mostTrips}
}

func (r tripRange) ordered() tripRange { return tripRange{min(r.least, r.most), r.most} }

// lastIteration returns 1 if the total leaves out the iteration that exits, and else 0.
func (p *plan) lastIteration() int {
	if p.finishes {
		return 0
	}
	return 1
}

// profiledTrips returns the mean count that the weights on the latch's branch give, or 0.
func (p *plan) profiledTrips() int {
	branch := p.At(p.Terminator(p.loop.Latch))
	leaves := func(e ir.Edge) bool { return !p.loop.Contains(e.Block) }
	wayOut := slices.IndexFunc(p.Blocks[p.loop.Latch].Succs, leaves)
	if branch.Op != ir.CondBr || branch.Chance() == 0 || wayOut < 0 {
		return 0
	}
	chance := branch.Chance()
	if wayOut == 1 {
		chance = chance.Not()
	}
	return int(math.Round(float64(ir.Certain) / float64(chance)))
}

// innerTrips returns the count that an inner loop is priced for, given its back edges.
func (p *plan) innerTrips(backedges ir.Value) int {
	most := int(min(analysis.KnownBits(p.Func, backedges).Max(), math.MaxUint16)) + 1
	switch {
	case p.Op(backedges) == ir.Const:
		return most
	case p.opts.Trips > 0:
		return min(p.opts.Trips, most)
	}
	return min(region.AssumedTrips, tripRange{1, most}.mean())
}
