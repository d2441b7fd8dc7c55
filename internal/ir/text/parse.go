package text

import (
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Limits on the input, beside those on types in package ir.
const (
	MaxFileSize   = 1 << 30 // bytes
	MaxNesting    = 256     // of types, constants and alias types
	MaxObjectSize = 1 << 40 // bytes in a variable or a stack slot
	MaxValueParts = 1 << 12 // members, at all levels, of a struct or array that is held as a value
	MaxAlign      = 1 << 29 // bytes
	MaxAddrSpace  = 255
)

// Options are what Parse needs to know beyond the text. The zero value works.
type Options struct {
	// Layout gives the layout of a module that states no datalayout. The triple may be empty.
	Layout func(triple string) ir.Layout
}

type parser struct {
	lexer
	m     *ir.Module
	depth int
	bulk  uint64 // see countBulk

	typeTables
	metadata
	body
	calls
	groups     map[uint64]*funcAttrs
	comdats    map[string]*ir.Comdat
	noted      map[ir.Request]bool // without their positions
	entities   []entity
	labels     map[ir.GlobalID]map[localName]takenLabel
	labelOwner []ir.GlobalID // indexed by label, less one
	data       dataWriter
	debug      *debugReader // nil if the module has no debug information
}

// entity is the text of a global.
type entity struct {
	start, end int
	contents   int        // where its initializer, aliasee or body starts; 0 if it has none
	global     *ir.Global // nil for the declaration of an intrinsic
	header     ir.Header
	params     int // the index of its first parameter in paramNames
}

// Parse reads and verifies a module. Its errors are of type *ir.Error. The module keeps src.
func Parse(name, src string, opts Options) (*ir.Module, error) {
	src = strings.TrimPrefix(src, "\uFEFF")
	m := &ir.Module{Source: ir.Source{Text: src, Files: []ir.File{{Name: name}}}, AliasTags: []ir.AliasNode{{}}}
	p := &parser{
		lexer: lexer{src: src}, m: m, groups: map[uint64]*funcAttrs{}, comdats: map[string]*ir.Comdat{},
		noted:      map[ir.Request]bool{},
		typeTables: typeTables{named: map[localName]*namedType{}, spelled: map[string]ir.Type{}, shapes: map[ir.Type]shape{}},
		calls:      calls{signatures: map[uint64]*ir.Signature{}, intrinsics: map[string]*intrinsic{}},
	}
	if refusal := ir.Catch(func() { p.module(opts) }); refusal != nil {
		return nil, m.Source.Errorf(refusal.Pos, "%s", refusal.Message)
	}
	return m, nil
}

func (p *parser) module(opts Options) {
	checkIsText(p.src)
	p.index()
	if p.m.DataLayout == "" && opts.Layout != nil {
		p.m.Layout = opts.Layout(p.m.Triple)
	}
	p.startDebug()
	for i := range p.entities {
		p.head(&p.entities[i])
	}
	p.readModuleFlags()
	p.readAnnotations()
	// Initializers go first, so that each body knows which of its blocks have their address taken.
	for i := range p.entities {
		if e := &p.entities[i]; e.contents != 0 && e.global.Kind != ir.Function {
			p.contents(e)
		}
	}
	p.resolveAliases()
	for i := range p.entities {
		if e := &p.entities[i]; e.contents != 0 && e.global.Kind == ir.Function {
			p.function(e)
		}
	}
	p.checkLabelsFound()
	if p.debug != nil {
		p.debug.finish()
	}
}

func checkIsText(src string) {
	switch {
	case len(src) > MaxFileSize:
		ir.Refuse(0, "the file is larger than the limit of %d bytes", MaxFileSize)
	case strings.HasPrefix(src, "BC\xC0\xDE"), strings.HasPrefix(src, "\xDE\xC0\x17\x0B"):
		ir.Refuse(0, "this is LLVM bitcode; turn it into text with llvm-dis, or compile with -S -emit-llvm")
	case strings.HasPrefix(src, "\xFF\xFE"), strings.HasPrefix(src, "\xFE\xFF"):
		ir.Refuse(0, "the file is in UTF-16; save it as UTF-8")
	case strings.HasPrefix(src, "\x7FELF"):
		ir.Refuse(0, "this is an ELF file, not LLVM IR; compile with -S -emit-llvm")
	}
}

// index is the first sweep: it notes where everything is, and reads what depends on nothing else.
func (p *parser) index() {
	for p.seek(0); p.kind != tokEOF; {
		switch {
		case p.kind == tokMeta:
			p.indexMetadata()
		case p.kind == tokGlobal, p.text == "define", p.text == "declare":
			p.indexGlobal()
		case p.kind == tokLocal:
			p.indexType()
		case p.kind == tokComdat:
			p.comdatDefinition()
		case p.text == "attributes":
			p.attributeGroup()
		case p.acceptWord("target"):
			p.target()
		case p.acceptWord("source_filename"):
			p.expect('=')
			p.m.SourceName = p.quoted()
		case p.text == "module":
			p.moduleAsm()
		case p.kind == '^', p.text == "uselistorder", p.text == "uselistorder_bb":
			p.skipIgnored()
		default:
			p.expected("a function, a variable, a type or metadata")
		}
	}
}

// skipIgnored skips a summary entry or a use-list order, each of which ends with its first group in brackets.
func (p *parser) skipIgnored() { p.seek(p.lineEnd(p.start)) }

// skipEntity moves to the start of the next top-level entity.
func (p *parser) skipEntity() {
	for {
		switch p.kind {
		case tokEOF, '^':
			return
		case '(', '[', '{':
			p.skipGroup()
			continue
		case tokGlobal, tokLocal, tokMeta, tokComdat:
			if p.peek() == '=' {
				return
			}
		case tokWord:
			switch p.text {
			case "define", "declare", "attributes", "source_filename", "module", "uselistorder", "uselistorder_bb":
				return
			case "target":
				if p.peek() != '(' {
					return
				}
			}
		}
		p.next()
	}
}

func (p *parser) target() {
	if p.acceptWord("triple") {
		p.expect('=')
		p.m.Triple = p.quoted()
		return
	}
	if !p.acceptWord("datalayout") {
		p.expected(`"triple" or "datalayout"`)
	}
	p.expect('=')
	pos := p.pos()
	p.m.DataLayout = p.quoted()
	p.m.Layout = ir.Layout{}
	if p.m.DataLayout == "" {
		return
	}
	p.m.MaxIntAlign = 8
	for item := range strings.SplitSeq(p.m.DataLayout, "-") {
		p.layoutItem(pos, item)
	}
}

func (p *parser) layoutItem(pos ir.Pos, item string) {
	fields := strings.Split(item, ":")
	number := func(s string) uint64 {
		n, err := strconv.ParseUint(s, 10, 24)
		if err != nil {
			ir.Refuse(pos, "malformed item %s in the datalayout", excerpt(item))
		}
		return n
	}
	fields = append(fields, "")
	switch name := fields[0]; {
	case name == "E":
		ir.Refuse(pos, "big-endian targets are not supported")
	case name == "i128" && number(fields[1]) == 128:
		p.m.MaxIntAlign = 0
	case name == "v128" && number(fields[1]) == 64:
		p.m.MaxVectorAlign = 8
	case strings.HasPrefix(name, "p"):
		space, bits := number("0"+strings.TrimLeft(name[1:], "ue")), number(fields[1])
		switch {
		case bits == 32 && space < 64:
			p.m.NarrowSpaces |= 1 << space
		case bits != 64 && space == 0:
			ir.Refuse(pos, "pointers of %d bits are not supported", bits)
		case bits != 64 && space <= MaxAddrSpace:
			p.oddSpaces[space] = true
		}
	}
}

// nest enters a nested type or constant. The caller lowers p.depth again.
func (p *parser) nest() {
	if p.depth++; p.depth > MaxNesting {
		p.fail("nesting is deeper than the limit of %d", MaxNesting)
	}
}
