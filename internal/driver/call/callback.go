package call

import (
	"context"
	"reflect"
	"slices"
	"unsafe"
)

// callback is a Go function that the code calls. Each number, pointer and length has a word, in which it starts.
// Package builder has checked the types, and a struct among them is two words.
type callback struct {
	function        reflect.Value
	hasContext      bool
	params, results []reflect.Type // but for a context and an error
	returnsPointers bool
}

func newCallback(function reflect.Value) *callback {
	t := function.Type()
	cb := &callback{function: function, params: slices.Collect(t.Ins()), results: slices.Collect(t.Outs())}
	if t.NumIn() > 0 && t.In(0) == contextType {
		cb.hasContext, cb.params = true, cb.params[1:]
	}
	if last := t.NumOut() - 1; last >= 0 && t.Out(last) == errorType {
		cb.results = cb.results[:last]
	}
	cb.returnsPointers = slices.ContainsFunc(cb.results, func(t reflect.Type) bool {
		return t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.String
	})
	return cb
}

// run calls the function on some words, leaves its results in them, and returns its error.
func (cb *callback) run(c *call, words unsafe.Pointer) error {
	var space [8]reflect.Value
	args := space[:0]
	if cb.hasContext {
		if c.context == nil {
			c.context = context.Background()
		}
		args = append(args, reflect.ValueOf(&c.context).Elem())
	}
	next := 0
	for _, t := range cb.params {
		args = append(args, read(t, unsafe.Add(words, next)))
		next += bytesInWords(t)
	}

	results := cb.function.Call(args)
	if last := len(cb.results); last < len(results) && !results[last].IsNil() {
		return results[last].Interface().(error)
	}
	if cb.returnsPointers {
		c.kept = append(c.kept, results...)
	}
	next = 0
	for i, t := range cb.results {
		write(unsafe.Add(words, next), results[i])
		next += bytesInWords(t)
	}
	return nil
}

func bytesInWords(t reflect.Type) int { return min(alignUp(int(t.Size()), wordBytes), 2*wordBytes) }

func read(t reflect.Type, words unsafe.Pointer) reflect.Value {
	if t.Kind() == reflect.Slice {
		return reflect.SliceAt(t.Elem(), *(*unsafe.Pointer)(words), *(*int)(unsafe.Add(words, wordBytes)))
	}
	return reflect.NewAt(t, words).Elem()
}

// write stores numbers only, so that no write barrier takes the words' old contents for pointers.
func write(words unsafe.Pointer, x reflect.Value) {
	second := func() unsafe.Pointer { return unsafe.Add(words, wordBytes) }
	switch kind := x.Kind(); {
	case kind == reflect.Bool:
		*(*bool)(words) = x.Bool()
	case x.CanInt():
		*(*int64)(words) = x.Int()
	case x.CanUint():
		*(*uint64)(words) = x.Uint()
	case kind == reflect.Float32:
		*(*float32)(words) = float32(x.Float())
	case kind == reflect.Float64:
		*(*float64)(words) = x.Float()
	case kind == reflect.Pointer:
		*(*uintptr)(words) = x.Pointer()
	case kind == reflect.Struct:
		write(words, x.Field(0))
		write(second(), x.Field(1))
	default:
		*(*uintptr)(words), *(*int)(second()) = x.Pointer(), x.Len()
	}
}
