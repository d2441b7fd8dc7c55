package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// dropUnreachable needs a current analysis, whose order and dominators stay true.
func (o *Optimizer) dropUnreachable() {
	for b := range ir.Block(len(o.Blocks)) {
		if !o.cfg.Reachable(b) && len(o.Blocks[b].Insts) > 0 {
			o.DeleteBlock(b)
		}
	}
}

// SimplifyBranches decides constant branches, turns small ones into selects, and joins blocks.
// It reports whether it changed anything.
func (o *Optimizer) SimplifyBranches() bool {
	changed := false
	for b := range ir.Block(len(o.Blocks)) {
		changed = o.decide(b) || changed
	}
	o.analyze()
	o.dropUnreachable()
	for _, b := range o.cfg.Order {
		for len(o.Blocks[b].Insts) > 0 && (o.absorb(b) || o.flattenBranch(b)) {
			changed = true
		}
	}
	for _, b := range o.cfg.Order {
		changed = o.bypass(b) || changed
	}
	if changed {
		o.Sweep()
	}
	return changed
}

// decide turns a branch on a constant into a jump.
func (o *Optimizer) decide(b ir.Block) bool {
	last, way := o.Terminator(b), 0
	if op := o.Op(last); op != ir.CondBr && op != ir.Switch {
		return false
	}
	switch x := o.Arg(last, 0); {
	case o.Op(last) == ir.CondBr && o.Succ(b, 0) == o.Succ(b, 1):
	case o.Op(x) != ir.Const:
		return false
	case o.Op(last) == ir.Switch:
		way = slices.Index(o.Args(last)[1:], x) + 1
	case o.IsZero(x):
		way = 1
	}
	o.keepOnly(b, way)
	return true
}

func (o *Optimizer) keepOnly(b ir.Block, way int) {
	for i := len(o.Blocks[b].Succs) - 1; i >= 0; i-- {
		if i != way {
			o.RemoveEdge(b, i)
		}
	}
	o.Redefine(o.Terminator(b), ir.Br)
}

// absorb appends to b the block that it alone jumps to.
func (o *Optimizer) absorb(b ir.Block) bool {
	if o.Op(o.Terminator(b)) != ir.Br {
		return false
	}
	next := o.Succ(b, 0)
	if next == b || len(o.Blocks[next].Preds) != 1 || o.Blocks[next].Label != 0 {
		return false
	}
	for _, phi := range o.Phis(next) {
		if o.Op(phi) == ir.Phi {
			o.Replace(phi, o.Arg(phi, 0))
		}
	}
	o.RemoveSuccs(b)
	o.dropTerminator(b)
	o.taken = o.Take(next, o.taken)
	o.Insert(b, len(o.Blocks[b].Insts), o.taken...)
	o.MoveSuccs(next, b)
	return true
}

// bypass lets the one predecessor of an empty block go straight on.
func (o *Optimizer) bypass(b ir.Block) bool {
	own := &o.Blocks[b]
	if len(own.Insts) != 1 || o.Op(own.Insts[0]) != ir.Br || len(own.Preds) != 1 || own.Label != 0 {
		return false
	}
	from, to := own.Preds[0], own.Succs[0]
	if o.Op(o.Terminator(from.Block)) != ir.CondBr || o.Succ(from.Block, int(1-from.Index)) == to.Block || to.Block == b {
		return false
	}
	if own.Hint != (ir.LoopHint{}) {
		o.Blocks[from.Block].Hint = own.Hint
	}
	o.Redirect(from.Block, int(from.Index), to.Block)
	o.addEdgeLike(to.Block, to.Index)
	o.DeleteBlock(b)
	return true
}

// The most that a branch's arms may hold, and join, to become selects.
const (
	maxSpeculated = 1
	maxSelects    = 2
)

// arm returns the edge by which successor i of b reaches the join, if it is a block of little work, else its own.
func (o *Optimizer) arm(b ir.Block, i int) (ir.Edge, ir.Block) {
	edge := o.Blocks[b].Succs[i]
	own := &o.Blocks[edge.Block]
	work := own.Insts[:len(own.Insts)-1]
	if len(own.Preds) != 1 || own.Label != 0 || len(work) > maxSpeculated || o.Op(o.Terminator(edge.Block)) != ir.Br ||
		slices.ContainsFunc(work, func(v ir.Value) bool { return !isCheap(o.Op(v)) || !analysis.CanSpeculate(o.Func, v) }) {
		return edge, ir.NoBlock
	}
	return own.Succs[0], edge.Block
}

func isCheap(op ir.Op) bool {
	return op.IsShift() || op.IsLogic() || op.IsIntMinMax() || op.IsIntResize() ||
		op.IsOneOf(ir.Add, ir.Sub, ir.ICmp, ir.PtrAdd)
}

func (o *Optimizer) flattenBranch(b ir.Block) bool {
	branch := o.Terminator(b)
	if o.Op(branch) != ir.CondBr || o.At(branch).Chance() != 0 || o.Succ(b, 0) == b || o.Succ(b, 1) == b {
		return false
	}
	then, thenArm := o.arm(b, 0)
	otherwise, otherArm := o.arm(b, 1)
	if then.Block != otherwise.Block || then.Block == b {
		return false
	}
	var differing []ir.Value
	for _, phi := range o.Phis(then.Block) {
		if o.Op(phi) == ir.Phi && o.Arg(phi, int(then.Index)) != o.Arg(phi, int(otherwise.Index)) {
			if differing = append(differing, phi); len(differing) > maxSelects || o.Type(phi).IsAggregate() || o.Type(phi).Bits() > 64 {
				return false
			}
		}
	}
	for _, arm := range [...]ir.Block{thenArm, otherArm} {
		if arm != ir.NoBlock {
			insts := o.Blocks[arm].Insts
			for _, v := range insts[:len(insts)-1] {
				o.Append(b, v)
			}
			o.Blocks[arm].Insts = append(insts[:0], insts[len(insts)-1])
		}
	}
	o.Block, o.Pos = b, o.At(branch).Pos
	for _, phi := range differing {
		in := ir.Inst{Op: ir.Select, Type: o.Type(phi), Flags: o.At(phi).Flags}
		chosen := o.Emit(in, o.Arg(branch, 0), o.Arg(phi, int(then.Index)), o.Arg(phi, int(otherwise.Index)))
		o.SetArg(phi, int(then.Index), chosen)
	}
	if o.keepOnly(b, 0); otherArm != ir.NoBlock {
		o.DeleteBlock(otherArm)
	}
	return true
}
