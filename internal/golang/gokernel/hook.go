package gokernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/golang/goasm"
	"github.com/weft/weft/internal/golang/gocopy"
	"github.com/weft/weft/internal/golang/gofront"
	"github.com/weft/weft/internal/opt/nest"
)

// A hook counts down the iterations that Go runs before it calls the assembly. A short run of an innermost loop is
// spared even that, and so is the rest of a range loop whose assembly keeps handing back:
//
//	if len(x) < 32 || weftLevel&(weftAVX2|weftNEON) == 0 {
//		the loop as it is
//	} else {
//		weftWait, weftRest := 0, 0
//	weftLoop:
//		for ; uint(weftI) < uint(len(x)); weftI++ {
//			if weftWait--; weftWait < 0 {
//				var weftS weftSumLoop1State
//				weftS.weftI, weftS.x, weftS.sum = weftI, x, sum
//				weftSumLoop1(&weftS, nil)
//				weftI, sum = weftS.weftI, weftS.sum
//				weftRest = weftBackOff(weftS.weftDone, 32, weftRest)
//				weftWait = weftRest
//				goto weftLoop
//			}
//			...

func (p *Package) hook(l *Loop, length gocopy.Length, imports *gocopy.Imports) gocopy.Hook {
	// Go runs the start of a search, which often ends there. One that ends right after it has paid for the call once.
	first := 0
	if l.Searches {
		first = min(l.least, mostProbed)
	}
	wait, rest := fmt.Sprint("weftWait", l.Ordinal), fmt.Sprint("weftRest", l.Ordinal)
	hook := gocopy.Hook{Label: fmt.Sprint("weftLoop", l.Ordinal)}
	hook.Before = fmt.Sprintf("%s, %s := %d, 0", wait, rest, first)
	top := []string{
		fmt.Sprintf("if %s--; %[1]s < 0 {", wait),
		l.call(imports),
		fmt.Sprintf("%s = weftBackOff(weftS.weftDone, %d, %[1]s)", rest, enough*l.least),
	}
	holdsHook := slices.ContainsFunc(p.hooked(), func(inner *Loop) bool { return l.Holds(inner.Loop) })
	switch {
	case !length.IsKnown():
	case holdsHook:
		hook.Before += fmt.Sprintf("\nif %s {\n%s = weftNever\n}", length.Below(first+l.least), wait)
	default:
		hook.Unless = length.Below(first+l.least) + " || " + l.lacksCode()
		hook.IsTiny = l.gaining()[0].translated.Work() <= tinyWork
	}
	// The twin of a for clause would lose what Go knows of its counter, and gain a bounds check, if the hook led there.
	if hook.Unless != "" && l.IsRange() {
		hook.TwinLabel = fmt.Sprint("weftTwin", l.Ordinal)
		top = append(top, fmt.Sprintf("if %s > %d {", rest, l.patience()), "goto "+hook.TwinLabel, "}")
	}
	hook.Top = strings.Join(append(top, wait+" = "+rest, "goto "+hook.Label, "}"), "\n")
	return hook
}

// patience returns the longest rest after which the assembly is tried again. That allows for two failures in a row, or
// for three if a slice may be growing.
func (l *Loop) patience() int {
	if slices.ContainsFunc(l.state, func(v gofront.Variable) bool { return v.IsResult }) {
		return 7 * enough * l.least
	}
	return 3 * enough * l.least
}

func (l *Loop) lacksCode() string {
	var compiled []*goasm.Loop
	for _, in := range l.gaining() {
		compiled = append(compiled, in.compiled)
	}
	return goasm.LacksCode(compiled)
}

const (
	mostProbed = 32 // iterations of a search that Go runs first
	tinyWork   = 10
	enough     = 2 // times the iterations that repay a call count as a success
)

// call fills the state field by field. A composite literal would be built aside and copied, which stalls the processor.
func (l *Loop) call(imports *gocopy.Imports) string {
	var fields, values, changed, sources []string
	states, results := "weftS", "nil"
	for i, v := range l.state {
		field, value := "weftS."+l.fieldName(i), expressionOf(v, imports)
		fields, values = append(fields, field), append(values, value)
		if v.IsResult {
			states, results, field = "weftS, weftR", "&weftR", "weftR."+l.fieldName(i)
			fields, values = append(fields, field), append(values, value)
		}
		if v.Changes {
			changed, sources = append(changed, value), append(sources, field)
		}
	}
	assignment := func(to, from []string) string {
		if len(to) == 0 {
			return ""
		}
		return strings.Join(to, ", ") + " = " + strings.Join(from, ", ")
	}
	return strings.Join([]string{
		goasm.Prelude,
		"var " + states + " " + l.name + "State" + l.typeArguments(),
		assignment(fields, values),
		l.name + l.typeArguments() + "(&weftS, " + results + ")",
		assignment(changed, sources),
	}, "\n")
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
	if l.isWhole {
		fmt.Fprintf(&out, "weftPosition [%d]int\n", nest.PositionWords)
	}
	out.WriteString("}\n")
	// No pointer in the state outlives a call but in its variable, and Go's own code for the loop makes the same moves.
	const prototype = "\n//go:noescape\nfunc %s(state, results %s)\n"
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
		fmt.Fprintf(&cases, "case %s:\n", selectionOf(in, imports))
		fmt.Fprintf(&cases, "%s(%s(weftS), %[2]s(weftR))\n", in.compiled.Name, pointer)
	}
	const dispatcher = "\nfunc %s%s(weftS, weftR *%[1]sState%[3]s) {\nswitch {\n%[4]s}\n}\n"
	return out.String() + fmt.Sprintf(dispatcher, l.name, params, l.typeArguments(), &cases)
}

// selectionOf returns the Go condition that the type arguments are those of an instance.
func selectionOf(in *Instance, imports *gocopy.Imports) string {
	var all []string
	for _, argument := range in.Instance {
		var either []string
		for _, kind := range argument.Kinds {
			name, reflect := argument.Param.Obj().Name(), imports.Standard("reflect")
			either = append(either, fmt.Sprintf("weftKind[%s]() == %s.%s", name, reflect, kind))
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
	if done >= least {
		return 1
	}
	if rest > 1<<12 {
		return rest
	}
	return 2*rest + least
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
