package kernels

// The bounds checks of these have no plain count, and must not keep them from being vectorized.

//weft:kernel Keep
func keep(out, in []int32) (n int) {
	for _, v := range in {
		if v > 0 {
			out[n] = v
			n++
		}
	}
	return n
}

//weft:kernel KeepInPlace
func keepInPlace(x []int32, n int) int {
	for _, v := range x {
		if v&1 != 0 {
			x[n] = v
			n++
		}
	}
	return n
}

//weft:kernel Spread
func spread(out []float64, present []bool, values []float64, next int) int {
	for i, on := range present {
		if on {
			out[i] = values[next]
			next++
		}
	}
	return next
}

//weft:kernel CopyWhere
func copyWhere(out, x, y []int32) {
	for i, v := range x {
		if v > 0 {
			out[i] = y[i]
		}
	}
}

//weft:kernel Take
func take(out, x []uint32, at []uint32, mask uint32) {
	for i, j := range at {
		v := x[j&mask]
		out[i] = v*v*v*v>>3 + v/7
	}
}

//weft:kernel Correlate
func correlate(out, x, taps []float32) {
	for i := range out {
		var sum float32
		for k, tap := range taps {
			sum += float32(x[i+k] * tap)
		}
		out[i] = sum
	}
}

//weft:kernel Convolve
func convolve(out, x []float32, reach int) {
	for i := range out {
		var sum float32
		for k := range reach & 7 {
			sum = float32(sum*0.5) + x[i+6-k]
		}
		out[i] = sum
	}
}

//weft:kernel Mirror
func mirror(out, x []int16, by int16) {
	for i, v := range x {
		out[len(x)-1-i] = v / by
	}
}
