//go:build amd64 || arm64

package load

import (
	"errors"
	"sync"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
}

func protect(code, readOnly []byte) error {
	return errors.Join(unix.Mprotect(code, unix.PROT_READ|unix.PROT_EXEC), unix.Mprotect(readOnly, unix.PROT_READ))
}

func unmap(memory []byte) error { return unix.Munmap(memory) }

// libraries are opened one after another, until one has the symbol.
var libraries = openLazily("libc.so.6", "libm.so.6", "libgcc_s.so.1", "libmvec.so.1", "libatomic.so.1", "libsleefgnuabi.so.3", "libstdc++.so.6")

func openLazily(names ...string) (handles []func() (uintptr, error)) {
	for _, name := range names {
		handles = append(handles, sync.OnceValues(func() (uintptr, error) { return purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_GLOBAL) }))
	}
	return handles
}

// System is the Resolver of the C, math and compiler run-time libraries.
func System(name string) uintptr {
	for _, open := range libraries {
		if handle, err := open(); err == nil {
			if address, err := purego.Dlsym(handle, name); err == nil {
				return address
			}
		}
	}
	return 0
}

// Call calls a C function of integers and pointers, on a system stack.
func Call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// yieldSignals takes Go's handlers off the signals that end a C program.
func yieldSignals() {
	const defaultAction = 0
	for _, s := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGABRT, unix.SIGTRAP, unix.SIGPIPE, unix.SIGQUIT} {
		Call(System("signal"), uintptr(s), defaultAction)
	}
}
