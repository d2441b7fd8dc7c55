package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
	"github.com/weft/weft/internal/ir/scev"
)

// maxPointers bounds the registers that strength reduction spends on one loop.
const maxPointers = 6

// steppingPointer is a phi that is start + step*i in iteration i.
type steppingPointer struct {
	start, step scev.Expr
	phi         ir.Value
}

// ReduceStrength gives an address that takes arithmetic in each iteration of an innermost loop a pointer that steps.
//
//	                              p := &x[0]
//	for i := range n {            for i := range n {
//		x[i*stride] = 0      =>       *p = 0
//	}                                 p += stride
//	                              }
//
// Addresses that differ by a constant share a pointer. It adds no block, so the loops stay as they were analyzed.
func (o *Optimizer) ReduceStrength() {
	if o.target.Info().PrefersIndexing {
		return
	}
	o.analyze()
	changed := false
	for i := range o.loops.All {
		if loop := &o.loops.All[i]; o.isPlainLoop(loop) {
			reduced := o.reduceLoop(loop)
			changed = changed || reduced
		}
	}
	if changed {
		o.Sweep()
	}
}

func (o *Optimizer) reduceLoop(loop *analysis.Loop) (changed bool) {
	o.scev.Enter(o.Func, &o.loops, loop)
	var pointers []steppingPointer
	accesses := o.costlyAccesses(loop)
	addresses := make([]ir.Value, len(accesses))
	for n, v := range accesses {
		addresses[n] = o.Arg(v, 0)
		start, step, steps := o.scev.Recurrence(addresses[n])
		if stride, constant := step.Int(); !steps || constant && stride == 0 {
			continue
		}
		i := slices.IndexFunc(pointers, func(p steppingPointer) bool { return p.start.SameTerms(start) && p.step.Equal(step) })
		if i < 0 && len(pointers) == maxPointers {
			continue
		}
		o.Pos = o.At(v).Pos
		if i < 0 {
			i, pointers = len(pointers), append(pointers, o.newPointer(loop, o.Type(addresses[n]), start, step))
		}
		addresses[n] = o.offsetBefore(v, pointers[i].phi, start.Const-pointers[i].start.Const)
	}
	for n, v := range accesses {
		o.SetArg(v, 0, addresses[n])
	}
	return len(pointers) > 0
}

// costlyAccesses returns the loads and stores that run in every iteration, and whose addresses take arithmetic.
func (o *Optimizer) costlyAccesses(loop *analysis.Loop) (accesses []ir.Value) {
	for _, b := range loop.Blocks {
		if !o.cfg.Dominates(b, loop.Latch) {
			continue
		}
		for _, v := range o.Blocks[b].Insts {
			if o.Op(v).IsOneOf(ir.Load, ir.Store) && o.isCostly(loop, o.Arg(v, 0)) {
				accesses = append(accesses, v)
			}
		}
	}
	return accesses
}

// isCostly reports whether an address takes more in the loop than a base, a scaled index and an offset.
func (o *Optimizer) isCostly(loop *analysis.Loop, address ir.Value) bool {
	a := analysis.Decompose(o.Func, address)
	if o.Op(a.Index) == ir.Shl && o.Op(o.Arg(a.Index, 1)) == ir.Const {
		a.Index, a.Scale = o.Arg(a.Index, 0), a.Scale<<o.At(o.Arg(a.Index, 1)).Aux
	}
	isComputed := func(v ir.Value) bool { return loop.Defines(o.Func, v) && !o.Op(v).IsOneOf(ir.Phi, ir.Load) }
	needsScaling := loop.Defines(o.Func, a.Index) && !o.target.Info().ScalesIndex(a.Scale)
	return isComputed(a.Base) || isComputed(a.Index) || needsScaling
}

// newPointer makes a pointer of type t. It claims no inbounds, since its last step may leave its object.
func (o *Optimizer) newPointer(loop *analysis.Loop, t ir.Type, start, step scev.Expr) steppingPointer {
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
	return steppingPointer{start, step, phi}
}

// offsetBefore returns the address some bytes after a pointer, computed just before an access.
func (o *Optimizer) offsetBefore(access, pointer ir.Value, bytes int64) ir.Value {
	if bytes == 0 {
		return pointer
	}
	t, b := o.Type(pointer), o.At(access).Block
	address := o.New(ir.Inst{Op: ir.PtrAdd, Type: t, Aux: 1, Pos: o.Pos}, pointer, o.Int(t.AsInt(), bytes))
	o.Insert(b, slices.Index(o.Blocks[b].Insts, access), address)
	return address
}
