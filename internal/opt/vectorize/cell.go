package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// cell is an invariant place in memory that holds a carried value. The vector code leaves it alone until it closes its
// vectors. The store stays among the accesses, so it is checked that nothing else touches that place.
//
//	                              if cell is not in x {
//	for i := range x {                for each vector of x { sums += x[i:] }
//		*cell += x[i]      =>         *cell += sums[0] + sums[1] + sums[2] + sums[3]
//	}                             }
type cell struct {
	store *access
	*carried
}

// isInMemory reports whether a carried value is just what the vector code has yet to add to its cell.
// Otherwise the loop has it in a phi, and stores copies of that.
func (c cell) isInMemory() bool { return c.source == ir.None }

// findCells defers each store to an invariant place that keeps a carried value.
func (p *plan) findCells() {
	for _, a := range p.accesses {
		if !a.isStore || a.stream == nil || !a.stream.constant || a.stream.stride != 0 {
			continue
		}
		c := p.carriedIn(a)
		if c == nil {
			continue
		}
		p.cells, a.isDeferred = append(p.cells, cell{a, c}), true
		p.SetArgs(a.value, p.Arg(a.value, 0), p.Bool(true), p.Undef(p.Type(c.phi)))
		p.note("a result in memory, which is stored after the vectors")
	}
}

// carriedIn returns the carried value that a store to an invariant place writes, or nil.
func (p *plan) carriedIn(store *access) *carried {
	var loads []ir.Value
	isBefore := true
	for _, a := range p.accesses {
		switch {
		case a == store:
			isBefore = false
		case !p.samePlace(a, store):
		case a.isStore || !isBefore:
			return nil
		default:
			loads = append(loads, a.value)
		}
	}
	if len(loads) > 0 {
		return p.carryThrough(store, loads)
	}
	i := slices.IndexFunc(p.carried, func(c *carried) bool { return c.source != ir.None && c.next == p.Arg(store.value, 2) })
	if i < 0 || !p.isUnmasked(store) {
		return nil
	}
	return p.carried[i]
}

// carryThrough makes a carried value of a place that is loaded and then stored, or returns nil.
func (p *plan) carryThrough(store *access, loads []ir.Value) *carried {
	_, mask, value := p.Args3(store.value)
	if len(p.carried) == maxCarried || p.Type(value).IsPtr() {
		return nil
	}
	c := p.newCarried(ir.None, p.Undef(p.Type(value))) // classifyCell gives it a start
	p.body = slices.Insert(p.body[:len(p.body)-1], 0, c.phi)
	p.numbering.Reset() // which must not hold a value that changes
	for _, v := range p.body {
		for i, arg := range p.Args(v) {
			if slices.Contains(loads, arg) {
				p.SetArg(v, i, c.phi)
			}
		}
	}
	for _, other := range p.carried {
		if slices.Contains(loads, other.next) {
			other.next = c.phi
		}
	}
	c.next = p.Select(mask, p.Arg(store.value, 2), c.phi)
	return c
}

// classifyCell takes a value in memory for a reduction, which then starts from nothing. Or it stops.
func (u usage) classifyCell(c cell) {
	u.Pos = u.At(c.store.source).Pos
	ch, isChain := u.chainOf(c.carried)
	if !isChain || ch.isSeen(ch.links) || c.op.IsFloatMinMax() {
		u.stopWithRemedy(c.store.source, UpdatesOnePlace, UseLocalVariable)
	}
	// A sum of zero is not stored, whatever its sign.
	if u.Type(c.phi).IsFloat() && c.flags&(ir.Reassoc|ir.NoSignedZeros) != ir.Reassoc|ir.NoSignedZeros {
		u.stopWithRemedy(c.store.source, FloatOrder, AllowReassociation)
	}
	c.start = c.identity(u.Func, u.Type(c.phi))
	ch.reduce()
}

// closeCell brings a cell up to iteration i, given the carried values there. It touches memory only if some iteration
// has done so.
func (w *widener) closeCell(c cell, scalars []ir.Value, i ir.Value) {
	a, value := c.store, scalars[c.number]
	address := w.Offset(w.outside(a.stream.base), a.offset)
	storeIf := func(cond, x ir.Value) {
		w.when(cond, nil, func() []ir.Value {
			w.memory(a, ir.Store, ir.Void, 0, address, x)
			return nil
		})
	}
	if !c.isInMemory() {
		storeIf(w.Cmp(ir.NE, i, w.opened), value)
		return
	}
	differs := ir.NE
	if w.Type(value).IsFloat() {
		differs = ir.FUNE
	}
	scalars[c.number] = w.outside(c.start)
	w.when(w.Cmp(differs, value, w.outside(c.start)), nil, func() []ir.Value {
		old := w.memory(a, ir.Load, w.Type(value), 0, address)
		updated, isStored := w.merge(c.carried, old, value), w.Bool(true)
		if isIdempotent(c.op) { // the loop may store only what beats the old value
			isStored = w.Cmp(differs, updated, old)
		}
		storeIf(isStored, updated)
		return nil
	})
}
