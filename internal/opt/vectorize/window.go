package vectorize

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
	"github.com/weft/weft/internal/mach"
)

// window is the addresses base + scale*(dividend/divisor), where the dividend is a counter. The lanes of a vector then
// lie close together, so one load has them all, and a shuffle puts them in place.
//
//	y[i] = x[i/2]                    =>     y[i:] = {a, a, b, b}, where {a, b} := x[i/2:]
//	y[i] = words[i*11/32] ...        =>     the same, for fields of any width
type window struct {
	base        ir.Value
	start, step ir.Value // of the dividend, which is checked to be neither negative nor to wrap
	mostStep    int64
	divisor     int64
	scale, size int64    // bytes for each step of the quotient, and of an element
	low, high   ir.Value // the offsets from the base between which the loop's elements lie
}

// quotient is a value of the source that is (start + step*iteration) / divisor * times, while that dividend is below
// 2^bits.
type quotient struct {
	start, step    scev.Expr
	divisor, times int64
	bits           int
}

// Bounds on windows.
const (
	maxDivisor = 1 << 10
	maxSpread  = 4  // elements from one lane to the next
	usualField = 32 // the bits of a field whose width is known only at run time
)

// splitQuotient takes an expression apart into a multiple of a quotient and an invariant, if it is their sum.
func (p *plan) splitQuotient(e scev.Expr) (q quotient, rest scev.Expr, ok bool) {
	i := slices.IndexFunc(e.Terms, p.scev.Varies)
	if i < 0 {
		return q, rest, false
	}
	term := e.Terms[i]
	isPlain := term.Loop == scev.NoLoop && term.Factors[1].Value == ir.None && term.Scale > 0 && isNear(term.Scale)
	if !isPlain {
		return q, rest, false
	}
	q, ok = p.quotientOf(term.Factors[0].Value)
	if !ok {
		return q, rest, false
	}
	q.times *= term.Scale
	rest = p.scev.Filter(e, func(t scev.Term) bool { return t != term }).Plus(e.Const)
	return q, rest, p.isFixed(rest)
}

// quotientOf finds a division of a counter by a constant, in any of its spellings.
func (p *plan) quotientOf(v ir.Value) (q quotient, ok bool) {
	const leastBits = 24 // a narrower counter is likely to wrap
	q = quotient{times: 1, bits: min(p.Type(v).Bits(), p.index.Bits()) - 1}
	if p.Op(v) == ir.Trunc {
		v = p.Arg(v, 0)
	}
	x, n := p.withConstant(v)
	if p.Op(v) == ir.And && ir.IsPow2(n+1) { // LLVM's way to extend a narrow quotient
		v, q.bits = x, min(q.bits, bits.Len64(n))
		x, n = p.withConstant(v)
	}
	switch op, lowest := p.Op(v), n&-n; {
	case x == ir.None:
	case op.IsOneOf(ir.LShr, ir.AShr) && n < 32:
		q.divisor = 1 << n
	case op.IsOneOf(ir.UDiv, ir.SDiv) && n <= maxDivisor:
		q.divisor = int64(n)
	case op == ir.And && lowest <= maxDivisor && (n+lowest)&n == 0: // it clears the low bits, and perhaps the high ones
		q.divisor, q.times, q.bits = int64(lowest), int64(lowest), min(q.bits, bits.Len64(n))
	}
	if q.divisor < 2 || q.divisor > maxDivisor || q.bits < leastBits {
		return q, false
	}
	q.start, q.step, ok = p.scev.Recurrence(x)
	return q, ok
}

// withConstant returns the operands of v if it has two and the second is a constant, and else None.
func (p *plan) withConstant(v ir.Value) (x ir.Value, n uint64) {
	if args := p.Args(v); len(args) == 2 && p.Op(args[1]) == ir.Const {
		return args[0], p.At(args[1]).Aux
	}
	return ir.None, 0
}

// windowOf returns the window that an access moves through, or nil. It adds no checks yet.
func (p *plan) windowOf(a *access) (*window, quotient) {
	mayEndSooner := len(p.exits) > 0 && !a.inSlice // than the elements that a window reads; see guardSpeculation
	if a.stream != nil || mayEndSooner || p.loops.Of(p.At(a.source).Block) != p.loop {
		return nil, quotient{}
	}
	q, rest, isQuotient := p.splitQuotient(a.expr)
	if !isQuotient || q.times%a.size != 0 && a.size%q.times != 0 {
		return nil, q
	}
	widest := maxSpread * q.divisor * a.size / q.times
	step, isConstant := q.step.Int()
	if !isConstant {
		step = min(widest, max(q.divisor, usualField))
	}
	if step <= 0 || step > min(widest, maxSpread*maxDivisor) {
		return nil, q
	}
	return &window{
		base:  scev.Expand(&p.Builder, rest, p.Type(p.Arg(a.source, 0))),
		start: p.asIndex(q.start), step: p.asIndex(q.step), mostStep: step,
		divisor: q.divisor, scale: q.times, size: a.size,
	}, q
}

// asIndex computes an expression in the setup, as an unsigned count.
func (p *plan) asIndex(e scev.Expr) ir.Value {
	return p.Resize(ir.ZExt, p.index, scev.Expand(&p.Builder, e, e.Type))
}

// takeWindow makes an access go through a window.
func (p *plan) takeWindow(a *access, win *window, q quotient) {
	p.require(p.CmpInt(ir.ULE, scev.Expand(&p.Builder, q.step, q.step.Type), win.mostStep))
	p.requireInRange(scev.Expand(&p.Builder, q.start, q.start.Type), win.mostStep, q.bits)
	offsetAt := func(i ir.Value) ir.Value {
		dividend := p.Apply(ir.Add, p.Apply(ir.Mul, i, win.step), win.start)
		return p.ApplyInt(ir.Mul, p.ApplyInt(ir.UDiv, dividend, win.divisor), win.scale)
	}
	win.low = offsetAt(p.Zero(p.index))
	win.high = p.ApplyInt(ir.Add, offsetAt(p.ApplyInt(ir.Add, p.total, -1)), win.size)
	// A byte can number only so many others.
	lanes := MaxWidth
	for win.unit() == 1 && win.span(win.divisor-1, lanes) > maxTableEntries {
		lanes /= 2
	}
	a.pattern, a.window, p.maxLanes = windowed, win, min(p.maxLanes, lanes)
	p.SetArg(a.value, 0, win.base)
}

// findWindow lets a load that every iteration makes go through a window, and reports whether it does.
func (p *plan) findWindow(a *access) bool {
	if a.isStore || !p.isUnmasked(a) {
		return false
	}
	win, q := p.windowOf(a)
	if win != nil {
		p.takeWindow(a, win, q)
	}
	return win != nil
}

// unit returns the bytes of the pieces that are shuffled.
func (win *window) unit() int64 { return min(win.scale, win.size) }

// span returns the bytes that some lanes may read, if the dividend of the first leaves at most some remainder.
func (win *window) span(remainder int64, lanes int) int64 {
	return (remainder+int64(lanes-1)*win.mostStep)/win.divisor*win.scale + win.size
}

// masksWindows reports whether the load of a window keeps to the loop's elements by a mask. Otherwise it moves back
// from their end.
func (p *plan) masksWindows() bool { return mach.HoldsMasks(p.target, ir.Vector(2, ir.I1)) }

// windowChecks returns the checks that the windows of some lanes have room to move back in.
func (p *plan) windowChecks(lanes int) (checks []ir.Value) {
	for _, a := range p.accesses {
		if win := a.window; a.pattern == windowed && !p.masksWindows() {
			bytes := int64(ir.CeilPow2(int(win.span(win.divisor-1, lanes))))
			checks = append(checks, p.CmpInt(ir.UGE, p.Apply(ir.Sub, win.high, win.low), bytes))
		}
	}
	return checks
}

// divide returns the quotient and the remainder of a window's dividend in the first lane of this part.
func (w *widener) divide(win *window) (quotient, remainder ir.Value) {
	start, step := w.outside(win.start), w.outside(win.step)
	at := func(i ir.Value) ir.Value { return w.Apply(ir.Add, w.Apply(ir.Mul, i, step), start) }
	perVector := int64(w.shape.Lanes()) * win.mostStep
	if w.Op(step) != ir.Const || perVector%win.divisor != 0 {
		dividend := at(w.firstIteration())
		return w.ApplyInt(ir.UDiv, dividend, win.divisor), w.ApplyInt(ir.URem, dividend, win.divisor)
	}
	// Every vector leaves the same remainder.
	quotient = w.ApplyInt(ir.Add, w.ApplyInt(ir.UDiv, at(w.i), win.divisor), int64(w.part)*perVector/win.divisor)
	if w.isAligned() {
		return quotient, w.ApplyInt(ir.URem, start, win.divisor)
	}
	return quotient, w.ApplyInt(ir.URem, at(w.i), win.divisor)
}

// loadWindow widens a load through a window.
func (w *widener) loadWindow(a *access) ir.Value {
	win := a.window
	quotient, remainder := w.divide(win)
	pieces, skipped := w.readWindow(a, w.ApplyInt(ir.Mul, quotient, win.scale), remainder)

	// Each lane's quotient is so near to that of the first that narrow lanes hold the difference.
	t := w.typeOf(ir.Int(8 * int(win.size)))
	most := win.divisor + int64(w.shape.Lanes())*win.mostStep
	narrow := ir.Int(max(t.ElemBits(), ir.CeilPow2(bits.Len64(uint64(most)))))
	steps := w.multiplesOf(w.Resize(ir.ZExt, narrow, w.outside(win.step)))
	dividends := w.Apply(ir.Add, w.splat(w.Resize(ir.ZExt, narrow, remainder)), steps)
	indices := w.ApplyInt(ir.Mul, w.Cast(ir.Trunc, t, w.ApplyInt(ir.UDiv, dividends, win.divisor)), win.scale/win.unit())
	indices = w.Apply(ir.Add, indices, w.splat(w.Resize(ir.ZExt, t.Elem(), skipped)))
	if n := int(win.size / win.unit()); n > 1 { // an element is several pieces in a row
		indices = w.Regroup(w.Type(pieces).Elem(), indices)
		indices = w.ShuffleBy(indices, ir.None, n*t.Lanes(), func(i int) int { return i - i%n })
		indices = w.Apply(ir.Add, indices, w.ConstLanes(w.Type(indices), func(i int) uint64 { return uint64(i % n) }))
	}
	return w.reinterpret(w.p.Type(a.value), w.Bitcast(t, w.lookUp(pieces, indices)))
}

// readWindow loads the pieces that the lanes need, the first of which lies at an offset, and nothing beyond the
// loop's elements. It also returns how many pieces come before that first one.
func (w *widener) readWindow(a *access, offset, remainder ir.Value) (pieces, skipped ir.Value) {
	win, unit := a.window, a.window.unit()
	most, isKnown := w.Sint(remainder)
	if !isKnown {
		most = win.divisor - 1
	}
	span := win.span(most, w.shape.Lanes())
	t := ir.Vector(ir.CeilPow2(int(span/unit)), ir.Int(8*int(unit)))
	isExact := isKnown && w.Op(w.outside(win.step)) == ir.Const && w.active == ir.None
	at := func(offset ir.Value) ir.Value { return w.PtrAdd(w.outside(win.base), offset, 1, 0) }
	align, none := min(a.align, int(unit)), w.Zero(w.p.index)
	switch high := w.outside(win.high); {
	case t.Lanes() == 1 || isExact && ir.IsPow2(span):
		return w.Load(t, at(offset), align), none
	case w.p.masksWindows():
		count := w.Int(w.p.index, span/unit)
		if !isExact {
			count = w.ApplyInt(ir.UDiv, w.Apply(ir.Sub, high, offset), unit)
		}
		mask := w.Make(ir.LaneMask, t.AsBool(), none, count)
		return w.Memory(ir.MaskedLoad, t, align, ir.Access{}, at(offset), mask, w.Zero(t)), none
	default:
		from := w.Apply(ir.UMin, offset, w.ApplyInt(ir.Sub, high, int64(t.Bytes())))
		return w.Load(t, at(from), align), w.ApplyInt(ir.UDiv, w.Apply(ir.Sub, offset, from), unit)
	}
}

// quotientCount returns for how many iterations a bounds check of a quotient is sure to pass, or None.
//
//	i>>3 < len(bits)     =>     i < 8*len(bits)
func (p *plan) quotientCount(c boundsCheck) ir.Value {
	q, rest, isQuotient := p.splitQuotient(p.scev.Of(c.index))
	lead, isConstant := rest.Int()
	if !isQuotient || !isConstant || lead < 0 || q.start.Type.Bits() > p.index.Bits() {
		return ir.None
	}
	// The quotients below this pass, and their dividends are in range.
	passing := p.ApplyInt(ir.UDiv, p.ApplyInt(ir.USubSat, p.Cast(ir.ZExt, p.index, c.limit), lead), q.times)
	passing = p.ApplyInt(ir.UMin, passing, int64(ir.LowBits(q.bits)/uint64(q.divisor)))
	room := p.Apply(ir.USubSat, p.ApplyInt(ir.Mul, passing, q.divisor), p.asIndex(q.start))
	return p.inSetup(func() ir.Value { return p.Apply(ir.UDiv, room, p.ApplyInt(ir.UMax, p.asIndex(q.step), 1)) })
}
