// Package gofront translates a loop of a Go function into IR, for package stretch to finish.
//
// It works on go/ssa's form of the model that package gocopy writes, in which every variable is in memory and a marker
// starts each iteration. The variables from outside the loop come in a struct (variable.go). Every call is inlined
// (call.go). A value is a list of scalars, or the address of a copy if it is bulky (layout.go). Wherever Go would
// panic, or does what assembly cannot, the code hands the iteration back. So no loop is refused for what is rare in it.
package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gosource"
	"github.com/weft/weft/internal/golang/stretch"
	"github.com/weft/weft/internal/ir"
)

// MarkerName is that of the function that the model calls, with the number of a loop, at each hook.
const MarkerName = "weftMarker"

// Program is a package with its model.
type Program struct {
	*gosource.Package
	ssa     *ssa.Package
	layouts map[types.Type]*layout
	fusable map[ast.Node]bool
}

// NewProgram builds the SSA form of a package. That of an imported one is built when a loop calls into it.
func NewProgram(p *gosource.Package) *Program {
	program := ssa.NewProgram(p.Fset, ssa.NaiveForm|ssa.InstantiateGenerics)
	for _, imported := range p.Imported {
		if imported.IllTyped {
			program.CreatePackage(imported.Types, nil, nil, true)
		} else {
			program.CreatePackage(imported.Types, imported.Syntax, imported.TypesInfo, true)
		}
	}
	own := program.CreatePackage(p.Types, p.Syntax, p.Info, false)
	own.Build()
	return &Program{Package: p, ssa: own, layouts: map[types.Type]*layout{}, fusable: map[ast.Node]bool{}}
}

// Site is the marker of a loop, in one instance of its function.
type Site struct{ marker *ssa.Call }

// Sites returns the markers, by their numbers, in the function that a function of the model returns.
func (p *Program) Sites(mention string) map[int]Site {
	var f *ssa.Function
	for in := range instructionsOf(p.ssa.Func(mention)) {
		if boxed, ok := in.(*ssa.MakeInterface); ok {
			f = boxed.X.(*ssa.Function)
		}
	}
	// A method expression is a wrapper around the method.
	if f.Object().(*types.Func).Signature().Recv() != nil {
		for in := range instructionsOf(f) {
			if call, ok := in.(*ssa.Call); ok && f.Signature.Recv() == nil && call.Call.StaticCallee() != nil {
				f = call.Call.StaticCallee()
			}
		}
	}
	sites := map[int]Site{}
	for in := range instructionsOf(f) {
		if call, ok := in.(*ssa.Call); ok && p.isMarker(call) {
			sites[int(call.Call.Args[0].(*ssa.Const).Int64())] = Site{call}
		}
	}
	return sites
}

func (p *Program) isMarker(call *ssa.Call) bool {
	return call.Call.Value == ssa.Value(p.ssa.Func(MarkerName))
}

// instructionsOf yields those of a function and of the function literals in it.
func instructionsOf(f *ssa.Function) func(func(ssa.Instruction) bool) {
	return func(yield func(ssa.Instruction) bool) {
		for work := []*ssa.Function{f}; len(work) > 0; work = append(work[1:], work[0].AnonFuncs...) {
			for _, b := range work[0].Blocks {
				for _, in := range b.Instrs {
					if !yield(in) {
						return
					}
				}
			}
		}
	}
}

func outermostOf(f *ssa.Function) *ssa.Function {
	for f.Parent() != nil {
		f = f.Parent()
	}
	return f
}

// Note is something in a loop that the code leaves to Go.
type Note struct {
	Pos token.Pos
	// What is a noun phrase, and Remedy what the user could do, if anything.
	What, Remedy string
}

// Loop is a loop that is translated. A position in its IR is a token.Pos.
type Loop struct {
	// Variables has those from outside that the code uses.
	Variables []Variable
	// Types has the types whose layout the code relies on, and Inlined the syntax of the functions that it holds.
	Types   []types.Type
	Inlined []ast.Node
	Notes   []Note
	// Remedy is that of the note for which the loop was refused, if it was.
	Remedy string

	translator *translator
}

// Translate makes the code of a loop. If it refuses, the notes are still there.
func (p *Program) Translate(site Site, reassociate bool) (*Loop, *ir.Refusal) {
	loop := new(Loop)
	refusal := ir.Catch(func() {
		loop.translator = p.newTranslator(loop, site, reassociate)
		loop.translator.run()
	})
	return loop, refusal
}

// Finish returns the function for a struct that has a count of iterations, and then some variables in order.
// They must include the loop's own.
func (l *Loop) Finish(state []Variable) (*ir.Func, *ir.Refusal) {
	t := l.translator
	return t.Func, ir.Catch(func() {
		t.placeVariables(state)
		t.Finish()
		goasm.Finish(t.Func)
	})
}

// Whole returns a loop that is finished as one nest, or nil, and how that pauses. Its state has the position last.
func (l *Loop) Whole() (*ir.Func, stretch.Pauses) {
	t := l.translator
	if t.Whole == nil || ir.Catch(func() { goasm.Finish(t.Whole) }) != nil {
		return nil, stretch.Pauses{}
	}
	return t.Whole, stretch.Pauses{Offset: ir.AlignUp(t.stateBytes, 8)}
}

// Work returns that of a typical iteration of a loop that is finished.
func (l *Loop) Work() int64 { return l.translator.Work }

// KeepToShortRows is that of package stretch.
func (l *Loop) KeepToShortRows() bool { return l.translator.KeepToShortRows() }

func (p *Program) newTranslator(loop *Loop, site Site, reassociate bool) *translator {
	path, _ := astutil.PathEnclosingInterval(p.FileOf(site.marker.Pos()).Syntax, site.marker.Pos(), site.marker.Pos())
	statement := path[slices.IndexFunc(path, func(n ast.Node) bool { _, isLoop := n.(*ast.ForStmt); return isLoop })]
	if part := p.PlatformPart(statement); part != nil {
		const format = "%s depends on the platform; try: pass its value in a variable"
		ir.Refuse(ir.Pos(part.Pos()), format, types.ExprString(part))
	}
	module, pos := &ir.Module{AliasTags: slices.Clone(aliasTags)}, ir.Pos(statement.Pos())
	t := &translator{
		Loop:    stretch.New(goasm.NewCode(module, "loop", pos), pos, goasm.BaseTarget()),
		Program: p, out: loop, marker: site.marker,
		variables: map[types.Object]*variable{}, privateTags: map[ir.Value]ir.AliasTag{},
		strings: map[string]ir.Value{},
	}
	if reassociate {
		t.floats = ir.Reassoc | ir.Contract
	}
	for in := range instructionsOf(outermostOf(site.marker.Parent())) {
		t.Unsafe = t.Unsafe || isUnsafe(in)
	}
	return t
}

func (t *translator) run() {
	header := t.marker.Block()
	t.activation = t.newActivation(header.Parent())
	t.region = loopAt(header)
	if len(t.region) == 0 || header.Instrs[0] != ssa.Instruction(t.marker) {
		ir.Refuse(t.Pos, "no way leads back to its start")
	}
	start := t.Pos
	t.starts[header] = t.NewLabel()
	t.translateBlock(header)
	t.translateReached()
	t.Block, t.Pos = t.starts[header], start
	t.Jump(t.Head())
	if !t.Trim() {
		t.refuseForNotes()
	}
	if t.Unsafe { // a number may lie anywhere
		t.Module.AliasTags[pointerTag].Parent, t.Module.AliasTags[lengthTag].Parent = numberTag, numberTag
	}
	t.writeBack()
	t.Promote()
	t.CheckEscapes()
	t.listVariables()
}

func (t *translator) refuseForNotes() {
	if len(t.out.Notes) == 0 {
		ir.Refuse(t.Pos, "no iteration of it ends without a panic")
	}
	note := t.out.Notes[0]
	t.out.Remedy = note.Remedy
	ir.Refuse(ir.Pos(note.Pos), "each iteration has %s", note.What)
}

// loopAt returns the blocks that a header dominates and that lead back to it.
func loopAt(header *ssa.BasicBlock) map[*ssa.BasicBlock]bool {
	blocks := map[*ssa.BasicBlock]bool{}
	for work := []*ssa.BasicBlock{header}; len(work) > 0; work = work[1:] {
		for _, pred := range work[0].Preds {
			if header.Dominates(pred) && !blocks[pred] {
				blocks[pred], work = true, append(work, pred)
			}
		}
	}
	return blocks
}
