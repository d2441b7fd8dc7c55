package kernels

import "math"

//weft:kernel Dot reassociate
func dot(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

//weft:kernel Elementary reassociate
func elementary(exp, log, sin, cos, x []float64) {
	for i, v := range x {
		exp[i], log[i] = math.Exp(v), math.Log(v)
	}
	for i, v := range x {
		sin[i], cos[i] = math.Sincos(v)
	}
}

//weft:kernel Sine reassociate
func sine(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Sin(float64(v)))
	}
}

//weft:kernel Further reassociate
func further(out [][7]float64, x []float64) {
	for i, v := range x {
		out[i][0], out[i][1], out[i][2], out[i][3] = math.Tanh(v), math.Exp2(v), math.Log2(v), math.Log1p(v)
	}
	for i, v := range x {
		out[i][4], out[i][5], out[i][6] = math.Erf(v), math.Pow(v, 1.5), math.Atan2(v, -2)
	}
}
