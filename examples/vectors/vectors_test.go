package vectors

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// sample has whole numbers, so that no order of a sum rounds.
type sample struct {
	x, y, rows []float32
	p, q       []int8
	v, w       []uint64
	text       string
	bytes      []byte
}

func newSample(n int) (s sample) {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	for range n {
		s.x, s.y = append(s.x, float32(r.IntN(19)-9)), append(s.y, float32(r.IntN(19)-9))
		s.p, s.q, s.v, s.w = append(s.p, int8(r.Int())), append(s.q, int8(r.Int())), append(s.v, r.Uint64()), append(s.w, r.Uint64())
		s.bytes = append(s.bytes, byte(r.Int()))
	}
	for range 8 * n {
		s.rows = append(s.rows, float32(r.IntN(19)-9))
	}
	s.text = strings.Repeat("a", n) + "\"\n"[:n%3]
	return s
}

func TestKernelsAgreeWithPlainGo(t *testing.T) {
	for n := range 300 {
		s := newSample(n)
		row, distance := Nearest(s.rows, s.x)
		wantRow, wantDistance := nearest(s.rows, s.x)
		for name, agrees := range map[string]bool{
			"Dot": Dot(s.x, s.y) == dot(s.x, s.y), "Nearest": row == wantRow && distance == wantDistance,
			"DotInt8": DotInt8(s.p, s.q) == dotInt8(s.p, s.q), "Hamming": Hamming(s.v, s.w) == hamming(s.v, s.w),
			"IndexSpecial": IndexSpecial(s.text) == indexSpecial(s.text), "CountDigits": CountDigits(s.bytes) == countDigits(s.bytes),
		} {
			if !agrees {
				t.Errorf("%s differs at length %d", name, n)
			}
		}
	}
}

func race[T any](b *testing.B, name string, plain, generated func() T) {
	for _, side := range []struct {
		name string
		call func() T
	}{{"go", plain}, {"weft", generated}} {
		b.Run(name+"/"+side.name, func(b *testing.B) {
			for b.Loop() {
				side.call()
			}
		})
	}
}

func Benchmark(b *testing.B) {
	s := newSample(768)
	row := func(best int, _ float32) int { return best }
	race(b, "Dot", func() float32 { return dot(s.x, s.y) }, func() float32 { return Dot(s.x, s.y) })
	race(b, "Nearest", func() int { return row(nearest(s.rows, s.x)) }, func() int { return row(Nearest(s.rows, s.x)) })
	race(b, "DotInt8", func() int32 { return dotInt8(s.p, s.q) }, func() int32 { return DotInt8(s.p, s.q) })
	race(b, "Hamming", func() int { return hamming(s.v, s.w) }, func() int { return Hamming(s.v, s.w) })
	race(b, "IndexSpecial", func() int { return indexSpecial(s.text) }, func() int { return IndexSpecial(s.text) })
	race(b, "CountDigits", func() int { return countDigits(s.bytes) }, func() int { return CountDigits(s.bytes) })
}
