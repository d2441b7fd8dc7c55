package jit

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/ir"
)

// Func returns a function of the module as the Go function type F, which must match its signature.
//
// An integer, a float or a bool matches the IR's type of the same width. A pointer or an unsafe.Pointer matches ptr, and
// a slice or a string matches two parameters: a ptr, and its length as an i64. F may have a last result of type error,
// and must if the function has checked exits. The other results are then zero after a failure.
// A function that returns a struct has a result in Go for each of its members.
//
// Where package builder made the function, a pointer or a slice must have the elements that it was declared with.
// A string is refused where the module's code may store to it.
func Func[F any](c *Code, name string) (f F, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, g := reflect.TypeFor[F](), c.module.Lookup(name)
	switch {
	case c.closed.Load():
		return f, errClosed
	case g == nil || g.Func == nil || !g.IsDefined() || g.Linkage.IsLocal():
		return f, fmt.Errorf("jit: the module exports no function %q", name)
	case !c.isCallable(g.Sig):
		return f, fmt.Errorf("jit: Go cannot call %q, whose parameters and result must be numbers or pointers", name)
	case t.Kind() != reflect.Func:
		return f, fmt.Errorf("jit: %s is no function type", t)
	}
	if err := c.match(t, g); err != nil {
		return f, fmt.Errorf("jit: %s does not match %q: %w", t, name, err)
	}
	thunk := c.image.Lookup(thunkName(name))
	slow := reflect.MakeFunc(t, c.onSystemStack(t, g.Sig, thunk)).Interface().(F)
	direct := c.direct(t, thunk, *(*unsafe.Pointer)(unsafe.Pointer(&slow)))
	if direct == nil || g.Sig.Result().IsAggregate() || c.image.Stack(thunkName(name)) > maxStack {
		return slow, nil
	}
	return *(*F)(unsafe.Pointer(&direct)), nil
}

// typesOf returns the IR's types for one of Go's, or nil.
func typesOf(t reflect.Type) []ir.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return []ir.Type{ir.I1}
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		return []ir.Type{ir.Int(t.Bits())}
	case kind == reflect.Float32:
		return []ir.Type{ir.Float}
	case kind == reflect.Float64:
		return []ir.Type{ir.Double}
	case kind == reflect.Pointer || kind == reflect.UnsafePointer:
		return []ir.Type{ir.Ptr(0, 64)}
	case kind == reflect.Slice || kind == reflect.String:
		return []ir.Type{ir.Ptr(0, 64), ir.I64}
	}
	return nil
}

var errorType = reflect.TypeFor[error]()

func (c *Code) match(t reflect.Type, g *ir.Global) error {
	results := slices.Collect(t.Outs())
	if last := len(results) - 1; last >= 0 && results[last] == errorType {
		results = results[:last]
	} else if c.checks.Fails[g.ID] {
		return fmt.Errorf("it has checked exits, so the last result must be an error")
	}
	for what, sides := range []struct {
		own    []reflect.Type
		theirs []ir.Slot
	}{{slices.Collect(t.Ins()), c.params(g)}, {results, c.results(g.Sig)}} {
		var got, want []ir.Type
		for _, own := range sides.own {
			if got = append(got, typesOf(own)...); typesOf(own) == nil {
				return fmt.Errorf("the type %s cannot be passed", own)
			}
		}
		for _, slot := range sides.theirs {
			want = append(want, slot.Type)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("its %s are %v, not %v", [...]string{"parameters", "results"}[what], want, got)
		}
	}
	return c.matchMemory(t, g)
}

// onSystemStack returns the body of a function that lays its arguments in words, and calls a thunk as cgo would.
func (c *Code) onSystemStack(t reflect.Type, sig *ir.Signature, thunk uintptr) func([]reflect.Value) []reflect.Value {
	const wordsEach = 3 // which a slice needs
	places := []uint32{}
	for i := range t.NumIn() {
		for part := range typesOf(t.In(i)) {
			places = append(places, uint32(8*(wordsEach*i+part)))
		}
	}
	return func(args []reflect.Value) (results []reflect.Value) {
		if c.closed.Load() {
			panicClosed()
		}
		words := make([]uint64, max(totalWords, wordsEach*len(args), memberWord+2*t.NumOut()))
		at := func(t reflect.Type, word int) reflect.Value {
			return reflect.NewAt(t, unsafe.Pointer(&words[word])).Elem()
		}
		for i, arg := range args {
			at(arg.Type(), wordsEach*i).Set(arg)
		}
		load.Call(thunk, uintptr(unsafe.Pointer(&words[0])), uintptr(unsafe.Pointer(unsafe.SliceData(places))))
		member := memberWord
		for out := range t.Outs() {
			result, word := reflect.New(out).Elem(), 0
			switch {
			case out == errorType:
				word = errorWord(sig)
			case sig.Result().IsAggregate():
				word, member = member, member+len(typesOf(out))
			case result.CanFloat():
				word = floatWord
			}
			if out.Kind() == reflect.Slice {
				result.Set(reflect.SliceAt(out.Elem(), at(reflect.TypeFor[unsafe.Pointer](), word).UnsafePointer(), int(words[word+1])))
				results = append(results, result)
				continue
			}
			result.Set(at(out, word))
			results = append(results, result)
		}
		runtime.KeepAlive(args) // the collector does not look into the words
		runtime.KeepAlive(places)
		return results
	}
}
