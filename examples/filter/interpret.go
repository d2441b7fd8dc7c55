package main

import (
	"go/token"

	"github.com/weft/weft/builder"
)

// interpret writes the numbers of the rows that meet a condition, and returns how many they are.
// As in SQL, both sides of && and || are evaluated.
func interpret(e *expression, chosen []int32, t table) (n int, err error) {
	for row := range t[0] {
		if e.evaluate(t, row, &err) != 0 && err == nil {
			chosen[n] = int32(row)
			n++
		}
	}
	if err != nil {
		return 0, err
	}
	return n, nil
}

// evaluate gives 1 for a condition that holds.
func (e *expression) evaluate(t table, row int, err *error) int32 {
	switch e.op {
	case token.INT:
		return e.value
	case token.IDENT:
		return t[e.value][row]
	}
	x, y := e.x.evaluate(t, row, err), e.y.evaluate(t, row, err)
	if y == 0 && (e.op == token.QUO || e.op == token.REM) {
		*err = builder.ErrDivide
		return 0
	}
	switch e.op {
	case token.ADD:
		return x + y
	case token.SUB:
		return x - y
	case token.MUL:
		return x * y
	case token.QUO:
		return x / y
	case token.REM:
		return x % y
	case token.LAND:
		return x & y
	case token.LOR:
		return x | y
	}
	if holds(e.op, x, y) {
		return 1
	}
	return 0
}

func holds(op token.Token, x, y int32) bool {
	switch {
	case x < y:
		return op == token.LSS || op == token.LEQ || op == token.NEQ
	case x > y:
		return op == token.GTR || op == token.GEQ || op == token.NEQ
	}
	return op == token.EQL || op == token.LEQ || op == token.GEQ
}
