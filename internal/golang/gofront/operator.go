package gofront

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/weft/weft/internal/golang/goarith"
	"github.com/weft/weft/internal/ir"
)

var (
	integerOps = map[token.Token]ir.Op{token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor}
	floatOps   = map[token.Token]ir.Op{token.ADD: ir.FAdd, token.SUB: ir.FSub, token.MUL: ir.FMul, token.QUO: ir.FDiv}
	relations  = map[token.Token]goarith.Relation{
		token.EQL: goarith.Equal, token.NEQ: goarith.Unequal, token.LSS: goarith.Less, token.LEQ: goarith.AtMost, token.GTR: goarith.Greater, token.GEQ: goarith.AtLeast,
	}
)

func (t *translator) binary(v *ssa.BinOp) value {
	of := v.X.Type()
	if relation, compares := relations[v.Op]; compares {
		return scalar(t.compare(relation, of, t.valueOf(v.X), t.valueOf(v.Y)))
	}
	switch {
	case is(types.IsString, of):
		t.refuse("allocation, which joining strings needs,")
	case is(types.IsComplex, of):
		return t.complexOp(v.Op, t.valueOf(v.X).parts, t.valueOf(v.Y).parts)
	}
	x, y := t.number(v.X), t.number(v.Y)
	switch op := v.Op; {
	case is(types.IsFloat, of):
		return scalar(t.ApplyFlags(floatOps[op], t.floats, x.Value, y.Value))
	case op == token.AND_NOT:
		return scalar(t.Apply(ir.And, x.Value, t.Not(y.Value)))
	case op == token.QUO || op == token.REM:
		if t.Op(y.Value) != ir.Const || t.IsZero(y.Value) {
			t.check(t.CmpInt(ir.NE, y.Value, 0), "_ = y / x", t.Zero(ir.I64))
		}
		return scalar(goarith.Divide(&t.Builder, op == token.QUO, x, y.Value))
	case op == token.SHL || op == token.SHR:
		if n, constant := t.Sint(y.Value); y.Signed && (!constant || n < 0) {
			t.check(t.CmpInt(ir.SGE, y.Value, 0), "_ = y << x", t.Int(ir.I64, -1))
		}
		return scalar(goarith.Shift(&t.Builder, op == token.SHL, x, y.Value))
	case op == token.ADD && v.Block().Comment == "rangeindex.loop":
		return scalar(t.ApplyFlags(ir.Add, ir.NSW, x.Value, y.Value))
	}
	return scalar(t.Apply(integerOps[v.Op], x.Value, y.Value))
}

// complexOp multiplies in double precision, as Go does.
func (t *translator) complexOp(op token.Token, x, y []ir.Value) value {
	do := func(op ir.Op, x, y ir.Value) ir.Value { return t.ApplyFlags(op, t.floats, x, y) }
	switch op {
	case token.QUO:
		t.refuse("the division of complex numbers")
	case token.MUL:
		product := func(i, j int) ir.Value {
			return do(ir.FMul, t.Cast(ir.FPExt, ir.Double, x[i]), t.Cast(ir.FPExt, ir.Double, y[j]))
		}
		of := t.Type(x[0])
		return scalar(t.Cast(ir.FPTrunc, of, do(ir.FSub, product(0, 0), product(1, 1))), t.Cast(ir.FPTrunc, of, do(ir.FAdd, product(0, 1), product(1, 0))))
	}
	return scalar(do(floatOps[op], x[0], y[0]), do(floatOps[op], x[1], y[1]))
}

func (t *translator) compare(r goarith.Relation, of types.Type, x, y value) ir.Value {
	switch {
	case is(types.IsString, of):
		return t.compareStrings(r, x.parts, y.parts)
	case r == goarith.Unequal && !is(types.IsOrdered, of):
		return t.Not(t.compare(goarith.Equal, of, x, y))
	case x.callee != nil || y.callee != nil:
		t.refuse("comparing a function")
	}
	all := t.Bool(true)
	switch u := of.Underlying().(type) {
	case *types.Array:
		elem := func(v value, i ir.Value) value {
			return t.read(u.Elem(), t.PtrAdd(v.parts[0], i, uint64(sizes.Sizeof(u.Elem())), ir.InBounds))
		}
		n := t.Int(ir.I64, u.Len())
		return t.Cmp(ir.EQ, t.countWhile(n, func(i ir.Value) ir.Value { return t.compare(r, u.Elem(), elem(x, i), elem(y, i)) }), n)
	case *types.Struct:
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				all = t.Apply(ir.And, all, t.compare(r, u.Field(i).Type(), t.field(u, x, i), t.field(u, y, i)))
			}
		}
		return all
	}
	if is(types.IsComplex, of) {
		all = t.Cmp(ir.FOEQ, x.parts[1], y.parts[1])
	}
	return t.Apply(ir.And, all, goarith.Compare(&t.Builder, r, goarith.Number{Value: x.parts[0], Signed: isSigned(of)}, y.parts[0]))
}

// countWhile returns the first number below n for which a condition fails, or n.
func (t *translator) countWhile(n ir.Value, holds func(i ir.Value) ir.Value) ir.Value {
	header, body, done := t.newBlock(), t.newBlock(), t.newBlock()
	t.Jump(header)
	t.Block = header
	i := t.NewPhi(header, ir.I64, t.Zero(ir.I64))
	t.Branch(t.Cmp(ir.SLT, i, n), 0, body, done)
	t.Block = body
	goesOn := holds(i)
	t.AppendArg(i, t.ApplyFlags(ir.Add, ir.NSW, i, t.Int(ir.I64, 1)))
	t.Branch(goesOn, 0, header, done)
	t.Block = done
	return i
}

func (t *translator) unary(v *ssa.UnOp) value {
	switch v.Op {
	case token.MUL:
		return t.load(v.Type(), t.target(v.X))
	case token.NOT, token.XOR:
		return scalar(t.Not(t.number(v.X).Value))
	case token.ARROW:
		t.refuse("the use of a map or a channel")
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
	if !is(types.IsNumeric, v.Type()) || !is(types.IsNumeric, v.X.Type()) {
		t.refuse("a conversion that allocates, or goes through unsafe.Pointer,")
	}
	for _, x := range t.valueOf(v.X).parts {
		to := t.typeOf(v.Type())
		if narrow := t.inSingle(x); to == ir.Float && narrow != ir.None {
			return scalar(narrow)
		}
		converted.parts = append(converted.parts, goarith.Convert(&t.Builder, to, isSigned(v.Type()), goarith.Number{Value: x, Signed: isSigned(v.X.Type())}))
	}
	return converted
}

// inSingle returns the float that a function of package math gives for a float, where doing without the doubles,
// which are all that the package takes, gives the same or an approximation is allowed. Otherwise it returns None.
func (t *translator) inSingle(x ir.Value) ir.Value {
	isFunction := t.Op(x).IsOneOf(ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Round, ir.RoundEven, ir.Math)
	if t.Type(x) != ir.Double || !isFunction || t.Op(t.Arg(x, 0)) != ir.FPExt {
		return ir.None
	}
	return t.Like(x, ir.Float, t.Arg(t.Arg(x, 0), 0))
}
