package main

import (
	"errors"
	"go/token"

	"github.com/weft/weft"
	"github.com/weft/weft/builder"
	"github.com/weft/weft/jit"
)

type (
	number = builder.Value[int32]
	// filter does what interpret does for one condition.
	filter = func(chosen, price, quantity, discount, day []int32) (int, error)
)

var errShort = errors.New("the result or a column is shorter than the first column")

// build returns the module of a filter.
func build(e *expression) (*weft.Module, error) {
	var m builder.Module
	m.Func("filter", func(f *builder.Func) {
		chosen := builder.SliceParam[int32](f)
		var data []builder.Slice[int32]
		for range columns {
			data = append(data, builder.SliceParam[int32](f))
		}
		// With the lengths checked once, the loop can go through pointers.
		rows := data[0].Len()
		for _, s := range append(data[1:len(data):len(data)], chosen) {
			f.Check(s.Len().Ge(rows), errShort)
		}
		n := builder.NewVar(builder.Const(f, 0))
		f.For(builder.Const(f, 0), rows, func(row builder.Value[int]) {
			r := rowBuilder{f, func(column int32) number { return data[column].Data().Add(row).Load() }}
			f.If(r.condition(e), func() {
				chosen.Data().Add(n.Get()).Store(builder.Convert[int32](row))
				n.Set(n.Get().Add(builder.Const(f, 1)))
			})
		})
		f.Return(n.Get())
	})
	return m.Finish(weft.Target{})
}

// compile returns a filter, and the code to close after its last call.
func compile(e *expression) (filter, *jit.Code, error) {
	module, err := build(e)
	if err != nil {
		return nil, nil, err
	}
	code, err := jit.Compile(module, jit.Options{})
	if err != nil {
		return nil, nil, err
	}
	f, err := jit.Func[filter](code, "filter")
	return f, code, err
}

// rowBuilder builds expressions on one row.
type rowBuilder struct {
	f    *builder.Func
	cell func(column int32) number
}

var (
	operators = map[token.Token]func(x, y number) number{
		token.ADD: number.Add, token.SUB: number.Sub, token.MUL: number.Mul, token.QUO: number.Div, token.REM: builder.Rem[int32],
	}
	relations = map[token.Token]func(x, y number) builder.Bool{
		token.EQL: number.Eq, token.NEQ: number.Ne, token.LSS: number.Lt, token.LEQ: number.Le, token.GTR: number.Gt, token.GEQ: number.Ge,
	}
)

func (r rowBuilder) condition(e *expression) builder.Bool {
	switch e.op {
	case token.LAND:
		return r.condition(e.x).And(r.condition(e.y))
	case token.LOR:
		return r.condition(e.x).Or(r.condition(e.y))
	}
	return relations[e.op](r.number(e.x), r.number(e.y))
}

func (r rowBuilder) number(e *expression) number {
	switch e.op {
	case token.INT:
		return builder.Const(r.f, e.value)
	case token.IDENT:
		return r.cell(e.value)
	}
	return operators[e.op](r.number(e.x), r.number(e.y))
}
