//go:build !appengine

package kernels

const tenth = 1.0 / 10

//weft:kernel Tagged
func tagged(x []float64) {
	for i := range x {
		x[i] += tenth
	}
}
