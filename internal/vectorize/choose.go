package vectorize

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/estimate"
	"github.com/weft/weft/internal/ir"
)

// A price must be below these shares of another to beat it: larger code has costs that no price shows.
const (
	beatsScalar  = 0.9
	beatsSmaller = 0.97
)

// option is a priced shape.
type option struct {
	Shape
	variant variant
	price
}

// chooser prices the shapes of one plan.
type chooser struct {
	*plan
	scalar  price
	options []option
}

// laneBits returns the narrowest and the widest lanes of the body.
func (p *plan) laneBits() (narrowest, widest int) {
	narrowest, widest = 64, 8
	for _, v := range p.body {
		t := p.Type(v)
		if p.is(v, stored) {
			t = p.Type(p.Arg(v, 2))
		}
		if t.Bits() >= 8 && (p.varies(v) || p.is(v, stored)) {
			narrowest, widest = min(narrowest, ir.CeilPow2(t.Bits())), max(widest, ir.CeilPow2(t.Bits()))
		}
	}
	return narrowest, widest
}

// widest returns the width that fills a register with the narrowest lanes.
func (p *plan) widest() int {
	narrowest, _ := p.laneBits()
	return max(2, p.target.Info().VectorBits/narrowest)
}

func floorPow2(n int) int { return 1 << ir.Log2(n) }

// isJammed reports whether the parts of an interleaved body must run as one wide vector, since they share branches.
func (p *plan) isJammed() bool { return len(p.exits)+len(p.inners) > 0 }

func (p *plan) mainPhase(s Shape) phase {
	if p.isJammed() {
		return phase{s.Width * s.Interleave, s.Scalable, []stage{{whole, 1}}}
	}
	return phase{s.Width, s.Scalable, []stage{{whole, s.Interleave}}}
}

func (c *chooser) try(s Shape, v variant) option {
	for _, o := range c.options {
		if o.Shape == s && o.variant == v {
			return o
		}
	}
	o := option{s, v, c.priceStage(c.mainPhase(s), v)}
	c.options = append(c.options, o)
	return o
}

func (p *plan) variants() []variant {
	all := []variant{0}
	if slices.ContainsFunc(p.accesses, func(a *access) bool { return a.pattern == indexed || a.pattern == strided }) {
		all = append(all, byLanes)
	}
	if slices.ContainsFunc(p.carried, p.isTally) {
		for _, v := range all {
			all = append(all, v|byCount)
		}
	}
	return all
}

// promise returns the cycles per element that an option could reach by interleaving.
func (c *chooser) promise(o option) float64 {
	const parts = 4
	if !o.valid {
		return math.Inf(1)
	}
	if o.Bound == estimate.ByLatency && c.reuse == 0 && len(c.inners) == 0 && !slices.ContainsFunc(c.carried, func(c *carried) bool { return c.kind == running }) {
		o.Carried /= parts
		o.Cost = o.Settled(c.target.Info().Model)
	}
	return o.perElement()
}

// chooseWidth goes down from the widest shape, for as long as narrower ones may do better.
func (c *chooser) chooseWidth(forced int) (best option) {
	most, least := min(c.widest(), ir.CeilPow2(c.mostTrips)), 2
	if forced > 1 {
		most, least = forced, forced
	}
	most = floorPow2(min(most, c.maxLanes, MaxWidth))
	_, widestLane := c.laneBits()
	for width := most; width >= min(least, most); width /= 2 {
		improved := false
		for _, v := range c.variants() {
			if o := c.try(Shape{width, false, 1}, v); c.promise(o)*beatsSmaller <= c.promise(best) && (o.Width < best.Width || c.promise(o) < c.promise(best)) {
				best, improved = o, true
			}
		}
		if !improved && width*widestLane < c.target.Info().VectorBits {
			break
		}
	}
	if bits := c.target.Info().ScalableBits; bits > 0 && c.canScale() && (forced <= 1 || c.hint.Scalable) {
		narrowest, _ := c.laneBits()
		for width := max(forced, bits/narrowest); width >= max(forced, bits/widestLane, 2); width /= 2 {
			if o := c.try(Shape{width, true, 1}, best.variant&^byLanes); c.promise(o)*beatsSmaller <= c.promise(best) || c.hint.Scalable && o.valid {
				best = o
			}
		}
	}
	return best
}

func (p *plan) canScale() bool {
	return p.maxLanes > MaxWidth*maxVScale && !slices.ContainsFunc(p.carried, func(c *carried) bool { return c.kind == running })
}

func (c *chooser) chooseInterleave(best option, forced int) option {
	most := MaxInterleave
	if c.isJammed() {
		most = max(1, min(c.maxLanes, MaxWidth)/best.Width)
	}
	with := func(parts int) option { return c.try(Shape{best.Width, best.Scalable, parts}, best.variant) }
	if forced > 0 {
		if o := with(floorPow2(min(forced, most))); o.valid {
			return o
		}
		return best
	}
	const usual, largeBody = 4, 100 // parts, and micro-ops
	for parts := 2; parts <= most && parts*best.Width <= c.mostTrips && best.MicroOps < largeBody; parts *= 2 {
		if parts > usual && (best.Bound != estimate.ByLatency || parts > 2*usual) {
			break
		}
		o := with(parts)
		if !o.valid || o.perElement() > beatsSmaller*best.perElement() {
			break
		}
		best = o
	}
	return best
}

// choose returns the layout to commit, or nil if the scalar loop is best.
func (p *plan) choose(report *LoopReport) *layout {
	c := chooser{plan: p, scalar: p.priceScalar()}
	width := cmp.Or(p.opts.Width, int(p.hint.Width))
	forced := width > 1 || p.hint.Enable
	best := c.chooseWidth(width)
	if best.valid && (forced || c.promise(best) < c.scalar.perElement() || len(p.inners) > 0) {
		best = c.chooseInterleave(best, cmp.Or(p.opts.Interleave, int(p.hint.Interleave)))
	}
	var l *layout
	switch {
	case !best.valid:
		report.Reason = "the target cannot compile it in vectors"
	case forced:
		l, report.Reason = c.arrange(best), "a flag or its metadata asks for it"
	case best.perElement() > beatsScalar*c.scalar.perElement():
		report.Reason = "vectors would be no faster"
		if p.opts.Library == nil && slices.ContainsFunc(p.body, func(v ir.Value) bool { return p.Op(v) == ir.Math }) {
			report.Remedy = "-vector-library, for its math functions"
		}
	default:
		if l = c.arrange(best); l.least > p.mostTrips {
			l, report.Reason = nil, "it has too few iterations to repay the work around a vector loop"
		} else if p.opts.Explain {
			report.Reason = fmt.Sprintf("%.1f times as fast as the scalar loop, by its price", c.scalar.perElement()/best.perElement())
		}
	}
	if forced && l != nil {
		l.least = c.fewest(l)
	}
	if report.Vectorized = l != nil; report.Vectorized {
		report.Shape, report.Notes = best.Shape, p.notes
	}
	if p.opts.Explain {
		c.describe(report, best)
	}
	return l
}

func (c *chooser) describe(report *LoopReport, best option) {
	model := c.target.Info().Model
	slices.SortStableFunc(c.options, func(a, b option) int { return cmp.Or(a.Width-b.Width, a.Interleave-b.Interleave) })
	for _, o := range slices.Insert(c.options, 0, option{Shape: Shape{Width: 1, Interleave: 1}, price: c.scalar}) {
		if o.valid {
			chosen := o.Shape == report.Shape && (o.variant == best.variant || !report.Vectorized)
			report.Candidates = append(report.Candidates, Candidate{o.Shape, o.variant.String(), o.perElement(), o.Bottleneck(model), chosen})
		}
	}
}
