package simplify

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
)

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func lowBits(n int) *big.Int { return new(big.Int).Sub(power(n), big.NewInt(1)) }

// toBig returns the number that a Const or WideConst stands for.
func toBig(f *ir.Func, v ir.Value, signed bool) *big.Int {
	var bytes []byte
	for _, word := range slices.Backward(f.Words(v)) {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	n := new(big.Int).SetBytes(bytes)
	if width := f.Type(v).ElemBits(); signed && n.Bit(width-1) != 0 {
		n.Sub(n, power(width))
	}
	return n
}

// fromBig returns the constant with the low bits of n.
func fromBig(f *ir.Func, t ir.Type, n *big.Int) ir.Value {
	words := make([]uint64, (t.ElemBits()+63)/64)
	bytes := new(big.Int).And(n, lowBits(t.ElemBits())).FillBytes(make([]byte, 8*len(words)))
	for i := range words {
		words[i] = binary.BigEndian.Uint64(bytes[len(bytes)-8*i-8:])
	}
	return f.WideConst(t, words)
}

// clamp returns the integer of a width that is nearest to n.
func clamp(n *big.Int, width int, signed bool) *big.Int {
	least, most := new(big.Int), lowBits(width)
	if signed {
		least, most = least.Neg(power(width-1)), lowBits(width-1)
	}
	if n.Cmp(least) < 0 {
		return least
	} else if n.Cmp(most) > 0 {
		return most
	}
	return n
}

// readsSigned reports whether the instruction takes its integer operands as signed.
func readsSigned(in *ir.Inst) bool {
	switch in.Op {
	case ir.SDiv, ir.SRem, ir.AShr, ir.SMin, ir.SMax, ir.SAddSat, ir.SSubSat, ir.SShlSat, ir.SMulHi, ir.SAvg, ir.SAbsDiff,
		ir.Abs, ir.SCmp, ir.SAddOverflow, ir.SSubOverflow, ir.SMulOverflow, ir.SExt, ir.TruncSSat, ir.TruncSUSat, ir.SIToFP:
		return true
	}
	return in.Op == ir.ICmp && in.Pred().IsSigned()
}

// foldBig computes any integer operation exactly, and then wraps, clamps or tests the result.
func foldBig(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	width, signed := f.Type(args[0]).ElemBits(), readsSigned(in)
	x, y := toBig(f, args[0], signed), toBig(f, args[min(1, len(args)-1)], signed)
	var n *big.Int
	switch in.Op {
	case ir.ICmp:
		return truth(f, in.Type, in.Pred()&outcome(x.Cmp(y) < 0, x.Cmp(y) == 0) != 0)
	case ir.Shl, ir.LShr, ir.AShr, ir.SShlSat, ir.UShlSat:
		if y = toBig(f, args[1], false); y.Cmp(big.NewInt(int64(width))) >= 0 {
			return f.Undef(in.Type)
		}
		n = new(big.Int).Lsh(x, uint(y.Uint64()))
		if in.Op == ir.LShr || in.Op == ir.AShr {
			n.Rsh(x, uint(y.Uint64()))
		}
	case ir.FShl, ir.FShr:
		by := toBig(f, args[2], false)
		right := uint(by.Mod(by, big.NewInt(int64(width))).Uint64())
		if in.Op == ir.FShl {
			right = uint(width) - right
		}
		n = x.Rsh(x.Or(x.Lsh(x, uint(width)), y), right)
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		n = exactBits(in.Op, width, x)
	default:
		if n = exact(in.Op, width, x, y); n == nil {
			return ir.None
		}
	}
	switch {
	case in.Op.IsOverflowTest():
		return truth(f, in.Type, clamp(n, width, signed) != n)
	case in.Op.Saturates():
		n = clamp(n, in.Type.ElemBits(), signed && in.Op != ir.TruncSUSat)
	}
	return fromBig(f, in.Type, n)
}

// exact returns the unbounded result of an operation, or nil if it has none.
func exact(op ir.Op, width int, x, y *big.Int) *big.Int {
	n := new(big.Int)
	switch op {
	case ir.Add, ir.SAddSat, ir.UAddSat, ir.SAddOverflow, ir.UAddOverflow:
		return n.Add(x, y)
	case ir.Sub, ir.SSubSat, ir.USubSat, ir.SSubOverflow, ir.USubOverflow:
		return n.Sub(x, y)
	case ir.Mul, ir.SMulOverflow, ir.UMulOverflow:
		return n.Mul(x, y)
	case ir.SMulHi, ir.UMulHi:
		return n.Rsh(n.Mul(x, y), uint(width))
	case ir.SAvg, ir.UAvg:
		return n.Rsh(n.Add(n.Add(x, y), big.NewInt(1)), 1)
	case ir.SAbsDiff, ir.UAbsDiff:
		return n.Abs(n.Sub(x, y))
	case ir.Abs:
		return n.Abs(x)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		if y.Sign() == 0 {
			return nil
		} else if op == ir.UDiv || op == ir.SDiv {
			return n.Quo(x, y)
		}
		return n.Rem(x, y)
	case ir.And:
		return n.And(x, y)
	case ir.Or:
		return n.Or(x, y)
	case ir.Xor:
		return n.Xor(x, y)
	case ir.SMin, ir.UMin, ir.SMax, ir.UMax:
		if (x.Cmp(y) < 0) == (op == ir.SMin || op == ir.UMin) {
			return x
		}
		return y
	case ir.SCmp, ir.UCmp:
		return big.NewInt(int64(x.Cmp(y)))
	case ir.Trunc, ir.ZExt, ir.SExt, ir.TruncSSat, ir.TruncUSat, ir.TruncSUSat, ir.PtrToInt, ir.IntToPtr:
		return x
	}
	return nil
}

// exactBits counts or reorders the bits of the unsigned x.
func exactBits(op ir.Op, width int, x *big.Int) *big.Int {
	n, count := new(big.Int), 0
	switch op {
	case ir.CtPop:
		for _, word := range x.Bits() {
			count += bits.OnesCount(uint(word))
		}
	case ir.Ctlz:
		count = width - x.BitLen()
	case ir.Cttz:
		count = int(n.SetBit(x, width, 1).TrailingZeroBits())
	case ir.BSwap:
		bytes := x.FillBytes(make([]byte, (width+7)/8))
		slices.Reverse(bytes)
		return n.SetBytes(bytes)
	default:
		for i := range width {
			n.SetBit(n, i, x.Bit(width-1-i))
		}
		return n
	}
	return n.SetInt64(int64(count))
}
