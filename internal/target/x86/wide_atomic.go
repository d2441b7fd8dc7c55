package x86

import "github.com/weft/weft/internal/ir"

// StoresWide reports whether an atomic store of 16 bytes needs no loop: it is one instruction, or the library's.
func (t *Target) StoresWide() bool { return !t.has(cx16) || t.has(avx) }

// LowerWideAtomic accesses 16 bytes at once. Without cmpxchg16b it leaves that to libatomic, as all other code for such
// a processor does.
func (t *Target) LowerWideAtomic(b *ir.Builder, v ir.Value) ir.Value {
	in, address := *b.At(v), b.Arg(v, 0)
	if in.Align() < 16 {
		ir.Refuse(in.Pos, "an atomic access of 16 bytes must be aligned to 16")
	}
	machine := func(d directions, t ir.Type, args ...ir.Value) ir.Value {
		return b.Emit(ir.Inst{Op: ir.Machine, Flags: ir.ReadsMemory | ir.WritesMemory, Type: t, Aux: d.pack()}, args...)
	}
	halves := ir.Vector(2, ir.I64)
	switch {
	case !t.has(cx16):
		return callAtomicLibrary(b, v)
	case in.Op == ir.Load && t.has(avx):
		load := directions{op: MOVDQA, size: 16, hasResult: true, hasAddress: true}
		return b.Bitcast(ir.I128, machine(load, halves, address))
	case in.Op == ir.Store:
		x := b.Bitcast(halves, b.Arg(v, 1))
		store := machine(directions{op: MOVDQAM, size: 16, hasAddress: true}, ir.Void, address, x)
		if in.Access().Ordering == ir.SeqCst {
			b.Emit(ir.Inst{Op: ir.Fence, Aux: in.Aux})
		}
		return store
	}
	expected, updated := b.Zero(ir.I128), b.Zero(ir.I128) // a load exchanges zero for itself
	if in.Op == ir.CmpXchg {
		expected, updated = b.Arg(v, 1), b.Arg(v, 2)
	}
	args := []ir.Value{address}
	for _, x := range [...]ir.Value{expected, updated} {
		args = append(args, b.Cast(ir.Trunc, ir.I64, x), b.Cast(ir.Trunc, ir.I64, b.ApplyInt(ir.LShr, x, 64)))
	}
	old := machine(directions{op: CMPXCHG16B, size: 8, hasAddress: true, isLocked: true}, ir.Tuple, args...)
	low, high := b.Result(ir.I64, old, 0), b.Result(ir.I64, old, 1)
	return b.Make(ir.Pair, ir.I128, low, high)
}

// callAtomicLibrary asks for the strongest order, which serves for all.
func callAtomicLibrary(b *ir.Builder, v ir.Value) ir.Value {
	const sequentiallyConsistent = 5
	order := b.Int(ir.I32, sequentiallyConsistent)
	call := func(name string, result ir.Type, args ...ir.Value) ir.Value {
		types := make([]ir.Type, len(args))
		for i, x := range args {
			types[i] = b.Type(x)
		}
		return b.Call(ir.NewSignature(result, types...), b.Extern(ir.I64, name), args...)
	}
	switch address := b.Arg(v, 0); b.Op(v) {
	case ir.Load:
		return call("__atomic_load_16", ir.I128, address, order)
	case ir.Store:
		return call("__atomic_store_16", ir.Void, address, b.Arg(v, 1), order)
	default:
		old := b.Alloca(ir.I64, 16, 16)
		b.Store(old, b.Arg(v, 1), 16)
		call("__atomic_compare_exchange_16", ir.I8, address, old, b.Arg(v, 2), order, order)
		return b.Load(ir.I128, old, 16)
	}
}
