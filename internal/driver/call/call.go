// Package call runs loaded code from Go, in a way that never holds up Go's scheduler or its collector for long.
//
// The code has polls (package poll), and runs on one of two stacks:
//
//   - A function that stays within its module and has a small, bounded depth runs on a stack of its own, as a
//     coroutine. To pause, it switches back to the goroutine, which serves its request and resumes it (coroutine.go).
//     Go can stop the goroutine, or move its stack, between any two stretches.
//   - Any other runs on the thread's stack as C would, where Go need not stop it. To pause, it calls back (thread.go).
//
// Either way Go hands over a frame: memory with the arguments, and memory for the results, at the offsets of a Layout.
// A thunk, which is compiled for each layout, moves them to and from C's registers (thunk.go).
//
// The quick path, for a coroutine that ends without a pause, is the assembly routine try. It has Go's stable convention
// for assembly, and reads nothing of the runtime's. Only adapter.go knows the convention of Go's compiled functions.
//
// Arguments do not move: Go cannot see into a function value, so it keeps on the heap whatever a call of one points at.
package call

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/opt/poll"
)

// ErrStack ends a call that has run out of stack.
var ErrStack = errors.New("jit: stack overflow")

// ErrClosed is the panic of a call that comes too late.
var ErrClosed = errors.New("jit: the code is closed")

// call is a call in progress, or the means for one. The code gets its address as that of a poll.State.
type call struct {
	poll.State
	// user is the address of the Module that is running, or 0. Whoever sets it owns all the rest.
	user atomic.Uintptr
	// results is where those are to go, which may change at each pause.
	results uintptr
	// request and words are what the code asks for at a pause.
	request poll.Request
	words   unsafe.Pointer
	// server is the C function that serves a pause on the thread's stack, or 0 in a coroutine.
	server uintptr

	stackTop        uintptr
	goRegisters     [3]uintptr  // the goroutine's, while the coroutine runs
	pausedRegisters [20]uintptr // those that C's convention keeps, while it does not
	// Parsed IR may change how floats round. During a pause the thread has the usual mode, which Go needs.
	pausedMode, usualMode uint64

	stack       []byte
	function    *Function // nil until Go takes over from try
	context     context.Context
	failure     error
	kept        []unsafe.Pointer // from the results of callbacks
	copied      []uint64         // the frame, for a call on the thread's stack
	arguments   [4]uintptr       // of such a call
	isAbandoned bool             // the panic that is under way only leaves such a call
}

// The requests beside those of the code.
const (
	// finished is that of a coroutine that has returned, and notStarted that of one which try has only claimed.
	finished   poll.Request = 0
	notStarted poll.Request = 1<<31 - 1
)

// record pads a call, so that code can tell whether a pointer leads to one.
type record struct {
	call
	_ [poll.RecordBytes - unsafe.Sizeof(call{})]byte
}

// table has the calls that try picks from, by the address of the goroutine's stack. So goroutines seldom meet in one,
// and a busy one comes back to the same, whose fuel carries over and makes it pause however short each call is.
var table [poll.TableLength]record

// spare has the calls beyond those of the table.
var spare = sync.Pool{New: func() any { return new(call) }}

// claim finds a free call for a module.
func claim(m *Module) *call {
	start := rand.N(len(table))
	for i := range table {
		c := &table[(start+i)%len(table)].call
		if c.user.Load() == 0 && c.user.CompareAndSwap(0, m.address()) {
			return c
		}
	}
	m.spareCalls.Add(1)
	return spare.Get().(*call)
}

// release makes a call ready for try, and gives it up.
func (c *call) release(m *Module) {
	c.State, c.server, c.words, c.isAbandoned = poll.State{Fuel: poll.Budget}, 0, nil, false
	c.function, c.context, c.failure, c.kept = nil, nil, nil, nil
	if isSpare := c.user.Swap(0) == 0; isSpare {
		m.spareCalls.Add(-1)
		spare.Put(c)
	}
}

// frame is the memory of a call's arguments and of its results, which may be the same.
type frame struct{ params, results unsafe.Pointer }

// finish does whatever try has left of a call, which is all of it if c is nil.
// If the frame's pointers have no types, the caller has copied those of the arguments to the start of pinned.
func (f *Function) finish(c *call, fr frame, pinned *pins) {
	if c == nil {
		c = claim(f.module)
		c.request = notStarted
	}
	c.user.Load() // which shows the race detector what try has acquired
	defer c.release(f.module)
	c.function = f
	c.makeStack()
	if f.layout.context != nowhere {
		c.context = *(*context.Context)(unsafe.Add(fr.params, f.layout.context))
	}

	switch {
	case c.request != notStarted:
		c.runCoroutine(fr.results)
	case f.module.IsClosed():
		panic(ErrClosed)
	case c.isCancelled():
	case f.needsThread:
		c.runOnThread(fr)
	default:
		c.Fuel = poll.Budget
		start(c, f, fr.params, fr.results)
		c.runCoroutine(fr.results)
	}
	if c.failure != nil {
		f.layout.fail(fr.results, c.failure)
	}
	if pinned != nil { // before release lets go of what the results may point at
		pinned.add(len(f.layout.pointerParams), f.layout.pointerResults, fr.results)
	}
}

// isCancelled fails a call whose context is done.
func (c *call) isCancelled() bool {
	if c.context != nil {
		c.failure = c.context.Err()
	}
	return c.failure != nil
}

// serve does what the code has paused for, and reports whether it may go on.
func (c *call) serve(request poll.Request, words unsafe.Pointer) bool {
	switch request {
	case poll.Refuel:
		c.Fuel = c.budget()
	case poll.OutOfStack:
		c.failure = ErrStack
	default:
		c.failure = c.function.module.callbacks[request-poll.FirstCallback].run(c, words)
	}
	return c.failure == nil && !c.isCancelled()
}
