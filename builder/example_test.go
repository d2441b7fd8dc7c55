//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package builder_test

import (
	"fmt"
	"math"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

// compile returns a function of a module as the Go type F. A real program would close the code after its last call.
func compile[F any](m *builder.Module, name string) F {
	module, err := m.Finish(weft.Target{})
	if err != nil {
		panic(err)
	}
	code, err := jit.Compile(module, jit.Options{})
	if err != nil {
		panic(err)
	}
	f, err := jit.Func[F](code, name)
	if err != nil {
		panic(err)
	}
	return f
}

func ExampleAddChecked() {
	var m builder.Module
	m.Func("sum", func(f *builder.Func) {
		x, sum := builder.SliceParam[int64](f), builder.NewVar(builder.Const[int64](f, 0))
		f.For(builder.Const(f, 0), x.Len(), func(i builder.Value[int]) {
			sum.Set(builder.AddChecked(sum.Get(), x.At(i)))
		})
		f.Return(sum.Get())
	})
	sum := compile[func([]int64) (int64, error)](&m, "sum")
	fmt.Println(sum([]int64{1, 2, 3}))
	fmt.Println(sum([]int64{1, math.MaxInt64}))
	// Output:
	// 6 <nil>
	// 0 integer overflow
}

func ExampleInt128() {
	var m builder.Module
	m.Func("square", func(f *builder.Func) {
		x := builder.Convert[builder.Int128](builder.Param[int64](f))
		f.Return(x.Mul(x))
	})
	var square builder.Int128
	square.Lo, square.Hi = compile[func(int64) (uint64, int64)](&m, "square")(-1e15)
	fmt.Println(square.Big())
	// Output: 1000000000000000000000000000000
}

func ExampleField() {
	type order struct {
		customer string
		amounts  []int32
	}
	var m builder.Module
	m.Func("total", func(f *builder.Func) {
		orders, prefix := builder.SliceParam[order](f), builder.StringParam(f)
		zero := builder.Const(f, 0)
		total := builder.NewVar(builder.Const[int32](f, 0))
		f.For(zero, orders.Len(), func(i builder.Value[int]) {
			customer := builder.LoadString(builder.Field[string](orders.Addr(i), "customer"))
			f.If(customer.HasPrefix(prefix).Not(), f.Continue)
			amounts := builder.LoadSlice(builder.Field[[]int32](orders.Addr(i), "amounts"))
			f.For(zero, amounts.Len(), func(j builder.Value[int]) { total.Set(total.Get().Add(amounts.At(j))) })
		})
		f.Return(total.Get())
	})
	total := compile[func([]order, string) (int32, error)](&m, "total")
	fmt.Println(total([]order{{"Ada", []int32{1, 2}}, {"Grace", []int32{40}}, {"Alan", []int32{500}}}, "A"))
	// Output: 503 <nil>
}

func ExampleString_Index() {
	var m builder.Module
	m.Func("cut", func(f *builder.Func) {
		s, separator := builder.StringParam(f), builder.ConstString(f, ": ")
		i := s.Index(separator)
		f.Return(s.To(i), s.From(i.Add(separator.Len())))
	})
	cut := compile[func(string) (string, string, error)](&m, "cut")
	fmt.Println(cut("Host: example"))
	_, _, err := cut("Host")
	fmt.Println(err)
	// Output:
	// Host example <nil>
	// index out of range
}

func ExampleConstSlice() {
	var m builder.Module
	m.Func("days", func(f *builder.Func) {
		days := builder.ConstSlice(f, []uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31})
		f.Return(days.At(builder.Param[int](f)))
	})
	fmt.Println(compile[func(int) (uint8, error)](&m, "days")(1))
	// Output: 28 <nil>
}

func ExampleSwitch() {
	var m builder.Module
	m.Func("run", func(f *builder.Func) {
		program, n := builder.StringParam(f), builder.NewVar(builder.Const(f, 0))
		f.For(builder.Const(f, 0), program.Len(), func(i builder.Value[int]) {
			builder.Switch(program.At(i), func(c *builder.Cases[byte]) {
				c.Case('+', func() { n.Set(n.Get().Add(builder.Const(f, 1))) })
				c.AnyOf([]byte("*^"), func() { n.Set(n.Get().Mul(n.Get())) })
				c.Default(f.Break)
			})
		})
		f.Return(n.Get())
	})
	fmt.Println(compile[func(string) (int, error)](&m, "run")("+++*+.+"))
	// Output: 10 <nil>
}

// A function that calls itself, and has two results.
func ExampleFunc_CallInto() {
	var m builder.Module
	m.Func("fibonacci", func(f *builder.Func) {
		n, zero, one := builder.Param[int](f), builder.Const(f, 0), builder.Const(f, 1)
		f.If(n.Le(zero), func() { f.Return(zero, one) })
		var before, last builder.Value[int]
		f.CallInto([]builder.Result{&before, &last}, f.Self(), n.Sub(one))
		f.Return(last, builder.AddChecked(before, last))
	})
	fibonacci := compile[func(int) (int, int, error)](&m, "fibonacci")
	fmt.Println(fibonacci(10))
	fmt.Println(fibonacci(100))
	// Output:
	// 55 89 <nil>
	// 0 0 integer overflow
}

// This keeps the numbers above a limit, 12 at a time. A mask turns off the lanes beyond the end.
func Example_vectors() {
	const lanes = 12
	var m builder.Module
	m.Func("keep", func(f *builder.Func) {
		x, limit := builder.SliceParam[int32](f), builder.Param[int32](f)
		n := builder.NewVar(builder.Const(f, 0))
		f.ForStep(builder.Const(f, 0), x.Len(), lanes, func(i builder.Value[int]) {
			active := builder.FirstLanes(x.Len().Sub(i), lanes)
			v := x.MaskedAt(i, active)
			n.Set(n.Get().Add(x.SetCompressed(n.Get(), v, active.And(v.Gt(limit)))))
		})
		f.Return(x.To(n.Get()))
	})
	keep := compile[func([]int32, int32) ([]int32, error)](&m, "keep")
	fmt.Println(keep([]int32{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 2}, 5))
	// Output: [9 6 8 9 7] <nil>
}
