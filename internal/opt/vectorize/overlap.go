package vectorize

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Accesses through pointers that may overlap are checked ahead of the loop, in one of two ways.
//
//	y[i] = x[i]      =>     y - x is not within the bytes of one vector       // a distance: both move together
//	y[2*i] = x[i]    =>     y + 2*n <= x || x + n <= y                        // extents: any others

const overlapNote = "a check at run time that its arrays do not overlap"

// distance is the conflicts between two streams that move together. They are harmless if the streams lie far enough
// apart.
type distance struct {
	from, to  *stream
	conflicts []conflict
}

// moveTogether reports whether two streams keep their distance as they move.
func (p *plan) moveTogether(s, t *stream) bool {
	sameStep := s.constant && t.constant && s.stride == t.stride
	return sameStep && s.stride != 0 && p.Type(s.base) == p.Type(t.base)
}

func (p *plan) addDistance(c conflict) {
	s, t := c.first.stream, c.second.stream
	for _, d := range p.distances {
		if d.from == s && d.to == t || d.from == t && d.to == s {
			d.conflicts = append(d.conflicts, c)
			return
		}
	}
	p.distances = append(p.distances, &distance{s, t, []conflict{c}})
}

// distanceChecks returns the checks that no two accesses meet the wrong way round within some lanes.
func (p *plan) distanceChecks(lanes int) (checks []ir.Value) {
	for _, d := range p.distances {
		low, high := d.harmful(lanes)
		gap := p.Apply(ir.Sub, p.asInteger(d.to.base), p.asInteger(d.from.base))
		// One unsigned comparison tells that the gap is below low or above high.
		checks = append(checks, p.CmpInt(ir.UGT, p.ApplyInt(ir.Add, gap, -low), high-low))
	}
	return checks
}

// harmful returns bounds on the bytes from one stream's base to the other's at which some lanes would go wrong.
func (d *distance) harmful(lanes int) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	for _, c := range d.conflicts {
		a, b := c.first, c.second
		// In one vector, b changes places with the a of later lanes. If they are swapped, it does so with the a of its
		// own lane and of earlier ones.
		near, far := d.from.stride, d.from.stride*int64(lanes-1)
		if c.swapped {
			near, far = 0, -far
		}
		from := min(near, far) + a.offset - b.offset - b.size + 1
		to := max(near, far) + a.offset - b.offset + a.size - 1
		if a.stream != d.from {
			from, to = -to, -from
		}
		low, high = min(low, from), max(high, to)
	}
	return low, high
}

func (p *plan) asInteger(address ir.Value) ir.Value {
	return p.Resize(ir.ZExt, p.index, p.Cast(ir.PtrToInt, p.Type(address).AsInt(), address))
}

// extent is the addresses from low up to high, as integers.
type extent struct{ low, high ir.Value }

// requireApart checks that the accesses of each conflict share no byte in the whole loop.
func (p *plan) requireApart(conflicts []conflict) {
	var done [][2]extent
	for _, c := range conflicts {
		if !p.hasExtent(c.first) || !p.hasExtent(c.second) {
			// Where no check can be had, tags are taken at their word, as LLVM's rules allow.
			if c.ofTwoTypes && !p.couldSeeNewType(c) {
				continue
			}
			p.stopAtOverlap(c)
		}
		x, y := p.extentOf(c.first), p.extentOf(c.second)
		trails := p.Apply(ir.Or, p.trails(c.first, c.second), p.closeInOn(c.first, c.second, x, y))
		mustBeApart := p.IsZero(trails)
		if x == y && mustBeApart {
			p.stopAtOverlap(c)
		}
		p.note(overlapNote)
		if slices.Contains(done, [2]extent{x, y}) || slices.Contains(done, [2]extent{y, x}) {
			continue
		}
		if mustBeApart {
			done = append(done, [2]extent{x, y})
		}
		areApart := p.Apply(ir.Or, p.Cmp(ir.ULE, x.high, y.low), p.Cmp(ir.ULE, y.high, x.low))
		p.require(p.Apply(ir.Or, trails, areApart))
	}
}

func (p *plan) stopAtOverlap(c conflict) {
	if c.first.Object == c.second.Object {
		p.stopAtConflict(c, IndirectConflict, NoRemedy)
	}
	p.stopAtConflict(c, UncheckableOverlap, DeclareNoOverlap)
}

// couldSeeNewType reports whether the loop has an access that is allowed to touch the memory of both types of a
// conflict, as memcpy is.
func (p *plan) couldSeeNewType(c conflict) bool {
	return slices.ContainsFunc(p.accesses, func(other *access) bool {
		meets := func(a *access) bool { return !p.aliases.Distinct(&other.Location, &a.Location) }
		return meets(c.first) && meets(c.second)
	})
}

// trails returns whether an append starts no later than a load before it, which it then never overtakes.
// That is a filter in place.
func (p *plan) trails(load, store *access) ir.Value {
	s := load.stream
	staysAhead := !load.isStore && s != nil && s.constant && s.stride >= store.advance && store.advance > 0
	if store.pattern != packed || !staysAhead || p.position(load) > p.position(store) {
		return p.Bool(false)
	}
	appendsAt := p.asInteger(p.atStart(p.Arg(store.value, 0)))
	return p.Cmp(ir.ULE, appendsAt, p.ApplyInt(ir.Add, p.asInteger(s.base), load.offset))
}

// isRunThrough reports whether the scalar loop makes an access in every iteration up to the total.
func (p *plan) isRunThrough(a *access) bool {
	return len(p.exits) == 0 && !p.runsInRounds() && p.isUnmasked(a)
}

// tableIndex returns the largest index of an indexed access, if its type alone bounds that tightly enough for a check.
func (p *plan) tableIndex(a *access) (most int64, ok bool) {
	if a.table != nil {
		return a.table.entries - 1, true
	}
	bound := analysis.KnownBits(p.Func, p.Arg(a.value, 0)).Max()
	return int64(bound), bound <= math.MaxUint16
}

// hasExtent reports whether the addresses of an access have bounds that are known ahead of the loop.
func (p *plan) hasExtent(a *access) bool {
	switch a.pattern {
	case packed, windowed, bitwise:
		return true
	case indexed:
		_, isTable := p.tableIndex(a)
		return isTable || a.limit != ir.None
	}
	return p.isRunThrough(a) || a.stream.constant && a.stream.inner == nil
}

// extentOf returns what an access that has an extent, and with it all others of its stream, may touch.
func (p *plan) extentOf(a *access) extent {
	last := p.ApplyInt(ir.Add, p.total, -1)
	// An extent that the scalar loop runs through is real memory. Any other could be longer than the address space,
	// or could wrap around its end.
	isReal := p.isRunThrough(a) && a.pattern != indexed
	requireShort := func(count ir.Value, stride int64) {
		if !isReal {
			p.requireBelow(count, p.index.Bits()-1-bits.Len64(uint64(stride)))
		}
	}
	var e extent
	switch s := a.stream; a.pattern {
	case packed:
		requireShort(p.total, a.recordBytes())
		e = p.bytesAt(p.atStart(p.Arg(a.value, 0)), 0, a.recordBytes())
		e = p.swept(e, p.Int(p.index, a.advance), last)
	case windowed, bitwise:
		base := p.asInteger(a.window.base)
		e = extent{p.Apply(ir.Add, base, a.window.low), p.Apply(ir.Add, base, a.window.high)}
	case indexed:
		scale := int64(a.scale)
		if most, isTable := p.tableIndex(a); isTable {
			e = p.bytesAt(a.base, 0, most*scale+a.size)
			break
		}
		limit := p.Apply(ir.Freeze, a.limit)
		requireShort(limit, scale)
		e = p.bytesAt(a.base, 0, a.size-scale)
		e = p.swept(e, p.Int(p.index, scale), limit)
	default:
		requireShort(p.total, s.distance())
		e = p.swept(p.firstBytesOf(s), s.step, last)
		if s.inner != nil {
			e = p.swept(e, s.innerStep, s.inner.backedges)
		}
	}
	if !isReal {
		p.require(p.Cmp(ir.ULE, e.low, e.high))
	}
	return e
}

// bytesAt returns the extent between two offsets from an address.
func (p *plan) bytesAt(address ir.Value, low, high int64) extent {
	return extent{p.ApplyInt(ir.Add, p.asInteger(address), low), p.ApplyInt(ir.Add, p.asInteger(address), high)}
}

// firstBytesOf returns what the accesses of a stream touch in the first iteration.
func (p *plan) firstBytesOf(s *stream) extent {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, a := range p.accesses {
		if a.stream == s {
			low, high = min(low, a.offset), max(high, a.offset+a.size)
		}
	}
	return p.bytesAt(s.base, low, high)
}

// swept returns all that an extent covers as it takes a step, up or down, some times.
func (p *plan) swept(e extent, step, times ir.Value) extent {
	step = p.Resize(ir.SExt, p.index, step)
	low := p.Apply(ir.Add, e.low, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMin, step, 0)))
	high := p.Apply(ir.Add, e.high, p.Apply(ir.Mul, times, p.ApplyInt(ir.SMax, step, 0)))
	return extent{low, high}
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
	in.Flags &^= ir.Assumptions // they hold only if the loop comes to use the address
	return p.Emit(in, args...)
}
