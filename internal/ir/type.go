package ir

import "strconv"

// Type is a type packed into a word, so scalars and vectors need no table and compare with ==.
// Only structs and arrays are looked up, in their module's Types.
type Type uint32

// Kind is the kind of a scalar type, or of a vector's lanes.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindPtr
	KindHalf
	KindBFloat
	KindFloat
	KindDouble
	KindFP80
	KindFP128
	KindAggregate
	KindTuple
)

// From the low bit: 4 bits of kind, 14 of width (for a pointer, 1 of size and 13 of address space),
// 13 of lanes and 1 for scalable. An aggregate has its index above the kind.
const (
	kindMask    = 1<<widthShift - 1
	widthShift  = 4
	widthMask   = 1<<(lanesShift-widthShift) - 1
	lanesShift  = 18
	lanesMask   = 1<<13 - 1
	scalableBit = 1 << 31
	elemMask    = 1<<lanesShift - 1
)

// Limits on the types of the input. Passes may double a width or a lane count.
const (
	MaxIntBits   = 4096
	MaxLanes     = 2048
	MaxAddrSpace = 1<<13 - 1
)

// The common scalar types.
const (
	Void   = Type(KindVoid)
	I1     = Type(KindInt) | 1<<widthShift
	I8     = Type(KindInt) | 8<<widthShift
	I16    = Type(KindInt) | 16<<widthShift
	I32    = Type(KindInt) | 32<<widthShift
	I64    = Type(KindInt) | 64<<widthShift
	I128   = Type(KindInt) | 128<<widthShift
	Half   = Type(KindHalf) | 16<<widthShift
	BFloat = Type(KindBFloat) | 16<<widthShift
	Float  = Type(KindFloat) | 32<<widthShift
	Double = Type(KindDouble) | 64<<widthShift
	FP80   = Type(KindFP80) | 80<<widthShift
	FP128  = Type(KindFP128) | 128<<widthShift
	// Tuple is the type of a lowered operation with several results, which Result picks from.
	Tuple = Type(KindTuple)
)

// Int returns the integer type of a width.
func Int(bits int) Type { return Type(KindInt) | Type(bits)<<widthShift }

// Ptr returns the type of a 32-bit or 64-bit pointer into an address space.
func Ptr(space, bits int) Type { return Type(KindPtr) | Type(space<<1|bits>>6)<<widthShift }

// Vector returns the type of a fixed number of lanes.
func Vector(lanes int, elem Type) Type { return elem | Type(lanes)<<lanesShift }

// Scalable returns the type of vscale times lanes lanes.
func Scalable(lanes int, elem Type) Type { return Vector(lanes, elem) | scalableBit }

// Kind returns the kind of t, or of its lanes.
func (t Type) Kind() Kind { return Kind(t & kindMask) }

// IsInt reports whether t is an integer or a vector of them.
func (t Type) IsInt() bool { return t.Kind() == KindInt }

// IsPtr reports whether t is a pointer or a vector of them.
func (t Type) IsPtr() bool { return t.Kind() == KindPtr }

// IsFloat reports whether t is a floating-point type or a vector of one.
func (t Type) IsFloat() bool { return t.Kind() >= KindHalf && t.Kind() <= KindFP128 }

// IsBool reports whether t is i1 or a vector of it.
func (t Type) IsBool() bool { return t&elemMask == I1 }

// IsAggregate reports whether t is a struct or an array.
func (t Type) IsAggregate() bool { return t.Kind() == KindAggregate }

// IsVector reports whether t is a fixed or scalable vector.
func (t Type) IsVector() bool { return t>>lanesShift != 0 && !t.IsAggregate() }

// IsScalable reports whether t is a scalable vector.
func (t Type) IsScalable() bool { return t&scalableBit != 0 }

// Lanes returns the least number of lanes in t: 1 for a scalar.
func (t Type) Lanes() int { return max(1, int(t>>lanesShift&lanesMask)) }

// Elem returns the type of a vector's lanes, or a scalar type itself.
func (t Type) Elem() Type { return t & elemMask }

// ElemBits returns the width of a scalar, or of a vector's lanes.
func (t Type) ElemBits() int {
	width := int(t >> widthShift & widthMask)
	if t.IsPtr() {
		return 32 << (width & 1)
	}
	return width
}

// Bits returns the least width of a whole scalar or vector.
func (t Type) Bits() int { return t.ElemBits() * t.Lanes() }

// Bytes returns the least number of bytes that storing a scalar or vector writes.
func (t Type) Bytes() int { return (t.Bits() + 7) / 8 }

// AddrSpace returns the address space of a pointer type.
func (t Type) AddrSpace() int { return int(t>>widthShift&widthMask) >> 1 }

// WithElem returns the type with t's shape and the given lanes.
func (t Type) WithElem(elem Type) Type { return t&^elemMask | elem }

// WithBits returns the integer type with t's shape and lanes of the given width.
func (t Type) WithBits(bits int) Type { return t.WithElem(Int(bits)) }

// WithLanes returns the vector of that many of t's lanes, scalable if t is.
func (t Type) WithLanes(lanes int) Type { return Vector(lanes, t.Elem()) | t&scalableBit }

// AsInt returns the integer type with t's shape and lane width.
func (t Type) AsInt() Type { return t.WithBits(t.ElemBits()) }

// AsBool returns the type of a comparison of two values of type t.
func (t Type) AsBool() Type { return t.WithElem(I1) }

// Halved returns the type of half of a vector's lanes.
func (t Type) Halved() Type { return t.WithLanes(t.Lanes() / 2) }

var kindNames = [...]string{
	KindVoid: "void", KindPtr: "ptr", KindHalf: "half", KindBFloat: "bfloat", KindFloat: "float", KindDouble: "double",
	KindFP80: "x86_fp80", KindFP128: "fp128", KindAggregate: "aggregate", KindTuple: "tuple",
}

// String returns LLVM's spelling of a scalar or vector type. Types.String also spells aggregates.
func (t Type) String() string {
	switch {
	case t.IsVector() && t.IsScalable():
		return "<vscale x " + strconv.Itoa(t.Lanes()) + " x " + t.Elem().String() + ">"
	case t.IsVector():
		return "<" + strconv.Itoa(t.Lanes()) + " x " + t.Elem().String() + ">"
	case t.IsInt():
		return "i" + strconv.Itoa(t.ElemBits())
	case t.IsPtr() && t.AddrSpace() != 0:
		return "ptr addrspace(" + strconv.Itoa(t.AddrSpace()) + ")"
	}
	return kindNames[t.Kind()]
}

// MaxVScale is the most that vscale can be. Prices take it as 1.
const MaxVScale = 16
