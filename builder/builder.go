// Package builder makes a weft.Module from Go, for package jit to run or package weft to write.
//
// Values carry their Go type, so most mistakes do not compile. Operations mean what they do in Go: integers wrap,
// any shift is defined, and floats are not reordered. An index out of range or a zero divisor is a checked exit.
// No call returns an error. The first mistake is kept, with the line that made it, and Finish returns it.
//
// A Module and all that it hands out belong to one goroutine.
package builder

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
)

// The errors of the exits that operations check for themselves.
var (
	ErrIndex  = errors.New("index out of range")
	ErrDivide = errors.New("integer divide by zero")
)

// Module is a module in the making. Its zero value is empty and ready for use.
type Module struct {
	ir       ir.Module
	checks   handle.Checks
	err      error
	open     int // functions whose bodies are running
	finished bool
}

// fail keeps the first mistake.
func (m *Module) fail(format string, args ...any) {
	if m.err != nil {
		return
	}
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	frame, more := frames.Next()
	for own := frame.Function[:strings.LastIndex(frame.Function, ".(")+1]; more && strings.HasPrefix(frame.Function, own); {
		frame, more = frames.Next()
	}
	m.err = fmt.Errorf("%s:%d: %s", frame.File, frame.Line, fmt.Sprintf(format, args...))
}

// Callee is a function that can be called.
type Callee struct {
	module *Module
	global *ir.Global
}

func (m *Module) declare(name string) Callee {
	g := &ir.Global{Name: name, Kind: ir.Function}
	switch {
	case m.finished:
		m.fail("the module is finished")
	case name == "" || strings.HasPrefix(name, "llvm.") || m.ir.Lookup(name) != nil:
		m.fail("the name %q is empty, reserved or taken", name)
	default:
		m.ir.AddGlobal(g)
	}
	return Callee{m, g}
}

// Extern declares a function of the C library, or one of jit.Options.Symbols. Its first call gives it its type.
func (m *Module) Extern(name string) Callee {
	c := m.declare(name)
	c.global.Sig = &untyped
	return c
}

var untyped ir.Signature

// Func defines a function, whose code body builds. Its parameters are those that body asks for, in that order, and its
// result is what it returns.
func (m *Module) Func(name string, body func(f *Func)) Callee {
	c := m.declare(name)
	f := &Func{module: m, sig: &ir.Signature{Attrs: ir.NoUnwind}, scopes: []bool{true}, reached: true, loop: ir.NoBlock}
	f.b.Func = new(ir.Func)
	f.b.Reset(ir.Header{Module: &m.ir, Global: c.global, Sig: f.sig})
	m.open++
	body(f)
	m.open--
	f.finish()
	c.global.Sig, c.global.Func = f.sig, f.b.Func
	return c
}

// Finish returns the module, or the first mistake. The zero Target is this machine.
func (m *Module) Finish(t weft.Target) (*weft.Module, error) {
	if m.open > 0 {
		m.fail("Finish is called within a function's body")
	}
	if m.finished = true; m.err != nil {
		return nil, m.err
	}
	choice := target.Choice{Triple: t.Triple, CPU: t.CPU, Attr: t.Features}
	if layout := choice.Layout(""); layout.Ptr(0) != pointer {
		return nil, fmt.Errorf("package builder makes code for 64-bit targets, which %s is not", t.Triple)
	}
	targets, err := choice.Resolve("")
	if err != nil {
		return nil, err
	}
	module := goarith.ForTarget(&m.ir, targets.Base.Info().Spec.Triple)
	return (*weft.Module)(handle.Wrap(module, choice, m.checks)), nil
}
