package explain

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/slp"
)

// Straight says what became of some like statements that stand side by side.
type Straight struct {
	Line   int    `json:"line"` // in the IR, or 0 for Go
	Source *Place `json:"source,omitempty"`
	InLoop bool   `json:"in_loop"`

	Vectorized bool     `json:"vectorized"`
	From       string   `json:"from"` // the kind of place at which the vectors start
	Type       string   `json:"type"` // of the vector there
	Notes      []string `json:"notes"`
	// ScalarPrice and VectorPrice are cycles, with a share for micro-ops and latency. The latter is 0 if the target
	// refuses the vectors.
	ScalarPrice float64 `json:"scalar_price"`
	VectorPrice float64 `json:"vector_price"`
}

// straight lists the straight-line code that was priced, in the order of the source.
func (e *explainer) straight() []Straight {
	all := []Straight{}
	inOrder := func(a, b slp.Report) int { return cmp.Compare(e.Func.Origin(a.Pos), e.Func.Origin(b.Pos)) }
	for _, r := range slices.SortedStableFunc(slices.Values(e.Straight), inOrder) {
		s := Straight{
			Source: e.place(r.Pos), InLoop: r.Loop != ir.NoBlock, Vectorized: r.Vectorized, From: r.Seed.String(),
			Type: r.Type.String(), Notes: append([]string{}, r.Notes...),
			ScalarPrice: Rounded(r.Scalar), VectorPrice: Rounded(r.Vector),
		}
		if at := e.placeInIR(r.Pos); at != nil {
			s.Line = at.Line
		}
		all = append(all, s)
	}
	return all
}
