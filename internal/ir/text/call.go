package text

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// calls is the state of the call or function head being read, and the tables that calls share.
type calls struct {
	sig        ir.Signature
	args       []ir.Value // the callee, then the arguments; None for metadata
	strings    []string   // the metadata strings among the arguments
	fixed      []ir.Type
	signatures map[uint64]*ir.Signature
	intrinsics map[string]*intrinsic
}

func (p *parser) startSignature() *ir.Signature {
	p.sig = ir.Signature{Params: p.sig.Params[:0], Results: p.sig.Results[:0]}
	return &p.sig
}

func (p *parser) setResult(pos ir.Pos, result ir.Slot) {
	if result.Type != ir.Void {
		p.checkValueType(pos, result.Type)
		p.sig.Results = append(p.sig.Results, result)
	}
}

func sameSignature(a, b *ir.Signature) bool {
	return a.Conv == b.Conv && a.Attrs == b.Attrs && a.Variadic == b.Variadic && a.Fixed == b.Fixed &&
		slices.Equal(a.Params, b.Params) && slices.Equal(a.Results, b.Results)
}

// sharedSignature returns a lasting copy of p.sig, which equal signatures share.
func (p *parser) sharedSignature() *ir.Signature {
	hash := uint64(p.sig.Attrs) | uint64(p.sig.Fixed)<<32 | uint64(p.sig.Conv)<<56 | uint64(len(p.sig.Results))<<60
	for _, slots := range [...][]ir.Slot{p.sig.Results, p.sig.Params} {
		for i := range slots {
			s := &slots[i]
			hash = (hash ^ hash>>29 ^ uint64(s.Type) ^ uint64(s.Attrs)<<32) * 0x9e3779b97f4a7c15
			hash += s.Deref<<8 + uint64(s.Align) + uint64(s.Pointee)<<32
		}
	}
	if known := p.signatures[hash]; known != nil && sameSignature(known, &p.sig) {
		return known
	}
	sig := p.sig
	slots := slices.Concat(sig.Params, sig.Results)
	sig.Params, sig.Results = slices.Clip(slots[:len(sig.Params)]), slices.Clip(slots[len(sig.Params):])
	p.signatures[hash] = &sig
	return &sig
}

// call reads a call or an invoke.
func (p *parser) call(op ir.Op, flags ir.Flags) ir.Value {
	flags |= p.flags(ir.Call)
	sig := p.startSignature()
	sig.Conv = p.convention()
	stated := p.callType()
	if p.text == "asm" {
		return p.inlineAsm(op)
	}
	callee, known := ir.None, (*intrinsic)(nil)
	if p.kind == tokGlobal && isIntrinsic(p.name()) {
		known = p.intrinsicNamed(p.name())
		if p.next(); strings.HasPrefix(known.base, "dbg.") && op == ir.Call {
			p.skipDebugOperands(strings.TrimPrefix(known.base, "dbg."), p.instPos)
			p.funcAttrList(&funcAttrs{atCall: true})
			return ir.None
		}
	} else if p.kind == tokGlobal {
		callee = p.symbol(p.globalUse())
	} else {
		callee = p.value(p.m.Ptr(0))
	}
	attrs := p.arguments(callee, stated, known != nil)
	if known != nil {
		if op == ir.Invoke {
			ir.Refuse(p.instPos, "invoking the intrinsic %s is not supported", excerpt(known.name))
		}
		if v := p.expandIntrinsic(known, flags&ir.FastMath); v != ir.None {
			return v
		}
		p.args[0] = p.f.Symbol(p.intrinsicGlobal(known))
	}
	g := p.f.GlobalOf(p.args[0])
	if g != nil && g.Kind == ir.Function {
		p.inherit(g.Sig, attrs.builtin)
	}
	if op == ir.Invoke {
		p.expectWord("to")
		p.successor()
		p.expectWord("unwind")
		p.successor()
	} else if flags |= sig.Attrs.CallFlags(); g != nil && flags&(ir.KnownEffects|ir.ReadsMemory|ir.MustTail) == ir.KnownEffects {
		if v := p.libraryMath(g, flags&ir.FastMath); v != ir.None {
			return v
		}
	}
	return p.emit(ir.Inst{Op: op, Flags: flags, Type: sig.Result(), Aux: p.f.AddSignature(p.sharedSignature())}, p.args...)
}

// callType reads a call's result, and reports whether the parameters' types are stated too.
func (p *parser) callType() (stated bool) {
	var result ir.Slot
	p.slotAttrs(&result)
	p.addrSpace()
	pos := p.pos()
	if result.Type = p.anyType(); result.Type == functionType {
		shape := &p.lastFunction
		result.Type, p.sig.Variadic, p.fixed, stated = shape.result, shape.variadic, append(p.fixed[:0], shape.params...), true
	}
	p.setResult(pos, result)
	return stated
}

// arguments reads a call's arguments, attributes and operand bundles into p.args and p.sig.
func (p *parser) arguments(callee ir.Value, stated, takesMetadata bool) (attrs funcAttrs) {
	p.args, p.strings = append(p.args[:0], callee), p.strings[:0]
	p.expect('(')
	for n := 0; p.more(n, ')'); n++ {
		if p.text == "..." {
			p.fail("passing on a function's variadic arguments is not supported")
		}
		if takesMetadata && p.acceptWord("metadata") {
			p.metadataArgument()
			continue
		}
		pos := p.pos()
		p.sig.Params = append(p.sig.Params, ir.Slot{Type: p.valueType()})
		slot := &p.sig.Params[len(p.sig.Params)-1]
		p.slotAttrs(slot)
		checkSlot(pos, *slot)
		p.args = append(p.args, p.value(slot.Type))
	}
	if p.sig.Fixed = len(p.sig.Params); stated {
		p.sig.Fixed = len(p.fixed)
		if extra := len(p.sig.Params) - len(p.fixed); extra < 0 || extra > 0 && !p.sig.Variadic ||
			!slices.EqualFunc(p.fixed, p.sig.Params[:len(p.fixed)], func(t ir.Type, s ir.Slot) bool { return t == s.Type }) {
			ir.Refuse(p.instPos, "the arguments do not match the function's type")
		}
	}
	attrs.atCall = true
	p.funcAttrList(&attrs)
	p.sig.Attrs = attrs.flags
	if p.kind == '[' {
		p.bundles(takesMetadata)
	}
	return attrs
}

func (p *parser) metadataArgument() {
	if p.kind != tokMeta {
		p.typedValue()
	} else {
		p.strings = append(p.strings, p.name())
		p.skipNode()
	}
	p.args, p.sig.Params = append(p.args, ir.None), append(p.sig.Params, ir.Slot{Type: metadataType})
}

// bundles skips the operand bundles of an intrinsic, which only state assumptions, and refuses all others.
func (p *parser) bundles(ofIntrinsic bool) {
	if !ofIntrinsic {
		p.next()
		p.fail("the operand bundle %s is not supported", excerpt(unquote(p.text)))
	}
	p.skipGroup()
}

// inherit adds the callee's attributes to the call's, if the two agree on the types.
func (p *parser) inherit(callee *ir.Signature, builtin bool) {
	sig := &p.sig
	if sig.Attrs |= callee.Attrs; builtin {
		sig.Attrs &^= ir.NoBuiltin
	}
	if callee.Fixed != sig.Fixed || callee.Result() != sig.Result() {
		return
	}
	merge := func(to, from []ir.Slot) {
		for i := range from {
			if s, declared := &to[i], &from[i]; s.Type == declared.Type {
				s.Attrs |= declared.Attrs
				if s.Pointee == ir.Void {
					s.Pointee = declared.Pointee
				}
				if s.Align == 0 {
					s.Align = declared.Align
				}
				s.StackAlign = max(s.StackAlign, declared.StackAlign)
			}
		}
	}
	merge(sig.Params, callee.Params)
	merge(sig.Results, callee.Results)
}
