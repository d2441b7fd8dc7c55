package x86

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// A branch on overflow repeats the arithmetic for its flags.
// Where only later blocks need the result, it gives that too.
//
//	lea  (x, y), r
//	add  y, temp       =>     add  y, r
//	jo   overflow             jo   overflow

// testedArithmetic returns the operation whose overflow a test tells, if Root is a branch that can compute it, or None.
func (s selector) testedArithmetic(test ir.Value, op ir.Op) ir.Value {
	const reach = 16
	x, y := s.Args2(test)
	if !s.Optimize || s.Op(s.Root) != ir.CondBr || s.Type(x).Bits() < 32 {
		return ir.None
	}
	insts := s.Blocks[s.Block].Insts
	insts = insts[max(0, len(insts)-reach):]
	at := slices.IndexFunc(insts, func(v ir.Value) bool {
		if s.Op(v) != op {
			return false
		}
		left, right := s.Args2(v)
		return left == x && right == y || op.Commutes() && left == y && right == x
	})
	if at < 0 || !s.IsNeeded(insts[at]) {
		return ir.None
	}
	usesIt := func(user ir.Value) bool { return slices.Contains(s.Args(user), insts[at]) }
	if slices.ContainsFunc(insts[at+1:], usesIt) {
		return ir.None
	}
	return insts[at]
}

// resultOrTemp returns the register in which to repeat the arithmetic of a test for overflow.
func (s selector) resultOrTemp(test ir.Value, op ir.Op) mach.VReg {
	arithmetic := s.testedArithmetic(test, op)
	if arithmetic == ir.None {
		return s.TempIn(gpr)
	}
	s.Covered(arithmetic)
	return s.Result(arithmetic)
}
