package mach

import "github.com/weft/weft/internal/ir"

// maxPeeled bounds an offset that an address takes in, far below what overflows a displacement.
const maxPeeled = 1 << 24

// scaleOf returns what a sum multiplies its second operand by, or 0 if v is no sum.
func (s *Selection) scaleOf(v ir.Value) int64 {
	switch in := s.At(v); {
	case in.Op == ir.PtrAdd && in.Aux < maxPeeled:
		return int64(in.Aux)
	case in.Op == ir.Add || in.Op == ir.Or && in.Has(ir.Disjoint):
		return 1
	}
	return 0
}

// PeelOffset takes constants off the address v for as long as their sum fits.
func (s *Selection) PeelOffset(v ir.Value, fits func(offset int64) bool) (base ir.Value, offset int64) {
	for scale := s.scaleOf(v); scale != 0; scale = s.scaleOf(v) {
		x, y := s.Args2(v)
		n, constant := s.Sint(y)
		// A stepped counter that is needed anyway stands for itself, so that its old value can die.
		if !constant || max(n, -n) > maxPeeled || n == -n && n != 0 || !fits(offset+n*scale) || s.Op(x) == ir.Phi && s.IsNeeded(v) {
			break
		}
		v, offset = x, offset+n*scale
	}
	return v, offset
}

// SplitIndex takes the address v apart into base + index*scale. The scale is 0 if v is no such sum nearby.
func (s *Selection) SplitIndex(v ir.Value) (base, index ir.Value, scale int64) {
	if scale = s.scaleOf(v); scale == 0 || !s.IsNear(v) {
		return v, ir.None, 0
	}
	base, index = s.Args2(v)
	if s.Op(index) == ir.Shl && s.IsNear(index) && scale == 1 {
		if n, ok := s.Uint(s.Arg(index, 1)); ok && n <= 4 {
			return base, s.Arg(index, 0), 1 << n
		}
	}
	return base, index, scale
}

// ConstantShift returns the operand and the count of v, if v shifts by a constant and a user may do that instead.
func (s *Selection) ConstantShift(v ir.Value) (x ir.Value, count int64, ok bool) {
	op := s.Op(v)
	if op != ir.Shl && op != ir.LShr && op != ir.AShr {
		return ir.None, 0, false
	}
	count, ok = s.Sint(s.Arg(v, 1))
	cheap := op == ir.Shl && count <= 4 && s.IsNear(v)
	whole := op == ir.Shl || s.Type(v).Bits() >= 32
	return s.Arg(v, 0), count, ok && count > 0 && count < int64(s.Type(v).Bits()) && whole && (cheap || s.Folds(v, op))
}

// Inverted returns what v is the complement of, if a user may take that instead, or None.
func (s *Selection) Inverted(v ir.Value) ir.Value {
	if s.Op(v) == ir.Xor && s.IsOnes(s.Arg(v, 1)) && s.IsNear(v) {
		return s.Arg(v, 0)
	}
	return ir.None
}
