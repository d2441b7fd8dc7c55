package elementary

import (
	"math"
	"math/big"
	"sync"

	"github.com/weft/weft/internal/ir"
)

// The bits of 2/π that the largest double needs: those down to its last, and a window of 190 more.
const (
	lastExponent = 2046
	tableBits    = lastExponent - 1075 + 190
	tableWords   = tableBits/64 + 2
)

// twoOverPi is 2/π times 2^tableBits, by Machin's formula.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const precision = tableBits + 64
	arccot := func(n int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(1), precision)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return sum
	}
	quarterPi := new(big.Int).Sub(new(big.Int).Lsh(arccot(5), 2), arccot(239))
	return quarterPi.Quo(new(big.Int).Lsh(big.NewInt(1), precision+tableBits-1), quarterPi)
})

// SinCosOfLarge returns the sine and the cosine of a scalar that is too large for SinCos. Like Payne and Hanek, it
// multiplies by only those bits of 2/π that matter to the fraction of a turn.
func SinCosOfLarge(in *ir.Builder, operand ir.Value) (sin, cos ir.Value) {
	x := in.Cast(ir.FPExt, ir.Double, operand)
	b := builderFor(in, x)
	table := b.Alloca(ir.I64, 8*tableWords, 8)
	for i := range tableWords {
		word := new(big.Int).Rsh(twoOverPi(), uint(64*i))
		word.And(word, new(big.Int).SetUint64(math.MaxUint64))
		b.Store(b.Offset(table, int64(8*i)), b.Const(ir.I64, word.Uint64()), 8)
	}
	// The window starts at a whole byte, and the significand makes up for the bits between.
	exponent := b.ApplyInt(ir.UMin, b.ApplyInt(ir.LShr, b.bits(b.Apply(ir.FAbs, x)), b.fraction), lastExponent)
	skipped := b.Apply(ir.Sub, b.Int(ir.I64, lastExponent), exponent)
	significand := b.ApplyInt(ir.Or, b.ApplyInt(ir.And, b.bits(x), 1<<b.fraction-1), 1<<b.fraction)
	significand = b.Apply(ir.Shl, significand, b.ApplyInt(ir.And, b.Neg(skipped), 7))
	window := b.PtrAdd(table, b.ApplyInt(ir.LShr, b.ApplyInt(ir.Add, skipped, 7), 3), 1, 0)
	wide := func(x ir.Value) ir.Value { return b.Cast(ir.ZExt, ir.I128, x) }
	upperProduct := b.Apply(ir.Mul, wide(significand), b.Load(ir.I128, b.Offset(window, 8), 1))
	turns := b.Apply(ir.Add, upperProduct, wide(b.Apply(ir.UMulHi, significand, b.Load(ir.I64, window, 1))))

	high := func(x ir.Value) ir.Value { return b.Cast(ir.Trunc, ir.I64, b.ApplyInt(ir.LShr, x, 64)) }
	quarters, rest := b.ApplyInt(ir.LShr, b.ApplyInt(ir.Add, high(turns), 1<<61), 62), b.ApplyInt(ir.Shl, turns, 2)
	lowWord := b.Cast(ir.UIToFP, b.t, b.Cast(ir.Trunc, ir.I64, rest))
	fraction := b.mulAdd(lowWord, b.real(0x1p-64), b.Cast(ir.SIToFP, b.t, high(rest)))
	r := b.mulAdd(fraction, b.real(math.Pi*0x1p-65), b.Apply(ir.FSub, x, x)) // which is no number for an infinity
	sin, cos = b.turn(r, quarters, x)
	return b.Cast(ir.FPTrunc, b.Type(operand), sin), b.Cast(ir.FPTrunc, b.Type(operand), cos)
}
