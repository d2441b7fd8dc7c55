package x86

import "github.com/weft/weft/internal/ir"

// The instruction set shifts words, doublewords and quadwords by one count for all lanes. A count for each lane came
// with AVX2, and for words with AVX-512. It has no shift of bytes, and before AVX-512 no arithmetic shift of quadwords.

var uniformShift = [ir.NumOps]*laneOps{ir.Shl: &PSLL, ir.LShr: &PSRL, ir.AShr: &PSRA}

func (l lowering) shift(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width := int64(t.ElemBits())
	n, constant := l.Sint(count)
	uniform := constant || l.Op(count) == ir.Splat
	switch {
	case op == ir.AShr && constant && n == width-1:
		return l.Cast(ir.SExt, t, l.CmpInt(ir.SLT, x, 0))
	case op == ir.AShr && (width == 64 || width == 8 && uniform):
		// (x ^ sign) - sign extends x from the bit where its sign has landed.
		sign := l.Apply(ir.LShr, l.Int(t, -1<<(width-1)), count)
		return l.Apply(ir.Sub, l.Apply(ir.Xor, l.Apply(ir.LShr, x, count), sign), sign)
	case op == ir.Shl && constant && n == 1:
		return l.Apply(ir.Add, x, x)
	case width == 8 && uniform:
		return l.shiftBytes(op, x, count)
	case uniform:
		return l.row(uniformShift[op].of(t), x, l.asCount(l.Arg(count, 0)))
	}
	return l.shiftByLanes(op, x, count)
}

// shiftByLanes shifts each lane by a count of its own.
func (l lowering) shiftByLanes(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width, wide := t.ElemBits(), t.WithElem(ir.I32)
	switch {
	case op == ir.Shl && l.Op(count) == ir.ConstList && width < 64:
		return l.Apply(ir.Mul, x, l.Apply(ir.Shl, l.Int(t, 1), count))
	case width < 32 && t.Lanes() <= 4 && l.t.has(avx2): // as doublewords they still fit in one register
		return l.Cast(ir.Trunc, t, l.Apply(op, l.Cast(op.Extension(), wide, x), l.Cast(ir.ZExt, wide, count)))
	case width == 16 && op == ir.Shl && !l.t.has(avx2):
		power := l.Apply(ir.Shl, l.Int(wide, 1), l.Cast(ir.ZExt, wide, count))
		return l.Apply(ir.Mul, x, l.CastFlags(ir.Trunc, ir.NUW, t, power))
	case width < 32 && l.shiftsPairs(t):
		return l.shiftInPairs(op, x, count)
	case width == 32 && op == ir.Shl:
		return l.Apply(ir.Mul, x, l.powerOfTwo(count))
	case width >= 32:
		return l.shiftEachLane(op, x, count)
	}
	return l.shiftBitByBit(op, x, count)
}

// shiftsPairs reports whether lanes of twice the width of t's can be shifted by counts of their own.
func (l lowering) shiftsPairs(t ir.Type) bool { return l.offers(PSLLV.at(2*t.Elem().Bytes()), t) }

// powerOfTwo returns 1 << count for doublewords, by converting the float with that exponent.
// That holds for 2^31 too, since what overflows converts to just that.
func (l lowering) powerOfTwo(count ir.Value) ir.Value {
	float := l.ApplyInt(ir.Add, l.ApplyInt(ir.Shl, count, floatFractionBits), floatExponentBias<<floatFractionBits)
	return l.row(CVTP2S.of(ir.Float, ir.I32), float)
}

// asCount returns a vector whose low quadword is the integer n.
func (l lowering) asCount(n ir.Value) ir.Value {
	return l.machine(MOVIN.at(4), ir.Vector(2, ir.I64), 0, l.Resize(ir.ZExt, ir.I32, n))
}

// shiftBytes shifts words by one count, and clears the bits that crossed between bytes.
//
//	x >> n   =>   (words(x) >> n) & splat(0xFF >> n)
func (l lowering) shiftBytes(op ir.Op, x, count ir.Value) ir.Value {
	t, words := l.Type(x), l.as(ir.I16, x)
	n := l.Extract(count, 0)
	shifted := l.Apply(op, words, l.Splat(l.Type(words), l.Cast(ir.ZExt, ir.I16, n)))
	return l.Apply(ir.And, l.view(t, shifted), l.Splat(t, l.Apply(op, l.Int(ir.I8, -1), n)))
}

// shiftInPairs shifts the even and the odd lanes apart, in lanes of twice the width, and blends the results.
func (l lowering) shiftInPairs(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width := int64(t.ElemBits())
	pair, evenLane := ir.Int(2*t.ElemBits()), int64(1)<<width-1
	pairs, counts := l.as(pair, x), l.as(pair, count)
	evenCount, oddCount := l.ApplyInt(ir.And, counts, evenLane), l.ApplyInt(ir.LShr, counts, width)
	// The lane that bits move into must not get those of its neighbour.
	even, odd := pairs, pairs
	switch op {
	case ir.Shl:
		odd = l.ApplyInt(ir.And, pairs, ^evenLane)
	case ir.LShr:
		even = l.ApplyInt(ir.And, pairs, evenLane)
	default:
		even = l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, pairs, width), width)
	}
	even, odd = l.view(t, l.Apply(op, even, evenCount)), l.view(t, l.Apply(op, odd, oddCount))
	return l.ShuffleBy(even, odd, t.Lanes(), func(i int) int { return i%2*t.Lanes() + i })
}

// shiftEachLane shifts the whole vector once by the count of each lane, and keeps that lane.
func (l lowering) shiftEachLane(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	// shifted returns a vector in which some lanes, from the first on, are right.
	var shifted func(first, lanes int) ir.Value
	shifted = func(first, lanes int) ir.Value {
		if lanes == 1 {
			return l.row(uniformShift[op].of(t), x, l.laneAsCount(count, first))
		}
		middle := first + lanes/2
		return l.ShuffleBy(shifted(first, lanes/2), shifted(middle, lanes/2), t.Lanes(), func(i int) int {
			if i < first || i >= first+lanes {
				return -1
			}
			return either(i < middle, i, t.Lanes()+i)
		})
	}
	return shifted(0, t.Lanes())
}

// laneAsCount returns a vector whose low quadword is one of the counts.
func (l lowering) laneAsCount(counts ir.Value, lane int) ir.Value {
	t := l.Type(counts)
	firstZero := t.Lanes()
	return l.ShuffleBy(counts, l.Zero(t), t.Lanes(), func(i int) int {
		switch {
		case i == 0:
			return lane
		case i == 1 && t.ElemBits() == 32:
			return firstZero
		}
		return -1
	})
}

func (l lowering) shiftBitByBit(op ir.Op, x, count ir.Value) ir.Value {
	if op == ir.AShr && l.Type(x).ElemBits() == 8 {
		// A negative number shifts like its complement.
		sign := l.ApplyInt(ir.AShr, x, 7)
		return l.Apply(ir.Xor, l.Apply(ir.LShr, l.Apply(ir.Xor, x, sign), count), sign)
	}
	return l.byEachCountBit(x, count, func(x ir.Value, n int64) ir.Value { return l.ApplyInt(op, x, n) })
}

// byEachCountBit brings each bit of the count to the sign in turn, and lets it choose a move by a constant.
//
//	x = count&4 ? move(x, 4) : x;   x = count&2 ? move(x, 2) : x;   x = count&1 ? move(x, 1) : x
func (l lowering) byEachCountBit(x, count ir.Value, move func(x ir.Value, n int64) ir.Value) ir.Value {
	t := l.Type(x)
	width := t.ElemBits()
	// Bytes may be shifted as words here: what crosses between them lands below the bits that count.
	count = l.view(t, l.ApplyInt(ir.Shl, l.as(ir.I16, count), int64(width-ir.Log2(width))))
	for n := int64(width / 2); n > 0; n /= 2 {
		x = l.Select(l.CmpInt(ir.SLT, count, 0), move(x, n), x)
		count = l.Apply(ir.Add, count, count)
	}
	return x
}

// funnel does FShl or FShr, which is a rotation if both operands are the same.
func (l lowering) funnel(op ir.Op, high, low, count ir.Value) ir.Value {
	t, left, rotates := l.Type(high), op == ir.FShl, high == low
	n, constant := l.Uint(count)
	switch {
	case rotates && constant && l.offers(PROLI.of(t), t):
		return l.machine(PROLI.of(t), t, int(either(left, n, -n)%uint64(t.ElemBits())), high)
	case rotates && l.offers(PROLV.of(t), t):
		return l.row(either(left, &PROLV, &PRORV).of(t), high, count)
	case left && l.offers(PSHLDV.of(t), t):
		return l.row(PSHLDV.of(t), high, low, count)
	case l.offers(PSHRDV.of(t), t):
		return l.row(PSHRDV.of(t), low, high, count)
	case rotates && constant && n%8 == 0 && l.t.has(ssse3):
		return l.rotateBytes(high, either(left, -int(n/8), int(n/8)))
	case rotates && !constant && l.Op(count) != ir.Splat:
		return l.rotateByLanes(high, count, left)
	}
	return ir.None
}

// rotateBytes rotates each lane right by whole bytes, which is one shuffle.
func (l lowering) rotateBytes(x ir.Value, bytes int) ir.Value {
	t := l.Type(x)
	inLane := t.ElemBits()/8 - 1
	from := func(i int) int { return i&^inLane | (i+bytes)&inLane }
	return l.Bitcast(t, l.ShuffleBy(l.as(ir.I8, x), ir.None, t.Bytes(), from))
}

// rotateByLanes rotates each lane by a count of its own, where two shifts by such counts would be slow.
func (l lowering) rotateByLanes(x, count ir.Value, left bool) ir.Value {
	t := l.Type(x)
	byBits := t.ElemBits() <= 16 && !l.shiftsPairs(t)
	byProduct := t.ElemBits() == 32 && !l.t.has(avx2)
	if !byBits && !byProduct {
		return ir.None
	}
	if !left {
		count = l.Neg(count)
	}
	if byBits {
		rotate := func(x ir.Value, n int64) ir.Value { return l.Apply(ir.FShl, x, x, l.Int(t, n)) }
		return l.byEachCountBit(x, count, rotate)
	}
	// The two halves of a product by a power of two are the two parts of a rotation.
	power := l.powerOfTwo(l.ApplyInt(ir.And, count, 31))
	return l.Apply(ir.Or, l.productHalves(PMULUDQ, x, power, lowHalves), l.productHalves(PMULUDQ, x, power, highHalves))
}
