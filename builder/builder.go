// Package builder makes a weft.Module from Go, for package jit to run or package weft to write.
//
// Values carry their Go type, so most mistakes do not compile. Operations mean what they do in Go: integers wrap,
// any shift is defined, and floats are not reordered. An index out of range or a zero divisor is a checked exit.
// No call returns an error. The first mistake is kept, with the line that made it, and Finish returns it.
// A Module and all that it hands out belong to one goroutine.
//
// An operation that every type of operand has is a method, such as [Value.Add]. One that is for some types only, or
// that names a type, is a function, such as [Shl] or [Field]. Statements are methods of [Func].
//
//	Go                  here
//	a number            [Value], also of [Int128] and [Uint128]
//	bool                [Bool]
//	*T, []T, string     [Pointer], [Slice], [String]
//	a struct, an array  [Field] and [Elements] of a Pointer to one
//	a variable          [Var], [VarOf]
//
// # Vectors
//
// For code that the vectorizer does not find, a Value may have lanes. It is then called a vector, and a Bool with lanes
// a mask. They may have any number up to [MaxLanes], whatever the processor's registers hold.
//
// Arithmetic, comparisons, conversions and [Select] work lane by lane. Their vectors must have the same number of
// lanes, and a single value among them stands for itself in every lane. A check fails if it does so in any lane.
// [Bool.Any] and [Bool.All] make a condition of a mask. A vector is no parameter, argument or result.
package builder

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/driver/shadow"
	"github.com/weft/weft/internal/driver/stores"
	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
)

// The errors of the exits that operations check for themselves.
var (
	ErrIndex    = errors.New("index out of range")
	ErrDivide   = errors.New("integer divide by zero")
	ErrOverflow = errors.New("integer overflow")
)

// Module is a module in the making. Its zero value is empty and ready for use.
type Module struct {
	ir       ir.Module
	checks   handle.Checks
	lines    lines
	err      error
	open     int // functions whose bodies are running
	finished bool

	callees  map[string]Callee
	readOnly map[*ir.Func][]ir.Value // the pointers to strings and tables
	texts    map[string]*ir.Global   // the constant strings
}

// Callee is a function that can be called.
type Callee struct {
	module *Module
	global *ir.Global
	*prototype
}

func (m *Module) declare(name string, s stage) Callee {
	c := Callee{m, &ir.Global{Name: name, Kind: ir.Function, Pos: m.lines.here()}, &prototype{stage: s}}
	c.global.Sig = new(ir.Signature)
	switch {
	case m.finished:
		m.fail("the module is finished")
	case name == "" || strings.HasPrefix(name, "llvm.") || m.ir.Lookup(name) != nil:
		m.fail("the name %q is empty, reserved or taken", name)
	default:
		m.start()
		m.ir.AddGlobal(c.global)
		m.callees[name] = c
	}
	return c
}

// start makes the tables of a module that is still the zero value.
func (m *Module) start() {
	if m.callees != nil {
		return
	}
	m.callees, m.readOnly, m.texts = map[string]Callee{}, map[*ir.Func][]ir.Value{}, map[string]*ir.Global{}
	m.checks.Fails = map[ir.GlobalID]bool{}
	m.checks.Elements, m.checks.ResultElements = map[handle.Param]reflect.Type{}, map[handle.Param]reflect.Type{}
	m.ir.AliasTags = aliasTags
}

// Extern declares a function of the C library, or one of jit.Options.Symbols. Its first call gives it its type.
// It must not be variadic, as printf is.
func (m *Module) Extern(name string) Callee { return m.declare(name, untyped) }

// Declare names a function that [Module.Func] defines later, so that two functions can call each other.
// A function that is called before its body has ended counts as one with checked exits.
func (m *Module) Declare(name string) Callee { return m.declare(name, declared) }

// Func defines a function, whose code body builds. Its parameters are those that body asks for, in that order, and its
// results are what it returns.
func (m *Module) Func(name string, body func(f *Func)) Callee {
	c, isKnown := m.callees[name]
	if !isKnown || c.stage != declared || m.finished {
		c = m.declare(name, declared)
	}
	c.stage = building
	f := &Func{module: m, self: c, scopes: []bool{true}, reached: true}
	c.global.Sig.Attrs = ir.NoUnwind
	f.b.Func, f.b.Pos = new(ir.Func), c.global.Pos
	f.b.Reset(ir.Header{Module: &m.ir, Global: c.global, Sig: c.global.Sig})
	m.open++
	body(f)
	m.open--
	f.finish()
	return c
}

// Finish returns the module, or the first mistake. The zero Target is this machine.
func (m *Module) Finish(t weft.Target) (*weft.Module, error) {
	if m.open > 0 {
		m.fail("Finish is called within a function's body")
	}
	m.finished = true
	m.checkWhole()
	if m.err != nil {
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
	m.checks.Line = m.lines.at
	module := goarith.ForTarget(&m.ir, targets.Base.Info().Spec.Triple)
	return (*weft.Module)(handle.Wrap(module, choice, m.checks)), nil
}

// checkWhole finds the mistakes that show only once every function is there.
func (m *Module) checkWhole() {
	for _, g := range m.ir.Globals {
		if m.err != nil {
			return
		}
		if c, isCallee := m.callees[g.Name]; isCallee && c.stage == declared {
			m.failAt(g.Pos, "%s is declared, but no Func defines it", g.Name)
		}
		if store := stores.Through(g.Func, m.readOnly); store != ir.None {
			m.failAt(g.Func.At(store).Pos, "%s may store to a string or a constant table", g.Name)
		}
	}
	for _, g := range shadow.Math(&m.ir) {
		m.failAt(g.Pos, "the module's math calls the C library's %s, so no Func may have that name", g.Name)
	}
}
