package gofront

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

var sizes = types.SizesFor("gc", "amd64") // which arm64 shares

var pointer = ir.Ptr(0, 64)

// value is what an ssa.Value is in IR.
type value struct {
	// parts are its scalars in the order of memory or, if it holds an array, the address of a copy that never changes.
	parts   []ir.Value
	members []value       // of a tuple, or the bindings of a closure
	callee  *ssa.Function // of a function
}

func scalar(parts ...ir.Value) value { return value{parts: parts} }

// The parts of a slice, the first two of which a string has too.
const (
	dataPart = iota
	lengthPart
	capacityPart
)

// A kernel stores no pointer outside its own frame, so no store of a number changes a pointer, a length or a capacity.
const (
	numberTag ir.AliasTag = iota + 1
	headerTag
)

var aliasTags = []ir.AliasNode{{}, numberTag: {Name: "number"}, headerTag: {Name: "header"}}

// leaf is a scalar within a type.
type leaf struct {
	t      ir.Type
	offset int64
	tag    ir.AliasTag
}

func holdsArray(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return true
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return holdsArray(f.Type()) })
	}
	return false
}

func holdsPointer(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return holdsPointer(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return holdsPointer(f.Type()) })
	case *types.Basic:
		return t.Info()&(types.IsNumeric|types.IsBoolean) == 0
	}
	return true
}

func is(info types.BasicInfo, t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isSigned(t types.Type) bool { return is(types.IsInteger, t) && !is(types.IsUnsigned, t) }

func offsetOf(s *types.Struct, field int) int64 {
	return sizes.Offsetsof(slices.Collect(s.Fields()))[field]
}

func floatOf(bytes int64) ir.Type {
	if bytes == 4 {
		return ir.Float
	}
	return ir.Double
}

// leavesOf returns the scalars of a type that holds no array.
func (t *translator) leavesOf(of types.Type) (leaves []leaf) {
	header := []leaf{{pointer, 0, headerTag}, {ir.I64, 8, headerTag}, {ir.I64, 16, headerTag}}
	switch u := of.Underlying().(type) {
	case *types.Pointer:
		return header[:1]
	case *types.Slice:
		return header
	case *types.Struct:
		for i := range u.NumFields() {
			for _, l := range t.leavesOf(u.Field(i).Type()) {
				leaves = append(leaves, leaf{l.t, l.offset + offsetOf(u, i), l.tag})
			}
		}
		return leaves
	case *types.Basic:
		switch u = types.Default(u).(*types.Basic); {
		case is(types.IsString, u):
			return header[:2]
		case is(types.IsBoolean, u):
			return []leaf{{ir.I1, 0, numberTag}}
		case is(types.IsInteger, u):
			return []leaf{{ir.Int(8 * int(sizes.Sizeof(u))), 0, numberTag}}
		case is(types.IsFloat, u):
			return []leaf{{floatOf(sizes.Sizeof(u)), 0, numberTag}}
		case is(types.IsComplex, u):
			half := sizes.Sizeof(u) / 2
			return []leaf{{floatOf(half), 0, numberTag}, {floatOf(half), half, numberTag}}
		}
	}
	t.refuse("the type %s", types.TypeString(of, types.RelativeTo(t.pkg.Types)))
	return nil
}

func (t *translator) typeOf(number types.Type) ir.Type { return t.leavesOf(number)[0].t }

func (t *translator) number(v ssa.Value) goarith.Number {
	return goarith.Number{Value: t.valueOf(v).parts[0], Signed: isSigned(v.Type())}
}

// maxSlot bounds a variable of a kernel, in bytes.
const maxSlot = 1 << 24

func (t *translator) newSlot(of types.Type) ir.Value {
	if sizes.Sizeof(of) > maxSlot || sizes.Sizeof(of) < 0 {
		t.refuse("a variable of more than %d bytes", maxSlot)
	}
	return t.Alloca(pointer, uint64(sizes.Sizeof(of)), int(sizes.Alignof(of)))
}

// transfer copies or fills the bytes of a type.
func (t *translator) transfer(op ir.Op, of types.Type, to, from ir.Value) {
	t.Memory(op, ir.Void, int(sizes.Alignof(of)), ir.Access{}, to, from, t.Int(ir.I64, sizes.Sizeof(of)))
}

func (t *translator) zero(of types.Type) (v value) {
	if holdsArray(of) {
		slot := t.newSlot(of)
		t.transfer(ir.MemSet, of, slot, t.Zero(ir.I8))
		return scalar(slot)
	}
	for _, l := range t.leavesOf(of) {
		v.parts = append(v.parts, t.Zero(l.t))
	}
	return v
}

// read returns the value at an address. One that holds an array is good only while that memory does not change.
func (t *translator) read(of types.Type, address ir.Value) (v value) {
	if holdsArray(of) {
		return scalar(address)
	}
	for _, l := range t.leavesOf(of) {
		stored := l.t
		if stored == ir.I1 {
			stored = ir.I8
		}
		x := t.Memory(ir.Load, stored, stored.Bytes(), ir.Access{Tag: l.tag}, t.Offset(address, l.offset))
		v.parts = append(v.parts, t.Cast(ir.Trunc, l.t, x))
	}
	return v
}

func (t *translator) load(of types.Type, address ir.Value) value {
	if !holdsArray(of) {
		return t.read(of, address)
	}
	slot := t.newSlot(of)
	t.transfer(ir.MemCopy, of, slot, address)
	return scalar(slot)
}

func (t *translator) store(of types.Type, address ir.Value, v value) {
	if holdsArray(of) {
		t.transfer(ir.MemCopy, of, address, v.parts[0])
		return
	}
	for i, l := range t.leavesOf(of) {
		x := v.parts[i]
		if l.t == ir.I1 {
			x = t.Cast(ir.ZExt, ir.I8, x)
		}
		t.Memory(ir.Store, ir.Void, l.t.Bytes(), ir.Access{Tag: l.tag}, t.Offset(address, l.offset), x)
	}
}

// field returns a member of a struct.
func (t *translator) field(of *types.Struct, v value, i int) value {
	if holdsArray(of) {
		return t.read(of.Field(i).Type(), t.Offset(v.parts[0], offsetOf(of, i)))
	}
	first := 0
	for earlier := range i {
		first += len(t.leavesOf(of.Field(earlier).Type()))
	}
	return scalar(v.parts[first:][:len(t.leavesOf(of.Field(i).Type()))]...)
}
