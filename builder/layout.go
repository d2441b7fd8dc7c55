package builder

import (
	"math/bits"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// wordBytes is the size of a pointer and of a length.
const wordBytes = 8

// requireLayout makes sure that this program lays a type out as one for a 64-bit target would.
func (f *Func) requireLayout(t reflect.Type) {
	if bits.UintSize != 8*wordBytes && f.usable() {
		f.require(numberType(t) != ir.Void, "the layout of %s is not known, since this program is for 32 bits", t)
	}
}

func sizeOf(t reflect.Type) uint64 {
	if number := numberType(t); number != ir.Void {
		return uint64(number.Bytes())
	}
	return uint64(t.Size())
}

func alignOf[T any]() int { return reflect.TypeFor[T]().Align() }

// isPlain reports whether a type holds no pointer of any kind.
func isPlain(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		holdsPointer := func(field reflect.StructField) bool { return !isPlain(field.Type) }
		return !slices.ContainsFunc(slices.Collect(t.Fields()), holdsPointer)
	default:
		return kind >= reflect.Bool && kind <= reflect.Complex128
	}
}

// loaders names the functions that load what is no Value.
var loaders = map[reflect.Kind]string{
	reflect.Bool: "LoadBool", reflect.Pointer: "LoadPointer", reflect.Slice: "LoadSlice", reflect.String: "LoadString",
}

// dataType returns the IR's type for a Value of a Go type. A struct or an array is only moved, so words stand for it.
func (f *Func) dataType(t reflect.Type) ir.Type {
	const mostWords = 256
	if number := numberType(t); number != ir.Void {
		return number
	}
	switch words := uint64(t.Size()) / uint64(t.Align()); {
	case loaders[t.Kind()] != "":
		f.require(false, "a %s is no Value: use %s on its address", t, loaders[t.Kind()])
	case !isPlain(t):
		f.require(false, "a %s is no Value, since it holds pointers: use Field or Elements on its address", t)
	case words == 0 || words > mostWords:
		f.require(false, "a %s is too large to be a Value, or empty: use Field or Elements on its address", t)
	default:
		return f.module.ir.Array(words, ir.Int(8*t.Align()))
	}
	return ir.Void
}

// isAlike reports whether two types differ in nothing but their names.
func isAlike(t, u reflect.Type) bool { return t == u || t.Kind() == u.Kind() && t.ConvertibleTo(u) }

// Field returns the address of the field of a struct that has some name, and the type F. The field may be unexported,
// or promoted from an embedded struct.
func Field[F, S any](p Pointer[S], name string) Pointer[F] {
	f, t, want := p.f, reflect.TypeFor[S](), reflect.TypeFor[F]()
	if !f.usable(p.term) || !f.require(t.Kind() == reflect.Struct, "%s is no struct", t) {
		return Pointer[F]{}
	}
	field, exists := t.FieldByName(name)
	isSound := f.require(exists, "%s has no field %s", t, name) &&
		f.require(isAlike(field.Type, want), "the field %s of %s has the type %s, not %s", name, t, field.Type, want)
	if !isSound {
		return Pointer[F]{}
	}
	var offset uintptr
	for _, i := range field.Index {
		if !f.require(t.Kind() == reflect.Struct, "the field %s lies behind an embedded %s: use LoadPointer", name, t) {
			return Pointer[F]{}
		}
		offset, t = offset+t.Field(i).Offset, t.Field(i).Type
	}
	return Pointer[F]{f.term(f.b.Offset(p.v, int64(offset)))}
}

// Elements returns (*p)[:], for the address of an array whose elements have the type E.
func Elements[E, A any](p Pointer[A]) Slice[E] {
	f, t, want := p.f, reflect.TypeFor[A](), reflect.TypeFor[E]()
	isArray := t.Kind() == reflect.Array && isAlike(t.Elem(), want)
	if !f.usable(p.term) || !f.require(isArray, "%s is no array of %s", t, want) {
		return Slice[E]{}
	}
	return Slice[E]{Pointer[E](p), Const(f, t.Len())}
}

// headerWord loads a word of a pointer, a slice or a string in memory.
func (p Pointer[T]) headerWord(t ir.Type, i int64) term {
	return p.with(func(b *ir.Builder) ir.Value {
		return b.Memory(ir.Load, t, wordBytes, ir.Access{Tag: headerTag}, b.Offset(p.v, i*wordBytes))
	})
}

// LoadPointer returns *p, which may be nil. There is no way to store a pointer, since the collector would not see it.
func LoadPointer[P ~*T, T any](p Pointer[P]) Pointer[T] { return Pointer[T]{p.headerWord(pointer, 0)} }

// LoadSlice returns *p.
func LoadSlice[S ~[]T, T any](p Pointer[S]) Slice[T] {
	return Slice[T]{Pointer[T]{p.headerWord(pointer, 0)}, Value[int]{p.headerWord(ir.I64, 1)}}
}

// LoadString returns *p.
func LoadString[S ~string](p Pointer[S]) String {
	s := LoadSlice(Pointer[[]byte](p)) // a slice starts as a string does
	if p.f.usable() {
		p.f.protect(s.data.v)
	}
	return String{bytes: s}
}

// LoadBool returns *p.
func LoadBool[B ~bool](p Pointer[B]) Bool { return Pointer[byte](p).Load().Ne(Const[byte](p.f, 0)) }

// StoreBool does *p = c.
func StoreBool[B ~bool](p Pointer[B], c Bool) {
	if f := owner(p.term, c.term); f.single(p.term, c.term) {
		Pointer[byte](p).Store(Value[byte]{f.term(f.b.Cast(ir.ZExt, ir.I8, c.v))})
	}
}
