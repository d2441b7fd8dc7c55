package x86

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// lowerInteger takes lanewise operations on vectors that integer instructions can take whole.
func (l lowering) lowerInteger(v ir.Value) ir.Value {
	op, t, args := l.Op(v), l.Type(v), l.Args(v)
	x, y := args[0], args[len(args)-1]
	switch op {
	case ir.ICmp:
		return l.compareIntegers(l.At(v).Pred(), x, y)
	case ir.Mul:
		return l.multiply(v)
	case ir.SMulHi, ir.UMulHi:
		return l.multiplyHigh(op == ir.SMulHi, x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return l.shift(op, x, y)
	case ir.FShl, ir.FShr:
		return l.funnel(op, x, args[1], y)
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		return l.extremum(op, x, y)
	case ir.Abs:
		return l.absolute(x)
	case ir.UAbsDiff:
		if t.ElemBits() <= 16 {
			return l.Apply(ir.Or, l.Apply(ir.USubSat, x, y), l.Apply(ir.USubSat, y, x))
		}
	case ir.SAddSat, ir.SSubSat:
		return l.saturate(op, x, y)
	case ir.CtPop:
		return l.population(x)
	case ir.Ctlz:
		return l.leadingZeros(x)
	case ir.BSwap:
		last := t.ElemBits()/8 - 1
		return l.Bitcast(t, l.ShuffleBy(l.as(ir.I8, x), ir.None, t.Bytes(), func(i int) int { return i ^ last }))
	case ir.BitReverse:
		if t.ElemBits() > 8 {
			return l.Bitcast(t, l.Apply(op, l.as(ir.I8, l.Apply(ir.BSwap, x))))
		} else if l.t.has(ssse3) {
			low, high := l.nibbles(x)
			return l.Apply(ir.Or, l.lookUp(low, bits.Reverse8), l.lookUp(high, func(n uint8) uint8 { return bits.Reverse8(n) >> 4 }))
		}
	}
	return ir.None
}

func (l lowering) extremum(op ir.Op, x, y ir.Value) ir.Value {
	switch t := l.Type(x); {
	case t.Elem() == ir.I8:
		unsigned := l.Apply(op.Unsigned(), l.ApplyInt(ir.Xor, x, -128), l.ApplyInt(ir.Xor, y, -128))
		return l.ApplyInt(ir.Xor, unsigned, -128)
	case t.Elem() == ir.I16 && op == ir.UMin:
		return l.Apply(ir.Sub, x, l.Apply(ir.USubSat, x, y))
	case t.Elem() == ir.I16:
		return l.Apply(ir.Add, y, l.Apply(ir.USubSat, x, y))
	}
	return ir.None
}

func (l lowering) absolute(x ir.Value) ir.Value {
	switch t := l.Type(x); {
	case t.Elem() == ir.I8:
		return l.Apply(ir.UMin, x, l.Neg(x))
	case t.Elem() == ir.I16:
		return l.Apply(ir.SMax, x, l.Neg(x))
	case l.t.has(sse42):
		return l.Select(l.CmpInt(ir.SLT, x, 0), l.Neg(x), x)
	}
	return ir.None
}

// saturate finds overflow in the sign bits. The wrapped result then has the wrong sign, which gives the limit.
func (l lowering) saturate(op ir.Op, x, y ir.Value) ir.Value {
	top := int64(l.Type(x).ElemBits() - 1)
	result := l.Apply(ir.Add, x, y)
	other := l.Apply(ir.Xor, result, y)
	if op == ir.SSubSat {
		result, other = l.Apply(ir.Sub, x, y), l.Apply(ir.Xor, x, y)
	}
	overflow := l.CmpInt(ir.SLT, l.Apply(ir.And, l.Apply(ir.Xor, result, x), other), 0)
	return l.Select(overflow, l.ApplyInt(ir.Sub, l.ApplyInt(ir.LShr, x, top), -1<<top+1), result)
}

// factor is a constant as 2^high + sign*2^low.
type factor struct {
	high, low, sign int64
	ok              bool
}

// cheapFactor returns the constant of a multiplication, if shifts beat it.
func (t *Target) cheapFactor(f *ir.Func, v ir.Value) factor {
	n, ok := f.Uint(f.Arg(v, 1))
	width := f.Type(v).ElemBits()
	low := int64(bits.TrailingZeros64(n))
	switch rest, above := n&(n-1), n+n&-n; {
	case !ok || n == 0:
	case rest == 0:
		return factor{high: low, ok: true}
	case width == 16, width == 32 && t.has(sse41) && t.model.find(PMULL[2], variantOf(16, 0)).Latency <= 3:
	case rest&(rest-1) == 0:
		return factor{int64(ir.Log2(rest)), low, 1, true}
	case above&(above-1) == 0 && above != 0 && ir.Log2(above) < width:
		return factor{int64(ir.Log2(above)), low, -1, true}
	}
	return factor{}
}

// narrowProduct returns the instruction that multiplies just the low halves of lanes, if that is all that v needs.
func (t *Target) narrowProduct(f *ir.Func, v ir.Value) mach.Opcode {
	width := f.Type(v).ElemBits()
	if width != 32 && width != 64 {
		return 0
	}
	x, y := f.Args2(v)
	if f.Op(x) == ir.Undef {
		return 0
	}
	activeX, activeY := analysis.KnownBits(f, x).ActiveBits(), analysis.KnownBits(f, y).ActiveBits()
	signed := func() bool { return min(analysis.SignBits(f, x), analysis.SignBits(f, y)) > width/2 }
	switch {
	case width == 32 && min(activeX, activeY) < 16 && signed():
		return PMADDWD // one of the high halves is zero
	case width == 32:
	case max(activeX, activeY) <= 32:
		return PMULUDQ
	case t.has(sse41) && signed():
		return PMULDQ
	}
	return 0
}

func (l lowering) multiply(v ir.Value) ir.Value {
	x, y := l.Args2(v)
	t := l.Type(v)
	if op := l.t.narrowProduct(l.Func, v); op != 0 {
		return l.row(op, x, y)
	}
	if c := l.t.cheapFactor(l.Func, v); c.ok {
		product := l.ApplyInt(ir.Shl, x, c.high)
		if c.sign != 0 {
			product = l.Apply([...]ir.Op{ir.Sub, ir.Add}[(c.sign+1)/2], product, l.ApplyInt(ir.Shl, x, c.low))
		}
		return product
	}
	switch t.ElemBits() {
	case 8:
		a, b := l.as(ir.I16, x), l.as(ir.I16, y)
		odd := l.Apply(ir.Mul, l.ApplyInt(ir.And, a, -0x100), l.ApplyInt(ir.LShr, b, 8))
		return l.view(t, l.Apply(ir.Or, l.ApplyInt(ir.And, l.Apply(ir.Mul, a, b), 0xFF), odd))
	case 32:
		return l.productHalves(PMULUDQ, x, y, 0)
	}
	cross := l.Zero(t)
	for _, pair := range [...][2]ir.Value{{x, y}, {y, x}} {
		if analysis.KnownBits(l.Func, pair[0]).ActiveBits() > 32 {
			cross = l.Apply(ir.Add, cross, l.row(PMULUDQ, l.ApplyInt(ir.LShr, pair[0], 32), pair[1]))
		}
	}
	return l.Apply(ir.Add, l.row(PMULUDQ, x, y), l.ApplyInt(ir.Shl, cross, 32))
}

// productHalves returns the low (0) or high (1) halves of the products of doublewords.
func (l lowering) productHalves(op mach.Opcode, x, y ir.Value, half int) ir.Value {
	t := l.Type(x)
	n := max(4, t.Lanes())
	odd := func(x ir.Value) ir.Value {
		if l.Op(x) == ir.Const {
			return x
		}
		return l.ShuffleBy(x, ir.None, t.Lanes(), func(i int) int { return i | 1 })
	}
	even, odds := l.machine(op, t.WithLanes(n), 0, x, y), l.machine(op, t.WithLanes(n), 0, odd(x), odd(y))
	return l.ShuffleBy(even, odds, t.Lanes(), func(i int) int { return i%2*n + i&^1 + half })
}

func (l lowering) multiplyHigh(signed bool, x, y ir.Value) ir.Value {
	t := l.Type(x)
	switch {
	case t.Elem() == ir.I8:
		// With a byte on top of a word, the high half of a product of words is the whole product of the bytes.
		op := ir.UMulHi
		if signed {
			op = ir.SMulHi
		}
		a, b := l.as(ir.I16, x), l.as(ir.I16, y)
		even := l.Apply(op, l.ApplyInt(ir.Shl, a, 8), l.ApplyInt(ir.Shl, b, 8))
		odd := l.Apply(op, l.ApplyInt(ir.And, a, -0x100), l.ApplyInt(ir.And, b, -0x100))
		return l.view(t, l.Apply(ir.Or, l.ApplyInt(ir.LShr, even, 8), l.ApplyInt(ir.And, odd, -0x100)))
	case t.Elem() != ir.I32:
		return ir.None
	case !signed:
		return l.productHalves(PMULUDQ, x, y, 1)
	case l.t.has(sse41):
		return l.productHalves(PMULDQ, x, y, 1)
	}
	// A negative operand is 2^32 less than its unsigned reading.
	excess := l.Apply(ir.Add, l.Apply(ir.And, l.ApplyInt(ir.AShr, x, 31), y), l.Apply(ir.And, l.ApplyInt(ir.AShr, y, 31), x))
	return l.Apply(ir.Sub, l.productHalves(PMULUDQ, x, y, 1), excess)
}

func (l lowering) nibbles(x ir.Value) (low, high ir.Value) {
	return l.ApplyInt(ir.And, x, 15), l.ApplyInt(ir.LShr, x, 4)
}

// lookUp applies a function to bytes below 16. A byte with its top bit set gives zero.
func (l lowering) lookUp(x ir.Value, table func(uint8) uint8) ir.Value {
	t := l.Type(x)
	return l.machine(PSHUFB, t, 0, l.ConstLanes(t.WithLanes(max(16, t.Lanes())), func(i int) uint64 { return uint64(table(uint8(i % 16))) }), x)
}

func (l lowering) population(x ir.Value) ir.Value {
	t := l.Type(x)
	if t.Elem() == ir.I8 {
		if !l.t.has(ssse3) {
			return ir.None
		}
		count := func(n uint8) uint8 { return uint8(bits.OnesCount8(n)) }
		low, high := l.nibbles(x)
		return l.Apply(ir.Add, l.lookUp(low, count), l.lookUp(high, count))
	}
	counts := l.Apply(ir.CtPop, l.as(ir.I8, x))
	if t.Elem() == ir.I64 {
		return l.machine(PSADBW, t, 0, counts, l.Zero(t))
	}
	words := l.as(ir.I16, counts)
	if l.t.has(ssse3) {
		words = l.row(PMADDUBSW, words, l.Int(l.Type(counts), 1))
	} else {
		words = l.ApplyInt(ir.LShr, l.ApplyInt(ir.Mul, words, 0x101), 8)
	}
	if t.Elem() == ir.I16 {
		return words
	}
	return l.machine(PMADDWD, t, 0, words, l.Int(l.Type(words), 1))
}

func (l lowering) leadingZeros(x ir.Value) ir.Value {
	t := l.Type(x)
	width := int64(t.ElemBits())
	switch {
	case width == 32:
		// The exponent of the number as a float tells. Clearing a bit below the top one keeps it from rounding up.
		real := l.Cast(ir.SIToFP, t.WithElem(ir.Float), l.Apply(ir.And, x, l.Not(l.ApplyInt(ir.LShr, x, 8))))
		exponent := l.as(ir.I16, l.ApplyInt(ir.LShr, l.Bitcast(t, real), 23))
		count := l.Apply(ir.USubSat, l.as(ir.I16, l.Int(t, 127+31)), exponent)
		return l.Bitcast(t, l.Apply(ir.SMin, count, l.as(ir.I16, l.Int(t, 32))))
	case width < 32 && !l.t.has(ssse3):
		return ir.None
	case width == 8:
		// The low nibble counts only if the high one is clear. Then the top bit is clear, as lookUp needs.
		high := l.lookUp(l.ApplyInt(ir.LShr, x, 4), func(n uint8) uint8 { return uint8(bits.LeadingZeros8(n << 4)) })
		return l.Apply(ir.UMin, high, l.lookUp(x, func(n uint8) uint8 { return uint8(bits.LeadingZeros8(n)) }))
	}
	counts := l.Apply(ir.Ctlz, l.as(ir.Int(int(width/2)), x))
	full := l.Bitcast(t, l.Cast(ir.SExt, l.Type(counts), l.CmpInt(ir.EQ, counts, width/2)))
	counts = l.Bitcast(t, counts)
	return l.Apply(ir.Add, l.ApplyInt(ir.LShr, counts, width/2), l.Apply(ir.And, counts, l.ApplyInt(ir.LShr, full, width/2)))
}
