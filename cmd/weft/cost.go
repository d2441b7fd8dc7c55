package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
)

func costCommand() *cli.Command {
	return &cli.Command{
		Name:      "cost",
		Usage:     "show what each instruction costs, and the machine code that it stands for",
		ArgsUsage: "IN.ll",
		Description: `Throughput and latency are in cycles, and size is in bytes. Several CPUs are shown side by side.

   weft cost -mcpu=skylake-avx512 kernels.ll
   weft cost -mcpu=haswell,znver4 kernels.ll`,
		Flags:  compileFlags(jsonFlag()),
		Action: showCosts,
	}
}

type pricedFunction struct {
	Function string        `json:"function"`
	CPU      string        `json:"cpu"`
	Blocks   []pricedBlock `json:"blocks"`
}

type pricedBlock struct {
	Name         string              `json:"name"`
	Cycles       float64             `json:"cycles"`
	Bottleneck   string              `json:"bottleneck"`
	Instructions []pricedInstruction `json:"instructions"`
	Overhead     []string            `json:"overhead,omitempty"`
}

type pricedInstruction struct {
	Text       string   `json:"text"`
	Valid      bool     `json:"valid"`
	Reason     string   `json:"reason,omitempty"`
	Throughput float64  `json:"throughput"`
	Latency    float64  `json:"latency"`
	Size       int      `json:"size"`
	Machine    []string `json:"machine"`
	Steps      []string `json:"steps"`

	units, count int
}

// priceModule prices each defined function.
func priceModule(m *ir.Module, opts compile.Options) (functions []pricedFunction, err error) {
	targets, err := opts.Target.ResolveFor(m)
	if err != nil {
		return nil, err
	}
	pricer := price.Pricer{Library: opts.Library, Budget: budget.For(m)}
	err = compile.Guard(m, func() {
		for _, g := range m.Globals {
			if g.Func == nil {
				continue
			}
			t := targets.For(&g.Func.Header)
			function := pricedFunction{Function: g.Name, CPU: opts.Target.CPU}
			if function.CPU == "" {
				function.CPU = t.Info().CPU
			}
			for i, b := range pricer.Func(g.Func, t) {
				function.Blocks = append(function.Blocks, describeBlock(&m.Source, i, b))
			}
			functions = append(functions, function)
		}
	})
	return functions, err
}

func describeBlock(source *ir.Source, index int, b price.Block) pricedBlock {
	block := pricedBlock{Name: text.Name(source, b.Pos), Cycles: rounded(b.Cycles), Bottleneck: b.Bottleneck, Overhead: b.Overhead}
	if block.Name == "" && index == 0 {
		block.Name = "entry"
	}
	for _, in := range b.Instructions {
		steps := []string{}
		for _, step := range in.Steps {
			steps = append(steps, step.String())
		}
		block.Instructions = append(block.Instructions, pricedInstruction{
			text.Instruction(source, in.Pos), in.Refusal == "", in.Refusal, rounded(in.Throughput), in.Latency, in.Size, orEmpty(in.Machine), steps,
			in.Units, in.Count,
		})
	}
	return block
}

func showCosts(_ context.Context, c *cli.Command) error {
	m, opts, err := readOnlyInput(c)
	if err != nil {
		return err
	}
	var byCPU [][]pricedFunction
	var all []pricedFunction
	for opts.Target.CPU = range strings.SplitSeq(opts.Target.CPU, ",") {
		functions, err := priceModule(m, opts)
		if err != nil {
			return err
		}
		byCPU, all = append(byCPU, functions), append(all, functions...)
	}
	if c.Bool("json") {
		return printJSON(all)
	}
	out := bufio.NewWriter(os.Stdout)
	for i, f := range byCPU[0] {
		if i > 0 {
			printf(out, "\n")
		}
		if len(byCPU) == 1 {
			printFunction(out, f)
		} else {
			printSideBySide(out, byCPU, i)
		}
	}
	return out.Flush()
}

// printf leaves its error to the writer's Flush.
func printf(out io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }

func printFunction(out io.Writer, f pricedFunction) {
	const indent = "                              "
	printf(out, "@%s on %s\n", f.Function, f.CPU)
	for _, b := range f.Blocks {
		printf(out, "%%%s: %.2f cycles", b.Name, b.Cycles)
		if b.Bottleneck != "" {
			printf(out, ", bound by %s", b.Bottleneck)
		}
		printf(out, "\n  throughput latency size\n")
		for _, in := range b.Instructions {
			if !in.Valid {
				printf(out, "  %23s  %s\n%s; %s\n", "invalid", in.Text, indent, in.Reason)
				continue
			}
			printf(out, "  %10.2f %7.0f %4d  %s\n", in.Throughput, in.Latency, in.Size, in.Text)
			for _, step := range in.Steps {
				printf(out, "%s; %s\n", indent, step)
			}
			for _, line := range in.Machine {
				printf(out, "%s%s\n", indent, line)
			}
		}
		if len(b.Overhead) > 0 {
			printf(out, "%s; the function also has: %s\n", indent, strings.Join(b.Overhead, "; "))
		}
	}
}

func printSideBySide(out io.Writer, byCPU [][]pricedFunction, function int) {
	row := func(label string, cell func(f pricedFunction) string) {
		for _, functions := range byCPU {
			f := functions[function]
			printf(out, "  %*s", max(12, len(f.CPU)), cell(f))
		}
		printf(out, "  %s\n", label)
	}
	first := byCPU[0][function]
	row("@"+first.Function+", throughput/latency", func(f pricedFunction) string { return f.CPU })
	for i, b := range first.Blocks {
		row("%"+b.Name+":", func(f pricedFunction) string { return fmt.Sprintf("%.2f", f.Blocks[i].Cycles) })
		for j, in := range b.Instructions {
			row("  "+in.Text, func(f pricedFunction) string {
				if own := f.Blocks[i].Instructions[j]; own.Valid {
					return fmt.Sprintf("%.2f/%.0f", own.Throughput, own.Latency)
				}
				return "invalid"
			})
		}
	}
}
