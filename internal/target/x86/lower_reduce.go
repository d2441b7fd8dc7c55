package x86

import "github.com/weft/weft/internal/ir"

func (l lowering) lowerReduce(v ir.Value) ir.Value {
	op, x, t := ir.Op(l.At(v).Sub), l.Arg(v, 0), l.Type(v)
	size := l.Type(x).Bytes()
	switch {
	case op == ir.Add && t == ir.I8 && (size == 8 || size == 16):
		return l.sumOfBytes(x)
	case op.IsIntMinMax() && (t == ir.I8 || t == ir.I16) && size == 16 && l.t.has(sse41):
		return l.extremeLane(op, x)
	}
	return ir.None
}

// sumOfBytes adds each eight bytes as their absolute differences from zero.
//
//	reduce.add(x)   =>   trunc(reduce.add(psadbw(x, 0)))
func (l lowering) sumOfBytes(x ir.Value) ir.Value {
	sums := l.machine(PSADBW, ir.Vector(2, ir.I64), 0, x, l.Zero(ir.Vector(16, ir.I8)))
	if l.Type(x).Bytes() == 8 { // the second sum is of unknown bytes
		return l.Cast(ir.Trunc, ir.I8, l.Extract(sums, 0))
	}
	return l.Cast(ir.Trunc, ir.I8, l.Reduce(ir.Add, 0, sums))
}

// extremeLane finds any minimum or maximum by phminposuw, which gives the least of eight unsigned words.
//
//	reduce.smax(x)   =>   phminposuw(x ^ 0x7FFF) ^ 0x7FFF
func (l lowering) extremeLane(op ir.Op, x ir.Value) ir.Value {
	t := l.Type(x).Elem()
	// Flipping these bits turns the order into that of the unsigned minimum.
	sign := int64(signBit(t))
	flip := [...]int64{ir.SMin: sign, ir.SMax: sign - 1, ir.UMin: 0, ir.UMax: -1}[op]
	x = l.ApplyInt(ir.Xor, x, flip)
	if t == ir.I8 {
		// Each word becomes the lesser of its bytes: the shift brings in zeros, so its high byte becomes zero.
		x = l.Apply(ir.UMin, x, l.as(t, l.ApplyInt(ir.LShr, l.as(ir.I16, x), 8)))
	}
	return l.ApplyInt(ir.Xor, l.Extract(l.row(PHMINPOSUW, x), 0), flip)
}
