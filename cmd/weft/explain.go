package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/explain"
	"github.com/weft/weft/internal/driver/page"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show how each loop is vectorized, or why it is not",
		ArgsUsage: "IN.ll | DIR",
		Description: `Each candidate was compiled, and its price is that of the instructions that came out.
IR that was made with -g is explained by the lines of its source.

   weft explain -mcpu=native examples/similarity.ll
   weft explain -asm ./examples/vectors
   weft explain -html loops.html kernels.ll`,
		Flags: compileFlags(
			jsonFlag(),
			&cli.BoolFlag{Name: "asm", Usage: "add the emitted loop, with each instruction's cycles and source line"},
			&cli.StringFlag{Name: "html", Validator: namesPage,
				Usage: "write a page with the source and the code to `FILE`"},
		),
		Action: runExplain,
	}
}

// namesPage keeps -html from taking an input for its file.
func namesPage(path string) error {
	if path != standard && path != os.DevNull && !slices.Contains([]string{".html", ".htm"}, filepath.Ext(path)) {
		return errors.New("it must end in .html")
	}
	return nil
}

func runExplain(_ context.Context, c *cli.Command) error {
	if c.IsSet("html") && c.Bool("json") {
		return errors.New("-html and -json are two forms of output: choose one")
	}
	describe := explainIR
	if namesGoPackage(c) {
		describe = explainGo
	}
	functions, err := describe(c, c.Bool("asm") || c.IsSet("html"))
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return printJSON(functions)
	case c.IsSet("html"):
		return writeOutput(c.String("html"), func(file io.Writer) error {
			out := bufio.NewWriter(file)
			name := c.Args().First()
			if name == standard {
				name = "<stdin>"
			}
			err := page.Write(out, name, functions, workingSetOf(c))
			if err != nil {
				return fmt.Errorf("cannot write %s: %w", c.String("html"), err)
			}
			return out.Flush()
		})
	}
	out := bufio.NewWriter(os.Stdout)
	printExplanations(out, functions, workingSetOf(c))
	return out.Flush()
}

func explainIR(c *cli.Command, withCode bool) ([]explain.Function, error) {
	m, opts, err := readOnlyInput(c)
	if err != nil {
		return nil, err
	}
	return explain.Module(m, explain.Options{Options: opts, Code: withCode, Beside: filepath.Dir(c.Args().First())})
}
