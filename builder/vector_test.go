//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	b "github.com/weft/weft/builder"
)

var someLanes = []int{1, 3, 8, 21, 64}

func randomNumbers[T b.Number](r *rand.Rand, n int) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = T(r.IntN(201) - 100)
	}
	return all
}

// randomBits returns a mask, which is often empty or full.
func randomBits(r *rand.Rand, lanes int) uint64 {
	return [...]uint64{0, 1<<64 - 1, r.Uint64(), r.Uint64()}[r.IntN(4)] & (1<<lanes - 1)
}

func setLanes(bits uint64) (lanes []int) {
	for i := range 64 {
		if bits>>i&1 != 0 {
			lanes = append(lanes, i)
		}
	}
	return lanes
}

func lanesMove[T b.Number](t *testing.T, lanes int) {
	picks := []int{lanes - 1, 0, lanes / 2, 0}
	body := func(f *b.Func) {
		in, bits, i := b.SliceParam[T](f), b.Param[uint64](f), b.Param[int](f)
		x, out, n := in.VectorAt(b.Const(f, 0), lanes), b.SliceParam[T](f), 0
		doubled := b.NewVar(x)
		f.If(i.Ge(b.Const(f, 0)), func() { doubled.Set(doubled.Get().Mul(b.Const[T](f, 2))) })
		for _, y := range []b.Value[T]{
			x.ReduceAdd(), x.ReduceMin(), x.ReduceMax(), x.Shuffle(picks...).Concat(x), x.WithLane(i, b.Const[T](f, 7)),
			b.Splat(x.Lane(i), 2), b.ConstVector[T](f, 4, 5).Concat(b.Const[T](f, 6)), b.Iota[T](f, lanes),
			x.Compress(b.MaskFromBits(bits, lanes)), doubled.Get(),
		} {
			out.SetVector(b.Const(f, n), y)
			n += y.Lanes()
		}
	}
	r := rand.New(rand.NewPCG(9, uint64(lanes)))
	for f := range compiled[func([]T, uint64, int, []T) error](t, body) {
		for range 20 {
			x, bits, i := randomNumbers[T](r, lanes), randomBits(r, lanes), r.IntN(lanes)
			var sum T
			changed, numbers, kept, doubled := slices.Clone(x), make([]T, lanes), make([]T, lanes), make([]T, lanes)
			for lane := range x {
				sum, numbers[lane], doubled[lane] = sum+x[lane], T(lane), 2*x[lane]
			}
			for n, lane := range setLanes(bits) {
				kept[n] = x[lane]
			}
			changed[i] = 7
			want := slices.Concat([]T{sum, slices.Min(x), slices.Max(x), x[picks[0]], x[0], x[picks[2]], x[0]},
				x, changed, []T{x[i], x[i], 4, 5, 6}, numbers, kept, doubled)
			got := make([]T, len(want))
			if err := f(x, bits, i, got); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%T %v, %x and %d give %v\n got %v\nwant %v", x, x, bits, i, err, got, want)
			}
			errs := []error{f(x, 0, lanes, got), f(x, 0, -1, got), f(x[1:], 0, 0, got), f(x, 0, 0, got[1:])}
			for _, err := range errs {
				if !errors.Is(err, b.ErrIndex) {
					t.Fatalf("an index out of range gives %v", err)
				}
			}
		}
	}
}

func TestLanesMove(t *testing.T) {
	for _, lanes := range someLanes {
		lanesMove[uint8](t, lanes)
		lanesMove[int32](t, lanes)
	}
	lanesMove[float64](t, 6)
}

func TestMasksAndBitwiseReductions(t *testing.T) {
	for _, lanes := range someLanes {
		body := func(f *b.Func) {
			x, n := b.PointerParam[int16](f).LoadVector(lanes), b.Param[int](f)
			mask := b.NewVarOf(x.Lt(b.Const[int16](f, 0)))
			f.If(n.Ne(b.Const(f, 77)), func() { mask.Set(mask.Get().And(b.FirstLanes(n, lanes))) })
			m := mask.Get()
			put := next(f, b.SliceParam[int](f))
			put(b.Convert[int](m.Bits()), m.Count(), m.First(), m.Any().Count(), m.All().Count(),
				b.Convert[int](b.ReduceAnd(x)), b.Convert[int](b.ReduceOr(x)), b.Convert[int](b.ReduceXor(x)))
		}
		r := rand.New(rand.NewPCG(10, uint64(lanes)))
		for f := range compiled[func(*int16, int, []int) error](t, body) {
			for _, n := range slices.Concat(edgeIndices, edgeIndices, []int{77, lanes - 1, lanes, 1 << 32}) {
				x, bits := make([]int16, lanes), randomBits(r, lanes)
				and, or, xor := -1, 0, 0
				for i := range x {
					x[i] = int16(r.IntN(1<<15)) | -int16(bits>>i&1)<<15
					and, or, xor = and&int(x[i]), or|int(x[i]), xor^int(x[i])
				}
				bits &= 1<<max(0, n) - 1
				set, got := setLanes(bits), make([]int, 8)
				want := []int{
					int(bits), len(set), append(set, lanes)[0], oneIf(bits != 0), oneIf(len(set) == lanes),
					and, or, xor,
				}
				if err := f(&x[0], n, got); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%d and %d give %d, %v, want %d", x, n, got, err, want)
				}
			}
		}
	}
}

// maskedAccess is an operation on s, and the place in s of each lane that is set, which is the nth of those.
type maskedAccess[T b.Number] struct {
	name    string
	isStore bool
	build   func(s b.Slice[T], i b.Value[int], x b.Value[T], active b.Bool, backward b.Value[int]) b.Value[T]
	place   func(i, lane, n int) int
}

func maskedAccesses[T b.Number]() []maskedAccess[T] {
	type index = b.Value[int]
	inPlace := func(i, lane, _ int) int { return i + lane }
	backward := func(i, lane, _ int) int { return i - lane/2 }
	return []maskedAccess[T]{
		{"MaskedAt", false, func(s b.Slice[T], i index, _ b.Value[T], active b.Bool, _ index) b.Value[T] {
			return s.MaskedAt(i, active)
		}, inPlace},
		{"Gather", false, func(s b.Slice[T], _ index, _ b.Value[T], active b.Bool, indices index) b.Value[T] {
			return s.Gather(indices, active)
		}, backward},
		{"SetMasked", true, func(s b.Slice[T], i index, x b.Value[T], active b.Bool, _ index) b.Value[T] {
			s.SetMasked(i, x, active)
			return x
		}, inPlace},
		{"Scatter", true, func(s b.Slice[T], _ index, x b.Value[T], active b.Bool, indices index) b.Value[T] {
			s.Scatter(indices, x, active)
			return x
		}, backward},
		{"SetCompressed", true, func(s b.Slice[T], i index, x b.Value[T], active b.Bool, _ index) b.Value[T] {
			return b.Select(s.SetCompressed(i, x, active).Eq(active.Count()), x, x.Neg())
		}, func(i, _, n int) int { return i + n }},
	}
}

func masksGuardMemory[T b.Number](t *testing.T, lanes int) {
	r := rand.New(rand.NewPCG(11, uint64(lanes)))
	for _, access := range maskedAccesses[T]() {
		body := func(f *b.Func) {
			s, i, x, bits := b.SliceParam[T](f), b.Param[int](f), b.PointerParam[T](f), b.Param[uint64](f)
			backward := i.Sub(b.Shr(b.Iota[int](f, lanes), b.Const(f, 1)))
			x.Store(access.build(s, i, x.LoadVector(lanes), b.MaskFromBits(bits, lanes), backward))
		}
		for f := range compiled[func([]T, int, *T, uint64) error](t, body) {
			for range 200 {
				s, x, bits := randomNumbers[T](r, 2*lanes), randomNumbers[T](r, lanes), randomBits(r, lanes)
				length, i := r.IntN(len(s)+1), r.IntN(lanes+2)-1
				wantS, wantX, fails := slices.Clone(s), make([]T, lanes), false
				for n, lane := range setLanes(bits) {
					switch place := access.place(i, lane, n); {
					case i < 0 || place < 0 || place >= length:
						fails = true
					case access.isStore:
						wantS[place] = x[lane]
					default:
						wantX[lane] = s[place]
					}
				}
				if fails {
					wantS = slices.Clone(s)
				}
				if fails || access.isStore {
					wantX = slices.Clone(x)
				}
				err := f(s[:length], i, &x[0], bits)
				if errors.Is(err, b.ErrIndex) != fails || !slices.Equal(s, wantS) || !slices.Equal(x, wantX) {
					t.Fatalf("%s at %d of %d under %x gives %v, %v, %v, want %v, %v",
						access.name, i, length, bits, s, x, err, wantS, wantX)
				}
			}
		}
	}
}

func TestMasksGuardMemory(t *testing.T) {
	masksGuardMemory[uint8](t, 19)
	masksGuardMemory[int16](t, 1)
	masksGuardMemory[int32](t, 8)
	masksGuardMemory[float64](t, 3)
}
