package kernels

import (
	"math"
	"math/bits"
)

type integer interface {
	~int8 | ~uint8 | ~int16 | ~uint32 | ~int64
}

func mix[T integer](x, y T) T {
	return x*y - x&^y + ^x>>1 - -y + x<<(y&0x7F) ^ x>>uint64(y) + x/(y|1) + x%(y|1) + min(x, y, 9)
}

type celsius int16

func integers(a int8, b uint8, c celsius, d uint32, e int64) (int8, uint8, celsius, uint32, int64) {
	return mix(a, int8(b)), mix(b, uint8(c)), mix(c, celsius(d)), mix(d, uint32(e)), mix(e, int64(a))
}

func shifts(x int32, y uint16, n int8, far uint64) (int32, int32, uint16, uintptr) {
	return x << far, x >> n, y >> n, uintptr(far) / uintptr(n)
}

func conversions(x float64, y float32, n int64, u uint64) (a int32, b uint8, c uint64, d, e float32, f float64) {
	return int32(x), uint8(y), uint64(x), float32(n), float32(x) + float32(math.Sqrt(float64(y))), float64(u) / float64(y)
}

func floats(x, y float64, sign int8) ([9]float64, [5]bool) {
	return [...]float64{
		math.Abs(x), math.Floor(x), math.Ceil(x), math.Trunc(y), math.Round(x), math.RoundToEven(y), math.Copysign(2, float64(sign)), math.Min(x, y), math.Max(x, y),
	}, [...]bool{math.IsNaN(x), math.IsInf(x, int(sign)), math.Signbit(float64(sign) / 3), x != y, math.Float64bits(x)&1 != 0}
}

//weft:kernel Fused
func fused(x []float64, y float64) {
	for i := range x {
		x[i] = math.FMA(x[i], y, 1)
	}
}

func bitsOf(a uint8, b uint16, c uint32, d uint64, k int8) ([5]int, [7]uint64) {
	high, low := bits.Mul64(d, d*3)
	sum, carry := bits.Add64(d, high, uint64(a&1))
	difference, borrow := bits.Sub32(c, uint32(b), uint32(carry))
	return [...]int{bits.OnesCount8(a), bits.LeadingZeros16(b), bits.TrailingZeros32(c), bits.Len(uint(d)), bits.Len8(a)},
		[...]uint64{low, sum, uint64(difference + borrow), uint64(bits.RotateLeft16(b, int(k))), uint64(bits.Reverse32(c)), bits.ReverseBytes64(d), bits.RotateLeft64(d, int(k))}
}

//weft:kernel Complex
func complexes(x []complex64, y complex64) (complex128, bool) {
	for i := range x {
		x[i] = -x[i]*y + complex(imag(y), real(x[i]))
	}
	return complex128(y) - 1i, len(x) > 0 && x[0] == y
}

type particle struct {
	alive  bool
	kind   uint8
	x, y   float32
	charge [3]int16
}

func (p particle) total() int16 { return p.charge[0] + p.charge[1] + p.charge[2] }

func (p *particle) move(by point) { p.x, p.y = p.x+by.x, p.y+by.y }

type point struct{ x, y float32 }

//weft:kernel Structs
func structs(all []particle, by point, _ struct{}, spare *particle) (last particle, same int) {
	for i, p := range all {
		if p.alive {
			all[i].move(by)
			last, all[i].charge[p.kind%4] = p, p.total()
		}
		if p.charge == last.charge || (point{p.x, p.y}) == by {
			same++
		}
	}
	last, *spare = *spare, last
	return last, same
}

type matrix struct {
	cells  []int32
	stride uint8
	names  map[string]int
}

//weft:kernel Scale
func scale(m *matrix, by int32) {
	for i := 0; i < len(m.cells); i++ {
		m.cells[i] *= by + int32(m.stride)
	}
}

//weft:kernel Arrays
func arrays(a [4]int16, p *[5]int16, n uint8, x []int16) ([4]int16, [2]int16) {
	b := [4]int16{1, 2, 3}
	for range n % 5 {
		a, b = b, a
		a[n%4]++
	}
	for i, v := range *p {
		p[(i+1)%5] += v
	}
	return a, [2]int16(x)
}

var squares = [16]uint8{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225}

var weights = []int32{3, -1, 4}

const digits = "0123456789abcdef"

//weft:kernel Tables
func tables(out, in []byte) (total int32) {
	var counts [256]int32
	for i, v := range in {
		out[i] = digits[v>>4] + squares[v&15]
		counts[v]++
	}
	for v, n := range counts {
		total += n * weights[v%len(weights)]
	}
	return total
}

func slicesOf(x []int16, text string, p *[6]byte, form uint8, i, j, k int8) ([]int16, string, int) {
	switch form % 8 {
	case 0:
		x = x[i:]
	case 1:
		x = x[i:j]
	case 2:
		x = x[i:j:k]
	case 3:
		text = text[i:j]
	case 4:
		return nil, text[:uint64(i)], cap(p[j:])
	case 5:
		return x, "", len(p[:j:k])
	case 6:
		clear(x[:i])
	default:
		return x, text, copy(x[i:], x[j:]) + copy(p[:], text)
	}
	return x, text, cap(x)
}

func text(a, b string) (hash uint32, order [4]bool) {
	for i, r := range a {
		hash = hash*31 + uint32(r) + uint32(i)
	}
	return hash, [...]bool{a == b, a < b, a >= b[:len(b)/2], b == "é"}
}

func apply[T any](x []T, f func(T) T) {
	for i := range x {
		x[i] = f(x[i])
	}
}

//weft:kernel Closure
func closure(x, y []int32, by int32) int64 {
	if len(x) > len(y) {
		panic("x is too \"long\"")
	}
	apply(x, func(v int32) int32 { return v + by })
	return Sum(x...)
}

//weft:kernel Nothing
func nothing() {}
