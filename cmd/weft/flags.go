package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/vectorize"
	"github.com/weft/weft/internal/target"
)

func targetFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "mtriple", Usage: "the target `TRIPLE`, in place of the module's"},
		&cli.StringFlag{Name: "march", Usage: "the architecture's `NAME`, in place of the triple's"},
		&cli.StringFlag{Name: "mcpu", Usage: "the `CPU` to use and to tune for, or native"},
		&cli.StringSliceFlag{Name: "mattr", Usage: "`FEATURES` to add or remove, as in +avx2,-fma"},
		&cli.StringFlag{Name: "vector-library", Usage: "the `LIBRARY` of vector math functions: " + strings.Join(veclib.Names(), ", ")},
	}
}

func compileFlags(more ...cli.Flag) []cli.Flag {
	return slices.Concat(more, targetFlags(), passFlags())
}

// passFlags returns the flags that steer the passes.
func passFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "O0", Usage: "compile quickly, without optimizing"},
		&cli.BoolFlag{Name: "O2", Aliases: []string{"O1", "O3"}, Usage: "optimize and vectorize (the default)"},
		&cli.IntFlag{Name: "force-vector-width", HideDefault: true, Usage: "vectorize with `N` lanes wherever that is legal; 1 turns the vectorizer off",
			Validator: powerOfTwo(vectorize.MaxWidth)},
		&cli.IntFlag{Name: "force-vector-interleave", HideDefault: true, Usage: "run `N` vectors in each iteration", Validator: powerOfTwo(vectorize.MaxInterleave)},
		&cli.IntFlag{Name: "trips", HideDefault: true, Validator: notNegative,
			Usage: "price loops for `N` iterations, where their count is not constant (default: many)"},
		&cli.StringFlag{Name: "working-set", Validator: isSize,
			Usage: "price loops for data of some `SIZE`, such as 8M (default: it fits the first cache)"},
		&cli.IntFlag{Name: "j", HideDefault: true, Validator: notNegative,
			Usage: "compile `N` functions at once (default: one for each processor)"},
		&cli.StringFlag{Name: "print-after", Usage: "list each function after a `PASS`: " + strings.Join(compile.ListedNames(), ", "),
			Validator: oneOf(compile.ListedNames()...)},
		&cli.BoolFlag{Name: "time-passes", Usage: "print the time that each pass takes"},
		&cli.BoolFlag{Name: "verify-each", Usage: "check the IR and the cached analyses after each pass"},
	}
}

func notNegative(n int) error {
	if n < 0 {
		return fmt.Errorf("%d is negative", n)
	}
	return nil
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`)

// parseSize reads a number of bytes, like 4096, 32K or 1.5MiB. Each unit is 1024 times the one before.
func parseSize(size string) (bytes int64, ok bool) {
	match := sizePattern.FindStringSubmatch(strings.ToUpper(size))
	if match == nil {
		return 0, false
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	if match[2] != "" {
		n = math.Ldexp(n, 10*(1+strings.Index("KMGT", match[2])))
	}
	return int64(n), n >= 1 && n < 1<<62
}

func isSize(size string) error {
	if _, ok := parseSize(size); !ok {
		return errors.New("it must be a size, such as 4096, 32K, 8M or 1G")
	}
	return nil
}

// workingSetOf returns the bytes of -working-set, or 0.
func workingSetOf(c *cli.Command) int64 {
	bytes, _ := parseSize(c.String("working-set"))
	return bytes
}

// codeFlags returns the flags of the commands that write machine code.
func codeFlags(more ...cli.Flag) []cli.Flag {
	return append(compileFlags(more...),
		&cli.BoolFlag{Name: "function-sections", Usage: "give each function a section, which a linker can drop"},
		&cli.BoolFlag{Name: "data-sections", Usage: "give each variable a section, which a linker can drop"},
		&cli.StringFlag{Name: "frame-pointer", Validator: oneOf("all", "non-leaf", "none"),
			Usage: "`WHICH` functions keep a frame pointer, beside those that ask for one: all, non-leaf or none"},
	)
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

func powerOfTwo(limit int) func(int) error {
	return func(n int) error {
		if n != 0 && (!ir.IsPow2(n) || n > limit) {
			return fmt.Errorf("it must be a power of two up to %d", limit)
		}
		return nil
	}
}

func oneOf(names ...string) func(string) error {
	return func(name string) error {
		if !slices.Contains(names, name) {
			return fmt.Errorf("it must be one of %s", strings.Join(names, ", "))
		}
		return nil
	}
}

func optionsOf(c *cli.Command) (opts compile.Options, err error) {
	if !c.Bool("O0") {
		opts = compile.Optimized()
	}
	opts.Target = target.Choice{Triple: c.String("mtriple"), Arch: c.String("march"), CPU: c.String("mcpu"), Attr: strings.Join(c.StringSlice("mattr"), ",")}
	opts.Width, opts.Interleave, opts.Jobs = c.Int("force-vector-width"), c.Int("force-vector-interleave"), c.Int("j")
	opts.FunctionSections, opts.DataSections = c.Bool("function-sections"), c.Bool("data-sections")
	opts.FramePointer = c.IsSet("frame-pointer") && c.String("frame-pointer") != "none"
	opts.Trips, opts.WorkingSet = c.Int("trips"), workingSetOf(c)
	if c.IsSet("print-after") || c.Bool("time-passes") || c.Bool("verify-each") {
		opts.Trace = &compile.Trace{PrintAfter: c.String("print-after"), Log: os.Stderr, Verify: c.Bool("verify-each")}
	}
	if c.IsSet("print-after") {
		opts.Jobs = 1 // so that the listings come in order
	}
	opts.Library, err = veclib.Lookup(c.String("vector-library"))
	return opts, err
}

const parsePass = "parse"

func printTimes(c *cli.Command, trace *compile.Trace) {
	if !c.Bool("time-passes") {
		return
	}
	for _, pass := range append([]string{parsePass}, compile.TimedNames()...) {
		fmt.Fprintf(os.Stderr, "%9.3f ms  %s\n", float64(trace.Time(pass))/float64(time.Millisecond), pass)
	}
}
