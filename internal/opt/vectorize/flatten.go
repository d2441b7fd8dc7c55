package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// flattener restates the loop's blocks as straight code. Each block has a mask, which says whether it runs.
type flattener struct {
	*plan
	edges   map[ir.Edge]ir.Value // by source and successor number: whether the edge is taken
	assumed map[ir.Block]int     // the successor that a check makes sure of
	inner   *innerLoop           // around the current block
}

func (p *plan) flatten() {
	fl := flattener{plan: p, edges: map[ir.Edge]ir.Value{}, assumed: map[ir.Block]int{}}
	for _, b := range p.loop.Blocks {
		if b != p.loop.Header && p.loops.IsHeader(b) {
			fl.assumeReached(b)
		}
	}
	for _, b := range p.loop.Blocks {
		mask := fl.maskOf(b)
		if b != p.loop.Header && p.loops.IsHeader(b) {
			fl.enterInner(p.loops.Of(b), mask)
		}
		for _, v := range p.Blocks[b].Insts {
			p.Pos = p.At(v).Pos
			p.twins[v] = fl.restate(v, mask)
		}
	}
	for _, c := range p.carried {
		c.next = p.twin(p.Incoming(c.source, p.loop.Latch))
	}
}

// twin returns what stands for a value of the source in the plan.
func (p *plan) twin(v ir.Value) ir.Value {
	if p.loop.Defines(p.Func, v) {
		return p.twins[v]
	}
	return v
}

func (fl *flattener) maskOf(b ir.Block) ir.Value {
	if fl.cfg.Dominates(b, fl.loop.Latch) && fl.inner == nil {
		return fl.Bool(true)
	}
	mask := fl.Bool(false)
	for _, edge := range fl.Blocks[b].Preds {
		if taken, ok := fl.edges[edge]; ok {
			mask = fl.either(mask, taken)
		} else if !fl.loops.IsHeader(b) && fl.cfg.Reachable(edge.Block) {
			fl.stop(fl.Terminator(edge.Block), IrreducibleCycle)
		}
	}
	return mask
}

// either joins two masks. The arms of one branch give back the mask that it ran under.
func (p *plan) either(x, y ir.Value) ir.Value {
	switch {
	case p.areOpposite(x, y):
		return p.Bool(true)
	case p.Op(x) == ir.And && p.Op(y) == ir.And && p.Arg(x, 0) == p.Arg(y, 0) && p.areOpposite(p.Arg(x, 1), p.Arg(y, 1)):
		return p.Arg(x, 0)
	}
	return p.Apply(ir.Or, x, y)
}

func (p *plan) areOpposite(x, y ir.Value) bool { return p.Not(x) == y || p.Not(y) == x }

func (fl *flattener) restate(v, mask ir.Value) ir.Value {
	in := *fl.At(v)
	switch {
	case in.Op == ir.Nop || in.Op == ir.Prefetch:
		return ir.None
	case in.Op == ir.Phi && in.Block == fl.loop.Header:
		return fl.headerPhi(v)
	case in.Op == ir.Phi && fl.loops.IsHeader(in.Block):
		return fl.innerPhi(v)
	case in.Op == ir.Phi:
		return fl.blend(v)
	case in.Op.IsTerminator():
		fl.branch(in.Block, mask)
		return ir.None
	case in.Op == ir.Load || in.Op == ir.Store:
		return fl.access(v, mask)
	case (in.Op == ir.Trunc || in.Op == ir.SExt || in.Op == ir.ZExt) && in.Type.Bits() >= 8 && fl.is(fl.twin(fl.Arg(v, 0)), induction):
		if start, step, ok := fl.scev.Recurrence(v); ok {
			return fl.induction(scev.Expand(&fl.Builder, start, in.Type), scev.Expand(&fl.Builder, step, in.Type))
		}
	}
	var space [4]ir.Value
	args := space[:0]
	for _, arg := range fl.Args(v) {
		args = append(args, fl.twin(arg))
	}
	if mayTrap(fl.Func, v) && !fl.isInvariant(args[1]) || mayTrap(fl.Func, v) && in.Type.Bits() > maxReciprocal {
		args[1] = fl.Select(mask, args[1], fl.Int(in.Type, 1))
	} else if mayTrap(fl.Func, v) {
		return fl.divideByInvariant(in.Op, args[0], args[1])
	}
	return fl.Emit(in, args...)
}

func (fl *flattener) headerPhi(phi ir.Value) ir.Value {
	t, start := fl.Type(phi), fl.Incoming(phi, fl.loop.Entering)
	var value ir.Value
	if _, step, ok := fl.scev.Recurrence(phi); ok && t.IsPtr() {
		value = fl.PtrAdd(start, fl.induction(fl.Zero(step.Type), scev.Expand(&fl.Builder, step, step.Type)), 1, 0)
	} else if ok && !t.IsBool() {
		value = fl.induction(start, scev.Expand(&fl.Builder, step, t))
	} else {
		value = fl.floatInduction(phi, start)
	}
	if value != ir.None {
		fl.derived = append(fl.derived, derived{phi, value})
		return value
	}
	if len(fl.carried) == maxCarried {
		fl.stop(phi, TooManyCarried)
	}
	return fl.newCarried(phi, start).phi
}

func (fl *flattener) floatInduction(phi, start ir.Value) ir.Value {
	next := fl.Incoming(phi, fl.loop.Latch)
	in := *fl.At(next)
	if in.Op != ir.FAdd && in.Op != ir.FSub || !in.Has(ir.Reassoc) {
		return ir.None
	}
	x, step := fl.Args2(next)
	if step == phi && in.Op == ir.FAdd {
		x, step = step, x
	}
	if x != phi || fl.loop.Defines(fl.Func, step) {
		return ir.None
	}
	fl.requireBelow(fl.total, 31)
	count := fl.Cast(ir.SIToFP, in.Type, fl.induction(fl.Zero(ir.I32), fl.Int(ir.I32, 1)))
	return fl.ApplyFlags(in.Op, in.Flags, start, fl.ApplyFlags(ir.FMul, in.Flags, count, step))
}

// blend chooses among the operands of a phi by the edge that was taken.
func (fl *flattener) blend(phi ir.Value) ir.Value {
	value := ir.None
	preds := fl.Blocks[fl.At(phi).Block].Preds
	// An edge straight from the dominator comes first, so that it needs no mask and the others' stay as branched on.
	for _, direct := range [...]bool{true, false} {
		for i, edge := range preds {
			taken, ok := fl.edges[edge]
			if !ok || fl.IsZero(taken) || (edge.Block == fl.cfg.Idom(fl.At(phi).Block)) != direct {
				continue
			}
			if x := fl.twin(fl.Arg(phi, i)); value == ir.None {
				value = x
			} else {
				value = fl.Emit(ir.Inst{Op: ir.Select, Type: fl.Type(phi), Flags: fl.At(phi).Flags}, taken, x, value)
			}
		}
	}
	if value == ir.None {
		return fl.Undef(fl.Type(phi))
	}
	return value
}

// branch gives each edge that leaves b its mask.
func (fl *flattener) branch(b ir.Block, mask ir.Value) {
	if fl.inner != nil && b == fl.inner.Latch {
		fl.leaveInner(mask)
		return
	}
	conds, leaves := fl.conditions(b, mask), fl.Bool(false)
	staying := 0
	for i, edge := range fl.Blocks[b].Succs {
		switch {
		case fl.loop.Contains(edge.Block):
			staying++
		case fl.counted[b]:
		case fl.isInvariant(conds[i]) && !fl.IsOnes(conds[i]):
			fl.require(fl.Not(fl.Apply(ir.Freeze, conds[i])))
		default:
			leaves = fl.either(leaves, fl.Apply(ir.And, mask, conds[i]))
		}
	}
	switch {
	case fl.IsZero(leaves):
	case fl.inner != nil:
		if !fl.requireInBounds(b) {
			fl.stop(fl.Terminator(b), InnerLoopLeaves)
		}
	default:
		if c, ok := fl.boundsCheckOf(b); ok {
			fl.bounds = append(fl.bounds, c)
		}
		fl.exits = append(fl.exits, fl.special(node{role: leaving}, ir.Void, leaves))
	}
	for i := range fl.Blocks[b].Succs {
		if edge := (ir.Edge{Block: b, Index: int32(i)}); staying == 1 {
			fl.edges[edge] = mask
		} else {
			fl.edges[edge] = fl.Apply(ir.And, mask, conds[i])
		}
	}
}

// conditions returns, for each successor of b, whether its terminator would go there.
func (fl *flattener) conditions(b ir.Block, mask ir.Value) []ir.Value {
	last := fl.Terminator(b)
	if fl.Op(last) == ir.Br {
		return []ir.Value{fl.Bool(true)}
	}
	x := fl.twin(fl.Arg(last, 0))
	if way, ok := fl.assumed[b]; ok {
		x = fl.Bool(way == 0)
	} else if !fl.IsOnes(mask) {
		x = fl.Apply(ir.Freeze, x) // it may be poison where the block does not run
	}
	if fl.Op(last) == ir.CondBr {
		return []ir.Value{x, fl.Not(x)}
	}
	conds := []ir.Value{fl.Bool(false)}
	for _, value := range fl.Args(last)[1:] {
		conds = append(conds, fl.Cmp(ir.EQ, x, value))
		conds[0] = fl.Apply(ir.Or, conds[0], conds[len(conds)-1])
	}
	conds[0] = fl.Not(conds[0])
	return conds
}
