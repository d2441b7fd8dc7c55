// Package simplify finds a constant or an existing value that an instruction is equal to.
//
// It makes constants but never an instruction, so any pass may call it on anything it builds, in lowered IR too.
// A result may be more defined than the instruction: it may be a number where that was poison.
// Library functions are not folded, since the result would depend on the host.
package simplify

import "github.com/weft/weft/internal/ir"

// Fold returns a value that can stand for the instruction v, or None. v need not be in a block.
// Its operands are resolved, and nothing else about it changes.
func Fold(f *ir.Func, v ir.Value) ir.Value {
	op := f.Op(v)
	if !isFoldable(op) {
		return ir.None
	}
	args := f.ResolveArgs(v)
	if len(args) > 0 && op.IsLanewise() && allNumbers(f, args) {
		if c := foldLanes(f, v); c != ir.None {
			return c
		}
	}
	switch {
	case op.IsIntArithmetic() && op.Arity() == 2:
		return binaryIdentity(f, v, args[0], args[1])
	case op.IsIntArithmetic():
		return bitIdentity(f, v, args)
	case op.Family() == ir.Choices:
		return choiceIdentity(f, v, args)
	case op.IsFloatArithmetic():
		return floatIdentity(f, v, args)
	case op.IsCast():
		return castIdentity(f, v, args[0])
	case op == ir.Pair:
		return foldPair(f, v, args[0], args[1])
	case op.IsCrossLane():
		return foldVector(f, v, args)
	}
	switch op {
	case ir.Copy:
		return args[0]
	case ir.Phi:
		return onlyOperand(v, args)
	case ir.PtrAdd:
		if f.IsZero(args[1]) || f.At(v).Aux == 0 {
			return args[0]
		}
	case ir.ExtractValue:
		return member(f, args[0], f.At(v).Aux, f.Type(v))
	case ir.InsertValue:
		return reassembled(f, v)
	}
	return ir.None
}

// isNumber reports whether v is a constant other than an address. A ConstList may still hold addresses.
func isNumber(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op == ir.Const || op == ir.WideConst || op == ir.ConstList || op == ir.Undef
}

func allNumbers(f *ir.Func, values []ir.Value) bool {
	for _, v := range values {
		if !isNumber(f, v) {
			return false
		}
	}
	return true
}

// operand returns v's operand i, without copies.
func operand(f *ir.Func, v ir.Value, i int) ir.Value { return f.Resolve(f.Arg(v, i)) }

// ofType returns v if it has the type t.
func ofType(f *ir.Func, v ir.Value, t ir.Type) ir.Value {
	if f.Type(v) != t {
		return ir.None
	}
	return v
}

// truth returns a mask of type t, whose true lanes have all bits set.
func truth(f *ir.Func, t ir.Type, holds bool) ir.Value {
	if holds {
		return f.Int(t, -1)
	}
	return f.Zero(t)
}

// onlyOperand returns the one value that a phi takes, apart from itself.
func onlyOperand(phi ir.Value, args []ir.Value) ir.Value {
	only := ir.None
	for _, arg := range args {
		if arg != phi && arg != only {
			if only != ir.None {
				return ir.None
			}
			only = arg
		}
	}
	return only
}

// isFoldable reports whether op computes a value and does nothing else.
func isFoldable(op ir.Op) bool {
	switch op.Family() {
	case ir.IntArithmetic, ir.Choices, ir.FloatArithmetic, ir.Casts, ir.OtherValues, ir.CrossLane:
		return true
	}
	return op == ir.Pair
}
