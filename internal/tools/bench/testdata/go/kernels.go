package main

import "math/bits"

//weft:kernel Saxpy
func saxpy(a float32, x, y []float32) {
	for i := range x {
		y[i] += a * x[i]
	}
}

//weft:kernel Polynomial
func polynomial(out, x []float32) {
	for i, v := range x {
		out[i] = (((v*0.25+1)*v-0.5)*v+2)*v + 3
	}
}

//weft:kernel Stencil3
func stencil3(out, x []float32) {
	for i := range out {
		out[i] = 0.25*x[i] + 0.5*x[i+1] + 0.25*x[i+2]
	}
}

//weft:kernel Dot reassociate
func dot(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

//weft:kernel DotInt8
func dotInt8(x, y []int8) (sum int32) {
	for i := range x {
		sum += int32(x[i]) * int32(y[i])
	}
	return sum
}

//weft:kernel AbsoluteDifference
func absoluteDifference(x, y []uint8) (sum uint32) {
	for i := range x {
		sum += uint32(max(x[i], y[i]) - min(x[i], y[i]))
	}
	return sum
}

//weft:kernel MixSaturating
func mixSaturating(out, x, y []int16) {
	for i := range out {
		out[i] = int16(max(-32768, min(32767, int32(x[i])+int32(y[i]))))
	}
}

//weft:kernel RGBToGray
func rgbToGray(out, rgb []uint8) {
	for i := range out {
		out[i] = uint8((77*uint32(rgb[3*i]) + 150*uint32(rgb[3*i+1]) + 29*uint32(rgb[3*i+2])) >> 8)
	}
}

//weft:kernel Hamming
func hamming(x, y []uint64) (n int) {
	for i := range x {
		n += bits.OnesCount64(x[i] ^ y[i])
	}
	return n
}

//weft:kernel SumWhere
func sumWhere(x []int64, tag []int32) (sum int64) {
	for i := range x {
		if tag[i] > 0 {
			sum += x[i]
		}
	}
	return sum
}

//weft:kernel ArgMin
func argMin(x []int32) int {
	at, low := -1, int32(1<<31-1)
	for i, v := range x {
		if v < low {
			low, at = v, i
		}
	}
	return at
}

//weft:kernel Find
func find(x []uint32, key uint32) int {
	for i, v := range x {
		if v == key {
			return i
		}
	}
	return -1
}

//weft:kernel KeepPositive
func keepPositive(out, x []int32) (kept int) {
	for _, v := range x {
		if v > 0 {
			out[kept] = v
			kept++
		}
	}
	return kept
}

//weft:kernel PrefixSum
func prefixSum(out, x []uint32) {
	var sum uint32
	for i, v := range x {
		sum += v
		out[i] = sum
	}
}

//weft:kernel CountLines
func countLines(text []byte) (lines int) {
	for _, c := range text {
		if c == '\n' {
			lines++
		}
	}
	return lines
}

//weft:kernel ToUpper
func toUpper(out, text []byte) {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= 'a' && c <= 'z' {
			c -= 'a' - 'A'
		}
		out[i] = c
	}
}
