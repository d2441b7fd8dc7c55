package gocopy

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"strings"
)

// clauses is a loop's header, taken apart so that a hook fits before its condition.
type clauses struct {
	setup  string // runs once
	post   string // ends each iteration
	goesOn string // the condition, or ""
	// resumed is the condition for a loop whose counter the hook may set. It is "" if it must not be tested twice.
	resumed  string
	prologue string // gives a range loop's variables their values
	// overRest starts a range loop over what is left of a string, which Go decodes faster than the prologue does.
	overRest string
	length   Length
}

func (w *writer) loop(l *Loop) {
	var c clauses
	switch loop := l.Stmt.(type) {
	case *ast.ForStmt:
		c = w.forClauses(loop)
	case *ast.RangeStmt:
		c = w.rangeClauses(l)
	}
	hook := w.Hook(l)(c.length)
	w.print("{\n")
	w.statements(l, c.setup, hook.Ahead)
	switch {
	case hook.Unless == "":
		w.hooked(l, c, hook)
	case hook.TwinLabel == "":
		w.statements(l, "if "+hook.Unless+" {")
		w.twin(l, c, hook.IsTiny)
		w.print("} else {\n")
		w.hooked(l, c, hook)
		w.print("}\n")
	default:
		end := fmt.Sprint("weftEnd", l.Ordinal)
		w.statements(l, "if !("+hook.Unless+") {")
		w.hooked(l, c, hook)
		w.statements(l, "goto "+end, "}", hook.TwinLabel+":")
		w.twin(l, c, hook.IsTiny)
		w.print(end, ":\n")
	}
	w.print("}")
}

func (w *writer) hooked(l *Loop, c clauses, hook Hook) {
	w.statements(l, hook.Before)
	if hook.Label != "" {
		w.print(hook.Label, ":\n")
	}
	if c.goesOn == "" || hook.Label != "" && c.resumed != "" {
		w.iterations(l, "for ; "+c.resumed+"; "+c.post+" {", hook.Top, c.prologue)
	} else {
		test := "if !(" + cmp.Or(c.resumed, c.goesOn) + ") {\nbreak\n}"
		w.iterations(l, "for ; ; "+c.post+" {", hook.Top, test, c.prologue)
	}
}

// twin writes a loop without a hook. Go does not unroll, and a tiny body takes twice as long if it happens to lie
// across two lines of the cache. Written twice, it is as fast as the original wherever it lies.
func (w *writer) twin(l *Loop, c clauses, isTiny bool) {
	twin := *w
	twin.twinOf = l
	switch {
	case c.overRest != "":
		twin.iterations(l, c.overRest)
	case !isTiny || !l.IsRange() || hasLabels(l.body):
		twin.iterations(l, "for ; "+cmp.Or(c.resumed, c.goesOn)+"; "+c.post+" {", c.prologue)
	default:
		twin.label(l)
		twin.statements(l, "for ; "+c.resumed+"; "+c.post+" {", "{", c.prologue)
		twin.body(l)
		twin.statements(l, "}", "if "+c.post+"; !("+c.resumed+") {", "break", "}", c.prologue)
		twin.body(l)
		twin.print("}\n")
	}
}

func hasLabels(syntax ast.Node) bool {
	for node := range ast.Preorder(syntax) {
		if _, ok := node.(*ast.LabeledStmt); ok {
			return true
		}
	}
	return false
}

// iterations writes a loop that starts with some lines.
func (w *writer) iterations(l *Loop, opening ...string) {
	w.label(l)
	w.statements(l, opening...)
	w.body(l)
	w.print("}\n")
}

func (w *writer) label(l *Loop) {
	if l.label != nil {
		w.print(w.nameOf(l.label.Label), ":\n")
	}
}

// body keeps the braces only where it needs them, for declaring a range loop's variable again.
func (w *writer) body(l *Loop) {
	if l.IsRange() && w.redeclares(l) {
		w.node(l.body)
	} else if len(l.body.List) > 0 {
		w.between(l.body.List[0].Pos(), l.body.List[len(l.body.List)-1].End(), l.body)
	}
	w.print("\n")
}

// statements writes code around a hook. What holds a piece of the source may panic, and so counts as standing on the
// loop's first line. The line of the rest does not matter.
func (w *writer) statements(l *Loop, texts ...string) {
	for _, text := range texts {
		lines := strings.Split(text, "\n")
		if strings.Contains(text, "`") || strings.Contains(text, "//") { // it may hold a string or a comment
			lines = []string{text}
		}
		for _, line := range lines {
			if line == "" {
				continue
			}
			if strings.Contains(line, markStart) || strings.Contains(line, w.Exact) {
				w.mark(l.Stmt.Pos())
			} else {
				w.print(" ", markStart, nowhere, ":1:1*/")
			}
			w.print(line, "\n")
		}
	}
}

func (w *writer) redeclares(l *Loop) bool {
	scopes := w.Package.Info.Scopes
	for _, name := range scopes[l.Stmt].Names() {
		if scopes[l.body].Lookup(name) != nil {
			return true
		}
	}
	return false
}

func (w *writer) forClauses(loop *ast.ForStmt) (c clauses) {
	if loop.Init != nil {
		c.setup = w.spell(loop.Init)
	}
	if loop.Cond != nil {
		c.goesOn, c.length = w.spell(loop.Cond), w.lengthOf(loop)
		if w.hasNoEffect(loop.Cond) {
			c.resumed = c.goesOn
		}
	}
	if loop.Post != nil {
		c.post = w.spell(loop.Post)
	}
	return c
}

func isBlank(x ast.Expr) bool {
	name, ok := x.(*ast.Ident)
	return x == nil || ok && name.Name == "_"
}

func (w *writer) rangeClauses(l *Loop) (c clauses) {
	index := fmt.Sprint("weftI", l.Ordinal)
	// once returns an operand as it is if it cannot change, and else a variable that has its value.
	once := func(text string, isSteady bool) string {
		if isSteady {
			return text
		}
		name := fmt.Sprint("weftX", l.Ordinal)
		c.setup += name + " := " + text + "\n"
		return name
	}
	operand, isSteady := w.spell(l.operand), w.isSteady(l.operand, l)
	var count, element string
	switch measured := w.measuredBy(l.operand); {
	case l.over == integerOperand && measured != nil:
		count = once(operand, isSteady || w.isSteady(measured, l))
	case l.over == integerOperand:
		if _, isBinary := l.operand.(*ast.BinaryExpr); isBinary && isSteady {
			operand = "(" + operand + ")"
		}
		count = once(operand, isSteady)
		return w.countClauses(l, index, count, c.setup)
	case l.over == elementsOperand && isBlank(l.value):
		// Like the range clause, len does not evaluate an array unless that takes a call.
		count = once("len("+operand+")", isSteady || w.arrayOf(l.operand) != nil && w.hasNoCall(l.operand))
	default:
		operand = once(operand, isSteady && w.Package.Info.Types[l.operand].Value == nil)
		count, element = "len("+operand+")", operand+"["+index+"]"
	}
	// The unsigned test is that of a bounds check, which Go then drops without knowing the index to be positive.
	c.goesOn, c.resumed, c.length = index+" < "+count, "uint("+index+") < uint("+count+")", Length{count, 1}
	if l.runsBackwards {
		c.setup += index + " := " + count + " - 1"
		c.goesOn, c.post, c.prologue = c.resumed, index+"--", w.assignment(l, index, element)
		return c
	}
	c.setup += index + " := 0"
	if l.over != stringOperand {
		c.post, c.prologue = index+"++", w.assignment(l, index, element)
		return c
	}
	at, r := fmt.Sprint("weftAt", l.Ordinal), fmt.Sprint("weftRune", l.Ordinal)
	c.overRest = fmt.Sprintf("for %s, %s := range %s[%s:] {\n_, _ = %[1]s, %[2]s\n", at, r, operand, index) +
		w.assignment(l, index+"+"+at, r)
	c.prologue = strings.Join([]string{
		fmt.Sprintf("%s, %s := %s, rune(%s)", at, r, index, element),
		index + "++",
		"if " + r + " >= 0x80 {",
		fmt.Sprintf("%s, %s = %s(string(%s), %s)", r, index, DecodeName, operand, at),
		"}",
		w.assignment(l, at, r),
	}, "\n")
	return c
}

// countClauses is for a range over an integer of any type.
func (w *writer) countClauses(l *Loop, index, count, setup string) clauses {
	zero, distance := count+" & 0", "int("+count+")"
	if t := types.Default(w.Package.Info.TypeOf(l.operand)); types.Identical(t, types.Typ[types.Int]) {
		zero, distance = "0", count
	}
	if !w.isPlainInteger(l.operand) && w.Package.Info.Types[l.operand].Value != nil {
		distance = "" // the constant is too large for an int
	}
	return clauses{
		setup: setup + index + " := " + zero, post: index + "++",
		goesOn: index + " < " + count, resumed: index + " < " + count,
		prologue: w.assignment(l, index, ""), length: Length{distance, 1},
	}
}

// measuredBy returns the x of len(x), or nil.
func (w *writer) measuredBy(count ast.Expr) ast.Expr {
	call, ok := count.(*ast.CallExpr)
	if ok && isBuiltin(w.Package.Info, call, "len") && operandOf(w.Package.Info.TypeOf(call.Args[0])) != otherOperand {
		return call.Args[0]
	}
	return nil
}

// assignment returns the statement that gives a range loop's variables their values.
func (w *writer) assignment(l *Loop, key, value string) string {
	switch op := " " + l.Stmt.(*ast.RangeStmt).Tok.String() + " "; {
	case isBlank(l.key) && isBlank(l.value):
		return ""
	case isBlank(l.value):
		return w.spell(l.key) + op + key
	case isBlank(l.key):
		return w.spell(l.value) + op + value
	default:
		return w.spell(l.key) + ", " + w.spell(l.value) + op + key + ", " + value
	}
}
