package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
)

func buildCommand() *cli.Command {
	return &cli.Command{
		Name:      "build",
		Usage:     "compile IR to an object, to assembly or to optimized IR",
		ArgsUsage: "IN.ll",
		Description: `The output's extension picks its form: .o, .s or .ll. Standard output gets assembly.

   weft build -mcpu=native kernels.ll            writes kernels.o
   weft build -mcpu=haswell kernels.ll -o -      shows the assembly`,
		Flags:  codeFlags(&cli.StringFlag{Name: "o", Usage: "write to `FILE` (default: the input's name with .o)"}),
		Action: build,
	}
}

var formByExtension = map[string]compile.Form{".o": compile.Object, ".s": compile.Assembly, ".ptx": compile.Assembly, ".ll": compile.IR}

func build(_ context.Context, c *cli.Command) error {
	m, opts, err := readOnlyInput(c)
	if err != nil {
		return err
	}
	usual := compile.Extension(m, compile.Object, opts)
	out := outputOf(c, usual)
	form, known := formByExtension[filepath.Ext(out)]
	switch {
	case out == standard:
		form = compile.Assembly
	case out == os.DevNull:
		form = formByExtension[usual]
	case !known:
		return fmt.Errorf("the output %q must end in .o, .s, .ptx or .ll", out)
	case filepath.Ext(out) == ".ptx" && usual != ".ptx":
		return fmt.Errorf("the output %q is named as PTX, but the target is not nvptx64", out)
	}
	return write(c, out, m, form, opts)
}

// outputOf returns the file that -o names, or else the input's with another extension.
func outputOf(c *cli.Command, extension string) string {
	switch in := c.Args().First(); {
	case c.IsSet("o"):
		return c.String("o")
	case in == standard || in == "":
		return standard
	default:
		return strings.TrimSuffix(in, ".ll") + extension
	}
}

func write(c *cli.Command, path string, m *ir.Module, form compile.Form, opts compile.Options) error {
	defer printTimes(c, opts.Trace)
	return writeOutput(path, func(out io.Writer) error { return compile.Write(out, m, form, opts) })
}
