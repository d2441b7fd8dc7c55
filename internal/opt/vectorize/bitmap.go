package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A bitmap has a bit for each iteration, just as a mask has for each lane. So it moves as a mask, and nothing is shifted
// lane by lane. In memory it is taken as bytes, whatever its words are, since the low byte of a word comes first.
//
//	valid[i>>3] >> (i&7) & 1              =>     the mask at valid[i>>3:]
//	bits[i>>3] |= (x[i] > 0) << (i&7)     =>     bits[i>>3:] |= the mask of x[i:] > 0
//	word |= (x[i] > 0) << i               =>     word |= (the mask of x[i:] > 0) << i

// isBitmap reports whether each iteration moves on by one bit of a window's words.
func (p *plan) isBitmap(win *window) bool {
	return win != nil && p.IsUint(win.step, 1) && win.scale == win.size && win.divisor == 8*win.size
}

// inBytes returns the window of the bytes of a bitmap.
func (win *window) inBytes() *window {
	bytes := *win
	bytes.divisor, bytes.scale, bytes.size = 8, 1, 1
	return &bytes
}

// uncast returns the value that v has some low bits of, without the casts that keep those.
func (p *plan) uncast(v ir.Value, bits int64) ir.Value {
	v = p.Resolve(v)
	for p.is(v, computed) && (p.Op(v).IsIntResize() || p.Op(v) == ir.Freeze) {
		from := p.Resolve(p.Arg(v, 0))
		if int64(min(p.Type(v).Bits(), p.Type(from).Bits())) < bits {
			break
		}
		v = from
	}
	return v
}

// lowByteOf returns the start and the constant step of the low byte of a counter. The start is None if v is no counter.
func (p *plan) lowByteOf(v ir.Value) (start ir.Value, step int64) {
	v = p.uncast(v, 8)
	switch op := p.Op(v); {
	case p.Type(v).Bits() < 8:
	case p.isInvariant(v):
		return p.Cast(ir.Trunc, ir.I8, v), 0
	case p.is(v, induction) && p.Op(p.node(v).step) == ir.Const:
		step, _ = p.Sint(p.node(v).step)
		return p.Cast(ir.Trunc, ir.I8, p.node(v).start), step
	case op == ir.Add || op == ir.Sub:
		x, y := p.Args2(v)
		if !p.isInvariant(x) && !p.isInvariant(y) {
			break
		}
		x, xStep := p.lowByteOf(x)
		y, yStep := p.lowByteOf(y)
		if op == ir.Sub {
			yStep = -yStep
		}
		if x != ir.None && y != ir.None {
			return p.Apply(op, x, y), xStep + yStep
		}
	}
	return ir.None, 0
}

// misplacement returns an invariant that is zero if v is the number of this iteration's bit in its word of a bitmap.
// It returns None if v is nothing like that.
func (p *plan) misplacement(v ir.Value, win *window) ir.Value {
	v = p.uncast(v, 8)
	counter, n := p.withConstant(v)
	if p.Op(v) != ir.And || n != uint64(win.divisor-1) {
		return ir.None
	}
	start, step := p.lowByteOf(counter)
	if start == ir.None || step != 1 {
		return ir.None
	}
	return p.ApplyInt(ir.And, p.Apply(ir.Sub, start, p.Cast(ir.Trunc, ir.I8, win.start)), win.divisor-1)
}

// isOwnBit reports whether v is the number of this iteration's bit in its word of a bitmap, which a check may ensure.
func (p *plan) isOwnBit(v ir.Value, win *window) bool {
	gap := p.misplacement(v, win)
	if gap == ir.None || p.Op(gap) == ir.Const {
		return p.IsZero(gap)
	}
	p.require(p.CmpInt(ir.EQ, gap, 0))
	return true
}

// readBitmaps turns the tests of a bitmap's bits into loads of masks.
func (p *plan) readBitmaps() {
	if slices.ContainsFunc(p.accesses, func(a *access) bool { return a.pattern == windowed && p.isBitmap(a.window) }) {
		p.rewrite(p.testedBit)
		p.rewrite(p.regrouped)
	}
}

// testedBit returns v as a use of a bit that is loaded by itself, or None.
func (p *plan) testedBit(v ir.Value) ir.Value {
	args, in := p.ResolveArgs(v), *p.At(v)
	var bit ir.Value
	switch {
	case in.Op == ir.Trunc && in.Type.IsBool():
		return p.shiftedDown(args[0])
	case in.Op == ir.And && p.IsUint(args[1], 1):
		bit = p.shiftedDown(args[0])
		if bit != ir.None {
			return p.Cast(ir.ZExt, in.Type, bit)
		}
	case in.Op == ir.ICmp && in.Pred().IsEquality() && p.IsZero(args[1]):
		bit = p.isolated(args[0])
		if bit != ir.None && in.Pred() == ir.EQ {
			return p.Not(bit)
		}
	}
	return bit
}

// shiftedDown returns the bit that word >> number brings to the bottom, or None.
func (p *plan) shiftedDown(v ir.Value) ir.Value {
	v = p.uncast(v, 1)
	if !p.Op(v).IsOneOf(ir.LShr, ir.AShr) {
		return ir.None
	}
	return p.bitOf(p.Args2(v))
}

// isolated returns the bit that alone may be set in v, as in word & (1 << number), or None.
func (p *plan) isolated(v ir.Value) ir.Value {
	if p.Op(v) == ir.ZExt && p.is(p.Resolve(p.Arg(v, 0)), loaded) && p.Type(p.Arg(v, 0)).IsBool() {
		return p.Resolve(p.Arg(v, 0))
	}
	for side := 0; side < 2 && p.Op(v) == ir.And; side++ {
		word, selector := p.Arg(v, side), p.Arg(v, 1-side)
		if a := p.bitmapIn(word); a != nil {
			selector = p.uncast(selector, a.window.divisor)
			if p.Op(selector) == ir.Shl && p.IsUint(p.Arg(selector, 0), 1) {
				return p.bitOf(word, p.Arg(selector, 1))
			}
		}
	}
	return ir.None
}

// bitmapIn returns the load of a bitmap whose word v has all bits of, or nil.
func (p *plan) bitmapIn(v ir.Value) *access {
	load := p.uncast(v, 8)
	if !p.is(load, loaded) {
		return nil
	}
	a := p.node(load).access
	if a.pattern != windowed || !p.isBitmap(a.window) || p.uncast(v, a.window.divisor) != load {
		return nil
	}
	return a
}

// bitOf returns a load of the bit of some number in a word, if that is this iteration's bit of a bitmap, or None.
func (p *plan) bitOf(word, number ir.Value) ir.Value {
	a := p.bitmapIn(word)
	if a == nil || !p.isOwnBit(number, a.window) {
		return ir.None
	}
	bit := *a
	bit.pattern, bit.window = bitwise, a.window.inBytes()
	bit.value = p.addRole(node{role: loaded, access: &bit, varies: true}, ir.I1, a.window.base, p.Bool(true))
	p.accesses = slices.Insert(p.accesses, slices.Index(p.accesses, a), &bit)
	p.note("a bitmap, read as masks")
	return bit.value
}

// loadBits widens the load of a bit. It reads only the bytes of the active lanes.
func (w *widener) loadBits(a *access) ir.Value {
	first, skipped := w.divide(a.window)
	address, lanes := w.PtrAdd(w.outside(a.window.base), first, 1, 0), w.shape.Lanes()
	last := w.ApplyInt(ir.LShr, w.Apply(ir.Add, skipped, w.ApplyInt(ir.Add, w.activeCount(), -1)), 3)
	t := ir.Int(max(8, lanes))
	var low ir.Value
	if bytes := ir.Vector(t.Bytes(), ir.I8); w.active == ir.None || t == ir.I8 {
		low = w.Load(t, address, 1)
	} else {
		mask := w.Make(ir.LaneMask, bytes.AsBool(), w.Zero(w.p.index), w.ApplyInt(ir.Add, last, 1))
		low = w.Bitcast(t, w.Memory(ir.MaskedLoad, bytes, 1, ir.Access{}, address, mask, w.Zero(bytes)))
	}
	if !w.IsZero(skipped) { // the last lanes may be in one more byte
		high := w.Cast(ir.ZExt, t, w.Load(ir.I8, w.PtrAdd(address, last, 1, 0), 1))
		low = w.Apply(ir.FShr, high, low, w.Resize(ir.ZExt, t, skipped))
	}
	return w.Bitcast(w.shape, w.Cast(ir.Trunc, ir.Int(lanes), w.Apply(ir.Freeze, low)))
}
