package analysis

import "github.com/weft/weft/internal/ir"

// Address is a pointer taken apart: Base + Index*Scale + Offset, where Index may be None.
type Address struct {
	Base, Index   ir.Value
	Scale, Offset int64
}

// Location is the memory that an access may touch.
type Location struct {
	Address
	Size   int64    // bytes, or AnySize
	Object ir.Value // see Object
	Tag    ir.AliasTag
}

// AnySize is the size of an access that may reach any part of its object, before its address too.
const AnySize = -1

// maxSteps bounds the walk from an address toward its object.
const maxSteps = 12

// Decompose takes a scalar pointer apart. Equal Addresses are equal pointers.
func Decompose(f *ir.Func, pointer ir.Value) Address {
	a := Address{Base: f.Resolve(pointer)}
	for n := 0; n < maxSteps && f.Op(a.Base) == ir.PtrAdd; n++ {
		index, scale := f.Resolve(f.Arg(a.Base, 1)), int64(f.At(a.Base).Aux)
		c, constant := f.Sint(index)
		if !constant {
			if a.Index != ir.None { // a second index stays part of the base
				break
			}
			a.Index, c = SplitConstant(f, index)
			a.Scale = scale
		}
		a.Offset += c * scale
		a.Base = f.Resolve(f.Arg(a.Base, 0))
	}
	a.Offset = ir.SignExtend(uint64(a.Offset), f.Type(a.Base).ElemBits())
	return a
}

// SplitConstant returns an x and a c whose wrapping sum is the integer v.
func SplitConstant(f *ir.Func, v ir.Value) (x ir.Value, c int64) {
	if in := f.At(v); in.Op == ir.Add || in.Op == ir.Or && in.Has(ir.Disjoint) {
		if c, ok := f.Sint(f.Resolve(f.Arg(v, 1))); ok {
			return f.Resolve(f.Arg(v, 0)), c
		}
	}
	return v, 0
}

// SameTerms reports whether two addresses differ in nothing but their offsets.
func (a Address) SameTerms(b Address) bool {
	return a.Base == b.Base && a.Index == b.Index && a.Scale == b.Scale
}

// Object returns the pointer that p is derived from, through offsets, casts and a phi that steps through memory.
func Object(f *ir.Func, p ir.Value) ir.Value {
	p = stripOffsets(f, p)
	const maxPhis = 3
	for n := 0; n < maxPhis && f.Op(p) == ir.Phi && len(f.Args(p)) == 2; n++ {
		x, y := stripOffsets(f, f.Arg(p, 0)), stripOffsets(f, f.Arg(p, 1))
		switch { // an operand that comes from the phi itself adds no other object
		case y == p || x == y:
			p = x
		case x == p:
			p = y
		default:
			return p
		}
	}
	return p
}

func stripOffsets(f *ir.Func, p ir.Value) ir.Value {
	p = f.Resolve(p)
	for n := 0; n < maxSteps && derives(f.Op(p)); n++ {
		p = f.Resolve(f.Arg(p, 0))
	}
	return p
}

// derives reports whether a pointer that op makes is into the object of its first operand.
func derives(op ir.Op) bool { return op == ir.PtrAdd || op == ir.AddrSpaceCast || op == ir.ThreadLocal }

// At returns the location of some bytes at a pointer.
func At(f *ir.Func, pointer ir.Value, size int64) Location {
	a := Decompose(f, pointer)
	return Location{Address: a, Size: size, Object: Object(f, a.Base)}
}

// Locate returns what a memory access touches at its first operand.
func Locate(f *ir.Func, access ir.Value) Location {
	in := f.At(access)
	l := At(f, f.Arg(access, 0), accessSize(f, access))
	l.Tag = in.Access().Tag
	return l
}

// Source returns what a MemCopy or MemMove reads.
func Source(f *ir.Func, transfer ir.Value) Location {
	return At(f, f.Arg(transfer, 1), accessSize(f, transfer))
}

func accessSize(f *ir.Func, access ir.Value) int64 {
	t := f.Type(access)
	switch f.Op(access) {
	case ir.Gather, ir.Scatter:
		return AnySize
	case ir.MemCopy, ir.MemMove, ir.MemSet:
		if n, ok := f.Uint(f.Resolve(f.Arg(access, 2))); ok && n < 1<<30 {
			return int64(n)
		}
		return AnySize
	case ir.Store, ir.MaskedStore, ir.CompressStore:
		t = f.Type(f.Arg(access, 1))
	}
	return StoreSize(f, t)
}

// StoreSize returns how many bytes a store of type t writes, or AnySize.
func StoreSize(f *ir.Func, t ir.Type) int64 {
	switch {
	case t.IsAggregate():
		return int64(f.Module.Size(t))
	case t.IsScalable():
		return AnySize
	}
	return int64(t.Bytes())
}

// Dereferenceable returns how many bytes from a pointer on can be read anywhere in the function without a fault.
func Dereferenceable(f *ir.Func, pointer ir.Value) uint64 {
	a, size := Decompose(f, pointer), uint64(0)
	switch in := f.At(a.Base); in.Op {
	case ir.Alloca:
		size = in.Aux
	case ir.Param:
		if slot := &f.Sig.Params[in.Aux]; slot.Attrs&(ir.ByVal|ir.ByRef) != 0 {
			size = f.Module.Size(slot.Pointee)
		} else {
			size = slot.Deref
		}
	case ir.Symbol:
		// An undefined weak symbol is null, and a thread-local one is no address by itself.
		if g := f.GlobalOf(a.Base); g.Kind == ir.Variable && g.Linkage != ir.ExternWeak && g.TLS == ir.NotThreadLocal {
			size = f.Module.Size(g.Type)
		}
	}
	skipped := uint64(a.Offset)
	if a.Index != ir.None && size > 0 {
		most := KnownBits(f, a.Index).Max()
		mayOverflow := most >= 1<<31 || uint64(a.Scale) >= 1<<31
		if mayOverflow || skipped >= size {
			return 0
		}
		skipped += most * uint64(a.Scale)
	}
	return size - min(size, skipped)
}
