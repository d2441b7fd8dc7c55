package gofront

import (
	"go/token"
	"go/types"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

var (
	integerOps = map[token.Token]ir.Op{
		token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor,
	}
	floatOps  = map[token.Token]ir.Op{token.ADD: ir.FAdd, token.SUB: ir.FSub, token.MUL: ir.FMul, token.QUO: ir.FDiv}
	relations = map[token.Token]goarith.Relation{
		token.EQL: goarith.Equal, token.NEQ: goarith.Unequal, token.LSS: goarith.Less,
		token.LEQ: goarith.AtMost, token.GTR: goarith.Greater, token.GEQ: goarith.AtLeast,
	}
)

func (t *translator) binary(v *ssa.BinOp) value {
	of := v.X.Type()
	if relation, compares := relations[v.Op]; compares {
		if isNil(v.X) || isNil(v.Y) {
			return scalar(t.compareWithNil(relation, v.X, v.Y))
		}
		return scalar(t.compare(relation, of, t.valueOf(v.X), t.valueOf(v.Y)))
	}
	switch {
	case is(types.IsString, of):
		t.leave("the joining of strings")
	case is(types.IsComplex, of):
		return t.complexOp(v.Op, t.valueOf(v.X).parts, t.valueOf(v.Y).parts)
	}
	x, y := t.number(v.X), t.number(v.Y)
	switch op := v.Op; {
	case is(types.IsFloat, of):
		if op == token.MUL || op == token.QUO {
			t.checkUnfused()
		}
		return scalar(t.ApplyFlags(floatOps[op], t.floats, x.Value, y.Value))
	case op == token.AND_NOT:
		return scalar(t.Apply(ir.And, x.Value, t.Not(y.Value)))
	case op == token.QUO || op == token.REM:
		if t.Op(y.Value) != ir.Const || t.IsZero(y.Value) {
			t.Check(t.CmpInt(ir.NE, y.Value, 0))
		}
		return scalar(goarith.Divide(&t.Builder, op == token.QUO, x, y.Value))
	case op == token.SHL || op == token.SHR:
		if n, constant := t.Sint(y.Value); y.Signed && (!constant || n < 0) {
			t.Check(t.CmpInt(ir.SGE, y.Value, 0))
		}
		return scalar(goarith.Shift(&t.Builder, op == token.SHL, x, y.Value))
	}
	return scalar(t.Apply(integerOps[v.Op], x.Value, y.Value))
}

// complexOp multiplies in double precision, as Go does.
func (t *translator) complexOp(op token.Token, x, y []ir.Value) value {
	do := func(op ir.Op, x, y ir.Value) ir.Value { return t.ApplyFlags(op, t.floats, x, y) }
	switch of := t.Type(x[0]); op {
	case token.QUO:
		t.leave("a division of complex numbers")
	case token.MUL:
		// The product of two floats is exact as a double, so only a complex128 shows whether it is fused.
		if of == ir.Double && t.floats == 0 {
			t.leaveWith(Reassociate, "a product of complex numbers, which Go may fuse")
		}
		product := func(i, j int) ir.Value {
			return do(ir.FMul, t.Cast(ir.FPExt, ir.Double, x[i]), t.Cast(ir.FPExt, ir.Double, y[j]))
		}
		re, im := do(ir.FSub, product(0, 0), product(1, 1)), do(ir.FAdd, product(0, 1), product(1, 0))
		return scalar(t.Cast(ir.FPTrunc, of, re), t.Cast(ir.FPTrunc, of, im))
	}
	return scalar(do(floatOps[op], x[0], y[0]), do(floatOps[op], x[1], y[1]))
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

// compareWithNil looks at the first word, which tells for every type that has a nil.
func (t *translator) compareWithNil(r goarith.Relation, x, y ssa.Value) ir.Value {
	if isNil(x) {
		x = y
	}
	other := t.valueOf(x)
	if other.closure != nil {
		return t.Bool(r == goarith.Unequal)
	}
	return goarith.Compare(&t.Builder, r, goarith.Number{Value: other.parts[0]}, t.Zero(pointer))
}

func (t *translator) compare(r goarith.Relation, of types.Type, x, y value) ir.Value {
	t.checkSize()
	t.layoutOf(of)
	switch {
	case is(types.IsString, of):
		return t.compareStrings(r, x.parts, y.parts)
	case r == goarith.Unequal && !is(types.IsOrdered, of):
		return t.Not(t.compare(goarith.Equal, of, x, y))
	case t.layoutOf(of).size == 0:
		return t.Bool(true)
	}
	all := t.Bool(true)
	switch u := of.Underlying().(type) {
	case *types.Interface:
		t.leave("the use of an interface")
	case *types.Pointer:
		if t.layoutOf(u.Elem()).size == 0 {
			t.leave("a comparison of pointers to nothing")
		}
	case *types.Array:
		n := t.Int(ir.I64, u.Len())
		elem := func(v value, i ir.Value) value {
			return t.read(u.Elem(), t.elementAt(sequence{v.parts[0], n, n}, i, t.layoutOf(u.Elem()).size))
		}
		alike := t.countWhile(n, func(i ir.Value) ir.Value { return t.compare(r, u.Elem(), elem(x, i), elem(y, i)) })
		return t.Cmp(ir.EQ, alike, n)
	case *types.Struct:
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				all = t.Apply(ir.And, all, t.compare(r, u.Field(i).Type(), t.field(of, x, i), t.field(of, y, i)))
			}
		}
		return all
	}
	if is(types.IsComplex, of) {
		all = t.Cmp(ir.FOEQ, x.parts[1], y.parts[1])
	}
	first := goarith.Number{Value: x.parts[0], Signed: isSigned(of)}
	return t.Apply(ir.And, all, goarith.Compare(&t.Builder, r, first, y.parts[0]))
}

// countWhile returns the first number below n for which a condition fails, or n.
func (t *translator) countWhile(n ir.Value, holds func(i ir.Value) ir.Value) ir.Value {
	// The condition may hand back, so all else is complete before it is built.
	header, body, done := t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.Jump(header)
	t.Block = done
	t.Jump(t.Back())
	t.Block = header
	i := t.NewPhi(header, ir.I64, t.Zero(ir.I64))
	t.Branch(t.Cmp(ir.ULT, i, n), 0, body, done)
	t.Block = body
	goesOn := holds(i)
	t.AppendArg(i, t.ApplyFlags(ir.Add, ir.NSW|ir.NUW, i, t.Int(ir.I64, 1)))
	t.Branch(goesOn, 0, header, done)
	t.Block = t.NewLabel()
	t.Redirect(done, 0, t.Block)
	return i
}

func (t *translator) unary(v *ssa.UnOp) value {
	switch v.Op {
	case token.MUL:
		return t.dereference(v)
	case token.NOT, token.XOR:
		return scalar(t.Not(t.number(v.X).Value))
	case token.ARROW:
		t.leave("the use of a map or a channel")
	}
	if is(types.IsInteger, v.Type()) {
		return scalar(t.Neg(t.number(v.X).Value))
	}
	var negated value
	for _, x := range t.valueOf(v.X).parts {
		negated.parts = append(negated.parts, t.Apply(ir.FNeg, x))
	}
	return negated
}

func (t *translator) convert(v *ssa.Convert) (converted value) {
	from, to := v.X.Type(), v.Type()
	switch {
	case isUnsafePointer(from) && is(types.IsInteger, to):
		return scalar(t.Cast(ir.PtrToInt, ir.I64, t.valueOf(v.X).parts[0]))
	case isUnsafePointer(to) && is(types.IsInteger, from):
		return scalar(t.Cast(ir.IntToPtr, pointer, t.valueOf(v.X).parts[0]))
	case isUnsafePointer(from) || isUnsafePointer(to):
		return t.valueOf(v.X)
	case !is(types.IsNumeric, to) || !is(types.IsNumeric, from):
		t.leave("a conversion to or from a string")
	}
	t.layoutOf(from)
	for _, x := range t.valueOf(v.X).parts {
		if t.typeOf(to) == ir.Float && t.isNarrowable(x) {
			converted.parts = append(converted.parts, t.narrowed(x))
			continue
		}
		number := goarith.Number{Value: x, Signed: isSigned(from)}
		converted.parts = append(converted.parts, goarith.Convert(&t.Builder, t.typeOf(to), isSigned(to), number))
	}
	return converted
}

// narrowable has the functions of package math that give the same for a float without the doubles, which are all that
// the package takes, or that are approximate anyway.
var narrowable = []ir.Op{ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Math}

func (t *translator) isNarrowable(x ir.Value) bool {
	return t.Type(x) == ir.Double && slices.Contains(narrowable, t.Op(x)) &&
		!slices.ContainsFunc(t.Args(x), func(arg ir.Value) bool { return t.single(arg) == ir.None })
}

func (t *translator) narrowed(x ir.Value) ir.Value {
	args := slices.Clone(t.Args(x))
	for i, arg := range args {
		args[i] = t.single(arg)
	}
	return t.Like(x, ir.Float, args...)
}

// single returns the float that a double is known to equal, or None.
func (t *translator) single(x ir.Value) ir.Value {
	switch in := t.At(x); in.Op {
	case ir.FPExt:
		return t.Arg(x, 0)
	case ir.Const:
		if double := math.Float64frombits(in.Aux); float64(float32(double)) == double {
			return t.Float(ir.Float, double)
		}
	}
	return ir.None
}
