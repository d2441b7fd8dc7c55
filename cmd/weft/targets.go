package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/target"
)

func targetsCommand() *cli.Command {
	return &cli.Command{
		Name:  "targets",
		Usage: "list the targets, their CPUs and their features",
		Action: func(context.Context, *cli.Command) error {
			out := bufio.NewWriter(os.Stdout)
			for _, a := range target.Arches {
				printf(out, "%s\n", strings.Join(a.Names(), ", "))
				printList(out, "CPUs", a.CPUs())
				printList(out, "features", a.Features())
				if cpu, features, ok := a.HostCPU(); ok {
					printList(out, "this CPU", append([]string{cpu + ":"}, features...))
				}
			}
			return out.Flush()
		},
	}
}

func printList(out io.Writer, title string, words []string) {
	const width = 100
	line := fmt.Sprintf("  %-9s", title)
	for _, word := range words {
		if len(line)+len(word) >= width {
			printf(out, "%s\n", line)
			line = fmt.Sprintf("  %-9s", "")
		}
		line += " " + word
	}
	printf(out, "%s\n", line)
}
