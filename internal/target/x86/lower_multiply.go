package x86

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// shiftSum is a constant factor as 2^high + 2^low or 2^high - 2^low, by op. If op is Invalid, it is 2^high alone.
type shiftSum struct {
	high, low int64
	op        ir.Op
}

// asShifts returns the constant of a multiplication, if shifts beat it.
//
//	x * 10   =>   x<<3 + x<<1          x * 14   =>   x<<4 - x<<1
func (t *Target) asShifts(f *ir.Func, v ir.Value) (shiftSum, bool) {
	n, constant := f.Uint(f.Arg(v, 1))
	if !constant || n == 0 {
		return shiftSum{}, false
	}
	width, low := f.Type(v).ElemBits(), int64(bits.TrailingZeros64(n))
	below, above := n-1<<low, n+1<<low
	switch {
	case below == 0:
		return shiftSum{high: low}, true
	case t.multipliesQuickly(width):
	case ir.IsPow2(below):
		return shiftSum{int64(ir.Log2(below)), low, ir.Add}, true
	case ir.IsPow2(above) && ir.Log2(above) < width:
		return shiftSum{int64(ir.Log2(above)), low, ir.Sub}, true
	}
	return shiftSum{}, false
}

// multipliesQuickly reports whether a product of lanes of some bits is no slower than two shifts and an addition.
func (t *Target) multipliesQuickly(width int) bool {
	const quick = 3 // cycles
	return width == 16 || width == 32 && t.has(sse41) && t.model.find(PMULL.at(4), variantOf(16, 0)).Latency <= quick
}

// narrowProduct returns the instruction that multiplies just the low halves of lanes, if that is all that v needs.
func (t *Target) narrowProduct(f *ir.Func, v ir.Value) mach.Opcode {
	width := f.Type(v).ElemBits()
	x, y := f.Args2(v)
	if width != 32 && width != 64 || f.Op(x) == ir.Undef {
		return 0
	}
	activeX, activeY := analysis.KnownBits(f, x).ActiveBits(), analysis.KnownBits(f, y).ActiveBits()
	extendSignedHalves := func() bool { return min(analysis.SignBits(f, x), analysis.SignBits(f, y)) > width/2 }
	switch {
	case width == 32 && min(activeX, activeY) < 16 && extendSignedHalves():
		return PMADDWD // it adds the product of the high halves too, but one of those is zero
	case width == 32:
	case max(activeX, activeY) <= 32:
		return PMULUDQ
	case t.has(sse41) && extendSignedHalves():
		return PMULDQ
	}
	return 0
}

func (l lowering) multiply(v ir.Value) ir.Value {
	x, y := l.Args2(v)
	if op := l.t.narrowProduct(l.Func, v); op != 0 {
		return l.row(op, x, y)
	}
	if sum, ok := l.t.asShifts(l.Func, v); ok {
		product := l.ApplyInt(ir.Shl, x, sum.high)
		if sum.op == ir.Invalid {
			return product
		}
		return l.Apply(sum.op, product, l.ApplyInt(ir.Shl, x, sum.low))
	}
	switch l.Type(v).ElemBits() {
	case 8:
		return l.multiplyBytes(x, y)
	case 32:
		return l.productHalves(PMULUDQ, x, y, lowHalves)
	}
	return l.multiplyQuadwords(x, y)
}

// The bytes of a word.
const (
	lowByte  = 0xFF
	highByte = -0x100
)

// multiplyBytes multiplies words twice, since there is no product of bytes. The low byte of a product depends on the
// low bytes alone.
//
//	x * y   =>   (x * y) & 0x00FF | (x & 0xFF00) * (y >> 8)
func (l lowering) multiplyBytes(x, y ir.Value) ir.Value {
	a, b := l.as(ir.I16, x), l.as(ir.I16, y)
	odd := l.Apply(ir.Mul, l.ApplyInt(ir.And, a, highByte), l.ApplyInt(ir.LShr, b, 8))
	even := l.ApplyInt(ir.And, l.Apply(ir.Mul, a, b), lowByte)
	return l.view(l.Type(x), l.Apply(ir.Or, even, odd))
}

// multiplyQuadwords does long multiplication on halves, and leaves out the terms that are known to be zero.
//
//	x * y   =>   x.low*y.low + (x.high*y.low + y.high*x.low) << 32
func (l lowering) multiplyQuadwords(x, y ir.Value) ir.Value {
	cross := l.Zero(l.Type(x))
	for _, term := range [...]struct{ high, low ir.Value }{{x, y}, {y, x}} {
		if analysis.KnownBits(l.Func, term.high).ActiveBits() > 32 {
			cross = l.Apply(ir.Add, cross, l.row(PMULUDQ, l.ApplyInt(ir.LShr, term.high, 32), term.low))
		}
	}
	return l.Apply(ir.Add, l.row(PMULUDQ, x, y), l.ApplyInt(ir.Shl, cross, 32))
}

// The halves of a wide product.
const (
	lowHalves  = 0
	highHalves = 1
)

// productHalves returns the low or the high halves of the products of doublewords. The instruction multiplies only
// the even lanes, to quadwords, so the odd ones take a second turn in their place.
func (l lowering) productHalves(op mach.Opcode, x, y ir.Value, half int) ir.Value {
	t := l.Type(x)
	register := t.WithLanes(max(4, t.Lanes()))
	oddLanes := func(x ir.Value) ir.Value {
		if l.Op(x) == ir.Const { // all of whose lanes are equal
			return x
		}
		return l.ShuffleBy(x, ir.None, t.Lanes(), func(i int) int { return i | 1 })
	}
	even := l.machine(op, register, 0, x, y)
	odd := l.machine(op, register, 0, oddLanes(x), oddLanes(y))
	return l.ShuffleBy(even, odd, t.Lanes(), func(i int) int { return i%2*register.Lanes() + i&^1 + half })
}

// multiplyHigh does SMulHi or UMulHi for the lanes other than words.
func (l lowering) multiplyHigh(op ir.Op, x, y ir.Value) ir.Value {
	switch t := l.Type(x); {
	case t.Elem() == ir.I8:
		// With each byte at the top of a word, the high half of a product of words is the whole product of the bytes.
		a, b := l.as(ir.I16, x), l.as(ir.I16, y)
		even := l.Apply(op, l.ApplyInt(ir.Shl, a, 8), l.ApplyInt(ir.Shl, b, 8))
		odd := l.Apply(op, l.ApplyInt(ir.And, a, highByte), l.ApplyInt(ir.And, b, highByte))
		return l.view(t, l.Apply(ir.Or, l.ApplyInt(ir.LShr, even, 8), l.ApplyInt(ir.And, odd, highByte)))
	case t.Elem() != ir.I32:
		return ir.None
	case op == ir.UMulHi:
		return l.productHalves(PMULUDQ, x, y, highHalves)
	case l.t.has(sse41):
		return l.productHalves(PMULDQ, x, y, highHalves)
	}
	// A negative operand is 2^32 less than its unsigned reading, which takes the other operand off the high half.
	ifNegative := func(x, then ir.Value) ir.Value { return l.Apply(ir.And, l.ApplyInt(ir.AShr, x, 31), then) }
	excess := l.Apply(ir.Add, ifNegative(x, y), ifNegative(y, x))
	return l.Apply(ir.Sub, l.productHalves(PMULUDQ, x, y, highHalves), excess)
}
