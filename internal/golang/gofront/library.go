package gofront

import (
	"math"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

// library translates a call of a function of Go's library that is better known than its source tells.
func (t *translator) library(f *ssa.Function, args []value) (results []value, isKnown bool) {
	if f.Pkg == nil || f.Signature.Recv() != nil || f.Parent() != nil || len(args) == 0 && f.Name() != "NaN" {
		return nil, false
	}
	var operands, numbers []ir.Value
	for _, arg := range args {
		operands = append(operands, arg.parts...)
	}
	switch path, name := f.Pkg.Pkg.Path(), f.Name(); {
	case path == "math":
		numbers = t.math(name, operands)
	case path == "math/bits":
		numbers = t.bits(strings.TrimRight(name, "0123456789"), operands)
	case path == "unicode/utf8" && (name == "DecodeRune" || name == "DecodeRuneInString"):
		numbers = []ir.Value{t.asciiAt(operands, t.Zero(ir.I64)), t.Int(ir.I64, 1)}
	}
	for _, x := range numbers {
		results = append(results, scalar(x))
	}
	return results, numbers != nil
}

var (
	exactMath = map[string]ir.Op{
		"Abs": ir.FAbs, "Sqrt": ir.Sqrt, "Floor": ir.Floor, "Ceil": ir.Ceil, "Trunc": ir.FTrunc, "Round": ir.Round,
		"RoundToEven": ir.RoundEven, "Copysign": ir.CopySign, "FMA": ir.FMA,
	}
	approximateMath = map[string][]ir.MathFunc{
		"Exp": {ir.Exp}, "Log": {ir.Log}, "Sin": {ir.Sin}, "Cos": {ir.Cos}, "Sincos": {ir.Sin, ir.Cos},
		"Tanh": {ir.Tanh}, "Pow": {ir.Pow}, "Exp2": {ir.Exp2}, "Log2": {ir.Log2f}, "Atan2": {ir.Atan2},
		"Log1p": {ir.Log1p}, "Erf": {ir.Erf},
	}
	reinterpreted = map[string]ir.Type{
		"Float32bits": ir.I32, "Float64bits": ir.I64, "Float32frombits": ir.Float, "Float64frombits": ir.Double,
	}
)

func (t *translator) math(name string, args []ir.Value) (results []ir.Value) {
	switch {
	case exactMath[name] != ir.Invalid:
		return []ir.Value{t.Apply(exactMath[name], args...)}
	case reinterpreted[name] != ir.Void:
		return []ir.Value{t.Bitcast(reinterpreted[name], args[0])}
	case approximateMath[name] != nil && t.floats == 0:
		t.leaveWith(Reassociate, "a call of math.%s, whose last bits would differ from Go's", name)
	}
	for _, fn := range approximateMath[name] {
		in := ir.Inst{Op: ir.Math, Sub: uint8(fn), Flags: ir.ApproxFunc, Type: ir.Double}
		results = append(results, t.Emit(in, args...))
	}
	if x := t.specialMath(name, args); x != ir.None {
		return []ir.Value{x}
	}
	return results
}

// specialMath is for the functions that deal with infinities and NaNs. It returns None for any other.
func (t *translator) specialMath(name string, args []ir.Value) ir.Value {
	infinity := func(sign int) ir.Value { return t.Float(ir.Double, math.Inf(sign)) }
	switch name {
	case "Min", "Max": // for which an infinity outranks a NaN
		end := infinity(1)
		if name == "Min" {
			end = infinity(-1)
		}
		reached := t.Apply(ir.Or, t.Cmp(ir.FOEQ, args[0], end), t.Cmp(ir.FOEQ, args[1], end))
		extreme := goarith.Extreme(&t.Builder, name == "Min", goarith.Number{Value: args[0]}, args[1])
		return t.Select(reached, end, extreme)
	case "NaN":
		return t.Const(ir.Double, math.Float64bits(math.NaN()))
	case "Inf":
		return t.Select(t.CmpInt(ir.SLT, args[0], 0), infinity(-1), infinity(1))
	case "IsNaN":
		return t.Cmp(ir.FUNO, args[0], args[0])
	case "IsInf":
		is := func(p ir.Pred, sign int) ir.Value {
			return t.Apply(ir.And, t.CmpInt(p, args[1], 0), t.Cmp(ir.FOEQ, args[0], infinity(sign)))
		}
		return t.Apply(ir.Or, is(ir.SGE, 1), is(ir.SLE, -1))
	case "Signbit":
		return t.CmpInt(ir.SLT, t.Bitcast(ir.I64, args[0]), 0)
	}
	return ir.None
}

func (t *translator) bits(name string, args []ir.Value) []ir.Value {
	x, of := args[0], t.Type(args[0])
	count := func(n ir.Value) []ir.Value { return []ir.Value{t.Cast(ir.ZExt, ir.I64, n)} }
	switch name {
	case "OnesCount":
		return count(t.Apply(ir.CtPop, x))
	case "LeadingZeros":
		return count(t.Apply(ir.Ctlz, x))
	case "TrailingZeros":
		return count(t.Apply(ir.Cttz, x))
	case "Len":
		return count(t.Apply(ir.Sub, t.Int(of, int64(of.Bits())), t.Apply(ir.Ctlz, x)))
	case "Reverse":
		return []ir.Value{t.Apply(ir.BitReverse, x)}
	case "ReverseBytes":
		return []ir.Value{t.Apply(ir.BSwap, x)}
	case "RotateLeft":
		return []ir.Value{t.Apply(ir.FShl, x, x, t.Cast(ir.Trunc, of, args[1]))}
	case "Mul":
		return []ir.Value{t.Apply(ir.UMulHi, x, args[1]), t.Apply(ir.Mul, x, args[1])}
	case "Add", "Sub":
		op, overflows := ir.Add, ir.UAddOverflow
		if name == "Sub" {
			op, overflows = ir.Sub, ir.USubOverflow
		}
		partial := t.Apply(op, x, args[1])
		carry := t.Apply(ir.Or, t.Make(overflows, ir.I1, x, args[1]), t.Make(overflows, ir.I1, partial, args[2]))
		return []ir.Value{t.Apply(op, partial, args[2]), t.Cast(ir.ZExt, of, carry)}
	}
	return nil
}
