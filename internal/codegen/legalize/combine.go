package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// combine returns a cheaper way to v, whatever its types, or None. It removes what other rules leave behind.
func (l *Legalizer) combine(v ir.Value) ir.Value {
	switch l.Op(v) {
	case ir.Freeze:
		// Machine code has no poison, but two uses of an undefined value could read two registers.
		if x := l.Arg(v, 0); l.Op(x) != ir.Undef {
			return x
		}
		return l.Zero(l.Type(v))
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return l.divideByConstant(v)
	case ir.Subvector:
		return l.combineSubvector(v)
	case ir.ExtractLane:
		return l.loadLane(v)
	case ir.Bitcast:
		return l.combineBitcast(l.Type(v), l.Arg(v, 0))
	case ir.Store:
		return l.storeHalves(v)
	case ir.And:
		return l.combineAnd(v)
	case ir.PtrAdd:
		return l.combineOffsets(v)
	}
	return ir.None
}

// wholeRegisterBytes is the size of the usual vector register. A shorter vector leaves some of its lanes unknown, and
// the halves of a longer one are registers of their own, so taking them is free and joining them is not.
const wholeRegisterBytes = 16

// mayReloadLanes reports whether x is a load of which any lanes can be loaded again by themselves.
func (l *Legalizer) mayReloadLanes(x ir.Value) bool {
	t := l.Type(x)
	return l.isFresh(x) && t.ElemBits()%8 == 0 && !t.IsScalable() && !l.At(x).Has(ir.NonTemporal)
}

// loadLane reads a lane from memory, and not from the vector that was just loaded.
//
//	extractelement (load <4 x i32> p), 2    =>    load i32 p+8
func (l *Legalizer) loadLane(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	lane, isConstant := l.Uint(l.Arg(v, 1))
	if !isConstant || !l.mayReloadLanes(x) {
		return ir.None
	}
	return l.loadPart(x, t, int64(lane)*int64(t.Bytes()))
}

// storeHalves stores the halves of a vector without joining them.
//
//	store p, (concat x, y)    =>    store p, x;  store p+16, y
func (l *Legalizer) storeHalves(v ir.Value) ir.Value {
	x := l.Arg(v, 1)
	joinsRegisters := l.Op(x) == ir.Concat && l.Type(x).Bytes() > wholeRegisterBytes && !l.Type(x).IsBool()
	if !joinsRegisters || l.At(v).Has(ir.Volatile) {
		return ir.None
	}
	return l.splitAccess(v)
}

func (l *Legalizer) combineAnd(v ir.Value) ir.Value {
	if l.joinsMaskParts(v) {
		return l.InHalves(v)
	}
	x, mask := l.Args2(v)
	if l.Op(mask) != ir.Const || l.Type(v).ElemBits() > 64 {
		return ir.None
	}
	// A mask is idle if each bit that it clears is zero already.
	known := analysis.KnownBits(l.Func, x)
	all := ir.LowBits(known.Width)
	if (known.Zero|l.At(mask).Aux)&all == all {
		return x
	}
	return ir.None
}

// joinsMaskParts reports whether both operands of v are masks that were put together from halves. Done on the halves,
// v leaves one mask to put together, and may fold into a comparison.
func (l *Legalizer) joinsMaskParts(v ir.Value) bool {
	t := l.Type(v)
	return t.IsBool() && l.Op(l.Arg(v, 0)) == ir.Concat && l.Op(l.Arg(v, 1)) == ir.Concat && l.holds(t)
}

// combineOffsets adds up the constant offsets that splitting an access again and again leaves.
//
//	(p + 32) + 16    =>    p + 48
func (l *Legalizer) combineOffsets(v ir.Value) ir.Value {
	base := l.Arg(v, 0)
	outer, isOffset := l.constantOffset(v)
	if !isOffset || l.Type(v).IsVector() {
		return ir.None
	}
	inner, isOffset := l.constantOffset(base)
	if !isOffset {
		return ir.None
	}
	return l.Offset(l.Arg(base, 0), outer+inner)
}

func (l *Legalizer) constantOffset(v ir.Value) (bytes int64, ok bool) {
	if l.Op(v) != ir.PtrAdd || l.At(v).Aux != 1 {
		return 0, false
	}
	return l.Sint(l.Arg(v, 1))
}

// combineSubvector takes lanes from where they came from. This is how rules get at the parts of an unplaced value.
func (l *Legalizer) combineSubvector(v ir.Value) ir.Value {
	const leastLoad = 4 // bytes; a vector register is not loaded with fewer in one instruction
	t, first, x := l.Type(v), int(l.At(v).Aux), l.Arg(v, 0)
	from := l.Type(x)
	half := from.Lanes() / 2
	if from.IsScalable() != t.IsScalable() { // first would count in another unit
		return ir.None
	}
	isWorthLoading := ir.IsPow2(t.Lanes()) && t.Bytes() >= leastLoad && !l.target.Info().KeepsLoadsWhole
	switch {
	case l.Op(x) == ir.Subvector && l.Type(l.Arg(x, 0)).IsScalable() == t.IsScalable():
		return l.Subvector(l.Arg(x, 0), first+int(l.At(x).Aux), t.Lanes())
	case l.Op(x) == ir.Concat && first%half+t.Lanes() <= half: // the lanes lie within one half
		return l.Subvector(l.Arg(x, first/half), first%half, t.Lanes())
	case l.Op(x) == ir.Splat:
		return l.Splat(t, l.Arg(x, 0))
	case isWorthLoading && l.mayReloadLanes(x):
		return l.loadPart(x, t, int64(first*t.Elem().Bytes()))
	}
	return ir.None
}

// combineBitcast moves a bitcast toward the source of its bits, so that other combines see that source.
// Masks are left alone, since their bits do not lie in a register as they do in an integer.
func (l *Legalizer) combineBitcast(t ir.Type, x ir.Value) ir.Value {
	hasSameBits := func(from ir.Type) bool { return !from.IsBool() && from.Bits() == t.Bits() }
	if t.IsBool() || !l.holds(t) || !hasSameBits(l.Type(x)) {
		return ir.None
	}
	switch {
	case l.Op(x) == ir.Bitcast && hasSameBits(l.Type(l.Arg(x, 0))):
		return l.Bitcast(t, l.Arg(x, 0))
	case l.Op(x) == ir.Concat && t.Bytes() > wholeRegisterBytes:
		return l.Concat(l.Bitcast(t.Halved(), l.Arg(x, 0)), l.Bitcast(t.Halved(), l.Arg(x, 1)))
	}
	return ir.None
}
