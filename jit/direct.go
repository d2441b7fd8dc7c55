//go:build linux && (amd64 || arm64) && !go1.28

package jit

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// maxStack is the bytes that code may use on a goroutine's stack. Go leaves 800 to a function that does not check for
// room, of which the trampoline takes the words and a little more.
const maxStack = 800 - 8*totalWords - 48

// closure is a Go function value. Its code is the trampoline, which stores Go's argument registers in words on the
// stack, calls the thunk, and loads the result registers.
//
// That is Go's internal calling convention, which is documented but not promised. So the build constraint names the
// releases that it is known for, and a later one calls through package reflect.
type closure struct {
	trampoline, thunk uintptr
	places            *uint32
	closed            *atomic.Bool // within the Code, which it keeps alive
	// slow is a function value of the same type that goes through Go's own code. The trampoline passes the call on to
	// it when the goroutine's stack guard has tripped, which is how the runtime asks a goroutine to stop.
	slow unsafe.Pointer
}

var trampoline uintptr // set in assembly

// The trampoline jumps there.
var _ = panicClosed

// direct returns a function of type t that calls a thunk, or nil if there are too many floats for the trampoline.
func (c *Code) direct(t reflect.Type, thunk uintptr, slow unsafe.Pointer) *closure {
	const stackArguments = 8*totalWords + 8 // the offset from the words, past the return address
	registers, integers, floats, stack := 9, 0, 0, 0
	if runtime.GOARCH == "arm64" {
		registers = 16
	}
	var places []uint32
	for param := range t.Ins() {
		parts, words := typesOf(param), int(param.Size()+7)/8
		var place int
		switch {
		case parts[0].IsFloat():
			if place, floats = 8*(floatWord+floats), floats+1; floatWord+floats > totalWords {
				return nil
			}
		case integers+words <= registers:
			place, integers = 8*integers, integers+words
		default:
			stack = (stack + param.Align() - 1) &^ (param.Align() - 1)
			place, stack = stackArguments+stack, stack+int(param.Size())
		}
		for part := range parts {
			places = append(places, uint32(place+8*part))
		}
	}
	return &closure{trampoline, thunk, unsafe.SliceData(places), &c.closed, slow}
}
