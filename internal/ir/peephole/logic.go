package peephole

import "github.com/weft/weft/internal/ir"

// BothNeeded returns the two conditions that must each have an outcome for cond to have it, or None.
func BothNeeded(f *ir.Func, cond ir.Value, outcome bool) (first, second ir.Value) {
	switch op, args := f.Op(cond), f.Args(cond); {
	case op == ir.And && outcome, op == ir.Or && !outcome:
		return args[0], args[1]
	case op == ir.Select && outcome && f.IsZero(args[2]):
		return args[0], args[1]
	case op == ir.Select && !outcome && f.IsOnes(args[1]):
		return args[0], args[2]
	}
	return ir.None, ir.None
}
