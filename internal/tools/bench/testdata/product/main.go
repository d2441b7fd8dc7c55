// This program prints, for each size, the GFLOPS of a product of square matrices on one thread: in plain Go, with weft,
// with gonum and, if $WEFT_OPENBLAS names that library's file, with OpenBLAS.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

//weft:kernel Product reassociate
func product(c, a, b []float32, n int) {
	for i := range n {
		for j := range n {
			var sum float32
			for k := range n {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

type rival struct {
	name     string
	multiply func(c, a, b []float32, n int)
}

func withGonum(c, a, b []float32, n int) {
	gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, a, n, b, n, 0, c, n)
}

func openBLAS(path string) rival {
	const rowMajor, notTransposed = 101, 111
	library, err := purego.Dlopen(path, purego.RTLD_NOW)
	if err != nil {
		log.Fatal(err)
	}
	var sgemm func(order, transA, transB, m, n, k int32, alpha float32, a *float32, lda int32, b *float32, ldb int32,
		beta float32, c *float32, ldc int32)
	purego.RegisterLibFunc(&sgemm, library, "cblas_sgemm")
	return rival{"OpenBLAS", func(c, a, b []float32, size int) {
		n := int32(size)
		sgemm(rowMajor, notTransposed, notTransposed, n, n, n, 1, &a[0], n, &b[0], n, 0, &c[0], n)
	}}
}

// cpuTime returns the nanoseconds that the process has run, which other programs on the machine do not add to.
func cpuTime() int64 {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		log.Fatal(err)
	}
	return now.Nano()
}

// race returns the least time of each rival, over rounds in which they take turns. All must get the same product.
func race(rivals []rival, n int) (nanoseconds []float64) {
	const rounds, work = 9, 1 << 24
	a, b, c, want := make([]float32, n*n), make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
	for i := range a {
		a[i], b[i] = float32(rand.IntN(9)-4), float32(rand.IntN(9)-4) // so that sums are exact
	}
	product(want, a, b, n)
	for range rivals {
		nanoseconds = append(nanoseconds, math.Inf(1))
	}
	for range rounds {
		for i, r := range rivals {
			clear(c)
			r.multiply(c, a, b, n) // so that the caches and the vector units are warm
			calls, start := 1+work/(n*n*n), cpuTime()
			for range calls {
				r.multiply(c, a, b, n)
			}
			nanoseconds[i] = min(nanoseconds[i], float64(cpuTime()-start)/float64(calls))
			for j := range c {
				if c[j] != want[j] {
					log.Fatalf("%s is wrong at size %d", r.name, n)
				}
			}
		}
	}
	return nanoseconds
}

func main() {
	runtime.GOMAXPROCS(1)
	rivals := []rival{{"Go", product}, {"weft", Product}, {"gonum", withGonum}}
	if path := os.Getenv("WEFT_OPENBLAS"); path != "" {
		rivals = append(rivals, openBLAS(path))
	}
	for _, arg := range os.Args[1:] {
		n, _ := strconv.Atoi(arg)
		fmt.Printf("Product of %d x %d floats, in GFLOPS:", n, n)
		for i, nanoseconds := range race(rivals, n) {
			fmt.Printf(" %s %.1f", rivals[i].name, 2*float64(n*n*n)/nanoseconds)
		}
		fmt.Println()
	}
}
