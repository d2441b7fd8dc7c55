package nest

import (
	"slices"

	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
)

// subject is a nest that might be tiled.
type subject struct {
	*affine.Nest
	tiler  *Tiler
	source *analysis.Loop
	uses   []use // of its values, after it
}

// axis is some loops with the same count, none inside another, that between them hold every store of the nest.
// Their iterations with different counters touch no memory that the other stores to.
type axis struct {
	loops    []*affine.Loop
	counters affine.Set
}

// counter returns the variable that stands for all of the axis's counters in a cell.
func (a *axis) counter() affine.Var { return a.loops[0].Counter }

func (a *axis) trips() affine.Poly { return a.loops[0].Trips }

// set returns the counters. A nil axis has none.
func (a *axis) set() affine.Set {
	if a == nil {
		return 0
	}
	return a.counters
}

// around returns the loop of the axis that an access stands in, or nil.
func (a *axis) around(access *affine.Node) *affine.Loop {
	for _, loop := range a.loops {
		if loop.Contains(access.Loop) {
			return loop
		}
	}
	return nil
}

// deepest returns the loop that most likely runs most often.
func (s *subject) deepest() *affine.Loop {
	return slices.MaxFunc(s.Loops, func(a, b *affine.Loop) int {
		if a.Depth() != b.Depth() {
			return a.Depth() - b.Depth()
		}
		return len(a.Body) - len(b.Body)
	})
}

// axes returns one for each loop on the way to the deepest that can start one, innermost first.
func (s *subject) axes() (axes []*axis) {
	for loop := s.deepest(); loop != nil; loop = loop.Parent {
		if a := s.axisOf(loop); a != nil && s.isIndependent(a) {
			axes = append(axes, a)
		}
	}
	return axes
}

// axisOf adds to a loop one that matches it for each store outside it. It returns nil if some store has none.
func (s *subject) axisOf(first *affine.Loop) *axis {
	a := &axis{[]*affine.Loop{first}, first.Counter.Set()}
	for _, store := range s.Accesses {
		if store.Kind != affine.Store || a.around(store) != nil {
			continue
		}
		match := s.matchFor(a, store)
		if match == nil {
			return nil
		}
		a.loops, a.counters = append(a.loops, match), a.counters|match.Counter.Set()
	}
	return a
}

// matchFor returns a loop around a store that could join an axis. Of several, it prefers one that a dependence ties
// to the axis, and then the innermost.
func (s *subject) matchFor(a *axis, store *affine.Node) (match *affine.Loop) {
	for loop := store.Loop; loop != nil && !slices.ContainsFunc(a.loops, loop.Contains); loop = loop.Parent {
		if !loop.Trips.Equal(a.trips()) {
			continue
		}
		ties := func(link affine.Link) bool {
			both := link.AtStore.Counter.Set() | link.AtOther.Counter.Set()
			return both.Has(loop.Counter) && both&a.counters != 0
		}
		hasTie := func(d affine.Dependence) bool { return slices.ContainsFunc(d.Links, ties) }
		if match == nil || slices.ContainsFunc(s.Dependences, hasTie) {
			match = loop
		}
	}
	return match
}

// isIndependent reports whether nothing passes from one iteration of an axis to another, in a value or in memory.
func (s *subject) isIndependent(a *axis) bool {
	carries := func(loop *affine.Loop) bool { return len(loop.Carried) > 0 }
	crosses := func(d affine.Dependence) bool {
		return d.Direction(a.around(d.Store), a.around(d.Other)) != affine.Same
	}
	return !slices.ContainsFunc(a.loops, carries) && !slices.ContainsFunc(s.Dependences, crosses)
}

// outline is the shape of the points of two axes.
type outline uint8

// The outlines. In a triangle, each row has one column more or less than the row before.
const (
	rectangle outline = iota
	lowerTriangle
	upperTriangle
)

// outlineOf returns the shape of two axes, of which rows may be nil. It reports false if tiles cannot cover that, or
// if the cells of a tile could not run in step because their loops have different counts.
func (s *subject) outlineOf(rows, columns *axis) (outline, bool) {
	both := rows.set() | columns.set()
	for _, loop := range s.Loops {
		isOfColumns, isOfRows := columns.set().Has(loop.Counter), rows.set().Has(loop.Counter)
		switch counters := loop.Trips.Counters(); {
		case isOfColumns && counters&^rows.set() != 0, !isOfColumns && counters&both != 0:
			return 0, false
		case isOfRows && (counters != 0 || loop.MayBeEmpty):
			return 0, false
		}
	}
	if columns.trips().Counters() == 0 {
		return rectangle, !slices.ContainsFunc(columns.loops, func(l *affine.Loop) bool { return l.MayBeEmpty })
	}
	slope := columns.trips().Stride(rows.counter())
	if slope.Is(1) {
		return lowerTriangle, true
	}
	return upperTriangle, slope.Is(-1)
}
