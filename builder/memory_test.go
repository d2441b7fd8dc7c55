//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	b "github.com/weft/weft/builder"
)

type (
	price  int32
	header struct {
		isLive bool
		price  price
	}
	order struct {
		kind byte
		header
		Sizes  [3]uint16
		note   string
		parts  [][]float32
		lookup map[string]int
		next   *order
		total  b.Int128
	}
)

func TestStructsHaveGosLayout(t *testing.T) {
	body := func(f *b.Func) {
		current, n := b.NewVarOf(b.PointerParam[order](f)), b.Param[int](f)
		f.While(func() b.Bool { return current.Get().IsNil().Not() }, func() {
			o := current.Get()
			note := b.LoadString(b.Field[string](o, "note"))
			sum := b.NewVar(b.Convert[int](b.Field[int32](o, "price").Load()).Add(note.Len()))
			parts := b.LoadSlice(b.Field[[][]float32](o, "parts"))
			f.For(b.Const(f, 0), parts.Len(), func(i b.Value[int]) {
				part := b.LoadSlice(parts.Addr(i))
				f.For(b.Const(f, 0), part.Len(), func(j b.Value[int]) {
					sum.Set(sum.Get().Add(b.Convert[int](part.At(j))))
				})
			})
			sizes := b.Elements[uint16](b.Field[[3]uint16](o, "Sizes"))
			sizes.Set(n, b.Convert[uint16](b.Field[byte](o, "kind").Load()))
			b.Field[b.Int128](o, "total").Store(b.Convert[b.Int128](sum.Get()))
			isLive := b.Field[bool](o, "isLive")
			b.StoreBool(isLive, b.LoadBool(isLive).Not())
			current.Set(b.LoadPointer(b.Field[*order](o, "next")))
		})
	}
	orders := func() *order {
		last := &order{kind: 7, header: header{true, -100}, note: "four", parts: [][]float32{{1, 2}, nil, {30}}}
		return &order{kind: 9, header: header{false, 5}, next: last, lookup: map[string]int{}}
	}
	for f := range compiled[func(*order, int) error](t, body) {
		got, want := orders(), orders()
		want.isLive, want.Sizes[2], want.total = true, 9, b.Int128{Lo: 5}
		want.next.isLive, want.next.Sizes[2], want.next.total = false, 7, b.Int128{Lo: 1<<64 - 63, Hi: -1}
		if err := f(got, 2); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %+v, %v", got, got.next, err)
		}
		if err := f(got, 3); !errors.Is(err, b.ErrIndex) {
			t.Errorf("an index beyond the array gives %v", err)
		}
	}
}

func TestWholeStructsMove(t *testing.T) {
	type point struct {
		x, y, z int16
		isSet   bool
	}
	rotate := func(f *b.Func) {
		s := b.SliceParam[point](f)
		held := b.NewVar(s.At(s.Len().Sub(b.Const(f, 1))))
		f.For(b.Const(f, 0), s.Len(), func(i b.Value[int]) {
			own := s.At(i)
			s.Set(i, held.Get())
			held.Set(own)
		})
	}
	for f := range compiled[func([]point) error](t, rotate) {
		s := []point{{1, 2, 3, true}, {4, 5, 6, false}, {7, 8, -9, true}}
		want := []point{s[2], s[0], s[1]}
		if err := f(s); err != nil || !slices.Equal(s, want) {
			t.Errorf("got %v, %v", s, err)
		}
	}
}

var edgeIndices = []int{math.MinInt, -8, -1, 0, 1, 2, 3, 4, 5, 6, 9, 10, 11, math.MaxInt - 3, math.MaxInt}

func TestReslicing(t *testing.T) {
	body := func(f *b.Func) {
		s, other, low, high := b.SliceParam[int32](f), b.SliceParam[int32](f), b.Param[int](f), b.Param[int](f)
		s.Prefetch(high)
		f.Return(b.Choose(low.Eq(high), other, s.Slice(low, high)))
	}
	s, other := []int32{1, 2, 3, 4, 5}, []int32{9}
	lows, highs := pairs(edgeIndices)
	for f := range compiled[func(s, other []int32, low, high int) ([]int32, error)](t, body) {
		for i, low := range lows {
			high, want, wantErr := highs[i], []int32(nil), b.ErrIndex
			if 0 <= low && low <= high && high <= len(s) {
				want, wantErr = [...][]int32{s[low:high], other}[oneIf(low == high)], nil
			}
			if got, err := f(s, other, low, high); !slices.Equal(got, want) || !errors.Is(err, wantErr) {
				t.Errorf("[%d:%d] gives %v, %v", low, high, got, err)
			}
		}
	}
}

func TestUnalignedAccesses(t *testing.T) {
	body := func(f *b.Func) {
		s, from, to := b.SliceParam[byte](f), b.Param[int](f), b.Param[int](f)
		x := b.LoadUnaligned[uint64](s, from)
		b.StoreUnaligned(s, to, b.Convert[float32](x))
		f.Return(x)
	}
	froms, tos := pairs(edgeIndices)
	for f := range compiled[func([]byte, int, int) (uint64, error)](t, body) {
		for i, from := range froms {
			s, to := []byte("0123456789"), tos[i]
			want, wantBytes, wantErr := uint64(0), slices.Clone(s), b.ErrIndex
			if from >= 0 && from <= len(s)-8 && to >= 0 && to <= len(s)-4 {
				want, wantErr = binary.LittleEndian.Uint64(s[from:]), nil
				binary.LittleEndian.PutUint32(wantBytes[to:], math.Float32bits(float32(want)))
			}
			if got, err := f(s, from, to); got != want || !slices.Equal(s, wantBytes) || !errors.Is(err, wantErr) {
				t.Errorf("from %d to %d gives %x, %q, %v", from, to, got, s, err)
			}
		}
		if _, err := f(nil, 0, 0); !errors.Is(err, b.ErrIndex) {
			t.Errorf("no bytes give %v", err)
		}
	}
}

func TestConstantTables(t *testing.T) {
	type unit struct {
		isMetric bool
		name     string
		factors  [2]float32
		wide     b.Int128
	}
	units := []unit{
		{true, "metre", [2]float32{1, 2}, b.Int128{Hi: -2}},
		{false, "", [2]float32{3, -4}, b.Int128{Hi: 8}},
	}
	squares := []int16{0, -1}
	body := func(f *b.Func) {
		i := b.Param[int](f)
		u := b.ConstSlice(f, units).Addr(i)
		f.Return(b.LoadBool(b.Field[bool](u, "isMetric")), b.LoadString(b.Field[string](u, "name")),
			b.Elements[float32](b.Field[[2]float32](u, "factors")).At(i), b.Field[b.Int128](u, "wide").Load(),
			b.ConstSlice(f, squares).At(i), b.ConstSlice[int](f, nil).Len())
	}
	for f := range compiled[func(int) (bool, string, float32, uint64, int64, int16, int, error)](t, body) {
		for i, want := range units {
			isMetric, name, factor, _, high, square, none, err := f(i)
			rightUnit := isMetric == want.isMetric && name == want.name && factor == want.factors[i]
			if !rightUnit || high != want.wide.Hi || square != squares[i] || none != 0 || err != nil {
				t.Error(i, "gives", isMetric, strings.Clone(name), factor, high, square, none, err)
			}
		}
	}
}
