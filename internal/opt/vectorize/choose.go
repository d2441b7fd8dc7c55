package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/cost/estimate"
	"github.com/weft/weft/internal/ir"
)

// A price must be below these shares of another to beat it: larger code has costs that no price shows.
const (
	beatsScalar  = 0.8
	beatsSmaller = 0.97
)

// roomy is the micro-ops of a body that has little to gain from being larger.
const roomy = 64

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
			if t.Bits() <= 32 && p.is(v, computed) && mayTrap(p.Func, v) {
				widest = max(widest, 32, 2*ir.CeilPow2(t.Bits())) // it divides in floats
			}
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

// partsShareBranches reports whether the parts of an interleaved body must run as one wide vector, since they share branches.
func (p *plan) partsShareBranches() bool { return len(p.exits)+len(p.inners) > 0 }

func (p *plan) mainPhase(s Shape) phase {
	if p.partsShareBranches() {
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
	if slices.ContainsFunc(p.accesses, func(a *access) bool { return (a.pattern == indexed || a.pattern == strided) && p.hasNative(a) }) {
		all = append(all, byLanes)
	}
	if slices.ContainsFunc(p.carried, p.countsCondition) {
		for _, v := range all {
			all = append(all, v|byCount)
		}
	}
	return all
}

// hasNative reports whether the target has one instruction for an access under a mask. Without one the legalizer
// goes lane by lane, which is slow to compile and could not win as a variant or as a tail.
func (p *plan) hasNative(a *access) bool {
	vector := ir.Vector
	if p.target.Info().ScalableBits != 0 {
		vector = ir.Scalable
	}
	t := vector(p.target.Info().VectorBits/max(32, 8*int(a.size)), p.DataType(a.source))
	if t.IsPtr() {
		t = t.AsInt()
	}
	address, data, mask := p.Undef(p.index), p.Undef(t), p.Undef(t.AsBool())
	indices := p.Undef(t.WithElem(ir.I32))
	if t.IsScalable() {
		indices = p.Undef(t.WithElem(ir.Int(max(32, t.ElemBits()))))
	}
	in := ir.Inst{Op: ir.MaskedLoad, Type: t, Aux: ir.Access{Scale: 1}.Pack()}
	var args []ir.Value
	switch spread := a.pattern == indexed || a.pattern == strided; {
	case a.pattern == uniform:
		return true
	case spread && a.isStore:
		in.Op, in.Type, args = ir.Scatter, ir.Void, []ir.Value{address, indices, data, mask}
	case spread:
		in.Op, args = ir.Gather, []ir.Value{address, indices, mask, data}
	default:
		in.Type = t.WithLanes(p.target.Info().VectorBits / t.ElemBits())
		args = []ir.Value{address, p.Undef(in.Type.AsBool()), p.Undef(in.Type)}
	}
	return p.target.Selects(p.Func, p.New(in, args...))
}

func (p *plan) goesLaneByLane(a *access) bool {
	plain := a.pattern == adjacent && p.isUnmasked(a) && (!a.isStore || !slices.Contains(a.group.fields, nil))
	return !plain && !p.hasNative(a)
}

// promise returns the cycles per element that an option could reach by interleaving.
func (c *chooser) promise(o option) float64 {
	const parts = 4
	if !o.valid {
		return math.Inf(1)
	}
	if len(c.inners) > 0 {
		return o.perElement()
	}
	if c.reuse == 0 && !slices.ContainsFunc(c.carried, func(c *carried) bool { return c.kind == running }) {
		o.Carried /= parts
	}
	o.Cost = o.Shared(c.target.Info().Model, parts)
	return o.perElement()
}

// chooseWidth starts where the widest lanes fill a register, and goes up, or else down, for as long as that gains.
func (c *chooser) chooseWidth(forced int) (best option) {
	_, widestLane := c.laneBits()
	most, least := min(c.widest(), ir.CeilPow2(c.mostTrips)), 2
	if forced > 1 {
		most, least = forced, forced
	}
	most = floorPow2(min(most, c.maxLanes, MaxWidth))
	first := min(most, max(least, c.target.Info().VectorBits/widestLane))
	if slices.ContainsFunc(c.accesses, c.goesLaneByLane) {
		first = min(first, max(least, 4))
	}
	for _, v := range c.variants() {
		if o := c.try(Shape{first, false, 1}, v); c.promise(o) < c.promise(best) {
			best = o
		}
	}
	const hopeless = 1.5 // times the scalar price
	for best.valid && best.Width < most && c.promise(best) < hopeless*c.scalar.perElement() && best.MicroOps < roomy {
		o := c.try(Shape{2 * best.Width, false, 1}, best.variant)
		if c.promise(o) > beatsSmaller*c.promise(best) && best.MicroOps*float64(most/best.Width) < roomy {
			o = c.try(Shape{most, false, 1}, best.variant) // whole registers of the narrowest lanes have instructions of their own
		}
		if c.promise(o) > beatsSmaller*c.promise(best) {
			break
		}
		best = o
	}
	const ample = 3 // times as fast as scalar code: fewer lanes will not do better
	for best.valid && best.Width <= first && best.Width > max(least, 128/widestLane) && ample*c.promise(best) > c.scalar.perElement() {
		o := c.try(Shape{best.Width / 2, false, 1}, best.variant)
		if c.promise(o) > c.promise(best) {
			break
		}
		best = o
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
	return p.maxLanes > MaxWidth*ir.MaxVScale && !slices.ContainsFunc(p.carried, func(c *carried) bool { return c.kind == running })
}

// forcedInterleave returns the count that a flag or the loop's metadata asks for, or 0.
func (p *plan) forcedInterleave() int { return cmp.Or(p.opts.Interleave, int(p.hint.Interleave)) }

func (c *chooser) chooseInterleave(best option) option {
	most := MaxInterleave
	if c.partsShareBranches() {
		most = max(1, min(c.maxLanes, MaxWidth)/best.Width)
	}
	with := func(parts int) option { return c.try(Shape{best.Width, best.Scalable, parts}, best.variant) }
	if forced := c.forcedInterleave(); forced > 0 {
		if o := with(floorPow2(min(forced, most))); o.valid {
			return o
		}
		return best
	}
	// Interleaving hides latency and shares out the loop's own instructions, which count only in a small body.
	const usual = 4
	parts := min(usual, int(roomy/best.MicroOps))
	if best.Bound == estimate.ByLatency {
		parts = max(parts, min(2*usual, ir.CeilPow2(int(math.Ceil(best.Cycles/c.throughput(best))))))
	}
	parts = floorPow2(max(1, min(parts, most, c.mostTrips/best.Width)))
	if !c.partsShareBranches() {
		// The parts run one after another, so only their accumulators add to the pressure on registers.
		for parts > 1 && parts*c.accumulators(best) > maxAccumulators {
			parts /= 2
		}
		return c.interleaved(best, parts)
	}
	for ; parts > 1; parts /= 2 {
		if o := with(parts); o.valid && o.perElement() <= beatsSmaller*best.perElement() {
			return o
		}
	}
	return best
}

// maxAccumulators leaves room for other values among 16 vector registers.
const maxAccumulators = 12

// accumulators returns the registers that the reductions of one part take.
func (c *chooser) accumulators(o option) (n int) {
	for _, own := range c.carried {
		if bits := c.Type(own.start).Bits(); own.kind == summed {
			n += max(1, o.Width*min(bits, c.sourceBits(c.term(own)))/c.target.Info().VectorBits)
		} else if own.kind == reduced {
			n += max(1, o.Width*bits/c.target.Info().VectorBits)
		}
	}
	return n
}

// interleaved returns an option of several parts, priced as that many runs of one, which it does not exceed.
func (c *chooser) interleaved(o option, parts int) option {
	perElement := c.promise(o)
	if parts > 1 {
		o.Interleave, o.lanes, o.Cycles = parts, o.lanes*parts, perElement*float64(o.lanes*parts)
	}
	return o
}

// throughput returns the cycles that an option would take if nothing waited for an earlier iteration.
func (c *chooser) throughput(o option) float64 {
	o.Carried = 0
	return o.Settled(c.target.Info().Model).Cycles
}

// choose returns the layout to commit, or nil if the scalar loop is best.
func (p *plan) choose(report *LoopReport) *layout {
	c := chooser{plan: p, scalar: p.priceScalar()}
	width := cmp.Or(p.opts.Width, int(p.hint.Width))
	forced := width > 1 || p.hint.Enable
	best := c.chooseWidth(width)
	if best.valid && (forced || c.promise(best) < beatsScalar*c.scalar.perElement() || len(p.inners) > 0) {
		best = c.chooseInterleave(best)
	}
	var l *layout
	switch {
	case !best.valid:
		report.Reason = TargetRefuses
	case forced:
		l, best = c.arrange(best)
		report.Reason = Forced
	case best.perElement() > beatsScalar*c.scalar.perElement():
		report.Reason = NoFaster
		if p.opts.Library == nil && slices.ContainsFunc(p.body, func(v ir.Value) bool { return p.Op(v) == ir.Math }) {
			report.Remedy = ProvideVectorMath
		}
	default:
		if l, best = c.arrange(best); l.least > p.mostTrips {
			l, report.Reason = nil, TooShortToPay
		} else if p.opts.Explain {
			report.Reason = Faster
			report.Speedup = c.scalar.perElement() / c.try(best.Shape, best.variant).perElement()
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
	if best.valid {
		c.try(best.Shape, best.variant)
		for width := best.Width / 2; width >= max(2, best.Width/4); width /= 2 {
			c.try(Shape{width, best.Scalable, 1}, best.variant) // for comparison
		}
	}
	slices.SortStableFunc(c.options, func(a, b option) int { return cmp.Or(a.Width-b.Width, a.Interleave-b.Interleave) })
	for _, o := range slices.Insert(c.options, 0, option{Shape: Shape{Width: 1, Interleave: 1}, price: c.scalar}) {
		if o.valid {
			chosen := o.Shape == report.Shape && (o.variant == best.variant || !report.Vectorized)
			report.Candidates = append(report.Candidates, Candidate{o.Shape, o.variant.String(), o.perElement(), o.Bottleneck(model), chosen})
		}
	}
}
