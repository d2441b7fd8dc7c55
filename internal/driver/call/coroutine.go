package call

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/driver/load"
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

// addresses has those of the assembly routines that Go does not call. An architecture sets the ones that it has.
type addresses struct{ adapter, run, wake, pause, enterFromWindows uintptr }

var routines addresses // set in assembly

// movedRoutines is done before any code is loaded.
//
// On Windows, Go's profiler looks a thread's goroutine up by its stack pointer, and crashes if there is none at an
// instruction of the program's own. So whatever executes on a coroutine's stack must lie outside the program.
var movedRoutines = sync.OnceValue(func() error {
	if runtime.GOOS != "windows" {
		return nil
	}
	const mostBytes = 256 // of each, whose end Go does not tell
	for _, routine := range [...]*uintptr{&routines.run, &routines.wake, &routines.pause} {
		moved, err := load.Code(unsafe.Slice(*(**byte)(unsafe.Pointer(routine)), mostBytes))
		if err != nil {
			return err
		}
		*routine = moved
	}
	return nil
})

// These are for the assembly.
//
//nolint:unused // which the linter does not read
const (
	fuelOffset  = unsafe.Offsetof(call{}.Fuel)
	callWork    = poll.CallWork
	recordBytes = poll.RecordBytes
	// Only the builder makes callbacks, and its code leaves the mode of floats alone.
	firstCallback = poll.FirstCallback
	// The stack pointer picks a record by the bits above stackShift, which hashFactor mixes into the top of 32.
	stackShift = 11
	hashFactor = 0x61c88647
	hashShift  = 32 - poll.TableBits
)
