package simplify

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// power returns 2 to the power of n.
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
	if in.Op == ir.ICmp {
		return in.Pred().IsSigned()
	}
	return in.Op.Unsigned() != in.Op || in.Op == ir.Abs || in.Op == ir.TruncSUSat
}

// foldBig computes any integer operation exactly, and then wraps, clamps or tests the result.
func foldBig(f *ir.Func, in *ir.Inst, args []ir.Value) ir.Value {
	width, signed := f.Type(args[0]).ElemBits(), readsSigned(in)
	x, y := toBig(f, args[0], signed), toBig(f, secondOrOnly(args), signed)
	var n *big.Int
	switch in.Op {
	case ir.ICmp:
		return truth(f, in.Type, in.Pred()&outcome(x.Cmp(y) < 0, x.Cmp(y) == 0) != 0)
	case ir.Shl, ir.LShr, ir.AShr, ir.SShlSat, ir.UShlSat:
		amount := toBig(f, args[1], false)
		if amount.Cmp(big.NewInt(int64(width))) >= 0 {
			return f.Undef(in.Type)
		}
		n = exactShift(in.Op, x, uint(amount.Uint64()))
	case ir.FShl, ir.FShr:
		n = exactFunnel(in.Op, width, x, y, toBig(f, args[2], false))
	case ir.CtPop, ir.Ctlz, ir.Cttz, ir.BSwap, ir.BitReverse:
		n = exactBits(in.Op, width, x)
	default:
		n = exact(in.Op, width, x, y)
	}
	switch {
	case n == nil: // such as a division by zero, which is left to happen at run time
		return ir.None
	case in.Op.IsOverflowTest():
		return truth(f, in.Type, clamp(n, width, signed).Cmp(n) != 0)
	case in.Op.Saturates():
		n = clamp(n, in.Type.ElemBits(), signed && in.Op != ir.TruncSUSat)
	}
	return fromBig(f, in.Type, n)
}

func exactShift(op ir.Op, x *big.Int, amount uint) *big.Int {
	if op == ir.LShr || op == ir.AShr {
		return new(big.Int).Rsh(x, amount)
	}
	return new(big.Int).Lsh(x, amount)
}

// exactFunnel shifts the number whose halves are high and low, so that the result is in the low bits.
func exactFunnel(op ir.Op, width int, high, low, amount *big.Int) *big.Int {
	right := uint(new(big.Int).Mod(amount, big.NewInt(int64(width))).Uint64())
	if op == ir.FShl {
		right = uint(width) - right
	}
	both := new(big.Int).Lsh(high, uint(width))
	both.Or(both, low)
	return both.Rsh(both, right)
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
		}
		if op == ir.UDiv || op == ir.SDiv {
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
		wantsLess := op == ir.SMin || op == ir.UMin
		if isLess := x.Cmp(y) < 0; isLess == wantsLess {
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
		count = int(n.SetBit(x, width, 1).TrailingZeroBits()) // the extra bit makes zero count as width
	case ir.BSwap:
		bytes := x.FillBytes(make([]byte, (width+7)/8))
		slices.Reverse(bytes)
		return n.SetBytes(bytes)
	case ir.BitReverse:
		for i := range width {
			n.SetBit(n, i, x.Bit(width-1-i))
		}
		return n
	}
	return n.SetInt64(int64(count))
}
