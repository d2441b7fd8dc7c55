package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/load"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "compile IR in memory and call its main",
		ArgsUsage: "IN.ll [ARG...]",
		Description: `The program has libc and libm at hand, and uses every feature of this CPU. Its exit status is weft's.

   weft run examples/similarity.ll
   weft run tool.ll -- -v input.txt      -- keeps the program's flags from weft`,
		Flags: compileFlags(),
		Action: func(_ context.Context, c *cli.Command) error {
			if !c.Args().Present() {
				return errors.New("weft run takes an input file; see `weft run -help`")
			}
			m, opts, err := readModule(c, c.Args().First())
			if err != nil {
				return err
			}
			return load.Run(m, opts, c.Args().Slice(), func() { printTimes(c, opts.Trace) })
		},
	}
}
