package irgen

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Both buffers start with sharedBytes for accesses whose addresses are computed. None is longer than widestAccess.
const (
	sharedBytes  = 2048
	widestAccess = 512
)

// isAddressable reports whether each lane of t has an address of its own, and any bits are a value.
func isAddressable(t ir.Type) bool { return t.ElemBits() >= 8 && ir.IsPow2(t.ElemBits()) }

// inMemory returns the type that holds t with no padding bits.
func inMemory(t ir.Type) ir.Type {
	if t.ElemBits()%8 == 0 || t.Bits()%8 == 0 && !t.IsScalable() {
		return t
	}
	return t.WithBits(ir.AlignUp(t.ElemBits(), 8))
}

// reserve makes room for a t at the end of a buffer, and returns its offset and alignment.
func (g *generator) reserve(buffer *[]byte, t ir.Type) (offset, align int) {
	align = pick(g, 1, min(Align, ir.CeilPow2(t.Bytes())))
	offset = ir.AlignUp(len(*buffer), align)
	*buffer = append(*buffer, make([]byte, offset+g.atRunTime(t).Bytes()-len(*buffer))...)
	return offset, align
}

// input loads a new value of type t.
func (g *generator) input(t ir.Type) ir.Value {
	if g.kernel != nil {
		return g.element(t)
	}
	stored, all := inMemory(t), new(big.Int)
	offset, align := g.reserve(&g.program.In, stored)
	for range g.atRunTime(t).Lanes() {
		all.Or(all.Lsh(all, uint(stored.ElemBits())), g.bits(t.Elem()))
	}
	slices.Reverse(all.FillBytes(g.program.In[offset:]))
	return g.b.Cast(ir.Trunc, t, g.b.Load(stored, g.b.Offset(g.in, int64(offset)), align))
}

// keep stores v in a place of its own.
func (g *generator) keep(v ir.Value) {
	t := g.b.Type(v)
	offset, align := g.reserve(&g.program.Out, inMemory(t))
	g.program.Results = append(g.program.Results, Result{offset, g.b.Op(v), t})
	g.b.Store(g.b.Offset(g.out, int64(offset)), g.b.Cast(pick(g, ir.ZExt, ir.SExt), inMemory(t), g.settled(v)), align)
}

// address returns a place in the shared part of a buffer, aligned to the lanes of t, with widestAccess bytes after it.
func (g *generator) address(buffer ir.Value, t ir.Type) ir.Value {
	b, size := &g.b, min(8, t.Elem().Bytes())
	var at ir.Value
	switch {
	case len(g.indices) > 0 && !g.oneIn(4):
		at = g.affine()
	case g.oneIn(2):
		at = b.Resize(ir.ZExt, ir.I64, g.below(pick(g, ir.I32, ir.I64), 16))
	default:
		return b.Offset(buffer, int64(size*g.IntN(8)))
	}
	return b.Offset(b.PtrAdd(buffer, at, uint64(size), ir.InBounds), int64(size*g.IntN(4)))
}

// access emits an operation on the shared memory.
func (g *generator) access(op ir.Op, t ir.Type) ir.Value {
	b, align := &g.b, min(8, t.Elem().Bytes())
	read := func(args ...ir.Value) ir.Value {
		address := g.address(pick(g, g.in, g.out), t)
		return g.settled(b.Memory(op, t, align, ir.Access{Scale: scale(op, align)}, append([]ir.Value{address}, args...)...))
	}
	write := func(args ...ir.Value) {
		b.Memory(op, ir.Void, align, ir.Access{Scale: scale(op, align)}, append([]ir.Value{g.address(g.out, t)}, args...)...)
	}
	switch op {
	case ir.Load:
		return read()
	case ir.MaskedLoad, ir.ExpandLoad:
		return read(g.mask(t), g.value(t))
	case ir.Gather:
		return read(g.below(t.WithBits(pick(g, 32, 64)), 32), g.mask(t), g.value(t))
	case ir.Store:
		write(g.settled(g.value(t)))
	case ir.MaskedStore, ir.CompressStore:
		write(g.settled(g.value(t)), g.mask(t))
	case ir.Scatter:
		write(g.below(t.WithBits(pick(g, 32, 64)), 32), g.settled(g.value(t)), g.mask(t))
	case ir.MemCopy:
		write(g.address(g.in, t), g.below(ir.I64, 80))
	case ir.MemMove:
		write(g.address(g.out, t), g.below(ir.I64, 80))
	case ir.MemSet:
		write(g.value(ir.I8), g.below(ir.I64, 80))
	default:
		access := ir.Access{Ordering: pick(g, ir.Monotonic, ir.AcqRel, ir.SeqCst)}
		if op == ir.AtomicRMW {
			access.Update = ir.Update(g.IntN(int(ir.UpdateUMin) + 1))
		}
		in := ir.Inst{Op: op, Sub: uint8(ir.Log2(align)), Flags: ir.Volatile, Type: t, Aux: access.Pack()}
		return b.Emit(in, append([]ir.Value{g.address(g.out, t)}, g.values(t, op.Arity()-1)...)...)
	}
	return ir.None
}

func scale(op ir.Op, size int) uint8 {
	if op == ir.Gather || op == ir.Scatter {
		return uint8(size)
	}
	return 0
}

// slot is an array on the stack, all of which has a value.
type slot struct {
	address ir.Value
	elem    ir.Type
	length  int
}

// useSlot makes, reads or writes a stack slot.
func (g *generator) useSlot() {
	b := &g.b
	if len(g.slots) == 0 || g.oneIn(5) {
		g.newSlot()
		return
	}
	s := pick(g, g.slots...)
	address := b.PtrAdd(s.address, g.below(ir.I64, s.length), b.Module.Size(s.elem), ir.InBounds)
	if s.length == 1 {
		address = s.address
	}
	if g.oneIn(2) {
		b.Store(address, g.settled(g.value(s.elem)), 1)
	} else {
		g.add(g.settled(b.Load(s.elem, address, 1)))
	}
}

func (g *generator) newSlot() {
	b, s := &g.b, slot{elem: inMemory(g.anyType()), length: pick(g, 1, 1, 2, 4)}
	size := b.Module.Size(s.elem)
	s.address = b.New(ir.Inst{Op: ir.Alloca, Sub: uint8(g.IntN(7)), Type: b.Type(g.in), Aux: size * uint64(s.length)})
	b.Insert(ir.Entry, 0, s.address)
	if length := b.Const(ir.I64, size*uint64(s.length)); isAddressable(s.elem) && g.oneIn(2) && size <= widestAccess/4 {
		b.Memory(ir.MemCopy, ir.Void, 1, ir.Access{}, s.address, g.address(g.in, s.elem), length)
	} else {
		b.Memory(ir.MemSet, ir.Void, 1, ir.Access{}, s.address, b.Zero(ir.I8), length)
	}
	g.slots = append(g.slots, s)
}
