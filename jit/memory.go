package jit

import (
	"fmt"
	"reflect"

	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/driver/stores"
	"github.com/weft/weft/internal/ir"
)

// matchMemory checks what the pointers, slices and strings of a function type point at. Their shapes match already.
func (c *Code) matchMemory(t reflect.Type, g *ir.Global) error {
	param := handle.Param{Func: g.ID}
	for i := range t.NumIn() {
		own := t.In(i)
		given, declared := elementOf(own), c.checks.Elements[param]
		if given != nil && declared != nil && !handle.CanPointAt(declared, given) {
			return fmt.Errorf("parameter %d points at %s, not at %s", i+1, declared, given)
		}
		if own.Kind() == reflect.String && stores.ThroughParam(g.Func, param.Index) {
			return fmt.Errorf("it may store to parameter %d, which is a string: pass a []byte", i+1)
		}
		param.Index += len(typesOf(own))
	}
	result := handle.Param{Func: g.ID}
	for i := range t.NumOut() {
		own := t.Out(i)
		wanted, returned := elementOf(own), c.checks.ResultElements[result]
		if wanted != nil && returned != nil && !handle.CanPointAt(wanted, returned) {
			return fmt.Errorf("result %d points at %s, not at %s", i+1, returned, wanted)
		}
		result.Index += len(typesOf(own))
	}
	return nil
}

// elementOf returns what a pointer, a slice or a string points at, and nil for any other type.
func elementOf(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.String:
		return reflect.TypeFor[byte]()
	case reflect.Pointer, reflect.Slice:
		return t.Elem()
	}
	return nil
}
