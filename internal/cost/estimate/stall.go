package estimate

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A load takes its bytes from a store that is still in flight only if the latest store that touches them has them all,
// and has no mask. Otherwise it waits until that store has reached the cache. Stores get there in order, each after
// all that comes before it, so the waits form a chain even where no value passes from one to the next:
//
//	store x[0:8] under a mask
//	load  x[0:8]                 waits
//	store x[8:16] under a mask   is in the cache only after that load
//	load  x[8:16]                waits again

// inFlight is how many of the latest stores a load may find in flight.
const inFlight = 32

// wait is a load that waits for a store. Both are numbers of accesses; that of an earlier iteration's is negative.
type wait struct{ load, store int }

// stalls returns how many waits, one after another, each iteration adds.
func (a *accesses) stalls() float64 {
	a.stores, a.waits = a.stores[:0], a.waits[:0]
	for i := range a.all {
		if a.all[i].isStore && a.all[i].weight >= usualWeight {
			a.stores = append(a.stores, i)
		}
	}
	farthest := 0
	for i := range a.all {
		if store, waits := a.blocker(i); waits {
			a.waits, farthest = append(a.waits, wait{i, store}), max(farthest, i-store)
		}
	}
	if len(a.waits) == 0 {
		return 0
	}
	// depths has the length of the longest chain up to each access of some iterations. It grows evenly in the end.
	n := len(a.all)
	runs := 2 * ((farthest + n - 1) / n)
	a.depths = ir.Resize(a.depths, 2*runs*n)
	for run := range 2 * runs {
		waits := a.waits
		for at := max(1, run*n); at < (run+1)*n; at++ {
			a.depths[at] = a.depths[at-1]
			for len(waits) > 0 && run*n+waits[0].load <= at {
				if store := run*n + waits[0].store; store >= 0 {
					a.depths[at] = max(a.depths[at], a.depths[store]+1)
				}
				waits = waits[1:]
			}
		}
	}
	return float64(a.depths[2*runs*n-1]-a.depths[runs*n-1]) / float64(runs)
}

// blocker returns the store that an access waits for, if it is a load that must.
func (a *accesses) blocker(i int) (store int, waits bool) {
	load := &a.all[i]
	if load.isStore || load.weight < usualWeight || len(a.stores) == 0 {
		return 0, false
	}
	latest, _ := slices.BinarySearch(a.stores, i)
	iterationsAgo := 0
	for range inFlight {
		if latest == 0 {
			latest, iterationsAgo = len(a.stores), iterationsAgo+1
		}
		latest--
		s := &a.all[a.stores[latest]]
		if iterationsAgo > 0 && load.jumps {
			break
		}
		start := s.offset - int64(iterationsAgo)*s.step
		isNear := s.origin == load.origin && s.step == load.step
		if isNear && start < load.offset+load.bytes && load.offset < start+s.bytes {
			covers := start <= load.offset && load.offset+load.bytes <= start+s.bytes
			return a.stores[latest] - iterationsAgo*len(a.all), s.isMasked || !covers
		}
	}
	return 0, false
}
