package analysis_test

import (
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// A pass that clones a loop joins the two versions' pointers in a new phi or select, and goes on to the next loop.
func TestAPointerMadeAfterComputeMayLeadToALocal(t *testing.T) {
	var f ir.Func
	m := new(ir.Module)
	pointer := m.Ptr(0)
	f.Reset(ir.Header{Module: m, Sig: ir.NewSignature(ir.Void, pointer, ir.I1)})
	b := ir.Builder{Func: &f}
	local, loaded := b.Alloca(pointer, 8, 8), b.Load(pointer, f.Params[0], 8)
	b.Return()

	var aliases analysis.Aliases
	aliases.Compute(&f)
	joined := b.Select(f.Params[1], local, loaded)
	for p, want := range map[ir.Value]bool{loaded: false, joined: true} {
		x, y := analysis.At(&f, local, 4), analysis.At(&f, p, 4)
		if got := aliases.MayAlias(&x, &y); got != want {
			t.Errorf("the result of %s may alias the local: %t", f.Op(p), got)
		}
	}
}
