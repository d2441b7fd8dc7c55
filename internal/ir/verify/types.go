package verify

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// types checks the types of the current instruction.
func (c *Verifier) types() {
	var ok bool
	switch op := c.in.Op; {
	case op.IsIntArithmetic():
		ok = c.in.Type.IsInt() && c.allAre(c.in.Type) && (op != ir.BSwap || c.in.Type.ElemBits()%16 == 0)
	case op.Family() == ir.Choices:
		ok = c.choice()
	case op.IsFloatArithmetic() && op != ir.Math:
		ok = c.in.Type.IsFloat() && c.allAre(c.in.Type)
	case op == ir.Math:
		ok = c.math()
	case op.IsCast():
		if !c.cast(c.arg(0), c.in.Type) {
			c.fail("%s cannot convert %s to %s", op, c.name(c.arg(0)), c.name(c.in.Type))
		}
		return
	case op.Family() == ir.OtherValues:
		ok = c.other()
	case op.IsCrossLane():
		ok = c.acrossLanes()
	case op.IsAccess():
		ok = isPointer(c.arg(0)) && c.access()
	case op.Family() == ir.Effects:
		ok = c.effect()
	case op.IsTerminator():
		ok = c.terminator()
	}
	if !ok {
		c.mistyped()
	}
}

func (c *Verifier) name(t ir.Type) string {
	if c.f.Module == nil {
		return t.String()
	}
	return c.f.Module.String(t)
}

func (c *Verifier) mistyped() {
	const mostShown = 8
	var names []string
	for i := range min(len(c.args), mostShown) {
		names = append(names, c.name(c.arg(i)))
	}
	if c.in.Type == ir.Void {
		c.fail("%s cannot take (%s)", c.in.Op, strings.Join(names, ", "))
	}
	c.fail("%s cannot take (%s) and give %s", c.in.Op, strings.Join(names, ", "), c.name(c.in.Type))
}

func (c *Verifier) arg(i int) ir.Type { return c.f.Insts[c.args[i]].Type }

func (c *Verifier) allAre(t ir.Type) bool {
	for i := range c.args {
		if c.arg(i) != t {
			return false
		}
	}
	return true
}

func isPointer(t ir.Type) bool { return t.IsPtr() && !t.IsVector() }

func isInteger(t ir.Type) bool { return t.IsInt() && !t.IsVector() }

func hasLanes(t ir.Type) bool { return t.IsInt() || t.IsPtr() || t.IsFloat() }

func sameShape(a, b ir.Type) bool { return hasLanes(a) && hasLanes(b) && a.AsBool() == b.AsBool() }

func (c *Verifier) choice() bool {
	t, x := c.in.Type, c.arg(0)
	switch c.in.Op {
	case ir.ICmp:
		return (x.IsInt() || x.IsPtr()) && c.allAre(x) && t == x.AsBool() && !c.in.Pred().IsFloat()
	case ir.FCmp:
		return x.IsFloat() && c.allAre(x) && t == x.AsBool() && c.in.Pred().IsFloat()
	case ir.SCmp, ir.UCmp:
		return x.IsInt() && c.allAre(x) && t.IsInt() && sameShape(t, x) && t.ElemBits() > 1
	case ir.IsFPClass:
		return x.IsFloat() && t == x.AsBool()
	case ir.Select:
		return c.arg(1) == t && c.arg(2) == t && (x == ir.I1 || t.IsVector() && x == t.AsBool())
	case ir.Freeze:
		return x == t
	}
	return x.IsInt() && c.allAre(x) && t == x.AsBool()
}

func (c *Verifier) math() bool {
	fn, t := ir.MathFunc(c.in.Sub), c.in.Type
	if fn >= ir.NumMathFuncs || len(c.args) != fn.Arity() || !c.arg(0).IsFloat() {
		return false
	}
	switch fn {
	case ir.FrexpExponent, ir.LRint, ir.LRound:
		return t.IsInt() && sameShape(t, c.arg(0))
	case ir.PowI, ir.Ldexp:
		return c.arg(0) == t && c.arg(1).IsInt() && sameShape(t, c.arg(1))
	}
	return c.allAre(t)
}

func (c *Verifier) cast(from, to ir.Type) bool {
	if c.in.Op == ir.Bitcast {
		return hasLanes(from) && hasLanes(to) && from.Bits() == to.Bits() && from.IsScalable() == to.IsScalable() &&
			from.IsPtr() == to.IsPtr()
	}
	if !sameShape(from, to) {
		return false
	}
	narrows, widens := to.ElemBits() < from.ElemBits(), to.ElemBits() > from.ElemBits()
	switch c.in.Op {
	case ir.ZExt, ir.SExt:
		return from.IsInt() && to.IsInt() && widens
	case ir.FPTrunc:
		return from.IsFloat() && to.IsFloat() && narrows
	case ir.FPExt:
		return from.IsFloat() && to.IsFloat() && widens
	case ir.FPToUI, ir.FPToSI, ir.FPToUISat, ir.FPToSISat:
		return from.IsFloat() && to.IsInt()
	case ir.UIToFP, ir.SIToFP:
		return from.IsInt() && to.IsFloat()
	case ir.PtrToInt:
		return from.IsPtr() && to.IsInt()
	case ir.IntToPtr:
		return from.IsInt() && to.IsPtr()
	case ir.AddrSpaceCast:
		return from.IsPtr() && to.IsPtr() && from.AddrSpace() != to.AddrSpace()
	}
	return from.IsInt() && to.IsInt() && narrows
}

func (c *Verifier) other() bool {
	t := c.in.Type
	switch c.in.Op {
	case ir.PtrAdd:
		return t.IsPtr() && c.arg(0) == t && c.arg(1) == t.AsInt()
	case ir.Copy:
		return t == ir.Void || c.arg(0) == t
	case ir.Phi:
		return t != ir.Void && c.allAre(t)
	case ir.ExtractValue:
		return c.member(c.arg(0)) == t
	case ir.InsertValue:
		return c.arg(0) == t && c.member(t) == c.arg(1)
	case ir.ThreadLocal:
		g := c.f.GlobalOf(c.args[0])
		return g != nil && g.TLS != ir.NotThreadLocal && c.arg(0) == t
	case ir.TypeID:
		return t == ir.I32 && isPointer(c.arg(0)) && c.f.Op(c.args[0]).IsConst()
	}
	return isPointer(t)
}

// member returns the type of the member of t that Aux names, or Tuple, which no value has.
func (c *Verifier) member(t ir.Type) ir.Type {
	if !t.IsAggregate() || c.in.Aux >= c.f.Module.Aggregate(t).Len {
		return ir.Tuple
	}
	member, _ := c.f.Module.Aggregate(t).Member(c.in.Aux)
	return member
}
