// Package simplify finds a constant or an existing value that an instruction is equal to.
//
// It makes constants but never an instruction, so any pass may call it on anything it builds, in lowered IR too.
// Fold first tries to compute the instruction, if all operands are numbers (constant.go). Then it tries the
// identities of the operation's family: arithmetic.go, choice.go, float.go, cast.go, vector.go and aggregate.go.
//
// A rule is written "before => after", where x, y and z are any values and c is a constant. It is legal if the
// result is the same wherever the instruction's is defined. So a result may be more defined than the instruction:
// a number may replace poison, and an undefined operand may be taken as any number. It may never be less defined.
//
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
	switch op.Family() {
	case ir.IntArithmetic:
		if op.Arity() == 2 {
			return binaryIdentity(f, v, args[0], args[1])
		}
		return bitIdentity(f, v, args)
	case ir.Choices:
		return choiceIdentity(f, v, args)
	case ir.FloatArithmetic:
		return floatIdentity(f, v, args)
	case ir.Casts:
		return castIdentity(f, v, args[0])
	case ir.CrossLane:
		return foldVector(f, v, args)
	}
	return otherIdentity(f, v, args)
}

// isFoldable reports whether op computes a value and does nothing else.
func isFoldable(op ir.Op) bool {
	switch op.Family() {
	case ir.IntArithmetic, ir.Choices, ir.FloatArithmetic, ir.Casts, ir.OtherValues, ir.CrossLane:
		return true
	}
	return op == ir.Pair
}

func otherIdentity(f *ir.Func, v ir.Value, args []ir.Value) ir.Value {
	switch in := f.At(v); in.Op {
	case ir.Copy:
		return args[0]
	case ir.Phi:
		return onlyOperand(v, args)
	case ir.PtrAdd: // base + 0*scale => base, and base + index*0 => base
		if f.IsZero(args[1]) || in.Aux == 0 {
			return args[0]
		}
	case ir.ExtractValue:
		return member(f, args[0], in.Aux, in.Type)
	case ir.InsertValue:
		return reassembled(f, v)
	case ir.Pair:
		return foldPair(f, v, args[0], args[1])
	}
	return ir.None
}

// onlyOperand returns the one value that a phi takes, apart from itself.
//
//	p = phi [x, p, x]  =>  x
//
// Every way to the phi first comes by an edge that brings x, so x is defined there.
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

// ofType returns v if it has the type t, and otherwise None.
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
