package call

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
)

// Only Go's compiler can write a function of a type that is a type parameter, and package reflect takes a microsecond
// to stand in for it. So a function value of any type has one piece of assembly for its code, the adapter. That stores
// Go's argument registers in a frame, does as try, and loads the result registers from the frame:
//
//	[ integer registers | float registers | frame pointer, return address | stack arguments | stack results ]
//
// Which value is in which register is Go's internal convention. It is documented, and has not changed since it came,
// but it is not promised. So package jit tries it before it hands out any such function, and Bind does without it.

// registerCounts is how many of each kind carry arguments, and results.
type registerCounts struct{ integers, floats int }

var goRegisters = map[string]registerCounts{"amd64": {9, 15}, "arm64": {16, 16}}[runtime.GOARCH]

// linkBytes lie between the adapter's registers and what its caller has on the stack.
const linkBytes = 16

// stackStart is the offset of the first stack argument.
var stackStart = wordBytes*(goRegisters.integers+goRegisters.floats) + linkBytes

// registers has room for those of any architecture.
type registers [32]uint64

// assigner gives values their places as Go's convention does.
type assigner struct {
	used      registerCounts
	stackNext int
}

// assign returns the places of a value: each of its words in a register if there are enough, or else all on the stack.
func (a *assigner) assign(t reflect.Type, members []Place) []Place {
	after := a.used
	inRegisters := make([]Place, len(members))
	for i, p := range members {
		if p.Type.IsFloat() {
			p.offset = wordBytes * (goRegisters.integers + after.floats)
			after.floats++
		} else {
			p.offset = wordBytes * after.integers
			after.integers += p.words()
		}
		p.isRegister = true
		inRegisters[i] = p
	}
	if after.integers <= goRegisters.integers && after.floats <= goRegisters.floats {
		a.used = after
		return inRegisters
	}
	start := alignUp(a.stackNext, t.Align())
	a.stackNext = start + int(t.Size())
	return shifted(members, start)
}

// LayoutOfFunc returns the layout of the adapter's frame for a function type.
func LayoutOfFunc(t reflect.Type) (*Layout, error) {
	if t.Kind() != reflect.Func {
		return nil, fmt.Errorf("%s is no function type", t)
	}
	return layouts.get(t, func() (*Layout, error) {
		l := newLayout()
		a := assigner{stackNext: stackStart}
		for i := range t.NumIn() {
			if err := l.addParam(t.In(i), i, a.assign); err != nil {
				return nil, err
			}
		}
		l.paramBytes = alignUp(a.stackNext, wordBytes)
		a = assigner{stackNext: l.paramBytes}
		for i := range t.NumOut() {
			if err := l.addResult(t.Out(i), i, i == t.NumOut()-1, a.assign); err != nil {
				return nil, err
			}
		}
		l.resultBytes = alignUp(a.stackNext, wordBytes)
		if n := len(l.pointerParams) + len(l.pointerResults); n > len(pins{}) {
			return nil, fmt.Errorf("it has more than %d pointers, slices and strings: use jit.Bind", len(pins{})-2)
		}
		return l, nil
	})
}

// Value returns the function value of a Function whose layout is LayoutOfFunc(F).
func Value[F any](f *Function) F { return *(*F)(unsafe.Pointer(&f)) }

// fitsRegisters reports whether a layout from LayoutOfFunc has nothing on the stack.
func (l *Layout) fitsRegisters() bool { return l.resultBytes == stackStart }

// pins has copies of the pointers in the adapter's frame, which the collector cannot see there.
type pins [34]unsafe.Pointer

// add copies the pointers at some offsets of a frame. Like finishUntyped, it has no point at which Go could stop it.
// The pins are on the stack, so they need no write barrier.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (p *pins) add(first int, offsets []int, frame unsafe.Pointer) {
	for i, offset := range offsets {
		*(*uintptr)(unsafe.Add(unsafe.Pointer(p), (first+i)*wordBytes)) = *(*uintptr)(unsafe.Add(frame, offset))
	}
}

// finishUntyped is finish for the adapter, to which it returns f. The collector must not run between the start of the
// adapter and the pinning, or between the end of finish and that of the adapter.
//
//go:nosplit
//go:norace
func finishUntyped(f *Function, both unsafe.Pointer, c *call) *Function {
	var pinned pins
	pinned.add(0, f.layout.pointerParams, both)
	f.finish(c, frame{both, both}, &pinned)
	runtime.KeepAlive(&pinned)
	return f
}

var _ = finishUntyped // which the adapter calls

// callUntyped calls a callback on some registers, and pins the pointers among its results before the collector can run.
//
//go:nosplit
//go:norace
func callUntyped(function unsafe.Pointer, l *Layout, r *registers, pinned *pins) {
	callWithRegisters(function, r)
	pinned.add(0, l.pointerResults, unsafe.Pointer(r))
}
