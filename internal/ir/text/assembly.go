package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// MaxAsmOperands bounds the operands, the alternatives and the clobbers of one statement of inline assembly.
const MaxAsmOperands = 100

func (p *parser) assemblyText() ir.AssemblyText {
	pos := p.pos()
	return ir.AssemblyText{Text: p.quoted(), Pos: pos}
}

func (p *parser) moduleAsm() {
	p.next()
	p.expectWord("asm")
	line := p.assemblyText()
	// libstdc++ names its initializer so in every file that includes <iostream>; the reference only picks a version.
	if code := strings.TrimSpace(line.Text); code != "" && code != ".globl _ZSt21ios_base_library_initv" {
		p.m.Assembly = append(p.m.Assembly, line)
	}
}

// inlineAsm reads what follows the type in a call of inline assembly.
func (p *parser) inlineAsm(op ir.Op) ir.Value {
	p.next()
	a := &ir.Assembly{SideEffect: p.acceptWord("sideeffect"), AlignsStack: p.acceptWord("alignstack")}
	a.Intel = p.acceptWord("inteldialect")
	if p.text == "unwind" || op == ir.Invoke {
		ir.Refuse(p.instPos, "inline assembly that may throw an exception is not supported")
	}
	a.Template = p.assemblyText()
	p.expect(',')
	p.constraints(a)
	p.arguments(ir.None, false, false)
	p.checkOperands(a)
	if ties, ok := p.onlyHides(a); ok {
		return p.hide(a, ties)
	}
	sig := *p.sharedSignature()
	sig.Assembly = a
	in := ir.Inst{Op: ir.Asm, Flags: asmEffects(a, sig.Attrs), Type: sig.Result(), Aux: p.f.AddSignature(&sig)}
	return p.emit(in, p.args[1:]...)
}

// asmEffects trusts a call's attributes only as far as the constraints agree with them.
func asmEffects(a *ir.Assembly, attrs ir.FuncAttrs) ir.Flags {
	writes := slices.ContainsFunc(a.Operands, func(o ir.AsmOperand) bool { return o.Indirect && o.Output })
	switch {
	case a.SideEffect || writes || slices.Contains(a.Clobbers, "memory"):
		return 0
	case attrs&ir.NoWrite == 0 || attrs&(ir.StrictFP|ir.Convergent) != 0:
		return 0
	case attrs&ir.NoRead == 0 || slices.ContainsFunc(a.Operands, isIndirect):
		return ir.KnownEffects | ir.ReadsMemory
	}
	return ir.KnownEffects
}

func isIndirect(o ir.AsmOperand) bool { return o.Indirect }

func isResult(o ir.AsmOperand) bool { return o.Output && !o.Indirect }

// constraints reads a string such as "=&r,=*m,0,ri|m,~{memory}".
func (p *parser) constraints(a *ir.Assembly) {
	pos := p.pos()
	a.Constraints = p.quoted()
	if a.Constraints == "" {
		return
	}
	for item := range strings.SplitSeq(a.Constraints, ",") {
		if name, isClobber := strings.CutPrefix(item, "~"); isClobber {
			a.Clobbers = append(a.Clobbers, strings.Trim(name, "{}"))
		} else if operand, ok := parseOperand(item); ok {
			a.Operands = append(a.Operands, operand)
		} else {
			ir.Refuse(pos, "the constraint %s is malformed", excerpt(item))
		}
		if len(a.Operands) > MaxAsmOperands || len(a.Clobbers) > MaxAsmOperands {
			ir.Refuse(pos, "inline assembly has more than %d operands or clobbers", MaxAsmOperands)
		}
	}
}

func parseOperand(text string) (o ir.AsmOperand, ok bool) {
	text, o.Output = strings.CutPrefix(text, "=")
	rest := strings.TrimLeft(text, "*&%") // % only permits two operands to trade places
	marks := text[:len(text)-len(rest)]
	o.Indirect, o.Early = strings.Contains(marks, "*"), strings.Contains(rest, "&") || strings.Contains(marks, "&")
	for alternative := range strings.SplitSeq(rest, "|") {
		var codes []string
		for alternative != "" {
			n := codeLength(alternative)
			if n <= 0 || n > len(alternative) {
				return o, false
			}
			codes, alternative = append(codes, strings.TrimLeft(alternative[:n], "^")), alternative[n:]
			if last := &codes[len(codes)-1]; len(*last) > 2 && (*last)[0] == '@' {
				*last = (*last)[2:]
			}
		}
		o.Alternatives = append(o.Alternatives, codes)
	}
	return o, rest != "" && len(o.Alternatives) <= MaxAsmOperands
}

// codeLength measures the first code of an alternative: r, 12, {ax}, ^Yz or @3Upa.
func codeLength(text string) int {
	switch {
	case text[0] == '{':
		return strings.IndexByte(text, '}') + 1
	case text[0] == '^':
		return 3
	case text[0] == '@' && len(text) > 1 && isDigit(text[1]):
		return 2 + int(text[1]-'0')
	case isDigit(text[0]):
		return len(text) - len(strings.TrimLeft(text, "0123456789"))
	}
	return 1
}

// resultTypes returns the type of each of the n direct outputs of the call at hand.
func (p *parser) resultTypes(n int) []ir.Type {
	t := p.sig.Result()
	switch {
	case n == 0 && t == ir.Void:
		return nil
	case n == 1 && t != ir.Void && !t.IsAggregate():
		return []ir.Type{t}
	case n < 2 || !t.IsAggregate() || p.m.Aggregate(t).IsArray || len(p.m.Aggregate(t).Fields) != n:
		ir.Refuse(p.instPos, "the constraints do not match the result")
	}
	return p.m.Aggregate(t).Fields
}

// checkOperands makes sure that the constraints suit the call's arguments and result.
func (p *parser) checkOperands(a *ir.Assembly) {
	results, params := 0, p.sig.Params
	for _, o := range a.Operands {
		if isResult(o) {
			results++
			continue
		}
		if len(params) == 0 || o.Indirect && (!params[0].Type.IsPtr() || params[0].Type.IsVector()) {
			ir.Refuse(p.instPos, "the constraints do not match the arguments")
		}
		params = params[1:]
	}
	if len(params) > 0 {
		ir.Refuse(p.instPos, "the constraints do not match the arguments")
	}
	p.resultTypes(results)
}

// idleClobbers name nothing that weft keeps a value in.
var idleClobbers = []string{"memory", "cc", "dirflag", "fpsr", "flags"}

// onlyHides reports whether a statement has no text and asks for no register, so that it only hides values and memory
// from the optimizer. It returns for each result the input that is tied to it.
func (p *parser) onlyHides(a *ir.Assembly) (ties []ir.Value, ok bool) {
	takesRegister := func(name string) bool { return !slices.Contains(idleClobbers, name) }
	if strings.TrimSpace(a.Template.Text) != "" || slices.ContainsFunc(a.Clobbers, takesRegister) {
		return nil, false
	}
	inputs, resultOf := p.args[1:], map[int]int{}
	for i, o := range a.Operands {
		first := strings.Join(o.Alternatives[0], "")
		if strings.Contains(first, "{") {
			return nil, false
		}
		if isResult(o) {
			resultOf[i], ties = len(ties), append(ties, ir.None)
			continue
		}
		if output, err := strconv.Atoi(first); err == nil {
			result, found := resultOf[output]
			if !found {
				return nil, false
			}
			ties[result] = inputs[0]
		}
		inputs = inputs[1:]
	}
	return ties, !slices.Contains(ties, ir.None)
}

// hide emits the operations that an empty statement comes to, on any target.
func (p *parser) hide(a *ir.Assembly, ties []ir.Value) ir.Value {
	inputs := p.args[1:]
	if len(ties) == 0 {
		return p.make(ir.Barrier, ir.Void, inputs...)
	}
	if a.SideEffect || slices.Contains(a.Clobbers, "memory") || slices.ContainsFunc(a.Operands, isIndirect) {
		p.make(ir.Barrier, ir.Void, inputs...)
	}
	for i, t := range p.resultTypes(len(ties)) {
		if t.IsInt() && p.f.Type(ties[i]).IsInt() {
			ties[i] = p.resize(ir.ZExt, t.ElemBits(), ties[i])
		}
		ties[i] = p.make(ir.Opaque, t, ties[i])
	}
	if len(ties) == 1 {
		return ties[0]
	}
	return p.join(p.sig.Result(), ties...)
}

// assembly spells an Asm.
func (b *bodyPrinter) assembly(v ir.Value, args []operand) spelled {
	sig, t := b.f.Signature(v), b.f.Type(v)
	a, values := sig.Assembly, make([]string, len(args))
	for i, arg := range args {
		values[i] = arg.text
	}
	call := quote(a.Constraints) + "(" + b.slots(sig.Params, values, false) + ")"
	return spelled{t, words("call", b.typeName(t), "asm", when(a.SideEffect, "sideeffect"),
		when(a.AlignsStack, "alignstack"), when(a.Intel, "inteldialect"), quote(a.Template.Text)+",", call,
		funcAttrText(sig.Attrs))}
}
