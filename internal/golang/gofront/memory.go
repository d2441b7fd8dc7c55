package gofront

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/golang/stretch"
	"github.com/weft/weft/internal/ir"
)

func pointee(v ssa.Value) types.Type { return v.Type().Underlying().(*types.Pointer).Elem() }

// address translates the instructions that find memory.
func (t *translator) address(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return t.declare(v)
	case *ssa.FieldAddr:
		return scalar(t.Offset(t.target(v.X), t.layoutOf(pointee(v.X)).offsets[v.Field]))
	case *ssa.IndexAddr:
		return scalar(t.element(v.X, v.Index, pointee(v)))
	case *ssa.Index:
		return t.read(v.Type(), t.element(v.X, v.Index, v.Type()))
	case *ssa.Slice:
		return t.slice(v)
	case *ssa.SliceToArrayPointer:
		s, array := t.sequence(v.X), pointee(v).Underlying().(*types.Array)
		if array.Len() == 0 { // its pointer may lie past the end of an object
			t.leave("a pointer to an empty array")
		}
		check := t.Check(t.CmpInt(ir.UGE, s.length, array.Len()))
		guard := stretch.Guard{Checks: []ir.Value{check}, Limits: []ir.Value{s.length}}
		return scalar(t.guarded(s.data, t.Zero(ir.I64), t.layoutOf(array.Elem()).size, guard))
	}
	t.leave("the use of a map or a channel")
	return value{}
}

// declare gives a variable a slot, even if Go would allocate it. Whether its address outlives it is checked later.
func (t *translator) declare(v *ssa.Alloc) value {
	if store := functionStore(v); store != nil {
		return value{alias: &alias{value: store.Val, home: t.activation}}
	}
	of := pointee(v)
	slot := t.newSlot(of)
	if t.layoutOf(of).isBulky {
		t.transfer(ir.MemSet, of, slot, t.Zero(ir.I8))
	} else {
		t.storeLocal(of, slot, t.zero(of))
	}
	return scalar(slot)
}

// target returns a pointer that is about to be followed.
func (t *translator) target(v ssa.Value) ir.Value {
	p := t.valueOf(v).parts[0]
	switch v.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.FreeVar:
		return p
	}
	check := t.Check(t.Cmp(ir.NE, p, t.Zero(pointer)))
	return t.guarded(p, t.Zero(ir.I64), 1, stretch.Guard{Checks: []ir.Value{check}})
}

func (t *translator) dereference(v *ssa.UnOp) value {
	if holder := t.valueOf(v.X).alias; holder != nil {
		return t.valueIn(holder.home, holder.value)
	}
	return t.load(v.Type(), t.target(v.X))
}

func (t *translator) assign(in *ssa.Store) {
	if t.valueOf(in.Addr).alias == nil {
		t.store(pointee(in.Addr), t.target(in.Addr), t.valueOf(in.Val))
	}
}

// sequence is anything that can be indexed.
type sequence struct{ data, length, capacity ir.Value }

func (t *translator) sequence(v ssa.Value) sequence {
	whole := func(address ir.Value, array types.Type) sequence {
		t.layoutOf(array)
		n := t.Int(ir.I64, array.Underlying().(*types.Array).Len())
		return sequence{address, n, n}
	}
	t.layoutOf(v.Type())
	switch parts := t.valueOf(v).parts; v.Type().Underlying().(type) {
	case *types.Pointer:
		return whole(t.target(v), pointee(v))
	case *types.Array:
		if len(parts) == 0 {
			return whole(t.literal(" "), v.Type())
		}
		return whole(parts[0], v.Type())
	case *types.Slice:
		return sequence{parts[0], parts[1], parts[2]}
	case *types.Basic:
		return sequence{parts[0], parts[1], parts[1]}
	}
	t.leave("the use of a map or a channel")
	return sequence{}
}

// index returns an integer as 64 bits.
func (t *translator) index(v ssa.Value) ir.Value {
	return goarith.Extend(&t.Builder, ir.I64, t.number(v))
}

// guarded returns an address that is valid only after some checks.
func (t *translator) guarded(base, index ir.Value, size int64, guard stretch.Guard) ir.Value {
	address := t.PtrAdd(base, index, uint64(size), ir.InBounds)
	t.Guards[address] = guard
	return address
}

func (t *translator) element(of, index ssa.Value, elem types.Type) ir.Value {
	return t.elementAt(t.sequence(of), t.index(index), t.layoutOf(elem).size)
}

func (t *translator) elementAt(s sequence, i ir.Value, size int64) ir.Value {
	check := t.Check(t.Cmp(ir.ULT, i, s.length))
	return t.guarded(s.data, i, size, stretch.Guard{Checks: []ir.Value{check}, Limits: []ir.Value{s.length}})
}

func (t *translator) slice(v *ssa.Slice) value {
	s := t.sequence(v.X)
	guard := stretch.Guard{Limits: []ir.Value{s.capacity, s.length}}
	check := func(holds ir.Value) { guard.Checks = append(guard.Checks, t.Check(holds)) }
	low, high, end := t.Zero(ir.I64), s.length, s.capacity
	if v.Max != nil {
		end = t.index(v.Max)
		check(t.Cmp(ir.ULE, end, s.capacity))
	}
	if v.High != nil {
		high = t.index(v.High)
		check(t.Cmp(ir.ULE, high, end))
	}
	length, capacity := high, end
	if v.Low != nil {
		low = t.index(v.Low)
		length, capacity = t.Apply(ir.Sub, high, low), t.Apply(ir.Sub, end, low)
		if v.High == nil || t.Op(low) == ir.Const {
			check(t.Cmp(ir.ULE, low, high))
		} else {
			// In a window like x[i:i+4] both bounds move. This form compares each with an invariant.
			check(t.Cmp(ir.ULE, low, s.capacity))
			check(t.CmpInt(ir.SGE, length, 0))
		}
	}
	slice, isSlice := v.Type().Underlying().(*types.Slice)
	if !isSlice {
		return scalar(t.guarded(s.data, low, 1, guard), length)
	}
	return scalar(t.guarded(s.data, low, t.layoutOf(slice.Elem()).size, guard), length, capacity)
}
