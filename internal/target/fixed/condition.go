package fixed

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// The conditions of both Arm architectures. Flipping the low bit negates one.
const (
	EQ uint8 = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
)

// ConditionNames spells the conditions.
var ConditionNames = strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")

var conditions = map[ir.Pred]uint8{
	ir.EQ: EQ, ir.NE: NE, ir.UGT: HI, ir.UGE: HS, ir.ULT: LO, ir.ULE: LS, ir.SGT: GT, ir.SGE: GE, ir.SLT: LT, ir.SLE: LE,
	ir.FOEQ: EQ, ir.FOGT: GT, ir.FOGE: GE, ir.FOLT: MI, ir.FOLE: LS, ir.FORD: VC, ir.FUNO: VS, ir.FUGT: HI, ir.FUGE: PL, ir.FULT: LT, ir.FULE: LE, ir.FUNE: NE,
}

// IntCondition returns the condition under which a predicate holds after a comparison of integers.
func IntCondition(p ir.Pred) uint8 { return conditions[p] }

// FloatCondition is IntCondition for floats, where some predicates have none.
func FloatCondition(p ir.Pred) (cond uint8, ok bool) {
	cond, ok = conditions[p]
	return cond, ok
}

// OverflowCondition returns the condition under which an addition or a subtraction that set the flags overflowed.
func OverflowCondition(op ir.Op) uint8 {
	switch op {
	case ir.UAddOverflow:
		return HS
	case ir.USubOverflow:
		return LO
	}
	return VS
}

// CompareTwice rewrites a comparison of floats that has no condition.
func CompareTwice(b *ir.Builder, v ir.Value) ir.Value {
	x, y := b.Args2(v)
	switch b.At(v).Pred() {
	case ir.FONE:
		return b.Apply(ir.Or, b.Cmp(ir.FOLT, x, y), b.Cmp(ir.FOGT, x, y))
	case ir.FUEQ:
		return b.Apply(ir.Or, b.Cmp(ir.FOEQ, x, y), b.Cmp(ir.FUNO, x, y))
	}
	return ir.None
}
