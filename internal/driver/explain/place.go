package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/debuginfo"
	"github.com/weft/weft/internal/opt/vectorize"
)

// Place is a place in the source: in C, Rust or Go where that is known, and else in the IR.
type Place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column,omitempty"`
	LastLine int    `json:"last_line,omitempty"` // of a loop
	Function string `json:"function,omitempty"`  // that it is written in
	Text     string `json:"text,omitempty"`      // of its line, if the file is at hand

	In *File `json:"-"`
}

// Quote returns "file:line: text". It is empty for nil.
func (p *Place) Quote() string {
	switch {
	case p == nil:
		return ""
	case p.Text == "":
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Text)
}

// IsInIR reports whether a place is in the IR, or is nil.
func (p *Place) IsInIR() bool { return p == nil || p.In.IsIR }

// ByLines returns the Options.GoPlace of a module that package builder made, whose Go lines are known but not their
// text. For nil it returns nil.
func ByLines(lineOf func(ir.Pos) (file string, line int)) func(ir.Pos) *Place {
	if lineOf == nil {
		return nil
	}
	sources := new(files)
	return func(pos ir.Pos) *Place {
		name, line := lineOf(pos)
		if line == 0 {
			return nil
		}
		return sources.described(&debuginfo.File{Name: name}).At(line, 0)
	}
}

// place returns where the instruction at pos comes from, or nil.
func (e *explainer) place(pos ir.Pos) *Place {
	switch {
	case e.opts.GoPlace != nil:
		return e.opts.GoPlace(pos)
	case e.Func.Subprogram == nil:
		return e.placeInIR(pos)
	}
	return e.placeOf(usersOwn(e.locator.At(pos)))
}

func (e *explainer) placeInIR(pos ir.Pos) *Place {
	if pos == 0 || e.opts.GoPlace != nil {
		return nil
	}
	file := e.irText()
	return file.At(file.lineAt(int(e.Func.Origin(pos))-1), 0)
}

func (e *explainer) placeOf(l *debuginfo.Location) *Place {
	if l == nil || l.Line == 0 || l.File() == nil {
		return nil
	}
	p := e.files.described(l.File()).At(int(l.Line), int(l.Column))
	if function := l.Scope.Function(); function != nil {
		p.Function = function.Name
	}
	return p
}

// usersOwn returns the innermost of the inlined calls at a location that is not in a standard library. Much of a loop
// in Rust or C++ is the code of an iterator, and what its author knows is the line that uses that.
func usersOwn(l *debuginfo.Location) *debuginfo.Location {
	for l != nil && l.InlinedAt != nil && (l.File() == nil || isInLibrary(l.File().Path())) {
		l = l.InlinedAt
	}
	return l
}

func isInLibrary(path string) bool {
	has := func(part string) bool { return strings.Contains(path, part) }
	return strings.HasPrefix(path, "/rustc/") ||
		slices.ContainsFunc([]string{"/rustlib/src/", "/usr/include/", "/include/c++/", "/lib/clang/"}, has)
}

// placeOfLoop returns where a loop starts, and its last line.
func (e *explainer) placeOfLoop(r *vectorize.LoopReport) *Place {
	var start *Place
	var inside []*Place
	if e.Func.Subprogram == nil || e.opts.GoPlace != nil {
		start = e.place(r.Pos)
	} else if span, ok := e.Func.Module.Debug.Loops[e.Func.Origin(r.Places[0])]; ok {
		start = e.placeOf(usersOwn(e.locator.Inlined(r.Places[0], span.Start)))
		inside = append(inside, e.placeOf(usersOwn(e.locator.Inlined(r.Places[0], span.End))))
	}
	for _, pos := range r.Places {
		inside = append(inside, e.place(pos))
	}
	inside = slices.DeleteFunc(inside, func(p *Place) bool { return p == nil })
	if start == nil && len(inside) == 0 {
		return e.placeInIR(r.Pos)
	}
	if start == nil {
		start = inside[0]
	}
	start.LastLine = start.Line
	for _, p := range inside {
		if p.In == start.In && p.Function == start.Function {
			start.LastLine = max(start.LastLine, p.Line)
		}
	}
	if start.IsInIR() { // where what is inlined lies anywhere, and the branch back is last
		if back := e.placeInIR(r.Places[0]); back != nil {
			start.LastLine = max(start.Line, back.Line)
		}
	}
	return start
}
