package nvptx

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target/gpu"
)

// A kernel's byval parameter lies in the parameter space, which it cannot write or name by a generic address. One that
// is indexed, and only read, is read there. Any other is copied to a slot, whose fields then mostly become values.

// copyByValue gives a kernel its own copy of each byval parameter that needs one, and reports whether any did.
func copyByValue(f *ir.Func) (copied bool) {
	var copies []int
	for i, param := range f.Params {
		if f.Sig.Params[i].Attrs&ir.ByVal != 0 && !isReadInPlace(f, param) {
			copies = append(copies, i)
		}
	}
	if len(copies) == 0 {
		return false
	}
	source := f.Take(ir.Entry, nil)
	b := ir.Builder{Func: f}
	for _, i := range copies {
		old := f.Params[i]
		b.Pos = f.At(old).Pos
		shape := shapeOf(f.Module, &f.Sig.Params[i], true, b.Pos)
		f.Params[i] = f.New(*f.At(old))
		slot := b.Alloca(f.Module.Ptr(gpu.Generic), shape.size, int(shape.align))
		for offset, word := range shape.pieces(4) {
			x := b.Emit(ir.Inst{Op: ir.Machine, Sub: paramWord, Type: word, Aux: offset}, f.Params[i])
			b.Store(b.Offset(slot, int64(offset)), x, word.Bytes())
		}
		f.Replace(old, b.Cast(ir.AddrSpaceCast, f.Type(old), slot))
	}
	f.Insert(ir.Entry, len(f.Blocks[ir.Entry].Insts), source...)
	f.Sweep()
	return true
}

// isReadInPlace reports whether a parameter has a variable index, and every address in it is only read from.
func isReadInPlace(f *ir.Func, param ir.Value) bool {
	isInside := func(v ir.Value) bool {
		for f.Op(v) == ir.PtrAdd {
			v = f.Arg(v, 0)
		}
		return v == param
	}
	isIndexed := false
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			for i, arg := range f.Args(v) {
				switch {
				case !isInside(arg):
				case f.Op(v) == ir.PtrAdd && !f.Type(v).IsVector():
					isIndexed = isIndexed || f.Op(f.Arg(v, 1)) != ir.Const
				case !onlyReads(f.At(v), i):
					return false
				}
			}
		}
	}
	return isIndexed && f.Type(param).AddrSpace() == gpu.Generic
}

// onlyReads reports whether an instruction does nothing with its operand i but read there, in the plain way.
func onlyReads(in *ir.Inst, i int) bool {
	reads := in.Op == ir.Load || in.Op == ir.MemCopy && i == 1
	return reads && !in.Has(ir.Volatile) && in.Access().Ordering == ir.NotAtomic
}
