package vectorize

import (
	"strconv"

	"github.com/weft/weft/internal/ir"
)

// LoopReport says what became of one loop, and why.
type LoopReport struct {
	Header ir.Block // as numbered when Run began
	Pos    ir.Pos   // of the header's label
	Depth  int      // 1 for an outermost loop

	// Copies is how many times the source repeats its body, if it was rerolled. Elements are then runs of one copy.
	Copies int

	Vectorized bool
	Shape      // of the chosen code; Width and Interleave are 1 for a scalar loop
	// Reason is the obstacle for a scalar loop, and otherwise the ground for the choice.
	Reason Reason
	// Speedup is the scalar loop's price over that of the chosen code, if the Reason is Faster.
	Speedup float64
	// Least is the fewest iterations for which the vector code runs.
	Least int
	// ExitsOnData says that the vector code may stop early, and leaves up to a whole vector to the scalar loop.
	ExitsOnData bool
	// Gathers says that the vector code has an instruction that gathers or scatters.
	Gathers bool
	// At is the instruction that stands in the way, if one does, and Remedy what would remove the obstacle.
	At     ir.Pos
	Remedy Remedy
	// Notes lists what the vector code does beyond widening: run-time checks, reductions, gathers, the tail.
	Notes []string
	// Trips is the count that the loop was priced for, or 0 if it was taken to be long.
	Trips int
	// Candidates are the forms that were priced, the scalar loop first.
	Candidates []Candidate
	Detail
}

// Shape is how many iterations a vector loop runs at once: Interleave vectors of Width lanes, times vscale if
// it is Scalable.
type Shape struct {
	Width      int
	Scalable   bool
	Interleave int
}

var scalarShape = Shape{Width: 1, Interleave: 1}

// String spells a shape like "8 x 2" or "vscale 4 x 1".
func (s Shape) String() string {
	text := strconv.Itoa(s.Width) + " x " + strconv.Itoa(s.Interleave)
	if s.Scalable {
		return "vscale " + text
	}
	return text
}

// Candidate is one priced form of a loop.
type Candidate struct {
	Shape
	// Variant tells candidates of one shape apart, such as "lane by lane". It may be empty.
	Variant string
	// CyclesPerElement is the cost of one iteration of the source loop: in the steady state of a long loop, and with
	// its share of the checks and the tail in one of some Trips.
	CyclesPerElement float64
	Bottleneck       string
	Chosen           bool
}
