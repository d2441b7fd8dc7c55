package builder

import "github.com/weft/weft/internal/ir"

// cell is a slot of the stack, which the optimizer turns into a register.
type cell struct {
	address term
	t       ir.Type
}

// cellAlign spares the frame a greater alignment than it has anyway.
const cellAlign = 8

func newCell(x term) cell {
	f := x.f
	if !f.usable(x) {
		return cell{}
	}
	c := cell{f.term(f.b.Alloca(pointer, f.module.ir.Size(x.irType()), cellAlign)), x.irType()}
	c.set(x)
	return c
}

func (c cell) get() term {
	return c.address.with(func(b *ir.Builder) ir.Value { return b.Load(c.t, c.address.v, cellAlign) })
}

func (c cell) set(x term) {
	if f := owner(c.address, x); f.usable(c.address, x) {
		f.b.Store(c.address.v, f.spread(x, c.t), cellAlign)
	}
}

// Var is a variable, which carries a value out of a branch or around a loop. It ends up in a register.
type Var[T any] struct{ cell cell }

// NewVar returns a variable that holds x. If that is a vector, the variable has its lanes.
func NewVar[T any](x Value[T]) Var[T] { return Var[T]{newCell(x.term)} }

// Get returns what v holds now.
func (v Var[T]) Get() Value[T] { return Value[T]{v.cell.get()} }

// Set changes what v holds.
func (v Var[T]) Set(x Value[T]) { v.cell.set(x.term) }

// VarOf is a [Var] for an operand of any kind, such as a Bool, a Pointer, a Slice or a String.
type VarOf[O Operand] struct{ cells []cell }

// NewVarOf returns a variable that holds x.
func NewVarOf[O Operand](x O) (v VarOf[O]) {
	for _, t := range termsOf(x) {
		v.cells = append(v.cells, newCell(t))
	}
	return v
}

// Get returns what v holds now.
func (v VarOf[O]) Get() (x O) {
	terms := make([]term, len(v.cells))
	for i, c := range v.cells {
		terms[i] = c.get()
	}
	if f := owner(terms...); f.usable() {
		return rebuilt[O](f, terms)
	}
	return x
}

// Set changes what v holds.
func (v VarOf[O]) Set(x O) {
	for i, t := range termsOf(x) {
		var c cell // which makes setting the zero VarOf a mistake
		if i < len(v.cells) {
			c = v.cells[i]
		}
		c.set(t)
	}
}
