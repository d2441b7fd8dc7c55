//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	b "github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

// load compiles a module, checks that it is valid IR that reads back, and returns the function f.
func load[F any](t *testing.T, m *b.Module, o weft.Options) F {
	t.Helper()
	module, err := m.Finish(weft.Target{})
	if err != nil {
		t.Fatal(err)
	}
	if o.Unoptimized {
		var text strings.Builder
		err = module.WriteIR(&text, o)
		if _, rereading := weft.Parse("built.ll", text.String(), weft.Target{}); err != nil || rereading != nil {
			t.Fatal(err, rereading)
		}
	}
	code, err := jit.Compile(module, jit.Options{Options: o})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = code.Close() })
	f, err := jit.Func[F](code, "f")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// eachLevel yields the function f of a module, compiled without optimizing and then with.
func eachLevel[F any](t *testing.T, m *b.Module) iter.Seq[F] {
	return func(yield func(F) bool) {
		t.Helper()
		_ = yield(load[F](t, m, weft.Options{Unoptimized: true})) && yield(load[F](t, m, weft.Options{}))
	}
}

// compiled is eachLevel for a module of one function.
func compiled[F any](t *testing.T, body func(f *b.Func)) iter.Seq[F] {
	var m b.Module
	m.Func("f", body)
	return eachLevel[F](t, &m)
}

// next returns a function that stores its arguments in the elements of a slice, one after another.
func next[T any](f *b.Func, out b.Slice[T]) func(values ...b.Value[T]) {
	n := 0
	return func(values ...b.Value[T]) {
		for _, x := range values {
			out.Set(b.Const(f, n), x)
			n++
		}
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func integersAgree[T b.Integer](t *testing.T) {
	var m b.Module
	m.Func("f", func(f *b.Func) {
		x, y, out := b.Param[T](f), b.Param[T](f), b.SliceParam[T](f)
		one, two := b.Const[T](f, 1), b.Const[T](f, 2)
		for i, v := range []b.Value[T]{
			x.Add(y), x.Sub(y), x.Mul(y), x.Neg(), x.Min(y), x.Max(y), b.And(x, y), b.Or(x, y), b.Xor(x, y),
			b.Shl(x, y), b.Shr(x, y),
			b.Select(x.Lt(y).Or(x.Eq(y)), one, two), b.Select(x.Ge(y).And(x.Gt(y).Not()), one, two),
			b.Convert[T](b.Convert[int8](x)), x.Div(y), b.Rem(x, y),
		} {
			out.Set(b.Const(f, i), v)
		}
	})
	f := load[func(x, y T, out []T) error](t, &m, weft.Options{})
	pick := map[bool]T{true: 1, false: 2}
	for _, x := range []int64{0, 1, -1, 100, -128, math.MinInt64, math.MinInt32} {
		for _, y := range []int64{0, 1, -1, 7, 8, 64, 100} {
			x, y, got := T(x), T(y), make([]T, 16)
			if err := f(x, y, got); y == 0 {
				if !errors.Is(err, b.ErrDivide) {
					t.Errorf("%T %d/0 gives %v", x, x, err)
				}
				continue
			}
			want := []T{
				x + y, x - y, x * y, -x, min(x, y), max(x, y), x & y, x | y, x ^ y, x << uint64(y), x >> uint64(y),
				pick[x <= y], pick[x == y], T(int8(x)), x / y, x % y,
			}
			if !slices.Equal(got, want) {
				t.Errorf("%T %d and %d give %d, want %d", x, x, y, got, want)
			}
		}
	}
}

func TestIntegersAreGos(t *testing.T) {
	integersAgree[int8](t)
	integersAgree[uint16](t)
	integersAgree[int32](t)
	integersAgree[uint](t)
	integersAgree[int64](t)
}

func TestControlCallsAndChecks(t *testing.T) {
	errNegative := errors.New("negative")
	var m b.Module
	cbrt := m.Extern("cbrt")
	root := m.Func("root", func(f *b.Func) {
		x := b.Param[float64](f)
		f.Check(x.Ge(b.Const(f, 0.0)), errNegative)
		f.IfElse(x.Gt(b.Const(f, 50.0)),
			func() { f.Return(b.Call[float64](f, cbrt, x)) },
			func() { f.Return(b.Floor(b.Sqrt(b.Abs(x)))) })
	})
	m.Func("f", func(f *b.Func) {
		x, seen := b.SliceParam[float32](f), b.PointerParam[uint64](f)
		sum := b.NewVar(b.Const(f, 0.0))
		f.For(b.Const(f, 0), x.Len(), func(i b.Value[int]) {
			f.If(x.At(i).Ne(x.At(i)), f.Break)
			sum.Set(sum.Get().Add(b.Call[float64](f, root, b.Convert[float64](x.At(i)))))
			seen.Store(seen.Load().Add(b.OnesCount(b.Convert[uint64](i))))
		})
		f.Return(sum.Get().Div(b.Const(f, 2.0)))
	})
	f, seen := load[func([]float32, *uint64) (float64, error)](t, &m, weft.Options{}), new(uint64)
	if got, err := f([]float32{10, 64, 0, 1, float32(math.NaN()), -1}, seen); got != 4 || err != nil || *seen != 4 {
		t.Errorf("got %v, %v and %d", got, err, *seen)
	}
	if got, err := f([]float32{4, -1}, seen); got != 0 || !errors.Is(err, errNegative) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOtherTargets(t *testing.T) {
	var m b.Module
	m.Func("f", func(f *b.Func) { f.Return(b.Param[int8](f).Neg()) })
	module, err := m.Finish(weft.Target{Triple: "aarch64-linux-gnu"})
	if err != nil || module.WriteObject(io.Discard, weft.Options{}) != nil {
		t.Error("there is no object for AArch64: ", err)
	}
	if _, err := m.Finish(weft.Target{Triple: "armv7-linux-gnueabihf"}); err == nil {
		t.Error("a 32-bit target is taken")
	}
}
