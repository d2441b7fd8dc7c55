package gocopy

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/golang/gosource"
)

// This file guesses how long a loop runs. A wrong guess costs time, but changes no result.

// searches reports whether a loop has a way out besides its count, a panic and the return of an error.
func (s *Set) searches(l *Loop) bool {
	loop, hasCondition := l.Stmt.(*ast.ForStmt)
	if hasCondition && (!l.HasLength || s.readsElements(loop.Cond) || !s.hasNoEffect(loop.Cond)) {
		return true
	}
	return s.leaves(l, l.body, true)
}

func (s *Set) readsElements(cond ast.Expr) (reads bool) {
	ast.Inspect(cond, func(node ast.Node) bool {
		_, isElement := node.(*ast.IndexExpr)
		reads = reads || isElement
		call, isCall := node.(*ast.CallExpr)
		return !isCall || !isBuiltin(s.Package.Info, call, "len", "cap")
	})
	return reads
}

// leaves reports whether a statement within a loop may leave it. If breaks is set, a plain break does.
func (s *Set) leaves(l *Loop, stmt ast.Node, breaks bool) (found bool) {
	ast.Inspect(stmt, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if n != stmt {
				found = found || s.leaves(l, n, false)
				return false
			}
		case *ast.ReturnStmt:
			found = found || !slices.ContainsFunc(n.Results, s.isError)
		case *ast.BranchStmt:
			found = found || s.branchLeaves(l, n, breaks)
		}
		return true
	})
	return found
}

func (s *Set) branchLeaves(l *Loop, branch *ast.BranchStmt, breaks bool) bool {
	if branch.Label == nil {
		return breaks && branch.Tok == token.BREAK
	}
	target := s.Package.Info.Uses[branch.Label].Pos()
	repeats := branch.Tok == token.CONTINUE && l.label != nil && target == l.label.Pos()
	return !repeats && !contains(l.body, target)
}

func (s *Set) isError(x ast.Expr) bool {
	result := s.Package.Info.Types[x]
	errorType := types.Universe.Lookup("error").Type().Underlying().(*types.Interface)
	return !result.IsNil() && types.Implements(result.Type, errorType)
}

// firstCondition returns the part of a condition that is tested first, and must hold.
func firstCondition(cond ast.Expr) ast.Expr {
	if both, ok := ast.Unparen(cond).(*ast.BinaryExpr); ok && both.Op == token.LAND {
		return firstCondition(both.X)
	}
	return ast.Unparen(cond)
}

// distanceIn returns the two integers that a condition waits to meet.
func (s *Set) distanceIn(cond ast.Expr) (high, low ast.Expr, ok bool) {
	test, ok := cond.(*ast.BinaryExpr)
	if !ok || s.readsElements(test) || !s.isPlainInteger(test.X) || !s.isPlainInteger(test.Y) {
		return nil, nil, false
	}
	switch isFixed := s.Package.Info.Types[test.Y].Value != nil; {
	case test.Op == token.GTR, test.Op == token.GEQ, test.Op == token.NEQ && isFixed:
		return test.X, test.Y, true
	case test.Op == token.LSS, test.Op == token.LEQ, test.Op == token.NEQ:
		return test.Y, test.X, true
	}
	return nil, nil, false
}

// isPlainInteger reports whether an expression can be converted to int, and be evaluated once more unnoticed.
func (s *Set) isPlainInteger(x ast.Expr) bool {
	operand := s.Package.Info.Types[x]
	if operand.Value != nil {
		_, fits := constant.Int64Val(constant.ToInt(operand.Value))
		return fits && gosource.MayBe(types.IsInteger, operand.Type)
	}
	const others = types.IsFloat | types.IsComplex | types.IsString | types.IsBoolean
	return gosource.MayBe(types.IsInteger, operand.Type) && !gosource.MayBe(others, operand.Type) && s.hasNoEffect(x)
}

// stepOf returns by how much an iteration brings the two sides of a condition closer, as far as that is constant.
func (s *Set) stepOf(loop *ast.ForStmt, cond ast.Expr) int64 {
	const largest = 1 << 12
	for node := range ast.Preorder(loop) {
		assignment, ok := node.(*ast.AssignStmt)
		if !ok || assignment.Tok == token.DEFINE || len(assignment.Lhs) != len(assignment.Rhs) {
			continue
		}
		for i, target := range assignment.Lhs {
			by := s.Package.Info.Types[advanceIn(assignment.Tok, assignment.Rhs[i])].Value
			if variable := s.rootOf(target); by != nil && variable != nil && s.mentions(cond, variable) {
				step, _ := constant.Int64Val(constant.ToInt(by))
				return min(max(step, 1), largest)
			}
		}
	}
	return 1
}

// advanceIn returns the c of x += c, x = x + c or x = x[c:], or nil.
func advanceIn(op token.Token, value ast.Expr) ast.Expr {
	if op == token.ADD_ASSIGN || op == token.SUB_ASSIGN {
		return value
	}
	switch value := value.(type) {
	case *ast.SliceExpr:
		return value.Low
	case *ast.BinaryExpr:
		if value.Op == token.ADD || value.Op == token.SUB {
			return value.Y
		}
	}
	return nil
}

// Length is how long a loop is likely to run.
type Length struct {
	distance string // a Go expression, which is good before the first iteration; "" if nothing is known
	step     int64
}

// IsKnown reports whether there is a guess.
func (l Length) IsKnown() bool { return l.distance != "" }

// Below returns the Go condition that the loop has fewer than some iterations to go. The length must be known.
func (l Length) Below(iterations int) string {
	return fmt.Sprintf("%s < %d", l.distance, int64(iterations)*l.step)
}

// fixedCount returns the iterations of a loop that runs up to a constant that is not large, and otherwise 0.
func (s *Set) fixedCount(l *Loop) int {
	const most = 1 << 10
	var count constant.Value
	step := int64(1)
	if loop, ok := l.Stmt.(*ast.ForStmt); ok {
		if high, _, ok := s.distanceIn(firstCondition(loop.Cond)); ok {
			count, step = s.Package.Info.Types[high].Value, s.stepOf(loop, loop.Cond)
		}
	} else if array := s.arrayOf(l.operand); array != nil {
		count = constant.MakeInt64(array.Len())
	} else if l.over == integerOperand {
		count = s.Package.Info.Types[l.operand].Value
	}
	if count == nil {
		return 0
	}
	if n, fits := constant.Int64Val(constant.ToInt(count)); fits && n > 0 && n/step <= most {
		return int((n + step - 1) / step)
	}
	return 0
}

// arrayOf returns the type of an array, or of one that is pointed at. It returns nil for anything else.
func (s *Set) arrayOf(x ast.Expr) *types.Array {
	t := s.Package.Info.TypeOf(x).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	array, _ := t.(*types.Array)
	return array
}

func (w *writer) lengthOf(loop *ast.ForStmt) Length {
	cond := firstCondition(loop.Cond)
	high, low, ok := w.distanceIn(cond)
	if !ok {
		return Length{}
	}
	distance := w.asInt(high)
	if zero := w.Package.Info.Types[low].Value; zero == nil || constant.Sign(zero) != 0 {
		distance += " - " + w.asInt(low)
	}
	return Length{distance, w.stepOf(loop, cond)}
}

// asInt spells an integer as an operand of type int.
func (w *writer) asInt(x ast.Expr) string {
	_, isBinary := x.(*ast.BinaryExpr)
	switch t := w.Package.Info.TypeOf(x); {
	case !types.Identical(t, types.Typ[types.Int]):
		return "int(" + w.spell(x) + ")"
	case isBinary:
		return "(" + w.spell(x) + ")"
	}
	return w.spell(x)
}
