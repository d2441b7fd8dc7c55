package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/codegen/budget"
	"github.com/weft/weft/internal/cost/price"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/explain"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
	"github.com/weft/weft/internal/mach"
)

func costCommand() *cli.Command {
	return &cli.Command{
		Name:      "cost",
		Usage:     "show what each instruction costs, and the machine code that it stands for",
		ArgsUsage: "IN.ll | DIR",
		Description: `Throughput and latency are in cycles, and size is in bytes. Several CPUs are shown side by side.
IR is priced as it is written, unless -optimize is given. The loops of a Go package are always optimized.

   weft cost -mcpu=skylake-avx512 kernels.ll
   weft cost -mcpu=haswell,znver4 kernels.ll
   weft cost -optimize kernels.ll`,
		Flags:  compileFlags(jsonFlag(), &cli.BoolFlag{Name: "optimize", Usage: "price the code that build would emit"}),
		Action: showCosts,
	}
}

type pricedFunction struct {
	Function  string `json:"function"`
	CPU       string `json:"cpu"`
	Optimized bool   `json:"optimized"`
	// A kernel in Go has an entry for each of its loops, and in a generic one for each instance.
	File     string        `json:"file,omitempty"`
	Line     int           `json:"line,omitempty"`
	Instance string        `json:"instance,omitempty"`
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

// priceModule prices each defined function as it is written.
func priceModule(m *ir.Module, opts compile.Options) (functions []pricedFunction, err error) {
	targets, err := opts.Target.ResolveFor(m)
	if err != nil {
		return nil, err
	}
	pricer := price.Pricer{Library: opts.Library, Budget: budget.For(m)}
	quote := func(pos ir.Pos) string { return text.Instruction(&m.Source, pos) }
	err = compile.Guard(m, func() {
		for _, g := range m.Globals {
			if g.Func == nil {
				continue
			}
			t := targets.For(&g.Func.Header)
			function := pricedFunction{Function: g.Name, CPU: cpuName(opts, t)}
			for i, b := range pricer.Func(g.Func, t) {
				name := text.Name(&m.Source, b.Pos)
				if name == "" && i == 0 {
					name = "entry"
				}
				function.Blocks = append(function.Blocks, describeBlock(name, b, quote))
			}
			functions = append(functions, function)
		}
	})
	return functions, err
}

// cpuName returns the CPU as the user named it, or else the one that is modelled.
func cpuName(opts compile.Options, t mach.Target) string {
	if opts.Target.CPU == "" || opts.Target.CPU == "native" {
		return t.Info().CPU
	}
	return opts.Target.CPU
}

func describeBlock(name string, b price.Block, quote func(ir.Pos) string) pricedBlock {
	block := pricedBlock{
		Name: name, Cycles: explain.Rounded(b.Cycles), Bottleneck: b.Bottleneck, Overhead: b.Overhead,
		Instructions: []pricedInstruction{},
	}
	for _, in := range b.Instructions {
		steps := []string{}
		for _, step := range in.Steps {
			steps = append(steps, step.String())
		}
		block.Instructions = append(block.Instructions, pricedInstruction{
			Text: quote(in.Pos), Valid: in.Refusal == "", Reason: in.Refusal,
			Throughput: explain.Rounded(in.Throughput), Latency: in.Latency, Size: in.Size,
			Machine: orEmpty(in.Machine), Steps: steps, units: in.Units, count: in.Count,
		})
	}
	return block
}

// pricerFor reads a command's input, and returns how to price it for a CPU.
func pricerFor(c *cli.Command) (func(cpu string) ([]pricedFunction, error), error) {
	if namesGoPackage(c) {
		in, err := readGoPackage(c)
		return in.price, err
	}
	for _, flag := range passFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && !c.Bool("optimize") {
			return nil, fmt.Errorf("-%s steers the passes, but cost prices IR as it is written: add -optimize", name)
		}
	}
	m, opts, err := readOnlyInput(c)
	return func(cpu string) ([]pricedFunction, error) {
		opts.Target.CPU = cpu
		if c.Bool("optimize") {
			defer printTimes(c, opts.Trace)
			return priceEmitted(m, opts, quoteIR)
		}
		return priceModule(m, opts)
	}, err
}

func showCosts(_ context.Context, c *cli.Command) error {
	priceFor, err := pricerFor(c)
	if err != nil {
		return err
	}
	var byCPU [][]pricedFunction
	for cpu := range strings.SplitSeq(c.String("mcpu"), ",") {
		functions, err := priceFor(cpu)
		if err != nil {
			return err
		}
		byCPU = append(byCPU, functions)
	}
	if c.Bool("json") {
		return printJSON(slices.Concat(byCPU...))
	}
	out := bufio.NewWriter(os.Stdout)
	for i, f := range byCPU[0] {
		if i > 0 {
			printf(out, "\n")
		}
		if len(byCPU) > 1 && !f.Optimized {
			printSideBySide(out, byCPU, i)
			continue
		}
		for _, functions := range byCPU { // each has code of its own
			printFunction(out, functions[i])
		}
	}
	return out.Flush()
}

// printf leaves its error to the writer's Flush.
func printf(out io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }

func printFunction(out io.Writer, f pricedFunction) {
	const indent = "                              "
	sigil, owner := "", "block"
	switch {
	case f.File != "":
		name := strings.TrimSpace(f.Function + " " + f.Instance)
		printLine(out, "%s:%d: loop in %s on %s, as emitted", f.File, f.Line, name, f.CPU)
	case f.Optimized:
		printLine(out, "@%s on %s, as emitted", f.Function, f.CPU)
	default:
		sigil, owner = "%", "function"
		printLine(out, "@%s on %s, as written (-optimize prices what build would emit)", f.Function, f.CPU)
	}
	for _, b := range f.Blocks {
		printf(out, "%s%s: %.2f cycles", sigil, b.Name, b.Cycles)
		if b.Bottleneck != "" {
			printf(out, ", bound by %s", b.Bottleneck)
		}
		printf(out, "\n  throughput latency size\n")
		for _, in := range b.Instructions {
			if !in.Valid {
				printf(out, "  %23s  %s\n%s; %s\n", "invalid", in.Text, indent, in.Reason)
				continue
			}
			printLine(out, "  %10.2f %7.0f %4d  %s", in.Throughput, in.Latency, in.Size, in.Text)
			for _, step := range in.Steps {
				printf(out, "%s; %s\n", indent, step)
			}
			for _, line := range in.Machine {
				printf(out, "%s%s\n", indent, line)
			}
		}
		if len(b.Overhead) > 0 {
			printf(out, "%s; the %s also has: %s\n", indent, owner, strings.Join(b.Overhead, "; "))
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
	row("@"+first.Function+" as written, throughput/latency", func(f pricedFunction) string { return f.CPU })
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
