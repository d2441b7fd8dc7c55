package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// This file writes bitmaps from masks. bitmap.go has the picture.

// singleBit returns when v has a bit set, and the number of that bit, if v has no other. Or it returns None.
func (p *plan) singleBit(v ir.Value) (isSet, number ir.Value) {
	if !p.is(v, computed) {
		return ir.None, ir.None
	}
	switch op, args := p.Op(v), p.Args(v); {
	case op == ir.Shl && p.upperBound(args[0]) == 1:
		x, number := p.Args2(v)
		if p.Op(x) == ir.ZExt && p.Type(p.Arg(x, 0)).IsBool() {
			return p.Arg(x, 0), number
		}
		return p.CmpInt(ir.NE, x, 0), number
	case op == ir.Select && (p.IsZero(args[1]) || p.IsZero(args[2])):
		cond, bit, otherwise := p.Args3(v)
		if p.IsZero(bit) {
			cond, bit = p.Not(cond), otherwise
		}
		isSet, number = p.singleBit(bit)
		if isSet != ir.None {
			return p.both(cond, isSet), number
		}
	case op == ir.Trunc || op == ir.ZExt && p.Op(args[0]) == ir.Shl: // a bit that is cut off is beyond the word anyway
		return p.singleBit(args[0])
	}
	return ir.None, ir.None
}

// carryBits takes a reduction whose terms are the bits of a word in turn, and reports whether it is one.
func (ch *chain) carryBits() bool {
	const widestWord = 64
	isShift := func(v ir.Value) bool { return ch.Op(v) == ir.Shl && !ch.isInvariant(ch.Arg(v, 1)) }
	if !ch.op.IsOneOf(ir.Or, ir.Add, ir.Xor) || len(ch.inners) > 0 || !slices.ContainsFunc(ch.body, isShift) {
		return false
	}
	isSet, number := ch.singleBit(ch.termOf(ch.next))
	if isSet == ir.None {
		return false
	}
	ch.firstBit, ch.step = ch.lowByteOf(number)
	if ch.firstBit == ir.None || ch.step != 1 && ch.step != -1 {
		return false
	}
	ch.maxLanes = min(ch.maxLanes, widestWord)
	ch.carry(ch.carried, bitsInTurn, isSet)
	ch.note("the bits of a word, taken from masks")
	return true
}

// addBits returns such a word after this part. The bit of a lane that is set lies in the word, or the source's shift
// would give poison. So a rotation serves as a shift, in both directions.
func (w *widener) addBits(c *carried, word, isSet ir.Value) ir.Value {
	mask, lanes := w.gated(isSet), w.shape.Lanes()
	lowest := w.ApplyInt(ir.Mul, w.Resize(ir.ZExt, ir.I64, w.firstIteration()), c.step)
	lowest = w.Apply(ir.Add, lowest, w.Cast(ir.ZExt, ir.I64, w.outside(c.firstBit)))
	if c.step < 0 {
		mask, lowest = w.Apply(ir.Reverse, mask), w.ApplyInt(ir.Add, lowest, int64(1-lanes))
	}
	bits := w.Cast(ir.ZExt, ir.I64, w.Bitcast(ir.Int(lanes), mask))
	return w.Apply(c.op, word, w.Cast(ir.Trunc, w.Type(word), w.Apply(ir.FShl, bits, bits, lowest)))
}

// bitEdit is what an iteration does to its bit of a bitmap: it may clear it, and may then flip it.
type bitEdit struct{ clears, flips ir.Value }

// bitEditor finds out what a store does to the word that was loaded from its place.
type bitEditor struct {
	*plan
	store  *access
	window *window
}

// findBitmapStores makes stores of masks of those that change only their iteration's bit of a bitmap. The operands
// of such a store are its edit's clears, its mask, and its edit's flips.
func (p *plan) findBitmapStores() {
	const depth = 5
	for _, a := range p.accesses {
		if !a.isStore || a.stream != nil || !p.DataType(a.source).IsInt() {
			continue
		}
		win, q := p.windowOf(a)
		if !p.isBitmap(win) {
			continue
		}
		edit, isEdit := bitEditor{p, a, win}.editOf(p.Arg(a.value, 2), depth)
		if !isEdit {
			continue
		}
		p.takeWindow(a, win, q)
		p.require(p.CmpInt(ir.EQ, p.ApplyInt(ir.And, win.start, 7), 0)) // so that vectors share no byte
		a.pattern, a.window = bitwise, win.inBytes()
		mask := p.accessMask(a)
		p.SetArgs(a.value, p.both(mask, edit.clears), mask, p.both(mask, edit.flips))
		p.note("a bitmap, written from masks")
	}
}

// editOf returns the edit by which v follows from the old word, if it does.
func (e bitEditor) editOf(v ir.Value, depth int) (edit bitEdit, ok bool) {
	v = e.uncast(v, e.window.divisor)
	switch op := e.Op(v); {
	case e.is(v, loaded):
		return bitEdit{e.Bool(false), e.Bool(false)}, e.isOldWord(e.node(v).access)
	case depth == 0 || !e.is(v, computed):
	case op == ir.Select:
		cond, x, y := e.Args3(v)
		then, thenIsEdit := e.editOf(x, depth-1)
		otherwise, otherwiseIsEdit := e.editOf(y, depth-1)
		if thenIsEdit && otherwiseIsEdit {
			return bitEdit{e.Select(cond, then.clears, otherwise.clears), e.Select(cond, then.flips, otherwise.flips)}, true
		}
	case op.IsLogic():
		for side := 0; side < 2 && !ok; side++ {
			edit, ok = e.editWith(op, e.Arg(v, side), e.Arg(v, 1-side), depth-1)
		}
	}
	return edit, ok
}

// isOldWord reports whether a load reads the word that the store replaces, with no other store in between.
func (e bitEditor) isOldWord(load *access) bool {
	from, to := slices.Index(e.accesses, load), slices.Index(e.accesses, e.store)
	if from < 0 || from > to || !load.expr.Equal(e.store.expr) || load.size != e.store.size {
		return false
	}
	return !slices.ContainsFunc(e.accesses[from:to], func(a *access) bool { return a.isStore && !e.areSeparate(a, load) })
}

// editWith returns the edit of a word that some logic then joins with this iteration's bit, or clears that in.
func (e bitEditor) editWith(op ir.Op, word, bit ir.Value, depth int) (bitEdit, bool) {
	bit = e.uncast(bit, e.window.divisor)
	if op == ir.And {
		if e.Op(bit) != ir.Xor || !e.IsOnes(e.Arg(bit, 1)) || int64(e.Type(bit).Bits()) < e.window.divisor {
			return bitEdit{}, false
		}
		bit = e.Arg(bit, 0)
	}
	isSet, number := e.singleBit(bit)
	if isSet == ir.None || int64(e.Type(bit).Bits()) < e.window.divisor {
		return bitEdit{}, false
	}
	edit, ok := e.editOf(word, depth)
	if !ok || !e.isOwnBit(number, e.window) {
		return bitEdit{}, false
	}
	switch op {
	case ir.And:
		return bitEdit{e.Apply(ir.Or, edit.clears, isSet), e.Apply(ir.And, edit.flips, e.Not(isSet))}, true
	case ir.Or:
		return bitEdit{e.Apply(ir.Or, edit.clears, isSet), e.Apply(ir.Or, edit.flips, isSet)}, true
	}
	return bitEdit{edit.clears, e.Apply(ir.Xor, edit.flips, isSet)}, true
}

// storeBits widens the store of a bit. Unless every lane stores, it touches only the bytes that have an edit.
func (w *widener) storeBits(a *access) {
	first, skipped := w.divide(a.window)
	address, lanes := w.PtrAdd(w.outside(a.window.base), first, 1, 0), w.shape.Lanes()
	t := ir.Int(max(8, lanes))
	bitsOf := func(mask ir.Value) ir.Value {
		bits := w.Cast(ir.ZExt, t, w.Bitcast(ir.Int(lanes), w.gated(mask)))
		if lanes < 8 {
			return w.Apply(ir.Shl, bits, w.Cast(ir.Trunc, t, skipped))
		}
		return bits
	}
	clears, flips := bitsOf(w.p.Arg(a.value, 0)), bitsOf(w.p.Arg(a.value, 2))
	edited := func(old ir.Value) ir.Value { return w.Apply(ir.Xor, w.Apply(ir.And, old, w.Not(clears)), flips) }
	if w.p.isUnmasked(a) && (w.active == ir.None || t == ir.I8) {
		w.Store(address, edited(w.Load(t, address, 1)), 1)
		return
	}
	bytes := ir.Vector(t.Bytes(), ir.I8)
	clears, flips = w.Bitcast(bytes, clears), w.Bitcast(bytes, flips)
	hasEdit := w.CmpInt(ir.NE, w.Apply(ir.Or, clears, flips), 0)
	old := w.Memory(ir.MaskedLoad, bytes, 1, ir.Access{}, address, hasEdit, w.Zero(bytes))
	w.Memory(ir.MaskedStore, ir.Void, 1, ir.Access{}, address, edited(old), hasEdit)
}
