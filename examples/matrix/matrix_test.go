package matrix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func random(r *rand.Rand, n int, scale float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.NormFloat64() * scale)
	}
	return x
}

// digits returns a network of the size that reads handwritten digits, with random weights, and a batch of inputs.
func digits(batch int) (n Network, x []float32) {
	r, sizes := rand.New(rand.NewPCG(1, 2)), []int{784, 256, 128, 10}
	for i, outputs := range sizes[1:] {
		scale := 1 / math.Sqrt(float64(sizes[i]))
		n = append(n, Layer{Inputs: sizes[i], Weights: random(r, outputs*sizes[i], scale), Bias: random(r, outputs, 1)})
	}
	n[len(n)-1].Floor = float32(math.Inf(-1))
	return n, random(r, batch*sizes[0], 1)
}

func Example() {
	xor := Network{
		{Inputs: 2, Weights: []float32{1, 1, 1, 1}, Bias: []float32{0, -1}},
		{Inputs: 2, Weights: []float32{1, -2}, Bias: []float32{0}},
	}
	fmt.Println(xor.Infer([]float32{0, 0, 0, 1, 1, 0, 1, 1}, 4))
	// Output: [0 1 1 0]
}

func TestKernelAgreesWithPlainGo(t *testing.T) {
	for _, batch := range []int{1, 7, 100} {
		n, x := digits(batch)
		got, want := n.Infer(x, batch), n.infer(x, batch)
		for i := range want {
			if !(math.Abs(float64(got[i]-want[i])) < 1e-4) {
				t.Fatalf("in a batch of %d, output %d is %g and not %g", batch, i, got[i], want[i])
			}
		}
	}
}

func BenchmarkInfer(b *testing.B) {
	for _, batch := range []int{1, 16, 256} {
		n, x := digits(batch)
		time := func(name string, infer func([]float32, int) []float32) {
			b.Run(fmt.Sprintf("batch=%d/%s", batch, name), func(b *testing.B) {
				for b.Loop() {
					infer(x, batch)
				}
				b.ReportMetric(float64(n.Operations()*batch*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
			})
		}
		time("plain", n.infer)
		time("weft", n.Infer)
	}
}
