package analysis

import "github.com/weft/weft/internal/ir"

// SignBits returns how many high bits of each lane of v are sure to equal its sign, which is at least 1.
// For a mask it is the lane's width.
func SignBits(f *ir.Func, v ir.Value) int {
	n := signBits(f, v, 0)
	if t := f.Type(v); n < t.ElemBits() && t.IsInt() {
		return max(n, KnownBits(f, v).signBits())
	}
	return n
}

func (k Known) signBits() int { return max(1, k.LeadingZeros(), leadingOnes(k.One, k.Width)) }

func signBits(f *ir.Func, v ir.Value, depth int) int {
	v = f.Resolve(v)
	in := f.At(v)
	width := in.Type.ElemBits()
	switch {
	case !in.Type.IsInt():
		return 1
	case in.Op == ir.Const:
		return knownBits(f, v, depth).signBits()
	case in.Op == ir.ConstList:
		return leastSignBits(f, f.Args(v), width, depth)
	case in.Op == ir.SCmp || in.Op == ir.UCmp:
		return width - 1
	case in.Op.IsOverflowTest() || in.Op.IsOneOf(ir.ICmp, ir.FCmp, ir.IsFPClass, ir.LaneMask):
		return width
	case depth >= maxDepth:
		return 1
	case in.Op.IsCast():
		return max(1, castSignBits(f, v, depth+1))
	}
	return max(1, operationSignBits(f, v, depth+1))
}

func castSignBits(f *ir.Func, v ir.Value, depth int) int {
	in, x := f.At(v), f.Arg(v, 0)
	width, from := in.Type.ElemBits(), f.Type(x).ElemBits()
	switch in.Op {
	case ir.SExt, ir.Trunc, ir.TruncSSat:
		return signBits(f, x, depth) + width - from
	case ir.ZExt:
		return width - from
	case ir.Bitcast:
		n := signBits(f, x, depth)
		if from == width {
			return n
		}
		if n == from && from%width == 0 { // each part of a lane of equal bits has equal bits
			return width
		}
	}
	return 1
}

func operationSignBits(f *ir.Func, v ir.Value, depth int) int {
	args, width := f.Args(v), f.Type(v).ElemBits()
	switch op := f.Op(v); op {
	case ir.And, ir.Or, ir.Xor, ir.SMin, ir.SMax, ir.UMin, ir.UMax, ir.SAvg:
		return leastSignBits(f, args, width, depth)
	case ir.Add, ir.Sub: // a carry takes at most one bit
		return leastSignBits(f, args, width, depth) - 1
	case ir.Abs, ir.SDiv: // negating the least number of a range takes one
		return signBits(f, args[0], depth) - 1
	case ir.SRem:
		return max(signBits(f, args[0], depth), signBits(f, args[1], depth))
	case ir.Mul: // a product has at most the significant bits of both factors
		return signBits(f, args[0], depth) + signBits(f, args[1], depth) - width - 1
	case ir.Select:
		return leastSignBits(f, args[1:], width, depth)
	case ir.Phi:
		if len(args) > maxPhiOperands {
			return 1
		}
		return leastSignBits(f, args, width, max(depth, maxDepth-2))
	case ir.AShr, ir.Shl, ir.LShr:
		return shiftSignBits(f, op, args[0], args[1], depth)
	}
	return leastSignBits(f, laneSources(f, v), width, depth)
}

func shiftSignBits(f *ir.Func, op ir.Op, x, by ir.Value, depth int) int {
	width := f.Type(x).ElemBits()
	n, constant := f.Uint(f.Resolve(by))
	known := constant && n < uint64(width)
	switch {
	case known && op == ir.LShr:
		return int(n)
	case known && op == ir.Shl:
		return signBits(f, x, depth) - int(n)
	case known:
		return min(width, signBits(f, x, depth)+int(n))
	case op == ir.AShr:
		return signBits(f, x, depth)
	}
	return 1
}

func leastSignBits(f *ir.Func, values []ir.Value, width, depth int) int {
	if len(values) == 0 {
		return 1
	}
	least := width
	for _, v := range values {
		least = min(least, signBits(f, v, depth))
		if least == 1 || f.Type(v).ElemBits() != width {
			return 1
		}
	}
	return least
}
