// Command weft compiles LLVM IR to machine code, and says what that code costs.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
)

// A program under `weft run` gets the main thread, and its large stack.
func init() { runtime.LockOSThread() }

// gcPercent is high because nearly all that a compilation allocates lives until it ends.
const gcPercent = 800

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	// The command line library prints help without looking for errors, but a buffer remembers them.
	root, help := newCommand(), bufio.NewWriter(os.Stdout)
	root.Writer = help
	err := root.Run(context.Background(), os.Args)
	if err := cmp.Or(err, help.Flush()); err != nil {
		report(err)
		os.Exit(exitStatus(err))
	}
}

func newCommand() *cli.Command {
	root := &cli.Command{
		Name:  "weft",
		Usage: "an optimizing, vectorizing back end for LLVM IR",
		Commands: []*cli.Command{
			buildCommand(), runCommand(), goCommand(), ccCommand(), cxxCommand(),
			costCommand(), explainCommand(), targetsCommand(), llcCommand(), optCommand(),
		},
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		Action: func(_ context.Context, c *cli.Command) error {
			if c.Args().Present() {
				return fmt.Errorf("there is no command %q; `weft help` lists them", c.Args().First())
			}
			return cli.ShowRootCommandHelp(c)
		},
	}
	for _, c := range append(root.Commands, root) {
		c.HideHelpCommand = c != root
		c.OnUsageError = func(_ context.Context, c *cli.Command, err error, _ bool) error {
			return fmt.Errorf("%w; see `%s -help`", err, c.FullName())
		}
	}
	return root
}

func report(err error) {
	if errors.As(err, new(reported)) {
		return
	}
	if located, ok := errors.AsType[*ir.Error](err); ok && located.File != "" {
		fmt.Fprintln(os.Stderr, err)
		return
	}
	fmt.Fprintln(os.Stderr, "weft:", err)
	if bug, ok := errors.AsType[*compile.Bug](err); ok && os.Getenv("WEFT_TRACE") != "" {
		fmt.Fprintf(os.Stderr, "%s", bug.Stack)
	}
}
