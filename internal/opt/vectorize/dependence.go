package vectorize

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Vector code runs every lane of one access before any lane of the next. So an access moves behind the later
// iterations of those that stand before it in the body:
//
//	load(0) store(0) load(1) store(1)     =>     load(0) load(1) store(0) store(1)
//
// That is wrong only if two accesses that trade places share a byte, and one of them stores. Within one stream the
// offsets tell when they do, which bounds the lanes. Between streams it takes a check at run time (overlap.go).

// conflict is two accesses, in the order of the source, that may meet and of which one stores.
type conflict struct {
	first, second *access
	swapped       bool // the body has them the other way round
	ofTwoTypes    bool // their tags differ, so they meet only where memory is given a new type
}

func (p *plan) checkDependences() {
	p.canRepeat = len(p.carried) == 0 && len(p.exits) == 0 && !p.mayRereadStores()
	p.dissolveGroupsInTheWay()
	var apart []conflict
	for _, c := range p.conflicts() {
		switch s, t := c.first.stream, c.second.stream; {
		case s == nil || t == nil || s.inner != nil || t.inner != nil:
			apart = append(apart, c)
		case s == t && s.constant:
			p.limitLanes(c)
		case s == t:
			p.requireLongStep(c)
		case p.moveTogether(s, t):
			p.addDistance(c)
		default:
			apart = append(apart, c)
		}
	}
	p.requireApart(apart)
	if len(p.checks)+len(p.distances) > maxChecks {
		p.stopWithRemedy(ir.None, TooManyChecks, DeclareNoOverlap)
	}
	if len(p.distances) > 0 {
		p.note(overlapNote)
	}
}

// mayRereadStores reports whether a second run of an iteration could meet what the first one stored.
func (p *plan) mayRereadStores() bool {
	for i, a := range p.accesses {
		editsBits := a.isStore && a.pattern == bitwise
		if editsBits || slices.ContainsFunc(p.accesses[i+1:], func(b *access) bool { return p.mayConflict(a, b) }) {
			return true
		}
	}
	return false
}

// dissolveGroupsInTheWay gives up the groups that move an access past one that it meets.
func (p *plan) dissolveGroupsInTheWay() {
	for _, c := range p.conflicts() {
		inOneStream := c.first.stream == c.second.stream && c.first.pattern == adjacent
		if !c.swapped || !inOneStream || c.allowedLanes() >= 2 {
			continue
		}
		for _, a := range [...]*access{c.first, c.second} {
			if a.group != nil && len(a.group.all) > 1 {
				a.group.dissolve()
			}
		}
	}
}

// areSeparate reports whether two accesses are to different objects, whatever their types.
func (p *plan) areSeparate(a, b *access) bool {
	x, y := a.Location, b.Location
	x.Tag, y.Tag = 0, 0
	return p.aliases.Distinct(&x, &y)
}

// mayConflict reports whether the order of two accesses could matter, whatever their types.
func (p *plan) mayConflict(a, b *access) bool {
	areFieldsOfOneRecord := a.group != nil && a.group == b.group
	return (a.isStore || b.isStore) && !areFieldsOfOneRecord && !p.areSeparate(a, b)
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
			if !p.mayConflict(a, b) {
				continue
			}
			ahead, behind := a, b
			if p.position(a) > p.position(b) {
				ahead, behind = b, a
			}
			keepOrder := a.isSerial && b.isSerial && ahead == a
			if !keepOrder && !p.canPass(behind, ahead) {
				all = append(all, conflict{a, b, ahead == b, p.aliases.Distinct(&a.Location, &b.Location)})
			}
		}
	}
	return all
}

// meetings returns the least and the most iterations by which the first access of one stream runs after the
// second when they share a byte. If they never do, the least is above the most.
func (c conflict) meetings() (least, most int64) {
	a, b, stride := c.first, c.second, c.first.stream.stride
	// They share a byte when the stream has moved a by low to high bytes further than b.
	low, high := b.offset-a.offset-a.size+1, b.offset-a.offset+b.size-1
	switch {
	case stride == 0 && low <= 0 && high >= 0:
		return math.MinInt32, math.MaxInt32
	case stride == 0:
		return 1, 0
	case stride < 0:
		low, high, stride = -high, -low, -stride
	}
	floor := func(bytes int64) int64 { return (bytes - (bytes%stride+stride)%stride) / stride }
	return -floor(-low), floor(high)
}

// allowedLanes returns how many iterations can run as one: as many as lie between the nearest two accesses that meet
// and that vectors would put the other way round.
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

// limitLanes settles a conflict within one stream of a constant step.
func (p *plan) limitLanes(c conflict) {
	lanes := c.allowedLanes()
	switch {
	case lanes < 2 && c.first.stream.stride == 0:
		p.stopAtConflict(c, UpdatesOnePlace, UseLocalVariable)
	case lanes < 2:
		p.stopAtConflict(c, NeighbourDependence, NoRemedy)
	case lanes < min(p.maxLanes, MaxWidth):
		p.note(fmt.Sprintf("a dependence through memory %d iterations apart", lanes))
	}
	p.maxLanes = min(p.maxLanes, lanes) // scalable vectors may have more lanes than MaxWidth
	if after := c.reuse(); after > 0 && (p.reuse == 0 || after < p.reuse) {
		p.reuse = after
	}
}

// reuse returns the fewest iterations after which the load of a conflict reads what its store wrote, or 0.
func (c conflict) reuse() int {
	if c.first.isStore == c.second.isStore {
		return 0
	}
	least, most := c.meetings()
	if c.first.isStore {
		least, most = -most, -least
	}
	if after := max(least, 1); after <= most {
		return int(after)
	}
	return 0
}

// requireLongStep settles a conflict within one stream whose step is known only at run time. If that step clears
// both accesses, they meet only within an iteration.
func (p *plan) requireLongStep(c conflict) {
	a, b := c.first, c.second
	if c.swapped {
		p.stopAtConflict(c, ReloadsStore, NoRemedy)
	}
	span := max(a.offset+a.size, b.offset+b.size) - min(a.offset, b.offset)
	p.require(p.CmpInt(ir.UGE, p.Apply(ir.Abs, a.stream.step), span))
}
