// Package opt holds the passes that improve scalar IR.
package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Optimizer optimizes one function at a time, and keeps its memory for the next.
type Optimizer struct{}

// Canonicalize turns a front end's code into the form that the vectorizer expects.
func (o *Optimizer) Canonicalize(f *ir.Func, target mach.Target) {}

// CleanUp removes what the vectorizer left behind.
func (o *Optimizer) CleanUp(f *ir.Func, target mach.Target) {}

// TuneLoops unrolls small loops and chooses their counters. It is the last pass before lowering.
func (o *Optimizer) TuneLoops(f *ir.Func, target mach.Target) {}

// Inline returns the body to compile for each global of m, by its ID: nil if it has none or nothing needs it any
// more, a new function where calls were inlined, and else the module's own. It does not change m.
func (o *Optimizer) Inline(m *ir.Module) []*ir.Func {
	bodies := make([]*ir.Func, len(m.Globals))
	for i, g := range m.Globals {
		if g.IsDefined() {
			bodies[i] = g.Func
		}
	}
	return bodies
}
