package legalize

import "github.com/weft/weft/internal/ir"

// Lanes of 2 or 4 bits lie packed in memory and in other types, and are computed as bytes. They go from one form to the
// other a field of every byte at a time:
//
//	bitcast <8 x i8> x to <16 x i4>    =>    trunc (interleave x, (x >> 4))

// packedBytes returns the vector of the bytes that such lanes fill, or Void if t is no vector of that kind.
func (l *Legalizer) packedBytes(t ir.Type) ir.Type {
	isSubByte := t.IsVector() && !t.IsScalable() && t.IsInt() && (t.ElemBits() == 2 || t.ElemBits() == 4)
	if !isSubByte || t.Bits()%8 != 0 || t.Bytes() < 2 || !l.hasVectors() {
		return ir.Void
	}
	return ir.Vector(t.Bytes(), ir.I8)
}

// unpackBytes returns the vector of type t whose lanes lie in some bytes.
func (l *Legalizer) unpackBytes(t ir.Type, bytes ir.Value) ir.Value {
	var fields []ir.Value
	for shift := 0; shift < 8; shift += t.ElemBits() {
		fields = append(fields, l.ApplyInt(ir.LShr, bytes, int64(shift)))
	}
	return l.Cast(ir.Trunc, t, l.Make(ir.Interleave, t.WithElem(ir.I8), fields...))
}

// packBytes undoes unpackBytes.
func (l *Legalizer) packBytes(x ir.Value) ir.Value {
	t := l.Type(x)
	lanes, perByte := l.Cast(ir.ZExt, t.WithElem(ir.I8), x), 8/t.ElemBits()
	bytes := l.field(lanes, 0, perByte)
	for i := 1; i < perByte; i++ {
		bytes = l.Apply(ir.Or, bytes, l.ApplyInt(ir.Shl, l.field(lanes, i, perByte), int64(i*t.ElemBits())))
	}
	return bytes
}
