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
func (l lowering) extend(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	twice := from.WithBits(2 * from.ElemBits())
	if l.t.has(sse41) && (t.Bytes() != 16 || t != twice) {
		return ir.None
	}
	zip := func(low, high ir.Value) ir.Value {
		lanes := l.Type(low)
		return l.Bitcast(lanes.WithBits(2*lanes.ElemBits()), l.Make(ir.Interleave, lanes.WithLanes(2*lanes.Lanes()), low, high))
	}
	isMask := op == ir.SExt && analysis.SignBits(l.Func, x) == from.ElemBits()
	switch {
	case op == ir.ZExt:
		return l.Cast(op, t, zip(x, l.Zero(from)))
	case !isMask && t.ElemBits() == 64:
		x = l.Cast(op, t.WithElem(ir.I32), x)
		return zip(x, l.ApplyInt(ir.AShr, x, 31))
	}
	for l.Type(x) != t {
		x = zip(x, x)
	}
	if isMask {
		return x
	}
	return l.ApplyInt(ir.AShr, x, int64(t.ElemBits()-from.ElemBits()))
}

// rangeOf says whether the lanes of a Trunc's operand fit its result as signed or as unsigned numbers.
func rangeOf(f *ir.Func, v ir.Value) (signed, unsigned bool) {
	in, x := f.At(v), f.Arg(v, 0)
	dropped := f.Type(x).ElemBits() - in.Type.ElemBits()
	return in.Has(ir.NSW) || analysis.SignBits(f, x) > dropped, in.Has(ir.NUW) || analysis.KnownBits(f, x).LeadingZeros() >= dropped
}

// narrow truncates by packs, which saturate. So a plain Trunc first brings its lanes into range.
func (l lowering) narrow(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from := l.Type(x)
	if l.t.has(avx512) && from.Bytes() > 16 && (op == ir.Trunc && t.Bytes() < 64 || from.ElemBits() == 64 && op != ir.Trunc) {
		return ir.None
	}
	if op != ir.Trunc {
		if from.ElemBits() == 64 || op == ir.TruncSUSat && t.ElemBits() == 16 && !l.t.has(sse41) {
			return ir.None
		}
		return l.pack(t, x, op == ir.TruncSUSat)
	}
	signed, unsigned := rangeOf(l.Func, v)
	ratio := from.ElemBits() / t.ElemBits()
	byShuffle := func(elem ir.Type) ir.Value {
		step := from.ElemBits() / elem.Bits()
		return l.ShuffleBy(l.Regroup(elem, x), ir.None, t.Lanes(), func(i int) int { return i * step })
	}
	switch {
	case from.Bytes() <= 16 && (l.t.has(ssse3) && (ratio > 2 || !signed && !unsigned) || t.ElemBits() == 32), t.ElemBits() == 16 && t.Lanes() == 2:
		return byShuffle(t.Elem())
	case from.ElemBits() == 64:
		return l.Like(v, t, byShuffle(ir.I32))
	case from.Bytes() == 32 && l.t.has(avx2) && !signed && !unsigned:
		return byShuffle(t.Elem())
	case signed:
		return l.pack(t, x, false)
	case t.ElemBits() == 16 && !l.t.has(sse41):
		return l.pack(t, l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, x, 16), 16), false)
	case !unsigned:
		x = l.ApplyInt(ir.And, x, 1<<t.ElemBits()-1)
	}
	return l.pack(t, x, true)
}

// pack narrows signed lanes to t with saturation. Packs work within 16 bytes, so one shuffle at the end restores the order.
func (l lowering) pack(t ir.Type, x ir.Value, unsigned bool) ir.Value {
	size := l.t.integerBytes()
	if t.Bytes() > size {
		low, high := l.Halves(x)
		return l.Concat(l.pack(t.Halved(), low, unsigned), l.pack(t.Halved(), high, unsigned))
	}
	order := make([]int, t.Lanes()) // the source of each lane
	for i := range order {
		order[i] = i
	}
	for l.Type(x) != t {
		from := l.Type(x)
		to, op := from.WithBits(from.ElemBits()/2), PACKSS.at(from.ElemBits()/16)
		if to == t && unsigned {
			op = PACKUS.at(from.ElemBits() / 16)
		}
		x = l.packStep(op, to, x, order)
	}
	return l.ShuffleBy(x, ir.None, t.Lanes(), func(i int) int { return slices.Index(order, i) })
}

func (l lowering) packStep(op mach.Opcode, t ir.Type, x ir.Value, order []int) ir.Value {
	if l.Type(x).Bytes() <= 16 {
		return l.machine(op, t, 0, x, x)
	}
	low, high := l.Halves(x)
	half := len(order) / 2
	if t.Bytes() > l.t.integerBytes() {
		return l.Concat(l.packStep(op, t.Halved(), low, order[:half]), l.packStep(op, t.Halved(), high, order[half:]))
	}
	run, before := 64/t.ElemBits(), slices.Clone(order)
	for i := range order {
		order[i] = before[i/run%2*half+i/(2*run)*run+i%run]
	}
	return l.machine(op, t, 0, low, high)
}

// floatToUnsigned relies on the signed conversion, which gives just the sign bit for what is too large.
func (l lowering) floatToUnsigned(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	op := conversionRow(ir.FPToSI, t, from)
	if t == ir.I32 || !l.offers(op, from) {
		return ir.None
	}
	small := l.machine(op, t, 0, x)
	large := l.machine(op, t, 0, l.Apply(ir.FSub, x, l.Float(from, math.Ldexp(1, t.ElemBits()-1))))
	if t.IsVector() && l.t.has(avx) && t.Bytes() > l.t.integerBytes() {
		return l.row(BLENDV.of(t), small, l.Apply(ir.Or, small, large), small)
	}
	return l.Apply(ir.Or, small, l.Apply(ir.And, large, l.ApplyInt(ir.AShr, small, int64(t.ElemBits()-1))))
}
