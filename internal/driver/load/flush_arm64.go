package load

import (
	"runtime"
	"sync"
)

// flushCode makes the instruction cache see code that was just written.
func flushCode(code []byte) {
	start := uintptr(startOf(code))
	if runtime.GOOS == "darwin" { // where Apple asks for its own routine
		Call(invalidateOnDarwin(), start, uintptr(len(code)))
		return
	}
	flushLines(start, start+uintptr(len(code)))
}

var invalidateOnDarwin = sync.OnceValue(func() uintptr { return System("sys_icache_invalidate") })

func flushLines(start, end uintptr)
