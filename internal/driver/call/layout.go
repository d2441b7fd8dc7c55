package call

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/ir"
)

const wordBytes = 8

// nowhere is the offset of what a frame does not have.
const nowhere = -1

// Layout says where in a frame the values of a call are. It does not change once it is made.
type Layout struct {
	// Params and Results have a place for each of the IR's.
	Params, Results []Place

	context, err                  int // the offsets of two interfaces
	pointerParams, pointerResults []int
	paramBytes, resultBytes       int
}

// Place is a number, a pointer or a length in a frame.
type Place struct {
	Type ir.Type
	// Of is the Go type that it is, or that it is the pointer or the length of.
	Of reflect.Type
	// Number counts, from 1, the parameter or the result in Go that it is part of.
	Number int

	offset      int
	isRegister  bool // it has a whole word
	hasCapacity bool // it is the length of a slice, whose capacity follows and is unknown to the code
}

// words returns how many words a place stands for.
func (p Place) words() int {
	if p.hasCapacity {
		return 2
	}
	return 1
}

func (p Place) bytes() int { return p.words() * p.Type.Bytes() }

var (
	pointer     = ir.Ptr(0, 64)
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

func alignUp(n, align int) int { return ir.AlignUp(n, align) }

// membersOf returns the places of a Go value that lies at offset 0.
func membersOf(t reflect.Type, number int) ([]Place, error) {
	of := func(types ...ir.Type) (places []Place, err error) {
		for i, member := range types {
			hasCapacity := t.Kind() == reflect.Slice && i == 1
			places = append(places, Place{Type: member, Of: t, Number: number, offset: i * wordBytes, hasCapacity: hasCapacity})
		}
		return places, nil
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return of(ir.I1)
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		return of(ir.Int(t.Bits()))
	case kind == reflect.Float32:
		return of(ir.Float)
	case kind == reflect.Float64:
		return of(ir.Double)
	case kind == reflect.Pointer || kind == reflect.UnsafePointer:
		return of(pointer)
	case kind == reflect.Slice || kind == reflect.String:
		return of(pointer, ir.I64)
	case kind != reflect.Struct:
		return nil, fmt.Errorf("the type %s cannot be passed", t)
	}
	var places []Place
	for field := range t.Fields() {
		members, err := membersOf(field.Type, number)
		if err != nil {
			return nil, err
		}
		places = append(places, shifted(members, int(field.Offset))...)
	}
	return places, nil
}

// interfaceWords are the members of a context or an error.
var interfaceWords = []Place{{Type: pointer, Of: errorType}, {Type: pointer, Of: errorType, offset: wordBytes}}

func shifted(places []Place, by int) []Place {
	places = slices.Clone(places)
	for i := range places {
		places[i].offset += by
	}
	return places
}

// placer puts the members of a value somewhere in a frame.
type placer func(t reflect.Type, members []Place) []Place

func newLayout() *Layout { return &Layout{context: nowhere, err: nowhere} }

func (l *Layout) addParam(t reflect.Type, index int, place placer) error {
	if t == contextType && index == 0 {
		places := place(t, interfaceWords)
		l.context, l.pointerParams = places[0].offset, appendPointers(l.pointerParams, places)
		return nil
	}
	members, err := membersOf(t, index+1)
	places := place(t, members)
	l.Params, l.pointerParams = append(l.Params, places...), appendPointers(l.pointerParams, places)
	return err
}

func (l *Layout) addResult(t reflect.Type, index int, isLast bool, place placer) error {
	if t == errorType && isLast {
		places := place(t, interfaceWords)
		l.err, l.pointerResults = places[0].offset, appendPointers(l.pointerResults, places)
		return nil
	}
	members, err := membersOf(t, index+1)
	places := place(t, members)
	l.Results, l.pointerResults = append(l.Results, places...), appendPointers(l.pointerResults, places)
	return err
}

func appendPointers(offsets []int, places []Place) []int {
	for _, p := range places {
		if p.Type.IsPtr() {
			offsets = append(offsets, p.offset)
		}
	}
	return offsets
}

// HasContext reports whether the first parameter is a context.
func (l *Layout) HasContext() bool { return l.context != nowhere }

// HasError reports whether the last result is an error.
func (l *Layout) HasError() bool { return l.err != nowhere }

func (l *Layout) hasFloats() bool {
	isFloat := func(p Place) bool { return p.Type.IsFloat() }
	return slices.ContainsFunc(l.Params, isFloat) || slices.ContainsFunc(l.Results, isFloat)
}

// bytesAt returns a part of a frame. Storing to bytes has no write barrier, which would take old words for pointers.
func bytesAt(base unsafe.Pointer, offset, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(base, offset)), size)
}

const interfaceBytes = 2 * wordBytes

// fail gives a call zeros and an error for its results. Without a place for the error, that is a panic.
func (l *Layout) fail(results unsafe.Pointer, err error) {
	if !l.HasError() {
		panic(err)
	}
	for _, p := range l.Results {
		clear(bytesAt(results, p.offset, p.bytes()))
	}
	copy(bytesAt(results, l.err, interfaceBytes), bytesAt(unsafe.Pointer(&err), 0, interfaceBytes))
}

func (l *Layout) copyResults(to, from unsafe.Pointer) {
	for _, p := range l.Results {
		copy(bytesAt(to, p.offset, p.bytes()), bytesAt(from, p.offset, p.bytes()))
	}
	if l.HasError() {
		copy(bytesAt(to, l.err, interfaceBytes), bytesAt(from, l.err, interfaceBytes))
	}
}

// cache keeps what is made for a Go type for good, since a program has only so many types.
type cache[K comparable, V any] struct {
	mu    sync.Mutex
	known map[K]V
}

func (c *cache[K, V]) get(key K, build func() (V, error)) (V, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, isKnown := c.known[key]; isKnown {
		return value, nil
	}
	value, err := build()
	if err != nil {
		return value, err
	}
	if c.known == nil {
		c.known = map[K]V{}
	}
	c.known[key] = value
	return value, nil
}

var layouts cache[reflect.Type, *Layout]
