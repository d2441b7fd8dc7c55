//go:build amd64 || arm64

package call

import "unsafe"

// try runs a function if it can without any of Go's code, and reports whether that has finished. Otherwise it returns
// a call that is claimed, and paused or not started, or else nil.
//
//go:noescape
func try(f *Function, params, results unsafe.Pointer) (c *call, isDone bool)

// start runs a function on the stack of a call, until it pauses or returns.
//
//go:noescape
func start(c *call, f *Function, params, results unsafe.Pointer)

// resume goes on after a pause.
//
//go:noescape
func resume(c *call, results unsafe.Pointer)

// callWithRegisters calls a function value whose arguments and results are all in registers. See adapter.go.
//
//go:noescape
func callWithRegisters(function unsafe.Pointer, r *registers)
