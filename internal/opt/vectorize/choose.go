package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// chooser prices the forms of one plan, and finds the best.
type chooser struct {
	*plan
	trips    tripRange
	isForced bool    // vectors are asked for, whatever their price
	spared   float64 // the cycles of each iteration that vectorizing the inner loops instead would save

	leftover      price // of the scalar loop behind the vector code
	rival         price // of the loop by itself; see rivalPrice
	options       []option
	entry         float64
	isEntryPriced bool
}

// decision is what is to become of a loop.
type decision struct {
	*chooser          // nil if the loop has an obstacle
	layout    *layout // nil if it stays scalar
	report    LoopReport
	unitSteps []scev.Guess // that a further version could guess
}

func (p *plan) newChooser() *chooser {
	isForced := p.forcedWidth() > 1 || p.hint.Enable
	return &chooser{plan: p, trips: p.expectedTrips(), isForced: isForced, leftover: p.priceLeftover()}
}

// forcedWidth returns the lanes that a flag or the loop's metadata asks for, or 0.
func (p *plan) forcedWidth() int { return cmp.Or(p.opts.Width, int(p.hint.Width)) }

// choose returns the layout to commit, or nil if the loop is to stay scalar, and the reason.
func (c *chooser) choose() (*layout, Reason) {
	single := c.chooseWidth(c.forcedWidth())
	switch {
	case !single.valid:
		return nil, TargetRefuses
	case !c.isForced && !single.nested && c.promise(single) >= hopeless*c.leftover.perElement():
		return nil, NoFaster
	}
	main := c.chooseMain(single)
	switch {
	case !main.valid:
		return nil, TargetRefuses
	case c.spared > 0 && !c.beatsScalar(main.perElement()):
		return nil, InnerLoopsAreBetter
	case c.isForced:
		return c.arrange(main), Forced
	case c.trips.isLong() && !c.beatsScalar(main.perElement()):
		return nil, NoFaster
	case c.trips.isLong():
		return c.arrange(main), Faster
	}
	l, perElement := c.arrangeShort(main)
	if l == nil || !c.beatsScalar(perElement) {
		return nil, TooShortToPay
	}
	return l, Faster
}

// chooseMain interleaves an option. If the decision could be close, it takes no short cut to the price.
func (c *chooser) chooseMain(single option) option {
	main := c.chooseInterleave(single)
	if c.gainsAmply(main.perElement()) {
		return main
	}
	return c.try(main.Shape, main.variant)
}

// arrangeShort returns the best layout for a loop of few iterations, or nil, and its cycles per element.
// The best vector for a long loop may be more than such a loop fills, so the widest that it does fill is tried too.
func (c *chooser) arrangeShort(main option) (best *layout, perElement float64) {
	mains, perElement := []option{main}, math.Inf(1)
	if fitting := floorPow2(c.trips.mean()); fitting >= 2 && fitting < main.Width && !main.Scalable {
		mains = append(mains, c.try(Shape{fitting, false, 1}, main.variant))
	}
	for _, o := range mains {
		if !o.valid {
			continue
		}
		l := c.arrange(o)
		own := c.shortPerElement(l)
		if l.least <= c.trips.most && own < perElement {
			best, perElement = l, own
		}
	}
	return best, perElement
}

// shortPerElement returns the cycles per element of a loop of few iterations, with its checks and its tail.
func (c *chooser) shortPerElement(l *layout) float64 {
	cycles, elements := 0.0, 0
	for _, total := range c.trips.sample() {
		cycles, elements = cycles+c.shortCycles(l, total), elements+total+c.lastIteration()
	}
	return cycles / float64(elements)
}

// shortCycles is cyclesFor, but compiles a constant count of a few vectors. That leaves straight code, which has less
// around it than the loops that were priced.
func (c *chooser) shortCycles(l *layout, total int) float64 {
	isFewVectors := total >= l.least && total <= usualParts*l.main.Width && !l.main.Scalable
	if c.Op(c.total) != ir.Const || !isFewVectors || c.reuse > 0 {
		return c.cyclesFor(l, total)
	}
	stages, left, ok := c.priceStages(l, total)
	if !ok {
		return math.Inf(1)
	}
	return c.entryCycles(l) + stages + c.leftoverCycles(left) + c.leftover.Cycles*float64(c.lastIteration())
}

// beatsScalar reports whether vector code of some cycles per element is enough faster than the loop would be without.
func (c *chooser) beatsScalar(perElement float64) bool {
	// Later passes gain most on a loop that reloads its stores or stores records, or that is or holds a short one.
	mayBePacked := c.storesRecords() && len(c.checks)+len(c.distances) == 0
	mayGainMuch := c.reuse > 0 || mayBePacked || len(c.inners) > 0 || !c.trips.isLong()
	switch {
	case !mayGainMuch && c.gainsAmply(perElement):
		return true
	case perElement > beatsScalar*c.leftover.perElement(): // they only make it faster
		return false
	case c.isMinor() && !mayBePacked && c.reuse == 0 && len(c.inners) == 0: // it would not be unrolled
		return minorGain*perElement <= c.leftover.perElement()
	}
	return perElement <= beatsScalar*(c.rivalPrice().perElement()-c.spared)
}

// storesRecords reports whether the loop stores all fields of a record, which straight-line vectors do unshuffled.
func (p *plan) storesRecords() bool {
	return slices.ContainsFunc(p.accesses, func(a *access) bool {
		return a.isStore && a.group != nil && len(a.group.fields) > 1 && !a.group.hasGaps()
	})
}

func (c *chooser) gainsAmply(perElement float64) bool {
	return ample*perElement <= c.leftover.perElement()
}

// rivalPrice returns the price of the loop if it is left to the later passes. It is compiled when it is first needed.
func (c *chooser) rivalPrice() price {
	if c.rival.lanes == 0 {
		c.rival = c.priceScalar(c.scalarTrips(), true)
	}
	return c.rival
}

// scalarTrips returns the count that the scalar loop is priced for.
func (c *chooser) scalarTrips() int {
	if c.trips.isLong() {
		return longTrips + 1 // which leaves an unrolled loop one iteration
	}
	return c.trips.mean() + c.lastIteration()
}

// describe fills in the report on a layout, which may be nil, and compiles some more candidates for comparison.
func (c *chooser) describe(report *LoopReport, l *layout) {
	hasMath := slices.ContainsFunc(c.body, func(v ir.Value) bool { return c.Op(v) == ir.Math })
	if report.Reason == NoFaster && hasMath && c.opts.Library == nil {
		report.Remedy = ProvideVectorMath
	}
	if !c.trips.isLong() {
		report.Trips = c.trips.mean() + c.lastIteration()
	}
	if l != nil {
		c.noteTail(l)
		report.Notes, report.Least, report.ExitsOnData = c.notes, l.least, len(c.exits) > 0
		isGather := func(a *access) bool { return a.isScattered() && c.hasNative(a) }
		report.Gathers = l.variant&byLanes == 0 && slices.ContainsFunc(c.accesses, isGather)
		c.try(l.main, l.variant)
		for width := l.main.Width / 2; width >= max(2, l.main.Width/4); width /= 2 {
			c.try(Shape{width, l.main.Scalable, 1}, l.variant)
		}
	}
	scalar := c.priceScalar(c.scalarTrips(), false)
	lostOnPrice := report.Reason == NoFaster || report.Reason == TooShortToPay
	if lostOnPrice && c.rivalPrice().Cycles < beatsScalar*scalar.Cycles {
		report.Reason = StraightCodeIsBetter
	}
	if scalar.valid {
		report.Candidates = []Candidate{{scalarShape, "", scalar.perElement(), scalar.Bottleneck(c.model()), l == nil}}
	}
	options := slices.DeleteFunc(slices.Clone(c.options), func(o option) bool { return !o.valid })
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Or(a.Width-b.Width, a.Interleave-b.Interleave) })
	for _, o := range options {
		isChosen := l != nil && o.Shape == l.main && o.variant == l.variant
		perElement := o.perElement()
		switch {
		case c.trips.isLong():
		case isChosen:
			perElement = c.shortPerElement(l)
		default:
			perElement = c.shortPerElement(c.arrange(o))
		}
		if isChosen {
			report.Speedup = scalar.perElement() / perElement
		}
		candidate := Candidate{o.Shape, o.variant.String(), perElement, o.Bottleneck(c.model()), isChosen}
		report.Candidates = append(report.Candidates, candidate)
	}
}
