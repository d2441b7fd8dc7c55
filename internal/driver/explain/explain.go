package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/opt/vectorize"
)

// Options say what to explain.
type Options struct {
	compile.Options
	// Code asks for the emitted loops.
	Code bool
	// Beside is the folder of the IR, in which a source is looked for if it is not where it was compiled.
	// If it is empty no file is read, and only the text that the IR embeds is known.
	Beside string
	// GoPlace, if it is not nil, says that the module was made from Go, and where each position is. It may return nil.
	GoPlace func(ir.Pos) *Place
}

// Module explains the loops of each defined function.
func Module(m *ir.Module, opts Options) ([]Function, error) {
	opts.Passes |= compile.VectorPasses
	functions, own, sources := make([]Function, len(m.Globals)), ownText(&m.Source), &files{beside: opts.Beside}
	err := compile.Inspect(m, opts.Options, func(in *compile.Inspection) {
		e := explainer{Inspection: in, opts: opts, locator: ir.NewLocator(in.Func), irText: own, files: sources}
		functions[in.Func.Global.ID] = e.function()
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(functions, func(f Function) bool { return f.Loops == nil }), nil
}

// explainer explains one function.
type explainer struct {
	*compile.Inspection
	opts    Options
	locator *ir.Locator
	irText  func() *File
	files   *files
}

func (e *explainer) function() Function {
	f := Function{Function: e.Func.Name(), CPU: e.Target.Info().CPU, Loops: []Loop{}, Straight: e.straight()}
	trials := &trial{loops: e.Loops}
	for i := range e.Loops {
		loop := e.loop(&e.Loops[i])
		loop.Remedy = e.remedyFor(trials, identify(e.Loops, i))
		f.Loops = append(f.Loops, loop)
	}
	if e.opts.Code && len(f.Loops) > 0 {
		e.addCode(f.Loops)
	}
	return f
}

func (e *explainer) loop(r *vectorize.LoopReport) Loop {
	loop := Loop{
		Source: e.placeOfLoop(r), Depth: r.Depth, Vectorized: r.Vectorized, Shape: Shape(r.Shape), Reason: r.Why(),
		Notes: append([]string{}, r.Notes...), Trips: r.Trips, Candidates: []Candidate{},
		Tiled: r.Reason == vectorize.Tiled,
	}
	if at := e.placeInIR(r.Pos); at != nil {
		loop.Header, loop.Line = text.Name(&e.Func.Module.Source, e.Func.Origin(r.Pos)), at.Line
	}
	for _, c := range r.Candidates {
		loop.Candidates = append(loop.Candidates, Candidate{
			Shape(c.Shape), c.Variant, Rounded(c.CyclesPerElement), c.Bottleneck, c.Chosen,
		})
	}
	for _, access := range r.Accesses {
		culprit := e.culprit(access.Pos)
		culprit.Access = "load"
		if access.IsStore {
			culprit.Access = "store"
		}
		loop.Culprits = append(loop.Culprits, culprit)
	}
	if r.At == 0 {
		return loop
	}
	first := e.culprit(r.At)
	if loop.Culprits == nil {
		loop.Culprits = []Culprit{first}
	}
	loop.Obstacle = cmp.Or(first.Instruction, first.Source.Quote())
	return loop
}

func (e *explainer) culprit(pos ir.Pos) Culprit {
	c := Culprit{Source: e.place(pos)}
	if e.opts.GoPlace == nil {
		c.Instruction = text.Instruction(&e.Func.Module.Source, e.Func.Origin(pos))
	}
	return c
}

// Obstructed returns the report on a loop of Go that has no IR, because of what stands at a place, which may be nil.
func Obstructed(reason string, at *Place) Loop {
	loop := Loop{Shape: Shape{Width: 1, Interleave: 1}, Reason: reason, Notes: []string{}, Candidates: []Candidate{}}
	if at != nil {
		loop.Obstacle, loop.Culprits = at.Quote(), []Culprit{{Source: at}}
	}
	return loop
}

// Rounded returns cycles with the four decimals that reports have.
func Rounded(cycles float64) float64 { return math.Round(cycles*1e4) / 1e4 }

// Assumptions words what prices take for granted, beside the CPU.
func Assumptions(trips int, workingSet int64) (words string) {
	if trips > 0 {
		words = fmt.Sprintf(", in %d iterations", trips)
	}
	if workingSet == 0 {
		return words
	}
	size, units := workingSet, []string{"bytes", "KiB", "MiB", "GiB", "TiB"}
	for size%1024 == 0 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%s, over %d %s", words, size, units[0])
}
