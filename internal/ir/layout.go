package ir

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
)

// Layout is what little-endian targets disagree on about data. The zero value is that of x86-64.
type Layout struct {
	NarrowSpaces   uint64 // bit n is set if pointers into address space n have 32 bits
	MaxIntAlign    uint64 // bytes; 0 means 16
	MaxVectorAlign uint64 // bytes; 0 means that a vector is aligned to its size
}

// Ptr returns the type of a pointer into an address space.
func (l Layout) Ptr(space int) Type {
	if l.NarrowSpaces>>space&1 != 0 {
		return Ptr(space, 32)
	}
	return Ptr(space, 64)
}

// Aggregate describes a struct or an array.
type Aggregate struct {
	Name    string // of a named struct
	IsArray bool
	Packed  bool
	Fields  []Type   // an array has one
	Offsets []uint64 // of a struct's fields
	Len     uint64   // of fields or elements
	Size    uint64   // saturates, so a caller can refuse what is too large
	Align   uint64
}

// Member returns the type and offset of a field or element.
func (a *Aggregate) Member(i uint64) (Type, uint64) {
	if a.IsArray {
		return a.Fields[0], a.Size / a.Len * i
	}
	return a.Fields[i], a.Offsets[i]
}

// Types holds a module's aggregates and lays out its data. Only a front end adds to it,
// so functions that compile in parallel read it without a lock.
type Types struct {
	Layout
	aggregates []Aggregate
	interned   map[string]Type
}

// hugeSize is where sizes saturate: beyond any limit, yet safe to add to.
const hugeSize = 1 << 62

// Aggregate describes the struct or array type t.
func (ts *Types) Aggregate(t Type) *Aggregate { return &ts.aggregates[t>>widthShift] }

// Array returns the type of n elements.
func (ts *Types) Array(n uint64, elem Type) Type {
	high, size := bits.Mul64(n, ts.Size(elem))
	if high != 0 || size > hugeSize {
		size = hugeSize
	}
	return ts.intern(Aggregate{IsArray: true, Fields: []Type{elem}, Len: n, Size: size, Align: ts.Align(elem)})
}

// Struct returns a struct type, which is literal if name is empty. It keeps fields.
func (ts *Types) Struct(name string, fields []Type, packed bool) Type {
	a := Aggregate{Name: name, Packed: packed, Fields: fields, Offsets: make([]uint64, len(fields)), Len: uint64(len(fields)), Align: 1}
	for i, field := range fields {
		if !packed {
			a.Size = AlignUp(a.Size, ts.Align(field))
			a.Align = max(a.Align, ts.Align(field))
		}
		a.Offsets[i] = a.Size
		a.Size = min(a.Size+ts.Size(field), hugeSize)
	}
	a.Size = AlignUp(a.Size, a.Align)
	return ts.intern(a)
}

func (ts *Types) intern(a Aggregate) Type {
	var space [64]byte
	key := strconv.AppendBool(strconv.AppendBool(space[:0], a.IsArray), a.Packed)
	key = binary.AppendUvarint(key, a.Len)
	for _, field := range a.Fields {
		key = binary.LittleEndian.AppendUint32(key, uint32(field))
	}
	key = append(key, a.Name...)
	if t, ok := ts.interned[string(key)]; ok {
		return t
	}
	if ts.interned == nil {
		ts.interned = map[string]Type{}
	}
	t := Type(KindAggregate) | Type(len(ts.aggregates))<<widthShift
	ts.aggregates = append(ts.aggregates, a)
	ts.interned[string(key)] = t
	return t
}

// Size returns the distance between two values of type t in an array; for a scalable one, at vscale 1.
func (ts *Types) Size(t Type) uint64 {
	if t.IsAggregate() {
		return ts.Aggregate(t).Size
	}
	return AlignUp(uint64(t.Bytes()), ts.Align(t))
}

// Align returns the ABI alignment of t in bytes.
func (ts *Types) Align(t Type) uint64 {
	if t.IsAggregate() {
		return ts.Aggregate(t).Align
	}
	natural := uint64(CeilPow2(t.Bytes()))
	switch {
	case t.IsVector() && ts.MaxVectorAlign != 0:
		return min(natural, ts.MaxVectorAlign)
	case t.IsVector():
		return natural
	case t.IsInt() && ts.MaxIntAlign != 0:
		return min(natural, ts.MaxIntAlign)
	}
	return min(natural, 16)
}

// String spells any type for a message. A named struct is not spelled out.
func (ts *Types) String(t Type) string {
	if !t.IsAggregate() {
		return t.String()
	}
	a := ts.Aggregate(t)
	if a.Name != "" {
		return "%" + a.Name
	}
	if a.IsArray {
		return "[" + strconv.FormatUint(a.Len, 10) + " x " + ts.String(a.Fields[0]) + "]"
	}
	names := make([]string, len(a.Fields))
	for i, field := range a.Fields {
		names[i] = ts.String(field)
	}
	if a.Packed {
		return "<{ " + strings.Join(names, ", ") + " }>"
	}
	return "{ " + strings.Join(names, ", ") + " }"
}

// AlignUp rounds n up to a multiple of the power of two align.
func AlignUp[T ~int | ~int32 | ~int64 | ~uint32 | ~uint64](n, align T) T {
	return (n + align - 1) &^ (align - 1)
}

// CeilPow2 returns the least power of two that is at least n.
func CeilPow2(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// IsPow2 reports whether n is a power of two.
func IsPow2[T ~int | ~int64 | ~uint64](n T) bool { return n > 0 && n&(n-1) == 0 }

// Log2 returns the floor of the logarithm of a positive n.
func Log2[T ~int | ~int64 | ~uint8 | ~uint64](n T) int { return bits.Len64(uint64(n)) - 1 }
