package jit

import (
	"fmt"
	"reflect"

	"github.com/weft/weft/internal/driver/call"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/driver/stores"
	"github.com/weft/weft/internal/ir"
)

// matchMemory checks what the pointers, slices and strings of a layout point at. Their shapes match already.
func (c *Code) matchMemory(l *call.Layout, g *ir.Global) error {
	for i, p := range l.Params {
		if !p.Type.IsPtr() {
			continue
		}
		given, declared := elementOf(p.Of), c.checks.Elements[handle.Param{Func: g.ID, Index: i}]
		if given != nil && declared != nil && !handle.CanPointAt(declared, given) {
			return fmt.Errorf("parameter %d points at %s, not at %s", p.Number, declared, given)
		}
		if p.Of.Kind() == reflect.String && stores.ThroughParam(g.Func, i) {
			return fmt.Errorf("it may store to parameter %d, which is a string: pass a []byte", p.Number)
		}
	}
	for i, p := range l.Results {
		wanted, returned := elementOf(p.Of), c.checks.ResultElements[handle.Param{Func: g.ID, Index: i}]
		if wanted != nil && returned != nil && !handle.CanPointAt(wanted, returned) {
			return fmt.Errorf("result %d points at %s, not at %s", p.Number, returned, wanted)
		}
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
