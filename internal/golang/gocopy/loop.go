package gocopy

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/weft/weft/internal/golang/gosource"
)

// Loop is a for statement of a function.
type Loop struct {
	// Number is its place among the loops of the Set, and Ordinal among those of its function, from 1.
	Number, Ordinal int
	Function        *Function
	Stmt            ast.Stmt
	Parent          *Loop
	// Obstacle says why it cannot have a hook, if it cannot.
	Obstacle string
	// Searches says that it may end at any iteration, in the ordinary course of things.
	Searches bool
	// HasLength says that its header tells how long it may run. If that is a small constant, FixedCount is not 0.
	HasLength  bool
	FixedCount int

	label *ast.LabeledStmt
	body  *ast.BlockStmt

	// Of a range loop, with an iterator of package slices seen through:
	over          operand
	operand       ast.Expr
	key, value    ast.Expr
	runsBackwards bool
}

// Pos returns where the package's source has the loop, or the call that leads to it.
func (l *Loop) Pos() token.Pos { return l.Function.placeOf(l.Stmt.Pos()) }

// IsRange reports whether it has a range clause.
func (l *Loop) IsRange() bool { return l.operand != nil }

// Depth returns 1 for an outermost loop.
func (l *Loop) Depth() int {
	if l.Parent == nil {
		return 1
	}
	return l.Parent.Depth() + 1
}

// Holds reports whether another loop stands within this one.
func (l *Loop) Holds(other *Loop) bool {
	return other.Parent != nil && (other.Parent == l || l.Holds(other.Parent))
}

// Runs reports whether another loop stands within this one, or in a function that this one uses.
func (l *Loop) Runs(other *Loop) bool {
	for name, callee := range l.Function.uses {
		if contains(l.Stmt, name.Pos()) && other != l && slices.Contains(callee.Reach(), other.Function) {
			return true
		}
	}
	return l.Holds(other)
}

// operand is what a loop ranges over.
type operand uint8

const (
	otherOperand operand = iota
	integerOperand
	stringOperand
	elementsOperand // a slice, an array, or a pointer to one
)

func (s *Set) findLoops(f *Function) {
	var path []ast.Node
	ast.Inspect(f.Decl.Body, func(node ast.Node) bool {
		switch n := node.(type) {
		case nil:
			path = path[:len(path)-1]
			return true
		case *ast.ForStmt:
			s.addLoop(&Loop{Function: f, Stmt: n, body: n.Body}, path)
		case *ast.RangeStmt:
			s.addLoop(s.rangeLoop(f, n), path)
		}
		path = append(path, node)
		return true
	})
}

func (s *Set) rangeLoop(f *Function, stmt *ast.RangeStmt) *Loop {
	l := &Loop{Function: f, Stmt: stmt, body: stmt.Body, operand: stmt.X, key: stmt.Key, value: stmt.Value}
	if call, ok := stmt.X.(*ast.CallExpr); ok && len(call.Args) == 1 {
		iterator := typeutil.StaticCallee(s.Package.Info, call)
		if iterator != nil && !s.Package.Info.Types[call.Args[0]].IsNil() {
			switch iterator.FullName() {
			case "slices.Values":
				l.operand, l.key, l.value = call.Args[0], nil, stmt.Key
			case "slices.All":
				l.operand = call.Args[0]
			case "slices.Backward":
				l.operand, l.runsBackwards = call.Args[0], true
			}
		}
	}
	l.over = operandOf(s.Package.Info.TypeOf(l.operand))
	return l
}

func (s *Set) addLoop(l *Loop, path []ast.Node) {
	f := l.Function
	l.label, _ = path[len(path)-1].(*ast.LabeledStmt)
	for _, outer := range f.Loops {
		if slices.Contains(path, ast.Node(outer.Stmt)) {
			l.Parent = outer
		}
	}
	l.Number, l.Ordinal = len(s.Loops), len(f.Loops)+1
	l.HasLength = true
	if loop, ok := l.Stmt.(*ast.ForStmt); ok {
		_, _, l.HasLength = s.distanceIn(firstCondition(loop.Cond))
	}
	l.Obstacle, l.Searches, l.FixedCount = s.loopObstacle(l), s.searches(l), s.fixedCount(l)
	f.Loops, s.Loops = append(f.Loops, l), append(s.Loops, l)
}

func operandOf(t types.Type) operand {
	terms := gosource.Terms(t)
	if len(terms) == 0 {
		return otherOperand
	}
	// All terms of a constraint that can be ranged over have one underlying type.
	switch terms[0].Underlying().(type) {
	case *types.Slice, *types.Array, *types.Pointer:
		return elementsOperand
	case *types.Basic:
		if gosource.MayBe(types.IsString, t) {
			return stringOperand
		}
		return integerOperand
	}
	return otherOperand
}

// predeclared has the names that the code around a hook uses.
var predeclared = []string{"len", "int", "uint", "rune", "string"}

func (s *Set) loopObstacle(l *Loop) string {
	for _, name := range predeclared {
		if s.lookUp(name, l.body.Lbrace) != types.Universe.Lookup(name) {
			return "the name " + name + " means something else there: rename that"
		}
	}
	for _, param := range l.Function.TypeParams() {
		if name := param.Obj().Name(); s.lookUp(name, l.body.Lbrace) != param.Obj() {
			return "the name " + name + " means something else there: rename that"
		}
	}
	if l.label != nil && s.isJumpedTo(l) {
		return "a goto leads to its label"
	}
	// The copy of a for clause has its variables once, and that of a range clause has them for each iteration.
	var moved []ast.Expr
	switch loop := l.Stmt.(type) {
	case *ast.ForStmt:
		if init, ok := loop.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE && s.hasIterationVariables() {
			moved = init.Lhs
		}
	case *ast.RangeStmt:
		if l.over == otherOperand {
			return "it ranges over a function, a map or a channel"
		}
		if l.over == integerOperand && loop.Tok == token.ASSIGN {
			return "it assigns its counter to an outer variable: declare that with :="
		}
		if loop.Tok == token.DEFINE && !s.hasIterationVariables() {
			moved = []ast.Expr{loop.Key, loop.Value}
		}
	}
	for _, variable := range moved {
		if name, ok := variable.(*ast.Ident); ok && s.isShared(s.Package.Info.Defs[name], l.Stmt) {
			return "a pointer or a closure may keep its variable " + name.Name + ": give that a copy"
		}
	}
	return ""
}

func (s *Set) lookUp(name string, pos token.Pos) types.Object {
	_, object := s.Package.Info.Scopes[s.Package.FileOf(pos).Syntax].Innermost(pos).LookupParent(name, pos)
	return object
}

// hasIterationVariables reports whether each iteration has its own loop variables, as it has since Go 1.22.
func (s *Set) hasIterationVariables() bool { return hasIterationVariables(s.Package.Types.GoVersion()) }

func hasIterationVariables(goVersion string) bool {
	return goVersion == "" || version.Compare(goVersion, "go1.22") >= 0
}

// sameLanguage reports whether code from a file of some version of Go means the same at that of its module.
func sameLanguage(file, module string) bool {
	isNewer := module != "" && version.Compare(version.Lang(file), version.Lang(module)) > 0
	return !isNewer && hasIterationVariables(file) == hasIterationVariables(module)
}

func (s *Set) isJumpedTo(l *Loop) bool {
	for node := range ast.Preorder(l.Function.Decl.Body) {
		if jump, ok := node.(*ast.BranchStmt); ok && jump.Tok == token.GOTO && jump.Label.Name == l.label.Label.Name {
			return true
		}
	}
	return false
}
