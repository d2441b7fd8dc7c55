package gosource

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Terms returns the types that a type parameter's constraint lists, or else the type itself.
// It returns nothing for a constraint that lists none.
func Terms(t types.Type) (terms []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			terms = append(terms, Terms(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			terms = append(terms, Terms(term.Type())...)
		}
	default:
		terms = append(terms, t)
	}
	return terms
}

// MayBe reports whether a type is of some basic kinds, or is a type parameter that allows one.
func MayBe(kinds types.BasicInfo, t types.Type) bool {
	for _, term := range Terms(t) {
		if basic, ok := term.Underlying().(*types.Basic); ok && basic.Info()&kinds != 0 {
			return true
		}
	}
	return false
}

// BareProducts returns the expressions and assignments in some syntax whose result the Go compiler may fuse with an
// addition, as it does on arm64. A conversion around a product prevents that.
func BareProducts(info *types.Info, syntax ast.Node) map[ast.Node]bool {
	bare, converted := map[ast.Node]bool{}, map[ast.Expr]bool{}
	// The compiler divides by a power of two by multiplying.
	multiplies := func(op token.Token, x, y ast.Expr) bool {
		divides := (op == token.QUO || op == token.QUO_ASSIGN) && info.Types[y].Value != nil
		return (op == token.MUL || op == token.MUL_ASSIGN || divides) && MayBe(types.IsFloat, info.TypeOf(x))
	}
	for node := range ast.Preorder(syntax) {
		switch n := node.(type) {
		case *ast.CallExpr:
			if info.Types[n.Fun].IsType() && len(n.Args) == 1 {
				converted[ast.Unparen(n.Args[0])] = true
			}
		case *ast.BinaryExpr:
			if !converted[n] && info.Types[n].Value == nil && multiplies(n.Op, n, n.Y) {
				bare[n] = true
			}
		case *ast.AssignStmt:
			if multiplies(n.Tok, n.Lhs[0], n.Rhs[0]) {
				bare[n] = true
			}
		}
	}
	return bare
}
