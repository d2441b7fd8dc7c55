package builder

import (
	"github.com/weft/weft/internal/ir"
)

// String is some bytes that the code may not store to. Its methods mean what those of package strings do.
// They are built in place, with vectors where that pays, and read no byte outside the string.
type String struct {
	bytes    Slice[byte]
	constant *string // its text, if that is known
}

func (s String) terms() []term { return s.bytes.terms() }

func (s String) parts() []part {
	parts := s.bytes.parts()
	parts[0].isText = true
	return parts
}

func (s *String) assign(terms []term) {
	*s = String{}
	s.bytes.assign(terms)
}

// StringParam adds a pointer and a length to a function's parameters, for which Go passes a string or a []byte.
func StringParam(f *Func) String { return param[String](f) }

// AsString returns the bytes of a slice as a string, without a copy.
func AsString(bytes Slice[byte]) String { return String{bytes: bytes} }

// Bytes returns the bytes of s without a copy, for [LoadUnaligned] and for vectors. A store to them is a mistake,
// unless they come from [AsString].
func (s String) Bytes() Slice[byte] { return s.bytes }

// Len returns len(s).
func (s String) Len() Value[int] { return s.bytes.length }

// At returns s[i]. An index out of range fails with ErrIndex.
func (s String) At(i Value[int]) Value[byte] { return s.bytes.At(i) }

// Slice returns s[low:high]. Unless 0 <= low <= high <= len(s), it fails with ErrIndex.
func (s String) Slice(low, high Value[int]) String { return AsString(s.bytes.Slice(low, high)) }

// From returns s[low:]. A bound out of range fails with ErrIndex.
func (s String) From(low Value[int]) String { return AsString(s.bytes.From(low)) }

// To returns s[:high]. A bound out of range fails with ErrIndex.
func (s String) To(high Value[int]) String { return AsString(s.bytes.To(high)) }

// routine returns what build makes of two strings. All its statements have the line of the one call that asked for it.
func routine[R Operand](s, t String, build func(f *Func) R) (result R) {
	f := owner(s.bytes.data.term, t.bytes.data.term)
	if !f.usable(s.terms()...) || !f.usable(t.terms()...) {
		return result
	}
	f.mark()
	wasInRoutine := f.isInRoutine
	f.isInRoutine = true
	result = build(f)
	f.isInRoutine = wasInRoutine
	return result
}

// Eq returns s == t.
func (s String) Eq(t String) Bool {
	if s.constant != nil {
		s, t = t, s
	}
	return routine(s, t, func(*Func) Bool {
		return s.Len().Eq(t.Len()).AndThen(func() Bool { return t.liesAt(s.bytes.data, everyWidth) })
	})
}

// Ne returns s != t.
func (s String) Ne(t String) Bool { return s.Eq(t).Not() }

// Compare returns -1 if s < t, 0 if s == t, and 1 if s > t.
func (s String) Compare(t String) Value[int] {
	threeWays := func(op ir.Op, x, y term) Value[int] {
		return Value[int]{x.with(func(b *ir.Builder) ir.Value { return b.Make(op, ir.I64, x.v, y.v) }, y)}
	}
	return routine(s, t, func(f *Func) Value[int] {
		order := NewVar(threeWays(ir.SCmp, s.Len().term, t.Len().term))
		i := mismatch(s.bytes.data, t.bytes.data, s.Len().Min(t.Len()), everyWidth)
		f.If(isFound(i), func() {
			order.Set(threeWays(ir.UCmp, s.bytes.data.Add(i).Load().term, t.bytes.data.Add(i).Load().term))
		})
		return order.Get()
	})
}

// Lt returns s < t.
func (s String) Lt(t String) Bool { return s.Compare(t).Lt(s.Len().small(0)) }

// Le returns s <= t.
func (s String) Le(t String) Bool { return s.Compare(t).Le(s.Len().small(0)) }

// Gt returns s > t.
func (s String) Gt(t String) Bool { return t.Lt(s) }

// Ge returns s >= t.
func (s String) Ge(t String) Bool { return t.Le(s) }

// HasPrefix returns whether s starts with prefix.
func (s String) HasPrefix(prefix String) Bool {
	return routine(s, prefix, func(*Func) Bool {
		return s.Len().Ge(prefix.Len()).AndThen(func() Bool { return prefix.liesAt(s.bytes.data, everyWidth) })
	})
}

// HasSuffix returns whether s ends with suffix.
func (s String) HasSuffix(suffix String) Bool {
	return routine(s, suffix, func(*Func) Bool {
		start := s.Len().Sub(suffix.Len())
		return isFound(start).AndThen(func() Bool { return suffix.liesAt(s.bytes.data.Add(start), everyWidth) })
	})
}

// IndexByte returns the first place at which s has the byte c, or -1.
func (s String) IndexByte(c Value[byte]) Value[int] {
	return routine(s, s, func(f *Func) Value[int] {
		f.single(c.term)
		matches := func(i Value[int], lanes int) Bool { return bytesAt(s.bytes.data, i, lanes).Eq(c) }
		return search{places: s.Len(), widths: everyWidth, candidates: matches}.first()
	})
}

// Index returns the first place at which s has some text, or -1. It looks for that text's first and last byte, and
// compares the rest where it finds both. So in the worst case its time is the product of the two lengths.
func (s String) Index(text String) Value[int] {
	return routine(s, text, func(f *Func) Value[int] {
		place := NewVar(Const(f, 0))
		f.If(text.Len().Ne(Const(f, 0)), func() {
			lastOffset := text.Len().Sub(Const(f, 1))
			first, last := text.ends(lastOffset)
			haveEnds := func(i Value[int], lanes int) Bool {
				starts := bytesAt(s.bytes.data, i, lanes).Eq(first)
				return starts.And(bytesAt(s.bytes.data, i.Add(lastOffset), lanes).Eq(last))
			}
			hasAll := func(i Value[int]) Bool { return text.liesAt(s.bytes.data.Add(i), oneByOne) }
			place.Set(search{s.Len().Sub(lastOffset), everyWidth, haveEnds, hasAll}.first())
		})
		return place.Get()
	})
}

// Contains returns whether s has some text anywhere.
func (s String) Contains(text String) Bool { return isFound(s.Index(text)) }

func isFound(place Value[int]) Bool { return place.Ge(place.small(0)) }

// ends returns the first and the last byte of a string that is not empty.
func (s String) ends(lastOffset Value[int]) (first, last Value[byte]) {
	if text := s.constant; text != nil && *text != "" {
		return Const(lastOffset.f, (*text)[0]), Const(lastOffset.f, (*text)[len(*text)-1])
	}
	return s.bytes.data.Load(), s.bytes.data.Add(lastOffset).Load()
}

// liesAt returns whether the memory at p, which has room for them, holds the bytes of s.
func (s String) liesAt(p Pointer[byte], widths []int) Bool {
	const longestInline = 64
	if s.constant == nil || len(*s.constant) > longestInline {
		return isFound(mismatch(p, s.bytes.data, s.Len(), widths)).Not()
	}
	switch text := *s.constant; {
	case len(text) >= 8:
		return holdsWords[uint64](p, text)
	case len(text) >= 4:
		return holdsWords[uint32](p, text)
	case len(text) >= 2:
		return holdsWords[uint16](p, text)
	default:
		return holdsWords[uint8](p, text)
	}
}

// holdsWords compares the memory at p with a text, a W at a time. The last word may overlap the one before.
func holdsWords[W Integer](p Pointer[byte], text string) Bool {
	f, size := p.f, typeOf[W]().Bytes()
	same := ConstBool(f, true)
	for next := 0; next < len(text); next += size {
		start := min(next, len(text)-size)
		var want W
		for i := range size {
			want |= W(text[start+i]) << (8 * i)
		}
		same = same.And(loadUnaligned[W](p.Add(Const(f, start))).Eq(Const(f, want)))
	}
	return same
}
