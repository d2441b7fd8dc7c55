// Package scev describes how the integers and addresses of a loop change from one iteration to the next, and
// counts the loop's iterations.
//
// Every value is a sum of terms (see Expr), found by walking its definition. What the walk cannot see through,
// such as a load, stays in the sum as a factor. A value is a recurrence if all of its factors are defined before
// the loop. The walk works at 64 bits and finds a sum that has the value's low bits. The sum is exact if it also
// equals the value's extension, which the flags nsw and nuw, or a bound on the iterations, may prove. Only an
// exact sum passes through a zext or sext.
package scev

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// Limits on the walk. What lies beyond them stays a factor.
const (
	maxDepth = 24
	maxTerms = 10
)

// Analysis answers questions about one loop at a time, and remembers its answers until the next.
type Analysis struct {
	// Assume lets recurrences of 32 bits or more pass through extensions without proof. The caller must then
	// check Assumptions at run time. Enter turns it off.
	Assume      bool
	Assumptions []Assumption
	// Guesses has invariants that are taken for constants, which the caller must check too. Enter empties it.
	Guesses []Guess

	f     *ir.Func
	loops *analysis.Loops
	loop  *analysis.Loop
	terms []Term

	slots   []int32 // for each value and signedness, its place in lifts
	lifts   []lift
	bounded bool // bound is known, or being worked out
	bound   uint64
}

// Assumption says that Start + Step*i is in the range of an integer of Bits bits, in every iteration i.
type Assumption struct {
	Start  Expr
	Step   int64
	Bits   int
	Signed bool
}

// Guess says that an integer is the small positive number N.
type Guess struct {
	Value ir.Value
	N     int64
}

// lift is a 64-bit expression that has a value's low bits. It is exact if it is also the value's extension.
type lift struct {
	Expr
	exact bool
	slot  int32
}

// Enter starts on a loop with one latch and one entering edge, in constant time. Values may be added to f
// afterwards, but those that the analysis has seen must keep their meaning.
func (a *Analysis) Enter(f *ir.Func, loops *analysis.Loops, loop *analysis.Loop) {
	*a = Analysis{
		f: f, loops: loops, loop: loop,
		terms: a.terms[:0], slots: a.slots, lifts: a.lifts[:0], Assumptions: a.Assumptions[:0],
	}
}

// Handles reports whether values of type t have an expression.
func Handles(t ir.Type) bool { return (t.IsInt() || t.IsPtr()) && !t.IsVector() && t.ElemBits() <= 64 }

// Of returns the expression of v at its own width, or none unless Handles accepts its type.
func (a *Analysis) Of(v ir.Value) Expr {
	t := a.f.Type(v)
	if !Handles(t) {
		return Expr{}
	}
	return a.truncate(a.lift(v, true, 0).Expr, t.AsInt())
}

// Extension returns the expression of v once it is extended to type t, with its sign or with zeros.
func (a *Analysis) Extension(v ir.Value, signed bool, t ir.Type) Expr {
	return a.truncate(a.extended(v, signed, 0), t)
}

// Varies reports whether a factor of the term is defined in the loop.
func (a *Analysis) Varies(t Term) bool {
	return a.loop.Defines(a.f, t.Factors[0].Value) || a.loop.Defines(a.f, t.Factors[1].Value)
}

// Affine returns the loop-invariant start and step for which e is start + step*i after i back edges.
func (a *Analysis) Affine(e Expr) (start, step Expr, ok bool) {
	for _, t := range e.Terms {
		if a.Varies(t) || t.Loop != NoLoop && t.Loop != a.loop.Header {
			return Expr{}, Expr{}, false
		}
	}
	start, step = a.Split(e, a.loop.Header)
	return start, step, e.IsValid()
}

// Recurrence is Affine for a value. The step of an invariant is zero, and that of an address counts bytes.
func (a *Analysis) Recurrence(v ir.Value) (start, step Expr, ok bool) { return a.Affine(a.Of(v)) }
