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
	// layout and closure are set if it can be called without package reflect, which takes ten times as long.
	layout  *Layout
	closure unsafe.Pointer
}

func newCallback(function reflect.Value, knowsRegisters bool) *callback {
	t := function.Type()
	cb := &callback{function: function, params: slices.Collect(t.Ins()), results: slices.Collect(t.Outs())}
	if t.NumIn() > 0 && t.In(0) == contextType {
		cb.hasContext, cb.params = true, cb.params[1:]
	}
	if last := t.NumOut() - 1; last >= 0 && t.Out(last) == errorType {
		cb.results = cb.results[:last]
	}
	if l, err := LayoutOfFunc(t); knowsRegisters && err == nil && l.fitsRegisters() {
		variable := reflect.New(t)
		variable.Elem().Set(function)
		cb.layout, cb.closure = l, *(*unsafe.Pointer)(variable.UnsafePointer())
	}
	return cb
}

// run calls the function on some words, leaves its results in them, and returns its error.
func (cb *callback) run(c *call, words unsafe.Pointer) error {
	if cb.hasContext && c.context == nil {
		c.context = context.Background()
	}
	if cb.layout != nil {
		return cb.runWithRegisters(c, words)
	}
	return cb.runWithReflect(c, words)
}

// runWithRegisters need not pin the arguments, since the code may point only at what is alive.
func (cb *callback) runWithRegisters(c *call, words unsafe.Pointer) error {
	var r registers
	var pinned pins
	l := cb.layout
	word := func(i int) *uint64 { return (*uint64)(unsafe.Add(words, i*wordBytes)) }
	if cb.hasContext {
		copy(bytesAt(unsafe.Pointer(&r), l.context, interfaceBytes), bytesAt(unsafe.Pointer(&c.context), 0, interfaceBytes))
	}
	for i := range l.Params {
		p := &l.Params[i]
		r[p.offset/wordBytes] = *word(i)
		if p.hasCapacity {
			r[p.offset/wordBytes+1] = *word(i)
		}
	}
	callUntyped(cb.closure, l, &r, &pinned)
	pointers := pinned[:len(l.pointerResults)]
	if l.HasError() {
		last := len(pointers) - len(interfaceWords)
		if err := *(*error)(unsafe.Pointer(&pointers[last])); err != nil {
			return err
		}
		pointers = pointers[:last]
	}
	for i := range l.Results {
		*word(i) = r[l.Results[i].offset/wordBytes]
	}
	for _, p := range pointers {
		c.keep(p)
	}
	return nil
}

// keep holds on to what a callback has returned, until the call ends.
func (c *call) keep(p unsafe.Pointer) {
	if n := len(c.kept); p != nil && (n == 0 || c.kept[n-1] != p) {
		c.kept = append(c.kept, p)
	}
}

func (cb *callback) runWithReflect(c *call, words unsafe.Pointer) error {
	var args []reflect.Value
	if cb.hasContext {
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
	next = 0
	for i, t := range cb.results {
		c.write(unsafe.Add(words, next), results[i])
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
func (c *call) write(words unsafe.Pointer, x reflect.Value) {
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
		c.keep(x.UnsafePointer())
		*(*uintptr)(words) = x.Pointer()
	case kind == reflect.Struct:
		c.write(words, x.Field(0))
		c.write(second(), x.Field(1))
	default:
		c.keep(x.UnsafePointer())
		*(*uintptr)(words), *(*int)(second()) = x.Pointer(), x.Len()
	}
}
