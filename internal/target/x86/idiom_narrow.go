package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/peephole"
)

// roundedProduct takes a rounded product of Q15 fractions, or returns None.
//
//	trunc((sext(a) * sext(b) + 0x4000) >> 15)   =>   pmulhrsw(a, b)
func (l lowering) roundedProduct(v ir.Value) ir.Value {
	if l.Type(v).Elem() != ir.I16 || !l.t.has(ssse3) {
		return ir.None
	}
	p, isProduct := peephole.FindFixedProduct(l.Builder, v)
	if !isProduct || !p.Rounds {
		return ir.None
	}
	product := l.row(PMULHRSW, p.X, p.Y)
	if p.Saturates { // the least number, with its bits flipped, is the greatest
		return l.Apply(ir.Xor, product, p.Overflows(l.Builder))
	}
	return product
}

// averageOfBytes builds the other averages of bytes from pavgb, since bytes have no shifts. Or it returns None.
//
//	signed:         pavgb(a ^ 128, b ^ 128) ^ 128
//	rounded down:   that which is rounded up, less (a ^ b) & 1
func (l lowering) averageOfBytes(v ir.Value) ir.Value {
	const byteSign = -128
	signed := func(a, b ir.Value) ir.Value {
		biased := l.Apply(ir.UAvg, l.ApplyInt(ir.Xor, a, byteSign), l.ApplyInt(ir.Xor, b, byteSign))
		return l.ApplyInt(ir.Xor, biased, byteSign)
	}
	switch a, b, extension := peephole.FloorAverage(l.Func, v); {
	case l.Type(v).Elem() != ir.I8:
	case l.Op(v) == ir.SAvg:
		return signed(l.Args2(v))
	case extension == ir.ZExt:
		return l.Apply(ir.Sub, l.Apply(ir.UAvg, a, b), l.ApplyInt(ir.And, l.Apply(ir.Xor, a, b), 1))
	case extension == ir.SExt:
		return l.Apply(ir.Sub, signed(a, b), l.ApplyInt(ir.And, l.Apply(ir.Xor, a, b), 1))
	}
	return ir.None
}

// packOfTwo lets a saturating truncation see the two vectors that a shuffle only joins, or returns None.
func (l lowering) packOfTwo(v ir.Value) ir.Value {
	joined := l.Arg(v, 0)
	if l.Op(joined) != ir.Shuffle || l.Type(joined).Lanes() != 2*l.Type(l.Arg(joined, 0)).Lanes() {
		return ir.None
	}
	for i, lane := range l.Mask(joined) {
		if int(lane) != i {
			return ir.None
		}
	}
	return l.Like(v, l.Type(v), l.Concat(l.Args2(joined)))
}

// shuffledProduct multiplies quadwords of which some are shuffled doublewords, or returns None. The instruction reads
// only the even doublewords, so the odd ones need not be cleared or filled.
//
//	zext(a[0], a[2]) * zext(b[1], b[3])   =>   pmuludq(a, shuffle(b, <1, any, 3, any>))
func (l lowering) shuffledProduct(v ir.Value) ir.Value {
	if l.Type(v).Elem() != ir.I64 {
		return ir.None
	}
	factors := [2]ir.Value{l.Arg(v, 0), l.Arg(v, 1)}
	for _, extension := range [...]ir.Op{ir.ZExt, ir.SExt} {
		x, y := l.lowHalvesOf(factors[0], extension), l.lowHalvesOf(factors[1], extension)
		exists := extension == ir.ZExt || l.t.has(sse41)
		if exists && x != ir.None && y != ir.None && [2]ir.Value{x, y} != factors {
			return l.row(either(extension == ir.ZExt, PMULUDQ, PMULDQ), x, y)
		}
	}
	return ir.None
}

// lowHalvesOf returns quadwords whose low halves extend to those of x, or None.
func (l lowering) lowHalvesOf(x ir.Value, extension ir.Op) ir.Value {
	t := l.Type(x)
	from := func(step int) ir.Value {
		narrow := l.Resolve(l.Arg(x, 0))
		return l.inEvenLanes(t, func(i int) (ir.Value, int) { return l.doublewordAt(narrow, step*i) })
	}
	var halves ir.Value
	switch op := l.Op(x); {
	case op == extension && l.Op(l.Resolve(l.Arg(x, 0))) == ir.Shuffle && l.Type(l.Arg(x, 0)).Elem() == ir.I32:
		halves = from(1)
	case op == ir.Bitcast && extension == ir.ZExt && l.hasZeroOddLanes(l.Resolve(l.Arg(x, 0))):
		halves = from(2)
	case op == ir.And && extension == ir.ZExt && l.IsUint(l.Arg(x, 1), 1<<32-1):
		return l.Resolve(l.Arg(x, 0))
	default:
		fitsUnsigned, fitsSigned := analysis.KnownBits(l.Func, x).ActiveBits() <= 32, analysis.SignBits(l.Func, x) > 32
		return either(either(extension == ir.ZExt, fitsUnsigned, fitsSigned), x, ir.None)
	}
	return either(halves == ir.None, x, halves)
}

// doublewordAt traces a lane through shuffles and constant masks. The vector is None if the lane is zero, or may be.
func (l lowering) doublewordAt(x ir.Value, lane int) (ir.Value, int) {
	const reach = 4
	for range reach {
		switch op := l.Op(x); {
		case op.IsConst() && l.IsZero(l.ConstLane(x, lane)), op == ir.And && l.IsZero(l.ConstLane(l.Arg(x, 1), lane)):
			return ir.None, 0
		case op == ir.And && l.IsOnes(l.ConstLane(l.Arg(x, 1), lane)):
			x = l.Resolve(l.Arg(x, 0))
		case op == ir.Shuffle && l.Mask(x)[lane] < 0:
			return ir.None, 0
		case op == ir.Shuffle:
			n, picked := l.Type(l.Arg(x, 0)).Lanes(), int(l.Mask(x)[lane])
			x, lane = l.Resolve(l.Arg(x, picked/n)), picked%n
		}
	}
	return x, lane
}

func (l lowering) hasZeroOddLanes(x ir.Value) bool {
	t := l.Type(x)
	for lane := 1; t.Elem() == ir.I32 && lane < t.Lanes(); lane += 2 {
		if from, _ := l.doublewordAt(x, lane); from != ir.None {
			return false
		}
	}
	return t.Elem() == ir.I32
}

// inEvenLanes returns quadwords of type t whose low halves are some lanes, if one vector of that size has them all.
// Or it returns None.
func (l lowering) inEvenLanes(t ir.Type, origin func(i int) (ir.Value, int)) ir.Value {
	source, _ := origin(0)
	var mask []int32
	for i := range t.Lanes() {
		from, lane := origin(i)
		if from != source || from == ir.None || l.Type(from).Bits() != t.Bits() {
			return ir.None
		}
		mask = append(mask, int32(lane), int32(lane|1)) // a defined lane, lest the quadword be poison
	}
	return l.Bitcast(t, l.Shuffle(source, ir.None, mask))
}
