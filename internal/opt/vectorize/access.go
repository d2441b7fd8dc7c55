package vectorize

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// access is a load or a store of the body.
type access struct {
	source, value ir.Value
	analysis.Location
	isStore     bool
	size        int64
	align       int  // at most the size
	safe        bool // it cannot fault, whatever the lane
	inSlice     bool // every iteration makes it, in an element of a slice
	readsAhead  bool // it runs before an exit on data, in lanes that may lie past it
	exitsBefore int  // on data, in the source

	pattern pattern
	stream  *stream
	offset  int64 // from its stream
	group   *group
	cursor  *carried
	base    ir.Value // of an indexed access, whose address operand is then the index
	scale   uint8
	limit   ir.Value // of that index, if a bounds check gives one
}

// pattern is how the addresses of the lanes relate.
type pattern uint8

const (
	indexed  pattern = iota // in no known way
	uniform                 // they are the same
	adjacent                // they are fields of consecutive records; see group
	strided                 // they are evenly spaced
	packed                  // those under the mask are consecutive
)

// stream is the addresses base + step*iteration + innerStep*(iteration of an inner loop).
type stream struct {
	start, stepExpr, innerExpr scev.Expr
	base, step, innerStep      ir.Value
	stride                     int64 // the step, if it is constant
	constant                   bool
	inner                      *innerLoop
}

// distance returns how many bytes lie between the addresses of two iterations, for a constant step.
func (s *stream) distance() int64 { return max(s.stride, -s.stride) }

func (s *stream) isDense(a *access) bool { return s.constant && s.distance() == a.size }

// absorb makes a stand for another access to the same place too, so that it claims only what holds for both.
func (a *access) absorb(other *access) {
	a.align = min(a.align, other.align)
	if a.Tag != other.Tag {
		a.Tag = 0
	}
}

// group is accesses to the fields of one record, which become one wide access and shuffles.
type group struct {
	offset int64
	fields []*access // nil for a gap
	all    []*access
}

// maxFields is the most fields that a record may have. Wider ones are gathered.
const maxFields = 4

// trailingGap returns how many fields at the end of the record are not accessed.
func (g *group) trailingGap() (n int) {
	for g.fields[len(g.fields)-1-n] == nil {
		n++
	}
	return n
}

// align returns the alignment that every field has.
func (g *group) align() int {
	return slices.MinFunc(g.all, func(a, b *access) int { return a.align - b.align }).align
}

func (fl *flattener) access(v, mask ir.Value) ir.Value {
	address := fl.Arg(v, 0)
	a := &access{
		source: v, Location: analysis.Locate(fl.Func, v), isStore: fl.Op(v) == ir.Store, size: int64(accessed(fl.Func, v).Bytes()),
		exitsBefore: len(fl.exits),
	}
	a.align, a.Object = min(fl.At(v).Align(), int(a.size)), fl.objects[v]
	switch {
	case len(fl.accesses) == maxAccesses:
		fl.stop(v, TooManyAccesses)
	case a.isStore && fl.inner != nil:
		fl.stop(v, InnerLoopStores)
	}
	if fl.findStream(a); a.stream != nil {
		address = a.stream.base
	}
	if a.isStore {
		a.value = fl.special(node{role: stored, access: a}, ir.Void, fl.twin(address), mask, fl.twin(fl.Arg(v, 1)))
	} else {
		a.safe = analysis.Dereferenceable(fl.Func, fl.Arg(v, 0)) >= uint64(a.size) && fl.isDefinedEverywhere(a, mask)
		a.inSlice = fl.IsOnes(mask) && fl.isSliceElement(fl.Arg(v, 0), a.size)
		if earlier := fl.sameLoad(a, mask); earlier != nil {
			earlier.absorb(a)
			return earlier.value
		}
		a.value = fl.special(node{role: loaded, access: a, varies: true}, fl.Type(v), fl.twin(address), mask)
	}
	fl.accesses = append(fl.accesses, a)
	return a.value
}

// isDefinedEverywhere reports whether the bound on an address rests on no flag, which need not hold in a lane
// that the scalar loop would not run.
func (p *plan) isDefinedEverywhere(a *access, mask ir.Value) bool {
	op := p.Op(a.Index)
	return a.Index == ir.None || p.IsOnes(mask) && (op == ir.ZExt && !p.At(a.Index).Has(ir.NonNeg) && p.Op(p.Arg(a.Index, 0)) == ir.Load)
}

// sameLoad returns a load since the last store that has what a would read.
func (p *plan) sameLoad(a *access, mask ir.Value) *access {
	for _, earlier := range slices.Backward(p.accesses) {
		if earlier.isStore {
			break
		}
		if own := p.Arg(earlier.value, 1); p.samePlace(a, earlier) && (own == mask || p.IsOnes(own)) {
			return earlier
		}
	}
	return nil
}

func (p *plan) samePlace(a, b *access) bool {
	return a.stream != nil && a.stream == b.stream && a.offset == b.offset && accessed(p.Func, a.source) == accessed(p.Func, b.source)
}

func (fl *flattener) findStream(a *access) {
	address := fl.Arg(a.source, 0)
	e, s := fl.scev.Of(address), stream{inner: fl.inner}
	if s.inner != nil {
		e, s.innerExpr = fl.scev.Split(e, s.inner.Header)
		if _, _, ok := fl.scev.Affine(s.innerExpr); !ok {
			return
		}
	}
	var ok bool
	if s.start, s.stepExpr, ok = fl.scev.Affine(e); !ok {
		return
	}
	const nearby = 1 << 24
	if offset := s.start.Const; offset > -nearby && offset < nearby {
		a.offset, s.start.Const = offset, 0
	}
	for _, known := range fl.streams {
		if known.start.Equal(s.start) && known.stepExpr.Equal(s.stepExpr) && known.inner == s.inner && known.innerExpr.Equal(s.innerExpr) {
			a.stream = known
			return
		}
	}
	s.base, s.step = scev.Expand(&fl.Builder, s.start, fl.Type(address)), scev.Expand(&fl.Builder, s.stepExpr, e.Type)
	s.stride, s.constant = s.stepExpr.Int()
	s.constant = s.constant && s.stride > -nearby && s.stride < nearby
	if s.inner != nil {
		s.innerStep = scev.Expand(&fl.Builder, s.innerExpr, e.Type)
	}
	a.stream, fl.streams = &s, append(fl.streams, &s)
}

// mergeStores makes one store of those that the arms of a branch make to one place.
func (p *plan) mergeStores() {
	for i := 0; i < len(p.accesses); i++ {
		a := p.accesses[i]
		j := slices.IndexFunc(p.accesses[i+1:], func(b *access) bool { return !p.canPass(a, b) })
		if !a.isStore || j < 0 {
			continue
		}
		b := p.accesses[i+1+j]
		if !b.isStore || !p.samePlace(a, b) || a.exitsBefore != b.exitsBefore {
			continue
		}
		_, firstMask, first := p.Args3(a.value)
		address, mask, second := p.Args3(b.value)
		value, both := p.Select(mask, second, first), p.either(firstMask, mask)
		p.SetArgs(b.value, address, both, value)
		b.absorb(a)
		p.body = slices.DeleteFunc(p.body, func(v ir.Value) bool { return v == a.value })
		p.accesses = slices.Delete(p.accesses, i, i+1)
		i--
	}
}

func (p *plan) classifyAccesses() {
	for _, a := range p.accesses {
		p.Pos = p.At(a.source).Pos
		p.dropMask(a)
		switch s := a.stream; {
		case a.pattern == packed:
			p.note("compressed or expanded elements")
		case s == nil:
			p.findIndex(a)
			p.note("gathers or scatters")
		case s.constant && s.stride == 0 && p.IsOnes(p.Arg(a.value, 1)):
			a.pattern, p.node(a.value).varies = uniform, false
		case s.constant && s.stride != 0 && s.stride%a.size == 0 && max(s.stride, -s.stride) <= maxFields*a.size:
			a.pattern = adjacent
		default:
			a.pattern = strided
			p.note("strided accesses")
		}
	}
	p.formGroups()
}

// dropMask lets a load run in all lanes if it cannot fault, or if every iteration accesses that place anyway.
func (p *plan) dropMask(a *access) {
	if a.isStore || a.pattern == packed {
		return
	}
	always := slices.IndexFunc(p.accesses, func(b *access) bool {
		return p.samePlace(a, b) && p.IsOnes(p.Arg(b.value, 1)) && b.exitsBefore <= a.exitsBefore
	})
	switch {
	case p.IsOnes(p.Arg(a.value, 1)):
		return
	case always >= 0:
		a.align = min(a.align, p.accesses[always].align)
	case !a.safe || a.stream == nil:
		return
	}
	p.SetArg(a.value, 1, p.Bool(true))
}

// findIndex restates an address as an invariant base and the narrowest index that will do.
func (p *plan) findIndex(a *access) {
	address := p.Arg(a.value, 0)
	t, offset := p.Type(address), int64(0)
	base := address
	for p.Op(base) == ir.PtrAdd && p.Op(p.Arg(base, 1)) == ir.Const {
		n, _ := p.offsetFrom(base, p.Arg(base, 0))
		base, offset = p.Arg(base, 0), offset+n
	}
	var index ir.Value
	if in := *p.At(base); in.Op == ir.PtrAdd && in.Aux < 256 && p.isInvariant(p.Arg(base, 0)) {
		index, a.base, a.scale = p.Arg(base, 1), p.Offset(p.Arg(base, 0), offset), uint8(in.Aux)
		a.limit = p.limitOf(a, index)
	} else {
		index, a.base, a.scale = p.Cast(ir.PtrToInt, t.AsInt(), address), p.Zero(t), 1
	}
	if in := p.At(index); in.Op == ir.ZExt && in.Has(ir.NonNeg) && p.Type(p.Arg(index, 0)) == ir.I32 || analysis.SignBits(p.Func, index) > t.Bits()-32 {
		index = p.Cast(ir.Trunc, ir.I32, index)
	}
	p.SetArg(a.value, 0, index)
}

func (p *plan) formGroups() {
	sorted := slices.Clone(p.accesses)
	slices.SortStableFunc(sorted, func(a, b *access) int { return cmp.Compare(a.offset, b.offset) })
	for i, a := range sorted {
		if a.pattern != adjacent || a.group != nil {
			continue
		}
		g := &group{offset: a.offset, fields: make([]*access, max(a.stream.stride, -a.stream.stride)/a.size)}
		for _, b := range sorted[i:] {
			field := (b.offset - a.offset) / a.size
			if b == a || b.pattern == adjacent && b.group == nil && p.canJoin(a, b) && field < int64(len(g.fields)) && g.fields[field] == nil {
				b.group, g.fields[field], g.all = g, b, append(g.all, b)
			}
		}
		if len(g.fields) > 1 {
			p.note("interleaved fields")
		}
		// The gap after a record is sure to be mapped only if a later iteration goes on past it.
		if !a.isStore && g.trailingGap() > 0 && (a.stream.stride < 0 || len(p.exits) > 0) {
			p.dissolve(g)
		}
	}
}

func (p *plan) canJoin(a, b *access) bool {
	return a.stream == b.stream && a.isStore == b.isStore && (b.offset-a.offset)%a.size == 0 && a.exitsBefore == b.exitsBefore &&
		accessed(p.Func, a.source) == accessed(p.Func, b.source) && p.Arg(a.value, 1) == p.Arg(b.value, 1)
}

func (p *plan) dissolve(g *group) {
	for _, a := range g.all {
		a.pattern, a.group = strided, nil
	}
}

// position returns where in the body an access happens: a group loads at its first member and stores at its last.
func (p *plan) position(a *access) int {
	at := p.node(a.value).at
	if a.group != nil {
		for _, b := range a.group.all {
			if own := p.node(b.value).at; a.isStore {
				at = max(at, own)
			} else {
				at = min(at, own)
			}
		}
	}
	return at
}

// overreads reports whether a group's plain load goes on into the record of the next iteration.
func (p *plan) overreads() bool {
	return slices.ContainsFunc(p.accesses, func(a *access) bool { return !a.isStore && a.group != nil && a.group.trailingGap() > 0 })
}
