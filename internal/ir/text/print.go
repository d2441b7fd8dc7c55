package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// printer writes a module. What the text turns out to need, such as types and declarations, is collected on the way.
type printer struct {
	m       *ir.Module
	dialect Dialect
	out     []byte

	typeNames    map[ir.Type]string
	typeNamer    namer
	definitions  []string // of named types and comdats
	declarations []string
	declared     map[string]bool
	nodes        []string // metadata, by number
	nodeNumbers  map[string]int
}

// Dialect is the words that LLVM has for the same thing on different targets. Its zero value suits CPUs.
type Dialect struct {
	// Kernel is the convention of a GPU's entry points.
	Kernel string
	// Device and Workgroup name the scopes of atomics.
	Device, Workgroup string
}

// Print returns a module as LLVM IR. bodies has each function's body by its GlobalID, or nil to leave it out;
// if the slice is nil, the module's own bodies are printed. They must not be lowered.
func Print(m *ir.Module, bodies []*ir.Func, dialect Dialect) []byte {
	p := &printer{
		m: m, dialect: dialect,
		typeNames: map[ir.Type]string{}, typeNamer: namer{}, declared: map[string]bool{}, nodeNumbers: map[string]int{},
	}
	for _, g := range m.Globals {
		if g.Kind != ir.Function {
			p.variable(g)
		}
	}
	for _, g := range m.Globals {
		body := g.Func
		if bodies != nil {
			body = bodies[g.ID]
		}
		switch {
		case g.Kind != ir.Function:
		case body != nil:
			p.function(g, body)
		case !g.IsDefined():
			p.declaration(g)
		}
	}
	nodes := p.namedMetadata()
	for i, node := range p.nodes {
		nodes = append(nodes, fmt.Sprintf("!%d = %s", i, node))
	}
	var sections []string
	for _, lines := range [][]string{p.preamble(), p.definitions, {strings.Trim(string(p.out), "\n")}, p.declarations, nodes} {
		if section := strings.Join(lines, "\n"); section != "" {
			sections = append(sections, section+"\n")
		}
	}
	return []byte(strings.Join(sections, "\n"))
}

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) preamble() (lines []string) {
	for _, item := range [...][2]string{
		{"source_filename", p.m.SourceName}, {"target datalayout", p.m.DataLayout}, {"target triple", p.m.Triple},
	} {
		if item[1] != "" {
			lines = append(lines, item[0]+" = "+quote(item[1]))
		}
	}
	for _, line := range p.m.Assembly {
		lines = append(lines, "module asm "+quote(line.Text))
	}
	return lines
}

// node returns the reference to a metadata node with this text.
func (p *printer) node(text string) string {
	number, ok := p.nodeNumbers[text]
	if !ok {
		number = len(p.nodes)
		p.nodes, p.nodeNumbers[text] = append(p.nodes, text), number
	}
	return "!" + strconv.Itoa(number)
}

// declare adds the declaration of a function that the module lacks.
func (p *printer) declare(name, result, params string) {
	if !p.declared[name] && p.m.Lookup(name) == nil {
		p.declared[name] = true
		p.declarations = append(p.declarations, fmt.Sprintf("declare %s @%s(%s)", result, identifier(name), params))
	}
}

// words joins those of its arguments that are not empty.
func words(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// when returns s if the condition holds.
func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

func addrSpace(space int) string { return when(space != 0, "addrspace("+strconv.Itoa(space)+")") }

func qualifiers(g *ir.Global, linkage string) string {
	tls := when(g.TLS != ir.NotThreadLocal, "thread_local")
	if g.TLS != ir.NotThreadLocal && g.TLS != ir.GeneralDynamic {
		tls += "(" + tlsNames[g.TLS] + ")"
	}
	return words(linkage, when(g.DSOLocal, "dso_local"), when(g.Visibility != ir.Default, visibilityNames[g.Visibility]), tls)
}

func linkage(g *ir.Global) string { return when(g.Linkage != ir.External, linkageNames[g.Linkage]) }

// properties returns the clauses that variables and functions share.
func (p *printer) properties(g *ir.Global) (clauses []string) {
	if g.Section != "" {
		clauses = append(clauses, "section "+quote(g.Section))
	}
	if c := g.Comdat; c != nil && g.IsDefined() {
		name, selection := "$"+identifier(c.Name), "any"
		if c.NoDeduplicate {
			selection = "nodeduplicate"
		}
		if !p.declared["comdat "+name] {
			p.declared["comdat "+name] = true
			p.definitions = append(p.definitions, name+" = comdat "+selection)
		}
		clauses = append(clauses, "comdat("+name+")")
	}
	if g.Align != 0 {
		clauses = append(clauses, fmt.Sprintf("align %d", g.Align))
	}
	return clauses
}

func (p *printer) variable(g *ir.Global) {
	unnamed := when(g.UnnamedAddr, "unnamed_addr")
	if g.Kind != ir.Variable {
		kind, t := "alias", "i8"
		if g.Kind == ir.IFunc {
			kind = "ifunc"
		}
		if g.Sig != nil {
			t = p.functionType(g.Sig)
		} else if g.Type != ir.Void {
			t = p.typeName(g.Type)
		}
		// LLVM takes no type before an aliasee that is an expression.
		target := words(when(g.Offset == 0, p.m.Ptr(g.AddrSpace).String()), p.address(ir.Address{Global: g.Target}, g.Offset))
		p.printf("@%s = %s, %s\n", identifier(g.Name), words(qualifiers(g, linkage(g)), unnamed, kind, t), target)
		return
	}
	link, kind, contents := linkageNames[g.Linkage], "global", ""
	if g.Constant {
		kind = "constant"
	}
	if g.Init != nil {
		link, contents = linkage(g), p.initializer(g)
	}
	head := words(qualifiers(g, link), unnamed, addrSpace(g.AddrSpace), kind, p.typeName(g.Type), contents)
	p.printf("@%s = %s\n", identifier(g.Name), strings.Join(append([]string{head}, p.properties(g)...), ", "))
}

func (p *printer) declaration(g *ir.Global) {
	link := when(g.Linkage == ir.ExternWeak, linkage(g))
	p.printf("\n%s\n", words("declare", qualifiers(g, link), p.head(g, g.Sig, make([]string, len(g.Sig.Params)))))
}

// head returns a function's convention, result, name, parameters and attributes.
func (p *printer) head(g *ir.Global, sig *ir.Signature, names []string) string {
	name := fmt.Sprintf("@%s(%s)", identifier(g.Name), p.slots(sig.Params, names, sig.Variadic))
	return words(p.convention(sig.Conv), p.resultAttrs(sig), p.typeName(sig.Result()), name,
		when(g.UnnamedAddr, "unnamed_addr"), addrSpace(g.AddrSpace), funcAttrText(sig.Attrs))
}

func (p *printer) slots(slots []ir.Slot, values []string, variadic bool) string {
	var list []string
	for i, s := range slots {
		list = append(list, words(p.typeName(s.Type), p.slotAttrText(s), values[i]))
	}
	if variadic {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}

func (p *printer) resultAttrs(sig *ir.Signature) string {
	if len(sig.Results) == 0 {
		return ""
	}
	return p.slotAttrText(sig.Results[0])
}

func (p *printer) parameterTypes(sig *ir.Signature) string {
	var list []string
	for _, s := range sig.Params[:sig.Fixed] {
		list = append(list, p.typeName(s.Type))
	}
	if sig.Variadic {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}

func (p *printer) functionType(sig *ir.Signature) string {
	return p.typeName(sig.Result()) + " (" + p.parameterTypes(sig) + ")"
}

func (p *printer) convention(conv ir.Conv) string {
	switch {
	case conv == ir.ConvKernel:
		return cmp.Or(p.dialect.Kernel, "ptx_kernel")
	case conv == ir.ConvSoft:
		return "arm_aapcscc"
	case conv == ir.ConvSVE:
		return "aarch64_sve_vector_pcs"
	}
	return when(conv == ir.ConvVector, "aarch64_vector_pcs")
}

func (p *printer) slotAttrText(s ir.Slot) string {
	var list []string
	for _, name := range [...]string{"zeroext", "signext", "inreg", "nest", "noalias", "nonnull", "readonly"} {
		list = append(list, when(s.Attrs&slotAttrNamed(name) != 0, name))
	}
	for _, name := range [...]string{"byval", "byref", "sret", "elementtype"} {
		if s.Attrs&slotAttrNamed(name) != 0 {
			list = append(list, name+"("+p.typeName(s.Pointee)+")")
		}
	}
	list = append(list, when(s.StackAlign != 0, fmt.Sprintf("alignstack(%d)", s.StackAlign)))
	return words(append(list, when(s.Attrs&ir.NoCapture != 0, "captures(none)"),
		when(s.Align != 0, fmt.Sprintf("align %d", s.Align)), when(s.Deref != 0, fmt.Sprintf("dereferenceable(%d)", s.Deref)))...)
}

func funcAttrText(attrs ir.FuncAttrs) string {
	var list []string
	for _, name := range [...]string{
		"alwaysinline", "cold", "convergent", "inlinehint", "mustprogress", "naked", "nobuiltin", "nocf_check",
		"noinline", "nomerge", "noredzone", "noreturn", "nounwind", "optnone", "optsize", "returns_twice", "strictfp",
		"willreturn",
	} {
		if attrs&funcAttrFlags[name] != 0 {
			list = append(list, name)
		}
	}
	if attrs&(ir.NoRead|ir.NoWrite|ir.ArgMemOnly) != 0 {
		effects := when(attrs&ir.NoRead == 0, "read") + when(attrs&ir.NoWrite == 0, "write")
		list = append(list, "memory("+when(attrs&ir.ArgMemOnly != 0, "argmem: ")+effects+when(effects == "", "none")+")")
	}
	if attrs&ir.KeepFramePointer != 0 { // which covers the others
		attrs = ir.KeepFramePointer
	}
	for value, flags := range framePointerFlags {
		list = append(list, when(attrs&ir.FramePointerAttrs == flags, `"frame-pointer"="`+value+`"`))
	}
	return words(list...)
}
