package text

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// instruction spells v, after writing the earlier steps of its expansion if it has one.
func (b *bodyPrinter) instruction(v ir.Value, args []operand) spelled {
	switch in := b.f.At(v); {
	case in.Op.IsLanewise() && in.Op != ir.PtrAdd, in.Op == ir.Bitcast:
		return b.lanewise(v, args)
	case in.Op.Family() == ir.OtherValues:
		return b.other(v, args)
	case in.Op.IsCrossLane():
		return b.acrossLanes(v, args)
	case in.Op.IsAccess():
		return b.access(in, args)
	case in.Op.IsTerminator():
		return spelled{in.Type, b.terminator(v, args)}
	}
	return b.effect(v, args)
}

// flagText returns those of an instruction's flags that LLVM allows on op, each after a space.
func flagText(in *ir.Inst, op ir.Op) string {
	if (op == ir.Call || op == ir.Select || op == ir.Phi) && !in.Type.IsFloat() {
		return ""
	}
	return string(appendFlags(nil, in.Flags&allowedFlags(op)))
}

// mangled returns the name of an intrinsic for the types that it is overloaded on.
func mangled(base string, types ...ir.Type) string {
	name := "llvm." + base
	for _, t := range types {
		name += "." + when(t.IsScalable(), "nx") + when(t.IsVector(), fmt.Sprint("v", t.Lanes()))
		switch {
		case t.IsInt():
			name += t.Elem().String()
		case t.IsPtr():
			name += fmt.Sprint("p", t.AddrSpace())
		default:
			name += when(t.Elem() == ir.BFloat, "b") + fmt.Sprint("f", t.ElemBits())
		}
	}
	return name
}

// callText returns a call of an intrinsic, and declares it.
func (b *bodyPrinter) callText(flags, result, name string, args []operand) string {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = b.typeName(arg.t)
	}
	b.declare(name, result, strings.Join(types, ", "))
	return fmt.Sprintf("call%s %s @%s(%s)", flags, result, name, b.typed(args...))
}

// intrinsic spells a call with the type and the flags of in.
func (b *bodyPrinter) intrinsic(in *ir.Inst, name string, args ...operand) spelled {
	return spelled{in.Type, b.callText(flagText(in, ir.Call), in.Type.String(), name, args)}
}

// oneResult spells result i of an intrinsic that has several.
func (b *bodyPrinter) oneResult(results []ir.Type, i int, name string, args ...operand) spelled {
	names := make([]string, len(results))
	for j, t := range results {
		names[j] = t.String()
	}
	all := "{ " + strings.Join(names, ", ") + " }"
	return spell(results[i], "extractvalue %s %s, %d", all, b.temporary(spelled{text: b.callText("", all, name, args)}).text, i)
}

// binary spells an operation on two integers, without flags.
func (b *bodyPrinter) binary(op ir.Op, x, y operand) spelled {
	if !op.IsBinaryOperator() {
		return b.intrinsic(&ir.Inst{Type: x.t}, mangled(op.String(), x.t), x, y)
	}
	return spell(x.t, "%s %s, %s", op, b.typed(x), y.text)
}

func (b *bodyPrinter) convert(op ir.Op, x operand, t ir.Type) spelled {
	return spell(t, "%s %s to %s", op, b.typed(x), t)
}

func (b *bodyPrinter) lanewise(v ir.Value, args []operand) spelled {
	in, x := b.f.At(v), args[0]
	op, t := in.Op, in.Type
	head := op.String() + flagText(in, op)
	switch {
	case op.IsBinaryOperator():
		return spell(t, "%s %s, %s", head, b.typed(x), args[1].text)
	case op == ir.ICmp, op == ir.FCmp:
		return spell(t, "%s %s %s, %s", head, in.Pred(), b.typed(x), args[1].text)
	case op == ir.Select, op == ir.Freeze, op == ir.FNeg:
		return spell(t, "%s %s", head, b.typed(args...))
	case op.IsOneOf(ir.SMulHi, ir.UMulHi, ir.SAvg, ir.UAvg, ir.SAbsDiff, ir.UAbsDiff):
		return b.compound(op, x, args[1])
	case op == ir.Abs, op == ir.Ctlz, op == ir.Cttz:
		args = append(args, flag(in.Has(ir.EdgePoison)))
	case op == ir.SCmp, op == ir.UCmp, op == ir.FPToUISat, op == ir.FPToSISat:
		return b.intrinsic(in, mangled(op.String(), t, x.t), args...)
	case op.IsOverflowTest():
		return b.oneResult([]ir.Type{x.t, t}, 1, mangled(op.String(), x.t), args...)
	case op == ir.IsFPClass:
		args = append(args, integer(ir.I32, int64(in.Aux)))
	case op == ir.Math:
		return b.math(v, args)
	case op.IsCast() && op.Saturates():
		return b.clamp(op, x, t)
	case op.IsCast():
		return spell(t, "%s %s to %s", head, b.typed(x), t)
	}
	return b.intrinsic(in, mangled(op.String(), x.t), args...)
}

// compound expands a high product, an average or an absolute difference.
func (b *bodyPrinter) compound(op ir.Op, x, y operand) spelled {
	extend, greater, lesser := ir.ZExt, ir.UMax, ir.UMin
	if op == ir.SMulHi || op == ir.SAvg || op == ir.SAbsDiff {
		extend, greater, lesser = ir.SExt, ir.SMax, ir.SMin
	}
	if op == ir.SAbsDiff || op == ir.UAbsDiff {
		return b.binary(ir.Sub, b.temporary(b.binary(greater, x, y)), b.temporary(b.binary(lesser, x, y)))
	}
	t, wide := x.t, x.t.WithBits(2*x.t.ElemBits())
	x, y = b.temporary(b.convert(extend, x, wide)), b.temporary(b.convert(extend, y, wide))
	shift := integer(wide, 1)
	if op == ir.SAvg || op == ir.UAvg {
		x = b.temporary(b.binary(ir.Add, b.temporary(b.binary(ir.Add, x, y)), shift))
	} else {
		x, shift = b.temporary(b.binary(ir.Mul, x, y)), integer(wide, int64(t.ElemBits()))
	}
	return b.convert(ir.Trunc, b.temporary(b.binary(ir.LShr, x, shift)), t)
}

func (b *bodyPrinter) clamp(op ir.Op, x operand, t ir.Type) spelled {
	least, most, lesser := new(big.Int), powerOfTwo(t.ElemBits()), ir.UMin
	if op == ir.TruncSSat {
		least.Neg(most.Rsh(most, 1))
		lesser = ir.SMin
	}
	if op != ir.TruncUSat {
		x = b.temporary(b.binary(ir.SMax, x, operand{x.t, number(x.t, least)}))
	}
	return b.convert(ir.Trunc, b.temporary(b.binary(lesser, x, operand{x.t, number(x.t, most.Sub(most, big.NewInt(1)))})), t)
}

func (b *bodyPrinter) math(v ir.Value, args []operand) spelled {
	in, x := b.f.At(v), args[0]
	switch fn := ir.MathFunc(in.Sub); fn {
	case ir.SinPi, ir.CosPi:
		return b.oneResult([]ir.Type{x.t, x.t}, fn.IndexInPair(), mangled("sincospi", x.t), x)
	case ir.ModfFraction, ir.ModfWhole:
		return b.oneResult([]ir.Type{x.t, x.t}, fn.IndexInPair(), mangled("modf", x.t), x)
	case ir.FrexpFraction:
		return b.oneResult([]ir.Type{x.t, x.t.WithBits(32)}, 0, mangled("frexp", x.t, x.t.WithBits(32)), x)
	case ir.FrexpExponent:
		return b.oneResult([]ir.Type{x.t, in.Type}, 1, mangled("frexp", x.t, in.Type), x)
	case ir.LRint, ir.LRound:
		return b.intrinsic(in, mangled(fn.String(), in.Type, x.t), x)
	case ir.Ldexp:
		return b.intrinsic(in, mangled("ldexp", x.t, args[1].t), args...)
	case ir.PowI:
		return b.integerPower(in, x, args[1])
	case ir.Log1p, ir.Erf:
		return b.libraryMath(in, x)
	default:
		return b.intrinsic(in, mangled(fn.String(), x.t), args...)
	}
}

// libraryMath calls the C library, lane by lane, for a function of floats or doubles that has no intrinsic.
func (b *bodyPrinter) libraryMath(in *ir.Inst, x operand) spelled {
	name := ir.MathFunc(in.Sub).String() + when(x.t.Elem() == ir.Float, "f")
	if x.t.IsScalable() || x.t.Elem() != ir.Float && x.t.Elem() != ir.Double {
		ir.Refuse(in.Pos, "LLVM's IR has no spelling for %s on %s", name, x.t)
	}
	call := func(x operand) spelled {
		text := b.callText(flagText(in, ir.Call), x.t.String(), name, []operand{x})
		return spelled{x.t, words(text, funcAttrText(ir.NoUnwind|ir.WillReturn|ir.NoRead|ir.NoWrite))}
	}
	if !x.t.IsVector() {
		return call(x)
	}
	withLane := func(lanes operand, i int) spelled {
		return spell(x.t, "insertelement %s, i32 %d", b.typed(lanes, b.temporary(call(b.temporary(b.extract(x, i))))), i)
	}
	result := withLane(x, 0)
	for i := 1; i < x.t.Lanes(); i++ {
		result = withLane(b.temporary(result), i)
	}
	return result
}

// integerPower goes lane by lane, since LLVM's powi has one exponent for all. That of a scalable vector is uniform.
func (b *bodyPrinter) integerPower(in *ir.Inst, x, n operand) spelled {
	if x.t.IsScalable() {
		n = b.temporary(b.extract(n, 0))
	}
	if !n.t.IsVector() {
		return b.intrinsic(in, mangled("powi", x.t, n.t), x, n)
	}
	scalar, result := ir.Inst{Type: x.t.Elem(), Flags: in.Flags}, spelled{}
	for i, lanes := 0, x; i < x.t.Lanes(); i++ {
		if i > 0 {
			lanes = b.temporary(result)
		}
		lane := b.temporary(b.integerPower(&scalar, b.temporary(b.extract(x, i)), b.temporary(b.extract(n, i))))
		result = spell(x.t, "insertelement %s, i32 %d", b.typed(lanes, lane), i)
	}
	return result
}

func (b *bodyPrinter) other(v ir.Value, args []operand) spelled {
	in := b.f.At(v)
	switch in.Op {
	case ir.PtrAdd:
		return b.offset(flagText(in, in.Op), in.Type, args[0], args[1], in.Aux)
	case ir.Phi:
		sources := make([]string, len(args))
		for i, arg := range args {
			sources[i] = fmt.Sprintf("[ %s, %%%s ]", arg.text, b.blocks[b.f.Pred(in.Block, i)])
		}
		return spell(in.Type, "phi%s %s %s", flagText(in, in.Op), b.typeName(in.Type), strings.Join(sources, ", "))
	case ir.ExtractValue, ir.InsertValue:
		return spell(in.Type, "%s %s, %d", in.Op, b.typed(args...), in.Aux)
	case ir.ReturnAddress:
		return b.intrinsic(in, mangled(in.Op.String()), integer(ir.I32, 0))
	case ir.FrameAddress:
		return b.intrinsic(in, mangled(in.Op.String(), in.Type), integer(ir.I32, 0))
	}
	return b.intrinsic(in, mangled(in.Op.String(), args[0].t), args[0])
}

func (b *bodyPrinter) offset(flags string, t ir.Type, base, index operand, scale uint64) spelled {
	if scale > MaxObjectSize {
		index, scale, flags = b.temporary(b.binary(ir.Mul, index, integer(index.t, int64(scale)))), 1, ""
	}
	unit := "i8"
	if scale != 1 {
		unit = fmt.Sprintf("[%d x i8]", scale)
	}
	return spell(t, "getelementptr%s %s, %s", flags, unit, b.typed(base, index))
}

func (b *bodyPrinter) effect(v ir.Value, args []operand) spelled {
	in := b.f.At(v)
	t := in.Type
	switch in.Op {
	case ir.Alloca, ir.DynAlloca:
		size := fmt.Sprintf("[%d x i8]", in.Aux)
		if in.Op == ir.DynAlloca {
			size = "i8, " + b.typed(args[0])
		} else if in.Has(ir.PerVScale) {
			size = fmt.Sprintf("<vscale x 1 x i8>, i64 %d", in.Aux)
		} else if b.f.Protector != ir.NoProtector && !in.Has(ir.HoldsArray) && in.Aux > 0 && in.Aux <= ir.MaxLanes {
			size = fmt.Sprintf("<%d x i8>", in.Aux) // an array would take a place beside the guard
		}
		return spell(t, "alloca %s, align %d%s", size, in.Align(), when(t.AddrSpace() != 0, ", "+addrSpace(t.AddrSpace())))
	case ir.LifetimeStart, ir.LifetimeEnd:
		if op := b.f.Op(b.f.Resolve(b.f.Arg(v, 0))); op != ir.Alloca && op != ir.DynAlloca {
			return spelled{}
		}
	case ir.StackSave:
		return b.intrinsic(in, mangled(in.Op.String(), t))
	case ir.VaArg:
		return spell(t, "va_arg %s, %s", b.typed(args[0]), b.typeName(t))
	case ir.Call:
		tail := when(in.Has(ir.MustTail), "must") + when(in.Flags&(ir.Tail|ir.MustTail) != 0, "tail ")
		return spell(t, "%scall%s %s", tail, flagText(in, ir.Call), b.call(v, args))
	case ir.Asm:
		return b.assembly(v, args)
	case ir.LandingPad:
		clauses := []string{"landingpad", b.typeName(t), when(in.Sub != 0 || len(args) == 0, "cleanup")}
		for _, arg := range args {
			clauses = append(clauses, when(arg.t.IsAggregate(), "filter"), when(arg.t.IsPtr(), "catch"), b.typed(arg))
		}
		return spelled{t, words(clauses...)}
	case ir.Fence:
		return spell(t, "fence%s", b.atomicity(in.Access()))
	case ir.Opaque:
		if t.IsFloat() {
			return b.intrinsic(in, mangled("arithmetic.fence", t), args[0])
		}
		return spell(t, `call %s asm "", "=r,0"(%s)`, b.typeName(t), b.typed(args[0]))
	case ir.Constrained:
		return b.constrained(in.Unconstrained(), args)
	case ir.Barrier:
		return spell(t, `call void asm sideeffect "", "%s~{memory}"(%s)`, strings.Repeat("X,", len(args)), b.typed(args...))
	case ir.Prefetch:
		args = append(args, integer(ir.I32, int64(in.Aux)), integer(ir.I32, int64(in.Sub)), integer(ir.I32, 1))
	case ir.Trap, ir.DebugTrap:
		return b.intrinsic(in, mangled(in.Op.String()))
	}
	return b.intrinsic(in, mangled(in.Op.String(), args[0].t), args...)
}
