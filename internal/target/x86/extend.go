package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// The instructions that extend, by the logarithm of their source's size.
var (
	zeroExtensions = [...]mach.Opcode{MOVZXB, MOVZXW, MOV}
	signExtensions = [...]mach.Opcode{MOVSXB, MOVSXW, MOVSXD}
)

func (s selector) extend(dst mach.VReg, op mach.Opcode, size uint8, from arg) mach.VReg {
	s.emit(mach.Inst{Op: op, Size: size}, def(dst), from)
	return dst
}

// zeroExtended returns a register whose 64 bits are the integer v, zero-extended.
func (s selector) zeroExtended(v ir.Value) mach.VReg {
	t := s.Type(v)
	if s.isZeroExtended(v, 64) {
		return s.Reg(v)
	}
	dst := s.TempIn(gpr)
	if t == ir.I1 && !s.isZeroExtended(v, 8) {
		s.aluImm(&AND, 4, dst, s.Reg(v), 1)
		return dst
	}
	return s.extend(dst, zeroExtensions[ir.Log2(t.Bytes())], 4, use(s.Reg(v)))
}

// signExtended returns a register whose low bytes, 4 or 8, are the integer v, sign-extended.
func (s selector) signExtended(v ir.Value, size uint8) mach.VReg {
	t, dst := s.Type(v), s.TempIn(gpr)
	if t == ir.I1 {
		s.emit(mach.Inst{Op: NEG, Size: size}, def(dst), use(s.zeroExtended(v)))
		return dst
	}
	return s.extend(dst, signExtensions[ir.Log2(t.Bytes())], size, s.source(v))
}

// isZeroExtended reports whether the code selected for v leaves zeros in its register above v's own bits, up to
// a width.
func (s selector) isZeroExtended(v ir.Value, width int) bool {
	return s.IsZeroExtended(v, width, s.clearsUpperBits)
}

func (s selector) clearsUpperBits(v ir.Value, width int) bool {
	switch in := s.At(v); {
	case in.Op == ir.SignMask:
		return true
	case isComparison(in.Op): // setcc writes one byte
		return width <= 8
	case in.Op == ir.Param:
		return width <= 8 && s.Sig.Params[in.Aux].Attrs&ir.ZeroExt != 0
	}
	return false
}
