package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// An inner loop is divergent if the lanes may run it different numbers of times, or not at all. It then runs under a
// mask until no lane is left. A lane that has left goes on computing, to no effect, and keeps its results aside.
//
//	for i := range x {                   for each vector of x {
//		v, n := x[i], 0                      v, n, active := x[i:], 0, all
//		do {                                 do {
//			v = f(v)             =>              v, n = f(v), n+1
//			n++                                  ns = select(active, n, ns)
//		} while v != 1                           active &= v != 1
//		y[i] = n                             } while any(active)
//	}                                        y[i:] = ns
//	                                     }

// enterDivergent starts such a loop, which the lanes of a mask enter, and returns the mask of its header.
func (fl *flattener) enterDivergent(loop *analysis.Loop, mask ir.Value, trips int) ir.Value {
	for _, exit := range loop.Exits(fl.Func, nil) {
		if !fl.loop.Contains(exit.To) {
			fl.stop(fl.Terminator(exit.From), InnerCountVaries)
		}
	}
	inner := &innerLoop{Loop: loop, trips: trips}
	fl.startInner(inner)
	inner.active = fl.newInnerPhi(mask)
	fl.note("an inner loop whose count differs by lane, under a mask")
	return inner.active
}

func (inner *innerLoop) isDivergent() bool { return inner.active != ir.None }

// newInnerPhi adds a phi that varies to the inner loop. The caller sets its next value.
func (fl *flattener) newInnerPhi(start ir.Value) ir.Value {
	phi := fl.addRole(node{role: innerPhi, varies: true}, fl.Type(start), start, ir.None)
	fl.inner.phis = append(fl.inner.phis, phi)
	return phi
}

// leaveDivergent ends the loop, once its latch has given each edge its mask.
func (fl *flattener) leaveDivergent() {
	inner := fl.inner
	fl.feedInnerPhis()
	fl.keepExits()
	fl.keepResults()
	for i, edge := range fl.Blocks[inner.Latch].Succs {
		if edge.Block == inner.Header {
			fl.SetArg(inner.active, 1, fl.edges[ir.Edge{Block: inner.Latch, Index: int32(i)}])
		}
	}
	fl.addRole(node{role: innerAgain, inner: inner}, ir.Void, fl.Arg(inner.active, 1), inner.counter) // streams need that
	fl.inner = nil
}

// keepExits gives each edge out of the loop the lanes that have taken it in any iteration.
func (fl *flattener) keepExits() {
	exits := fl.inner.Exits(fl.Func, nil)
	for _, exit := range exits {
		edge := ir.Edge{Block: exit.From, Index: int32(exit.Index)}
		if len(exits) == 1 {
			fl.edges[edge] = fl.Arg(fl.inner.active, 0)
			return
		}
		earlier := fl.newInnerPhi(fl.Bool(false))
		fl.edges[edge] = fl.Apply(ir.Or, earlier, fl.edges[edge])
		fl.SetArg(earlier, 1, fl.edges[edge])
	}
}

// keepResults gives each value that is used after the loop what it was in the last iteration of each lane.
func (fl *flattener) keepResults() {
	isKept := map[ir.Value]bool{}
	for _, user := range fl.users[fl.inner.Index] {
		for i := range fl.Args(user) {
			v := fl.Arg(user, i)
			if !fl.inner.Defines(fl.Func, v) || isKept[v] || fl.isInvariant(fl.restated[v]) {
				continue
			}
			earlier := fl.newInnerPhi(fl.Zero(fl.Type(v)))
			fl.restated[v], isKept[v] = fl.Select(fl.inner.active, fl.restated[v], earlier), true
			fl.SetArg(earlier, 1, fl.restated[v])
		}
	}
}
