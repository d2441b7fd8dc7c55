package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The lengths of the loops. The long one is odd, and its arrays fit the first cache.
const (
	long  = 2029
	short = 45
	tiny  = 4
)

// goKernels returns the gain of each kernel on long slices.
func (b *bench) goKernels() (gains []ratio) {
	b.progress("timing Go kernels")
	dir := b.unpack("go")
	_, requirements, _ := strings.Cut(string(must(os.ReadFile("go.mod"))), "\n")
	check(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module kernels\n"+requirements), 0o666))
	check(os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("go.sum")), 0o666))
	run(b.weft, "go", dir)
	worst := 0.0
	for line := range strings.Lines(run("go", "-C", dir, "run", ".", strconv.Itoa(long), strconv.Itoa(tiny))) {
		var name string
		var n int
		var plain, fast float64
		if must(fmt.Sscan(line, &name, &n, &plain, &fast)); n == long {
			gains = append(gains, ratio{name, plain / fast})
		} else {
			worst = max(worst, fast-plain)
		}
	}
	fmt.Printf("%d Go kernels: %.3g times as fast as Go's code at %d elements, and at most %.1f ns slower at %d\n", len(gains), geomean(gains), long, worst, tiny)
	return gains
}
