package ir_test

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/weft/weft"
	irPath = module + "/internal/ir"
)

// enumerations are the types whose numbers other packages must not rely on. For Op, that holds in this package too.
var enumerations = []string{"Op", "Family", "Kind", "GlobalKind", "Linkage", "TLSModel", "Ordering", "Scope"}

// A test such as op <= UAbsDiff changes its meaning in silence when an operation is added. Ask a trait instead.
func TestNoCodeReliesOnTheOrderOfAnEnumeration(t *testing.T) {
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	all, err := packages.Load(&packages.Config{Mode: mode}, module+"/internal/...", module+"/builder", module+"/cost")
	if err != nil || len(all) == 0 || packages.PrintErrors(all) > 0 {
		t.Fatalf("the module does not load: %v", err)
	}
	for _, pkg := range all {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				name := irTypeName(pkg.TypesInfo.TypeOf(usedAsNumber(node)))
				if name == "Op" || pkg.PkgPath != irPath && slices.Contains(enumerations, name) {
					t.Errorf("%s: an ir.%s is compared by order or computed with", pkg.Fset.Position(node.Pos()), name)
				}
			}
		}
	}
}

// usedAsNumber returns an operand that node orders or does arithmetic on, or nil.
func usedAsNumber(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if node.Op != token.EQL && node.Op != token.NEQ {
			return node.X
		}
	case *ast.IncDecStmt:
		return node.X
	case *ast.AssignStmt:
		if node.Tok != token.ASSIGN && node.Tok != token.DEFINE {
			return node.Lhs[0]
		}
	case *ast.CallExpr:
		if callee, ok := node.Fun.(*ast.Ident); ok && (callee.Name == "min" || callee.Name == "max") {
			return node.Args[0]
		}
	}
	return nil
}

// irTypeName returns the name of t if package ir declares it.
func irTypeName(t types.Type) string {
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == irPath {
		return named.Obj().Name()
	}
	return ""
}
