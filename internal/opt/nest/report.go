package nest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/opt/vectorize"
)

// report describes a tiling as what became of the nest's outermost loop. It numbers the loops as they start in the
// source.
func (t *tiling) report() vectorize.LoopReport {
	r := vectorize.LoopReport{
		Header: t.Root.Header, Pos: t.Root.Pos, Depth: t.source.Depth,
		Vectorized: true, Shape: t.vectorShape(), Reason: vectorize.Tiled, Speedup: t.plainCycles / t.cycles,
		Notes: slices.DeleteFunc([]string{t.order(), t.tileNote(), t.scratchNote(), t.peakNote(), t.checksNote()},
			func(note string) bool { return note == "" }),
	}
	r.Places = []ir.Pos{t.Root.Pos}
	r.Candidates = []vectorize.Candidate{{
		Shape: vectorize.Shape{Width: 1, Interleave: 1}, Variant: "or vector loops", CyclesPerElement: t.plainCycles,
	}}
	for _, rival := range t.rivals {
		r.Candidates = append(r.Candidates, vectorize.Candidate{
			Shape: rival.vectorShape(), Variant: rival.variant(), CyclesPerElement: rival.cycles,
			Bottleneck: rival.step.Bottleneck(t.tiler.target.Info().Model), Chosen: rival == t,
		})
	}
	return r
}

func (t *tiling) vectorShape() vectorize.Shape {
	return vectorize.Shape{Width: t.lanes * t.shape.terms, Interleave: t.shape.vectors}
}

func (t *tiling) variant() string {
	var words []string
	if t.shape.rows > 1 {
		words = append(words, fmt.Sprintf("x %d rows", t.shape.rows))
	}
	if t.sums != nil {
		words = append(words, "of terms")
	}
	return strings.Join(words, " ")
}

func nameOf(loops ...*affine.Loop) string {
	var numbers []string
	for _, l := range loops {
		numbers = append(numbers, fmt.Sprint(l.Counter))
	}
	if len(loops) > 1 {
		slices.Sort(numbers)
		return "fused loops " + strings.Join(numbers, "+")
	}
	return "loop " + numbers[0]
}

func (t *tiling) order() string {
	order := []string{nameOf(t.columns.loops...)}
	if t.blocked != nil {
		blocks := fmt.Sprintf("%s in blocks of %d", nameOf(t.blocked), t.blocks.depth)
		if t.blocksGoOutside() {
			order = slices.Insert(order, 0, blocks)
		} else {
			order = append(order, blocks)
		}
	}
	switch {
	case t.rows != nil && t.blocks.rows > t.shape.rows:
		bands := fmt.Sprintf("%s in blocks of %d", nameOf(t.rows.loops...), t.blocks.rowsInScratch)
		order = slices.Insert(order, 0, bands)
		order = append(order, nameOf(t.rows.loops...))
	case t.rows != nil:
		order = slices.Insert(order, 0, nameOf(t.rows.loops...))
	}
	for _, l := range t.loops {
		order = append(order, nameOf(l))
	}
	return "the order: " + strings.Join(order, ", ")
}

func (t *tiling) tileNote() string {
	columns := t.shape.vectors * t.columnsPerVector()
	note := fmt.Sprintf("the tile: %d iterations of %s", columns, nameOf(t.columns.loops...))
	if t.shape.rows > 1 {
		note += fmt.Sprintf(" by %d of %s", t.shape.rows, nameOf(t.rows.loops...))
	}
	if t.outline != rectangle {
		note += ", masked to a triangle"
	}
	if t.sums != nil {
		note += fmt.Sprintf(", with %d of %s in the lanes", t.stepLength(), nameOf(t.hot))
	}
	return note
}

func (t *tiling) scratchNote() string {
	if len(t.packs) == 0 {
		return ""
	}
	operands, how := "an operand is", "packed"
	if len(t.packs) > 1 {
		operands = fmt.Sprint(len(t.packs), " operands are")
	}
	if slices.ContainsFunc(t.packs, t.isTransposed) {
		how = "transposed"
	}
	return fmt.Sprintf("%s %s, with %d KiB of stack", operands, how, alignUp(t.scratchBytes(), 1<<10)>>10)
}

// peakNote says how much of the time the busiest units work on the hot loop.
func (t *tiling) peakNote() string {
	share := t.step.Pressure / float64(t.stepLength()) / (t.cycles * t.busyCells())
	units := t.tiler.target.Info().Model.UnitName(t.step.Busiest)
	return fmt.Sprintf("%.0f%% of the peak of the %s", 100*min(1, share), units)
}

func (t *tiling) checksNote() string {
	note := "the plain nest runs if it is small"
	if len(t.Separations) > 0 {
		note += ", or if its arrays overlap"
	}
	if slices.ContainsFunc(t.Loops, func(l *affine.Loop) bool { return t.hasConditionsFor(l.Counter.Set()) }) {
		note += "; that is checked row by row"
	}
	return note
}
