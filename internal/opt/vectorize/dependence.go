package vectorize

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// conflict is two accesses, in the order of the source, that may meet and of which one stores.
type conflict struct {
	first, second *access
	swapped       bool // the body has them the other way round
}

// distance is the conflicts between two streams of one stride. They are harmless if the streams lie far enough apart.
type distance struct {
	from, to  *stream
	conflicts []conflict
}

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
	var apart [][2]*access
	for _, c := range p.conflicts() {
		a, b := c.first, c.second
		p.repeats = false
		switch s, t := a.stream, b.stream; {
		case s == nil || t == nil || s.inner != nil || t.inner != nil:
			apart = append(apart, [2]*access{a, b})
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
			apart = append(apart, [2]*access{a, b})
		}
	}
	p.requireApart(apart)
	if n := len(p.checks) + len(p.distances); n > maxChecks {
		p.stopWithRemedy(ir.None, TooManyChecks, DeclareNoOverlap)
	}
	if len(apart)+len(p.distances) > 0 {
		p.note("a check at run time that its arrays do not overlap")
	}
}

func (p *plan) conflicts() (all []conflict) {
	for i, a := range p.accesses {
		for _, b := range p.accesses[i+1:] {
			if (a.isStore || b.isStore) && (a.group == nil || a.group != b.group) && !p.aliases.Distinct(&a.Location, &b.Location) {
				all = append(all, conflict{a, b, p.position(a) > p.position(b)})
			}
		}
	}
	return all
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
		p.maxLanes = lanes
		p.note(fmt.Sprintf("a dependence through memory %d iterations apart", lanes))
	}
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
func (p *plan) requireApart(pairs [][2]*access) {
	var done [][2]extent
	for _, pair := range pairs {
		x, y := p.extentOf(pair[0]), p.extentOf(pair[1])
		trails := p.trails(pair[0], pair[1])
		if x.low == ir.None || y.low == ir.None || x == y && p.IsZero(trails) {
			if pair[0].Object == pair[1].Object {
				p.stop(pair[1].source, IndirectConflict)
			}
			p.stopWithRemedy(pair[1].source, UncheckableOverlap, DeclareNoOverlap)
		}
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

// extentOf returns what an access, and with it all others of its stream, may touch.
func (p *plan) extentOf(a *access) extent {
	var e extent
	from := func(base ir.Value, low, high int64) {
		e = extent{p.ApplyInt(ir.Add, p.asInteger(base), low), p.ApplyInt(ir.Add, p.asInteger(base), high)}
	}
	grow := func(step, times ir.Value) {
		step = p.Resize(ir.SExt, p.index, step)
		e.low = p.Apply(ir.Add, e.low, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMin, step, 0)))
		e.high = p.Apply(ir.Add, e.high, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMax, step, 0)))
	}
	last := p.ApplyInt(ir.Add, p.total, -1)
	// An extent that the scalar loop runs through cannot wrap. Any other needs a bound.
	sure := len(p.exits) == 0 && p.IsOnes(p.Arg(a.value, 1))
	if !sure && a.pattern != indexed {
		p.requireBelow(p.index.Bits()/2 + 4)
	}
	switch s := a.stream; {
	case a.pattern == packed:
		from(p.atStart(p.Arg(a.value, 0)), 0, a.size)
		grow(p.Int(p.index, a.size), last)
	case a.pattern == indexed:
		if most := analysis.KnownBits(p.Func, p.Arg(a.value, 0)).Max(); most <= math.MaxUint16 {
			from(a.base, 0, int64(most)*int64(a.scale)+a.size)
		} else if a.limit != ir.None {
			limit := p.Apply(ir.Freeze, a.limit)
			p.require(p.CmpInt(ir.ULT, limit, 1<<(p.index.Bits()/2+4)))
			from(a.base, 0, a.size-int64(a.scale))
			grow(p.Int(p.index, int64(a.scale)), limit)
		}
	case sure || s.constant && s.inner == nil:
		low, high := a.offset, a.offset+a.size
		for _, b := range p.accesses {
			if b.stream == s {
				low, high = min(low, b.offset), max(high, b.offset+b.size)
			}
		}
		from(s.base, low, high)
		if grow(s.step, last); s.inner != nil {
			grow(s.innerStep, s.inner.backedges)
		}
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
