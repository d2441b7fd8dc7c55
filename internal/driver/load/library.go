//go:build ((linux || darwin) && (amd64 || arm64)) || (windows && amd64)

package load

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

var libraryNames = map[string][]string{
	"linux": {
		"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libmvec.so.1", "libatomic.so.1",
		"libpthread.so.0", // which has the functions for threads before glibc 2.34
		"libsleefgnuabi.so.3", "libstdc++.so.6",
	},
	"darwin": {"/usr/lib/libSystem.B.dylib", "/usr/lib/libc++.1.dylib"},
	// The universal library leaves printf and its like to its headers, and the older one has them.
	"windows": {"ucrtbase.dll", "msvcrt.dll", "kernel32.dll"},
}

// libraries are opened one after another, until one has the symbol.
var libraries = openLazily(libraryNames[runtime.GOOS])

func openLazily(names []string) (handles []func() (uintptr, error)) {
	for _, name := range names {
		handles = append(handles, sync.OnceValues(func() (uintptr, error) { return openLibrary(name) }))
	}
	return handles
}

// System is the Resolver of the C, math and compiler run-time libraries.
func System(name string) uintptr {
	for _, open := range libraries {
		library, err := open()
		if err != nil {
			continue
		}
		if address, err := findSymbol(library, name); err == nil {
			return address
		}
	}
	return 0
}

// Call calls a C function of integers and pointers, on the thread's own stack.
func Call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// Callback returns a C function that calls one of Go's. A process can make only some hundreds.
func Callback[A, B, C any](function func(A, B, C) uintptr) uintptr {
	return purego.NewCallback(function)
}
