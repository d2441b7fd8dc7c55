package estimate

import (
	"github.com/weft/weft/internal/codegen/lower"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// Compile runs the real back end on f, which it changes, and returns code to price that is good until the next
// call. If the target cannot compile f, the cost is invalid and the refusal says why.
func (e *Estimator) Compile(f *ir.Func, t mach.Target, opts lower.Options) (code *mach.Func, refusal *ir.Refusal) {
	e.backend.KeepsBlocksApart = true
	refusal = ir.Catch(func() { code = e.backend.Compile(f, t, opts) })
	return code, refusal
}
