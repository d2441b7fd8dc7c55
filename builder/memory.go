package builder

import (
	"reflect"

	"github.com/weft/weft/internal/ir"
)

var pointer = ir.Ptr(0, 64)

// Built code stores no pointer, slice or string, so none of its stores changes one. The tags tell the optimizer so.
const (
	dataTag ir.AliasTag = iota + 1
	headerTag
)

var aliasTags = []ir.AliasNode{dataTag: {Name: "data"}, headerTag: {Name: "header"}}

func (f *Func) load(t ir.Type, address ir.Value, align int) ir.Value {
	return f.b.Memory(ir.Load, t, align, ir.Access{Tag: dataTag}, address)
}

// store builds an operation that stores. Its line is kept, in case it turns out to reach a string.
func (f *Func) store(op ir.Op, align int, args ...ir.Value) {
	f.mark()
	f.b.Memory(op, ir.Void, align, ir.Access{Tag: dataTag}, args...)
}

// protect makes it a mistake to store through a pointer.
func (f *Func) protect(address ir.Value) {
	f.module.readOnly[f.b.Func] = append(f.module.readOnly[f.b.Func], address)
}

// Pointer is the address of a T, which may be any Go type. Nothing checks it.
type Pointer[T any] struct{ term }

func (p Pointer[T]) terms() []term        { return []term{p.term} }
func (p *Pointer[T]) assign(terms []term) { p.term = terms[0] }

func (p Pointer[T]) parts() []part {
	return []part{{Slot: ir.Slot{Type: pointer}, element: reflect.TypeFor[T]()}}
}

// PointerParam adds a parameter to a function, for which Go passes a *T.
func PointerParam[T any](f *Func) Pointer[T] {
	f.requireLayout(reflect.TypeFor[T]())
	return param[Pointer[T]](f)
}

// Add returns the address that is n elements further on.
func (p Pointer[T]) Add(n Value[int]) Pointer[T] { return p.add(n, ir.InBounds) }

func (p Pointer[T]) add(n Value[int], flags ir.Flags) Pointer[T] {
	size := sizeOf(reflect.TypeFor[T]())
	return Pointer[T]{p.with(func(b *ir.Builder) ir.Value { return b.PtrAdd(p.v, n.v, size, flags) }, n.term)}
}

// IsNil returns p == nil.
func (p Pointer[T]) IsNil() Bool {
	return Bool{p.with(func(b *ir.Builder) ir.Value { return b.Cmp(ir.EQ, p.v, b.Zero(pointer)) })}
}

// Load returns *p. T must be a number, or a struct or an array without pointers. For the other types there are
// [LoadBool], [LoadPointer], [LoadSlice] and [LoadString].
func (p Pointer[T]) Load() Value[T] {
	if !p.f.usable(p.term) {
		return Value[T]{}
	}
	t := p.f.dataType(reflect.TypeFor[T]())
	return Value[T]{p.with(func(*ir.Builder) ir.Value { return p.f.load(t, p.v, alignOf[T]()) })}
}

// Store does *p = x. The lanes of a vector go to p and the elements after it.
func (p Pointer[T]) Store(x Value[T]) {
	if f := owner(p.term, x.term); f.usable(p.term, x.term) {
		f.store(ir.Store, alignOf[T](), p.v, x.v)
	}
}

// Prefetch asks for the memory at p to be brought into the cache. It never faults.
func (p Pointer[T]) Prefetch() {
	const everyLevel = 3
	p.with(func(b *ir.Builder) ir.Value { return b.Emit(ir.Inst{Op: ir.Prefetch, Sub: everyLevel}, p.v) })
}

// Slice is the address of some elements, which may have any Go type, and their number. It has no capacity beyond that.
type Slice[T any] struct {
	data   Pointer[T]
	length Value[int]
}

func (s Slice[T]) terms() []term        { return []term{s.data.term, s.length.term} }
func (s *Slice[T]) assign(terms []term) { s.data.term, s.length.term = terms[0], terms[1] }

func (s Slice[T]) parts() []part {
	parts := append(s.data.parts(), s.length.parts()...)
	parts[0].hasLength = true
	return parts
}

// SliceParam adds a pointer and a length to a function's parameters, for which Go passes a []T.
func SliceParam[T any](f *Func) Slice[T] { return Slice[T]{PointerParam[T](f), Param[int](f)} }

// Len returns len(s).
func (s Slice[T]) Len() Value[int] { return s.length }

// Data returns the address of the first element.
func (s Slice[T]) Data() Pointer[T] { return s.data }

// checkIndex fails with ErrIndex unless a condition holds.
func checkIndex(holds Bool) { holds.f.Check(holds, ErrIndex) }

// unsigned lets one comparison of an index rule out both ends.
func unsigned(i Value[int]) Value[uint] { return Value[uint](i) }

// Addr returns &s[i]. An index out of range fails with ErrIndex.
func (s Slice[T]) Addr(i Value[int]) Pointer[T] {
	checkIndex(unsigned(i).Lt(unsigned(s.length)))
	return s.data.add(i, ir.InBounds|ir.InSlice)
}

// span returns the address of n elements from i on, which it checks to be in range.
func (s Slice[T]) span(i Value[int], n int) Pointer[T] {
	starts := Value[uint]{operation(ir.USubSat, s.length.term, s.length.small(int64(n-1)).term)}
	checkIndex(unsigned(i).Lt(starts))
	return s.data.Add(i)
}

// At returns s[i], for the types that [Pointer.Load] takes. An index out of range fails with ErrIndex.
func (s Slice[T]) At(i Value[int]) Value[T] { return s.Addr(i).Load() }

// Set does s[i] = x. An index out of range fails with ErrIndex.
func (s Slice[T]) Set(i Value[int], x Value[T]) {
	if owner(s.data.term, x.term).single(x.term) {
		s.Addr(i).Store(x)
	}
}

// Slice returns s[low:high]. Unless 0 <= low <= high <= len(s), it fails with ErrIndex.
func (s Slice[T]) Slice(low, high Value[int]) Slice[T] { return s.To(high).From(low) }

// From returns s[low:]. A bound out of range fails with ErrIndex.
func (s Slice[T]) From(low Value[int]) Slice[T] {
	checkIndex(unsigned(low).Le(unsigned(s.length)))
	return Slice[T]{s.data.Add(low), s.length.Sub(low)}
}

// To returns s[:high]. A bound out of range fails with ErrIndex.
func (s Slice[T]) To(high Value[int]) Slice[T] {
	if !owner(s.data.term, high.term).single(s.data.term, high.term) {
		return Slice[T]{}
	}
	checkIndex(unsigned(high).Le(unsigned(s.length)))
	return Slice[T]{s.data.add(high.small(0), ir.InBounds), high} // a new pointer ends with the scope of the check
}

// Prefetch asks for s[i] to be brought into the cache. The index may be out of range.
func (s Slice[T]) Prefetch(i Value[int]) { s.data.add(i, 0).Prefetch() }

// LoadUnaligned returns the number whose bytes start at s[i], the lowest first. If any is out of range, it fails with
// ErrIndex.
func LoadUnaligned[T AnyNumber](s Slice[byte], i Value[int]) Value[T] {
	return loadUnaligned[T](s.span(i, typeOf[T]().Bytes()))
}

func loadUnaligned[T AnyNumber](p Pointer[byte]) Value[T] {
	return Value[T]{p.with(func(*ir.Builder) ir.Value { return p.f.load(typeOf[T](), p.v, 1) })}
}

// StoreUnaligned writes the bytes of x from s[i] on, the lowest first. If any is out of range, it fails with ErrIndex.
func StoreUnaligned[T AnyNumber](s Slice[byte], i Value[int], x Value[T]) {
	f := owner(s.data.term, x.term)
	if !f.usable(x.term) {
		return
	}
	p := s.span(i, x.irType().Bytes())
	if f.usable(p.term) {
		f.store(ir.Store, 1, p.v, x.v)
	}
}
