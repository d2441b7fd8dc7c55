// Package matrix runs a small neural network in plain Go, with three loops to a layer. `go generate` tiles them, so
// they run at about the speed of a tuned BLAS.
package matrix

// In another module this line is: go:generate weft go
//go:generate go run ../../cmd/weft go

// Layer is a dense layer. Weights has a row of Inputs numbers for each element of Bias.
type Layer struct {
	Inputs  int
	Weights []float32
	Bias    []float32
	// Floor is the least output: 0 for a rectifier, and minus infinity for none.
	Floor float32
}

// apply fills out with the outputs for each of a batch of inputs, which are the rows of x.
//
//weft:kernel Apply reassociate
func (l *Layer) apply(out, x []float32, batch int) {
	weights, bias, inputs, floor := l.Weights, l.Bias, l.Inputs, l.Floor
	for i := range batch {
		for j, sum := range bias {
			for k := range inputs {
				sum += x[i*inputs+k] * weights[j*inputs+k]
			}
			out[i*len(bias)+j] = max(sum, floor)
		}
	}
}

// Network is some layers, each of which takes the outputs of the one before.
type Network []Layer

// infer returns the last layer's outputs for a batch of inputs.
//
//weft:kernel Infer reassociate
func (n Network) infer(x []float32, batch int) []float32 {
	for i := range n {
		out := make([]float32, batch*len(n[i].Bias))
		n[i].apply(out, x, batch)
		x = out
	}
	return x
}

// Operations returns the multiplications and additions for one input.
func (n Network) Operations() (count int) {
	for _, l := range n {
		count += 2 * len(l.Weights)
	}
	return count
}
