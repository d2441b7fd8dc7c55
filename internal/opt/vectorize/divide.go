package vectorize

import "github.com/weft/weft/internal/ir"

// maxReciprocal is the widest integer whose reciprocal one division of 64 bits can find.
const maxReciprocal = 32

// divideByInvariant multiplies by a reciprocal that is found ahead of the loop, after Granlund and Montgomery.
// It cannot trap, so it needs no mask. For unsigned numbers of w bits:
//
//	              log := ceil(log2(d))                    // these two ahead of the loop
//	n / d   =>    factor := (2^log - d) * 2^w / d + 1
//	              q := the high half of n * factor
//	              (q + (n-q)/2) >> (log-1)
//
// Signed numbers divide their magnitudes.
func (p *plan) divideByInvariant(op ir.Op, x, y ir.Value) ir.Value {
	t := p.Type(x)
	width, signed := int64(t.Bits()), op.IsOneOf(ir.SDiv, ir.SRem)
	n, d := x, p.Apply(ir.Freeze, y)
	if signed {
		n, d = p.Apply(ir.Abs, n), p.Apply(ir.Abs, d)
	}
	d = p.ApplyInt(ir.UMax, d, 1) // the loop may never come to divide by a zero
	log := p.Apply(ir.Sub, p.Int(t, width), p.Apply(ir.Ctlz, p.ApplyInt(ir.Add, d, -1)))
	factor := p.inSetup(func() ir.Value {
		wide := p.Cast(ir.ZExt, ir.I64, d)
		excess := p.Apply(ir.Sub, p.Apply(ir.Shl, p.Int(ir.I64, 1), p.Cast(ir.ZExt, ir.I64, log)), wide)
		fraction := p.Apply(ir.UDiv, p.ApplyInt(ir.Shl, excess, width), wide)
		return p.ApplyInt(ir.Add, p.Cast(ir.Trunc, t, fraction), 1)
	})
	q := p.Apply(ir.UMulHi, n, factor)
	halve := p.ApplyInt(ir.UMin, log, 1) // 0 for a divisor of 1, which has no shift to take it from
	q = p.Apply(ir.Add, q, p.Apply(ir.LShr, p.Apply(ir.Sub, n, q), halve))
	q = p.Apply(ir.LShr, q, p.Apply(ir.Sub, log, halve))
	if signed {
		sign := p.ApplyInt(ir.AShr, p.Apply(ir.Xor, x, y), width-1)
		q = p.Apply(ir.Sub, p.Apply(ir.Xor, q, sign), sign)
	}
	p.note("division by an invariant, through its reciprocal")
	if op.IsOneOf(ir.URem, ir.SRem) {
		return p.Apply(ir.Sub, x, p.Apply(ir.Mul, q, y))
	}
	return q
}
