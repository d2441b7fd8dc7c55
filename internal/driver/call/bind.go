package call

import (
	"reflect"
	"runtime"
	"slices"
	"unsafe"
)

// outcome is the results of a function from Bind. Go's compiler knows their types, so nothing rests on registers.
type outcome[R any] struct {
	results R
	err     error
}

// LayoutOfBound returns the layout for Bind. A struct of parameters or of results stands for its fields.
func LayoutOfBound[P, R any]() (*Layout, error) {
	type bound struct{ _ func(P) R } // which no other layout has for its key
	return layouts.get(reflect.TypeFor[bound](), func() (*Layout, error) {
		l, params, out := newLayout(), reflect.TypeFor[P](), reflect.TypeFor[outcome[R]]()
		l.paramBytes, l.resultBytes = int(params.Size()), int(out.Size())
		for i, param := range fieldsOf(params) {
			if err := l.addParam(param.Type, i, at(param.Offset)); err != nil {
				return nil, err
			}
		}
		results := append(fieldsOf(reflect.TypeFor[R]()), out.Field(1))
		for i, result := range results {
			if err := l.addResult(result.Type, i, i == len(results)-1, at(result.Offset)); err != nil {
				return nil, err
			}
		}
		return l, nil
	})
}

// fieldsOf returns those of a struct. Any other type is one field.
func fieldsOf(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return []reflect.StructField{{Type: t}}
	}
	return slices.Collect(t.Fields())
}

func at(offset uintptr) placer {
	return func(_ reflect.Type, members []Place) []Place { return shifted(members, int(offset)) }
}

// Bind returns the function value of a Function whose layout is LayoutOfBound[P, R].
// It is never inlined, so that its callers cannot learn that the arguments need not be on the heap.
//
//go:noinline
func Bind[P, R any](f *Function) func(P) (R, error) {
	return func(params P) (R, error) {
		var out outcome[R]
		c, isDone := try(f, unsafe.Pointer(&params), unsafe.Pointer(&out))
		if !isDone {
			f.finish(c, frame{unsafe.Pointer(&params), unsafe.Pointer(&out)}, nil)
			runtime.KeepAlive(&params)
		}
		return out.results, out.err
	}
}
