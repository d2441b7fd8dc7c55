//go:build !((linux || darwin) && (amd64 || arm64)) && !(windows && amd64)

package load

import (
	"errors"
	"runtime"
)

var errUnsupported = errors.New("weft cannot run code in memory on " + runtime.GOOS + "/" + runtime.GOARCH)

func reserve(int) ([]byte, error) { return nil, errUnsupported }
func makeExecutable([]byte) error { return errUnsupported }
func discard([]byte) error        { return errUnsupported }
func release([]byte) error        { return errUnsupported }
func yieldSignals()               {}

// System finds nothing here.
func System(string) uintptr { return 0 }

// Call is never reached here, since Load fails.
func Call(uintptr, ...uintptr) uintptr { panic(errUnsupported) }

// Callback is never reached either.
func Callback[A, B, C any](func(A, B, C) uintptr) uintptr { panic(errUnsupported) }
