package legalize

import (
	"github.com/weft/weft/internal/codegen/asm"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/mach"
)

// replaceForeign rewrites what the source has in the target's own terms: inline assembly, or a call of an intrinsic.
// Like an idiom it runs before anything is split, and what it builds is legalized later.
func (l *Legalizer) replaceForeign(v ir.Value) {
	l.Pos = l.At(v).Pos
	l.ResolveArgs(v)
	with := ir.None
	if l.Op(v) == ir.Asm {
		machine, _ := l.target.(asm.Machine)
		with = asm.Lower(&l.Builder, machine, v)
	} else if g := l.Callee(v); g != nil && g.IsIntrinsic() {
		if lowerer, ok := l.target.(mach.IntrinsicLowerer); ok {
			with = lowerer.LowerIntrinsic(&l.Builder, v)
		}
	}
	switch {
	case with == ir.None:
	case l.Type(v) == ir.Void:
		l.Remove(v)
	default:
		l.Replace(v, with)
	}
}
