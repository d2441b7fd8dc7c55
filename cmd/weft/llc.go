package main

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
)

func llcCommand() *cli.Command {
	return &cli.Command{
		Name:      "llc",
		Usage:     "compile with the command line of LLVM's llc",
		ArgsUsage: "[IN.ll]",
		Description: `Like llc, it never vectorizes, and writes assembly unless told otherwise.

   weft llc -mtriple=x86_64-linux-gnu -mattr=+avx2 < test.ll | FileCheck test.ll`,
		Flags: codeFlags(
			&cli.StringFlag{Name: "o", Usage: "write to `FILE`"},
			&cli.StringFlag{Name: "filetype", Value: "asm", Usage: "the `FORM` of the output: asm, obj or null", Validator: oneOf("asm", "obj", "null")},
			&cli.StringFlag{Name: "relocation-model", Usage: "accepted: code is position independent under any `MODEL`",
				Validator: oneOf("static", "pic", "dynamic-no-pic", "default")},
			&cli.BoolFlag{Name: "verify-machineinstrs", Hidden: true},
		),
		Action: func(_ context.Context, c *cli.Command) error {
			m, opts, err := readOptionalInput(c)
			if err != nil {
				return err
			}
			opts.Passes &^= compile.VectorPasses
			switch c.String("filetype") {
			case "obj":
				return write(c, outputOf(c, ".o"), m, compile.Object, opts)
			case "null":
				return write(c, os.DevNull, m, formByExtension[compile.Extension(m, compile.Object, opts)], opts)
			}
			return write(c, outputOf(c, ".s"), m, compile.Assembly, opts)
		},
	}
}

// readOptionalInput reads standard input if no file is named, as LLVM's tools do.
func readOptionalInput(c *cli.Command) (*ir.Module, compile.Options, error) {
	switch c.NArg() {
	case 0:
		return readModule(c, standard)
	case 1:
		return readModule(c, c.Args().First())
	}
	return nil, compile.Options{}, errors.New(c.FullName() + " takes at most one input file")
}
