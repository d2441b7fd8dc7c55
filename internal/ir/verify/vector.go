package verify

import "github.com/weft/weft/internal/ir"

// maxFields is the most vectors that LLVM's intrinsics interleave.
const maxFields = 8

func (c *Verifier) acrossLanes() bool {
	t := c.in.Type
	switch c.in.Op {
	case ir.VScale:
		return isInteger(t)
	case ir.StepVector:
		return t.IsInt() && t.IsVector()
	case ir.Splat:
		return t.IsVector() && c.arg(0) == t.Elem()
	case ir.LaneMask:
		return t.IsBool() && t.IsVector() && isInteger(c.arg(0)) && c.allAre(c.arg(0))
	case ir.ReduceOrdered:
		op := ir.Op(c.in.Sub)
		return (op == ir.FAdd || op == ir.FMul) && c.arg(0) == t && reduces(op, c.arg(1), t)
	}
	return len(c.args) > 0 && c.arg(0).IsVector() && c.ofVector(c.arg(0), t)
}

// ofVector checks an operation whose first operand is the vector x, and whose result has type t.
func (c *Verifier) ofVector(x, t ir.Type) bool {
	aux := c.in.Aux
	switch c.in.Op {
	case ir.ExtractLane:
		return t == x.Elem() && isInteger(c.arg(1))
	case ir.InsertLane:
		return t == x && c.arg(1) == x.Elem() && isInteger(c.arg(2))
	case ir.Shuffle:
		return c.shuffle(x, t)
	case ir.Concat:
		return c.allAre(x) && isMultiple(t, x, 2)
	case ir.Subvector:
		return isPart(t, x, aux)
	case ir.InsertSubvector:
		return t == x && isPart(c.arg(1), x, aux)
	case ir.Reverse:
		return t == x
	case ir.Splice:
		return t == x && c.allAre(x) && (x.IsScalable() || aux+uint64(x.Lanes()) <= uint64(2*x.Lanes()))
	case ir.Interleave:
		return len(c.args) >= 2 && len(c.args) <= maxFields && c.allAre(x) && isMultiple(t, x, len(c.args))
	case ir.Deinterleave:
		return aux >= 2 && aux <= maxFields && uint64(c.in.Sub) < aux && isMultiple(x, t, int(aux))
	case ir.Compress:
		return t == x && c.arg(1) == x.AsBool() && c.arg(2) == x
	case ir.Lookup:
		return isTable(x) && t == c.arg(1) && t.IsVector() && t == x.WithLanes(t.Lanes())
	case ir.Reduce:
		return reduces(ir.Op(c.in.Sub), x, t)
	case ir.PartialAdd:
		return t == x && !t.IsPtr() && isMultiple(c.arg(1), x, c.arg(1).Lanes()/x.Lanes())
	}
	return x.IsBool() && isInteger(t)
}

func (c *Verifier) shuffle(x, t ir.Type) bool {
	mask := c.f.Mask(c.v)
	for _, lane := range mask {
		if lane < -1 || int(lane) >= 2*x.Lanes() {
			return false
		}
	}
	return !x.IsScalable() && c.allAre(x) && len(mask) > 0 && t == x.WithLanes(len(mask))
}

// isTable reports whether a vector is a power of two of ordinary integers, each of which can number them all.
func isTable(t ir.Type) bool {
	isOrdinary := t.Elem() == ir.I8 || t.Elem() == ir.I16 || t.Elem() == ir.I32 || t.Elem() == ir.I64
	return isOrdinary && !t.IsScalable() && ir.IsPow2(t.Lanes()) && ir.Log2(t.Lanes()) <= t.ElemBits()
}

// isMultiple reports whether the vector whole has n times the lanes of the vector part.
func isMultiple(whole, part ir.Type, n int) bool {
	return whole.IsVector() && part.IsVector() && whole.Lanes() == n*part.Lanes() && whole.WithLanes(1) == part.WithLanes(1)
}

func isPart(part, whole ir.Type, first uint64) bool {
	if !part.IsVector() || part.Elem() != whole.Elem() || first > 1<<20 {
		return false
	}
	if part.IsScalable() != whole.IsScalable() {
		return whole.IsScalable()
	}
	return int(first)+part.Lanes() <= whole.Lanes()
}

func reduces(op ir.Op, x, t ir.Type) bool {
	if !x.IsVector() || t != x.Elem() {
		return false
	}
	if op == ir.FAdd || op == ir.FMul || op.IsFloatMinMax() {
		return t.IsFloat()
	}
	return t.IsInt() && (op == ir.Add || op == ir.Mul || op.IsLogic() || op.IsIntMinMax())
}
