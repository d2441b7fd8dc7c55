//go:build !linux || !(amd64 || arm64)

package load

import (
	"errors"
	"runtime"
)

var errUnsupported = errors.New("weft cannot run code in memory on " + runtime.GOOS + "/" + runtime.GOARCH)

func mapMemory(int) ([]byte, error) { return nil, errUnsupported }
func protect(_, _ []byte) error     { return errUnsupported }
func unmap([]byte) error            { return errUnsupported }
func yieldSignals()                 {}

// System finds nothing here.
func System(string) uintptr { return 0 }

// Call is never reached here, since Load fails.
func Call(uintptr, ...uintptr) uintptr { panic(errUnsupported) }
