// Package kernels has a kernel for each part of Go that weft translates. Products are converted where arm64's
// compiler would fuse them.
package kernels

import "math"

//weft:kernel Saxpy
func saxpy(a float32, x, y []float32) {
	for i := range x {
		y[i] += float32(a * x[i])
	}
}

//weft:kernel Sum
func sum(x ...int32) (total int64) {
	for _, v := range x {
		total += int64(v)
	}
	return total
}

//weft:kernel OrderedSum
func orderedSum(x []float64) (total float64) {
	for i := 0; i < len(x); i++ {
		total += x[i]
	}
	return
}

//weft:kernel Stencil
func stencil(out, in []int16, n int) {
	for i := 1; i < n; i++ {
		out[i] = in[i-1] + 2*in[i] + in[i+1]
	}
}

//weft:kernel Gray
func gray(out, rgb []uint8) {
	for i := range len(out) {
		out[i] = uint8((77*uint32(rgb[3*i]) + 150*uint32(rgb[3*i+1]) + 29*uint32(rgb[3*i+2])) >> 8)
	}
}

//weft:kernel Backward
func backward(out, in []uint64) {
	for i := len(in) - 1; i >= 0; i-- {
		out[i] ^= in[i] >> 3
	}
}

//weft:kernel Gather
func gather(out, table []float32, at []uint8) {
	for i, j := range at {
		out[i] = table[j]
	}
}

//weft:kernel Find
func find(text string, c byte) int {
	for i := 0; i < len(text); i++ {
		if text[i] == c {
			return i
		}
	}
	return -1
}

//weft:kernel Bounds
func bounds(x []float32) (low, high float32) {
	low, high = float32(math.Inf(1)), float32(math.Inf(-1))
	for _, v := range x {
		low, high = min(low, v), max(high, v)
	}
	return low, high
}

//weft:kernel Divide
func divide(out, x, y []int32) {
	for i := range out {
		out[i] = x[i]/y[i] + x[i]%7
	}
}

//weft:kernel Product
func product(c, a, b []int32, size uint8) {
	n := int(size % 12)
	for i := range n {
		for j := range n {
			var sum int32
			for k := range n {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

//weft:kernel Chunks
func chunks(x []uint32) (h uint32) {
	for ; len(x) >= 4; x = x[4:] {
		h = h*31 + x[0] ^ x[1] + x[2] ^ x[3]
	}
	return h
}

//weft:kernel Branches
func branches(x []int8) (n int) {
	i := 0
outer:
	for {
	again:
		if i++; i > len(x) {
			break
		}
		switch v := x[i-1]; v & 15 {
		case 0, 1:
			goto again
		case 2:
			n++
			fallthrough
		case 3:
			n *= 3
		case 4:
			n ^= 5
		case 5:
			continue outer
		case 6:
			n -= int(v)
		case 7:
			if v < -100 {
				break outer
			}
		}
		n += 2
	}
	return n
}

func evens(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i += 2 {
		}
	}
}

//weft:kernel Iterate
func iterate(x []uint16) (total uint16) {
	for i := range evens(len(x)) {
		if x[i] == 0 {
			break
		}
		total += x[i]
	}
	return total
}

// Wide has more values than there are registers, so that it has a frame.
//
//weft:kernel Wide
func wide(x []uint32) (all [20]uint32) {
	var a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t uint32
	for _, v := range x {
		a, b, c, d, e, f, g, h, i, j = a+v, b^v, c+v>>1, d+v>>2, e+v>>3, f+v>>4, g+v>>5, h+v>>6, i+v>>7, j+v>>8
		k, l, m, n, o, p, q, r, s, t = k+v*3, l+v*5, m+v*7, n+v*9, o+v*11, p|v, q+v>>9, r+v>>10, s+v>>11, t+v>>12
	}
	return [...]uint32{a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t}
}
