package builder

// search looks for the first of some places that passes a test, a vector of places at a time.
//
// It takes the widest vector that the places fill. The last one steps back to end at the last place, so nothing is
// read beyond that. For 21 places:
//
//	0..15          5..20
type search struct {
	places Value[int] // how many there are; it may be negative
	widths []int      // falling, and the last is 1
	// candidates returns which of some places, from i on, may pass. If confirm is nil, they do.
	candidates func(i Value[int], lanes int) Bool
	confirm    func(i Value[int]) Bool
}

var (
	everyWidth = []int{16, 4, 1}
	oneByOne   = []int{1}
)

// first returns the least place that passes, or -1.
func (s search) first() Value[int] {
	f := s.places.f
	if !f.usable() {
		return Value[int]{}
	}
	place, done := NewVar(Const(f, -1)), f.b.NewBlock()
	found := func(i Value[int]) {
		place.Set(i)
		f.goTo(done)
	}
	f.within(f.b.Block, done, func() {
		for _, lanes := range s.widths {
			f.If(s.places.Ge(Const(f, lanes)), func() {
				s.scan(lanes, found)
				f.goTo(done)
			})
		}
	})
	f.b.Block = done
	return place.Get()
}

// scan tests all places, which fill a vector of some lanes, and builds found for one that passes.
func (s search) scan(lanes int, found func(i Value[int])) {
	f := s.places.f
	lastStart, none := s.places.Sub(Const(f, lanes)), Const[uint64](f, 0)
	f.ForStep(Const(f, 0), s.places, lanes, func(start Value[int]) {
		if lanes > 1 {
			start = start.Min(lastStart)
		}
		left := NewVar(s.candidates(start, lanes).Bits())
		anyLeft := func() Bool { return left.Get().Ne(none) }
		lowest := func() Value[int] { return start.Add(Convert[int](TrailingZeros(left.Get()))) }
		if s.confirm == nil {
			f.If(anyLeft(), func() { found(lowest()) })
			return
		}
		f.While(anyLeft, func() {
			i, bits := lowest(), left.Get()
			f.If(s.confirm(i), func() { found(i) })
			left.Set(And(bits, bits.Sub(bits.small(1))))
		})
	})
}

// bytesAt returns some bytes from p[i] on: a vector, or a single byte for one lane.
func bytesAt(p Pointer[byte], i Value[int], lanes int) Value[byte] {
	if lanes == 1 {
		return p.Add(i).Load()
	}
	return p.Add(i).LoadVector(lanes)
}

// mismatch returns the first of n places at which the bytes at p and at q differ, or -1.
func mismatch(p, q Pointer[byte], n Value[int], widths []int) Value[int] {
	differ := func(i Value[int], lanes int) Bool { return bytesAt(p, i, lanes).Ne(bytesAt(q, i, lanes)) }
	return search{places: n, widths: widths, candidates: differ}.first()
}
