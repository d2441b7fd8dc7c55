package x86

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/mach"
)

// isHighHalf reports whether x is the upper 8 bytes of a 16-byte vector.
func isHighHalf(f *ir.Func, x ir.Value) bool {
	return f.Op(x) == ir.Subvector && f.At(x).Aux != 0 && f.Type(x).Bytes() == 8 && f.Type(f.Arg(x, 0)).Bytes() == 16
}

// extend widens lanes by interleaving, where pmovzx and pmovsx are missing or would need a shuffle first.
//
//	zext(x)   =>   x0 0 x1 0 ...
//	sext(x)   =>   (x0 x0 x1 x1 ...) >> bits
func (l lowering) extend(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	fillsTwoRegisters := l.t.has(avx2) && from.Bytes() == 32 && l.t.vectorBytes == 32 && t.Bytes() == 64
	if op == ir.SExt && fillsTwoRegisters && analysis.SignBits(l.Func, x) == from.ElemBits() {
		return l.doubleMaskLanes(x)
	}
	isOneUnpack := t.Bytes() == 16 && t == from.WithBits(2*from.ElemBits())
	if l.t.has(sse41) && !isOneUnpack {
		return ir.None
	}
	if op == ir.ZExt {
		return l.Cast(op, t, l.joinLanes(x, l.Zero(from)))
	}
	// Copies of a lane that is all zeros or all ones are its extension already.
	isMask := analysis.SignBits(l.Func, x) == from.ElemBits()
	if !isMask && t.ElemBits() == 64 { // there is no arithmetic shift of quadwords
		x = l.Cast(op, t.WithElem(ir.I32), x)
		return l.joinLanes(x, l.ApplyInt(ir.AShr, x, 31))
	}
	for l.Type(x) != t {
		x = l.joinLanes(x, x)
	}
	if isMask {
		return x
	}
	return l.ApplyInt(ir.AShr, x, int64(t.ElemBits()-from.ElemBits()))
}

// doubleMaskLanes widens a mask of 32 bytes to two registers. Only one instruction crosses between the blocks, where
// extracting the high half and extending both would be three.
//
//	q0 q1 | q2 q3   =>   a = q0 q2 | q1 q3;   unpack the low halves of a's blocks with themselves, then the high halves
func (l lowering) doubleMaskLanes(mask ir.Value) ir.Value {
	t := l.Type(mask)
	lanes, quarter := t.Lanes(), t.Lanes()/4
	quadwords := l.Shuffle(l.Bitcast(ir.Vector(4, ir.I64), mask), ir.None, []int32{0, 2, 1, 3})
	sorted := l.Bitcast(t, quadwords)
	unpack := func(half int) ir.Value {
		doubled := l.ShuffleBy(sorted, ir.None, lanes, func(i int) int {
			block, place := i/(lanes/2), i%(lanes/2)
			return (2*block+half)*quarter + place/2
		})
		return l.Bitcast(t.Halved().WithBits(2*t.ElemBits()), doubled)
	}
	return l.Concat(unpack(0), unpack(1))
}

// joinLanes returns lanes of twice the width, with these low and high halves.
func (l lowering) joinLanes(low, high ir.Value) ir.Value {
	t := l.Type(low)
	return l.Bitcast(t.WithBits(2*t.ElemBits()), l.Make(ir.Interleave, t.WithLanes(2*t.Lanes()), low, high))
}

// fitsResult says whether the lanes of a Trunc's operand fit its result as signed or as unsigned numbers.
func fitsResult(f *ir.Func, v ir.Value) (signed, unsigned bool) {
	in, x := f.At(v), f.Arg(v, 0)
	dropped := f.Type(x).ElemBits() - in.Type.ElemBits()
	signed = in.Has(ir.NSW) || analysis.SignBits(f, x) > dropped
	unsigned = in.Has(ir.NUW) || analysis.KnownBits(f, x).LeadingZeros() >= dropped
	return signed, unsigned
}

// truncateSaturating uses the packs, which do just that for words and doublewords.
func (l lowering) truncateSaturating(v ir.Value) ir.Value {
	t, x, unsigned := l.Type(v), l.Arg(v, 0), l.Op(v) == ir.TruncSUSat
	lacksPackusdw := unsigned && t.ElemBits() == 16 && !l.t.has(sse41)
	if l.Type(x).ElemBits() == 64 || lacksPackusdw {
		return ir.None
	}
	return l.pack(t, x, unsigned)
}

// truncate narrows lanes by a shuffle where one does it, and else by packs. Those saturate, so lanes that may be out of
// range are brought into it first.
//
//	trunc <16 x i16> x to <16 x i8>   =>   packuswb(x.low & 255, x.high & 255)
func (l lowering) truncate(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	from := l.Type(x)
	if l.t.has(avx512) && from.Bytes() > 16 && t.Bytes() < 64 {
		return ir.None // vpmov does it
	}
	fitsSigned, fitsUnsigned := fitsResult(l.Func, v)
	inRange, takesSeveralPacks := fitsSigned || fitsUnsigned, from.ElemBits() > 2*t.ElemBits()
	pshufbWins := l.t.has(ssse3) && (takesSeveralPacks || !inRange)
	isOneShuffle := from.Bytes() <= 16 && (pshufbWins || t.ElemBits() == 32)
	switch {
	case isOneShuffle, t.ElemBits() == 16 && t.Lanes() == 2:
		return l.lowParts(t.Elem(), x)
	case from.ElemBits() == 64: // there is no pack of quadwords
		return l.Like(v, t, l.lowParts(ir.I32, x))
	case from.Bytes() == 32 && l.t.has(avx2) && !inRange:
		return l.lowParts(t.Elem(), x)
	case fitsSigned:
		return l.pack(t, x, false)
	case t.ElemBits() == 16 && !l.t.has(sse41): // only the signed pack is there, so extend the sign of each low word
		return l.pack(t, l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, x, 16), 16), false)
	case !fitsUnsigned:
		x = l.ApplyInt(ir.And, x, 1<<t.ElemBits()-1)
	}
	return l.pack(t, x, true)
}

// lowParts truncates the lanes of x to elem by a shuffle.
func (l lowering) lowParts(elem ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	step := from.ElemBits() / elem.Bits()
	return l.ShuffleBy(l.Regroup(elem, x), ir.None, from.Lanes(), func(i int) int { return i * step })
}

// pack narrows signed lanes to t with saturation. Packs work within blocks of 16 bytes, so on wider registers they
// leave the lanes out of order. One shuffle at the end restores it, however many packs there were.
//
//	a b | c d,  e f | g h   =>   a b e f | c d g h   =>   a b c d | e f g h
func (l lowering) pack(t ir.Type, x ir.Value, unsigned bool) ir.Value {
	if t.Bytes() > l.t.integerBytes() {
		low, high := l.Halves(x)
		return l.Concat(l.pack(t.Halved(), low, unsigned), l.pack(t.Halved(), high, unsigned))
	}
	order := make([]int, t.Lanes()) // the source of each lane
	for i := range order {
		order[i] = i
	}
	for l.Type(x) != t {
		from := l.Type(x)
		to := from.WithBits(from.ElemBits() / 2)
		// A pack reads its lanes as signed, so all but the last must leave them so.
		ops := either(unsigned && to == t, &PACKUS, &PACKSS)
		x = l.packStep(ops.of(to), to, x, order)
	}
	return l.ShuffleBy(x, ir.None, t.Lanes(), func(i int) int { return slices.Index(order, i) })
}

// packStep halves the width of the lanes of x, and reorders order as the packs reorder the lanes.
func (l lowering) packStep(op mach.Opcode, t ir.Type, x ir.Value, order []int) ir.Value {
	if l.Type(x).Bytes() <= 16 {
		return l.machine(op, t, 0, x, x)
	}
	low, high := l.Halves(x)
	half := len(order) / 2
	if t.Bytes() > l.t.integerBytes() {
		return l.Concat(l.packStep(op, t.Halved(), low, order[:half]), l.packStep(op, t.Halved(), high, order[half:]))
	}
	// The result takes 8 bytes from each operand in turn.
	runLanes, before := 64/t.ElemBits(), slices.Clone(order)
	for i := range order {
		run := i / runLanes
		order[i] = before[run%2*half+run/2*runLanes+i%runLanes]
	}
	return l.machine(op, t, 0, low, high)
}

// floatToUnsigned relies on the signed conversion, which gives just the sign bit for what is too large.
//
//	small = fptosi(x);   large = fptosi(x - 2^31);   small < 0 ? small | large : small
func (l lowering) floatToUnsigned(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	op := conversionRow(ir.FPToSI, t, from)
	if t == ir.I32 || !l.offers(op, from) { // a scalar i32 converts through i64
		return ir.None
	}
	small := l.machine(op, t, 0, x)
	large := l.machine(op, t, 0, l.Apply(ir.FSub, x, l.Float(from, math.Ldexp(1, t.ElemBits()-1))))
	if t.IsVector() && l.t.has(avx) && t.Bytes() > l.t.integerBytes() { // AVX has blends this wide, but no shifts
		return l.row(BLENDV.of(t), small, l.Apply(ir.Or, small, large), small)
	}
	overflowed := l.ApplyInt(ir.AShr, small, int64(t.ElemBits()-1))
	return l.Apply(ir.Or, small, l.Apply(ir.And, large, overflowed))
}
