package scev

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Factor is a value that the analysis does not look into, at the width of the expression that holds it.
type Factor struct {
	Value  ir.Value // None stands for 1
	Signed bool     // a narrower value is sign-extended, not zero-extended
}

// Term is Scale times its factors times the number of back edges that a loop has taken.
type Term struct {
	Loop    ir.Block  // that loop's header, or NoLoop
	Factors [2]Factor // in falling order, so an absent one comes last
	Scale   int64
}

// NoLoop is the Loop of a term that counts no iterations. The entry block heads no loop.
const NoLoop = ir.Entry

// Expr is a constant plus a sum of terms, modulo the width of its type. The zero Expr is no expression.
// It is good until its Analysis enters another loop.
type Expr struct {
	Type  ir.Type // an integer of at most 64 bits; an address is a sum in which one factor is a pointer
	Const int64
	Terms []Term // sorted, distinct and never scaled by zero
}

// Constant returns the expression n.
func Constant(t ir.Type, n int64) Expr { return Expr{Type: t, Const: wrap(t, n)} }

// IsValid reports whether e is an expression.
func (e Expr) IsValid() bool { return e.Type != ir.Void }

// Int returns the value of a constant expression.
func (e Expr) Int() (n int64, ok bool) { return e.Const, e.IsValid() && len(e.Terms) == 0 }

// Equal reports whether two expressions are the same.
func (e Expr) Equal(o Expr) bool { return e.Const == o.Const && e.SameTerms(o) }

// SameTerms reports whether two expressions differ by a constant.
func (e Expr) SameTerms(o Expr) bool { return e.Type == o.Type && slices.Equal(e.Terms, o.Terms) }

// Plus returns e + n.
func (e Expr) Plus(n int64) Expr {
	e.Const = wrap(e.Type, e.Const+n)
	return e
}

// isMultipleOf reports whether e is sure to be a multiple of the power of two n.
func (e Expr) isMultipleOf(n int64) bool {
	bits := e.Const
	for _, t := range e.Terms {
		bits |= t.Scale
	}
	return bits&(n-1) == 0
}

func wrap(t ir.Type, n int64) int64 { return ir.SignExtend(uint64(n), t.ElemBits()) }

func (x Factor) key() uint64 {
	if x.Signed {
		return uint64(x.Value)<<1 | 1
	}
	return uint64(x.Value) << 1
}

func compareTerms(x, y Term) int {
	return cmp.Or(cmp.Compare(x.Loop, y.Loop), cmp.Compare(x.Factors[0].key(), y.Factors[0].key()),
		cmp.Compare(x.Factors[1].key(), y.Factors[1].key()))
}

// finish makes an expression of the terms that were appended to the arena since start.
func (a *Analysis) finish(t ir.Type, n int64, start int) Expr {
	terms := a.terms[start:]
	slices.SortFunc(terms, compareTerms)
	kept := terms[:0]
	for _, term := range terms {
		if last := len(kept) - 1; last >= 0 && compareTerms(kept[last], term) == 0 {
			term.Scale += kept[last].Scale
			kept = kept[:last]
		}
		term.Scale = wrap(t, term.Scale)
		if term.Scale != 0 {
			kept = append(kept, term)
		}
	}
	a.terms = a.terms[:start+len(kept)]
	return Expr{t, wrap(t, n), slices.Clip(kept)}
}

// single returns the expression of one term.
func (a *Analysis) single(t ir.Type, term Term) Expr {
	a.terms = append(a.terms, term)
	return a.finish(t, 0, len(a.terms)-1)
}

// Sum returns x + scale*y.
func (a *Analysis) Sum(x, y Expr, scale int64) Expr {
	if len(y.Terms) == 0 {
		return x.Plus(scale * y.Const)
	}
	start := len(a.terms)
	a.terms = append(a.terms, x.Terms...)
	for _, term := range y.Terms {
		term.Scale *= scale
		a.terms = append(a.terms, term)
	}
	return a.finish(x.Type, x.Const+scale*y.Const, start)
}

// Times returns scale*x.
func (a *Analysis) Times(x Expr, scale int64) Expr { return a.Sum(Constant(x.Type, 0), x, scale) }

// Filter returns the sum of the terms that keep accepts, without the constant.
func (a *Analysis) Filter(e Expr, keep func(Term) bool) Expr {
	start := len(a.terms)
	for _, term := range e.Terms {
		if keep(term) {
			a.terms = append(a.terms, term)
		}
	}
	return a.finish(e.Type, 0, start)
}

// Split returns the start and step for which e is start + step*i, where i counts the back edges to header.
func (a *Analysis) Split(e Expr, header ir.Block) (start, step Expr) {
	start = a.Filter(e, func(t Term) bool { return t.Loop != header }).Plus(e.Const)
	first, n := len(a.terms), int64(0)
	for _, term := range e.Terms {
		switch {
		case term.Loop != header:
		case term.Factors[0].Value == ir.None:
			n = term.Scale
		default:
			term.Loop = NoLoop
			a.terms = append(a.terms, term)
		}
	}
	return start, a.finish(e.Type, n, first)
}

// product returns x*y, or no expression if a term cannot hold it.
func (a *Analysis) product(x, y Expr) Expr {
	start := len(a.terms)
	for _, p := range x.Terms {
		for _, q := range y.Terms {
			term, ok := multiplyTerms(p, q)
			if !ok {
				a.terms = a.terms[:start]
				return Expr{}
			}
			a.terms = append(a.terms, term)
		}
	}
	// Each of the two sums adds the product of the constants, so it starts out subtracted once.
	both := a.finish(x.Type, -x.Const*y.Const, start)
	return a.Sum(a.Sum(both, x, y.Const), y, x.Const)
}

// multiplyTerms reports false for more than two factors, or for the product of two counts of iterations.
func multiplyTerms(p, q Term) (Term, bool) {
	if p.Factors[0].key() < q.Factors[0].key() {
		p, q = q, p
	}
	if q.Factors[0].Value != ir.None {
		if p.Factors[1].Value != ir.None || q.Factors[1].Value != ir.None {
			return Term{}, false
		}
		p.Factors[1] = q.Factors[0]
	}
	return Term{max(p.Loop, q.Loop), p.Factors, p.Scale * q.Scale}, p.Loop == NoLoop || q.Loop == NoLoop
}

// truncate returns e modulo a narrower type.
func (a *Analysis) truncate(e Expr, t ir.Type) Expr {
	if e.Type == t {
		return e
	}
	start := len(a.terms)
	for _, term := range e.Terms {
		for i, factor := range term.Factors {
			term.Factors[i].Signed = factor.Signed && a.f.Type(factor.Value).ElemBits() < t.ElemBits()
		}
		a.terms = append(a.terms, term)
	}
	return a.finish(t, e.Const, start)
}
