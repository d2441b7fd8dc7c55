package vectorize

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/scev"
)

// flattener restates the loop's blocks as straight code, which is called if-conversion. Each block has a mask, which
// says whether it runs. Arithmetic runs regardless, accesses run under the mask, and a phi becomes selects.
//
//	v := 0                         mask := x[i] > 0
//	if x[i] > 0 {                  w := load y[i] under mask
//		v = y[i] / x[i]     =>     q := w / select(mask, x[i], 1)
//	}                              v := select(mask, q, 0)
type flattener struct {
	*plan
	edges   map[ir.Edge]ir.Value // by source and successor number: whether the edge is taken
	assumed map[ir.Block]int     // the successor that a check makes sure of
	inner   *innerLoop           // around the current block
}

func (p *plan) flatten() {
	fl := flattener{plan: p, edges: map[ir.Edge]ir.Value{}, assumed: map[ir.Block]int{}}
	for _, b := range p.loop.Blocks {
		if p.isInnerHeader(b) {
			fl.assumeReached(b)
		}
	}
	for _, b := range p.loop.Blocks {
		mask := fl.maskOf(b)
		if p.isInnerHeader(b) {
			mask = fl.enterInner(p.loops.Of(b), mask)
		}
		for _, v := range p.Blocks[b].Insts {
			p.Pos = p.At(v).Pos
			p.restated[v] = fl.restate(v, mask)
		}
	}
	for _, c := range p.carried {
		c.next = p.inPlan(p.Incoming(c.source, p.loop.Latch))
	}
}

func (p *plan) isInnerHeader(b ir.Block) bool { return b != p.loop.Header && p.loops.IsHeader(b) }

// maskOf returns whether an iteration runs a block.
func (fl *flattener) maskOf(b ir.Block) ir.Value {
	// An iteration that does not get to the latch leaves the loop, and the scalar loop runs that one.
	if fl.cfg.Dominates(b, fl.loop.Latch) && fl.inner == nil {
		return fl.Bool(true)
	}
	mask := fl.Bool(false)
	for _, edge := range fl.Blocks[b].Preds {
		taken, isForward := fl.edges[edge]
		switch {
		case isForward:
			mask = fl.either(mask, taken)
		case !fl.loops.IsHeader(b) && fl.cfg.Reachable(edge.Block):
			fl.stop(fl.Terminator(edge.Block), IrreducibleCycle)
		}
	}
	return mask
}

// either joins two masks. The arms of one branch give back the mask that it ran under.
func (p *plan) either(x, y ir.Value) ir.Value {
	if p.areOpposite(x, y) {
		return p.Bool(true)
	}
	shareMask := p.Op(x) == ir.And && p.Op(y) == ir.And && p.Arg(x, 0) == p.Arg(y, 0)
	if shareMask && p.areOpposite(p.Arg(x, 1), p.Arg(y, 1)) {
		return p.Arg(x, 0)
	}
	return p.Apply(ir.Or, x, y)
}

// areOpposite reports whether one condition is the other's negation. The negations that it makes are dead code.
func (p *plan) areOpposite(x, y ir.Value) bool { return p.Not(x) == y || p.Not(y) == x }

// restate adds an instruction of the source to the plan, and returns what stands for it.
func (fl *flattener) restate(v, mask ir.Value) ir.Value {
	in := *fl.At(v)
	switch {
	case in.Op.IsOneOf(ir.Nop, ir.Prefetch):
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
	case in.Op.IsOneOf(ir.Load, ir.Store):
		return fl.accessEachWay(v, mask)
	case in.Op.IsOneOf(ir.URem, ir.SRem, ir.Sub):
		remainder := fl.remainderOfCounter(v)
		if remainder != ir.None {
			return remainder
		}
	case in.Op.IsIntResize() && in.Type.Bits() >= 8 && fl.is(fl.inPlan(fl.Arg(v, 0)), induction):
		// A counter of another width takes one addition a vector, where a cast would take shuffles.
		if start, step, ok := fl.scev.Recurrence(v); ok {
			return fl.induction(scev.Expand(&fl.Builder, start, in.Type), scev.Expand(&fl.Builder, step, in.Type))
		}
	}
	var space [4]ir.Value
	args := space[:0]
	for _, arg := range fl.Args(v) {
		args = append(args, fl.inPlan(arg))
	}
	if mayTrap(fl.Func, v) {
		return fl.divide(in, args[0], args[1], mask)
	}
	return fl.Emit(in, args...)
}

// divide restates a division or a remainder so that it cannot trap in the lanes that are off.
func (fl *flattener) divide(in ir.Inst, x, y, mask ir.Value) ir.Value {
	if fl.isInvariant(y) && in.Type.Bits() <= maxReciprocal {
		return fl.divideByInvariant(in.Op, x, y)
	}
	return fl.Emit(in, x, fl.Select(mask, y, fl.Int(in.Type, 1)))
}

// headerPhi restates a phi of the loop's header as an induction if it can, and else as a carried value.
func (fl *flattener) headerPhi(phi ir.Value) ir.Value {
	t, start := fl.Type(phi), fl.Incoming(phi, fl.loop.Entering)
	var value ir.Value
	switch _, step, isAffine := fl.scev.Recurrence(phi); {
	case isAffine && t.IsPtr():
		offset := fl.induction(fl.Zero(step.Type), scev.Expand(&fl.Builder, step, step.Type))
		value = fl.PtrAdd(start, offset, 1, 0)
	case isAffine && !t.IsBool():
		value = fl.induction(start, scev.Expand(&fl.Builder, step, t))
	case t.IsFloat():
		value = fl.floatInduction(phi, start)
	default:
		value = fl.wrappingCounter(phi, start)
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

// floatInduction restates x += step as start + float(i)*step, or returns None. That rounds differently, which reassoc
// allows.
func (fl *flattener) floatInduction(phi, start ir.Value) ir.Value {
	next := fl.Incoming(phi, fl.loop.Latch)
	in := *fl.At(next)
	if !in.Op.IsOneOf(ir.FAdd, ir.FSub) || !in.Has(ir.Reassoc) {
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
	in, value := *fl.At(phi), ir.None
	// An edge straight from the dominator comes first, so that it needs no mask and the others' stay as branched on.
	for _, wantsDirect := range [...]bool{true, false} {
		for i, edge := range fl.Blocks[in.Block].Preds {
			taken, isForward := fl.edges[edge]
			isDirect := edge.Block == fl.cfg.Idom(in.Block)
			if !isForward || fl.IsZero(taken) || isDirect != wantsDirect {
				continue
			}
			x := fl.inPlan(fl.Arg(phi, i))
			if value != ir.None {
				x = fl.Emit(ir.Inst{Op: ir.Select, Type: in.Type, Flags: in.Flags}, taken, x, value)
			}
			value = x
		}
	}
	if value == ir.None {
		return fl.Undef(in.Type)
	}
	return value
}

// branch gives each edge that leaves b its mask.
func (fl *flattener) branch(b ir.Block, mask ir.Value) {
	endsInner := fl.inner != nil && b == fl.inner.Latch
	if endsInner && !fl.inner.isDivergent() {
		fl.leaveInner(mask)
		return
	}
	fl.maskEdges(b, mask)
	if endsInner {
		fl.leaveDivergent()
	}
}

func (fl *flattener) maskEdges(b ir.Block, mask ir.Value) {
	conds, leaves := fl.conditions(b, mask), fl.Bool(false)
	staying := 0
	for i, edge := range fl.Blocks[b].Succs {
		switch {
		case fl.loop.Contains(edge.Block):
			staying++
		case fl.counted[b]: // it is not taken before the total
		case fl.isInvariant(conds[i]) && !fl.IsOnes(conds[i]):
			fl.require(fl.Not(fl.Apply(ir.Freeze, conds[i])))
		default:
			leaves = fl.either(leaves, fl.Apply(ir.And, mask, conds[i]))
		}
	}
	if !fl.IsZero(leaves) {
		fl.exitOnData(b, leaves)
	}
	for i := range fl.Blocks[b].Succs {
		// The vector code goes on only if no lane leaves, so every lane takes the one edge that stays.
		taken := mask
		if staying != 1 {
			taken = fl.Apply(ir.And, mask, conds[i])
		}
		fl.edges[ir.Edge{Block: b, Index: int32(i)}] = taken
	}
}

// exitOnData adds an exit from block b that has no count.
func (fl *flattener) exitOnData(b ir.Block, leaves ir.Value) {
	if fl.inner != nil {
		fl.requireInBounds(b)
		return
	}
	if c, ok := fl.boundsCheckOf(b); ok {
		fl.bounds = append(fl.bounds, c)
	}
	fl.exits = append(fl.exits, fl.addRole(node{role: leaving}, ir.Void, leaves))
}

// conditions returns, for each successor of b, whether its terminator would go there.
func (fl *flattener) conditions(b ir.Block, mask ir.Value) []ir.Value {
	last := fl.Terminator(b)
	if fl.Op(last) == ir.Br {
		return []ir.Value{fl.Bool(true)}
	}
	x := fl.inPlan(fl.Arg(last, 0))
	way, isAssumed := fl.assumed[b]
	switch {
	case isAssumed:
		x = fl.Bool(way == 0)
	case fl.IsOnes(mask):
	case fl.Op(x) == ir.Xor && fl.IsOnes(fl.Arg(x, 1)): // a negation stays outside, where another cancels it
		x = fl.Not(fl.Apply(ir.Freeze, fl.Arg(x, 0)))
	default:
		x = fl.Apply(ir.Freeze, x) // it may be poison where the block does not run
	}
	if fl.Op(last) == ir.CondBr {
		return []ir.Value{x, fl.Not(x)}
	}
	// The first successor of a switch is its default.
	conds, anyCase := []ir.Value{ir.None}, fl.Bool(false)
	for _, value := range fl.Args(last)[1:] {
		matches := fl.Cmp(ir.EQ, x, value)
		conds, anyCase = append(conds, matches), fl.Apply(ir.Or, anyCase, matches)
	}
	conds[0] = fl.Not(anyCase)
	return conds
}
