// This program prints, for each kernel and length, the nanoseconds that Go's code and weft's take.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

func random[T int8 | uint8 | int16 | int32 | uint32 | int64 | uint64](n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rand.Uint64())
	}
	return x
}

func reals(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = rand.Float32()
	}
	return x
}

// nanoseconds returns the least time of a call, over rounds in which the functions take turns.
func nanoseconds(n int, functions [2]func()) (best [2]float64) {
	const rounds, elements = 25, 1 << 19
	best = [...]float64{math.Inf(1), math.Inf(1)}
	for range rounds {
		for i, f := range functions {
			calls, start := elements/(n+16), time.Now()
			for range calls {
				f()
			}
			best[i] = min(best[i], float64(time.Since(start))/float64(calls))
		}
	}
	return best
}

// Results go here, so that no call is optimized away.
var (
	integer int
	float   float32
)

func main() {
	for _, arg := range os.Args[1:] {
		n, _ := strconv.Atoi(arg)
		f, g, h := reals(n), reals(n), reals(n+2)
		a, b, rgb, c, d := random[uint8](n), random[uint8](n), random[uint8](3*n), random[int8](n), random[int8](n)
		p, q, r := random[int16](n), random[int16](n), random[int16](n)
		i, j, u, v := random[int32](n), random[int32](n), random[uint32](n), random[uint32](n)
		w, x, y := random[int64](n), random[uint64](n), random[uint64](n)
		race := func(name string, plain, fast func()) {
			times := nanoseconds(n, [...]func(){plain, fast})
			fmt.Println(name, n, times[0], times[1])
		}
		race("saxpy", func() { saxpy(0.5, f, g) }, func() { Saxpy(0.5, f, g) })
		race("polynomial", func() { polynomial(g, f) }, func() { Polynomial(g, f) })
		race("stencil3", func() { stencil3(g, h) }, func() { Stencil3(g, h) })
		race("dot", func() { float = dot(f, g) }, func() { float = Dot(f, g) })
		race("dot_i8", func() { integer = int(dotInt8(c, d)) }, func() { integer = int(DotInt8(c, d)) })
		race("absolute_difference", func() { integer = int(absoluteDifference(a, b)) }, func() { integer = int(AbsoluteDifference(a, b)) })
		race("mix_saturating", func() { mixSaturating(p, q, r) }, func() { MixSaturating(p, q, r) })
		race("rgb_to_gray", func() { rgbToGray(b, rgb) }, func() { RGBToGray(b, rgb) })
		race("hamming", func() { integer = hamming(x, y) }, func() { integer = Hamming(x, y) })
		race("sum_where", func() { integer = int(sumWhere(w, i)) }, func() { integer = int(SumWhere(w, i)) })
		race("argmin", func() { integer = argMin(i) }, func() { integer = ArgMin(i) })
		race("find", func() { integer = find(u, 1) }, func() { integer = Find(u, 1) })
		race("keep_positive", func() { integer = keepPositive(j, i) }, func() { integer = KeepPositive(j, i) })
		race("prefix_sum", func() { prefixSum(v, u) }, func() { PrefixSum(v, u) })
		race("count_lines", func() { integer = countLines(a) }, func() { integer = CountLines(a) })
		race("to_upper", func() { toUpper(b, a) }, func() { ToUpper(b, a) })
	}
}
