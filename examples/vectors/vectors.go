// Package vectors searches embeddings and scans bytes. Each kernel is a plain Go function, which `go generate` turns
// into SIMD assembly under the name in the comment above it.
package vectors

import (
	"math"
	"math/bits"
)

// In another module this line is: go:generate weft go
//go:generate go run ../../cmd/weft go

//weft:kernel Dot reassociate
func dot(x, y []float32) (sum float32) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// nearest returns the row of a matrix that is closest to a query, and its squared distance.
//
//weft:kernel Nearest reassociate
func nearest(rows, query []float32) (best int, least float32) {
	best, least = -1, float32(math.Inf(1))
	for r := 0; len(query) > 0 && len(rows) >= len(query); r, rows = r+1, rows[len(query):] {
		var distance float32
		for i, q := range query {
			distance += (rows[i] - q) * (rows[i] - q)
		}
		if distance < least {
			best, least = r, distance
		}
	}
	return best, least
}

//weft:kernel DotInt8
func dotInt8(x, y []int8) (sum int32) {
	for i := range x {
		sum += int32(x[i]) * int32(y[i])
	}
	return sum
}

//weft:kernel Hamming
func hamming(x, y []uint64) (distance int) {
	for i := range x {
		distance += bits.OnesCount64(x[i] ^ y[i])
	}
	return distance
}

// indexSpecial returns where text has the first byte that JSON must escape, or -1.
//
//weft:kernel IndexSpecial
func indexSpecial(text string) int {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			return i
		}
	}
	return -1
}

//weft:kernel CountDigits
func countDigits(text []byte) (n int) {
	for _, c := range text {
		if c >= '0' && c <= '9' {
			n++
		}
	}
	return n
}
