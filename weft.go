// Package weft compiles LLVM's textual IR to machine code, and says how it vectorizes each loop.
//
// Package builder makes a module from Go, package jit runs one in this process, and package cost prices single operations.
package weft

import (
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/weft/weft/internal/driver/compile"
	"github.com/weft/weft/internal/driver/explain"
	"github.com/weft/weft/internal/driver/handle"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/target"
)

// Target says what code is for, in LLVM's spelling. What it leaves empty comes from the module, and else the
// triple is this machine's and the CPU the architecture's baseline.
type Target struct {
	Triple   string // such as "x86_64-linux-gnu"
	CPU      string // such as "haswell", or "native"
	Features string // such as "+avx2,-fma"
}

// Module is a translation unit and its target. It never changes, so it is safe for concurrent use.
type Module handle.Module

// Error is a fault in a module, or a part of it that weft does not support.
type Error struct {
	File         string
	Line, Column int // from 1, or 0 if the fault has no place
	Message      string

	shown string
}

// Error returns "file:line:column: message", followed by that line and a caret.
func (e *Error) Error() string { return e.shown }

func exported(err error) error {
	if e, ok := errors.AsType[*ir.Error](err); ok {
		return &Error{e.File, e.Line, e.Column, e.Message, e.Error()}
	}
	return err
}

func init() { handle.Exported = exported }

// Parse reads and checks a module. The name appears in errors.
func Parse(name, source string, t Target) (*Module, error) {
	choice := target.Choice{Triple: t.Triple, CPU: t.CPU, Attr: t.Features}
	m, err := compile.Parse(name, source, compile.Options{Target: choice})
	if err == nil {
		_, err = choice.ResolveFor(m)
	}
	if err != nil {
		return nil, exported(err)
	}
	return (*Module)(handle.Wrap(m, choice, handle.Checks{})), nil
}

// Options steer a compilation. The zero value optimizes and vectorizes.
type Options struct {
	// Unoptimized compiles as quickly as possible, like -O0.
	Unoptimized bool
	// VectorLibrary names a library of vector math functions, such as "LIBMVEC".
	VectorLibrary string
	// VectorWidth and VectorInterleave are powers of two that override the vectorizer's prices, or 0.
	// A width of 1 turns the vectorizer off.
	VectorWidth, VectorInterleave int
	// Jobs bounds the functions that are compiled at once. 0 means one for each processor.
	Jobs int
}

func (m *Module) open(o Options) (*ir.Module, compile.Options, error) {
	return handle.Prepare((*handle.Module)(m), handle.Options(o))
}

func (m *Module) write(w io.Writer, form compile.Form, o Options) error {
	module, opts, err := m.open(o)
	if err != nil {
		return err
	}
	return exported(compile.Write(w, module, form, opts))
}

// WriteObject compiles the module to an ELF object. Like the other writers, it writes nothing if that fails.
func (m *Module) WriteObject(w io.Writer, o Options) error { return m.write(w, compile.Object, o) }

// WriteAssembly compiles the module to its target's assembly language.
func (m *Module) WriteAssembly(w io.Writer, o Options) error { return m.write(w, compile.Assembly, o) }

// WriteIR writes the module as LLVM IR, after the passes that the options ask for.
func (m *Module) WriteIR(w io.Writer, o Options) error { return m.write(w, compile.IR, o) }

// Loop says what became of a loop.
type Loop struct {
	Function string
	Header   string // the label of its first block; for package builder, the Go line that built it, as "file.go:12"
	Line     int    // of that label, or in that file

	Vectorized bool
	Shape
	// Reason is the ground for the choice, or the obstacle. Remedy has had the loop vectorized in a copy of its
	// function, or is empty. Both are prose.
	Reason, Remedy string
	// Candidates are the forms that were priced, the scalar loop first.
	Candidates []Candidate

	// Notes say what the vector code does beyond widening, such as checks at run time. They are prose.
	Notes []string
	// CPU names the model that gave the prices.
	CPU string
	// SourceFile and SourceLine are where the loop is by the module's debug information, if it has any, or the Go
	// line that built it.
	SourceFile string
	SourceLine int
}

// Shape is how many iterations run at once: Interleave vectors of Width lanes, times vscale if they are Scalable.
type Shape struct {
	Width, Interleave int
	Scalable          bool
}

// Candidate is a form of a loop, and what one iteration of the source takes in it.
type Candidate struct {
	Shape
	CyclesPerElement float64
	// Bottleneck is what bounds that, in words such as "vector multiply units".
	Bottleneck string
	// Variant tells candidates of one shape apart, in words. It may be empty.
	Variant string
	Chosen  bool
}

func shapeOf(s explain.Shape) Shape { return Shape{s.Width, s.Interleave, s.Scalable} }

// Explain reports on every loop of the module. If neither its Target nor its text names a target, it describes the code
// that package jit runs on this machine. Otherwise it describes what the writers write.
func (m *Module) Explain(o Options) ([]Loop, error) {
	if h := (*handle.Module)(m); !handle.NamesTarget(h) {
		m = (*Module)(handle.InMemory(h))
	}
	module, opts, err := m.open(o)
	if err != nil {
		return nil, err
	}
	line := handle.ChecksOf((*handle.Module)(m)).Line
	functions, err := explain.Module(module, explain.Options{Options: opts, GoPlace: explain.ByLines(line)})
	var loops []Loop
	for _, f := range functions {
		for _, l := range f.Loops {
			loops = append(loops, loopOf(f, l))
		}
	}
	return loops, exported(err)
}

func loopOf(f explain.Function, l explain.Loop) Loop {
	loop := Loop{
		Function: f.Function, Header: l.Header, Line: l.Line, Vectorized: l.Vectorized, Shape: shapeOf(l.Shape),
		Reason: l.Reason, Remedy: l.Remedy, Notes: l.Notes, CPU: f.CPU,
	}
	if !l.Source.IsInIR() {
		loop.SourceFile, loop.SourceLine = l.Source.File, l.Source.Line
		if l.Line == 0 { // there is no text
			loop.Header, loop.Line = fmt.Sprintf("%s:%d", path.Base(l.Source.File), l.Source.Line), l.Source.Line
		}
	}
	for _, c := range l.Candidates {
		candidate := Candidate{shapeOf(c.Shape), c.CyclesPerElement, c.Bottleneck, c.Variant, c.Chosen}
		loop.Candidates = append(loop.Candidates, candidate)
	}
	return loop
}
