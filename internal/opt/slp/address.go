package slp

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// origin is an address without its constant offset: a pointer, and a sum of scaled indices. Accesses with one origin
// lie a known distance apart, however their addresses are spelled.
//
//	&x[4*(i+1) + j]     =>     x + 16*i + 4*j, at offset 16
type origin struct {
	base    ir.Value
	indices [3]index // in rising order; the unused ones are zero
}

type index struct {
	value     ir.Value
	extension ir.Op // that widens it to an address, or Invalid
	scale     int64
}

func compareIndices(a, b index) int {
	return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.scale, b.scale),
		cmp.Compare(int(a.extension), int(b.extension)))
}

func (o *origin) compare(other *origin) int {
	if *o == *other {
		return 0
	}
	return cmp.Or(cmp.Compare(o.base, other.base), slices.CompareFunc(o.indices[:], other.indices[:], compareIndices))
}

// addressWalk takes an address apart.
type addressWalk struct {
	f *ir.Func
	origin
	used   int // of the indices, or more than there are
	offset int64
}

// maxAddressDepth bounds the walk through pointers, and that through each index.
const maxAddressDepth = 6

func splitAddress(f *ir.Func, address ir.Value) (origin, int64) {
	w := addressWalk{f: f, origin: origin{base: f.Resolve(address)}}
	for n := 0; n < 2*maxAddressDepth && f.Op(w.base) == ir.PtrAdd; n++ {
		further := w
		further.add(index{value: f.Arg(w.base, 1), scale: int64(f.At(w.base).Aux)}, maxAddressDepth)
		if further.used > len(w.indices) {
			break
		}
		further.base = f.Resolve(f.Arg(w.base, 0))
		w = further
	}
	if w.used > 1 {
		slices.SortFunc(w.indices[:w.used], compareIndices)
	}
	return w.origin, ir.SignExtend(uint64(w.offset), f.Type(w.base).ElemBits())
}

// add adds an index to the address. Under an extension, it looks only into arithmetic that cannot wrap.
func (w *addressWalk) add(x index, depth int) {
	x.value = w.f.Resolve(x.value)
	in := w.f.At(x.value)
	operand := func(i int, scale int64) { w.add(index{w.f.Arg(x.value, i), x.extension, scale}, depth-1) }
	isExact := x.extension == ir.Invalid ||
		x.extension == ir.SExt && in.Has(ir.NSW) || x.extension == ir.ZExt && in.Has(ir.NUW)
	var factor int64
	if in.Op == ir.Mul || in.Op == ir.Shl {
		factor = w.constant(w.f.Resolve(w.f.Arg(x.value, 1)), x.extension)
	}
	switch {
	case in.Op == ir.Const:
		w.offset += x.scale * w.constant(x.value, x.extension)
	case depth == 0 || w.used > len(w.indices):
		w.keep(x)
	case isExtension(in.Op) && x.extension == ir.Invalid:
		x.extension = in.Op
		operand(0, x.scale)
	case in.Op == ir.Add && isExact, in.Op == ir.Or && in.Has(ir.Disjoint):
		operand(0, x.scale)
		operand(1, x.scale)
	case in.Op == ir.Sub && isExact:
		operand(0, x.scale)
		operand(1, -x.scale)
	case in.Op == ir.Mul && isExact && factor != 0:
		operand(0, x.scale*factor)
	case in.Op == ir.Shl && isExact && factor > 0 && factor < int64(in.Type.Bits()):
		operand(0, x.scale<<factor)
	default:
		w.keep(x)
	}
}

// constant returns the extended value of a constant, and 0 for anything else.
func (w *addressWalk) constant(v ir.Value, extension ir.Op) int64 {
	n, isConstant := w.f.Sint(v)
	if isConstant && extension == ir.ZExt {
		return int64(w.f.At(v).Aux)
	}
	return n
}

func (w *addressWalk) keep(x index) {
	for i := range min(w.used, len(w.indices)) {
		if known := &w.indices[i]; known.value == x.value && known.extension == x.extension {
			known.scale += x.scale
			return
		}
	}
	if w.used < len(w.indices) {
		w.indices[w.used] = x
	}
	w.used++
}
