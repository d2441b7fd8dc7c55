// Package vectorize turns loops into vector loops.
package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Vectorizer vectorizes one function at a time, and keeps its memory for the next.
type Vectorizer struct {
	changed bool
}

// The largest width and interleave count.
const (
	MaxWidth      = 256
	MaxInterleave = 16
)

// Options steer the vectorizer.
type Options struct {
	// Width and Interleave override the prices, but never legality. 0 leaves the choice free, and a Width of 1
	// keeps every loop scalar.
	Width, Interleave int
	// Explain asks for reports.
	Explain bool
}

// Run vectorizes the loops of f, which should be rotated and have preheaders. With Options.Explain it returns
// a report on each loop, outer ones first.
func (z *Vectorizer) Run(f *ir.Func, target mach.Target, opts Options) []LoopReport {
	return nil
}

// Changed reports whether the last Run changed its function, which then needs the optimizer's clean-up.
func (z *Vectorizer) Changed() bool { return z.changed }
