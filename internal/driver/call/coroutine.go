package call

import (
	"unsafe"

	"github.com/weft/weft/internal/opt/poll"
)

// A coroutine's stack is bytes in Go's heap, which neither move nor are scanned. Signals have a stack of their own, and
// Go's profiler does not follow a stack from code that it does not know.
const (
	stackBytes = 32 << 10
	// mostOwnStack leaves room for the frame of a thunk, but for its arguments.
	mostOwnStack = stackBytes - 1024
)

// makeStack must run before a call has any fuel, since try takes fuel for a sign that there is a stack.
func (c *call) makeStack() {
	if c.stack == nil {
		const align = 16
		c.stack = make([]byte, stackBytes)
		c.stackTop = (uintptr(unsafe.Pointer(&c.stack[0])) + stackBytes - 1) &^ (align - 1)
	}
}

// runCoroutine resumes a coroutine until it has finished or failed. One that fails is simply dropped.
// Each call of serve is a point at which Go can stop the goroutine.
func (c *call) runCoroutine(results unsafe.Pointer) {
	for c.request != finished && c.serve(c.request, c.words) {
		resume(c, results)
	}
}

// These are for the assembly.
const (
	fuelOffset  = unsafe.Offsetof(call{}.Fuel)
	callWork    = poll.CallWork
	recordBytes = poll.RecordBytes
	// The stack pointer picks a record by the bits above stackShift, which hashFactor mixes into the top of 32.
	stackShift = 11
	hashFactor = 0x61c88647
	hashShift  = 32 - poll.TableBits
)
