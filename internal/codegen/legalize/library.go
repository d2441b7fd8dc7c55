package legalize

import (
	"math"

	"github.com/weft/weft/internal/codegen/veclib"
	"github.com/weft/weft/internal/ir"
)

// callLibrary calls a function of the C or the compiler's run-time library.
func (l *Legalizer) callLibrary(name string, result ir.Type, args ...ir.Value) ir.Value {
	return l.callWith(ir.ConvC, ir.NoUnwind, name, result, args)
}

// callPure is callLibrary for a function that touches no memory, so the call goes if its result is unused.
func (l *Legalizer) callPure(name string, result ir.Type, args ...ir.Value) ir.Value {
	return l.callWith(ir.ConvC, pure, name, result, args)
}

const pure = ir.NoUnwind | ir.WillReturn | ir.NoRead | ir.NoWrite

// callWith calls a library function whose result has the type t.
func (l *Legalizer) callWith(conv ir.Conv, attrs ir.FuncAttrs, name string, t ir.Type, args []ir.Value) ir.Value {
	if !l.target.Info().HasLibrary(l.Func) {
		ir.Refuse(l.Pos, "this needs %s from a run-time library, which neither a GPU nor Go's assembly has", name)
	}
	types := make([]ir.Type, len(args))
	for i, arg := range args {
		types[i] = l.Type(arg)
	}
	if own, ok := l.target.Info().Routines[name]; ok {
		name, conv = own.Name, own.Conv
	}
	sig := ir.NewSignature(t, types...)
	sig.Conv, sig.Attrs = conv, attrs
	l.note(LibraryCall, types[0])
	return l.Call(sig, l.Extern(l.pointer, name), args...)
}

// mode returns the two letters by which the compiler's library names a type.
func mode(t ir.Type) string {
	if t.IsInt() {
		return [...]string{"si", "di", "ti"}[ir.Log2(t.Bits()/32)]
	}
	return [...]string{ir.KindFloat: "sf", ir.KindDouble: "df", ir.KindFP80: "xf", ir.KindFP128: "tf"}[t.Kind()]
}

// routineNames are the stems of the names in the compiler's library: __udivti3 divides two i128, and __fixdfti converts
// a double to one.
var routineNames = [...]string{
	ir.UDiv: "udiv", ir.SDiv: "div", ir.URem: "umod", ir.SRem: "mod",
	ir.FAdd: "add", ir.FSub: "sub", ir.FMul: "mul", ir.FDiv: "div", ir.FPTrunc: "trunc", ir.FPExt: "extend",
	ir.FPToUI: "fixuns", ir.FPToSI: "fix", ir.UIToFP: "floatun", ir.SIToFP: "float",
}

func (l *Legalizer) arithmeticByLibrary(v ir.Value) ir.Value {
	return l.callPure("__"+routineNames[l.Op(v)]+mode(l.Type(v))+"3", l.Type(v), l.Args(v)...)
}

// convertByLibrary returns None for a vector, which must go lane by lane.
func (l *Legalizer) convertByLibrary(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	if t.IsVector() {
		return ir.None
	}
	name := "__" + routineNames[op] + mode(l.Type(x)) + mode(t)
	if op == ir.FPTrunc || op == ir.FPExt {
		name += "2"
	}
	return l.callPure(name, t, x)
}

// mathName returns C's name for a function on doubles.
func mathName(in *ir.Inst) string {
	switch in.Op {
	case ir.FRem:
		return "fmod"
	case ir.Math:
		return ir.MathFunc(in.Sub).String()
	}
	return in.Op.String()
}

// nameFor adds the suffix of a type to the name of a function on doubles.
func (l *Legalizer) nameFor(name string, t ir.Type) string {
	switch {
	case t == ir.Float:
		return name + "f"
	case t == ir.Double:
		return name
	case t == ir.FP128 && l.holds(ir.FP80): // that one is the long double
		return name + "f128"
	}
	return name + "l"
}

func (l *Legalizer) floatByLibrary(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	t := l.Type(args[0])
	switch {
	case t.IsVector():
		return l.callVectorLibrary(v)
	case in.Op == ir.FCmp:
		return l.compareByLibrary(in.Pred(), args[0], args[1])
	case in.Op.IsOneOf(ir.FAdd, ir.FSub, ir.FMul, ir.FDiv):
		return l.arithmeticByLibrary(v)
	case in.Op == ir.Math:
		return l.mathByLibrary(v)
	}
	return l.callPure(l.nameFor(mathName(&in), t), t, args...)
}

// comparisons says which routine decides a predicate, and how its result then compares with zero.
var comparisons = map[ir.Pred]struct {
	name string
	test ir.Pred
}{
	ir.FOEQ: {"eq", ir.EQ}, ir.FOGT: {"gt", ir.SGT}, ir.FOGE: {"ge", ir.SGE},
	ir.FOLT: {"lt", ir.SLT}, ir.FOLE: {"le", ir.SLE}, ir.FUNO: {"unord", ir.NE},
}

// compareByLibrary calls the routine for a predicate, or else those that its opposite needs.
func (l *Legalizer) compareByLibrary(p ir.Pred, x, y ir.Value) ir.Value {
	if c, ok := comparisons[p]; ok {
		return l.CmpInt(c.test, l.callPure("__"+c.name+mode(l.Type(x))+"2", ir.I32, x, y), 0)
	}
	if p == ir.FUEQ {
		return l.Apply(ir.Or, l.Cmp(ir.FOEQ, x, y), l.Cmp(ir.FUNO, x, y))
	}
	return l.Not(l.Cmp(p.Not(), x, y))
}

func (l *Legalizer) mathByLibrary(v ir.Value) ir.Value {
	fn, args := ir.MathFunc(l.At(v).Sub), l.Args(v)
	t, result := l.Type(args[0]), l.Type(v)
	switch fn {
	case ir.PowI:
		return l.callPure("__powi"+mode(t)+"2", t, args[0], l.Resize(ir.SExt, ir.I32, args[1]))
	case ir.Ldexp:
		exponent := args[1]
		if l.Type(exponent).Bits() > 32 { // beyond an int, the result is zero or infinite anyway
			exponent = l.Cast(ir.TruncSSat, ir.I32, exponent)
		}
		return l.callPure(l.nameFor("ldexp", t), t, args[0], l.Cast(ir.SExt, ir.I32, exponent))
	case ir.LRint, ir.LRound:
		return l.Resize(ir.SExt, result, l.callPure(l.nameFor("l"+fn.String(), t), ir.I64, args[0]))
	case ir.SinPi, ir.CosPi:
		if isUsualFloat(t) {
			return l.trigonometryInHalfTurns(fn, args[0])
		}
	}
	if name := l.pairName(v); name != "" {
		return l.resultOfPair(v, veclib.Function{Name: l.nameFor(name, t), Returns: fn.SplitsNumber()})
	}
	return l.callPure(l.nameFor(fn.String(), t), t, args...)
}

// trigonometryInHalfTurns computes sinpi or cospi, which few C libraries have. It takes off whole half turns
// exactly, and only then multiplies by pi.
func (l *Legalizer) trigonometryInHalfTurns(fn ir.MathFunc, operand ir.Value) ir.Value {
	x := l.Cast(ir.FPExt, ir.Double, operand)
	number := func(x float64) ir.Value { return l.Float(ir.Double, x) }
	turns := l.Apply(ir.RoundEven, x)
	rest, half := l.Apply(ir.FSub, x, turns), l.Apply(ir.FMul, turns, number(0.5))
	if fn == ir.CosPi { // cospi(r) is sinpi(1/2 - |r|)
		rest = l.Apply(ir.FSub, number(0.5), l.Apply(ir.FAbs, rest))
	}
	y := l.callPure("sin", ir.Double, l.Apply(ir.FMul, rest, number(math.Pi)))
	turnsAreEven := l.Cmp(ir.FOEQ, l.Apply(ir.FTrunc, half), half)
	y = l.Select(turnsAreEven, y, l.Apply(ir.FNeg, y))
	// A zero of cospi is positive, and one of sinpi has the operand's sign.
	zero := number(0)
	if fn == ir.SinPi {
		zero = l.Apply(ir.CopySign, zero, x)
	}
	return l.Cast(ir.FPTrunc, l.Type(operand), l.Select(l.Cmp(ir.FOEQ, y, number(0)), zero, y))
}
