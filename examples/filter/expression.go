package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

// columns are the names that an expression may use.
var columns = []string{"price", "quantity", "discount", "day"}

// expression is a number or a condition on one row.
type expression struct {
	op    token.Token // INT for a constant and IDENT for a column, whose number is the value
	value int32
	x, y  *expression
}

var (
	arithmetic  = []token.Token{token.ADD, token.SUB, token.MUL, token.QUO, token.REM}
	comparisons = []token.Token{token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ}
)

// parse reads a condition in Go's syntax.
func parse(text string) (*expression, error) {
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	return convert(tree, true)
}

func convert(tree ast.Expr, isCondition bool) (e *expression, err error) {
	switch tree := ast.Unparen(tree).(type) {
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(tree.Value, 0, 32); err == nil && !isCondition {
			return &expression{op: token.INT, value: int32(n)}, nil
		}
	case *ast.Ident:
		if i := slices.Index(columns, tree.Name); i >= 0 && !isCondition {
			return &expression{op: token.IDENT, value: int32(i)}, nil
		}
	case *ast.BinaryExpr:
		joins := tree.Op == token.LAND || tree.Op == token.LOR
		if isCondition && (joins || slices.Contains(comparisons, tree.Op)) || !isCondition && slices.Contains(arithmetic, tree.Op) {
			e = &expression{op: tree.Op}
			if e.x, err = convert(tree.X, joins); err == nil {
				e.y, err = convert(tree.Y, joins)
			}
			return e, err
		}
	}
	if isCondition {
		return nil, fmt.Errorf("character %d: expected a comparison, && or ||", tree.Pos())
	}
	return nil, fmt.Errorf("character %d: expected an integer of 32 bits, one of %v, or arithmetic on those", tree.Pos(), columns)
}
