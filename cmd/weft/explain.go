package main

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/vectorize"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show how each loop is vectorized, or why it is not",
		ArgsUsage: "IN.ll",
		Description: `Each candidate was compiled, and its price is that of the instructions that came out.

   weft explain -mcpu=native examples/similarity.ll`,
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
	m, opts, err := readOnlyInput(c)
	if err != nil {
		return err
	}
	opts.Passes |= compile.VectorPasses
	explanations, err := compile.Explain(m, opts)
	if err != nil {
		return err
	}
	var functions []explainedFunction
	lines := ir.LineCounter{Source: &m.Source}
	for _, e := range explanations {
		function := explainedFunction{e.Func.Name(), []explainedLoop{}}
		for _, r := range e.Loops {
			function.Loops = append(function.Loops, describeLoop(&m.Source, lines.Line(r.Pos), r))
		}
		functions = append(functions, function)
	}
	if c.Bool("json") {
		return printJSON(functions)
	}
	printExplanations(functions)
	return nil
}

func describeLoop(source *ir.Source, line int, r vectorize.LoopReport) explainedLoop {
	loop := explainedLoop{
		Header: text.Name(source, r.Pos), Line: line, Depth: r.Depth, Vectorized: r.Vectorized, Width: r.Width, Scalable: r.Scalable,
		Interleave: r.Interleave, Reason: r.Reason, Remedy: r.Remedy, Notes: orEmpty(r.Notes), Candidates: []candidate{},
	}
	if r.At != 0 {
		loop.Obstacle = text.Instruction(source, r.At)
	}
	for _, c := range r.Candidates {
		loop.Candidates = append(loop.Candidates, candidate{c.Width, c.Scalable, c.Interleave, c.Variant, rounded(c.CyclesPerElement), c.Bottleneck, c.Chosen})
	}
	return loop
}

func rounded(cycles float64) float64 { return math.Round(cycles*1e4) / 1e4 }

func printExplanations(functions []explainedFunction) {
	count := 0
	for _, f := range functions {
		for _, loop := range f.Loops {
			if count++; count > 1 {
				fmt.Println()
			}
			printLoop(f.Function, loop)
		}
	}
	if count == 0 {
		fmt.Println("There are no loops.")
	}
}

func printLoop(function string, loop explainedLoop) {
	verdict := "scalar"
	if loop.Vectorized {
		verdict = "vectorized " + vectorize.Shape{Width: loop.Width, Scalable: loop.Scalable, Interleave: loop.Interleave}.String()
	}
	fmt.Printf("@%s, loop %%%s at line %d: %s\n  %s\n", function, loop.Header, loop.Line, verdict, loop.Reason)
	if loop.Obstacle != "" {
		fmt.Println("  at:  " + loop.Obstacle)
	}
	if loop.Remedy != "" {
		fmt.Println("  try: " + loop.Remedy)
	}
	for _, note := range loop.Notes {
		fmt.Println("  - " + note)
	}
	slowest := 0.0
	for _, c := range loop.Candidates {
		slowest = max(slowest, c.CyclesPerElement)
	}
	if slowest > 0 {
		fmt.Printf("    %-24s %s\n", "lanes x vectors", "cycles per element")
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
		fmt.Printf("  %s %-24s %7.3f %-*s %s\n", mark, name, c.CyclesPerElement, barWidth, bar, c.Bottleneck)
	}
}
