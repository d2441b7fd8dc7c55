package builder

import (
	"reflect"

	"github.com/weft/weft/internal/ir"
)

// hasVectorsOf reports whether f may go on to make a vector of T.
func hasVectorsOf[T any](f *Func) bool {
	return f.usable() && f.require(typeOf[T]() != ir.Void, "there are no vectors of %s", reflect.TypeFor[T]())
}

// LoadVector returns the element at p and those after it, as a vector of some lanes.
func (p Pointer[T]) LoadVector(lanes int) Value[T] {
	if !hasVectorsOf[T](p.f) || !p.f.canHave(lanes) {
		return Value[T]{}
	}
	t := ir.Vector(lanes, typeOf[T]())
	return Value[T]{p.with(func(*ir.Builder) ir.Value { return p.f.load(t, p.v, alignOf[T]()) })}
}

// VectorAt returns s[i:i+lanes] as a vector. If any element is out of range, it fails with ErrIndex.
func (s Slice[T]) VectorAt(i Value[int], lanes int) Value[T] {
	return s.span(i, lanes).LoadVector(lanes)
}

// SetVector stores the lanes of x from s[i] on. If any element is out of range, it fails with ErrIndex.
func (s Slice[T]) SetVector(i Value[int], x Value[T]) { s.span(i, x.Lanes()).Store(x) }

// room returns how many elements there are from i on. It is 0 for a negative i.
func (s Slice[T]) room(i Value[int]) Value[int] {
	return Value[int]{operation(ir.USubSat, s.length.term, i.term)}
}

// maskedSpan returns the address of s[i], and checks that the lanes of a mask that are set are in range from there.
func (s Slice[T]) maskedSpan(i Value[int], active Bool) Pointer[T] {
	checkIndex(active.Not().Or(FirstLanes(s.room(i), active.Lanes())))
	return s.data.add(i, 0)
}

// MaskedAt returns the elements from s[i] on in the lanes where a mask is set, and zero in the others.
// Only the former are read. If one of those is out of range, or there is one and i is negative, it fails with ErrIndex.
func (s Slice[T]) MaskedAt(i Value[int], active Bool) Value[T] {
	p := s.maskedSpan(i, active)
	if !hasVectorsOf[T](p.f) {
		return Value[T]{}
	}
	return Value[T]{active.across(func(b *ir.Builder, mask ir.Value) ir.Value {
		t := b.Type(mask).WithElem(typeOf[T]())
		return b.Memory(ir.MaskedLoad, t, alignOf[T](), ir.Access{Tag: dataTag}, p.v, mask, b.Zero(t))
	})}
}

// sameLanes returns some operands as vectors of one length. It returns nil if they cannot be used together.
func sameLanes(operands ...term) (vectors []term) {
	lanewise(func(b *ir.Builder, args []ir.Value) ir.Value {
		for _, arg := range args {
			vectors = append(vectors, operands[0].f.term(arg).asVector(1))
		}
		return args[0]
	}, operands...)
	return vectors
}

// SetMasked stores the lanes of x where a mask is set, each where [Slice.SetVector] would. It checks as
// [Slice.MaskedAt] does.
func (s Slice[T]) SetMasked(i Value[int], x Value[T], active Bool) {
	vectors := sameLanes(x.term, active.term)
	if vectors == nil {
		return
	}
	p := s.maskedSpan(i, Bool{vectors[1]})
	if x.f.usable(p.term) {
		x.f.store(ir.MaskedStore, alignOf[T](), p.v, vectors[0].v, vectors[1].v)
	}
}

// SetCompressed stores the lanes of x where a mask is set side by side from s[i] on, and returns how many they are.
// If there is no room for them, it fails with ErrIndex.
func (s Slice[T]) SetCompressed(i Value[int], x Value[T], keep Bool) Value[int] {
	vectors := sameLanes(x.term, keep.term)
	if vectors == nil {
		return Value[int]{}
	}
	count := Bool{vectors[1]}.Count()
	checkIndex(count.Le(s.room(i)))
	p := s.data.add(i, 0)
	if x.f.usable(p.term) {
		x.f.store(ir.CompressStore, alignOf[T](), p.v, vectors[0].v, vectors[1].v)
	}
	return count
}

// checkLanes checks the indices in the lanes where a mask is set, and reports whether s can be accessed with them.
func (s Slice[T]) checkLanes(indices Value[int], active Bool) bool {
	checkIndex(active.Not().Or(unsigned(indices).Lt(unsigned(s.length))))
	f := indices.f
	return f.usable(s.data.term) && hasVectorsOf[T](f) &&
		f.require(typeOf[T]() != ir.I128, "integers of 128 bits cannot be gathered or scattered")
}

func indexedAccess[T any]() ir.Access {
	return ir.Access{Tag: dataTag, Scale: uint8(typeOf[T]().Bytes())}
}

// Gather returns s[index] in each lane where a mask is set, and zero in the others. If the index of one of the former
// is out of range, it fails with ErrIndex.
func (s Slice[T]) Gather(indices Value[int], active Bool) Value[T] {
	vectors := sameLanes(indices.term, active.term)
	if vectors == nil || !s.checkLanes(indices, active) {
		return Value[T]{}
	}
	f, t := indices.f, vectors[0].irType().WithElem(typeOf[T]())
	args := []ir.Value{s.data.v, vectors[0].v, vectors[1].v, f.b.Zero(t)}
	return Value[T]{f.term(f.b.Memory(ir.Gather, t, alignOf[T](), indexedAccess[T](), args...))}
}

// Scatter does s[index] = x in each lane where a mask is set, from the first lane to the last. If the index of one of
// those is out of range, it stores nothing and fails with ErrIndex.
func (s Slice[T]) Scatter(indices Value[int], x Value[T], active Bool) {
	vectors := sameLanes(indices.term, x.term, active.term)
	if vectors == nil || !s.checkLanes(indices, active) {
		return
	}
	f, args := x.f, []ir.Value{s.data.v, vectors[0].v, vectors[1].v, vectors[2].v}
	f.mark()
	f.b.Memory(ir.Scatter, ir.Void, alignOf[T](), indexedAccess[T](), args...)
}
