// Package gocopy writes the Go half of kernels: a copy of each function in which some loops have a hook.
//
//	for _, v := range x {        for weftI := 0; ; weftI++ {
//		sum += v          =>         HOOK
//	}                                if uint(weftI) >= uint(len(x)) { break }
//	                                 v := x[weftI]
//	                                 sum += v
//	                             }
//
// At a hook all of the loop's state is in variables, and the next thing to happen is the test of its condition. So
// other code may run any number of iterations there. Functions of the package that a kernel uses are copied too, for
// their loops. The copies are written twice: first with a marker for every hook, as the model that the assembly is
// made from, and then with calls of the assembly for the loops that gain.
package gocopy

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/gosource"
)

// maxCallees bounds the functions that are copied for one kernel, nearest first.
const maxCallees = 24

// Function is a function of the package that may be copied.
type Function struct {
	Name        string // of the copy
	Decl        *ast.FuncDecl
	Object      *types.Func
	Reassociate bool
	IsKernel    bool
	// Obstacle says why it cannot be copied, if it cannot.
	Obstacle string
	Loops    []*Loop

	products map[ast.Node]bool        // to be converted, so that Go fuses them as little as weft does
	uses     map[*ast.Ident]*Function // where it names other functions
	callees  []*Function
	// usedAt is where the package first names it, if it is another's. All of its copy counts as standing there.
	usedAt token.Pos
	// typeArgs has the type arguments of each use. They are nil where they are not known.
	typeArgs []*types.TypeList
}

// Set is the kernels of a package and the functions that they use.
type Set struct {
	Package *gosource.Package
	// Functions has the kernels first.
	Functions []*Function
	// Loops has those of all functions, by their numbers.
	Loops []*Loop
	// Getters has the functions that a copy may call more often than the original does, as they have no effect.
	Getters []*ast.FuncDecl

	decls   map[*types.Func]*ast.FuncDecl
	kernels map[*types.Func]*Function // by the name that the directive gives
	adopts  bool
}

// Kernels returns the functions that are marked.
func (s *Set) Kernels() []*Function {
	return s.Functions[:len(s.Package.Kernels):len(s.Package.Kernels)]
}

// NewSet finds the functions and loops for the kernels of a package. If it adopts, those may be of other packages.
func NewSet(p *gosource.Package, adopts bool) *Set {
	s := &Set{Package: p, adopts: adopts, decls: map[*types.Func]*ast.FuncDecl{}, kernels: map[*types.Func]*Function{}}
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
				s.decls[p.Info.Defs[f.Name].(*types.Func)] = f
			}
		}
	}
	for _, k := range p.Kernels {
		f := s.add(k.Name, k.Decl, k.Reassociate)
		f.IsKernel, s.kernels[s.stubOf(f)] = true, f
	}
	for _, kernel := range s.Kernels() {
		limit := len(s.Functions) + maxCallees
		for work := []*Function{kernel}; len(work) > 0; work = work[1:] {
			known := len(s.Functions)
			s.findUses(work[0], limit)
			work = append(work, s.Functions[known:]...)
		}
	}
	return s
}

// stubOf returns what a kernel's own name stands for.
func (s *Set) stubOf(kernel *Function) *types.Func {
	stub := s.Package.Types.Scope().Lookup(kernel.Name)
	if receiver := kernel.Object.Signature().Recv(); receiver != nil {
		stub, _, _ = types.LookupFieldOrMethod(receiver.Type(), true, s.Package.Types, kernel.Name)
	}
	return stub.(*types.Func).Origin()
}

func (s *Set) add(name string, decl *ast.FuncDecl, reassociate bool) *Function {
	p := s.Package
	f := &Function{Name: name, Decl: decl, Object: p.Info.Defs[decl.Name].(*types.Func), Reassociate: reassociate}
	s.Functions = append(s.Functions, f)
	if !reassociate {
		f.products = gosource.BareProducts(p.Info, decl.Body)
	}
	f.Obstacle = s.obstacleOf(f)
	if f.Obstacle == "" {
		s.findLoops(f)
	}
	return f
}

func (s *Set) obstacleOf(f *Function) string {
	p := s.Package
	file := p.FileOf(f.Decl.Pos())
	switch {
	case !p.RelyOn(file):
		return "some platform leaves its file out"
	case !file.Standard && !sameLanguage(p.Info.FileVersions[file.Syntax], p.Types.GoVersion()):
		return "its file is for another version of Go than its module"
	case slices.ContainsFunc(f.TypeParams(), func(t *types.TypeParam) bool { return t.Obj().Name() == "_" }):
		return "a type parameter of it has no name"
	}
	for product := range f.products {
		if !s.canConvert(product) {
			return "Go could fuse a product in it that weft does not: convert that to its type, or add reassociate"
		}
	}
	return ""
}

func (s *Set) findUses(f *Function, limit int) {
	if f.Obstacle != "" {
		return
	}
	f.uses = map[*ast.Ident]*Function{}
	for node := range ast.Preorder(f.Decl.Body) {
		name, _ := node.(*ast.Ident)
		used, ok := s.Package.Info.Uses[name].(*types.Func)
		if !ok {
			continue
		}
		decl, reassociate := s.declOf(used.Origin()), f.Reassociate
		if kernel := s.kernels[used.Origin()]; kernel != nil {
			decl, reassociate = kernel.Decl, reassociate || kernel.Reassociate
		}
		if callee := s.copyOf(decl, reassociate, limit); callee != nil && callee.Obstacle == "" {
			f.uses[name], f.callees = callee, append(f.callees, callee)
			callee.typeArgs = append(callee.typeArgs, s.Package.Info.Instances[name].TypeArgs)
			if !s.Package.Owns(used.Pkg()) && !callee.usedAt.IsValid() {
				callee.usedAt = f.placeOf(name.Pos())
			}
		}
	}
}

func (s *Set) copyOf(decl *ast.FuncDecl, reassociate bool, limit int) *Function {
	for _, f := range s.Functions {
		if f.Decl == decl && f.Reassociate == reassociate {
			return f
		}
	}
	if decl == nil || len(s.Functions) >= limit {
		return nil
	}
	name := "weftCopyOf" + capitalized(decl.Name.Name)
	for n := 2; slices.ContainsFunc(s.Functions, func(f *Function) bool { return f.Name == name }); n++ {
		name = fmt.Sprint("weftCopy", n, "Of", capitalized(decl.Name.Name))
	}
	return s.add(name, decl, reassociate)
}

func capitalized(name string) string {
	letters := []rune(name)
	return strings.ToUpper(string(letters[:1])) + string(letters[1:])
}

// placeOf returns where a position in the function counts as standing.
func (f *Function) placeOf(pos token.Pos) token.Pos { return cmp.Or(f.usedAt, pos) }

// Title returns a capitalized name for the function, which starts with that of its receiver's type if it has one.
func (f *Function) Title() string {
	title := capitalized(f.Decl.Name.Name)
	if f.IsKernel {
		title = capitalized(f.Name)
	}
	if receiver := f.Object.Signature().Recv(); receiver != nil {
		t := types.Unalias(receiver.Type())
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		title = capitalized(t.(*types.Named).Obj().Name()) + title
	}
	return title
}

// TypeParams returns those of the function or of its receiver.
func (f *Function) TypeParams() []*types.TypeParam {
	sig := f.Object.Signature()
	return slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams())
}

// Reach returns the function and all that it uses, directly or not.
func (f *Function) Reach() []*Function {
	all := []*Function{f}
	for i := 0; i < len(all); i++ {
		for _, callee := range all[i].callees {
			if !slices.Contains(all, callee) {
				all = append(all, callee)
			}
		}
	}
	return all
}

// Needed returns the functions that must be copied if some loops have a hook: those on the way to a hook, and those
// that these use and in which Go could fuse a product.
func (s *Set) Needed(isHooked func(*Loop) bool) map[*Function]bool {
	hasHook := func(f *Function) bool { return slices.ContainsFunc(f.Loops, isHooked) }
	differs := func(f *Function) bool { return hasHook(f) || len(f.products) > 0 }
	needed := map[*Function]bool{}
	for _, kernel := range s.Kernels() {
		if !slices.ContainsFunc(kernel.Reach(), hasHook) {
			continue
		}
		for _, f := range kernel.Reach() {
			needed[f] = slices.ContainsFunc(f.Reach(), differs)
		}
	}
	return needed
}
