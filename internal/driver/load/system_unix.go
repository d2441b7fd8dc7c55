//go:build (linux || darwin) && (amd64 || arm64)

package load

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// reserve returns pages of zeros that can be written.
func reserve(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
}

func makeExecutable(pages []byte) error { return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC) }

// discard gives up the contents of pages, and keeps their mapping in one piece.
func discard(pages []byte) error { return unix.Madvise(pages, unix.MADV_DONTNEED) }

func release(memory []byte) error { return unix.Munmap(memory) }

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
}

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

// yieldSignals takes Go's handlers off the signals that end a C program.
func yieldSignals() {
	const defaultAction = 0
	for _, s := range []unix.Signal{
		unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGABRT, unix.SIGTRAP, unix.SIGPIPE, unix.SIGQUIT,
	} {
		Call(System("signal"), uintptr(s), defaultAction)
	}
}
