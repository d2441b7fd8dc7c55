package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir/affine"
	"github.com/weft/weft/internal/ir/analysis"
)

// HasPlainNest reports whether the function has a loop around another that might be affine. It answers from the cached
// analyses, so that a function without one costs next to nothing.
func (o *Optimizer) HasPlainNest() bool {
	o.analyze()
	isPlainNest := func(l analysis.Loop) bool { return !l.Innermost && affine.IsPlain(o.Func, &l) }
	return slices.ContainsFunc(o.loops.All, isPlainNest)
}
