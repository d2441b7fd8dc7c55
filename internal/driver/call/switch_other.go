//go:build !amd64 && !arm64

package call

import "unsafe"

// No code can be loaded here, so nothing calls these.

func try(_ *Function, _, _ unsafe.Pointer) (*call, bool) { return nil, false }
func start(_ *call, _ *Function, _, _ unsafe.Pointer)    {}
func resume(*call, unsafe.Pointer)                       {}
func callWithRegisters(unsafe.Pointer, *registers)       {}
