package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// This file prices a layout as a function of the trip count, and by that chooses its tail, and the count from which it
// is entered.
//
//	cycles(n) = the checks + for each phase that runs, its overhead + for each stage, runs(n) * its body
//	            + the iterations that are left * the scalar loop

// arrange returns the best layout whose main stage is an option.
func (c *chooser) arrange(main option) *layout {
	totals := c.trips.sample()
	if c.trips.isLong() && c.Op(c.total) != ir.Const {
		totals = totalsForTail(main.lanes)
	}
	var best *layout
	for _, l := range c.layouts(main) {
		c.finishLayout(l)
		if best == nil || c.relativeCycles(l, best, totals) < beatsSmaller {
			best = l
		}
	}
	return best
}

// relativeCycles returns the cycles of one layout over those of another. Each total counts alike, however short.
func (c *chooser) relativeCycles(l, other *layout, totals []int) float64 {
	own, others := 0.0, 0.0
	for _, total := range totals {
		x, y := c.cyclesFor(l, total), c.cyclesFor(other, total)
		own, others = own+x/(x+y), others+y/(x+y)
	}
	return own / others
}

// layouts returns the ways to complete a main stage, the smaller first.
func (c *chooser) layouts(main option) (all []*layout) {
	single := c.try(Shape{main.Width, main.Scalable, 1}, main.variant)
	bare := &layout{main: main.Shape, variant: main.variant, phases: []phase{c.mainPhase(main)}}
	filled := bare
	if main.Interleave > 1 && !c.isMultipleOf(main) {
		filled = bare.then(whole, single)
	}
	if c.isMultipleOf(single) {
		return []*layout{filled}
	}
	all = append(all, filled)
	if withMask := c.masked(single); withMask.valid {
		if c.masksThroughout(main, withMask) {
			return []*layout{(&layout{main: single.Shape, variant: main.variant}).then(masked, withMask)}
		}
		all = append(all, bare.then(masked, withMask))
		if filled != bare { // so that only the last vector pays for a mask
			all = append(all, filled.then(masked, withMask))
		}
	}
	narrower, hasNarrower := c.narrower(single)
	if hasNarrower {
		all = append(all, filled.then(whole, narrower))
	}
	if !c.canRepeat || c.readsGaps() || main.Scalable {
		return all
	}
	// Where the main stage fills several registers, a narrower vector does less of the work twice.
	for _, o := range c.options {
		if o.valid && o.Shape == (Shape{o.Width, false, 1}) && o.variant == main.variant && o.Width <= main.Width {
			if c.gainsFromAlignment() { // which a vector that steps back loses
				o.price = c.priceStage(phase{o.Width, false, []stage{{kind: overlapping, parts: 1}}}, o.variant)
			}
			if !o.valid {
				continue
			}
			stepsBack := bare.then(overlapping, o)
			all = append(all, stepsBack)
			if hasNarrower && narrower.Width < o.Width { // for a loop too short to step back in
				all = append(all, stepsBack.then(whole, narrower))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *layout) int { return a.stages() - b.stages() })
	return all
}

// gainsFromAlignment reports whether the body may be shorter where each vector starts at a multiple of its lanes.
func (p *plan) gainsFromAlignment() bool {
	isWindowed := func(a *access) bool { return a.pattern == windowed }
	isCounter := func(v ir.Value) bool {
		return p.is(v, induction) || p.Op(v) == ir.Add && p.is(p.Arg(v, 0), induction)
	}
	masksCounter := func(v ir.Value) bool { return p.Op(v) == ir.And && isCounter(p.Arg(v, 0)) }
	return slices.ContainsFunc(p.accesses, isWindowed) || slices.ContainsFunc(p.body, masksCounter)
}

// isMultipleOf reports whether runs of an option are sure to leave no iteration.
func (c *chooser) isMultipleOf(o option) bool {
	total, isConstant := c.Uint(c.total)
	return isConstant && !o.Scalable && !c.readsGaps() && !c.isSearch && total%uint64(o.lanes) == 0
}

// masked returns an option of one part with the price that it has under a mask, if that could be worth it.
func (c *chooser) masked(single option) option {
	if !single.Scalable && (!c.canMaskAll() || c.isMinor()) {
		return option{}
	}
	single.price = c.priceStage(phase{single.Width, single.Scalable, []stage{{kind: masked, parts: 1}}}, single.variant)
	return single
}

// masksThroughout reports whether the masked vector should be the whole loop, and not only its tail.
// Without mask registers, a masked store is several times slower on some processors than on others that run the code.
func (c *chooser) masksThroughout(main, withMask option) bool {
	hasMaskRegisters := mach.HoldsMasks(c.target, c.mainPhase(main).shape())
	costsNoMore := beatsSmaller*withMask.perElement() <= main.perElement()
	return hasMaskRegisters && costsNoMore && c.forcedInterleave() <= 1 && !c.revisitsItsStores()
}

// narrower returns an option for what a vector leaves. Unless it has been compiled already, it has the price of that
// vector: fewer lanes take no longer than the same instructions on more.
func (c *chooser) narrower(single option) (option, bool) {
	width := single.Width / 2
	if width >= 2*fewLanes {
		width /= 2
	}
	o, isPriced := c.priced(Shape{width, false, 1}, single.variant)
	if !isPriced {
		o.price, o.lanes = single.price, width
	}
	return o, o.valid && width >= fewLanes && !single.Scalable && len(c.exits) == 0
}

// then returns the layout with one more stage, of an option of one part.
func (l *layout) then(kind stageKind, o option) *layout {
	longer := l.clone()
	if n := len(l.phases); n == 0 || l.phases[n-1].lanes != o.Width {
		longer.phases = append(longer.phases, phase{o.Width, o.Scalable, nil})
	}
	last := &longer.phases[len(longer.phases)-1]
	last.stages = append(last.stages, stage{kind: kind, parts: 1, body: o.price})
	return longer
}

func (l *layout) clone() *layout {
	clone := *l
	clone.phases = slices.Clone(l.phases)
	for i := range clone.phases {
		clone.phases[i].stages = slices.Clone(l.phases[i].stages)
	}
	return &clone
}

func (l *layout) stages() (n int) {
	for _, ph := range l.phases {
		n += len(ph.stages)
	}
	return n
}

func (l *layout) has(kind stageKind) bool {
	return slices.ContainsFunc(l.phases, func(ph phase) bool { return ph.has(kind) })
}

// finishLayout makes a layout reach the end of each unit of protection if it must, and finds from what total on it is
// worth entering.
func (c *chooser) finishLayout(l *layout) {
	if c.runsByUnit() && !l.has(masked) {
		l.phases = l.then(whole, option{Shape: scalarShape, price: c.leftover}).phases
	}
	l.least = c.fewest(l)
	if c.isForced || c.Op(c.total) == ir.Const {
		return
	}
	for l.least < min(c.mostTrips, longTrips) && c.stagedCycles(l, l.least) > c.leftover.forRuns(c.model(), l.least) {
		l.least += 1 + l.least/samples
	}
}

// fewest returns the fewest iterations of which some stage can run any.
func (c *chooser) fewest(l *layout) int {
	narrowest := l.phases[len(l.phases)-1].lanes
	switch {
	case c.alignsLoads():
		return max(4*peeled, peeled+l.phases[0].lanes) // no fewer than are peeled
	case c.isSearch:
		return 4 * peeled
	case l.has(masked):
		return 1
	case c.readsGaps():
		return narrowest + 1
	}
	return narrowest
}

// cyclesFor returns what the loop takes with a layout, for a total.
func (c *chooser) cyclesFor(l *layout, total int) float64 {
	last := c.leftover.Cycles * float64(c.lastIteration())
	if total < l.least {
		return c.leftover.forRuns(c.model(), total) + last
	}
	return c.stagedCycles(l, total) + last
}

// stagedCycles returns what a total of iterations takes once the stages are entered.
func (c *chooser) stagedCycles(l *layout, total int) float64 {
	cycles, left := c.stageCycles(l, total)
	cycles += c.entryCycles(l) + c.leftoverCycles(left)
	if l.has(masked) && c.revisitsItsStores() {
		return max(cycles, float64(c.model().Stall)) // each row waits for the one before, however little it does
	}
	return cycles
}

// revisitsItsStores reports whether the loop is one row of a nest that loads from the array that it stores to.
// The next row is then likely to load from within the vector that this one has just stored under a mask, be it only
// from its idle lanes, and must wait until that store is in the cache.
//
//	for i := range rows {
//		for j := range n { m[i*n+j] *= k }
//	}
func (p *plan) revisitsItsStores() bool {
	if p.loop.Parent == nil {
		return false
	}
	return slices.ContainsFunc(p.accesses, func(store *access) bool {
		reloads := func(a *access) bool { return !a.isStore && a.Object == store.Object }
		return store.isStore && store.pattern == adjacent && slices.ContainsFunc(p.accesses, reloads)
	})
}

// stageCycles returns what the stages take by the prices of their parts, and how many iterations they leave.
// It tells each stage how often it runs.
func (c *chooser) stageCycles(l *layout, total int) (cycles float64, left int) {
	left = total
	if c.isSearch {
		first := min(total, peeled)
		cycles, left = c.leftover.forRuns(c.model(), first), total-first
	}
	for _, ph := range l.phases {
		overhead := 0.0
		for i := range ph.stages {
			s := &ph.stages[i]
			s.runs = c.runsOf(*s, ph, left, total)
			if s.runs > 0 {
				cycles, overhead = cycles+s.body.forRuns(c.model(), s.runs), max(overhead, s.body.overhead)
			}
			left = max(0, left-s.runs*s.parts*ph.lanes)
		}
		cycles += overhead
	}
	if c.Op(c.total) != ir.Const {
		cycles += stageCycles * float64(l.stages()-1) // a short loop passes every stage on its way to the last
	}
	return cycles, left
}

// runsOf returns how often a stage runs its body when some iterations of a total are left.
func (p *plan) runsOf(s stage, ph phase, left, total int) int {
	step := s.parts * ph.lanes
	switch {
	case s.kind == whole && p.readsGaps():
		return max(0, left-1) / step
	case s.kind == whole:
		return left / step
	case s.kind == overlapping && total < step:
		return 0
	}
	return (left + step - 1) / step
}

// leftoverCycles returns what it takes to run the iterations that the stages leave.
func (c *chooser) leftoverCycles(left int) float64 {
	if left == 0 && c.finishes {
		return 0
	}
	return handoverCycles + c.leftover.forRuns(c.model(), left)
}

// entryCycles returns the price of the checks. The layout changes only their constants, so they are compiled once.
func (c *chooser) entryCycles(l *layout) float64 {
	if !c.isEntryPriced {
		c.entry, c.isEntryPriced = c.priceEntry(l), true
	}
	return c.entry
}

// noteTail adds the kind of a layout's tail to the report.
func (p *plan) noteTail(l *layout) {
	switch {
	case l.has(masked):
		p.note("a masked tail")
	case l.has(overlapping):
		p.note("a tail that overlaps the last vector")
	}
	last := l.phases[len(l.phases)-1]
	if last.lanes > 1 && last.lanes < l.main.Width && !last.has(overlapping) {
		p.note("a tail of narrower vectors")
	}
}
