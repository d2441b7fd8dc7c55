package interp

import (
	"math/big"

	"github.com/weft/weft/internal/ir"
)

// convert computes one lane of a cast. It reports false if the result is poison.
func convert(in *ir.Inst, x *big.Int, from ir.Type) (Lane, bool) {
	if from.IsFloat() {
		return convertFloat(in, x, formatOf(from))
	}
	n, to := from.ElemBits(), in.Type.ElemBits()
	if in.Has(ir.NonNeg) && x.Bit(n-1) != 0 {
		return Lane{}, false
	}
	if in.Op == ir.Trunc && (in.Has(ir.NUW) && !fitsUnsigned(x, to) || in.Has(ir.NSW) && !fitsSigned(signed(x, n), to)) {
		return Lane{}, false
	}
	if readsSigned(in) {
		x = signed(x, n)
	}
	switch in.Op {
	case ir.UIToFP, ir.SIToFP:
		return Lane{Bits: formatOf(in.Type).encode(new(big.Float).SetInt(x))}, true
	case ir.TruncSSat, ir.TruncUSat, ir.TruncSUSat:
		return Lane{Bits: clamp(x, to, in.Op == ir.TruncSSat)}, true
	}
	return Lane{Bits: wrap(x, to)}, true
}

func convertFloat(in *ir.Inst, x *big.Int, from format) (Lane, bool) {
	if in.Type.IsFloat() {
		to := formatOf(in.Type)
		if from.violates(in.Flags, x) {
			return Lane{}, false
		}
		if from.isNaN(x) {
			return to.nan(from.isSignaling(x)), true
		}
		return to.relax(in.Flags, Lane{Bits: to.encode(from.decode(x))})
	}
	bits := in.Type.ElemBits()
	isSigned, saturates := in.Op == ir.FPToSI || in.Op == ir.FPToSISat, in.Op == ir.FPToSISat || in.Op == ir.FPToUISat
	var whole *big.Int
	switch {
	case from.isNaN(x):
		return Lane{Bits: zero}, saturates
	case from.isInf(x):
		whole = new(big.Int).Lsh(big.NewInt(int64(from.decode(x).Sign())), uint(bits))
	default:
		whole = roundToInt(from.decode(x), ir.FTrunc)
	}
	fits := isSigned && fitsSigned(whole, bits) || !isSigned && fitsUnsigned(whole, bits)
	return Lane{Bits: clamp(whole, bits, isSigned)}, fits || saturates
}
