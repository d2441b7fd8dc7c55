package gocopy

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// hasNoCall reports whether an expression calls no function but a few built-in ones, and receives nothing.
func (s *Set) hasNoCall(x ast.Expr) bool { return s.isPure(x, s.Package.Info, 0) }

// hasNoEffect reports whether an expression does nothing but give a value or panic. It may call a getter such as Len.
func (s *Set) hasNoEffect(x ast.Expr) bool {
	const depth = 3
	return s.isPure(x, s.Package.Info, depth)
}

// isPure looks into calls to some depth.
func (s *Set) isPure(x ast.Expr, info *types.Info, depth int) bool {
	for node := range ast.Preorder(x) {
		switch n := node.(type) {
		case *ast.CallExpr:
			isHarmless := info.Types[n.Fun].IsType() || isBuiltin(info, n, "len", "cap", "min", "max")
			if !isHarmless && (depth == 0 || !s.isGetter(typeutil.StaticCallee(info, n), depth-1)) {
				return false
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		}
	}
	return true
}

// isGetter reports whether a function only returns an expression without effect. Only one of the package's own counts,
// since the generated test must notice if it changes.
func (s *Set) isGetter(f *types.Func, depth int) bool {
	if f == nil || !s.Package.Owns(f.Pkg()) {
		return false
	}
	decl := s.decls[f.Origin()]
	if decl == nil || len(decl.Body.List) != 1 || !s.Package.RelyOn(s.Package.FileOf(decl.Pos())) {
		return false
	}
	only, ok := decl.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(only.Results) != 1 || !s.isPure(only.Results[0], s.Package.Info, depth) {
		return false
	}
	if !slices.Contains(s.Getters, decl) {
		s.Getters = append(s.Getters, decl)
	}
	return true
}

func isBuiltin(info *types.Info, call *ast.CallExpr, names ...string) bool {
	name, _ := call.Fun.(*ast.Ident)
	_, isBuiltin := info.Uses[name].(*types.Builtin)
	return isBuiltin && slices.Contains(names, name.Name)
}
