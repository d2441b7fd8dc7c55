package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/mach"
)

// arrange adds to the main stage those that take the iterations it leaves, by what an average remainder costs.
// It also returns the option that the main stage then runs, which has one part if it is masked throughout.
func (c *chooser) arrange(best option) (*layout, option) {
	l := &layout{phases: []phase{c.mainPhase(best.Shape)}, variant: best.variant}
	single := c.try(Shape{best.Width, best.Scalable, 1}, best.variant)
	left := float64(best.Width) / 2
	if total, known := c.Uint(c.total); known && !best.Scalable && !c.readsGaps() && !c.isSearch {
		if left = float64(total % uint64(best.Width)); left == 0 {
			if total%uint64(best.lanes) != 0 {
				l.then(whole, best.Shape)
			}
			l.least = best.Width
			return l, best
		}
	}
	var withMask price
	if best.Scalable || !slices.ContainsFunc(c.accesses, func(a *access) bool { return !c.hasNative(a) }) {
		withMask = c.priceStage(phase{best.Width, best.Scalable, []stage{{masked, 1}}}, best.variant)
	}
	inScalars := left * c.scalar.Cycles
	narrower, inNarrower := option{}, math.Inf(1)
	if !withMask.valid || withMask.Cycles > inScalars/2 {
		narrower, inNarrower = c.narrower(single, left)
	}
	unmasked := min(inScalars, inNarrower)
	overlaps := c.canRepeat && !c.readsGaps() && !best.Scalable && single.Cycles < unmasked
	if overlaps {
		unmasked = single.Cycles + unmasked/4 // a short loop, which has nothing to overlap, is the rarer case
	}
	first := single.price
	switch {
	case withMask.valid && withMask.Cycles*float64(1+best.Interleave/2) < unmasked+single.Cycles*float64(best.Interleave/2):
		if first = withMask; c.masksThroughout(best, withMask) {
			l.phases[0], best = phase{best.Width, best.Scalable, nil}, single
		} else if (withMask.Cycles-single.Cycles)*float64(best.Interleave-1)/2 > stageCycles {
			l.then(whole, best.Shape) // so that only the last vector pays for a mask
		}
		l.then(masked, best.Shape)
		c.note("a masked tail")
	case overlaps:
		single = c.toRepeat(best, single)
		l.then(overlapping, single.Shape)
		c.note("a tail that overlaps the last vector")
	case best.Interleave > 1:
		l.then(whole, best.Shape)
	}
	if last := l.phases[len(l.phases)-1]; !last.has(masked) {
		if inNarrower < inScalars && (!overlaps || last.lanes >= 4*narrower.Width) {
			l.phases, first = append(l.phases, c.mainPhase(narrower.Shape)), narrower.price
			c.note("a tail of narrower vectors")
		}
		if c.runsByUnit() {
			l.phases = append(l.phases, singleLane)
		}
	}
	entry := c.guardCycles() + first.overhead + first.Cycles
	if !c.Op(c.total).IsConst() {
		entry += stageCycles * float64(l.stages()-1) // a short loop passes every stage on its way to the last
	}
	l.least = max(c.fewest(l), int(math.Ceil(entry/max(c.scalar.Cycles, 1))))
	return l, best
}

// masksThroughout reports whether the masked vector should be the whole loop, and not only its tail.
func (c *chooser) masksThroughout(best option, withMask price) bool {
	// Without mask registers, a masked store is several times slower on some processors than on others that run the same code.
	return mach.HoldsMasks(c.target, c.mainPhase(best.Shape).shape()) && c.forcedInterleave() <= 1 &&
		withMask.perElement()*beatsSmaller <= best.perElement()
}

// stageCycles is about what it takes to find where a further stage ends, and to enter it.
const stageCycles = 3

// then adds a stage of one vector.
func (l *layout) then(kind stageKind, s Shape) {
	if l.phases[len(l.phases)-1].lanes != s.Width {
		l.phases = append(l.phases, phase{s.Width, s.Scalable, nil})
	}
	last := &l.phases[len(l.phases)-1]
	last.stages = append(last.stages, stage{kind, 1})
}

func (l *layout) stages() (n int) {
	for _, ph := range l.phases {
		n += len(ph.stages)
	}
	return n
}

// toRepeat returns the priced vector that covers an average remainder of best soonest. Where best fills several
// registers, a narrower one does less of the work twice.
func (c *chooser) toRepeat(best, single option) option {
	cycles := func(o option) float64 { return o.Cycles * float64(best.lanes/o.Width+1) / 2 }
	chosen, least := single, cycles(single)
	for _, o := range c.options {
		if o.valid && o.variant == best.variant && !o.Scalable && o.Interleave == 1 && o.Width < best.Width && cycles(o)+o.overhead/2 < least {
			chosen, least = o, cycles(o)+o.overhead/2
		}
	}
	return chosen
}

// guardCycles is about what the checks before the vector code take, and entering the scalar loop after it.
func (p *plan) guardCycles() float64 {
	const check, handOver = 2, 4
	cycles := check * (len(p.checks) + len(p.distances))
	if !p.finishes {
		cycles += handOver
	}
	return float64(cycles)
}

// narrower returns a shape for what the chosen width leaves, and what it and the scalar loop then take.
// Fewer lanes take no longer than the same instructions on more, so that price stands in for theirs.
func (c *chooser) narrower(o option, left float64) (option, float64) {
	width := o.Width / 2
	if o.Width >= 16 {
		width /= 2
	}
	if width < 4 || o.Scalable || len(c.exits) > 0 {
		return option{}, math.Inf(1)
	}
	o.Width, o.lanes = width, width
	rest := min(left, float64(width-1)/2)
	return o, o.overhead/2 + (left-rest)*o.perElement() + rest*c.scalar.Cycles
}

// fewest returns the fewest iterations of which some stage can run any.
func (c *chooser) fewest(l *layout) int {
	if c.alignsLoads() {
		return max(4*peeled, peeled+l.phases[0].lanes) // no fewer than are peeled
	} else if c.isSearch {
		return 4 * peeled
	} else if slices.ContainsFunc(l.phases, func(ph phase) bool { return ph.has(masked) }) {
		return 1
	}
	least := l.phases[len(l.phases)-1].lanes
	if c.readsGaps() {
		least++
	}
	return least
}
