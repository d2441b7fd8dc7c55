package jit

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// matchMemory checks what the pointers, slices and strings of a function type point at. Their shapes match already.
func (c *Code) matchMemory(t reflect.Type, g *ir.Global) error {
	param := handle.Param{Func: g.ID}
	for i := range t.NumIn() {
		own := t.In(i)
		if want, declared := c.checks.Elements[param]; declared && own.Kind() != reflect.UnsafePointer {
			if element := elementOf(own); !consistsOf(element, want) {
				return fmt.Errorf("parameter %d points at %v, not at %s", i+1, want, element)
			}
		}
		if own.Kind() == reflect.String && c.mayStoreThrough(param, map[handle.Param]bool{}) {
			return fmt.Errorf("it may store to parameter %d, which is a string: pass a []byte", i+1)
		}
		param.Index += len(typesOf(own))
	}
	return nil
}

func elementOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.String {
		return reflect.TypeFor[byte]()
	}
	return t.Elem()
}

// consistsOf reports whether a Go type is one or more numbers of a type, and nothing else.
func consistsOf(t reflect.Type, number ir.Type) bool {
	switch {
	case t.Size() == 0:
		return false
	case t.Kind() == reflect.Array:
		return consistsOf(t.Elem(), number)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if !consistsOf(field.Type, number) {
				return false
			}
		}
		return true
	}
	return slices.Equal(typesOf(t), []ir.Type{number})
}

// mayStoreThrough reports whether the module's code may write to what a parameter points at.
// What a function outside the module does is not known, and is taken on trust.
func (c *Code) mayStoreThrough(param handle.Param, seen map[handle.Param]bool) bool {
	g := c.module.Globals[param.Func]
	isKnown := g.Func != nil && param.Index < len(g.Sig.Params)
	if !isKnown || seen[param] || g.Sig.Params[param.Index].Attrs&ir.ReadOnly != 0 {
		return false
	}
	seen[param] = true
	f := g.Func
	derived := derivedFrom(f, f.Params[param.Index])
	for _, block := range f.Blocks {
		for _, v := range block.Insts {
			in := f.At(v)
			if in.Op.IsAccess() && in.Writes() && derived[f.Arg(v, 0)] {
				return true
			}
			isDerived := func(x ir.Value) bool { return derived[x] }
			if isTargetsOwn(f, v) && in.Writes() && slices.ContainsFunc(f.Args(v), isDerived) {
				return true
			}
			if in.Op != ir.Call && in.Op != ir.Invoke {
				continue
			}
			callee := f.Callee(v)
			for i, arg := range f.Args(v)[1:] {
				if derived[arg] && (callee == nil || c.mayStoreThrough(handle.Param{Func: callee.ID, Index: i}, seen)) {
					return true
				}
			}
		}
	}
	return false
}

// isTargetsOwn reports whether v is inline assembly, or a call of one of the CPU's intrinsics.
func isTargetsOwn(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Asm || f.Op(v) == ir.Call && f.Callee(v) != nil && f.Callee(v).IsIntrinsic()
}

// derivedFrom marks the values that may point into the same memory as a pointer.
func derivedFrom(f *ir.Func, pointer ir.Value) []bool {
	derived := make([]bool, len(f.Insts))
	holders := map[ir.Value]bool{} // the objects that such a value is stored in
	derived[pointer] = true
	for changed := true; changed; {
		changed = false
		for _, block := range f.Blocks {
			for _, v := range block.Insts {
				if !derived[v] && passesOn(f, v, derived, holders) {
					derived[v], changed = true, true
					if f.Op(v) == ir.Store {
						holders[analysis.Object(f, f.Arg(v, 0))] = true
					}
				}
			}
		}
	}
	return derived
}

// passesOn reports whether an instruction yields or stores a pointer that is derived.
func passesOn(f *ir.Func, v ir.Value, derived []bool, holders map[ir.Value]bool) bool {
	switch f.Op(v) {
	case ir.Store:
		return derived[f.Arg(v, 1)]
	case ir.Load:
		return f.Type(v).IsPtr() && holders[analysis.Object(f, f.Arg(v, 0))]
	case ir.PtrAdd:
		return derived[f.Arg(v, 0)]
	case ir.ICmp:
		return false
	case ir.Call, ir.Invoke:
		if !f.Type(v).IsPtr() {
			return false
		}
	}
	return slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return derived[arg] })
}
