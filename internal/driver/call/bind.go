package call

import (
	"reflect"
	"unsafe"
)

// boundFrame is the frame of a function from Bind. Go's compiler knows its types, so nothing rests on registers.
type boundFrame[P, R any] struct {
	params  P
	results R
	err     error
}

// LayoutOfBound returns the layout for Bind. A struct of parameters or of results stands for its fields.
func LayoutOfBound[P, R any]() (*Layout, error) {
	frame := reflect.TypeFor[boundFrame[P, R]]()
	return layouts.get(frame, func() (*Layout, error) {
		l := newLayout()
		l.size = int(frame.Size())
		for i, param := range fieldsOf(frame.Field(0)) {
			if err := l.addParam(param.Type, i, at(param.Offset)); err != nil {
				return nil, err
			}
		}
		results := append(fieldsOf(frame.Field(1)), frame.Field(2))
		for i, result := range results {
			if err := l.addResult(result.Type, i, i == len(results)-1, at(result.Offset)); err != nil {
				return nil, err
			}
		}
		return l, nil
	})
}

// fieldsOf returns the fields of a field that is a struct, with their offsets in the whole, and any other as it is.
func fieldsOf(outer reflect.StructField) (fields []reflect.StructField) {
	if outer.Type.Kind() != reflect.Struct {
		return append(fields, outer)
	}
	for field := range outer.Type.Fields() {
		field.Offset += outer.Offset
		fields = append(fields, field)
	}
	return fields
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
		frame := boundFrame[P, R]{params: params}
		c, isDone := try(f, unsafe.Pointer(&frame))
		if !isDone {
			f.finish(c, unsafe.Pointer(&frame), nil)
		}
		return frame.results, frame.err
	}
}
