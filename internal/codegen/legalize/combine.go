package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// idiom rewrites a source instruction while its pattern is whole.
func (l *Legalizer) idiom(v ir.Value) ir.Value {
	if l.Op(v) != ir.Shuffle {
		return ir.None
	}
	// The source spells a splat as an insertion and a shuffle.
	x, mask := l.Arg(v, 0), l.Mask(v)
	if l.Op(x) != ir.InsertLane {
		return ir.None
	}
	at, ok := l.Uint(l.Resolve(l.Arg(x, 2)))
	if !ok || at >= uint64(l.Type(x).Lanes()) || slices.ContainsFunc(mask, func(lane int32) bool { return lane >= 0 && uint64(lane) != at }) {
		return ir.None
	}
	return l.Splat(l.Type(v), l.Resolve(l.Arg(x, 1)))
}

// combine returns a cheaper way to v, whatever its types, or None. It removes what other rules leave behind.
func (l *Legalizer) combine(v ir.Value) ir.Value {
	in := *l.At(v)
	switch in.Op {
	case ir.Freeze:
		if x := l.Arg(v, 0); l.Op(x) != ir.Undef {
			return x
		}
		return l.Zero(in.Type)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return l.divideByConstant(v)
	case ir.Subvector:
		return l.combineSubvector(v)
	case ir.ExtractLane:
		if lane, ok := l.Uint(l.Arg(v, 1)); ok && l.isByteLoad(l.Arg(v, 0)) {
			return l.loadPart(l.Arg(v, 0), in.Type, int64(lane)*int64(in.Type.Bytes()))
		}
	case ir.Bitcast:
		return l.combineBitcast(in.Type, l.Arg(v, 0))
	case ir.Store:
		if x := l.Arg(v, 1); l.Op(x) == ir.Concat && !in.Has(ir.Volatile) && l.Type(x).Bytes() > 16 && !l.Type(x).IsBool() {
			return l.splitAccess(v)
		}
	case ir.And:
		if l.joinsMaskParts(v) {
			return l.InHalves(v)
		} else if x, y := l.Args2(v); l.Op(y) == ir.Const && in.Type.ElemBits() <= 64 {
			if known := analysis.KnownBits(l.Func, x); (known.Zero|l.At(y).Aux)&ir.LowBits(known.Width) == ir.LowBits(known.Width) {
				return x
			}
		}
	case ir.PtrAdd:
		base, index := l.Args2(v)
		if n, ok := l.Sint(index); ok && in.Aux == 1 && l.Op(base) == ir.PtrAdd && l.At(base).Aux == 1 && !in.Type.IsVector() {
			if earlier, ok := l.Sint(l.Arg(base, 1)); ok {
				return l.Offset(l.Arg(base, 0), n+earlier)
			}
		}
	}
	return ir.None
}

// isByteLoad reports whether any lanes of x can be loaded again by themselves.
func (l *Legalizer) isByteLoad(x ir.Value) bool {
	return l.isFresh(x) && l.Type(x).ElemBits()%8 == 0 && !l.Type(x).IsScalable() && !l.At(x).Has(ir.NonTemporal)
}

func (l *Legalizer) combineSubvector(v ir.Value) ir.Value {
	t, first, x := l.Type(v), int(l.At(v).Aux), l.Arg(v, 0)
	switch from := l.Type(x); {
	case from.IsScalable() != t.IsScalable():
	case l.Op(x) == ir.Subvector && l.Type(l.Arg(x, 0)).IsScalable() == t.IsScalable():
		return l.Subvector(l.Arg(x, 0), first+int(l.At(x).Aux), t.Lanes())
	case l.Op(x) == ir.Concat && first%(from.Lanes()/2)+t.Lanes() <= from.Lanes()/2:
		return l.Subvector(l.Arg(x, first/(from.Lanes()/2)), first%(from.Lanes()/2), t.Lanes())
	case l.Op(x) == ir.Splat:
		return l.Splat(t, l.Arg(x, 0))
	case l.isByteLoad(x) && ir.IsPow2(t.Lanes()) && t.Bytes() >= 4 && !l.target.Info().KeepsLoadsWhole:
		return l.loadPart(x, t, int64(first*t.Elem().Bytes()))
	}
	return ir.None
}

// combineBitcast moves a bitcast toward the source of its bits, so that other combines see that source.
func (l *Legalizer) combineBitcast(t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	if t.IsBool() || from.IsBool() || !l.holds(t) || t.Bits() != from.Bits() {
		return ir.None
	}
	switch {
	case l.Op(x) == ir.Bitcast && l.Type(l.Arg(x, 0)).Bits() == t.Bits() && !l.Type(l.Arg(x, 0)).IsBool():
		return l.Bitcast(t, l.Arg(x, 0))
	case l.Op(x) == ir.Concat && t.Bytes() > 16:
		return l.Concat(l.Bitcast(t.Halved(), l.Arg(x, 0)), l.Bitcast(t.Halved(), l.Arg(x, 1)))
	}
	return ir.None
}

// joinsMaskParts reports whether both operands of v are masks that were put together from halves. Done on the halves,
// v leaves one mask to put together, and may fold into a comparison.
func (l *Legalizer) joinsMaskParts(v ir.Value) bool {
	return l.Type(v).IsBool() && l.Op(l.Arg(v, 0)) == ir.Concat && l.Op(l.Arg(v, 1)) == ir.Concat && l.holds(l.Type(v))
}
