package irgen

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func (g *generator) randomBits(n int) *big.Int {
	x := new(big.Int)
	for x.BitLen() <= n {
		x.Or(x.Lsh(x, 64), new(big.Int).SetUint64(g.Uint64()))
	}
	return x.Mod(x, power(n))
}

// bits returns a scalar of type t, with a liking for the edges of its range.
func (g *generator) bits(t ir.Type) *big.Int {
	if t.IsFloat() {
		return g.floatBits(t)
	}
	width, near := t.Bits(), big.NewInt(int64(g.IntN(3)-1))
	switch g.IntN(8) {
	case 0:
	case 1:
		near.Add(near, power(width-1))
	case 2:
		near.Add(near, power(g.IntN(width)))
	case 3:
		near.SetInt64(int64(g.IntN(41) - 8))
	case 4:
		return g.randomBits(1 + g.IntN(width))
	default:
		return g.randomBits(width)
	}
	return near.Mod(near, power(width))
}

// format returns the bits in the exponent of a floating-point type, and those in its fraction.
func format(t ir.Type) (exponent, fraction int) {
	switch t.Elem() {
	case ir.Half:
		return 5, 10
	case ir.BFloat:
		return 8, 7
	case ir.Float:
		return 8, 23
	case ir.Double:
		return 11, 52
	case ir.FP80:
		return 15, 63
	}
	return 15, 112
}

// packFloat returns the positive number with an unbiased exponent, which saturates, and a fraction.
func packFloat(t ir.Type, exponent int, fraction *big.Int) *big.Int {
	exponentBits, fractionBits := format(t)
	biased := min(max(0, exponent+1<<(exponentBits-1)-1), 1<<exponentBits-1)
	if t.Elem() == ir.FP80 { // its leading bit is explicit
		biased = biased<<1 | min(1, biased)
	}
	x := big.NewInt(int64(biased))
	return x.Or(x.Lsh(x, uint(fractionBits)), fraction)
}

// beyond is an exponent that no format reaches.
const beyond = 1 << 15

func quietNaN(t ir.Type) *big.Int {
	_, fractionBits := format(t)
	return packFloat(t, beyond, power(fractionBits-1))
}

func (g *generator) floatBits(t ir.Type) *big.Int {
	exponentBits, fractionBits := format(t)
	var x *big.Int
	switch g.IntN(20) {
	case 0:
		x = quietNaN(t)
	case 1:
		x = packFloat(t, beyond, new(big.Int))
	case 2, 3:
		x = new(big.Int)
	case 4:
		x = packFloat(t, -beyond, g.randomBits(fractionBits))
	case 5, 6, 7:
		most := 1<<(exponentBits-1) - 1
		x = packFloat(t, min(most, pick(g, 7, 15, 23, 31, 32, 52, 62, 63, 64, g.IntN(2*most)-most)), g.randomBits(fractionBits))
	case 8, 9, 10, 11, 12:
		few := g.randomBits(3)
		x = packFloat(t, g.IntN(6)-1, few.Lsh(few, uint(fractionBits-3)))
	default:
		x = packFloat(t, g.IntN(16)-4, g.randomBits(fractionBits))
	}
	return x.SetBit(x, t.Bits()-1, uint(g.IntN(2)))
}

// uniform returns the constant of type t with these bits in every lane.
func (g *generator) uniform(t ir.Type, bits *big.Int) ir.Value {
	words := make([]uint64, (t.ElemBits()+63)/64)
	for i := range t.ElemBits() {
		words[i/64] |= uint64(bits.Bit(i)) << (i % 64)
	}
	return g.b.WideConst(t, words)
}

func (g *generator) constant(t ir.Type) ir.Value {
	if !t.IsVector() || t.IsScalable() || g.oneIn(2) {
		return g.uniform(t, g.bits(t.Elem()))
	}
	lanes := make([]ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = g.constant(t.Elem())
	}
	return g.b.ConstList(t, lanes)
}

// settled returns x, but one NaN for all.
func (g *generator) settled(x ir.Value) ir.Value {
	t := g.b.Type(x)
	if !t.IsFloat() {
		return x
	}
	return g.b.Select(g.b.Cmp(ir.FUNO, x, x), g.uniform(t, quietNaN(t)), x)
}

// exact returns floats from 0 to 3, whose sums and products are not rounded.
func (g *generator) exact(t ir.Type) ir.Value {
	return g.b.Cast(ir.SIToFP, t, g.below(t.WithBits(32), 4))
}

// below returns integers less than n, if their type holds n.
func (g *generator) below(t ir.Type, n int) ir.Value {
	switch {
	case t.ElemBits() < 64 && n >= 1<<t.ElemBits():
		return g.value(t)
	case g.oneIn(4):
		return g.b.Int(t, int64(g.IntN(n)))
	case !t.IsScalable() && g.oneIn(4):
		return g.b.ConstLanes(t, func(int) uint64 { return uint64(g.IntN(n)) })
	case t.IsVector() && g.oneIn(4):
		return g.b.Splat(t, g.below(t.Elem(), n))
	}
	return g.b.ApplyInt(ir.And, g.value(t), 1<<ir.Log2(n)-1)
}

// within returns floats whose magnitude is below 2 to the power of bits.
func (g *generator) within(t ir.Type, bits int) ir.Value {
	x := g.value(t)
	fits := g.b.Cmp(ir.FOLT, g.b.Apply(ir.FAbs, x), g.uniform(t, packFloat(t, bits, new(big.Int))))
	return g.b.Select(fits, x, g.b.Zero(t))
}
