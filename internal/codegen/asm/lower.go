package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// operand is one of a statement that is being lowered.
type operand struct {
	ir.AsmOperand
	arg   ir.Value // None for a direct output
	value ir.Type  // of what it stands for; Void for an indirect one of no stated type
	text  ir.Value // the constant or the symbol that is InText
}

type lowering struct {
	*ir.Builder
	machine  Machine
	source   *ir.Assembly
	operands []operand
}

// Lower builds an Asm in which each operand has its place, in the place of v, and returns v's value. It runs before
// legalization. With r and m for a register and memory:
//
//	                                     slot = alloca;  store slot, y
//	asm "=*r,r,m"(p, float x, y)   =>    t = asm "=r,r,*m"(bitcast x, slot)
//	                                     store p, result(t, 0)
//
// A target that is no Machine passes nil, and takes only statements without text.
func Lower(b *ir.Builder, machine Machine, v ir.Value) ir.Value {
	l := lowering{Builder: b, machine: machine, source: b.Assembly(v)}
	l.collect(v)
	if machine == nil {
		return l.lowerEmpty(v)
	}
	l.choose()
	lowered := *l.source
	lowered.Operands = nil
	var args []ir.Value
	for i := range l.operands {
		o := &l.operands[i]
		lowered.Operands = append(lowered.Operands, o.AsmOperand)
		if !o.Output || o.Place == ir.InMemory {
			args = append(args, l.argument(o))
		}
	}
	in := *b.At(v)
	in.Type, in.Aux = ir.Tuple, b.AddSignature(&ir.Signature{Assembly: &lowered})
	return l.deliver(b.Type(v), b.Emit(in, args...))
}

func erased(t ir.Type) ir.Type {
	if t.IsPtr() {
		return t.AsInt()
	}
	return t
}

// collect pairs each operand with its argument and its type.
func (l *lowering) collect(v ir.Value) {
	args, params, results := l.Args(v), l.Signature(v).Params, []ir.Type{l.Type(v)}
	if l.Type(v).IsAggregate() {
		results = l.Module.Aggregate(l.Type(v)).Fields
	}
	for _, source := range l.source.Operands {
		o := operand{AsmOperand: source}
		if o.Output && !o.Indirect {
			o.value, results = erased(results[0]), results[1:]
		} else {
			o.arg, o.value = args[0], l.Type(args[0])
			if o.Indirect {
				o.value = erased(params[0].Pointee)
			}
			args, params = args[1:], params[1:]
		}
		l.operands = append(l.operands, o)
	}
}

// choose places the operands by the first alternative that suits them all.
func (l *lowering) choose() {
	alternatives := 1
	for _, o := range l.operands {
		alternatives = max(alternatives, len(o.Alternatives))
	}
	unfit := 0
	for alternative := range alternatives {
		unfit = l.try(alternative)
		if unfit < 0 {
			return
		}
	}
	o := &l.operands[unfit]
	ir.Refuse(l.Pos, "operand %d of this inline assembly, of type %s, cannot meet the constraint %q on this target",
		unfit, l.Module.String(o.value), strings.Join(o.codes(alternatives), ""))
}

func (o *operand) codes(alternative int) []string {
	return o.Alternatives[min(alternative, len(o.Alternatives)-1)]
}

// tie returns the number of the output that an alternative ties an input to, or -1.
func (o *operand) tie(alternative int) int {
	for _, code := range o.codes(alternative) {
		if n, err := strconv.Atoi(code); err == nil && !o.Output {
			return n
		}
	}
	return -1
}

// try places the operands by one alternative. It returns the number of the first that it does not suit, or -1.
func (l *lowering) try(alternative int) int {
	for i := range l.operands {
		o := &l.operands[i]
		o.Place, o.TiedTo = ir.Unplaced, 0
		isTied := slices.ContainsFunc(l.operands, func(input operand) bool { return input.tie(alternative) == i })
		switch output := o.tie(alternative); {
		case output < 0:
			l.place(o, o.codes(alternative), isTied)
		case output < i && l.operands[output].Output && !o.Indirect:
			l.placeTied(o, output)
		}
		if o.Place == ir.Unplaced {
			return i
		}
	}
	return -1
}

func (l *lowering) constraint(code string, t ir.Type) Constraint {
	if t.IsAggregate() {
		t = ir.Void
	}
	return l.machine.Constraint(code, t)
}

// place takes the place that costs least. Memory is free only for a value that is there already.
func (l *lowering) place(o *operand, codes []string, isTied bool) {
	preferred := []ir.AsmPlace{ir.InText, ir.InRegister, ir.InMemory}
	switch {
	case o.Indirect && isTied:
		preferred = []ir.AsmPlace{ir.InRegister, ir.InMemory}
	case o.Indirect:
		preferred = []ir.AsmPlace{ir.InMemory, ir.InFlags, ir.InRegister}
	case o.Output:
		preferred = []ir.AsmPlace{ir.InFlags, ir.InRegister}
	}
	for _, place := range preferred {
		for _, code := range codes {
			c := l.constraint(code, o.value)
			if l.offers(o, &c, place, codes) {
				o.Place, o.Code, o.Type = place, code, c.Type
				return
			}
		}
	}
}

func (l *lowering) offers(o *operand, c *Constraint, place ir.AsmPlace, codes []string) bool {
	switch place {
	case ir.InRegister:
		return c.Type != ir.Void && !c.InFlags
	case ir.InMemory:
		return c.Memory
	case ir.InFlags:
		return c.InFlags && o.Output
	}
	return l.asNumber(o, c) || c.Symbol && l.asSymbol(o, codes)
}

// asNumber reports whether an input is a constant that a constraint takes, as a signed number or else as unsigned.
func (l *lowering) asNumber(o *operand, c *Constraint) bool {
	if l.Op(o.arg) != ir.Const || !o.value.IsInt() || o.value.IsVector() || c.Number == nil {
		return false
	}
	bits := l.At(o.arg).Aux
	for _, n := range [...]int64{ir.SignExtend(bits, max(8, o.value.Bits())), int64(bits)} {
		if c.Number(n) {
			o.text, o.Offset = l.Int(ir.I64, n), 0
			return true
		}
	}
	return false
}

// asSymbol reports whether an input is a symbol's address that must stand in the text. Code is position independent,
// so a register is better where another code offers one.
func (l *lowering) asSymbol(o *operand, codes []string) bool {
	for _, code := range codes {
		if c := l.constraint(code, o.value); c.Type != ir.Void && !c.Symbol {
			return false
		}
	}
	o.text, o.Offset = o.arg, 0
	for l.Op(o.text) == ir.PtrAdd {
		n, constant := l.Sint(l.Resolve(l.Arg(o.text, 1)))
		if !constant {
			return false
		}
		o.text, o.Offset = l.Resolve(l.Arg(o.text, 0)), o.Offset+n*int64(l.At(o.text).Aux)
	}
	return l.Op(o.text) == ir.Symbol
}

func (l *lowering) placeTied(o *operand, output int) {
	switch to := &l.operands[output]; to.Place {
	case ir.InMemory:
		o.Place, o.Code, o.TiedTo = ir.InMemory, to.Code, output+1
	case ir.InRegister:
		t := l.constraint(to.Code, o.value).Type
		if t != ir.Void && isGeneral(t) == isGeneral(to.Type) {
			o.Place, o.Code, o.Type, o.TiedTo = ir.InRegister, to.Code, t, output+1
		}
	}
}

func isGeneral(t ir.Type) bool { return t.IsInt() && !t.IsVector() }

// argument returns what the lowered statement takes for an operand, after the code that puts it there.
func (l *lowering) argument(o *operand) ir.Value {
	switch {
	case o.Place == ir.InText:
		return o.text
	case o.Place == ir.InRegister && o.Indirect:
		return l.Bitcast(o.Type, l.Load(o.value, o.arg, 1))
	case o.Place == ir.InRegister:
		return l.Bitcast(o.Type, o.arg)
	case o.Indirect:
		return o.arg
	case o.TiedTo != 0:
		l.Store(l.operands[o.TiedTo-1].arg, o.arg, 1)
		return l.operands[o.TiedTo-1].arg
	}
	align := int(l.Module.Align(o.value))
	slot := l.Alloca(ir.Int(l.machine.Info().PointerBits), l.Module.Size(o.value), align)
	l.Store(slot, o.arg, align)
	return slot
}

// deliver stores the indirect outputs that are in registers, and returns the direct ones as a value of type t.
func (l *lowering) deliver(t ir.Type, statement ir.Value) ir.Value {
	var outputs []*operand
	var values, results []ir.Value
	for i := range l.operands {
		if o := &l.operands[i]; o.Output && o.Place != ir.InMemory {
			outputs, values = append(outputs, o), append(values, l.Result(o.Type, statement, len(values)))
		}
	}
	for i, o := range outputs {
		x := values[i]
		if o.Place == ir.InFlags {
			x = l.Resize(ir.ZExt, o.value, x)
		}
		x = l.Bitcast(o.value, x)
		if o.Indirect {
			l.Store(o.arg, x, 1)
		} else {
			results = append(results, x)
		}
	}
	return l.join(t, results)
}

func (l *lowering) join(t ir.Type, results []ir.Value) ir.Value {
	switch len(results) {
	case 0:
		return l.Make(ir.Nop, ir.Void)
	case 1:
		return results[0]
	}
	whole := l.Undef(t)
	for i, x := range results {
		whole = l.Emit(ir.Inst{Op: ir.InsertValue, Type: t, Aux: uint64(i)}, whole, x)
	}
	return whole
}

// lowerEmpty lowers a statement without text whose results are inputs that are tied to them.
func (l *lowering) lowerEmpty(v ir.Value) ir.Value {
	if text := strings.TrimSpace(l.source.Template.Text); text != "" {
		ir.Refuse(l.Pos, "inline assembly is not supported on this target: %.60q", text)
	}
	l.Make(ir.Barrier, ir.Void, l.Args(v)...)
	var results []ir.Value
	for i, o := range l.operands {
		if !o.Output {
			continue
		}
		tied := slices.IndexFunc(l.operands, func(input operand) bool { return input.tie(0) == i })
		switch {
		case o.Indirect && tied < 0:
		case o.Indirect || tied < 0 || l.operands[tied].value != o.value:
			ir.Refuse(l.Pos, "on this target, each output of inline assembly must be a result that is tied to an input")
		default:
			results = append(results, l.Apply(ir.Opaque, l.operands[tied].arg))
		}
	}
	return l.join(l.Type(v), results)
}
