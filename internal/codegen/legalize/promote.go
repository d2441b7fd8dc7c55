package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// An odd integer is computed in a wider one, and so is a mask where there are no mask registers. The value stands as an
// unplaced Trunc of the wider one. Its flags say what the extra bits are: NUW zeros, NSW copies of the sign, and
// neither unknown. So an extension is paid for only where an operation needs it and does not have it:
//
//	s = add i20 x, y           s' = add i32 x', y'             (s = trunc s')
//	q = udiv i20 s, y    =>    q' = udiv i32 (s' & 0xFFFFF), (y' & 0xFFFFF)    (q = trunc nuw q')
//	z = zext q to i32          z  = q'

// anyExt stands beside ZExt and SExt for an extension whose new bits do not matter.
const anyExt = ir.Invalid

// extensionFlag returns the flag with which a Trunc says that its operand is this extension of its result.
func extensionFlag(extension ir.Op) ir.Flags {
	switch extension {
	case ir.ZExt:
		return ir.NUW
	case ir.SExt:
		return ir.NSW
	}
	return 0
}

// narrowed returns the value of type t of which wide is an extension.
func (l *Legalizer) narrowed(t ir.Type, extension ir.Op, wide ir.Value) ir.Value {
	return l.CastFlags(ir.Trunc, extensionFlag(extension), t, wide)
}

func (l *Legalizer) isPromoted(x ir.Value) bool {
	return l.Op(x) == ir.Trunc && l.At(x).Block == ir.NoBlock
}

// widerType returns the type in which a promoted value is kept.
func (l *Legalizer) widerType(x ir.Value) ir.Type { return l.Type(l.Arg(x, 0)) }

// workingType returns the wider type in which values like t are computed: for a mask, that of x if it has one.
func (l *Legalizer) workingType(t ir.Type, x ir.Value) ir.Type {
	if t.IsBool() && l.isPromoted(x) && l.Type(x).IsBool() {
		return t.WithElem(l.widerType(x).Elem())
	}
	return promotedType(t)
}

// extended returns x extended to the wider type t.
func (l *Legalizer) extended(x ir.Value, extension ir.Op, t ir.Type) ir.Value {
	if !l.isPromoted(x) {
		if extension == anyExt {
			extension = ir.SExt
		}
		return l.Cast(extension, t, x)
	}
	flags, wide := l.At(x).Flags, l.Arg(x, 0)
	if l.Type(wide).ElemBits() > t.ElemBits() {
		wide = l.CastFlags(ir.Trunc, flags, t, wide)
	}
	switch {
	case extension == anyExt && flags&ir.NSW != 0: // a mask stays a mask
		extension = ir.SExt
	case extension == anyExt:
		extension = ir.ZExt
	case flags&extensionFlag(extension) == 0:
		wide = l.extendInPlace(extension, wide, l.Type(x).ElemBits())
	}
	return l.Cast(extension, t, wide)
}

// extendInPlace makes the upper bits of x the extension of some low ones.
func (l *Legalizer) extendInPlace(extension ir.Op, x ir.Value, bits int) ir.Value {
	spare := l.Type(x).ElemBits() - bits
	switch {
	case extension == ir.ZExt:
		return l.Apply(ir.And, x, l.lowOnes(l.Type(x), bits))
	case analysis.SignBits(l.Func, x) > spare:
		return x
	case bits == 1:
		return l.Neg(l.ApplyInt(ir.And, x, 1))
	}
	return l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, x, int64(spare)), int64(spare))
}

// extensions says how the operands of an operation must be extended for the low bits of its result to be right,
// and then how the result is.
func extensions(op ir.Op) (operands, result ir.Op, ok bool) {
	switch op {
	case ir.Add, ir.Sub, ir.Mul:
		return anyExt, anyExt, true
	case ir.UDiv, ir.URem, ir.LShr, ir.UMin, ir.UMax, ir.UAvg, ir.UAbsDiff, ir.USubSat, ir.CtPop:
		return ir.ZExt, ir.ZExt, true
	case ir.SDiv, ir.SRem, ir.SMin, ir.SMax, ir.SAvg:
		return ir.SExt, ir.SExt, true
	case ir.Abs, ir.SAbsDiff:
		return ir.SExt, ir.ZExt, true
	}
	return anyExt, anyExt, false
}

// promote does an operation on odd integers, or on masks that have no registers.
func (l *Legalizer) promote(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	switch op := in.Op; {
	case op == ir.Load || op == ir.Store:
		return l.accessOdd(v)
	case op == ir.Bitcast:
		return l.bitcast(in.Type, args[0])
	case op.IsCast():
		return l.promoteCast(v)
	case op == ir.ICmp || op == ir.FCmp:
		return l.promoteCompare(v)
	case op == ir.Select:
		return l.promoteSelect(v)
	case op.IsLogic(): // it keeps any extension that both operands have
		t, extension := l.commonForm(in.Type, args[0], args[1])
		wide := l.Apply(op, l.extended(args[0], extension, t), l.extended(args[1], extension, t))
		return l.narrowed(in.Type, extension, wide)
	case op.IsOneOf(ir.SCmp, ir.UCmp, ir.Math):
		return l.expand(v)
	case !op.IsLanewise() && op.Family() != ir.OtherValues:
		return l.promoteAcross(v)
	case in.Type.IsBool():
		return l.expand(v)
	}
	return l.promoteArithmetic(v)
}

// commonForm returns the type and the extension that two operands are nearest to. Of two masks the narrower decides.
// A constant takes any form for free.
func (l *Legalizer) commonForm(t ir.Type, x, y ir.Value) (ir.Type, ir.Op) {
	if !l.isPromoted(x) || l.isPromoted(y) && l.widerType(y).ElemBits() < l.widerType(x).ElemBits() {
		x, y = y, x
	}
	flags := ir.NSW | ir.NUW
	for _, operand := range [...]ir.Value{x, y} {
		if l.isPromoted(operand) {
			flags &= l.At(operand).Flags
		}
	}
	switch {
	case flags&ir.NSW != 0:
		return l.workingType(t, x), ir.SExt
	case flags&ir.NUW != 0:
		return l.workingType(t, x), ir.ZExt
	}
	return l.workingType(t, x), anyExt
}

func (l *Legalizer) promoteArithmetic(v ir.Value) ir.Value {
	op, narrow, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	t := promotedType(narrow)
	if operands, result, ok := extensions(op); ok {
		x = l.extended(x, operands, t)
		if op.Arity() == 1 {
			return l.narrowed(narrow, result, l.Apply(op, x))
		}
		return l.narrowed(narrow, result, l.Apply(op, x, l.extended(l.Arg(v, 1), operands, t)))
	}
	spare := int64(t.ElemBits() - narrow.ElemBits())
	// In the top bits of the wider type, a number saturates where it would in its own.
	raised := func(x ir.Value) ir.Value { return l.ApplyInt(ir.Shl, l.extended(x, anyExt, t), spare) }
	var wide ir.Value
	result := ir.ZExt
	switch op {
	case ir.Shl:
		result, wide = anyExt, l.Apply(op, l.extended(x, anyExt, t), l.extended(l.Arg(v, 1), ir.ZExt, t))
	case ir.AShr:
		result, wide = ir.SExt, l.Apply(op, l.extended(x, ir.SExt, t), l.extended(l.Arg(v, 1), ir.ZExt, t))
	case ir.SAddSat, ir.SSubSat:
		result, wide = ir.SExt, l.ApplyInt(ir.AShr, l.Apply(op, raised(x), raised(l.Arg(v, 1))), spare)
	case ir.UAddSat:
		wide = l.ApplyInt(ir.LShr, l.Apply(op, raised(x), raised(l.Arg(v, 1))), spare)
	case ir.Ctlz:
		wide = l.ApplyInt(ir.Sub, l.Apply(op, l.extended(x, ir.ZExt, t)), spare)
	case ir.Cttz: // a bit just above the number stops the count
		stop := l.ApplyInt(ir.Shl, l.Int(t, 1), int64(narrow.ElemBits()))
		wide = l.ApplyFlags(op, ir.EdgePoison, l.Apply(ir.Or, l.extended(x, anyExt, t), stop))
	case ir.BSwap, ir.BitReverse: // the unknown bits come to lie at the bottom
		wide = l.ApplyInt(ir.LShr, l.Apply(op, l.extended(x, anyExt, t)), spare)
	default:
		return l.expand(v)
	}
	return l.narrowed(narrow, result, wide)
}

func (l *Legalizer) promoteCast(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	from, hasOddResult := l.Type(x), l.shapeOf(t) == promoted
	switch op {
	case ir.Trunc:
		return l.promoteTrunc(v)
	case ir.ZExt, ir.SExt:
		if hasOddResult {
			return l.unplaced(ir.Trunc, extensionFlag(op), t, l.extended(x, op, promotedType(t)))
		}
		return l.extended(x, op, t)
	case ir.UIToFP, ir.SIToFP: // the wider integer has a spare bit, so the signed conversion serves both
		return l.Cast(ir.SIToFP, t, l.extended(x, op.Extension(), from.WithBits(max(32, ir.CeilPow2(from.ElemBits())))))
	case ir.FPToSI, ir.FPToUI:
		return l.convertWider(op, t, x)
	}
	return l.expand(v)
}

func (l *Legalizer) promoteTrunc(v ir.Value) ir.Value {
	t, flags, x := l.Type(v), l.At(v).Flags, l.Arg(v, 0)
	if l.isPromoted(x) { // two truncations are one, which knows what both do
		return l.CastFlags(ir.Trunc, flags&l.At(x).Flags, t, l.Arg(x, 0))
	}
	// A mask may stay in lanes of any held width.
	if !t.IsBool() || l.Type(x).ElemBits() > 64 {
		x = l.CastFlags(ir.Trunc, flags, promotedType(t), x)
	}
	return l.unplaced(ir.Trunc, flags&(ir.NUW|ir.NSW), t, x)
}

// promoteCompare extends odd operands, and gives a mask without registers the lane width of the operands.
func (l *Legalizer) promoteCompare(v ir.Value) ir.Value {
	in := *l.At(v)
	x, y := l.Args2(v)
	if l.Type(x).IsBool() {
		return l.expand(v)
	}
	if from := l.Type(x); l.shapeOf(from) == promoted {
		// Sign extension keeps the unsigned order too, so an unsigned comparison takes either extension.
		t, extension := l.commonForm(from, x, y)
		if in.Pred().IsSigned() {
			extension = ir.SExt
		} else if extension == anyExt {
			extension = ir.ZExt
		}
		x, y = l.extended(x, extension, t), l.extended(y, extension, t)
	}
	switch {
	case in.Type.IsBool() && l.shapeOf(in.Type) != promoted:
		return l.Like(v, in.Type, x, y)
	case l.Type(x).ElemBits() > 64:
		return l.scalarize(l.New(in, x, y))
	}
	return l.narrowed(in.Type, ir.SExt, l.Like(v, l.Type(x).AsInt(), x, y))
}

// promoteSelect extends odd operands, and gives a mask without registers the lane width of what it chooses.
func (l *Legalizer) promoteSelect(v ir.Value) ir.Value {
	cond, x, y := l.Args3(v)
	t := l.Type(v)
	switch {
	case t.IsBool():
		return l.expand(v)
	case l.shapeOf(t) == promoted:
		wide, extension := l.commonForm(t, x, y)
		x, y = l.extended(x, extension, wide), l.extended(y, extension, wide)
		return l.narrowed(t, extension, l.Select(cond, x, y))
	case t.ElemBits() > 64:
		return l.scalarize(v)
	}
	return l.Like(v, t, l.extended(cond, ir.SExt, t.AsInt()), x, y)
}

// promoteAcross takes the operations that are not lanewise.
func (l *Legalizer) promoteAcross(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	isOdd := func(x ir.Value) bool { return l.shapeOf(l.Type(x)) == promoted }
	switch op := in.Op; {
	case op == ir.Splat:
		t := promotedType(in.Type)
		return l.narrowed(in.Type, ir.SExt, l.Splat(t, l.extended(args[0], ir.SExt, t.Elem())))
	case op == ir.ExtractLane || op == ir.InsertLane:
		return l.promoteLaneAccess(v)
	case op.IsOneOf(ir.Concat, ir.Subvector) && isOdd(args[0]) && isOdd(v):
		first, last := args[0], args[len(args)-1]
		t, extension := l.commonForm(l.Type(first), first, last)
		wide := []ir.Value{l.extended(first, extension, t), l.extended(last, extension, t)}
		return l.narrowed(in.Type, extension, l.Like(v, in.Type.WithElem(t.Elem()), wide[:len(args)]...))
	case op == ir.Reduce && !in.Type.IsBool():
		extension, _, _ := extensions(ir.Op(in.Sub))
		wide := l.extended(args[0], extension, promotedType(l.Type(args[0])))
		return l.Cast(ir.Trunc, in.Type, l.Reduce(ir.Op(in.Sub), 0, wide))
	case maskOperand(op) >= 0:
		return l.promoteMaskOperand(v)
	}
	return l.expand(v)
}

func (l *Legalizer) promoteLaneAccess(v ir.Value) ir.Value {
	t, args := l.Type(v), l.Args(v)
	if index := args[len(args)-1]; l.shapeOf(l.Type(index)) == promoted {
		l.SetArg(v, len(args)-1, l.Resize(ir.ZExt, ir.I32, index))
		return l.place(v)
	}
	wide, extension := l.commonForm(l.Type(args[0]), args[0], args[0])
	x := l.extended(args[0], extension, wide)
	if l.Op(v) == ir.ExtractLane {
		return l.narrowed(t, extension, l.Like(v, wide.Elem(), x, args[1]))
	}
	return l.narrowed(t, extension, l.Like(v, wide, x, l.extended(args[1], extension, wide.Elem()), args[2]))
}

// promoteMaskOperand gives the mask of an access the lane width of its data, if only the mask is promoted.
func (l *Legalizer) promoteMaskOperand(v ir.Value) ir.Value {
	i, data := maskOperand(l.Op(v)), l.DataType(v)
	mask := l.Arg(v, i)
	hasUsualData := l.shapeOf(data) != promoted && data.ElemBits() <= 64
	if !hasUsualData || !l.Type(mask).IsBool() || l.shapeOf(l.Type(mask)) != promoted {
		return l.expand(v)
	}
	l.SetArg(v, i, l.extended(mask, ir.SExt, data.AsInt()))
	return l.place(v)
}
