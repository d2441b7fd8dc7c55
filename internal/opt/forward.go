package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// ForwardStores hands a value from a store to the load that reads it at most some iterations later, through phis.
func (o *Optimizer) ForwardStores(reach int64) {
	o.analyze()
	if len(o.loops.All) == 0 {
		return
	}
	o.aliases.Compute(o.Func)
	changed := false
	for i := range o.loops.All {
		loop := &o.loops.All[i]
		if len(loop.Blocks) != 1 || len(o.Blocks[loop.Header].Insts) > straightSize || !o.isPlainLoop(loop) {
			continue
		}
		o.enterLoop(loop)
		o.scev.Enter(o.Func, &o.loops, loop)
		ahead := ir.NoBlock
		for _, load := range slices.Clone(o.Blocks[loop.Header].Insts) {
			if store, distance := o.feederOf(loop, load); distance > 0 && distance <= reach {
				if ahead == ir.NoBlock {
					ahead = o.SplitEdge(loop.Entering, o.edgeInto(loop))
				}
				o.forward(loop, ahead, store, load, distance)
				changed = true
			}
		}
	}
	o.leaveAliases()
	if changed {
		o.Sweep()
	}
}

// feederOf returns the only store that a load may read from, and how many iterations later it does.
func (o *Optimizer) feederOf(loop *analysis.Loop, load ir.Value) (store ir.Value, distance int64) {
	if o.Op(load) != ir.Load || o.At(load).Has(ir.Volatile) {
		return ir.None, 0
	}
	at := analysis.Locate(o.Func, load)
	for _, v := range o.Blocks[loop.Header].Insts {
		if in := o.At(v); !in.Writes() {
			continue
		} else if in.Op != ir.Store || in.Has(ir.Volatile) {
			return ir.None, 0
		}
		if written := analysis.Locate(o.Func, v); o.aliases.Distinct(&at, &written) {
			continue
		} else if store != ir.None || written.Object != at.Object || o.Type(o.Arg(v, 1)) != o.Type(load) {
			return ir.None, 0
		}
		store = v
	}
	if store == ir.None {
		return ir.None, 0
	}
	from, step, ok := o.scev.Recurrence(o.Arg(load, 0))
	to, storeStep, storeOK := o.scev.Recurrence(o.Arg(store, 0))
	stride, constant := step.Int()
	if !ok || !storeOK || !constant || at.Size <= 0 || max(stride, -stride) < at.Size || !step.Equal(storeStep) || !from.SameTerms(to) ||
		(to.Const-from.Const)%stride != 0 {
		return ir.None, 0
	}
	return store, (to.Const - from.Const) / stride
}

// forward loads ahead of the loop what its first iterations read. That lies between two places that the first one accesses.
func (o *Optimizer) forward(loop *analysis.Loop, ahead ir.Block, store, load ir.Value, distance int64) {
	start, step, _ := o.scev.Recurrence(o.Arg(load, 0))
	in, value := *o.At(load), o.Arg(store, 1)
	o.Pos = in.Pos
	b := o.folding(ahead)
	for n := distance - 1; n >= 0; n-- {
		early := b.Memory(ir.Load, in.Type, min(in.Align(), int(step.Const&-step.Const)), ir.Access{},
			scev.Expand(b, start.Plus(n*step.Const), o.Type(o.Arg(load, 0))))
		phi := o.NewPhi(loop.Header, in.Type, value, value)
		o.SetArg(phi, int(o.Blocks[ahead].Succs[0].Index), early)
		value = phi
	}
	o.Replace(load, value)
}
