package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"math/bits"
	"reflect"
	"slices"
)

// query is SQL's SELECT by, aggregates WHERE where GROUP BY by, with its parts in Go's syntax.
type query struct {
	where      string // a condition, or empty
	by         string // columns, between commas
	aggregates string // sum(x), avg(x) and count(), between commas
}

// plan is a query that has been checked against a table.
type plan struct {
	table   *table
	where   *expression // or nil
	keys    []key
	keyBits int
	terms   []*expression // what is summed, each once
	outputs []output
	// header has the name and the type of each column of the result.
	header []column
}

// key is a column that the rows are grouped by. All keys of a row are packed into one word, in which each has a field:
// 0 for a null, and else one more than the column's integer, taken as unsigned.
type key struct{ column, shift, bits int }

// output is an aggregate.
type output struct {
	function string
	term     int // except for count
}

func (q query) plan(t *table) (*plan, error) {
	p := &plan{table: t}
	if q.where != "" {
		tree, err := parser.ParseExpr(q.where)
		if err == nil {
			p.where, err = t.convertTo(condition, tree)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := eachOf(q.by, p.addKey); err != nil {
		return nil, err
	}
	return p, eachOf(q.aggregates, p.addOutput)
}

// eachOf parses a list of expressions, and calls add for each.
func eachOf(list string, add func(ast.Expr) error) error {
	tree, err := parser.ParseExpr("[]list{" + list + "}")
	literal, isList := tree.(*ast.CompositeLit)
	if err != nil || !isList {
		return fmt.Errorf("%q is no list of expressions", list)
	}
	for _, element := range literal.Elts {
		if err := add(element); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addKey(tree ast.Expr) error {
	i := p.table.index(types.ExprString(tree))
	if i < 0 || p.table.columns[i].bits() == 0 {
		return fmt.Errorf("%s is no column of numbers, of dates or with a dictionary", types.ExprString(tree))
	}
	c := &p.table.columns[i]
	k := key{column: i, shift: p.keyBits, bits: c.bits() + 1}
	if c.kind == text {
		k.bits = bits.Len(uint(len(c.dictionary)))
	}
	p.keys, p.keyBits, p.header = append(p.keys, k), p.keyBits+k.bits, append(p.header, *c)
	if p.keyBits > 64 {
		return errors.New("the keys of a group, with a bit for the nulls of each, take more than 64 bits")
	}
	return nil
}

func (p *plan) addOutput(tree ast.Expr) error {
	name := types.ExprString(tree)
	if name == "count()" {
		p.outputs, p.header = append(p.outputs, output{function: "count"}), append(p.header, column{name: name})
		return nil
	}
	call, isCall := tree.(*ast.CallExpr)
	if !isCall || len(call.Args) != 1 || !slices.Contains([]string{"sum", "avg"}, types.ExprString(call.Fun)) {
		return fmt.Errorf("%s is none of sum(x), avg(x) and count()", name)
	}
	term, err := p.table.convertTo(decimal, call.Args[0])
	if err != nil {
		return err
	}
	i := slices.IndexFunc(p.terms, func(e *expression) bool { return reflect.DeepEqual(e, term) })
	if i < 0 {
		i, p.terms = len(p.terms), append(p.terms, term)
	}
	p.outputs = append(p.outputs, output{types.ExprString(call.Fun), i})
	p.header = append(p.header, column{name: name, scale: term.scale})
	return nil
}

// columns returns the numbers of those that the query reads.
func (p *plan) columns() (used []int) {
	for _, k := range p.keys {
		used = append(used, k.column)
	}
	for _, root := range append([]*expression{p.where}, p.terms...) {
		used = append(used, root.columns()...)
	}
	slices.Sort(used)
	return slices.Compact(used)
}
