package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/cost/region"
	"github.com/weft/weft/internal/ir"
)

// This file searches for the shape of the main stage, by the price of an iteration in a long loop.

// option is a priced shape.
type option struct {
	Shape
	variant variant
	price
}

// laneBits returns the narrowest and the widest lanes of the body.
func (p *plan) laneBits() (narrowest, widest int) {
	narrowest, widest = 64, 8
	for _, v := range p.body {
		t, isVector := p.Type(v), p.varies(v)
		if p.is(v, stored) {
			t, isVector = p.Type(p.Arg(v, 2)), true
		}
		if !isVector || t.Bits() < 8 {
			continue
		}
		bits := ir.CeilPow2(t.Bits())
		narrowest, widest = min(narrowest, bits), max(widest, bits)
		if dividesInFloats := bits <= 32 && p.is(v, computed) && mayTrap(p.Func, v); dividesInFloats {
			widest = max(widest, 32, 2*bits)
		}
	}
	return narrowest, widest
}

func floorPow2(n int) int { return 1 << ir.Log2(n) }

// partsShareBranches reports whether the parts of an interleaved body must run as one wide vector, since all of them
// take an exit or an inner loop together.
func (p *plan) partsShareBranches() bool { return len(p.exits)+len(p.inners) > 0 }

// mainPhase returns the phase whose one stage runs an option.
func (p *plan) mainPhase(o option) phase {
	if p.partsShareBranches() {
		return phase{o.Width * o.Interleave, o.Scalable, []stage{{kind: whole, parts: 1, body: o.price}}}
	}
	return phase{o.Width, o.Scalable, []stage{{kind: whole, parts: o.Interleave, body: o.price}}}
}

// try returns the compiled price of a shape.
func (c *chooser) try(s Shape, v variant) option {
	o, isPriced := c.priced(s, v)
	if !isPriced {
		o.price = c.priceStage(c.mainPhase(o), v)
		c.options = append(c.options, o)
	}
	return o
}

// priced returns an option with its price, if that has been compiled.
func (c *chooser) priced(s Shape, v variant) (option, bool) {
	for _, o := range c.options {
		if o.Shape == s && o.variant == v {
			return o, true
		}
	}
	return option{Shape: s, variant: v}, false
}

// partsAreIndependent reports whether no interleaved part needs a chain of results of the one before.
func (p *plan) partsAreIndependent() bool {
	isChain := func(c *carried) bool { return !c.isSeparable() && c.kind != previous }
	return p.reuse == 0 && !slices.ContainsFunc(p.carried, isChain)
}

// interleaved returns an option of one part as it would be with several, without compiling that.
func (c *chooser) interleaved(o option, parts int) option {
	o.Cost = region.Unrolled(c.model(), o.Cost, parts, c.partsAreIndependent()).Times(parts)
	o.Interleave, o.lanes = parts, parts*o.lanes
	return o
}

// promise returns the cycles per element that an option of one part could reach by interleaving.
func (c *chooser) promise(o option) float64 {
	switch {
	case !o.valid:
		return math.Inf(1)
	case o.nested:
		return o.perElement()
	}
	return c.interleaved(o, usualParts).perElement()
}

// beats reports whether a larger option is enough better than a smaller one.
func (c *chooser) beats(larger, smaller option) bool {
	return larger.valid && c.promise(larger) <= beatsSmaller*c.promise(smaller)
}

// chooseWidth starts where the widest lanes fill a register, and goes up, or else down, for as long as that gains.
// A forced width above 1 is the only one that it tries, as far as that is legal.
func (c *chooser) chooseWidth(forced int) (best option) {
	narrowestLane, widestLane := c.laneBits()
	register := c.target.Info().VectorBits
	least, most := 2, min(max(2, register/narrowestLane), ir.CeilPow2(c.mostTrips))
	start := register / widestLane
	if slices.ContainsFunc(c.accesses, func(a *access) bool { return a.pattern == bitwise && !a.isStore }) {
		start = max(start, bitmapLanes)
		most = max(most, min(bitmapLanes, ir.CeilPow2(c.mostTrips)))
	}
	if forced > 1 {
		least, most = forced, forced
	}
	most = floorPow2(min(most, c.maxLanes, MaxWidth))
	first := min(most, max(least, start))
	if slices.ContainsFunc(c.accesses, c.goesLaneByLane) {
		first = min(first, max(least, fewLanes))
	}
	for _, v := range c.variants() {
		o := c.try(Shape{first, false, 1}, v)
		if c.promise(o) < c.promise(best) {
			best = o
		}
	}
	if best.valid {
		best = c.widen(best, most)
	}
	if best.valid && best.Width == first && !c.isMinor() {
		best = c.narrow(best, max(least, narrowestVector/widestLane))
	}
	if c.canScale() && (forced <= 1 || c.hint.Scalable) {
		best = c.scale(best, forced)
	}
	return best
}

// widen doubles the lanes of an option while that gains.
func (c *chooser) widen(best option, most int) option {
	for best.Width < most && best.MicroOps < roomy && c.promise(best) < hopeless*c.leftover.perElement() {
		o := c.try(Shape{2 * best.Width, false, 1}, best.variant)
		// Whole registers of the narrowest lanes have instructions of their own, so they may gain where halves do not.
		staysSmall := best.MicroOps*float64(most/best.Width) < roomy
		if !c.beats(o, best) && staysSmall {
			o = c.try(Shape{most, false, 1}, best.variant)
		}
		if !c.beats(o, best) {
			break
		}
		best = o
	}
	return best
}

// narrow halves the lanes of an option while that does not lose.
func (c *chooser) narrow(best option, least int) option {
	for best.Width > least && ample*c.promise(best) > c.leftover.perElement() {
		o := c.try(Shape{best.Width / 2, false, 1}, best.variant)
		if c.promise(o) > c.promise(best) {
			break
		}
		best = o
	}
	return best
}

// canScale reports whether the loop may have vectors whose length is known only at run time.
func (p *plan) canScale() bool {
	needsFixedLanes := p.looksAhead || slices.ContainsFunc(p.carried, (*carried).needsFixedLanes)
	return p.target.Info().ScalableBits > 0 && p.maxLanes > MaxWidth*ir.MaxVScale && !needsFixedLanes
}

// scale tries scalable vectors. They are priced at their least length and may be longer, so they win a near tie.
func (c *chooser) scale(best option, forced int) option {
	narrowestLane, widestLane := c.laneBits()
	register := c.target.Info().ScalableBits
	for width := max(forced, register/narrowestLane); width >= max(forced, register/widestLane, 2); width /= 2 {
		o := c.try(Shape{width, true, 1}, best.variant&^byLanes)
		if o.valid && (c.hint.Scalable || beatsSmaller*c.promise(o) <= c.promise(best)) {
			best = o
		}
	}
	return best
}

// forcedInterleave returns the count that a flag or the loop's metadata asks for, or 0.
func (p *plan) forcedInterleave() int { return cmp.Or(p.opts.Interleave, int(p.hint.Interleave)) }

// chooseInterleave gives an option of one part as many as pay.
func (c *chooser) chooseInterleave(single option) option {
	most := MaxInterleave
	if c.partsShareBranches() {
		most = max(1, min(c.maxLanes, MaxWidth)/single.Width)
	}
	compiled := func(parts int) option { return c.try(Shape{single.Width, single.Scalable, parts}, single.variant) }
	if forced := c.forcedInterleave(); forced > 0 {
		o := compiled(floorPow2(min(forced, most)))
		if !o.valid {
			return single
		}
		return o
	}
	for parts := floorPow2(max(1, min(most, c.mostParts(single)))); parts > 1; parts /= 2 {
		if !c.partsShareBranches() {
			return c.interleaved(single, parts)
		}
		// One wide vector has other instructions than its parts, and needs more registers.
		o := compiled(parts)
		if o.valid && o.perElement() <= beatsSmaller*single.perElement() {
			return o
		}
	}
	return single
}

// mostParts returns the interleave count beyond which an option has nothing to gain.
func (c *chooser) mostParts(single option) int {
	// Interleaving shares out the loop's own instructions, which count only in a small body, and hides latency.
	parts := min(usualParts, int(roomy/single.MicroOps))
	if c.isMinor() {
		parts = 1
	}
	if single.Bound == estimate.ByLatency && (single.nested || c.partsAreIndependent()) {
		unchained := single.Cost
		unchained.Carried = 0
		idleness := single.Cycles / unchained.Settled(c.model()).Cycles
		parts = max(parts, min(2*usualParts, ir.CeilPow2(int(math.Ceil(idleness)))))
	}
	if sums := c.accumulators(single); sums > 0 && !c.partsShareBranches() {
		// The parts run one after another, so only their accumulators add to the pressure on registers.
		parts = min(parts, int(accumulatorShare*float64(c.vectorRegisters()))/sums)
	}
	return min(parts, c.trips.most/single.Width)
}

// accumulators returns the registers that the reductions of one part take.
func (c *chooser) accumulators(o option) (registers int) {
	for _, sum := range c.carried {
		bits := c.Type(sum.start).Bits()
		if sum.kind == summed {
			bits = min(bits, c.sourceBits(c.term(sum)))
		}
		if sum.isSeparable() {
			registers += max(1, o.Width*bits/c.target.Info().VectorBits)
		}
	}
	return registers
}
