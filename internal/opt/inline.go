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
	limit, first := 2*len(o.Insts)+growthRoom, ir.Entry
	changed := false
	for range maxNesting {
		end := ir.Block(len(o.Blocks))
		for b := first; b < end; b++ {
			// Going backward, each split moves only the instructions since the last one.
			for i := len(o.Blocks[b].Insts) - 1; i >= 0; i-- {
				if call := o.Blocks[b].Insts[i]; o.Op(call) == ir.Call && len(o.Insts) < limit && o.isWorthInlining(call) {
					o.inlineCall(b, i)
					changed = true
				}
			}
		}
		first = end
	}
	if changed {
		o.Sweep()
	}
}

func (o *Optimizer) isWorthInlining(call ir.Value) bool {
	g, sig := o.Callee(call), o.Signature(call)
	if g == nil || g.Func == nil || g == o.Global || o.Module.IsInterposable(g) || o.At(call).Has(ir.MustTail) {
		return false
	}
	callee, attrs := g.Func, g.Sig.Attrs|sig.Attrs
	budget := smallCallee
	switch {
	case attrs&(ir.NoInline|ir.OptNone|ir.ReturnsTwice) != 0:
		return false
	case (g.Sig.Attrs^o.Sig.Attrs)&ir.StrictFP != 0: // ordinary arithmetic could move among the constrained
		return false
	case attrs&ir.AlwaysInline != 0:
		budget = maxCallee
	case attrs&(ir.Cold|ir.NoReturn) != 0:
		return false
	case attrs&ir.InlineHint != 0:
		budget = hintedCallee
	}
	alike := func(a, b ir.Slot) bool { return a.Type == b.Type && (a.Attrs|b.Attrs)&ir.ByVal == 0 }
	if len(callee.Insts) > 8*budget || !o.KeepsRequestsOf(&callee.Header) || g.Sig.Variadic ||
		!slices.EqualFunc(g.Sig.Params, sig.Params, alike) || !slices.EqualFunc(g.Sig.Results, sig.Results, alike) {
		return false
	}
	return weightOf(callee) <= budget
}

// weightOf returns the size of a callee, which is beyond any budget if its code depends on its own frame.
func weightOf(f *ir.Func) (weight int) {
	const maxFrame, callWeight = 256, 8
	for b := range f.Blocks {
		for _, v := range f.Blocks[b].Insts {
			switch in := f.At(v); in.Op {
			case ir.DynAlloca, ir.StackSave, ir.VaStart, ir.Invoke, ir.Resume, ir.IndirectBr, ir.BlockAddress, ir.ReturnAddress, ir.FrameAddress:
				return maxCallee + 1
			case ir.Alloca:
				weight += int(min(in.Aux/maxFrame, maxCallee)) * hintedCallee
			case ir.Call:
				if weight += callWeight; in.Has(ir.MustTail) || f.Signature(v).Attrs&ir.ReturnsTwice != 0 || f.Callee(v) == f.Global {
					return maxCallee + 1
				}
			case ir.Load, ir.Store:
				if f.Op(f.Arg(v, 0)) != ir.Alloca {
					weight++
				}
			case ir.LifetimeStart, ir.LifetimeEnd, ir.Nop, ir.Br, ir.Ret:
			default:
				weight++
			}
		}
	}
	return weight
}

func (o *Optimizer) inlineCall(b ir.Block, i int) {
	call := o.Blocks[b].Insts[i]
	callee, rest := o.Callee(call).Func, o.SplitBlock(b, i)
	twins := ir.Resize(o.twins, len(callee.Insts))
	for i, param := range callee.Params {
		twins[param] = o.Arg(call, i+1)
	}
	twin := func(v ir.Value) ir.Value {
		if twins[v] == ir.None {
			twins[v] = o.ImportConst(callee, v)
		}
		return twins[v]
	}
	entry := ir.Block(len(o.Blocks))
	shifted := func(edges []ir.Edge) []ir.Edge {
		edges = slices.Clone(edges)
		for i := range edges {
			edges[i].Block += entry
		}
		return edges
	}
	for _, from := range callee.Blocks {
		to := o.NewBlock()
		o.Blocks[to].Succs, o.Blocks[to].Preds, o.Blocks[to].Pos, o.Blocks[to].Hint = shifted(from.Succs), shifted(from.Preds), from.Pos, from.Hint
		for _, v := range from.Insts {
			in := o.ImportInst(callee, v)
			in.Flags &^= ir.Tail // it may now be handed a slot of this frame
			twins[v] = o.New(in)
			o.Append(to, twins[v])
		}
	}
	var results []ir.Value
	for n, from := range callee.Blocks {
		for _, v := range from.Insts {
			for _, arg := range callee.Args(v) {
				o.AppendArg(twins[v], twin(arg))
			}
			if callee.Op(v) == ir.Ret {
				results = append(results, o.Args(twins[v])...)
				o.Redefine(twins[v], ir.Br)
				o.AddEdge(entry+ir.Block(n), rest)
			}
		}
	}
	o.Block, o.Pos, o.twins = b, o.At(call).Pos, twins
	o.Jump(entry)
	switch {
	case o.Type(call) == ir.Void:
		o.Remove(call)
	case len(results) == 0:
		o.Replace(call, o.Undef(o.Type(call)))
	default:
		o.Redefine(call, ir.Phi, results...)
	}
}
