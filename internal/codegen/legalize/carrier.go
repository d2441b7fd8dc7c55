package legalize

import "github.com/weft/weft/internal/ir"

// A calling convention may pass a vector as another type than the one that it is computed in, its carrier:
//
//	<4 x i8>   as  <4 x i16>       wider lanes
//	<1 x i32>  as  <2 x i32>       more lanes
//	<3 x i8>   as  i32, i32, i32   lane by lane

// carrierOf returns the type that carries a value of type t in this form, which is mostly t itself.
func (fm form) carrierOf(l *Legalizer, t ir.Type) ir.Type {
	choose := l.target.Info().CarrierOf
	if !fm.inCall || choose == nil || !t.IsVector() || t.IsScalable() {
		return t
	}
	return choose(t)
}

// assembleCarried is assemble for a vector that has another type as its carrier.
func (l *Legalizer) assembleCarried(t, carrier ir.Type, fm form, offset uint64, next partSource) ir.Value {
	if carrier.IsVector() {
		x := l.assemble(carrier, fm, offset, next)
		switch {
		case l.Op(x) == ir.Undef:
			return l.Undef(t)
		case carrier.Lanes() == t.Lanes():
			return l.Cast(ir.Trunc, t, x)
		}
		return l.build(t, func(i int) ir.Value { return l.Extract(x, i) })
	}
	lanes := make([]ir.Value, t.Lanes())
	for i := range lanes {
		lanes[i] = l.assemble(carrier, fm, offset+uint64(i*t.Elem().Bytes()), next)
	}
	return l.build(t, func(i int) ir.Value { return l.fromCarrier(t.Elem(), lanes[i]) })
}

func (l *Legalizer) fromCarrier(lane ir.Type, x ir.Value) ir.Value {
	switch {
	case l.Op(x) == ir.Undef:
		return l.Undef(lane)
	case l.Type(x).Bits() == lane.Bits():
		return l.Bitcast(lane, x)
	case lane.IsFloat():
		return l.Cast(ir.FPTrunc, lane, x)
	}
	return l.Cast(ir.Trunc, lane, x)
}

// flattenCarried is flatten for a vector that has another type as its carrier.
func (l *Legalizer) flattenCarried(parts []ir.Value, x ir.Value, carrier ir.Type, fm form) []ir.Value {
	t := l.Type(x)
	switch {
	case !carrier.IsVector():
		for i := range t.Lanes() {
			parts = l.flatten(parts, l.toCarrier(carrier, l.Extract(x, i)), fm)
		}
		return parts
	case carrier.Lanes() == t.Lanes():
		return l.flatten(parts, l.extended(x, anyExt, carrier), fm)
	}
	padded := l.permute(carrier, func(i int) (ir.Value, int) {
		if i < t.Lanes() {
			return x, i
		}
		return ir.None, 0
	})
	return l.flatten(parts, padded, fm)
}

func (l *Legalizer) toCarrier(carrier ir.Type, lane ir.Value) ir.Value {
	switch {
	case carrier.Bits() == l.Type(lane).Bits():
		return l.Bitcast(carrier, lane)
	case carrier.IsFloat():
		return l.Cast(ir.FPExt, carrier, lane)
	}
	return l.Cast(ir.ZExt, carrier, lane)
}
