package gokernel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/opt/vectorize"
)

// A hook counts down the iterations that Go runs before it calls the assembly:
//
//	weftWait, weftRest := weftNever, 0
//	if len(x) >= 16 {
//		weftWait = 0
//	}
//	for ; ; weftI++ {
//		if weftWait--; weftWait < 0 {
//			weftS := weftSumLoop1State{0, weftI, x, sum}
//			weftSumLoop1(&weftS, weftTiers())
//			weftI, sum = weftS.weftI, weftS.sum
//			weftRest = weftBackOff(weftS.weftDone, 16, weftRest)
//			weftWait = weftRest
//		}
//		...

// callCycles is about what it takes to call the assembly and to get through the code around a vector loop.
const callCycles = 24

// probed is how many iterations of a search Go runs first, as a multiple of those that repay a call. A search that
// ends right after them has lost a third.
const probed = 2

// leastIterations returns the fewest that repay a call.
func (l *Loop) leastIterations() int {
	const fewest, most = 4, 64
	least := fewest
	for _, in := range l.gaining() {
		if report := in.compiled.Report; report.Depth == 1 {
			least = max(least, int(math.Ceil(callCycles/savedCycles(report))))
		}
	}
	return min(least, most)
}

// savedCycles returns by how much vector code shortens an iteration.
func savedCycles(report vectorize.LoopReport) float64 {
	scalar := report.Candidates[0].CyclesPerElement
	return scalar - scalar/report.Speedup
}

func (l *Loop) hook(length gocopy.Length, imports *gocopy.Imports) gocopy.Hook {
	wait, rest, least := fmt.Sprint("weftWait", l.Ordinal), fmt.Sprint("weftRest", l.Ordinal), l.least
	first := 0
	if l.Searches {
		first = probed * least
	}
	var compiled []*goasm.Loop
	for _, in := range l.gaining() {
		compiled = append(compiled, in.compiled)
	}
	conditions := []string{length.AtLeast(first + least), goasm.Condition(compiled)}
	conditions = slices.DeleteFunc(conditions, func(c string) bool { return c == "" })
	before := fmt.Sprintf("%s, %s := %d, 0", wait, rest, first)
	if len(conditions) > 0 {
		before = fmt.Sprintf("%s, %s := weftNever, 0\nif %s {\n%[1]s = %[4]d\n}", wait, rest, strings.Join(conditions, " && "), first)
	}

	values := []string{"0"}
	var changed, fields []string
	for i, v := range l.state {
		values = append(values, expressionOf(v, imports))
		if v.Changes {
			changed, fields = append(changed, v.Object.Name()), append(fields, "weftS."+l.fieldName(i))
		}
	}
	var top strings.Builder
	fmt.Fprintf(&top, "if %s--; %[1]s < 0 {\n", wait)
	fmt.Fprintf(&top, "weftS := %sState%s{%s}\n", l.name, l.typeArguments(), strings.Join(values, ", "))
	fmt.Fprintf(&top, "%s%s(&weftS, weftTiers())\n", l.name, l.typeArguments())
	if len(changed) > 0 {
		fmt.Fprintf(&top, "%s = %s\n", strings.Join(changed, ", "), strings.Join(fields, ", "))
	}
	fmt.Fprintf(&top, "%s = weftBackOff(weftS.weftDone, %d, %[1]s)\n%[3]s = %[1]s\n}", rest, least, wait)
	return gocopy.Hook{Before: before, Top: top.String()}
}

func expressionOf(v gofront.Variable, imports *gocopy.Imports) string {
	name := v.Object.Name()
	if !imports.Package.Owns(v.Object.Pkg()) {
		name = imports.Hidden(v.Object.Pkg()) + "." + name
	}
	if v.ByAddress {
		return "&" + name
	}
	return name
}

// fieldName returns that of a variable of the state, which may share its own with one of another package.
func (l *Loop) fieldName(i int) string {
	name := l.state[i].Object.Name()
	if slices.ContainsFunc(l.state[:i], func(v gofront.Variable) bool { return v.Object.Name() == name }) {
		return fmt.Sprint("weftOther", i)
	}
	return name
}

func (l *Loop) typeArguments() string {
	var names []string
	for _, param := range l.Function.TypeParams() {
		names = append(names, param.Obj().Name())
	}
	if len(names) == 0 {
		return ""
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (l *Loop) typeParameters(imports *gocopy.Imports) (list string) {
	for _, param := range l.Function.TypeParams() {
		list += param.Obj().Name() + " " + imports.Spell(param.Constraint()) + ","
	}
	if list == "" {
		return ""
	}
	return "[" + list + "]"
}

// declarations returns the type of a loop's state, and the function that its hook calls.
func (l *Loop) declarations(imports *gocopy.Imports) string {
	var out strings.Builder
	params := l.typeParameters(imports)
	fmt.Fprintf(&out, "\ntype %sState%s struct {\nweftDone int\n", l.name, params)
	for i, v := range l.state {
		spelled := imports.Spell(v.Object.Type())
		if v.ByAddress {
			spelled = "*" + spelled
		}
		fmt.Fprintf(&out, "%s %s\n", l.fieldName(i), spelled)
	}
	out.WriteString("}\n")
	// No pointer in the state outlives a call but in its variable, and Go's own code for the loop makes the same moves.
	const prototype = "\n//go:noescape\nfunc %s(state %s, tiers uint8)\n"
	if params == "" {
		return out.String() + fmt.Sprintf(prototype, l.name, "*"+l.name+"State")
	}
	pointer := imports.Standard("unsafe") + ".Pointer"
	var cases strings.Builder
	var declared []*goasm.Loop
	for _, in := range l.gaining() {
		if !slices.Contains(declared, in.compiled) {
			declared = append(declared, in.compiled)
			fmt.Fprintf(&out, prototype, in.compiled.Name, pointer)
		}
		fmt.Fprintf(&cases, "case %s:\n%s(%s(weftS), weftT)\n", selectionOf(in, imports), in.compiled.Name, pointer)
	}
	const dispatcher = "\nfunc %s%s(weftS *%[1]sState%[3]s, weftT uint8) {\nswitch {\n%[4]s}\n}\n"
	return out.String() + fmt.Sprintf(dispatcher, l.name, params, l.typeArguments(), &cases)
}

// selectionOf returns the Go condition that the type arguments are those of an instance.
func selectionOf(in *Instance, imports *gocopy.Imports) string {
	var all []string
	for _, argument := range in.Instance {
		var either []string
		for _, kind := range argument.Kinds {
			either = append(either, fmt.Sprintf("weftKind[%s]() == %s.%s", argument.Param.Obj().Name(), imports.Standard("reflect"), kind))
		}
		if len(either) > 1 {
			all = append(all, "("+strings.Join(either, " || ")+")")
		} else {
			all = append(all, either...)
		}
	}
	if len(all) == 0 {
		return "true"
	}
	return strings.Join(all, " && ")
}

// helper is a declaration that generated code may use. In its text, @name stands for an imported package.
type helper struct{ name, imports, text string }

var helpers = []helper{
	{"weftNever", "", `
// weftNever is a wait that does not end.
const weftNever = 1 << 62
`},
	{"weftBackOff", "", `
// weftBackOff returns how many iterations Go runs before it calls assembly again, which has just done some.
// Each call that does too few to pay doubles the last rest.
func weftBackOff(done, least, rest int) int {
	if done >= 2*least {
		return 0
	}
	if rest > 1<<12 {
		return rest
	}
	return 2*rest + 4*least
}
`},
	{gocopy.DecodeName, "unicode/utf8", `
// weftDecode returns the rune at a position, and the position of the next.
func weftDecode(s string, at int) (rune, int) {
	r, size := @name.DecodeRuneInString(s[at:])
	return r, at + size
}
`},
	{"weftKind", "reflect", `
func weftKind[T any]() @name.Kind {
	var zero T
	return @name.ValueOf(zero).Kind()
}
`},
	{"weftShape", "reflect", shapeHelper},
}

// helpersFor returns the helpers that some code uses.
func helpersFor(code string, imports *gocopy.Imports) (text string) {
	for _, h := range helpers {
		switch {
		case !strings.Contains(code, h.name):
		case h.imports == "":
			text += h.text
		default:
			text += strings.ReplaceAll(h.text, "@name", imports.Standard(h.imports))
		}
	}
	return text
}
