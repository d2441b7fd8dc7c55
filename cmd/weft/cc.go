package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/cc"
	"github.com/weft/weft/internal/driver/compile"
)

func ccCommand() *cli.Command { return compilerCommand("cc", "C") }

func cxxCommand() *cli.Command { return compilerCommand("c++", "C++", "--driver-mode=g++") }

// compilerCommand returns a command that takes clang's arguments, after those of mode.
func compilerCommand(name, language string, mode ...string) *cli.Command {
	return &cli.Command{
		Name:      name,
		Usage:     "compile and link " + language + ", with clang's front end and command line",
		ArgsUsage: "[CLANG'S ARGUMENTS]",
		Description: `clang reads the source and links, and weft generates the code. WEFT_CLANG chooses the clang.

   make CC="weft cc" CXX="weft c++"`,
		SkipFlagParsing: true,
		Action: func(ctx context.Context, c *cli.Command) error {
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			err := standInForClang(ctx, slices.Concat(mode, colourFlags(), c.Args().Slice()))
			return cmp.Or(context.Cause(ctx), err)
		},
	}
}

// colourFlags gives clang's messages their colours on a terminal, which it cannot see while it plans.
func colourFlags() []string {
	info, err := os.Stderr.Stat()
	if err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return []string{"-fcolor-diagnostics"}
	}
	return nil
}

func standInForClang(ctx context.Context, args []string) error {
	clang, err := cc.FindClang()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "weft-cc")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	plan, err := cc.NewPlan(ctx, clang, args, scratch)
	fmt.Fprint(os.Stderr, plan.Messages)
	if errors.Is(err, cc.ErrCommandLine) {
		return reported{status: 1}
	} else if err != nil {
		return err
	}
	for _, job := range plan.Jobs {
		if err := runJob(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

func runJob(ctx context.Context, job cc.Job) error {
	if job.BackEnd == nil {
		return runTool(ctx, job.Command, os.Stdout)
	}
	var source strings.Builder
	if err := runTool(ctx, job.Command, &source); err != nil {
		return err
	}
	backEnd := job.BackEnd
	m, err := compile.Parse("<the IR of "+backEnd.Source+">", source.String(), backEnd.Options)
	if err != nil {
		return err
	}
	return writeOutput(backEnd.Output, func(out io.Writer) error {
		return compile.Write(out, m, backEnd.Form, backEnd.Options)
	})
}

// cleanUpTime is how long an interrupted program may take to end.
const cleanUpTime = 2 * time.Second

// runTool runs another program, which reports its own errors.
func runTool(ctx context.Context, command []string, out io.Writer) error {
	tool := exec.CommandContext(ctx, command[0], command[1:]...)
	tool.Stdin, tool.Stdout, tool.Stderr = os.Stdin, out, os.Stderr
	tool.Cancel = func() error { return tool.Process.Signal(os.Interrupt) } // so that it removes its files
	tool.WaitDelay = cleanUpTime
	err := tool.Run()
	if err == nil {
		return nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return reported{status: exit.ExitCode()}
	}
	return fmt.Errorf("%s: %w", command[0], err)
}
