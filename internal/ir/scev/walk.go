package scev

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// lift returns the lift of v, whose exactness refers to the signed or the unsigned extension.
func (a *Analysis) lift(v ir.Value, signed bool, depth int) lift {
	v = a.f.Resolve(v)
	width := a.f.Type(v).ElemBits()
	signed = signed || width == 64
	slot := int32(2 * v)
	if signed {
		slot++
	}
	if missing := 2*len(a.f.Insts) - len(a.slots); missing > 0 {
		a.slots = append(a.slots, make([]int32, missing)...)
	}
	// Entries of earlier loops are never cleared. One counts only if the lift that it names points back at it.
	if i := int(a.slots[slot]); i < len(a.lifts) && a.lifts[i].slot == slot {
		return a.lifts[i]
	}
	var l lift
	if depth < maxDepth {
		l = a.walk(v, signed, depth+1)
	}
	if !l.IsValid() || len(l.Terms) > maxTerms {
		l = a.opaque(v, signed)
	}
	l.exact, l.slot = l.exact || width == 64, slot
	a.slots[slot] = int32(len(a.lifts))
	a.lifts = append(a.lifts, l)
	return l
}

// opaque returns v as a single factor.
func (a *Analysis) opaque(v ir.Value, signed bool) lift {
	factor := Factor{v, signed && a.f.Type(v).ElemBits() < 64}
	return lift{Expr: a.single(ir.I64, Term{Factors: [2]Factor{factor}, Scale: 1}), exact: true}
}

// operand is lift, but prefers an exact factor to an inexact sum that is no recurrence anyway.
func (a *Analysis) operand(v ir.Value, signed bool, depth int) lift {
	l := a.lift(v, signed, depth)
	if !l.exact && !a.loop.Defines(a.f, v) && a.f.Op(v) != ir.Const {
		return a.opaque(v, signed)
	}
	return l
}

// extended returns the exact expression of v's extension.
func (a *Analysis) extended(v ir.Value, signed bool, depth int) Expr {
	l := a.operand(v, signed, depth)
	if l.exact || a.fits(l.Expr, a.f.Type(v).ElemBits(), signed) {
		return l.Expr
	}
	return a.opaque(v, signed).Expr
}

func noWrap(signed bool) ir.Flags {
	if signed {
		return ir.NSW
	}
	return ir.NUW
}

// walk builds the lift of v from those of its operands. It returns no expression for what it cannot see through.
func (a *Analysis) walk(v ir.Value, signed bool, depth int) lift {
	for _, guess := range a.Guesses {
		if guess.Value == v {
			return lift{Expr: Constant(ir.I64, guess.N), exact: true}
		}
	}
	f, in := a.f, *a.f.At(v)
	switch in.Op {
	case ir.Const:
		if signed {
			return lift{Expr: Constant(ir.I64, wrap(in.Type, int64(in.Aux))), exact: true}
		}
		return lift{Expr: Constant(ir.I64, int64(in.Aux)), exact: true}
	case ir.Phi:
		return a.induction(v, signed, depth)
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.Or, ir.Xor, ir.PtrAdd:
		return a.arithmetic(v, signed, depth)
	case ir.SExt:
		return lift{Expr: a.extended(f.Arg(v, 0), true, depth), exact: signed}
	case ir.ZExt:
		x := f.Arg(v, 0)
		asSigned := in.Has(ir.NonNeg) && a.operand(x, true, depth).exact
		return lift{Expr: a.extended(x, asSigned, depth), exact: true}
	case ir.Trunc, ir.PtrToInt, ir.IntToPtr:
		if from := f.Type(f.Arg(v, 0)); Handles(from) && from.ElemBits() >= in.Type.ElemBits() {
			l := a.lift(f.Arg(v, 0), signed, depth)
			l.exact = l.exact && in.Has(noWrap(signed))
			return l
		}
	case ir.And, ir.AShr, ir.LShr:
		if in.Type == ir.I64 && a.loop.Defines(f, v) {
			return a.extendedInPlace(v, depth)
		}
	}
	return lift{}
}

func (a *Analysis) arithmetic(v ir.Value, signed bool, depth int) lift {
	f, in := a.f, *a.f.At(v)
	p, q := f.Args2(v)
	count, constant := f.Uint(q)
	// Bit operations count where they are arithmetic: x|y is x+y if no bit is in both, and ^x is -1-x.
	switch {
	case in.Op == ir.Or && !in.Has(ir.Disjoint):
		return lift{}
	case in.Op == ir.Xor && !f.IsOnes(q):
		return lift{}
	case in.Op == ir.Shl && (!constant || count >= uint64(in.Type.ElemBits())):
		return lift{}
	}
	neverCarries := in.Op == ir.Or || in.Op == ir.Xor
	exact := neverCarries || in.Has(noWrap(signed)) && in.Op != ir.PtrAdd
	x, y := a.lift(p, signed, depth), a.lift(q, signed, depth)
	if exact {
		x, y = a.operand(p, signed, depth), a.operand(q, signed, depth)
	}
	l := lift{exact: exact && x.exact && y.exact}
	switch in.Op {
	case ir.Add, ir.Or:
		l.Expr = a.Sum(x.Expr, y.Expr, 1)
	case ir.Sub:
		l.Expr = a.Sum(x.Expr, y.Expr, -1)
	case ir.Xor:
		l.Expr = a.Sum(y.Expr, x.Expr, -1)
	case ir.Shl:
		l.Expr = a.Times(x.Expr, 1<<count)
	case ir.PtrAdd:
		l.Expr = a.Sum(x.Expr, y.Expr, int64(in.Aux))
	case ir.Mul:
		// A product that stands before the loop is cheaper to use than to multiply out.
		if len(y.Terms) == 0 || a.loop.Defines(f, v) {
			l.Expr = a.product(x.Expr, y.Expr)
		}
	}
	return l
}

// extendedInPlace sees through the forms that LLVM gives to the extension of a truncated counter:
// a mask of low bits, or a right shift that drops only zeros.
func (a *Analysis) extendedInPlace(v ir.Value, depth int) lift {
	f, op := a.f, a.f.Op(v)
	n, constant := f.Uint(f.Arg(v, 1))
	isLowMask, isSmallShift := op == ir.And && ir.IsPow2(n+1), op != ir.And && n <= 32
	if !constant || !isLowMask && !isSmallShift {
		return lift{}
	}
	e, width := a.lift(f.Arg(v, 0), true, depth).Expr, bits.Len64(n)
	if op != ir.And {
		if !e.isMultipleOf(1 << n) {
			return lift{}
		}
		start := len(a.terms)
		for _, term := range e.Terms {
			term.Scale >>= n
			a.terms = append(a.terms, term)
		}
		e, width = a.finish(e.Type, e.Const>>n, start), 64-int(n)
	}
	if width == 0 || width == 64 || !a.fits(e, width, op == ir.AShr) {
		return lift{}
	}
	return lift{Expr: e}
}

// fits reports whether a recurrence stays in the range of a narrower integer, by proof or by assumption.
func (a *Analysis) fits(e Expr, width int, signed bool) bool {
	start, step, _ := a.Affine(e)
	n, ok := step.Int()
	if !ok || n == 0 || n != int64(int32(n)) {
		return false
	}
	if first, ok := start.Int(); ok {
		if signed {
			first += 1 << (width - 1)
		}
		room := uint64(first) // between the start and the end of the range that the recurrence moves toward
		if room > ir.LowBits(width) {
			return false
		}
		if n > 0 {
			room = ir.LowBits(width) - room
		}
		if a.MaxBackedges() <= room/uint64(max(n, -n)) {
			return true
		}
	}
	if a.Assume && width >= 32 {
		a.Assumptions = append(a.Assumptions, Assumption{start, n, width, signed})
		return true
	}
	return false
}

// induction returns the expression of a header phi to which each iteration adds invariants.
//
//	x = phi(start, x + step)     =>     start + step*i
func (a *Analysis) induction(phi ir.Value, signed bool, depth int) lift {
	f := a.f
	header := f.At(phi).Block
	if !a.loop.Contains(header) {
		return lift{}
	}
	if len(f.Args(phi)) == 1 {
		return a.lift(f.Arg(phi, 0), signed, depth)
	}
	loop := a.loops.Of(header)
	if loop.Header != header || len(f.Args(phi)) != 2 || loop.Latch == ir.NoBlock {
		return lift{}
	}
	back := 0
	if f.Pred(header, 1) == loop.Latch {
		back = 1
	}
	if next := f.Resolve(f.Arg(phi, back)); f.Op(next) == ir.Phi && f.At(next).Block == header && next != phi {
		return a.trailing(f.Arg(phi, 1-back), next, signed, depth)
	}
	step := a.step(phi, f.Arg(phi, back), loop, signed, depth)
	if !step.IsValid() {
		return lift{}
	}
	moved := a.product(step.Expr, a.single(ir.I64, Term{Loop: header, Scale: 1}))
	if !moved.IsValid() {
		return lift{}
	}
	start := a.lift(f.Arg(phi, 1-back), signed, depth)
	if step.exact {
		start = a.operand(f.Arg(phi, 1-back), signed, depth)
	}
	return lift{Expr: a.Sum(start.Expr, moved, 1), exact: start.exact && step.exact}
}

// trailing returns the expression of a phi that is one iteration behind a counter. LLVM writes i+4 <= n so.
//
//	ahead = phi(4, ahead + 4)
//	x = phi(0, ahead)             =>     0 + 4*i
func (a *Analysis) trailing(first, ahead ir.Value, signed bool, depth int) lift {
	leader, start := a.lift(ahead, signed, depth), a.operand(first, signed, depth)
	leaderStart, step := a.Split(leader.Expr, a.f.At(ahead).Block)
	n, constant := step.Int()
	if !constant || n == 0 || !leaderStart.Equal(start.Plus(n)) {
		return lift{}
	}
	return lift{Expr: leader.Plus(-n), exact: leader.exact && start.exact}
}

// step follows the additions that lead from phi to next, and returns their sum.
func (a *Analysis) step(phi, next ir.Value, loop *analysis.Loop, signed bool, depth int) lift {
	f, sum := a.f, lift{Expr: Constant(ir.I64, 0), exact: true}
	for range maxDepth {
		next = f.Resolve(next)
		if next == phi {
			return sum
		}
		in, scale := *f.At(next), int64(1)
		switch {
		case in.Op == ir.Sub:
			scale = -1
		case in.Op == ir.PtrAdd:
			scale, in.Flags = int64(in.Aux), 0
		case in.Op != ir.Add:
			return lift{}
		}
		x, y := f.Resolve(f.Arg(next, 0)), f.Resolve(f.Arg(next, 1))
		if in.Op == ir.Add && loop.Defines(f, y) {
			x, y = y, x
		}
		if loop.Defines(f, y) {
			return lift{}
		}
		// Where the sum may wrap, a small negative step is the likelier reading of its bits.
		safe := in.Has(noWrap(signed))
		addend := a.lift(y, true, depth)
		if safe {
			addend = a.operand(y, signed, depth)
		}
		sum.Expr = a.Sum(sum.Expr, addend.Expr, scale)
		sum.exact = sum.exact && safe && addend.exact
		next = x
	}
	return lift{}
}
