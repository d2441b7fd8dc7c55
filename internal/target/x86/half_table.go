package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// halfOps is an instruction of AVX512-FP16, for vectors of half and for its scalars.
type halfOps struct{ ph, sh mach.Opcode }

func (ops halfOps) of(t ir.Type) mach.Opcode { return either(t.IsVector(), ops.ph, ops.sh) }

func packedHalves(name string, l layout, code encoding, a attrs) mach.Opcode {
	return vec(name, l, code, 2, a|evexOnly|maskable|broadcasts, whole, avx512FP16)
}

func halfOp(name string, packed, single layout, packedCode, singleCode encoding, a attrs) halfOps {
	return halfOps{
		packedHalves(name+"ph", packed, packedCode, a),
		vec(name+"sh", single, singleCode, 2, a|evexOnly|only128, 2, avx512FP16),
	}
}

// halfRows has the instructions on half, by their counterparts on vectors of float.
var halfRows = func() map[mach.Opcode]halfOps {
	arithmetic := func(name string, packed layout, code encoding, a attrs) halfOps {
		return halfOp(name, packed, layRVM, map5|code, pF3|map5|code, a)
	}
	all := map[mach.Opcode]halfOps{
		ADDF.ps:   arithmetic("add", layRVM, 0x58, commutes),
		MULF.ps:   arithmetic("mul", layRVM, 0x59, commutes),
		SUBF.ps:   arithmetic("sub", layRVM, 0x5C, 0),
		DIVF.ps:   arithmetic("div", layRVM, 0x5E, 0),
		SQRTF.ps:  arithmetic("sqrt", layRM, 0x51, 0),
		ROUNDF.ps: halfOp("rndscale", layRM, layRVM, m3A|0x08, m3A|0x0A, imm8),
		CMPFK.ps:  {ph: vec("cmpph", layRVM, m3A|0xC2, 2, imm8|evexOnly|broadcasts|maskFirst, whole, avx512FP16)},
	}
	for _, fused := range [...]*fusedOps{&FMADD, &FMSUB, &FNMADD, &FNMSUB} {
		for _, order := range fused {
			name, code := rows[order.ps].name, p66|map6|rows[order.ps].code&0xFF
			all[order.ps] = halfOp(name[:len(name)-len("ps")], layRTVM, layRTVM, code, code+1, 0)
		}
	}
	return all
}()

// halfConversions are those between vectors of half and of words.
var halfConversions = [ir.NumOps]mach.Opcode{
	ir.SIToFP: packedHalves("cvtw2ph", layRM, pF3|map5|0x7D, 0),
	ir.UIToFP: packedHalves("cvtuw2ph", layRM, pF2|map5|0x7D, 0),
	ir.FPToSI: packedHalves("cvttph2w", layRM, p66|map5|0x7C, 0),
	ir.FPToUI: packedHalves("cvttph2uw", layRM, map5|0x7C, 0),
}

// withHalves is of for an instruction that is used only if the target offers it, and so may be one on half.
func (ops *floatOps) withHalves(t ir.Type) mach.Opcode {
	if t.Elem() == ir.Half {
		return halfRows[ops.ps].of(t)
	}
	return ops.of(t)
}
