package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// maxPointers bounds the registers that strength reduction spends on one loop.
const maxPointers = 6

// walker is a pointer that steps through a loop.
type walker struct {
	start, step scev.Expr
	address     ir.Value
}

// ReduceStrength gives an address that takes arithmetic in each iteration of an innermost loop a pointer that steps.
func (o *Optimizer) ReduceStrength() {
	if o.target.Info().Lockstep { // a GPU scales an index in one instruction, and each further counter costs it threads
		return
	}
	o.analyze()
	changed := false
	for i := range o.loops.All {
		if loop := &o.loops.All[i]; o.isPlainLoop(loop) {
			changed = o.reduceLoop(loop) || changed
		}
	}
	if changed {
		o.Sweep()
	}
}

// isPlainLoop reports whether a loop is innermost, with one way in and back, no call, and no vector loop's relative.
func (o *Optimizer) isPlainLoop(loop *analysis.Loop) bool {
	return loop.Innermost && loop.Latch != ir.NoBlock && loop.Entering != ir.NoBlock && canSplitEdges(o.Op(o.Terminator(loop.Entering))) &&
		!o.Blocks[loop.Latch].Hint.IsVectorized && len(loop.Blocks) <= maxHoistBlocks && !o.calls(loop.Blocks)
}

func (o *Optimizer) reduceLoop(loop *analysis.Loop) bool {
	o.scev.Enter(o.Func, &o.loops, loop)
	var costly []ir.Value
	for _, b := range loop.Blocks {
		for _, v := range o.Blocks[b].Insts {
			if op := o.Op(v); (op == ir.Load || op == ir.Store) && o.cfg.Dominates(b, loop.Latch) && o.isCostly(loop, o.Arg(v, 0)) {
				costly = append(costly, v)
			}
		}
	}
	var walkers []walker
	var addresses []ir.Value
	for _, v := range costly {
		start, step, ok := o.scev.Recurrence(o.Arg(v, 0))
		i := slices.IndexFunc(walkers, func(w walker) bool { return w.start.SameTerms(start) && w.step.Equal(step) })
		if n, constant := step.Int(); !ok || constant && n == 0 || i < 0 && len(walkers) == maxPointers {
			addresses = append(addresses, o.Arg(v, 0))
			continue
		}
		if o.Pos = o.At(v).Pos; i < 0 {
			i, walkers = len(walkers), append(walkers, walker{start, step, o.newWalker(loop, o.Type(o.Arg(v, 0)), start, step)})
		}
		address := walkers[i].address
		if offset := start.Const - walkers[i].start.Const; offset != 0 {
			address = o.New(ir.Inst{Op: ir.PtrAdd, Type: o.Type(address), Aux: 1, Pos: o.Pos}, address, o.Int(start.Type, offset))
			o.Insert(o.At(v).Block, slices.Index(o.Blocks[o.At(v).Block].Insts, v), address)
		}
		addresses = append(addresses, address)
	}
	for i, v := range costly {
		o.SetArg(v, 0, addresses[i])
	}
	return len(walkers) > 0
}

// isCostly reports whether an address takes more in the loop than a base, a scaled index and an offset.
func (o *Optimizer) isCostly(loop *analysis.Loop, address ir.Value) bool {
	a := analysis.Decompose(o.Func, address)
	isWork := func(v ir.Value) bool { return loop.Defines(o.Func, v) && o.Op(v) != ir.Phi && o.Op(v) != ir.Load }
	if o.Op(a.Index) == ir.Shl && o.Op(o.Arg(a.Index, 1)) == ir.Const {
		a.Index, a.Scale = o.Arg(a.Index, 0), a.Scale<<o.At(o.Arg(a.Index, 1)).Aux
	}
	return isWork(a.Base) || isWork(a.Index) || loop.Defines(o.Func, a.Index) && !o.target.Info().ScalesIndex(a.Scale)
}

func (o *Optimizer) newWalker(loop *analysis.Loop, t ir.Type, start, step scev.Expr) ir.Value {
	ahead := o.folding(loop.Entering)
	first, stride := scev.Expand(ahead, start, t), scev.Expand(ahead, step, step.Type)
	phi := o.NewPhi(loop.Header, t, first, first)
	next := o.New(ir.Inst{Op: ir.PtrAdd, Type: t, Aux: 1, Pos: o.Pos}, phi, stride)
	o.Append(loop.Latch, next)
	for i, edge := range o.Blocks[loop.Header].Preds {
		if edge.Block == loop.Latch {
			o.SetArg(phi, i, next)
		}
	}
	return phi
}
