package x86

import "github.com/weft/weft/internal/ir"

var countedShift = [ir.NumOps]*laneOps{ir.Shl: &PSLL, ir.LShr: &PSRL, ir.AShr: &PSRA}

func (l lowering) shift(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width := int64(t.ElemBits())
	n, constant := l.Sint(count)
	uniform := constant || l.Op(count) == ir.Splat
	switch {
	case op == ir.AShr && constant && n == width-1:
		return l.Cast(ir.SExt, t, l.CmpInt(ir.SLT, x, 0))
	case op == ir.AShr && (width == 64 || width == 8 && uniform):
		sign := l.Apply(ir.LShr, l.Int(t, -1<<(width-1)), count)
		return l.Apply(ir.Sub, l.Apply(ir.Xor, l.Apply(ir.LShr, x, count), sign), sign)
	case op == ir.Shl && constant && n == 1:
		return l.Apply(ir.Add, x, x)
	case width == 8 && uniform:
		return l.shiftBytes(op, x, count)
	case uniform:
		return l.row(countedShift[op].of(t), x, l.countOf(l.Arg(count, 0)))
	case op == ir.Shl && l.Op(count) == ir.ConstList && width < 64:
		return l.Apply(ir.Mul, x, l.Apply(ir.Shl, l.Int(t, 1), count))
	case width < 32 && t.Lanes() <= 4 && l.t.has(avx2):
		wide, extension := t.WithElem(ir.I32), [...]ir.Op{ir.ZExt, ir.SExt}[bit(op == ir.AShr, 0)]
		return l.Cast(ir.Trunc, t, l.Apply(op, l.Cast(extension, wide, x), l.Cast(ir.ZExt, wide, count)))
	case width == 16 && op == ir.Shl && !l.t.has(avx2):
		wide := t.WithElem(ir.I32)
		return l.Apply(ir.Mul, x, l.CastFlags(ir.Trunc, ir.NUW, t, l.Apply(op, l.Int(wide, 1), l.Cast(ir.ZExt, wide, count))))
	case width < 32 && l.offers(PSLLV.at(int(width/4)), t):
		return l.shiftInPairs(op, x, count)
	case width == 32 && op == ir.Shl:
		// The float with the count as its exponent converts to the factor; 2^31 does since it overflows to just that.
		power := l.ApplyInt(ir.Add, l.ApplyInt(ir.Shl, count, 23), 127<<23)
		return l.Apply(ir.Mul, x, l.row(CVTP2S.of(ir.Float, ir.I32), power))
	case width >= 32:
		return l.shiftEachLane(op, x, count)
	}
	return l.shiftBitByBit(op, x, count)
}

// countOf returns a vector whose low quadword is the integer n.
func (l lowering) countOf(n ir.Value) ir.Value {
	return l.machine(MOVIN.at(4), ir.Vector(2, ir.I64), 0, l.Resize(ir.ZExt, ir.I32, n))
}

// shiftBytes shifts words by one count, and clears the bits that crossed between bytes.
func (l lowering) shiftBytes(op ir.Op, x, count ir.Value) ir.Value {
	t, words := l.Type(x), l.as(ir.I16, x)
	n := l.Extract(count, 0)
	shifted := l.Apply(op, words, l.Splat(l.Type(words), l.Cast(ir.ZExt, ir.I16, n)))
	return l.Apply(ir.And, l.view(t, shifted), l.Splat(t, l.Apply(op, l.Int(ir.I8, -1), n)))
}

// shiftInPairs shifts the even and the odd lanes apart, in lanes of twice the width.
func (l lowering) shiftInPairs(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width := int64(t.ElemBits())
	pair, low := ir.Int(2*t.ElemBits()), int64(1)<<width-1
	pairs, counts := l.as(pair, x), l.as(pair, count)
	evenCount, oddCount := l.ApplyInt(ir.And, counts, low), l.ApplyInt(ir.LShr, counts, width)
	even, odd := pairs, pairs
	switch op {
	case ir.Shl:
		odd = l.ApplyInt(ir.And, pairs, ^low)
	case ir.LShr:
		even = l.ApplyInt(ir.And, pairs, low)
	default:
		even = l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, pairs, width), width)
	}
	even, odd = l.view(t, l.Apply(op, even, evenCount)), l.view(t, l.Apply(op, odd, oddCount))
	return l.ShuffleBy(even, odd, t.Lanes(), func(i int) int { return i%2*t.Lanes() + i })
}

// shiftEachLane shifts the whole vector once by the count of each lane, and keeps that lane.
func (l lowering) shiftEachLane(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	n := t.Lanes()
	var join func(first, lanes int) ir.Value
	join = func(first, lanes int) ir.Value {
		if lanes == 1 {
			return l.row(countedShift[op].of(t), x, l.laneAsCount(count, first))
		}
		return l.ShuffleBy(join(first, lanes/2), join(first+lanes/2, lanes/2), n, func(i int) int {
			if i < first || i >= first+lanes {
				return -1
			}
			return (i-first)/(lanes/2)*n + i
		})
	}
	return join(0, n)
}

func (l lowering) laneAsCount(counts ir.Value, lane int) ir.Value {
	t := l.Type(counts)
	return l.ShuffleBy(counts, l.Zero(t), t.Lanes(), func(i int) int {
		switch {
		case i == 0:
			return lane
		case i == 1 && t.ElemBits() == 32:
			return t.Lanes()
		}
		return -1
	})
}

// shiftBitByBit brings each bit of the count to the sign in turn, and lets it choose a shift by a constant.
func (l lowering) shiftBitByBit(op ir.Op, x, count ir.Value) ir.Value {
	t := l.Type(x)
	width := t.ElemBits()
	if op == ir.AShr && width == 8 {
		// A negative number shifts like its complement.
		sign := l.ApplyInt(ir.AShr, x, 7)
		return l.Apply(ir.Xor, l.Apply(ir.LShr, l.Apply(ir.Xor, x, sign), count), sign)
	}
	count = l.view(t, l.ApplyInt(ir.Shl, l.as(ir.I16, count), int64(width-ir.Log2(width))))
	for n := int64(width / 2); n > 0; n /= 2 {
		x = l.Select(l.CmpInt(ir.SLT, count, 0), l.ApplyInt(op, x, n), x)
		count = l.Apply(ir.Add, count, count)
	}
	return x
}

func (l lowering) funnel(op ir.Op, high, low, count ir.Value) ir.Value {
	t := l.Type(high)
	n, constant := l.Uint(count)
	width := uint64(t.ElemBits())
	switch left := op == ir.FShl; {
	case high == low && constant && l.offers(PROLI.of(t), t):
		if !left {
			n = -n
		}
		return l.machine(PROLI.of(t), t, int(n%width), high)
	case high == low && l.offers(PROLV.of(t), t):
		return l.row([...]*laneOps{&PRORV, &PROLV}[bit(left, 0)].of(t), high, count)
	case left && l.offers(PSHLDV.of(t), t):
		return l.row(PSHLDV.of(t), high, low, count)
	case l.offers(PSHRDV.of(t), t):
		return l.row(PSHRDV.of(t), low, high, count)
	case high == low && constant && n%8 == 0 && l.t.has(ssse3):
		last, step := int(width/8)-1, int(n/8)
		if left {
			step = -step
		}
		return l.Bitcast(t, l.ShuffleBy(l.as(ir.I8, high), ir.None, t.Bytes(), func(i int) int { return i&^last | (i+step)&last }))
	case constant || l.Op(count) == ir.Splat:
	case high == low && width <= 16 && !l.offers(PSLLV.at(int(width/4)), t):
		if !left {
			count = l.Neg(count)
		}
		count = l.view(t, l.ApplyInt(ir.Shl, l.as(ir.I16, count), int64(int(width)-ir.Log2(width))))
		for step := int64(width / 2); step > 0; step /= 2 {
			high = l.Select(l.CmpInt(ir.SLT, count, 0), l.Apply(ir.FShl, high, high, l.Int(t, step)), high)
			count = l.Apply(ir.Add, count, count)
		}
		return high
	case high == low && width == 32 && !l.t.has(avx2):
		// The two halves of a product by a power of two are the two parts of a rotation.
		if !left {
			count = l.Neg(count)
		}
		power := l.row(CVTP2S.of(ir.Float, ir.I32), l.ApplyInt(ir.Add, l.ApplyInt(ir.Shl, l.ApplyInt(ir.And, count, 31), 23), 127<<23))
		return l.Apply(ir.Or, l.productHalves(PMULUDQ, high, power, 0), l.productHalves(PMULUDQ, high, power, 1))
	}
	return ir.None
}
