package simplify

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// choiceIdentity folds a comparison, a test, a Select or a Freeze.
func choiceIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch in := f.At(v); in.Op {
	case ir.ICmp:
		if isNumber(f, args[0]) {
			return compareIdentity(f, in.Type, in.Pred().Swapped(), args[1], args[0])
		}
		return compareIdentity(f, in.Type, in.Pred(), args[0], args[1])
	case ir.FCmp:
		// Without NaNs, any two numbers are ordered. Nothing else is known: x == x is false for a NaN.
		switch p, noNaNs := in.Pred(), in.Has(ir.NoNaNs); {
		case p == ir.FTrue, p == ir.FORD && noNaNs:
			return truth(f, in.Type, true)
		case p == ir.FFalse, p == ir.FUNO && noNaNs:
			return truth(f, in.Type, false)
		}
	case ir.Select:
		return selectIdentity(f, args[0], args[1], args[2])
	case ir.Freeze: // freeze x => x, if x is never poison
		if f.Op(args[0]).IsOneOf(ir.Freeze, ir.Symbol, ir.Alloca) {
			return args[0]
		}
	default:
		if in.Op.IsOverflowTest() && cannotOverflow(f, in.Op, args[0], args[1]) {
			return f.Zero(in.Type)
		}
	}
	return ir.None
}

// cannotOverflow reports whether a test for overflow is sure to fail, since an operand is zero or both are narrow.
func cannotOverflow(f *ir.Func, test ir.Op, x, y ir.Value) bool {
	if f.IsZero(y) || test.Commutes() && f.IsZero(x) { // but 0 - y may overflow
		return true
	}
	width := f.Type(x).ElemBits()
	switch test {
	case ir.SAddOverflow, ir.SSubOverflow: // which need one more bit
		return analysis.SignBits(f, x) > 1 && analysis.SignBits(f, y) > 1
	case ir.UAddOverflow:
		return analysis.KnownBits(f, x).IsNonNegative() && analysis.KnownBits(f, y).IsNonNegative()
	case ir.SMulOverflow: // a product needs the bits of both factors
		return analysis.SignBits(f, x)+analysis.SignBits(f, y) > width+1
	case ir.UMulOverflow:
		return analysis.KnownBits(f, x).ActiveBits()+analysis.KnownBits(f, y).ActiveBits() <= width
	}
	return false
}

// compareIdentity folds a comparison of integers or pointers, to a mask of type t. A constant comes second.
//
//	x <= x              =>  true
//	(y & 7) < 8         =>  true, if unsigned
//	(zext i1 y) != 0    =>  y
func compareIdentity(f *ir.Func, t ir.Type, p ir.Pred, x, y ir.Value) ir.Value {
	if x == y {
		return truth(f, t, p&ir.IfEqual != 0)
	}
	if f.Op(y) != ir.Const {
		return ir.None
	}
	// A predicate is the set of outcomes for which it holds.
	c := f.At(y).Aux
	switch possible := possibleOutcomes(f, x, c, p.IsSigned()); p & possible {
	case 0:
		return truth(f, t, false)
	case possible:
		return truth(f, t, true)
	}
	isNotZero, isOne := p == ir.NE && c == 0, p == ir.EQ && c == 1
	switch op := f.Op(x); {
	case t.IsBool() && op == ir.ZExt && (isNotZero || isOne), t.IsBool() && op == ir.SExt && isNotZero:
		return ofType(f, operand(f, x, 0), t) // which has that type only if it is an i1
	case f.Type(x).ElemBits() == 1 && (isNotZero || isOne):
		return ofType(f, x, t)
	}
	return ir.None
}

// possibleOutcomes returns how x may compare with the constant whose bits are c.
func possibleOutcomes(f *ir.Func, x ir.Value, c uint64, signed bool) ir.Pred {
	width := f.Type(x).ElemBits()
	rank := c // its place in the order, from 0
	if signed {
		rank ^= 1 << (width - 1)
	}
	switch {
	case rank == 0 && !signed && isNonNull(f, x):
		return ir.IfGreater
	case rank == 0:
		return ir.IfEqual | ir.IfGreater
	case rank == ir.LowBits(width):
		return ir.IfLess | ir.IfEqual
	case !signed && rank > upperBound(f, x):
		return ir.IfLess
	case !signed && rank == upperBound(f, x):
		return ir.IfLess | ir.IfEqual
	}
	return ir.IfLess | ir.IfEqual | ir.IfGreater
}

// upperBound returns a bound on an unsigned value of at most 64 bits, from the last operation that made it.
// That is enough to drop the bounds check on an index into a table.
func upperBound(f *ir.Func, x ir.Value) uint64 {
	all := ir.LowBits(f.Type(x).ElemBits())
	switch op := f.Op(x); op {
	case ir.ZExt:
		return upperBound(f, operand(f, x, 0))
	case ir.Trunc:
		if wide := operand(f, x, 0); f.Type(wide).ElemBits() <= 64 {
			return min(all, upperBound(f, wide))
		}
	case ir.And, ir.LShr, ir.URem:
		switch n, ok := f.Uint(operand(f, x, 1)); {
		case !ok:
		case op == ir.And:
			return n
		case op == ir.LShr:
			return all >> n
		case op == ir.URem && n > 0:
			return n - 1
		}
	}
	return all
}

// isNonNull reports whether v is the address of an object. Outside address space 0, that may be zero.
func isNonNull(f *ir.Func, v ir.Value) bool {
	if t := f.Type(v); !t.IsPtr() || t.AddrSpace() != 0 {
		return false
	}
	g := f.GlobalOf(v)
	return f.Op(v) == ir.Alloca || g != nil && g.Linkage != ir.ExternWeak // a weak one may be missing
}

// selectIdentity folds cond ? then : otherwise.
func selectIdentity(f *ir.Func, cond, then, otherwise ir.Value) ir.Value {
	// An undefined arm may equal the other. That one must be a constant: any other value might be poison, which is
	// less defined.
	onlyThenMatters := f.Op(otherwise) == ir.Undef && f.Op(then).IsConst()
	onlyOtherwiseMatters := f.Op(then) == ir.Undef && f.Op(otherwise).IsConst()
	switch {
	case then == otherwise || f.IsOnes(cond) || onlyThenMatters:
		return then
	case f.IsZero(cond) || f.Op(cond) == ir.Undef || onlyOtherwiseMatters:
		return otherwise
	case selectsItsCondition(f, cond, then, otherwise):
		return cond
	case f.Op(then) == ir.MaskedLoad && operand(f, then, 1) == cond && operand(f, then, 2) == otherwise:
		return then // the load has made this choice already
	case f.Op(cond) == ir.ICmp && f.Type(then).IsInt():
		// Not for pointers: two that are equal may still belong to different objects.
		return selectOnEquality(f, cond, then, otherwise)
	}
	return ir.None
}

// selectsItsCondition reports whether a choice is cond ? true : false, where cond may stand for either constant.
func selectsItsCondition(f *ir.Func, cond, then, otherwise ir.Value) bool {
	if f.Type(cond) != f.Type(then) {
		return false
	}
	return (f.IsOnes(then) || then == cond) && (f.IsZero(otherwise) || otherwise == cond)
}

// selectOnEquality folds a choice between the two integers that are compared. Where they are equal, either will do.
//
//	x == y ? x : y  =>  y
//	x != y ? x : y  =>  x
func selectOnEquality(f *ir.Func, cond, then, otherwise ir.Value) ir.Value {
	x, y := operand(f, cond, 0), operand(f, cond, 1)
	comparesTheArms := x == then && y == otherwise || y == then && x == otherwise
	switch p := f.At(cond).Pred(); {
	case comparesTheArms && p == ir.EQ:
		return otherwise
	case comparesTheArms && p == ir.NE:
		return then
	}
	return ir.None
}
