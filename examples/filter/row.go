package main

import (
	"go/token"

	b "github.com/weft/weft/builder"
)

type (
	index   = b.Value[int]
	integer = b.Value[int64]
)

// reader builds the reading of one column. Its slices are loaded once, ahead of the loop.
type reader struct {
	valid   b.Slice[byte]
	integer func(row index) integer          // nil if it has no integers
	text    func(row index, c cell) b.String // nil if it is no text
}

// cell is a number that may be null.
type cell struct {
	value   integer
	isValid b.Bool
}

// newReader takes the address of a column at run time, and the column whose layout it has.
func newReader(f *b.Func, at b.Pointer[column], like *column, rows index) reader {
	r := reader{valid: b.LoadSlice(b.Field[[]byte](at, "valid"))}
	switch like.bits() {
	case 8:
		r.integer = integers[int8](at, "int8s", rows)
	case 16:
		r.integer = integers[int16](at, "int16s", rows)
	case 32:
		r.integer = integers[int32](at, "int32s", rows)
	case 64:
		r.integer = integers[int64](at, "int64s", rows)
	}
	switch {
	case like.dictionary != nil:
		dictionary := b.ConstSlice(f, like.dictionary)
		r.text = func(_ index, code cell) b.String { return b.LoadString(dictionary.Addr(b.Convert[int](code.value))) }
	case like.kind == text:
		offsets, bytes := b.LoadSlice(b.Field[[]int32](at, "offsets")), b.LoadSlice(b.Field[[]byte](at, "bytes"))
		r.text = func(row index, _ cell) b.String {
			start, end := offsets.At(row), offsets.At(row.Add(b.Const(f, 1)))
			return b.AsString(bytes.Slice(b.Convert[int](start), b.Convert[int](end)))
		}
	}
	return r
}

// integers cuts a column to the number of rows, so that the compiler can drop the check of each row's index.
func integers[T b.Integer](at b.Pointer[column], field string, rows index) func(row index) integer {
	values := b.LoadSlice(b.Field[[]T](at, field)).To(rows)
	return func(row index) integer { return b.Convert[int64](values.At(row)) }
}

// rowBuilder builds expressions on one row.
type rowBuilder struct {
	f       *b.Func
	row     index
	readers []reader // by column
	cells   map[int]cell

	isComplete bool // the row is known to have no nulls
}

// read loads the cells of some columns, but for those that it has already.
func (r *rowBuilder) read(columns []int) {
	for _, i := range columns {
		if _, isRead := r.cells[i]; isRead {
			continue
		}
		c := cell{isValid: b.ConstBool(r.f, true)}
		if !r.isComplete {
			c.isValid = bit(r.f, r.readers[i].valid, r.row)
		}
		if r.readers[i].integer != nil {
			c.value = r.readers[i].integer(r.row)
		}
		r.cells[i] = c
	}
}

// bit returns bit i of a bitmap. The vectorizer reads such bits as masks.
func bit(f *b.Func, bitmap b.Slice[byte], i index) b.Bool {
	own, place := bitmap.At(b.Shr(i, b.Const(f, 3))), b.Convert[byte](b.And(i, b.Const(f, 7)))
	return b.And(b.Shr(own, place), b.Const[byte](f, 1)).Ne(b.Const[byte](f, 0))
}

// operator is some arithmetic, and the test of whether it overflows.
type operator struct {
	apply     func(x, y integer) integer
	overflows func(x, y integer) b.Bool
}

var (
	operators = map[token.Token]operator{
		token.ADD: {integer.Add, b.AddOverflows[int64]},
		token.SUB: {integer.Sub, b.SubOverflows[int64]},
		token.MUL: {integer.Mul, b.MulOverflows[int64]},
	}
	relations = map[token.Token]func(x, y integer) b.Bool{
		token.EQL: integer.Eq, token.NEQ: integer.Ne, token.LSS: integer.Lt,
		token.LEQ: integer.Le, token.GTR: integer.Gt, token.GEQ: integer.Ge,
	}
)

// checked applies an operator. The value of a null may be anything, so it raises no overflow.
func (r *rowBuilder) checked(op token.Token, x, y cell) cell {
	isValid := x.isValid.And(y.isValid)
	r.f.Check(isValid.And(operators[op].overflows(x.value, y.value)).Not(), b.ErrOverflow)
	return cell{operators[op].apply(x.value, y.value), isValid}
}

func (r *rowBuilder) constant(n int64) cell { return cell{b.Const(r.f, n), b.ConstBool(r.f, true)} }

// number builds a decimal or a date.
func (r *rowBuilder) number(e *expression) cell {
	switch e.op {
	case opNumber:
		return r.constant(e.number)
	case opColumn:
		return r.cells[e.column]
	case token.MUL:
		return r.checked(e.op, r.number(e.x), r.number(e.y))
	}
	return r.checked(e.op, r.scaled(e.x, e.scale), r.scaled(e.y, e.scale))
}

// scaled builds a number with at least as many digits after its point as it has.
func (r *rowBuilder) scaled(e *expression, scale int) cell {
	if e.scale == scale {
		return r.number(e)
	}
	return r.checked(token.MUL, r.number(e), r.constant(powerOfTen(scale-e.scale)))
}

// is builds whether a condition has some truth. As in SQL, one on a null is neither true nor false.
func (r *rowBuilder) is(e *expression, truth bool) b.Bool {
	having := func(holds b.Bool) b.Bool { return holds.Xor(b.ConstBool(r.f, !truth)) }
	switch {
	case e.op == token.NOT:
		return r.is(e.x, !truth)
	case e.op == token.LAND && truth, e.op == token.LOR && !truth:
		return r.is(e.x, truth).And(r.is(e.y, truth))
	case e.op == token.LAND, e.op == token.LOR:
		return r.is(e.x, truth).Or(r.is(e.y, truth))
	case e.op == opLike:
		return r.hasText(e.x).AndThen(func() b.Bool { return having(like(r.f, r.text(e.x), e.text)) })
	case e.x.kind == text:
		return r.hasText(e.x).And(r.hasText(e.y)).AndThen(func() b.Bool {
			order := b.Convert[int64](r.text(e.x).Compare(r.text(e.y)))
			return having(relations[e.op](order, b.Const[int64](r.f, 0)))
		})
	}
	x, y := r.scaled(e.x, e.scale), r.scaled(e.y, e.scale)
	return x.isValid.And(y.isValid).And(having(relations[e.op](x.value, y.value)))
}

func (r *rowBuilder) hasText(e *expression) b.Bool {
	if e.op == opText {
		return b.ConstBool(r.f, true)
	}
	return r.cells[e.column].isValid
}

// text builds a text that is not null.
func (r *rowBuilder) text(e *expression) b.String {
	if e.op == opText {
		return b.ConstString(r.f, e.text)
	}
	return r.readers[e.column].text(r.row, r.cells[e.column])
}
