package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// Limits on inlining, in instructions. Those that only serve stack slots are not counted in a callee.
const (
	smallCallee  = 24
	hintedCallee = 80
	maxCallee    = 5000
	growthRoom   = 20000
	maxNesting   = 8
)

// Inline puts the bodies of small callees in place of their calls.
func (o *Optimizer) Inline() {
	if o.target.Info().InlinesAll && o.Sig.Conv == ir.ConvKernel {
		o.InlineAll()
		return
	}
	if o.Sig.Attrs&(ir.OptNone|ir.OptSize) != 0 {
		return
	}
	before, limit := o.Edition(), 2*len(o.Insts)+growthRoom
	first := ir.Entry
	for range maxNesting { // each round looks at the blocks that the last one added
		end := ir.Block(len(o.Blocks))
		for b := first; b < end; b++ {
			// Going backward, each split moves only the instructions since the last one.
			for i := len(o.Blocks[b].Insts) - 1; i >= 0; i-- {
				call := o.Blocks[b].Insts[i]
				if o.Op(call) == ir.Call && len(o.Insts) < limit && o.canInline(call) && o.isWorthInlining(call) {
					o.inlineCall(b, i)
				}
			}
		}
		first = end
	}
	if o.Edition() != before {
		o.Sweep()
	}
}

// canInline reports whether the callee's body means the same in place of a call. weightOf looks at the body itself.
func (o *Optimizer) canInline(call ir.Value) bool {
	g, sig := o.Callee(call), o.Signature(call)
	switch {
	case g == nil || g.Func == nil || g == o.Global:
		return false
	case o.Module.IsInterposable(g): // the linker may choose another body
		return false
	case o.At(call).Has(ir.MustTail), (g.Sig.Attrs|sig.Attrs)&(ir.NoInline|ir.OptNone|ir.ReturnsTwice) != 0:
		return false
	case (g.Sig.Attrs^o.Sig.Attrs)&ir.StrictFP != 0: // ordinary arithmetic could move among the constrained
		return false
	case slices.ContainsFunc(g.Sig.Params, isByValue), slices.ContainsFunc(sig.Params, isByValue):
		return false // the callee would need a copy of its own
	}
	return o.KeepsRequestsOf(&g.Func.Header) && matchesDefinition(sig, g.Sig)
}

func isByValue(s ir.Slot) bool { return s.Attrs&ir.ByVal != 0 }

// matchesDefinition reports whether a call passes and takes just the types that its callee has.
func matchesDefinition(call, callee *ir.Signature) bool {
	sameType := func(a, b ir.Slot) bool { return a.Type == b.Type }
	return !callee.Variadic &&
		slices.EqualFunc(callee.Params, call.Params, sameType) && slices.EqualFunc(callee.Results, call.Results, sameType)
}

func (o *Optimizer) isWorthInlining(call ir.Value) bool {
	g, budget := o.Callee(call), smallCallee
	switch attrs := g.Sig.Attrs | o.Signature(call).Attrs; {
	case attrs&ir.AlwaysInline != 0:
		budget = maxCallee
	case attrs&(ir.Cold|ir.NoReturn) != 0:
		return false
	case attrs&ir.InlineHint != 0:
		budget = hintedCallee
	}
	const valuesPerWeight = 8 // a callee with more values than that is not worth weighing
	return len(g.Func.Insts) <= valuesPerWeight*budget && weightOf(g.Func) <= budget
}

// bulkOf returns 1, or more for a type so large that folding an operation on it takes as long as folding many.
func bulkOf(t ir.Type) int {
	if t.IsAggregate() {
		return 1
	}
	return 1 + t.Bits()/ir.MaxIntBits
}

// weightOf returns the size of a callee, which is beyond any budget if its code depends on its own frame.
func weightOf(f *ir.Func) (weight int) {
	const (
		frameUnit  = 256 // bytes of stack that weigh as much as a hinted callee
		callWeight = 8
	)
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			if needsOwnFrame(f, v) {
				return maxCallee + 1
			}
			switch in := f.At(v); in.Op {
			case ir.Alloca:
				weight += int(min(in.Aux/frameUnit, maxCallee)) * hintedCallee
			case ir.Call:
				weight += callWeight
			case ir.Load, ir.Store:
				if f.Op(f.Arg(v, 0)) != ir.Alloca { // or it is likely to be promoted
					weight++
				}
			case ir.LifetimeStart, ir.LifetimeEnd, ir.Nop, ir.Br, ir.Ret:
			default:
				weight += bulkOf(in.Type)
			}
		}
	}
	return weight
}

// needsOwnFrame reports whether an instruction would mean something else in a caller.
func needsOwnFrame(f *ir.Func, v ir.Value) bool {
	switch in := f.At(v); in.Op {
	case ir.DynAlloca, ir.StackSave, ir.VaStart, ir.ReturnAddress, ir.FrameAddress,
		ir.Invoke, ir.Resume, ir.IndirectBr, ir.BlockAddress:
		return true
	case ir.Call:
		return in.Has(ir.MustTail) || f.Signature(v).Attrs&ir.ReturnsTwice != 0 || f.Callee(v) == f.Global
	}
	return false
}

// inlineCall replaces b's instruction i by a clone of its callee. The call becomes the phi of the returned values.
//
//	b: before               b:     before; jump clone
//	   r = f(x)      =>     clone: ...; jump rest          for each return
//	   after                rest:  r = phi(...); after
func (o *Optimizer) inlineCall(b ir.Block, i int) {
	call := o.Blocks[b].Insts[i]
	callee, rest := o.Callee(call).Func, o.SplitBlock(b, i)
	o.cloner.Start(callee, o.Func, nil)
	for i, param := range callee.Params {
		o.cloner.Map(param, o.Arg(call, i+1))
	}
	body := make([]ir.Block, len(callee.Blocks))
	for i := range body {
		body[i] = ir.Block(i)
	}
	entry := o.cloner.Blocks(body, ir.NoBlock, ir.NoBlock)
	if o.Module.Debug != nil {
		o.traceInlined(call, entry)
	}

	var results []ir.Value
	for clone := entry; int(clone) < len(o.Blocks); clone++ {
		for _, v := range o.Blocks[clone].Insts {
			o.At(v).Flags &^= ir.Tail // a call may now be handed a slot of this frame
		}
		if last := o.Terminator(clone); o.Op(last) == ir.Ret {
			results = append(results, o.Args(last)...)
			o.Redefine(last, ir.Br)
			o.AddEdge(clone, rest)
		}
	}
	o.Block, o.Pos = b, o.At(call).Pos
	o.Jump(entry)
	switch {
	case o.Type(call) == ir.Void:
		o.Remove(call)
	case len(results) == 0: // the callee never returns
		o.Replace(call, o.Undef(o.Type(call)))
	default:
		o.Redefine(call, ir.Phi, results...)
	}
}
