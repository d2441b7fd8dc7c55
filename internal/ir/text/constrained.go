package text

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// constrained reads an llvm.experimental.constrained intrinsic. Its metadata can only promise a rounding mode or
// waive exceptions, so it is right to ignore that, and to follow the dynamic mode and raise every exception.
func (c intrinsicCall) constrained(name string) ir.Value {
	in := constrainedOperation(name)
	if !in.HasConstrainedForm() {
		return ir.None
	}
	if in.Op == ir.FCmp {
		c.need(len(c.strings) > 0)
		pred, ok := predNamed(ir.FCmp, c.strings[0])
		c.need(ok)
		in.Sub = uint8(pred)
	}
	var operands []ir.Value
	for i := 0; i < len(c.args) && c.args[i] != ir.None; i++ { // the metadata follows
		operands = append(operands, c.arg(i))
	}
	if in.Op == ir.Math && ir.MathFunc(in.Sub) == ir.PowI && c.t.IsVector() {
		c.need(len(operands) == 2 && !c.argType(1).IsVector())
		operands[1] = c.splat(c.t.WithElem(c.argType(1)), operands[1])
	}
	in.Type = c.t
	return c.emit(ir.Constrain(in), operands...)
}

// constrainedOperation returns the instruction that the last part of a constrained intrinsic's name stands for.
func constrainedOperation(name string) ir.Inst {
	switch name {
	case "fcmps":
		return ir.Inst{Op: ir.FCmp, Flags: ir.Signaling}
	case "rint":
		return ir.Inst{Op: ir.Rint, Flags: ir.Signaling}
	}
	if in := plainIntrinsic(name); in.Op != ir.Invalid {
		return in
	}
	return ir.Inst{Op: opNamed(name)}
}

// constrained spells a Constrained instruction.
func (b *bodyPrinter) constrained(in ir.Inst, args []operand) spelled {
	name, types, metadata := in.Op.String(), []ir.Type{in.Type}, []string{}
	rounds := true
	switch in.Op {
	case ir.FCmp:
		name += when(in.Has(ir.Signaling), "s")
		types, metadata, rounds = []ir.Type{args[0].t}, []string{in.Pred().String()}, false
	case ir.Rint:
		name = when(!in.Has(ir.Signaling), "nearbyint") + when(in.Has(ir.Signaling), "rint")
	case ir.MinNum, ir.MaxNum, ir.Minimum, ir.Maximum, ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven:
		rounds = false
	case ir.FPExt, ir.FPToUI, ir.FPToSI:
		types, rounds = append(types, args[0].t), false
	case ir.FPTrunc, ir.UIToFP, ir.SIToFP:
		types = append(types, args[0].t)
	case ir.Math:
		fn := ir.MathFunc(in.Sub)
		name, rounds = fn.String(), fn != ir.LRound
		switch {
		case fn == ir.LRint || fn == ir.LRound:
			types = append(types, args[0].t)
		case fn == ir.Ldexp:
			types = append(types, args[1].t)
		case fn == ir.PowI && in.Type.IsVector(): // every lane has the same exponent
			args[1] = b.temporary(b.extract(args[1], 0))
		}
	}
	if rounds {
		metadata = append(metadata, "round.dynamic")
	}
	var params []string
	for _, arg := range args {
		params = append(params, b.typeName(arg.t))
	}
	arguments := b.typed(args...)
	for _, text := range append(metadata, "fpexcept.strict") {
		params = append(params, "metadata")
		arguments += fmt.Sprintf(", metadata !%q", text)
	}
	name = mangled("experimental.constrained."+name, types...)
	b.declare(name, in.Type.String(), strings.Join(params, ", "))
	return spell(in.Type, "call %s @%s(%s) strictfp", in.Type, name, arguments)
}
