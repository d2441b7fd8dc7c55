package estimate

import "slices"

// stream is the accesses that move through memory together.
type stream struct {
	address         // its offset is the lowest
	end     int64   // the offset after the highest
	count   int64   // of accesses
	weight  float32 // of the most frequent
	lanes   int
	stores  bool
}

// maxStreams bounds the search for the stream of an access.
const maxStreams = 32

// nearby is the greatest gap between two accesses to one origin at which the later is taken to find in the cache
// what the earlier has fetched.
const nearby = 4096

// traffic returns the bytes of the cache lines that an iteration is the first to touch. An access whose address
// cannot be foreseen touches a new line each time.
func (a *accesses) traffic(line int64) (t Traffic) {
	a.streams = a.streams[:0]
	for i := range a.all {
		a.join(&a.all[i])
	}
	for _, s := range a.streams {
		bytes := float64(s.newBytes(line)) * float64(s.weight)
		t.Fetched += float64(bytes)
		if s.stores {
			t.Stored += float64(bytes)
		}
	}
	return t
}

func (a *accesses) join(own *access) {
	recent := a.streams[max(0, len(a.streams)-maxStreams):]
	i := slices.IndexFunc(recent, func(s stream) bool {
		return s.origin == own.origin && s.step == own.step && own.offset > s.offset-nearby && own.offset < s.end+nearby
	})
	if i < 0 {
		a.streams = append(a.streams, stream{
			address: own.address, end: own.offset + own.bytes, count: 1,
			weight: own.weight, lanes: own.lanes, stores: own.isStore,
		})
		return
	}
	s := &recent[i]
	s.offset, s.end = min(s.offset, own.offset), max(s.end, own.offset+own.bytes)
	s.count++
	s.weight, s.stores = max(s.weight, own.weight), s.stores || own.isStore
}

func (s *stream) newBytes(line int64) int64 {
	touched := line * min(s.count, (s.end-s.offset+line-1)/line)
	if s.jumps {
		return touched * int64(s.lanes)
	}
	return min(touched, max(s.step, -s.step))
}

// crossings returns how many loads and stores of an iteration touch two lines. An origin is taken to start a line,
// unless it jumps: then only its lanes are aligned.
func (a *accesses) crossings(line int64) (loads, stores float32) {
	for i := range a.all {
		own := &a.all[i]
		// Over the iterations it comes to each place in a line that is a multiple of spacing after the first.
		spacing := lowestBit(own.step | line)
		if own.jumps {
			spacing = lowestBit(own.element | line)
		}
		end := own.offset&(spacing-1) + min(own.bytes, line)
		share := float32((end-1)/spacing*spacing) / float32(line)
		if own.isStore {
			stores += float32(share * own.weight)
		} else {
			loads += float32(share * own.weight)
		}
	}
	return loads, stores
}

func lowestBit(n int64) int64 { return n & -n }
