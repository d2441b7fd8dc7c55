package kernels

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// Each of these is a form that libraries use, and must be vectorized as it stands.

type bitset struct{ words []uint64 }

//weft:kernel Union
func (s *bitset) union(other *bitset) {
	if len(s.words) < len(other.words) {
		panic(fmt.Sprintf("sets of %d and %d words", len(s.words), len(other.words)))
	}
	for i := 0; i < len(other.words); i++ {
		s.words[i] |= other.words[i]
	}
}

type plane struct {
	cells         []int32
	stride, width uint8
}

//weft:kernel Raise
func (p *plane) raise(row uint8) {
	for x := 0; x < int(p.width); x++ {
		p.cells[int(row&1)*int(p.stride)+x] += 3
	}
}

//weft:kernel Total
func total[S ~[]E, E ~int16 | ~uint8 | ~int](x S) (sum E) {
	for _, v := range x {
		sum += v
	}
	return sum
}

type column[T ~int32 | ~float32] struct{ values []T }

//weft:kernel Fill
func (c column[E]) fill(v E) {
	for i := range c.values {
		c.values[i] = v
	}
}

//weft:kernel Spaces
func spaces[T string | []byte](text T) (n int) {
	for i := range len(text) {
		if text[i] == ' ' {
			n++
		}
	}
	return n
}

//weft:kernel Added
func added(a, b []int32) []int32 {
	out := make([]int32, len(a))
	for i := range a {
		out[i] = a[i] + b[i]
	}
	return out
}

//weft:kernel Above
func above(dst, src []int32, limit int32) []int32 {
	dst = dst[:0]
	for _, v := range src {
		if v > limit {
			dst = append(dst, v)
		}
	}
	return dst
}

var errLarge = errors.New("too large")

//weft:kernel Narrow
func narrow(dst []uint8, src []uint16) error {
	for i, v := range src {
		if v > 250 {
			return fmt.Errorf("%d at %d: %w", v, i, errLarge)
		}
		dst[i] = uint8(v)
	}
	return nil
}

//weft:kernel Tally
func tally(x []int32, rare map[int32]int) (sum int32) {
	defer func() { rare[0]++ }()
	for _, v := range x {
		if v == 77 {
			rare[v]++
		}
		sum += v
	}
	return sum
}

//weft:kernel Letters
func letters(text string) (n int) {
	for _, r := range text {
		if r >= 'a' {
			n++
		}
	}
	return n
}

//weft:kernel Runes
func runes(text []byte) (n int) {
	for len(text) > 0 {
		_, size := utf8.DecodeRune(text)
		text = text[size:]
		n++
	}
	return n
}

//weft:kernel Mask
func mask(buf []byte, key uint64) []byte {
	for len(buf) >= 8 {
		binary.LittleEndian.PutUint64(buf, binary.LittleEndian.Uint64(buf)^key)
		buf = buf[8:]
	}
	return buf
}

//weft:kernel FlipWords
func flipWords(buf []byte) {
	words := unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(buf))), len(buf)/2)
	for i := range words {
		words[i] ^= 0x1234
	}
}

//weft:kernel Invert
func invert(m *image.Gray) {
	for i, v := range m.Pix {
		m.Pix[i] = 255 - v
	}
}

//weft:kernel Reds
func reds(pixels []color.RGBA) (sum uint32) {
	for _, p := range pixels {
		r, _, _, _ := p.RGBA()
		sum += r
	}
	return sum
}

//weft:kernel Smooth
func smooth(next, cur [][]int32) {
	for i := 1; i < len(cur); i++ {
		for j := 1; j < len(cur[i]); j++ {
			next[i][j] = cur[i-1][j] + cur[i][j-1]
		}
	}
}

func sumOf(x []int32) (sum int32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

//weft:kernel RowSums
func rowSums(rows [][]int32) []int32 {
	sums := make([]int32, len(rows))
	for i, row := range rows {
		sums[i] = sumOf(row)
	}
	return sums
}

//weft:kernel Churn
func churn(state []int32, rounds int) {
	for range rounds {
		for i, v := range state {
			state[i] = v ^ v<<5 + 1
		}
	}
}

//weft:kernel Span
func span(x []celsius) (celsius, bool) {
	return slices.Max(x) - slices.Min(x), slices.Contains(x, 77)
}

//weft:kernel Reversed
func reversed(out, x []int32) (sum int32) {
	for i, v := range slices.Backward(x) {
		out[len(x)-1-i] = v
	}
	for v := range slices.Values(x) {
		sum += v
	}
	return sum
}

type series []int32

func (s series) Len() int { return len(s) }

func (s series) At(i int) int32 { return s[i] }

//weft:kernel Peak
func (s series) peak() (top int32) {
	for i := 0; i < s.Len(); i++ {
		top = max(top, s.At(i))
	}
	return top
}

type matrix32 struct {
	cells        []int32
	rows, stride uint8
}

func (m *matrix32) at(i, j int) *int32 { return &m.cells[i*int(m.stride&7)+j] }

//weft:kernel AddTo
func (m *matrix32) addTo(other *matrix32, columns uint8) {
	for i := 0; i < int(m.rows&3); i++ {
		for j := range int(columns) {
			*m.at(i, j) = *other.at(i, j) + int32(m.rows)
		}
	}
}

type writer struct {
	buf     []byte
	skipped int
}

//weft:kernel Put
func (w *writer) put(text []byte) {
	w.buf = w.buf[:len(w.buf)/8]
	for _, c := range text {
		w.buf = append(w.buf, c^0x20)
		if c == 0 {
			w.skipped++
		}
	}
}

//weft:kernel Valid
func valid(text []byte) bool {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return false
		}
		i += size
	}
	return true
}
