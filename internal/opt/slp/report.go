package slp

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Report says what became of one graph that was priced.
type Report struct {
	Pos        ir.Pos   // of its first seed
	Loop       ir.Block // the header of the innermost loop around it, or NoBlock
	Seed       Seed
	Type       ir.Type // of that seed's vector
	Vectorized bool
	// Scalar and Vector are the two prices, in cycles. Vector is 0 if the target refuses the code.
	Scalar, Vector float64
	// Iterations is how many of its loop's are vectorized as one.
	Iterations int
	// Notes lists what the vector code does beyond widening.
	Notes []string
}

// Summary says in a line what was vectorized.
func (r Report) Summary() string {
	text := fmt.Sprintf("straight-line code as %s, from %s", r.Type, r.Seed)
	if r.Iterations > 1 {
		text += fmt.Sprintf(" of %d iterations", r.Iterations)
	}
	return text
}

// String names a kind of seed.
func (s Seed) String() string {
	return [...]string{
		Stores: "adjacent stores", Phis: "carried values", Built: "a vector built from scalars",
		Reduction: "a reduction", Terms: "the terms of an ordered reduction", Loads: "adjacent loads",
	}[s]
}

func (z *Vectorizer) report(g *graph, pos ir.Pos, before, after price, vectorized bool) {
	first, loop := g.roots[0], ir.NoBlock
	if g.loop != nil {
		loop = g.loop.Header
	}
	z.Reports = append(z.Reports, Report{
		Pos: pos, Loop: loop, Iterations: 1, Seed: first.kind, Type: first.vector.t, Vectorized: vectorized,
		Scalar: before.weight, Vector: after.weight, Notes: g.notes(),
	})
}

func (g *graph) notes() (notes []string) {
	note := func(applies bool, text string) {
		if applies && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, r := range g.roots[1:] {
		note(true, "together with "+r.kind.String())
	}
	for _, n := range g.nodes {
		note(n.kind == merged && g.roots[0].kind != Phis, "lanes that stay in one register from block to block")
		note(n.alternate.Op != ir.Invalid, "alternating operations")
		note(slices.Contains(n.ways, unchanged), "an operation that some lanes lack")
		note(n.exchanges, "exchanged operands")
		for i, p := range n.picks {
			note(p.from != nil && p.from.kind == loaded && p.lane != i, "permuted loads")
			note(p.from == nil && !n.isGathered(), "vectors that are partly gathered")
		}
	}
	return notes
}
