// Package budget bounds the code that lowering may make of a module.
//
// One instruction on a wide type can stand for millions of machine instructions, so limits on each type cannot keep
// the time of a compilation in step with the size of its input. A budget does: it grows with the input, and the rules
// that take values apart draw on it.
package budget

import (
	"sync/atomic"

	"github.com/weft/weft/internal/ir"
)

// The steps that any module may take, and those that each of its values adds. A step is about one instruction made.
const (
	baseSteps     = 1 << 21
	stepsPerValue = 64
)

// Budget is the steps that are left to a module. Its functions share it, so whether it suffices does not depend on
// the order in which they are compiled.
type Budget struct{ left atomic.Int64 }

// For returns the budget of a module.
func For(m *ir.Module) *Budget {
	values := 0
	for _, g := range m.Globals {
		if g.Func != nil {
			values += len(g.Func.Insts)
		}
	}
	b := new(Budget)
	b.left.Store(baseSteps + stepsPerValue*int64(values))
	return b
}

// Meter counts the steps of one function.
type Meter struct {
	budget       *Budget
	steps, limit int64
}

// Start begins to count for f. Without a budget, f gets that of a module of its own.
func (m *Meter) Start(b *Budget, f *ir.Func) {
	*m = Meter{budget: b, limit: baseSteps + stepsPerValue*int64(len(f.Insts))}
	if b != nil {
		m.limit = b.left.Load()
	}
}

// Spend counts some steps for the instruction at pos. It refuses if they are too many.
func (m *Meter) Spend(pos ir.Pos, steps int) {
	m.steps += int64(steps)
	if m.steps > m.limit {
		m.Finish(pos)
		refuse(pos)
	}
}

// Finish takes the steps out of the budget, and refuses if other functions have meanwhile left too few.
func (m *Meter) Finish(pos ir.Pos) {
	if m.budget != nil && m.steps > 0 && m.budget.left.Add(-m.steps) < 0 {
		refuse(pos)
	}
}

func refuse(pos ir.Pos) {
	ir.Refuse(pos, "the wide integers, vectors and aggregates of this file need too much code: the limit is %d "+
		"instructions, and %d more for each one in the file; use narrower types in a loop", baseSteps, stepsPerValue)
}
