package gofront

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gosource"
	"github.com/weft/weft/internal/ir"
)

// closure is a function value that is known while translating.
type closure struct {
	function *ssa.Function
	bindings []ssa.Value
	home     *activation // of the bindings
}

// alias stands for a value of another activation, which is looked up only if it is used.
type alias struct {
	value ssa.Value
	home  *activation
	// isAddress says that it is that value, as a captured variable is. Otherwise it is a variable that always holds it.
	isAddress bool
}

func (t *translator) call(v *ssa.Call) value {
	if v.Call.IsInvoke() {
		t.leave("a call of the method %s of an interface", v.Call.Method.Name())
	}
	if builtin, ok := v.Call.Value.(*ssa.Builtin); ok {
		return t.builtin(builtin.Name(), v)
	}
	callee := t.valueOf(v.Call.Value).closure
	if callee == nil {
		t.leave("a call of a function value")
	}
	args := t.valuesOf(v.Call.Args)
	results, isKnown := t.library(callee.function, args)
	if !isKnown {
		results = t.inline(callee, args)
	}
	if len(results) == 1 {
		return results[0]
	}
	return value{members: results}
}

// sealed has the packages whose source does not say all that their functions do, or that are too large to be of use.
var sealed = []string{
	"runtime", "sync", "reflect", "syscall", "os", "fmt", "log", "time", "errors", "crypto",
	"internal/runtime", "internal/abi",
}

// checkInlinable hands back unless a function can be inlined.
func (t *translator) checkInlinable(f *ssa.Function) {
	name := f.RelString(t.Types)
	if f == t.ssa.Func(gocopy.DecodeName) {
		t.leave("a rune beyond ASCII")
	}
	for a := t.activation; a != nil; a = a.caller {
		if a.function == f {
			t.leave("a recursive call of %s", name)
		}
	}
	if object := f.Object(); object != nil && object.Pkg() != nil {
		isSealed := func(path string) bool { return strings.HasPrefix(object.Pkg().Path()+"/", path+"/") }
		if file := t.FileOf(object.Pos()); file == nil || file.Standard && slices.ContainsFunc(sealed, isSealed) {
			t.leave("a call of %s", name)
		}
	}
	if f.Pkg != nil {
		f.Pkg.Build()
	}
	if len(f.Blocks) == 0 {
		t.leave("a call of %s, which is not written in Go", name)
	}
	syntax := f.Syntax()
	if syntax == nil || slices.Contains(t.out.Inlined, syntax) {
		return
	}
	if !t.RelyOn(t.FileOf(syntax.Pos())) || t.PlatformPart(syntax) != nil {
		t.leave("a call of %s, which depends on the platform", name)
	}
	t.out.Inlined = append(t.out.Inlined, syntax)
}

// inline translates a call, and returns its results.
func (t *translator) inline(callee *closure, args []value) (results []value) {
	f, pos := callee.function, t.Pos
	t.checkInlinable(f)
	a := t.newActivation(f)
	for i, param := range f.Params {
		a.values[param] = args[i]
	}
	for i, free := range f.FreeVars {
		a.values[free] = value{alias: &alias{callee.bindings[i], callee.home, true}}
	}
	for result := range f.Signature.Results().Variables() {
		a.results = append(a.results, t.newJoin(result.Type()))
	}
	a.exit = t.NewLabel()
	t.activation = a
	t.Jump(t.startOf(f.Blocks[0]))
	t.translateReached()
	t.activation, t.Block, t.Pos = a.caller, a.exit, pos
	if len(t.Blocks[a.exit].Preds) == 0 {
		panic(handBack{})
	}
	for _, j := range a.results {
		results = append(results, t.arrived(j))
	}
	return results
}

// checkUnfused hands back before a product that Go may fuse with a sum, unless that is allowed. The result would
// otherwise depend on whether Go or the assembly runs the iteration.
func (t *translator) checkUnfused() {
	syntax := t.function.Syntax()
	if t.floats&ir.Contract != 0 || syntax == nil {
		return
	}
	if _, known := t.fusable[syntax]; !known {
		t.fusable[syntax] = t.hasBareProduct(syntax)
	}
	if t.fusable[syntax] {
		t.leaveWith(Reassociate, "a product in %s that Go may fuse with a sum", t.function.RelString(t.Types))
	}
}

func (t *translator) hasBareProduct(syntax ast.Node) bool {
	return len(gosource.BareProducts(t.FileOf(syntax.Pos()).Info, syntax)) > 0
}

func isUnsafe(in ssa.Instruction) bool {
	switch in := in.(type) {
	case *ssa.Convert:
		return isUnsafePointer(in.X.Type())
	case *ssa.Call:
		builtin, ok := in.Call.Value.(*ssa.Builtin)
		return ok && (builtin.Name() == "Slice" || builtin.Name() == "String")
	}
	return false
}

func isUnsafePointer(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.UnsafePointer
}
