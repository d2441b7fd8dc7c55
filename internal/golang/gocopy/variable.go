package gocopy

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/golang/gosource"
)

// isShared reports whether, within some syntax, a closure captures a variable or something may take its address.
func (s *Set) isShared(variable types.Object, within ast.Node) bool {
	if variable == nil {
		return false
	}
	for node := range ast.Preorder(within) {
		literal, ok := node.(*ast.FuncLit)
		if ok && !contains(literal, variable.Pos()) && s.mentions(literal, variable) {
			return true
		}
		if addressed := s.addressedBy(node); addressed != nil && s.rootOf(addressed) == variable {
			return true
		}
	}
	return false
}

func contains(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

func (s *Set) mentions(syntax ast.Node, object types.Object) bool {
	for node := range ast.Preorder(syntax) {
		if name, ok := node.(*ast.Ident); ok && s.Package.Info.Uses[name] == object {
			return true
		}
	}
	return false
}

// addressedBy returns the operand whose address an expression may take, or nil.
func (s *Set) addressedBy(node ast.Node) ast.Expr {
	switch n := node.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return n.X
		}
	case *ast.SliceExpr:
		if !s.isReference(n.X) {
			return n.X
		}
	case *ast.SelectorExpr:
		if selection := s.Package.Info.Selections[n]; selection != nil && selection.Kind() == types.MethodVal {
			_, takesPointer := selection.Obj().(*types.Func).Signature().Recv().Type().(*types.Pointer)
			if _, isPointer := selection.Recv().Underlying().(*types.Pointer); takesPointer && !isPointer {
				return n.X
			}
		}
	}
	return nil
}

// isReference reports whether an expression is a slice, a string or a pointer, whose parts lie elsewhere.
func (s *Set) isReference(x ast.Expr) bool {
	terms := gosource.Terms(s.Package.Info.TypeOf(x))
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(t types.Type) bool {
		_, isArray := t.Underlying().(*types.Array)
		_, isStruct := t.Underlying().(*types.Struct)
		return isArray || isStruct
	})
}

// rootOf returns the variable that an expression is, or is a part of. It returns nil if there is none.
func (s *Set) rootOf(x ast.Expr) types.Object {
	var whole ast.Expr
	switch x := ast.Unparen(x).(type) {
	case *ast.Ident:
		return s.Package.Info.Uses[x]
	case *ast.SelectorExpr:
		whole = x.X
	case *ast.IndexExpr:
		whole = x.X
	}
	if whole == nil || s.Package.Info.TypeOf(whole) == nil || s.isReference(whole) {
		return nil
	}
	return s.rootOf(whole)
}

// isSteady reports whether an expression is a constant, or a local variable that stays as it is while a loop runs.
func (s *Set) isSteady(x ast.Expr, l *Loop) bool {
	info := s.Package.Info
	if info.Types[x].Value != nil {
		return true
	}
	name, _ := x.(*ast.Ident)
	variable, ok := info.Uses[name].(*types.Var)
	if !ok || !contains(l.Function.Decl, variable.Pos()) || !s.isReference(x) || s.isShared(variable, l.Function.Decl) {
		return false
	}
	for node := range ast.Preorder(l.Stmt) {
		if slices.ContainsFunc(assignedBy(node), func(target ast.Expr) bool { return s.rootOf(target) == variable }) {
			return false
		}
	}
	return true
}

func assignedBy(node ast.Node) []ast.Expr {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	}
	return nil
}
