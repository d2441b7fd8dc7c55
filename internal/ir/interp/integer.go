package interp

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

func fitsUnsigned(x *big.Int, n int) bool { return x.Sign() >= 0 && x.BitLen() <= n }

func fitsSigned(x *big.Int, n int) bool {
	if x.Sign() < 0 {
		x = new(big.Int).Not(x)
	}
	return x.BitLen() < n
}

// clamp returns the bits of the n-bit integer that is nearest to x.
func clamp(x *big.Int, n int, isSigned bool) *big.Int {
	switch {
	case isSigned && fitsSigned(x, n), !isSigned && fitsUnsigned(x, n):
		return wrap(x, n)
	case isSigned && x.Sign() < 0:
		return bit(n - 1)
	case isSigned:
		return ones(n - 1)
	case x.Sign() < 0:
		return zero
	}
	return ones(n)
}

// readsSigned reports whether an operation takes its operands as signed numbers.
func readsSigned(in *ir.Inst) bool {
	switch in.Op {
	case ir.SDiv, ir.SRem, ir.AShr, ir.SMin, ir.SMax, ir.SAddSat, ir.SSubSat, ir.SShlSat, ir.SMulHi, ir.SAvg, ir.SAbsDiff,
		ir.Abs, ir.SCmp, ir.SAddOverflow, ir.SSubOverflow, ir.SMulOverflow, ir.SExt, ir.TruncSSat, ir.TruncSUSat, ir.SIToFP:
		return true
	}
	return in.Op == ir.ICmp && in.Pred().IsSigned()
}

// exact returns the result, without bounds, of the arithmetic that an operation is a form of.
func exact(op ir.Op, x, y *big.Int) *big.Int {
	z := new(big.Int)
	switch op {
	case ir.Add, ir.SAddSat, ir.UAddSat, ir.SAddOverflow, ir.UAddOverflow, ir.SAvg, ir.UAvg:
		return z.Add(x, y)
	case ir.Sub, ir.SSubSat, ir.USubSat, ir.SSubOverflow, ir.USubOverflow, ir.SAbsDiff, ir.UAbsDiff:
		return z.Sub(x, y)
	case ir.Shl, ir.SShlSat, ir.UShlSat:
		return z.Lsh(x, uint(y.Uint64()))
	}
	return z.Mul(x, y)
}

func integerOp(in *ir.Inst, o *operands) (Lane, bool) {
	n, isSigned := o.types[0].ElemBits(), readsSigned(in)
	x, y := o.bits[0], o.bits[1]
	shifts := in.Op == ir.Shl || in.Op == ir.LShr || in.Op == ir.AShr || in.Op == ir.SShlSat || in.Op == ir.UShlSat
	if shifts && (!y.IsUint64() || y.Uint64() >= uint64(n)) {
		return Lane{}, false
	}
	if isSigned {
		x = signed(x, n)
	}
	if isSigned && y != nil && !shifts {
		y = signed(y, n)
	}
	to := in.Type.ElemBits()
	switch in.Op {
	case ir.ICmp:
		return truth(in.Pred()&outcome(x.Cmp(y)) != 0, to), true
	case ir.SCmp, ir.UCmp:
		return Lane{Bits: wrap(big.NewInt(int64(x.Cmp(y))), to)}, true
	case ir.SAddOverflow, ir.SSubOverflow, ir.SMulOverflow:
		return truth(!fitsSigned(exact(in.Op, x, y), n), to), true
	case ir.UAddOverflow, ir.USubOverflow, ir.UMulOverflow:
		return truth(!fitsUnsigned(exact(in.Op, x, y), n), to), true
	case ir.SAddSat, ir.UAddSat, ir.SSubSat, ir.USubSat, ir.SShlSat, ir.UShlSat:
		return Lane{Bits: clamp(exact(in.Op, x, y), n, isSigned)}, true
	case ir.Add, ir.Sub, ir.Mul, ir.Shl:
		return wrapping(in, x, y, n)
	case ir.Abs, ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		return unaryOp(in, x, n)
	case ir.FShl, ir.FShr:
		return Lane{Bits: funnel(in.Op, x, y, o.bits[2], n)}, true
	}
	z, ok := binaryOp(in, x, y, n)
	return Lane{Bits: wrap(z, n)}, ok
}

func outcome(order int) ir.Pred { return [...]ir.Pred{ir.IfLess, ir.IfEqual, ir.IfGreater}[order+1] }

func wrapping(in *ir.Inst, x, y *big.Int, n int) (Lane, bool) {
	z := exact(in.Op, x, y)
	if in.Op != ir.Shl && in.Has(ir.NSW) {
		y = signed(y, n)
	}
	if in.Has(ir.NUW) && !fitsUnsigned(z, n) || in.Has(ir.NSW) && !fitsSigned(exact(in.Op, signed(x, n), y), n) {
		return Lane{}, false
	}
	return Lane{Bits: wrap(z, n)}, true
}

func binaryOp(in *ir.Inst, x, y *big.Int, n int) (*big.Int, bool) {
	z := new(big.Int)
	switch in.Op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		if y.Sign() == 0 {
			return z, false
		}
		_, rest := z.QuoRem(x, y, new(big.Int))
		if in.Op == ir.URem || in.Op == ir.SRem {
			return rest, true
		}
		return z, !in.Has(ir.Exact) || rest.Sign() == 0
	case ir.LShr, ir.AShr:
		count := uint(y.Uint64())
		return z.Rsh(x, count), !in.Has(ir.Exact) || x.Sign() == 0 || x.TrailingZeroBits() >= count
	case ir.And:
		return z.And(x, y), true
	case ir.Or:
		return z.Or(x, y), !in.Has(ir.Disjoint) || new(big.Int).And(x, y).Sign() == 0
	case ir.Xor:
		return z.Xor(x, y), true
	case ir.SMin, ir.UMin, ir.SMax, ir.UMax:
		if (x.Cmp(y) < 0) == (in.Op == ir.SMin || in.Op == ir.UMin) {
			return x, true
		}
		return y, true
	case ir.SMulHi, ir.UMulHi:
		return z.Rsh(exact(in.Op, x, y), uint(n)), true
	case ir.SAvg, ir.UAvg:
		return z.Rsh(z.Add(exact(in.Op, x, y), one), 1), true
	case ir.SAbsDiff, ir.UAbsDiff:
		return z.Abs(exact(in.Op, x, y)), true
	}
	panic(stop{&Fault{Unsupported, in.Op.String() + " of integers"}})
}

func unaryOp(in *ir.Inst, x *big.Int, n int) (Lane, bool) {
	z, edge := new(big.Int), x.Sign() == 0
	switch in.Op {
	case ir.Abs:
		edge = !fitsSigned(z.Abs(x), n)
	case ir.Ctlz:
		z.SetInt64(int64(n - x.BitLen()))
	case ir.Cttz:
		z.SetUint64(uint64(z.SetBit(x, n, 1).TrailingZeroBits()))
	case ir.CtPop:
		var count uint
		for i := range n {
			count += x.Bit(i)
		}
		return Lane{Bits: number(uint64(count))}, true
	default:
		for i := range n {
			to := n - 1 - i
			if in.Op == ir.BSwap {
				to ^= 7
			}
			z.SetBit(z, to, x.Bit(i))
		}
		return Lane{Bits: z}, true
	}
	return Lane{Bits: z}, !edge || !in.Has(ir.EdgePoison)
}

func funnel(op ir.Op, high, low, amount *big.Int, n int) *big.Int {
	count := uint(new(big.Int).Mod(amount, big.NewInt(int64(n))).Uint64())
	if op == ir.FShl {
		count = uint(n) - count
	}
	z := new(big.Int).Lsh(high, uint(n))
	return wrap(z.Or(z, low).Rsh(z, count), n)
}
