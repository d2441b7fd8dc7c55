package gofront

import (
	"go/types"

	"github.com/weft/weft/internal/ir"
)

// rootOf returns the pointer that an address is an offset from.
func (t *translator) rootOf(address ir.Value) ir.Value {
	for t.Op(address) == ir.PtrAdd {
		address = t.Arg(address, 0)
	}
	return address
}

// accessOf returns how a leaf is accessed. No pointer reaches a private variable, so that has a tag of its own.
func (t *translator) accessOf(l leaf, address ir.Value) ir.Access {
	if tag, isPrivate := t.privateTags[t.rootOf(address)]; isPrivate {
		return ir.Access{Tag: tag}
	}
	return ir.Access{Tag: l.tag}
}

// transfer copies or fills the bytes of a type.
func (t *translator) transfer(op ir.Op, of types.Type, to, from ir.Value) ir.Value {
	l := t.layoutOf(of)
	return t.Memory(op, ir.Void, int(l.align), ir.Access{}, to, from, t.Int(ir.I64, l.size))
}

func (t *translator) zero(of types.Type) (v value) {
	if t.layoutOf(of).isBulky {
		slot := t.newSlot(of)
		t.transfer(ir.MemSet, of, slot, t.Zero(ir.I8))
		return scalar(slot)
	}
	for _, l := range t.leavesOf(of) {
		v.parts = append(v.parts, t.Zero(l.t))
	}
	return v
}

// read returns the value at an address. A bulky one is good only while that memory does not change.
func (t *translator) read(of types.Type, address ir.Value) (v value) {
	if t.layoutOf(of).isBulky {
		return scalar(address)
	}
	for _, l := range t.leavesOf(of) {
		stored := l.t
		if stored == ir.I1 {
			stored = ir.I8
		}
		x := t.Memory(ir.Load, stored, stored.Bytes(), t.accessOf(l, address), t.Offset(address, l.offset))
		v.parts = append(v.parts, t.Cast(ir.Trunc, l.t, x))
	}
	return v
}

func (t *translator) load(of types.Type, address ir.Value) value {
	if !t.layoutOf(of).isBulky {
		return t.read(of, address)
	}
	slot := t.newSlot(of)
	t.transfer(ir.MemCopy, of, slot, address)
	return scalar(slot)
}

// store is for a store of the program's own. One of a single pointer is dealt with once it is known where that goes.
func (t *translator) store(of types.Type, address ir.Value, v value) {
	if l := t.layoutOf(of); l.isBulky && l.hasPointers && t.Op(t.rootOf(address)) != ir.Alloca {
		t.leave("a store of a pointer, which the collector must see")
	}
	t.writes = append(t.writes, t.storeLocal(of, address, v)...)
}

// storeLocal stores to memory that the program does not know of, and returns the instructions that do.
func (t *translator) storeLocal(of types.Type, address ir.Value, v value) (writes []ir.Value) {
	if v.closure != nil {
		t.leave("a function value that is chosen at run time")
	}
	if t.layoutOf(of).isBulky {
		return []ir.Value{t.transfer(ir.MemCopy, of, address, v.parts[0])}
	}
	for i, l := range t.leavesOf(of) {
		x := v.parts[i]
		if l.t == ir.I1 {
			x = t.Cast(ir.ZExt, ir.I8, x)
		}
		place := t.Offset(address, l.offset)
		writes = append(writes, t.Memory(ir.Store, ir.Void, l.t.Bytes(), t.accessOf(l, address), place, x))
	}
	return writes
}
