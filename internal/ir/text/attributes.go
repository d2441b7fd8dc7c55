package text

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/request"
)

// funcAttrs are the attributes of a function, a call or a group.
type funcAttrs struct {
	flags                  ir.FuncAttrs
	builtin                bool // overrides the callee's nobuiltin
	align                  uint64
	cpu, tuneCPU, features string
	options                map[string]string
	protector              ir.Protector
	stackAlign             uint64

	atCall bool // they are those of a call or a declaration
	// A group's requests count only once it is used. It keeps them until then, for each kind of use.
	isGroup             bool
	forBodies, forCalls []ir.Request
}

// header returns the header of a function with these attributes.
func (a *funcAttrs) header(m *ir.Module, g *ir.Global) ir.Header {
	h := ir.Header{
		Module: m, Global: g, CPU: a.cpu, TuneCPU: a.tuneCPU, Features: a.features, Options: a.options,
		Protector: a.protector, StackAlign: int(min(a.stackAlign, MaxAlign)),
	}
	if preferred, err := strconv.Atoi(a.options["prefer-vector-width"]); err == nil {
		required, err := strconv.Atoi(a.options["min-legal-vector-width"])
		if err != nil {
			required = math.MaxInt32 // unless it is stated, any width may be needed
		}
		h.Vectors = ir.VectorWidths{Preferred: preferred, Required: max(required, preferred)}
	}
	return h
}

// state notes a request that stands among some attributes.
func (p *parser) state(a *funcAttrs, r ir.Request) {
	if a.isGroup {
		a.forBodies = append(a.forBodies, r)
		a.forCalls = a.forBodies
		return
	}
	r.AtCall = a.atCall
	p.note(r)
}

// useGroup adds a group to the attributes of a function, a call or a variable.
func (p *parser) useGroup(a, group *funcAttrs) {
	pending := &group.forBodies
	if a.atCall {
		pending = &group.forCalls
	}
	for _, r := range *pending {
		p.state(a, r)
	}
	*pending = nil
	a.merge(group)
}

func (p *parser) attributeGroup() {
	p.next()
	id := p.number
	if p.kind != tokHash || id == noNumber {
		p.expected("a group number such as #0")
	}
	p.next()
	p.expect('=')
	p.expect('{')
	group := p.groups[id]
	if group == nil {
		group = &funcAttrs{isGroup: true}
		p.groups[id] = group
	}
	for !p.accept('}') {
		switch {
		case p.text == "align":
			p.next()
			p.accept('=')
			group.align = p.alignValue()
		case p.funcAttr(group):
		case p.kind == tokWord: // of a later LLVM
			p.state(group, ir.Request{Kind: ir.KeywordAttribute, Name: p.text, Pos: p.pos()})
			p.next()
			p.skipArguments()
		default:
			p.expected(`an attribute or "}"`)
		}
	}
}

// funcAttrList reads the attributes after a function's parameters or a call's arguments.
func (p *parser) funcAttrList(a *funcAttrs) {
	for {
		if p.kind == tokHash && p.number != noNumber {
			if group := p.groups[p.number]; group != nil {
				p.useGroup(a, group)
			}
			p.next()
		} else if !p.funcAttr(a) {
			return
		}
	}
}

func (a *funcAttrs) merge(group *funcAttrs) {
	a.flags |= group.flags
	a.builtin = a.builtin || group.builtin
	a.align, a.stackAlign = max(a.align, group.align), max(a.stackAlign, group.stackAlign)
	a.protector = max(a.protector, group.protector)
	if group.cpu != "" {
		a.cpu = group.cpu
	}
	if group.tuneCPU != "" {
		a.tuneCPU = group.tuneCPU
	}
	if group.features != "" {
		a.features = group.features
	}
	if a.options == nil {
		a.options = group.options
	} else if group.options != nil {
		a.options = maps.Clone(a.options)
		maps.Copy(a.options, group.options)
	}
}

// funcAttr reads one attribute, if one stands here.
func (p *parser) funcAttr(a *funcAttrs) bool {
	if p.kind == tokString {
		p.stringAttr(a)
		return true
	}
	if p.kind != tokWord || request.StandingOf(ir.KeywordAttribute, p.text) == request.Unlisted {
		return false
	}
	word := p.text
	if word == "code_model" || word == "partition" { // clauses, which have a string after them
		return false
	}
	p.state(a, ir.Request{Kind: ir.KeywordAttribute, Name: word, Pos: p.pos()})
	p.next()
	switch word {
	case "memory":
		a.flags |= p.memoryEffects()
	case "builtin":
		a.builtin = true
	case "alignstack":
		a.stackAlign = p.alignArgument()
	case "ssp", "sspstrong", "sspreq":
		a.protector = max(a.protector, ir.Protector(slices.Index(protectorNames[:], word)))
	default:
		a.flags |= funcAttrFlags[word]
		p.skipArguments()
	}
	return true
}

var protectorNames = [...]string{ir.ProtectBuffers: "ssp", ir.ProtectStrong: "sspstrong", ir.ProtectAlways: "sspreq"}

// framePointerFlags has the values of "frame-pointer" that ask for something.
var framePointerFlags = map[string]ir.FuncAttrs{
	"all": ir.KeepFramePointer, "reserved": ir.ReservesFramePointer,
	"non-leaf": ir.NonLeafFramePointer | ir.ReservesFramePointer, "non-leaf-no-reserve": ir.NonLeafFramePointer,
}

// funcAttrFlags has the keywords that a signature keeps.
var funcAttrFlags = map[string]ir.FuncAttrs{
	"alwaysinline": ir.AlwaysInline, "argmemonly": ir.ArgMemOnly, "cold": ir.Cold, "convergent": ir.Convergent,
	"inlinehint": ir.InlineHint, "minsize": ir.OptSize, "mustprogress": ir.MustProgress, "nobuiltin": ir.NoBuiltin,
	"nocf_check": ir.NoBranchCheck, "noinline": ir.NoInline, "noredzone": ir.NoRedZone, "noreturn": ir.NoReturn,
	"nounwind": ir.NoUnwind, "optnone": ir.OptNone, "optsize": ir.OptSize, "readnone": ir.NoRead | ir.NoWrite,
	"readonly": ir.NoWrite, "returns_twice": ir.ReturnsTwice, "strictfp": ir.StrictFP, "willreturn": ir.WillReturn,
	"writeonly": ir.NoRead, "naked": ir.Naked, "nomerge": ir.NoMerge,

	"sanitize_address": ir.Sanitized, "sanitize_hwaddress": ir.Sanitized, "sanitize_memory": ir.Sanitized,
	"sanitize_thread": ir.Sanitized,
}

// maxOptions bounds the work of copying a shared map of string attributes.
const maxOptions = 256

func (p *parser) stringAttr(a *funcAttrs) {
	pos := p.pos()
	key, value := p.quoted(), ""
	if p.accept('=') {
		value = p.quoted()
	}
	p.state(a, ir.Request{Kind: ir.StringAttribute, Name: key, Value: value, Pos: pos})
	switch key {
	case "target-cpu":
		a.cpu = value
	case "tune-cpu":
		a.tuneCPU = value
	case "target-features":
		a.features = value
	case "frame-pointer":
		a.flags |= framePointerFlags[value]
	default:
		if len(a.options) >= maxOptions {
			p.fail("more than %d string attributes", maxOptions)
		}
		if a.options = maps.Clone(a.options); a.options == nil {
			a.options = map[string]string{}
		}
		a.options[key] = value
	}
}

// memoryEffects reads the list of a memory attribute.
func (p *parser) memoryEffects() ir.FuncAttrs {
	flags := ir.NoRead | ir.NoWrite | ir.ArgMemOnly
	p.expect('(')
	for n := 0; p.more(n, ')'); n++ {
		arguments := p.text == "argmem:"
		p.accept(tokLabel)
		switch p.text {
		case "none":
		case "read":
			flags &^= ir.NoRead
		case "write":
			flags &^= ir.NoWrite
		case "readwrite":
			flags &^= ir.NoRead | ir.NoWrite
		default:
			p.expected("none, read, write or readwrite")
		}
		if p.text != "none" && !arguments {
			flags &^= ir.ArgMemOnly
		}
		p.next()
	}
	if flags&ir.NoRead != 0 && flags&ir.NoWrite != 0 {
		flags &^= ir.ArgMemOnly
	}
	return flags
}

// alignValue reads an alignment in bytes.
func (p *parser) alignValue() uint64 {
	pos, n := p.pos(), p.unsigned()
	if !ir.IsPow2(n) {
		ir.Refuse(pos, "an alignment must be a power of two")
	}
	return n
}

// alignArgument reads the alignment after a keyword: 8, =8 or (8).
func (p *parser) alignArgument() uint64 {
	p.accept('=')
	open := p.accept('(')
	align := p.alignValue()
	if open {
		p.expect(')')
	}
	return align
}

// slotAttrs reads the attributes of a parameter, an argument or a result.
func (p *parser) slotAttrs(s *ir.Slot) {
	for p.kind == tokWord || p.kind == tokString {
		if p.kind == tokString {
			p.stringAttr(&funcAttrs{})
			continue
		}
		switch request.StandingOf(ir.ParameterAttribute, p.text) {
		case request.Unlisted:
			return
		case request.Depends:
			p.noteWord(ir.ParameterAttribute)
		}
		p.slotKeyword(s)
	}
}

func (p *parser) slotKeyword(s *ir.Slot) {
	word := p.text
	s.Attrs |= slotAttrNamed(word)
	p.next()
	switch word {
	case "align":
		s.Align = uint32(min(p.alignArgument(), MaxAlign))
	case "alignstack":
		s.StackAlign = uint32(min(p.alignArgument(), MaxAlign))
	case "dereferenceable":
		s.Deref = p.parenthesized()
	case "captures":
		if strings.HasPrefix(p.src[p.start:], "(none)") {
			s.Attrs |= ir.NoCapture
		}
		p.skipArguments()
	case "byval", "byref", "sret", "elementtype":
		p.expect('(')
		pos := p.pos()
		s.Pointee = p.sizedType()
		p.checkObjectSize(pos, p.m.Size(s.Pointee))
		p.expect(')')
	default:
		p.skipArguments()
	}
}

func slotAttrNamed(word string) ir.Attrs {
	switch word {
	case "zeroext":
		return ir.ZeroExt
	case "signext":
		return ir.SignExt
	case "inreg":
		return ir.InReg
	case "byval":
		return ir.ByVal
	case "byref":
		return ir.ByRef
	case "sret":
		return ir.StructRet
	case "elementtype":
		return ir.ElementType
	case "nest":
		return ir.Nest
	case "noalias":
		return ir.NoAlias
	case "nocapture":
		return ir.NoCapture
	case "nonnull":
		return ir.NonNull
	case "readonly", "readnone":
		return ir.ReadOnly
	}
	return 0
}

// conventions has those that differ from C's in weft.
var conventions = map[string]ir.Conv{
	"ptx_kernel": ir.ConvKernel, "amdgpu_kernel": ir.ConvKernel, "spir_kernel": ir.ConvKernel,
	"aarch64_vector_pcs": ir.ConvVector, "aarch64_sve_vector_pcs": ir.ConvSVE, "arm_aapcscc": ir.ConvSoft,
}

// convention reads an optional calling convention.
func (p *parser) convention() ir.Conv {
	if p.kind != tokWord || !isConvention(p.text) {
		return ir.ConvC
	}
	stated := ir.Request{Kind: ir.CallingConvention, Name: p.text, Pos: p.pos()}
	p.next()
	if stated.Name == "cc" {
		stated.Name += " " + strconv.FormatUint(p.unsigned(), 10)
	}
	p.note(stated)
	return conventions[stated.Name]
}

// isConvention knows a convention by its form, so that one of a later LLVM is refused as what it is.
func isConvention(word string) bool {
	prefix, _, _ := strings.Cut(word, "_")
	switch prefix {
	case "aarch64", "amdgpu", "ptx", "spir":
		return true
	}
	return strings.HasPrefix(word, "cc") || strings.HasSuffix(word, "cc")
}
