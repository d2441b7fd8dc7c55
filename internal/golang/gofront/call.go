package gofront

import (
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

func (t *translator) call(v *ssa.Call) value {
	if v.Call.IsInvoke() {
		t.refuse("an interface")
	}
	if builtin, ok := v.Call.Value.(*ssa.Builtin); ok {
		return t.builtin(builtin.Name(), v.Call.Args)
	}
	function, args := t.valueOf(v.Call.Value), t.valuesOf(v.Call.Args)
	if i := slices.IndexFunc(t.marks, func(m mark) bool { return t.ssa.Func(m.name) == function.callee }); i >= 0 {
		function.callee = t.ssa.Func(t.marks[i].decl.Name.Name)
	}
	var results []value
	if f := function.callee; len(f.Blocks) > 0 {
		results = t.inline(function, args)
	} else {
		var operands []ir.Value
		for _, arg := range args {
			operands = append(operands, arg.parts...)
		}
		for _, x := range t.library(f, operands) {
			results = append(results, scalar(x))
		}
	}
	if len(results) == 1 {
		return results[0]
	}
	return value{members: results}
}

func (t *translator) builtin(name string, args []ssa.Value) value {
	switch of := args[0].Type(); name {
	case "len", "cap":
		if _, isPointer := of.Underlying().(*types.Pointer); isPointer {
			return scalar(t.Int(ir.I64, pointee(args[0]).Underlying().(*types.Array).Len()))
		}
		parts, _ := t.sequence(args[0])
		return scalar(parts[map[string]int{"len": lengthPart, "cap": capacityPart}[name]])
	case "min", "max":
		if is(types.IsString, of) {
			t.refuse("%s of strings", name)
		}
		x := t.number(args[0])
		for _, arg := range args[1:] {
			x.Value = goarith.Extreme(&t.Builder, name == "min", x, t.number(arg).Value)
		}
		return scalar(x.Value)
	case "real":
		return scalar(t.valueOf(args[0]).parts[0])
	case "imag":
		return scalar(t.valueOf(args[0]).parts[1])
	case "complex":
		return scalar(t.number(args[0]).Value, t.number(args[1]).Value)
	case "copy", "clear":
		return t.fill(args)
	case "append":
		t.refuse("allocation, which append may need,")
	}
	t.refuse("the function %s", name)
	return value{}
}

// fill is copy, or with one argument clear.
func (t *translator) fill(args []ssa.Value) value {
	to := t.valueOf(args[0]).parts
	elem := args[0].Type().Underlying().(*types.Slice).Elem()
	if holdsPointer(elem) {
		t.refuse("storing a pointer, a slice or a string")
	}
	op, from, n := ir.MemSet, t.Zero(ir.I8), to[lengthPart]
	if len(args) == 2 {
		source := t.valueOf(args[1]).parts
		op, from, n = ir.MemMove, source[dataPart], t.Apply(ir.UMin, n, source[lengthPart])
	}
	t.Memory(op, ir.Void, 1, ir.Access{}, to[dataPart], from, t.ApplyInt(ir.Mul, n, sizes.Sizeof(elem)))
	return scalar(n)
}

func (t *translator) library(f *ssa.Function, args []ir.Value) (results []ir.Value) {
	if f.Pkg != nil && f.Signature.Recv() == nil {
		switch f.Pkg.Pkg.Path() {
		case "math":
			results = t.math(f.Name(), args)
		case "math/bits":
			results = t.bits(strings.TrimRight(f.Name(), "0123456789"), args)
		}
	}
	if results == nil {
		t.refuse("a call of %s", f.RelString(t.pkg.Types))
	}
	return results
}

var (
	exactMath = map[string]ir.Op{
		"Abs": ir.FAbs, "Sqrt": ir.Sqrt, "Floor": ir.Floor, "Ceil": ir.Ceil, "Trunc": ir.FTrunc, "Round": ir.Round, "RoundToEven": ir.RoundEven,
		"Copysign": ir.CopySign, "FMA": ir.FMA,
	}
	approximateMath = map[string][]ir.MathFunc{"Exp": {ir.Exp}, "Log": {ir.Log}, "Sin": {ir.Sin}, "Cos": {ir.Cos}, "Sincos": {ir.Sin, ir.Cos}}
	reinterpreted   = map[string]ir.Type{"Float32bits": ir.I32, "Float64bits": ir.I64, "Float32frombits": ir.Float, "Float64frombits": ir.Double}
)

func (t *translator) math(name string, args []ir.Value) (results []ir.Value) {
	one := func(x ir.Value) []ir.Value { return []ir.Value{x} }
	infinity := func(sign int) ir.Value { return t.Float(ir.Double, math.Inf(sign)) }
	switch {
	case exactMath[name] != ir.Invalid:
		return one(t.Apply(exactMath[name], args...))
	case reinterpreted[name] != ir.Void:
		return one(t.Bitcast(reinterpreted[name], args[0]))
	case approximateMath[name] != nil && t.floats == 0:
		ir.Refuse(t.Pos, "math.%s needs reassociate after the kernel's name, since its last bits will differ from Go's", name)
	}
	for _, fn := range approximateMath[name] {
		results = append(results, t.Emit(ir.Inst{Op: ir.Math, Sub: uint8(fn), Flags: ir.ApproxFunc, Type: ir.Double}, args[0]))
	}
	switch name {
	case "Min", "Max": // for which an infinity outranks a NaN
		end := infinity(map[string]int{"Min": -1, "Max": 1}[name])
		reached := t.Apply(ir.Or, t.Cmp(ir.FOEQ, args[0], end), t.Cmp(ir.FOEQ, args[1], end))
		return one(t.Select(reached, end, goarith.Extreme(&t.Builder, name == "Min", goarith.Number{Value: args[0]}, args[1])))
	case "NaN":
		return one(t.Const(ir.Double, math.Float64bits(math.NaN())))
	case "Inf":
		return one(t.Select(t.CmpInt(ir.SLT, args[0], 0), infinity(-1), infinity(1)))
	case "IsNaN":
		return one(t.Cmp(ir.FUNO, args[0], args[0]))
	case "IsInf":
		is := func(p ir.Pred, sign int) ir.Value {
			return t.Apply(ir.And, t.CmpInt(p, args[1], 0), t.Cmp(ir.FOEQ, args[0], infinity(sign)))
		}
		return one(t.Apply(ir.Or, is(ir.SGE, 1), is(ir.SLE, -1)))
	case "Signbit":
		return one(t.CmpInt(ir.SLT, t.Bitcast(ir.I64, args[0]), 0))
	}
	return results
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
