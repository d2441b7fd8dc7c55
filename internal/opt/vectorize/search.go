package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// A search is a loop with an exit that depends on what it loads. Its vector code reads ahead: it loads lanes that
// lie past that exit, and which the scalar loop would never touch.
//
//	for i := 0; i < n; i++ {         for each vector of x {
//		if x[i] == key {                 if any(x[i:] == key) {
//			break             =>             go on in the scalar loop, which takes the exit
//	}}                               }}
//
// Such a load must be sure not to fault. It is, if one of these holds:
//
//   - It reads a slice, whose end the stages stop before.
//   - It reads an object of a known size, and the stages are made to stop before that ends.
//   - It stays in the unit of memory protection that its first lane reads, since the scalar loop does reach that lane.
//     Only hardware allows this: to LLVM's rules and to a sanitizer, it is a read beyond an object.

const (
	// peeled is how many iterations of a search run one by one first, since many searches end at once.
	peeled = 4
	// shortSearch is the most iterations of a search that vectors cannot speed up.
	shortSearch = 8 * peeled
)

// guardSpeculation makes sure that nothing can trap before the last exit on data, where lanes run that the scalar
// loop may never reach.
func (p *plan) guardSpeculation() {
	if len(p.exits) == 0 {
		return
	}
	p.note("an exit that depends on data, which the scalar loop then takes")
	if p.mostTrips <= shortSearch {
		p.stop(p.exits[0], ShortSearch)
	}
	lastExit := p.node(p.exits[len(p.exits)-1]).at
	for _, v := range p.body[:lastExit] {
		if p.is(v, computed) && mayTrap(p.Func, v) {
			p.stop(v, DividesAfterExit)
		}
	}
	trustsSlices := !slices.ContainsFunc(p.exits, p.mayTestCounter())
	for _, a := range p.accesses {
		readsBeyondItsLanes := a.pattern == windowed
		if p.position(a) < lastExit || readsBeyondItsLanes {
			p.guardLoad(a, trustsSlices)
		}
	}
}

// guardLoad finds a reason why a load that runs before the last exit cannot fault.
func (p *plan) guardLoad(a *access, trustsSlices bool) {
	// The scalar loop makes this load in the first lane if it passes the exits that the vector code has tested by then.
	firstLaneRuns := p.isUnmasked(a) && a.exitsBefore <= p.exitsAheadOf(a)
	// Every lane has passed the check of this index by then.
	isChecked := a.pattern == indexed && a.inSlice && a.limit != ir.None && firstLaneRuns
	if a.safe && a.window == nil || isChecked || a.pattern == uniform && firstLaneRuns {
		return
	}
	if a.table != nil && (a.table.isReadable || firstLaneRuns) {
		p.looksAhead = true
		return
	}
	a.readsAhead, p.isSearch = true, true
	isDense := a.pattern == adjacent && a.stream.isDense(a) && a.align >= int(a.size)
	canConfine := firstLaneRuns && isDense && p.protectedBytes() > 0
	switch object := p.objectOf(a); {
	case a.inSlice && (a.stream != nil || a.window != nil) && trustsSlices:
	case object.elements > shortSearch && (object.isWhole || object.elements >= p.mostTrips || !canConfine):
		p.stopAtEndOf(object, a)
	case canConfine:
		p.confine(a)
	case firstLaneRuns && isDense:
		p.stop(a.value, ReadsPastObject)
	default:
		p.stop(a.value, LoadsAfterExit)
	}
}

// exitsAheadOf returns how many exits on data the vector code tests before an access.
func (p *plan) exitsAheadOf(a *access) int {
	return slices.IndexFunc(p.exits, func(exit ir.Value) bool { return p.node(exit).at > p.position(a) })
}

// isSliceElement reports whether some bytes at an address of the source lie in one element of a slice.
func (p *plan) isSliceElement(address ir.Value, size int64) bool {
	field := int64(0)
	if p.Op(address) == ir.PtrAdd && !p.At(address).Has(ir.InSlice) {
		offset, isConstant := p.offsetFrom(address, p.Arg(address, 0))
		if !isConstant {
			return false
		}
		address, field = p.Arg(address, 0), offset
	}
	in := p.At(address)
	return in.Op == ir.PtrAdd && in.Has(ir.InSlice) && field >= 0 && field <= int64(in.Aux)-size
}

// mayTestCounter returns a test of whether an exit looks at anything but loaded values and invariants.
//
// Some comparison of counters keeps each index of a slice in range, though an optimizer may have merged it with others.
// If no exit on data holds one, then that comparison has a count, and the total ends before the slice does.
func (p *plan) mayTestCounter() func(exit ir.Value) bool {
	counts := make([]bool, len(p.body))
	test := func(v ir.Value) bool { return !p.isInvariant(v) && counts[p.node(v).at] }
	for at, v := range p.body {
		switch p.node(v).role {
		case loaded:
		case computed, leaving:
			counts[at] = slices.ContainsFunc(p.Args(v), test)
		default:
			counts[at] = true
		}
	}
	return test
}

// sizedObject is readable memory that a load steps through.
type sizedObject struct {
	address  ir.Value
	bytes    int64
	elements int  // the most iterations that stay in it
	isWhole  bool // the bytes are all that it has, so that a valid loop ends within them
}

// objectOf returns the object that a load steps through. It has no elements if none is known.
func (p *plan) objectOf(a *access) sizedObject {
	const largest = 1 << 30
	if a.stream == nil || !a.stream.constant || a.stream.stride == 0 {
		return sizedObject{}
	}
	for _, term := range a.stream.start.Terms {
		address := term.Factors[0].Value
		if term.Scale != 1 || term.Factors[1].Value != ir.None || p.Type(address) != p.Type(a.stream.base) {
			continue
		}
		if bytes := int64(min(analysis.Dereferenceable(p.Func, address), largest)); bytes >= a.size {
			elements := (bytes-a.size)/a.stream.distance() + 1
			return sizedObject{address, bytes, int(elements), p.Op(address) != ir.Param}
		}
	}
	return sizedObject{}
}

// stopAtEndOf lowers the total to the iterations in which a load stays in an object. The scalar loop runs any others.
func (p *plan) stopAtEndOf(object sizedObject, a *access) {
	s, lastOffset := a.stream, object.bytes-a.size
	isOffset := func(t scev.Term) bool { return t.Factors != [2]scev.Factor{{Value: object.address}} }
	start := p.scev.Filter(s.start, isOffset).Plus(s.start.Const + a.offset)
	offset := p.Apply(ir.Freeze, scev.Expand(&p.Builder, start, start.Type))
	room := offset
	if s.stride > 0 {
		room = p.Apply(ir.Sub, p.Int(start.Type, lastOffset), offset)
	}
	inside := p.ApplyInt(ir.Add, p.ApplyInt(ir.UDiv, room, s.distance()), 1)
	inside = p.Select(p.CmpInt(ir.ULE, offset, lastOffset), inside, p.Zero(start.Type))
	p.total = p.Apply(ir.UMin, p.total, p.Resize(ir.ZExt, p.index, inside))
	p.mostTrips = min(p.mostTrips, object.elements)
	p.unmask(a) // every lane is readable now, and past the exit its mask may be poison
}

// protectedBytes returns the size of the aligned units that are readable if one of their bytes is, or 0 if the code
// may not count on any.
func (p *plan) protectedBytes() int {
	if p.opts.Portable || p.Sig.Attrs&ir.Sanitized != 0 {
		return 0
	}
	return p.target.Info().ProtectedBytes
}

// alignsLoads reports whether loads are confined by aligning them, since a unit holds no more than one vector.
// Larger units are run through one after another, with all stages for each.
func (p *plan) alignsLoads() bool {
	return len(p.confined) > 0 && 8*p.protectedBytes() <= p.target.Info().VectorBits
}

// runsByUnit reports whether the stages run once for each unit of protection.
func (p *plan) runsByUnit() bool { return len(p.confined) > 0 && !p.alignsLoads() }

// confine keeps each vector of a load in the unit of protection that holds its first lane.
func (p *plan) confine(a *access) {
	isNeighbour := func(b *access) bool { return b.stream == a.stream && b.offset != a.offset }
	hasNeighbour := slices.ContainsFunc(p.confined, isNeighbour)
	p.confined = append(p.confined, a)
	if !p.alignsLoads() {
		return
	}
	if hasNeighbour { // x[i] and x[i+1] cannot both be aligned
		p.stop(a.value, ReadsPastObject)
	}
	p.maxLanes = min(p.maxLanes, p.protectedBytes()/int(a.size))
	p.note("aligned loads, which stay in the memory that one tag protects")
}

// peelCount returns how many iterations of a search run one by one. Where loads must be aligned to vectors of some
// lanes, that is enough to align the first of them, and the checks make sure that the others then are too.
func (p *plan) peelCount(lanes int) (count ir.Value, checks []ir.Value) {
	count = p.Int(p.index, peeled)
	if !p.alignsLoads() {
		return count, nil
	}
	// toBoundary returns how many iterations after number i a vector of a starts at a multiple of its size.
	toBoundary := func(a *access, i ir.Value) ir.Value {
		start := p.ApplyInt(ir.Add, p.asInteger(a.stream.base), a.offset)
		address := p.Apply(ir.Add, start, p.ApplyInt(ir.Mul, i, a.stream.stride))
		bytes := p.Neg(address)
		if a.stream.stride < 0 {
			bytes = p.ApplyInt(ir.Add, address, a.size)
		}
		return p.ApplyInt(ir.And, p.ApplyInt(ir.LShr, bytes, int64(ir.Log2(a.size))), int64(lanes-1))
	}
	count = p.Apply(ir.Add, toBoundary(p.confined[0], count), count)
	for _, a := range p.confined[1:] {
		checks = append(checks, p.CmpInt(ir.EQ, toBoundary(a, count), 0))
	}
	return count, checks
}

// unitLimit returns the iteration, from i on and at most the total, at which a confined load enters a new unit.
func (w *widener) unitLimit(i, total ir.Value) ir.Value {
	room := w.Apply(ir.Sub, total, i)
	for _, a := range w.p.confined {
		address := w.Offset(w.advance(w.outside(a.stream.base), i, w.outside(a.stream.step)), a.offset)
		at := w.Cast(ir.PtrToInt, w.p.index, address)
		if a.stream.stride > 0 {
			at = w.Not(at) // whose low bits count the bytes after it in its unit
		}
		bytes := w.ApplyInt(ir.And, at, int64(w.p.protectedBytes()-1))
		further := w.ApplyInt(ir.LShr, bytes, int64(ir.Log2(a.size)))
		room = w.Apply(ir.UMin, room, w.ApplyInt(ir.Add, further, 1))
	}
	return w.Apply(ir.Add, i, room)
}
