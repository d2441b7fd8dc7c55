package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/target"
)

func targetsCommand() *cli.Command {
	return &cli.Command{
		Name:  "targets",
		Usage: "list the targets, their CPUs and their features",
		Action: func(context.Context, *cli.Command) error {
			for _, a := range target.Arches {
				fmt.Println(strings.Join(a.Names(), ", "))
				printList("CPUs", a.CPUs())
				printList("features", a.Features())
				if cpu, features, ok := a.HostCPU(); ok {
					printList("this CPU", append([]string{cpu + ":"}, features...))
				}
			}
			return nil
		},
	}
}

func printList(title string, words []string) {
	const width = 100
	line := fmt.Sprintf("  %-9s", title)
	for _, word := range words {
		if len(line)+len(word) >= width {
			fmt.Println(line)
			line = fmt.Sprintf("  %-9s", "")
		}
		line += " " + word
	}
	fmt.Println(line)
}
