package vectorize

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// conflict is two accesses, in the order of the source, that may meet and of which one stores.
type conflict struct {
	first, second *access
	swapped       bool // the body has them the other way round
	ofTwoTypes    bool // their tags differ, so they meet only where memory is given a new type
}

// distance is the conflicts between two streams of one stride. They are harmless if the streams lie far enough apart.
type distance struct {
	from, to  *stream
	conflicts []conflict
}

const overlapNote = "a check at run time that its arrays do not overlap"

func (p *plan) checkDependences() {
	p.repeats = len(p.carried) == 0 && len(p.exits) == 0
	conflicts := p.conflicts()
	// Moving an access to the rest of its group may be all that stands in the way.
	for _, c := range conflicts {
		if c.swapped && c.first.stream == c.second.stream && c.first.pattern == adjacent && c.allowedLanes() < 2 {
			for _, a := range [...]*access{c.first, c.second} {
				if a.group != nil && len(a.group.all) > 1 {
					p.dissolve(a.group)
				}
			}
		}
	}
	var apart []conflict
	for _, c := range p.conflicts() {
		a, b := c.first, c.second
		switch s, t := a.stream, b.stream; {
		case s == nil || t == nil || s.inner != nil || t.inner != nil:
			apart = append(apart, c)
		case s == t && s.constant:
			p.limitLanes(c)
		case s == t:
			span := max(a.offset+a.size, b.offset+b.size) - min(a.offset, b.offset)
			if p.require(p.CmpInt(ir.UGE, p.Apply(ir.Abs, s.step), span)); c.swapped {
				p.stop(b.source, ReloadsStore)
			}
		case s.constant && t.constant && s.stride == t.stride && s.stride != 0 && p.Type(s.base) == p.Type(t.base):
			p.addDistance(c)
		default:
			apart = append(apart, c)
		}
	}
	p.requireApart(apart)
	if n := len(p.checks) + len(p.distances); n > maxChecks {
		p.stopWithRemedy(ir.None, TooManyChecks, DeclareNoOverlap)
	}
	if len(p.distances) > 0 {
		p.note(overlapNote)
	}
}

// areSeparate reports whether two accesses are to different objects, whatever their types.
func (p *plan) areSeparate(a, b *access) bool {
	x, y := a.Location, b.Location
	x.Tag, y.Tag = 0, 0
	return p.aliases.Distinct(&x, &y)
}

// canPass reports whether an access may move behind one that the scalar loop runs later.
//
// Type tags say only that no load reads what a store of another type wrote. A store may give allocated memory a new
// type, so it must still follow the loads and stores of the old one.
func (p *plan) canPass(earlier, later *access) bool {
	if earlier.isStore && !later.isStore {
		return p.aliases.Distinct(&earlier.Location, &later.Location)
	}
	return p.areSeparate(earlier, later)
}

// conflicts returns the pairs of accesses that must keep their order.
func (p *plan) conflicts() (all []conflict) {
	for i, a := range p.accesses {
		for _, b := range p.accesses[i+1:] {
			if !a.isStore && !b.isStore || a.group != nil && a.group == b.group || p.areSeparate(a, b) {
				continue
			}
			p.repeats = false // a second run could read what the first one stored
			// The access that stands later in the body moves behind the other one's later iterations.
			ahead, behind := a, b
			if p.position(a) > p.position(b) {
				ahead, behind = b, a
			}
			if !p.canPass(behind, ahead) {
				all = append(all, conflict{a, b, ahead == b, p.aliases.Distinct(&a.Location, &b.Location)})
			}
		}
	}
	return all
}

// couldSeeNewType reports whether the loop has an access that is allowed to touch the memory of both types of a
// conflict, as memcpy is.
func (p *plan) couldSeeNewType(c conflict) bool {
	return slices.ContainsFunc(p.accesses, func(other *access) bool {
		meets := func(a *access) bool { return !p.aliases.Distinct(&other.Location, &a.Location) }
		return meets(c.first) && meets(c.second)
	})
}

// meetings returns the least and the most iterations by which the first access of one stream runs after the
// second when they share a byte. If they never do, the least is above the most.
func (c conflict) meetings() (least, most int64) {
	a, b, stride := c.first, c.second, c.first.stream.stride
	low, high := b.offset-a.offset-a.size+1, b.offset-a.offset+b.size-1
	switch {
	case stride == 0 && low <= 0 && high >= 0:
		return math.MinInt32, math.MaxInt32
	case stride == 0:
		return 1, 0
	case stride < 0:
		low, high, stride = -high, -low, -stride
	}
	floor := func(x int64) int64 { return (x - (x%stride+stride)%stride) / stride }
	return -floor(-low), floor(high)
}

// allowedLanes returns how many iterations can run as one. Every lane of the earlier access in the body runs
// before any lane of the later one, which is wrong only if the scalar loop has two that meet the other way round.
func (c conflict) allowedLanes() int {
	switch least, most := c.meetings(); {
	case least > most:
	case c.swapped && least <= 0:
		return int(-min(most, 0))
	case !c.swapped && most > 0:
		return int(max(least, 1))
	}
	return math.MaxInt32
}

func (p *plan) limitLanes(c conflict) {
	lanes := c.allowedLanes()
	if lanes < 2 && c.first.stream.stride == 0 {
		p.stopWithRemedy(c.second.source, UpdatesOnePlace, UseLocalVariable)
	} else if lanes < 2 {
		p.stop(c.second.source, NeighbourDependence)
	} else if lanes < min(p.maxLanes, MaxWidth) {
		p.note(fmt.Sprintf("a dependence through memory %d iterations apart", lanes))
	}
	p.maxLanes = min(p.maxLanes, lanes) // scalable vectors may have more lanes than MaxWidth
	least, most := c.meetings()
	if c.first.isStore {
		least, most = -most, -least
	}
	if after := int(max(least, 1)); c.first.isStore != c.second.isStore && int64(after) <= most && (p.reuse == 0 || after < p.reuse) {
		p.reuse = after
	}
}

func (p *plan) addDistance(c conflict) {
	s, t := c.first.stream, c.second.stream
	i := slices.IndexFunc(p.distances, func(d *distance) bool { return d.from == s && d.to == t || d.from == t && d.to == s })
	if i < 0 {
		i, p.distances = len(p.distances), append(p.distances, &distance{from: s, to: t})
	}
	p.distances[i].conflicts = append(p.distances[i].conflicts, c)
}

// requireDistances checks that no two accesses meet the wrong way round within some lanes.
func (p *plan) requireDistances(lanes int) {
	for _, d := range p.distances {
		low, high := int64(math.MaxInt64), int64(math.MinInt64) // the harmful distances lie between these
		for _, c := range d.conflicts {
			a, b, near, far := c.first, c.second, d.from.stride, d.from.stride*int64(lanes-1)
			if c.swapped {
				near, far = 0, -far
			}
			from, to := min(near, far)+a.offset-b.offset-b.size+1, max(near, far)+a.offset-b.offset+a.size-1
			if a.stream != d.from {
				from, to = -to, -from
			}
			low, high = min(low, from), max(high, to)
		}
		gap := p.Apply(ir.Sub, p.asInteger(d.to.base), p.asInteger(d.from.base))
		p.require(p.CmpInt(ir.UGT, p.ApplyInt(ir.Add, gap, -low), high-low))
	}
}

func (p *plan) asInteger(address ir.Value) ir.Value {
	return p.Resize(ir.ZExt, p.index, p.Cast(ir.PtrToInt, p.Type(address).AsInt(), address))
}

// extent is the addresses from low up to high.
type extent struct{ low, high ir.Value }

// requireApart checks that pairs of accesses share no byte in the whole loop.
func (p *plan) requireApart(conflicts []conflict) {
	var done [][2]extent
	for _, c := range conflicts {
		// Where no check can be had, the tags are taken at their word, as LLVM's rules allow.
		if c.ofTwoTypes && !(p.hasExtent(c.first) && p.hasExtent(c.second)) && !p.couldSeeNewType(c) {
			continue
		}
		x, y := p.extentOf(c.first), p.extentOf(c.second)
		trails := p.trails(c.first, c.second)
		if x.low == ir.None || y.low == ir.None || x == y && p.IsZero(trails) {
			if c.first.Object == c.second.Object {
				p.stop(c.second.source, IndirectConflict)
			}
			p.stopWithRemedy(c.second.source, UncheckableOverlap, DeclareNoOverlap)
		}
		p.note(overlapNote)
		if slices.Contains(done, [2]extent{x, y}) || slices.Contains(done, [2]extent{y, x}) {
			continue
		}
		if p.IsZero(trails) {
			done = append(done, [2]extent{x, y})
		}
		p.require(p.Apply(ir.Or, trails, p.Apply(ir.Or, p.Cmp(ir.ULE, x.high, y.low), p.Cmp(ir.ULE, y.high, x.low))))
	}
}

// trails returns whether an append starts no later than a load before it, which it then never overtakes.
// That is a filter in place.
func (p *plan) trails(load, store *access) ir.Value {
	s := load.stream
	if load.isStore || store.pattern != packed || s == nil || !s.constant || s.stride < store.size || p.position(load) > p.position(store) {
		return p.Bool(false)
	}
	return p.Cmp(ir.ULE, p.asInteger(p.atStart(p.Arg(store.value, 0))), p.ApplyInt(ir.Add, p.asInteger(s.base), load.offset))
}

// isRunThrough reports whether the scalar loop makes an access in every iteration up to the total.
func (p *plan) isRunThrough(a *access) bool { return len(p.exits) == 0 && p.IsOnes(p.Arg(a.value, 1)) }

// maxTableIndex is the largest index whose type alone bounds a gather or a scatter tightly enough for a check.
const maxTableIndex = math.MaxUint16

// hasExtent reports whether the addresses of an access have bounds that are known ahead of the loop.
func (p *plan) hasExtent(a *access) bool {
	switch a.pattern {
	case packed:
		return true
	case indexed:
		return a.limit != ir.None || analysis.KnownBits(p.Func, p.Arg(a.value, 0)).Max() <= maxTableIndex
	}
	return p.isRunThrough(a) || a.stream.constant && a.stream.inner == nil
}

// extentOf returns what an access, and with it all others of its stream, may touch. Its bounds are None if that is
// not known.
func (p *plan) extentOf(a *access) (e extent) {
	if !p.hasExtent(a) {
		return e
	}
	from := func(base ir.Value, low, high int64) {
		e = extent{p.ApplyInt(ir.Add, p.asInteger(base), low), p.ApplyInt(ir.Add, p.asInteger(base), high)}
	}
	grow := func(step, times ir.Value) {
		step = p.Resize(ir.SExt, p.index, step)
		e.low = p.Apply(ir.Add, e.low, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMin, step, 0)))
		e.high = p.Apply(ir.Add, e.high, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMax, step, 0)))
	}
	last := p.ApplyInt(ir.Add, p.total, -1)
	// An extent that the scalar loop runs through is real memory. Any other could be longer than the address space,
	// or could wrap around its end.
	isReal := p.isRunThrough(a) && a.pattern != indexed
	boundedBy := func(count ir.Value, stride int64) {
		if !isReal {
			p.requireBelow(count, p.index.Bits()-1-bits.Len64(uint64(stride)))
		}
	}
	switch s := a.stream; a.pattern {
	case packed:
		boundedBy(p.total, a.size)
		from(p.atStart(p.Arg(a.value, 0)), 0, a.size)
		grow(p.Int(p.index, a.size), last)
	case indexed:
		scale := int64(a.scale)
		if most := analysis.KnownBits(p.Func, p.Arg(a.value, 0)).Max(); most <= maxTableIndex {
			from(a.base, 0, int64(most)*scale+a.size)
			break
		}
		limit := p.Apply(ir.Freeze, a.limit)
		boundedBy(limit, scale)
		from(a.base, 0, a.size-scale)
		grow(p.Int(p.index, scale), limit)
	default:
		low, high := a.offset, a.offset+a.size
		for _, b := range p.accesses {
			if b.stream == s {
				low, high = min(low, b.offset), max(high, b.offset+b.size)
			}
		}
		boundedBy(p.total, s.distance())
		from(s.base, low, high)
		grow(s.step, last)
		if s.inner != nil {
			grow(s.innerStep, s.inner.backedges)
		}
	}
	if !isReal {
		p.require(p.Cmp(ir.ULE, e.low, e.high))
	}
	return e
}

// atStart returns what an address that follows a cursor is in the first iteration.
func (p *plan) atStart(v ir.Value) ir.Value {
	switch n := p.node(v); {
	case n == nil:
		return v
	case n.role == incoming:
		return n.carried.start
	}
	in, args := *p.At(v), slices.Clone(p.Args(v))
	for i, arg := range args {
		args[i] = p.atStart(arg)
	}
	in.Flags &^= ir.Assumptions
	return p.Emit(in, args...)
}
