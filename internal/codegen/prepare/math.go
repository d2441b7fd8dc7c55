package prepare

import (
	"slices"

	"github.com/weft/weft/internal/codegen/elementary"
	"github.com/weft/weft/internal/ir"
)

// isInlineMath reports whether v is a function that may be approximated, and that no library has.
func (p *Preparer) isInlineMath(v ir.Value) bool {
	in, info := p.At(v), p.target.Info()
	fn, t := ir.MathFunc(in.Sub), in.Type
	switch {
	case in.Op != ir.Math || !in.Has(ir.ApproxFunc) || !elementary.Has(fn, t):
		return false
	case t.IsScalable() && fn.IsSinOrCos(): // large operands go lane by lane
		return false
	case t.IsScalable() && !fn.HasIntrinsic(): // such IR could not be printed, so the vectorizer must not choose it
		return false
	case !info.HasLibrary(p.Func):
		return true
	}
	const narrowestVariant = 128 // bits
	variant := t.WithLanes(narrowestVariant / t.ElemBits())
	inLibrary := p.library != nil && p.library.Has(info.VectorISAs, fn.String(), variant)
	return t.IsVector() && !inLibrary
}

// pairReach bounds the search for the sine that goes with a cosine, or the other way round.
const pairReach = 64

// expandMath replaces b's instruction i. A sine or a cosine may wait for an earlier one on its operand.
func (p *Preparer) expandMath(b ir.Block, i int) {
	insts := p.Blocks[b].Insts
	v := insts[i]
	in, args := *p.At(v), p.Args(v)
	fn := ir.MathFunc(in.Sub)
	sharesExpansion := func(w ir.Value) bool {
		return p.isInlineMath(w) && ir.MathFunc(p.At(w).Sub).IsSinOrCos() && p.Arg(w, 0) == args[0]
	}
	switch {
	case !fn.IsSinOrCos():
		p.replaceWith(b, i, func(ir.Value) ir.Value { return elementary.Build(&p.Builder, fn, in.Flags, args...) })
	case slices.ContainsFunc(insts[max(0, i-pairReach):i], sharesExpansion):
		p.waiting = append(p.waiting, v)
	default:
		p.replaceWith(b, i, p.expandSinCos)
	}
}

// expandSinCos leaves the rare operand that is too large to the C library, if there is one.
func (p *Preparer) expandSinCos(v ir.Value) ir.Value {
	x := p.Arg(v, 0)
	var fast, joined [2]ir.Value
	var tooLarge ir.Value
	fast[ir.Sin], fast[ir.Cos], tooLarge = elementary.SinCos(&p.Builder, x)
	slow, join := p.NewBlock(), p.NewBlock()
	tooLarge = p.Apply(ir.Freeze, tooLarge)
	if p.Type(x).IsVector() {
		p.Branch(p.Reduce(ir.Or, 0, tooLarge), 1, slow, join)
	} else {
		p.Branch(tooLarge, 1, slow, join)
	}
	p.Block = slow
	for fn, exact := range p.exactSinCos(x, tooLarge, fast) {
		joined[fn] = p.NewPhi(join, p.Type(x), fast[fn], exact)
	}
	p.Jump(join)
	p.Block = join
	p.waiting = slices.DeleteFunc(p.waiting, func(w ir.Value) bool {
		if p.Resolve(p.Arg(w, 0)) != x {
			return false
		}
		p.Replace(w, joined[p.At(w).Sub])
		return true
	})
	return joined[p.At(v).Sub]
}

// exactSinCos mends the results of the lanes that are too large.
func (p *Preparer) exactSinCos(x, tooLarge ir.Value, fast [2]ir.Value) (exact [2]ir.Value) {
	t := p.Type(x)
	switch {
	case p.target.Info().HasLibrary(p.Func):
		for fn := range exact {
			exact[fn] = p.Emit(ir.Inst{Op: ir.Math, Sub: uint8(fn), Type: t}, x)
		}
		return exact
	case !t.IsVector():
		exact[ir.Sin], exact[ir.Cos] = elementary.SinCosOfLarge(&p.Builder, x)
		return exact
	}
	loop, done := p.NewBlock(), p.NewBlock()
	p.Jump(loop)
	p.Block = loop
	lane := p.NewPhi(loop, ir.I32, p.Zero(ir.I32))
	sofar := [...]ir.Value{p.NewPhi(loop, t, p.Undef(t)), p.NewPhi(loop, t, p.Undef(t))}
	large := p.Select(tooLarge, x, p.Float(t, 1))
	for fn, y := range p.exactSinCos(p.Make(ir.ExtractLane, t.Elem(), large, lane), ir.None, fast) {
		exact[fn] = p.Apply(ir.InsertLane, sofar[fn], y, lane)
		p.AppendArg(sofar[fn], exact[fn])
	}
	next := p.ApplyInt(ir.Add, lane, 1)
	p.AppendArg(lane, next)
	p.Branch(p.CmpInt(ir.NE, next, int64(t.Lanes())), 0, loop, done)
	p.Block = done
	for fn := range exact {
		exact[fn] = p.Select(tooLarge, exact[fn], fast[fn])
	}
	return exact
}
