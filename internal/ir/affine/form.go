package affine

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// maxSteps bounds the work of finding the polynomials of one nest.
const maxSteps = 20000

// form is a polynomial that has the low bits of a value, as long as some claims hold. The zero form is none.
type form struct {
	Poly
	claims []claim
	ok     bool
}

// claim says that a polynomial lies in [0, 2^bits) in every iteration.
type claim struct {
	Poly
	bits int
}

// derived returns a form that rests on the claims of some others.
func derived(p Poly, from ...form) form {
	result := form{Poly: p, ok: p.isAffine()}
	for _, x := range from {
		result.ok = result.ok && x.ok
		for _, c := range x.claims {
			result.claims = appendClaim(result.claims, c)
		}
	}
	if !result.ok {
		return form{}
	}
	return result
}

func appendClaim(claims []claim, c claim) []claim {
	if slices.ContainsFunc(claims, func(old claim) bool { return old.bits <= c.bits && old.Equal(c.Poly) }) {
		return claims
	}
	return append(claims, c)
}

// widestClaim leaves room for the difference of two numbers, and for what the counters add to one.
const widestClaim = 61

// fitting returns x with the claim that it is in the range of an integer type, so that it is that integer's extension.
func (x form) fitting(width int, signed bool) form {
	c := claim{x.Poly, min(width, widestClaim)}
	if signed {
		c.Poly = c.PlusInt(1 << (c.bits - 1))
	}
	return derived(x.Poly, x, form{claims: []claim{c}, ok: true})
}

// with replaces a counter or a placeholder, in the claims too.
func (x form) with(v Var, value form) form {
	replaced := form{Poly: x.With(v, value.Poly), ok: x.ok}
	for _, c := range x.claims {
		c.Poly = c.With(v, value.Poly)
		replaced.claims, replaced.ok = append(replaced.claims, c), replaced.ok && c.isAffine()
	}
	return derived(replaced.Poly, replaced, value)
}

func (x form) hasPlaceholder() bool {
	has := func(c claim) bool { return c.Counters()&placeholders != 0 }
	return has(claim{Poly: x.Poly}) || slices.ContainsFunc(x.claims, has)
}

// formAt returns the form of a value as code in some loop sees it: the loops inside that one have ended.
func (l *lifter) formAt(v ir.Value, user *analysis.Loop) form {
	v = l.resolve(v)
	x := l.formOf(v)
	if !l.root.Defines(l.f, v) {
		return x
	}
	for loop := l.loops.Of(l.f.At(v).Block); x.ok && !encloses(loop, user); loop = loop.Parent {
		counter := l.described[loop].Counter
		if l.RowsOf(x.Poly).Has(counter) {
			return form{}
		}
		if x.Counters().Has(counter) {
			trips := l.tripsOf(loop)
			x = derived(x.With(counter, trips.PlusInt(-1)), x, trips)
		}
	}
	return x
}

// encloses reports whether inner is outer or lies in it. Nil stands for the whole function.
func encloses(outer, inner *analysis.Loop) bool {
	return outer == nil || inner != nil && outer.Contains(inner.Header)
}

func (l *lifter) formOf(v ir.Value) form {
	if x, known := l.forms[v]; known {
		return x
	}
	t := l.f.Type(v)
	if t.IsVector() || !t.IsInt() && !t.IsPtr() || t.Bits() > 64 {
		return form{}
	}
	if l.steps++; l.steps > maxSteps {
		giveUp("its addresses are too intricate")
	}
	x := l.takeApart(v)
	if !x.ok && l.isInvariant(v) {
		x = l.symbolFor(symbol{value: v})
	}
	// While a phi is being solved, what follows from it is not final.
	if l.solving == 0 || x.ok && !x.hasPlaceholder() {
		l.forms[v] = x
	}
	return x
}

// symbolFor returns the form of a symbol, which it adds unless there is an equal one.
func (l *lifter) symbolFor(s symbol) form {
	i := slices.IndexFunc(l.symbols, func(old symbol) bool {
		if s.from != nil {
			return old.loaded == s.loaded && old.from.Equal(s.from)
		}
		return s.value != ir.None && old.value == s.value
	})
	if i < 0 {
		if len(l.symbols) == maxSymbols {
			giveUp("its addresses are too intricate")
		}
		i, l.symbols = len(l.symbols), append(l.symbols, s)
	}
	return derived(Of(firstSymbol + Var(i)))
}

// takeApart builds the form of a value from those of its operands.
func (l *lifter) takeApart(v ir.Value) form {
	f, in := l.f, *l.f.At(v)
	isInside := l.root.Defines(f, v)
	operand := func(i int) form { return l.formAt(f.Arg(v, i), l.loops.Of(in.Block)) }
	switch in.Op {
	case ir.Const:
		if in.Type.IsInt() {
			return derived(Constant(ir.SignExtend(in.Aux, in.Type.Bits())))
		}
	case ir.Phi:
		if isInside && l.loops.IsHeader(in.Block) {
			return l.induction(v)
		}
	case ir.Load:
		if l.certain[v] {
			return l.loadedSymbol(v, operand(0))
		}
	case ir.Trunc, ir.Freeze:
		return operand(0)
	case ir.SExt, ir.ZExt:
		// Sizes of 32 bits are hardly ever negative, so both extensions of one may be the same symbol.
		if from := f.Type(f.Arg(v, 0)).Bits(); from >= 32 || !l.isInvariant(v) {
			return l.extended(operand(0), from, in.Op == ir.SExt)
		}
	case ir.Add, ir.Sub, ir.Mul, ir.PtrAdd, ir.Or, ir.Xor:
		return arithmetic(&in, operand(0), operand(1))
	case ir.Shl, ir.And, ir.AShr, ir.LShr:
		if n, isConstant := f.Uint(f.Arg(v, 1)); isConstant {
			return bitwise(&in, operand(0), n)
		}
	}
	return form{}
}

func (l *lifter) extended(x form, from int, signed bool) form {
	if signed && len(x.Poly) == 1 && x.degree() == 1 && x.Poly[0].Scale == 1 && x.Counters() == 0 {
		s := l.symbols[x.Poly[0].factors[0]-firstSymbol]
		if s.value != ir.None && l.f.Type(s.value).Bits() <= from { // a symbol is its own signed extension
			return x
		}
	}
	return x.fitting(from, signed)
}

func arithmetic(in *ir.Inst, x, y form) form {
	switch {
	case in.Op == ir.Add || in.Op == ir.Or && in.Has(ir.Disjoint):
		return derived(x.Plus(y.Poly), x, y)
	case in.Op == ir.Sub:
		return derived(x.Minus(y.Poly), x, y)
	case in.Op == ir.Mul:
		return derived(x.Times(y.Poly), x, y)
	case in.Op == ir.PtrAdd:
		return derived(x.Plus(y.Scaled(int64(in.Aux))), x, y)
	case in.Op == ir.Xor && y.Is(-1):
		return derived(y.Minus(x.Poly), x, y)
	}
	return form{}
}

// bitwise sees through a shift to the left, and through the masks and shifts that extend a truncated index.
func bitwise(in *ir.Inst, x form, n uint64) form {
	const narrowestIndex = 31
	width := in.Type.Bits()
	switch {
	case in.Op == ir.And:
		if ir.IsPow2(n+1) && bits.Len64(n) >= narrowestIndex {
			return x.fitting(bits.Len64(n), false)
		}
	case n >= uint64(width):
	case in.Op == ir.Shl:
		return derived(x.Scaled(1<<n), x)
	case width-int(n) >= narrowestIndex:
		if quotient, isExact := x.DividedBy(1 << n); isExact {
			return derived(quotient, x).fitting(width-int(n), in.Op == ir.AShr)
		}
	}
	return form{}
}

// loadedSymbol makes a symbol of a load from one place, or from a table that one loop steps through.
func (l *lifter) loadedSymbol(load ir.Value, address form) form {
	rows := address.Counters()
	isUsable := rows == 0 && l.early[load] || rows.Len() == 1
	if !address.ok || !isUsable || address.hasPlaceholder() || l.RowsOf(address.Poly) != 0 {
		return form{}
	}
	return l.symbolFor(symbol{value: load, rows: rows, from: address.Poly, loaded: l.f.Type(load)})
}

// induction solves a phi to which each iteration adds the same amount. It evaluates the next value with a
// placeholder for the phi, so the amount may be what the inner loops add in all.
//
//	x = phi(start, x + step)     =>     start + step*t
func (l *lifter) induction(phi ir.Value) form {
	f, loop := l.f, l.loops.Of(l.f.At(phi).Block)
	placeholder := firstPlaceholder + Var(l.solving)
	if placeholder == firstSymbol {
		return form{}
	}
	l.forms[phi] = derived(Of(placeholder))
	l.solving++
	next := l.formAt(f.Incoming(phi, loop.Latch), loop)
	l.solving--
	delete(l.forms, phi)
	step := next.Minus(Of(placeholder))
	if !next.ok || l.VariesOf(step) != 0 {
		return form{}
	}
	start := l.formAt(f.Incoming(phi, loop.Entering), loop.Parent)
	x := derived(start.Plus(step.Times(Of(l.described[loop].Counter))), start)
	return derived(x.Poly, x, next.with(placeholder, x))
}
