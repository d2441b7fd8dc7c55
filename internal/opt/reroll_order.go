package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// Code that is unrolled by hand often loads for all copies before it stores for any. The new loop runs each copy in
// full, so within one old iteration some accesses trade places. That is right if those share no byte.
//
//	a, b := x[i], x[i+1]          out[j] = x[j]       unless out is x[1:]
//	out[i], out[i+1] = a, b

// hazard is two accesses of the first copy, some of whose twins trade places.
type hazard struct {
	a, b *copiedAccess
	// If they have one step, those twins meet only where the address of a is between low and high bytes past that of b.
	low, high int64
}

// maxHazards bounds the checks at run time.
const maxHazards = 8

// findHazards reports whether the new order is right, or can be checked.
func (u *unrolled) findHazards() bool {
	if !u.hasAliases {
		u.aliases.Compute(u.Func)
		u.hasAliases = true
	}
	for i, a := range u.accesses {
		for _, b := range u.accesses[i:] {
			if !a.inFirstCopy || !b.inFirstCopy || !a.isStore && !b.isStore {
				continue
			}
			isSettled := u.settle(a, b)
			if !isSettled {
				return false
			}
		}
	}
	return len(u.hazards) <= maxHazards
}

// settle looks at two accesses of the first copy, in their order there.
func (u *unrolled) settle(a, b *copiedAccess) bool {
	x, y := a.Location, b.Location
	x.Tag, y.Tag = 0, 0 // a store may give memory a new type
	if u.aliases.Distinct(&x, &y) {
		return true
	}
	inStep := a.start.IsValid() && b.start.IsValid() && a.step == b.step
	isKnown, distance := inStep && a.start.SameTerms(b.start), a.start.Const-b.start.Const
	if isKnown && u.feedsSoon(a, b) {
		return false
	}
	h, trades := hazard{a: a, b: b, low: maxStride * 2, high: -maxStride * 2}, false
	for _, p := range a.twins {
		for _, q := range b.twins {
			wasFirst, isFirst := p.number < q.number, p.copy <= q.copy
			if wasFirst == isFirst || p.number == q.number {
				continue
			}
			gap := (q.copy - p.copy) * a.step / u.copies // the distance at which the two have one address
			low, high := gap-a.Size+1, gap+b.Size-1
			if isKnown && low <= distance && distance <= high {
				return false
			}
			h.low, h.high, trades = min(h.low, low), max(h.high, high), true
		}
	}
	if !trades || isKnown {
		return true
	}
	u.hazards = append(u.hazards, h)
	return a.start.IsValid() && b.start.IsValid() && u.Type(u.Arg(a.value, 0)) == u.Type(u.Arg(b.value, 0))
}

// feedsSoon reports whether one of two accesses to an array loads what the other stored at most an old iteration
// before. The copies are then lanes of state, and no wider vector is possible.
func (u *unrolled) feedsSoon(a, b *copiedAccess) bool {
	if a.isStore == b.isStore {
		return false
	}
	if b.isStore {
		a, b = b, a
	}
	lead := a.lead() - b.lead()
	return lead >= abs(a.step)/u.copies && lead <= abs(a.step)
}

// expandOrderChecks emits the condition that no hazard comes true in some old iterations.
func (u *unrolled) expandOrderChecks(b *ir.Builder, total ir.Value) ir.Value {
	safe := u.Bool(true)
	for _, h := range u.hazards {
		t := h.a.start.Type
		distance := scev.Expand(b, u.scev.Sum(h.a.start, h.b.start, -1), t)
		low, high := u.Int(t, h.low), u.Int(t, h.high)
		if drift := h.a.step - h.b.step; drift != 0 {
			// Their distance changes. It must stay beyond all that an old iteration touches.
			reach := abs(h.a.step) + abs(h.b.step) + h.a.Size + h.b.Size
			moved := b.ApplyInt(ir.Mul, b.Resize(ir.ZExt, t, total), -drift)
			low, high = u.Int(t, -reach), u.Int(t, reach)
			if drift > 0 {
				low = b.Apply(ir.Add, low, moved)
			} else {
				high = b.Apply(ir.Add, high, moved)
			}
		}
		isOutside := b.Cmp(ir.UGT, b.Apply(ir.Sub, distance, low), b.Apply(ir.Sub, high, low))
		safe = b.Apply(ir.And, safe, b.Apply(ir.Freeze, isOutside))
	}
	return safe
}
