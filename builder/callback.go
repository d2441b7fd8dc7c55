package builder

import (
	"context"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Callback declares a function that is written in Go. Calls of it are checked against its type.
//
//	lookup := m.Callback("lookup", func(key string) (int64, error) { return table.Get(key) })
//	... builder.Call[int64](f, lookup, key) ...
//
// Its parameters and results may be numbers, bools, pointers, slices and strings. A first parameter of type
// context.Context gets that of the call from Go. A last result of type error ends that call unless it is nil, as a
// failed [Func.Check] does. A panic goes on in Go's caller. It gets an empty slice as nil.
//
// It runs on the caller's goroutine, and may call compiled code in turn. What it returns stays alive until the call
// from Go ends. Only package jit can run it: in an object file it is a C function of that name, without context or
// error.
func (m *Module) Callback(name string, function any) Callee {
	c, value := m.declare(name, typed), reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() || value.Type().IsVariadic() {
		m.fail("the callback %s is nil, variadic or no function", name)
	}
	if m.err != nil {
		return c
	}
	params, results := slices.Collect(value.Type().Ins()), slices.Collect(value.Type().Outs())
	if len(params) > 0 && params[0] == reflect.TypeFor[context.Context]() {
		params = params[1:]
	}
	if last := len(results) - 1; last >= 0 && results[last] == reflect.TypeFor[error]() {
		results = results[:last]
	}
	c.params, c.results = m.partsInGo(name, params), m.partsInGo(name, results)
	c.global.Sig = m.signature(callSite{params: c.params, results: c.results})
	if m.checks.Callbacks == nil {
		m.checks.Callbacks = map[ir.GlobalID]reflect.Value{}
	}
	m.checks.Callbacks[c.global.ID] = value
	return c
}

func (c Callee) isGo() bool { return c.module.checks.Callbacks[c.global.ID].IsValid() }

// partsInGo returns what the parameters, or the results, of a callback are passed as.
func (m *Module) partsInGo(name string, types []reflect.Type) (parts []part) {
	for _, t := range types {
		switch kind := t.Kind(); {
		case numberType(t) != ir.Void:
			parts = append(parts, passedAs([]part{{Slot: slotOfNumber(t)}})...)
		case kind == reflect.Bool:
			parts = append(parts, Bool{}.parts()...)
		case kind == reflect.String:
			parts = append(parts, String{}.parts()...)
		case kind == reflect.Pointer:
			parts = append(parts, part{Slot: ir.Slot{Type: pointer}, element: t.Elem()})
		case kind == reflect.Slice:
			parts = append(parts, part{Slot: ir.Slot{Type: pointer}, element: t.Elem(), hasLength: true}, word)
		default:
			m.fail("the callback %s has a %s, which is no number, bool, pointer, slice or string", name, t)
		}
	}
	return parts
}
