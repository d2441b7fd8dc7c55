//go:build !amd64 && !arm64

package call

import "unsafe"

// No code can be loaded here, so nothing calls these.

func try(*Function, unsafe.Pointer) (*call, bool)          { return nil, false }
func start(*call, *Function, unsafe.Pointer)               {}
func resume(*call, unsafe.Pointer)                         {}
func routines() (adapter, pause, enterFromWindows uintptr) { return 0, 0, 0 }
