package ir

import "testing"

func TestEveryOpHasAConsistentRow(t *testing.T) {
	for op := range NumOps {
		row := ops[op]
		if row.name == "" || row.family == 0 {
			t.Errorf("operation %d has no row", op)
			continue
		}
		isArithmetic := op.IsIntArithmetic() || op.IsFloatArithmetic()
		isBinary := op.Arity() == 2
		rules := []struct {
			says        string
			when, holds bool
		}{
			{"arithmetic and choices are lanewise", isArithmetic || row.family == Choices, op.IsLanewise()},
			{"a cast has one operand", op.IsCast(), op.Arity() == 1},
			{"what commutes has two operands or more", op.Commutes(), op.Arity() >= 2},
			{"what is lanewise has no effect", op.IsLanewise(), !op.has(reads | writes | pinned)},
			{"an access has an address, and uses it", op.IsAccess(), op.Arity() >= 1 && op.has(reads|writes)},
			{"an effect stays in place", row.family == Effects, op.has(pinned)},
			{"a terminator ends its block", op.IsTerminator(), op.has(ends) && op.has(pinned)},
			{"only a terminator ends a block", op.has(ends), op.IsTerminator()},
			{"a constant stands in no block", op.IsConst(), op.Floats()},
			{"operators and extrema are binary arithmetic", op.has(operator | extremum), isArithmetic && isBinary},
			{"extrema and logic commute", op.has(extremum | logic), op.Commutes()},
			{"divisions, shifts and logic are on integers", op.has(divides | shifts | logic), op.IsIntArithmetic()},
			{"a division may trap", op.IsDivision(), op.has(traps)},
			{"saturation is of integers", op.Saturates(), op.IsIntArithmetic() || op.IsCast()},
			{"a test for overflow is a binary choice", op.IsOverflowTest(), row.family == Choices && isBinary},
			{"rounding takes one float", op.IsRounding(), op.IsFloatArithmetic() && op.Arity() == 1},
			{"conversions are casts", op.has(resizes | convertsFloat), op.IsCast()},
			{"a load or a store is not both", op.IsLoadOrStore(), op.IsAccess() && op.has(reads) != op.has(writes)},
			{"only signs set it apart from Unsigned", true, ops[op.Unsigned()].traits == row.traits},
			{"a quotient is as signed as its remainder", op.Quotient() != Invalid,
				op.Quotient().IsDivision() && op.Quotient().Extension() == op.Extension()},
		}
		for _, rule := range rules {
			if rule.when && !rule.holds {
				t.Errorf("%s (%d) breaks the rule that %s", op, op, rule.says)
			}
		}
	}
}

func TestJoinKeepsThePromisesOfBothOrders(t *testing.T) {
	orders := []Ordering{Monotonic, Acquire, Release, AcqRel, SeqCst}
	for _, a := range orders {
		for _, b := range orders {
			both := a.Join(b)
			if both.Acquires() != (a.Acquires() || b.Acquires()) || both.Releases() != (a.Releases() || b.Releases()) {
				t.Errorf("orders %d and %d join to %d", a, b, both)
			}
		}
	}
}
