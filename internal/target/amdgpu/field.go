package amdgpu

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/gpu"
)

// field describes a value as some bits of a source, extended and then shifted left.
type field struct {
	source               ir.Value
	offset, width, shift int
	signed               bool
	steps                int // the instructions that it stands for
}

// maxSteps bounds the search for a field.
const maxSteps = 6

func (s selector) fieldOf(v ir.Value) field { return s.findField(v, maxSteps) }

func (s selector) findField(v ir.Value, depth int) field {
	op, size := s.Op(v), s.Type(v).Bits()
	itself := field{source: v, width: size}
	switch {
	case depth == 0 || op.Floats() || !s.IsNear(v):
		return itself
	case op == ir.Trunc || op == ir.ZExt || op == ir.SExt:
	case op != ir.Shl && op != ir.LShr && op != ir.AShr && op != ir.And || s.Op(s.Arg(v, 1)) != ir.Const || size == 1:
		return itself
	}
	x := s.Arg(v, 0)
	for _, f := range [...]field{s.findField(x, depth-1), {source: x, width: s.Type(x).Bits()}} {
		if f.steps++; s.Type(f.source) != ir.I1 && f.apply(s.Func, v) && (depth < maxSteps || f.isOneExtract()) {
			return f
		}
	}
	return itself
}

// apply changes the field of v's first operand into that of v, and reports whether there is one.
func (f *field) apply(fn *ir.Func, v ir.Value) bool {
	op, from, size := fn.Op(v), fn.Type(fn.Arg(v, 0)).Bits(), fn.Type(v).Bits()
	n := fn.At(fn.Arg(v, len(fn.Args(v))-1)).Aux
	if reachesTop := f.shift+f.width == from; reachesTop {
		f.signed = op == ir.SExt || op == ir.AShr
	}
	switch {
	case op.IsCast():
		if op == ir.ZExt && f.signed {
			return false
		}
	case op == ir.And:
		low, high := bits.TrailingZeros64(n), bits.Len64(n)
		if bits.OnesCount64(n) != high-low || f.signed && high > f.shift+f.width {
			return false
		}
		f.signed, f.width = false, min(f.width, high-f.shift)
		if dropped := low - f.shift; dropped > 0 {
			f.offset, f.width, f.shift = f.offset+dropped, f.width-dropped, low
		}
	case n >= uint64(size) || op == ir.LShr && f.signed:
		return false
	case op == ir.Shl:
		f.shift += int(n)
	default:
		if f.shift -= int(n); f.shift < 0 {
			f.offset, f.width, f.shift = f.offset-f.shift, f.width+f.shift, 0
		}
	}
	f.width = min(f.width, size-f.shift)
	return f.width > 0
}

// isOneExtract reports whether the field is unshifted and lies in one word.
func (f *field) isOneExtract() bool { return f.shift == 0 && f.offset%32+f.width <= 32 }

// isExtract reports whether v is several operations that one extract does.
func (s selector) isExtract(v ir.Value) bool { return s.fieldOf(v).steps > 1 }

// extract emits v if it is a field.
func (s selector) extract(v ir.Value) bool {
	f, dst := s.fieldOf(v), s.result(v)
	if f.steps == 0 || f.steps == 1 && !s.Op(v).IsCast() && dst.extent == oneWord {
		return false
	}
	low := s.extractWord(f, dst.vector, s.Type(v).Bits())
	switch {
	case dst.extent == oneWord:
		s.define(v, low)
	case f.signed:
		s.join(dst, low, s.shift(ashr32, s.temp(low.vector, 1), low, word(31)))
	default:
		s.join(dst, low, word(0))
	}
	return true
}

// extractWord returns a word whose low bits, of which size matter, are the field.
func (s selector) extractWord(f field, vector bool, size int) operand {
	dst, offset, width := s.temp(vector, 1), int64(f.offset%32), int64(f.width)
	if whole := f.width == s.Type(f.source).Bits() && f.width < 32; whole && f.signed && f.steps == 1 && s.FoldsLoad(f.source) {
		s.load(f.source, dst, true)
		return dst
	} else if whole && !f.signed && (s.Op(f.source) == ir.Load || gpu.Is(s.Func, f.source, readInput)) {
		return s.source(f.source) // which is extended already
	}
	x, down, extract := s.wordOf(f.source, f.offset/32), lshr32, bfeU32
	if f.signed {
		down, extract = ashr32, bfeI32
	}
	switch {
	case offset == 0 && f.width >= min(size, 32):
		return x
	case offset+width == 32 || f.width == size:
		return s.shift(down, dst, x, word(offset))
	case offset == 0 && !f.signed:
		return s.compute(and32, dst, x, word(1<<width-1))
	case vector:
		return s.compute(extract, dst, x, word(offset), word(width))
	}
	return s.compute(extract, dst, x, word(width<<16|offset))
}
