package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/opt/vectorize"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show how each loop is vectorized, or why it is not",
		ArgsUsage: "IN.ll | DIR",
		Description: `Each candidate was compiled, and its price is that of the instructions that came out.

   weft explain -mcpu=native examples/similarity.ll
   weft explain ./examples/vectors`,
		Flags:  compileFlags(jsonFlag()),
		Action: explain,
	}
}

type explainedFunction struct {
	Function string          `json:"function"`
	Loops    []explainedLoop `json:"loops"`
}

type explainedLoop struct {
	Header     string      `json:"header"`
	File       string      `json:"file,omitempty"`
	Line       int         `json:"line"`
	Depth      int         `json:"depth"`
	Vectorized bool        `json:"vectorized"`
	Width      int         `json:"width"`
	Scalable   bool        `json:"scalable"`
	Interleave int         `json:"interleave"`
	Reason     string      `json:"reason"`
	Obstacle   string      `json:"obstacle,omitempty"`
	Remedy     string      `json:"remedy,omitempty"`
	Notes      []string    `json:"notes"`
	Candidates []candidate `json:"candidates"`
}

type candidate struct {
	Width            int     `json:"width"`
	Scalable         bool    `json:"scalable"`
	Interleave       int     `json:"interleave"`
	Variant          string  `json:"variant,omitempty"`
	CyclesPerElement float64 `json:"cycles_per_element"`
	Bottleneck       string  `json:"bottleneck"`
	Chosen           bool    `json:"chosen"`
}

func explain(_ context.Context, c *cli.Command) error {
	describe := explainIR
	if c.NArg() == 1 && isFolder(c.Args().First()) {
		describe = explainGo
	}
	functions, err := describe(c)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(functions)
	}
	out := bufio.NewWriter(os.Stdout)
	printExplanations(out, functions)
	return out.Flush()
}

func explainIR(c *cli.Command) ([]explainedFunction, error) {
	m, opts, err := readOnlyInput(c)
	if err != nil {
		return nil, err
	}
	lines := ir.LineCounter{Source: &m.Source}
	return explainModule(m, opts, func(loop *explainedLoop, r vectorize.LoopReport) {
		if loop.Header, loop.Line = text.Name(&m.Source, r.Pos), lines.Line(r.Pos); r.At != 0 {
			loop.Obstacle = text.Instruction(&m.Source, r.At)
		}
	})
}

// explainModule has locate say where each loop and its obstacle are.
func explainModule(m *ir.Module, opts compile.Options, locate func(*explainedLoop, vectorize.LoopReport)) (functions []explainedFunction, err error) {
	opts.Passes |= compile.VectorPasses
	explanations, err := compile.Explain(m, opts)
	for _, e := range explanations {
		function := explainedFunction{e.Func.Name(), []explainedLoop{}}
		for i, r := range e.Loops {
			function.Loops = append(function.Loops, describeLoop(r))
			locate(&function.Loops[i], r)
		}
		functions = append(functions, function)
	}
	return functions, err
}

func describeLoop(r vectorize.LoopReport) explainedLoop {
	loop := explainedLoop{
		Depth: r.Depth, Vectorized: r.Vectorized, Width: r.Width, Scalable: r.Scalable,
		Interleave: r.Interleave, Reason: r.Why(), Remedy: r.Remedy.String(), Notes: orEmpty(r.Notes), Candidates: []candidate{},
	}
	for _, c := range r.Candidates {
		loop.Candidates = append(loop.Candidates, candidate{c.Width, c.Scalable, c.Interleave, c.Variant, rounded(c.CyclesPerElement), c.Bottleneck, c.Chosen})
	}
	return loop
}

func rounded(cycles float64) float64 { return math.Round(cycles*1e4) / 1e4 }

func printExplanations(out io.Writer, functions []explainedFunction) {
	count := 0
	for _, f := range functions {
		for _, loop := range f.Loops {
			if count++; count > 1 {
				printf(out, "\n")
			}
			printLoop(out, f.Function, loop)
		}
	}
	if count == 0 {
		printf(out, "There are no loops.\n")
	}
}

func printLoop(out io.Writer, function string, loop explainedLoop) {
	verdict := "scalar"
	if loop.Vectorized {
		verdict = "vectorized " + vectorize.Shape{Width: loop.Width, Scalable: loop.Scalable, Interleave: loop.Interleave}.String()
	}
	place := fmt.Sprintf("@%s, loop %%%s at line %d", function, loop.Header, loop.Line)
	if loop.File != "" {
		place = fmt.Sprintf("%s:%d: loop in %s", loop.File, loop.Line, function)
	}
	printf(out, "%s: %s\n  %s\n", place, verdict, loop.Reason)
	if loop.Obstacle != "" {
		printf(out, "  at:  %s\n", loop.Obstacle)
	}
	if loop.Remedy != "" {
		printf(out, "  try: %s\n", loop.Remedy)
	}
	for _, note := range loop.Notes {
		printf(out, "  - %s\n", note)
	}
	slowest := 0.0
	for _, c := range loop.Candidates {
		slowest = max(slowest, c.CyclesPerElement)
	}
	if slowest > 0 {
		printf(out, "    %-24s %s\n", "lanes x vectors", "cycles per element")
	}
	const barWidth = 24
	for _, c := range loop.Candidates {
		name, mark := vectorize.Shape{Width: c.Width, Scalable: c.Scalable, Interleave: c.Interleave}.String()+" "+c.Variant, " "
		if c.Width == 1 && !c.Scalable {
			name = "scalar"
		}
		if c.Chosen {
			mark = ">"
		}
		bar := strings.Repeat("#", int(math.Ceil(barWidth*c.CyclesPerElement/max(slowest, 1e-9))))
		printf(out, "  %s %-24s %7.3f %-*s %s\n", mark, name, c.CyclesPerElement, barWidth, bar, c.Bottleneck)
	}
}
