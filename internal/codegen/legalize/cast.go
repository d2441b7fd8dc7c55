package legalize

import "github.com/weft/weft/internal/ir"

// expandCast returns None where a vector must go lane by lane.
func (l *Legalizer) expandCast(v ir.Value) ir.Value {
	op, t, x := l.Op(v), l.Type(v), l.Arg(v, 0)
	switch op {
	case ir.AddrSpaceCast: // a target whose spaces differ in more than width has rewritten it
		return l.Resize(ir.ZExt, t, x)
	case ir.ZExt, ir.SExt:
		return l.expandExtension(op, t, x)
	case ir.Trunc:
		return l.expandTruncation(v)
	case ir.TruncSSat, ir.TruncUSat, ir.TruncSUSat:
		return l.clampAndTruncate(op, t, x)
	case ir.FPExt, ir.FPTrunc:
		return l.resizeFloat(v)
	case ir.FPToSI, ir.FPToUI:
		return l.floatToInt(v)
	case ir.SIToFP, ir.UIToFP:
		return l.intToFloat(v)
	case ir.FPToSISat, ir.FPToUISat:
		return l.floatToIntSaturating(op == ir.FPToSISat, t, x)
	}
	return ir.None
}

// expandExtension chooses between constants for an i1, and otherwise doubles the width one step at a time.
//
//	zext <8 x i8> to <8 x i32>    =>    zext (zext <8 x i8> to <8 x i16>) to <8 x i32>
func (l *Legalizer) expandExtension(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	switch from := l.Type(x); {
	case from.IsBool() && op == ir.ZExt:
		return l.Select(x, l.Int(t, 1), l.Zero(t))
	case from.IsBool():
		return l.Select(x, l.Int(t, -1), l.Zero(t))
	case t.ElemBits() > 2*from.ElemBits():
		return l.Cast(op, t, l.Cast(op, t.WithBits(2*from.ElemBits()), x))
	}
	return ir.None
}

// expandTruncation tests the low bit for an i1, and otherwise halves the width one step at a time.
func (l *Legalizer) expandTruncation(v ir.Value) ir.Value {
	t, x := l.Type(v), l.Arg(v, 0)
	switch from := l.Type(x); {
	case t.IsBool():
		return l.CmpInt(ir.NE, l.ApplyInt(ir.And, x, 1), 0)
	case from.ElemBits() > 2*t.ElemBits():
		return l.Like(v, t, l.Like(v, t.WithBits(from.ElemBits()/2), x))
	}
	return ir.None
}

// clampAndTruncate expands a saturating truncation. What is clamped fits, and the Trunc's flag says so.
func (l *Legalizer) clampAndTruncate(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	from := l.Type(x)
	if op == ir.TruncSSat {
		most := l.Cast(ir.ZExt, from, l.signedMax(t))
		return l.narrowed(t, ir.SExt, l.Apply(ir.SMax, l.Apply(ir.SMin, x, most), l.Not(most)))
	}
	least := ir.UMin
	if op == ir.TruncSUSat {
		least, x = ir.SMin, l.ApplyInt(ir.SMax, x, 0)
	}
	return l.narrowed(t, ir.ZExt, l.Apply(least, x, l.Cast(ir.ZExt, from, l.Int(t, -1))))
}
