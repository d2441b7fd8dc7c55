package gocopy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// Hook is the code that a loop gets.
type Hook struct {
	// Before stands ahead of the loop, and Top at the start of each iteration.
	Before, Top string
	// Ahead stands before all of that, and before a twin too.
	Ahead string
	// Label, if it is not empty, names the loop. Top then stands after the test of the condition, where that has no
	// effect, and goes to the label once it has run any iterations.
	Label string
	// Unless is a condition under which a twin of the loop runs instead, which has no hook. It may be empty.
	// The loop must have a Length, and no hook inside it.
	Unless string
	// TwinLabel, if it is not empty, names that twin. Top may go there to leave the rest of a range loop to it.
	TwinLabel string
	// IsTiny says that an iteration takes Go's code only a cycle or so.
	IsTiny bool
}

// Style says how copies are written.
type Style struct {
	Imports *Imports
	// Copied has the functions that are copied, and so are called by the names of their copies.
	Copied map[*Function]bool
	// Hook returns the code for a loop, or nil to leave it as it is.
	Hook func(*Loop) func(Length) Hook
	// Exact is some text. Each line of generated code that has it counts as standing at its loop.
	Exact string
}

// DecodeName is that of a function that the file must declare if it ranges over a string. It takes the string and the
// position of a byte beyond ASCII, and returns the rune there and the position of the next.
const DecodeName = "weftDecode"

// writer writes one function. Before each piece of the original it writes a comment that says where that is from.
type writer struct {
	*Set
	Style
	function *Function
	out      *strings.Builder
	twinOf   *Loop // whose twin is being written
}

// Copy returns the copy of a function.
func (s *Set) Copy(f *Function, style Style) string {
	w := &writer{Set: s, Style: style, function: f, out: new(strings.Builder)}
	w.print("func ")
	if f.Decl.Recv != nil {
		w.node(f.Decl.Recv)
	}
	w.print(" ", f.Name)
	w.between(f.Decl.Name.End(), f.Decl.End(), f.Decl.Type, f.Decl.Body)
	return w.out.String() + "\n"
}

func (w *writer) print(texts ...string) {
	for _, text := range texts {
		w.out.WriteString(text)
	}
}

// mark says that what follows is at a position.
func (w *writer) mark(pos token.Pos) {
	at := w.Package.Fset.Position(w.function.placeOf(pos))
	fmt.Fprintf(w.out, " %s%s:%d:%d*/", markStart, filepath.Base(at.Filename), at.Line, max(1, at.Column))
}

// verbatim writes a piece of the source.
func (w *writer) verbatim(from, to token.Pos) {
	if from < to {
		w.mark(from)
		w.out.Write(w.Package.FileOf(from).Text[w.Package.OffsetOf(from):w.Package.OffsetOf(to)])
	}
}

// spell returns what node would write.
func (w *writer) spell(syntax ast.Node) string {
	aside := *w
	aside.out = new(strings.Builder)
	aside.node(syntax)
	return aside.out.String()
}

func (w *writer) node(syntax ast.Node) { w.between(syntax.Pos(), syntax.End(), syntax) }

// between writes the source from one position to another, with the changes that lie within some syntax.
func (w *writer) between(from, to token.Pos, within ...ast.Node) {
	for _, syntax := range within {
		ast.Inspect(syntax, func(node ast.Node) bool {
			change := w.changeOf(node)
			if change != nil {
				w.verbatim(from, node.Pos())
				w.mark(node.Pos())
				change()
				from = node.End()
			}
			return change == nil
		})
	}
	w.verbatim(from, to)
}

// changeOf returns what writes a node, if the copy differs there.
func (w *writer) changeOf(node ast.Node) func() {
	if w.function.products[node] {
		return func() { w.product(node) }
	}
	switch n := node.(type) {
	case *ast.Ident:
		if name := w.nameOf(n); name != n.Name {
			return func() { w.print(name) }
		}
	case *ast.SelectorExpr:
		qualifier, _ := n.X.(*ast.Ident)
		imported, isQualified := w.Package.Info.Uses[qualifier].(*types.PkgName)
		if callee := w.function.uses[n.Sel]; isQualified && w.Copied[callee] {
			return func() { w.print(callee.Name) }
		}
		if isQualified {
			return func() { w.print(w.Imports.As(imported.Name(), imported.Imported().Path()), ".", n.Sel.Name) }
		}
	case *ast.LabeledStmt, *ast.ForStmt, *ast.RangeStmt:
		for _, l := range w.function.Loops {
			if (l.label == node || l.Stmt == node) && w.Hook != nil && w.Hook(l) != nil {
				return func() { w.loop(l) }
			}
		}
	}
	return nil
}

func (w *writer) nameOf(name *ast.Ident) string {
	if callee := w.function.uses[name]; w.Copied[callee] {
		return callee.Name
	}
	used := w.Package.Info.ObjectOf(name)
	if l := w.twinOf; l != nil {
		label, isLabel := used.(*types.Label)
		if isLabel && (contains(l.Stmt, label.Pos()) || l.label != nil && label.Pos() == l.label.Pos()) {
			return "weftTwinOf" + name.Name
		}
	}
	if used != nil && used.Pkg() != nil && !w.Package.Owns(used.Pkg()) && used.Parent() == used.Pkg().Scope() {
		return w.Imports.Hidden(used.Pkg()) + "." + name.Name // it was imported with a dot
	}
	return name.Name
}

// operandOfProduct returns an expression that has a product's type.
func operandOfProduct(product ast.Node) ast.Expr {
	if assignment, ok := product.(*ast.AssignStmt); ok {
		return assignment.Lhs[0]
	}
	return product.(ast.Expr)
}

// canConvert reports whether a conversion can be put around a product.
func (s *Set) canConvert(product ast.Node) bool {
	x := operandOfProduct(product)
	if x != product && !s.hasNoCall(x) {
		return false
	}
	switch t := s.Package.Info.TypeOf(x).(type) {
	case *types.Basic:
		return s.lookUp(t.Name(), x.Pos()) == types.Universe.Lookup(t.Name())
	case interface{ Obj() *types.TypeName }:
		if s.Package.Owns(t.Obj().Pkg()) {
			return s.lookUp(t.Obj().Name(), x.Pos()) == t.Obj()
		}
	}
	return CanSpell(s.Package, s.Package.Info.TypeOf(x))
}

// product writes x*y as T(x*y), and x *= y as x = T(x*(y)).
func (w *writer) product(product ast.Node) {
	t := types.TypeString(w.Package.Info.TypeOf(operandOfProduct(product)), func(p *types.Package) string {
		if w.Package.Owns(p) {
			return ""
		}
		return w.Imports.Hidden(p)
	})
	switch n := product.(type) {
	case *ast.BinaryExpr:
		w.print(t, "(")
		w.between(n.Pos(), n.End(), n.X, n.Y)
		w.print(")")
	case *ast.AssignStmt:
		target, factor := w.spell(n.Lhs[0]), w.spell(n.Rhs[0])
		if _, isBinary := n.Rhs[0].(*ast.BinaryExpr); isBinary {
			factor = "(" + factor + ")"
		}
		w.print(target, " = ", t, "(", target, " ", strings.TrimSuffix(n.Tok.String(), "="), " ", factor, ")")
	}
}

// Wrapper returns a function with a kernel's name and signature that calls its plain function.
func (s *Set) Wrapper(f *Function, imports *Imports) string {
	w := &writer{Set: s, Style: Style{Imports: imports}, function: f}
	unnamed := 0
	declare := func(list *ast.FieldList) (declared string, names []string) {
		var fields []string
		for _, field := range list.List {
			var own []string
			for i := range max(1, len(field.Names)) {
				if len(field.Names) > 0 && field.Names[i].Name != "_" && field.Names[i].Name != f.Decl.Name.Name {
					own = append(own, field.Names[i].Name)
				} else {
					unnamed++
					own = append(own, fmt.Sprint("weftArg", unnamed))
				}
			}
			names, fields = append(names, own...), append(fields, strings.Join(own, ", ")+" "+w.spell(field.Type))
		}
		return strings.Join(fields, ", "), names
	}
	heading, call := f.Name, f.Decl.Name.Name
	if f.Decl.Recv != nil {
		receiver, names := declare(f.Decl.Recv)
		heading, call = "("+receiver+") "+heading, names[0]+"."+call
	}
	if list := f.Decl.Type.TypeParams; list != nil {
		params, names := declare(list)
		heading, call = heading+"["+params+",]", call+"["+strings.Join(names, ", ")+"]"
	}
	params, names := declare(f.Decl.Type.Params)
	arguments := strings.Join(names, ", ")
	if f.Object.Signature().Variadic() {
		arguments += "..."
	}
	heading, call = heading+"("+params+")", call+"("+arguments+")"
	if results := f.Decl.Type.Results; results.NumFields() > 0 {
		heading, call = heading+" "+w.wrapperResults(results), "return "+call
	}
	return unmarked("func " + heading + " {\n" + call + "\n}\n")
}

// wrapperResults spells results as they are, unless one would hide the plain function.
func (w *writer) wrapperResults(results *ast.FieldList) string {
	var bare []string
	hides := false
	for _, field := range results.List {
		for i := range max(1, len(field.Names)) {
			bare = append(bare, w.spell(field.Type))
			hides = hides || len(field.Names) > 0 && field.Names[i].Name == w.function.Decl.Name.Name
		}
	}
	if hides {
		return "(" + strings.Join(bare, ", ") + ")"
	}
	return w.spell(results)
}
