package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// access is a load or a store of the body.
type access struct {
	source ir.Value // the instruction of the loop
	value  ir.Value // what stands for it in the body
	analysis.Location
	isStore     bool
	size        int64
	align       int  // at most the size
	safe        bool // it cannot fault, whatever the lane
	inSlice     bool // every iteration makes it, in an element of a slice
	readsAhead  bool // it runs before an exit on data, in lanes that may lie past it
	exitsBefore int  // on data, in the source

	expr   scev.Expr // its address
	stream *stream   // nil if its addresses are not evenly spaced
	offset int64     // from its stream

	// What classifyAccesses finds.
	pattern pattern
	group   *group
	base    ir.Value // of an indexed access, whose address operand is then the index
	scale   uint8    // bytes for each step of that index
	limit   ir.Value // of that index, if a bounds check gives one
	table   *table   // that an indexed load may look its lanes up in, or nil
	window  *window
	packing

	isDeferred bool // it stores a cell
	isSerial   bool // it runs one lane after another
}

// accessMask returns in which lanes an access runs.
func (p *plan) accessMask(a *access) ir.Value { return p.Arg(a.value, 1) }

func (p *plan) isUnmasked(a *access) bool { return p.IsOnes(p.accessMask(a)) }

func (p *plan) unmask(a *access) { p.SetArg(a.value, 1, p.Bool(true)) }

func (p *plan) hasStores() bool {
	return slices.ContainsFunc(p.accesses, func(a *access) bool { return a.isStore })
}

// absorb makes a stand for another access to the same place too, so that it claims only what holds for both.
func (a *access) absorb(other *access) {
	a.align = min(a.align, other.align)
	if a.Tag != other.Tag {
		a.Tag = 0
	}
}

// stream is the addresses base + step*iteration + innerStep*(iteration of an inner loop).
// Accesses that lie a constant apart, as x[i] and x[i+1] do, share one.
type stream struct {
	start, stepExpr, innerExpr scev.Expr
	base, step, innerStep      ir.Value // the values of those expressions
	stride                     int64    // the step, if it is constant
	constant                   bool
	inner                      *innerLoop
}

// distance returns how many bytes lie between the addresses of two iterations, for a constant step.
func (s *stream) distance() int64 { return max(s.stride, -s.stride) }

// isDense reports whether an access leaves no gap between its iterations.
func (s *stream) isDense(a *access) bool { return s.constant && s.distance() == a.size }

func (s *stream) equals(t *stream) bool {
	sameInner := s.inner == t.inner && s.innerExpr.Equal(t.innerExpr)
	return s.start.Equal(t.start) && s.stepExpr.Equal(t.stepExpr) && sameInner
}

// isNear reports whether an offset or a stride is so small that no sum or product with the lanes overflows.
func isNear(bytes int64) bool {
	const limit = 1 << 24
	return bytes > -limit && bytes < limit
}

// access restates one way of a load or a store.
func (fl *flattener) access(v ir.Value, w way) ir.Value {
	address, mask := w.address, w.mask
	a := &access{
		source: v, Location: analysis.Locate(fl.Func, v), isStore: fl.Op(v) == ir.Store,
		size: int64(fl.DataType(v).Bytes()), exitsBefore: len(fl.exits), expr: w.expr,
	}
	a.align, a.Object = min(fl.At(v).Align(), int(a.size)), w.object
	switch {
	case len(fl.accesses) == maxAccesses:
		fl.stop(v, TooManyAccesses)
	case a.isStore && fl.inner != nil:
		fl.stop(v, InnerLoopStores)
	}
	fl.findStream(a)
	if a.stream != nil {
		address = a.stream.base
		fl.noticeStep(a)
	}
	earlier := fl.takeStoreBefore(a)
	if a.isStore {
		value := fl.inPlan(fl.Arg(v, 1))
		if earlier != nil {
			mask, value = fl.mergeStore(earlier, a, mask, value)
		}
		a.value = fl.addRole(node{role: stored, access: a}, ir.Void, address, mask, value)
		fl.accesses = append(fl.accesses, a)
		return a.value
	}
	value := fl.load(a, address, mask)
	if earlier != nil {
		return fl.putStoreBack(earlier, mask, value)
	}
	return value
}

// load adds a load to the body, unless an earlier one has its value.
func (p *plan) load(a *access, address, mask ir.Value) ir.Value {
	if earlier := p.sameLoad(a, mask); earlier != nil {
		earlier.absorb(a)
		return earlier.value
	}
	source := p.Arg(a.source, 0)
	a.safe = analysis.Dereferenceable(p.Func, source) >= uint64(a.size) && p.isBoundInEveryLane(a, mask)
	a.inSlice = p.IsOnes(mask) && (p.At(a.source).Has(ir.InSlice) || p.isSliceElement(source, a.size))
	a.value = p.addRole(node{role: loaded, access: a, varies: true}, p.Type(a.source), address, mask)
	p.accesses = append(p.accesses, a)
	return a.value
}

// isBoundInEveryLane reports whether the bound on an address rests on no flag, since a flag need not hold in a lane
// that the scalar loop would not run. That is so for a constant offset, and for a narrow index straight from memory.
func (p *plan) isBoundInEveryLane(a *access, mask ir.Value) bool {
	if a.Index == ir.None {
		return true
	}
	index := p.At(a.Index)
	isPlainExtension := index.Op == ir.ZExt && !index.Has(ir.NonNeg)
	return p.IsOnes(mask) && isPlainExtension && p.Op(p.Arg(a.Index, 0)) == ir.Load
}

// sameLoad returns a load since the last store that has what a would read under a mask, or nil.
func (p *plan) sameLoad(a *access, mask ir.Value) *access {
	for _, earlier := range slices.Backward(p.accesses) {
		if earlier.isStore {
			break
		}
		coversLanes := p.accessMask(earlier) == mask || p.isUnmasked(earlier)
		if p.samePlace(a, earlier) && coversLanes {
			return earlier
		}
	}
	return nil
}

// samePlace reports whether two accesses have one address and one type in every iteration.
func (p *plan) samePlace(a, b *access) bool {
	sameAddress := a.stream != nil && a.stream == b.stream && a.offset == b.offset
	return sameAddress && p.DataType(a.source) == p.DataType(b.source)
}

// findStream gives an access its stream and offset, if its addresses are evenly spaced.
func (fl *flattener) findStream(a *access) {
	address := fl.Arg(a.source, 0)
	e, s := a.expr, &stream{inner: fl.inner}
	if s.inner != nil {
		e, s.innerExpr = fl.scev.Split(e, s.inner.Header)
		if _, _, isAffine := fl.scev.Affine(s.innerExpr); !isAffine {
			return
		}
	}
	start, step, isAffine := fl.scev.Affine(e)
	if !isAffine {
		return
	}
	if isNear(start.Const) {
		a.offset, start.Const = start.Const, 0
	}
	s.start, s.stepExpr = start, step
	if known := slices.IndexFunc(fl.streams, s.equals); known >= 0 {
		a.stream = fl.streams[known]
		return
	}
	s.base, s.step = scev.Expand(&fl.Builder, start, fl.Type(address)), scev.Expand(&fl.Builder, step, e.Type)
	s.stride, s.constant = step.Int()
	s.constant = s.constant && isNear(s.stride)
	if s.inner != nil {
		s.innerStep = scev.Expand(&fl.Builder, s.innerExpr, e.Type)
	}
	a.stream, fl.streams = s, append(fl.streams, s)
}
