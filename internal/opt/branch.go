package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// SimplifyBranches decides constant branches, turns small ones into selects (ifconvert.go), and joins blocks.
// It reports whether it changed anything.
func (o *Optimizer) SimplifyBranches() bool {
	before := o.Edition()
	for b := range ir.Block(len(o.Blocks)) {
		o.decide(b)
	}
	changed := o.Edition() != before
	o.analyze()
	o.dropUnreachable()

	// From here on only the order is used. Blocks may be emptied, but none is added.
	before = o.Edition()
	for _, b := range o.cfg.Order {
		o.grow(b)
	}
	for _, b := range o.cfg.Order {
		o.bypass(b)
	}
	changed = changed || o.Edition() != before
	if changed {
		o.Sweep()
	}
	return changed
}

// dropUnreachable needs a current analysis, whose order and dominators stay true.
func (o *Optimizer) dropUnreachable() {
	for b := range ir.Block(len(o.Blocks)) {
		if !o.cfg.Reachable(b) && len(o.Blocks[b].Insts) > 0 {
			o.DeleteBlock(b)
		}
	}
}

// decide turns a branch into a jump, if its outcome is known or does not matter.
func (o *Optimizer) decide(b ir.Block) {
	last := o.Terminator(b)
	switch o.Op(last) {
	case ir.CondBr:
		cond := o.Arg(last, 0)
		switch {
		case o.Succ(b, 0) == o.Succ(b, 1):
			o.keepOnly(b, 0)
		case o.Op(cond) == ir.Const && o.IsZero(cond):
			o.keepOnly(b, 1)
		case o.Op(cond) == ir.Const:
			o.keepOnly(b, 0)
		}
	case ir.Switch:
		// Equal constants are one value. Where no case has it, this gives successor 0, the default.
		if x := o.Arg(last, 0); o.Op(x) == ir.Const {
			o.keepOnly(b, slices.Index(o.Args(last)[1:], x)+1)
		}
	}
}

// keepOnly ends b with a jump to its successor number way.
func (o *Optimizer) keepOnly(b ir.Block, way int) {
	for i := len(o.Blocks[b].Succs) - 1; i >= 0; i-- {
		if i != way {
			o.RemoveEdge(b, i)
		}
	}
	o.Redefine(o.Terminator(b), ir.Br)
}

// grow takes into b as much as it can of what follows it.
func (o *Optimizer) grow(b ir.Block) {
	for len(o.Blocks[b].Insts) > 0 {
		if o.canAbsorbNext(b) {
			o.absorbNext(b)
			continue
		}
		d, small := o.smallDiamondAt(b)
		if !small {
			return
		}
		o.ifConvert(d)
	}
}

func (o *Optimizer) canAbsorbNext(b ir.Block) bool {
	if o.Op(o.Terminator(b)) != ir.Br {
		return false
	}
	next := o.Succ(b, 0)
	return next != b && o.isOnlyEnteredByOneEdge(next)
}

// isOnlyEnteredByOneEdge is false for a block whose address is taken, which must stay as it is.
func (o *Optimizer) isOnlyEnteredByOneEdge(b ir.Block) bool {
	return len(o.Blocks[b].Preds) == 1 && o.Blocks[b].Label == 0
}

// absorbNext appends to b the block that it alone jumps to.
//
//	b:    x; jump next     =>     b: x; y
//	next: y
func (o *Optimizer) absorbNext(b ir.Block) {
	next := o.Succ(b, 0)
	for _, phi := range o.Phis(next) {
		if o.Op(phi) == ir.Phi {
			o.Replace(phi, o.Arg(phi, 0))
		}
	}
	o.reopen(b)
	o.taken = o.Take(next, o.taken)
	o.Insert(b, len(o.Blocks[b].Insts), o.taken...)
	o.MoveSuccs(next, b)
}

// bypass lets the one predecessor of an empty block go straight on.
//
//	from: branch c, b, other     =>     from: branch c, to, other
//	b:    jump to
func (o *Optimizer) bypass(b ir.Block) {
	own := &o.Blocks[b]
	isEmpty := len(own.Insts) == 1 && o.Op(own.Insts[0]) == ir.Br
	if !isEmpty || !o.isOnlyEnteredByOneEdge(b) {
		return
	}
	from, to := own.Preds[0], own.Succs[0]
	if o.Op(o.Terminator(from.Block)) != ir.CondBr || to.Block == b {
		return
	}
	// Two edges between the same blocks must give each phi one value, which these need not.
	if other := o.Succ(from.Block, int(1-from.Index)); other == to.Block {
		return
	}
	if own.Hint != (ir.LoopHint{}) {
		o.Blocks[from.Block].Hint = own.Hint
	}
	o.Redirect(from.Block, int(from.Index), to.Block)
	for _, phi := range o.Phis(to.Block) {
		if o.Op(phi) == ir.Phi {
			o.AppendArg(phi, o.Arg(phi, int(to.Index)))
		}
	}
	o.DeleteBlock(b)
}
