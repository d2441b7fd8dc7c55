// Command bench measures the headline figures on this machine, and draws the README's chart. Run it from the
// repository's root. It needs clang and llc 22, gcc, and the headers of the stb libraries.
package main

import (
	"cmp"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/testing/oracle"
)

//go:embed testdata
var samples embed.FS

// bench is one run.
type bench struct {
	scratch, weft string
	cpu           string // that C is compiled for
	start         time.Time
}

// ratio is how many times as fast weft's code is on one sample.
type ratio struct {
	name  string
	times float64
}

func geomean(ratios []ratio) float64 {
	sum := 0.0
	for _, r := range ratios {
		sum += math.Log(r.times)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// stop is the panic that ends the run with a message.
type stop struct{ error }

func check(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func must[T any](x T, err error) T {
	check(err)
	return x
}

func run(command ...string) string { return must(oracle.Output("", command...)) }

func llvm(name string) string { return must(oracle.FindLLVM(name)) }

func (b *bench) progress(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "[%3.0f s] %s\n", time.Since(b.start).Seconds(), fmt.Sprintf(format, args...))
}

// unpack copies a folder of samples, and returns where it is.
func (b *bench) unpack(name string) string {
	dir := filepath.Join(b.scratch, name)
	check(os.CopyFS(dir, must(fs.Sub(samples, "testdata/"+name))))
	return dir
}

func main() {
	chart := flag.String("chart", "docs/speed.svg", "write the chart to this `file`")
	onlyCosts := flag.Bool("costs", false, "only hold the predicted cycles against the clock, and list them")
	onlyProduct := flag.Bool("product", false, "only race the matrix product")
	onlyLoops := flag.String("loops", "", "only race the C loops, compiled for this `CPU`, which this machine must be able to run")
	flag.Parse()
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(stop)
			if !ok {
				panic(r)
			}
			fmt.Fprintln(os.Stderr, "bench:", failure.error)
			os.Exit(1)
		}
	}()
	b := &bench{scratch: must(os.MkdirTemp("", "weft-bench")), cpu: cmp.Or(*onlyLoops, "native"), start: time.Now()}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	b.weft = filepath.Join(b.scratch, "weft")
	b.progress("building weft")
	run("go", "build", "-o", b.weft, "./cmd/weft")
	if *onlyProduct {
		b.product()
		return
	}
	loops := b.unpack("loops")
	if *onlyLoops != "" {
		b.loops(loops)
		return
	}
	b.costs(loops, *onlyCosts)
	if *onlyCosts {
		return
	}
	overGo, overClang := b.goKernels(), b.loops(loops)
	b.product()
	b.libraries()
	b.program()
	panels := []panel{{"Go kernels, against the Go compiler", overGo}, {"C loops, against clang -O3", overClang}}
	check(os.WriteFile(*chart, draw(panels), 0o666))
	b.progress("wrote %s", *chart)
}
