package vectorize

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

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
	if !slices.ContainsFunc(p.body, func(v ir.Value) bool { return p.Op(v) == ir.ZExt || p.Op(v) == ir.SExt || p.Op(v) == ir.Trunc }) {
		return
	}
	n := narrower{p, map[ir.Value]*width{}}
	for _, v := range p.body {
		if p.is(v, computed) {
			continue
		}
		for _, arg := range p.Args(v) {
			n.demand(arg, p.Type(arg).Bits())
		}
		if c := p.node(v).carried; p.is(v, outgoing) && c.kind == summed && p.Op(p.Arg(v, 0)) == ir.Mul {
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

// shareExtensions moves logic with an invariant behind an extension that the body makes of its operand anyway,
// as that of 255 - alpha.
func (p *plan) shareExtensions() {
	type extension struct {
		op ir.Op
		to ir.Type
		of ir.Value
	}
	made := map[extension]bool{}
	for _, v := range p.body {
		if op := p.Op(v); op == ir.ZExt || op == ir.SExt {
			made[extension{op, p.Type(v), p.Arg(v, 0)}] = true
		}
	}
	p.rewrite(func(v ir.Value) ir.Value {
		op, t := p.Op(v), p.Type(v)
		if op != ir.ZExt && op != ir.SExt {
			return ir.None
		}
		logic := p.Resolve(p.Arg(v, 0))
		if kind := p.Op(logic); kind != ir.And && kind != ir.Or && kind != ir.Xor || !p.is(logic, computed) {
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
			w.unsigned, w.signed = analysis.KnownBits(n.Func, v).ActiveBits(), t.Bits()+1-analysis.SignBits(n.Func, v)
		}
		n.widths[v] = w
	}
	return w
}

func (n narrower) demand(v ir.Value, low int) {
	w := n.of(v)
	w.demanded = max(w.demanded, min(low, n.Type(v).Bits()))
}

// wraps reports whether the low bits of an operation follow from those of its operands alone.
func wraps(op ir.Op) bool {
	return op == ir.Add || op == ir.Sub || op == ir.Mul || op == ir.And || op == ir.Or || op == ir.Xor || op == ir.Select
}

// demandOn returns how many low bits of its operand i the value v needs.
func (n narrower) demandOn(v ir.Value, i int) int {
	op, own, all := n.Op(v), n.of(v).demanded, n.Type(n.Arg(v, i)).Bits()
	if !n.Type(v).IsInt() || !n.is(v, computed) {
		return all
	}
	constant, ok := n.Uint(n.Arg(v, len(n.Args(v))-1))
	switch {
	case op == ir.And && ok:
		return min(own, bits.Len64(constant))
	case op == ir.Select && i == 0:
	case wraps(op) || op == ir.Trunc || op == ir.ZExt || op == ir.SExt || op == ir.Shl && i == 0:
		return own
	case op.IsShift() && ok && i == 0:
		return own + int(min(constant, 64))
	}
	return all
}

// needs returns the fewest bits that v can be computed in, and how the result then extends.
func (n narrower) needs(v ir.Value) (int, ir.Op) {
	in, args, own := *n.At(v), n.Args(v), n.of(v)
	x, y := n.of(args[0]), n.of(args[len(args)-1])
	unsigned, signed := max(x.unsigned, y.unsigned), max(x.signed, y.signed)
	count, constant := n.Uint(args[len(args)-1])
	switch op := in.Op; {
	case op.IsShift() && (!constant || count >= 64):
	case wraps(op) || op == ir.Shl:
		least := 1
		if op == ir.Shl {
			least += int(count)
		}
		if own.signed < min(own.demanded, own.unsigned) {
			return max(least, own.signed), ir.SExt
		}
		return max(least, min(own.demanded, own.unsigned)), ir.ZExt
	case op == ir.AShr && x.signed < own.demanded+int(count):
		return max(x.signed, int(count)+1), ir.SExt
	case op == ir.AShr:
		return own.demanded + int(count), ir.SExt
	case op == ir.LShr:
		return max(min(x.unsigned, own.demanded+int(count)), int(count)+1), ir.ZExt
	case op == ir.UDiv || op == ir.URem || op == ir.UMin || op == ir.UMax || op == ir.ICmp && !in.Pred().IsSigned() && (unsigned < signed || !in.Pred().IsEquality()):
		return unsigned, ir.ZExt
	case op == ir.SMin || op == ir.SMax || op == ir.ICmp:
		return signed, ir.SExt
	case op == ir.SDiv || op == ir.SRem || op == ir.Abs:
		return signed + 1, ir.SExt
	}
	return 64, ir.Invalid
}

// natural returns the width at which a value is at hand. An invariant is at any.
func (n narrower) natural(v ir.Value) int {
	switch v = n.Resolve(v); {
	case n.isInvariant(v):
		return 0
	case n.Op(v) == ir.ZExt || n.Op(v) == ir.SExt:
		return n.natural(n.Arg(v, 0))
	case n.Type(v).IsBool():
		return n.maskBits(v)
	}
	return n.Type(v).Bits()
}

func (n narrower) narrowed(v ir.Value) ir.Value {
	in, args, own := *n.At(v), slices.Clone(n.Args(v)), n.of(v)
	if slices.ContainsFunc(args, func(arg ir.Value) bool { return n.of(arg).inexact }) {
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
			if in.Flags = 0; in.Op == ir.ICmp {
				return n.Emit(in, args...)
			}
			in.Type, own.inexact = ir.Int(lanes), own.demanded < t.Bits()
			return n.Cast(extension, t, n.Emit(in, args...))
		}
	}
	if x := n.Resolve(args[0]); (in.Op == ir.TruncSSat || in.Op == ir.TruncSUSat) && n.Op(x) == ir.SExt && n.Type(n.Arg(x, 0)).Bits() > in.Type.Bits() {
		args[0] = n.Arg(x, 0)
	}
	return n.Emit(in, args...)
}

// laneFor returns the width to compute in. Truncating an operand pays only if it spares extending another.
func (n narrower) laneFor(need, demanded int, args []ir.Value) int {
	widest, second := 0, 0
	for _, arg := range args {
		own := n.natural(arg)
		if n.Type(arg).IsBool() {
			own = min(own, demanded)
		}
		widest, second = max(widest, own), max(second, min(widest, own))
	}
	if second > 0 && demanded <= second && demanded > 1 {
		widest = second
	}
	return ir.CeilPow2(max(need, widest, 8))
}
