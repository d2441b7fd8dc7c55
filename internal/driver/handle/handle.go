// Package handle lets the public packages share a module without exporting what it holds.
package handle

import (
	"fmt"
	"reflect"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt/vectorize"
	"github.com/weft/weft/internal/target"
)

// Module is what a weft.Module is defined as.
type Module struct {
	module *ir.Module
	choice target.Choice
	checks Checks
}

// Checks is what package builder knows of a module beyond its IR.
type Checks struct {
	Errors []error
	// Fails has the functions with checked exits. Each has a last parameter that points at an i32, in which it stores
	// the number of its error, from 1.
	Fails map[ir.GlobalID]bool
	// Elements has what each parameter that is a pointer points at, and ResultElements the same for results, where
	// the Index counts the members of a struct of them.
	Elements, ResultElements map[Param]reflect.Type
	// Callbacks has the Go function for each declared one that is such.
	Callbacks map[ir.GlobalID]reflect.Value
	// Line returns the line of Go that built what stands at a position, or 0. It is nil for parsed IR.
	Line func(ir.Pos) (file string, line int)
}

// Param is a function's parameter.
type Param struct {
	Func  ir.GlobalID
	Index int
}

// Wrap returns the handle of a module and its target.
func Wrap(m *ir.Module, choice target.Choice, checks Checks) *Module {
	return &Module{m, choice, checks}
}

// InMemory returns a module with the target that package jit compiles it for: this machine, with all that it has.
func InMemory(h *Module) *Module {
	choice := h.choice
	choice.Host, choice.InGo = true, true
	return &Module{h.module, choice, h.checks}
}

// NamesTarget reports whether a module, or whoever made it, has said anything about its target.
func NamesTarget(h *Module) bool { return h.choice != target.Choice{} || h.module.Triple != "" }

// ChecksOf returns those of a module.
func ChecksOf(h *Module) Checks { return h.checks }

// Exported turns an *ir.Error into a *weft.Error. Package weft sets it.
var Exported func(error) error

// Options has the fields of weft.Options.
type Options struct {
	Unoptimized                   bool
	VectorLibrary                 string
	VectorWidth, VectorInterleave int
	Jobs                          int
}

// Prepare returns a module, and the options with which to compile it.
func Prepare(h *Module, o Options) (m *ir.Module, opts compile.Options, err error) {
	within := func(n, limit int) bool { return n == 0 || n > 0 && n <= limit && ir.IsPow2(n) }
	if !within(o.VectorWidth, vectorize.MaxWidth) || !within(o.VectorInterleave, vectorize.MaxInterleave) || o.Jobs < 0 {
		return nil, opts, fmt.Errorf("weft: VectorWidth and VectorInterleave must be 0 or powers of two up to %d and %d, and Jobs not negative",
			vectorize.MaxWidth, vectorize.MaxInterleave)
	}
	if !o.Unoptimized {
		opts = compile.Optimized()
	}
	opts.Target, opts.Width, opts.Interleave, opts.Jobs = h.choice, o.VectorWidth, o.VectorInterleave, o.Jobs
	opts.Library, err = veclib.Lookup(o.VectorLibrary)
	return h.module, opts, err
}
