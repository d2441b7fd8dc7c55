package elementary

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// SinCos returns the sine and the cosine of x, and a mask of the lanes that are too large for them to be right.
func SinCos(in *ir.Builder, x ir.Value) (sin, cos, tooLarge ir.Value) {
	b := builderFor(in, x)
	size := b.Apply(ir.FAbs, x)
	r, quarters := b.reduce(size, b.quarterTurn)
	sin, cos = b.turn(r, quarters, x)
	return sin, cos, b.Cmp(ir.FOGT, size, b.real(math.Ldexp(1.5, b.turnBits)))
}

// turn returns the sine and the cosine of x, whose magnitude is r and some quarter turns.
func (b builder) turn(r, quarters, x ir.Value) (sin, cos ir.Value) {
	square, top := b.Apply(ir.FMul, r, r), int64(b.t.ElemBits()-1)
	s := b.mulAdd(b.Apply(ir.FMul, r, square), b.polynomial(square, b.sin), r)
	c := b.mulAdd(square, b.polynomial(square, b.cos), b.real(1))
	odd := b.CmpInt(ir.SLT, b.ApplyInt(ir.Shl, quarters, top), 0)
	signed := func(y, sign ir.Value) ir.Value {
		return b.Bitcast(b.t, b.Apply(ir.Xor, b.bits(y), b.ApplyInt(ir.And, sign, -1<<top)))
	}
	sin = signed(b.Select(odd, c, s), b.Apply(ir.Xor, b.ApplyInt(ir.Shl, quarters, top-1), b.bits(x)))
	cos = signed(b.Select(odd, s, c), b.ApplyInt(ir.Shl, b.ApplyInt(ir.Add, quarters, 1), top-1))
	return sin, cos
}

// atan2 finds the angle of (x, y) as some eighths of a turn, plus or minus the arc of a ratio of at most a half.
func (b builder) atan2(y, x ir.Value) ir.Value {
	width, height := b.Apply(ir.FAbs, x), b.Apply(ir.FAbs, y)
	steep := b.Cmp(ir.FOGT, height, width)
	short, long := b.Select(steep, width, height), b.Select(steep, height, width)
	// Two infinities count as two ones, and two zeros as lying along the x axis.
	bothInfinite := b.is(short, ir.FOEQ, math.Inf(1))
	short = b.Select(bothInfinite, b.real(1), short)
	long = b.Select(b.Apply(ir.Or, bothInfinite, b.is(long, ir.FOEQ, 0)), b.real(1), long)

	// Turning by an eighth takes the ratio s/l to (s-l)/(s+l). The difference is exact. Halving keeps the sum finite.
	nearDiagonal := b.Cmp(ir.FOGT, b.add(short, short), long)
	scale := b.Select(b.is(long, ir.FOGT, 1), b.real(0.5), b.real(1))
	opposite := b.Select(nearDiagonal, b.mul(b.sub(short, long), scale), short)
	adjacent := b.Select(nearDiagonal, b.mulAdd(short, scale, b.mul(long, scale)), long)
	t := b.div(opposite, adjacent)
	square := b.mul(t, t)
	arc := b.mulAdd(b.mul(t, square), b.polynomial(square, b.atan), t)
	eighths := b.Select(nearDiagonal, b.real(1), b.real(0))

	mirror := func(where ir.Value, twiceTheAxis float64) {
		eighths = b.Select(where, b.sub(b.real(twiceTheAxis), eighths), eighths)
		arc = b.Select(where, b.Apply(ir.FNeg, arc), arc)
	}
	mirror(steep, 2)
	mirror(b.CmpInt(ir.SLT, b.bits(x), 0), 4)
	turn := b.quarterTurn
	angle := b.mulAdd(eighths, b.real(turn[0]/2), b.mulAdd(eighths, b.real((turn[1]+turn[2])/2), arc))
	return b.Select(b.Cmp(ir.FUNO, x, y), b.real(math.NaN()), b.Apply(ir.CopySign, angle, y))
}
