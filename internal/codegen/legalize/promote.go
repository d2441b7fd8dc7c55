package legalize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// anyExt stands beside ZExt and SExt for an extension whose new bits do not matter.
const anyExt = ir.Invalid

func extensionFlag(extension ir.Op) ir.Flags {
	switch extension {
	case ir.ZExt:
		return ir.NUW
	case ir.SExt:
		return ir.NSW
	}
	return 0
}

func (l *Legalizer) isPromoted(x ir.Value) bool {
	return l.Op(x) == ir.Trunc && l.At(x).Block == ir.NoBlock
}

// workingType returns the wider type in which values like t are computed: for a mask, that of x if it has one.
func (l *Legalizer) workingType(t ir.Type, x ir.Value) ir.Type {
	if t.IsBool() && l.isPromoted(x) && l.Type(x).IsBool() {
		return t.WithElem(l.Type(l.Arg(x, 0)).Elem())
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
	bits, flags, wide := l.Type(x).ElemBits(), l.At(x).Flags, l.Arg(x, 0)
	if l.Type(wide).ElemBits() > t.ElemBits() {
		wide = l.CastFlags(ir.Trunc, flags, t, wide)
	}
	spare := l.Type(wide).ElemBits() - bits
	switch {
	case extension == anyExt:
		if extension = ir.ZExt; flags&ir.NSW != 0 {
			extension = ir.SExt
		}
	case flags&extensionFlag(extension) != 0:
	case extension == ir.ZExt:
		wide = l.Apply(ir.And, wide, l.ApplyInt(ir.LShr, l.Int(l.Type(wide), -1), int64(spare)))
	case analysis.SignBits(l.Func, wide) > spare:
	case bits == 1:
		wide = l.Neg(l.ApplyInt(ir.And, wide, 1))
	default:
		wide = l.ApplyInt(ir.AShr, l.ApplyInt(ir.Shl, wide, int64(spare)), int64(spare))
	}
	return l.Cast(extension, t, wide)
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
	case op == ir.And || op == ir.Or || op == ir.Xor:
		t, extension := l.commonForm(in.Type, args[0], args[1])
		wide := l.Apply(op, l.extended(args[0], extension, t), l.extended(args[1], extension, t))
		return l.CastFlags(ir.Trunc, extensionFlag(extension), in.Type, wide)
	case !op.IsLanewise() && op.Family() != ir.OtherValues, op.IsOneOf(ir.SCmp, ir.UCmp, ir.Math):
		return l.promoteAcross(v)
	case in.Type.IsBool():
		return l.expand(v)
	}
	return l.promoteArithmetic(v)
}

// commonForm returns the type and the extension that two operands are nearest to.
func (l *Legalizer) commonForm(t ir.Type, x, y ir.Value) (ir.Type, ir.Op) {
	if !l.isPromoted(x) || l.isPromoted(y) && l.Type(l.Arg(y, 0)).ElemBits() < l.Type(l.Arg(x, 0)).ElemBits() {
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
	spare := int64(t.ElemBits() - narrow.ElemBits())
	raised := func(x ir.Value) ir.Value { return l.ApplyInt(ir.Shl, l.extended(x, anyExt, t), spare) }
	done := func(extension ir.Op, wide ir.Value) ir.Value {
		return l.CastFlags(ir.Trunc, extensionFlag(extension), narrow, wide)
	}
	if operands, result, ok := extensions(op); ok {
		if x = l.extended(x, operands, t); op.Arity() == 1 {
			return done(result, l.Apply(op, x))
		}
		return done(result, l.Apply(op, x, l.extended(l.Arg(v, 1), operands, t)))
	}
	switch op {
	case ir.Shl:
		return done(anyExt, l.Apply(op, l.extended(x, anyExt, t), l.extended(l.Arg(v, 1), ir.ZExt, t)))
	case ir.AShr:
		return done(ir.SExt, l.Apply(op, l.extended(x, ir.SExt, t), l.extended(l.Arg(v, 1), ir.ZExt, t)))
	case ir.SAddSat, ir.SSubSat:
		return done(ir.SExt, l.ApplyInt(ir.AShr, l.Apply(op, raised(x), raised(l.Arg(v, 1))), spare))
	case ir.UAddSat:
		return done(ir.ZExt, l.ApplyInt(ir.LShr, l.Apply(op, raised(x), raised(l.Arg(v, 1))), spare))
	case ir.Ctlz:
		return done(ir.ZExt, l.ApplyInt(ir.Sub, l.Apply(op, l.extended(x, ir.ZExt, t)), spare))
	case ir.Cttz:
		stop := l.ApplyInt(ir.Shl, l.Int(t, 1), int64(narrow.ElemBits()))
		return done(ir.ZExt, l.ApplyFlags(op, ir.EdgePoison, l.Apply(ir.Or, l.extended(x, anyExt, t), stop)))
	case ir.BSwap, ir.BitReverse:
		return done(ir.ZExt, l.ApplyInt(ir.LShr, l.Apply(op, l.extended(x, anyExt, t)), spare))
	}
	return l.expand(v)
}

func (l *Legalizer) promoteCast(v ir.Value) ir.Value {
	in, x := *l.At(v), l.Arg(v, 0)
	t, from := in.Type, l.Type(x)
	oddResult := l.shapeOf(t) == promoted
	switch in.Op {
	case ir.Trunc:
		if l.isPromoted(x) {
			in.Flags &= l.At(x).Flags
			return l.CastFlags(ir.Trunc, in.Flags, t, l.Arg(x, 0))
		}
		if wide := promotedType(t); from != wide && (!t.IsBool() || from.ElemBits() > 64) {
			x = l.CastFlags(ir.Trunc, in.Flags, wide, x)
		}
		return l.glue(ir.Trunc, in.Flags&(ir.NUW|ir.NSW), t, x)
	case ir.ZExt, ir.SExt:
		if oddResult {
			return l.glue(ir.Trunc, extensionFlag(in.Op), t, l.extended(x, in.Op, promotedType(t)))
		}
		return l.extended(x, in.Op, t)
	case ir.UIToFP:
		return l.Cast(ir.SIToFP, t, l.extended(x, ir.ZExt, from.WithBits(max(32, ir.CeilPow2(from.ElemBits())))))
	case ir.SIToFP:
		return l.Cast(ir.SIToFP, t, l.extended(x, ir.SExt, from.WithBits(max(32, ir.CeilPow2(from.ElemBits())))))
	case ir.FPToSI, ir.FPToUI:
		return l.convertWider(in.Op, t, x)
	}
	return l.expand(v)
}

func (l *Legalizer) promoteCompare(v ir.Value) ir.Value {
	in := *l.At(v)
	x, y := l.Args2(v)
	if from := l.Type(x); from.IsBool() {
		return l.expand(v)
	} else if l.shapeOf(from) == promoted {
		t, extension := l.commonForm(from, x, y)
		if in.Pred().IsSigned() {
			extension = ir.SExt
		} else if extension == anyExt {
			extension = ir.ZExt
		}
		x, y = l.extended(x, extension, t), l.extended(y, extension, t)
	}
	if in.Type.IsBool() && l.shapeOf(in.Type) != promoted {
		return l.Like(v, in.Type, x, y)
	}
	if from := l.Type(x); from.ElemBits() > 64 {
		return l.scalarize(l.New(in, x, y))
	}
	return l.CastFlags(ir.Trunc, ir.NSW, in.Type, l.Like(v, l.Type(x).AsInt(), x, y))
}

func (l *Legalizer) promoteSelect(v ir.Value) ir.Value {
	cond, x, y := l.Args3(v)
	t := l.Type(v)
	switch {
	case t.IsBool():
		return l.expand(v)
	case l.shapeOf(t) == promoted:
		wide, extension := l.commonForm(t, x, y)
		return l.CastFlags(ir.Trunc, extensionFlag(extension), t, l.Select(cond, l.extended(x, extension, wide), l.extended(y, extension, wide)))
	case t.ElemBits() > 64:
		return l.scalarize(v)
	}
	return l.Like(v, t, l.extended(cond, ir.SExt, t.AsInt()), x, y)
}

// promoteAcross takes the operations that are not plain arithmetic.
func (l *Legalizer) promoteAcross(v ir.Value) ir.Value {
	in, args := *l.At(v), l.Args(v)
	switch in.Op {
	case ir.Splat:
		t := promotedType(in.Type)
		return l.CastFlags(ir.Trunc, ir.NSW, in.Type, l.Splat(t, l.extended(args[0], ir.SExt, t.Elem())))
	case ir.ExtractLane, ir.InsertLane:
		if index := args[len(args)-1]; l.shapeOf(l.Type(index)) == promoted {
			l.SetArg(v, len(args)-1, l.Resize(ir.ZExt, ir.I32, index))
			return l.place(v)
		}
		from := l.Type(args[0])
		t, extension := l.commonForm(from, args[0], args[0])
		x := l.extended(args[0], extension, t)
		if in.Op == ir.ExtractLane {
			x = l.Like(v, t.Elem(), x, args[1])
		} else {
			x = l.Like(v, t, x, l.extended(args[1], extension, t.Elem()), args[2])
		}
		return l.CastFlags(ir.Trunc, extensionFlag(extension), in.Type, x)
	case ir.Concat, ir.Subvector:
		if l.shapeOf(l.Type(args[0])) != promoted || l.shapeOf(in.Type) != promoted {
			break
		}
		t, extension := l.commonForm(l.Type(args[0]), args[0], args[len(args)-1])
		wide := []ir.Value{l.extended(args[0], extension, t), l.extended(args[len(args)-1], extension, t)}
		return l.CastFlags(ir.Trunc, extensionFlag(extension), in.Type, l.Like(v, in.Type.WithElem(t.Elem()), wide[:len(args)]...))
	case ir.Reduce:
		if !in.Type.IsBool() {
			extension, _, _ := extensions(ir.Op(in.Sub))
			return l.Cast(ir.Trunc, in.Type, l.Reduce(ir.Op(in.Sub), 0, l.extended(args[0], extension, promotedType(l.Type(args[0])))))
		}
	}
	if i := maskOperand(in.Op); i >= 0 {
		if data := l.DataType(v); l.shapeOf(data) != promoted && data.ElemBits() <= 64 && l.Type(args[i]).IsBool() && l.shapeOf(l.Type(args[i])) == promoted {
			l.SetArg(v, i, l.extended(args[i], ir.SExt, data.AsInt()))
			return l.place(v)
		}
	}
	return l.expand(v)
}
