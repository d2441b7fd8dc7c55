package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// expression is something that is computed from one row.
type expression struct {
	op    token.Token // one of Go's operators, or of the four below
	kind  kind
	scale int
	x, y  *expression

	number int64
	column int
	text   string
}

// The operations that are none of Go's operators.
const (
	opNumber = token.INT
	opText   = token.STRING
	opColumn = token.IDENT
	opLike   = token.TILDE
)

var comparisons = []token.Token{token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ}

// convert checks an expression in Go's syntax against the columns of a table.
func (t *table) convert(tree ast.Expr) (*expression, error) {
	switch tree := ast.Unparen(tree).(type) {
	case *ast.BasicLit:
		return literal(tree)
	case *ast.Ident:
		i := t.index(tree.Name)
		if i < 0 {
			return nil, fmt.Errorf("there is no column %s", tree.Name)
		}
		return &expression{op: opColumn, kind: t.columns[i].kind, scale: t.columns[i].scale, column: i}, nil
	case *ast.CallExpr:
		return t.call(tree)
	case *ast.BinaryExpr:
		return t.binary(tree)
	case *ast.UnaryExpr:
		switch tree.Op {
		case token.SUB:
			return t.binary(&ast.BinaryExpr{X: &ast.BasicLit{Kind: token.INT, Value: "0"}, Op: token.SUB, Y: tree.X})
		case token.NOT:
			x, err := t.convertTo(condition, tree.X)
			return &expression{op: token.NOT, kind: condition, x: x}, err
		}
	}
	return nil, fmt.Errorf("%s is not supported", types.ExprString(tree))
}

// convertTo is convert for an expression that must be of some kind.
func (t *table) convertTo(want kind, tree ast.Expr) (*expression, error) {
	e, err := t.convert(tree)
	if err == nil && e.kind != want {
		return nil, fmt.Errorf("%s is %v, not %v", types.ExprString(tree), e.kind, want)
	}
	return e, err
}

func literal(tree *ast.BasicLit) (*expression, error) {
	if tree.Kind == token.STRING {
		s, err := strconv.Unquote(tree.Value)
		return &expression{op: opText, kind: text, text: s}, err
	}
	whole, fraction, _ := strings.Cut(tree.Value, ".")
	n, err := strconv.ParseInt(whole+fraction, 10, 64)
	if err != nil || len(fraction) > maxScale {
		return nil, fmt.Errorf("%s is no decimal of up to %d digits", tree.Value, maxScale)
	}
	return &expression{op: opNumber, scale: len(fraction), number: n}, nil
}

// call converts date("1994-01-31") or like(text, "pattern").
func (t *table) call(tree *ast.CallExpr) (*expression, error) {
	name := types.ExprString(tree.Fun)
	if arity := map[string]int{"date": 1, "like": 2}[name]; arity == 0 || arity != len(tree.Args) {
		return nil, fmt.Errorf(`%s is neither date("day") nor like(text, "pattern")`, types.ExprString(tree))
	}
	last, err := t.convert(tree.Args[len(tree.Args)-1])
	if err != nil || last.op != opText {
		return nil, fmt.Errorf("the last argument of %s must be a text in quotes", name)
	}
	if name == "date" {
		day, err := parseDate(last.text)
		return &expression{op: opNumber, kind: date, number: day}, err
	}
	x, err := t.convertTo(text, tree.Args[0])
	return &expression{op: opLike, kind: condition, x: x, text: last.text}, err
}

func (t *table) binary(tree *ast.BinaryExpr) (*expression, error) {
	x, err := t.convert(tree.X)
	if err != nil {
		return nil, err
	}
	y, err := t.convertTo(x.kind, tree.Y)
	if err != nil {
		return nil, err
	}
	e := &expression{op: tree.Op, kind: x.kind, scale: max(x.scale, y.scale), x: x, y: y}
	switch op := tree.Op; {
	case slices.Contains(comparisons, op) && x.kind != condition:
		e.kind = condition
	case (op == token.LAND || op == token.LOR) && x.kind == condition:
	case (op == token.ADD || op == token.SUB) && x.kind == decimal:
	case op == token.MUL && x.kind == decimal:
		e.scale = x.scale + y.scale
	default:
		return nil, fmt.Errorf("%s is not supported for %v", op, x.kind)
	}
	if e.scale > maxScale {
		return nil, fmt.Errorf("%s has more than %d digits after its point", types.ExprString(tree), maxScale)
	}
	return e, nil
}

// columns returns the numbers of those that an expression reads. It may be nil.
func (e *expression) columns() []int {
	switch {
	case e == nil:
		return nil
	case e.op == opColumn:
		return []int{e.column}
	}
	return append(e.x.columns(), e.y.columns()...)
}
