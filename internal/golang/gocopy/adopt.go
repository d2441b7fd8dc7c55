package gocopy

import (
	"go/ast"
	"go/types"
	"slices"
)

// declOf returns the declaration of a function that may be copied, or nil.
//
// Beside the package's own, that is one of package slices or of the user's module that names nothing which its package
// keeps to itself. So the loop of slices.Max is sped up where a kernel calls it.
func (s *Set) declOf(f *types.Func) *ast.FuncDecl {
	decl, known := s.decls[f]
	file := s.Package.FileOf(f.Pos())
	if known || !s.adopts || file == nil || file.IsOwn || f.Signature().Recv() != nil {
		return decl
	}
	s.decls[f] = nil
	if !file.InModule && (!file.Standard || f.Pkg().Path() != "slices") {
		return nil
	}
	for _, d := range file.Syntax.Decls {
		decl, ok := d.(*ast.FuncDecl)
		if !ok || decl.Name.Pos() != f.Pos() || decl.Body == nil || !s.isPortable(decl, file.Info) {
			continue
		}
		if err := s.Package.Adopt(file); err == nil {
			s.decls[f] = decl
		}
	}
	return s.decls[f]
}

// isPortable reports whether a function of another package means the same in this one.
func (s *Set) isPortable(decl *ast.FuncDecl, info *types.Info) bool {
	isHidden := func(name string) bool { return s.Package.Types.Scope().Lookup(name) != nil }
	for node := range ast.Preorder(decl) {
		switch n := node.(type) {
		case *ast.FuncLit, *ast.CompositeLit, *ast.StructType: // which may rest on Go's version, or hidden fields
			return false
		case *ast.Ident:
			used := info.Uses[n]
			switch _, isPackage := used.(*types.PkgName); {
			case used == nil || isPackage || contains(decl, used.Pos()):
			case used.Pkg() == nil:
				if isHidden(n.Name) {
					return false
				}
			case !used.Exported() || used.Parent() != nil && !CanName(s.Package, used):
				return false
			}
		}
	}
	return !slices.ContainsFunc(predeclared, isHidden)
}
