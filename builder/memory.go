package builder

import (
	"cmp"

	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

var pointer = ir.Ptr(0, 64)

// Pointer is the address of a T. Nothing checks it.
type Pointer[T Number] struct{ term }

func (p Pointer[T]) parts() ([]term, []ir.Slot) { return []term{p.term}, []ir.Slot{{Type: pointer}} }

// PointerParam adds a parameter to a function, for which Go passes a *T.
func PointerParam[T Number](f *Func) Pointer[T] {
	if f.usable() {
		checks := &f.module.checks
		if checks.Elements == nil {
			checks.Elements = map[handle.Param]ir.Type{}
		}
		checks.Elements[handle.Param{Func: f.b.Global.ID, Index: len(f.sig.Params)}] = typeOf[T]()
	}
	return Pointer[T]{f.param(ir.Slot{Type: pointer})}
}

// Add returns the address that is n elements further on.
func (p Pointer[T]) Add(n Value[int]) Pointer[T] { return p.add(n, ir.InBounds) }

func (p Pointer[T]) add(n Value[int], flags ir.Flags) Pointer[T] {
	size := uint64(typeOf[T]().Bytes())
	return Pointer[T]{p.with(func(b *ir.Builder) ir.Value { return b.PtrAdd(p.v, n.v, size, flags) }, n.term)}
}

// Load returns *p.
func (p Pointer[T]) Load() Value[T] {
	return Value[T]{p.with(func(b *ir.Builder) ir.Value { return b.Load(typeOf[T](), p.v, typeOf[T]().Bytes()) })}
}

// Store does *p = x.
func (p Pointer[T]) Store(x Value[T]) {
	if f := cmp.Or(p.f, x.f); f.usable(p.term, x.term) {
		f.b.Store(p.v, x.v, typeOf[T]().Bytes())
	}
}

// Slice is the address of some elements, and their number.
type Slice[T Number] struct {
	data   Pointer[T]
	length Value[int]
}

func (s Slice[T]) parts() ([]term, []ir.Slot) {
	return []term{s.data.term, s.length.term}, []ir.Slot{{Type: pointer}, slotOf[int]()}
}

// SliceParam adds a pointer and a length to a function's parameters, for which Go passes a []T.
func SliceParam[T Number](f *Func) Slice[T] { return Slice[T]{PointerParam[T](f), Param[int](f)} }

// Len returns len(s).
func (s Slice[T]) Len() Value[int] { return s.length }

// Data returns the address of the first element.
func (s Slice[T]) Data() Pointer[T] { return s.data }

func (s Slice[T]) element(i Value[int]) Pointer[T] {
	if f := cmp.Or(s.data.f, i.f); f.usable(s.length.term, i.term) {
		f.Check(Bool{f.term(goarith.Compare(&f.b, goarith.Less, goarith.Number{Value: i.v}, s.length.v))}, ErrIndex)
	}
	return s.data.add(i, ir.InBounds|ir.InSlice)
}

// At returns s[i]. An index out of range fails with ErrIndex.
func (s Slice[T]) At(i Value[int]) Value[T] { return s.element(i).Load() }

// Set does s[i] = x. An index out of range fails with ErrIndex.
func (s Slice[T]) Set(i Value[int], x Value[T]) { s.element(i).Store(x) }

// Var is a variable, which carries a value out of a branch or around a loop. It ends up in a register.
type Var[T Number] struct{ address Pointer[T] }

// NewVar returns a variable that holds x.
func NewVar[T Number](x Value[T]) Var[T] {
	size := typeOf[T]().Bytes()
	v := Var[T]{Pointer[T]{x.with(func(b *ir.Builder) ir.Value { return b.Alloca(pointer, uint64(size), size) })}}
	v.Set(x)
	return v
}

// Get returns what v holds now.
func (v Var[T]) Get() Value[T] { return v.address.Load() }

// Set changes what v holds.
func (v Var[T]) Set(x Value[T]) { v.address.Store(x) }
