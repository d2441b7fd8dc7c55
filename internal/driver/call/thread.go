package call

import (
	"embed"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/opt/poll"
)

//go:embed thread*.ll
var threadSources embed.FS

// threadRoutines are the two ends of a call on the thread's stack.
type threadRoutines struct {
	enter  uintptr // see thread.ll
	server uintptr // serveOnThread, as a C function
}

var threadSupport = sync.OnceValues(func() (threadRoutines, error) {
	var source []byte
	for _, name := range []string{"thread.ll", "thread_" + runtime.GOOS + ".ll"} {
		text, err := threadSources.ReadFile(name)
		if err != nil {
			return threadRoutines{}, err
		}
		source = append(source, text...)
	}
	m, err := compile.Parse("thread.ll", string(source), compile.Options{})
	if err != nil {
		return threadRoutines{}, err
	}
	image, err := loadOwn(m)
	if err != nil {
		return threadRoutines{}, err
	}
	if start := image.Lookup("start"); start != 0 {
		load.Call(start)
	}
	return threadRoutines{image.Lookup("enter"), load.Callback(serveOnThread)}, nil
})

// budget returns the fuel for a stretch. On the thread's stack a pause is dearer, and is needed only to see a context
// end.
func (c *call) budget() int64 {
	const dearer = 8
	switch {
	case c.server == 0:
		return poll.Budget
	case c.context != nil && c.context.Done() != nil:
		return dearer * poll.Budget
	}
	return math.MaxInt64
}

// runOnThread calls the function as C. A callback may move the goroutine's stack, so the code gets a copy of the frame.
func (c *call) runOnThread(fr frame) {
	f := c.function
	support, _ := threadSupport() // which Module.Function has seen succeed
	l := f.layout
	c.copied = slices.Grow(c.copied[:0], max(l.paramBytes, l.resultBytes)/wordBytes+1)
	copied := unsafe.Pointer(unsafe.SliceData(c.copied)) // the results take the place of the arguments
	copy(bytesAt(copied, 0, l.paramBytes), bytesAt(fr.params, 0, l.paramBytes))
	c.results, c.server = uintptr(copied), support.server
	c.Fuel = c.budget()

	defer func() {
		if c.isAbandoned {
			_ = recover()
		}
	}()
	entry := support.enter
	if runtime.GOOS == "windows" {
		entry = routines.enterFromWindows
	}
	c.arguments = [...]uintptr{uintptr(unsafe.Pointer(c)), uintptr(unsafe.Pointer(f)), uintptr(copied), support.enter}
	if hadRoom := load.Call(entry, c.arguments[:]...) != 0; !hadRoom {
		c.failure = ErrStack
		return
	}
	l.copyResults(fr.results, copied)
}

// serveOnThread serves a pause. It leaves code that must not go on by a panic, which takes C's frames off the thread's
// stack as any from a callback does.
func serveOnThread(c *call, request poll.Request, words unsafe.Pointer) uintptr {
	if goesOn := c.serve(request, words); !goesOn {
		c.isAbandoned = true
		panic(c.failure)
	}
	return 0
}
