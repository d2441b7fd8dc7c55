package x86

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

type lowering struct {
	*ir.Builder
	t *Target
}

func (l lowering) lower(v ir.Value) ir.Value                { return ir.None }
func (t *Target) Idiom(b *ir.Builder, v ir.Value) ir.Value  { return ir.None }
func (t *Target) selectsVector(f *ir.Func, v ir.Value) bool { return false }
func (s selector) selectVector(v ir.Value)                  { ir.Refuse(s.At(v).Pos, "vector code is not supported") }
func (s selector) vectorConstant(dst mach.VReg, v ir.Value) {
	ir.Refuse(0, "vector code is not supported")
}
