package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Each arm of a branch may store to one place, or update it. Under masks that would be several stores with loads in
// between, and a load must wait for a masked store to leave the core. So the loads come first, and one store last.
//
//	if a { y[i] = 1 }                 old := y[i:]
//	else if b { y[i] += 2 }     =>    y[i:] = select(a, 1, select(b, old + 2, 3))
//	else { y[i] = 3 }
//
// As each access is restated, the last store to its place sinks to it, if it can.

// takeStoreBefore finds a store to the place of an access that can sink to the end of the body so far, and takes it out
// of the plan. It returns nil if there is none.
func (p *plan) takeStoreBefore(a *access) *access {
	for i, store := range slices.Backward(p.accesses) {
		if !store.isStore || !p.samePlace(a, store) {
			continue
		}
		// It may pass neither an exit, nor an access that could touch its memory.
		blocks := func(later *access) bool { return !p.canPass(store, later) }
		if store.exitsBefore != a.exitsBefore || slices.ContainsFunc(p.accesses[i+1:], blocks) {
			return nil
		}
		p.accesses = slices.Delete(p.accesses, i, i+1)
		p.body = slices.DeleteFunc(p.body, func(v ir.Value) bool { return v == store.value })
		return store
	}
	return nil
}

// mergeStore returns the mask and the value of one store that does the work of an earlier one and then of a.
func (p *plan) mergeStore(earlier, a *access, mask, value ir.Value) (ir.Value, ir.Value) {
	_, earlierMask, earlierValue := p.Args3(earlier.value)
	a.absorb(earlier)
	value = p.Select(mask, value, earlierValue)
	if p.coverAllLanes(earlierMask, mask) {
		return p.Bool(true), value
	}
	return p.either(earlierMask, mask), value
}

// putStoreBack appends a store that has passed a load of its place under some mask. It returns what that load would
// have read behind the store: in the lanes that the store writes, its value.
func (p *plan) putStoreBack(store *access, mask, loaded ir.Value) ir.Value {
	p.accesses, p.body = append(p.accesses, store), append(p.body, store.value)
	_, storeMask, value := p.Args3(store.value)
	if p.shareNoLane(storeMask, mask) {
		return loaded
	}
	return p.Select(storeMask, value, loaded)
}

// coverAllLanes reports whether one of two masks is sure to hold in every lane.
func (p *plan) coverAllLanes(x, y ir.Value) bool {
	t := truthTable{plan: p}
	either := t.of(x) | t.of(y)
	return either == ^uint64(0) && !t.overflows
}

// shareNoLane reports whether two masks never hold together.
func (p *plan) shareNoLane(x, y ir.Value) bool {
	t := truthTable{plan: p}
	both := t.of(x) & t.of(y)
	return both == 0 && !t.overflows
}

// truthTable evaluates masks for every outcome of the conditions that they are made of, one outcome to a bit.
type truthTable struct {
	*plan
	conditions []ir.Value
	steps      int
	overflows  bool // there are too many conditions or steps, so the results mean nothing
}

// outcomes has, for each of six conditions, the bits in which it holds.
var outcomes = [...]uint64{
	0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
	0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000,
}

func (t *truthTable) of(mask ir.Value) uint64 {
	const mostSteps = 200
	t.steps++
	switch op := t.Op(mask); {
	case t.steps > mostSteps:
		t.overflows = true
		return 0
	case t.IsZero(mask):
		return 0
	case t.IsOnes(mask):
		return ^uint64(0)
	case op == ir.Freeze:
		return t.of(t.Arg(mask, 0))
	case op == ir.And:
		return t.of(t.Arg(mask, 0)) & t.of(t.Arg(mask, 1))
	case op == ir.Or:
		return t.of(t.Arg(mask, 0)) | t.of(t.Arg(mask, 1))
	case op == ir.Xor:
		return t.of(t.Arg(mask, 0)) ^ t.of(t.Arg(mask, 1))
	}
	return t.ofCondition(mask)
}

func (t *truthTable) ofCondition(cond ir.Value) uint64 {
	for i, known := range t.conditions {
		switch {
		case known == cond || t.comparesAlike(known, cond, t.At(cond).Pred()):
			return outcomes[i]
		case t.comparesAlike(known, cond, t.At(cond).Pred().Not()):
			return ^outcomes[i]
		}
	}
	if len(t.conditions) == len(outcomes) {
		t.overflows = true
		return 0
	}
	t.conditions = append(t.conditions, cond)
	return outcomes[len(t.conditions)-1]
}

// comparesAlike reports whether x is the comparison that y would be with some predicate.
func (p *plan) comparesAlike(x, y ir.Value, pred ir.Pred) bool {
	if !p.Op(x).IsOneOf(ir.ICmp, ir.FCmp) || p.Op(x) != p.Op(y) || p.Arg(x, 0) != p.Arg(y, 0) {
		return false
	}
	own := p.At(x).Pred()
	m, isConstant := p.Sint(p.Arg(x, 1))
	n, isOtherConstant := p.Sint(p.Arg(y, 1))
	if !isConstant || !isOtherConstant || !own.IsSigned() || own != pred^ir.IfEqual || !isNear(m) {
		return own == pred && p.Arg(x, 1) == p.Arg(y, 1)
	}
	// v < 0 is v <= -1, and v >= 0 is v > -1.
	if own == ir.SLT || own == ir.SGE {
		return n == m-1
	}
	return n == m+1
}
