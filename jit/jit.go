// Package jit compiles a module in memory, and hands out its functions as Go functions. It needs no cgo. It works on
// Linux and macOS for amd64 and arm64, and on Windows for amd64.
//
// However long a call runs, Go can stop its goroutine within about a millisecond, and a context can end it. Running
// out of stack is an error. A function that stays within its module and does not recur is called in some ten
// nanoseconds. Any other is called as cgo would call it. Neither way allocates.
//
// The code is not sandboxed. A bad pointer or a trap in it ends the process, and recover cannot stop that: use the
// checked exits of package builder. It must not keep a Go pointer after it returns, or store one.
package jit

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/driver/call"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/ir"
)

// ErrStack is the error of a call that has run out of stack. A function without an error result panics with it.
var ErrStack = call.ErrStack

// Options steer a compilation. The zero value optimizes and vectorizes for this machine.
type Options struct {
	weft.Options
	// Symbols has the addresses of C functions and data that the module declares. Any other is looked for in the C,
	// math and compiler run-time libraries.
	Symbols map[string]uintptr
	// PerfMap appends the functions to /tmp/perf-PID.map, from which Linux's perf takes their names.
	PerfMap bool
}

// Code is a module in memory. It is safe for concurrent use. No page of it is ever both writable and executable.
type Code struct {
	mu     sync.Mutex // keeps Close from freeing what Func looks at
	loaded *call.Module

	source  *weft.Module // with the target that it was compiled for
	options weft.Options
	module  *ir.Module
	checks  handle.Checks
}

// Compile compiles a module for this machine and loads it.
func Compile(m *weft.Module, o Options) (*Code, error) {
	source := handle.InMemory((*handle.Module)(m))
	module, opts, err := handle.Prepare(source, handle.Options(o.Options))
	if err != nil {
		return nil, err
	}
	if module.Lookup("llvm.global_ctors") != nil {
		return nil, errors.New("jit: a module with constructors is not supported")
	}
	c := &Code{source: (*weft.Module)(source), options: o.Options, module: module, checks: handle.ChecksOf(source)}
	sharing := load.SharedPages
	if o.PerfMap { // perf reads that map only for anonymous memory
		sharing = load.OwnPages
	}
	whole := call.Source{Module: module, Errors: c.checks.Errors, Callbacks: c.checks.Callbacks, Symbols: o.Symbols}
	whole.KnowsRegisters = len(whole.Callbacks) > 0 && checkConvention() == nil
	c.loaded, err = call.Load(whole, opts, sharing)
	if err != nil {
		return nil, handle.Exported(err)
	}
	if o.PerfMap {
		if err := c.writePerfMap(); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

func (c *Code) writePerfMap() error {
	var lines strings.Builder
	c.loaded.Image.Functions(func(name string, address uintptr, size uint64) {
		fmt.Fprintf(&lines, "%x %x %s\n", address, size, strings.Trim(strconv.Quote(name), `"`))
	})
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines.String())
	return errors.Join(err, file.Close())
}

// Explain reports on every loop of the code, as it was compiled: for this machine, and with its options.
func (c *Code) Explain() ([]weft.Loop, error) { return c.source.Explain(c.options) }

// Close frees the memory, at once or else when the calls that are running have ended. A later call panics.
func (c *Code) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.loaded.Close()
}
