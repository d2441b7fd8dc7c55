package mach

import "github.com/weft/weft/internal/ir"

// IsZeroExtended reports whether the code selected for v leaves zeros in its register above v's own bits, up to a
// width. It takes the target's constants, loads and logical shifts to do so, and an instruction that writes 32 bits
// to clear the rest. For other values it asks clears.
func (s *Selection) IsZeroExtended(v ir.Value, width int, clears func(v ir.Value, width int) bool) bool {
	return s.isZeroExtended(v, width, 0, clears)
}

func (s *Selection) isZeroExtended(v ir.Value, width, depth int, clears func(ir.Value, int) bool) bool {
	const maxDepth, maxPhiArgs = 3, 4
	in := s.At(v)
	own := in.Type.Bits()
	operand := func(i, width int) bool {
		return depth < maxDepth && s.isZeroExtended(s.Arg(v, i), width, depth+1, clears)
	}
	if own >= width {
		return true
	}
	switch in.Op {
	case ir.Const, ir.Load, ir.ZExt, ir.LShr:
		return true
	case ir.Trunc:
		return in.Has(ir.NUW) && operand(0, width)
	case ir.And:
		return own == 32 || operand(1, min(width, 32)) || operand(0, min(width, 32))
	case ir.Or, ir.Xor:
		return own == 32 || operand(1, min(width, 32)) && operand(0, min(width, 32))
	case ir.Select:
		return own == 32 || operand(1, min(width, 32)) && operand(2, min(width, 32))
	case ir.Phi:
		for i := range s.Args(v) {
			if i >= maxPhiArgs || !operand(i, width) {
				return false
			}
		}
		return true
	case ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.AShr, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.SExt, ir.CtPop, ir.Ctlz, ir.BSwap, ir.Abs:
		return own == 32
	}
	return clears(v, width)
}
