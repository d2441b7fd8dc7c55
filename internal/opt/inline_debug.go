package opt

import "github.com/weft/weft/internal/ir"

// traceInlined tells debug information that the blocks from entry on are the clone of a call's callee.
func (o *Optimizer) traceInlined(call ir.Value, entry ir.Block) {
	callee := o.Callee(call).Func
	inlining := o.NewInlining(callee, o.At(call).Pos)
	for b := entry; int(b) < len(o.Blocks); b++ {
		o.Blocks[b].Pos = inlining.Place(o.Blocks[b].Pos)
		for _, v := range o.Blocks[b].Insts {
			o.At(v).Pos = inlining.Place(o.At(v).Pos)
		}
	}
	for _, binding := range callee.Bindings {
		binding.Pos = inlining.Place(binding.Pos)
		if binding.Value != ir.None {
			binding.Value = o.Resolve(o.cloner.Value(binding.Value))
		}
		// What the callee computed once, the caller may compute many times.
		if binding.Until != 0 || !o.IsSteady(binding.Value) {
			binding.Value, binding.Until = ir.None, 0
		}
		o.Bindings = append(o.Bindings, binding)
	}
}
