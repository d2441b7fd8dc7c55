package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// prepareHeap asks for huge pages under the heap that compiling some bytes of IR will take. A compilation is so short
// that faulting small pages in would be a tenth of it.
func prepareHeap(sourceBytes int64) {
	const (
		leastSource = 256 << 10 // below which the heap stays small
		fixedBytes  = 16 << 20
		heapPerByte = 8
		mostBytes   = 256 << 20
	)
	if sourceBytes < leastSource {
		return
	}
	// Go has no call to grow its heap, but it reuses the addresses of what it has collected. Nothing touches these, so
	// they take no memory until then.
	room := make([]byte, min(fixedBytes+heapPerByte*sourceBytes, mostBytes))
	_ = unix.Madvise(room, unix.MADV_HUGEPAGE) // a system may have no such pages
	runtime.GC()
}
