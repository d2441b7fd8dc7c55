package prepare

import (
	"slices"

	"github.com/weft/weft/internal/elementary"
	"github.com/weft/weft/internal/ir"
)

// isInlineMath reports whether v is a function on vectors that may be approximated, and that no library was named for.
func (p *Preparer) isInlineMath(v ir.Value) bool {
	in := p.At(v)
	fn := ir.MathFunc(in.Sub)
	return in.Op == ir.Math && in.Has(ir.ApproxFunc) && in.Type.IsVector() && p.library == nil && elementary.Has(fn, in.Type) &&
		(!in.Type.IsScalable() || fn == ir.Exp || fn == ir.Log)
}

// twinReach bounds the search for the sine that goes with a cosine, or the other way round.
const twinReach = 64

// expandMath replaces b's instruction i, unless the expansion of an earlier twin will.
func (p *Preparer) expandMath(b ir.Block, i int) {
	insts := p.Blocks[b].Insts
	v := insts[i]
	switch in, x := *p.At(v), p.Arg(v, 0); ir.MathFunc(in.Sub) {
	case ir.Exp:
		p.replaceWith(b, i, func(ir.Value) ir.Value { return elementary.Exp(&p.Builder, x) })
	case ir.Log:
		p.replaceWith(b, i, func(ir.Value) ir.Value { return elementary.Log(&p.Builder, x, in.Flags) })
	default:
		if slices.ContainsFunc(insts[max(0, i-twinReach):i], func(w ir.Value) bool {
			return p.isInlineMath(w) && ir.MathFunc(p.At(w).Sub) <= ir.Cos && p.Arg(w, 0) == x
		}) {
			p.twins = append(p.twins, v)
		} else {
			p.replaceWith(b, i, p.expandSinCos)
		}
	}
}

// expandSinCos leaves the rare operand that is too large to the C library.
func (p *Preparer) expandSinCos(v ir.Value) ir.Value {
	x := p.Arg(v, 0)
	var fast, joined [2]ir.Value
	var tooLarge ir.Value
	fast[ir.Sin], fast[ir.Cos], tooLarge = elementary.SinCos(&p.Builder, x)
	slow, join := p.NewBlock(), p.NewBlock()
	p.Branch(p.Reduce(ir.Or, 0, p.Apply(ir.Freeze, tooLarge)), 1, slow, join)
	p.Block = slow
	for fn := range joined {
		exact := p.Emit(ir.Inst{Op: ir.Math, Sub: uint8(fn), Type: p.Type(x)}, x)
		joined[fn] = p.NewPhi(join, p.Type(x), fast[fn], exact)
	}
	p.Jump(join)
	p.Block = join
	p.twins = slices.DeleteFunc(p.twins, func(twin ir.Value) bool {
		if p.Resolve(p.Arg(twin, 0)) != x {
			return false
		}
		p.Replace(twin, joined[p.At(twin).Sub])
		return true
	})
	return joined[p.At(v).Sub]
}
