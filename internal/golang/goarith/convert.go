package goarith

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Convert converts between integers and floats. A float beyond an integer's range saturates, as in the Go compiler's
// code for arm64. ForTarget changes that for amd64.
func Convert(b *ir.Builder, t ir.Type, signed bool, x Number) ir.Value {
	switch from := b.Type(x.Value); {
	case from.IsInt() && t.IsInt():
		return Extend(b, t, x)
	case from.IsInt() && x.Signed:
		return b.Cast(ir.SIToFP, t, x.Value)
	case from.IsInt():
		return b.Cast(ir.UIToFP, t, x.Value)
	case t.IsFloat() && t.ElemBits() < from.ElemBits():
		return b.Cast(ir.FPTrunc, t, x.Value)
	case t.IsFloat():
		return b.Cast(ir.FPExt, t, x.Value)
	case t.ElemBits() < 32: // Go goes through a wider signed integer
		return b.Cast(ir.Trunc, t, Convert(b, t.WithBits(32), true, x))
	case t.ElemBits() == 32 && !signed:
		return b.Cast(ir.Trunc, t, Convert(b, t.WithBits(64), true, x))
	case signed:
		return b.Cast(ir.FPToSISat, t, x.Value)
	}
	return b.Cast(ir.FPToUISat, t, x.Value)
}

// ForTarget returns a module in which the results of Convert are those of the Go compiler's code for a target.
// It leaves m as it is.
func ForTarget(m *ir.Module, triple mach.Triple) *ir.Module {
	converts := func(g *ir.Global) bool { return g.Func != nil && slices.ContainsFunc(g.Func.Insts, saturates) }
	isAMD64 := strings.HasPrefix(triple.Arch, "x86") || triple.Arch == "amd64"
	if !isAMD64 || !slices.ContainsFunc(m.Globals, converts) {
		return m
	}
	own := &ir.Module{Types: m.Types, Source: m.Source, AliasTags: m.AliasTags}
	for _, original := range m.Globals {
		g := own.AddGlobal(new(*original))
		if g.Func != nil {
			g.Func = new(ir.Func)
			g.Func.CopyFrom(original.Func)
			g.Func.Module, g.Func.Global = own, g
			convertAsOnAMD64(g.Func)
		}
	}
	return own
}

// saturates reports whether an instruction is a conversion to one of Go's own integers.
func saturates(in ir.Inst) bool {
	return in.Op.IsOneOf(ir.FPToSISat, ir.FPToUISat) && in.Type.ElemBits() <= 64
}

func convertAsOnAMD64(f *ir.Func) {
	for block := range ir.Block(len(f.Blocks)) {
		b := ir.Builder{Func: f, Block: block}
		for _, v := range f.Take(block, nil) {
			b.Pos = f.At(v).Pos
			switch {
			case !saturates(*f.At(v)):
			case f.Op(v) == ir.FPToSISat:
				f.Replace(v, signedOnAMD64(&b, f.Type(v), f.Arg(v, 0)))
			default:
				f.Replace(v, unsignedOnAMD64(&b, f.Arg(v, 0)))
			}
			f.Append(block, v)
		}
	}
	f.Sweep()
}

// signedOnAMD64 gives the least integer for a NaN, and for all that is out of range.
func signedOnAMD64(b *ir.Builder, t ir.Type, x ir.Value) ir.Value {
	limit := b.Float(b.Type(x), math.Ldexp(1, t.ElemBits()-1))
	fits := b.Cmp(ir.FOLT, b.Apply(ir.FAbs, x), limit)
	return b.Select(fits, b.Cast(ir.FPToSI, t, x), b.Const(t, 1<<(t.ElemBits()-1)))
}

// unsignedOnAMD64 moves the upper half of the range down, converts as signed, and sets the top bit again.
func unsignedOnAMD64(b *ir.Builder, x ir.Value) ir.Value {
	half := b.Float(b.Type(x), 1<<63)
	isLow := b.Cmp(ir.FOLT, x, half)
	n := signedOnAMD64(b, b.Type(x).WithBits(64), b.Select(isLow, x, b.Apply(ir.FSub, x, half)))
	return b.Select(isLow, n, b.ApplyInt(ir.Or, n, math.MinInt64))
}
