// Package weight weighs instructions roughly and without a target, for code that must not run long between two stops.
// Its unit is about the time of a simple instruction.
package weight

import "github.com/weft/weft/internal/ir"

// Most is the greatest weight of one instruction.
const Most = 1 << 21

// Of returns the weight of an instruction whose data is in the cache. That of a call leaves out its callee.
func Of(f *ir.Func, v ir.Value) int64 {
	const (
		access   = 2
		division = 24
		function = 100
	)
	switch f.Op(v) {
	case ir.Phi, ir.Br, ir.CondBr, ir.PtrAdd, ir.Barrier, ir.Trunc, ir.ZExt, ir.SExt:
		return 0
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		if f.Op(f.Arg(v, 1)) == ir.Const { // it multiplies
			return access
		}
		return division
	case ir.FDiv, ir.Sqrt:
		return division
	case ir.Math, ir.FRem:
		return function
	case ir.MemCopy, ir.MemMove, ir.MemSet:
		n, _ := f.Uint(f.Arg(v, 2))
		return access + int64(min(n, Most))
	case ir.Load, ir.Store:
		return access
	}
	return 1
}
