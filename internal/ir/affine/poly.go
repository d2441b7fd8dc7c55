package affine

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// Var is a variable of a polynomial: a loop's counter or a symbol. 0 is none.
type Var uint8

// MaxLoops is the most loops that a nest may have.
const MaxLoops = 16

// The ranges of variables. A placeholder stands for a phi while its step is being worked out.
const (
	firstCounter     Var = 1
	firstPlaceholder     = firstCounter + MaxLoops
	firstSymbol      Var = 32
	maxSymbols           = 200
)

// IsSymbol reports whether v is no counter.
func (v Var) IsSymbol() bool { return v >= firstSymbol }

// Set is a set of counters.
type Set uint32

const placeholders = ^Set(1<<firstPlaceholder - 1)

// Set returns the set of one counter.
func (v Var) Set() Set { return 1 << v }

// Has reports whether a counter is in the set.
func (s Set) Has(v Var) bool { return s&v.Set() != 0 }

// Len returns the number of counters.
func (s Set) Len() int { return bits.OnesCount32(uint32(s)) }

// Last returns the counter of a set that is not empty whose loop starts last. No other's loop is inside that one.
func (s Set) Last() Var { return Var(bits.Len32(uint32(s)) - 1) }

// maxDegree bounds the factors in a term of an address or a count, so that a product of two such fits in a Term.
const maxDegree = 4

// Term is a number times some variables.
type Term struct {
	Scale   int64
	factors [2 * maxDegree]Var // in falling order
}

// Factors returns the variables.
func (t *Term) Factors() []Var {
	if n := slices.Index(t.factors[:], 0); n >= 0 {
		return t.factors[:n]
	}
	return t.factors[:]
}

func compareTerms(x, y Term) int {
	return cmp.Or(cmp.Compare(len(x.Factors()), len(y.Factors())), slices.Compare(x.factors[:], y.factors[:]))
}

// Poly is a sum of terms, modulo 2^64. They are distinct, and ordered by rising degree. A Poly is never changed.
type Poly []Term

// Constant returns the polynomial n.
func Constant(n int64) Poly { return Poly{{Scale: n}}.normal() }

// Of returns the polynomial of one variable, or zero for none.
func Of(v Var) Poly {
	if v == 0 {
		return nil
	}
	return Poly{{Scale: 1, factors: [2 * maxDegree]Var{v}}}
}

// normal orders and merges the terms in place.
func (p Poly) normal() Poly {
	slices.SortFunc(p, compareTerms)
	kept := p[:0]
	for _, t := range p {
		if last := len(kept) - 1; last >= 0 && kept[last].factors == t.factors {
			t.Scale += kept[last].Scale
			kept = kept[:last]
		}
		if t.Scale != 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

// Plus returns p + q.
func (p Poly) Plus(q Poly) Poly { return slices.Concat(p, q).normal() }

// PlusInt returns p + n.
func (p Poly) PlusInt(n int64) Poly { return p.Plus(Poly{{Scale: n}}) }

// Minus returns p - q.
func (p Poly) Minus(q Poly) Poly { return p.Plus(q.Scaled(-1)) }

// Scaled returns n*p.
func (p Poly) Scaled(n int64) Poly { return p.Times(Poly{{Scale: n}}) }

// Times returns p*q.
func (p Poly) Times(q Poly) Poly {
	product := make(Poly, 0, len(p)*len(q))
	for _, x := range p {
		for _, y := range q {
			t, n := x, len(x.Factors())
			t.Scale *= y.Scale
			for i, v := range y.Factors() {
				t.factors[n+i] = v
			}
			slices.SortFunc(t.Factors(), func(a, b Var) int { return cmp.Compare(b, a) })
			product = append(product, t)
		}
	}
	return product.normal()
}

// DividedBy returns p/n, if n divides each term.
func (p Poly) DividedBy(n int64) (Poly, bool) {
	quotient := slices.Clone(p)
	for i := range quotient {
		if quotient[i].Scale%n != 0 {
			return nil, false
		}
		quotient[i].Scale /= n
	}
	return quotient, true
}

// Equal reports whether two polynomials are the same.
func (p Poly) Equal(q Poly) bool { return slices.Equal(p, q) }

// Int returns the value of a constant polynomial.
func (p Poly) Int() (n int64, isConstant bool) { return p.ConstantTerm(), p.degree() == 0 }

// Is reports whether p is the constant n.
func (p Poly) Is(n int64) bool { return p.degree() == 0 && p.ConstantTerm() == n }

// ConstantTerm returns the term that has no variable.
func (p Poly) ConstantTerm() int64 {
	if len(p) == 0 || p[0].factors[0] != 0 {
		return 0
	}
	return p[0].Scale
}

func (p Poly) degree() int {
	if len(p) == 0 {
		return 0
	}
	return len(p[len(p)-1].Factors())
}

// looksNegative guesses the sign of p from its highest term, since most symbols are sizes.
func (p Poly) looksNegative() bool { return len(p) > 0 && p[len(p)-1].Scale < 0 }

// Vars yields each variable, as often as it occurs.
func (p Poly) Vars() iter.Seq[Var] {
	return func(yield func(Var) bool) {
		for i := range p {
			for _, v := range p[i].Factors() {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Counters returns those that are variables of p.
func (p Poly) Counters() (s Set) {
	for v := range p.Vars() {
		if !v.IsSymbol() {
			s |= v.Set()
		}
	}
	return s
}

// Split returns the polynomials for which p is stride*v + rest.
func (p Poly) Split(v Var) (stride, rest Poly) {
	for _, t := range p {
		at := slices.Index(t.Factors(), v)
		if at < 0 {
			rest = append(rest, t)
			continue
		}
		_ = slices.Delete(t.factors[:], at, at+1) // which leaves a zero at the end
		stride = append(stride, t)
	}
	return stride.normal(), rest
}

// Stride returns by how much p grows with a counter.
func (p Poly) Stride(counter Var) Poly {
	stride, _ := p.Split(counter)
	return stride
}

// With returns p with a counter replaced by a polynomial.
func (p Poly) With(counter Var, value Poly) Poly {
	stride, rest := p.Split(counter)
	return rest.Plus(stride.Times(value))
}

// isAffine reports whether p is small, and has no product of two counters.
func (p Poly) isAffine() bool {
	const maxTerms = 24
	hasTwoCounters := func(t Term) bool {
		factors := t.Factors()
		return len(factors) >= 2 && !factors[len(factors)-2].IsSymbol()
	}
	return len(p) <= maxTerms && p.degree() <= maxDegree && !slices.ContainsFunc(p, hasTwoCounters)
}

// String spells counters as t1, t2 and so on, and symbols as s1, s2.
func (p Poly) String() string {
	var terms []string
	for _, t := range slices.Backward(p) {
		text := fmt.Sprint(t.Scale)
		for _, v := range t.Factors() {
			if v.IsSymbol() {
				text += fmt.Sprint("*s", v-firstSymbol+1)
			} else {
				text += fmt.Sprint("*t", v)
			}
		}
		terms = append(terms, strings.TrimPrefix(text, "1*"))
	}
	return cmp.Or(strings.Join(terms, " + "), "0")
}
