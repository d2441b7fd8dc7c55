package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// A linear recurrence multiplies an integer by a factor and adds a term, as a polynomial hash does. Wrapping keeps
// that exact in any order. With an invariant factor, each lane runs the recurrence on every nth term:
//
//	for i := range x {             hs := {0, 0, 0, h}
//		h = 31*h + x[i]     =>     for each vector of x { hs = 31^4*hs + x[i:] }
//	}                              h = 31^3*hs[0] + 31^2*hs[1] + 31*hs[2] + hs[3]
//
// If the factor varies, or the steps are seen, it is a scan of pairs of a factor and a term.

// linearForm is factor*h + term, for a carried value h.
type linearForm struct{ factor, term ir.Value }

// linearWalk follows a carried value to its next one.
type linearWalk struct {
	usage
	*carried
	links []ir.Value
	forms map[ir.Value]linearForm
}

// findLinear takes a carried value if it is a linear recurrence.
func (u usage) findLinear(c *carried) {
	// A hash of a string with an end mark is mostly too short to repay the powers.
	t := u.Type(c.phi)
	if !t.IsInt() || t.Bits() < 8 || !ir.IsPow2(t.Bits()) || len(u.inners)+len(u.exits) > 0 {
		return
	}
	w := linearWalk{u, c, []ir.Value{c.phi}, map[ir.Value]linearForm{c.phi: {u.Int(t, 1), u.Zero(t)}}}
	form, isLinear := w.formOf(c.next)
	if !isLinear {
		return
	}
	c.op = ir.Add
	if u.isSeen(w.links) || !u.isInvariant(form.factor) {
		u.carryScan(c, form.term, form.factor)
		u.note("a scan of a linear recurrence")
		return
	}
	c.factor = form.factor
	u.carry(c, polynomial, form.term)
	u.note("a linear recurrence, in each lane by itself")
}

// formOf returns v as a linear form, if it is one.
func (w *linearWalk) formOf(v ir.Value) (form linearForm, ok bool) {
	if known, ok := w.forms[v]; ok {
		return known, true
	}
	if !w.dependsOn(v, w.carried) {
		return linearForm{w.Zero(w.Type(v)), v}, true
	}
	if w.is(v, computed) {
		form, ok = w.formOfOperation(v)
	}
	if ok {
		w.forms[v], w.links = form, append(w.links, v)
	}
	return form, ok
}

func (w *linearWalk) formOfOperation(v ir.Value) (linearForm, bool) {
	op, args := w.Op(v), w.Args(v)
	if !op.IsOneOf(ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Select) && !w.isDisjointOr(v) {
		return linearForm{}, false
	}
	left, right := args[len(args)-2], args[len(args)-1]
	x, ok := w.formOf(left)
	if !ok {
		return x, false
	}
	y, ok := w.formOf(right)
	if !ok {
		return y, false
	}
	switch isLeftFree, isRightFree := !w.dependsOn(left, w.carried), !w.dependsOn(right, w.carried); {
	case op == ir.Select:
		cond := w.Arg(v, 0)
		return linearForm{w.Select(cond, x.factor, y.factor), w.Select(cond, x.term, y.term)}, !w.dependsOn(cond, w.carried)
	case op == ir.Mul && isLeftFree:
		return linearForm{w.Apply(op, y.factor, left), w.Apply(op, y.term, left)}, true
	case op == ir.Mul || op == ir.Shl:
		return linearForm{w.Apply(op, x.factor, right), w.Apply(op, x.term, right)}, isRightFree
	case op == ir.Or:
		op = ir.Add
	}
	return linearForm{w.Apply(op, x.factor, y.factor), w.Apply(op, x.term, y.term)}, true
}

// isDisjointOr reports whether v is an Or that amounts to a sum.
func (p *plan) isDisjointOr(v ir.Value) bool {
	if p.Op(v) != ir.Or {
		return false
	}
	x, y := p.Args2(v)
	return p.At(v).Has(ir.Disjoint) || analysis.KnownBits(p.Func, x).Max()&analysis.KnownBits(p.Func, y).Max() == 0
}

// openPolynomial puts the value so far in the last lane, as if that had just run.
func (w *widener) openPolynomial(start ir.Value) ir.Value {
	return w.InsertAt(w.Zero(w.typeOf(w.Type(start))), start, w.shape.Lanes()-1)
}

// stepPolynomial returns the lanes of a recurrence after this part.
func (w *widener) stepPolynomial(c *carried, before, term ir.Value) ir.Value {
	power := w.outside(c.factor)
	for range ir.Log2(w.shape.Lanes()) {
		power = w.Apply(ir.Mul, power, power)
	}
	return w.ifActive(w.Apply(ir.Add, w.Apply(ir.Mul, before, w.splat(power)), w.vector(term)), before)
}

// closePolynomial adds up the lanes at iteration i, each times the factor to the power of the iterations since it ran.
func (w *widener) closePolynomial(c *carried, lanes, i ir.Value) ir.Value {
	t := w.Type(lanes)
	numbers, powers, square := w.Make(ir.StepVector, t), w.Int(t, 1), w.outside(c.factor)
	for bit := int64(1); bit < int64(t.Lanes()); bit *= 2 {
		hasBit := w.CmpInt(ir.NE, w.ApplyInt(ir.And, numbers, bit), 0)
		powers = w.Apply(ir.Mul, powers, w.Select(hasBit, w.splat(square), w.Int(t, 1)))
		square = w.Apply(ir.Mul, square, square)
	}
	last := w.splat(w.Resize(ir.ZExt, t.Elem(), w.lastLane(i)))
	ages := w.ApplyInt(ir.And, w.Apply(ir.Sub, last, numbers), int64(t.Lanes()-1))
	return w.Reduce(ir.Add, 0, w.Apply(ir.Mul, lanes, w.lookUp(powers, ages)))
}
