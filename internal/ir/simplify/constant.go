package simplify

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// foldLanes computes a lanewise operation on constants: once if all are uniform, and else for each lane.
func foldLanes(f *ir.Func, v ir.Value) ir.Value {
	in := *f.At(v) // a copy, as making a constant may move the function's instructions
	var all, lane [3]ir.Value
	args, uniform := all[:copy(all[:], f.Args(v))], true
	for _, arg := range args {
		uniform = uniform && f.Op(arg) != ir.ConstList
	}
	if uniform {
		return foldUniform(f, &in, args)
	}
	if in.Type.IsAggregate() { // a Select or Freeze of one, which has members and no lanes
		return ir.None
	}
	t := in.Type
	in.Type = t.Elem()
	return byLane(f, t, func(i int) ir.Value {
		for j, arg := range args {
			lane[j] = f.Resolve(f.ConstLane(arg, i))
		}
		if !allNumbers(f, lane[:len(args)]) {
			return ir.None
		}
		return foldUniform(f, &in, lane[:len(args)])
	})
}

// byLane returns the constant vector of some lanes, or None if one of them is None.
func byLane(f *ir.Func, t ir.Type, lane func(i int) ir.Value) ir.Value {
	var space [64]ir.Value
	members := space[:0]
	for i := range t.Lanes() {
		m := lane(i)
		if m == ir.None {
			return ir.None
		}
		members = append(members, m)
	}
	if !t.IsVector() {
		return members[0]
	}
	return f.ConstList(t, members)
}

// foldUniform computes an operation on constants whose lanes are all equal. An undefined operand counts as zero,
// unless the operation passes it on.
func foldUniform(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	switch in.Op {
	case ir.Select:
		if f.IsZero(args[0]) {
			return args[2]
		}
		return args[1]
	case ir.Freeze:
		return zeroIfUndef(f, args[0])
	}
	var space [3]ir.Value
	wide := in.Type.ElemBits() > 64
	for i, arg := range args {
		if f.Op(arg) == ir.Undef && passesOnUndef(in.Op, i) {
			return f.Undef(in.Type)
		}
		space[i] = zeroIfUndef(f, arg)
		wide = wide || f.Op(space[i]) == ir.WideConst
	}
	args = space[:len(args)]
	if in.Type.IsFloat() || f.Type(args[0]).IsFloat() {
		return foldFloat(f, in, args)
	}
	if !wide {
		x, y := f.At(args[0]), f.At(secondOrOnly(args))
		if result, ok := foldWord(in, x.Type.ElemBits(), x.Aux, y.Aux); ok {
			return f.Const(in.Type, result)
		}
	}
	return foldBig(f, in, args)
}

// secondOrOnly returns the second operand. An operation that has none ignores it, and gets the first.
func secondOrOnly(args []ir.Value) ir.Value { return args[min(1, len(args)-1)] }

func zeroIfUndef(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.Undef {
		return f.Zero(f.Type(v))
	}
	return v
}

// passesOnUndef reports whether the result can be anything, or poison, if operand i can. That is not so of
// x & undef, whose bits are clear where those of x are.
func passesOnUndef(op ir.Op, i int) bool {
	switch op {
	case ir.Add, ir.Sub, ir.Xor, ir.Trunc, ir.FNeg, ir.BSwap, ir.BitReverse, ir.PtrAdd, ir.IntToPtr:
		return true
	case ir.Shl, ir.LShr, ir.AShr:
		return i == 1 // the amount may be too large
	}
	return false
}

// foldWord computes the common operations on integers of at most 64 bits, and leaves the rest to foldBig.
// The result may have bits set above its width. Flags such as nsw are ignored, since a number may replace poison.
func foldWord(in *ir.Inst, width int, x, y uint64) (result uint64, ok bool) {
	sx, sy := ir.SignExtend(x, width), ir.SignExtend(y, width)
	switch in.Op {
	case ir.Add:
		return x + y, true
	case ir.PtrAdd:
		return x + y*in.Aux, true
	case ir.Sub:
		return x - y, true
	case ir.Mul:
		return x * y, true
	case ir.And:
		return x & y, true
	case ir.Or:
		return x | y, true
	case ir.Xor:
		return x ^ y, true
	case ir.Shl:
		return x << y, y < uint64(width)
	case ir.LShr:
		return x >> y, y < uint64(width)
	case ir.AShr:
		return uint64(sx >> y), y < uint64(width)
	case ir.Trunc, ir.ZExt, ir.PtrToInt, ir.IntToPtr:
		return x, true
	case ir.SExt:
		return uint64(sx), true
	case ir.CtPop:
		return uint64(bits.OnesCount64(x)), true
	case ir.ICmp:
		less := x < y
		if in.Pred().IsSigned() {
			less = sx < sy
		}
		if in.Pred()&outcome(less, x == y) != 0 {
			return ^uint64(0), true
		}
		return 0, true
	}
	return 0, false
}

// outcome returns the result of a comparison, for testing against a predicate.
func outcome(less, equal bool) ir.Pred {
	switch {
	case less:
		return ir.IfLess
	case equal:
		return ir.IfEqual
	}
	return ir.IfGreater
}
