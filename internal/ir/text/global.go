package text

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// globalName returns the name that the current token gives a global. A numbered one needs a symbol too.
func (p *parser) globalName() string {
	if p.number != noNumber {
		return "__unnamed_" + p.text[1:]
	}
	return p.name()
}

func isIntrinsic(name string) bool { return strings.HasPrefix(name, "llvm.") }

func (p *parser) indexGlobal() {
	e, kind, declared := entity{start: p.start}, ir.Variable, p.text == "declare"
	if p.kind != tokGlobal {
		kind = ir.Function
		for p.next(); p.kind != tokGlobal; p.next() {
			if p.kind == tokEOF || p.kind == '=' || p.kind == tokLabel {
				ir.Refuse(ir.Pos(e.start+1), "expected the function's name, such as @f")
			}
		}
	}
	name := p.globalName()
	switch {
	case name == "" || strings.IndexByte(name, 0) >= 0:
		p.fail("a global's name must not be empty or contain a zero byte")
	case p.m.Lookup(name) != nil:
		p.fail("%s is defined twice", excerpt(p.text))
	case kind == ir.Function && isIntrinsic(name) && !declared:
		p.fail("the intrinsic %s cannot be defined", excerpt(name))
	case kind == ir.Variable || !isIntrinsic(name):
		e.global = p.m.AddGlobal(&ir.Global{Name: name, Pos: ir.Pos(e.start + 1), Kind: kind})
	}
	p.next()
	p.skipEntity()
	e.end = p.start
	p.entities = append(p.entities, e)
}

func (p *parser) comdatDefinition() {
	comdat := &ir.Comdat{Name: p.name()}
	p.comdats[comdat.Name] = comdat
	p.next()
	p.expect('=')
	p.expectWord("comdat")
	switch p.text {
	case "any":
	case "nodeduplicate", "noduplicates":
		comdat.NoDeduplicate = true
	case "exactmatch", "largest", "samesize":
		p.fail("the comdat selection %q is not supported", p.text)
	default:
		p.expected(`"any" or "nodeduplicate"`)
	}
	p.next()
}

var linkageNames = [...]string{
	ir.External: "external", ir.Private: "private", ir.Internal: "internal", ir.AvailableExternally: "available_externally",
	ir.LinkOnce: "linkonce", ir.LinkOnceODR: "linkonce_odr", ir.Weak: "weak", ir.WeakODR: "weak_odr", ir.Common: "common",
	ir.Appending: "appending", ir.ExternWeak: "extern_weak",
}

var visibilityNames = [...]string{ir.Default: "default", ir.Hidden: "hidden", ir.Protected: "protected"}

var tlsNames = [...]string{ir.LocalDynamic: "localdynamic", ir.InitialExec: "initialexec", ir.LocalExec: "localexec"}

// oneOf reads one of some words, if one stands here, and returns its index.
func (l *lexer) oneOf(words []string) (index int, ok bool) {
	for i, word := range words {
		if word != "" && l.acceptWord(word) {
			return i, true
		}
	}
	return 0, false
}

// qualifiers reads what stands before a global's type, and reports whether it says the global is external.
func (p *parser) qualifiers(g *ir.Global) (external bool) {
	if linkage, ok := p.oneOf(linkageNames[:]); ok {
		g.Linkage = ir.Linkage(linkage)
		external = g.Linkage == ir.External || g.Linkage == ir.ExternWeak
	}
	g.DSOLocal = p.acceptWord("dso_local")
	p.acceptWord("dso_preemptable")
	visibility, _ := p.oneOf(visibilityNames[:])
	g.Visibility = ir.Visibility(visibility)
	_ = p.acceptWord("dllimport") || p.acceptWord("dllexport")
	if p.acceptWord("thread_local") {
		if g.TLS = ir.GeneralDynamic; p.accept('(') {
			model, ok := p.oneOf(tlsNames[:])
			if !ok {
				p.expected("localdynamic, initialexec or localexec")
			}
			g.TLS = ir.TLSModel(model)
			p.expect(')')
		}
	}
	p.addressQualifiers(g)
	return external
}

func (p *parser) addressQualifiers(g *ir.Global) {
	g.UnnamedAddr = p.acceptWord("unnamed_addr") || g.UnnamedAddr
	p.acceptWord("local_unnamed_addr")
	if p.text == "addrspace" {
		g.AddrSpace = p.addrSpace()
	}
}

// head reads a global up to its initializer, aliasee or body.
func (p *parser) head(e *entity) {
	if p.seek(e.start); p.kind != tokGlobal {
		p.functionHead(e)
		return
	}
	g := e.global
	if g.IsIntrinsic() {
		p.note(ir.Request{Kind: ir.SpecialVariable, Name: g.Name, Pos: g.Pos})
	}
	p.next()
	p.expect('=')
	external := p.qualifiers(g)
	initialized := p.acceptWord("externally_initialized")
	if kind, ok := p.oneOf([]string{ir.Alias: "alias", ir.IFunc: "ifunc"}); ok {
		g.Kind = ir.GlobalKind(kind)
		p.aliasHead(e)
		return
	}
	if g.Constant = p.text == "constant" && !initialized; !p.acceptWord("constant") && !p.acceptWord("global") {
		p.expected(`"global", "constant" or "alias"`)
	}
	pos := p.pos()
	if g.Type = p.sizedType(); p.shapeOf(g.Type).scalable {
		ir.Refuse(pos, "a variable cannot hold a scalable vector")
	}
	p.checkObjectSize(pos, p.m.Size(g.Type))
	if external {
		p.variableTail(e)
	} else {
		e.contents = p.start
	}
}

func (p *parser) checkObjectSize(pos ir.Pos, size uint64) {
	if size > MaxObjectSize {
		ir.Refuse(pos, "the object is larger than the limit of %d bytes", uint64(MaxObjectSize))
	}
}

func (p *parser) aliasHead(e *entity) {
	g, pos := e.global, p.pos()
	switch t := p.anyType(); {
	case t == functionType:
		shape := p.lastFunction
		for _, t := range shape.params {
			p.checkValueType(pos, t)
		}
		if shape.result != ir.Void {
			p.checkValueType(pos, shape.result)
		}
		g.Sig = ir.NewSignature(shape.result, shape.params...)
		g.Sig.Variadic = shape.variadic
	case isValueType(t):
		g.Type = t
	default:
		ir.Refuse(pos, "%s is not allowed here", p.typeName(t))
	}
	p.expect(',')
	e.contents = p.start
	if !isConstantOp(p.text) {
		g.AddrSpace = p.pointerType().AddrSpace()
	}
}

func (p *parser) pointerType() ir.Type {
	pos := p.pos()
	t := p.anyType()
	if !t.IsPtr() || t.IsVector() {
		ir.Refuse(pos, "expected a pointer, found %s", p.typeName(t))
	}
	return t
}

// contents reads an initializer or an aliasee, and what follows it.
func (p *parser) contents(e *entity) {
	g := e.global
	p.seek(e.contents)
	if g.Kind == ir.Variable {
		g.Init = p.initializer(g.Type)
	} else {
		target := p.address()
		g.Target, g.Offset = target.Target.Global, target.Addend
	}
	p.variableTail(e)
}

// address reads a constant pointer to a global, with or without its type.
func (p *parser) address() ir.Ref {
	pos, t := p.pos(), ir.Void
	if !isConstantOp(p.text) {
		t = p.pointerType()
	}
	c := p.linkTimeConstant(t)
	if !c.symbolic || c.Relative || c.Target.Label != 0 {
		ir.Refuse(pos, "expected the address of a global")
	}
	return c.Ref
}

func (p *parser) variableTail(e *entity) {
	for p.accept(',') {
		if !p.property(e.global) {
			p.expected("an alignment, a section, a comdat or metadata")
		}
	}
	p.funcAttrList(&funcAttrs{})
	p.expectEnd(e)
}

func (p *parser) expectEnd(e *entity) {
	if p.start != e.end {
		p.expected("the next definition")
	}
}

// property reads one of the clauses that variables and functions share, if one stands here.
func (p *parser) property(g *ir.Global) bool {
	switch pos := p.pos(); {
	case p.acceptWord("align"):
		g.Align = p.objectAlign()
	case p.acceptWord("section"):
		if g.Section = p.quoted(); strings.IndexByte(g.Section, 0) >= 0 {
			ir.Refuse(pos, "a section's name must not contain a zero byte")
		}
	case p.acceptWord("comdat"):
		name := g.Name
		if p.accept('(') {
			if p.kind != tokComdat {
				p.expected("a comdat's name")
			}
			name = p.name()
			p.next()
			p.expect(')')
		}
		if g.Comdat = p.comdats[name]; g.Comdat == nil {
			ir.Refuse(pos, "the comdat %s is not defined", excerpt(name))
		}
	case p.text == "partition", p.text == "code_model":
		name := p.text
		p.next()
		p.note(ir.Request{Kind: ir.KeywordAttribute, Name: name, Value: p.quoted(), Pos: pos})
	case p.kind == tokMeta && p.peek() != '=':
		p.globalAttachment(g)
	case strings.HasPrefix(p.text, "no_sanitize"), strings.HasPrefix(p.text, "sanitize_"):
		p.noteWord(ir.KeywordAttribute)
		p.next()
	default:
		return false
	}
	return true
}

func (p *parser) objectAlign() uint64 {
	pos, align := p.pos(), p.alignValue()
	if align > MaxAlign {
		ir.Refuse(pos, "the alignment is larger than the limit of %d bytes", MaxAlign)
	}
	return align
}

func (p *parser) functionHead(e *entity) {
	defined, g := p.text == "define", e.global
	if g == nil {
		g = &ir.Global{Kind: ir.Function, Pos: p.pos()}
	}
	for p.next(); p.kind == tokMeta; {
		p.globalAttachment(g)
	}
	p.qualifiers(g)
	sig := p.startSignature()
	sig.Conv = p.convention()
	var result ir.Slot
	p.slotAttrs(&result)
	pos := p.pos()
	result.Type = p.anyType()
	p.setResult(pos, result)
	if p.kind != tokGlobal {
		p.expected("the function's name")
	}
	g.Name = p.globalName()
	p.next()
	e.params = len(p.paramNames)
	p.parameters(e.global == nil)
	p.addressQualifiers(g)
	attrs := funcAttrs{atCall: !defined}
	for p.funcAttrList(&attrs); p.property(g); {
		p.funcAttrList(&attrs)
	}
	if attrs.flags&ir.Naked != 0 { // it has no frame, and its code means nothing in another function
		attrs.flags, attrs.protector = attrs.flags&^(ir.FramePointerAttrs|ir.AlwaysInline)|ir.NoInline, ir.NoProtector
	}
	sig.Attrs, g.Align = attrs.flags, max(g.Align, min(attrs.align, MaxAlign))
	g.Sig = p.sharedSignature()
	if p.text == "gc" || p.text == "prefix" || p.text == "prologue" {
		p.fail("%q on a function is not supported", p.text)
	}
	if e.global == nil {
		p.intrinsicNamed(g.Name).declaration = g
	}
	if !defined {
		p.expectEnd(e)
		return
	}
	e.contents = p.start
	e.header = attrs.header(p.m, g)
}

// parameters reads a parameter list into p.sig, and notes where the names are.
func (p *parser) parameters(ofIntrinsic bool) {
	p.expect('(')
	for n := 0; p.more(n, ')'); n++ {
		if p.sig.Variadic = p.acceptWord("..."); p.sig.Variadic {
			p.expect(')')
			break
		}
		var slot ir.Slot
		pos := p.pos()
		if slot.Type = p.anyType(); !ofIntrinsic || slot.Type != metadataType {
			p.checkValueType(pos, slot.Type)
		}
		p.slotAttrs(&slot)
		checkSlot(pos, slot)
		p.sig.Params = append(p.sig.Params, slot)
		p.paramNames = append(p.paramNames, p.start)
		p.accept(tokLocal)
	}
	p.sig.Fixed = len(p.sig.Params)
}

func checkSlot(pos ir.Pos, s ir.Slot) {
	if s.Attrs&(ir.ByVal|ir.ByRef|ir.StructRet) != 0 && (!s.Type.IsPtr() || s.Type.IsVector()) {
		ir.Refuse(pos, "byval, byref and sret are for pointers only")
	}
}

// resolveAliases points each alias at the end of its chain, and refuses cycles.
func (p *parser) resolveAliases() {
	var chain []*ir.Global
	for _, g := range p.m.Globals {
		if !g.Kind.HasTarget() {
			continue
		}
		chain = append(chain[:0], g)
		for next := p.m.Globals[g.Target]; next.Kind == ir.Alias; next = p.m.Globals[next.Target] {
			if chain = append(chain, next); len(chain) > len(p.m.Globals) {
				ir.Refuse(g.Pos, "the alias %s leads back to itself", excerpt(g.Name))
			}
		}
		for i := len(chain) - 2; i >= 0; i-- {
			chain[i].Target, chain[i].Offset = chain[i+1].Target, chain[i].Offset+chain[i+1].Offset
		}
	}
	defined := make([]bool, len(p.m.Globals))
	for i := range p.entities {
		if e := &p.entities[i]; e.contents != 0 {
			defined[e.global.ID] = true
		}
	}
	for _, g := range p.m.Globals {
		if g.Kind.HasTarget() && !defined[g.Target] {
			ir.Refuse(g.Pos, "%s must refer to a definition in this module", excerpt(g.Name))
		}
	}
}
