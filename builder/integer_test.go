//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	b "github.com/weft/weft/builder"
)

// integers is the exact arithmetic of a type, which the code is compared with.
type integers[T b.AnyInteger] struct {
	bits   int
	signed bool
}

func integersOf[T b.AnyInteger]() integers[T] {
	t := reflect.TypeFor[T]()
	return integers[T]{8 * int(t.Size()), reflect.Zero(t).CanInt() || t == reflect.TypeFor[b.Int128]()}
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func exact(n int) *big.Int { return big.NewInt(int64(n)) }

// pattern returns the low bits of x.
func (in integers[T]) pattern(x *big.Int) *big.Int { return new(big.Int).Mod(x, power(in.bits)) }

func (in integers[T]) wrap(x *big.Int) (wrapped T) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&wrapped)), in.bits/8)
	slices.Reverse(in.pattern(x).FillBytes(bytes))
	return wrapped
}

func (in integers[T]) value(x T) *big.Int {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&x)), in.bits/8)
	slices.Reverse(bytes)
	n := new(big.Int).SetBytes(bytes)
	if in.signed && n.Bit(in.bits-1) != 0 {
		n.Sub(n, power(in.bits))
	}
	return n
}

func (in integers[T]) holds(x *big.Int) bool { return in.value(in.wrap(x)).Cmp(x) == 0 }

// fromBits returns the number whose bit i is bit from(i) of x.
func (in integers[T]) fromBits(x *big.Int, from func(i int) int) *big.Int {
	n := new(big.Int)
	for i := range in.bits {
		n.SetBit(n, i, x.Bit(from(i)))
	}
	return n
}

// samples returns the edges of the type's range and of its halves, and random numbers of every size.
func (in integers[T]) samples() (all []T) {
	for _, edge := range []*big.Int{exact(0), exact(in.bits), power(in.bits / 2), power(in.bits - 1)} {
		for step := -1; step <= 1; step++ {
			all = append(all, in.wrap(new(big.Int).Add(edge, exact(step))))
		}
	}
	r := rand.New(rand.NewPCG(1, uint64(in.bits)))
	for range 8 {
		n := b.Int128{Lo: r.Uint64(), Hi: int64(r.Uint64())}.Big()
		all = append(all, in.wrap(n.Rsh(n, uint(128-r.IntN(in.bits)))))
	}
	return all
}

// pairs returns each sample with each.
func pairs[T any](samples []T) (xs, ys []T) {
	for _, x := range samples {
		xs, ys = append(xs, slices.Repeat([]T{x}, len(samples))...), append(ys, samples...)
	}
	return xs, ys
}

// eachOperation compiles a function that applies one of some operations to the elements of two slices, alone or as
// vectors of some lanes.
func eachOperation[T b.AnyNumber](t *testing.T, lanes int, build []func(x, y b.Value[T]) b.Value[T], test func(
	apply func(operation int, out, xs, ys []T) error),
) {
	body := func(f *b.Func) {
		operation, out, xs, ys := b.Param[int](f), b.SliceParam[T](f), b.SliceParam[T](f), b.SliceParam[T](f)
		f.ForStep(b.Const(f, 0), xs.Len(), lanes, func(i b.Value[int]) {
			x, y := xs.At(i), ys.At(i)
			if lanes > 1 {
				x, y = xs.VectorAt(i, lanes), ys.VectorAt(i, lanes)
			}
			to := out.Addr(i)
			b.Switch(operation, func(c *b.Cases[int]) {
				for n, apply := range build {
					c.Case(n, func() { to.Store(apply(x, y)) })
				}
			})
		})
	}
	for apply := range compiled[func(int, []T, []T, []T) error](t, body) {
		test(apply)
	}
}

type integerOperation[T b.AnyInteger] struct {
	name  string
	build func(x, y b.Value[T]) b.Value[T]
	// want gives the exact result, or nil for a division by zero.
	want      func(x, y *big.Int) *big.Int
	isChecked bool
}

func (in integers[T]) operations() []integerOperation[T] {
	type (
		value = b.Value[T]
		fn    = func(x, y *big.Int) *big.Int
	)
	of := func(method func(z, x, y *big.Int) *big.Int) fn {
		return func(x, y *big.Int) *big.Int { return method(new(big.Int), x, y) }
	}
	dividing := func(method func(z, x, y *big.Int) *big.Int) fn {
		return func(x, y *big.Int) *big.Int {
			if y.Sign() == 0 {
				return nil
			}
			return method(new(big.Int), x, y)
		}
	}
	add, sub, mul := of((*big.Int).Add), of((*big.Int).Sub), of((*big.Int).Mul)
	unary := func(build func(value) value) func(x, _ value) value {
		return func(x, _ value) value { return build(x) }
	}
	test := func(build func(x, y value) b.Bool) func(x, y value) value {
		return func(x, y value) value { return b.Select(build(x, y), b.Not(b.Xor(x, x)).Neg(), b.Xor(x, x)) }
	}
	ordered := func(orders ...int) fn {
		return func(x, y *big.Int) *big.Int { return exact(oneIf(slices.Contains(orders, x.Cmp(y)))) }
	}
	overflows := func(op fn) fn { return func(x, y *big.Int) *big.Int { return exact(oneIf(!in.holds(op(x, y)))) } }
	count := func(y *big.Int) uint {
		return uint(slices.MinFunc([]*big.Int{in.pattern(y), exact(in.bits)}, (*big.Int).Cmp).Uint64())
	}
	return []integerOperation[T]{
		{"Add", value.Add, add, false},
		{"Sub", value.Sub, sub, false},
		{"Mul", value.Mul, mul, false},
		{"Div", value.Div, dividing((*big.Int).Quo), false},
		{"Rem", b.Rem[T], dividing((*big.Int).Rem), false},
		{"AddChecked", b.AddChecked[T], add, true},
		{"SubChecked", b.SubChecked[T], sub, true},
		{"MulChecked", b.MulChecked[T], mul, true},
		{"DivChecked", b.DivChecked[T], dividing((*big.Int).Quo), true},
		{"AddOverflows", test(b.AddOverflows[T]), overflows(add), false},
		{"SubOverflows", test(b.SubOverflows[T]), overflows(sub), false},
		{"MulOverflows", test(b.MulOverflows[T]), overflows(mul), false},
		{"Eq", test(value.Eq), ordered(0), false},
		{"Ne", test(value.Ne), ordered(-1, 1), false},
		{"Lt", test(value.Lt), ordered(-1), false},
		{"Le", test(value.Le), ordered(-1, 0), false},
		{"Gt", test(value.Gt), ordered(1), false},
		{"Ge", test(value.Ge), ordered(0, 1), false},
		{"And", b.And[T], of((*big.Int).And), false},
		{"Or", b.Or[T], of((*big.Int).Or), false},
		{"Xor", b.Xor[T], of((*big.Int).Xor), false},
		{"Not", unary(b.Not[T]), func(x, _ *big.Int) *big.Int { return new(big.Int).Not(x) }, false},
		{"Neg", unary(value.Neg), func(x, _ *big.Int) *big.Int { return new(big.Int).Neg(x) }, false},
		{"Abs", unary(b.Abs[T]), func(x, _ *big.Int) *big.Int { return new(big.Int).Abs(x) }, false},
		{"Min", value.Min, func(x, y *big.Int) *big.Int {
			return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp)
		}, false},
		{"Max", value.Max, func(x, y *big.Int) *big.Int {
			return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp)
		}, false},
		{"Shl", b.Shl[T], func(x, y *big.Int) *big.Int { return new(big.Int).Lsh(x, count(y)) }, false},
		{"Shr", b.Shr[T], func(x, y *big.Int) *big.Int { return new(big.Int).Rsh(x, count(y)) }, false},
		{"MulHigh", b.MulHigh[T], func(x, y *big.Int) *big.Int {
			return new(big.Int).Rsh(mul(x, y), uint(in.bits))
		}, false},
		{"RotateLeft", b.RotateLeft[T], func(x, y *big.Int) *big.Int {
			by := int(new(big.Int).Mod(y, exact(in.bits)).Int64())
			return in.fromBits(x, func(i int) int { return (i - by) & (in.bits - 1) })
		}, false},
		{"ReverseBits", unary(b.ReverseBits[T]), func(x, _ *big.Int) *big.Int {
			return in.fromBits(x, func(i int) int { return in.bits - 1 - i })
		}, false},
		{"ReverseBytes", unary(b.ReverseBytes[T]), func(x, _ *big.Int) *big.Int {
			return in.fromBits(x, func(i int) int { return i ^ (in.bits - 8) })
		}, false},
		{"OnesCount", unary(b.OnesCount[T]), func(x, _ *big.Int) *big.Int {
			return exact(strings.Count(in.pattern(x).Text(2), "1"))
		}, false},
		{"LeadingZeros", unary(b.LeadingZeros[T]), func(x, _ *big.Int) *big.Int {
			return exact(in.bits - in.pattern(x).BitLen())
		}, false},
		{"TrailingZeros", unary(b.TrailingZeros[T]), func(x, _ *big.Int) *big.Int {
			return exact(int(add(in.pattern(x), power(in.bits)).TrailingZeroBits()))
		}, false},
	}
}

// operationsAreExact tries each pair of samples in one lane, beside ones in the others.
func operationsAreExact[T b.AnyInteger](t *testing.T, lanes int) {
	in := integersOf[T]()
	operations := in.operations()
	var builds []func(x, y b.Value[T]) b.Value[T]
	for _, op := range operations {
		builds = append(builds, op.build)
	}
	lefts, rights := pairs(in.samples())
	eachOperation(t, lanes, builds, func(apply func(int, []T, []T, []T) error) {
		for n, op := range operations {
			for i := range lefts {
				xs, lane, got := slices.Repeat([]T{in.wrap(exact(1))}, lanes), i%lanes, make([]T, lanes)
				ys := slices.Clone(xs)
				xs[lane], ys[lane] = lefts[i], rights[i]
				want, wantErr := op.want(in.value(lefts[i]), in.value(rights[i])), error(nil)
				if want == nil {
					wantErr = b.ErrDivide
				} else if op.isChecked && !in.holds(want) {
					wantErr = b.ErrOverflow
				}
				if err := apply(n, got, xs, ys); !errors.Is(err, wantErr) || err == nil && got[lane] != in.wrap(want) {
					t.Fatalf("%s of %T %v and %v gives %v, %v, want %v, %v",
						op.name, xs, xs, ys, got, err, want, wantErr)
				}
			}
		}
	})
}

func TestIntegerOperationsAreExact(t *testing.T) {
	for _, lanes := range []int{1, 5} {
		operationsAreExact[int8](t, lanes)
		operationsAreExact[uint16](t, lanes)
		operationsAreExact[int32](t, lanes)
		operationsAreExact[int64](t, lanes)
		operationsAreExact[uint](t, lanes)
	}
	operationsAreExact[uint8](t, 32)
	operationsAreExact[int16](t, 16)
	operationsAreExact[uint32](t, 8)
	operationsAreExact[b.Int128](t, 1)
	operationsAreExact[b.Uint128](t, 1)
	operationsAreExact[b.Int128](t, 2)
}

func conversionIsExact[To, From b.AnyInteger](t *testing.T) {
	from, to := integersOf[From](), integersOf[To]()
	body := func(f *b.Func) {
		x, out := b.PointerParam[From](f).Load(), b.PointerParam[To](f)
		out.Store(b.Convert[To](x))
		b.ConvertChecked[To](x)
	}
	for convert := range compiled[func(*From, *To) error](t, body) {
		for _, x := range from.samples() {
			var got To
			err, want := convert(&x, &got), from.value(x)
			if got != to.wrap(want) || errors.Is(err, b.ErrOverflow) == to.holds(want) {
				t.Errorf("%T %v as %T gives %v, %v", x, x, got, got, err)
			}
		}
	}
}

func conversionsAreExact[From b.AnyInteger](t *testing.T) {
	conversionIsExact[int8, From](t)
	conversionIsExact[uint32, From](t)
	conversionIsExact[int64, From](t)
	conversionIsExact[b.Int128, From](t)
	conversionIsExact[b.Uint128, From](t)
}

func TestIntegerConversionsAreExact(t *testing.T) {
	conversionsAreExact[uint8](t)
	conversionsAreExact[int32](t)
	conversionsAreExact[uint64](t)
	conversionsAreExact[b.Int128](t)
	conversionsAreExact[b.Uint128](t)
}

func TestWideIntegersCrossCallsAndFloats(t *testing.T) {
	step := b.Int128{Lo: 1<<63 + 5, Hi: -3}
	var m b.Module
	add := m.Func("add", func(f *b.Func) { f.Return(b.Param[b.Int128](f).Add(b.Const(f, step))) })
	m.Func("f", func(f *b.Func) {
		x, huge := b.Param[b.Int128](f), b.Param[float64](f)
		f.Return(b.Call[b.Int128](f, add, x), b.Convert[float64](x), b.Convert[b.Int128](huge))
	})
	in := integersOf[b.Int128]()
	for f := range eachLevel[func(uint64, int64, float64) (uint64, int64, float64, uint64, int64)](t, &m) {
		for _, x := range in.samples() {
			var sum, whole b.Int128
			var float float64
			sum.Lo, sum.Hi, float, whole.Lo, whole.Hi = f(x.Lo, x.Hi, -0x1.8p100)
			wantFloat, _ := x.Big().Float64()
			wantSum := in.wrap(new(big.Int).Add(x.Big(), step.Big()))
			if sum != wantSum || float != wantFloat || whole != (b.Int128{Hi: -3 << 35}) {
				t.Errorf("%v gives %v, %v and %v", x, sum, float, whole)
			}
		}
		if _, _, _, lo, hi := f(0, 0, 1e300); lo != 1<<64-1 || hi != 1<<63-1 {
			t.Errorf("1e300 converts to %x %x", hi, lo)
		}
	}
}
