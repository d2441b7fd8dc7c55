package asm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// template puts the operands of an allocated statement into its text.
type template struct {
	*mach.Statement
	f       *mach.Func
	machine Machine
	in      *mach.Inst

	out     []byte
	anchors []anchor
	// variant is the number of the one at hand within $( att $| intel $), or outside.
	variant int
}

// anchor says that the output from one offset on comes from the template at another.
type anchor struct{ out, source int }

const outside = -1

func (t *template) posInTemplate(offset int) ir.Pos {
	return cmp.Or(t.Source.Template.PosAt(&t.f.IR.Module.Source, offset), t.in.Pos)
}

// posAt returns the place that a byte of the output comes from.
func (t *template) posAt(offset int) ir.Pos {
	after, _ := slices.BinarySearchFunc(t.anchors, offset+1, func(a anchor, at int) int { return a.out - at })
	from := t.anchors[max(0, after-1)]
	if strings.HasPrefix(t.Source.Template.Text[from.source:], "$") {
		return t.posInTemplate(from.source)
	}
	return t.posInTemplate(from.source + offset - from.out)
}

func (t *template) expand() string {
	text := t.Source.Template.Text
	t.variant, t.anchors = outside, []anchor{{}}
	for at := 0; at < len(text); {
		t.anchors = append(t.anchors, anchor{len(t.out), at})
		start := len(t.out)
		if n := strings.IndexByte(text[at:], '$'); n == 0 {
			at += t.escape(text[at:], at)
		} else {
			if n < 0 {
				n = len(text) - at
			}
			t.out, at = append(t.out, text[at:at+n]...), at+n
		}
		isOwn := t.variant == 0 && !t.Source.Intel || t.variant == 1 && t.Source.Intel
		if t.variant != outside && !isOwn {
			t.out = t.out[:start]
		}
	}
	return string(t.out)
}

// escape expands the start of some text, which is a dollar sign, and returns its length.
func (t *template) escape(text string, at int) int {
	switch text[1:min(2, len(text))] {
	case "$":
		t.out = append(t.out, '$')
	case "(":
		t.variant = 0
	case "|":
		if t.variant == outside {
			t.out = append(t.out, '|')
		} else {
			t.variant++
		}
	case ")":
		t.variant = outside
	case "{":
		inside, _, closed := strings.Cut(text[2:], "}")
		if !closed {
			ir.Refuse(t.posInTemplate(at), "this operand of inline assembly lacks its }")
		}
		number, modifier, _ := strings.Cut(inside, ":")
		t.substitute(number, modifier, at)
		return len(inside) + len("${}")
	default:
		n := len(text) - len(strings.TrimLeft(text[1:], digits))
		t.substitute(text[1:n], "", at)
		return n
	}
	return 2
}

// statementsPerFunction keeps the numbers of ${:uid} in different functions apart.
const statementsPerFunction = 1 << 24

func (t *template) substitute(number, modifier string, at int) {
	switch {
	case number == "" && modifier == "uid":
		id := t.in.Imm
		if g := t.f.IR.Global; g != nil {
			id += int64(g.ID+1) * statementsPerFunction
		}
		t.out = strconv.AppendInt(t.out, id, 10)
	case number == "" && modifier == "comment":
		t.out = append(t.out, t.machine.Syntax().Comment...)
	case number == "" && modifier == "private":
		t.out = append(t.out, ".L"...)
	default:
		i, err := strconv.ParseUint(number, 10, 16)
		if err != nil || int(i) >= len(t.Arguments) {
			ir.Refuse(t.posInTemplate(at), "this inline assembly has no operand $%.20s", number)
		}
		if ok := t.appendOperand(t.operand(int(i)), modifier); !ok {
			ir.Refuse(t.posInTemplate(at), "operand %d of this inline assembly cannot take the modifier %.20q",
				i, modifier)
		}
	}
}

// appendOperand knows the modifiers that all machines share: c for a bare constant, and n for its negative.
func (t *template) appendOperand(o *Operand, modifier string) (ok bool) {
	switch {
	case o.Place == ir.InFlags:
		return false
	case o.Place == ir.InText && modifier == "c":
		t.out = append(t.out, o.Text...)
	case o.Place == ir.InText && modifier == "n" && !o.IsSymbol:
		t.out = strconv.AppendInt(t.out, -o.Number, 10)
	default:
		t.out, ok = t.machine.AppendOperand(t.out, o, modifier)
		return ok
	}
	return true
}

func (t *template) operand(i int) *Operand {
	source, argument := &t.Source.Operands[i], &t.Arguments[i]
	o := &Operand{Place: source.Place, Code: source.Code, Type: source.Type, Number: argument.Number}
	o.Intel, o.Names = t.Source.Intel, t
	switch source.Place {
	case ir.InRegister:
		o.Reg = t.in.Operands[argument.First].Reg
	case ir.InMemory:
		o.Address = argument.Address
		for j := range o.Address.Operands {
			if part := &o.Address.Operands[j]; part.VReg != 0 {
				part.Reg = t.in.Operands[argument.First+j].Reg
			}
		}
	case ir.InText:
		o.Text, o.IsSymbol = strconv.FormatInt(o.Number, 10), argument.Ref.Kind != mach.NoRef
		if o.IsSymbol && o.Number == 0 {
			o.Text = string(t.AppendRef(nil, argument.Ref))
		} else if o.IsSymbol {
			o.Text = string(t.AppendRef(nil, argument.Ref)) + "+" + o.Text
		}
	}
	return o
}

// AppendRef spells a global as a string, so that no name can read as a register or as more assembly.
func (t *template) AppendRef(out []byte, r mach.Ref) []byte {
	out = append(out, '"')
	for _, c := range []byte(t.f.SymbolName(r)) {
		if c < ' ' || c == '"' || c == '\\' {
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}
