package legalize

import "github.com/weft/weft/internal/ir"

// splitPhi is a phi whose operands are legalized once all blocks are.
type splitPhi struct {
	sources ir.Value // in no block, with the operands that the phi had
	block   ir.Block
	first   int // of its parts among the block's instructions
	form    form
}

// phi places one phi for each part of v.
func (l *Legalizer) phi(v ir.Value) {
	t, plain := l.Type(v), true
	for _, arg := range l.Args(v) {
		plain = plain && (l.Op(arg) != ir.ConstList || !l.hasAddresses(arg))
	}
	if plain && l.holds(t) {
		l.append(v)
		return
	}
	split := splitPhi{sources: l.New(*l.At(v), l.Args(v)...), block: l.Block, first: len(l.Blocks[l.Block].Insts)}
	if t.IsVector() && t.IsBool() {
		split.form = form{extension: ir.SExt, maskBits: l.naturalMaskBits(v, 0)}
	}
	l.phis = append(l.phis, split)
	whole := l.assemble(t, split.form, 0, func(t ir.Type, _ uint64) ir.Value {
		l.meter.Spend(l.Pos, len(l.Blocks[l.Block].Preds))
		part := l.glue(ir.Phi, 0, t)
		for range l.Blocks[l.Block].Preds {
			l.AppendArg(part, part)
		}
		return l.append(part)
	})
	l.At(v).Block = ir.NoBlock
	l.Replace(v, whole)
}

// naturalMaskBits returns the lane width of a comparison that leads to the mask v, or 0.
func (l *Legalizer) naturalMaskBits(v ir.Value, depth int) int {
	const reach = 4
	v = l.Resolve(v)
	switch op := l.Op(v); {
	case op == ir.ICmp || op == ir.FCmp || op == ir.Trunc:
		if bits := l.Type(l.Arg(v, 0)).ElemBits(); bits >= 8 && bits <= 64 && ir.IsPow2(bits) {
			return bits
		}
	case depth < reach && (op == ir.Phi || op == ir.And || op == ir.Or || op == ir.Xor || op == ir.Select):
		for _, arg := range l.Args(v)[:min(reach, len(l.Args(v)))] {
			if bits := l.naturalMaskBits(arg, depth+1); bits != 0 && l.Type(arg) == l.Type(v) {
				return bits
			}
		}
	}
	return 0
}

// feedPhis cuts each operand into its parts at the end of the block that it comes from.
func (l *Legalizer) feedPhis() {
	var parts []ir.Value
	for _, split := range l.phis {
		l.Pos = l.At(split.sources).Pos
		for i, edge := range l.Blocks[split.block].Preds {
			l.enter(edge.Block)
			parts = l.flatten(parts[:0], l.Resolve(l.Arg(split.sources, i)), split.form)
			for j, part := range parts {
				l.SetArg(l.Blocks[split.block].Insts[split.first+j], i, part)
			}
		}
	}
}
