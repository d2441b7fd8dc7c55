package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// splitPhi is a phi whose operands are cut into parts once all blocks are legalized, since those that come along a
// back edge are not legal before.
type splitPhi struct {
	sources ir.Value // in no block, with the operands that the phi had
	block   ir.Block
	first   int // of its parts among the block's instructions
	form    form
}

// phi places one phi for each part of v.
//
//	v = phi i128 x, y    =>    low  = phi i64 x.low, y.low
//	                           high = phi i64 x.high, y.high
func (l *Legalizer) phi(v ir.Value) {
	t := l.Type(v)
	needsCode := func(arg ir.Value) bool { return l.Op(arg) == ir.ConstList && l.hasAddresses(arg) }
	if !slices.ContainsFunc(l.Args(v), needsCode) && l.holds(t) {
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
		part := l.unplaced(ir.Phi, 0, t)
		for range l.Blocks[l.Block].Preds {
			l.AppendArg(part, part) // until feedPhis
		}
		return l.append(part)
	})
	l.At(v).Block = ir.NoBlock
	l.Replace(v, whole)
}

// naturalMaskBits returns the lane width of a comparison that leads to the mask v, or 0. A phi of that width
// takes the comparison's result as it is.
func (l *Legalizer) naturalMaskBits(v ir.Value, depth int) int {
	const reach = 4 // levels and operands that are searched
	v = l.Resolve(v)
	switch op := l.Op(v); {
	case op.IsOneOf(ir.ICmp, ir.FCmp, ir.Trunc):
		if from := l.Type(l.Arg(v, 0)); isSized(from) && from.ElemBits() <= 64 {
			return from.ElemBits()
		}
	case depth < reach && (op.IsLogic() || op.IsOneOf(ir.Phi, ir.Select)):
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
