package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
)

func optCommand() *cli.Command {
	return &cli.Command{
		Name:      "opt",
		Usage:     "optimize or price IR with the command line of LLVM's opt",
		ArgsUsage: "[IN.ll]",
		Description: `Costs go to standard error, in LLVM's units.

   weft opt -passes='print<cost-model>' -mcpu=haswell -disable-output < test.ll
   weft opt -passes=loop-vectorize -S test.ll`,
		Flags: compileFlags(
			&cli.StringFlag{Name: "o", Usage: "write to `FILE`"},
			&cli.BoolFlag{Name: "S", Usage: "write IR as text; weft writes no bitcode"},
			&cli.BoolFlag{Name: "disable-output", Usage: "write no IR"},
			&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Usage: "a `LIST` of print<cost-model>, loop-vectorize, verify and default<O2>"},
			&cli.StringFlag{Name: "cost-kind", Value: "throughput", Usage: "the `KIND` of cost: throughput, latency, code-size, size-latency or all",
				Validator: oneOf("throughput", "latency", "code-size", "size-latency", "all")},
			&cli.StringFlag{Name: "intrinsic-cost-strategy", Usage: "accepted: every `STRATEGY` gives the same cost"},
			&cli.StringFlag{Name: "relocation-model", Hidden: true},
		),
		Action: runOpt,
	}
}

const printCostModel = "print<cost-model>"

var passesByName = map[string]compile.Passes{
	printCostModel: 0, "verify": 0, "default<O0>": 0, "loop-vectorize": compile.VectorPasses,
	"default<O1>": compile.AllPasses, "default<O2>": compile.AllPasses, "default<O3>": compile.AllPasses,
}

func runOpt(_ context.Context, c *cli.Command) error {
	passes := strings.FieldsFunc(c.String("passes"), func(r rune) bool { return r == ',' })
	if c.Bool("O2") {
		passes = append(passes, "default<O2>")
	}
	for _, pass := range passes {
		if _, ok := passesByName[pass]; !ok {
			return fmt.Errorf("the pass %q is not supported; see `weft opt -help`", pass)
		}
	}
	if !c.Bool("S") && !c.Bool("disable-output") {
		return errors.New("weft writes no bitcode: add -S for text, or -disable-output")
	}
	m, opts, err := readOptionalInput(c)
	for _, pass := range passes {
		switch opts.Passes = passesByName[pass]; {
		case err != nil:
		case pass == printCostModel:
			err = printCosts(m, opts, c.String("cost-kind"))
		case opts.Passes != 0:
			m, err = transform(m, opts)
		}
	}
	if err != nil || c.Bool("disable-output") {
		return err
	}
	opts.Passes = 0
	return write(c, cmp.Or(c.String("o"), standard), m, compile.IR, opts)
}

// transform goes through text, so that each instruction of the result has a line to be priced under.
func transform(m *ir.Module, opts compile.Options) (*ir.Module, error) {
	var printed bytes.Buffer
	if err := compile.Write(&printed, m, compile.IR, opts); err != nil {
		return nil, err
	}
	return compile.Parse(m.Source.Files[0].Name, printed.String(), opts)
}

func printCosts(m *ir.Module, opts compile.Options, kind string) error {
	functions, err := priceModule(m, opts)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stderr)
	for _, f := range functions {
		printf(out, "Printing analysis 'Cost Model Analysis' for function '%s':\n", f.Function)
		for _, b := range f.Blocks {
			for _, in := range b.Instructions {
				printCost(out, in, kind)
			}
		}
	}
	return out.Flush()
}

func printCost(out io.Writer, in pricedInstruction, kind string) {
	latency := int(math.Ceil(in.Latency))
	costs := map[string]int{"throughput": in.units, "latency": latency, "code-size": in.count, "size-latency": max(in.count, in.units)}
	switch {
	case kind != "all" && in.Valid:
		printf(out, "Cost Model: Found an estimated cost of %d for instruction:   %s\n", costs[kind], in.Text)
	case kind != "all":
		printf(out, "Cost Model: Invalid cost for instruction:   %s\n", in.Text)
	case !in.Valid:
		printf(out, "Cost Model: Found costs of Invalid for:   %s\n", in.Text)
	case in.units == in.count && in.units == latency:
		printf(out, "Cost Model: Found costs of %d for:   %s\n", in.units, in.Text)
	default:
		printf(out, "Cost Model: Found costs of RThru:%d CodeSize:%d Lat:%d SizeLat:%d for:   %s\n", in.units, in.count, latency, costs["size-latency"], in.Text)
	}
}
