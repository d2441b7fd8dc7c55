package affine

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/analysis"
)

// This file follows the control flow of a nest, and decides which way its branches are taken to go: not out of the
// nest, and, where an invariant says whether a loop runs, into that loop.

// outcome is a way that a branch is taken to go.
type outcome struct {
	block ir.Block
	holds bool
}

// flow is what is known of a block of the nest.
type flow struct {
	arriving int // edges that may be taken into it, but for back edges
	// conditional says that an iteration of its loop may pass it by. For a header, it says so of the loop around.
	conditional bool
	taken       [2]bool // by successor
	reaches     Set     // the inner loops that lie ahead of it, numbered in any way
}

// survey follows the blocks of one loop, in an order in which each comes after those that lead to it.
func (l *lifter) survey(source *analysis.Loop, parent *Loop) {
	f := l.f
	isSimple := source.Entering != ir.NoBlock && source.Latch != ir.NoBlock && l.loops.Of(source.Latch) == source
	if !isSimple || f.Op(f.Terminator(source.Latch)) != ir.CondBr {
		giveUp("a loop has several ways in or back, or does not test at its end")
	}
	loop := l.newLoop(parent, source.Header, f.Blocks[source.Header].Pos)
	loop.MayBeEmpty = l.flow(source.Header).conditional
	l.described[source] = loop
	l.findReach(source)
	l.scan(source.Header, loop)
	open := l.branch(source.Header, source) // edges that have been taken, to blocks that are still to come
	for _, b := range source.Blocks[1:] {
		inner, at := l.loops.Of(b), l.flow(b)
		isOwn, startsChild := inner == source, inner.Header == b && inner.Parent == source
		if at.arriving == 0 || !isOwn && !startsChild {
			continue
		}
		at.conditional = at.arriving < open
		open -= at.arriving
		if isOwn {
			l.scan(b, loop)
			open += l.branch(b, source)
			continue
		}
		l.survey(inner, loop)
		exit := WayOut(f, inner)
		if !source.Contains(f.Succ(inner.Latch, exit)) {
			giveUp("an inner loop ends the loop around it")
		}
		open += l.take(inner.Latch, exit)
	}
}

// WayOut returns which successor of a loop's latch is not its header.
func WayOut(f *ir.Func, loop *analysis.Loop) int {
	if f.Succ(loop.Latch, 0) == loop.Header {
		return 1
	}
	return 0
}

func (l *lifter) newLoop(parent *Loop, header ir.Block, pos ir.Pos) *Loop {
	if len(l.Loops) == MaxLoops {
		giveUp("it has too many loops")
	}
	loop := &Loop{Counter: firstCounter + Var(len(l.Loops)), Parent: parent, Header: header, Pos: pos}
	l.Loops = append(l.Loops, loop)
	return loop
}

func (l *lifter) flow(b ir.Block) *flow { return &l.flows[l.cfg.Number(b)-l.cfg.Number(l.root.Header)] }

// findReach works out which inner loops and transfers lie ahead of each block of a loop, within one iteration.
func (l *lifter) findReach(loop *analysis.Loop) {
	next := Set(1)
	for _, b := range slices.Backward(loop.Blocks) {
		at := l.flow(b)
		at.reaches = 0
		if l.loops.IsHeader(b) || slices.ContainsFunc(l.f.Blocks[b].Insts, l.isTransfer) {
			at.reaches, next = next, Set(bits.RotateLeft32(uint32(next), 1))
		}
		for _, edge := range l.f.Blocks[b].Succs {
			if loop.Contains(edge.Block) && l.cfg.Number(edge.Block) > l.cfg.Number(b) {
				at.reaches |= l.flow(edge.Block).reaches
			}
		}
		if inner := l.loops.Of(b); inner.Header == b && inner.Latch != ir.NoBlock {
			at.reaches |= l.flow(inner.Latch).reaches
		}
	}
}

func (l *lifter) isTransfer(v ir.Value) bool { return l.f.Op(v).IsOneOf(ir.MemSet, ir.MemCopy) }

// take records that an edge may be taken, and returns 1 to count it.
func (l *lifter) take(from ir.Block, succ int) int {
	l.flow(from).taken[succ] = true
	l.flow(l.f.Succ(from, succ)).arriving++
	return 1
}

// branch follows the end of a block, and returns how many of its edges may be taken within the iteration.
func (l *lifter) branch(b ir.Block, loop *analysis.Loop) int {
	f, end := l.f, l.f.Terminator(b)
	switch {
	case b == loop.Latch:
		return 0
	case f.Op(end) == ir.Br:
		return l.take(b, 0)
	case f.Op(end) != ir.CondBr:
		giveUp("it has a switch")
	}
	first, second := f.Succ(b, 0), f.Succ(b, 1)
	isInvariant := l.isInvariant(f.Arg(end, 0))
	if loop.Contains(first) != loop.Contains(second) {
		if l.root.Contains(first) && l.root.Contains(second) || l.isConditional(b) && loop.Innermost {
			giveUp("a loop may end early")
		}
		l.mayHaveLeft = l.mayHaveLeft || !isInvariant
		return l.assume(outcome{b, loop.Contains(first)})
	}
	lead := l.flow(first).reaches.Len() - l.flow(second).reaches.Len()
	if isInvariant && lead != 0 {
		return l.assume(outcome{b, lead > 0})
	}
	if lead != 0 && !l.varying[b] { // until findVarying says otherwise
		l.mayHaveLeft, l.presumed = true, append(l.presumed, b)
		return l.assume(outcome{b, lead > 0})
	}
	return l.take(b, 0) + l.take(b, 1)
}

// findVarying reports whether a branch into a loop was wrongly presumed to go the same way each time, and notes that.
// Its condition may use counters that cancel, as the length of x[i*n : (i+1)*n] does.
func (l *lifter) findVarying() bool {
	for _, b := range l.presumed {
		t := l.testOf(l.f.Arg(l.f.Terminator(b), 0), l.flow(b).taken[0], l.loops.Of(b))
		if !t.gap.ok || t.gap.Counters() != 0 {
			l.varying[b] = true
			return true
		}
	}
	return false
}

func (l *lifter) assume(o outcome) int {
	l.assumed = append(l.assumed, o)
	if o.holds {
		return l.take(o.block, 0)
	}
	return l.take(o.block, 1)
}

// isConditional reports whether an iteration of a block's own loop may pass it by.
func (l *lifter) isConditional(b ir.Block) bool { return l.flow(b).conditional && !l.loops.IsHeader(b) }

// scan lists the statements of a block, and finds the loads that may be done before the nest.
func (l *lifter) scan(b ir.Block, loop *Loop) {
	always := !l.isConditional(b)
	for around := loop; around != nil; around = around.Parent {
		always = always && !around.MayBeEmpty
	}
	l.order = append(l.order, b)
	for _, v := range l.f.Blocks[b].Insts {
		switch op := l.f.Op(v); {
		case op == ir.Load && always && !l.followsStore(v):
			l.certain[v] = true
			l.early[v] = !l.mayHaveLeft && l.isInvariant(l.f.Arg(v, 0))
		case op == ir.Store || l.isTransfer(v):
			l.stores = append(l.stores, v)
		}
	}
}

// followsStore reports whether the first run of a load may read what the nest has stored.
func (l *lifter) followsStore(load ir.Value) bool {
	read := analysis.Locate(l.f, load)
	return slices.ContainsFunc(l.stores, func(store ir.Value) bool {
		written := analysis.Locate(l.f, store)
		return !l.aliases.Distinct(&written, &read)
	})
}

// isInvariant reports whether a value is the same throughout the nest, and can be computed before it.
// That takes for granted that no store of the nest changes what it loads, which findDependences sees to.
func (l *lifter) isInvariant(v ir.Value) bool {
	v = l.resolve(v)
	if !l.root.Defines(l.f, v) || l.early[v] {
		return true
	}
	is, known := l.invariant[v]
	if !known {
		varies := func(arg ir.Value) bool { return !l.isInvariant(arg) }
		is = l.f.Op(v) != ir.Phi && analysis.CanSpeculate(l.f, v) && !slices.ContainsFunc(l.f.Args(v), varies)
		l.invariant[v] = is
	}
	return is
}

// resolve looks through the phis at which only one edge arrives.
func (l *lifter) resolve(v ir.Value) ir.Value {
	for l.f.Op(v) == ir.Phi && l.root.Defines(l.f, v) {
		b := l.f.At(v).Block
		if l.loops.IsHeader(b) || l.flow(b).arriving != 1 {
			break
		}
		v = l.f.Arg(v, slices.IndexFunc(l.f.Blocks[b].Preds, l.isTaken))
	}
	return v
}

// isTaken reports whether the edge from a predecessor in the nest may be taken.
func (l *lifter) isTaken(pred ir.Edge) bool {
	return pred.Index < 2 && l.flow(pred.Block).taken[pred.Index]
}

// maskOf returns the condition on which an iteration of its loop runs a block, or nil if each does.
func (l *lifter) maskOf(b ir.Block) *Node {
	if !l.isConditional(b) {
		return nil
	}
	return l.maskInto(b)
}

// maskInto returns the condition on which some edge into a conditional block is taken.
func (l *lifter) maskInto(b ir.Block) *Node {
	if l.masks[b] != nil {
		return l.masks[b]
	}
	var mask *Node
	for _, pred := range l.f.Blocks[b].Preds {
		switch {
		case !l.isTaken(pred):
		case mask == nil:
			mask = l.maskAlong(pred)
		default:
			mask = l.compute(ir.Or, mask, l.maskAlong(pred))
		}
	}
	l.masks[b] = mask
	return mask
}

// maskAlong returns the condition on which the edge from a predecessor is taken, if another may be taken instead.
func (l *lifter) maskAlong(pred ir.Edge) *Node {
	from := l.loops.Of(pred.Block)
	if from.Latch == pred.Block {
		return l.maskInto(from.Header)
	}
	reached := l.maskOf(pred.Block)
	if l.flow(pred.Block).taken != [2]bool{true, true} {
		return reached
	}
	// Where the branch is not reached, its condition may be poison.
	cond := l.compute(ir.Freeze, l.nodeAt(l.f.Arg(l.f.Terminator(pred.Block), 0), from))
	if pred.Index == 1 {
		cond = l.not(cond)
	}
	if reached == nil {
		return cond
	}
	return l.compute(ir.And, reached, cond)
}
