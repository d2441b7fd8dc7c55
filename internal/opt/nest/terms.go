package nest

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// This file puts the terms of sums in the lanes, where their order is free. That needs no panel, and lets one
// instruction add several narrow products to a lane.
//
//	for k := range l {                    for each vector of k {
//		sum += a[i,k] * b[j,k]     =>         sums[0:4, 0:4] += a[i:i+4, k:] * b[j:j+4, k:]
//	}                                     }
//	                                      sum[0:4, 0:4] += the lanes of sums[0:4, 0:4]

// sum is a carried value that each iteration combines with a term.
type sum struct {
	carried *affine.Node
	// op combines two partial results, and term is nil where the step is a fused product.
	op   ir.Op
	term *affine.Node
}

// sumOf reports false unless the terms of a carried value may be taken in any order.
func sumOf(carried *affine.Node) (sum, bool) {
	next := carried.Args[1]
	at, op := slices.Index(next.Args, carried), next.Inst.Op
	if next.Kind != affine.Compute || at < 0 {
		return sum{}, false
	}
	others := slices.Delete(slices.Clone(next.Args), at, at+1)
	isCarriedHere := func(n *affine.Node) bool { return n.Kind == affine.Carried && n.Loop == carried.Loop }
	isComputed := func(n *affine.Node) bool { return n.Kind == affine.Compute }
	switch {
	case slices.ContainsFunc(needsOf(others, isComputed), isCarriedHere):
		return sum{}, false
	case op == ir.Add || op.IsLogic() || op.IsIntMinMax():
		return sum{carried, op, others[0]}, carried.Type.Bits() >= 8
	case op == ir.FAdd:
		return sum{carried, op, others[0]}, next.Inst.Has(ir.Reassoc)
	}
	return sum{carried, ir.FAdd, nil}, op.IsOneOf(ir.FMulAdd, ir.FMA) && at == 2 && next.Inst.Has(ir.Reassoc)
}

// putTermsInLanes completes the plan, and reports whether the hot loop only sums terms of neighbouring elements,
// some of which the points of a tile share.
func (p *plan) putTermsInLanes() bool {
	for _, carried := range p.hot.Carried {
		s, ok := sumOf(carried)
		if !ok {
			return false
		}
		p.sums = append(p.sums, s)
	}
	onlySums := len(p.sums) > 0 && len(p.hot.Body) == 0
	if !onlySums || p.hot.Trips.Counters() != 0 || p.outline != rectangle || !p.fitsLanes() {
		return false
	}
	isUnfit := func(n *affine.Node) bool {
		isIrregular := n.Kind == affine.Load && (n.Mask != nil || isStrided(n, p.hot.Counter))
		return p.isInLanes(n) && (n.Kind == affine.Index || isIrregular)
	}
	vectors := p.hotVectors()
	isSharedBy := func(a *axis) bool {
		return slices.ContainsFunc(vectors, func(n *affine.Node) bool { return n.Varies&a.set() == 0 })
	}
	if slices.ContainsFunc(p.nodes, isUnfit) || !isSharedBy(p.columns) {
		return false
	}
	p.setLanes()
	p.reuse = sharedLoads
	if p.rows != nil && isSharedBy(p.rows) && len(p.loops) == 1 {
		p.reuse = packedReuse
	}
	return p.rows == nil || isSharedBy(p.rows)
}

func (p *plan) isInLanes(n *affine.Node) bool { return n.Varies&p.across() != 0 }

// termsPerLane returns how many terms a lane of the sums takes in one step, for the narrowest loads to fill a vector.
func (p *plan) termsPerLane() int {
	narrowest := p.tiler.target.Info().VectorBits / p.lanes
	for _, n := range p.hotVectors() {
		narrowest = min(narrowest, n.Type.Bits())
	}
	if slices.ContainsFunc(p.sums, func(s sum) bool { return s.op != ir.Add }) {
		return 1
	}
	return p.tiler.target.Info().VectorBits / narrowest / p.lanes
}

// sumInLanes writes the hot loop. Its last step is masked, and without mask registers overlaps the one before.
func (e *emitter) sumInLanes() {
	state, step := e.stateOf(e.hot), e.lanes*e.shape.terms
	var starts, partial []ir.Value
	for _, s := range state {
		starts = append(starts, e.value(s.node.Args[0], s.point))
		partial = append(partial, e.neutral(e.sumFor(s.node), starts[len(starts)-1]))
	}
	trips := e.invariant(e.hot.Trips)
	whole := e.ApplyInt(ir.And, trips, int64(-step))
	unchanged := func() []ir.Value { return partial }
	e.width = step
	partial = e.either(e.CmpInt(ir.NE, whole, 0), func() (nexts []ir.Value) {
		e.run(e.hot, e.number(0), whole, step, func() {
			for i, s := range state {
				nexts = append(nexts, e.addTerms(s, e.carry(partial[i], func() ir.Value { return nexts[i] })))
			}
		})
		return nexts
	}, unchanged)
	partial = e.either(e.Cmp(ir.NE, whole, trips), func() (nexts []ir.Value) {
		e.startLastStep(whole, trips)
		for i, s := range state {
			nexts = append(nexts, e.addTerms(s, partial[i]))
		}
		return nexts
	}, unchanged)
	e.width, e.terms = e.lanes, ir.None

	for i, s := range state {
		op, flags := e.sumFor(s.node).op, s.node.Args[1].Inst.Flags&ir.FastMath
		partial[i] = e.ApplyFlags(op, flags, starts[i], e.Reduce(op, flags, partial[i]))
	}
	e.bindFinals(state, partial)
}

func (e *emitter) startLastStep(whole, trips ir.Value) {
	mask := ir.Vector(e.width, ir.I1)
	if e.hasMasks {
		e.counters[e.hot.Counter], e.terms = whole, e.Make(ir.LaneMask, mask, whole, trips)
		return
	}
	first := e.plus(trips, -e.width)
	e.counters[e.hot.Counter], e.terms = first, e.Not(e.Make(ir.LaneMask, mask, first, whole))
}

func (p *plan) sumFor(carried *affine.Node) sum {
	return p.sums[slices.IndexFunc(p.sums, func(s sum) bool { return s.carried == carried })]
}

// neutral returns a vector whose lanes change nothing when they are combined with the start.
func (e *emitter) neutral(s sum, start ir.Value) ir.Value {
	t := ir.Vector(e.lanes, s.carried.Type)
	switch s.op {
	case ir.Add, ir.Xor:
		return e.Zero(t)
	case ir.FAdd:
		return e.Float(t, math.Copysign(0, -1))
	}
	return e.Splat(t, start)
}

// addTerms combines a vector of terms with a partial result. No step claims that it cannot overflow, as the
// source's sum may.
func (e *emitter) addTerms(at valueKey, partial ir.Value) ir.Value {
	s, step := e.sumFor(at.node), at.node.Args[1]
	flags := step.Inst.Flags & ir.FastMath
	var next ir.Value
	switch {
	case s.op == ir.Add:
		terms := e.spread(e.value(s.term, at.point))
		if e.terms != ir.None && !e.isZeroWhenIdle(s.term) {
			terms = e.Select(e.terms, terms, e.Zero(e.Type(terms)))
		}
		if e.shape.terms > 1 {
			return e.Apply(ir.PartialAdd, partial, terms)
		}
		return e.Apply(ir.Add, partial, terms)
	case s.term != nil:
		next = e.ApplyFlags(s.op, flags, partial, e.spread(e.value(s.term, at.point)))
	default:
		x, y := e.spread(e.value(step.Args[0], at.point)), e.spread(e.value(step.Args[1], at.point))
		next = e.ApplyFlags(step.Inst.Op, flags, x, y, partial)
	}
	if e.terms != ir.None {
		next = e.Select(e.terms, next, partial)
	}
	return next
}

// isZeroWhenIdle reports whether an integer is zero in the lanes in which all vectors that are loaded are.
func (e *emitter) isZeroWhenIdle(n *affine.Node) bool {
	if n.Kind != affine.Compute {
		return n.Kind == affine.Load && e.isVector(n) && n.Address.Offset.Counters().Has(e.hot.Counter)
	}
	switch op := n.Inst.Op; {
	case op.IsIntResize() || op == ir.CtPop || op == ir.Abs:
		return e.isZeroWhenIdle(n.Args[0])
	case op.IsOneOf(ir.Mul, ir.And, ir.Add, ir.Sub, ir.Xor, ir.Or):
		return e.isZeroWhenIdle(n.Args[0]) && e.isZeroWhenIdle(n.Args[1])
	}
	return false
}
