package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
)

// This file writes a tile: each statement of the cell at all of its points, and then the next.
//
// A tile at an edge repeats its last row, and without masks its last vector overlaps the one before. That is legal
// even for a cell that updates memory: the copies of a cell load the same values before any of them stores, and so
// store the same.

// tile writes that of some rows, from the first up to a limit at most.
func (e *emitter) tile(firstRow, limit ir.Value) {
	e.rowAt = []ir.Value{firstRow}
	for row := 1; row < e.shape.rows; row++ {
		e.rowAt = append(e.rowAt, e.Apply(ir.SMin, e.plus(firstRow, row), e.plus(limit, -1)))
	}
	e.isPacked = true
	e.within(func() {
		if e.blocked != nil {
			e.runBlock()
		} else {
			e.statements(e.body)
		}
	})
	e.isPacked = false
}

func (e *emitter) statements(body []*affine.Node) {
	for len(body) > 0 {
		s, done := body[0], 1
		switch {
		case s.Kind == affine.Load:
			for _, at := range e.pointsOf(s) {
				e.bind(s, at, e.load(s, at))
			}
		case s.Kind == affine.Store:
			for done < len(body) && body[done].Kind == affine.Store {
				done++
			}
			e.stores(body[:done])
		case s.Loop == e.hot && e.sums != nil:
			e.sumInLanes()
		default:
			e.runLoop(s.Loop)
		}
		body = body[done:]
	}
}

// stores writes some that follow one another. All values come first, since they may still have to load what a place
// held at the start.
func (e *emitter) stores(stores []*affine.Node) {
	type pending struct {
		valueKey
		value, mask ir.Value
	}
	var all []pending
	for _, s := range stores {
		for _, at := range e.pointsOf(s) {
			p := pending{valueKey: valueKey{s, at}, value: e.valueAs(s, s.Args[0], at)}
			if s.Mask != nil {
				p.mask = e.maskOf(s, at)
			}
			all = append(all, p)
		}
	}
	for _, p := range all {
		if p.mask == ir.None {
			p.mask = e.active(p.node, p.point)
		}
		e.store(p.node, p.point, p.value, p.mask)
	}
}

// stateOf lists the registers that a loop carries.
func (e *emitter) stateOf(l *affine.Loop) (state []valueKey) {
	for _, carried := range l.Carried {
		for _, at := range e.pointsOf(carried) {
			state = append(state, valueKey{carried, at})
		}
	}
	// Row by row, so that what a row loads is used up before the next.
	slices.SortStableFunc(state, func(a, b valueKey) int { return a.row - b.row })
	return state
}

// operands returns the first or the next value of each register of a state.
func (e *emitter) operands(state []valueKey, which int) (values []ir.Value) {
	for _, s := range state {
		values = append(values, e.valueAs(s.node, s.node.Args[which], s.point))
	}
	return values
}

func (e *emitter) runLoop(l *affine.Loop) {
	state := e.stateOf(l)
	values, trips := e.operands(state, 0), e.invariant(l.Trips)
	run := func() []ir.Value { return e.iterate(l, e.number(0), trips, values) }
	if l.MayBeEmpty {
		values = e.either(e.CmpInt(ir.SGT, trips, 0), run, func() []ir.Value { return values })
	} else {
		values = run()
	}
	e.bindFinals(state, values)
}

// iterate runs some iterations of a loop, from the given values of its state, and returns the last ones.
func (e *emitter) iterate(l *affine.Loop, first, trips ir.Value, starts []ir.Value) (nexts []ir.Value) {
	state := e.stateOf(l)
	e.run(l, first, trips, 1, func() {
		for i, s := range state {
			e.bind(s.node, s.point, e.carry(starts[i], func() ir.Value { return nexts[i] }))
		}
		// The next values may still have to load what the last stores overwrite.
		end := len(l.Body)
		for end > 0 && l.Body[end-1].Kind == affine.Store {
			end--
		}
		e.statements(l.Body[:end])
		nexts = e.operands(state, 1)
		e.stores(l.Body[end:])
	})
	return nexts
}

// run writes a loop whose counter goes from first on by a step, which divides the trips.
func (e *emitter) run(l *affine.Loop, first, trips ir.Value, step int, body func()) {
	around := e.running
	e.repeat(max(1, e.assumedTrips(l)/step), func(*loop) ir.Value {
		if l == e.hot && e.isPacked && e.hottest == ir.Entry {
			e.hottest = e.Block
		}
		done := e.stepping(e.number(0), e.number(step))
		e.running = running{counter: l.Counter, scope: e.scope, first: first, done: done, step: step}
		e.counters[l.Counter] = e.Apply(ir.Add, first, done)
		body()
		return e.Cmp(ir.NE, e.plus(done, step), trips)
	})
	e.running = around
}

func (e *emitter) bindFinals(state []valueKey, values []ir.Value) {
	for _, n := range e.nodes {
		if n.Kind != affine.Final {
			continue
		}
		for i, s := range state {
			if s.node == n.Args[0] {
				e.bind(n, s.point, values[i])
			}
		}
	}
}

// runBlock writes the cell for one block of its loop. Only the first block does the work before the loop, and only
// the last that after it.
func (e *emitter) runBlock() {
	state, rest := e.stateOf(e.blocked), e.body[1:]
	begin := func() []ir.Value { return e.operands(state, 0) }
	var values []ir.Value
	if e.startsAtHome() {
		values = begin()
	} else {
		values = e.either(e.isFirst, begin, func() []ir.Value { return e.resume(state) })
	}
	values = e.iterate(e.blocked, e.firstIteration, e.iterations, values)
	e.bindFinals(state, values)
	if e.endsAtHome() {
		e.statements(rest)
	} else {
		e.branch(e.isLast, func() { e.statements(rest) }, func() { e.suspend(state, values) })
	}
}

// startsAtHome reports whether each carried value starts as what its home holds, so that all blocks start alike.
func (p *plan) startsAtHome() bool {
	return !slices.ContainsFunc(p.blocked.Carried, func(carried *affine.Node) bool {
		home, start := p.homes[carried], carried.Args[0]
		return home == nil || start.Kind != affine.Load || start.Mask != nil || !start.Address.Equal(home.Address)
	})
}

// endsAtHome reports whether the cell does no more after its loop than to store the carried values at their homes.
func (p *plan) endsAtHome() bool {
	return p.homes != nil && !slices.ContainsFunc(p.body[1:], func(store *affine.Node) bool {
		value := store.Args[0]
		return value.Kind != affine.Final || p.homes[value.Args[0]] != store
	})
}

// resume loads the state that the block before has left.
func (e *emitter) resume(state []valueKey) (values []ir.Value) {
	for i, s := range state {
		if home := e.homes[s.node]; home != nil {
			load := *home
			load.Kind, load.Args = affine.Load, nil
			values = append(values, e.load(&load, s.point))
		} else {
			values = append(values, e.Load(e.typeOf(s.node), e.slotOf(state, i), 1))
		}
	}
	return values
}

func (e *emitter) suspend(state []valueKey, values []ir.Value) {
	for i, s := range state {
		if home := e.homes[s.node]; home != nil {
			e.store(home, s.point, values[i], e.active(home, s.point))
		} else {
			e.Store(e.slotOf(state, i), values[i], 1)
		}
	}
}

// slotOf returns where in scratch memory a register of the state waits.
func (e *emitter) slotOf(state []valueKey, i int) ir.Value {
	bytes := 0
	for _, s := range state[:i] {
		bytes += e.width * s.node.Type.Bytes()
	}
	return e.Offset(e.slots, int64(bytes))
}
