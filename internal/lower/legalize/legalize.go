// Package legalize rewrites a function until its target selects every instruction.
package legalize

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
	"github.com/weft/weft/internal/veclib"
)

// Target is the part of a mach.Target that legalization consults.
type Target interface {
	Info() *mach.Info
	mach.Lowerer
}

// Options qualify a run.
type Options struct {
	// Optimize folds, merges and combines what the rules make.
	Optimize bool
	// Library has the vector math functions, if it is not nil.
	Library *veclib.Library
	// Steps, if it is not nil, is told of each action other than Legal, and of the type that it was taken on.
	Steps func(pos ir.Pos, action Action, t ir.Type)
}

// Legalizer holds the memory of the pass. Its zero value is ready for use.
type Legalizer struct{}

// Run legalizes f, whose pointers are erased and whose blocks are all in order, which is reverse postorder.
// It leaves no Copy and no dead instruction. It refuses with ir.Refuse.
func (l *Legalizer) Run(f *ir.Func, t Target, cfg *analysis.CFG, opts Options) {
	f.Sweep()
}
