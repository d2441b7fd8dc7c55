//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
)

// sumShape is a loop that sums terms, and returns at the first overflow.
type sumShape struct {
	stride                                     int
	subtracts, multiplies, addsTwice, isMasked bool
	stores, searches                           bool
}

func buildSum[S, T b.Integer](f *b.Func, shape sumShape) {
	terms, valid, sum := b.SliceParam[T](f), b.SliceParam[byte](f), b.NewVar(b.Param[S](f))
	seen, one := b.SliceParam[T](f), b.Const[byte](f, 1)
	f.For(b.Const(f, 0), seen.Len(), func(i b.Value[int]) {
		narrow := terms.At(i.Mul(b.Const(f, shape.stride)))
		x, isValid := b.Convert[S](narrow), b.ConstBool(f, true)
		leaveIf := func(overflows b.Bool) { f.If(overflows, func() { f.Return(i, sum.Get()) }) }
		if shape.isMasked {
			bits := b.Shr(valid.At(b.Shr(i, b.Const(f, 3))), b.Convert[byte](b.And(i, b.Const(f, 7))))
			isValid = b.And(bits, one).Eq(one)
		}
		if shape.searches {
			leaveIf(narrow.Eq(b.Const[T](f, 77)))
		}
		f.If(isValid, func() {
			if shape.multiplies {
				leaveIf(b.MulOverflows(x, x))
				x = x.Mul(x)
			}
			if shape.addsTwice {
				sum.Set(sum.Get().Add(x))
			}
			if shape.subtracts {
				leaveIf(b.SubOverflows(sum.Get(), x))
				sum.Set(sum.Get().Sub(x))
			} else {
				leaveIf(b.AddOverflows(sum.Get(), x))
				sum.Set(sum.Get().Add(x))
			}
		})
		if shape.stores {
			seen.Set(i, narrow)
		}
	})
	f.Return(b.Const(f, -1), sum.Get())
}

// vectorSumsAgree compares vector code with unoptimized code, on sums that start so far from a limit that they may
// reach it at any iteration.
func vectorSumsAgree[S, T b.Integer](t *testing.T, r *rand.Rand) {
	type sumFunc = func(terms []T, valid []byte, start S, seen []T) (int, S, error)
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	shape := sumShape{1 + oneIf(oneIn(4)), oneIn(3), oneIn(3), oneIn(4), oneIn(2), oneIn(3), oneIn(5)}
	var m b.Module
	m.Func("f", func(f *b.Func) { buildSum[S, T](f, shape) })
	plain := load[sumFunc](t, &m, weft.Options{Unoptimized: true})
	vectors := load[sumFunc](t, &m, weft.Options{VectorWidth: 4 << r.IntN(3)})
	for range 12 {
		n, spread, base := r.IntN(1<<r.IntN(16)), r.IntN(64), T(r.Uint64()>>r.IntN(64))
		terms, valid := make([]T, n*shape.stride), randomNumbers[byte](r, (n+7)/8)
		for i := range terms {
			terms[i] = base + T(r.Int64()>>spread)
		}
		distance := S(base) * S(r.IntN(2*n+1))
		start := S(r.IntN(2))<<(integersOf[S]().bits-1) + [...]S{distance, -distance, ^distance}[r.IntN(3)]
		seen, wantSeen := make([]T, n), make([]T, n)
		at, sum, err := vectors(terms, valid, start, seen)
		wantAt, wantSum, _ := plain(terms, valid, start, wantSeen)
		if at != wantAt || sum != wantSum || err != nil || !slices.Equal(seen, wantSeen) {
			t.Fatalf("%+v of %d %T from %T %d gives %d at %d, %v, want %d at %d",
				shape, n, base, start, start, sum, at, err, wantSum, wantAt)
		}
	}
}

func TestVectorSumsOverflowWhereScalarOnesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 13))
	for range 12 {
		vectorSumsAgree[int64, int64](t, r)
		vectorSumsAgree[int64, int32](t, r)
		vectorSumsAgree[int64, int16](t, r)
		vectorSumsAgree[int32, int16](t, r)
		vectorSumsAgree[int32, uint8](t, r)
		vectorSumsAgree[uint64, uint64](t, r)
		vectorSumsAgree[uint64, uint32](t, r)
		vectorSumsAgree[uint32, uint16](t, r)
	}
}
