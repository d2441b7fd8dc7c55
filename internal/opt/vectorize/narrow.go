package vectorize

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// C computes on int what it loads and stores as bytes. Narrower lanes do more at once, so each integer is computed in
// the narrowest that give the same result: wide enough either for its value, or for the low bits that its users demand.
//
//	byte((int(a) * 3 + int(b)) >> 2)     =>     byte((uint16(a) * 3 + uint16(b)) >> 2)

// width is what is known of how many low bits of an integer matter.
type width struct {
	demanded         int  // by its users
	unsigned, signed int  // that hold it, as either kind of number
	inexact          bool // its bits above those demanded are no longer the source's
	kept             bool // a product that a sum will widen by itself
}

// narrower computes each integer in the narrowest lanes that give the bits that are demanded of it.
type narrower struct {
	*plan
	widths map[ir.Value]*width
}

func (p *plan) narrow() {
	if !slices.ContainsFunc(p.body, func(v ir.Value) bool { return p.Op(v).IsIntResize() }) {
		return
	}
	n := narrower{p, map[ir.Value]*width{}}
	// A value with a role needs its operands whole. That comes first, since a phi's may stand later in the body.
	for _, v := range p.body {
		if p.is(v, computed) {
			continue
		}
		for _, arg := range p.Args(v) {
			n.demand(arg, p.Type(arg).Bits())
		}
		if p.is(v, outgoing) && p.node(v).carried.kind == summed && p.Op(p.Arg(v, 0)) == ir.Mul {
			n.of(p.Arg(v, 0)).kept = true
		}
	}
	for _, v := range slices.Backward(p.body) {
		for i, arg := range p.Args(v) {
			n.demand(arg, n.demandOn(v, i))
		}
	}
	p.rewrite(n.narrowed)
	p.shareExtensions()
}

// shareExtensions moves logic with an invariant behind an extension that the body makes of its operand anyway.
//
//	wide(alpha), wide(alpha ^ 255)     =>     wide(alpha), wide(alpha) ^ 255
func (p *plan) shareExtensions() {
	type extension struct {
		op ir.Op
		to ir.Type
		of ir.Value
	}
	made := map[extension]bool{}
	for _, v := range p.body {
		if op := p.Op(v); isExtension(op) {
			made[extension{op, p.Type(v), p.Arg(v, 0)}] = true
		}
	}
	p.rewrite(func(v ir.Value) ir.Value {
		op, t := p.Op(v), p.Type(v)
		if !isExtension(op) {
			return ir.None
		}
		logic := p.Resolve(p.Arg(v, 0))
		if !p.Op(logic).IsLogic() || !p.is(logic, computed) {
			return ir.None
		}
		x, y := p.Args2(logic)
		if !p.isInvariant(y) || !made[extension{op, t, x}] {
			return ir.None
		}
		return p.Apply(p.Op(logic), p.Cast(op, t, x), p.Cast(op, t, y))
	})
}

// of returns the facts of a value, as it was when they were first asked for.
func (n narrower) of(v ir.Value) *width {
	w := n.widths[v]
	if w == nil {
		w = &width{}
		if t := n.Type(v); t.IsInt() {
			w.unsigned = analysis.KnownBits(n.Func, v).ActiveBits()
			w.signed = t.Bits() + 1 - analysis.SignBits(n.Func, v)
		}
		n.widths[v] = w
	}
	return w
}

// demand records that some user needs the low bits of v.
func (n narrower) demand(v ir.Value, low int) {
	w := n.of(v)
	w.demanded = max(w.demanded, min(low, n.Type(v).Bits()))
}

// wraps reports whether the low bits of an operation follow from those of its operands alone.
func wraps(op ir.Op) bool { return op.IsOneOf(ir.Add, ir.Sub, ir.Mul, ir.Select) || op.IsLogic() }

// demandOn returns how many low bits of its operand i the value v needs.
func (n narrower) demandOn(v ir.Value, i int) int {
	op, own, all := n.Op(v), n.of(v).demanded, n.Type(n.Arg(v, i)).Bits()
	if !n.Type(v).IsInt() || !n.is(v, computed) {
		return all
	}
	constant, endsInConstant := n.Uint(n.Arg(v, len(n.Args(v))-1))
	switch {
	case op == ir.And && endsInConstant:
		return min(own, bits.Len64(constant))
	case op == ir.Select && i == 0:
		return all
	case wraps(op) || op.IsIntResize() || op == ir.Shl && i == 0:
		return own
	case op.IsShift() && endsInConstant && i == 0: // a right shift brings higher bits down
		return own + int(min(constant, 64))
	}
	return all
}

// needs returns the fewest bits that v can be computed in, and how the result then extends.
func (n narrower) needs(v ir.Value) (int, ir.Op) {
	in, args := n.At(v), n.Args(v)
	x, y := n.of(args[0]), n.of(args[len(args)-1])
	// Any operation gives the same result in lanes that hold its operands, read as it reads them.
	unsigned, signed := max(x.unsigned, y.unsigned), max(x.signed, y.signed)
	switch op := in.Op; {
	case op.IsShift():
		return n.shiftNeeds(v)
	case wraps(op):
		return n.of(v).wrappingNeeds(1)
	case op.IsOneOf(ir.UDiv, ir.URem, ir.UMin, ir.UMax):
		return unsigned, ir.ZExt
	case op.IsOneOf(ir.SMin, ir.SMax):
		return signed, ir.SExt
	case op.IsOneOf(ir.SDiv, ir.SRem, ir.Abs): // one more bit keeps the least number from overflowing
		return signed + 1, ir.SExt
	case op == ir.ICmp:
		// Equality may read its operands either way.
		if pred := in.Pred(); pred.IsSigned() || pred.IsEquality() && signed <= unsigned {
			return signed, ir.SExt
		}
		return unsigned, ir.ZExt
	}
	return 64, ir.Invalid
}

// wrappingNeeds is needs for a result whose low bits are right in any lanes of at least some bits.
func (w *width) wrappingNeeds(least int) (int, ir.Op) {
	if w.signed < min(w.demanded, w.unsigned) {
		return max(least, w.signed), ir.SExt
	}
	return max(least, min(w.demanded, w.unsigned)), ir.ZExt
}

// shiftNeeds is needs for a shift. The lanes must be wider than its count, or it would give poison.
func (n narrower) shiftNeeds(v ir.Value) (int, ir.Op) {
	constant, isConstant := n.Uint(n.Arg(v, 1))
	if !isConstant || constant >= 64 {
		return 64, ir.Invalid
	}
	x, count := n.of(n.Arg(v, 0)), int(constant)
	reached := n.of(v).demanded + count // the bits of x that a right shift brings into those demanded
	switch {
	case n.Op(v) == ir.Shl:
		return n.of(v).wrappingNeeds(count + 1)
	case n.Op(v) == ir.LShr:
		return max(min(x.unsigned, reached), count+1), ir.ZExt
	case x.signed < reached:
		return max(x.signed, count+1), ir.SExt
	}
	return reached, ir.SExt
}

// natural returns the width at which a value is at hand. An invariant is at any, which is 0.
func (n narrower) natural(v ir.Value) int {
	v = n.Resolve(v)
	switch {
	case n.isInvariant(v):
		return 0
	case isExtension(n.Op(v)):
		return n.natural(n.Arg(v, 0))
	case n.Type(v).IsBool():
		return n.maskBits(v)
	}
	return n.Type(v).Bits()
}

// narrowed restates v between truncations of its operands and an extension of its result. Where its neighbours are
// narrowed too, those casts cancel.
func (n narrower) narrowed(v ir.Value) ir.Value {
	in, args, own := *n.At(v), slices.Clone(n.Args(v)), n.of(v)
	if slices.ContainsFunc(args, func(arg ir.Value) bool { return n.of(arg).inexact }) {
		// Flags such as nsw speak of high bits that are no longer the source's.
		own.inexact, in.Flags = true, in.Flags&^ir.Assumptions
	}
	t := n.Type(args[len(args)-1])
	if t.IsInt() && !own.kept {
		need, extension := n.needs(v)
		if lanes := n.laneFor(need, own.demanded, args); lanes < t.Bits() {
			for i, arg := range args {
				if n.Type(arg) == t {
					args[i] = n.Cast(ir.Trunc, ir.Int(lanes), arg)
				}
			}
			in.Flags = 0
			if in.Op == ir.ICmp {
				return n.Emit(in, args...)
			}
			in.Type, own.inexact = ir.Int(lanes), own.demanded < t.Bits()
			return n.Cast(extension, t, n.Emit(in, args...))
		}
	}
	// A number is clamped alike before and after its sign is extended.
	x := n.Resolve(args[0])
	clampsExtension := in.Op.IsOneOf(ir.TruncSSat, ir.TruncSUSat) && n.Op(x) == ir.SExt
	if clampsExtension && n.Type(n.Arg(x, 0)).Bits() > in.Type.Bits() {
		args[0] = n.Arg(x, 0)
	}
	return n.Emit(in, args...)
}

// laneFor returns the width to compute in. Truncating an operand pays only if it spares extending another.
func (n narrower) laneFor(need, demanded int, args []ir.Value) int {
	widest, second := 0, 0
	for _, arg := range args {
		own := n.natural(arg)
		if n.Type(arg).IsBool() || n.is(n.Resolve(arg), induction) { // these are as easy to have at any width
			own = min(own, demanded)
		}
		widest, second = max(widest, own), max(second, min(widest, own))
	}
	if isEnough := second >= demanded && demanded > 1; isEnough {
		widest = second
	}
	return ir.CeilPow2(max(need, widest, 8))
}
