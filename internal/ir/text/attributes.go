package text

import (
	"maps"

	"github.com/weft/weft/internal/ir"
)

// funcAttrs are the attributes of a function, a call or a group.
type funcAttrs struct {
	flags                  ir.FuncAttrs
	builtin                bool // overrides the callee's nobuiltin
	align                  uint64
	cpu, tuneCPU, features string
	options                map[string]string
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
		group = &funcAttrs{}
		p.groups[id] = group
	}
	for !p.accept('}') {
		switch {
		case p.text == "align":
			p.next()
			p.accept('=')
			group.align = p.alignValue()
		case p.funcAttr(group):
		case p.kind == tokWord: // of a later LLVM, or of no concern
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
				a.merge(group)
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
	a.align = max(a.align, group.align)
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
	if p.kind != tokWord {
		return false
	}
	switch p.text {
	case "memory":
		p.next()
		a.flags |= p.memoryEffects()
		return true
	case "builtin":
		a.builtin = true
	case "naked":
		p.fail("naked functions are not supported")
	case "alignstack":
		if p.next(); p.accept('=') {
			p.unsigned()
		}
		p.skipArguments()
		return true
	default:
		flags, ok := funcAttrNamed(p.text)
		if !ok {
			return false
		}
		a.flags |= flags
	}
	p.next()
	p.skipArguments()
	return true
}

func funcAttrNamed(word string) (flags ir.FuncAttrs, ok bool) {
	switch word {
	case "nounwind":
		return ir.NoUnwind, true
	case "noreturn":
		return ir.NoReturn, true
	case "willreturn":
		return ir.WillReturn, true
	case "returns_twice":
		return ir.ReturnsTwice, true
	case "readnone":
		return ir.NoRead | ir.NoWrite, true
	case "readonly":
		return ir.NoWrite, true
	case "writeonly":
		return ir.NoRead, true
	case "argmemonly":
		return ir.ArgMemOnly, true
	case "noinline":
		return ir.NoInline, true
	case "alwaysinline":
		return ir.AlwaysInline, true
	case "inlinehint":
		return ir.InlineHint, true
	case "optnone":
		return ir.OptNone, true
	case "optsize", "minsize":
		return ir.OptSize, true
	case "cold":
		return ir.Cold, true
	case "convergent":
		return ir.Convergent, true
	case "nobuiltin":
		return ir.NoBuiltin, true
	case "noredzone":
		return ir.NoRedZone, true
	case "mustprogress":
		return ir.MustProgress, true
	case "strictfp":
		return ir.StrictFP, true
	case "allockind", "allocsize", "coro_elide_safe", "coro_only_destroy_when_complete", "denormal_fpenv",
		"disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot", "hybrid_patchable", "inaccessiblememonly",
		"inaccessiblemem_or_argmemonly", "jumptable", "nocallback", "nocf_check", "nocreateundeforpoison",
		"nodivergencesource", "noduplicate", "nofree", "noimplicitfloat", "nomerge", "nonlazybind", "nooutline",
		"noprofile", "norecurse", "nosanitize_bounds", "nosanitize_coverage", "nosync", "null_pointer_is_valid",
		"optdebug", "optforfuzzing", "presplitcoroutine", "safestack", "sanitize_address", "sanitize_alloc_token",
		"sanitize_hwaddress", "sanitize_memory", "sanitize_memtag", "sanitize_numerical_stability", "sanitize_realtime",
		"sanitize_realtime_blocking", "sanitize_thread", "sanitize_type", "shadowcallstack", "skipprofile",
		"speculatable", "speculative_load_hardening", "ssp", "sspreq", "sspstrong", "uwtable", "vscale_range":
		return 0, true
	}
	return 0, false
}

// maxOptions bounds the work of copying a shared map of string attributes.
const maxOptions = 256

func (p *parser) stringAttr(a *funcAttrs) {
	key, value := p.quoted(), ""
	if p.accept('=') {
		value = p.quoted()
	}
	switch key {
	case "target-cpu":
		a.cpu = value
	case "tune-cpu":
		a.tuneCPU = value
	case "target-features":
		a.features = value
	case "frame-pointer":
		if value != "none" {
			a.flags |= ir.KeepFramePointer
		}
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

// slotAttrs reads the attributes of a parameter, an argument or a result.
func (p *parser) slotAttrs(s *ir.Slot) {
	for p.kind == tokWord || p.kind == tokString {
		switch p.text {
		case "noundef", "immarg", "returned", "writeonly", "writable", "nofree", "allocalign", "allocptr", "noext",
			"dead_on_unwind", "dead_on_return", "range", "nofpclass", "initializes", "elementtype",
			"dereferenceable_or_null", "alignstack":
			p.next()
			p.skipArguments()
		case "align":
			p.next()
			open := p.accept('(')
			if s.Align = uint32(min(p.alignValue(), MaxAlign)); open {
				p.expect(')')
			}
		case "dereferenceable":
			p.next()
			s.Deref = p.parenthesized()
		case "captures":
			p.next()
			if start := p.start; p.kind == '(' && p.src[start:max(start, p.groupEnd(start))] == "(none)" {
				s.Attrs |= ir.NoCapture
			}
			p.skipArguments()
		case "byval", "byref", "sret":
			s.Attrs |= slotAttrNamed(p.text)
			p.next()
			p.expect('(')
			pos := p.pos()
			s.Pointee = p.sizedType()
			p.checkObjectSize(pos, p.m.Size(s.Pointee))
			p.expect(')')
		case "inalloca", "preallocated", "swiftself", "swifterror", "swiftasync":
			p.fail("the attribute %q is not supported", p.text)
		default:
			if p.kind == tokString {
				p.stringAttr(&funcAttrs{})
				continue
			}
			attr := slotAttrNamed(p.text)
			if attr == 0 {
				return
			}
			s.Attrs |= attr
			p.next()
		}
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

// convention reads an optional calling convention.
func (p *parser) convention() ir.Conv {
	conv := ir.ConvC
	switch word := p.text; word {
	case "ccc", "fastcc", "coldcc", "x86_64_sysvcc", "arm_aapcs_vfpcc", "ptx_device", "aarch64_sve_vector_pcs":
	case "ptx_kernel", "amdgpu_kernel", "spir_kernel":
		conv = ir.ConvKernel
	case "aarch64_vector_pcs":
		conv = ir.ConvVector
	case "arm_aapcscc":
		conv = ir.ConvSoft
	default:
		if p.kind == tokWord && isConvention(word) {
			p.fail("the calling convention %s is not supported", excerpt(word))
		}
		return conv
	}
	p.next()
	return conv
}

func isConvention(word string) bool {
	n := len(word)
	return n >= 2 && (word[n-2:] == "cc" || word[:2] == "cc") || n > 7 && word[:7] == "amdgpu_" || word == "spir_func"
}
