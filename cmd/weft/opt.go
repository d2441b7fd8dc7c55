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
			&cli.StringFlag{Name: "passes", Aliases: []string{"p"},
				Usage: "a `LIST` of print<cost-model>, verify, default<O2> and passes: " + strings.Join(compile.PassNames(), ", ")},
			&cli.StringFlag{Name: "cost-kind", Value: "throughput", Usage: "the `KIND` of cost: throughput, latency, code-size, size-latency or all",
				Validator: oneOf("throughput", "latency", "code-size", "size-latency", "all")},
			&cli.StringFlag{Name: "intrinsic-cost-strategy", Usage: "accepted: every `STRATEGY` gives the same cost"},
			&cli.StringFlag{Name: "relocation-model", Hidden: true},
		),
		Action: runOpt,
	}
}

const printCostModel = "print<cost-model>"

// groupsByName has the names in -passes that stand for no single pass.
var groupsByName = map[string]compile.Passes{
	printCostModel: 0, "verify": 0, "default<O0>": 0,
	"default<O1>": compile.AllPasses, "default<O2>": compile.AllPasses, "default<O3>": compile.AllPasses,
}

func runOpt(_ context.Context, c *cli.Command) error {
	names := strings.FieldsFunc(c.String("passes"), func(r rune) bool { return r == ',' })
	if c.Bool("O2") {
		names = append(names, "default<O2>")
	}
	for _, name := range names {
		_, isGroup := groupsByName[name]
		_, isPass := compile.PassNamed(name)
		if !isGroup && !isPass {
			return fmt.Errorf("the pass %q is not supported; see `weft opt -help`", name)
		}
	}
	if !c.Bool("S") && !c.Bool("disable-output") {
		return errors.New("weft writes no bitcode: add -S for text, or -disable-output")
	}
	m, opts, err := readOptionalInput(c)
	if err != nil {
		return err
	}
	opts.Passes = 0
	for _, name := range names {
		m, err = runNamed(name, m, opts, c.String("cost-kind"))
		if err != nil {
			return err
		}
	}
	if c.Bool("disable-output") {
		return nil
	}
	return write(c, cmp.Or(c.String("o"), standard), m, compile.IR, opts)
}

// runNamed returns what one entry of -passes makes of a module.
func runNamed(name string, m *ir.Module, opts compile.Options, costKind string) (*ir.Module, error) {
	pass, isPass := compile.PassNamed(name)
	switch {
	case name == printCostModel:
		return m, printCosts(m, opts, costKind)
	case isPass:
		opts.Then = []compile.Pass{pass}
	case groupsByName[name] != 0:
		opts.Passes = groupsByName[name]
	default:
		return m, nil
	}
	return transform(m, opts)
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
