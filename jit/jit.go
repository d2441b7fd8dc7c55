// Package jit compiles a module in memory, and hands out its functions as Go functions. It needs no cgo, and works on
// Linux for amd64 and arm64.
//
// The code is not sandboxed. A bad pointer or a trap in it ends the process, and recover cannot stop that: use the
// checked exits of package builder. It must not keep a Go pointer after it returns, or store one.
//
// A function that calls nothing outside its module, and needs little stack, runs on the caller's stack for a few
// nanoseconds more than a Go call. The goroutine can be stopped at each call but not within one, so a long call delays
// the collector and all that waits for it. Any other function runs on a system stack, which costs more and
// delays nothing.
package jit

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/driver/load"
	"github.com/weft/weft/internal/ir"
)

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
	closed atomic.Bool
	mu     sync.Mutex // over image
	image  *load.Image
	module *ir.Module
	checks handle.Checks
	// failures has nil, and then the errors of the checks. The code reads it.
	failures []error
}

// Compile compiles a module for this machine and loads it.
func Compile(m *weft.Module, o Options) (*Code, error) {
	source, opts, err := handle.Prepare((*handle.Module)(m), handle.Options(o.Options))
	if err != nil {
		return nil, err
	}
	if source.Lookup("llvm.global_ctors") != nil {
		return nil, errors.New("jit: a module with constructors is not supported")
	}
	c := &Code{module: source.Extended(), checks: handle.ChecksOf((*handle.Module)(m))}
	c.failures = append([]error{nil}, c.checks.Errors...)
	for _, g := range source.Globals {
		if g.Func != nil && g.IsDefined() && !g.Linkage.IsLocal() && c.isCallable(g.Sig) {
			c.addThunk(g)
		}
	}
	opts.Target.InGo = true
	c.image, err = load.Module(c.module, opts, func(name string) uintptr {
		if address, own := o.Symbols[name]; own {
			return address
		}
		return load.System(name)
	})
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
	c.image.Functions(func(name string, address uintptr, size uint64) {
		fmt.Fprintf(&lines, "%x %x %s\n", address, size, strings.Trim(strconv.Quote(name), `"`))
	})
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines.String())
	return errors.Join(err, file.Close())
}

// Close frees the memory. No call may be running, and a later one panics.
func (c *Code) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed.Store(true)
	return c.image.Close()
}

var errClosed = errors.New("jit: the code is closed")

func panicClosed() { panic(errClosed) }
