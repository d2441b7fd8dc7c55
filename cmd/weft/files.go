package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/text"
)

// standard names standard input or output.
const standard = "-"

// inputOf returns the one file that a command names.
func inputOf(c *cli.Command) (string, error) {
	if c.NArg() != 1 {
		return "", fmt.Errorf("%s takes one input file, or - for standard input; see `%[1]s -help`", c.FullName())
	}
	return c.Args().First(), nil
}

// readModule returns the module in a file, and the command's options.
func readModule(c *cli.Command, path string) (*ir.Module, compile.Options, error) {
	opts, err := optionsOf(c)
	if err != nil {
		return nil, opts, err
	}
	file, name := os.Stdin, "<stdin>"
	if path != standard {
		if file, err = os.Open(path); err != nil {
			return nil, opts, err
		}
		defer func() { _ = file.Close() }()
		name = path
	}
	var source strings.Builder
	if info, err := file.Stat(); err == nil && info.Size() > text.MaxFileSize {
		return nil, opts, fmt.Errorf("%s is larger than the limit of %d bytes", name, text.MaxFileSize)
	} else if err == nil {
		prepareHeap(info.Size())
		source.Grow(int(info.Size()))
	}
	if _, err := io.Copy(&source, io.LimitReader(file, text.MaxFileSize+1)); err != nil {
		return nil, opts, err
	}
	start := time.Now()
	m, err := compile.Parse(name, source.String(), opts)
	if opts.Trace != nil {
		opts.Trace.Add(parsePass, time.Since(start))
	}
	return m, opts, err
}

func readOnlyInput(c *cli.Command) (*ir.Module, compile.Options, error) {
	path, err := inputOf(c)
	if err != nil {
		return nil, compile.Options{}, err
	}
	return readModule(c, path)
}

func printJSON[T any](list []T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(orEmpty(list))
}

// orEmpty makes a nil list print as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
